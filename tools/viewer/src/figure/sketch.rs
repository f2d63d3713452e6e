//! Draws a shape: pins points to bones, and joins them with capsules.

use super::shape::{BonePoint, Capsule, Detail, FigureShape, Tone};
use throng_asset::math::{Placed, Transform, Vec3, model_pose};
use throng_formats::{Local, Skeleton};

/// A shape being drawn over a reference pose.
pub(super) struct Sketch<'a> {
    pub skeleton: &'a Skeleton,
    pub pose: Vec<Placed>,
    pub points: Vec<BonePoint>,
    parts: Vec<Capsule>,
}

impl<'a> Sketch<'a> {
    pub fn new(skeleton: &'a Skeleton, pose: impl Iterator<Item = Local>) -> Self {
        let pose = model_pose(skeleton, &pose.map(Transform::from).collect::<Vec<_>>());
        Self { skeleton, pose, points: Vec::new(), parts: Vec::new() }
    }

    pub fn place(&self, bone: usize) -> Vec3 {
        self.pose[bone].position()
    }

    /// The point at a bone's own origin.
    pub fn joint(&mut self, bone: usize) -> usize {
        self.point(bone, Vec3::zero())
    }

    /// The point of a bone that is at `place` in the reference pose.
    pub fn pin(&mut self, bone: usize, place: Vec3) -> usize {
        let offset = self.pose[bone].matrix.inversed().transform_point3(place);
        // A bone that is scaled to nothing has no frame to hold an offset.
        self.point(bone, if offset.mag_sq().is_finite() { offset } else { Vec3::zero() })
    }

    fn point(&mut self, bone: usize, offset: Vec3) -> usize {
        let same = |point: &BonePoint| point.bone == bone && point.offset == offset;
        self.points.iter().position(same).unwrap_or_else(|| {
            let on = |link: usize| self.points.iter().rposition(|point| point.bone == link);
            let first = (!self.points.is_empty()).then_some(0);
            let anchor = self.skeleton.lineage(bone).find_map(on).or(first);
            self.points.push(BonePoint { bone, offset, anchor });
            self.points.len() - 1
        })
    }

    pub fn capsule(&mut self, ends: [usize; 2], radii: [f64; 2], tone: Tone) -> &mut Capsule {
        let index = self.parts.len();
        let radii = radii.map(|radius| radius as f32);
        self.parts.push(Capsule { ends, radii, tone, stretch: None });
        &mut self.parts[index]
    }

    pub fn finish(self, size: f64, detail: Detail) -> FigureShape {
        let quantum = size / detail.steps();
        FigureShape {
            points: self.points,
            parts: self.parts,
            size,
            quantum,
            detail,
            marks: Vec::new(),
            skinning: None,
        }
    }
}

/// The unit vector along `vector`, or `otherwise` if it is too short to have a direction.
pub(super) fn direction(vector: Vec3, otherwise: Vec3) -> Vec3 {
    if vector.mag() > 1e-6 { vector.normalized() } else { otherwise }
}
