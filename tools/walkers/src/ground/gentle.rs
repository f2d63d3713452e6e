//! Makes floors and ramps from the parts of a path that are not steep.

use super::plane::follow;
use super::surface::Surface;
use super::trail::{TrailMark, median};
use throng_asset::math::Vec3;

/// Ground keeps within these metres of a path that has no jitter.
const TOLERANCE: f64 = 0.01;
/// With jitter, it keeps within this many times a mark's usual miss from its neighbours' line. That
/// is about five standard deviations, which jitter alone does not reach.
const MISSES: f64 = 6.0;
/// The most metres that are put down to jitter, since a rise of more is a step.
const MOST_JITTER: f64 = 0.1;
/// A longer part is halved before its corners are looked for, which bounds the time that takes.
const MOST_MARKS: usize = 2000;

/// The metres within which heights along these parts of a path mean the same.
pub(super) fn tolerance<'a>(parts: impl Iterator<Item = &'a [TrailMark]>) -> f64 {
    let threes = parts.flat_map(|marks| marks.windows(3));
    let misses = threes.map(|three| off_line(&three[1], &three[0], &three[2]));
    // The zero gives the median a value when there are no others.
    (MISSES * median(misses.chain([0.0]))).clamp(TOLERANCE, MOST_JITTER)
}

/// How far a mark is over or under the even slope between two others.
fn off_line(mark: &TrailMark, from: &TrailMark, to: &TrailMark) -> f64 {
    let share = (mark.distance - from.distance) / (to.distance - from.distance).max(1e-9);
    (mark.place.y - from.place.y - (to.place.y - from.place.y) * share).abs()
}

/// The marks at which the slope changes, and both ends, by Douglas and Peucker's method.
fn corners(marks: &[TrailMark], tolerance: f64) -> Vec<usize> {
    let mut corners = vec![0];
    let mut waiting = vec![marks.len() - 1];
    while let (Some(&from), Some(&to)) = (corners.last(), waiting.last()) {
        if to - from > MOST_MARKS {
            waiting.push(from.midpoint(to));
            continue;
        }
        let misses = (from + 1..to).map(|at| (at, off_line(&marks[at], &marks[from], &marks[to])));
        match misses.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, miss)) if miss > tolerance => waiting.push(at),
            _ => corners.extend(waiting.pop()),
        }
    }
    corners
}

/// The heights at both ends of the line of least squares, and whether it is as good as level.
fn line(marks: &[TrailMark], tolerance: f64) -> ([f64; 2], bool) {
    let mean =
        |of: &dyn Fn(&TrailMark) -> f64| marks.iter().map(of).sum::<f64>() / marks.len() as f64;
    let (middle, height) = (mean(&|mark| mark.distance), mean(&|mark| mark.place.y));
    let spread = mean(&|mark| (mark.distance - middle).powi(2)).max(1e-9);
    let slope = mean(&|mark| (mark.distance - middle) * (mark.place.y - height)) / spread;
    let ends = [0, marks.len() - 1].map(|at| height + slope * (marks[at].distance - middle));
    if (ends[1] - ends[0]).abs() <= tolerance {
        return ([median(marks.iter().map(|mark| mark.place.y)); 2], true);
    }
    (ends, false)
}

/// The height of each mark without jitter. Floors come out exactly level.
pub(super) fn even_heights(marks: &[TrailMark], tolerance: f64) -> Vec<f64> {
    let mut parts = Vec::<(usize, usize, [f64; 2], bool)>::new();
    for pair in corners(marks, tolerance).windows(2) {
        let (ends, is_level) = line(&marks[pair[0]..=pair[1]], tolerance);
        match parts.last_mut() {
            // Jitter can put a corner into a floor. The longer side knows its height better.
            Some((from, to, level, true))
                if is_level && (ends[0] - level[0]).abs() <= tolerance =>
            {
                if pair[1] - pair[0] > *to - *from {
                    *level = ends;
                }
                *to = pair[1];
            }
            _ => parts.push((pair[0], pair[1], ends, is_level)),
        }
    }
    let mut heights = vec![0.0; marks.len()];
    for (index, &(from, to, ends, is_level)) in parts.iter().enumerate() {
        // A ramp meets a floor at the floor's height, and another ramp halfway.
        let meeting =
            |end: usize, neighbour: Option<usize>| match neighbour.and_then(|at| parts.get(at)) {
                Some((.., other, true)) if !is_level => other[0],
                Some((.., other, false)) if !is_level => ends[end].midpoint(other[1 - end]),
                _ => ends[end],
            };
        let (start, end) = (meeting(0, index.checked_sub(1)), meeting(1, Some(index + 1)));
        let length = (marks[to].distance - marks[from].distance).max(1e-9);
        for at in from..=to {
            let share = (marks[at].distance - marks[from].distance) / length;
            heights[at] = if at == to { end } else { start + (end - start) * share };
        }
    }
    heights
}

/// The surface between each mark and the next, for marks that are at these heights.
pub(super) fn surfaces(marks: &[TrailMark], heights: &[f64]) -> Vec<Surface> {
    let places =
        Vec::from_iter(marks.iter().zip(heights).map(|(mark, &y)| Vec3 { y, ..mark.place }));
    let ways = Vec::from_iter(heights.windows(2).map(|pair| pair[1].partial_cmp(&pair[0])));
    let mut surfaces = Vec::new();
    for run in ways.chunk_by(|a, b| a == b) {
        let places = &places[surfaces.len()..=surfaces.len() + run.len()];
        let [start, end] = [places[0].y, places[run.len()].y];
        if start == end {
            surfaces.extend(run.iter().map(|_| Surface::level(start)));
            continue;
        }
        for (range, plane) in follow(places, TOLERANCE / 2.0) {
            let ramp = Surface { plane, low: start.min(end), high: start.max(end), riser: None };
            surfaces.extend(range.skip(1).map(|_| ramp));
        }
    }
    surfaces
}
