//! Kernels on places on the ground, each (x, z, yaw).

use super::trig::sin_cos;
use super::vector::{add, sub};
use crate::lanes::Lanes;
use std::f32::consts::TAU;

/// Turns a place's position about +Y, and keeps its yaw.
#[inline(always)]
pub fn turn<L: Lanes>([x, z, yaw]: [L; 3], angle: [L; 1]) -> [L; 3] {
    let [sin, cos] = sin_cos(angle);
    [x.mul_add(cos, z * sin), x.neg_mul_add(sin, z * cos), yaw]
}

/// The move from one place of a root track to another, `loops` cycles on, in the frame of the
/// first. `cycle` is the track's last place.
#[inline(always)]
pub fn step<L: Lanes>(
    from: [L; 3],
    mut to: [L; 3],
    [x, z, yaw]: [L; 3],
    [loops]: [L; 1],
) -> [L; 3] {
    let (zero, wraps) = (L::splat(0.0), loops.abs());
    if wraps.any_positive() {
        // Whole cycles are equal chords of a circle, so their sum has a closed form.
        let turns = yaw.mul_add(L::splat(1.0 / TAU), L::splat(0.5)).floor();
        let half = turns.neg_mul_add(L::splat(TAU), yaw) * L::splat(0.5);
        let ([one, _], [all, _]) = (sin_cos([half]), sin_cos([half * loops]));
        // Each chord turns by twice `half`, so n of them span sin(n·half) / sin(half) chords.
        let chords = one.abs().if_less(L::splat(1e-20), loops, all / one);
        let whole = turn([x * chords, z * chords, yaw * loops], [half * (loops - L::splat(1.0))]);
        let wrapped = add(whole, turn(to, [yaw * loops]));
        to = each!(3, |i| zero.if_less(wraps, wrapped[i], to[i]));
    }
    turn(sub(to, from), [-from[2]])
}
