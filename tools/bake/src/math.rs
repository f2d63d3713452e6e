//! Scalar `f64` maths for offline work. Vectors and matrices are ultraviolet's; quaternions are
//! `xyzw`, which its rotors are not.

use std::ops::Mul;
use throng_formats::{Affine, Local, Skeleton};
pub use ultraviolet::{DMat3 as Mat3, DMat4 as Mat4, DVec3 as Vec3, DVec4 as Vec4};

/// A rotation. `a * b` applies `b` first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quat {
    /// The vector part.
    pub xyz: Vec3,
    /// The scalar part.
    pub w: f64,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self { xyz: Vec3::new(0.0, 0.0, 0.0), w: 1.0 };

    /// From `xyzw`, as given.
    pub fn from_array([x, y, z, w]: [f64; 4]) -> Self {
        Self { xyz: Vec3::new(x, y, z), w }
    }

    /// As `xyzw`.
    pub fn to_array(self) -> [f64; 4] {
        [self.xyz.x, self.xyz.y, self.xyz.z, self.w]
    }

    /// A right-handed turn about a unit axis.
    pub fn about(axis: Vec3, radians: f64) -> Self {
        let (sin, cos) = (radians / 2.0).sin_cos();
        Self { xyz: axis * sin, w: cos }
    }

    /// A turn about +Y, which takes +Z towards +X.
    pub fn yaw(radians: f64) -> Self {
        Self::about(Vec3::unit_y(), radians)
    }

    /// The shortest arc from one direction to another; none if either has no length.
    pub fn arc(from: Vec3, to: Vec3) -> Self {
        let lengths = (from.mag_sq() * to.mag_sq()).sqrt();
        let w = lengths + from.dot(to);
        if lengths == 0.0 {
            Self::IDENTITY
        } else if w < 1e-12 * lengths {
            let other = if from.x.abs() < from.y.abs() { Vec3::unit_x() } else { Vec3::unit_y() };
            Self { xyz: from.cross(other).normalized(), w: 0.0 }
        } else {
            Self { xyz: from.cross(to) / lengths, w: w / lengths }.normalized()
        }
    }

    /// The rotation that takes X, Y and Z to the columns of an orthonormal matrix.
    pub fn from_matrix(matrix: Mat3) -> Self {
        let [x, y, z] = matrix.cols;
        // Each candidate is the quaternion times one of its components; the largest is best.
        let candidates = [
            [1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ];
        let best = (0..4).max_by(|&a, &b| candidates[a][a].total_cmp(&candidates[b][b]));
        Self::from_array(candidates[best.unwrap_or(3)]).normalized()
    }

    /// The matrix of a unit quaternion.
    pub fn to_matrix(self) -> Mat3 {
        Mat3::new(self * Vec3::unit_x(), self * Vec3::unit_y(), self * Vec3::unit_z())
    }

    /// The inverse of a unit quaternion.
    pub fn inverse(self) -> Self {
        Self { xyz: -self.xyz, w: self.w }
    }

    /// The four-dimensional dot product.
    pub fn dot(self, other: Self) -> f64 {
        self.xyz.dot(other.xyz) + self.w * other.w
    }

    /// Scaled to unit length; the identity if it has none.
    pub fn normalized(self) -> Self {
        let length = self.dot(self).sqrt();
        if length > 1e-12 {
            Self { xyz: self.xyz / length, w: self.w / length }
        } else {
            Self::IDENTITY
        }
    }

    /// The angle in radians, at most π, between two rotations.
    pub fn angle_to(self, other: Self) -> f64 {
        let between = self.inverse() * other;
        2.0 * between.xyz.mag().atan2(between.w.abs())
    }

    /// The twist about +Y, in radians.
    pub fn heading(self) -> f64 {
        let sign = self.w.signum();
        2.0 * (sign * self.xyz.y).atan2(sign * self.w)
    }

    /// A normalised linear blend along the short arc.
    pub fn nlerp(self, to: Self, share: f64) -> Self {
        self.combine(1.0 - share, to, share)
    }

    /// A blend at constant speed along the short arc.
    pub fn slerp(self, to: Self, share: f64) -> Self {
        let half = self.angle_to(to) / 2.0;
        if half < 1e-6 {
            return self.nlerp(to, share);
        }
        self.combine(((1.0 - share) * half).sin() / half, to, (share * half).sin() / half)
    }

    fn combine(self, weight: f64, other: Self, other_weight: f64) -> Self {
        let signed = if self.dot(other) < 0.0 { -other_weight } else { other_weight };
        Self { xyz: self.xyz * weight + other.xyz * signed, w: self.w * weight + other.w * signed }
            .normalized()
    }
}

