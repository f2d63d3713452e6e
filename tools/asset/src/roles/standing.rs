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

/// How high the toe joints of a standing figure may be, or its ankles if it has no toes, in leg
/// lengths.
const TOES: Range<f64> = -0.03..0.075;
const ANKLES: Range<f64> = 0.0..0.17;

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
    let motion = sampling::postures(&rig.skeleton, &asset.clips, 600);
    let rest = Posture::rest(&rig.skeleton);
    let (mut posture, facing, posed) = anatomy.neutral(rest.clone(), &motion);
    let mut heights = anatomy.heights(&posture);
    let leg = anatomy.limbs.leg_length(&rest);
    let stepped = anatomy
        .limbs
        .legs
        .iter()
        .any(|leg_bones| (posture.at(leg_bones[2]) - rest.at(leg_bones[2])).mag() > 0.03 * leg);
    if stepped || !anatomy.is_straight(&posture, 17.0) || !anatomy.is_on_floor(&posture) {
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
                && degrees(posture.span(hip, knee), posture.span(knee, ankle)) < 3.0 * leeway
        })
    }

    fn is_on_floor(&self, posture: &Posture) -> bool {
        let leg = self.limbs.leg_length(posture);
        let highest = if self.toes.is_some() { 0.15 } else { 0.4 };
        self.heights(posture)
            .iter()
            .all(|(ankle, toe)| (-0.04..highest).contains(&(ankle.min(*toe) / leg)))
    }

    /// Whether most frames are knee-deep in the floor, as in a capture with its hips held at 0.
    fn is_sunk(&self, motion: &[Posture], leg: f64) -> bool {
        let is_deep = |frame: &&Posture| self.heights(frame).iter().all(|foot| foot.0 < -0.4 * leg);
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
        let straight = self.is_straight(posture, if posed { 4.0 } else { 8.0 });
        for (side, [hip, knee, ankle]) in self.limbs.legs.into_iter().enumerate() {
            if !straight && self.rig.skeleton.is_under(ankle, knee) {
                posture.turn(hip, Quat::arc(posture.span(knee, hip), UP));
                posture.turn(knee, Quat::arc(posture.span(ankle, knee), UP));
            }
            let sole = stances.map(|stances| posture.rotation(ankle) * stances[side].up);
            // A dancer who stays on her toes shows no flat foot.
            if let Some(sole) = sole.filter(|&sole| posed || degrees(sole, UP) < 20.0) {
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

    /// The heights of ankles and toes over the floor: those of the stances where they are near
    /// it, and else usual ones. `now` holds them with the feet flat, at any height.
    fn standing_heights(
        &self,
        now: [(f64, f64); 2],
        stances: Option<[Stance; 2]>,
        leg: f64,
        report: &dyn Report,
    ) -> [(f64, f64); 2] {
        let lowest = |stance: &Stance| stance.ankle.min(stance.toe);
        let is_near = |stance: &Stance| (-0.1..0.35).contains(&(lowest(stance) / leg));
        let Some(stances) = stances.filter(|stances| stances.iter().all(is_near)) else {
            if stances.is_some() {
                report.warn(OFF_THE_FLOOR);
            }
            let usual = if self.toes.is_some() { 0.025 } else { 0.09 } * leg;
            return now.map(|(ankle, toe)| {
                ((ankle - toe).max(0.0) + usual, (toe - ankle).max(0.0) + usual)
            });
        };
        let (joints, likely) =
            if self.toes.is_some() { ("toes", TOES) } else { ("ankles", ANKLES) };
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
            // The lower of the two is on the ground even where the heel never is.
            let (stance, drop) = (stances[side], now[side].0 - now[side].1);
            (stance.ankle.min(stance.toe + drop.max(0.0) + 0.02 * leg), stance.toe)
        })
    }

    /// A foot's usual heights and tilt when it is down, over the frames in which the figure is upright.
    fn stance(&self, motion: &[Posture], side: usize, leg: f64) -> Option<Stance> {
        let [_, knee, ankle] = self.limbs.legs[side];
        let upright = motion.iter().filter(|frame| {
            degrees(frame.span(ankle, knee), UP) < 45.0
                && degrees(self.limbs.torso(frame), UP) < 45.0
        });
        let stance = |frame: &Posture| {
            let (ankle_height, toe) = self.heights(frame)[side];
            Stance { ankle: ankle_height, toe, up: frame.rotation(ankle).inverse() * UP }
        };
        let frames: Vec<Stance> = upright.map(stance).collect();
        let when_lowest = |height: fn(&Stance) -> f64, value: &dyn Fn(&Stance) -> f64| {
            // The very lowest frames may be glitches or an added T-pose.
            let floor = quantile(frames.iter().map(height), 0.02)?;
            let low = frames.iter().filter(|frame| (height(frame) - floor).abs() <= 0.015 * leg);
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
