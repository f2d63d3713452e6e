//! Makes an upright, even pose of a rest pose that may lie, lean or be in mid-stride.

use super::anatomy::Anatomy;
use super::bound;
use super::limbs::{ALONG_AXIS, LimbJoints};
use super::sides::Sides;
use super::symmetry::{self, HEAD_TURN};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use throng_asset::math::{Posture, Quat, UP, Vec3, best, degrees, is_along_axis};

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
/// The most degrees by which squaring the trunk may turn the line of the hips or of the shoulders. An
/// evened pose has both square already, so axes that turn them follow no convention.
const MOST_SQUARING_ERROR: f64 = 5.0;
/// The most degrees of stoop and lean together in a frame that is upright. A walk has up to 25.
const MOST_CROOKED: f64 = 35.0;
/// The degrees that the line of the eyes may be from that of the body. Faces are modelled square.
const MOST_EYE_SLANT: f64 = 8.0;
/// The most degrees by which people nod on average, as when they watch their feet.
const MOST_USUAL_NOD: f64 = 25.0;

impl<'a> Anatomy<'a> {
    /// An upright, even pose; the way it faces; and whether it had to be made from an uneven one.
    pub fn neutral(&self, rest: Posture<'a>, motion: &[Posture<'a>]) -> (Posture<'a>, f64, bool) {
        let is_pose = self.limbs.is_pose(&rest);
        // A capture whose zero pose has its trunk and legs along different axes seems to sit.
        let may_sit = self.rig.skins.is_empty() && self.limbs.stoop(&rest) > LYING;
        let sits = |usual: &Posture| self.limbs.stoop(&rest) > self.limbs.stoop(usual) + LYING;
        let usual = if !is_pose || may_sit { self.usual_frame(motion) } else { None };
        let frame = usual.filter(|usual| !is_pose || sits(usual));
        let mut posture = frame.clone().unwrap_or(rest);
        let lying = degrees(self.limbs.torso(&posture), UP) > LYING;
        if lying {
            self.set_upright(&mut posture);
        }
        let partners = Sides::find(self.rig, &posture).partners;
        let lopsided = |posture: &Posture| {
            symmetry::is_lopsided(posture, &partners, self.limbs.leftward(posture))
        };
        let posed = frame.is_some() || lopsided(&posture);
        let seen = self.limbs.facing(&posture);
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
        let agrees = |frame: &Posture| (self.limbs.facing(frame) - square).cos() > SAME_FACING;
        let is_stray = !motion.is_empty() && !motion.iter().any(agrees);
        let facing = if frame.is_some() || lying || off > MOST_STRIDE_YAW || is_stray {
            0.0
        } else {
            square
        };
        if posed {
            let bound = bound::as_bound(self.rig, &posture).filter(|bound| !lopsided(bound));
            let is_bound = bound.is_some();
            posture = bound.unwrap_or(posture).turned(Quat::yaw(-facing));
            posture = self.evened(posture, &partners);
            if !is_bound {
                // The axes of a zero pose that is no pose mean something only if the bones were laid
                // along them; some captures have offsets that were measured in a frame of the markers.
                let leeway = if frame.is_some() { ALONG_AXIS } else { THIGH_ALONG_AXIS };
                self.square_trunk(&mut posture, leeway);
                self.spread_arms(&mut posture, motion);
                posture = symmetry::balanced(&posture, &partners, 0);
            }
            posture = posture.turned(Quat::yaw(facing));
        }
        posture.turn(self.hips, Quat::yaw(facing - self.limbs.facing(&posture)));
        (posture, facing, posed)
    }

    /// The mean of the clips' upright frames, facing +Z, or else the straightest one. Steps and
    /// glances go both ways, so they cancel.
    fn usual_frame(&self, motion: &[Posture<'a>]) -> Option<Posture<'a>> {
        let crookedness =
            |frame: &Posture| self.limbs.stoop(frame) + degrees(self.limbs.torso(frame), UP);
        let ahead = |frame: &Posture<'a>| frame.turned(Quat::yaw(-self.limbs.facing(frame)));
        let straightest = ahead(best(motion, |frame| -crookedness(frame))?);
        let mut locals = straightest.locals().to_vec();
        let mut hips = straightest.rotation(self.hips);
        let upright = motion.iter().filter(|frame| crookedness(frame) < MOST_CROOKED).map(ahead);
        for (count, frame) in upright.enumerate() {
            let share = 1.0 / (count + 1) as f64;
            hips = hips.nlerp(frame.rotation(self.hips), share);
            for bone in
                (0..locals.len()).filter(|&bone| !self.rig.skeleton.is_under(self.hips, bone))
            {
                locals[bone].rotation =
                    locals[bone].rotation.nlerp(frame.locals()[bone].rotation, share);
            }
        }
        let mut mean = Posture::new(straightest.skeleton, locals);
        mean.orient(self.hips, hips);
        Some(mean)
    }

    /// Turns a head whose eyes are not side by side. Its joint then has axes of its own, so its
    /// nod is taken from the clips too, if they are far from it.
    pub fn square_head(&self, posture: &mut Posture<'a>, facing: f64, motion: &[Posture<'a>]) {
        let [Some(head), Some(left), Some(right)] =
            ["head", "leftEye", "rightEye"].map(|role| self.rig.humanoid.bone(role))
        else {
            return;
        };
        let leftward = Quat::yaw(facing) * Vec3::unit_x();
        if degrees(posture.span(right, left), leftward) < MOST_EYE_SLANT
            || !self.rig.skeleton.is_under(left, head)
        {
            return;
        }
        let squared = |rotation: Quat| {
            let eyes = rotation * posture.rotation(head).inverse() * posture.span(right, left);
            Quat::arc(eyes, leftward) * rotation
        };
        let own = squared(posture.rotation(head));
        let usual =
            self.usual_frame(motion).map(|frame| squared(Quat::yaw(facing) * frame.rotation(head)));
        let wanted =
            usual.filter(|usual| usual.angle_to(own).to_degrees() > MOST_USUAL_NOD).unwrap_or(own);
        posture.orient(head, wanted);
    }

    /// The pose facing +Z, upright and halfway to its own mirror image.
    fn evened(&self, mut posture: Posture<'a>, partners: &[usize]) -> Posture<'a> {
        posture.turn(self.hips, Quat::yaw(-self.limbs.facing(&posture)));
        let mut posture = symmetry::balanced(&posture, partners, 0);
        if degrees(self.limbs.torso(&posture), UP) > MOST_NATURAL_LEAN {
            self.set_upright(&mut posture);
        }
        posture
    }

    /// Takes the lean out of the trunk. Most rigs that lay their thighs along a bone axis also
    /// stand with the axes of their hips, spine and head along the model's, so those are turned
    /// there.
    fn square_trunk(&self, posture: &mut Posture, leeway: f64) {
        let thigh = |leg: &LimbJoints| posture.locals()[leg[1]].translation;
        if !self.limbs.legs.iter().all(|leg| is_along_axis(thigh(leg), leeway)) {
            return;
        }
        let (mut below, evened): (Option<Quat>, _) = (None, posture.clone());
        for role in ["hips", "spine", "chest", "upperChest", "head"] {
            let Some(bone) = self.rig.humanoid.bone(role) else { continue };
            let now = posture.rotation(bone);
            // A head may be turned nearer to a wrong set of axes, so it takes those of its spine.
            let reaches =
                |square: &Quat| role == "head" && square.angle_to(now).to_degrees() < HEAD_TURN;
            below = below.filter(reaches).or_else(|| symmetry::nearest_square(now));
            if let Some(square) = below {
                posture.orient(bone, square);
            }
        }
        let is_askew = |[left, right]: [LimbJoints; 2]| {
            let [before, after] = [&evened, &*posture].map(|own| own.span(right[0], left[0]));
            degrees(after, Vec3::unit_x()) > degrees(before, Vec3::unit_x()) + MOST_SQUARING_ERROR
        };
        if [self.limbs.arms, self.limbs.legs].into_iter().any(is_askew) {
            *posture = evened;
        }
    }

    fn set_upright(&self, posture: &mut Posture) {
        posture.turn(self.hips, Quat::arc(self.limbs.torso(posture), UP));
    }
}
