//! Measures a foot in the animated pose.

use super::footsteps::Plan;
use crate::library::Bones;
use crate::pose::{Family, Model, Pose, World};
use crate::{Limb, Result};
use throng_kernels::{Scalar, Vector};

/// The share of its length to which a leg is stretched, since a knee snaps as it gets straight.
const LONGEST_REACH: f32 = 0.99;
/// A walker's heel lands on a straighter knee, of 7°.
const LONGEST_STRIDING_REACH: f32 = 0.998;
/// A walker's weight is on the toe once the heel is this many metres the higher.
const RAISED_HEEL: f32 = 1e-3;

pub(super) const LEVEL: [f32; 3] = [1.0, 0.0, 1.0];

/// What is known of one leg when the program is built.
pub(super) struct Leg {
    pub bones: Bones,
    toe: Option<usize>,
    /// The standing heights of the ankle and the toe.
    heights: [Scalar; 2],
}

impl Leg {
    pub fn new(bodies: &Family, side: usize) -> Result<Self> {
        let skeleton = bodies.skeleton();
        let bones = [Limb::LeftLeg, Limb::RightLeg][side].bones(skeleton)?;
        let standing = skeleton.standing()?;
        let toe = skeleton
            .humanoid()
            .bone(["leftToes", "rightToes"][side])
            .filter(|_| standing.toes.is_some());
        let ankle = standing.ankles[side];
        let heights =
            [ankle, standing.toes.filter(|_| toe.is_some()).map_or(ankle, |toes| toes[side])];
        // A body's own ankles and toes stand as much higher as they rest.
        let points = [bones.end, toe.unwrap_or(bones.end)];
        let heights = [0, 1].map(|point| bodies.rise(points[point]) + heights[point]);
        Ok(Self { bones, toe, heights })
    }
}

/// One foot in one frame, as animated and in world space.
pub(super) struct Foot {
    pub plan: Plan,
    pub ankle: Vector,
    /// From the ankle to the toe.
    pub sole: Vector,
    /// How far the lower of the two is above its standing height.
    pub height: Scalar,
    /// Those standing heights.
    pub heights: [Scalar; 2],
    /// How much the foot is meant to be down, from 0 to 1.
    pub contact: Scalar,
    /// Positive where the toe bears the weight.
    pub on_toe: Scalar,
    /// The character's size, and the length of its left leg, which stands for both.
    pub size: Scalar,
    pub length: Scalar,
    /// The hip joint, and how far from it the ankle can be.
    pub hip: Vector,
    reach: Scalar,
    /// The level unit vector from the other hip joint towards this one.
    pub outward: Vector,
}

impl Foot {
    pub fn new(
        legs: &[Leg; 2],
        side: usize,
        (pose, model): (&Pose, &Model),
        world: &World,
        plan: Plan,
    ) -> Self {
        let (leg, shape) = (&legs[side], legs[side].bones.measure(model));
        let across = world.vector(shape.top - model.position(legs[1 - side].bones.upper));
        let in_model =
            [leg.bones.end, leg.toe.unwrap_or(leg.bones.end)].map(|bone| model.position(bone));
        let [over_ankle, over_toe] =
            [0, 1].map(|point| in_model[point].slice::<1>(1) - leg.heights[point]);
        let [on_ankle, on_toe]: [Scalar; 2] = pose.stance.slice::<2>(2 * side).split();
        let flagged = on_ankle.at_least(on_toe).clamp(0.0, 1.0);
        let longest = Scalar::from(LONGEST_REACH).lerp(LONGEST_STRIDING_REACH, plan.weight);
        Self {
            ankle: world.point(in_model[0]),
            sole: world.vector(in_model[1] - in_model[0]),
            height: over_ankle.at_most(over_toe) * world.size,
            heights: leg.heights.map(|height| world.size * height),
            contact: plan.rules.if_positive(1.0 - plan.swings, flagged),
            on_toe: plan.rules.if_positive(over_ankle - over_toe - RAISED_HEEL, on_toe - on_ankle),
            size: world.size,
            length: legs[0].bones.measure(model).length() * world.size,
            hip: world.point(shape.top),
            reach: (shape.length() * longest).at_least((shape.end - shape.top).length())
                * world.size,
            outward: (across * LEVEL).unit_or([0.0; 3]),
            plan,
        }
    }

    /// See [`Plan`].
    pub fn home(&self) -> Vector {
        self.ankle - self.plan.animated
    }

    /// A target, which for a walker is drawn towards the hip until the knee is not quite straight. A
    /// foot that no longer bears weight so leaves the ground early, rather than pull the pelvis down.
    pub fn within_reach(&self, target: Vector) -> Vector {
        let leg = self.hip - target;
        leg.mul_add((1.0 - self.reach / leg.length()).at_least(0.0) * self.plan.weight, target)
    }

    /// How far the pelvis must sink for the ankle to reach a target.
    pub fn drop(&self, target: Vector) -> Scalar {
        let [x, y, z] = (self.hip - target).split();
        // By Pythagoras, the hip can be only so far above a target that is this far to its side.
        y - (self.reach * self.reach - x.mul_add(x, z * z)).at_least(0.0).sqrt()
    }
}
