//! Bakes planted feet into a retargeted clip.
//!
//! Retargeting copies joint angles, so on other proportions the feet float, sink and slide. Here
//! each foot takes its height, and in stance its motion over the ground, from the source's foot.

use super::landmarks::Landmarks;
use super::leg::LegChain;
use super::root::root_at;
use super::seam::is_closed;
use super::stance::Stances;
use super::trace::{around, runs};
use super::trim::subdivided;
use crate::math::{Placed, Quat, Vec3, flat, model_pose, put};
use crate::{Clip, Error, Result, RootKey};
use throng_formats::Rig;

/// How far a grounded foot may be off between frames before the rate is raised, in leg lengths.
const TOLERANCE: f64 = 0.004;
/// The pelvis drops fully for a foot under the first height, and not at all for one over the
/// second. Both are in leg lengths.
const NEAR_GROUND: [f64; 2] = [0.05, 0.2];
/// The most that the pelvis drops, in leg lengths. A foot that needs more is left short of its
/// goal.
const DEEPEST_DROP: f64 = 0.3;
/// The farthest that a foot is moved sideways to keep it from sliding, in leg lengths.
const LONGEST_SLIDE: f64 = 0.25;
/// Hips that stay within this many leg lengths of where they started are played in place.
const IN_PLACE: f64 = 0.5;

/// Seconds over which the pelvis eases down and up.
const DROP_EASE: f64 = 0.08;
/// The share of its length to which a leg is straightened, since a knee that locks would snap.
const STRAIGHTEST: f64 = 0.99;

/// Corrects `clip`, which is `source_clip` retargeted onto `rig`.
///
/// The lower of each foot's ankle and toe gets the source's height over its standing height,
/// scaled by leg length and never under the floor. If the clip travels, a foot in stance also
/// slides no more than the source's. The pelvis drops where a leg would not reach, and the frame
/// rate is raised where the feet would be off between frames. With the same rig and clip on both
/// sides, this lifts feet out of the floor. An additive clip is left alone.
///
/// # Errors
///
/// If either rig lacks a standing reference or the roles of its legs.
pub fn plant_feet(source_rig: &Rig, source_clip: &Clip, rig: &Rig, clip: &mut Clip) -> Result<()> {
    if clip.info.additive.is_some() {
        return Ok(());
    }
    let planter = Planter {
        source: LeggedRig::new(source_rig, "source")?,
        target: LeggedRig::new(rig, "target")?,
        source_clip,
        stances: Stances::find(source_rig, source_clip),
        cyclic: is_closed(source_rig, source_clip),
    };
    let finest = clip.most_parts();
    for parts in [1, 2, 4, 6].into_iter().filter(|&parts| parts < finest).chain([finest]) {
        let mut planted = subdivided(clip, parts);
        planter.plant(&mut planted);
        if parts == finest || planter.holds_between_frames(&planted) {
            planted.info.probe = None;
            *clip = planted;
            break;
        }
    }
    Ok(())
}

/// A rig with legs.
struct LeggedRig<'a> {
    rig: &'a Rig,
    landmarks: Landmarks,
    legs: [LegChain; 2],
}

/// A pose in model space, with its place on the ground.
struct GroundedPose {
    placed: Vec<Placed>,
    root: RootKey,
}

impl GroundedPose {
    fn ground_position(&self, bone: usize) -> Vec3 {
        flat(self.root.carry(self.placed[bone].position()))
    }
}

impl<'a> LeggedRig<'a> {
    fn new(rig: &'a Rig, which: &str) -> Result<Self> {
        let (landmarks, legs) = Landmarks::of(rig).zip(LegChain::both(rig)).ok_or_else(|| {
            Error::new(
                format!("feet cannot be planted, since the {which} rig has no known hips and legs"),
                "name them under \"roles\" in a pack, or do without planted feet",
            )
        })?;
        Ok(Self { rig, landmarks, legs })
    }

    fn leg_length(&self) -> f64 {
        (self.legs[0].length + self.legs[1].length) / 2.0
    }

    fn at(&self, clip: &Clip, time: f64) -> GroundedPose {
        let placed = model_pose(&self.rig.skeleton, &clip.sample(time));
        GroundedPose { placed, root: root_at(clip, time) }
    }
}

struct Planter<'a> {
    source: LeggedRig<'a>,
    target: LeggedRig<'a>,
    source_clip: &'a Clip,
    stances: Option<Stances>,
    cyclic: bool,
}

