//! Aiming as an operation, with limits of angle and speed.

use super::ik::{GoalInLanes, unit};
use super::pose_clock::PoseClock;
use super::{Evaluation, Pass};
use crate::pose::ik::{arc, if_finite};
use crate::pose::{Model, Pose, World};
use crate::state::{self, Advance, Field, Finish, StateLayout, fields};
use crate::{Error, Result, Skeleton};
use std::f32::consts::PI;
use throng_kernels::{Quad, Quat, Scalar, Vector};

/// About as long as a person takes to look away.
const FADE_SECONDS: f32 = 0.3;
const NO_TURN: Quad = [0.0, 0.0, 0.0, 1.0];

/// A chain of bones, such as chest, neck and head, that turns its last bone towards a goal.
///
/// Without limits it aims at once, and at any goal, even one behind the character. With any of
/// [`Aim::max_angle`], [`Aim::max_speed`] and [`Aim::fade`] it fades in and out as goals come and go.
#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    chain: Vec<(String, f32)>,
    forward: Option<[f32; 3]>,
    limits: Option<AimLimits>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct AimLimits {
    angle: f32,
    speed: f32,
    fade_seconds: f32,
}

impl Aim {
    /// Bones from the top down, each with the share that it takes of the turn still to be made.
    /// The aim is exact if the last share is 1.
    pub fn new(chain: &[(&str, f32)]) -> Self {
        Self {
            chain: chain.iter().map(|&(bone, share)| (bone.to_owned(), share)).collect(),
            forward: None,
            limits: None,
        }
    }

    /// The axis, in the last bone's frame, that points at the goal. By default it is the one that
    /// points ahead when a humanoid stands, or along +Z in another rig's rest pose.
    pub fn forward(self, axis: [f32; 3]) -> Self {
        Self { forward: Some(axis), ..self }
    }

    /// Follows a goal only within a cone of this many radians, above 0 and at most π, around where
    /// the animation points. When the goal leaves the cone, the aim fades out from where it was.
    pub fn max_angle(self, radians: f32) -> Self {
        Self { limits: Some(AimLimits { angle: radians, ..self.limits() }), ..self }
    }

    /// Turns away from the animation, and back, by at most this many radians in a second.
    pub fn max_speed(self, radians_a_second: f32) -> Self {
        Self { limits: Some(AimLimits { speed: radians_a_second, ..self.limits() }), ..self }
    }

    /// The time that the aim takes to fade in or out; 0.3 s by default.
    pub fn fade(self, seconds: f32) -> Self {
        Self { limits: Some(AimLimits { fade_seconds: seconds, ..self.limits() }), ..self }
    }

    fn limits(&self) -> AimLimits {
        self.limits.unwrap_or(AimLimits {
            angle: PI,
            speed: f32::INFINITY,
            fade_seconds: FADE_SECONDS,
        })
    }

    /// Aims without memory, so that of the limits only the cone counts.
    pub(crate) fn solve(&self, pose: &mut Pose, world: &World, goal: GoalInLanes) -> Result<()> {
        let (chain, (target, weight)) = (self.resolve(&pose.skeleton)?, goal.target(world));
        pose.revise(weight, |mut pose| {
            let inside =
                self.limits.map(|limits| chain.sight(&pose, target).is_within(limits.angle));
            pose.aim(&chain.links, chain.forward, target, weight * inside.unwrap_or(1.0.into()));
            Ok(pose)
        })
    }

    fn resolve(&self, skeleton: &Skeleton) -> Result<AimChain> {
        let AimLimits { angle, speed, fade_seconds } = self.limits();
        if !(angle > 0.0
            && angle <= PI
            && speed > 0.0
            && (0.0..f32::INFINITY).contains(&fade_seconds))
        {
            return Err(Error::invalid(format!(
                "its angle is {angle}, its speed {speed} and its fade {fade_seconds}; give radians above 0 \
                 and at most π, a positive speed, and at least 0 seconds"
            )));
        }
        let link = |(name, share): &(String, f32)| {
            Ok((skeleton.bone(name)?, if *share > 0.0 { share.min(1.0) } else { 0.0 }))
        };
        let links = self.chain.iter().map(link).collect::<Result<Vec<_>>>()?;
        let descends = links.is_sorted_by(|above, below| {
            above.0 != below.0 && skeleton.tree().is_under(below.0, above.0)
        });
        let Some(&(last, _)) = links.last().filter(|_| descends) else {
            return Err(Error::invalid(
                "its bones are not one path; give at least one, from the top down",
            ));
        };
        let forward = match self.forward {
            Some(axis) => unit("the forward axis", axis)?.into(),
            None => {
                let reference = skeleton.standing().map_or(skeleton.rest(), |own| own.pose.clone());
                let rotation = Model::of(&Pose::constant(skeleton, &reference)).rotation(last);
                (rotation.inverse() * Quat::yaw(skeleton.facing().into())).rotate([0.0, 0.0, 1.0])
            }
        };
        Ok(AimChain { links, last, forward })
    }
}

/// An aim's bones in one skeleton.
struct AimChain {
    links: Vec<(usize, f32)>,
    last: usize,
    forward: Vector,
}

