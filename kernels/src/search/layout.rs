//! Where everything is among the words of an index. `docs/archive.md` describes the same.
//!
//! All sizes are in lines of sixteen words.

use super::query::{FEATURES, POSE_FEATURES};
use crate::lanes::Words;

/// The first word of the header, by which a later layout can be told from this one.
pub(super) const LAYOUT: u32 = 1;
/// The most frames of a database.
pub(super) const MOST_FRAMES: u32 = 1 << 24;
/// The children of a node, and the frames of a leaf: one for each word of a line.
pub(super) const FAN: usize = 16;
/// The pairs of numbers in a tree on all of a frame's features.
pub(super) const ALL_PAIRS: usize = FEATURES.div_ceil(2);
/// Those in a tree on its future.
pub(super) const FUTURE_PAIRS: usize = (FEATURES - POSE_FEATURES) / 2;
/// The most tiers of a tree, with that of its leaves.
const MOST_TIERS: usize = MOST_FRAMES.ilog(FAN as u32) as usize;

/// Up to sixteen candidates, each in a lane. The last one fills any lanes that are left over.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct LeafLines<const PAIRS: usize> {
    /// Their turned features.
    pub pairs: [Words; PAIRS],
    /// Their numbers, in rising order.
    pub frames: Words,
    pub tags: Words,
}

/// What is known of all the candidates under each of up to sixteen children.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct NodeLines<const PAIRS: usize> {
    /// The least and the greatest of their turned features.
    pub boxes: [[Words; 2]; PAIRS],
    /// The lowest of their numbers.
    pub first_frames: Words,
    /// The tags that any of them has.
    pub any_tags: Words,
    /// The tags that all of them have.
    pub all_tags: Words,
}

/// The derive macros refuse a generic struct, since they cannot tell that it has no padding.
macro_rules! plain_words {
    ($($name:ident),*) => {$(
        // SAFETY: it is `repr(C)` and made of `u32`s alone, so it has no padding and any bits are valid.
        unsafe impl<const PAIRS: usize> bytemuck::Pod for $name<PAIRS> {}
        // SAFETY: zeros are valid `u32`s.
        unsafe impl<const PAIRS: usize> bytemuck::Zeroable for $name<PAIRS> {}
    )*};
}
plain_words!(LeafLines, NodeLines);

/// The lines of the matrix that turns features into so many pairs.
pub(super) const fn matrix_lines(pairs: usize) -> usize {
    ALL_PAIRS * (2 * pairs).div_ceil(FAN)
}

/// A tree in place. Child `c` of node `n` is number `16n + c` of the next tier, so there are no links
/// that damage could lead astray.
#[derive(Clone, Copy)]
pub(super) struct BoxTree<'a, const PAIRS: usize> {
    pub matrix: &'a [Words],
    /// The nodes of each tier, from the leaves' parents up.
    tiers: [&'a [NodeLines<PAIRS>]; MOST_TIERS - 1],
    pub leaves: &'a [LeafLines<PAIRS>],
    /// How far the root is above the leaves.
    pub height: usize,
}

impl<'a, const PAIRS: usize> BoxTree<'a, PAIRS> {
    /// Takes a tree from the front of some lines, if there are enough. `candidates` must be no more
    /// than [`MOST_FRAMES`].
    pub fn take(lines: &mut &'a [Words], candidates: u32) -> Option<Self> {
        let matrix = take(lines, matrix_lines(PAIRS))?;
        let mut count = (candidates as usize).div_ceil(FAN);
        let leaves = take(lines, count)?;
        let mut tree = Self { matrix, tiers: Default::default(), leaves, height: 0 };
        while count > 1 {
            count = count.div_ceil(FAN);
            tree.tiers[tree.height] = take(lines, count)?;
            tree.height += 1;
        }
        Some(tree)
    }

    /// The nodes at a height of at least 1.
    #[inline(always)]
    pub fn nodes(&self, height: usize) -> &'a [NodeLines<PAIRS>] {
        self.tiers[height - 1]
    }

    /// How many leaves or nodes there are at a height.
    #[inline(always)]
    pub fn count(&self, height: usize) -> usize {
        if height == 0 { self.leaves.len() } else { self.nodes(height).len() }
    }
}

fn take<'a, T: bytemuck::Pod>(lines: &mut &'a [Words], count: usize) -> Option<&'a [T]> {
    lines.split_off(..count * (size_of::<T>() / size_of::<Words>())).map(bytemuck::cast_slice)
}
