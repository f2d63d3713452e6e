//! Four lanes on whatever the compiler's target always has.

use super::Lanes;
use crate::Quad;
use bytemuck::cast;
use wide::{f32x4, i32x4, u32x4};

pub(crate) type Portable = f32x4;

impl Lanes for f32x4 {
    type Integers = [i32x4; 4];

    const WIDTH: usize = 4;
    // SSE2 has no shuffle by a vector of indices.
    const PICKS: usize = 1;

    #[inline(never)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x4::splat(value)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, minuend: Self) -> Self {
        minuend - self * factor
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x4::sqrt(self)
    }

    #[inline(always)]
    fn floor(self) -> Self {
        f32x4::floor(self)
    }

    #[inline(always)]
    fn if_less(self, limit: Self, yes: Self, no: Self) -> Self {
        self.simd_lt(limit).select(yes, no)
    }

    #[inline(always)]
    fn positive_lanes(self) -> u32 {
        f32x4::ZERO.simd_lt(self).to_bitmask()
    }

    #[inline(always)]
    fn gather<'a>(quad: impl Fn(usize) -> &'a Quad) -> Self {
        f32x4::from_array(*quad(0))
    }

    #[inline(always)]
    fn transpose(rows: [Self; 4]) -> [Self; 4] {
        f32x4::transpose(rows)
    }

    #[inline(always)]
    fn halves(low: Self, high: Self) -> Self {
        cast(half_bits(low) | half_bits(high) << 16u32)
    }

    #[inline(always)]
    fn pick(numbers: &[f32; crate::MAX_LANES], _: Self) -> Self {
        f32x4::splat(numbers[0])
    }

    #[inline(always)]
    unsafe fn load_shorts(from: *const u32) -> Self {
        // SAFETY: the caller gives eight readable bytes; every x86-64 CPU has SSE2.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            {
                use std::arch::x86_64::*;
                let shorts = _mm_loadl_epi64(from.cast());
                cast(_mm_cvtepi32_ps(_mm_srai_epi32::<16>(_mm_unpacklo_epi16(shorts, shorts))))
            }
            #[cfg(not(target_arch = "x86_64"))]
            f32x4::from_array(from.cast::<[i16; 4]>().read_unaligned().map(f32::from))
        }
    }

    #[inline(always)]
    fn load_fields<'a>(window: impl Fn(usize) -> &'a Quad, picks: Self, masks: Self) -> Self {
        // SSE2 has no shuffle of bytes. The four are neighbours, so the first one's index finds them.
        let bytes: &[u8; 16] = bytemuck::cast_ref(window(0));
        let words: [i32; 4] = cast::<_, [u32; 4]>(picks).map(|pick| {
            bytemuck::pod_read_unaligned(&bytes[usize::from(pick as u8).min(12)..][..4])
        });
        f32x4::from_i32x4(i32x4::from(words) & cast::<_, i32x4>(masks))
    }

    #[inline(always)]
    unsafe fn stream(self, to: *mut Self) {
        // SAFETY: the caller gives an aligned, writable pointer; every x86-64 CPU has SSE.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::x86_64::_mm_stream_ps(to.cast(), cast(self));
            #[cfg(not(target_arch = "x86_64"))]
            to.write(self);
        }
    }

    #[inline(always)]
    fn fence() {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

/// Rounds to the nearest half-precision float, ties to even, as the F16C instructions do.
#[inline(always)]
fn half_bits(value: f32x4) -> u32x4 {
    let bits = u32x4::splat;
    let sign = (cast::<_, u32x4>(value) >> 16u32) & bits(0x8000);
    let size = f32x4::abs(value);
    let raw: u32x4 = cast(size);
    // Adding 0.5 leaves a subnormal half's bits at the bottom of the mantissa, already rounded.
    let subnormal = cast::<_, u32x4>(size + f32x4::splat(0.5)) - bits(0.5f32.to_bits());
    let odd = (raw >> 13u32) & bits(1);
    let normal = (raw - bits(112 << 23) + bits(0xfff) + odd) >> 13u32;
    let finite = size.if_less(f32x4::splat(1.0 / 16384.0), cast(subnormal), cast(normal));
    let (limit, infinity, nan) = (f32x4::splat(65520.0), cast(bits(0x7c00)), cast(bits(0x7e00)));
    let beyond = f32x4::splat(0.0).if_less(size, infinity, nan);
    cast::<_, u32x4>(size.if_less(limit, finite, beyond)) | sign
}
