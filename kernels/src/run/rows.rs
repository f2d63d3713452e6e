//! Writes the caller's buffer, in which each character has a row of bytes.

use crate::MAX_LANES;
use crate::lanes::{Lanes, prefetch};
use crate::level::{Level, Task};
use std::marker::PhantomData;

const LINE: usize = 64;

/// An output with a row for each character.
#[derive(Default)]
pub struct Rows<'a> {
    bytes: &'a mut [u8],
    stride: usize,
    /// Whether every row starts on a cache line, and is to be written past the cache.
    stream: bool,
    /// If it is not empty, which row each character takes.
    places: &'a [u32],
    /// Where the row of each lane of the present block starts.
    starts: [usize; MAX_LANES],
    /// How many lanes have a character of their own. Streaming a line twice is very slow.
    lanes: usize,
    /// How many bytes there are from the last of `starts` on.
    room: usize,
    /// The whole lines in that room, if they are streamed for every lane; otherwise 0.
    streamed_lines: usize,
}

impl<'a> Rows<'a> {
    /// Rows that lie `stride` bytes apart. With `past_cache`, rows that start on cache lines are
    /// written without first being read, which is faster for a buffer that the cache cannot hold.
    pub fn new(bytes: &'a mut [u8], stride: usize, past_cache: bool) -> Self {
        let aligned = bytes.as_ptr().addr().is_multiple_of(LINE) && stride.is_multiple_of(LINE);
        Self { bytes, stride, stream: past_cache && aligned, ..Self::default() }
    }

    /// Writes each character to the row that `places` has for it, in place of its own.
    pub fn at(self, places: &'a [u32]) -> Self {
        Self { places, ..self }
    }

    /// Points the lanes, of which so many have a character of their own, at their rows, and checks
    /// their length.
    #[inline(always)]
    pub(super) fn aim<L: Lanes>(&mut self, mut rows: [u32; MAX_LANES], lanes: usize, bytes: usize) {
        if !self.places.is_empty() {
            for lane in 0..L::WIDTH {
                rows[lane] = self.places[rows[lane] as usize];
            }
        }
        let last = highest::<L>(&rows);
        self.lanes = lanes;
        self.room = self.bytes.len().saturating_sub(last.saturating_mul(self.stride));
        assert!(bytes <= self.room, "a row is too short");
        self.streamed_lines = if self.stream && lanes == L::WIDTH { self.room / LINE } else { 0 };
        for lane in 0..L::WIDTH {
            self.starts[lane] = rows[lane] as usize * self.stride;
        }
    }

    /// Turns sixteen vectors into one cache line, counted from 0, of each lane's row.
    #[inline(always)]
    pub(super) fn write<L: Lanes>(&mut self, quads: [&[L; 4]; 4], line: usize) {
        let is_streamed_whole = line < self.streamed_lines;
        assert!(is_streamed_whole || line < self.room / LINE);
        let base = self.bytes.as_mut_ptr().wrapping_add(line * LINE);
        // SAFETY: `room` covers this line of every row. When streaming, the base and the stride are
        // multiples of 64, and `Run` holds a `Fence`.
        unsafe {
            match (self.stream, self.lanes) {
                _ if is_streamed_whole => {
                    write_lines::<L, true>(quads, base, &self.starts, L::WIDTH)
                }
                (true, lanes) => write_lines::<L, true>(quads, base, &self.starts, lanes),
                (false, lanes) => write_lines::<L, false>(quads, base, &self.starts, lanes),
            }
        }
    }

    /// Writes the last, short line of each row.
    #[inline(always)]
    pub(super) fn write_tail<L: Lanes>(&mut self, quads: [&[L; 4]; 4], line: usize, count: usize) {
        for quad in 0..count.div_ceil(16) {
            let (start, left) = (line * LINE + 16 * quad, count - 16 * quad);
            L::store_quads(*quads[quad], |lane, numbers| {
                let (row, bytes) =
                    (&mut self.bytes[self.starts[lane] + start..], bytemuck::bytes_of(&numbers));
                if left >= 16 {
                    row[..16].copy_from_slice(bytes);
                } else {
                    row[..left].copy_from_slice(&bytes[..left]);
                }
            });
        }
    }
}

#[inline(always)]
fn highest<L: Lanes>(rows: &[u32; MAX_LANES]) -> usize {
    let mut last = 0;
    for lane in 0..L::WIDTH {
        last = last.max(rows[lane]);
    }
    last as usize
}

/// # Safety
///
/// The 64 bytes at `base` plus each lane's start must be writable, and aligned if they are streamed.
#[inline(always)]
unsafe fn write_lines<L: Lanes, const STREAM: bool>(
    quads: [&[L; 4]; 4],
    base: *mut u8,
    starts: &[usize; MAX_LANES],
    lanes: usize,
) {
    for group in 0..L::GROUPS {
        let parts = lines(quads, group);
        for row in 0..4 {
            if 4 * group + row >= lanes {
                return;
            }
            let line = base.wrapping_add(starts[4 * group + row]).cast::<L>();
            if !STREAM {
                prefetch(line.wrapping_byte_add(4 * LINE));
            }
            for part in 0..4 / L::GROUPS {
                // SAFETY: the parts fill exactly the 64 bytes that the caller vouches for.
                unsafe {
                    if STREAM {
                        parts[part][row].stream(line.add(part));
                    } else {
                        line.add(part).write_unaligned(parts[part][row]);
                    }
                }
            }
        }
    }
}

/// The cache lines of one group of four lanes, as `[part of the line][lane]`.
///
/// Groups are picked apart while loading, which is free, so only in-group shuffles remain.
#[inline(always)]
fn lines<L: Lanes>(quads: [&[L; 4]; 4], group: usize) -> [[L; 4]; 4] {
    let mut parts = [[L::splat(0.0); 4]; 4];
    for part in 0..4 / L::GROUPS {
        let first = part * L::GROUPS;
        parts[part] =
            L::transpose(each!(4, |i| L::gather(|quad| &quads[first + quad][i].groups()[group])));
    }
    parts
}

/// Makes streamed stores visible when it is dropped, also by a host that panics.
pub(super) struct Fence<L: Lanes>(PhantomData<L>);

impl<L: Lanes> Default for Fence<L> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<L: Lanes> Drop for Fence<L> {
    fn drop(&mut self) {
        L::fence();
    }
}

/// Fills a buffer past the cache, as a floor to compare the cost of writing palettes with.
pub fn fill(bytes: &mut [u8], byte: u8) {
    Level::supported().pop().unwrap_or(Level::PORTABLE).dispatch(Fill(bytes, byte));
}

struct Fill<'a>(&'a mut [u8], u8);

impl Task for Fill<'_> {
    fn run<L: Lanes>(self) {
        let (head, vectors, tail) = bytemuck::pod_align_to_mut::<u8, L>(self.0);
        head.fill(self.1);
        tail.fill(self.1);
        let _fence = Fence::<L>::default();
        L::enter(
            #[inline(always)]
            || {
                let value = L::splat(f32::from_ne_bytes([self.1; 4]));
                for vector in vectors {
                    // SAFETY: a reference is valid and aligned, and the fence is dropped after.
                    unsafe { value.stream(vector) };
                }
            },
        );
    }
}
