//! How a clip's keys are described to the sampler.

use crate::Quad;
use std::sync::Arc;

/// Words after a frame that may be read, since every clip has that much padding.
pub(crate) const PADDING: usize = 3;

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
}

/// One clip. Neighbouring rotation keys must lie on the same side of the sphere.
#[derive(Clone)]
pub struct ClipKeys {
    /// The frames, followed by three words of padding.
    pub words: Arc<dyn AsRef<[u32]> + Send + Sync>,
    /// Words from one frame to the next.
    pub stride: usize,
    /// The number of frames.
    pub frames: usize,
    /// Seconds from the first frame to the last.
    pub duration: f32,
    /// The tracks of the set that this clip has; the others hold their default.
    pub tracks: Vec<(usize, TrackSource)>,
}
