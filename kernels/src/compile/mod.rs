//! Turns a recording into a tape: a flat list of steps on registers.

mod allocate;
mod palette;
mod schedule;

use crate::MAX_LANES;
use crate::keys::TrackShape;
use crate::op::{Call, Kernel, Operand, Transfer};
use crate::record::{Action, Recording, SharedConstants, capture, with};
use crate::tape::{FewVaried, PaletteStep, Sampler, Step, Tape};
use crate::tracks::Class;
use crate::varied::Variants;
use allocate::Allocation;
use std::ops::Range;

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
        Self::try_record_sharing(&mut SharedConstants::default(), describe)
    }

    /// As [`Tape::try_record`], without the regions of [`crate::rarely`]. A character who needs one
    /// gets a mark of [`crate::DEFERRED`] and keeps its state, for an ordinary tape to run it later.
    /// Its other marks and its outputs mean nothing.
    ///
    /// # Panics
    ///
    /// If another region saves state, which could not be undone.
    pub fn try_record_deferring<E>(describe: impl FnOnce() -> Result<(), E>) -> Result<Self, E> {
        Self::try_record(|| {
            with(|recording| recording.deferrals = Some(0));
            describe()?;
            let is_save =
                |action: &Action| matches!(action, Action::Transfer(Transfer::Save { .. }));
            let saves_early =
                with(|recording| recording.nodes.iter().any(|node| is_save(&node.action)));
            assert!(!saves_early, "a region that is not rare saves state");
            Ok(())
        })
    }

    /// As [`Tape::try_record`], for one of several tapes with the same [`crate::Varied`] constants.
    pub fn try_record_sharing<E>(
        shared: &mut SharedConstants,
        describe: impl FnOnce() -> Result<(), E>,
    ) -> Result<Self, E> {
        let (mut recording, outcome) = capture(std::mem::take(shared), describe);
        *shared = std::mem::take(&mut recording.shared);
        outcome?;
        recording.nodes.append(&mut recording.saves);
        Ok(Self::compile(&recording))
    }

    fn compile(recording: &Recording) -> Self {
        check_inputs(recording);
        let order = schedule::order(&recording.nodes);
        let allocation = Allocation::new(recording, &order);
        let mut tape = Self {
            id: recording.id,
            steps: Vec::new(),
            calls: 0,
            state_quads: 0,
            hot_quads: Vec::new(),
            saved_quads: Vec::new(),
            row_bytes: Vec::new(),
            samplers: Vec::new(),
            fixed: Vec::new(),
            constants: allocation.constants.clone(),
            varied: allocation.varied.clone(),
            few_varied: few_varied(&allocation.varied),
            variants: allocation.varied.iter().map(|(_, own)| own.len()).min().unwrap_or(0),
            is_bundled: false,
            registers: allocation.registers,
        };
        let next_output = next_outputs(recording, &order);
        // The steps of the regions that are open, and whether a jump may land on the next step.
        let (mut open, mut boundary) = (Vec::new(), false);
        for (position, &index) in order.iter().enumerate() {
            let node = &recording.nodes[index];
            match node.action {
                Action::Kernel(kernel) => {
                    let call = tape.call(recording, &allocation, index);
                    tape.push_kernel(kernel, call, next_output[position], !boundary);
                }
                Action::Keep | Action::Merge => {
                    let call = tape.call(recording, &allocation, index);
                    let [select, copy] = match node.width {
                        3 => [Kernel::Select3, Kernel::Copy3],
                        _ => [Kernel::Select4, Kernel::Copy4],
                    };
                    match node.action {
                        Action::Merge => tape.push_kernel(select, call, None, !boundary),
                        _ if call.out == call.operands[0] => continue,
                        _ => tape.push_kernel(copy, call, None, !boundary),
                    }
                }
                Action::Transfer(transfer) => {
                    let call = tape.call(recording, &allocation, index);
                    tape.push_transfer(transfer, call, !boundary);
                    if let (Transfer::Load { quad }, true) = (transfer, open.is_empty()) {
                        tape.hot_quads.push(quad);
                    }
                }
                Action::Sample { .. } => {
                    tape.steps.push(Step::Sample(tape.samplers.len()));
                    tape.samplers.push(sampler(recording, &allocation, &order[position..]));
                }
                Action::Begin => {
                    open.push(tape.steps.len());
                    tape.steps.push(Step::SkipUnless {
                        test: allocation.register(node.inputs[0], 1),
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
                Action::Track(_) | Action::Constant(_) | Action::Varied(_) => {}
            }
            boundary = node.action == Action::End;
        }
        tape.saved_quads.sort_unstable();
        tape.saved_quads.dedup();
        tape.hot_quads = covering(tape.hot_quads);
        tape
    }

    fn push_kernel(
        &mut self,
        kernel: Kernel,
        call: Call,
        next_output: Option<usize>,
        joinable: bool,
    ) {
        self.calls += 1;
        if let Some((step, output)) =
            PaletteStep::of_kernel(kernel, call, &self.fixed).zip(next_output)
        {
            return step.append(output, &mut self.steps, joinable);
        }
        match self.steps.last_mut() {
            Some(Step::Kernel(last, run)) if *last == kernel && joinable => run.push(call.into()),
            _ => self.steps.push(Step::Kernel(kernel, vec![call.into()])),
        }
    }

    fn push_transfer(&mut self, transfer: Transfer, call: Call, joinable: bool) {
        if let Transfer::Save { quad } = transfer {
            self.saved_quads.push(quad as usize);
        }
        match transfer {
            Transfer::Load { quad } | Transfer::Save { quad } => {
                self.state_quads = self.state_quads.max(quad as usize + 1)
            }
            Transfer::Write { output, offset, bytes } => {
                self.row_bytes.resize(self.row_bytes.len().max(output as usize + 1), 0);
                let written = &mut self.row_bytes[output as usize];
                *written = (*written).max(offset as usize + bytes as usize);
            }
            _ => {}
        }
        match PaletteStep::of_transfer(transfer, call) {
            Some((step, output)) => step.append(output, &mut self.steps, joinable),
            None => self.steps.push(Step::Transfer(transfer, call)),
        }
    }

    fn call(&mut self, recording: &Recording, allocation: &Allocation, index: usize) -> Call {
        let node = &recording.nodes[index];
        let mut call = Call { out: allocation.first[index], ..Call::default() };
        for (place, &input) in node.inputs.iter().enumerate() {
            call.operands[place] = match node.operand(place) {
                Operand::Fixed(width) => {
                    let numbers = recording.numbers(input).expect("a fixed operand is a constant");
                    self.fixed.extend(&numbers[..width]);
                    (self.fixed.len() - width) as u32
                }
                Operand::Lanes(width) => allocation.register(input, width),
            };
        }
        call
    }
}

/// Panics unless every input lies wholly inside the result of a node of this recording.
fn check_inputs(recording: &Recording) {
    for node in &recording.nodes {
        for (place, &input) in node.inputs.iter().enumerate() {
            let (Operand::Lanes(width) | Operand::Fixed(width)) = node.operand(place);
            assert!(input.offset + width <= recording.node(input).width, "a value is too narrow");
        }
    }
}

/// Each register's numbers for all variants, or nothing if there are too many for one vector.
fn few_varied(varied: &[(u32, Variants)]) -> FewVaried {
    let mut few = FewVaried::default();
    if varied.iter().any(|(_, own)| own.len() > MAX_LANES) {
        return few;
    }
    for (first, own) in varied {
        few.firsts.extend((0..own.width).step_by(4).map(|part| first + part as u32));
        for part in 0..own.width.next_multiple_of(4) {
            let number = |variant: usize| own.variant(variant).get(part).copied().unwrap_or(0.0);
            few.numbers.extend((0..MAX_LANES).map(number));
        }
    }
    few.numbers.extend([0.0; MAX_LANES]);
    few
}

/// As few of some quads as lie in all their cache lines, wherever a row starts. A line holds four
/// quads, so one between two that are at most four apart shares the line of either.
fn covering(mut quads: Vec<u32>) -> Vec<u32> {
    quads.sort_unstable();
    quads.dedup();
    let mut kept: Vec<u32> = Vec::new();
    for (index, &quad) in quads.iter().enumerate() {
        let around = kept.last().zip(quads.get(index + 1));
        if around.is_none_or(|(before, after)| after - before > 4) {
            kept.push(quad);
        }
    }
    kept
}

/// For each place in `order`, the output that is written next, if any.
fn next_outputs(recording: &Recording, order: &[usize]) -> Vec<Option<usize>> {
    let look_back = |next: &mut Option<usize>, &index: &usize| {
        if let Action::Transfer(Transfer::Write { output, .. }) = recording.nodes[index].action {
            *next = Some(output as usize);
        }
        Some(*next)
    };
    let mut outputs = Vec::from_iter(order.iter().rev().scan(None, look_back));
    outputs.reverse();
    outputs
}

/// The sampler of the sample that starts `order`, for the tracks that follow it there.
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
            if let TrackShape::Linear(width) = set.shapes[track] { width.max(3) } else { 0 },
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
    let slots = node
        .inputs
        .as_chunks()
        .0
        .iter()
        .map(|slot| slot.map(|input| allocation.register(input, 1)));
    Sampler { decoder: set.decoder(tracks), slots: slots.collect(), blend, outputs, groups }
}
