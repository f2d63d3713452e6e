//! Takes the bones that a host has placed in the world into a character's local space, in lanes.

use crate::pose::{Joint, Model, Pose, World};
use throng_kernels::{Scalar, Value, Vector};

/// What a bone's pooled transform means.
pub(super) mod space {
    /// Nothing: the bone stays as animated against its parent.
    pub const UNSAID: f32 = -1.0;
    pub const LOCAL: f32 = 0.0;
    pub const WORLD: f32 = 1.0;
}

/// Besides its feet, these joints may be a humanoid's lowest, whether it stands, kneels or lies.
const EXTREMITIES: [&str; 6] =
    ["hips", "head", "leftHand", "rightHand", "leftLowerLeg", "rightLowerLeg"];
const FEET: [[&str; 2]; 2] = [["leftFoot", "leftToes"], ["rightFoot", "rightToes"]];
/// Where a foot's two places are closer than about this many metres, they say little of a slope.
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
/// The ground is not known here, but both poses are clear of it. So no joint should be lower than
/// the lowest of either pose. To allow for a slope, one foot at least should also stay over the line
/// between its two places. The other may be in the air in one pose, and swing under its line.
pub(super) fn dip(blend: &Pose, ends: [&Pose; 2], share: Scalar) -> Scalar {
    let models = [blend, ends[0], ends[1]].map(Model::of);
    let places = |roles: &[&str]| {
        let bones = roles.iter().filter_map(|role| blend.skeleton.humanoid().bone(role));
        Vec::from_iter(bones.map(|bone| models.each_ref().map(|model| model.position(bone))))
    };
    let height = |place: Vector| place.slice::<1>(1);
    let all = places(&[&EXTREMITIES[..], FEET.as_flattened()].concat());
    let [now, from, to] = [0, 1, 2].map(|pose| {
        all.iter().fold(Scalar::from(f32::MAX), |lowest, joint| lowest.at_most(height(joint[pose])))
    });
    let under_line = |[now, from, to]: [Vector; 3]| {
        let (way, doubt) = ((to - from) * [1.0, 0.0, 1.0], SHORTEST_SLOPE * SHORTEST_SLOPE);
        // This is how far along that line the joint is, and the blend's own share on a short line.
        let along = ((now - from).dot(way) + share * doubt) / (way.dot(way) + doubt);
        height(from.lerp(to, along.clamp(0.0, 1.0)) - now)
    };
    let [left, right] = FEET.map(|foot| {
        places(&foot)
            .into_iter()
            .fold(Scalar::from(0.0), |deepest, joint| deepest.at_least(under_line(joint)))
    });
    (from.at_most(to) - now).at_least(left.at_most(right))
}
