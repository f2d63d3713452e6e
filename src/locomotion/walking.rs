//! The locomotion operation: picks gaits, their rate and their stride for a velocity, in lanes.

use super::steering::Steering;
use super::ways::Way;
use super::{Locomotion, Waypoint};
use crate::Clip;
use crate::graph::gaits::{GaitPair, rate_and_stride};
use crate::graph::leaves::{LeafRecord, Leaves, blended_lengths, compact, phase_step};
use crate::graph::markers::Markers;
use crate::operation::{Clock, Declarations, Entry, Evaluation};
use crate::pose::Playhead;
use crate::state::{self, Advance, Field, fields};
use std::f32::consts::{PI, TAU};
use throng_kernels::{Quad, Scalar, Value, Vector};
use xxhash_rust::xxh3::xxh3_64;

/// Neighbouring ways that are further apart than this, in radians, are not blended.
const WIDEST_BLEND: f32 = 0.75 * PI;
/// Gaits play at most this many times as fast as they were made.
const TOP_RATE: f32 = 4.0;

fields! {
    struct Phases / PhasesInLanes {
        /// How many segments of their cycle the gaits have gone through.
        gait: f32,
        /// The idle's, from 0 to 1.
        idle: f32,
    }
}

/// Where a program keeps its locomotion.
#[derive(Clone, Copy)]
pub(crate) struct WalkState {
    steering: Steering,
    phases: Field<Phases, Advance>,
    /// The segments of the gaits' cycle.
    segments: usize,
    /// The yaw in model space that the character faces.
    pub ahead: f32,
}

impl WalkState {
    /// Sets a character going at a velocity of x and z, at the phases that `seed` picks.
    pub fn start(&self, state: &mut [Quad], velocity: [f32; 2], seed: u64) {
        self.steering.start(state, velocity);
        let bits = xxh3_64(&seed.to_le_bytes());
        let [gait, idle] = [bits, bits >> 16].map(|bits| f32::from(bits as u16) / 65_536.0);
        *self.phases.reset(state) = Phases { gait: gait * self.segments as f32, idle };
    }

    /// Says where a character is at the end of the next frame.
    #[inline]
    pub fn head_for(&self, state: &mut [Quad], waypoint: Waypoint) {
        self.steering.head_for(state, waypoint);
    }

    /// Keeps a jump out of the velocity.
    pub fn jump(&self, state: &mut [Quad]) {
        self.steering.jump(state);
    }

    /// A character's smoothed velocity in world space.
    pub fn velocity(&self, state: &[Quad]) -> [f32; 3] {
        self.steering.velocity(state)
    }
}

pub(crate) struct WalkOperation {
    pub state: WalkState,
    locomotion: Locomotion,
    /// The index of its clips among the program's sets.
    set: usize,
    leaves: Leaves,
}

impl WalkOperation {
    pub fn new(locomotion: &Locomotion, declared: &mut Declarations) -> Self {
        let state = WalkState {
            steering: Steering::new(&mut declared.state),
            phases: declared.state.advance(Phases::default()),
            segments: locomotion.cycle.segments,
            ahead: locomotion.ways[0].angle,
        };
        declared.state.meaning.extend((state.segments as u32).to_le_bytes());
        Self {
            state,
            locomotion: locomotion.clone(),
            set: declared.clip_set(&locomotion.clips),
            leaves: Leaves::new(&mut declared.tables, &locomotion.rows()),
        }
    }

    /// The walking pose, after this frame's step if the pass takes one.
    pub fn record(&self, evaluation: &Evaluation) -> Entry {
        let advancing = evaluation.pass.advances();
        let course = match advancing {
            true => self.state.steering.advance(self.state.ahead),
            false => self.state.steering.course(),
        };
        let growth = state::growth();
        let velocity = course.rotation.inverse().rotate(course.velocity).scaled(1.0 / growth);
        let (playheads, stride) =
            self.locomotion.playheads(&self.state, self.leaves, velocity, advancing);
        let tagged = Vec::from_iter(playheads.into_iter().map(|own| (own, 0.0.into())));
        let playheads = compact(&tagged).into_iter().map(|(own, _)| own).collect();
        let mut entry = evaluation.blend(self.set, playheads);
        if !self.locomotion.has_idle {
            // A gait that is averaged to stand has each foot only half in stance.
            entry.pose.stance = entry.pose.stance + Value::splat(1.0).scaled(1.0 - stride);
        }
        entry
    }
}

impl Locomotion {
    fn idle(&self) -> Option<&Clip> {
        self.clips().last().filter(|_| self.has_idle)
    }

    fn rows(&self) -> Vec<LeafRecord> {
        let gaits = &self.clips()[..self.clips().len() - usize::from(self.has_idle)];
        let row = |(place, clip): (usize, &Clip)| LeafRecord {
            clip: Some(place),
            duration: clip.duration(),
            source: 0,
            timing: Some(self.cycle.timing(&Markers::of(clip, None))),
        };
        gaits.iter().enumerate().map(row).collect()
    }

