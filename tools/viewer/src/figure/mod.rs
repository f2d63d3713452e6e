//! How a rig is drawn: capsules between points that its bones carry.

mod person;
mod sticks;

use serde::{Serialize, Serializer};
use std::sync::Arc;
use throng_asset::math::{Placed, Transform, Vec3, model_pose, narrow, widen};
use throng_formats::{Body, Local, Rig, Skeleton};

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
    fn steps(self) -> f64 {
        match self {
            Self::Full => 4096.0,
            Self::Crowd => 600.0,
        }
    }

    /// What a point of a walking figure adds to a page in each frame.
    pub(super) fn bytes_per_point(self) -> f64 {
        match self {
            Self::Full => 2.8,
            Self::Crowd => 2.0,
        }
    }
}

/// The look of a rig: a person if its roles say where the limbs are, otherwise its bones as sticks.
/// Clones share their data.
#[derive(Clone, Debug)]
pub struct Figure(Arc<Shape>);

impl Figure {
    /// The figure of a rig.
    pub fn new(rig: &Rig, detail: Detail) -> Self {
        let shape = person::draw(rig, detail).unwrap_or_else(|| sticks::draw(rig, detail));
        Self(Arc::new(shape))
    }

    /// The height of a person, or the longest side of another figure, in metres.
    pub fn size(&self) -> f64 {
        self.0.size
    }

    pub(super) fn shape(&self) -> &Shape {
        &self.0
    }
}

/// As much of a rig as a figure needs, with the bone lengths of a body.
pub fn with_body(rig: &Rig, body: &Body) -> Rig {
    let (mut skeleton, mut humanoid) = (rig.skeleton.clone(), rig.humanoid.clone());
    if let Some(standing) = &mut humanoid.standing {
        for ((local, bone), own) in standing.pose.iter_mut().zip(&skeleton.bones).zip(&body.rest) {
            let change = widen(own.translation) - widen(bone.rest.translation);
            local.translation = narrow(widen(local.translation) + change);
        }
    }
    skeleton.bones.iter_mut().zip(&body.rest).for_each(|(bone, &own)| bone.rest = own);
    Rig { skeleton, humanoid, skins: rig.skins.clone(), ..Rig::default() }
}

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Shape {
    /// The first is the one that the camera follows.
    #[serde(rename = "anchors", serialize_with = "anchors_only")]
    pub points: Vec<Point>,
    pub parts: Vec<Part>,
    /// The height of a person, or the longest side of another figure, in metres.
    pub size: f64,
    /// The step that positions are rounded to, in metres.
    pub quantum: f64,
    #[serde(skip)]
    pub detail: Detail,
}

fn anchors_only<S: Serializer>(points: &[Point], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(points.iter().map(|point| point.anchor))
}

/// A place that moves with a bone.
#[derive(Debug, PartialEq)]
pub(super) struct Point {
    pub bone: usize,
    /// In the bone's frame.
    pub offset: Vec3,
    /// An earlier point that moves much like this one, which it is stored relative to.
    pub anchor: Option<usize>,
}

/// A capsule whose ends may differ in radius.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Part {
    /// In a rigid mesh the part moves with the bone of the first.
    pub ends: [usize; 2],
    pub radii: [f32; 2],
    pub tone: Tone,
    pub stretch: Option<Stretch>,
}

/// Widens a part along the line between two points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Stretch {
    pub across: [usize; 2],
    pub factor: f32,
}

/// Which of an actor's colours a part takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Tone {
    Trunk,
    Left,
    Right,
    Head,
    Dark,
}

/// A shape being drawn over a reference pose.
struct Sketch<'a> {
    skeleton: &'a Skeleton,
    pose: Vec<Placed>,
    points: Vec<Point>,
    parts: Vec<Part>,
}

impl<'a> Sketch<'a> {
    fn new(skeleton: &'a Skeleton, pose: impl Iterator<Item = Local>) -> Self {
        let pose = model_pose(skeleton, &pose.map(Transform::from).collect::<Vec<_>>());
        Self { skeleton, pose, points: Vec::new(), parts: Vec::new() }
    }

    fn place(&self, bone: usize) -> Vec3 {
        self.pose[bone].position()
    }

    /// The point at a bone's own origin.
    fn joint(&mut self, bone: usize) -> usize {
        self.point(bone, Vec3::zero())
    }

    /// The point of a bone that is at `place` in the reference pose.
    fn pin(&mut self, bone: usize, place: Vec3) -> usize {
        let offset = self.pose[bone].matrix.inversed().transform_point3(place);
        // A bone that is scaled to nothing has no frame to hold an offset.
        self.point(bone, if offset.mag_sq().is_finite() { offset } else { Vec3::zero() })
    }

    fn point(&mut self, bone: usize, offset: Vec3) -> usize {
        let same = |point: &Point| point.bone == bone && point.offset == offset;
        self.points.iter().position(same).unwrap_or_else(|| {
            let on = |link: usize| self.points.iter().rposition(|point| point.bone == link);
            let first = (!self.points.is_empty()).then_some(0);
            let anchor = self.skeleton.lineage(bone).find_map(on).or(first);
            self.points.push(Point { bone, offset, anchor });
            self.points.len() - 1
        })
    }

    fn capsule(&mut self, ends: [usize; 2], radii: [f64; 2], tone: Tone) -> &mut Part {
        let index = self.parts.len();
        let radii = radii.map(|radius| radius as f32);
        self.parts.push(Part { ends, radii, tone, stretch: None });
        &mut self.parts[index]
    }

    fn finish(self, size: f64, detail: Detail) -> Shape {
        let quantum = size / detail.steps();
        Shape { points: self.points, parts: self.parts, size, quantum, detail }
    }
}

/// The unit vector along `vector`, or `otherwise` if it is too short to have a direction.
fn direction(vector: Vec3, otherwise: Vec3) -> Vec3 {
    if vector.mag() > 1e-6 { vector.normalized() } else { otherwise }
}
