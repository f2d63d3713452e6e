//! A pose that is bent bone by bone in model space.

use crate::math::{Placed, Quat, Transform, Vec3, model_pose};
use throng_formats::{Local, Skeleton};

#[derive(Clone)]
pub(crate) struct Posture<'a> {
    pub skeleton: &'a Skeleton,
    locals: Vec<Transform>,
    placed: Vec<Placed>,
}

impl<'a> Posture<'a> {
    pub fn new(skeleton: &'a Skeleton, locals: Vec<Transform>) -> Self {
        Self { skeleton, placed: model_pose(skeleton, &locals), locals }
    }

    pub fn stored(skeleton: &'a Skeleton, locals: &[Local]) -> Self {
        Self::new(skeleton, locals.iter().map(|&local| local.into()).collect())
    }

    pub fn locals(&self) -> &[Transform] {
        &self.locals
    }

    pub fn to_stored(&self) -> Vec<Local> {
        self.locals.iter().map(|&local| local.into()).collect()
    }

    pub fn at(&self, bone: usize) -> Vec3 {
        self.placed[bone].position()
    }

    pub fn span(&self, from: usize, to: usize) -> Vec3 {
        self.at(to) - self.at(from)
    }

    pub fn rotation(&self, bone: usize) -> Quat {
        self.placed[bone].rotation.normalized()
    }

    /// The model rotation of a bone's parent.
    pub fn frame(&self, bone: usize) -> Quat {
        self.skeleton.parent(bone).map_or(Quat::IDENTITY, |parent| self.rotation(parent))
    }

    /// The metres that one unit of a bone's translation comes to.
    pub fn unit(&self, bone: usize) -> f64 {
        let scale =
            |parent: usize| self.placed[parent].matrix.truncate().determinant().abs().cbrt();
        self.skeleton.parent(bone).map_or(1.0, scale)
    }

    /// Turns a bone about its own joint, with all that is under it.
    pub fn turn(&mut self, bone: usize, turn: Quat) {
        self.locals[bone].rotation =
            (self.frame(bone).inverse() * turn * self.rotation(bone)).normalized();
        self.placed = model_pose(self.skeleton, &self.locals);
    }

    /// Moves a bone, with all that is under it.
    pub fn place(&mut self, bone: usize, position: Vec3) {
        let parent = self.skeleton.parent(bone).map(|parent| &self.placed[parent]);
        if let Some(local) = into_frame(parent, position) {
            self.locals[bone].translation = local;
            self.placed = model_pose(self.skeleton, &self.locals);
        }
    }

    /// Turns everything about the origin.
    pub fn turned(&self, turn: Quat) -> Self {
        Self::new(self.skeleton, turn_pose(self.skeleton, &self.locals, turn))
    }
}

/// A model-space point in a parent's frame, unless the parent is scaled to nothing.
pub(crate) fn into_frame(parent: Option<&Placed>, point: Vec3) -> Option<Vec3> {
    let local = parent.map_or(point, |parent| parent.matrix.inversed().transform_point3(point));
    local.mag_sq().is_finite().then_some(local)
}

/// A local pose turned about the model's origin.
pub(crate) fn turn_pose(skeleton: &Skeleton, locals: &[Transform], turn: Quat) -> Vec<Transform> {
    let turned = |(bone, &local): (usize, &Transform)| match skeleton.parent(bone) {
        Some(_) => local,
        None => Transform {
            translation: turn * local.translation,
            rotation: turn * local.rotation,
            ..local
        },
    };
    locals.iter().enumerate().map(turned).collect()
}

/// The angle between two directions in degrees; 0 if either has no length.
pub(crate) fn degrees(a: Vec3, b: Vec3) -> f64 {
    a.cross(b).mag().atan2(a.dot(b) + 0.0).to_degrees()
}

/// Of unit length, or zero if it has none.
pub(crate) fn direction(vector: Vec3) -> Vec3 {
    if vector.mag_sq() > 1e-24 { vector.normalized() } else { Vec3::zero() }
}

/// The part of a vector that is at right angles to an axis.
pub(crate) fn across(vector: Vec3, axis: Vec3) -> Vec3 {
    let axis = direction(axis);
    vector - axis * vector.dot(axis)
}

/// The turn about an axis that brings one vector nearest to another.
pub(crate) fn twist(axis: Vec3, from: Vec3, to: Vec3) -> Quat {
    let (axis, from, to) = (direction(axis), across(from, axis), across(to, axis));
    Quat::about(axis, axis.dot(from.cross(to)).atan2(from.dot(to) + 0.0)).normalized()
}

/// The item with the highest score; the first of equals.
pub(crate) fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let scored =
        items.into_iter().map(|item| (score(&item), item)).filter(|(score, _)| !score.is_nan());
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, item)| item)
}
