//! Makes stairs from a steep part of a path.

use super::climbs::STEEP;
use super::plane::{Incline, follow};
use super::surface::Surface;
use super::trail::{Timed, TrailMark, median};
use std::ops::RangeInclusive;
use throng_asset::math::{Vec3, flat};

/// The metres that a riser is made nearest to, as in most public buildings.
const USUAL_RISER: f64 = 0.17;
/// A change of z between two samples may be one of the file's own risers if it is of these metres.
const RISERS: RangeInclusive<f64> = 0.08..=0.3;
/// A file has its own treads if z stays within these metres for this share of the way up.
const TREAD_FLATNESS: f64 = 0.025;
const LEAST_TREAD_SHARE: f64 = 0.15;
/// And if its risers make up this share of the height.
const LEAST_RISER_SHARE: f64 = 0.85;
/// One straight flight keeps within these metres of the path. Otherwise the stairs turn.
const STRAIGHT: f64 = 0.03;

/// A steep part of a path.
pub(super) struct StairFlight<'a> {
    /// From the last mark on one level to the first on the other.
    pub marks: &'a [TrailMark],
    /// The whole path.
    pub path: &'a [Timed],
    /// The heights at which it starts and ends.
    pub levels: [f64; 2],
    /// For each of those, whether it is a floor. If not, the path starts, ends or turns back there.
    pub is_floor: [bool; 2],
    /// The metres within which two heights mean the same.
    pub tolerance: f64,
}

/// A place on the ramp through the middles of the treads, and the first sample at or after it.
type RampPoint = (usize, Vec3);

impl StairFlight<'_> {
    /// The surface between each mark and the next. Absent if it is a gentle slope after all.
    pub fn surfaces(&self) -> Option<Vec<Surface>> {
        let [start, end] = self.levels;
        let (low, high) = (start.min(end), start.max(end));
        if high - low < *RISERS.start() {
            return None;
        }
        let own = self.own_risers();
        let (points, [low, high, riser], tolerance) = match own {
            // Where a riser is between two samples is not known, which the planes must allow for.
            Some((points, risers)) => {
                (points, [low, high, (high - low) / risers], USUAL_RISER / 2.0)
            }
            None => (self.steep_points()?, self.usual_risers(low, high), STRAIGHT + self.tolerance),
        };
        let places = Vec::from_iter(points.iter().map(|&(_, place)| place));
        let planes = follow(&places, tolerance);
        let surface = |mark: &TrailMark| {
            let passed =
                planes.partition_point(|(range, _)| points[range.end - 1].0 < mark.samples.start);
            let plane = planes[passed.min(planes.len() - 1)].1;
            Surface { plane, low, high, riser: Some(riser) }
        };
        Some(self.marks[1..].iter().map(surface).collect())
    }

    /// The marks at both ends, at the heights of their levels.
    fn ends(&self) -> Vec<RampPoint> {
        let ends = [&self.marks[0], &self.marks[self.marks.len() - 1]].into_iter().zip(self.levels);
        ends.map(|(mark, y)| (mark.samples.start, Vec3 { y, ..mark.place })).collect()
    }

    /// The places of a smooth ramp, if it is steep. Its end marks are on the floors and may be well
    /// beyond it, so they count only where there are too few others.
    fn steep_points(&self) -> Option<Vec<RampPoint>> {
        let inner = &self.marks[1..self.marks.len() - 1];
        let points = match inner {
            [_, _, ..] => Vec::from_iter(inner.iter().map(|mark| (mark.samples.start, mark.place))),
            _ => self.ends(),
        };
        let places = Vec::from_iter(points.iter().map(|&(_, place)| place));
        let run: f64 = places.windows(2).map(|pair| flat(pair[1] - pair[0]).mag()).sum();
        let rise = (places[places.len() - 1].y - places[0].y).abs();
        // Someone who weaves up a flight goes further than it is long.
        let plane = Incline::fit(&places);
        let is_straight = plane.miss(&places) <= STRAIGHT + self.tolerance;
        (rise >= STEEP * run || is_straight && plane.gradient.mag() >= STEEP).then_some(points)
    }

    /// The bottom, the top and the riser. Between two floors the risers divide the height evenly.
    /// Otherwise the height is not known, and usual risers are counted from what is.
    fn usual_risers(&self, low: f64, high: f64) -> [f64; 3] {
        let floor = match self.is_floor {
            [true, true] => {
                return [low, high, (high - low) / ((high - low) / USUAL_RISER).round().max(1.0)];
            }
            [true, false] => self.levels[0],
            [false, true] => self.levels[1],
            [false, false] => 0.0,
        };
        let [under, over] = [low, high].map(|height| (height - floor) / USUAL_RISER);
        [floor + under.floor() * USUAL_RISER, floor + over.ceil() * USUAL_RISER, USUAL_RISER]
    }

    /// If the file's z goes in steps, the middle of each of its risers, and their number.
    fn own_risers(&self) -> Option<(Vec<RampPoint>, f64)> {
        let samples = self.marks[0].samples.start..self.marks[self.marks.len() - 1].samples.end;
        let change = |at: usize| self.path[at].1 - self.path[at - 1].1;
        let sign = (self.levels[1] - self.levels[0]).signum();
        let jumps =
            Vec::from_iter(samples.skip(1).filter(|&at| sign * change(at).y >= *RISERS.start()));
        let between = *jumps.first()?..=*jumps.last()?;
        let rises = jumps.iter().map(|&at| change(at).y.abs());
        let riser = median(rises.clone());
        let height = (self.levels[1] - self.levels[0]).abs();
        let run = |at: usize| flat(change(at)).mag();
        let treads = between.clone().filter(|&at| change(at).y.abs() <= TREAD_FLATNESS);
        let has_treads =
            treads.map(run).sum::<f64>() >= LEAST_TREAD_SHARE * between.map(run).sum::<f64>();
        if !RISERS.contains(&riser) || rises.sum::<f64>() < LEAST_RISER_SHARE * height {
            return None;
        }
        let middle = |&at: &usize| (at, self.path[at].1 - change(at) / 2.0);
        let points = match jumps[..] {
            // A kerb gets the way that it faces from the marks, which jitter less than samples.
            [at] => {
                let ends = self.ends();
                let shift = flat(middle(&at).1 - (ends[0].1 + ends[1].1) / 2.0);
                ends.into_iter().map(|(at, place)| (at, place + shift)).collect()
            }
            _ if has_treads => jumps.iter().map(middle).collect(),
            _ => return None,
        };
        Some((points, (height / riser).round().max(1.0)))
    }
}
