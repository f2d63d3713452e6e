//! The ground of one path, and the part of it that is near a person at one time.

use super::climbs::{Climb, SHORTEST_LANDING, climbs};
use super::flight::StairFlight;
use super::gentle;
use super::surface::{Footing, Surface};
use super::trail::{Timed, TrailMark, marks};
use std::ops::Range;
use throng_asset::math::{Vec3, flat};

/// The metres of path before and behind a person that count as near. It is well beyond where feet
/// are set, and too short to come round to another storey.
const NEAR: f64 = 2.5;
/// A climb is a lift if it is higher than these metres, and rises by more than the second for each
/// metre over the ground, which no stairs do.
const LOWEST_LIFT: f64 = 0.35;
const LIFT_SLOPE: f64 = 1.5;
/// A lift's floor goes with its rider for these seconds before and after the ride, which covers the
/// time over which their height is averaged.
const RIDE_MARGIN: f64 = 0.3;

/// A straight piece of a path, with the ground under it.
#[derive(Clone, Debug)]
pub(super) struct PathPiece {
    pub ends: [Vec3; 2],
    /// The metres of path at its ends.
    distances: [f64; 2],
    /// When it is entered and left.
    times: [f64; 2],
    /// An index into the path's surfaces.
    surface: usize,
    /// How many lifts come before it.
    rides: usize,
}

impl PathPiece {
    /// The square of a point's distance from it over the ground.
    pub fn gap_squared(&self, point: Vec3) -> f64 {
        let (span, offset) = (flat(self.ends[1] - self.ends[0]), flat(point - self.ends[0]));
        let share = (offset.dot(span) / span.mag_sq().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (offset - span * share).mag_sq()
    }
}

/// The floors, ramps, stairs and lifts that one path gives.
#[derive(Clone, Debug, Default)]
pub struct PathGround {
    ways: Vec<PathPiece>,
    surfaces: Vec<Surface>,
    /// The times of each ride in a lift.
    rides: Vec<Range<f64>>,
    heights: Vec<f64>,
}

/// The ground around a person at one time.
#[derive(Clone, Copy, Debug)]
pub struct Vicinity<'a> {
    /// None in a lift, and only one if all that are near have the same surface.
    ways: &'a [PathPiece],
    surfaces: &'a [Surface],
    /// The person's own height.
    height: f64,
}

impl Vicinity<'_> {
    /// The ground under a point, which is that of the nearest piece of path.
    pub fn footing(&self, point: Vec3) -> Footing {
        let gaps = self.ways.iter().map(|way| (way.gap_squared(point), way.surface));
        match gaps.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, surface)) => self.surfaces[surface].footing(point),
            None => Footing { height: self.height, normal: Vec3::unit_y() },
        }
    }
}

