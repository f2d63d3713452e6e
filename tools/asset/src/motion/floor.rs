//! Levels the floor of a capture, which is seldom quite flat or at height 0.

use super::landmarks::Landmarks;
use super::lower_body::lower_body;
use super::trace::{Trace, TraceSpace, around, ground_median};
use super::whole_body::move_figure;
use crate::Clip;
use crate::math::{Quat, UP, Vec3, flat, median, quantile};
use std::collections::HashMap;
use throng_formats::Rig;

/// The steepest floor that is levelled, in degrees. A badly calibrated studio is off by one or two;
/// much more is a ramp or stairs, on which a person does not lean with the ground.
const STEEPEST: f64 = 5.0;
/// A slope is believed in a direction along which the footholds spread by more than this, in metres
/// of standard deviation for a usual adult. Within a stride, the roll of a foot looks like a slope.
const LEAST_SPREAD: f64 = 0.3;
/// Seconds either way over which a foot's velocity is taken, against the jitter of a capture.
const VELOCITY_WINDOW: f64 = 1.0 / 30.0;
/// Seconds either way in which the lowest foot shows the floor. A running step fits in.
const FLOOR_WINDOW: f64 = 0.25;
/// How far over that a foot may be and count as down, in stance bands. It allows for the steepest
/// floor under a walking step.
const NEAR_FLOOR: f64 = 2.0;
/// The slip of a planted foot under a body at rest, in m/s for a usual adult.
const REST_SLIP: f64 = 0.15;
/// Further slip as a share of the body's speed. A foot that lands or leaves is faster.
const PACE_SLIP: f64 = 0.2;
/// The side of the squares of floor that each count alike, in metres for a usual adult. About one
/// footprint fits in, so a long stand does not outvote the steps after it.
const FOOTPRINT: f64 = 0.3;
/// A foothold that is further off the plane, in stance bands, counts for less the further it is.
const TRUSTED_ERROR: f64 = 0.25;
/// Rounds of weighing the footholds anew. The plane has settled by then.
const ROUNDS: usize = 30;
/// The share of the footholds that the figure for a floor's unevenness covers.
const MOST_FOOTHOLDS: f64 = 0.95;

/// A plane that is not upright.
#[derive(Clone, Copy)]
struct FloorPlane {
    through: Vec3,
    /// The rise for each metre along X and along Z.
    slope: Vec3,
}

/// Turns and lifts a clip that has no root track, so that its planted feet are at their standing
/// heights. A loop is only lifted, since a tilt would open its seam.
///
/// Gives the metres within which nearly all planted feet then are of those heights. An additive
/// clip, or one of a rig without a standing reference, is left alone.
pub fn level_floor(rig: &Rig, clip: &mut Clip) -> Option<f64> {
    let landmarks = Landmarks::of(rig).filter(|_| clip.info.additive.is_none())?;
    let (legs, legs_clip) = lower_body(rig, clip)?;
    let (footholds, is_treadmill) = footholds(&legs, &legs_clip)?;
    let plane = FloorPlane::fit(&footholds, &landmarks, !clip.info.looping && !is_treadmill)?;
    let turn = Quat::arc(UP - plane.slope, UP);
    let shift = flat(plane.through) - turn * plane.through;
    move_figure(rig, &landmarks, clip, |_| (turn, shift));
    quantile(footholds.iter().map(|&point| plane.error(point).abs()), MOST_FOOTHOLDS)
}

/// The places of the floor under planted feet, and whether the ground moves under the figure.
///
/// Stance flags cannot serve here, since finding them takes a floor that is about level.
fn footholds(rig: &Rig, clip: &Clip) -> Option<(Vec<Vec3>, bool)> {
    let landmarks = Landmarks::of(rig)?;
    let trace = Trace::new(rig, &landmarks, clip, TraceSpace::World);
    let last = trace.hips.len() - 1;
    let lowest = |at: usize| trace.points.iter().map(|path| path[at].y).fold(f64::MAX, f64::min);
    let lowest = Vec::from_iter((0..=last).map(lowest));
    let reach = trace.samples_in(VELOCITY_WINDOW);
    let (mut places, mut velocities, mut bodies) = (Vec::new(), Vec::new(), Vec::new());
    for at in 0..=last {
        let near = around(&lowest, at, trace.samples_in(FLOOR_WINDOW), false);
        let ceiling = near.fold(f64::MAX, f64::min) + NEAR_FLOOR * landmarks.stance_band();
        let (from, to) = (at.saturating_sub(reach), (at + reach).min(last));
        let seconds = ((to - from) as f64 * trace.step).max(f64::MIN_POSITIVE);
        for side in 0..2 {
            let foot = landmarks.points.iter().zip(&trace.points);
            let paths = foot.filter(|(point, _)| point.side() == side).map(|(_, path)| path);
            let path = paths.min_by(|a, b| a[at].y.total_cmp(&b[at].y))?;
            if path[at].y <= ceiling {
                places.push(path[at]);
                velocities.push((path[to] - path[from]) / seconds);
                bodies.push((trace.hips[to] - trace.hips[from]) / seconds);
            }
        }
    }
    let ground = ground_median(&velocities);
    let rest_slip = REST_SLIP * landmarks.size();
    let is_planted = |at: &usize| {
        (velocities[*at] - ground).mag() <= rest_slip + PACE_SLIP * (bodies[*at] - ground).mag()
    };
    let planted = Vec::from_iter((0..places.len()).filter(is_planted).map(|at| places[at]));
    let stays = |hips: &Vec3| flat(*hips - trace.hips[0]).mag() < landmarks.standing_hips;
    let is_treadmill = ground.mag() > rest_slip && trace.hips.iter().all(stays);
    Some((if planted.is_empty() { places } else { planted }, is_treadmill))
}

