//! Turns a recording into a tape: a flat list of steps on registers.

mod allocate;
mod schedule;

use crate::clips::{Class, Plan, TrackShape};
use crate::op::{Call, Kernel, Operand, Transfer};
use crate::record::{Action, Node, Recording, capture};
use allocate::Allocation;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Work for one block of characters, ready to run at any level.
pub struct Tape {
    /// Tells a scratch whether it still holds this tape's constants.
    pub(crate) id: u64,
    pub(crate) steps: Vec<Step>,
    pub(crate) calls: Vec<Call>,
    pub(crate) samplers: Vec<Sampler>,
    /// The numbers of the kernels' fixed operands.
    pub(crate) fixed: Vec<f32>,
    /// What the first registers hold.
    pub(crate) constants: Vec<f32>,
    pub(crate) registers: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Kernel(Kernel, Range<u32>),
    Transfer(Transfer, Call),
    Sample(usize),
    /// Goes on at a later step unless the register is positive in some lane.
    SkipUnless {
        test: u32,
        to: usize,
    },
}

pub(crate) struct Sampler {
    pub plan: Arc<Plan>,
    /// The registers of each slot's clip, time and weight.
    pub slots: Vec<[u32; 3]>,
    pub blend: bool,
    /// The first register of each track of the plan.
    pub outputs: Vec<u32>,
    /// The places in the plan of its moving and held tracks of each shape.
    pub groups: Vec<(TrackShape, Range<usize>)>,
}

impl Tape {
    /// Records what `describe` does with [`crate::Value`]s.
    pub fn record(describe: impl FnOnce()) -> Self {
        match Self::try_record::<std::convert::Infallible>(|| {
            describe();
            Ok(())
        }) {
            Ok(tape) => tape,
        }
    }

    /// Records what `describe` does with [`crate::Value`]s, unless it fails.
    pub fn try_record<E>(describe: impl FnOnce() -> Result<(), E>) -> Result<Self, E> {
        let (mut recording, outcome) = capture(describe);
        outcome?;
        recording.nodes.append(&mut recording.saves);
        Ok(Self::compile(&recording))
    }

    /// How many kernel calls a block makes at most, sampling aside.
    pub fn calls(&self) -> usize {
        self.calls.len()
    }

    fn compile(recording: &Recording) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let order = schedule::order(&recording.nodes);
        let allocation = Allocation::new(recording, &order);
        let mut tape = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            steps: Vec::new(),
            calls: Vec::new(),
            samplers: Vec::new(),
            fixed: Vec::new(),
            constants: allocation.constants.clone(),
            registers: allocation.registers,
        };
        // The steps of the regions that are open, and whether a jump may land on the next step.
        let (mut open, mut boundary) = (Vec::new(), false);
        for (position, &index) in order.iter().enumerate() {
            let node = &recording.nodes[index];
            match node.action {
                Action::Kernel(kernel) => {
                    let call = tape.call(recording, &allocation, index);
                    let next = tape.calls.len() as u32;
                    tape.calls.push(call);
                    match tape.steps.last_mut() {
                        Some(Step::Kernel(last, run)) if *last == kernel && !boundary => {
                            run.end += 1
                        }
                        _ => tape.steps.push(Step::Kernel(kernel, next..next + 1)),
                    }
                }
                Action::Transfer(transfer) => {
                    let call = tape.call(recording, &allocation, index);
                    tape.steps.push(Step::Transfer(transfer, call));
                }
                Action::Sample { .. } => {
                    tape.steps.push(Step::Sample(tape.samplers.len()));
                    tape.samplers.push(sampler(recording, &allocation, &order[position..]));
                }
                Action::Begin => {
                    open.push(tape.steps.len());
                    tape.steps.push(Step::SkipUnless {
                        test: allocation.register(node.inputs[0]),
                        to: 0,
                    });
                }
                Action::End => {
                    let end = tape.steps.len();
                    if let Some(Step::SkipUnless { to, .. }) =
                        open.pop().map(|step| &mut tape.steps[step])
                    {
                        *to = end;
                    }
                }
                Action::Track(_) | Action::Constant(_) => {}
            }
            boundary = node.action == Action::End;
        }
        tape
    }

    fn call(&mut self, recording: &Recording, allocation: &Allocation, index: usize) -> Call {
        let node = &recording.nodes[index];
        let mut call = Call { out: allocation.first[index], ..Call::default() };
        for (place, &input) in node.inputs.iter().enumerate() {
            call.operands[place] = match fixed_width(node, place).zip(recording.numbers(input)) {
                Some((width, numbers)) => {
                    self.fixed.extend(&numbers[..width]);
                    (self.fixed.len() - width) as u32
                }
                None => allocation.register(input),
            };
        }
        call
    }
}

/// The width of an operand that is passed as numbers, not in registers.
fn fixed_width(node: &Node, place: usize) -> Option<usize> {
    match node.action {
        Action::Kernel(kernel) => match kernel.signature().0[place] {
            Operand::Fixed(width) => Some(width),
            Operand::Lanes(_) => None,
        },
        _ => None,
    }
}

/// Plans the sample that starts `order`, for the tracks that follow it there.
fn sampler(recording: &Recording, allocation: &Allocation, order: &[usize]) -> Sampler {
    let node = &recording.nodes[order[0]];
    let Action::Sample { set, blend } = node.action else { unreachable!("called on a sample") };
    let set = &recording.sets[set];
    let track = |&index: &usize| match recording.nodes[index].action {
        Action::Track(track) => Some((track, allocation.first[index])),
        _ => None,
    };
    let kind = |track: usize| -> (Class, usize) {
        (
            set.classes[track],
            if let TrackShape::Linear(width) = set.shapes[track] { width } else { 0 },
        )
    };
    let mut tracks: Vec<(usize, u32)> = order[1..].iter().map_while(track).collect();
    tracks.sort_by_key(|&(track, _)| (kind(track), track));
    let mut groups: Vec<(TrackShape, Range<usize>)> = Vec::new();
    for group in tracks.chunk_by(|a, b| kind(a.0) == kind(b.0)) {
        let start = groups.last().map_or(0, |(_, places)| places.end);
        groups.push((set.shapes[group[0].0], start..start + group.len()));
    }
    let (tracks, outputs) = tracks.into_iter().unzip();
    let slots =
        node.inputs.as_chunks().0.iter().map(|slot| slot.map(|input| allocation.register(input)));
    Sampler { plan: set.plan(tracks), slots: slots.collect(), blend, outputs, groups }
}
