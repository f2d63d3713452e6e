//! Kernels on dual quaternions: the real part `xyzw`, then the dual part.

use super::quat::mul;
use super::vector::{add, cross, dot, mul_add, scale};
use crate::lanes::Lanes;

/// `parent`, after a rotation and then a translation.
#[inline(always)]
pub fn compose<L: Lanes>(parent: [L; 8], translation: [L; 3], rotation: [L; 4]) -> [L; 8] {
    let [x, y, z, w, a, b, c, d] = parent;
    // A translation t is the dual quaternion 1 + εt/2, so it adds real · t/2 to the dual part.
    let half = scale(translation, [L::splat(0.5)]);
    let [a, b, c] = add(mul_add(half, [w], [a, b, c]), cross([x, y, z], half));
    let moved = [a, b, c, d - dot([x, y, z], half)[0]];
    join(mul([x, y, z, w], rotation), mul(moved, rotation))
}

/// The same for a bone of fixed length.
#[inline(always)]
pub fn compose_turn<L: Lanes>(parent: [L; 8], translation: &[f32; 3], rotation: [L; 4]) -> [L; 8] {
    compose(parent, each!(3, |axis| L::splat(translation[axis])), rotation)
}

/// The same for a fixed translation and rotation.
#[inline(always)]
pub fn compose_fixed<L: Lanes>(
    parent: [L; 8],
    translation: &[f32; 3],
    rotation: &[f32; 4],
) -> [L; 8] {
    compose_turn(parent, translation, each!(4, |i| L::splat(rotation[i])))
}

#[inline(always)]
fn join<L: Lanes>([x, y, z, w]: [L; 4], [a, b, c, d]: [L; 4]) -> [L; 8] {
    [x, y, z, w, a, b, c, d]
}
