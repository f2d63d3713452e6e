//! Finds when each ankle and toe is planted.
//!
//! Height alone cannot tell: a shuffling foot swings a centimetre over the floor, and a captured
//! floor is not level. So a point is planted when it is low for that part of the clip and also
//! keeps pace with the ground.

use super::landmarks::Landmarks;
use super::seam::is_closed;
use super::trace::{Trace, TraceSpace, around, ground_median, lowest_height, runs};
use crate::Clip;
use crate::math::{Vec3, flat};
use std::ops::Range;
use throng_formats::{Cue, Rig};

/// The default sync markers: the start of the left and of the right foot's stance.
pub const FOOT_DOWN: [&str; 2] = ["left_foot_down", "right_foot_down"];

/// Seconds either way in which a point's floor is looked for; a slow step fits in.
const FLOOR_WINDOW: f64 = 0.6;
/// Seconds either way over which a velocity is taken, against the jitter of a capture.
const VELOCITY_WINDOW: f64 = 1.0 / 60.0;
/// The slip of a planted point under a body at rest, in m/s for a usual adult.
const REST_SLIP: f64 = 0.1;
/// Further slip as a share of the body's speed. A swinging foot goes at twice that speed or more.
const PACE_SLIP: f64 = 0.5;
/// A break in a stance is noise if it lasts fewer seconds than this.
const SHORTEST_BREAK: f64 = 0.06;
/// A stance is noise if it lasts fewer seconds than this. Even a sprinter's is longer.
const SHORTEST_STANCE: f64 = 0.02;
/// A move under this share of the same foot's move before or after it is a slip, not a step.
const SHORTEST_STEP: f64 = 0.35;
/// Seconds of slipping through which a foot stays planted.
const LONGEST_SLIP: f64 = 0.25;
/// Seconds either way over which the body's velocity is taken, which evens out the surge of a step.
const BODY_WINDOW: f64 = 0.25;
/// How far a foot must move for a step, in stance bands. A shorter move is a roll or a twitch.
const LEAST_STEP: f64 = 2.0;
/// How far a point's floor may be above its foot's, in stance bands. Beyond it a heel stays raised.
const RAISED_HEEL: f64 = 2.0;
/// How far a foot's floor may be above the clip's, in stance bands. Beyond it the foot is held up.
const RAISED_FOOT: f64 = 4.0;
/// How high the lowest point of a clip may be, in stance bands. Beyond it the body is in the air.
const AIRBORNE: f64 = 8.0;
/// The m/s of a usual adult from which a foot that stops over a level floor must be on it.
const BRISK: f64 = 1.5;
/// The share of the body's speed under which such a foot has stopped.
const STOPPED: f64 = 0.2;

/// Sets a clip's stance flags and, if it has no markers, adds [`FOOT_DOWN`] at each footfall.
pub fn mark_stance(rig: &Rig, clip: &mut Clip) {
    if let Some(stances) = Stances::find(rig, clip) {
        mark(&stances, clip);
    }
}

/// [`mark_stance`] for a clip whose floor has been [levelled](super::level_floor). It also finds the
/// brief stances of a run in a noisy capture, whose feet do not always come down to the same height.
pub fn mark_levelled_stance(rig: &Rig, clip: &mut Clip) {
    if let Some(stances) = Stances::find_over(rig, clip, true) {
        mark(&stances, clip);
    }
}

fn mark(stances: &Stances, clip: &mut Clip) {
    clip.stance = Some(stances.timeline().flags(clip.poses.len()));
    if clip.info.markers.is_empty() {
        let duration = clip.info.duration;
        for (side, name) in FOOT_DOWN.into_iter().enumerate() {
            let cue = |time: f64| Cue { name: name.to_owned(), time: (time as f32).min(duration) };
            clip.info.markers.extend(stances.footfalls(side).into_iter().map(cue));
        }
        clip.info.markers.sort_by(|a, b| a.time.total_cmp(&b.time));
    }
}

/// A foot's time in the air during a step. In a cycle its samples may count on past the last.
pub(super) struct FootSwing {
    pub side: usize,
    pub samples: Range<usize>,
}

/// When each ankle and toe is planted, sample by sample.
pub(super) struct StanceTimeline {
    /// Each point's place among a frame's flags, with its samples.
    planted: Vec<(usize, Vec<bool>)>,
    cyclic: bool,
}

