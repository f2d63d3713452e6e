//! The small trait that every kernel is written over, and its back ends.

mod integers;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use integers::{Integers, Words};
pub(crate) use portable::Portable;
#[cfg(all(test, target_arch = "x86_64"))]
pub(crate) use x86::model::Avx512 as Avx512Model;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::{Avx2, Avx512};

use crate::Quad;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// One `f32` for each character of a block. A vector is also seen as groups of four lanes.
///
/// Every method is always inlined, so that it is compiled with the features of [`Lanes::enter`].
pub(crate) trait Lanes:
    bytemuck::Pod
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Whole numbers in the same instructions.
    type Integers: Integers;

    const WIDTH: usize;
    /// How many numbers [`Lanes::pick`] chooses from.
    const PICKS: usize;
    const GROUPS: usize = Self::WIDTH / 4;

    /// Calls `work`, which must be marked `#[inline(always)]`, in a function of its own that is
    /// compiled with this back end's CPU features.
    fn enter<R>(work: impl FnOnce() -> R) -> R;

    fn splat(value: f32) -> Self;
    /// `self · factor + addend`, fused where the CPU can.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// `minuend − self · factor`, fused where the CPU can.
    fn neg_mul_add(self, factor: Self, minuend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    /// `yes` where `self < limit`, else `no`; so `no` where either is NaN.
    fn if_less(self, limit: Self, yes: Self, no: Self) -> Self;
    /// A bit for each lane that is over zero.
    fn positive_lanes(self) -> u32;

    /// Fills each group from the quad that `quad` gives for its index.
    fn gather<'a>(quad: impl Fn(usize) -> &'a Quad) -> Self;
    /// Transposes the 4×4 matrix that each group forms across the four vectors.
    fn transpose(rows: [Self; 4]) -> [Self; 4];
    /// The bits of two half-precision floats, `low` in the lower half of each lane.
    fn halves(low: Self, high: Self) -> Self;

    /// For each lane, the number at its index, which is a whole number under [`Lanes::PICKS`].
    fn pick(numbers: &[f32; crate::MAX_LANES], indices: Self) -> Self;

    /// Reads a 16-bit integer for each lane.
    ///
    /// # Safety
    ///
    /// `from` must be valid for reading that many.
    unsafe fn load_shorts(from: *const u32) -> Self;

    /// Reads a bit field for each lane, as a whole number that is still shifted to its place. A group's
    /// fields lie in the sixteen bytes that `window` gives for its index. The bits of `picks` are
    /// the indices of the four bytes that hold each field, and `masks` its bits among those.
    fn load_fields<'a>(window: impl Fn(usize) -> &'a Quad, picks: Self, masks: Self) -> Self;

    /// Stores past the cache where the CPU can. Call [`Lanes::fence`] before anything else
    /// touches the memory.
    ///
    /// # Safety
    ///
    /// `to` must be valid for writes and aligned.
    unsafe fn stream(self, to: *mut Self);
    fn fence();

    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn groups(&self) -> &[Quad] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// `floor` where `self` is NaN.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        floor.if_less(self, self, floor)
    }

    /// `ceiling` where `self` is NaN.
    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        self.if_less(ceiling, self, ceiling)
    }

    #[inline(always)]
    fn any_positive(self) -> bool {
        self.positive_lanes() != 0
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.negate_if_negative(self)
    }

    #[inline(always)]
    fn negate_if_negative(self, test: Self) -> Self {
        test.if_less(Self::splat(0.0), -self, self)
    }

    /// Turns one quad for each lane into four vectors.
    #[inline(always)]
    fn load_quads<'a>(quad: impl Fn(usize) -> &'a Quad) -> [Self; 4] {
        Self::transpose([
            Self::gather(|group| quad(4 * group)),
            Self::gather(|group| quad(4 * group + 1)),
            Self::gather(|group| quad(4 * group + 2)),
            Self::gather(|group| quad(4 * group + 3)),
        ])
    }

    /// Turns four vectors into one quad for each lane.
    #[inline(always)]
    fn store_quads(vectors: [Self; 4], mut put: impl FnMut(usize, Quad)) {
        let rows = Self::transpose(vectors);
        for lane in 0..Self::WIDTH {
            put(lane, rows[lane % 4].groups()[lane / 4]);
        }
    }
}

/// Asks for memory that will be read or written soon.
#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch of any address is harmless.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}
