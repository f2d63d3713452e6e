//! Crowds: their characters, their rows and their saved state.

pub(crate) mod builder;
mod contacts;
pub(crate) mod controls;
pub(crate) mod frame;
mod ground;
mod handle;
pub(crate) mod layout;
mod one_shots;
mod poses;
mod readings;
mod reports;
mod searching;
mod walking;
mod whole;

pub(crate) use handle::{Crowd, idle, idle_mut};

use crate::arguments::{
    Growing, Text, answer, array, array_mut, create, ends_with, free, list, need, write,
};
use crate::status::{Failure, Status, guard};
use std::ffi::c_void;
use throng::CrowdBuilder;

/// A character of one crowd. It is never 0, and is refused once that character is removed.
pub type Character = u64;

/// The size of a crowd.
#[repr(C)]
pub struct CrowdInfo {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// How many characters there are.
    pub characters: usize,
    /// How many there is room for.
    pub capacity: usize,
    /// One more than the highest row that is taken: the rows that a buffer must hold, unless it is
    /// packed, and the items that an `_all` call takes.
    pub rows: usize,
    /// The bytes that it takes for each character of its capacity, outputs aside.
    pub state_bytes_per_character: usize,
    /// How many names its events can have.
    pub event_names: usize,
    /// How many of the last frame's events did not fit.
    pub dropped_events: u64,
    /// The vector instructions that it uses: `portable`, `avx2` or `avx512`.
    pub simd: Text,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growing for CrowdInfo {}
ends_with!(CrowdInfo, simd);

/// Runs a call that changes one character.
pub(crate) fn control<E: Into<Failure>>(
    crowd: Option<&mut Crowd>,
    character: Character,
    body: impl FnOnce(&mut throng::Crowd, throng::Character) -> Result<(), E>,
) -> Status {
    guard(|| body(idle_mut(crowd)?, throng::Character::from_bits(character)).map_err(Into::into))
}

/// Runs a call that reads from one character.
pub(crate) fn query<T>(
    crowd: Option<&Crowd>,
    character: Character,
    out: Option<&mut T>,
    body: impl FnOnce(&throng::Crowd, throng::Character) -> throng::Result<T>,
) -> Status {
    answer(out, || Ok(body(idle(crowd)?, throng::Character::from_bits(character))?))
}

/// Compiles the program and reserves all memory, so that frames allocate nothing. The builder may
/// be used again.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_build(
    builder: Option<&CrowdBuilder>,
    crowd: Option<&mut *mut Crowd>,
) -> Status {
    create(crowd, || Ok(Crowd::new(need(builder)?.clone().build()?)))
}

/// Frees a crowd, none of whose jobs may be running.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_free(crowd: Option<Box<Crowd>>) {
    free(crowd);
}

/// Describes a crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_info(crowd: Option<&Crowd>, info: *mut CrowdInfo) -> Status {
    guard(|| {
        let crowd = idle(crowd)?;
        let found = CrowdInfo {
            size: 0,
            characters: crowd.len(),
            capacity: crowd.capacity(),
            rows: crowd.row_count(),
            state_bytes_per_character: crowd.state_bytes_per_character(),
            event_names: crowd.event_names().len(),
            dropped_events: crowd.dropped_events(),
            simd: crowd.simd().name().into(),
        };
        // SAFETY: the crate's contract.
        unsafe { write(info, found) }
    })
}

/// Gives the size of one character's row of an output.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_row_bytes(
    crowd: Option<&Crowd>,
    output: usize,
    bytes: Option<&mut usize>,
) -> Status {
    answer(bytes, || Ok(idle(crowd)?.row_bytes(output)?))
}

/// Adds a character in the lowest free row, at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_spawn(
    crowd: Option<&mut Crowd>,
    character: Option<&mut Character>,
) -> Status {
    answer(character, || Ok(idle_mut(crowd)?.spawn()?.to_bits()))
}

/// Removes a character. No other moves, and its row of the outputs is left as it is.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_remove(crowd: Option<&mut Crowd>, character: Character) -> Status {
    control(crowd, character, throng::Crowd::remove)
}

/// Gives the row of the outputs that a character is written to.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_row(
    crowd: Option<&Crowd>,
    character: Character,
    row: Option<&mut usize>,
) -> Status {
    query(crowd, character, row, throng::Crowd::row)
}

/// Gives the character in a row, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_character(
    crowd: Option<&Crowd>,
    row: usize,
    character: Option<&mut Character>,
) -> Status {
    answer(character, || Ok(idle(crowd)?.character(row).map_or(0, throng::Character::to_bits)))
}

/// Moves a character to a free row.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_move_to_row(
    crowd: Option<&mut Crowd>,
    character: Character,
    row: usize,
) -> Status {
    control(crowd, character, |crowd, character| crowd.move_to_row(character, row))
}

/// Lists, as bytes, the state of every character. Contacts' partners are not part of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_save(
    crowd: Option<&mut Crowd>,
    bytes: *mut c_void,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let saved = need(crowd)?.save()?;
        // SAFETY: the crate's contract.
        list(saved.iter().copied(), unsafe { array_mut(bytes.cast(), capacity) }?, count)
    })
}

/// Goes back to a saved state. State from a crowd on other archives is remapped by name, or
/// refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_restore(
    crowd: Option<&mut Crowd>,
    bytes: *const c_void,
    length: usize,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.restore(unsafe { array(bytes.cast(), length) }?)?))
}

/// Moves a crowd onto a program that was built by the same calls from a rebuilt archive. Every
/// character keeps its handle, row, phases and contacts.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_rebind(
    crowd: Option<&mut Crowd>,
    builder: Option<&CrowdBuilder>,
) -> Status {
    guard(|| Ok(idle_mut(crowd)?.rebind(need(builder)?.clone())?))
}
