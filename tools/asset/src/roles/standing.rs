//! Finds how a humanoid stands on the floor, which its rest pose often does not show.

use super::anatomy::Anatomy;
use super::label::Side;
use super::limbs::{Limbs, hinge};
use super::sampling;
use crate::math::{Posture, Quat, UP, Vec3, degrees, direction, narrow};
use crate::{Asset, Report};
use std::collections::BTreeMap;
use std::ops::Range;
use throng_formats::Standing;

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
/// The most degrees from vertical for the shin and the torso in a frame that may show a stance.
/// Beyond them the figure kneels or lies, and its lowest foot is not on its sole.
const MOST_STANCE_LEAN: f64 = 45.0;
/// The share of frames that may be lower than the floor. The very lowest may be glitches or an
/// added T-pose, but a runner's foot is flat in so few frames that not many can be spared.
const FLOOR_QUANTILE: f64 = 0.02;
/// How near to its floor a foot is down, in leg lengths. It is about 1 cm on an adult, which takes
/// in the noise of a capture but not a heel that has begun to rise.
const FLOOR_BAND: f64 = 0.015;

const OFF_THE_FLOOR: &str = "the clips' feet are far from the floor at y = 0, and retargeted \
                             clips' will be too; move them to the floor in the source file";

/// A foot flat on the ground.
#[derive(Clone, Copy)]
struct Stance {
    ankle: f64,
    toe: f64,
    /// In the foot's frame.
    up: Vec3,
}

/// The standing reference of a rig that has the required roles.
pub(super) fn find(asset: &Asset, report: &dyn Report) -> Option<Standing> {
    let rig = &asset.rig;
    let [left, right] = Side::BOTH.map(|side| rig.humanoid.bone(&side.role("Toes")));
    let toes = left.zip(right).map(<[usize; 2]>::from);
    let anatomy =
        Anatomy { rig, hips: rig.humanoid.bone("hips")?, limbs: Limbs::of(&rig.humanoid)?, toes };
    let motion = sampling::postures(&rig.skeleton, &asset.clips, SAMPLED_FRAMES);
    let rest = Posture::rest(&rig.skeleton);
    let (mut posture, facing, posed) = anatomy.neutral(rest.clone(), &motion);
    let mut heights = anatomy.heights(&posture);
    let leg = anatomy.limbs.leg_length(&rest);
    let stepped = anatomy.limbs.legs.iter().any(|leg_bones| {
        (posture.at(leg_bones[2]) - rest.at(leg_bones[2])).mag() > MOST_ANKLE_SHIFT * leg
    });
    if stepped
        || !anatomy.is_straight(&posture, MOST_RESTING_SLANT)
        || !anatomy.is_on_floor(&posture)
    {
        heights = anatomy.stand(&mut posture, &motion, posed, report);
    } else if anatomy.is_sunk(&motion, leg) {
        report.warn(OFF_THE_FLOOR);
    }
    let forward = Quat::yaw(facing) * Vec3::unit_z();
    let bends_to = [forward, forward, -forward, -forward];
    let limbs = anatomy.limbs.all();
    let standing = Standing {
        pose: posture.to_stored(),
        facing: facing as f32,
        hips: posture.at(anatomy.hips).y as f32,
        ankles: heights.map(|(ankle, _)| ankle as f32),
        toes: toes.map(|_| heights.map(|(_, toe)| toe as f32)),
        hinges: std::array::from_fn(|at| narrow(hinge(&posture, &motion, limbs[at], bends_to[at]))),
    };
    (standing.hips > 0.0 && standing.hips.is_finite() && leg > 0.0).then_some(standing)
}

