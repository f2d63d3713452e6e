//! A pose that is bent bone by bone in model space.

use super::{Placed, Quat, Transform, Vec3, model_pose, put, rest_pose, turn_pose, widen_pose};
use throng_formats::{Local, Skeleton};

/// A local pose that keeps its model pose up to date while it is bent.
#[derive(Clone)]
pub struct Posture<'a> {
    /// The skeleton that it poses.
    pub skeleton: &'a Skeleton,
    locals: Vec<Transform>,
    placed: Vec<Placed>,
}

impl<'a> Posture<'a> {
    /// The posture of a local for every bone.
    pub fn new(skeleton: &'a Skeleton, locals: Vec<Transform>) -> Self {
        Self { skeleton, placed: model_pose(skeleton, &locals), locals }
    }

    /// The posture of a pose as an archive stores it.
    pub fn stored(skeleton: &'a Skeleton, locals: &[Local]) -> Self {
        Self::new(skeleton, widen_pose(locals))
    }

    /// The rest pose.
    pub fn rest(skeleton: &'a Skeleton) -> Self {
        Self::new(skeleton, rest_pose(skeleton))
    }

    /// The local of every bone.
    pub fn locals(&self) -> &[Transform] {
        &self.locals
    }

    /// The locals as an archive stores them.
    pub fn to_stored(&self) -> Vec<Local> {
        self.locals.iter().map(|&local| local.into()).collect()
    }

    /// The model position of a bone.
    pub fn at(&self, bone: usize) -> Vec3 {
        self.placed[bone].position()
    }

    /// The step from one bone to another, in model space.
    pub fn span(&self, from: usize, to: usize) -> Vec3 {
        self.at(to) - self.at(from)
    }

    /// The model rotation of a bone.
    pub fn rotation(&self, bone: usize) -> Quat {
        self.placed[bone].rotation.normalized()
    }

    /// The model rotation of a bone's parent.
    pub fn frame(&self, bone: usize) -> Quat {
        self.skeleton.parent(bone).map_or(Quat::IDENTITY, |parent| self.rotation(parent))
    }

    /// How far a bone is turned from where it is in another posture, in model space.
    pub fn turn_from(&self, base: &Posture, bone: usize) -> Quat {
        self.rotation(bone) * base.rotation(bone).inverse()
    }

    /// The metres that one unit of a bone's translation comes to.
    pub fn unit(&self, bone: usize) -> f64 {
        // The determinant scales volumes, so its cube root is the mean scale of a length.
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

    /// Turns a bone likewise, until it has this model rotation.
    pub fn orient(&mut self, bone: usize, rotation: Quat) {
        self.turn(bone, rotation * self.rotation(bone).inverse());
    }

    /// Moves a bone, with all that is under it.
    pub fn place(&mut self, bone: usize, position: Vec3) {
        put(self.skeleton, &mut self.locals, bone, position);
        self.placed = model_pose(self.skeleton, &self.locals);
    }

    /// Turns everything about the origin.
    pub fn turned(&self, turn: Quat) -> Self {
        Self::new(self.skeleton, turn_pose(self.skeleton, &self.locals, turn))
    }
}
