//! Plays a tape for one block of characters.

mod rows;
mod sample;
mod transfer;

pub use rows::{Rows, fill};

use crate::compile::{Step, Tape};
use crate::lanes::Lanes;
use crate::level::{Level, Task};
use crate::{MAX_LANES, Quad};
use bytemuck::{Pod, Zeroable};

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
        let moving = tape.samplers.iter().map(|sampler| sampler.plan.moving).max().unwrap_or(0);
        self.registers.reserve_bytes(tape.registers * level.lanes() * size_of::<f32>());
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

/// The vectors that a tape works on.
pub(crate) struct Registers<'a, L>(&'a mut [L]);

impl<'a, L: Lanes> Registers<'a, L> {
    pub fn new(vectors: &'a mut [L]) -> Self {
        Self(vectors)
    }

    #[inline(always)]
    pub fn get<const N: usize>(&self, first: u32) -> &[L; N] {
        let first = first as usize;
        self.0[first..first + N].try_into().expect("the range has N items")
    }

    #[inline(always)]
    pub fn set<const N: usize>(&mut self, first: u32, vectors: [L; N]) {
        let first = first as usize;
        let registers = &mut self.0[first..first + N];
        for i in 0..N {
            registers[i] = vectors[i];
        }
    }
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
    /// For each lane, its row.
    lanes: [usize; MAX_LANES],
}

impl Task for Run<'_, '_, '_> {
    fn run<L: Lanes>(self) {
        let Self { tape, rows, block, scratch } = self;
        let vectors = scratch.registers.as_mut_slice::<L>();
        if std::mem::replace(&mut scratch.primed, (tape.id, L::WIDTH)) != (tape.id, L::WIDTH) {
            for (vector, &constant) in vectors.iter_mut().zip(&tape.constants) {
                bytemuck::cast_slice_mut(std::slice::from_mut(vector)).fill(constant);
            }
        }
        let (mut registers, staging) = (Registers::new(vectors), scratch.staging.as_mut_slice());
        let _fence = rows::Fence::<L>::default();
        for rows in rows.chunks(L::WIDTH) {
            let members = Members {
                rows,
                lanes: std::array::from_fn(|lane| rows[lane.min(rows.len() - 1)] as usize),
            };
            block.outputs.iter_mut().for_each(|output| output.aim(&members.lanes));
            L::enter(
                #[inline(always)]
                || play(tape, &members, block, &mut registers, staging),
            );
        }
    }
}

#[inline(always)]
fn play<L: Lanes>(
    tape: &Tape,
    members: &Members,
    block: &mut Block,
    registers: &mut Registers<L>,
    staging: &mut [Quad],
) {
    // A local copy keeps the pointer and the length out of memory.
    let registers = &mut Registers::new(&mut *registers.0);
    let mut next = 0;
    while let Some(step) = tape.steps.get(next) {
        next += 1;
        match step {
            Step::Kernel(kernel, calls) => {
                kernel.run(
                    &tape.calls[calls.start as usize..calls.end as usize],
                    &tape.fixed,
                    registers,
                );
            }
            Step::Transfer(transfer, call) => {
                transfer::run(transfer, call, members, block, registers)
            }
            Step::Sample(sampler) => {
                let (vectors, staging) = (&mut *registers.0, &mut *staging);
                L::enter(
                    #[inline(always)]
                    move || {
                        sample::run(&tape.samplers[*sampler], &mut Registers::new(vectors), staging)
                    },
                );
            }
            Step::SkipUnless { test, to } => {
                if !any_positive(registers.get::<1>(*test)[0]) {
                    next = *to;
                }
            }
        }
    }
}

#[inline(always)]
fn any_positive<L: Lanes>(vector: L) -> bool {
    let mut any = false;
    for lane in 0..L::WIDTH {
        any |= vector.lanes()[lane] > 0.0;
    }
    any
}
