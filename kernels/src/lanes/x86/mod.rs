//! The AVX2 and AVX-512 back ends.
//!
//! SAFETY, for every intrinsic below: only `Level::dispatch` names these types, and only with a
//! level that was made by detecting their CPU features. Pointers have comments of their own.

/// Calls an intrinsic. It is defined before the modules below so that they can use it too.
macro_rules! detected {
    ($call:expr) => {
        // SAFETY: see the top of this file.
        unsafe { $call }
    };
}

mod integers;
#[cfg(test)]
pub(crate) mod model;

use super::Lanes;
use crate::Quad;
use integers::{Avx2Integers, Avx512Integers};
use std::arch::x86_64::*;

/// Defines a lane type from the intrinsics that both widths have in the same form.
macro_rules! backend {
    (
        $name:ident($vector:ty), $width:literal, $integers:ty, $(#[$features:meta])?
        $add:ident $sub:ident $mul:ident $div:ident $xor:ident $set1:ident $fmadd:ident
        $fnmadd:ident $sqrt:ident $min:ident $max:ident $unpacklo:ident $unpackhi:ident
        $shuffle:ident $stream:ident $shuffle_bytes:ident $and:ident $convert:ident
        { $($own:item)* }
    ) => {
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub(crate) struct $name($vector);

        backend!(@operator $name, Add, add, $add);
        backend!(@operator $name, Sub, sub, $sub);
        backend!(@operator $name, Mul, mul, $mul);
        backend!(@operator $name, Div, div, $div);

        impl std::ops::Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(detected!($xor(self.0, $set1(-0.0))))
            }
        }

        impl Lanes for $name {
            type Integers = $integers;

            const WIDTH: usize = $width;
            const PICKS: usize = $width;

            #[inline(always)]
            fn enter<R>(work: impl FnOnce() -> R) -> R {
                #[inline(never)]
                $(#[$features])?
                unsafe fn with_features<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                detected!(with_features(work))
            }

            #[inline(always)]
            fn splat(value: f32) -> Self {
                Self(detected!($set1(value)))
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                Self(detected!($fmadd(self.0, factor.0, addend.0)))
            }

            #[inline(always)]
            fn neg_mul_add(self, factor: Self, minuend: Self) -> Self {
                Self(detected!($fnmadd(self.0, factor.0, minuend.0)))
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(detected!($sqrt(self.0)))
            }

            // These two instructions give their second operand if either is NaN.
            #[inline(always)]
            fn at_least(self, floor: Self) -> Self {
                Self(detected!($max(self.0, floor.0)))
            }

            #[inline(always)]
            fn at_most(self, ceiling: Self) -> Self {
                Self(detected!($min(self.0, ceiling.0)))
            }

            #[inline(always)]
            fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
                detected!({
                    let (ab_low, ab_high) = ($unpacklo(a.0, b.0), $unpackhi(a.0, b.0));
                    let (cd_low, cd_high) = ($unpacklo(c.0, d.0), $unpackhi(c.0, d.0));
                    [
                        Self($shuffle::<0x44>(ab_low, cd_low)),
                        Self($shuffle::<0xee>(ab_low, cd_low)),
                        Self($shuffle::<0x44>(ab_high, cd_high)),
                        Self($shuffle::<0xee>(ab_high, cd_high)),
                    ]
                })
            }

            #[inline(always)]
            fn load_fields<'a>(window: impl Fn(usize) -> &'a Quad, picks: Self, masks: Self) -> Self {
                let [windows, picks, masks] = [Self::gather(window), picks, masks];
                let words = detected!($shuffle_bytes(bytemuck::cast(windows), bytemuck::cast(picks)));
                Self(detected!($convert($and(words, bytemuck::cast(masks)))))
            }

            #[inline(always)]
            unsafe fn stream(self, to: *mut Self) {
                // The caller gives an aligned, writable pointer.
                detected!($stream(to.cast(), self.0))
            }

            #[inline(always)]
            fn fence() {
                detected!(_mm_sfence())
            }

            $(#[inline(always)] $own)*
        }
    };
    (@operator $name:ident, $trait:ident, $method:ident, $intrinsic:ident) => {
        impl std::ops::$trait for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(detected!($intrinsic(self.0, other.0)))
            }
        }
    };
}