/// Where an ankle should go, and how high that puts the foot.
#[derive(Clone, Copy)]
struct AnkleGoal {
    ankle: Vec3,
    height: f64,
}

impl Planter<'_> {
    fn height_wanted(&self, source: &GroundedPose, side: usize) -> f64 {
        let height = self.source.landmarks.lowest(side, &source.placed).1;
        height.max(0.0) * self.target.leg_length() / self.source.leg_length()
    }

    fn plant(&self, clip: &mut Clip) {
        let times = || (0..clip.poses.len()).map(|frame| clip.frame_time(frame));
        let sources: Vec<_> = times().map(|time| self.source.at(self.source_clip, time)).collect();
        let targets: Vec<_> = times().map(|time| self.target.at(clip, time)).collect();
        let goals = [0, 1].map(|side| self.goals(side, &sources, &targets));
        let needed = targets.iter().enumerate().map(|(frame, target)| {
            let drop = |side: usize| self.drop_needed(side, target, goals[side][frame]);
            drop(0).max(drop(1))
        });
        let reach = ((DROP_EASE / clip.frame_time(1)).round() as usize).min(targets.len());
        let drops = eased_over(&needed.collect::<Vec<_>>(), reach, self.cyclic);

        let skeleton = &self.target.rig.skeleton;
        let hips = self.target.landmarks.hips;
        for (frame, pose) in clip.poses.iter_mut().enumerate() {
            if drops[frame] > 0.0 {
                let lowered =
                    targets[frame].placed[hips].position() - Vec3::unit_y() * drops[frame];
                put(skeleton, pose, hips, lowered);
            }
            for (leg, goals) in self.target.legs.iter().zip(&goals) {
                leg.reach(skeleton, pose, goals[frame].ankle);
            }
        }
        clip.stepped[hips][0] = false;
        for bone in self.target.legs.iter().flat_map(|leg| leg.joints) {
            clip.stepped[bone][..2].fill(false);
        }
    }

    fn goals(
        &self,
        side: usize,
        sources: &[GroundedPose],
        targets: &[GroundedPose],
    ) -> Vec<AnkleGoal> {
        let slides = self.slides(side, sources, targets);
        let goal = |((source, target), slide): ((&GroundedPose, &GroundedPose), Vec3)| {
            let height = self.height_wanted(source, side);
            let lift = height - self.target.landmarks.lowest(side, &target.placed).1;
            let ankle = target.placed[self.target.legs[side].joints[2]].position();
            let slide = Quat::yaw(-target.root.yaw) * slide;
            AnkleGoal { ankle: ankle + Vec3::unit_y() * lift + slide, height }
        };
        sources.iter().zip(targets).zip(slides).map(goal).collect()
    }

    /// For each frame, the move over the ground that makes a foot in stance follow the source's.
    fn slides(&self, side: usize, sources: &[GroundedPose], targets: &[GroundedPose]) -> Vec<Vec3> {
        let steps = targets.len() - 1;
        let (Some(stances), Some((scale, turn))) =
            (&self.stances, self.fit_paths(sources, targets))
        else {
            return vec![Vec3::zero(); steps + 1];
        };
        let flags = stances.flags(steps + 1);
        let is_down = |frame: usize| flags[frame][2 * side] + flags[frame][2 * side + 1] > 0.0;
        let slip = |frame: usize| {
            let moved = |legged: &LeggedRig, poses: &[GroundedPose]| {
                let bone = legged.landmarks.lowest(side, &poses[frame].placed).0.bone;
                poses[frame + 1].ground_position(bone) - poses[frame].ground_position(bone)
            };
            turn * moved(&self.source, sources) * scale - moved(&self.target, targets)
        };
        // A cycle is laid out three times, so that a stance across its seam is seen whole.
        let laps = if self.cyclic { 3 } else { 1 };
        let frames = || (0..steps * laps).map(|step| step % steps);
        let down: Vec<_> = frames().map(|frame| is_down(frame) && is_down(frame + 1)).collect();
        let slides = cancel_slips(&down, &frames().map(slip).collect::<Vec<_>>());
        let longest = LONGEST_SLIDE * self.target.leg_length();
        let limited = |&slide: &Vec3| slide * (longest / slide.mag()).min(1.0);
        slides[steps * (laps / 2)..][..=steps].iter().map(limited).collect()
    }

    /// The scale and turn that best take the path of the source's hips onto the target's, unless
    /// the clip is played in place.
    fn fit_paths(&self, sources: &[GroundedPose], targets: &[GroundedPose]) -> Option<(f64, Quat)> {
        let path = |legged: &LeggedRig, poses: &[GroundedPose]| {
            let hips = |pose: &GroundedPose| pose.ground_position(legged.landmarks.hips);
            let path: Vec<_> = poses.iter().map(|now| hips(now) - hips(&poses[0])).collect();
            path.iter().any(|moved| moved.mag() > IN_PLACE * legged.leg_length()).then_some(path)
        };
        let (from, to) = (path(&self.source, sources)?, path(&self.target, targets)?);
        let sum = |term: fn(Vec3, Vec3) -> f64| -> f64 {
            from.iter().zip(&to).map(|(&from, &to)| term(from, to)).sum()
        };
        let (cos, sin) = (sum(|from, to| from.dot(to)), sum(|from, to| from.cross(to).y));
        // This is the least-squares fit of one path to the other, with points as complex numbers.
        Some((cos.hypot(sin) / sum(|from, _| from.mag_sq()), Quat::yaw(sin.atan2(cos))))
    }

    fn drop_needed(&self, side: usize, target: &GroundedPose, goal: AnkleGoal) -> f64 {
        let leg = &self.target.legs[side];
        let [hip, knee, ankle] = leg.joints.map(|bone| target.placed[bone].position());
        let length = (knee - hip).mag() + (ankle - knee).mag();
        // A leg that the clip has straighter than that may stay so.
        let reach = (STRAIGHTEST * length).max((ankle - hip).mag());
        // By Pythagoras, the hip can be this high above the goal with the leg at that length.
        let rise = (reach * reach - flat(goal.ankle - hip).mag_sq()).max(0.0).sqrt();
        let [low, high] = NEAR_GROUND.map(|share| share * leg.length);
        let contact = ((high - goal.height) / (high - low)).clamp(0.0, 1.0);
        (hip.y - goal.ankle.y - rise).clamp(0.0, DEEPEST_DROP * leg.length) * contact
    }

    fn holds_between_frames(&self, clip: &Clip) -> bool {
        let length = self.target.leg_length();
        let places =
            (0..clip.poses.len() - 1).flat_map(|at| [0.25, 0.5, 0.75].map(|u| at as f64 + u));
        places.map(|place| place * clip.frame_time(1)).all(|time| {
            let (source, target) =
                (self.source.at(self.source_clip, time), self.target.at(clip, time));
            (0..2).all(|side| {
                let wanted = self.height_wanted(&source, side);
                let height = self.target.landmarks.lowest(side, &target.placed).1;
                wanted > NEAR_GROUND[0] * length || (height - wanted).abs() <= TOLERANCE * length
            })
        })
    }
}