/// Each foothold with a weight, such that every square of floor that has any weighs the same, and all
/// weights add up to 1.
fn evenly_weighed(footholds: &[Vec3], side: f64) -> Vec<(Vec3, f64)> {
    // The squares are laid along the path, so that they do not depend on its place or heading.
    let start = footholds[0];
    let way = flat(footholds[footholds.len() - 1] - start);
    let onto_z = Quat::yaw(-way.x.atan2(way.z));
    let square = |point: Vec3| {
        let place = onto_z * (point - start) / side;
        [place.x.round() as i64, place.z.round() as i64]
    };
    let mut counts = HashMap::new();
    footholds.iter().for_each(|&point| *counts.entry(square(point)).or_insert(0.0) += 1.0);
    let weight = |point: Vec3| 1.0 / (counts[&square(point)] * counts.len() as f64);
    footholds.iter().map(|&point| (point, weight(point))).collect()
}

impl FloorPlane {
    /// The plane with about the least sum of distances, which a few wrong footholds hardly move.
    fn fit(footholds: &[Vec3], landmarks: &Landmarks, may_slope: bool) -> Option<Self> {
        let height = median(footholds.iter().map(|point| point.y))?;
        let mut plane = Self { through: UP * height, slope: Vec3::zero() };
        let trusted = TRUSTED_ERROR * landmarks.stance_band();
        let footholds = evenly_weighed(footholds, FOOTPRINT * landmarks.size());
        let middle = footholds.iter().map(|&(point, weight)| point * weight).sum::<Vec3>();
        let spread = covariance(footholds.iter().map(|&(point, weight)| (point - middle, weight)));
        let directions = believed_directions(spread, LEAST_SPREAD * landmarks.size());
        for _ in 0..ROUNDS {
            let weighed =
                Vec::from_iter(footholds.iter().map(|&(point, weight)| {
                    (point, weight / plane.error(point).abs().max(trusted))
                }));
            let total: f64 = weighed.iter().map(|(_, weight)| weight).sum();
            plane.through =
                weighed.iter().map(|&(point, weight)| point * weight).sum::<Vec3>() / total;
            for &(direction, belief) in directions.iter().filter(|_| may_slope) {
                // Least squares along one direction, for what the slope along the other leaves.
                plane.slope -= direction * plane.slope.dot(direction);
                let (mut rise, mut run) = (0.0, f64::MIN_POSITIVE);
                for &(point, weight) in &weighed {
                    let along = (point - plane.through).dot(direction);
                    rise += weight * along * plane.error(point);
                    run += weight * along * along;
                }
                plane.slope += direction * (belief * rise / run);
            }
            plane.slope *= (STEEPEST.to_radians().tan() / plane.slope.mag()).min(1.0);
        }
        (plane.through.mag() + plane.slope.mag()).is_finite().then_some(plane)
    }

    /// How far a point is over the plane.
    fn error(&self, point: Vec3) -> f64 {
        let offset = point - self.through;
        offset.y - self.slope.dot(offset)
    }
}

/// The weighted sums of x², xz and z².
fn covariance(offsets: impl Iterator<Item = (Vec3, f64)>) -> [f64; 3] {
    offsets.fold([0.0; 3], |[xx, xz, zz], (Vec3 { x, z, .. }, weight)| {
        [xx + weight * x * x, xz + weight * x * z, zz + weight * z * z]
    })
}

/// The directions in which points spread the most and the least, each with how far a slope along it
/// is believed: not at all up to `least_spread`, and fully from half as much again. So a walk along
/// one line is levelled along that line alone, and a stand is only lifted.
fn believed_directions([xx, xz, zz]: [f64; 3], least_spread: f64) -> [(Vec3, f64); 2] {
    // The principal axes of a symmetric 2×2 matrix.
    let (sin, cos) = ((2.0 * xz).atan2(xx - zz) / 2.0).sin_cos();
    [Vec3::new(cos, 0.0, sin), Vec3::new(-sin, 0.0, cos)].map(|along| {
        let Vec3 { x, z, .. } = along;
        let deviation = (xx * x * x + 2.0 * xz * x * z + zz * z * z).max(0.0).sqrt();
        (along, (2.0 * (deviation / least_spread - 1.0)).clamp(0.0, 1.0))
    })
}
