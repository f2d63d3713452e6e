//! Sixteen whole numbers at once, which is what a search works on at every level.

use bytemuck::{Pod, cast};
use std::array::from_fn;
use wide::{i16x8, i32x4};

/// Sixteen words, which fill a cache line.
pub(crate) type Words = [u32; 16];

/// An `i32` in each of sixteen lanes, in as many vectors as that takes. A lane is also seen as a
/// pair of `i16`s, the first in its lower half. All arithmetic wraps, and so is the same at every level.
///
/// Every method is always inlined, as those of `Lanes` are.
pub(crate) trait Integers: Pod {
    fn splat(value: i32) -> Self;
    fn add(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    /// Subtracts each half from the same half.
    fn sub_pairs(self, other: Self) -> Self;
    /// Raises each half to that of `low`, and then lowers it to that of `high`.
    fn clamp_pairs(self, low: Self, high: Self) -> Self;
    /// The product of the lower halves plus that of the upper halves.
    fn dot_pairs(self, other: Self) -> Self;
    /// A bit for each lane that is less than the other's.
    fn less(self, other: Self) -> u16;
    /// A bit for each lane that equals the other's.
    fn equal(self, other: Self) -> u16;
    /// The least number in the lanes whose bits are set, or `i32::MAX` if none is.
    fn least(self, lanes: u16) -> i32;

    #[inline(always)]
    fn load(words: &Words) -> Self {
        cast(*words)
    }
}

impl Integers for [i32x4; 4] {
    #[inline(always)]
    fn splat(value: i32) -> Self {
        [i32x4::splat(value); 4]
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        from_fn(|part| self[part] + other[part])
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        from_fn(|part| self[part] & other[part])
    }

    #[inline(always)]
    fn sub_pairs(self, other: Self) -> Self {
        from_fn(|part| cast(pairs(self[part]) - pairs(other[part])))
    }

    #[inline(always)]
    fn clamp_pairs(self, low: Self, high: Self) -> Self {
        from_fn(|part| cast(pairs(self[part]).max(pairs(low[part])).min(pairs(high[part]))))
    }

    #[inline(always)]
    fn dot_pairs(self, other: Self) -> Self {
        from_fn(|part| pairs(self[part]).dot(pairs(other[part])))
    }

    #[inline(always)]
    fn less(self, other: Self) -> u16 {
        bits(from_fn(|part| self[part].simd_lt(other[part])))
    }

    #[inline(always)]
    fn equal(self, other: Self) -> u16 {
        bits(from_fn(|part| self[part].simd_eq(other[part])))
    }

    #[inline(always)]
    fn least(self, lanes: u16) -> i32 {
        let own = Self::splat(lanes.into()).and(Self::load(&LANE_BITS));
        let [a, b, c, d] =
            from_fn(|part| own[part].simd_eq(i32x4::ZERO).select(i32x4::MAX, self[part]));
        a.min(b).min(c.min(d)).reduce_min()
    }
}

/// The bit that stands for each lane.
pub(super) const LANE_BITS: Words =
    [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768];

#[inline(always)]
fn pairs(vector: i32x4) -> i16x8 {
    cast(vector)
}

#[inline(always)]
fn bits([a, b, c, d]: [i32x4; 4]) -> u16 {
    (a.to_bitmask() | b.to_bitmask() << 4 | c.to_bitmask() << 8 | d.to_bitmask() << 12) as u16
}
