//! What a database is made of, and the defaults.

use std::ops::RangeInclusive;
use throng_asset::{Clip, Error, Result};
use throng_formats::{RetargetMap, Rig};

/// The pace and the stride of each copy that a walk gets. Captures seldom have a hurried walk, and
/// hardly ever the creeping of a jam.
pub const WALK_COPIES: [[f32; 2]; 5] =
    [[1.25, 1.0], [1.25, 1.2], [0.8, 0.75], [0.8, 0.45], [0.7, 0.2]];

/// All that a database is made from, but for the rig.
#[derive(Clone, Debug)]
pub struct DatabaseRecipe<'a> {
    /// The name that users pick it by.
    pub name: String,
    /// Each gives an entry, and that entry's copies.
    pub excerpts: Vec<Excerpt<'a>>,
    /// How much each group of features counts.
    pub weights: FeatureWeights,
}

impl<'a> DatabaseRecipe<'a> {
    /// The whole of each clip, with all defaults.
    pub fn new(name: &str, clips: impl IntoIterator<Item = &'a Clip>) -> Self {
        let excerpts = clips.into_iter().map(Excerpt::new).collect();
        Self { name: name.to_owned(), excerpts, weights: FeatureWeights::default() }
    }
}

/// A clip or a part of one, and the ways in which the database plays it.
#[derive(Clone, Debug)]
pub struct Excerpt<'a> {
    /// The clip, which the archive must hold under this name unless it is played live.
    pub clip: &'a Clip,
    /// Set if the clip is another rig's.
    pub live: Option<LiveSource<'a>>,
    /// The seconds of the clip from which and up to which it is played. The end may be past the clip's.
    pub span: Option<[f64; 2]>,
    /// The names of its tags.
    pub tags: Vec<String>,
    /// Whether it also exists mirrored, as does each of its copies.
    pub mirror: bool,
    /// The pace and the stride of each copy. Unless they are given, a walk gets [`WALK_COPIES`].
    pub copies: Option<Vec<[f32; 2]>>,
}

impl<'a> Excerpt<'a> {
    /// The whole of a clip of the database's own rig, also mirrored.
    pub fn new(clip: &'a Clip) -> Self {
        Self { clip, live: None, span: None, tags: Vec::new(), mirror: true, copies: None }
    }
}

/// The rig of a clip that is retargeted while it plays.
#[derive(Clone, Copy, Debug)]
pub struct LiveSource<'a> {
    /// The clip's own rig.
    pub rig: &'a Rig,
    /// A map from that rig, which the database's archive must store.
    pub map: &'a RetargetMap,
}

/// How much a difference of one standard deviation counts in each group of features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FeatureWeights {
    /// The ankles' positions.
    pub foot_position: f64,
    /// The ankles' velocities.
    pub foot_velocity: f64,
    /// The hips' velocity.
    pub hips_velocity: f64,
    /// Where the root will be.
    pub future_position: f64,
    /// The way that it will face.
    pub future_facing: f64,
}

impl Default for FeatureWeights {
    fn default() -> Self {
        Self {
            foot_position: 1.5,
            foot_velocity: 2.0,
            hips_velocity: 1.0,
            future_position: 4.0,
            future_facing: 1.0,
        }
    }
}

impl FeatureWeights {
    /// The range of each weight, in the order of the features. With more, ordinary frames would be
    /// too long to store. The future must count, since it is all that a character is steered by.
    pub const RANGES: [RangeInclusive<f64>; 5] =
        [0.0..=16.0, 0.0..=16.0, 0.0..=16.0, 0.1..=16.0, 0.1..=16.0];

    /// The weights in the order of the features.
    pub fn to_array(self) -> [f64; 5] {
        [
            self.foot_position,
            self.foot_velocity,
            self.hips_velocity,
            self.future_position,
            self.future_facing,
        ]
    }

    /// Undoes [`FeatureWeights::to_array`].
    pub fn from_array(weights: [f64; 5]) -> Self {
        let [foot_position, foot_velocity, hips_velocity, future_position, future_facing] = weights;
        Self { foot_position, foot_velocity, hips_velocity, future_position, future_facing }
    }

    pub(crate) fn check(self) -> Result<()> {
        let mut weights = self.to_array().into_iter().zip(Self::RANGES);
        weights.find(|(weight, range)| !range.contains(weight)).map_or(Ok(()), |(weight, range)| {
            let remedy = format!("give from {} to {}", range.start(), range.end());
            Err(Error::new(format!("a weight is {weight}"), remedy))
        })
    }
}