/// An offset for each frame, given a slip for each step between frames. While the foot is down, the
/// slips add up. The offsets average zero over each stance, and pass smoothly to the next one.
fn cancel_slips(down: &[bool], slips: &[Vec3]) -> Vec<Vec3> {
    let mut offsets = vec![Vec3::zero(); down.len() + 1];
    for stance in runs(down, true) {
        stance.clone().for_each(|step| offsets[step + 1] = offsets[step] + slips[step]);
        let span = &mut offsets[stance.start..=stance.end];
        let mean = span.iter().copied().sum::<Vec3>() / span.len() as f64;
        span.iter_mut().for_each(|offset| *offset -= mean);
    }
    for swing in runs(down, false) {
        let (from, to) = (offsets[swing.start], offsets[swing.end]);
        for step in 1..swing.len() {
            let along = step as f64 / swing.len() as f64;
            // A smoothstep starts and ends at rest, so the foot does not jerk as it leaves or
            // lands.
            offsets[swing.start + step] = from + (to - from) * along * along * (3.0 - 2.0 * along);
        }
    }
    offsets
}

/// A smooth curve that is nowhere under `values`. Every peak that is averaged for a value has that
/// value in its window, so their mean cannot be lower.
fn eased_over(values: &[f64], reach: usize, cyclic: bool) -> Vec<f64> {
    let peak = |at| around(values, at, reach, cyclic).fold(0.0, f64::max);
    let peaks: Vec<_> = (0..values.len()).map(peak).collect();
    let mean = |at| around(&peaks, at, reach, cyclic).sum::<f64>() / (2 * reach + 1) as f64;
    (0..values.len()).map(mean).collect()
}
