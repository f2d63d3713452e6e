//! Takes the bones that a host has placed in the world into a character's local space, in lanes.

use super::space;
use crate::pose::{Joint, Model, Pose, World};
use throng_kernels::{Scalar, Value, Vector};

/// Besides its feet, these joints may be a humanoid's lowest, whether it stands, kneels or lies.
const EXTREMITIES: [&str; 6] =
    ["hips", "head", "leftHand", "rightHand", "leftLowerLeg", "rightLowerLeg"];
const FEET: [&str; 4] = ["leftFoot", "rightFoot", "leftToes", "rightToes"];
/// Where a foot's two places are nearer than about these metres, they say little of a slope.
const SHORTEST_SLOPE: f32 = 0.1;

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

/// How far a humanoid's blend reaches under the floor, in model space. `ends` are the poses that it is
/// a `share` of the way between.
///
/// The ground is not known here, but both poses are clear of it. So it is taken to be under the line
/// between each foot's two places, which allows for a slope, and under the lowest joint of either pose.
pub(super) fn dip(blend: &Pose, ends: [&Pose; 2], share: Scalar) -> Scalar {
    let models = [blend, ends[0], ends[1]].map(Model::of);
    let places = |roles: &[&str]| {
        let bones = roles.iter().filter_map(|role| blend.skeleton.humanoid().bone(role));
        Vec::from_iter(bones.map(|bone| models.each_ref().map(|model| model.position(bone))))
    };
    let height = |place: Vector| place.slice::<1>(1);
    let (feet, others) = (places(&FEET), places(&EXTREMITIES));
    let at_the_ends = feet.iter().chain(&others).flat_map(|&[_, from, to]| [from, to]);
    let floor =
        at_the_ends.map(height).fold(Scalar::from(f32::MAX), |lowest, own| lowest.at_most(own));
    let under_line = |&[now, from, to]: &[Vector; 3]| {
        let (way, doubt) = ((to - from) * [1.0, 0.0, 1.0], SHORTEST_SLOPE * SHORTEST_SLOPE);
        // This is how far along that line the foot is, and the blend's own share on a short line.
        let along = ((now - from).dot(way) + share * doubt) / (way.dot(way) + doubt);
        height(from.lerp(to, along.clamp(0.0, 1.0)) - now)
    };
    let dips =
        feet.iter().map(under_line).chain(others.iter().map(|&[now, ..]| floor - height(now)));
    dips.fold(Scalar::from(0.0), |deepest, own| deepest.at_least(own))
}