/// A macro, so that tests can compile the same source against a model of the instructions.
macro_rules! avx512 {
    ($(#[$features:meta])?) => {
        backend! {
            Avx512(__m512), 16, Avx512Integers, $(#[$features])?
            _mm512_add_ps _mm512_sub_ps _mm512_mul_ps _mm512_div_ps _mm512_xor_ps _mm512_set1_ps
            _mm512_fmadd_ps _mm512_fnmadd_ps _mm512_sqrt_ps _mm512_min_ps _mm512_max_ps
            _mm512_unpacklo_ps _mm512_unpackhi_ps _mm512_shuffle_ps _mm512_stream_ps
            _mm512_shuffle_epi8 _mm512_and_si512 _mm512_cvtepi32_ps
            {
                fn floor(self) -> Self {
                    Self(detected!(_mm512_roundscale_ps::<DOWN>(self.0)))
                }

                fn if_less(self, limit: Self, yes: Self, no: Self) -> Self {
                    let less = detected!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, limit.0));
                    Self(detected!(_mm512_mask_blend_ps(less, no.0, yes.0)))
                }

                fn positive_lanes(self) -> u32 {
                    detected!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(_mm512_set1_ps(0.0), self.0)).into()
                }

                fn gather<'a>(quad: impl Fn(usize) -> &'a Quad) -> Self {
                    let quads = [load(quad(0)), load(quad(1)), load(quad(2)), load(quad(3))];
                    Self(detected!({
                        let all = _mm512_castps128_ps512(quads[0]);
                        let all = _mm512_insertf32x4::<1>(all, quads[1]);
                        let all = _mm512_insertf32x4::<2>(all, quads[2]);
                        _mm512_insertf32x4::<3>(all, quads[3])
                    }))
                }

                fn pick(numbers: &[f32; 16], indices: Self) -> Self {
                    let numbers = bytemuck::cast(*numbers);
                    Self(detected!(_mm512_permutexvar_ps(_mm512_cvtps_epi32(indices.0), numbers)))
                }

                unsafe fn load_shorts(from: *const u32) -> Self {
                    // The caller gives 32 readable bytes.
                    let shorts = detected!(_mm256_loadu_si256(from.cast()));
                    Self(detected!(_mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(shorts))))
                }

                fn halves(low: Self, high: Self) -> Self {
                    Self(detected!({
                        let low = _mm512_castsi256_si512(_mm512_cvtps_ph::<NEAREST>(low.0));
                        let high = _mm512_castsi256_si512(_mm512_cvtps_ph::<NEAREST>(high.0));
                        bytemuck::cast(_mm512_permutex2var_epi16(low, bytemuck::cast(INTERLEAVE), high))
                    }))
                }
            }
        }
    };
}
#[cfg(test)]
use {avx512, backend};

/// Picks 16-bit words from two vectors in turn.
const INTERLEAVE: [u16; 32] = [
    0, 32, 1, 33, 2, 34, 3, 35, 4, 36, 5, 37, 6, 38, 7, 39, 8, 40, 9, 41, 10, 42, 11, 43, 12, 44,
    13, 45, 14, 46, 15, 47,
];
const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;

#[inline(always)]
fn load(quad: &Quad) -> __m128 {
    // SAFETY: every x86-64 CPU has SSE; `quad` covers the 16 bytes, and need not be aligned.
    unsafe { _mm_loadu_ps(quad.as_ptr()) }
}

avx512!(#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx2,fma,f16c")]);

backend! {
    Avx2(__m256), 8, Avx2Integers, #[target_feature(enable = "avx2,fma,f16c")]
    _mm256_add_ps _mm256_sub_ps _mm256_mul_ps _mm256_div_ps _mm256_xor_ps _mm256_set1_ps
    _mm256_fmadd_ps _mm256_fnmadd_ps _mm256_sqrt_ps _mm256_min_ps _mm256_max_ps
    _mm256_unpacklo_ps _mm256_unpackhi_ps _mm256_shuffle_ps _mm256_stream_ps
    _mm256_shuffle_epi8 _mm256_and_si256 _mm256_cvtepi32_ps
    {
        fn floor(self) -> Self {
            Self(detected!(_mm256_round_ps::<DOWN>(self.0)))
        }

        fn if_less(self, limit: Self, yes: Self, no: Self) -> Self {
            let less = detected!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, limit.0));
            Self(detected!(_mm256_blendv_ps(no.0, yes.0, less)))
        }

        fn positive_lanes(self) -> u32 {
            detected!(_mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(_mm256_setzero_ps(), self.0))) as u32
        }

        fn gather<'a>(quad: impl Fn(usize) -> &'a Quad) -> Self {
            let (low, high) = (load(quad(0)), load(quad(1)));
            Self(detected!(_mm256_set_m128(high, low)))
        }

        fn pick(numbers: &[f32; 16], indices: Self) -> Self {
            let [numbers, _]: [__m256; 2] = bytemuck::cast(*numbers);
            Self(detected!(_mm256_permutevar8x32_ps(numbers, _mm256_cvtps_epi32(indices.0))))
        }

        unsafe fn load_shorts(from: *const u32) -> Self {
            // The caller gives 16 readable bytes.
            Self(detected!(_mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128(from.cast())))))
        }

        fn halves(low: Self, high: Self) -> Self {
            Self(detected!({
                let low = _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<NEAREST>(low.0));
                let high = _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<NEAREST>(high.0));
                bytemuck::cast(_mm256_or_si256(low, _mm256_slli_epi32::<16>(high)))
            }))
        }
    }
}
