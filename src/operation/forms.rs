//! The forms that a layer's setting takes, by which characters are sorted into blocks.
//!
//! Most chains are off, or wholly in root or in local space. A tape for characters whose chains
//! have one such form, and who are not fading, needs no selects and keeps fixed bones fixed.

use throng_kernels::{Quad, Scalar};

/// With two bits for each, the code of this many pieces is exact as an `f32`.
const MAX_PIECES: usize = 12;

const OFF: u32 = 0;
const IN_ROOT: u32 = 1;
const IN_LOCAL: u32 = 2;
const MIXED: u32 = 3;

/// The space that each piece of a layer's chains is mixed in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Form(pub(crate) f32);

impl Form {
    pub(crate) const OFF: Self = Self(0.0);

    /// The form of these sliders. With too many pieces it is NaN, which equals no form.
    pub(crate) fn of(sliders: &[Quad]) -> Self {
        if sliders.len() > MAX_PIECES {
            return Self(f32::NAN);
        }
        let space = |&[_, _, local, global]: &Quad| match (local, global) {
            (_, 0.0) => OFF,
            (0.0, 1.0) => IN_ROOT,
            (1.0, 1.0) => IN_LOCAL,
            _ => MIXED,
        };
        Self(sliders.iter().rev().fold(0, |code, quad| code << 2 | space(quad)) as f32)
    }

    /// A piece's sliders, with those that this form fixes as constants.
    pub(crate) fn fix(self, piece: usize, sliders: [Scalar; 4]) -> [Scalar; 4] {
        let [local, global] = match (self.0 as u32).unbounded_shr(2 * piece as u32) & 3 {
            OFF => [0.0, 0.0],
            IN_ROOT => [0.0, 1.0],
            IN_LOCAL => [1.0, 1.0],
            _ => return sliders,
        };
        [sliders[0], sliders[1], local.into(), global.into()]
    }
}