impl StanceTimeline {
    /// The flags of each of a clip's frames. A stance that falls between frames takes the nearest.
    pub fn flags(&self, frames: usize) -> Vec<[f32; 4]> {
        let mut flags = vec![[0.0; 4]; frames];
        for &(slot, ref planted) in &self.planted {
            let per_frame = (planted.len() - 1) as f64 / (frames - 1).max(1) as f64;
            for (frame, flags) in flags.iter_mut().enumerate() {
                let sample = (frame as f64 * per_frame).round() as usize;
                flags[slot] = f32::from(planted[sample]);
            }
            for run in runs(planted, true) {
                let middle = (run.start + run.end - 1) as f64 / 2.0;
                flags[((middle / per_frame).round() as usize).min(frames - 1)][slot] = 1.0;
            }
            if self.cyclic {
                let either = flags[0][slot].max(flags[frames - 1][slot]);
                (flags[0][slot], flags[frames - 1][slot]) = (either, either);
            }
        }
        flags
    }
}

/// The same, with the paths that it was found from.
pub(super) struct Stances {
    landmarks: Landmarks,
    trace: Trace,
    /// The velocity of the ground, which moves under a gait that is played in place.
    ground: Vec3,
    /// Whether the last sample is the first one again.
    cyclic: bool,
    planted: Vec<Vec<bool>>,
}

impl Stances {
    pub fn find(rig: &Rig, clip: &Clip) -> Option<Self> {
        Self::find_over(rig, clip, false)
    }

    fn find_over(rig: &Rig, clip: &Clip, level_floor: bool) -> Option<Self> {
        let landmarks = Landmarks::of(rig).filter(|_| clip.info.additive.is_none())?;
        let trace = Trace::new(rig, &landmarks, clip, TraceSpace::World);
        let cyclic = trace.hips.len() > 1 && is_closed(rig, clip);
        let mut low = low_samples(&landmarks, &trace, cyclic);
        let paces: Vec<_> =
            trace.points.iter().map(|path| velocities(&trace, path, VELOCITY_WINDOW)).collect();
        let samples = paces.iter().flatten().zip(low.iter().flatten());
        let low_paces: Vec<_> = samples.filter(|(_, low)| **low).map(|(pace, _)| *pace).collect();
        let ground = ground_median(&low_paces);
        let body = velocities(&trace, &trace.hips, BODY_WINDOW);
        if level_floor {
            for ((low, pace), path) in low.iter_mut().zip(&paces).zip(&trace.points) {
                for (at, low) in low.iter_mut().enumerate() {
                    let speed = (body[at] - ground).mag();
                    *low |= speed > BRISK * landmarks.size()
                        && (pace[at] - ground).mag() < STOPPED * speed
                        && path[at].y < RAISED_FOOT * landmarks.stance_band();
                }
            }
        }
        let planted = paces.iter().zip(&low).map(|(pace, low)| {
            let keeps_pace = |at: usize| {
                let slip = REST_SLIP * landmarks.size() + PACE_SLIP * (body[at] - ground).mag();
                (pace[at] - ground).mag() <= slip
            };
            let mut flags: Vec<_> = (0..low.len()).map(|at| low[at] && keeps_pace(at)).collect();
            erase_short(&mut flags, false, trace.samples_in(SHORTEST_BREAK), cyclic);
            erase_short(&mut flags, true, trace.samples_in(SHORTEST_STANCE), cyclic);
            flags
        });
        let planted = planted.collect();
        let mut stances = Self { landmarks, trace, ground, cyclic, planted };
        stances.bridge_slips(&low);
        Some(stances)
    }

    /// When each point is planted, without the paths, which are large for a long clip.
    pub fn timeline(&self) -> StanceTimeline {
        let slots = self.landmarks.points.iter().map(|point| point.slot);
        StanceTimeline { planted: slots.zip(self.planted.clone()).collect(), cyclic: self.cyclic }
    }

    /// The velocity of the ground, which moves under a gait that is played in place.
    pub fn ground(&self) -> Vec3 {
        self.ground
    }

    /// The times at which a foot comes down after a step.
    pub fn footfalls(&self, side: usize) -> Vec<f64> {
        self.steps(side).map(|span| self.seconds(span.end % self.count())).collect()
    }

