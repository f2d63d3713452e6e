//! Finds how a humanoid stands on the floor, which its rest pose often does not show.

use super::anatomy::Anatomy;
use super::label::Side;
use super::limbs::{LimbJoints, Limbs, hinge};
use super::sides::Sides;
use super::stances::Stance;
use super::{bound, sampling, symmetry};
use std::collections::BTreeMap;
use std::ops::Range;
use throng_asset::math::{Posture, Quat, UP, Vec3, degrees, narrow};
use throng_asset::{Asset, Report};
use throng_formats::{Rig, Standing};

/// About how many frames of the clips are looked at. Only a small share of them show a foot flat on
/// the floor, so far more are needed than for finding roles.
const SAMPLED_FRAMES: usize = 600;
/// How far evening the rest pose may move an ankle, in leg lengths. Beyond this the rig rested in
/// mid-step, and the heights of its feet are not those of standing.
const MOST_ANKLE_SHIFT: f64 = 0.03;
/// The most degrees that the legs of a rest pose may slant for it to be kept. Modelled rigs in the
/// corpus stand within 10, and the splayed legs of CMU captures, at 20, must be straightened.
const MOST_RESTING_SLANT: f64 = 17.0;
/// The same for a pose that must be moved to the floor anyway. Little is lost by straightening
/// that, so only legs that are plainly meant to stand are kept.
const MOST_KEPT_SLANT: f64 = 8.0;
/// The same for a pose that was evened from a stride. Its slant is left over from the step, and is
/// no part of the rig's build.
const MOST_EVENED_SLANT: f64 = 4.0;
/// How many times the allowed slant a knee may be bent. A bent knee leaves the ankle under the hip,
/// and one cartoon in the corpus stands with 41°.
const KNEE_BEND_PER_SLANT: f64 = 3.0;
/// The heights at which the toes of a rest pose are on the floor, in leg lengths. Standing rigs in
/// the corpus have 0 to 0.07, and a BVH file that rests with its hips at the origin has about −1.
const RESTING_TOES: Range<f64> = -0.04..0.15;
/// The same for the ankles of a rig without toes. They are at about 0.1 on people, and at 0.39 on a
/// cartoon in the corpus that has short legs and large boots.
const RESTING_ANKLES: Range<f64> = -0.04..0.4;
/// Ankles under this many leg lengths, about 3 cm on an adult, leave no room for a foot.
const LOWEST_ANKLES: f64 = 0.035;
/// How far under the floor both ankles are in a sunken frame, in leg lengths. That is about
/// knee-deep, which no error of capture explains.
const SUNKEN_DEPTH: f64 = 0.4;
/// The most degrees by which the clips may correct the tilt of a resting foot. A larger difference
/// means that they never show it flat, as with a dancer who stays on her toes.
const MOST_SOLE_TILT: f64 = 20.0;
/// The heights at which the clips' stances are believed to show the floor, in leg lengths. They
/// allow for a badly set floor, but not for a figure that hangs from hips at the origin or flies.
const BELIEVABLE_STANCES: Range<f64> = -0.1..0.35;
/// The heights of toe joints in a stance that pass without a warning, in leg lengths. They take in
/// the standing rigs of the corpus, and allow a capture to sink a little.
const LIKELY_TOES: Range<f64> = -0.03..0.075;
/// The same for the ankles of a rig without toes. The people of the corpus have up to 0.16.
const LIKELY_ANKLES: Range<f64> = 0.0..0.17;
/// The height of toe joints where no clip shows it, in leg lengths. It is about 2 cm on an adult.
const USUAL_TOE_HEIGHT: f64 = 0.025;
/// The same for the ankles of a rig without toes. It is about 8 cm on an adult.
const USUAL_ANKLE_HEIGHT: f64 = 0.09;
/// How much higher than on a flat foot the ankle of a stance may be, in leg lengths. That allows
/// for noise; any more is a heel that never comes down.
const MOST_HEEL_RISE: f64 = 0.02;
/// The degrees of knee bend and lean by which a rest pose must exceed the bind pose to be a crouch.
const PLAINLY_BENT: f64 = 15.0;
/// How much lower than at rest the clips must have a foot to overrule that, in leg lengths.
const PLAINLY_LOWER: f64 = 0.04;
/// The share of a person's height from the ankles to the shoulders that is legs.
const USUAL_LEG_SHARE: f64 = 0.6;
/// The degrees by which a flat foot slopes down from its ankle to its toes. People have about 15 to 40;
/// a foot on its toes has more, and one of a capture's zero pose often 0 or 90.
const FLAT_FOOT_SLOPES: Range<f64> = 12.0..48.0;

