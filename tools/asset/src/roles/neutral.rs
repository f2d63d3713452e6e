//! Makes an upright, even pose of a rest pose that may lie, lean or be in mid-stride.

use super::anatomy::Anatomy;
use super::limbs::{LimbJoints, hinge};
use super::sides::Sides;
use super::symmetry::{self, HEAD_TURN};
use crate::math::{Posture, Quat, UP, Vec3, best, degrees, is_along_axis, twist};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

/// The degrees from vertical beyond which a torso lies down: it is then nearer to level than
/// upright.
const LYING: f64 = 45.0;
/// Hip and shoulder lines within these degrees of parallel were modelled. In the corpus, modelled
/// rigs mostly have them exactly parallel, and those measured on an actor are 0.9° to 4.3° off.
const MODELLED_LINES: f64 = 0.2;
/// The degrees within which a modelled rig is taken to face along an axis. It is exact but for
/// rounding, so a larger turn was meant.
const MODELLED_LEEWAY: f64 = 0.5;
/// The same for a measured rig, whose hip and shoulder lines are themselves some degrees off.
const MEASURED_LEEWAY: f64 = 5.0;
/// The most degrees by which a stride turns the hips and shoulders from the way that a rig faces.
/// A pose that is further from every axis tells nothing about its rig.
const MOST_STRIDE_YAW: f64 = 25.0;
/// The cosine of 45°, within which a frame faces nearer to one axis than to any other.
const SAME_FACING: f64 = FRAC_1_SQRT_2;
/// The most degrees that the torso of an evened pose may lean. A curved spine leans the line from
/// the hips to the shoulders by a few, which is kept; more is the lean of a run.
const MOST_NATURAL_LEAN: f64 = 8.0;
/// The degrees within which a thigh lies along a bone axis. It allows for knees that are modelled
/// a little forward or inward, but not for axes that follow no convention.
const THIGH_ALONG_AXIS: f64 = 15.0;

impl<'a> Anatomy<'a> {
    /// An upright, even pose; the way it faces; and whether it had to be made from an uneven one.
    pub fn neutral(&self, rest: Posture<'a>, motion: &[Posture<'a>]) -> (Posture<'a>, f64, bool) {
        let straightest = || {
            best(motion, |frame| -self.limbs.stoop(frame) - degrees(self.limbs.torso(frame), UP))
        };
        let frame = if self.limbs.is_pose(&rest) { None } else { straightest() };
        let mut posture = frame.cloned().unwrap_or(rest);
        let lying = degrees(self.limbs.torso(&posture), UP) > LYING;
        if lying {
            self.set_upright(&mut posture);
        }
        let partners = Sides::find(self.rig, &posture).partners;
        let lopsided = |posture: &Posture| {
            symmetry::is_lopsided(posture, &partners, self.limbs.leftward(posture))
        };
        let posed = frame.is_some() || lopsided(&posture);
        let seen = self.facing(&posture);
        let square = (seen / FRAC_PI_2).round() * FRAC_PI_2;
        let off = (seen - square).abs().to_degrees();
        if !posed && !lying {
            // Hip and shoulder joints that were measured on a person are never quite square.
            let lines = [self.limbs.arms, self.limbs.legs]
                .map(|[left, right]| posture.span(right[0], left[0]));
            let leeway = if degrees(lines[0], lines[1]) < MODELLED_LINES {
                MODELLED_LEEWAY
            } else {
                MEASURED_LEEWAY
            };
            return (posture, if off < leeway { square } else { seen }, false);
        }
        // A posed rig faces +Z unless its pose plainly faces along an axis, as some clip does too.
        // An exporter may leave it resting in a moment of another take, turned any way.
        let agrees = |frame: &Posture| (self.facing(frame) - square).cos() > SAME_FACING;
        let is_stray = !motion.is_empty() && !motion.iter().any(agrees);
        let facing = if frame.is_some() || lying || off > MOST_STRIDE_YAW || is_stray {
            0.0
        } else {
            square
        };
        if posed {
            let bound = symmetry::as_bound(self.rig, &posture).filter(|bound| !lopsided(bound));
            let is_bound = bound.is_some();
            posture = bound.unwrap_or(posture).turned(Quat::yaw(-facing));
            posture = self.evened(posture, &partners);
            if !is_bound {
                self.square_trunk(&mut posture);
                self.spread_arms(&mut posture, motion);
                posture = symmetry::balanced(&posture, &partners, 0);
            }
            posture = posture.turned(Quat::yaw(facing));
        }
        posture.turn(self.hips, Quat::yaw(facing - self.facing(&posture)));
        (posture, facing, posed)
    }

    /// The pose facing +Z, upright and halfway to its own mirror image.
    fn evened(&self, mut posture: Posture<'a>, partners: &[usize]) -> Posture<'a> {
        posture.turn(self.hips, Quat::yaw(-self.facing(&posture)));
        let mut posture = symmetry::balanced(&posture, partners, 0);
        if degrees(self.limbs.torso(&posture), UP) > MOST_NATURAL_LEAN {
            self.set_upright(&mut posture);
        }
        posture
    }

    /// Takes the lean out of the trunk. Most rigs that lay their thighs along a bone axis also
    /// stand with the axes of their hips, spine and head along the model's, so those are turned
    /// there.
    fn square_trunk(&self, posture: &mut Posture) {
        let thigh = |leg: &LimbJoints| posture.locals()[leg[1]].translation;
        if !self.limbs.legs.iter().all(|leg| is_along_axis(thigh(leg), THIGH_ALONG_AXIS)) {
            return;
        }
        let mut below: Option<Quat> = None;
        for role in ["hips", "spine", "chest", "upperChest", "head"] {
            let Some(bone) = self.rig.humanoid.bone(role) else { continue };
            let now = posture.rotation(bone);
            // A head may be turned nearer to a wrong set of axes, so it takes those of its spine.
            let reaches =
                |square: &Quat| role == "head" && square.angle_to(now).to_degrees() < HEAD_TURN;
            below = below.filter(reaches).or_else(|| symmetry::nearest_square(now));
            if let Some(square) = below {
                posture.turn(bone, square * now.inverse());
            }
        }
    }

    /// Holds the arms of a figure that faces +Z straight out, with elbows that bend forwards.
    /// Otherwise any roll that the arms have in the pose would be passed on to another rig's.
    fn spread_arms(&self, posture: &mut Posture, motion: &[Posture]) {
        let forward = Vec3::unit_z();
        for (arm, out) in self.limbs.arms.into_iter().zip([Vec3::unit_x(), -Vec3::unit_x()]) {
            let [upper, lower, hand] = arm;
            if !self.rig.skeleton.is_under(hand, lower) {
                continue;
            }
            let hinge = hinge(posture, motion, arm, forward);
            posture.turn(lower, Quat::arc(posture.span(lower, hand), posture.span(upper, lower)));
            posture.turn(upper, Quat::arc(posture.span(upper, lower), out));
            posture.turn(upper, twist(out, posture.rotation(lower) * hinge, out.cross(forward)));
        }
    }

    fn set_upright(&self, posture: &mut Posture) {
        posture.turn(self.hips, Quat::arc(self.limbs.torso(posture), UP));
    }

    fn facing(&self, posture: &Posture) -> f64 {
        let forward = self.limbs.leftward(posture).cross(UP);
        forward.x.atan2(forward.z)
    }
}
