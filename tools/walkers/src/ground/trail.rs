//! A path by distance rather than by time, so that standing and jitter add nothing to it.

use std::ops::Range;
use throng_asset::math::{Vec3, flat};

/// Samples within these metres of each other become one mark. It is less than a riser, and much
/// more than a tracker's jitter.
const SPACING: f64 = 0.15;

/// A time, and the place then.
pub(super) type Timed = (f64, Vec3);

/// A place on a path.
#[derive(Clone, Debug)]
pub(super) struct TrailMark {
    pub place: Vec3,
    /// The metres over the ground since the path began.
    pub distance: f64,
    /// The samples that it stands for.
    pub samples: Range<usize>,
}

/// The median; there must be a value.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    throng_asset::math::median(values).expect("there is a value")
}

/// The marks of a path that has a sample. There are at least two, which may be the same.
pub(super) fn marks(path: &[Timed]) -> Vec<TrailMark> {
    let mut marks = Vec::<TrailMark>::new();
    let mut start = 0;
    while let Some((_, first)) = path.get(start) {
        let near = path[start..].iter().take_while(|(_, place)| (*place - *first).mag() < SPACING);
        let samples = start..start + near.count().max(1);
        let middle = |axis| median(path[samples.clone()].iter().map(|(_, place)| place[axis]));
        let place = Vec3::from([0, 1, 2].map(middle));
        let distance =
            marks.last().map_or(0.0, |last| last.distance + flat(place - last.place).mag());
        start = samples.end;
        marks.push(TrailMark { place, distance, samples });
    }
    if let [only] = &marks[..] {
        marks.push(only.clone());
    }
    marks
}
