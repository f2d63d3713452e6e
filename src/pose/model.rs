//! Model and world space as rotations and positions, for work that must go back to local space.

use super::{Joint, Pose};
use crate::Skeleton;
use throng_formats::Local;
use throng_kernels::{Quat, Scalar, Vector};

/// A pose in model space. Scales are multiplied per axis, which is exact where they are uniform.
pub(crate) struct Model {
    skeleton: Skeleton,
    joints: Vec<Joint>,
}

impl Joint {
    /// A child's transform in the space that this one is in.
    pub fn then(&self, child: &Self) -> Self {
        Self {
            translation: self.translation + self.rotation.rotate(self.scale * child.translation),
            rotation: self.rotation * child.rotation,
            scale: self.scale * child.scale,
        }
    }

    /// A displacement in the outer space as one in this joint's frame.
    pub fn undo(&self, displacement: Vector) -> Vector {
        let shrink =
            self.scale.split().map(|scale| scale.abs().if_less(1e-20, 0.0.into(), 1.0 / scale));
        self.rotation.inverse().rotate(displacement) * Vector::join(shrink)
    }
}

impl Model {
    pub fn of(pose: &Pose) -> Self {
        Self::under(Local::IDENTITY.into(), pose)
    }

    /// The pose after `origin` is applied to all of it.
    pub fn under(origin: Joint, pose: &Pose) -> Self {
        let mut joints: Vec<Joint> = Vec::with_capacity(pose.joints.len());
        for (bone, local) in pose.joints.iter().enumerate() {
            joints.push(
                pose.skeleton.parent(bone).map_or(origin, |parent| joints[parent]).then(local),
            );
        }
        Self { skeleton: pose.skeleton.clone(), joints }
    }

    pub fn from_joints(skeleton: &Skeleton, joints: Vec<Joint>) -> Self {
        Self { skeleton: skeleton.clone(), joints }
    }

    pub fn joint(&self, bone: usize) -> Joint {
        self.joints[bone]
    }

    pub fn position(&self, bone: usize) -> Vector {
        self.joints[bone].translation
    }

    pub fn rotation(&self, bone: usize) -> Quat {
        self.joints[bone].rotation
    }

    /// The frame of a bone's parent, which is model space itself for a top bone.
    pub fn above(&self, bone: usize) -> Joint {
        self.skeleton
            .parent(bone)
            .map_or_else(|| Local::IDENTITY.into(), |parent| self.joints[parent])
    }
}

impl Pose {
    /// Moves a bone, and all under it, by a displacement in model space.
    pub fn shift(&mut self, bone: usize, displacement: Vector) {
        let local = Model::of(self).above(bone).undo(displacement);
        self.joints[bone].translation = self.joints[bone].translation + local;
    }

    /// Every bone's rotation in root space.
    pub fn root_space(&self) -> Vec<Quat> {
        let mut rotations: Vec<Quat> = Vec::with_capacity(self.joints.len());
        for (bone, joint) in self.joints.iter().enumerate() {
            rotations.push(match self.skeleton.parent(bone) {
                Some(parent) => rotations[parent] * joint.rotation,
                None if self.skeleton.is_root(bone) => Quat::identity(),
                None => joint.rotation,
            });
        }
        rotations
    }
}

/// Where each character is, and how large.
#[derive(Clone, Copy)]
pub(crate) struct World {
    pub position: Vector,
    pub rotation: Quat,
    pub size: Scalar,
}

impl World {
    pub fn origin() -> Self {
        Self { position: Vector::splat(0.0), rotation: Quat::identity(), size: 1.0.into() }
    }

    pub fn vector(&self, model: Vector) -> Vector {
        self.rotation.rotate(model.scaled(self.size))
    }

    pub fn point(&self, model: Vector) -> Vector {
        self.position + self.vector(model)
    }

    pub fn model_vector(&self, world: Vector) -> Vector {
        self.rotation.inverse().rotate(world).scaled(1.0 / self.size)
    }

    pub fn model_point(&self, world: Vector) -> Vector {
        self.model_vector(world - self.position)
    }

    /// The turn about +Y, in radians.
    pub fn yaw(&self) -> Scalar {
        let [_, y, _, w] = self.rotation.split();
        y.atan2(w) * 2.0
    }
}