impl Anatomy<'_> {
    /// Whether the legs are within some degrees of upright, with the knees hardly bent.
    fn is_straight(&self, posture: &Posture, leeway: f64) -> bool {
        self.limbs.legs.iter().all(|&[hip, knee, ankle]| {
            degrees(posture.span(ankle, hip), UP) < leeway
                && degrees(posture.span(hip, knee), posture.span(knee, ankle))
                    < KNEE_BEND_PER_SLANT * leeway
        })
    }

    fn is_on_floor(&self, posture: &Posture) -> bool {
        let leg = self.limbs.leg_length(posture);
        let on_floor = if self.toes.is_some() { RESTING_TOES } else { RESTING_ANKLES };
        self.heights(posture).iter().all(|(ankle, toe)| on_floor.contains(&(ankle.min(*toe) / leg)))
    }

    /// Whether most frames are knee-deep in the floor, as in a capture with its hips held at 0.
    fn is_sunk(&self, motion: &[Posture], leg: f64) -> bool {
        let is_deep =
            |frame: &&Posture| self.heights(frame).iter().all(|foot| foot.0 < -SUNKEN_DEPTH * leg);
        2 * motion.iter().filter(is_deep).count() > motion.len()
    }

    /// For each side, the heights of the ankle and of the toes, or of the ankle again.
    fn heights(&self, posture: &Posture) -> [(f64, f64); 2] {
        [0, 1].map(|side| {
            let ankle = self.limbs.legs[side][2];
            (posture.at(ankle).y, posture.at(self.toes.map_or(ankle, |toes| toes[side])).y)
        })
    }

    /// Straightens the legs and sets the feet on the floor. Gives the heights of ankles and toes.
    fn stand(
        &self,
        posture: &mut Posture,
        motion: &[Posture],
        posed: bool,
        report: &dyn Report,
    ) -> [(f64, f64); 2] {
        let leg = self.limbs.leg_length(posture);
        let stances =
            self.stance(motion, 0, leg).zip(self.stance(motion, 1, leg)).map(<[Stance; 2]>::from);
        let straight =
            self.is_straight(posture, if posed { MOST_EVENED_SLANT } else { MOST_KEPT_SLANT });
        for (side, [hip, knee, ankle]) in self.limbs.legs.into_iter().enumerate() {
            if !straight && self.rig.skeleton.is_under(ankle, knee) {
                posture.turn(hip, Quat::arc(posture.span(knee, hip), UP));
                posture.turn(knee, Quat::arc(posture.span(ankle, knee), UP));
            }
            let sole = stances.map(|stances| posture.rotation(ankle) * stances[side].up);
            if let Some(sole) = sole.filter(|&sole| posed || degrees(sole, UP) < MOST_SOLE_TILT) {
                posture.turn(ankle, Quat::arc(sole, UP));
            }
        }
        let now = self.heights(posture);
        let heights = self.standing_heights(now, stances, leg, report);
        let lift = (heights[0].0 + heights[1].0 - now[0].0 - now[1].0) / 2.0;
        let shift = UP * (posture.at(self.hips).y + lift) - posture.at(self.hips);
        let moved = self.rig.loose_bones().into_iter().map(|(_, bone)| bone).chain([self.hips]);
        for (bone, position) in
            moved.map(|bone| (bone, posture.at(bone) + shift)).collect::<BTreeMap<_, _>>()
        {
            posture.place(bone, position);
        }
        heights
    }

    /// The heights of the ankles and toes over the floor. They are those of the stances if these
    /// are near the floor, and otherwise usual ones. `now` has the feet flat, but at any height.
    fn standing_heights(
        &self,
        now: [(f64, f64); 2],
        stances: Option<[Stance; 2]>,
        leg: f64,
        report: &dyn Report,
    ) -> [(f64, f64); 2] {
        let lowest = |stance: &Stance| stance.ankle.min(stance.toe);
        let is_near = |stance: &Stance| BELIEVABLE_STANCES.contains(&(lowest(stance) / leg));
        let Some(stances) = stances.filter(|stances| stances.iter().all(is_near)) else {
            if stances.is_some() {
                report.warn(OFF_THE_FLOOR);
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
                 for the floor, which hides it from the probe and the foot gate; move them to the \
                 floor in the source file",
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

    /// A foot's usual heights and tilt when it is down, over the frames in which the figure is upright.
    fn stance(&self, motion: &[Posture], side: usize, leg: f64) -> Option<Stance> {
        let [_, knee, ankle] = self.limbs.legs[side];
        let upright = motion.iter().filter(|frame| {
            degrees(frame.span(ankle, knee), UP) < MOST_STANCE_LEAN
                && degrees(self.limbs.torso(frame), UP) < MOST_STANCE_LEAN
        });
        let stance = |frame: &Posture| {
            let (ankle_height, toe) = self.heights(frame)[side];
            Stance { ankle: ankle_height, toe, up: frame.rotation(ankle).inverse() * UP }
        };
        let frames: Vec<Stance> = upright.map(stance).collect();
        let when_lowest = |height: fn(&Stance) -> f64, value: &dyn Fn(&Stance) -> f64| {
            let floor = quantile(frames.iter().map(height), FLOOR_QUANTILE)?;
            let low =
                frames.iter().filter(|frame| (height(frame) - floor).abs() <= FLOOR_BAND * leg);
            quantile(low.map(value), 0.5)
        };
        let [x, y, z] = [0, 1, 2]
            .map(|axis| when_lowest(|foot| (foot.ankle + foot.toe) / 2.0, &|foot| foot.up[axis]));
        Some(Stance {
            ankle: when_lowest(|foot| foot.ankle, &|foot| foot.ankle)?,
            toe: when_lowest(|foot| foot.toe, &|foot| foot.toe)?,
            up: direction(Vec3::new(x?, y?, z?)),
        })
    }
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * share) as usize).copied()
}
