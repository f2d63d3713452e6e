//! Takes out of an evened pose the roll that its limbs had, by their hinges and their bones' axes.

use super::anatomy::Anatomy;
use super::limbs::{ALONG_AXIS, LimbJoints, hinge};
use super::symmetry;
use throng_asset::math::{
    Posture, Quat, UP, Vec3, best, degrees, is_along_axis, path_below, twist,
};

/// The most degrees that a pose is taken to roll a limb. At 45 the next axis would be as near.
const MOST_POSED_ROLL: f64 = 40.0;
/// The most degrees by which an elbow's hinge is off its bone's axis. Captures that were fitted to a rig
/// have up to 17, and a rig whose arm bones are rolled has 30.
const MOST_ELBOW_SPLAY: f64 = 23.0;
/// The same for a knee, where those figures are 13 and 19.
const MOST_KNEE_SPLAY: f64 = 15.0;
/// The most degrees of roll in a joint that was solved as a hinge. Those posed by hand have 10 to 45.
const MOST_HINGE_ROLL: f64 = 5.0;
/// The most degrees that a pose is taken to turn an elbow or a wrist. Some rigs rest a hand at 90.
const MOST_WRIST_TURN: f64 = 72.0;

impl Anatomy<'_> {
    /// Holds the arms of a figure that faces +Z straight out, with elbows that bend forwards.
    /// Otherwise any roll that the arms have in the pose would be passed on to another rig's.
    pub fn spread_arms(&self, posture: &mut Posture, motion: &[Posture]) {
        let forward = Vec3::unit_z();
        for (arm, out) in self.limbs.arms.into_iter().zip([Vec3::unit_x(), -Vec3::unit_x()]) {
            let [upper, lower, hand] = arm;
            if !self.rig.skeleton.is_under(hand, lower) {
                continue;
            }
            // The forearm is about to be rolled, so the hinge is kept in the upper arm's frame.
            let hinge = posture.rotation(lower) * hinge(posture, motion, arm, forward);
            let hinge = posture.rotation(upper).inverse() * hinge;
            // Straightening comes first too, so that what is left of the elbow's turn is its roll.
            let straighten = |own: &mut Posture| {
                own.turn(lower, Quat::arc(own.span(lower, hand), own.span(upper, lower)))
            };
            straighten(posture);
            let is_tidy = self.lies_along_axes(posture, arm);
            let leeway = if is_hinged(posture, arm) { MOST_ELBOW_SPLAY } else { MOST_POSED_ROLL };
            for bone in path_below(&self.rig.skeleton, upper, hand).into_iter().filter(|_| is_tidy)
            {
                // Such a rig rests with each bone turned as its parent is, or by quarter turns from that.
                let own = posture.locals()[bone].rotation;
                let is_near = own.angle_to(Quat::IDENTITY).to_degrees() < MOST_WRIST_TURN;
                let rest = if is_near {
                    Quat::IDENTITY
                } else {
                    symmetry::nearest_square(own).unwrap_or(own)
                };
                posture.orient(bone, posture.frame(bone) * rest);
            }
            straighten(posture);
            posture.turn(upper, Quat::arc(posture.span(upper, lower), out));
            posture.turn(upper, twist(out, posture.rotation(upper) * hinge, out.cross(forward)));
            if is_tidy {
                unroll(posture, upper, [out, forward], leeway);
            }
        }
    }

    /// Takes out of upright legs the turn that a stride or a stance left in them.
    pub fn square_legs(&self, posture: &mut Posture, facing: f64, motion: &[Posture]) {
        let [leftward, forward] =
            [Vec3::unit_x(), Vec3::unit_z()].map(|axis| Quat::yaw(facing) * axis);
        for leg @ [hip, knee, ankle] in self.limbs.legs {
            let hinge = posture.rotation(knee) * hinge(posture, motion, leg, -forward);
            let (is_tidy, is_hinged) =
                (self.lies_along_axes(posture, leg), is_hinged(posture, leg));
            let is_telling = (is_hinged || !is_tidy) && degrees(hinge, leftward) < MOST_POSED_ROLL;
            if is_telling && self.rig.skeleton.is_under(ankle, knee) {
                posture.turn(hip, twist(UP, hinge, leftward));
            }
            if is_tidy {
                unroll(
                    posture,
                    hip,
                    [UP, leftward],
                    if is_hinged { MOST_KNEE_SPLAY } else { MOST_POSED_ROLL },
                );
                unroll(posture, ankle, [UP, leftward], MOST_POSED_ROLL);
            }
        }
    }

    /// Whether both halves of a limb lie along an axis of their bones, so that the other axes show their roll.
    fn lies_along_axes(&self, posture: &Posture, [upper, lower, end]: LimbJoints) -> bool {
        [(upper, lower), (lower, end)].into_iter().all(|(bone, next)| {
            is_along_axis(posture.rotation(bone).inverse() * posture.span(bone, next), ALONG_AXIS)
        })
    }
}

/// Whether a straightened limb has no roll left at its middle joint. That joint is then a true hinge,
/// whose bend outweighs the bones' axes.
fn is_hinged(posture: &Posture, [upper, lower, _]: LimbJoints) -> bool {
    posture.rotation(upper).angle_to(posture.rotation(lower)).to_degrees() < MOST_HINGE_ROLL
}

/// Rolls a bone about the line `along` until one of its axes points `sideways`, if one is within some degrees.
fn unroll(posture: &mut Posture, bone: usize, [along, sideways]: [Vec3; 2], leeway: f64) {
    let axes = posture.rotation(bone).to_matrix().cols.into_iter().flat_map(|axis| [axis, -axis]);
    let nearest = best(axes, |axis| axis.dot(sideways));
    if let Some(axis) = nearest.filter(|&axis| degrees(axis, sideways) < leeway) {
        posture.turn(bone, twist(along, axis, sideways));
    }
}
