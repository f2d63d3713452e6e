//! Plays a tape for one block of characters.

mod palette;
mod registers;
mod rows;
mod sample;
mod transfer;

pub(crate) use registers::{Registers, SLACK};
pub use rows::{Rows, fill};

use crate::compile::{Step, Tape};
use crate::lanes::{Lanes, prefetch};
use crate::level::{Level, Task};
use crate::{MAX_LANES, Quad};
use bytemuck::{Pod, Zeroable};
use registers::Trusted;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; MAX_LANES]);

/// Zeroed memory that starts on a cache line.
#[derive(Clone, Default)]
pub struct Lines(Vec<Line>);

impl Lines {
    /// Grows, with zeros, to at least this size.
    pub fn reserve_bytes(&mut self, bytes: usize) {
        let lines = bytes.div_ceil(size_of::<Line>());
        if self.0.is_empty() {
            self.0 = bytemuck::zeroed_vec(lines);
        } else if lines > self.0.len() {
            self.0.resize(lines, Line::zeroed());
        }
    }

    /// The memory as plain values whose size divides 64.
    pub fn as_slice<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    /// The memory as plain values whose size divides 64.
    pub fn as_mut_slice<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    registers: Lines,
    staging: Lines,
    /// The tape and the width whose constants the registers hold.
    primed: (u64, usize),
}

impl Scratch {
    /// Grows to fit a tape, so that running it allocates nothing.
    pub fn fit(&mut self, tape: &Tape, level: Level) {
        let moving = tape.samplers.iter().map(|sampler| sampler.plan.staged()).max().unwrap_or(0);
        self.registers.reserve_bytes((tape.registers + SLACK) * level.lanes() * size_of::<f32>());
        self.staging.reserve_bytes(moving * level.lanes() * size_of::<Quad>());
    }
}

/// Answers a tape's questions. It is given the block's rows, and two quads for each to replace.
pub type Host<'a> = &'a mut dyn FnMut(&[u32], &mut [[Quad; 2]]);

/// The surroundings of a block. A tape that needs a field which is left empty panics.
#[derive(Default)]
pub struct Block<'a, 'b> {
    /// The state of a range of characters.
    pub state: &'a mut [Quad],
    /// Quads of state for each character.
    pub stride: usize,
    /// Numbers that are the same for every character.
    pub uniforms: &'a [f32],
    /// Tables to look quads up in.
    pub tables: &'a [&'a [Quad]],
    /// Inputs laid out as vectors of [`MAX_LANES`] numbers, each from the block's first lane.
    pub inputs: &'a [&'a [f32]],
    /// An output laid out like the inputs.
    pub lanes_out: &'a mut [f32],
    /// Outputs with a row for each character of the range.
    pub outputs: &'a mut [Rows<'b>],
    /// The host.
    pub host: Option<Host<'a>>,
}

impl Tape {
    /// Runs the tape for the characters in `rows`, a block of [`Level::lanes`] at a time.
    ///
    /// Spare lanes of the last block repeat its last character, so no row may be given twice.
    pub fn run(&self, level: Level, rows: &[u32], block: &mut Block, scratch: &mut Scratch) {
        if !rows.is_empty() && !self.steps.is_empty() {
            scratch.fit(self, level);
            level.dispatch(Run { tape: self, rows, block, scratch });
        }
    }
}

struct Run<'r, 'a, 'b> {
    tape: &'r Tape,
    rows: &'r [u32],
    block: &'r mut Block<'a, 'b>,
    scratch: &'r mut Scratch,
}

/// The characters of one block.
struct Members<'a> {
    /// Without repeats.
    rows: &'a [u32],
    /// For each lane, where its state starts. The tape's quads from there are inside the state.
    starts: [usize; MAX_LANES],
}

impl Task for Run<'_, '_, '_> {
    fn run<L: Lanes>(self) {
        let Self { tape, rows, block, scratch } = self;
        let _fence = rows::Fence::<L>::default();
        L::enter(
            #[inline(always)]
            || blocks::<L>(tape, rows, block, scratch),
        );
    }
}

#[inline(always)]
fn blocks<L: Lanes>(tape: &Tape, rows: &[u32], block: &mut Block, scratch: &mut Scratch) {
    let (vectors, staging) =
        (scratch.registers.as_mut_slice::<L>(), scratch.staging.as_mut_slice());
    if std::mem::replace(&mut scratch.primed, (tape.id, L::WIDTH)) != (tape.id, L::WIDTH) {
        for (vector, &constant) in vectors.iter_mut().zip(&tape.constants) {
            *vector = L::splat(constant);
        }
    }
    // SAFETY: only this tape's steps are run on the registers.
    let mut registers = unsafe { Trusted::for_tape(vectors, tape) };
    let (count, stride) = (block.state.len(), block.stride);
    for (index, members) in rows.chunks(L::WIDTH).enumerate() {
        let (mut lanes, mut starts, mut last) = ([0; MAX_LANES], [0; MAX_LANES], 0);
        for lane in 0..L::WIDTH {
            lanes[lane] = members[lane.min(members.len() - 1)] as usize;
            starts[lane] = lanes[lane].wrapping_mul(stride);
            last = last.max(lanes[lane]);
        }
        let end = last.checked_mul(stride).and_then(|start| start.checked_add(tape.state_quads));
        assert!(
            tape.state_quads == 0 || end.is_some_and(|end| end <= count),
            "the state is too short"
        );
        for &row in rows.iter().skip((index + 1) * L::WIDTH).take(L::WIDTH) {
            for &quad in &tape.hot_quads {
                prefetch(block.state.as_ptr().wrapping_add(row as usize * stride + quad as usize));
            }
        }
        for (output, &bytes) in tape.row_bytes.iter().enumerate().filter(|(_, bytes)| **bytes > 0) {
            block.outputs[output].aim::<L>(&lanes, (members.len(), last), bytes);
        }
        let members = Members { rows: members, starts };
        let (registers, staging, block) = (registers.reborrow(), &mut *staging, &mut *block);
        L::enter(
            #[inline(always)]
            move || play(tape, &members, block, registers, staging),
        );
    }
}

#[inline(always)]
fn play<L: Lanes>(
    tape: &Tape,
    members: &Members,
    block: &mut Block,
    mut registers: Trusted<L>,
    staging: &mut [Quad],
) {
    let mut steps = tape.steps.iter();
    while let Some(step) = steps.next() {
        match step {
            Step::Kernel(kernel, calls) => kernel.run(calls, &tape.fixed, &mut registers),
            Step::Transfer(transfer, call) => {
                transfer::run(transfer, call, members, block, &mut registers)
            }
            Step::Palette { output, steps } => {
                let (mut registers, output) = (registers.reborrow(), &mut block.outputs[*output]);
                L::enter(
                    #[inline(always)]
                    move || palette::run(steps, &tape.fixed, output, &mut registers),
                );
            }
            Step::Sample(sampler) => {
                let (mut registers, staging) = (registers.reborrow(), &mut *staging);
                L::enter(
                    #[inline(always)]
                    move || sample::run(&tape.samplers[*sampler], &mut registers, staging),
                );
            }
            Step::SkipUnless { test, to } => {
                if !registers.get::<1>(*test)[0].any_positive() {
                    steps = tape.steps[*to..].iter();
                }
            }
        }
    }
}
