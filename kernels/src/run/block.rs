//! What a running tape reads and writes besides its registers.

use super::rows::Rows;
use crate::lanes::Lanes;
use crate::{MAX_LANES, Quad};

/// Answers a tape's questions. It is given the block's rows, and two quads for each to replace.
pub type HostCallback<'a> = &'a mut dyn FnMut(&[u32], &mut [[Quad; 2]]);

/// The surroundings of a block. A tape that needs a field which is left empty panics.
#[derive(Default)]
pub struct Block<'a, 'b> {
    /// The state of a range of characters.
    pub state: &'a mut [Quad],
    /// Quads of state for each character.
    pub stride: usize,
    /// Numbers that are the same for every character.
    pub uniforms: &'a [f32],
    /// If it is not empty, each character's own number, which stands for every uniform.
    pub own_uniforms: &'a [f32],
    /// Each character's variant, if the tape has [`crate::Varied`] constants.
    pub variants: &'a [u16],
    /// Each character's marks, in which a tape sets bits and clears none.
    pub marks: &'a mut [u16],
    /// Tables to look quads up in.
    pub tables: &'a [&'a [Quad]],
    /// Inputs laid out as vectors of [`MAX_LANES`] numbers, each from the block's first lane.
    pub inputs: &'a [&'a [f32]],
    /// An output laid out like the inputs.
    pub lanes_out: &'a mut [f32],
    /// Outputs with a row for each character of the range.
    pub outputs: &'a mut [Rows<'b>],
    /// The host.
    pub host: Option<HostCallback<'a>>,
}

impl Block<'_, '_> {
    /// Checks that the state has `quads` quads for each of some rows.
    #[inline(always)]
    pub(super) fn check_state(&self, rows: &[u32], quads: usize) {
        let mut last = 0;
        for &row in rows {
            last = last.max(row);
        }
        let end =
            (last as usize).checked_mul(self.stride).and_then(|start| start.checked_add(quads));
        assert!(
            quads == 0 || end.is_some_and(|end| end <= self.state.len()),
            "the state is too short"
        );
    }
}

/// The characters of one block.
pub(super) struct Members<'a> {
    /// Without repeats. Spare lanes repeat the last.
    pub rows: &'a [u32],
    /// For each lane, where its state starts. The tape's quads from there are inside the state.
    pub starts: [usize; MAX_LANES],
    /// A bit for each lane that is not to be saved.
    pub deferred: u32,
}

impl<'a> Members<'a> {
    pub const NONE: Self = Self { rows: &[], starts: [0; MAX_LANES], deferred: 0 };

    /// Takes some rows, which [`Block::check_state`] has passed.
    #[inline(always)]
    pub fn seat<L: Lanes>(&mut self, rows: &'a [u32], block: &Block) {
        (self.rows, self.deferred) = (rows, 0);
        let lanes = self.lanes::<L>();
        for lane in 0..L::WIDTH {
            self.starts[lane] = (lanes[lane] as usize).wrapping_mul(block.stride);
        }
    }

    /// Each lane's row.
    #[inline(always)]
    pub fn lanes<L: Lanes>(&self) -> [u32; MAX_LANES] {
        let mut lanes = [self.rows[self.rows.len() - 1]; MAX_LANES];
        if self.rows.len() == L::WIDTH {
            lanes[..L::WIDTH].copy_from_slice(&self.rows[..L::WIDTH]);
        } else {
            lanes[..self.rows.len()].copy_from_slice(self.rows);
        }
        lanes
    }

    /// Sets a bit of the marks of the lanes that have a bit in `lanes`.
    #[inline(always)]
    pub fn mark(&self, mut lanes: u32, bit: u16, marks: &mut [u16]) {
        lanes &= (1 << self.rows.len()) - 1;
        while lanes != 0 {
            marks[self.rows[lanes.trailing_zeros() as usize] as usize] |= bit;
            lanes &= lanes - 1;
        }
    }
}
