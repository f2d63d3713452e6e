//! Angles and triangles. Sine, cosine and arc tangent come from their series, which give the same
//! bits on every system.

use crate::lanes::Lanes;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

#[inline(always)]
fn polynomial<L: Lanes, const N: usize>(x: L, coefficients: [f32; N]) -> L {
    let mut sum = L::splat(coefficients[N - 1]);
    for i in (0..N - 1).rev() {
        sum = sum.mul_add(x, L::splat(coefficients[i]));
    }
    sum
}

#[inline(always)]
pub fn sin_cos<L: Lanes>([angle]: [L; 1]) -> [L; 2] {
    // π in two parts, the first short enough to multiply exactly.
    const PI_HIGH: f32 = 3.140625;
    const PI_LOW: f32 = (std::f64::consts::PI - PI_HIGH as f64) as f32;
    // The series is short within a quarter turn of zero, and each half turn only flips the sign.
    let half_turns = angle.mul_add(L::splat(1.0 / PI), L::splat(0.5)).floor();
    let x = half_turns.neg_mul_add(L::splat(PI_HIGH), angle);
    let x = half_turns.neg_mul_add(L::splat(PI_LOW), x);
    let odd = (half_turns * L::splat(0.5)).floor().neg_mul_add(L::splat(2.0), half_turns);
    let (sign, square) = (odd.neg_mul_add(L::splat(2.0), L::splat(1.0)), x * x);
    const SINE: [f32; 6] =
        [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362880.0, -1.0 / 39916800.0];
    const COSINE: [f32; 7] =
        [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0, -1.0 / 3628800.0, 1.0 / 479001600.0];
    [sign * x * polynomial(square, SINE), sign * polynomial(square, COSINE)]
}

/// Zero where both are zero.
#[inline(always)]
pub fn atan2<L: Lanes>([y]: [L; 1], [x]: [L; 1]) -> [L; 1] {
    let (zero, across, along) = (L::splat(0.0), y.abs(), x.abs());
    let (small, large) = (across.at_most(along), across.at_least(along).at_least(L::splat(1e-37)));
    // Beyond an eighth of a half turn, measure from the diagonal, where the series is short too.
    let edge = large * L::splat(SQRT_2 - 1.0);
    let ratio =
        edge.if_less(small, small - large, small) / edge.if_less(small, small + large, large);
    const SERIES: [f32; 8] =
        [1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -1.0 / 15.0];
    let start = edge.if_less(small, L::splat(FRAC_PI_4), zero);
    let angle = ratio.mul_add(polynomial(ratio * ratio, SERIES), start);
    let angle = along.if_less(across, L::splat(FRAC_PI_2) - angle, angle);
    [x.if_less(zero, L::splat(PI) - angle, angle).negate_if_negative(y)]
}

/// How far along its base, and how far off it, the corner between a triangle's two other sides is.
#[inline(always)]
pub fn apex<L: Lanes>([first]: [L; 1], [second]: [L; 1], [base]: [L; 1]) -> [L; 2] {
    let (sum, gap, twice) = (first + second, first - second, base + base);
    // Heron's factors are exactly zero for a flat triangle, where the root would make tenths of a
    // millimetre out of the rounding in `first² − along²`.
    let (slack, fold) = ((sum - base) * (sum + base), (base - gap) * (base + gap));
    [gap.mul_add(sum, base * base) / twice, (slack * fold).at_least(L::splat(0.0)).sqrt() / twice]
}
