//! Plays a tape for one block of characters.

mod block;
mod palette;
mod rows;
mod sample;
mod scratch;
mod transfer;

pub use block::{Block, HostCallback};
pub use rows::{Rows, fill};
pub use scratch::{Lines, Scratch};

use crate::lanes::{Lanes, prefetch};
use crate::level::{Level, Task};
use crate::registers::Trusted;
use crate::tape::{Step, Tape};
use crate::{MAX_LANES, Quad};
use block::Members;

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
    // SAFETY: only this tape's steps are run, and compiling has checked that every register of
    // theirs is under its count.
    let mut registers = unsafe { Trusted::trusting(&mut vectors[..tape.registers]) };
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
        if let Some(ahead) = rows.chunks(L::WIDTH).nth(index + 1) {
            prefetch_state(tape, ahead, block);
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

/// Asks for the state that a later block will load, so that it arrives while this one runs.
#[inline(always)]
fn prefetch_state(tape: &Tape, rows: &[u32], block: &Block) {
    let start = |row: u32| block.state.as_ptr().wrapping_add(row as usize * block.stride);
    // Four rows at a time share the loop over the quads, which costs more than the prefetches.
    let (fours, rest) = rows.as_chunks::<4>();
    for four in fours {
        let starts = four.map(start);
        for &quad in &tape.hot_quads {
            starts.iter().for_each(|start| prefetch(start.wrapping_add(quad as usize)));
        }
    }
    for &row in rest {
        tape.hot_quads.iter().for_each(|&quad| prefetch(start(row).wrapping_add(quad as usize)));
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
