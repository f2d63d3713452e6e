//! Who is in which row, and the handles that hosts keep.

use super::memory::zeroed;
use crate::{Error, Result};
use bytemuck::{Pod, Zeroable};
use std::sync::atomic::{AtomicU32, Ordering};

/// A character of one crowd. The handle stays valid until that character is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Character {
    pub(super) seat: u32,
    /// Never 0, and not given twice until four billion characters have been spawned.
    pub(super) serial: u32,
}

impl Character {
    /// The handle as a number, which is never 0, for hosts that store it in another language.
    pub fn to_bits(self) -> u64 {
        u64::from(self.serial) << 32 | u64::from(self.seat)
    }

    /// The handle that [`Character::to_bits`] gave. Any other number makes a stale one.
    pub fn from_bits(bits: u64) -> Self {
        Self { seat: bits as u32, serial: (bits >> 32) as u32 }
    }
}

static NEXT_SERIAL: AtomicU32 = AtomicU32::new(1);

pub(super) mod flag {
    pub const CULLED: u8 = 1;
    /// Left off this frame's visible list.
    pub const UNLISTED: u8 = 2;
    /// Its row holds nothing that its next pose follows from.
    pub const WILL_JUMP: u8 = 4;
    pub const WRITTEN: u8 = 8;
    pub const JUMPED: u8 = 16;
    /// It has a contact that is on, or is fading out.
    pub const MATCHED: u8 = 32;
}

/// Who is in a row, with what the jobs need to know to put that character in a block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Occupant {
    pub seat: u32,
    /// 0 if the row is free.
    pub serial: u32,
    pub body: u16,
    pub detail: u8,
    /// It is posed once in this many frames, when the frame's number leaves the remainder `turn`.
    pub interval: u8,
    pub turn: u8,
    pub flags: u8,
    padding: [u8; 2],
}

impl Occupant {
    pub fn is_taken(&self) -> bool {
        self.serial != 0
    }

    pub fn character(&self) -> Character {
        Character { seat: self.seat, serial: self.serial }
    }

    pub fn set(&mut self, flag: u8, on: bool) {
        self.flags = if on { self.flags | flag } else { self.flags & !flag };
    }

    /// Whether it has a contact that is on, or is fading out.
    #[inline]
    pub fn is_matched(&self) -> bool {
        self.flags & flag::MATCHED != 0
    }

    /// `listed` is whether the frame has a visible list.
    #[inline]
    pub fn is_hidden(&self, listed: bool) -> bool {
        self.flags & if listed { flag::CULLED | flag::UNLISTED } else { flag::CULLED } != 0
    }

    /// Whether it is to be posed in the frame of a number, whose Finish stage is yet to come.
    #[inline]
    pub fn is_due(&self, frame: u64, listed: bool) -> bool {
        // Who is in view is as good as random, so this has no branch. A free row has no interval.
        let is_on_turn = frame as u32 % u32::from(self.interval.max(1)) == u32::from(self.turn);
        !self.is_hidden(listed) & ((self.flags & flag::WILL_JUMP != 0) | is_on_turn)
    }

    /// As [`Occupant::is_due`], and its flags then say so too.
    #[inline]
    pub fn settle_turn(&mut self, frame: u64, listed: bool) -> bool {
        let (is_due, will_jump) = (self.is_due(frame, listed), self.flags & flag::WILL_JUMP != 0);
        let flag_if = |flag: u8, on: bool| flag * u8::from(on);
        // A row that is hidden goes stale, so it is written as soon as it shows again.
        let outcome = flag_if(flag::WILL_JUMP, self.is_hidden(listed))
            | flag_if(flag::WRITTEN, is_due)
            | flag_if(flag::JUMPED, is_due & will_jump);
        self.flags = self.flags & !(flag::WILL_JUMP | flag::WRITTEN | flag::JUMPED) | outcome;
        is_due
    }
}

/// How many of some rows are to be posed in the frame of a number.
pub(super) fn count_due(rows: &[Occupant], frame: u64, listed: bool) -> usize {
    rows.iter().filter(|row| row.is_taken() && row.is_due(frame, listed)).count()
}

/// A set of numbers that finds the lowest one that is not in it.
struct Taken {
    words: Vec<u64>,
    /// Every word before this one is full.
    first_open: usize,
}

impl Taken {
    fn new(capacity: usize) -> Self {
        Self { words: vec![0; capacity / 64 + 1], first_open: 0 }
    }

    fn lowest_free(&mut self) -> usize {
        self.first_open +=
            self.words[self.first_open..].iter().take_while(|&&word| word == u64::MAX).count();
        64 * self.first_open + self.words[self.first_open].trailing_ones() as usize
    }

    fn set(&mut self, number: usize, taken: bool) {
        let (word, bit) = (number / 64, 1 << (number % 64));
        self.words[word] = if taken { self.words[word] | bit } else { self.words[word] & !bit };
        self.first_open = if taken { self.first_open } else { self.first_open.min(word) };
    }
}

