//! How recorded work reads and writes the fields of a [`crate::Block`].

use super::graph::{Action, Node, View, with};
use super::value::{Scalar, Value};
use crate::op::Transfer;
use crate::tracks::{Class, TrackSet};
use std::sync::Arc;

fn node(transfer: Transfer, inputs: &[View], width: usize) -> Node {
    Node { action: Action::Transfer(transfer), inputs: inputs.to_vec(), width }
}

fn read<const N: usize>(transfer: Transfer, inputs: &[View]) -> Value<N> {
    Value(with(|recording| recording.intern(node(transfer, inputs, N))))
}

/// A quad of each character's state, as it was before the tape.
pub fn load(quad: usize) -> Value<4> {
    read(Transfer::Load { quad: quad as u32 }, &[])
}

/// Replaces a quad of each character's state when the tape, or the region that this is in, ends.
pub fn save(quad: usize, value: Value<4>) {
    with(|recording| {
        recording.saves.push(node(Transfer::Save { quad: quad as u32 }, &[value.0], 0))
    });
}

/// A number that is the same for the whole block, unless it has [`crate::Block::own_uniforms`].
pub fn uniform(index: usize) -> Scalar {
    read(Transfer::Uniform { index: index as u32 }, &[])
}

/// A quad from a table with `stride` quads in a row. A row outside the table reads as zeros.
pub fn lookup(table: usize, stride: usize, row: Scalar, quad: usize) -> Value<4> {
    read(
        Transfer::Lookup { table: table as u32, stride: stride as u32, quad: quad as u32 },
        &[row.0],
    )
}

/// Four neighbouring vectors of an input that is laid out in lanes.
pub fn fetch(input: usize, vector: usize) -> Value<4> {
    read(Transfer::Fetch { input: input as u32, vector: vector as u32 }, &[])
}

/// Writes neighbouring vectors of the output that is laid out in lanes.
pub fn put<const N: usize>(vector: usize, value: Value<N>) {
    let transfer = Transfer::Put { vector: vector as u32, width: N as u32 };
    with(|recording| recording.push(node(transfer, &[value.0], 0)));
}

/// Sets one of a character's [`crate::MARKS`] where `test` is positive.
pub fn mark(index: usize, test: Scalar) {
    assert!(index < crate::MARKS);
    if test.known().is_none_or(|[test]| test > 0.0) {
        with(|recording| recording.push(node(Transfer::Mark { bit: 1 << index }, &[test.0], 0)));
    }
}

/// The host's answers to two quads for each character.
pub fn ask(questions: [Value<4>; 2]) -> [Value<4>; 2] {
    let answers = read::<8>(Transfer::Ask, &questions.map(|question| question.0));
    [answers.slice(0), answers.slice(4)]
}

/// A line is written only when so many more quads have been made. The CPU then has ready work while
/// it waits for the long chain of products that makes the next bone.
const HELD_BACK: usize = 4;

/// Fills each character's row of an output from its start, a cache line at a time.
pub struct RowWriter {
    output: usize,
    row_bytes: usize,
    written: usize,
    waiting: Vec<Value<4>>,
}

impl RowWriter {
    /// A writer of exactly `row_bytes` bytes.
    pub fn new(output: usize, row_bytes: usize) -> Self {
        Self { output, row_bytes, written: 0, waiting: Vec::new() }
    }

    /// Appends sixteen bytes, or as many as fit.
    pub fn push(&mut self, quad: Value<4>) {
        self.waiting.push(quad);
        if self.waiting.len() == 4 + HELD_BACK && self.written < self.row_bytes {
            let bytes = (self.row_bytes - self.written).min(64);
            let transfer = Transfer::Write {
                output: self.output as u32,
                offset: self.written as u32,
                bytes: bytes as u32,
            };
            let inputs: Vec<View> = self.waiting.drain(..4).map(|quad| quad.0).collect();
            with(|recording| recording.push(node(transfer, &inputs, 0)));
            self.written += bytes;
        }
    }

    /// Fills the rest of the row with zeros.
    pub fn finish(mut self) {
        while self.written < self.row_bytes {
            self.push(Value::splat(0.0));
        }
    }
}

/// What one character plays in one place of a blend.
#[derive(Clone, Copy, Debug)]
pub struct ClipRead {
    /// An index into the clip set.
    pub clip: Scalar,
    /// Seconds, which are clamped to the clip.
    pub time: Scalar,
    /// The clip is not read where this is not positive.
    pub weight: Scalar,
}

/// Every track of one clip. The weight only gates it: the defaults are played where it is zero.
pub fn sample(set: &Arc<TrackSet>, slot: ClipRead) -> Vec<Value<4>> {
    tracks(set, &[slot], false)
}

/// Every track of a blend of clips, whose weights must sum to one.
pub fn blend(set: &Arc<TrackSet>, slots: &[ClipRead]) -> Vec<Value<4>> {
    tracks(set, slots, true)
}

fn tracks(set: &Arc<TrackSet>, slots: &[ClipRead], blend: bool) -> Vec<Value<4>> {
    with(|recording| {
        let index =
            recording.sets.iter().position(|known| Arc::ptr_eq(known, set)).unwrap_or_else(|| {
                recording.sets.push(set.clone());
                recording.sets.len() - 1
            });
        let inputs =
            slots.iter().flat_map(|slot| [slot.clip.0, slot.time.0, slot.weight.0]).collect();
        // Never shared with an earlier sample, whose tracks would then be held from there on.
        let sample =
            recording.push(Node { action: Action::Sample { set: index, blend }, inputs, width: 0 });
        let track = |track: usize| match set.classes[track] {
            Class::Fixed => recording.constant(&set.defaults[track]),
            _ => recording.intern(Node {
                action: Action::Track(track),
                inputs: vec![sample],
                width: 4,
            }),
        };
        (0..set.shapes.len()).map(track).map(Value).collect()
    })
}
