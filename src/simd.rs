//! The choice of vector instructions.

use crate::{Error, Result};
use throng_kernels::Level;

/// A set of vector instructions. The widest that the CPU has is used unless another is asked for.
///
/// The two AVX sets give the same bits; the portable one agrees with them to about 1e-5, and to
/// 1e-4 in limbs that IK holds nearly straight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// Four characters at once, with SSE2, NEON or WebAssembly SIMD.
    Portable,
    /// Eight characters at once, with AVX2, FMA and F16C.
    Avx2,
    /// Sixteen characters at once, with AVX-512 F, BW and DQ.
    Avx512,
}

impl Simd {
    /// Every set that this CPU has, narrowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|simd| simd.detect().is_some())
    }

    /// The widest set that this CPU has.
    pub fn best() -> Self {
        Self::supported().last().unwrap_or(Self::Portable)
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    fn detect(self) -> Option<Level> {
        match self {
            Self::Portable => Some(Level::PORTABLE),
            Self::Avx2 => Level::avx2(),
            Self::Avx512 => Level::avx512(),
        }
    }

    pub(crate) fn level(self) -> Result<Level> {
        let lacks = || format!("this CPU lacks {}; use {}", self.name(), Self::best().name());
        self.detect().ok_or_else(|| Error::invalid(lacks()))
    }
}
