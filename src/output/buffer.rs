//! The caller's memory that a frame writes into.

use crate::{Error, Result};
use std::ops::{Deref, DerefMut};
use throng_kernels::{Lines, Rows};

/// A buffer of at least this size does not stay in the cache, so it is written past it.
const PAST_CACHE_BYTES: usize = 4 << 20;
/// A buffer is a whole number of cache lines of this size.
const LINE_BYTES: usize = 64;

/// Memory with a row for each character.
///
/// Writing is fastest if it starts at a multiple of 64 bytes and the stride is one too.
#[derive(Debug, Default)]
pub struct Buffer<'a> {
    bytes: &'a mut [u8],
    /// 0 stands for the layout's own row size.
    stride: usize,
    past_cache: bool,
}

impl<'a> Buffer<'a> {
    /// Rows that follow one another without a gap.
    pub fn new(floats: &'a mut [f32]) -> Self {
        Self::from_bytes(bytemuck::cast_slice_mut(floats))
    }

    /// As [`Buffer::new`], for memory of any alignment.
    pub fn from_bytes(bytes: &'a mut [u8]) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// Rows that start this many bytes apart. The bytes between them are left untouched.
    pub fn stride(self, bytes: usize) -> Self {
        Self { stride: bytes, ..self }
    }

    /// Checks that the buffer holds `rows` rows of `row_bytes`, and settles its stride.
    pub(crate) fn holding(self, rows: usize, row_bytes: usize) -> Result<Self> {
        let stride = if self.stride == 0 { row_bytes } else { self.stride };
        if stride < row_bytes {
            return Err(Error::WrongSize {
                item: "the stride in bytes",
                given: stride,
                needed: row_bytes,
            });
        }
        let needed = rows
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride).saturating_add(row_bytes));
        if self.bytes.len() < needed {
            return Err(Error::WrongSize {
                item: "the buffer's size in bytes",
                given: self.bytes.len(),
                needed,
            });
        }
        Ok(Self { stride, past_cache: rows * row_bytes >= PAST_CACHE_BYTES, ..self })
    }

    pub(crate) fn reborrow(&mut self) -> Buffer<'_> {
        Buffer { bytes: self.bytes, ..*self }
    }

    /// Takes the first rows off.
    pub(crate) fn take_rows(&mut self, rows: usize) -> Self {
        let length = rows.saturating_mul(self.stride).min(self.bytes.len());
        Self { bytes: self.bytes.split_off_mut(..length).unwrap_or_default(), ..*self }
    }

    pub(crate) fn into_rows(self) -> Rows<'a> {
        Rows::new(self.bytes, self.stride, self.past_cache)
    }
}

/// Floats that start at a multiple of 64 bytes, for hosts that have no buffer of their own.
/// [`crate::Crowd::new_buffer`] and [`crate::Poses::new_buffer`] make one.
#[derive(Clone)]
pub struct AlignedBuffer {
    lines: Lines,
    floats: usize,
    row_floats: usize,
}

impl AlignedBuffer {
    /// Zeros for this many rows, each of this many bytes rounded up to whole floats.
    pub(crate) fn new(rows: usize, row_bytes: usize) -> Result<Self> {
        let (mut lines, row_floats) = (Lines::default(), row_bytes.div_ceil(size_of::<f32>()));
        let bytes = rows.saturating_mul(row_floats * size_of::<f32>());
        // With 32-bit sizes, a large crowd can pass the 2 GiB that one allocation may have.
        if bytes > isize::MAX as usize - LINE_BYTES {
            return Err(Error::invalid(format!(
                "{rows} rows of {row_bytes} bytes do not fit in one buffer; use several crowds"
            )));
        }
        lines.reserve_bytes(bytes);
        Ok(Self { lines, floats: rows * row_floats, row_floats })
    }

    /// One row, such as [`crate::Crowd::row`] gives for a character.
    ///
    /// # Panics
    ///
    /// If the buffer has no such row.
    pub fn row(&self, row: usize) -> &[f32] {
        &self[row * self.row_floats..][..self.row_floats]
    }
}

impl Deref for AlignedBuffer {
    type Target = [f32];
    fn deref(&self) -> &[f32] {
        &self.lines.as_slice()[..self.floats]
    }
}

impl DerefMut for AlignedBuffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.lines.as_mut_slice()[..self.floats]
    }
}

impl std::fmt::Debug for AlignedBuffer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("AlignedBuffer").field("floats", &self.floats).finish()
    }
}
