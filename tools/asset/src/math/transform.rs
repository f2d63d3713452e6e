//! Local transforms, and matrices as an archive stores them.

use super::{Mat3, Mat4, Quat, Vec3, Vec4, narrow, widen};
use throng_formats::{Affine, Local};

/// The share by which the axes of an even scale may differ, which allows for rounding through
/// `f32`.
const EVEN_SCALE: f64 = 1e-5;

/// Translate · rotate · scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Applied last.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Applied first.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self {
        translation: Vec3::new(0.0, 0.0, 0.0),
        rotation: Quat::IDENTITY,
        scale: Vec3::new(1.0, 1.0, 1.0),
    };

    /// As a matrix on column vectors.
    pub fn to_matrix(self) -> Mat4 {
        let [x, y, z] = self.rotation.to_matrix().cols;
        let [x, y, z] = [x * self.scale.x, y * self.scale.y, z * self.scale.z]
            .map(Vec3::into_homogeneous_vector);
        Mat4::new(x, y, z, self.translation.into_homogeneous_point())
    }

    /// Splits a matrix, dropping any shear. The scale takes the signs of `like`, except that x is
    /// flipped if the matrix has the other handedness.
    pub fn decompose(matrix: Mat4, like: Vec3) -> Self {
        let columns = matrix.truncate().cols;
        let mut scale = Vec3::from(columns.map(|column| column.mag())) * like.map(f64::signum);
        if matrix.truncate().determinant() * scale.x * scale.y * scale.z < 0.0 {
            scale.x = -scale.x;
        }
        // The two longest columns fix the rotation, since the third may have no length.
        let shortest = (0..3).min_by(|&a, &b| scale[a].abs().total_cmp(&scale[b].abs()));
        let [first, second] = [1, 2].map(|step| (shortest.unwrap_or(2) + step) % 3);
        let units = Mat3::identity().cols;
        let wanted = |axis: usize| columns[axis] * scale[axis];
        let swing = Quat::arc(units[first], wanted(first));
        let axis = swing * units[first];
        let from = swing * units[second];
        let twist = axis.cross(from).dot(wanted(second)).atan2(from.dot(wanted(second)) + 0.0);
        Self {
            translation: matrix.cols[3].xyz(),
            rotation: Quat::about(axis, twist) * swing,
            scale,
        }
    }

    /// Whether the scale has one size on all axes, whatever its signs.
    pub fn scales_evenly(self) -> bool {
        let size = self.scale.abs();
        size.component_max() - size.component_min() <= EVEN_SCALE * size.component_max()
    }

    /// The product of this and a local under it. It is exact if this one scales evenly.
    pub fn then(self, child: Self) -> Self {
        let scale = self.scale * child.scale;
        if !self.scales_evenly() {
            return Self::decompose(self.to_matrix() * child.to_matrix(), scale);
        }
        let signs = self.scale.map(f64::signum);
        // Moving a reflection past a rotation reflects its axis, and an odd one reverses its sense.
        let xyz = child.rotation.xyz * signs * (signs.x * signs.y * signs.z);
        Self {
            translation: self.translation + self.rotation * (self.scale * child.translation),
            rotation: self.rotation * Quat { xyz, w: child.rotation.w },
            scale,
        }
    }

    /// Blends as the runtime's sampler does.
    pub fn lerp(self, to: Self, share: f64) -> Self {
        Self {
            translation: self.translation + (to.translation - self.translation) * share,
            rotation: self.rotation.nlerp(to.rotation, share),
            scale: self.scale + (to.scale - self.scale) * share,
        }
    }

    /// Folds an authored local, or unfolds a folded one, by the signs of
    /// [`throng_formats::Bone::folding`].
    pub fn flipped(self, signs: &Local) -> Self {
        let [x, y, z, _] = signs.rotation;
        Self {
            translation: self.translation * widen(signs.translation),
            rotation: Quat { xyz: self.rotation.xyz * widen([x, y, z]), w: self.rotation.w },
            scale: self.scale * widen(signs.scale),
        }
    }
}

impl From<Local> for Transform {
    fn from(local: Local) -> Self {
        let rotation = Quat::from_array(local.rotation.map(f64::from));
        Self { translation: widen(local.translation), rotation, scale: widen(local.scale) }
    }
}

impl From<Transform> for Local {
    fn from(local: Transform) -> Self {
        let rotation = local.rotation.to_array().map(|component| component as f32);
        Self { translation: narrow(local.translation), rotation, scale: narrow(local.scale) }
    }
}

/// The top three rows of a matrix.
pub fn to_affine(matrix: Mat4) -> Affine {
    std::array::from_fn(|row| matrix.cols.map(|column| column[row] as f32))
}

/// A stored 3×4 matrix as a whole one.
pub fn from_affine(rows: &Affine) -> Mat4 {
    let [x, y, z] = rows.map(|row| Vec4::from(row.map(f64::from)));
    Mat4::new(x, y, z, Vec4::unit_w()).transposed()
}
