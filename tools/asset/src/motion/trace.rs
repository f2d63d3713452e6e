//! The paths of a figure's hips and feet through a clip, and ways to read such series.

use super::landmarks::Landmarks;
use super::root::root_at;
use crate::Clip;
use crate::math::{Vec3, median, model_pose};
use throng_formats::{MAX_FRAMES, Rig};

/// Samples a second. At 30, a sprint's foot is down for only three steps.
const RATE: f64 = 120.0;
/// The most samples for each frame of a long clip, which keeps the full rate down to 10 frames a
/// second. A few rows that are hours apart must not cost more than their frames do.
const SAMPLES_PER_FRAME: usize = 12;
/// A clip may have this many samples however few its frames are. They last 10 s.
const ALWAYS_ALLOWED: usize = 1200;

/// Whether a trace follows the stored poses, or the poses carried along by the root track.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TraceSpace {
    Model,
    World,
}

/// The paths of a rig's landmarks, from a clip's first frame to its last.
pub(super) struct Trace {
    /// Seconds between samples; 0 if there is only one.
    pub step: f64,
    pub hips: Vec<Vec3>,
    /// A path for each ankle and toe. Heights are over the point's standing height.
    pub points: Vec<Vec<Vec3>>,
}

impl Trace {
    pub fn new(rig: &Rig, landmarks: &Landmarks, clip: &Clip, space: TraceSpace) -> Self {
        let duration = if clip.poses.len() > 1 { f64::from(clip.info.duration) } else { 0.0 };
        // A stored duration is rounded, which must not add a step.
        let steps = (duration * RATE - 1e-3).ceil() as usize;
        let steps =
            steps.min((SAMPLES_PER_FRAME * clip.poses.len()).clamp(ALWAYS_ALLOWED, MAX_FRAMES));
        let step = if steps == 0 { 0.0 } else { duration / steps as f64 };
        let mut trace =
            Self { step, hips: Vec::new(), points: vec![Vec::new(); landmarks.points.len()] };
        for time in (0..=steps).map(|index| index as f64 * step) {
            let placed = model_pose(&rig.skeleton, &clip.sample(time));
            let root =
                if space == TraceSpace::World { root_at(clip, time) } else { Default::default() };
            trace.hips.push(root.carry(placed[landmarks.hips].position()));
            for (path, point) in trace.points.iter_mut().zip(&landmarks.points) {
                let position = root.carry(placed[point.bone].position());
                path.push(position - Vec3::unit_y() * point.standing);
            }
        }
        trace
    }

    /// The number of samples nearest to a span of time; at least one.
    pub fn samples_in(&self, seconds: f64) -> usize {
        ((seconds / self.step).round() as usize).clamp(1, self.hips.len())
    }
}

pub(super) fn lowest_height(path: &[Vec3]) -> f64 {
    path.iter().map(|position| position.y).fold(f64::INFINITY, f64::min)
}

/// The median on each ground axis.
pub(super) fn ground_median(vectors: &[Vec3]) -> Vec3 {
    let on = |axis: usize| median(vectors.iter().map(|vector| vector[axis])).unwrap_or(0.0);
    Vec3::new(on(0), 0.0, on(2))
}

/// The values within `reach` of an index. A cycle, whose last value repeats its first, wraps.
pub(super) fn around(
    values: &[f64],
    index: usize,
    reach: usize,
    cyclic: bool,
) -> impl Iterator<Item = f64> {
    let last = values.len() as isize - 1;
    (index as isize - reach as isize..=(index + reach) as isize).map(move |at| {
        values[if cyclic && last > 0 { at.rem_euclid(last) } else { at.clamp(0, last) } as usize]
    })
}

/// The ranges over which flags have one value.
pub(super) fn runs(flags: &[bool], value: bool) -> Vec<std::ops::Range<usize>> {
    let mut start = 0;
    let ranges = flags.chunk_by(|a, b| a == b).map(|chunk| {
        start += chunk.len();
        start - chunk.len()..start
    });
    ranges.filter(|range| flags[range.start] == value).collect()
}