    /// What plays at a velocity in model space, and the gaits' share of it.
    fn playheads(
        &self,
        walk: &WalkState,
        leaves: Leaves,
        velocity: Vector,
        advancing: bool,
    ) -> (Vec<Playhead>, Scalar) {
        let (gaits, pace) = self.choose(velocity);
        let (rate, stride) = rate_and_stride(pace.abs().at_most(TOP_RATE));
        let total = gaits.iter().fold(Scalar::from(1e-30), |sum, &(_, weight)| sum + weight);
        let leaf = |&(row, weight): &(Scalar, Scalar)| leaves.leaf(row, weight * (stride / total));
        let gaits = Vec::from_iter(gaits.iter().map(leaf));

        let (zero, one) = (Scalar::from(0.0), Scalar::from(1.0));
        let PhasesInLanes { gait: phase, idle: idle_phase } = walk.phases.load();
        let [mut synced, mut idle] = [phase, idle_phase].map(|at| Playhead::at(zero, at, one));
        let idle_seconds = self.idle().map_or(0.0, Clip::duration);
        if advancing {
            let count = Scalar::from(walk.segments as f32);
            let seconds = state::seconds() * pace.if_less(0.0, -rate, rate);
            let step = phase_step(phase, seconds, &blended_lengths(&gaits), count);
            synced = Clock::looping(phase, count).advance(step, zero, one).1;
            let step = state::seconds() / idle_seconds;
            idle = Clock::looping(idle_phase, one).advance(step, zero, one).1;
            walk.phases.save(PhasesInLanes { gait: synced.time, idle: idle.time });
        }

        let mut playheads =
            Vec::from_iter(gaits.iter().map(|gait| gait.playhead(&synced, &synced, one)));
        if self.has_idle {
            playheads.push(Playhead {
                clip: (self.clips().len() as f32 - 1.0).into(),
                weight: 1.0 - stride,
                time: idle.time * idle_seconds,
                previous: idle.previous * idle_seconds,
                ..idle
            });
        } else {
            // The mean of a step with each foot in front has both under the body.
            let slowest = leaves.leaf(zero, (1.0 - stride) * 0.5);
            let step = if self.cycle.pattern.len() > 1 { self.cycle.pattern.len() } else { 1 };
            let held = [0.0, step as f32 / 2.0].map(|phase| Playhead::at(zero, phase.into(), one));
            playheads.extend(held.map(|held| slowest.playhead(&held, &held, one)));
        }
        (playheads, stride)
    }

    /// Rows with their weights, and how many times their own speed they must make.
    fn choose(&self, velocity: Vector) -> (Vec<(Scalar, Scalar)>, Scalar) {
        let ([x, _, z], speed) = (velocity.split(), velocity.length());
        if let [only] = &self.ways[..] {
            let along = velocity.dot([only.angle.sin(), 0.0, only.angle.cos()].into());
            let GaitPair { lower, weights, speed } = GaitPair::around(&only.speeds, along.abs());
            return (vec![(lower, weights[0]), (lower + 1.0, weights[1])], along / speed);
        }
        let describe = |way: &Way| {
            let GaitPair { lower, weights: [slow, fast], speed } =
                GaitPair::around(&way.speeds, speed);
            Value::join([lower + way.first as f32, slow, fast, speed])
        };
        let sector = |index: usize| {
            let (from, to) = (&self.ways[index], &self.ways[(index + 1) % self.ways.len()]);
            [describe(from), describe(to), resolver(from.angle, to.angle).into()]
        };
        let round = x.atan2(z) - self.ways[0].angle;
        let round = round - (round / TAU).floor() * TAU;
        let [from, to, resolver] = (1..self.ways.len()).fold(sector(0), |found, index| {
            let start = (self.ways[index].angle - self.ways[0].angle).rem_euclid(TAU);
            let next = sector(index);
            [0, 1, 2].map(|part| round.if_less(start, found[part], next[part]))
        });
        let (mut gaits, mut pace) = (Vec::new(), Scalar::from(0.0));
        for (side, way) in [from, to].into_iter().enumerate() {
            let ([lower, slow, fast, speed], [per_x, per_z]) =
                (way.split(), resolver.slice::<2>(2 * side).split());
            let share = x.mul_add(per_x, z * per_z).at_least(0.0) / speed;
            gaits.extend([(lower, slow * share), (lower + 1.0, fast * share)]);
            pace = pace + share;
        }
        (gaits, pace)
    }
}

/// The matrix, by rows, that takes (x, z) to the speeds along two directions.
fn resolver(from: f32, to: f32) -> Quad {
    let gap = (to - from).rem_euclid(TAU);
    // So far apart, each direction just takes the part of the velocity along it.
    if gap > WIDEST_BLEND {
        return [from.sin(), from.cos(), to.sin(), to.cos()];
    }
    // It is the inverse of the matrix whose columns are the two directions.
    [-to.cos(), to.sin(), from.cos(), -from.sin()].map(|entry| entry / gap.sin())
}
