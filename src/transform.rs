//! The plain values that hosts pass in and read out.

use crate::{Error, Result};
use throng_formats::Local;

/// A bone's transform: scale first, then rotate, then translate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// In the parent's units, which are metres unless a bone above is scaled.
    pub translation: [f32; 3],
    /// A unit quaternion, `xyzw`.
    pub rotation: [f32; 4],
    /// Per axis.
    pub scale: [f32; 3],
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::from_local(Local::IDENTITY);

    pub(crate) const fn from_local(Local { translation, rotation, scale }: Local) -> Self {
        Self { translation, rotation, scale }
    }

    pub(crate) fn to_local(self) -> Local {
        let Self { translation, rotation, scale } = self;
        Local { translation, rotation, scale }
    }

    /// Folds an authored local, or unfolds a folded one, by a bone's signs.
    pub(crate) fn flipped(self, signs: &Local) -> Self {
        fn times<const N: usize>(values: [f32; N], signs: [f32; N]) -> [f32; N] {
            std::array::from_fn(|index| values[index] * signs[index])
        }
        Self {
            translation: times(self.translation, signs.translation),
            rotation: times(self.rotation, signs.rotation),
            scale: times(self.scale, signs.scale),
        }
    }
}

/// Where a character is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Placement {
    /// The origin of its model space, in metres.
    pub position: [f32; 3],
    /// A unit quaternion, `xyzw`. All zeros read as no rotation.
    pub rotation: [f32; 4],
}

impl Placement {
    /// At the world's origin, and not turned.
    pub const ORIGIN: Self = Self { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] };

    /// Upright at `position`, turned by `yaw` radians from +Z towards +X. The character then faces
    /// that plus [`crate::Skeleton::facing`].
    pub fn new(position: [f32; 3], yaw: f32) -> Self {
        let (sin, cos) = (yaw / 2.0).sin_cos();
        Self { position, rotation: [0.0, sin, 0.0, cos] }
    }

    /// The turn about +Y in radians, from −π to π.
    pub fn yaw(&self) -> f32 {
        let [_, y, _, w] = self.rotation;
        2.0 * (y * w.signum()).atan2(w.abs())
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.position.iter().chain(&self.rotation).all(|number| number.is_finite()) {
            return Ok(());
        }
        Err(Error::invalid(format!("a character cannot be at {self:?}; give finite numbers")))
    }

    /// The rotation that is stored. C leaves zeros where an initialiser gives only a position, and a
    /// quaternion with no length could not be normalised.
    #[inline]
    pub(crate) fn rotation_or_none(&self) -> [f32; 4] {
        let square: f32 = self.rotation.iter().map(|part| part * part).sum();
        if square < f32::MIN_POSITIVE { Self::ORIGIN.rotation } else { self.rotation }
    }
}
