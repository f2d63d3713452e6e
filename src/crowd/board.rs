//! The board on which partners show each other their anchors: where their masters are.
//!
//! It is made of atomics only so that any job of any crowd may read it without a lock. The barriers
//! between a frame's stages order every write before its reads.

use super::Character;
use crate::Limb;
use crate::operation::matching::{LimbRange, MatchOperation};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use throng_kernels::Quad;

pub(super) const LIMBS: usize = Limb::ALL.len();

/// The words of a seat: its character's serial from when it has published until it leaves, its
/// pelvis's shift, for each limb the partner's serial and the limbs that move that partner's anchor,
/// then what its tape wrote.
pub(super) const POSED: usize = 0;
pub(super) const SHIFT: usize = 1;
pub(super) const PARTNERS: usize = 4;
pub(super) const MOVERS: usize = PARTNERS + LIMBS;
pub(super) const PUBLISHED: usize = MOVERS + LIMBS;
/// The bit of a word of movers that says that the contact touches, so that the seat shows its ranges.
pub(super) const TOUCHES: u32 = 1 << 31;

#[derive(Default)]
struct Seat {
    /// That of its character, or 0.
    serial: AtomicU32,
    /// How many contacts name it.
    watchers: AtomicU32,
}

pub(super) struct Board {
    pub matching: Arc<MatchOperation>,
    seats: Vec<Seat>,
    words: Vec<AtomicU32>,
    stride: usize,
    /// The range of each anchor of each seat. Few need them, and gaps between the seats' other words
    /// would keep the CPU from reading ahead.
    ranges: Vec<[AtomicU32; 4]>,
    /// Whether any character of the crowd has had a touching contact.
    shows_ranges: AtomicBool,
}

impl Board {
    pub fn new(matching: &Arc<MatchOperation>, capacity: usize) -> Self {
        let stride = PUBLISHED + 4 * matching.first_range();
        let (seats, words) = (
            (0..capacity).map(|_| Default::default()),
            (0..capacity * stride).map(|_| AtomicU32::new(0)),
        );
        let ranges = (0..capacity * matching.anchors.len()).map(|_| Default::default()).collect();
        Self {
            matching: matching.clone(),
            seats: seats.collect(),
            words: words.collect(),
            stride,
            ranges,
            shows_ranges: false.into(),
        }
    }

    pub fn seat(&self, character: Character) {
        self.seats[character.seat as usize].serial.store(character.serial, Relaxed);
    }

    pub fn vacate(&self, character: Character) {
        self.seats[character.seat as usize].serial.store(0, Relaxed);
        self.words(character)[POSED].store(0, Relaxed);
    }

    pub fn vacate_all(&self) {
        self.seats.iter().for_each(|seat| seat.serial.store(0, Relaxed));
        self.words.chunks(self.stride).for_each(|words| words[POSED].store(0, Relaxed));
    }

    /// Whether a character is still in the crowd.
    #[inline]
    pub fn is_seated(&self, character: Character) -> bool {
        self.seats[character.seat as usize].serial.load(Relaxed) == character.serial
    }

    pub fn capacity(&self) -> usize {
        self.seats.len()
    }

    /// Counts a contact that names a character.
    pub fn watch(&self, character: Character) {
        self.seats[character.seat as usize].watchers.fetch_add(1, Relaxed);
    }

    pub fn unwatch(&self, character: Character) {
        self.seats[character.seat as usize].watchers.fetch_sub(1, Relaxed);
    }

    pub fn is_watched(&self, character: Character) -> bool {
        self.seats[character.seat as usize].watchers.load(Relaxed) > 0
    }

    pub fn words(&self, character: Character) -> &[AtomicU32] {
        &self.words[character.seat as usize * self.stride..][..self.stride]
    }

    /// `contacts` are the character's matched limbs, each with its partner and the limbs that move
    /// that partner's anchor.
    pub fn publish(
        &self,
        character: Character,
        quads: &[Quad],
        contacts: impl Iterator<Item = (Limb, Character, u32)>,
    ) {
        let words = self.words(character);
        words[POSED].store(character.serial, Relaxed);
        words[SHIFT..MOVERS].iter().for_each(|word| word.store(0, Relaxed));
        let mut touches = false;
        for (limb, partner, movers) in contacts {
            touches |= movers & TOUCHES != 0;
            words[PARTNERS + limb as usize].store(partner.serial, Relaxed);
            words[MOVERS + limb as usize].store(movers, Relaxed);
        }
        let (quads, ranges) = quads.split_at(self.matching.first_range());
        for (anchor, range) in ranges.iter().enumerate().filter(|_| touches) {
            let words = &self.ranges[character.seat as usize * ranges.len() + anchor];
            words
                .iter()
                .zip(range)
                .for_each(|(word, number)| word.store(number.to_bits(), Relaxed));
        }
        for (words, quad) in words[PUBLISHED..].as_chunks::<4>().0.iter().zip(quads) {
            // Atomic stores are never merged, so a whole quad at a time at least spares the loop.
            (0..4).for_each(|index| words[index].store(quad[index].to_bits(), Relaxed));
        }
    }

    /// From now on, frames work out the ranges that touching contacts need.
    pub fn show_ranges(&self) {
        self.shows_ranges.store(true, Relaxed);
    }

    pub fn shows_ranges(&self) -> bool {
        self.shows_ranges.load(Relaxed)
    }

    /// The range of an anchor of a character that has a touching contact.
    pub fn range(&self, character: Character, anchor: usize) -> LimbRange {
        let words = &self.ranges[character.seat as usize * self.matching.anchors.len() + anchor];
        bytemuck::cast(words.each_ref().map(|word| word.load(Relaxed)))
    }

    pub fn publish_shift(&self, character: Character, shift: Quad) {
        for (word, number) in self.words(character)[SHIFT..PARTNERS].iter().zip(shift) {
            word.store(number.to_bits(), Relaxed);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.seats[..]) + size_of_val(&self.words[..]) + size_of_val(&self.ranges[..])
    }
}
