//! The keys of one part of a bone, or of one named number.

use crate::import::gltf::animation::PATHS;
use crate::import::gltf::curve::Curve;
use crate::import::gltf::document::Interpolation;
use std::sync::Arc;
use throng_asset::{Error, Result};

/// The keys of one part of a bone's local transform, or of a named number, for
/// [`Arrays::add_clip`](super::Arrays::add_clip).
///
/// Times are seconds from the clip's start, in rising order. Between keys it moves linearly, and
/// a rotation along the shorter arc. Before the first key and after the last it holds.
#[derive(Clone, Debug)]
pub struct Track {
    pub(super) driven: Driven,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
    interpolation: Interpolation,
}

/// What a track animates.
#[derive(Clone, Debug)]
pub(super) enum Driven {
    /// `part` is an index into [`PATHS`].
    Bone {
        bone: usize,
        part: usize,
    },
    Float(String),
}

const ROTATION: usize = 1;

impl Track {
    /// A bone's translation in its parent's frame.
    pub fn translation(bone: usize, times: &[f32], values: &[[f32; 3]]) -> Self {
        Self::new(Driven::Bone { bone, part: 0 }, times, values.as_flattened())
    }

    /// A bone's rotation, as unit quaternions in the order x, y, z, w.
    pub fn rotation(bone: usize, times: &[f32], values: &[[f32; 4]]) -> Self {
        Self::new(Driven::Bone { bone, part: ROTATION }, times, values.as_flattened())
    }

    /// A bone's scale on each axis.
    pub fn scale(bone: usize, times: &[f32], values: &[[f32; 3]]) -> Self {
        Self::new(Driven::Bone { bone, part: 2 }, times, values.as_flattened())
    }

    /// A float track, such as the weight of a morph target.
    pub fn float(name: &str, times: &[f32], values: &[f32]) -> Self {
        Self::new(Driven::Float(name.to_owned()), times, values)
    }

    /// Holds each key until the next.
    #[must_use]
    pub fn stepped(self) -> Self {
        Self { interpolation: Interpolation::Step, ..self }
    }

    /// Follows a cubic spline as glTF defines it. Each key then has three values: the tangent that
    /// arrives, the value itself, and the tangent that leaves.
    #[must_use]
    pub fn cubic(self) -> Self {
        Self { interpolation: Interpolation::CubicSpline, ..self }
    }

    fn new(driven: Driven, times: &[f32], values: &[f32]) -> Self {
        let interpolation = Interpolation::Linear;
        Self { driven, times: times.into(), values: values.into(), interpolation }
    }

    /// How messages call it.
    pub(super) fn label(&self) -> String {
        match &self.driven {
            Driven::Bone { bone, part } => format!("the {} of bone {bone}", PATHS[*part]),
            Driven::Float(name) => format!("float track {name:?}"),
        }
    }

    /// Checks the keys.
    pub(super) fn curve(&self) -> Result<Curve> {
        let Self { times, values, interpolation, .. } = self;
        let width = match self.driven {
            Driven::Bone { part: ROTATION, .. } => 4,
            Driven::Bone { .. } => 3,
            Driven::Float(_) => 1,
        };
        let per_key = if *interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if times.is_empty() || values.len() != times.len() * per_key * width {
            let problem =
                format!("it has {} values for {} times", values.len() / width, times.len());
            let remedy = format!("give at least one time, and {per_key} for each");
            return Err(Error::new(problem, remedy));
        }
        let keys = times.iter().zip(values.chunks(per_key * width)).enumerate();
        for (key, (&time, numbers)) in keys {
            let earliest = key.checked_sub(1).map_or(0.0, |before| times[before]);
            if !(earliest..f32::INFINITY).contains(&time) {
                let problem = format!("key {key} is at {time} s");
                return Err(Error::new(problem, "give finite times that rise from 0 or later"));
            }
            if !numbers.iter().all(|number| number.is_finite()) {
                return Err(Error::new(format!("key {key} is {numbers:?}"), "give finite numbers"));
            }
            // A cubic key's value lies between its two tangents.
            let value = &numbers[per_key / 2 * width..][..width];
            if width == 4 && !is_rotation(value) {
                let remedy = "give a unit quaternion, as x, y, z, w";
                return Err(Error::new(format!("key {key} is {value:?}"), remedy));
            }
        }
        Ok(Curve::new(times.clone(), values.clone(), width, *interpolation))
    }
}

/// Whether four numbers are near enough to unit length to be meant as a rotation. A loader's
/// quantised or blended keys are a little short, and are normalised; zeros or angles are far off.
pub(super) fn is_rotation(quaternion: &[f32]) -> bool {
    const SQUARED_LENGTHS: std::ops::Range<f32> = 0.25..2.0;
    SQUARED_LENGTHS.contains(&quaternion.iter().map(|part| part * part).sum())
}

/// The scene's node for a bone that the host named by its index.
pub(super) fn node_of(bone: usize, nodes_of_bones: &[usize]) -> Result<usize> {
    nodes_of_bones.get(bone).copied().ok_or_else(|| {
        let problem = format!("it names bone {bone}, but there are {}", nodes_of_bones.len());
        Error::new(problem, "give an index that `add_bone` returned")
    })
}
