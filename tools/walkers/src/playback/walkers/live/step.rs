//! What a simulation says in one step, and the checks that come before anything changes.

use super::super::clock::LOWEST_RATE;
use super::super::path::on_ground;
use std::collections::HashSet;
use throng_asset::math::Vec3;
use throng_asset::{Error, Result};
use throng_trajectories::BODY_HEIGHTS;

/// A longer step, in seconds, has another unit. It would also take hundreds of ticks.
const LONGEST_STEP: f64 = 10.0;
/// More metres than this leave no precision for a step. The same limit holds for files.
const FARTHEST: f64 = 1e13;

/// Where everyone is at the end of a step. The lists have an item for each person.
#[derive(Clone, Copy, Debug)]
pub struct Whereabouts<'a> {
    /// An id that is new enters, and one that is missing leaves.
    pub ids: &'a [i64],
    /// Ground points (x, y) in metres.
    pub positions: &'a [[f64; 2]],
    /// Directions (x, y) to face. With none, or (0, 0), people turn to where they go.
    pub orientations: Option<&'a [[f64; 2]]>,
    /// Body heights in metres, which count as people enter. NaN is an unknown one.
    pub heights: Option<&'a [f64]>,
}

impl Whereabouts<'_> {
    /// Fails for whatever would stop a step halfway. `known` are ids that are known to be distinct.
    pub(super) fn check(&self, seconds: f64, capacity: usize, known: &[i64]) -> Result<()> {
        if !(0.0..=LONGEST_STEP).contains(&seconds) {
            let remedy = format!("give the seconds since the last step, from 0 to {LONGEST_STEP}");
            return Err(Error::new(format!("dt is {seconds}"), remedy));
        }
        let count = self.ids.len();
        if count > capacity {
            let problem = format!("ids has {count} people, and the capacity is {capacity}");
            return Err(Error::new(problem, "make the walkers with a larger capacity"));
        }
        self.check_points("positions", self.positions)?;
        self.orientations.map_or(Ok(()), |ways| self.check_points("orientations", ways))?;
        self.check_heights()?;
        if self.ids == known {
            return Ok(());
        }
        let mut seen = HashSet::with_capacity(count);
        match self.ids.iter().find(|&&id| !seen.insert(id)) {
            Some(id) => Err(Error::new(
                format!("ids has {id} twice"),
                "give each person an id of their own",
            )),
            None => Ok(()),
        }
    }

    fn check_length(&self, name: &str, rows: usize) -> Result<()> {
        if rows == self.ids.len() {
            return Ok(());
        }
        let problem = format!("{name} has {rows} rows, and ids has {}", self.ids.len());
        Err(Error::new(problem, "give a row for each id"))
    }

    fn check_heights(&self) -> Result<()> {
        let Some(heights) = self.heights else { return Ok(()) };
        self.check_length("heights", heights.len())?;
        let is_wrong = |height: &f64| !height.is_nan() && !BODY_HEIGHTS.contains(height);
        let Some(row) = heights.iter().position(is_wrong) else { return Ok(()) };
        let problem = format!("heights[{row}], of id {}, is {}", self.ids[row], heights[row]);
        let [least, most] = [BODY_HEIGHTS.start(), BODY_HEIGHTS.end()];
        Err(Error::new(problem, format!("give metres from {least} to {most}, or NaN")))
    }

    /// How tall one of the people is, if that is known.
    pub(super) fn height(&self, index: usize) -> Option<f64> {
        Some(self.heights?[index]).filter(|height| !height.is_nan())
    }

    fn check_points(&self, name: &str, points: &[[f64; 2]]) -> Result<()> {
        self.check_length(name, points.len())?;
        let is_sound = |point: &[f64; 2]| point.iter().all(|part| part.abs() <= FARTHEST);
        let Some(row) = points.iter().position(|point| !is_sound(point)) else { return Ok(()) };
        let ([x, y], id) = (points[row], self.ids[row]);
        let problem = format!("{name}[{row}], of id {id}, is ({x:?}, {y:?})");
        Err(Error::new(
            problem,
            format!("give finite numbers of up to {FARTHEST:e}, or leave that id out"),
        ))
    }

    /// Where one of the people is in throng's space.
    pub(super) fn place(&self, index: usize) -> Vec3 {
        on_ground(self.positions[index])
    }

    /// The yaw from +Z that one of the people is told to face.
    pub(super) fn yaw(&self, index: usize) -> Option<f32> {
        let way = on_ground(self.orientations?[index]);
        (way != Vec3::zero()).then(|| way.x.atan2(way.z) as f32)
    }
}

/// Into how many ticks a step is divided, so that feet are planted often enough.
pub(super) fn ticks_in(seconds: f64) -> usize {
    // A step of 0.04 s that has been through single precision, or a difference of times, is one tick.
    (seconds * LOWEST_RATE - 1e-3).ceil().max(1.0) as usize
}
