//! Sixteen whole numbers in two vectors of AVX2, or in one of AVX-512.
//!
//! SAFETY, for every intrinsic below: these types are named only by the lane types of their level,
//! which are used only once its CPU features have been detected.

use crate::lanes::integers::{Integers, LANE_BITS};
use std::arch::x86_64::*;

/// A macro, so that tests can compile the same source against a model of the instructions.
macro_rules! avx512_integers {
    () => {
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub(crate) struct Avx512Integers(__m512i);

        impl Integers for Avx512Integers {
            #[inline(always)]
            fn splat(value: i32) -> Self {
                Self(detected!(_mm512_set1_epi32(value)))
            }

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self(detected!(_mm512_add_epi32(self.0, other.0)))
            }

            #[inline(always)]
            fn and(self, other: Self) -> Self {
                Self(detected!(_mm512_and_si512(self.0, other.0)))
            }

            #[inline(always)]
            fn sub_pairs(self, other: Self) -> Self {
                Self(detected!(_mm512_sub_epi16(self.0, other.0)))
            }

            #[inline(always)]
            fn clamp_pairs(self, low: Self, high: Self) -> Self {
                Self(detected!(_mm512_min_epi16(_mm512_max_epi16(self.0, low.0), high.0)))
            }

            #[inline(always)]
            fn dot_pairs(self, other: Self) -> Self {
                Self(detected!(_mm512_madd_epi16(self.0, other.0)))
            }

            #[inline(always)]
            fn less(self, other: Self) -> u16 {
                detected!(_mm512_cmplt_epi32_mask(self.0, other.0))
            }

            #[inline(always)]
            fn equal(self, other: Self) -> u16 {
                detected!(_mm512_cmpeq_epi32_mask(self.0, other.0))
            }

            #[inline(always)]
            fn least(self, lanes: u16) -> i32 {
                detected!(_mm512_mask_reduce_min_epi32(lanes, self.0))
            }
        }
    };
}
#[cfg(test)]
pub(super) use avx512_integers;

avx512_integers!();

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Avx2Integers([__m256i; 2]);

/// Calls an intrinsic on the first vectors of two operands, and on the second.
macro_rules! both {
    ($intrinsic:ident($a:expr, $b:expr)) => {{
        let (Avx2Integers(a), Avx2Integers(b)) = ($a, $b);
        Avx2Integers(detected!([$intrinsic(a[0], b[0]), $intrinsic(a[1], b[1])]))
    }};
}

impl Avx2Integers {
    /// The sign of each lane.
    #[inline(always)]
    fn bits(self) -> u16 {
        let [low, high] = bytemuck::cast(self);
        detected!(_mm256_movemask_ps(low) | _mm256_movemask_ps(high) << 8) as u16
    }
}

impl Integers for Avx2Integers {
    #[inline(always)]
    fn splat(value: i32) -> Self {
        Self([detected!(_mm256_set1_epi32(value)); 2])
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        both!(_mm256_add_epi32(self, other))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        both!(_mm256_and_si256(self, other))
    }

    #[inline(always)]
    fn sub_pairs(self, other: Self) -> Self {
        both!(_mm256_sub_epi16(self, other))
    }

    #[inline(always)]
    fn clamp_pairs(self, low: Self, high: Self) -> Self {
        both!(_mm256_min_epi16(both!(_mm256_max_epi16(self, low)), high))
    }

    #[inline(always)]
    fn dot_pairs(self, other: Self) -> Self {
        both!(_mm256_madd_epi16(self, other))
    }

    #[inline(always)]
    fn less(self, other: Self) -> u16 {
        both!(_mm256_cmpgt_epi32(other, self)).bits()
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u16 {
        both!(_mm256_cmpeq_epi32(self, other)).bits()
    }

    #[inline(always)]
    fn least(self, lanes: u16) -> i32 {
        let own = Self::splat(lanes.into()).and(Self::load(&LANE_BITS));
        let Self(unwanted) = both!(_mm256_cmpeq_epi32(own, Self::splat(0)));
        detected!({
            let most = _mm256_set1_epi32(i32::MAX);
            let eight = _mm256_min_epi32(
                _mm256_blendv_epi8(self.0[0], most, unwanted[0]),
                _mm256_blendv_epi8(self.0[1], most, unwanted[1]),
            );
            let four =
                _mm_min_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256::<1>(eight));
            let two = _mm_min_epi32(four, _mm_shuffle_epi32::<0x4e>(four));
            _mm_cvtsi128_si32(_mm_min_epi32(two, _mm_shuffle_epi32::<0xb1>(two)))
        })
    }
}
