//! Bakes planted feet into a retargeted clip.
//!
//! Retargeting copies joint angles, so on other proportions the feet float, sink and slide. Here
//! each foot takes its height, and in stance its motion over the ground, from the source's foot.

use super::landmarks::Landmarks;
use super::leg::LegChain;
use super::root::root_at;
use super::seam::is_closed;
use super::stance::{StanceTimeline, Stances};
use super::toes::Toes;
use super::trace::{around, runs};
use super::trim::subdivided;
use crate::math::{Quat, Vec3, flat, model_pose, put, smoothstep};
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
/// slides no more than the source's. The pelvis drops where a leg would not reach, toes bend where
/// they would enter the floor, and the frame rate is raised where the feet would be off between
/// frames. With the same rig and clip on both sides, this lifts feet out of the floor. An additive
/// clip is left alone.
///
/// # Errors
///
/// If either rig lacks a standing reference or the roles of its legs.
pub fn plant_feet(source_rig: &Rig, source_clip: &Clip, rig: &Rig, clip: &mut Clip) -> Result<()> {
    if clip.info.additive.is_none() {
        Planter::new(source_rig, source_clip, rig)?.plant_feet(clip);
    }
    Ok(())
}

/// A rig with legs.
struct LeggedRig<'a> {
    rig: &'a Rig,
    landmarks: Landmarks,
    legs: [LegChain; 2],
}

/// The hips and legs of a pose in model space, with its place on the ground.
struct GroundedPose {
    hips: Vec3,
    legs: [PosedLeg; 2],
    root: RootKey,
}

struct PosedLeg {
    /// The hip, the knee and the ankle.
    joints: [Vec3; 3],
    /// The ankle again, if the foot has no toe.
    toe: Vec3,
    /// Whether the toe is lower over its standing height than the ankle is.
    is_on_toe: bool,
    /// That lower height.
    height: f64,
}

impl GroundedPose {
    fn on_ground(&self, position: Vec3) -> Vec3 {
        flat(self.root.carry(position))
    }

    /// For each foot, how far its lower point moves over the ground on the way to another pose.
    fn foot_moves(&self, next: &Self) -> [Vec3; 2] {
        [0, 1].map(|side| {
            let point =
                |leg: &PosedLeg| if self.legs[side].is_on_toe { leg.toe } else { leg.joints[2] };
            next.on_ground(point(&next.legs[side])) - self.on_ground(point(&self.legs[side]))
        })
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
        let leg = |side: usize| {
            let joints = self.legs[side].joints;
            let tip = self.landmarks.points.iter().rfind(|point| point.side() == side);
            let (lowest, height) = self.landmarks.lowest(side, &placed);
            PosedLeg {
                joints: joints.map(|bone| placed[bone].position()),
                toe: placed[tip.map_or(joints[2], |point| point.bone)].position(),
                is_on_toe: lowest.bone != joints[2],
                height,
            }
        };
        let hips = placed[self.landmarks.hips].position();
        GroundedPose { hips, legs: [0, 1].map(leg), root: root_at(clip, time) }
    }
}

/// [`plant_feet`] in two steps. The first needs much memory for a while, so for a long clip it is
/// best taken before the retargeted one exists.
pub struct Planter<'a> {
    source: LeggedRig<'a>,
    target: LeggedRig<'a>,
    source_clip: &'a Clip,
    stances: Option<StanceTimeline>,
    cyclic: bool,
}

/// Where an ankle should go, and how high that puts the foot.
#[derive(Clone, Copy)]
struct AnkleGoal {
    ankle: Vec3,
    height: f64,
}

/// The least-squares fit of one path over the ground to another, with points as complex numbers.
#[derive(Default)]
struct PathFit {
    cos: f64,
    sin: f64,
    square: f64,
    /// How far each path gets from its start.
    reach: [f64; 2],
}

impl PathFit {
    /// Adds a point of each path, counted from its start.
    fn add(&mut self, from: Vec3, to: Vec3) {
        self.cos += from.dot(to);
        self.sin += from.cross(to).y;
        self.square += from.mag_sq();
        self.reach = [self.reach[0].max(from.mag()), self.reach[1].max(to.mag())];
    }

    fn scale_and_turn(&self) -> (f64, Quat) {
        (self.cos.hypot(self.sin) / self.square, Quat::yaw(self.sin.atan2(self.cos)))
    }
}

impl<'a> Planter<'a> {
    /// Finds the source's stances.
    pub fn new(source_rig: &'a Rig, source_clip: &'a Clip, rig: &'a Rig) -> Result<Self> {
        Ok(Self {
            source: LeggedRig::new(source_rig, "source")?,
            target: LeggedRig::new(rig, "target")?,
            source_clip,
            stances: Stances::find(source_rig, source_clip).map(|stances| stances.timeline()),
            cyclic: is_closed(source_rig, source_clip),
        })
    }

    /// Corrects the retargeted clip, which must not be additive.
    pub fn plant_feet(&self, clip: &mut Clip) {
        let finest = clip.most_parts();
        let coarser = [1, 2, 4, 6].into_iter().filter(|&parts| parts < finest);
        let mut tried = coarser.map(|parts| {
            let mut planted = subdivided(clip, parts);
            self.plant(&mut planted);
            planted
        });
        if let Some(planted) = tried.find(|planted| self.holds_between_frames(planted)) {
            *clip = planted;
        } else {
            // A clip that is too long to get more frames is also too long to copy.
            if finest > 1 {
                *clip = subdivided(clip, finest);
            }
            self.plant(clip);
        }
        clip.info.probe = None;
    }

    fn height_wanted(&self, source: &GroundedPose, side: usize) -> f64 {
        source.legs[side].height.max(0.0) * self.target.leg_length() / self.source.leg_length()
    }