impl Mul for Quat {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let xyz = other.xyz * self.w + self.xyz * other.w + self.xyz.cross(other.xyz);
        Self { xyz, w: self.w * other.w - self.xyz.dot(other.xyz) }
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;
    fn mul(self, vector: Vec3) -> Vec3 {
        let twice = self.xyz.cross(vector) * 2.0;
        vector + twice * self.w + self.xyz.cross(twice)
    }
}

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

    /// Splits a matrix, dropping any shear. The scale has the signs of `like`, but for x where
    /// the matrix has the other handedness.
    pub fn decompose(matrix: Mat4, like: Vec3) -> Self {
        let columns = matrix.truncate().cols;
        let mut scale = Vec3::from(columns.map(|column| column.mag())) * like.map(f64::signum);
        if matrix.truncate().determinant() * scale.x * scale.y * scale.z < 0.0 {
            scale.x = -scale.x;
        }
        // The two longest columns fix the rotation, since the third may have no length.
        let shortest = (0..3).min_by(|&a, &b| scale[a].abs().total_cmp(&scale[b].abs()));
        let [first, second] = [1, 2].map(|step| (shortest.unwrap_or(2) + step) % 3);
        let (units, wanted) = (Mat3::identity().cols, |axis: usize| columns[axis] * scale[axis]);
        let swing = Quat::arc(units[first], wanted(first));
        let (axis, from) = (swing * units[first], swing * units[second]);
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
        size.component_max() - size.component_min() <= 1e-5 * size.component_max()
    }

    /// The product of this and a local under it. It is exact if this one scales evenly.
    pub fn then(self, child: Self) -> Self {
        let scale = self.scale * child.scale;
        if !self.scales_evenly() {
            return Self::decompose(self.to_matrix() * child.to_matrix(), scale);
        }
        let signs = self.scale.map(f64::signum);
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

/// A stored vector as an offline one.
pub fn widen(vector: [f32; 3]) -> Vec3 {
    vector.map(f64::from).into()
}

/// An offline vector as a stored one.
pub fn narrow(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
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

/// A bone in model space.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// The product of the local matrices, scale and shear included.
    pub matrix: Mat4,
    /// The product of the local rotations.
    pub rotation: Quat,
}

impl Placed {
    /// Where the bone is.
    pub fn position(&self) -> Vec3 {
        self.matrix.cols[3].xyz()
    }
}

/// The rest pose of a skeleton.
pub fn rest_pose(skeleton: &Skeleton) -> Vec<Transform> {
    skeleton.bones.iter().map(|bone| bone.rest.into()).collect()
}

/// Takes a pose from local space to model space.
pub fn model_pose(skeleton: &Skeleton, locals: &[Transform]) -> Vec<Placed> {
    let mut placed: Vec<Placed> = Vec::with_capacity(locals.len());
    for (bone, local) in locals.iter().enumerate() {
        let own = Placed { matrix: local.to_matrix(), rotation: local.rotation };
        placed.push(skeleton.parent(bone).map_or(own, |parent| Placed {
            matrix: placed[parent].matrix * own.matrix,
            rotation: placed[parent].rotation * own.rotation,
        }));
    }
    placed
}
