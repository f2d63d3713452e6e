//! Where an agent is between its samples.

use super::clock::TickClock;
use super::facing::steadied;
use crate::ground::{PathGround, Vicinity};
use std::ops::Range;
use throng_asset::math::{Vec3, flat, quantile};
use throng_trajectories::Sample;
use ultraviolet::DVec2;

/// A gap is long if it exceeds these seconds, and also this many of the agent's usual steps.
const LONG_GAP_SECONDS: f64 = 2.0;
const LONG_GAP_STEPS: f64 = 4.0;
/// A move is a jump, as at a periodic boundary, if it exceeds these metres and also a sprinter's
/// m/s.
const JUMP_METRES: f64 = 2.0;
const JUMP_SPEED: f64 = 12.0;
/// Tracked heads jitter and simulated steps have corners, so the path is averaged over times this
/// many seconds apart, with these weights. It looks as far ahead as back, and so does not lag.
const SMOOTHING_STEP: f64 = 0.07;
const SMOOTHING_WEIGHTS: [f64; 9] = [0.04, 0.08, 0.12, 0.16, 0.2, 0.16, 0.12, 0.08, 0.04];
/// The most that averaging moves anyone over the ground, in metres.
const MOST_SMOOTHING: f64 = 0.05;
/// Someone who enters at under these m/s is standing, so their velocity shows no direction.
const STANDING_SPEED: f64 = 0.3;
/// They face the first place on their path that is these metres away, which is more than a sway.
const FIRST_GOAL: f64 = 0.5;
/// The seconds over which the velocity of entry is taken, which evens out a tracker's jitter.
const ENTRY_SECONDS: f64 = 0.3;
/// A mean of unit directions that is shorter than this has cancelled out, and says nothing.
const LEAST_AGREEMENT: f64 = 0.25;
/// Further from zero than this many metres, single precision starts to show.
const NEAR: f64 = 2000.0;
/// The metres that a distant origin is rounded to, so that a user can read and type it.
const ORIGIN_GRID: f64 = 100.0;

/// A place near an agent's, which the formats of single precision measure everyone from.
pub(super) fn origin_near(place: Vec3) -> Vec3 {
    // Adding zero turns −0 into 0.
    let rounded = (place / ORIGIN_GRID).map(|cells| cells.round() * ORIGIN_GRID + 0.0);
    if flat(place).mag() > NEAR { rounded } else { Vec3::unit_y() * rounded.y }
}

/// Whether a move is too far and too fast to have been walked.
pub(super) fn is_jump(metres: f64, seconds: f64) -> bool {
    metres > JUMP_METRES.max(JUMP_SPEED * seconds)
}

/// A ground point of a trajectory in throng's space.
pub(super) fn on_ground([x, y]: [f64; 2]) -> Vec3 {
    Vec3::new(x, 0.0, -y)
}

/// Where a sample is in throng's space.
pub(super) fn in_space(sample: &Sample) -> Vec3 {
    on_ground(sample.position) + Vec3::unit_y() * sample.elevation
}

/// Samples that an agent walks through without leaving.
pub(super) struct Stretch<'a> {
    samples: &'a [Sample],
    /// For each sample, the way to face or zero; empty if the file has no orientations.
    facings: Vec<DVec2>,
    /// The ground that the path itself gives, once it has been laid.
    pub ground: Option<PathGround>,
    /// The ticks to animate.
    pub ticks: Range<i64>,
}

/// Where someone is, and the yaw that the file says they face.
pub(super) struct PathPoint {
    pub position: Vec3,
    pub heading: Option<f64>,
}

