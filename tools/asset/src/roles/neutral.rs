//! Makes an upright, even pose of a rest pose that may lie, lean or be in mid-stride.

use super::anatomy::Anatomy;
use super::limbs::{LimbJoints, hinge};
use super::sides::Sides;
use super::symmetry::{self, HEAD_TURN};
use crate::math::{Posture, Quat, UP, Vec3, best, degrees, is_along_axis, twist};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

impl<'a> Anatomy<'a> {
    /// An upright, even pose; the way it faces; and whether it had to be made from an uneven one.
    pub fn neutral(&self, rest: Posture<'a>, motion: &[Posture<'a>]) -> (Posture<'a>, f64, bool) {
        let straightest = || {
            best(motion, |frame| -self.limbs.stoop(frame) - degrees(self.limbs.torso(frame), UP))
        };
        let frame = if self.limbs.is_pose(&rest) { None } else { straightest() };
        let mut posture = frame.cloned().unwrap_or(rest);
        let lying = degrees(self.limbs.torso(&posture), UP) > 45.0;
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
            let leeway = if degrees(lines[0], lines[1]) < 0.2 { 0.5 } else { 5.0 };
            return (posture, if off < leeway { square } else { seen }, false);
        }
        // The way that an actor happened to face is not the rig's. An exporter may leave a rig
        // resting at some moment of another take, turned as it is in no clip.
        let agrees = |frame: &Posture| (self.facing(frame) - square).cos() > FRAC_1_SQRT_2;
        let is_stray = !motion.is_empty() && !motion.iter().any(agrees);
        let facing = if frame.is_some() || lying || off > 25.0 || is_stray { 0.0 } else { square };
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
        if degrees(self.limbs.torso(&posture), UP) > 8.0 {
            self.set_upright(&mut posture);
        }
        posture
    }

    /// Takes the lean out of the trunk. A rig that lays its thighs along an axis is taken to stand
    /// with its hips, spine and head square to the model's axes, as most nearly do.
    fn square_trunk(&self, posture: &mut Posture) {
        let thigh = |leg: &LimbJoints| posture.locals()[leg[1]].translation;
        if !self.limbs.legs.iter().all(|leg| is_along_axis(thigh(leg), 15.0)) {
            return;
        }
        let mut below: Option<Quat> = None;
        for role in ["hips", "spine", "chest", "upperChest", "head"] {
            let Some(bone) = self.rig.humanoid.bone(role) else { continue };
            let now = posture.rotation(bone);
            // A head turns too far to be told by the nearest square, but has its spine's axes.
            let reaches =
                |square: &Quat| role == "head" && square.angle_to(now).to_degrees() < HEAD_TURN;
            below = below.filter(reaches).or_else(|| symmetry::nearest_square(now));
            if let Some(square) = below {
                posture.turn(bone, square * now.inverse());
            }
        }
    }

    /// Holds the arms of a figure that faces +Z straight out, with elbows that bend forwards.
    /// Another rig's arms would take on any roll that they had in the pose.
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
