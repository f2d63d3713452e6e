//! Applies differences to a pose.

use super::Pose;
use crate::{AdditiveSpace, Error, Result};
use throng_kernels::{Quat, Scalar, Vector};

impl Pose {
    /// Applies an additive pose. Weights may be negative, which undoes the positive one.
    pub fn apply(mut self, delta: &Self, weight: Scalar, bone_weights: &[Scalar]) -> Result<Self> {
        self.skeleton.accept(&delta.skeleton, || "the additive pose".to_owned())?;
        let (Some(space), None) = (delta.additive, self.additive) else {
            return Err(Error::invalid(
                "it needs an additive pose on top of an ordinary one; bake the clip as additive",
            ));
        };
        let turns = Vec::from_iter(
            delta
                .joints
                .iter()
                .zip(bone_weights)
                .map(|(joint, &weight)| joint.rotation.part(weight)),
        );
        let base = if space == AdditiveSpace::Root { self.root_space() } else { Vec::new() };
        for (bone, (joint, &weight)) in self.joints.iter_mut().zip(bone_weights).enumerate() {
            joint.translation =
                joint.translation.accumulate(delta.joints[bone].translation, weight);
            joint.scale = joint.scale * scale_factor(delta.joints[bone].scale, weight);
            joint.rotation = match self.skeleton.parent(bone) {
                _ if space == AdditiveSpace::Local || self.skeleton.is_root(bone) => {
                    joint.rotation * turns[bone]
                }
                None => turns[bone] * joint.rotation,
                Some(parent) => {
                    let above = if self.skeleton.is_root(parent) {
                        Quat::identity()
                    } else {
                        turns[parent]
                    };
                    // A bone that turns as its parent does keeps its local rotation.
                    if above == turns[bone] {
                        joint.rotation
                    } else {
                        // Both bones turn in root space, and the local rotation is what is left
                        // between them. So a parent's turn does not add to its child's.
                        (above * base[parent]).inverse() * (turns[bone] * base[bone])
                    }
                }
            };
        }
        self.add_floats(delta, weight);
        Ok(self)
    }
}

/// A share of a ratio of scales. A negative weight gives the reciprocal, so that it undoes the
/// positive one; a factor of zero cannot be undone, and then reads as 1.
fn scale_factor(delta: Vector, weight: Scalar) -> Vector {
    if delta.is(1.0) || weight.is(0.0) {
        return Vector::splat(1.0);
    }
    let factor = (delta - [1.0; 3]).mul_add(weight.abs(), [1.0; 3]);
    let inverse = factor.split().map(|factor| factor.abs().if_positive(1.0 / factor, 1.0.into()));
    weight.if_less(0.0, Vector::join(inverse), factor)
}
