//! The points and capsules that a figure is made of.

use super::skinning::Skinning;
use serde::{Serialize, Serializer};
use throng_asset::math::Vec3;

/// How closely a figure will be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// With fingers, thumbs and eyes, to about 0.2 mm on a person.
    Full,
    /// Without them, to about 1.5 mm, for smaller pages.
    Crowd,
}

impl Detail {
    /// Into how many steps a figure's size is divided when positions are rounded.
    pub(super) fn steps(self) -> f64 {
        match self {
            Self::Full => 4096.0,
            Self::Crowd => 600.0,
        }
    }

    /// What a point of a walking figure adds to a page in each frame.
    pub(crate) fn bytes_per_point(self) -> f64 {
        match self {
            Self::Full => 2.8,
            Self::Crowd => 2.0,
        }
    }

    /// What a bone that moves its mesh adds.
    pub(crate) fn bytes_per_bone(self) -> f64 {
        match self {
            Self::Full => 3.5,
            Self::Crowd => 2.0,
        }
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct FigureShape {
    /// The first is the one that the camera follows.
    #[serde(rename = "anchors", serialize_with = "anchors_only")]
    pub points: Vec<BonePoint>,
    pub parts: Vec<Capsule>,
    /// The height of a person, or the longest side of another figure, in metres.
    pub size: f64,
    /// The step that positions are rounded to, in metres.
    pub quantum: f64,
    #[serde(skip)]
    pub detail: Detail,
    /// The points of the bones that are matched to a partner's.
    pub marks: Vec<usize>,
    /// Absent for a figure without a mesh.
    pub skinning: Option<Skinning>,
}

fn anchors_only<S: Serializer>(points: &[BonePoint], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(points.iter().map(|point| point.anchor))
}

/// A place that moves with a bone.
#[derive(Debug, PartialEq)]
pub(crate) struct BonePoint {
    pub bone: usize,
    /// In the bone's frame.
    pub offset: Vec3,
    /// An earlier point that moves much like this one, which it is stored relative to.
    pub anchor: Option<usize>,
}

/// A capsule whose ends may differ in radius.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Capsule {
    /// In a rigid mesh the part moves with the bone of the first.
    pub ends: [usize; 2],
    pub radii: [f32; 2],
    pub tone: Tone,
    pub stretch: Option<Widening>,
}

/// Widens a part along the line between two points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Widening {
    pub across: [usize; 2],
    pub factor: f32,
}

/// Which of an actor's colours a part takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Tone {
    Trunk,
    Left,
    Right,
    Head,
    Dark,
}
