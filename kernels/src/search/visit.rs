//! The unit of a search's work, and lists of it.

use super::layout::FAN;
use super::list::StackList;
use bytemuck::cast;
use wide::u16x8;

/// The most queries that go down a tree together, and the most visits in a list.
pub(super) const BATCH: usize = 64;

/// Something for each visit of a list.
pub(super) type PerVisit<T> = StackList<T, BATCH>;

/// One query at one node or leaf.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    /// Its place times [`BATCH`], plus its seeker.
    numbers: u32,
    /// The least that anything there can cost on the minor axes.
    pub minor: i32,
}

impl Visit {
    #[inline(always)]
    pub fn to_root(seeker: usize) -> Self {
        Self { numbers: seeker as u32, minor: 0 }
    }

    /// The number of the node or leaf in its tier.
    #[inline(always)]
    pub fn place(self) -> usize {
        self.numbers as usize / BATCH
    }

    /// The number of the query among those that go down together.
    #[inline(always)]
    pub fn seeker(self) -> usize {
        self.numbers as usize % BATCH
    }

    /// The same query's visit to the child in a lane.
    #[inline(always)]
    pub fn child(self, lane: usize, minor: i32) -> Self {
        Self { numbers: ((FAN * self.place() + lane) * BATCH + self.seeker()) as u32, minor }
    }
}

/// Lists the set bits of at most [`BATCH`] masks, counting on through them all. It uses a table, since
/// a loop over each mask's bits would be mispredicted about once for each.
#[inline(always)]
pub(super) fn list_lanes(masks: &[u16], lanes: &mut StackList<u16, { FAN * BATCH }>) {
    for step in 0..masks.len() {
        for (half, byte) in masks[step].to_le_bytes().into_iter().enumerate() {
            let first = u16x8::splat((FAN * step + 8 * half) as u16);
            let numbers: [u16; 8] = cast(first + u16x8::from_array(SET_BITS[usize::from(byte)]));
            lanes.push_first(BIT_COUNTS[usize::from(byte)].into(), numbers);
        }
    }
}

/// For each byte, the numbers of its set bits and then zeros.
static SET_BITS: [[u16; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut rest, mut count) = (byte as u8, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros() as u16;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// How many bits each byte has set. No level promises an instruction that counts them.
static BIT_COUNTS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = byte.count_ones() as u8;
        byte += 1;
    }
    table
};
