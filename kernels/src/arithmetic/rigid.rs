//! Kernels on a palette's matrix by rows, followed by the model rotation of its bone.
//!
//! A product of quaternions takes 16 multiply-adds, and one of 3×4 matrices 36. So rotations go down the
//! hierarchy as quaternions, and each is turned into a matrix only once, with its inverse bind rotation.
//! A quaternion's squared length is its matrix's scale.

use super::quat;
use crate::lanes::Lanes;

#[inline(always)]
pub fn join<L: Lanes>(matrix: [L; 12], rotation: [L; 4]) -> [L; 16] {
    each!(16, |i| if i < 12 { matrix[i] } else { rotation[i - 12] })
}

/// `q p q*` as the rows of a matrix, which holds for a quaternion of any length.
#[inline(always)]
fn scaled_rows<L: Lanes>([x, y, z, w]: [L; 4]) -> [L; 9] {
    // Multiplying is what bounds a bone, and many CPUs add beside that for nothing.
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let [xy, xz, yz, wx, wy, wz] = [x * y2, x * z2, y * z2, w * x2, w * y2, w * z2];
    let [xx, yy, zz, ww] = [x * x, y * y, z * z, w * w];
    let (ww_less_zz, xx_less_yy) = (ww - zz, xx - yy);
    [
        ww_less_zz + xx_less_yy,
        xy - wz,
        xz + wy,
        xy + wz,
        ww_less_zz - xx_less_yy,
        yz - wx,
        xz - wy,
        yz + wx,
        (ww + zz) - (xx + yy),
    ]
}

#[inline(always)]
fn moved<L: Lanes>(row: &[L], origin: L, [x, y, z]: [L; 3]) -> L {
    row[2].mul_add(z, row[1].mul_add(y, row[0].mul_add(x, origin)))
}

/// Where the parent's matrix puts a joint, and the model rotation of the joint's bone.
#[inline(always)]
pub fn place<L: Lanes>(parent: &[L; 16], rotation: [L; 4], joint: [L; 3]) -> ([L; 3], [L; 4]) {
    let position = each!(3, |row| moved(&parent[4 * row..], parent[4 * row + 3], joint));
    (position, turned(parent, rotation))
}

/// The matrix that turns by `rotation · bind`, and whose origin is `offset` along its own axes from
/// `position`.
#[inline(always)]
pub fn entry<L: Lanes>(
    position: [L; 3],
    rotation: [L; 4],
    bind: &[f32],
    offset: [L; 3],
) -> [L; 12] {
    let rows = scaled_rows(quat::mul(rotation, each!(4, |i| L::splat(bind[i]))));
    with_origin(rows, each!(3, |row| moved(&rows[3 * row..], position[row], offset)))
}

#[inline(always)]
fn with_origin<L: Lanes>([a, b, c, d, e, f, g, h, i]: [L; 9], [x, y, z]: [L; 3]) -> [L; 12] {
    [a, b, c, x, d, e, f, y, g, h, i, z]
}

/// [`place`] and then [`entry`].
#[inline(always)]
pub fn compose<L: Lanes>(
    parent: [L; 16],
    rotation: [L; 4],
    bind: &[f32],
    joint: [L; 3],
    offset: [L; 3],
) -> [L; 16] {
    let (position, rotation) = place(&parent, rotation, joint);
    join(entry(position, rotation, bind, offset), rotation)
}

/// As [`compose`] for a bone of fixed length, with its last three operands in one.
#[inline(always)]
pub fn compose_turn<L: Lanes>(parent: [L; 16], rotation: [L; 4], fixed: &[f32; 10]) -> [L; 16] {
    let (joint, offset) =
        (each!(3, |i| L::splat(fixed[4 + i])), each!(3, |i| L::splat(fixed[7 + i])));
    compose(parent, rotation, fixed, joint, offset)
}

/// The model rotation of a bone below.
#[inline(always)]
pub fn turned<L: Lanes>(parent: &[L; 16], rotation: [L; 4]) -> [L; 4] {
    quat::mul(each!(4, |i| parent[12 + i]), rotation)
}

/// The matrix that turns by `rotation · bind`, and puts `joint` where the parent's does. That holds
/// for a bone that is as long as it was bound, and needs half the products of [`place`] and [`entry`].
#[inline(always)]
pub fn hinged<L: Lanes>(
    parent: &[L; 16],
    rotation: [L; 4],
    bind: &[f32],
    joint: [L; 3],
) -> [L; 12] {
    let rows = scaled_rows(quat::mul(rotation, each!(4, |i| L::splat(bind[i]))));
    let origin = each!(3, |row| {
        let change = each!(3, |axis| parent[4 * row + axis] - rows[3 * row + axis]);
        moved(&change, parent[4 * row + 3], joint)
    });
    with_origin(rows, origin)
}

/// [`turned`] and then [`hinged`].
#[inline(always)]
pub fn hinge<L: Lanes>(parent: [L; 16], rotation: [L; 4], bind: &[f32], joint: [L; 3]) -> [L; 16] {
    let rotation = turned(&parent, rotation);
    join(hinged(&parent, rotation, bind, joint), rotation)
}

/// As [`hinge`] for a bone of fixed length, with its last two operands in one.
#[inline(always)]
pub fn fixed_hinge<L: Lanes>(parent: [L; 16], rotation: [L; 4], fixed: &[f32; 7]) -> [L; 16] {
    hinge(parent, rotation, fixed, each!(3, |i| L::splat(fixed[4 + i])))
}
