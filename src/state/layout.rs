//! Gives each field its place in the row, and knows who may save each quad.

use super::common::{POSITION, ROTATION, SIZE, STRIDE};
use super::field::{Advance, Field, FieldList, Finish, Host, TapeWriter};
use super::stored::Stored;
use throng_kernels::{Quad, Tape};

/// A place in the state that names a clip, and so must be remapped when the clips change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClipReference {
    /// An index into the program's clip sets.
    pub set: usize,
    /// The number that holds the clip's index in that set.
    pub clip: usize,
    /// The numbers that hold a time in the clip, and its duration.
    pub clock: Option<(usize, usize)>,
}

/// The fields of a program's characters.
pub(crate) struct StateLayout {
    /// The state of a character that was just spawned.
    pub initial: Vec<Quad>,
    pub clip_references: Vec<ClipReference>,
    /// Whatever fixes what the numbers mean, such as the names of a layer's chains. Saved state is
    /// refused if this differs.
    pub meaning: Vec<u8>,
    /// For each quad, the writer whose tapes may save it, if any.
    savers: Vec<Option<&'static str>>,
    /// The next unused number of a quad of the host's; a multiple of four if there is none.
    spare: usize,
}

impl StateLayout {
    /// A layout of the fields that every character has.
    pub fn new() -> Self {
        let mut layout = Self {
            initial: Vec::new(),
            clip_references: Vec::new(),
            meaning: Vec::new(),
            savers: Vec::new(),
            spare: 0,
        };
        let (position, size) = layout.advance_beside_host([0.0; 3], 1.0);
        let rotation = layout.advance([0.0, 0.0, 0.0, 1.0]);
        let stride = layout.host(1.0);
        assert_eq!(
            [position.first(), size.first(), rotation.first(), stride.first()],
            [POSITION.first(), SIZE.first(), ROTATION.first(), STRIDE.first()]
        );
        layout
    }

    /// Quads of state for each character.
    #[inline]
    pub fn quads(&self) -> usize {
        self.initial.len()
    }

    /// Adds a field that the host writes. Single numbers share quads.
    pub fn host<T: Stored>(&mut self, initial: T) -> Field<T, Host> {
        if T::NUMBERS > 1 {
            return Field::at(self.add_quads(None, bytemuck::cast_slice(&[initial])));
        }
        if self.spare.is_multiple_of(4) {
            self.spare = self.add_quads(None, &[0.0]);
        }
        let field = Field::at(self.spare);
        *field.write(Host, &mut self.initial) = initial;
        self.spare += 1;
        field
    }

    pub fn host_list<T: Stored>(&mut self, initial: &[T]) -> FieldList<T, Host> {
        let first = self.add_quads(None, bytemuck::cast_slice(initial));
        FieldList::new(Field::at(first), initial.len())
    }

    /// Adds a field that Advance writes, in quads of its own.
    pub fn advance<T: Stored>(&mut self, initial: T) -> Field<T, Advance> {
        Field::at(self.add_quads(Some(Advance::NAME), bytemuck::cast_slice(&[initial])))
    }

    pub fn advance_list<T: Stored>(&mut self, initial: &[T]) -> FieldList<T, Advance> {
        const { assert!(T::NUMBERS.is_multiple_of(4), "each is saved alone, as whole quads") };
        let first = self.add_quads(Some(Advance::NAME), bytemuck::cast_slice(initial));
        FieldList::new(Field::at(first), initial.len())
    }

    /// Adds a field of Advance's, and fills up its last quad with one of the host's that is read
    /// along with it. That spares a load.
    pub fn advance_beside_host<T: Stored, U: Stored>(
        &mut self,
        initial: T,
        hosts: U,
    ) -> (Field<T, Advance>, Field<U, Host>) {
        let numbers: Vec<f32> =
            [bytemuck::cast_slice(&[initial]), bytemuck::cast_slice(&[hosts])].concat();
        let first = self.add_quads(Some(Advance::NAME), &numbers);
        (Field::at(first).sharing_its_quad(), Field::at(first + T::NUMBERS))
    }

    /// Adds a field that Finish writes, in quads of its own.
    pub fn finish<T: Stored>(&mut self, initial: T) -> Field<T, Finish> {
        Field::at(self.add_quads(Some(Finish::NAME), bytemuck::cast_slice(&[initial])))
    }

    /// Makes a parameter a trigger, which is Advance's to clear and the host's only to set anew.
    pub fn hand_to_advance(&mut self, parameter: Field<f32, Host>) {
        self.savers[parameter.first() / 4] = Some(Advance::NAME);
    }

    /// Panics if a tape of `W` saves a quad of another writer's, which is a bug in an operation.
    pub fn check_saves<W: TapeWriter>(&self, _writer: W, tape: &Tape) {
        for &quad in tape.saved_quads() {
            let owner = self.savers[quad].unwrap_or("the host");
            assert!(owner == W::NAME, "{} saves quad {quad}, whose writer is {owner}", W::NAME);
        }
    }

    /// Adds whole quads that start with some numbers, and gives the index of the first number.
    fn add_quads(&mut self, saver: Option<&'static str>, numbers: &[f32]) -> usize {
        let (first, count) = (4 * self.quads(), self.quads() + numbers.len().div_ceil(4));
        self.initial.resize(count, [0.0; 4]);
        self.initial.as_flattened_mut()[first..][..numbers.len()].copy_from_slice(numbers);
        self.savers.resize(count, saver);
        self.meaning.extend(format!("{saver:?}{}", numbers.len()).bytes());
        first
    }
}