    /// The swings of both feet in the order of their footfalls. A cycle's first two come again a
    /// lap later, so that each of its footfalls starts a stride.
    pub fn swings(&self) -> Vec<FootSwing> {
        let lap = |side: usize, laps: usize| {
            let shift = laps * self.count();
            let shifted = self.steps(side).map(move |span| span.start + shift..span.end + shift);
            shifted.map(move |samples| FootSwing { side, samples })
        };
        let mut swings = Vec::from_iter(lap(0, 0).chain(lap(1, 0)));
        let wanted = swings.len() + 2;
        if self.cyclic {
            swings.extend(lap(0, 1).chain(lap(1, 1)));
        }
        swings.sort_by_key(|swing| swing.samples.end);
        swings.truncate(wanted);
        swings
    }

    /// The times in a swing at which the other foot is planted.
    pub fn supported(&self, swing: &FootSwing) -> impl Iterator<Item = f64> {
        let other = self.foot(1 - swing.side);
        let samples = swing.samples.clone().map(|at| at % self.count());
        let held = samples.filter(move |&at| other.iter().any(|&point| self.planted[point][at]));
        held.map(|at| self.seconds(at))
    }

    /// How far the hips get over the ground during some samples.
    pub fn travel(&self, samples: Range<usize>) -> f64 {
        let (hips, drift) = (&self.trace.hips, self.ground * self.trace.step);
        let moves = samples.map(|at| at % self.count()).map(|at| hips[at + 1] - hips[at] - drift);
        flat(moves.sum::<Vec3>()).mag()
    }

    /// The length of this many samples.
    pub fn seconds(&self, samples: usize) -> f64 {
        samples as f64 * self.trace.step
    }

    /// The spans in which a foot takes a step that it finishes.
    fn steps(&self, side: usize) -> impl Iterator<Item = Range<usize>> {
        let steps = self.breaks(side).into_iter().filter(|(_, is_step)| *is_step);
        steps.map(|(span, _)| span).filter(|span| self.cyclic || span.end < self.count())
    }

    /// The number of samples, less a cycle's repeated one.
    fn count(&self) -> usize {
        self.trace.hips.len() - usize::from(self.cyclic)
    }

    fn foot(&self, side: usize) -> Vec<usize> {
        (0..self.planted.len())
            .filter(|&point| self.landmarks.points[point].side() == side)
            .collect()
    }

    /// The spans in which no point of a foot is planted, each with whether it is a step rather
    /// than a roll, a twitch or a slip within a stance.
    fn breaks(&self, side: usize) -> Vec<(Range<usize>, bool)> {
        let foot = self.foot(side);
        let count = self.count();
        let is_down = |at: usize| foot.iter().any(|&point| self.planted[point][at]);
        let mut spans = spans(&(0..count).map(is_down).collect::<Vec<_>>(), false, self.cyclic);
        spans.retain(|span| span.len() < count);
        let length = |span: &Range<usize>| {
            let reaches = foot.iter().map(|&point| self.excursion(point, span));
            let lasts = span.len() as f64 * self.trace.step >= SHORTEST_BREAK;
            if lasts { reaches.fold(f64::INFINITY, f64::min) } else { 0.0 }
        };
        let lengths: Vec<f64> = spans.iter().map(length).collect();
        let is_step = |index: usize| {
            let total = spans.len();
            // The neighbours are counted one lap on, so that those past either end can be told.
            let beside = [index + total - 1, index + total + 1].into_iter();
            let beside = beside.filter(|at| self.cyclic || at / total == 1);
            let longest = beside.map(|at| lengths[at % total]).fold(0.0, f64::max);
            lengths[index]
                > (LEAST_STEP * self.landmarks.stance_band()).max(SHORTEST_STEP * longest)
        };
        (0..spans.len()).map(|index| (spans[index].clone(), is_step(index))).collect()
    }

    /// The farthest that a point gets, over the ground, from where a span began.
    fn excursion(&self, point: usize, span: &Range<usize>) -> f64 {
        let path = &self.trace.points[point];
        let count = self.count();
        let mut moved = Vec3::zero();
        let steps = span.clone().map(|at| at % count).filter(|at| at + 1 < path.len());
        let distances = steps.map(|at| {
            moved += path[at + 1] - path[at] - self.ground * self.trace.step;
            moved.mag()
        });
        distances.fold(0.0, f64::max)
    }

