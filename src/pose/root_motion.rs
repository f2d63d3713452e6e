//! Steps along a root track. A place on the ground is (x, z, yaw).

use std::f32::consts::TAU;
use throng_kernels::{Scalar, Vector, when};

/// The same angle, from −π to π.
pub(crate) fn short_way(angle: Scalar) -> Scalar {
    angle - angle.mul_add(1.0 / TAU, 0.5).floor() * TAU
}

/// Turns a place's position about +Y, and keeps its yaw.
pub(crate) fn turn_ground(place: Vector, angle: Scalar) -> Vector {
    if angle.is(0.0) {
        return place;
    }
    let ([x, z, yaw], [sin, cos]) = (place.split(), angle.sin_cos());
    Vector::join([x.mul_add(cos, z * sin), z.mul_add(cos, -(x * sin)), yaw])
}

/// The move from one place of a track to another, `loops` cycles on, in the frame of the first.
pub(crate) fn root_step(from: Vector, to: Vector, cycle: Vector, loops: Scalar) -> Vector {
    if [from, to, cycle].iter().all(|place| place.is(0.0)) {
        return from;
    }
    let wrapped = when(loops.abs(), || {
        let turn: Scalar = cycle.slice(2);
        // Whole cycles are equal chords of a circle, so their sum has a closed form.
        let half = short_way(turn) * 0.5;
        let ([one, _], [all, _]) = (half.sin_cos(), (half * loops).sin_cos());
        let chords = one.abs().if_less(1e-20, loops, all / one);
        let whole =
            turn_ground(cycle * Vector::join([chords, chords, loops]), half * (loops - 1.0));
        whole + turn_ground(to, turn * loops)
    });
    turn_ground(loops.abs().if_positive(wrapped, to) - from, -from.slice::<1>(2))
}
