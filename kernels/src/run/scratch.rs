//! The memory that a running tape works in.

use crate::level::Level;
use crate::tape::{BUNDLE, Tape};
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
    pub(super) registers: Lines,
    pub(super) staging: Lines,
    /// The tape and the width whose constants the registers hold.
    pub(super) primed: (u64, usize),
    /// For each block of a bundle whose registers hold those, the variants of its lanes.
    pub(super) variants: [Option<[u16; MAX_LANES]>; BUNDLE],
}

impl Scratch {
    /// Grows to fit a tape, so that running it allocates nothing.
    pub fn fit(&mut self, tape: &Tape, level: Level) {
        let moving =
            tape.samplers.iter().map(|sampler| sampler.decoder.staged()).max().unwrap_or(0);
        let blocks = if tape.is_bundled { BUNDLE } else { 1 };
        self.registers.reserve_bytes(blocks * tape.registers * level.lanes() * size_of::<f32>());
        // A sampler stages two slots at a time.
        self.staging.reserve_bytes(2 * moving * level.lanes() * size_of::<Quad>());
    }
}
