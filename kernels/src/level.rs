//! Which vector instructions to use, chosen at run time.

use crate::lanes::{Lanes, Portable};

/// A set of vector instructions that this CPU is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(all(test, target_arch = "x86_64"))]
    Avx512Model,
}

/// Work that is written once for every kind of lanes.
pub(crate) trait Task {
    fn run<L: Lanes>(self);
}

impl Level {
    /// Four lanes: SSE2, NEON or WebAssembly SIMD, as the compiler's target has.
    pub const PORTABLE: Self = Self(Instructions::Portable);

    /// Eight lanes, if the CPU has AVX2, FMA and F16C.
    pub fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c")
        {
            return Some(Self(Instructions::Avx2));
        }
        None
    }

    /// Sixteen lanes, if the CPU has AVX-512 F, BW and DQ.
    pub fn avx512() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
        {
            return Self::avx2().and(Some(Self(Instructions::Avx512)));
        }
        None
    }

    /// Every level that the CPU has, narrowest first. This crate's own tests also get the
    /// AVX-512 back end on a model of its instructions.
    pub fn supported() -> Vec<Self> {
        let levels = [
            Some(Self::PORTABLE),
            #[cfg(all(test, target_arch = "x86_64"))]
            Some(Self(Instructions::Avx512Model)),
            Self::avx2(),
            Self::avx512(),
        ];
        levels.into_iter().flatten().collect()
    }

    /// How many characters a block holds.
    pub fn lanes(self) -> usize {
        match self.0 {
            Instructions::Portable => Portable::WIDTH,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => 8,
            #[cfg(target_arch = "x86_64")]
            _ => 16,
        }
    }

    /// The narrowest level that has lanes for so many characters, and gives the same bits as this one.
    pub(crate) fn narrowed(self, _characters: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if self.0 == Instructions::Avx512 && _characters <= 8 {
            return Self(Instructions::Avx2);
        }
        self
    }

    /// The only place that names the AVX lane types, so they are used only once detected.
    #[inline]
    pub(crate) fn dispatch(self, task: impl Task) {
        match self.0 {
            Instructions::Portable => task.run::<Portable>(),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => task.run::<crate::lanes::Avx2>(),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => task.run::<crate::lanes::Avx512>(),
            #[cfg(all(test, target_arch = "x86_64"))]
            Instructions::Avx512Model => task.run::<crate::lanes::Avx512Model>(),
        }
    }
}
