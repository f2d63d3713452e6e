//! The demonstration's ground: hills, with steps that lead up to a landing and down again.

use crate::ground::Footing;
use std::f64::consts::FRAC_1_SQRT_2;
use throng_asset::math::{Vec3, smoothstep};
use throng_viewer::{FaceKind, Floors};
use ultraviolet::DVec2;

/// The way over the steps and the way across them, as a trajectory's (x, y).
pub(super) const AXES: [DVec2; 2] =
    [DVec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2), DVec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2)];
/// The metres from the middle of the crossing to the foot of the steps.
const START: f64 = 4.2;
/// The height and the depth of a step, in metres, and the number of them in a flight.
const RISER: f64 = 0.17;
const TREAD: f64 = 0.3;
const RISERS: usize = 4;
/// The metres between the two flights.
const LANDING: f64 = 1.2;
/// The metres from one foot of the steps to the other, and from their middle to their sides.
pub(super) const LENGTH: f64 = 2.0 * RISERS as f64 * TREAD + LANDING;
pub(super) const HALF_WIDTH: f64 = 3.0;
/// The ground is level within the first metres of the steps, and rises into the hills over the
/// second.
const APRON: f64 = 0.5;
const EASING: f64 = 3.0;
/// The metres either way over which the slope of the hills is taken.
const SLOPE_REACH: f64 = 0.01;

/// How far a trajectory's (x, y) is past the foot of the steps, and how far from their middle line.
pub(super) fn on_steps(position: DVec2) -> DVec2 {
    DVec2::new(position.dot(AXES[0]) - START, position.dot(AXES[1]))
}

/// Gentle hills, of slopes up to about one in six, which are level at height 0 around the steps.
pub(super) fn hills(x: f64, z: f64) -> f64 {
    let place = on_steps(DVec2::new(x, -z)) - DVec2::new(LENGTH / 2.0, 0.0);
    let outside = place.abs() - DVec2::new(LENGTH / 2.0, HALF_WIDTH);
    let share = ((outside.max_by_component(DVec2::zero()).mag() - APRON) / EASING).clamp(0.0, 1.0);
    let rolling =
        0.26 * (0.42 * x + 0.6).sin() * (0.36 * z).cos() + 0.05 * (0.8 * x - 0.9 * z).sin();
    rolling * smoothstep(share)
}

/// How many risers have been climbed at a place, counted smoothly.
fn climbed(position: DVec2) -> f64 {
    let DVec2 { x: along, y: aside } = on_steps(position);
    let risers = (along.min(LENGTH - along) / TREAD).clamp(0.0, RISERS as f64);
    if aside.abs() <= HALF_WIDTH { risers } else { 0.0 }
}

/// The height that a simulator would give at its (x, y): a ramp through the middle of each tread.
pub(super) fn ramp(position: DVec2) -> f64 {
    hills(position.x, -position.y) + RISER * climbed(position)
}

/// The ground that feet are set on at (x, z).
pub fn terrain(x: f64, z: f64) -> Footing {
    let fall = |east: f64, south: f64| hills(x - east, z - south) - hills(x + east, z + south);
    Footing {
        height: hills(x, z) + RISER * climbed(DVec2::new(x, -z)).round(),
        normal: Vec3::new(fall(SLOPE_REACH, 0.0), 2.0 * SLOPE_REACH, fall(0.0, SLOPE_REACH)),
    }
}

/// The steps as a page draws them. They are in pieces no larger than a tread is deep by twice that,
/// so that a painter can put them in order with the people.
pub(super) fn faces() -> Floors {
    let corner = |along: f64, aside: f64, height: f64| {
        let DVec2 { x, y } = AXES[0] * (START + along) + AXES[1] * aside;
        Vec3::new(x, height, -y)
    };
    let mut floors = Floors::new(Vec3::zero());
    let strips = (HALF_WIDTH / TREAD).round() as usize;
    let aside = |strip: usize| HALF_WIDTH * (2.0 * strip as f64 / strips as f64 - 1.0);
    let treads = (LENGTH / TREAD).round() as usize;
    let step = |tread: usize| tread.min(treads - tread).min(RISERS);
    for tread in 1..treads {
        let [from, to] = [-0.5, 0.5].map(|half| (tread as f64 + half) * TREAD);
        let [before, top, after] = [tread - 1, tread, tread + 1].map(|at| RISER * step(at) as f64);
        let mut upright = |[a, b]: [Vec3; 2], bottom: f64| {
            if bottom < top {
                floors
                    .add(FaceKind::Side, &[b, a, Vec3 { y: bottom, ..a }, Vec3 { y: bottom, ..b }]);
            }
        };
        upright([corner(from, -HALF_WIDTH, top), corner(to, -HALF_WIDTH, top)], 0.0);
        upright([corner(to, HALF_WIDTH, top), corner(from, HALF_WIDTH, top)], 0.0);
        let tops = Vec::from_iter((0..strips).map(|strip| {
            let [right, left] = [aside(strip), aside(strip + 1)];
            [(from, right), (to, right), (to, left), (from, left)]
                .map(|(along, aside)| corner(along, aside, top))
        }));
        for &[a, b, c, d] in &tops {
            upright([d, a], before);
            upright([b, c], after);
        }
        tops.iter().for_each(|top| floors.add(FaceKind::tread(step(tread) as i64), top));
    }
    floors
}
