//! What a database is made of, and the defaults.

use std::ops::RangeInclusive;
use throng_asset::{Clip, Error, Result};
use throng_formats::{RetargetMap, Rig};

/// The pace and the stride of each copy that a walk gets. Captures seldom have a hurried walk, and
/// hardly ever the creeping of a jam. The slow ones have about the cadence that people have at their
/// speeds, which falls with the speed to the power of 0.35.
pub const WALK_COPIES: [[f32; 2]; 5] =
    [[1.2, 1.0], [1.35, 1.15], [0.95, 0.7], [0.65, 0.5], [0.5, 0.22]];

/// All that a database is made from, but for the rig.
#[derive(Clone, Debug)]
pub struct DatabaseRecipe<'a> {
    /// The name that users pick it by.
    pub name: String,
    /// Each gives an entry, and that entry's copies.
    pub excerpts: Vec<Excerpt<'a>>,
    /// How much each group of features counts.
    pub weights: FeatureWeights,
    /// The pace and the stride of each copy that a walk gets, unless its excerpt has its own.
    pub walk_copies: Vec<[f32; 2]>,
}

impl<'a> DatabaseRecipe<'a> {
    /// The whole of each clip, with all defaults.
    pub fn new(name: &str, clips: impl IntoIterator<Item = &'a Clip>) -> Self {
        let excerpts = clips.into_iter().map(Excerpt::new).collect();
        Self {
            name: name.to_owned(),
            excerpts,
            weights: FeatureWeights::default(),
            walk_copies: WALK_COPIES.into(),
        }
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
    /// The pace and the stride of each copy. Unless they are given, a walk gets the recipe's.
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
    /// These were chosen on the paths of real people. The feet's places count for much, since a fade
    /// drags a foot by their difference. Facings count for little, since they differ little among a
    /// session's takes, so that one deviation is a small angle.
    fn default() -> Self {
        Self {
            foot_position: 3.0,
            foot_velocity: 1.5,
            hips_velocity: 2.5,
            future_position: 7.0,
            future_facing: 0.4,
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
