//! A state machine's part of a character's state.
//!
//! It is a stack of voices, the newest first. Each fades in over all those under it, so an
//! interrupted fade goes on beneath the new one and nothing pops, bone by bone too. A voice is live
//! until one above it has faded in.

use crate::program::state::{self, Template};
use std::ops::Range;
use throng_kernels::{Quad, Scalar, Value, io};

/// The numbers of a voice: its row of the entrances.
pub(super) const ENTRANCE: usize = 0;
pub(super) const PHASE: usize = 1;
/// Of its fade, from 0 to 1.
pub(super) const PROGRESS: usize = 2;
/// What rounding has dropped from the phase.
pub(super) const REMAINDER: usize = 3;
/// The phase, from 0 to 1, of the clips that keep their own time. Most machines do not store it.
pub(super) const UNSYNCED: usize = 4;
/// 1 while it rests at an end that it has reached, or for a loop, if its last step passed its
/// start. It is stored as a half on the entrance, so that most voices are one quad.
pub(super) const ENDED: usize = 5;

pub(super) type Voice = [Scalar; ENDED + 1];

/// Where a machine's voices are in the state.
#[derive(Clone, Copy)]
pub(super) struct Stack {
    quad: usize,
    pub voices: usize,
    /// The numbers that are stored of each.
    width: usize,
}

impl Stack {
    pub fn new(state: &mut Template, voices: usize, unsynced: bool, phase: f32) -> Self {
        let width = UNSYNCED + usize::from(unsynced);
        // The newest voice has quads of its own, since most frames touch no other.
        let quads = width.div_ceil(4) + ((voices - 1) * width).div_ceil(4);
        let stack = Self { quad: state.add_quads(vec![[0.0; 4]; quads]), voices, width };
        stack.cut_to(&mut state.quads, 0, phase);
        stack
    }

    /// The numbers of a character's newest voice.
    pub fn newest(&self) -> Range<usize> {
        4 * self.quad..4 * self.quad + self.width
    }

    /// Leaves one voice, which has faded in.
    pub fn cut_to(&self, state: &mut [Quad], entrance: usize, phase: f32) {
        let voice = &mut state.as_flattened_mut()[self.newest()];
        voice.fill(0.0);
        (voice[ENTRANCE], voice[PHASE], voice[PROGRESS]) = (entrance as f32, phase, 1.0);
    }

    pub fn load_newest(&self) -> Voice {
        self.load(4 * self.quad)
    }

    /// Every voice, from the newest.
    pub fn load_all(&self) -> Vec<Voice> {
        let older = (0..self.voices - 1).map(|at| 4 * self.older_quad() + at * self.width);
        [4 * self.quad].into_iter().chain(older).map(|first| self.load(first)).collect()
    }

    pub fn save_newest(&self, voice: &Voice) {
        self.save(self.quad, std::slice::from_ref(voice));
    }

    pub fn save_older(&self, voices: &[Voice]) {
        self.save(self.older_quad(), voices);
    }

    fn older_quad(&self) -> usize {
        self.quad + self.width.div_ceil(4)
    }

    fn load(&self, first: usize) -> Voice {
        let stored = |field: usize| (field < self.width).then(|| state::number(first + field));
        let mut voice: Voice = std::array::from_fn(|field| stored(field).unwrap_or(0.0.into()));
        let entrance = voice[ENTRANCE].floor();
        (voice[ENTRANCE], voice[ENDED]) = (entrance, voice[ENTRANCE].greater(entrance));
        voice
    }

    fn save(&self, first_quad: usize, voices: &[Voice]) {
        let mut numbers = Vec::new();
        for voice in voices {
            numbers.push(voice[ENDED].mul_add(0.5, voice[ENTRANCE]));
            numbers.extend(&voice[ENTRANCE + 1..self.width]);
        }
        numbers.resize(numbers.len().next_multiple_of(4), 0.0.into());
        for (index, &quad) in numbers.as_chunks::<4>().0.iter().enumerate() {
            io::save(first_quad + index, Value::join(quad));
        }
    }
}

/// 1 where two whole numbers are equal.
pub(super) fn equal(a: Scalar, b: impl Into<Scalar>) -> Scalar {
    (a - b.into()).abs().less(0.5)
}

pub(super) fn switched(switch: Scalar, on: &Voice, off: &Voice) -> Voice {
    std::array::from_fn(|field| switch.if_positive(on[field], off[field]))
}

/// For each voice, 1 where it is live.
pub(super) fn liveness(voices: &[Voice]) -> Vec<Scalar> {
    let next = |live: &mut Scalar, voice: &Voice| {
        Some(std::mem::replace(live, *live * voice[PROGRESS].less(1.0)))
    };
    voices.iter().scan(1.0.into(), next).collect()
}
