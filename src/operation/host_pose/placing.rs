//! Takes the bones that a host has placed in the world into a character's local space, in lanes.

use super::space;
use crate::pose::{Joint, Model, Pose, World};
use throng_kernels::{Scalar, Value, Vector};

/// The joints that may be a humanoid's lowest, whether it stands, kneels or lies.
const EXTREMITIES: [&str; 10] = [
    "hips",
    "head",
    "leftHand",
    "rightHand",
    "leftLowerLeg",
    "rightLowerLeg",
    "leftFoot",
    "rightFoot",
    "leftToes",
    "rightToes",
];

/// The host's pose of every bone. `given` reads a bone's two quads from the pool.
pub(super) fn in_local_space(
    animated: &Pose,
    given: impl Fn(usize) -> [Value<4>; 2],
    world: &World,
) -> Pose {
    // Positions are counted from the character's, which keeps them exact far from the origin.
    let origin = Joint {
        translation: Vector::splat(0.0),
        rotation: world.rotation,
        scale: Vector::join([world.size; 3]),
    };
    let (mut locals, mut placed) = (Vec::new(), Vec::<Joint>::new());
    for (bone, own) in animated.joints.iter().enumerate() {
        let [first, rotation] = given(bone);
        let (translation, space): (Vector, Scalar) = (first.slice(0), first.slice(3));
        let parent = animated.skeleton.parent(bone).map_or(origin, |parent| placed[parent]);
        let from_parent = parent.undo(translation - world.position - parent.translation);
        let against_parent = parent.rotation.inverse() * rotation;
        let (is_world, is_unsaid) = (space.greater(space::LOCAL), space.less(space::LOCAL));
        let local = Joint {
            translation: is_unsaid
                .if_positive(own.translation, is_world.if_positive(from_parent, translation)),
            rotation: is_unsaid
                .if_positive(own.rotation, is_world.if_positive(against_parent, rotation)),
            scale: own.scale,
        };
        placed.push(parent.then(&local));
        locals.push(local);
    }
    Pose::new(&animated.skeleton, locals)
}

/// How far a humanoid's blend reaches under both of the poses that it is between, in model space.
pub(super) fn dip(blend: &Pose, ends: [&Pose; 2]) -> Scalar {
    let lowest = |pose: &Pose| {
        let model = Model::of(pose);
        let bones = EXTREMITIES.iter().filter_map(|role| pose.skeleton.humanoid().bone(role));
        let heights = bones.map(|bone| model.position(bone).slice::<1>(1));
        heights.fold(Scalar::from(f32::MAX), |lowest, height| lowest.at_most(height))
    };
    (lowest(ends[0]).at_most(lowest(ends[1])) - lowest(blend)).at_least(0.0)
}
