//! Kernels on `xyzw` quaternions.

use super::trig::{atan2, sin_cos};
use super::vector::{self, cross, dot, mul_add, scale, unit};
use crate::lanes::Lanes;

#[inline(always)]
pub fn inverse<L: Lanes>([x, y, z, w]: [L; 4]) -> [L; 4] {
    [-x, -y, -z, w]
}

/// Applies `b` first.
#[inline(always)]
pub fn mul<L: Lanes>([ax, ay, az, aw]: [L; 4], [bx, by, bz, bw]: [L; 4]) -> [L; 4] {
    [
        az.neg_mul_add(by, ay.mul_add(bz, ax.mul_add(bw, aw * bx))),
        ax.neg_mul_add(bz, az.mul_add(bx, ay.mul_add(bw, aw * by))),
        ay.neg_mul_add(bx, ax.mul_add(by, az.mul_add(bw, aw * bz))),
        az.neg_mul_add(bz, ay.neg_mul_add(by, ax.neg_mul_add(bx, aw * bw))),
    ]
}

#[inline(always)]
pub fn inverse_mul<L: Lanes>(a: [L; 4], b: [L; 4]) -> [L; 4] {
    mul(inverse(a), b)
}

#[inline(always)]
pub fn mul_inverse<L: Lanes>(a: [L; 4], b: [L; 4]) -> [L; 4] {
    mul(a, inverse(b))
}

/// A fixed 4×4 matrix, by rows, times the quaternion. Products with fixed rotations on either
/// side, and reflections, are all of this form: it is the kernel of mirroring and retargeting.
#[inline(always)]
pub fn linear<L: Lanes>(rotation: [L; 4], matrix: &[f32; 16]) -> [L; 4] {
    each!(4, |row| dot(rotation, each!(4, |column| L::splat(matrix[4 * row + column])))[0])
}

/// `p + 2w(v × p) + 2v × (v × p)`, which is `q p q⁻¹` written out for a unit `q` = (`v`, `w`).
#[inline(always)]
pub fn rotate<L: Lanes>([x, y, z, w]: [L; 4], point: [L; 3]) -> [L; 3] {
    let once = cross([x, y, z], point);
    let twice = vector::add(once, once);
    vector::add(mul_add(twice, [w], point), cross([x, y, z], twice))
}

/// `q` and `−q` are one rotation, and the one nearer to `to` takes the short arc. Lanes disagree
/// on which that is, so the weight's sign is flipped instead of branching.
#[inline(always)]
pub fn short_arc<L: Lanes>(from: [L; 4], to: [L; 4], weight: L) -> [L; 1] {
    [weight.negate_if_negative(dot(from, to)[0])]
}

#[inline(always)]
pub fn accumulate<L: Lanes>(sum: [L; 4], rotation: [L; 4], [weight]: [L; 1]) -> [L; 4] {
    vector::accumulate(sum, rotation, short_arc(sum, rotation, weight))
}

#[inline(always)]
pub fn nlerp<L: Lanes>(from: [L; 4], to: [L; 4], [share]: [L; 1]) -> [L; 4] {
    unit(mul_add(to, short_arc(from, to, share), scale(from, [L::splat(1.0) - share])))
}

/// The blend from no rotation to `delta` by the weight's size, inverted if the weight is negative.
#[inline(always)]
pub fn part<L: Lanes>([x, y, z, w]: [L; 4], [weight]: [L; 1]) -> [L; 4] {
    let (signed, size) = (weight.negate_if_negative(w), weight.abs());
    unit([x * signed, y * signed, z * signed, w.abs().mul_add(size, L::splat(1.0) - size)])
}

/// The given share of a rotation's angle, along the short arc.
#[inline(always)]
pub fn power<L: Lanes>([x, y, z, w]: [L; 4], [share]: [L; 1]) -> [L; 4] {
    let length = dot([x, y, z], [x, y, z])[0].sqrt();
    let [sin, cos] = sin_cos([atan2([length], [w.abs()])[0] * share]);
    // The floor only keeps no turn at all from dividing zero by zero.
    let factor = (sin / length.at_least(L::splat(1e-30))).negate_if_negative(w);
    [x * factor, y * factor, z * factor, cos]
}

/// A share of the shortest turn from +Y towards `up`, which is first cut to `limit` radians.
#[inline(always)]
pub fn tilt<L: Lanes>([x, y, z]: [L; 3], [limit]: [L; 1], [share]: [L; 1]) -> [L; 4] {
    let slope = x.mul_add(x, z * z).sqrt();
    let [sin, cos] = sin_cos([atan2([slope], [y])[0].at_most(limit) * (share * L::splat(0.5))]);
    // The floor only keeps level ground from dividing zero by zero.
    let per_slope = sin / slope.at_least(L::splat(1e-12));
    [z * per_slope, L::splat(0.0), -(x * per_slope), cos]
}

/// The rotation that takes the unit vector `from` to `to` exactly, and `from_side` as near to
/// `to_side` as that allows.
#[inline(always)]
pub fn align<L: Lanes>(from: [L; 3], from_side: [L; 3], to: [L; 3], to_side: [L; 3]) -> [L; 4] {
    let (zero, one) = (L::splat(0.0), L::splat(1.0));
    let side = vector::unit_or(mul_add(from, [-dot(from, from_side)[0]], from_side), [zero; 3]);
    // An arc of nearly half a turn has no reliable axis, so that much is turned about the side.
    let [cos] = dot(from, to);
    let [x, y, z] = cross(scale(from, [one.negate_if_negative(cos)]), to);
    // Scaled to unit length, (a × b, 1 + a · b) is the shortest turn from a to b.
    let arc = [x, y, z, one + cos.abs()];
    let swing = vector::select([cos], [zero], mul(arc, [side[0], side[1], side[2], zero]), arc);
    let swing = vector::unit_or(swing, [zero, zero, zero, one]);

    let turned = rotate(swing, side);
    let ([sin], [cos]) = (dot(cross(turned, to_side), to), dot(turned, to_side));
    let length = sin.mul_add(sin, cos * cos).sqrt();
    // Two forms of the half angle's tangent, each exact where the other cancels.
    let (along, w) = (cos.if_less(zero, length - cos, sin), cos.if_less(zero, sin, length + cos));
    let twist = [to[0] * along, to[1] * along, to[2] * along, w];
    mul(vector::unit_or(twist, [zero, zero, zero, one]), swing)
}

/// Puts a share of `own`'s difference from `base` on `overlay`, and blends from `own` to that.
#[inline(always)]
pub fn overlay<L: Lanes>(
    own: [L; 4],
    base: [L; 4],
    overlay: [L; 4],
    [blend, additive]: [L; 2],
) -> [L; 4] {
    nlerp(own, mul(overlay, part(inverse_mul(base, own), [additive])), [blend])
}
