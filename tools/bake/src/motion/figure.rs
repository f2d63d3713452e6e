//! The points of a standing rig that are measured, and their paths through a clip.

use super::root::root_at;
use crate::Clip;
use crate::math::{Placed, Vec3, model_pose};
use throng_formats::{MAX_FRAMES, Rig};

/// Samples a second. At 30, a sprint's foot is down for only three steps.
const RATE: f64 = 120.0;
/// The standing hips height, in metres, for which lengths are stated.
const USUAL_HIPS: f64 = 0.981;
/// How far over its lowest height a point still counts as down, for the usual hips height.
const STANCE_BAND: f64 = 0.02;

/// An ankle or a toe.
#[derive(Clone, Copy)]
pub(super) struct Point {
    /// Its place among a frame's stance flags.
    pub slot: usize,
    pub bone: usize,
    pub standing: f64,
}

impl Point {
    /// 0 for the left foot, 1 for the right.
    pub fn side(&self) -> usize {
        self.slot / 2
    }
}

/// The hips and feet of a rig with a standing reference.
pub(super) struct Figure {
    pub hips: usize,
    pub standing_hips: f64,
    /// Each foot's ankle, then its toe if it has one.
    pub points: Vec<Point>,
}

impl Figure {
    pub fn of(rig: &Rig) -> Option<Self> {
        let humanoid = &rig.humanoid;
        let standing = humanoid.standing.as_ref().filter(|standing| standing.hips > 0.0)?;
        let mut points = Vec::new();
        let roles = [["leftFoot", "leftToes"], ["rightFoot", "rightToes"]];
        for (side, [ankle, toe]) in roles.into_iter().enumerate() {
            let (bone, height) = (humanoid.bone(ankle)?, standing.ankles[side]);
            points.push(Point { slot: 2 * side, bone, standing: height.into() });
            if let (Some(bone), Some(heights)) = (humanoid.bone(toe), standing.toes) {
                points.push(Point { slot: 2 * side + 1, bone, standing: heights[side].into() });
            }
        }
        Some(Self { hips: humanoid.bone("hips")?, standing_hips: standing.hips.into(), points })
    }

    /// The factor on lengths that are stated for a usual adult.
    pub fn size(&self) -> f64 {
        self.standing_hips / USUAL_HIPS
    }

    pub fn stance_band(&self) -> f64 {
        STANCE_BAND * self.size()
    }

    /// The lower of a foot's points, with its height over its standing height.
    pub fn lowest(&self, side: usize, placed: &[Placed]) -> (Point, f64) {
        let height = |point: &Point| (*point, placed[point.bone].position().y - point.standing);
        let foot = self.points.iter().filter(|point| point.side() == side);
        foot.map(height).min_by(|a, b| a.1.total_cmp(&b.1)).expect("a foot has an ankle")
    }
}

/// The factor on lengths that are stated for a usual adult; 1 without a standing reference.
pub(super) fn size_of(rig: &Rig) -> f64 {
    Figure::of(rig).map_or(1.0, |figure| figure.size())
}

/// For the left and right foot, the lower of ankle and toe over its standing height, in metres.
pub fn foot_heights(rig: &Rig, clip: &Clip, time: f64) -> Option<[f64; 2]> {
    let (figure, placed) = (Figure::of(rig)?, model_pose(&rig.skeleton, &clip.sample(time)));
    Some([0, 1].map(|side| figure.lowest(side, &placed).1))
}

/// Whether a trace follows the stored poses, or the poses carried along by the root track.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Model,
    World,
}

/// The paths of a figure's hips and points, from a clip's first frame to its last.
pub(super) struct Trace {
    /// Seconds between samples; 0 if there is only one.
    pub step: f64,
    pub hips: Vec<Vec3>,
    /// A path for each of the figure's points. Heights are over the point's standing height.
    pub points: Vec<Vec<Vec3>>,
}

impl Trace {
    pub fn new(rig: &Rig, figure: &Figure, clip: &Clip, space: Space) -> Self {
        let duration = if clip.poses.len() > 1 { f64::from(clip.info.duration) } else { 0.0 };
        // A stored duration is rounded, which must not add a step.
        let steps = ((duration * RATE - 1e-3).ceil() as usize).min(MAX_FRAMES);
        let step = if steps == 0 { 0.0 } else { duration / steps as f64 };
        let mut trace =
            Self { step, hips: Vec::new(), points: vec![Vec::new(); figure.points.len()] };
        for time in (0..=steps).map(|index| index as f64 * step) {
            let placed = model_pose(&rig.skeleton, &clip.sample(time));
            let root = if space == Space::World { root_at(clip, time) } else { Default::default() };
            trace.hips.push(root.carry(placed[figure.hips].position()));
            for (path, point) in trace.points.iter_mut().zip(&figure.points) {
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

/// A vector without its height.
pub(super) fn flat(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}

pub(super) fn lowest_height(path: &[Vec3]) -> f64 {
    path.iter().map(|position| position.y).fold(f64::INFINITY, f64::min)
}

/// The median on each ground axis.
pub(super) fn ground_median(vectors: &[Vec3]) -> Vec3 {
    let median = |axis: usize| {
        let mut values: Vec<f64> = vectors.iter().map(|vector| vector[axis]).collect();
        values.sort_by(f64::total_cmp);
        let count = values.len();
        if count == 0 { 0.0 } else { (values[(count - 1) / 2] + values[count / 2]) / 2.0 }
    };
    Vec3::new(median(0), 0.0, median(2))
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