/// How the last bone, as animated, sees a target.
struct Sight {
    eye: Vector,
    facing: Vector,
    direction: Vector,
    distance: Scalar,
}

impl AimChain {
    fn sight(&self, pose: &Pose, target: Vector) -> Sight {
        let model = Model::of(pose);
        let (eye, facing) =
            (model.position(self.last), model.rotation(self.last).rotate(self.forward));
        Sight {
            eye,
            facing,
            direction: (target - eye).unit_or(facing),
            distance: (target - eye).length(),
        }
    }
}

impl Sight {
    /// 1 or 0.
    fn is_within(&self, angle: f32) -> Scalar {
        if angle >= PI { 1.0.into() } else { self.facing.dot(self.direction).greater(angle.cos()) }
    }
}

fields! {
    /// What every pose leaves of an aim with limits.
    struct Gaze / GazeInLanes {
        /// The clock's tick then.
        tick: f32,
        /// Positive until the chain is back with the animation.
        busy: f32,
        /// From 0 to 1.
        fade: f32,
        /// How far away the goal was when it was last in the cone.
        distance: f32,
    }

    /// Turns from where the animation points, in model space.
    struct Turns / TurnsInLanes {
        /// To the goal, when that was last in the cone.
        wanted: [f32; 4],
        shown: [f32; 4],
    }
}

/// Where an aim with limits is in the state.
#[derive(Clone, Copy)]
pub(crate) struct AimMemory {
    clock: Field<PoseClock, Advance>,
    gaze: Field<Gaze, Finish>,
    turns: Field<Turns, Finish>,
}

impl AimMemory {
    /// An aim without limits needs none.
    pub fn of(aim: &Aim, layout: &mut StateLayout) -> Option<Self> {
        aim.limits.map(|_| Self {
            clock: layout.advance(PoseClock::default()),
            gaze: layout.finish(Gaze::default()),
            turns: layout.finish(Turns { wanted: NO_TURN, shown: NO_TURN }),
        })
    }

    /// Records its part of a pass.
    pub fn record(
        &self,
        aim: &Aim,
        pose: &mut Pose,
        evaluation: &Evaluation,
        goal: GoalInLanes,
    ) -> Result<()> {
        let (chain, before) = (aim.resolve(&pose.skeleton)?, self.gaze.load());
        if evaluation.pass.advances() {
            self.clock.count(before.tick);
            return Ok(());
        }
        let (clock, saves) = (self.clock.load(), matches!(evaluation.pass, Pass::Finish { .. }));
        let (busy, mut after) = (goal.weight.at_least(before.busy), before);
        evaluation.notice(busy);
        pose.revise(busy, |mut pose| {
            let (target, weight) = goal.target(&evaluation.world);
            let (sight, turns) = (chain.sight(&pose, target), self.turns.load());
            let weight = if_finite(target, weight, 0.0.into());
            let seconds = clock.is_used(before.tick).if_positive(0.0.into(), clock.seconds);
            let later;
            (after, later) = aim.limits().follow(&sight, weight, (before, turns), seconds);
            if saves {
                self.turns.save(state::switched::<Turns>(busy, later, turns));
            }
            let point = later.shown.rotate(sight.facing).mul_add(after.distance, sight.eye);
            pose.aim(&chain.links, chain.forward, point, after.busy.greater(0.0));
            Ok(pose)
        })?;
        if saves {
            self.gaze.save(GazeInLanes {
                tick: clock.tick,
                ..state::switched::<Gaze>(busy, after, before)
            });
        }
        Ok(())
    }
}

impl AimLimits {
    /// The memory after some seconds of following a goal of a weight from 0 to 1.
    fn follow(
        &self,
        sight: &Sight,
        weight: Scalar,
        (gaze, turns): (GazeInLanes, TurnsInLanes),
        seconds: Scalar,
    ) -> (GazeInLanes, TurnsInLanes) {
        // Outside the cone the last turn is held. The shortest one to a goal behind the character
        // might go through its chest.
        let seen = sight.is_within(self.angle) * weight.greater(0.0);
        let wanted =
            seen.if_positive(arc(sight.facing, sight.direction).part(weight), turns.wanted);
        let distance = seen.if_positive(sight.distance, gaze.distance);
        let fade = match self.fade_seconds > 0.0 {
            true => seen
                .mul_add(2.0, -1.0)
                .mul_add(seconds / self.fade_seconds, gaze.fade)
                .clamp(0.0, 1.0),
            false => seen,
        };
        let faded = wanted.part(fade.smooth());
        let left = turns.shown.inverse() * faded;
        let angle = left.slice::<3>(0).length().atan2(left.slice::<1>(3).abs()) * 2.0;
        // With no way to go, or no limit and no time, the quotient is NaN, which reads as arrived.
        let share = (seconds * self.speed / angle).at_most(1.0);
        let shown = share.if_less(1.0, turns.shown.slerp(faded, share).unit_or(faded), faded);
        let busy = fade.at_least(1.0 - share);
        (GazeInLanes { busy, fade, distance, ..gaze }, TurnsInLanes { wanted, shown })
    }
}
