//! The principal axes of features, as the matrix that turns features onto them.
//!
//! Sums are of whole numbers, and the rest uses only operations that IEEE 754 rounds exactly. So the
//! matrix is the same on every machine.

use super::layout::{ALL_PAIRS, FAN, matrix_lines};
use super::query::{FEATURES, Features};
use super::turn::FRACTION_BITS;
use crate::lanes::Words;
use std::array::from_fn;

type Square = [[f64; FEATURES]; FEATURES];

/// Jacobi's method doubles its correct digits in each of its last sweeps, and needs under ten. The
/// axes are square to one another after any number.
const SWEEPS: usize = 12;

/// The matrix for the features from number `first` on, with the axis of the widest spread first.
pub(super) fn principal_axes<'a>(
    frames: impl Iterator<Item = &'a Features>,
    first: usize,
) -> Vec<Words> {
    let mut spread = covariance(frames);
    let mut axes: Square = from_fn(|axis| from_fn(|feature| f64::from(axis == feature)));
    for _ in 0..SWEEPS {
        for a in first..FEATURES {
            (a + 1..FEATURES).for_each(|b| decorrelate(&mut spread, &mut axes, a, b));
        }
    }
    let mut order = Vec::from_iter(first..FEATURES);
    order.sort_by(|&a, &b| spread[b][b].total_cmp(&spread[a][a]));

    let mut lines = vec![[[0i16; 2]; FAN]; matrix_lines(order.len().div_ceil(2))];
    for (place, &axis) in order.iter().enumerate() {
        for (feature, weight) in axes[axis].iter().enumerate() {
            lines[place / FAN * ALL_PAIRS + feature / 2][place % FAN][feature % 2] =
                (weight * f64::from(1 << FRACTION_BITS)).round() as i16;
        }
    }
    lines.into_iter().map(bytemuck::cast).collect()
}

/// The covariance times the square of the count, which has the same axes and needs no division.
fn covariance<'a>(frames: impl Iterator<Item = &'a Features>) -> Square {
    let (mut count, mut sums, mut products) = (0, [0i64; FEATURES], [[0i64; FEATURES]; FEATURES]);
    for features in frames {
        count += 1;
        for a in 0..FEATURES {
            sums[a] += i64::from(features[a]);
            for b in 0..=a {
                products[a][b] += i64::from(i32::from(features[a]) * i32::from(features[b]));
            }
        }
    }
    from_fn(|a| {
        from_fn(|b| {
            let product = i128::from(products[a.max(b)][a.min(b)]);
            (count * product - i128::from(sums[a]) * i128::from(sums[b])) as f64
        })
    })
}

/// One rotation of Jacobi's method: it turns axes `a` and `b` in their plane until their covariance is 0.
fn decorrelate(spread: &mut Square, axes: &mut Square, a: usize, b: usize) {
    if spread[a][b] == 0.0 {
        return;
    }
    // The cotangent of twice the angle, and from it the smaller of the two tangents that solve it.
    let cotangent = (spread[b][b] - spread[a][a]) / (2.0 * spread[a][b]);
    let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
    let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
    let sine = tangent * cosine;
    let turned = |x: f64, y: f64| (cosine * x - sine * y, sine * x + cosine * y);
    for row in spread.iter_mut() {
        (row[a], row[b]) = turned(row[a], row[b]);
    }
    for rows in [spread, axes] {
        for column in 0..FEATURES {
            (rows[a][column], rows[b][column]) = turned(rows[a][column], rows[b][column]);
        }
    }
}