impl PathGround {
    /// The ground under at least one place, each with its time. Times must rise.
    pub fn new(path: &[(f64, Vec3)]) -> Self {
        let marks = marks(path);
        let climbs = climbs(&marks);
        let starts = [0].into_iter().chain(climbs.iter().map(|climb| climb.last));
        let ends = climbs.iter().map(|climb| climb.first).chain([marks.len() - 1]);
        let parts = Vec::from_iter(starts.zip(ends).map(|(start, end)| &marks[start..=end]));
        let tolerance = gentle::tolerance(parts.iter().copied());
        let heights =
            Vec::from_iter(parts.iter().map(|part| gentle::even_heights(part, tolerance)));
        // A short part between climbs is where someone turns on the stairs, or the path's end.
        let is_floor = |part: &[TrailMark]| {
            part[part.len() - 1].distance - part[0].distance >= SHORTEST_LANDING
        };
        let mut under = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            under.extend(gentle::surfaces(part, &heights[index]).into_iter().map(Some));
            let Some(&Climb { first, last, .. }) = climbs.get(index) else { break };
            under.extend(climb_surfaces(StairFlight {
                marks: &marks[first..=last],
                path,
                levels: [heights[index][part.len() - 1], heights[index + 1][0]],
                is_floor: [is_floor(part), is_floor(parts[index + 1])],
                tolerance,
            }));
        }
        Self::join(path, &marks, &under, tolerance)
    }

    /// Puts together the surfaces between marks, of which a lift has none.
    fn join(
        path: &[Timed],
        marks: &[TrailMark],
        under: &[Option<Surface>],
        tolerance: f64,
    ) -> Self {
        let mut ground = Self::default();
        let middle = |mark: &TrailMark| path[mark.samples.start.midpoint(mark.samples.end)].0;
        let mut first = 0;
        for run in under.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let (from, to) = (&marks[first], &marks[first + run.len()]);
            for (pair, surface) in marks[first..].windows(2).zip(run.iter().flatten()) {
                ground.add_way(
                    [&pair[0], &pair[1]],
                    [middle(&pair[0]), middle(&pair[1])],
                    *surface,
                );
            }
            if run[0].is_none() {
                // A path may start or end in a lift, which then has no other floor there.
                ground.add_landing(from, middle(from));
                let is_at =
                    |mark: &TrailMark, at: usize| (path[at].1.y - mark.place.y).abs() <= tolerance;
                let start =
                    from.samples.clone().rfind(|&at| is_at(from, at)).unwrap_or(from.samples.start);
                let end = to.samples.clone().find(|&at| is_at(to, at)).unwrap_or(to.samples.start);
                ground.rides.push(path[start].0..path[end].0);
                if first + run.len() == under.len() {
                    ground.add_landing(to, middle(to));
                }
            }
            first += run.len();
        }
        let height = |&(time, place): &Timed| match ground.ride_at(time, 0.0) {
            Ok(_) => place.y,
            Err(rides) => {
                ground.surfaces[ground.ways[ground.way_at(time, rides)].surface].ramp(place)
            }
        };
        ground.heights = path.iter().map(height).collect();
        ground
    }

    /// Gives a level floor to a mark at a lift, unless one has been laid since the last ride.
    fn add_landing(&mut self, mark: &TrailMark, time: f64) {
        if self.ways.last().is_none_or(|way| way.rides < self.rides.len()) {
            self.add_way([mark; 2], [time; 2], Surface::level(mark.place.y));
        }
    }

    fn add_way(&mut self, marks: [&TrailMark; 2], times: [f64; 2], surface: Surface) {
        if self.surfaces.last() != Some(&surface) {
            self.surfaces.push(surface);
        }
        self.ways.push(PathPiece {
            ends: marks.map(|mark| mark.place),
            distances: marks.map(|mark| mark.distance),
            times,
            surface: self.surfaces.len() - 1,
            rides: self.rides.len(),
        });
    }

    /// The height at each of the path's places, without jitter and with a smooth ramp for stairs.
    pub fn heights(&self) -> &[f64] {
        &self.heights
    }

    /// Each piece of the path, with its ground.
    pub(super) fn ways(&self) -> impl Iterator<Item = (&PathPiece, &Surface)> {
        self.ways.iter().map(|way| (way, &self.surfaces[way.surface]))
    }

    /// The ride that a time is within `margin` seconds of, or else how many are over by then.
    fn ride_at(&self, time: f64, margin: f64) -> Result<usize, usize> {
        let over = self.rides.partition_point(|ride| ride.end + margin <= time);
        match self.rides.get(over) {
            Some(ride) if ride.start - margin < time => Ok(over),
            _ => Err(over),
        }
    }

    /// The way that is being walked at a time after this many rides.
    fn way_at(&self, time: f64, rides: usize) -> usize {
        let first = self.ways.partition_point(|way| way.rides < rides);
        first
            + self.ways[first + 1..]
                .partition_point(|way| way.rides == rides && way.times[0] <= time)
    }

    /// The ground around the person at a time, when they are at this `height`.
    pub fn vicinity(&self, time: f64, height: f64) -> Vicinity<'_> {
        let surfaces = &self.surfaces;
        let Err(rides) = self.ride_at(time, RIDE_MARGIN) else {
            return Vicinity { ways: &[], surfaces, height };
        };
        let PathPiece { distances: [from, to], times: [start, end], .. } =
            self.ways[self.way_at(time, rides)];
        let share = ((time - start) / (end - start).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let distance = from + (to - from) * share;
        let first = self
            .ways
            .partition_point(|way| (way.rides, way.distances[1]) < (rides, distance - NEAR));
        let last = self
            .ways
            .partition_point(|way| (way.rides, way.distances[0]) <= (rides, distance + NEAR));
        let ways = &self.ways[first..last];
        let is_uniform = ways[0].surface == ways[ways.len() - 1].surface;
        Vicinity { ways: if is_uniform { &ways[..1] } else { ways }, surfaces, height }
    }
}

/// The surface between each of a climb's marks and the next, or none in a lift. The marks may start
/// and end with some that are on its floors.
fn climb_surfaces(climb: StairFlight) -> Vec<Option<Surface>> {
    let StairFlight { marks, levels, tolerance, .. } = climb;
    let is_on =
        |mark: &&TrailMark, end: usize| (mark.place.y - levels[end]).abs() <= tolerance / 2.0;
    let before = marks[1..marks.len() - 1].iter().take_while(|mark| is_on(mark, 0)).count();
    let after =
        marks[before + 1..marks.len() - 1].iter().rev().take_while(|mark| is_on(mark, 1)).count();
    let steep = &marks[before..marks.len() - after];
    let rise = (levels[1] - levels[0]).abs();
    let run = steep[steep.len() - 1].distance - steep[0].distance;
    let middle = if rise > LOWEST_LIFT && rise > LIFT_SLOPE * run {
        vec![None; steep.len() - 1]
    } else {
        let surfaces = StairFlight { marks: steep, ..climb }.surfaces().unwrap_or_else(|| {
            let mut heights = gentle::even_heights(steep, tolerance);
            (heights[0], heights[steep.len() - 1]) = (levels[0], levels[1]);
            gentle::surfaces(steep, &heights)
        });
        surfaces.into_iter().map(Some).collect()
    };
    let floor = |end: usize, count: usize| vec![Some(Surface::level(levels[end])); count];
    [floor(0, before), middle, floor(1, after)].concat()
}