pub(super) struct Roster {
    /// One for each row.
    pub occupants: Vec<Occupant>,
    /// For each seat, its row.
    seats: Vec<u32>,
    taken_rows: Taken,
    taken_seats: Taken,
    len: usize,
    row_count: usize,
    /// For each interval, the turn that the next character to take it gets.
    pub next_turns: [u8; 256],
}

impl Roster {
    pub fn new(capacity: usize) -> Result<Self> {
        let (taken_rows, taken_seats) = (Taken::new(capacity), Taken::new(capacity));
        Ok(Self {
            occupants: zeroed(capacity)?,
            seats: zeroed(capacity)?,
            taken_rows,
            taken_seats,
            len: 0,
            row_count: 0,
            next_turns: [0; 256],
        })
    }

    pub fn add(&mut self) -> Result<(Character, usize)> {
        if self.len == self.occupants.len() {
            return Err(Error::Full { capacity: self.len });
        }
        let (row, seat) = (self.taken_rows.lowest_free(), self.taken_seats.lowest_free() as u32);
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed).max(1);
        self.place(
            row,
            Occupant { seat, serial, interval: 1, flags: flag::WILL_JUMP, ..Occupant::zeroed() },
        );
        Ok((Character { seat, serial }, row))
    }

    /// Puts a character, whose seat is free, in a free row.
    fn place(&mut self, row: usize, contents: Occupant) {
        self.occupants[row] = contents;
        self.seats[contents.seat as usize] = row as u32;
        self.taken_rows.set(row, true);
        self.taken_seats.set(contents.seat as usize, true);
        self.len += 1;
        self.row_count = self.row_count.max(row + 1);
    }

    pub fn remove(&mut self, character: Character) -> Result<usize> {
        let row = self.row(character)?;
        self.occupants[row] = Occupant::zeroed();
        self.taken_rows.set(row, false);
        self.taken_seats.set(character.seat as usize, false);
        self.len -= 1;
        self.row_count = self.occupants[..self.row_count]
            .iter()
            .rposition(Occupant::is_taken)
            .map_or(0, |last| last + 1);
        Ok(row)
    }

    /// Moves a character, and gives the row that it left.
    pub fn relocate(&mut self, character: Character, to: usize) -> Result<usize> {
        let (from, capacity) = (self.row(character)?, self.occupants.len());
        if from != to && self.occupants.get(to).is_none_or(Occupant::is_taken) {
            return Err(Error::invalid(format!(
                "row {to} is not free; give a free row under the capacity of {capacity}"
            )));
        }
        let contents = self.occupants[from];
        self.remove(character)?;
        self.place(
            to,
            Occupant {
                flags: contents.flags & !(flag::WRITTEN | flag::JUMPED) | flag::WILL_JUMP,
                ..contents
            },
        );
        Ok(from)
    }

    /// Replaces every character by those of `rows`, which must fit and have seats of their own.
    pub fn restore(&mut self, rows: impl Iterator<Item = Occupant>) {
        self.occupants[..self.row_count].fill(Occupant::zeroed());
        for taken in [&mut self.taken_rows, &mut self.taken_seats] {
            taken.words.fill(0);
            taken.first_open = 0;
        }
        (self.len, self.row_count) = (0, 0);
        for (row, contents) in rows.enumerate().filter(|(_, contents)| contents.is_taken()) {
            // State from another run may hold serials that this one has yet to give out.
            NEXT_SERIAL
                .fetch_max(contents.serial.saturating_add(1).min(1 << 31), Ordering::Relaxed);
            self.place(row, contents);
        }
    }

    #[inline]
    pub fn row(&self, character: Character) -> Result<usize> {
        let row = self.seats.get(character.seat as usize).map(|&row| row as usize);
        match row {
            Some(row) if self.character(row) == Some(character) => Ok(row),
            _ => Err(Error::StaleCharacter),
        }
    }

    pub fn occupant_mut(&mut self, character: Character) -> Result<&mut Occupant> {
        let row = self.row(character)?;
        Ok(&mut self.occupants[row])
    }

    /// Poses the character in a row once in so many frames, at the next turn that nobody has had.
    #[inline]
    pub fn set_interval(&mut self, row: usize, frames: u8) {
        let (row, interval) = (&mut self.occupants[row], frames.max(1));
        if row.interval != interval {
            let next = &mut self.next_turns[usize::from(interval)];
            (row.interval, row.turn) = (interval, *next % interval);
            *next = row.turn + 1;
        }
    }

    pub fn character(&self, row: usize) -> Option<Character> {
        self.occupants.get(row).filter(|row| row.is_taken()).map(Occupant::character)
    }

    pub fn flagged(&self, flag: u8) -> impl Iterator<Item = usize> + '_ {
        (0..self.row_count).filter(move |&row| self.occupants[row].flags & flag != 0)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.occupants[..])
            + size_of_val(&self.seats[..])
            + 2 * size_of_val(&self.taken_rows.words[..])
    }
}
