//! Turns plain frames into the tracks that an archive stores, as few and as small as the tolerance
//! allows.

mod curve;
mod fast;
mod measure;
mod small;

pub use measure::{Deviation, deviation};

use crate::Clip;
use crate::math::{Vec3, narrow};
use fast::FormChooser;
use measure::ClipSurvey;
use std::str::FromStr;
use throng_formats::{ClipEntry, EncodedClip, Skeleton, frames, packed};

/// The model-space error that a clip may have by default, in metres.
pub const DEFAULT_TOLERANCE: f64 = 0.0002;
/// A clip of at most these seconds is a cycle or a gesture. Whole crowds play those from the caches.
const BRIEF_SECONDS: f32 = 2.0;
/// Nor is a clip of at most these bytes worth the slower decoding.
const FEW_BYTES: usize = 16 << 10;

/// How a clip's keys are stored. Every codec keeps to the tolerance, and their clips mix freely.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Codec {
    /// [`Codec::Small`] for a clip of over 2 s and 16 KB that it makes smaller, and else [`Codec::Fast`].
    #[default]
    Auto,
    /// Whole frames of 16-bit rotations, which are the quickest to play from the caches.
    Fast,
    /// Only as many keys and bits as each track needs.
    Small,
}

/// Reads `auto`, `fast` or `small`.
impl FromStr for Codec {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = CODECS.iter().find(|(word, _)| *word == text);
        found.map(|&(_, codec)| codec).ok_or("expected auto, fast or small")
    }
}

/// The word for each codec, in flags and in JSON.
pub const CODECS: &[(&str, Codec)] =
    &[("auto", Codec::Auto), ("fast", Codec::Fast), ("small", Codec::Small)];

/// Encodes a clip with [`Codec::Fast`], so that its frames stay within `tolerance` metres, 3 cm from
/// each bone.
///
/// The entry's `error` is what was measured. It is over the tolerance only where `f32` is too
/// coarse. A clip that was decoded from this codec is stored as it was.
pub fn encode(skeleton: &Skeleton, clip: &Clip, tolerance: f64) -> EncodedClip {
    encode_as(skeleton, clip, Codec::Fast, [tolerance, 0.0])
}

/// As [`encode`], with any codec, for a clip that resampling has moved by `stray` metres already. That
/// leaves it the rest of the tolerance. A clip that the small codec cannot hold so closely gets the fast one.
pub fn encode_as(
    skeleton: &Skeleton,
    clip: &Clip,
    codec: Codec,
    [tolerance, stray]: [f64; 2],
) -> EncodedClip {
    let tolerance = if stray < tolerance { tolerance - stray } else { tolerance };
    let survey = ClipSurvey::new(skeleton, clip);
    let chooser = FormChooser::new(&survey);
    let fast_bytes = chooser.least_bytes(tolerance);
    let small = match codec {
        Codec::Small => small::encode(&chooser, tolerance),
        Codec::Auto if clip.info.duration > BRIEF_SECONDS && fast_bytes > FEW_BYTES => {
            small::encode(&chooser, tolerance)
                .filter(|(words, _)| size_of_val(&words[..]) < fast_bytes)
        }
        _ => None,
    };
    let codec = if small.is_some() { packed::CODEC } else { frames::CODEC };
    let (words, error) = small.unwrap_or_else(|| chooser.encode(tolerance));
    let ([low, high], margin) = (survey.bounds, Vec3::broadcast(error));
    let entry = ClipEntry {
        info: clip.info.clone(),
        floats: clip.floats.iter().map(|float| float.name.clone()).collect(),
        bounds: [low - margin, high + margin].map(narrow),
        error: error as f32 + stray as f32,
        codec,
        frames: clip.poses.len() as u32,
        ..ClipEntry::default()
    };
    EncodedClip { entry, words }
}
