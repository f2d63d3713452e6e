//! Plays a tape for one block of characters.

mod block;
mod constants;
mod palette;
mod rows;
mod sample;
mod scratch;
mod staging;
mod transfer;

pub use block::{Block, HostCallback};
pub use rows::{Rows, fill};
pub use scratch::{Lines, Scratch};

use crate::lanes::{Lanes, prefetch};
use crate::level::{Level, Task};
use crate::registers::Trusted;
use crate::tape::{BUNDLE, Step, Tape};
use block::Members;

impl Tape {
    /// Runs the tape for the characters in `rows`, a block of [`Level::lanes`] at a time.
    ///
    /// Spare lanes of the last block repeat its last character, so no row may be given twice.
    pub fn run(&self, level: Level, rows: &[u32], block: &mut Block, scratch: &mut Scratch) {
        if !rows.is_empty() && !self.steps.is_empty() {
            scratch.fit(self, level);
            level.narrowed(rows.len()).dispatch(Run { tape: self, rows, block, scratch });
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
        if std::mem::replace(&mut scratch.primed, (tape.id, L::WIDTH)) != (tape.id, L::WIDTH) {
            scratch.variants = [None; BUNDLE];
        }
        // Only the last block of a bundle may be partly filled.
        let bundles = if tape.is_bundled { rows.len().div_ceil(L::WIDTH) / BUNDLE } else { 0 };
        let (bundled, rest) = rows.split_at(rows.len().min(bundles * BUNDLE * L::WIDTH));
        L::enter(
            #[inline(always)]
            || {
                block.check_state(rows, tape.state_quads);
                blocks::<L, BUNDLE>(tape, bundled, block, scratch);
                blocks::<L, 1>(tape, rest, block, scratch);
            },
        );
    }
}

/// Runs the rows, `BLOCKS` blocks at a time.
#[inline(always)]
fn blocks<L: Lanes, const BLOCKS: usize>(
    tape: &Tape,
    rows: &[u32],
    block: &mut Block,
    scratch: &mut Scratch,
) {
    let (mut members, size) = ([Members::NONE; BLOCKS], BLOCKS * L::WIDTH);
    for (index, bundle) in rows.chunks(size).enumerate() {
        let vectors = &mut scratch.registers.as_mut_slice::<L>()[..BLOCKS * tape.registers];
        for (place, own) in members.iter_mut().enumerate() {
            let rows = &bundle[place * L::WIDTH..bundle.len().min((place + 1) * L::WIDTH)];
            own.seat::<L>(rows, block);
            let vectors = &mut vectors[place * tape.registers..];
            constants::prime(tape, (own, block.variants), &mut scratch.variants[place], vectors);
        }
        if let Some(ahead) = rows.chunks(size).nth(index + 1) {
            prefetch_state(tape, ahead, block);
        }
        let (members, block) = (&mut members, &mut *block);
        let (staging, _) = scratch.staging.as_mut_slice().as_chunks_mut();
        L::enter(
            #[inline(always)]
            move || play(tape, members, block, vectors, staging),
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
fn play<L: Lanes, const BLOCKS: usize>(
    tape: &Tape,
    members: &mut [Members; BLOCKS],
    block: &mut Block,
    mut vectors: &mut [L],
    staging: &mut [[L; 4]],
) {
    let mut blocks: [Trusted<L>; BLOCKS] = std::array::from_fn(|_| {
        let own = vectors.split_off_mut(..tape.registers).expect("each block has its registers");
        // SAFETY: only this tape's steps are run, and compiling has checked that every register of
        // theirs is under its count.
        unsafe { Trusted::trusting(own) }
    });
    let mut steps = tape.steps.iter();
    while let Some(step) = steps.next() {
        match step {
            Step::Kernel(kernel, calls) => kernel.run(calls, &tape.fixed, &mut blocks),
            Step::Transfer(transfer, call) => {
                for (members, registers) in members.iter_mut().zip(&mut blocks) {
                    transfer::run(transfer, call, members, block, registers);
                }
            }
            Step::Palette { output, steps } => {
                let (bytes, output) = (tape.row_bytes[*output], &mut block.outputs[*output]);
                for (members, registers) in members.iter().zip(&mut blocks) {
                    let (mut registers, output) = (registers.reborrow(), &mut *output);
                    L::enter(
                        #[inline(always)]
                        move || {
                            output.aim::<L>(members.lanes::<L>(), members.rows.len(), bytes);
                            palette::run(steps, &tape.fixed, output, &mut registers)
                        },
                    );
                }
            }
            Step::Sample(sampler) => {
                for registers in &mut blocks {
                    let (mut registers, staging) = (registers.reborrow(), &mut *staging);
                    L::enter(
                        #[inline(always)]
                        move || sample::run(&tape.samplers[*sampler], &mut registers, staging),
                    );
                }
            }
            &Step::SkipUnless { test, to } => {
                let mut needed = 0;
                for registers in &blocks {
                    needed |= registers.get::<1>(test)[0].positive_lanes();
                }
                if needed == 0 {
                    steps = tape.steps[to..].iter();
                }
            }
        }
    }
}
