//! The arms and legs of a humanoid, and what can be measured on them.

use super::label::Side;
use throng_asset::math::{Posture, UP, Vec3, across, degrees, direction, flat, within};
use throng_formats::Humanoid;

/// The most degrees between the torso and a leg in a possible pose. Sitting makes 90, whereas a
/// file that lays all bones along one axis folds the legs up along the spine, at 180.
const MOST_LEG_FOLD: f64 = 135.0;
/// The most degrees between the line of the shoulders and that of the hips. No spine twists to a
/// right angle, so beyond this the arms or the legs are not where a body has them.
const MOST_TRUNK_TWIST: f64 = 80.0;
/// The most degrees that a torso may lean for its figure to have a facing.
const MOST_LEAN: f64 = 60.0;
/// The sine of the least bend in a frame that shows a hinge, about 14°. The plane of a straighter
/// limb is set by noise and by the rig's build, and may point anywhere.
const LEAST_MOVING_BEND: f64 = 0.25;
/// The same for the standing pose, about 24°. It is stricter, since there is no sum over frames to
/// even out an elbow or a knee that was modelled a little askew.
const LEAST_STANDING_BEND: f64 = 0.4;
/// How long a candidate for a hinge must be across the lower bone; for a unit vector it is the sine
/// of about 12°. One that lies nearly along the bone gives no direction, so the next is tried.
const LEAST_HINGE_LENGTH: f64 = 0.2;
/// The degrees within which a limb lies along a bone axis. A convention puts it there but for
/// rounding, whereas a wider limit would take in limbs that only happen to rest near an axis.
pub(super) const ALONG_AXIS: f64 = 2.0;

/// The upper bone, the lower bone and the hand or foot.
pub(crate) type LimbJoints = [usize; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LimbKind {
    Arm,
    Leg,
}

impl LimbKind {
    pub const BOTH: [Self; 2] = [Self::Arm, Self::Leg];

    pub fn roles(self, side: Side) -> [String; 3] {
        let parts = [["UpperArm", "LowerArm", "Hand"], ["UpperLeg", "LowerLeg", "Foot"]];
        parts[self as usize].map(|part| side.role(part))
    }

    fn known(self, humanoid: &Humanoid, side: Side) -> Option<LimbJoints> {
        let [upper, lower, end] = self.roles(side).map(|role| humanoid.bone(&role));
        Some([upper?, lower?, end?])
    }
}

/// The way over the ground from a humanoid's right to its left, unless it lies or stoops.
pub fn upright_leftward(humanoid: &Humanoid, posture: &Posture) -> Option<Vec3> {
    let limbs = Limbs::of(humanoid)?;
    within(limbs.torso(posture), UP, MOST_LEAN).then(|| flat(limbs.leftward(posture)))
}

/// The left and right of each.
#[derive(Clone, Copy)]
pub(crate) struct Limbs {
    pub arms: [LimbJoints; 2],
    pub legs: [LimbJoints; 2],
}

impl Limbs {
    pub fn of(humanoid: &Humanoid) -> Option<Self> {
        let pair = |kind: LimbKind| {
            Some([kind.known(humanoid, Side::Left)?, kind.known(humanoid, Side::Right)?])
        };
        Some(Self { arms: pair(LimbKind::Arm)?, legs: pair(LimbKind::Leg)? })
    }

    /// The left arm, right arm, left leg and right leg.
    pub fn all(&self) -> [LimbJoints; 4] {
        [self.arms[0], self.arms[1], self.legs[0], self.legs[1]]
    }

    /// From between the hip joints to between the shoulder joints.
    pub fn torso(&self, posture: &Posture) -> Vec3 {
        (posture.span(self.legs[0][0], self.arms[0][0])
            + posture.span(self.legs[1][0], self.arms[1][0]))
            / 2.0
    }

    /// Towards the figure's left, by its hip and shoulder joints. They twist against each other in a
    /// stride, so both count.
    pub fn leftward(&self, posture: &Posture) -> Vec3 {
        let line = |[left, right]: [LimbJoints; 2]| direction(posture.span(right[0], left[0]));
        direction(line(self.legs) + line(self.arms))
    }

    /// The yaw from +Z to the way that the figure faces.
    pub fn facing(&self, posture: &Posture) -> f64 {
        let forward = self.leftward(posture).cross(UP);
        forward.x.atan2(forward.z)
    }

    /// The mean length of thigh and shin together.
    pub fn leg_length(&self, posture: &Posture) -> f64 {
        self.legs.iter().map(|&leg| length(posture, leg)).sum::<f64>() / 2.0
    }

    /// The angle between the torso and the legs in degrees: 0 standing, 90 on all fours.
    pub fn stoop(&self, posture: &Posture) -> f64 {
        let rise = |[hip, _, ankle]: LimbJoints| posture.span(ankle, hip);
        degrees(self.torso(posture), rise(self.legs[0]) + rise(self.legs[1]))
    }

    /// Whether a body could take this pose. Some BVH files rest with every bone along one axis, and
    /// only their frames make a figure of them.
    pub fn is_pose(&self, posture: &Posture) -> bool {
        let [shoulders, hips] =
            [self.arms, self.legs].map(|[left, right]| posture.span(right[0], left[0]));
        let hangs = |&[hip, _, ankle]: &LimbJoints| {
            degrees(self.torso(posture), posture.span(ankle, hip)) < MOST_LEG_FOLD
        };
        self.legs.iter().all(hangs) && degrees(shoulders, hips) < MOST_TRUNK_TWIST
    }
}

pub(super) fn length(posture: &Posture, [upper, lower, end]: LimbJoints) -> f64 {
    posture.span(upper, lower).mag() + posture.span(lower, end).mag()
}

/// The axis of a limb's middle joint, in that joint's frame.
///
/// It is the axis that the clips bend the limb about, or else that of its bend when standing. A
/// limb that is always straight gets the axis that swings its lower bone towards `bends_to`.
pub(super) fn hinge(
    standing: &Posture,
    motion: &[Posture],
    [upper, lower, end]: LimbJoints,
    bends_to: Vec3,
) -> Vec3 {
    let bend = |posture: &Posture| {
        direction(posture.span(upper, lower)).cross(direction(posture.span(lower, end)))
    };
    // The upper bone's frame is the steady one, since a forearm also twists.
    let bent = motion
        .iter()
        .map(|frame| frame.rotation(upper).inverse() * bend(frame))
        .filter(|axis| axis.mag() > LEAST_MOVING_BEND);
    let moving = standing.rotation(upper) * bent.fold(Vec3::zero(), |sum, axis| sum + axis);
    let along = direction(standing.span(lower, end));
    let resting =
        if bend(standing).mag() > LEAST_STANDING_BEND { bend(standing) } else { Vec3::zero() };
    let choices = [moving, resting, along.cross(bends_to), along.cross(UP), Vec3::unit_x()];
    let axis = choices
        .into_iter()
        .map(|axis| across(axis, along))
        .find(|axis| axis.mag() > LEAST_HINGE_LENGTH);
    standing.rotation(lower).inverse() * direction(axis.unwrap_or(UP))
}
