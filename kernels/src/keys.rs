//! How a clip's keys are described to the sampler.

use crate::Quad;
use std::sync::Arc;

/// Words after a frame that may be read, since every clip has that much padding.
pub(crate) const PADDING: usize = 3;
/// The most bits of a field. An `f32` holds as many, and four such fields fit into four words
/// wherever in the first they start.
pub(crate) const WIDEST_FIELD: u8 = 24;

/// What kind of value a track has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrackShape {
    /// A unit quaternion.
    Rotation,
    /// This many numbers, at most four, that blend linearly.
    Linear(usize),
}

/// Where one clip has one track.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrackSource {
    /// The same value throughout.
    Held(Quad),
    /// A key in every frame.
    Keys {
        /// Words from the start of a frame.
        offset: u32,
        /// Whether the key is four 16-bit integers for −1..=1, rather than `f32` numbers.
        short: bool,
        /// Whether a key holds until the next frame.
        stepped: bool,
    },
    /// Bit fields in every key of a group.
    Packed {
        /// An index into the clip's groups.
        group: usize,
        /// Bits from the start of a key to its first field. The others follow without a gap.
        first_bit: u32,
        /// The bits of each field, at most 24.
        widths: [u8; 4],
        /// What a field of 0 stands for.
        least: Quad,
        /// What each count of a field adds.
        step: Quad,
    },
}

/// Keys at a rate of their own, the first at a clip's start and the last at its end.
#[derive(Clone, Copy, Debug)]
pub struct KeyGroup {
    /// Where the first starts among the clip's words.
    pub start: usize,
    /// Words from one to the next.
    pub stride: usize,
    /// How many there are: at least two. Four words follow the last.
    pub keys: usize,
}

/// One clip. Neighbouring rotation keys must lie on the same side of the sphere.
#[derive(Clone)]
pub struct ClipKeys {
    /// The frames, followed by three words of padding, and by the keys of any groups.
    pub words: Arc<dyn AsRef<[u32]> + Send + Sync>,
    /// Words from one frame to the next.
    pub stride: usize,
    /// The number of frames.
    pub frames: usize,
    /// Seconds from the first frame to the last.
    pub duration: f32,
    /// The groups of its packed tracks.
    pub groups: Vec<KeyGroup>,
    /// The tracks of the set that this clip has; the others hold their default.
    pub tracks: Vec<(usize, TrackSource)>,
}
