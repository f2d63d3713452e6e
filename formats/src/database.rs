//! Records of motion databases. Their features and index are bulk data, in a section of their own.

use crate::{Local, records};
use std::ops::Range;

/// Entries are indexed at this many frames a second.
pub const RATE: f32 = 30.0;
/// The numbers that describe a frame. The first [`POSE_FEATURES`] are of its pose, and the others
/// are the root's x and z at each of [`FUTURE_SECONDS`], and then the sine and cosine of its turn at each.
pub const FEATURES: usize = 27;
/// The position and the velocity of each ankle, and the velocity of the hips.
pub const POSE_FEATURES: usize = 15;
/// How far ahead of a frame its root is described.
pub const FUTURE_SECONDS: [f32; 3] = [1.0 / 3.0, 2.0 / 3.0, 1.0];
/// The feature that marks the frames of a *rest*, a lasting stand, and the queries of those who want
/// one. It is the last cosine, which nothing else raises above 1, so the mark needs no number of its own.
pub const REST_FEATURE: usize = FEATURES - 1;
/// What the mark adds to that feature as it is stored: four deviations. That outweighs the width of a
/// stance, and not the speed of a walk, so a stop is played out first.
pub const REST_MARK: i16 = 4 * 128;
/// A frame is worth jumping to only if more than this many follow it, which last 0.6 s: the fade
/// into the entry, and the fade out of it.
pub const LEAST_FRAMES_LEFT: u32 = 18;
/// The most frames of a database, which a tape still counts exactly in an `f32`.
pub const MAX_DATABASE_FRAMES: u32 = 1 << 24;
/// Each tag is one bit.
pub const MAX_TAGS: usize = 32;
/// The slowest and the fastest pace of an entry.
pub const PACES: [f32; 2] = [0.1, 10.0];
/// The shortest and the longest stride. Beyond it, drawing a pose out from standing breaks the joints.
pub const STRIDES: [f32; 2] = [0.05, 2.0];

/// The share of a frame by which rounding may leave a span short of a whole number of them.
const FRAME_SLACK: f32 = 0.01;

records! {
    /// A span of a clip, and one way to play it.
    pub struct Entry {
        /// The name of the clip. With `retarget` it is another archive's.
        pub clip: String,
        /// The name of the map that carries it onto this skeleton while it plays.
        pub retarget: Option<String>,
        /// Whether it plays through the database's mirror map, after any retargeting.
        pub mirrored: bool,
        /// The seconds of the clip at which it starts.
        pub start: f32,
        /// Those at which it ends.
        pub end: f32,
        /// Whether it wraps. It is then the whole clip.
        pub looping: bool,
        /// A bit for each of the database's tags.
        pub tags: u32,
        /// Seconds of the clip for each second of playing.
        pub pace: f32,
        /// How far its poses are from the database's standing one, and the factor on its travel.
        pub stride: f32,
    }

    /// Entries among whose frames characters search for the one to go on from.
    pub struct Database {
        /// The name that users pick it by.
        pub name: String,
        /// The names of the tags, from the lowest bit up.
        pub tags: Vec<String>,
        /// The entries. Frames are numbered through them all, in order.
        pub entries: Vec<Entry>,
        /// The name of the mirror map, if any entry is mirrored.
        pub mirror: Option<String>,
        /// The pose of stride 0: a folded local for every bone, the same on both sides.
        pub stand: Vec<Local>,
        /// The yaw from +Z to the way that the poses face, in radians. Features are on the model's axes.
        pub facing: f32,
        /// The mean of each feature.
        pub means: [f32; FEATURES],
        /// The factor that makes each feature, less its mean, the number that is stored.
        pub factors: [f32; FEATURES],
        /// A hash of everything that a pack built it from.
        pub build_hash: u128,
        /// Where its index starts in the section of indices, in bytes; a multiple of 64.
        pub offset: u64,
        /// The size of its index in bytes.
        pub bytes: u64,
    }
}

/// A database that is ready to be stored.
#[derive(Clone, Debug, PartialEq)]
pub struct EncodedDatabase {
    /// Its description. The writer sets the offset and the size.
    pub record: Database,
    /// Its features and their index.
    pub words: Vec<u32>,
}

impl Entry {
    /// How many frames are indexed. A loop's end is its start again, and so is not among them.
    pub fn frames(&self) -> u32 {
        let steps = (self.end - self.start) / self.pace * RATE;
        match self.looping {
            true => ((steps - FRAME_SLACK).ceil() as u32).max(1),
            false => ((steps + FRAME_SLACK) as u32).saturating_add(1),
        }
    }

    /// Those of its frames that a search may jump to.
    pub fn candidates(&self) -> Range<u32> {
        0..self.frames().saturating_sub(if self.looping { 0 } else { LEAST_FRAMES_LEFT + 1 })
    }

    /// The seconds of the clip at one of its frames.
    pub fn time(&self, frame: u32) -> f32 {
        (self.start + frame as f32 * self.pace / RATE).min(self.end)
    }

    /// The frame that is nearest to some seconds of the clip.
    pub fn frame(&self, time: f32) -> u32 {
        let nearest = ((time - self.start) / self.pace * RATE + 0.5) as u32;
        if self.looping { nearest % self.frames() } else { nearest.min(self.frames() - 1) }
    }

    fn is_sound(&self) -> bool {
        let within = |[least, most]: [f32; 2], number: f32| (least..=most).contains(&number);
        within([0.0, self.end], self.start)
            && self.end.is_finite()
            && (!self.looping || self.start == 0.0)
            && within(PACES, self.pace)
            && within(STRIDES, self.stride)
    }
}

impl Database {
    /// How many frames its entries have in all.
    pub fn frames(&self) -> u64 {
        self.entries.iter().map(|entry| u64::from(entry.frames())).sum()
    }

    /// Whether stored features have at least half of the [`REST_MARK`].
    pub fn is_rest(&self, features: &[i16]) -> bool {
        let unturned = (1.0 - self.means[REST_FEATURE]) * self.factors[REST_FEATURE];
        f32::from(features[REST_FEATURE]) > unturned + f32::from(REST_MARK / 2)
    }

    /// Whether its numbers are usable. Its clips and maps are looked for when it is loaded.
    pub(crate) fn is_sound(&self) -> bool {
        let mut numbers = self.means.iter().chain(&self.factors).chain([&self.facing]);
        self.entries.iter().all(Entry::is_sound)
            && self.entries.iter().any(|entry| !entry.candidates().is_empty())
            && (self.mirror.is_some() || self.entries.iter().all(|entry| !entry.mirrored))
            && self.frames() <= MAX_DATABASE_FRAMES.into()
            && self.tags.len() <= MAX_TAGS
            && numbers.all(|number| number.is_finite())
    }
}
