//! What a running tape reads and writes besides its registers.

use super::rows::Rows;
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

/// The characters of one block.
pub(super) struct Members<'a> {
    /// Without repeats.
    pub rows: &'a [u32],
    /// For each lane, where its state starts. The tape's quads from there are inside the state.
    pub starts: [usize; MAX_LANES],
}