    /// The source's pose and the clip's in one of the clip's frames.
    fn poses(&self, clip: &Clip, frame: usize) -> [GroundedPose; 2] {
        let time = clip.frame_time(frame);
        [self.source.at(self.source_clip, time), self.target.at(clip, time)]
    }

    fn plant(&self, clip: &mut Clip) {
        let frames = clip.poses.len();
        let slides = self.slides(clip);
        let aim = |frame: usize| {
            let [source, target] = self.poses(clip, frame);
            let goals = [0, 1].map(|side| self.goal(side, &source, &target, slides[side][frame]));
            let drop = |side: usize| self.drop_needed(side, &target, goals[side]);
            ((goals.map(|goal| goal.ankle), target.hips), drop(0).max(drop(1)))
        };
        let (places, needed): (Vec<_>, Vec<_>) = (0..frames).map(aim).unzip();
        let reach = ((DROP_EASE / clip.frame_time(1)).round() as usize).min(frames);
        let drops = eased_over(&needed, reach, self.cyclic);

        let skeleton = &self.target.rig.skeleton;
        let hips = self.target.landmarks.hips;
        let toes = Toes::of(self.target.rig);
        for ((pose, (ankles, hips_place)), drop) in clip.poses.iter_mut().zip(places).zip(drops) {
            if drop > 0.0 {
                put(skeleton, pose, hips, hips_place - Vec3::unit_y() * drop);
            }
            for (leg, ankle) in self.target.legs.iter().zip(ankles) {
                leg.reach(skeleton, pose, ankle);
            }
            toes.iter().for_each(|toes| toes.clear_floor(skeleton, pose));
        }
        toes.iter().for_each(|toes| clip.stepped[toes.bone()][1] = false);
        clip.stepped[hips][0] = false;
        for bone in self.target.legs.iter().flat_map(|leg| leg.joints) {
            clip.stepped[bone][..2].fill(false);
        }
    }

    fn goal(
        &self,
        side: usize,
        source: &GroundedPose,
        target: &GroundedPose,
        slide: Vec3,
    ) -> AnkleGoal {
        let height = self.height_wanted(source, side);
        let lift = height - target.legs[side].height;
        let slide = Quat::yaw(-target.root.yaw) * slide;
        AnkleGoal { ankle: target.legs[side].joints[2] + Vec3::unit_y() * lift + slide, height }
    }

    /// For each foot and frame, the move over the ground that makes it follow the source's in stance.
    fn slides(&self, clip: &Clip) -> [Vec<Vec3>; 2] {
        let steps = clip.poses.len() - 1;
        let (Some(stances), Some(slips)) = (&self.stances, self.slips(clip)) else {
            return [(); 2].map(|()| vec![Vec3::zero(); steps + 1]);
        };
        let flags = stances.flags(steps + 1);
        let longest = LONGEST_SLIDE * self.target.leg_length();
        [0, 1].map(|side| {
            let is_down = |frame: usize| flags[frame][2 * side] + flags[frame][2 * side + 1] > 0.0;
            // A cycle is laid out three times, so that a stance across its seam is seen whole.
            let laps = if self.cyclic { 3 } else { 1 };
            let frames = (0..steps * laps).map(|step| step % steps);
            let down: Vec<_> = frames.map(|frame| is_down(frame) && is_down(frame + 1)).collect();
            let slides = cancel_slips(&down, |step| slips[step % steps][side]);
            let limited = |&slide: &Vec3| slide * (longest / slide.mag()).min(1.0);
            slides[steps * (laps / 2)..][..=steps].iter().map(limited).collect()
        })
    }

    /// For each step between frames, how much further each of the source's feet moves than the
    /// clip's, once the path of its hips is fitted to the clip's. A clip that is played in place has
    /// none.
    fn slips(&self, clip: &Clip) -> Option<Vec<[Vec3; 2]>> {
        let mut before = self.poses(clip, 0);
        let start = before.each_ref().map(|pose| pose.on_ground(pose.hips));
        let mut fit = PathFit::default();
        let mut sources = Vec::with_capacity(clip.poses.len());
        let mut targets = Vec::with_capacity(clip.poses.len());
        for frame in 1..clip.poses.len() {
            let now = self.poses(clip, frame);
            let [from, to] = [0, 1].map(|rig| now[rig].on_ground(now[rig].hips) - start[rig]);
            fit.add(from, to);
            sources.push(before[0].foot_moves(&now[0]));
            targets.push(before[1].foot_moves(&now[1]));
            before = now;
        }
        let (scale, turn) = fit.scale_and_turn();
        for (source, target) in sources.iter_mut().zip(targets) {
            *source = [0, 1].map(|side| turn * source[side] * scale - target[side]);
        }
        let travels = fit.reach[0] > IN_PLACE * self.source.leg_length()
            && fit.reach[1] > IN_PLACE * self.target.leg_length();
        travels.then_some(sources)
    }

    fn drop_needed(&self, side: usize, target: &GroundedPose, goal: AnkleGoal) -> f64 {
        let leg = &self.target.legs[side];
        let [hip, knee, ankle] = target.legs[side].joints;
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
                let height = target.legs[side].height;
                wanted > NEAR_GROUND[0] * length || (height - wanted).abs() <= TOLERANCE * length
            })
        })
    }
}

/// An offset for each frame, given a slip for each step between frames. While the foot is down, the
/// slips add up. The offsets average zero over each stance, and pass smoothly to the next one.
fn cancel_slips(down: &[bool], slip: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
    let mut offsets = vec![Vec3::zero(); down.len() + 1];
    for stance in runs(down, true) {
        stance.clone().for_each(|step| offsets[step + 1] = offsets[step] + slip(step));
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
            offsets[swing.start + step] = from + (to - from) * smoothstep(along);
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