impl<'a> Stretch<'a> {
    /// Splits samples at jumps, and at gaps of more than `max_gap` seconds or else long ones.
    pub fn all(samples: &'a [Sample], max_gap: Option<f64>, clock: &TickClock) -> Vec<Self> {
        let max_gap =
            max_gap.unwrap_or_else(|| LONG_GAP_SECONDS.max(LONG_GAP_STEPS * usual_step(samples)));
        let goes_on = |from: &Sample, to: &Sample| {
            let metres = (in_space(to) - in_space(from)).mag();
            let seconds = to.time - from.time;
            seconds <= max_gap + 1e-6 && !is_jump(metres, seconds)
        };
        let mut free = i64::MIN;
        let stretch = |samples: &'a [Sample]| {
            let ticks = clock.ticks(samples[0].time, samples[samples.len() - 1].time);
            let start = ticks.start.max(free);
            free = ticks.end.max(free);
            Self { samples, facings: steadied(samples), ground: None, ticks: start..free }
        };
        samples.chunk_by(goes_on).map(stretch).collect()
    }

    /// Makes floors, ramps and stairs from the samples' elevations.
    pub fn lay_ground(&mut self) {
        let path =
            Vec::from_iter(self.samples.iter().map(|sample| (sample.time, in_space(sample))));
        self.ground = Some(PathGround::new(&path));
    }

    /// The laid ground around the agent at a time, when it is at this `height` in world space.
    pub fn vicinity(&self, time: f64, height: f64) -> Option<Vicinity<'_>> {
        self.ground.as_ref().map(|ground| ground.vicinity(time, height))
    }

    /// A whole number of metres near the start, from which single precision is exact enough.
    pub fn origin(&self) -> Vec3 {
        in_space(&self.samples[0]).map(f64::round)
    }

    /// The place at a time, measured from [`Self::origin`].
    pub fn place(&self, time: f64) -> PathPoint {
        let mut mean = Vec3::zero();
        let mut facing = Vec3::zero();
        let middle = (SMOOTHING_WEIGHTS.len() / 2) as f64;
        for (index, weight) in SMOOTHING_WEIGHTS.into_iter().enumerate() {
            let (position, direction) =
                self.extended(time + (index as f64 - middle) * SMOOTHING_STEP);
            mean += position * weight;
            facing += direction * weight;
        }
        let exact = self.between(time).0;
        let shift = flat(mean - exact) / MOST_SMOOTHING;
        // A small shift is kept whole, and a large one eases towards the limit without a corner.
        let position = exact + shift * (MOST_SMOOTHING / (1.0 + shift.mag_sq()).sqrt());
        PathPoint {
            // The height has no limit, so that a kerb is climbed gradually.
            position: Vec3 { y: mean.y, ..position },
            heading: (facing.mag() > LEAST_AGREEMENT).then(|| facing.x.atan2(facing.z)),
        }
    }

    /// The position at a time that may be past the end, where the path goes on as its own reflection.
    /// Someone who walks out of the tracked area does not stop at its edge.
    pub fn ahead(&self, time: f64) -> Vec3 {
        let [start, end] = self.span();
        match time <= end {
            true => self.place(time).position,
            false => {
                self.place(end).position * 2.0 - self.place((2.0 * end - time).max(start)).position
            }
        }
    }

    /// The velocity with which the agent enters, and the yaw that it faces then.
    pub fn entry(&self) -> (Vec3, f64) {
        let [start, end] = self.span();
        let seconds = (end - start).min(ENTRY_SECONDS);
        let (first, later) = (self.place(start), self.place(start + seconds));
        let velocity = flat(later.position - first.position) / seconds.max(1e-3);
        let home = on_ground(self.samples[0].position);
        let mut ways = self.samples.iter().map(|sample| on_ground(sample.position) - home);
        let way = match velocity.mag() < STANDING_SPEED {
            true => ways.find(|way| way.mag() > FIRST_GOAL).unwrap_or(Vec3::unit_z()),
            false => velocity,
        };
        (velocity, first.heading.unwrap_or(way.x.atan2(way.z)))
    }

    fn span(&self) -> [f64; 2] {
        [self.samples[0].time, self.samples[self.samples.len() - 1].time]
    }

    /// As [`Self::between`], but past either end the path goes on as its own reflection, so that
    /// averaging does not slow anyone down there.
    fn extended(&self, time: f64) -> (Vec3, Vec3) {
        let [start, end] = self.span();
        let inside = time.clamp(start, end);
        let (position, direction) = self.between(inside);
        if inside == time {
            return (position, direction);
        }
        (position * 2.0 - self.between(2.0 * inside - time).0, direction)
    }

    /// The position and the orientation, or zero, on the line between two samples.
    fn between(&self, time: f64) -> (Vec3, Vec3) {
        let next = self.samples.partition_point(|sample| sample.time <= time);
        let ends = [next.max(1) - 1, next.min(self.samples.len() - 1)];
        let [from, to] = ends.map(|at| &self.samples[at]);
        let share =
            if to.time > from.time { (time - from.time) / (to.time - from.time) } else { 0.0 };
        let blend = |from: Vec3, to: Vec3| from + (to - from) * share;
        let [first, second] =
            ends.map(|at| on_ground(self.facings.get(at).copied().unwrap_or_default().into()));
        let facing = |own: Vec3, other: Vec3| if own == Vec3::zero() { other } else { own };
        let origin = self.origin();
        let [start, end] = ends.map(|at| {
            let place = in_space(&self.samples[at]);
            let y = self.ground.as_ref().map_or(place.y, |ground| ground.heights()[at]);
            Vec3 { y, ..place } - origin
        });
        (blend(start, end), blend(facing(first, second), facing(second, first)))
    }
}

/// The median of the seconds between samples.
fn usual_step(samples: &[Sample]) -> f64 {
    quantile(samples.windows(2).map(|pair| pair[1].time - pair[0].time), 0.5).unwrap_or(0.0)
}
