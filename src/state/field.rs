//! Handles of the fields of a character's state, whose types say who writes them.

use super::stored::{Stored, fields, quads};
use std::marker::PhantomData;
use throng_kernels::{Quad, Scalar, io};

/// The writer of what a character is told, between frames.
#[derive(Clone, Copy)]
pub(crate) struct Host;

/// The writer of what moves on with time. Between frames the host may reset such a field, as a
/// seek does.
#[derive(Clone, Copy)]
pub(crate) struct Advance;

/// The writer of what posing remembers: the Finish stage, or one of the two that prepare matching
/// for it. Nothing else touches the quads of its fields, so it could run elsewhere.
#[derive(Clone, Copy)]
pub(crate) struct Finish;

/// A writer that runs tapes.
pub(crate) trait TapeWriter {
    const NAME: &str;
}

impl TapeWriter for Advance {
    const NAME: &str = "Advance";
}

impl TapeWriter for Finish {
    const NAME: &str = "Finish";
}

/// Where each character's state has a `T`, which only `W` writes.
#[derive(Clone, Copy)]
pub(crate) struct Field<T, W> {
    /// The index of its first number. With 32 bits its end cannot overflow, which spares every
    /// access a check.
    first: u32,
    /// Whether a field of the host's fills up its last quad.
    shares_quad: bool,
    kinds: PhantomData<(T, W)>,
}

fn load_number(index: usize) -> Scalar {
    io::load(index / 4).slice(index % 4)
}

impl<T: Stored, W> Field<T, W> {
    /// The field that starts at a number of the row. A program's are placed by its layout.
    pub const fn at(first: usize) -> Self {
        Self { first: first as u32, shares_quad: false, kinds: PhantomData }
    }

    pub(super) const fn sharing_its_quad(self) -> Self {
        Self { shares_quad: true, ..self }
    }

    /// The index in the row of its first number.
    #[inline]
    pub fn first(&self) -> usize {
        self.first as usize
    }

    /// The index in the row of the number at a byte offset in `T`.
    pub fn number_at(&self, offset: usize) -> usize {
        self.first() + offset / size_of::<f32>()
    }

    /// Its value in every lane, as it was before the tape.
    pub fn load(&self) -> T::Lanes {
        let mut index = self.first();
        T::gather(&mut || {
            index += 1;
            load_number(index - 1)
        })
    }

    /// Its value for one character.
    #[inline]
    pub fn read<'a>(&self, state: &'a [Quad]) -> &'a T {
        &bytemuck::cast_slice(&state.as_flattened()[self.first()..self.first() + T::NUMBERS])[0]
    }

    /// Its value for one character, for its writer to change outside a tape.
    #[inline]
    pub fn write<'a>(&self, _writer: W, state: &'a mut [Quad]) -> &'a mut T {
        let numbers = &mut state.as_flattened_mut()[self.first()..self.first() + T::NUMBERS];
        &mut bytemuck::cast_slice_mut(numbers)[0]
    }
}

impl<T: Stored, W: TapeWriter> Field<T, W> {
    /// Replaces it in every lane when the tape, or the region that this is in, ends.
    pub fn save(&self, lanes: T::Lanes) {
        // A tape saves whole quads, so a neighbour's numbers go back as they came.
        let filler = |place: usize| match self.shares_quad {
            true => load_number(self.first() + place),
            false => 0.0.into(),
        };
        for (index, quad) in quads::<T>(lanes, filler).into_iter().enumerate() {
            io::save(self.first() / 4 + index, quad);
        }
    }
}

impl<T: Stored> Field<T, Advance> {
    /// Its value for one character, for the host to set anew between frames.
    #[inline]
    pub fn reset<'a>(&self, state: &'a mut [Quad]) -> &'a mut T {
        self.write(Advance, state)
    }
}

/// Fields of one type and one writer that lie side by side.
#[derive(Clone, Copy)]
pub(crate) struct FieldList<T, W> {
    first: Field<T, W>,
    len: usize,
}

impl<T: Stored, W> FieldList<T, W> {
    pub(super) fn new(first: Field<T, W>, len: usize) -> Self {
        Self { first, len }
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<T, W>> + use<T, W> {
        let first = self.first.first();
        (0..self.len).map(move |index| Field::at(first + index * T::NUMBERS))
    }

    /// As [`Field::read`].
    pub fn read<'a>(&self, state: &'a [Quad]) -> &'a [T] {
        bytemuck::cast_slice(&state.as_flattened()[self.first.first()..][..self.len * T::NUMBERS])
    }

    /// As [`Field::write`].
    pub fn write<'a>(&self, _writer: W, state: &'a mut [Quad]) -> &'a mut [T] {
        let numbers = &mut state.as_flattened_mut()[self.first.first()..];
        bytemuck::cast_slice_mut(&mut numbers[..self.len * T::NUMBERS])
    }
}

impl<T: Stored> FieldList<T, Advance> {
    /// As [`Field::reset`].
    pub fn reset<'a>(&self, state: &'a mut [Quad]) -> &'a mut [T] {
        self.write(Advance, state)
    }
}

fields! {
    /// How often the host has asked for something. Finish keeps the count that it last saw, and so
    /// learns of a request without having to clear it.
    pub(crate) struct Counter / CounterInLanes {
        count: f32,
    }
}

impl Counter {
    pub fn increase(&mut self) {
        // From 2²⁴ on, adding one no longer changes an `f32`.
        self.count = (self.count + 1.0) % 16_777_216.0;
    }
}

impl CounterInLanes {
    /// Positive where the count is not the one that was seen.
    pub fn differs_from(self, seen: Scalar) -> Scalar {
        (self.count - seen).abs()
    }
}
