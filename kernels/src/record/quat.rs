//! Symbolic rotations. A run of products with constants collapses into one kernel call.

use super::value::{Quat, Scalar, Value, Vector, call};
use crate::op::Kernel;
use std::array::from_fn;
use std::ops::Mul;

/// A constant this near to the identity is the identity, but for rounding.
const ROUNDING: f32 = 3e-7;

impl Quat {
    /// No rotation.
    pub fn identity() -> Self {
        [0.0, 0.0, 0.0, 1.0].into()
    }

    /// A turn about +Y by radians.
    pub fn yaw(angle: Scalar) -> Self {
        let [sin, cos] = (angle * 0.5).sin_cos();
        Self::join([0.0.into(), sin, 0.0.into(), cos])
    }

    /// A share of the shortest turn from +Y towards `up`, which is first cut to `limit` radians.
    pub fn tilt(up: Vector, limit: f32, share: Scalar) -> Self {
        call(Kernel::Tilt, &[up.0, Scalar::from(limit).0, share.0])
    }

    fn is_identity(self) -> bool {
        self.known()
            .is_some_and(|[x, y, z, w]| [x, y, z, w - 1.0].iter().all(|part| part.abs() < ROUNDING))
    }

    fn inverted(self) -> Option<Self> {
        self.made_by(Kernel::QuatInverse).map(|inputs| Self(inputs[0]))
    }

    /// The inverse of a unit quaternion.
    pub fn inverse(self) -> Self {
        self.inverted().unwrap_or_else(|| call(Kernel::QuatInverse, &[self.0]))
    }

    /// Each component times a constant, as a reflection needs.
    pub fn signed(self, signs: [f32; 4]) -> Self {
        // By rows of four, every fifth number is on the diagonal.
        self.linear(from_fn(|index| if index % 5 == 0 { signs[index / 5] } else { 0.0 }))
    }

    /// A constant matrix, by rows, times this.
    pub fn linear(self, outer: [f32; 16]) -> Self {
        let inner = match (self.made_by(Kernel::QuatLinear), self.inverted()) {
            (Some(inputs), _) => {
                Value::<16>(inputs[1]).known().map(|inner| (Self(inputs[0]), inner))
            }
            (_, Some(plain)) => {
                Some((plain, from_fn(|i| [-1.0, -1.0, -1.0, 1.0][i / 4] * f32::from(i % 5 == 0))))
            }
            _ => None,
        };
        if let Some((source, inner)) = inner {
            let term = |index: usize, k: usize| {
                f64::from(outer[index / 4 * 4 + k]) * f64::from(inner[4 * k + index % 4])
            };
            return source
                .linear(from_fn(|index| (0..4).map(|k| term(index, k)).sum::<f64>() as f32));
        }
        if (0..16).all(|index| (outer[index] - f32::from(index % 5 == 0)).abs() < ROUNDING) {
            return self;
        }
        call(Kernel::QuatLinear, &[self.0, Value::from(outer).0])
    }

    /// Turns a vector.
    pub fn rotate(self, vector: impl Into<Vector>) -> Vector {
        let vector = vector.into();
        if self.is_identity() || vector.is(0.0) {
            vector
        } else {
            call(Kernel::Rotate, &[self.0, vector.0])
        }
    }

    /// Scaled to unit length, or `fallback` where it is shorter than 1e-8 or NaN.
    pub fn unit_or(self, fallback: Self) -> Self {
        call(Kernel::UnitOr4, &[self.0, fallback.0])
    }

    /// `self ± weight · other`, whichever is the short arc; exactly `self` where the weight is zero.
    pub fn accumulate_rotation(self, other: Self, weight: Scalar) -> Self {
        if weight.is(0.0) {
            self
        } else {
            call(Kernel::QuatAccumulate, &[self.0, other.0, weight.0])
        }
    }

    /// The normalised linear blend along the short arc.
    pub fn nlerp(self, to: Self, share: Scalar) -> Self {
        if self == to || share.is(0.0) {
            self
        } else if share.is(1.0) {
            to
        } else {
            call(Kernel::Nlerp, &[self.0, to.0, share.0])
        }
    }

    /// The blend at constant speed along the short arc.
    pub fn slerp(self, to: Self, share: Scalar) -> Self {
        if self == to || share.is(0.0) {
            self
        } else if share.is(1.0) {
            to
        } else {
            self * call::<4>(Kernel::Power, &[(self.inverse() * to).0, share.0])
        }
    }

    /// The [`Quat::nlerp`] from no rotation by the weight's size, inverted if it is negative.
    pub fn part(self, weight: Scalar) -> Self {
        if self.is_identity() || weight.is(0.0) {
            Self::identity()
        } else if weight.is(1.0) {
            self
        } else {
            call(Kernel::Part, &[self.0, weight.0])
        }
    }

    /// The rotation that takes the first vector of a pair, a unit one, to the other pair's
    /// exactly, and the second as nearly as that allows.
    pub fn align(from: [Vector; 2], to: [Vector; 2]) -> Self {
        call(Kernel::Align, &[from[0].0, from[1].0, to[0].0, to[1].0])
    }

    /// Puts the share `additive` of this rotation's difference from `base` on `overlay`, in local
    /// space, and blends towards that by `blend`.
    pub fn overlaid(self, base: Self, overlay: Self, blend: Scalar, additive: Scalar) -> Self {
        if self == base && base == overlay {
            return self;
        }
        call(Kernel::Overlay, &[self.0, base.0, overlay.0, Value::join([blend, additive]).0])
    }

    /// Two quads as eight half-precision floats, two to a word.
    pub fn halves(self, next: Self) -> Self {
        call(Kernel::Halves, &[self.0, next.0])
    }
}

impl Mul for Quat {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        // A product is linear in either factor, so one with a constant is a constant matrix times
        // the other. Neighbouring matrices then merge into one.
        match (self.known(), other.known(), self.inverted(), other.inverted()) {
            (_, Some([x, y, z, w]), ..) => {
                self.linear([w, z, -y, x, -z, w, x, y, y, -x, w, z, -x, -y, -z, w])
            }
            (Some([x, y, z, w]), ..) => {
                other.linear([w, -z, y, x, z, w, -x, y, -y, x, w, z, -x, -y, -z, w])
            }
            (.., Some(plain), _) | (.., Some(plain)) if plain == self || plain == other => {
                Self::identity()
            }
            (.., Some(plain), _) => match other.made_by(Kernel::QuatMul) {
                // A local that is taken back out of a model rotation is the one that went in.
                Some(factors) if factors[0] == plain.0 => Self(factors[1]),
                _ => call(Kernel::QuatInverseMul, &[plain.0, other.0]),
            },
            (.., Some(plain)) => call(Kernel::QuatMulInverse, &[self.0, plain.0]),
            _ => call(Kernel::QuatMul, &[self.0, other.0]),
        }
    }
}