/// How far under the floor the lowest joints of a figure may stand and still be on it, in leg lengths.
const FLOOR_SLACK: f64 = 0.01;

/// The end of every warning that a rig's clips are off the floor.
pub const MOVE_TO_THE_FLOOR: &str =
    "move them to the floor in the source file, or with \"levelFloor\" in a pack";

fn warn_off_the_floor(report: &dyn Report) {
    report.warn(&format!(
        "the clips' feet are far from the floor at y = 0, and retargeted clips' will be too; \
         {MOVE_TO_THE_FLOOR}"
    ));
}

/// Sets a standing reference on the floor at y = 0, if it took a floor that is off from its clips.
/// That suits a rig whose clips are all going to be levelled to it.
pub fn stand_at_zero(rig: &mut Rig) {
    if let Some(standing) = lifted_to_zero(rig) {
        rig.humanoid.standing = Some(standing);
    }
}

fn lifted_to_zero(rig: &Rig) -> Option<Standing> {
    // A mesh may have thick soles under its joints.
    let standing = rig.humanoid.standing.as_ref().filter(|_| rig.skins.is_empty())?;
    let (hips, limbs) = (rig.humanoid.bone("hips")?, Limbs::of(&rig.humanoid)?);
    let anatomy = Anatomy { rig, hips, limbs, toes: None };
    let mut posture = Posture::stored(&rig.skeleton, &standing.pose);
    let leg = anatomy.build(&posture);
    let (likely, usual) = match standing.toes {
        Some(_) => (LIKELY_TOES, USUAL_TOE_HEIGHT),
        None => (LIKELY_ANKLES, USUAL_ANKLE_HEIGHT),
    };
    let joints = standing.toes.into_iter().flatten().chain(standing.ankles);
    let lowest = f64::from(joints.reduce(f32::min)?) / leg;
    let moved_from_rest = (posture.at(hips) - Posture::rest(&rig.skeleton).at(hips)).y.abs() / leg;
    if (-FLOOR_SLACK..likely.end).contains(&lowest) || moved_from_rest < FLOOR_SLACK {
        return None;
    }
    let lift = (usual - lowest) * leg;
    let heights = anatomy.heights(&posture).map(|(ankle, toe)| (ankle + lift, toe + lift));
    anatomy.lift_to(&mut posture, heights);
    let lifted = |heights: [f32; 2]| heights.map(|height| height + lift as f32);
    Some(Standing {
        pose: posture.to_stored(),
        hips: posture.at(hips).y as f32,
        ankles: lifted(standing.ankles),
        toes: standing.toes.map(lifted),
        ..standing.clone()
    })
    .filter(|standing| standing.hips > 0.0)
}

/// The standing reference of a rig that has the required roles.
pub(super) fn find(asset: &Asset, report: &dyn Report) -> Option<Standing> {
    let rig = &asset.rig;
    let [left, right] = Side::BOTH.map(|side| rig.humanoid.bone(&side.role("Toes")));
    let toes = left.zip(right).map(<[usize; 2]>::from);
    let anatomy =
        Anatomy { rig, hips: rig.humanoid.bone("hips")?, limbs: Limbs::of(&rig.humanoid)?, toes };
    let motion = sampling::postures(&rig.skeleton, &asset.clips, SAMPLED_FRAMES);
    let rest = anatomy.modelled(Posture::rest(&rig.skeleton));
    let (mut posture, facing, posed) = anatomy.neutral(rest.clone(), &motion);
    let is_estimated = posed && rig.skins.is_empty();
    anatomy.square_head(&mut posture, facing, &motion);
    let mut heights = anatomy.heights(&posture);
    let leg = anatomy.limbs.leg_length(&rest);
    let stepped = anatomy.limbs.legs.iter().any(|leg_bones| {
        (posture.at(leg_bones[2]) - rest.at(leg_bones[2])).mag() > MOST_ANKLE_SHIFT * leg
    });
    let stances = anatomy.stances(&motion, &rest);
    let is_on_floor = !stepped && anatomy.is_on_floor(&posture, stances);
    if !is_on_floor {
        heights = anatomy.stand(&mut posture, stances, posed, report);
        if is_estimated {
            anatomy.square_legs(&mut posture, facing, &motion);
        }
    } else if !anatomy.is_straight(&posture, MOST_RESTING_SLANT) {
        anatomy.rise(&mut posture);
    } else if anatomy.is_sunk(&motion, leg) {
        warn_off_the_floor(report);
    }
    let forward = Quat::yaw(facing) * Vec3::unit_z();
    let bends_to = [forward, forward, -forward, -forward];
    let limbs = anatomy.limbs.all();
    // The limbs of an estimated pose have been rolled to bend that way, on more than the clips' bends.
    let motion = if is_estimated { &[] } else { &motion[..] };
    let standing = Standing {
        pose: posture.to_stored(),
        facing: facing as f32,
        hips: posture.at(anatomy.hips).y as f32,
        ankles: heights.map(|(ankle, _)| ankle as f32),
        toes: toes.map(|_| heights.map(|(_, toe)| toe as f32)),
        hinges: std::array::from_fn(|at| narrow(hinge(&posture, motion, limbs[at], bends_to[at]))),
    };
    (standing.hips > 0.0 && standing.hips.is_finite() && leg > 0.0).then_some(standing)
}

