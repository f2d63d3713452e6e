//! Kernels on 3×4 matrices, stored by rows.

use crate::lanes::Lanes;

/// The rows of a unit quaternion's matrix.
#[inline(always)]
pub fn rotation_rows<L: Lanes>([x, y, z, w]: [L; 4]) -> [L; 9] {
    let (x2, y2, z2, one) = (x + x, y + y, z + z, L::splat(1.0));
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    let (less_xx, less_yy) = (x.neg_mul_add(x2, one), y.neg_mul_add(y2, one));
    [
        z.neg_mul_add(z2, less_yy),
        x.mul_add(y2, -wz),
        x.mul_add(z2, wy),
        x.mul_add(y2, wz),
        z.neg_mul_add(z2, less_xx),
        y.mul_add(z2, -wx),
        x.mul_add(z2, -wy),
        y.mul_add(z2, wx),
        y.neg_mul_add(y2, less_xx),
    ]
}

/// One row of a matrix times the matrix of `linear`, by rows, and `offset`.
#[inline(always)]
pub fn row_product<L: Lanes>([x, y, z, origin]: [L; 4], linear: [L; 9], offset: [L; 3]) -> [L; 4] {
    let [a, b, c] = each!(3, |i| z.mul_add(linear[6 + i], y.mul_add(linear[3 + i], x * linear[i])));
    [a, b, c, z.mul_add(offset[2], y.mul_add(offset[1], x.mul_add(offset[0], origin)))]
}

#[inline(always)]
pub fn product<L: Lanes>(parent: [L; 12], linear: [L; 9], offset: [L; 3]) -> [L; 12] {
    let mut result = parent;
    for row in result.as_chunks_mut().0 {
        *row = row_product(*row, linear, offset);
    }
    result
}

/// `parent · T · R`.
#[inline(always)]
pub fn compose<L: Lanes>(parent: [L; 12], translation: [L; 3], rotation: [L; 4]) -> [L; 12] {
    product(parent, rotation_rows(rotation), translation)
}

/// `parent · T · R` for a bone of fixed length, which most are.
#[inline(always)]
pub fn compose_turn<L: Lanes>(
    parent: [L; 12],
    translation: &[f32; 3],
    rotation: [L; 4],
) -> [L; 12] {
    compose(parent, each!(3, |axis| L::splat(translation[axis])), rotation)
}

/// `parent · T · R · S`.
#[inline(always)]
pub fn compose_scaled<L: Lanes>(
    parent: [L; 12],
    translation: [L; 3],
    rotation: [L; 4],
    scale: [L; 3],
) -> [L; 12] {
    let rows = rotation_rows(rotation);
    product(parent, each!(9, |i| rows[i] * scale[i % 3]), translation)
}

/// `parent` times a fixed matrix, such as an inverse bind matrix.
#[inline(always)]
pub fn compose_fixed<L: Lanes>(parent: [L; 12], fixed: &[f32; 12]) -> [L; 12] {
    compose_moved(parent, fixed, each!(3, |i| L::splat(fixed[4 * i + 3])))
}

/// As [`compose_fixed`], with a translation for each lane in place of the matrix's own.
#[inline(always)]
pub fn compose_moved<L: Lanes>(parent: [L; 12], fixed: &[f32; 12], offset: [L; 3]) -> [L; 12] {
    product(parent, each!(9, |i| L::splat(fixed[i / 3 * 4 + i % 3])), offset)
}

/// The product of any two.
#[inline(always)]
pub fn compose_matrix<L: Lanes>(parent: [L; 12], child: [L; 12]) -> [L; 12] {
    product(parent, each!(9, |i| child[i / 3 * 4 + i % 3]), each!(3, |i| child[4 * i + 3]))
}

/// The same twelve numbers by columns.
#[inline(always)]
pub fn columns<L: Lanes>(rows: [L; 12]) -> [L; 12] {
    each!(12, |i| rows[i % 3 * 4 + i / 3])
}

/// The whole 4×4 matrix by columns.
#[inline(always)]
pub fn square_columns<L: Lanes>(rows: [L; 12]) -> [L; 16] {
    each!(16, |i| if i % 4 < 3 { rows[i % 4 * 4 + i / 4] } else { L::splat(f32::from(i == 15)) })
}