    /// Keeps a foot planted through the brief slips of a stance that was keyed at an uneven pace.
    fn bridge_slips(&mut self, low: &[Vec<bool>]) {
        let count = self.count();
        let longest = self.trace.samples_in(LONGEST_SLIP);
        for side in 0..2 {
            let mut slips = self.breaks(side);
            slips.retain(|(span, is_step)| !is_step && span.len() <= longest);
            slips.retain(|(span, _)| self.cyclic || (span.start > 0 && span.end < count));
            for point in self.foot(side) {
                for at in slips.iter().flat_map(|(span, _)| span.clone()) {
                    self.planted[point][at % count] = low[point][at % count];
                }
                if self.cyclic {
                    self.planted[point][count] = self.planted[point][0];
                }
            }
        }
    }
}

/// For each point and sample, whether it is at the floor.
fn low_samples(landmarks: &Landmarks, trace: &Trace, cyclic: bool) -> Vec<Vec<bool>> {
    let band = landmarks.stance_band();
    let reach = trace.samples_in(FLOOR_WINDOW);
    // What sinks under the floor is on it, so a floor is never taken to be under 0.
    let floors_of = |path: &Vec<Vec3>| -> Vec<f64> {
        let heights: Vec<_> = path.iter().map(|position| position.y.max(0.0)).collect();
        let floor = |at| around(&heights, at, reach, cyclic).fold(f64::INFINITY, f64::min);
        (0..heights.len()).map(floor).collect()
    };
    let floors: Vec<_> = trace.points.iter().map(floors_of).collect();
    let lowest = trace.points.iter().map(|path| lowest_height(path)).fold(f64::INFINITY, f64::min);
    let is_low = |point: usize, at: usize| {
        let side = landmarks.points[point].side();
        let foot = landmarks.points.iter().zip(&floors).filter(|(other, _)| other.side() == side);
        let foot_floor = foot.map(|(_, floors)| floors[at]).fold(f64::INFINITY, f64::min);
        // A heel that stays raised, a foot that is held up and a body in the air have lowest
        // heights too, but those are not the floor.
        trace.points[point][at].y <= floors[point][at] + band
            && floors[point][at] <= foot_floor + RAISED_HEEL * band
            && foot_floor <= lowest.max(0.0) + RAISED_FOOT * band
            && lowest <= AIRBORNE * band
    };
    let row = |point| (0..trace.hips.len()).map(|at| is_low(point, at)).collect();
    (0..floors.len()).map(row).collect()
}

fn velocities(trace: &Trace, path: &[Vec3], window: f64) -> Vec<Vec3> {
    let reach = trace.samples_in(window);
    let velocity = |at: usize| {
        let (from, to) = (at.saturating_sub(reach), (at + reach).min(path.len() - 1));
        let seconds = (to - from) as f64 * trace.step;
        if seconds > 0.0 { flat(path[to] - path[from]) / seconds } else { Vec3::zero() }
    };
    (0..path.len()).map(velocity).collect()
}

/// The runs of one value. In a cycle, one that crosses the seam ends past the last index.
fn spans(flags: &[bool], value: bool, cyclic: bool) -> Vec<Range<usize>> {
    let mut spans = runs(flags, value);
    if cyclic && spans.len() > 1 && flags[0] == value && flags[flags.len() - 1] == value {
        let first = spans.remove(0);
        let last = spans.len() - 1;
        spans[last].end += first.len();
    }
    spans
}

/// Flips the runs of `value` that have fewer than `shortest` samples. One at either end of a clip
/// that is no cycle is kept, since it may have been cut short.
fn erase_short(flags: &mut [bool], value: bool, shortest: usize, cyclic: bool) {
    let count = flags.len() - usize::from(cyclic);
    for span in spans(&flags[..count], value, cyclic) {
        let is_cut = !cyclic && (span.start == 0 || span.end == count);
        if span.len() < shortest.min(count) && !is_cut {
            span.for_each(|at| flags[at % count] = !value);
        }
    }
    if cyclic {
        flags[count] = flags[0];
    }
}