impl<'a> Anatomy<'a> {
    /// The bind pose if it stands and the rest pose does not, or stands plainly worse.
    fn modelled(&self, rest: Posture<'a>) -> Posture<'a> {
        let Some(bound) = bound::whole(self.rig, &self.limbs, &rest) else { return rest };
        let partners = Sides::find(self.rig, &bound).partners;
        let lopsided =
            |own: &Posture| symmetry::is_lopsided(own, &partners, self.limbs.leftward(own));
        let [hip, knee, ankle] = self.limbs.legs[0];
        let crookedness = |own: &Posture| {
            degrees(own.span(hip, knee), own.span(knee, ankle)) + degrees(self.limbs.torso(own), UP)
        };
        let is_worse = lopsided(&rest) || crookedness(&rest) > crookedness(&bound) + PLAINLY_BENT;
        if is_worse && self.is_straight(&bound, MOST_RESTING_SLANT) && !lopsided(&bound) {
            bound
        } else {
            rest
        }
    }

    /// The length by which heights over the floor are judged: that of the legs, or of those that a
    /// person of this height would have. Short legs do not have small feet.
    fn build(&self, posture: &Posture) -> f64 {
        let leg = self.limbs.leg_length(posture);
        leg.max(USUAL_LEG_SHARE * (leg + self.limbs.torso(posture).mag()))
    }

    /// Whether the legs are within some degrees of upright, with the knees hardly bent.
    fn is_straight(&self, posture: &Posture, leeway: f64) -> bool {
        self.limbs.legs.iter().all(|&[hip, knee, ankle]| {
            degrees(posture.span(ankle, hip), UP) < leeway
                && degrees(posture.span(hip, knee), posture.span(knee, ankle))
                    < KNEE_BEND_PER_SLANT * leeway
        })
    }

    fn is_on_floor(&self, posture: &Posture, stances: Option<[Stance; 2]>) -> bool {
        let build = self.build(posture);
        let (usual, likely) = match self.toes {
            Some(_) => (RESTING_TOES, LIKELY_TOES),
            None => (RESTING_ANKLES, LIKELY_ANKLES),
        };
        // A mesh may have thick soles under its joints.
        let possible = if self.rig.skins.is_empty() { usual } else { RESTING_ANKLES };
        let heights = self.heights(posture);
        (0..2).all(|side| {
            let own = heights[side].0.min(heights[side].1) / build;
            // Joints that rest high, and that the clips bring plainly lower, were not down yet.
            let down = stances.map(|both| both[side].ankle.min(both[side].toe) / build);
            let hovers =
                |down: f64| own > likely.end && down > likely.start && own - down > PLAINLY_LOWER;
            // An ankle is never at floor height. If it rests there and the clips stand it plainly
            // higher, the rest pose is sunk into the floor.
            let is_buried = |down: f64| {
                self.toes.is_none()
                    && self.rig.skins.is_empty()
                    && own < LOWEST_ANKLES
                    && down - own > PLAINLY_LOWER
                    && BELIEVABLE_STANCES.contains(&down)
            };
            possible.contains(&own) && !down.is_some_and(|down| hovers(down) || is_buried(down))
        })
    }

    /// Whether most frames are knee-deep in the floor, as in a capture with its hips held at 0.
    fn is_sunk(&self, motion: &[Posture], leg: f64) -> bool {
        let is_deep =
            |frame: &&Posture| self.heights(frame).iter().all(|foot| foot.0 < -SUNKEN_DEPTH * leg);
        2 * motion.iter().filter(is_deep).count() > motion.len()
    }

    fn straighten(&self, posture: &mut Posture, [hip, knee, ankle]: LimbJoints) {
        if self.rig.skeleton.is_under(ankle, knee) {
            posture.turn(hip, Quat::arc(posture.span(knee, hip), UP));
            posture.turn(knee, Quat::arc(posture.span(ankle, knee), UP));
        }
    }

    /// Straightens the legs of a crouch, whose soles stay flat on the floor.
    fn rise(&self, posture: &mut Posture) {
        let crouch = posture.clone();
        for leg @ [.., ankle] in self.limbs.legs {
            self.straighten(posture, leg);
            posture.orient(ankle, crouch.rotation(ankle));
        }
        self.lift_to(posture, self.heights(&crouch));
    }

    /// Straightens the legs and sets the feet on the floor. Gives the heights of ankles and toes.
    fn stand(
        &self,
        posture: &mut Posture,
        stances: Option<[Stance; 2]>,
        posed: bool,
        report: &dyn Report,
    ) -> [(f64, f64); 2] {
        let straight =
            self.is_straight(posture, if posed { MOST_EVENED_SLANT } else { MOST_KEPT_SLANT });
        for (side, leg @ [.., ankle]) in self.limbs.legs.into_iter().enumerate() {
            if !straight {
                self.straighten(posture, leg);
            }
            let Some(stances) = stances else { continue };
            let sole = posture.rotation(ankle) * stances[side].up;
            // The degrees by which the line from the ankle to the toes slopes down, if `up` is up.
            let slope = |up: Vec3| {
                self.toes.map(|toes| degrees(posture.span(ankle, toes[side]), up) - 90.0)
            };
            let is_flat = |up: Vec3| slope(up).is_some_and(|own| FLAT_FOOT_SLOPES.contains(&own));
            if posed || degrees(sole, UP) < MOST_SOLE_TILT || is_flat(sole) && !is_flat(UP) {
                posture.turn(ankle, Quat::arc(sole, UP));
            }
        }
        let heights = self.standing_heights(posture, stances, report);
        self.lift_to(posture, heights);
        heights
    }

    /// Moves the body over the origin, with its ankles at the first of these heights on average.
    fn lift_to(&self, posture: &mut Posture, heights: [(f64, f64); 2]) {
        let now = self.heights(posture);
        let lift = (heights[0].0 + heights[1].0 - now[0].0 - now[1].0) / 2.0;
        let shift = UP * (posture.at(self.hips).y + lift) - posture.at(self.hips);
        let moved = self.rig.loose_bones().into_iter().map(|(_, bone)| bone).chain([self.hips]);
        for (bone, position) in
            moved.map(|bone| (bone, posture.at(bone) + shift)).collect::<BTreeMap<_, _>>()
        {
            posture.place(bone, position);
        }
    }

    /// The heights of the ankles and toes over the floor. They are those of the stances if these
    /// are near the floor, and otherwise usual ones. The pose has the feet flat, but at any height.
    fn standing_heights(
        &self,
        posture: &Posture,
        stances: Option<[Stance; 2]>,
        report: &dyn Report,
    ) -> [(f64, f64); 2] {
        let (now, leg) = (self.heights(posture), self.build(posture));
        let lowest = |stance: &Stance| stance.ankle.min(stance.toe);
        let is_near = |stance: &Stance| BELIEVABLE_STANCES.contains(&(lowest(stance) / leg));
        let Some(stances) = stances.filter(|stances| stances.iter().all(is_near)) else {
            if stances.is_some() {
                warn_off_the_floor(report);
            }
            let usual =
                if self.toes.is_some() { USUAL_TOE_HEIGHT } else { USUAL_ANKLE_HEIGHT } * leg;
            return now.map(|(ankle, toe)| {
                ((ankle - toe).max(0.0) + usual, (toe - ankle).max(0.0) + usual)
            });
        };
        let (joints, likely) =
            if self.toes.is_some() { ("toes", LIKELY_TOES) } else { ("ankles", LIKELY_ANKLES) };
        let height = lowest(&stances[0]).min(lowest(&stances[1]));
        if !likely.contains(&(height / leg)) {
            report.warn(&format!(
                "its {joints} stand at y = {:.1} cm, so the clips seem to {}; that height is taken \
                 for the floor, which hides it from the probe and the foot gate; {MOVE_TO_THE_FLOOR}",
                height * 100.0,
                if height / leg < likely.start { "sink" } else { "float" },
            ));
        }
        [0, 1].map(|side| {
            // Where the heel never comes down, the toes and the flat foot give the ankle's height.
            let stance = stances[side];
            let drop = now[side].0 - now[side].1;
            (stance.ankle.min(stance.toe + drop.max(0.0) + MOST_HEEL_RISE * leg), stance.toe)
        })
    }
}
