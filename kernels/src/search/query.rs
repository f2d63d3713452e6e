//! What goes into an index, what is asked of it, and what it answers.

use std::ops::Range;

/// The numbers of a frame, and one more that is zero.
pub type Features = [i16; 28];
/// How many numbers describe a frame.
pub(super) const FEATURES: usize = 27;
/// The first so many describe its pose, and the others its future.
pub const POSE_FEATURES: usize = 15;
/// No features are longer as a vector, so that every cost fits an `i32`.
pub const LONGEST: f32 = 16_000.0;

/// One frame of a database, as it is given to [`build`](super::build()).
#[derive(Clone, Copy, Debug)]
pub struct IndexedFrame {
    /// Normalised and rounded.
    pub features: Features,
    /// Those of its entry.
    pub tags: u32,
    /// Whether a search may give it.
    pub is_candidate: bool,
}

/// What one character searches for.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// As those of a frame. If they are longer than [`LONGEST`], the answer is safe but may be poor.
    pub features: Features,
    /// Whether only the future counts.
    pub ignores_pose: bool,
    /// Only a frame that costs less than this can win.
    pub limit: u32,
    /// The tags that the frame must all have.
    pub required: u32,
    /// Those of which it must have none.
    pub excluded: u32,
    /// Frames that cannot win.
    pub skipped: [Range<u32>; 2],
}

/// The frame that has won a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nearest {
    /// Its number.
    pub frame: u32,
    /// The sum of the squared differences from the query, once both are turned and rounded.
    pub cost: u32,
}
