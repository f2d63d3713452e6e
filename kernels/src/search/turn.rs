//! Turns features onto a tree's axes. Frames and queries go through the same whole-number arithmetic.

use super::layout::{ALL_PAIRS, FAN};
use super::query::{Features, LONGEST};
use crate::lanes::{Integers, Words};
use bytemuck::cast;

/// The fraction bits of a matrix's numbers: the most with which an `i16` holds 1.
pub(super) const FRACTION_BITS: u32 = 14;

/// Turned features, with zeros after the tree's last axis. They are never longer than [`LONGEST`],
/// so the difference of two fits an `i16` on each axis, and its square fits an `i32`.
pub(super) type Turned = [i16; 2 * FAN];

/// Each line of `matrix` has the weights of one pair of features for sixteen axes.
#[inline(always)]
pub(super) fn turn<I: Integers>(matrix: &[Words], features: &Features) -> Turned {
    let pairs: [i32; ALL_PAIRS] = cast(*features);
    let mut sums = [I::splat(1 << (FRACTION_BITS - 1)); 2];
    for (sum, weights) in sums.iter_mut().zip(matrix.as_chunks::<ALL_PAIRS>().0) {
        for pair in 0..ALL_PAIRS {
            *sum = sum.add(I::load(&weights[pair]).dot_pairs(I::splat(pairs[pair])));
        }
    }
    let sums: [i32; 2 * FAN] = cast(sums);
    let (mut turned, mut square) = ([0; 2 * FAN], 0);
    for axis in 0..2 * FAN {
        let number = sums[axis] >> FRACTION_BITS;
        turned[axis] = number as i16;
        square += i64::from(number).pow(2);
    }
    if square > (LONGEST as i64).pow(2) { shortened(sums, square) } else { turned }
}

/// The length is rounded up and each quotient towards zero, so that the result cannot be too long.
#[cold]
fn shortened(sums: [i32; 2 * FAN], square: i64) -> Turned {
    let length = square.isqrt() + 1;
    sums.map(|sum| (i64::from(sum >> FRACTION_BITS) * LONGEST as i64 / length) as i16)
}
