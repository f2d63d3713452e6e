//! Fits sloping planes to places on paths.

use std::ops::Range;
use throng_asset::math::{Vec3, flat};
use ultraviolet::DVec2;

/// Places that stray less than these metres from one line say nothing of the slope across it.
const LEAST_WIDTH: f64 = 0.02;
/// Nor do those that stray less than this many times the error of their heights.
const WIDTH_PER_ERROR: f64 = 1.5;
/// No plane rises by more than this for each metre, whatever a file holds.
const STEEPEST: f64 = 4.0;

/// A plane that is not upright.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Incline {
    pub through: Vec3,
    /// The rise for each metre along x and along z, with a y of 0.
    pub gradient: Vec3,
}

impl Incline {
    pub fn height(&self, point: Vec3) -> f64 {
        self.through.y + self.gradient.dot(point - self.through)
    }

    /// The plane of least squares through at least one place. It is level across places that lie in
    /// a line, since a straight path cannot tell which way the ground really falls.
    pub fn fit(places: &[Vec3]) -> Self {
        let count = places.len() as f64;
        let through =
            places[0] + places.iter().map(|&place| place - places[0]).sum::<Vec3>() / count;
        let mean = |of: &dyn Fn(Vec3) -> f64| {
            places.iter().map(|&place| of(place - through)).sum::<f64>() / count
        };
        // This is the principal axis of the places on the ground. Along it and across it, they do
        // not correlate, so the two slopes can be fitted one after the other.
        let doubled =
            DVec2::new(mean(&|at| at.x * at.x - at.z * at.z), mean(&|at| 2.0 * at.x * at.z));
        let (sin, cos) = (doubled.y.atan2(doubled.x) / 2.0).sin_cos();
        let (along, across) = (Vec3::new(cos, 0.0, sin), Vec3::new(-sin, 0.0, cos));
        let slope = |way: Vec3, doubt: f64| {
            let spread = mean(&|at| at.dot(way).powi(2)) + doubt;
            mean(&|at| at.dot(way) * at.y) / spread.max(f64::MIN_POSITIVE)
        };
        let forward = along * slope(along, 0.0);
        let free = forward + across * slope(across, LEAST_WIDTH.powi(2));
        let error = mean(&|at| (at.y - free.dot(at)).powi(2));
        let doubt = LEAST_WIDTH.powi(2) + WIDTH_PER_ERROR.powi(2) * error;
        let gradient = flat(forward + across * slope(across, doubt));
        Self { through, gradient: gradient / (gradient.mag() / STEEPEST).max(1.0) }
    }

    /// The most that any of the places is over or under it.
    pub fn miss(&self, places: &[Vec3]) -> f64 {
        places.iter().map(|&place| (place.y - self.height(place)).abs()).fold(0.0, f64::max)
    }
}

/// Planes that follow places in a row to within `tolerance`, such as round a spiral, each with the
/// places that it is fitted to. Neighbours share one.
pub(super) fn follow(places: &[Vec3], tolerance: f64) -> Vec<(Range<usize>, Incline)> {
    let mut planes = Vec::new();
    let mut waiting = Vec::from_iter(Some(0..places.len()));
    while let Some(range) = waiting.pop() {
        let plane = Incline::fit(&places[range.clone()]);
        if range.len() <= 2 || plane.miss(&places[range.clone()]) <= tolerance {
            planes.push((range, plane));
        } else {
            let middle = range.start + range.len() / 2;
            waiting.extend([middle..range.end, range.start..middle + 1]);
        }
    }
    planes
}
