//! Rotations.

use super::{Mat3, Vec3, across, direction, reflect};
use std::ops::Mul;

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
        // Adding the identity to the quaternion of twice the turn halves it, with no sine or
        // cosine.
        let w = lengths + from.dot(to);
        if lengths == 0.0 {
            Self::IDENTITY
        } else if w < 1e-12 * lengths {
            // The directions are opposite, so a half turn about any axis across them will do.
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
        // The result is normalised, so any common divisor of the two weights will do.
        self.combine(((1.0 - share) * half).sin() / half, to, (share * half).sin() / half)
    }

    /// The part of this turn that is about a unit axis, which is its own part along that axis.
    pub fn around(self, axis: Vec3) -> Self {
        Self { xyz: axis * self.xyz.dot(axis), w: self.w }.normalized()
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
        // This is q v q⁻¹, multiplied out for a unit quaternion.
        let twice = self.xyz.cross(vector) * 2.0;
        vector + twice * self.w + self.xyz.cross(twice)
    }
}

/// The turn about an axis that brings one vector nearest to another.
pub fn twist(axis: Vec3, from: Vec3, to: Vec3) -> Quat {
    let (axis, from, to) = (direction(axis), across(from, axis), across(to, axis));
    // Adding zero turns −0 into 0, for which `atan2` would give a half turn.
    Quat::about(axis, axis.dot(from.cross(to)).atan2(from.dot(to) + 0.0)).normalized()
}

/// A rotation in the mirror across a model axis.
pub fn reflect_turn(rotation: Quat, axis: usize) -> Quat {
    // A mirror reflects the axis and also reverses the sense of the turn.
    Quat { xyz: -reflect(rotation.xyz, axis), w: rotation.w }
}
