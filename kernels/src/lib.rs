//! Arithmetic on blocks of vector lanes, where a lane is a character.
//!
//! This crate is internal to `throng` and makes no promise about its API. It knows no files, names
//! or threads.
//!
//! Work is described once, by doing it on symbolic [`Value`]s inside [`Tape::record`]. Recording
//! folds whatever is constant, drops whatever no output needs, and leaves a flat list of kernel
//! calls. [`Tape::run`] then plays that list for one block of characters, at any [`Level`].
//!
//! Apart from that, [`search`] finds the nearest frame of a motion database, and [`skin`] moves the
//! vertices of a mesh.

// Kernels loop by index because a closure passed to an iterator may be compiled without the
// dispatching caller's CPU features.
#![allow(clippy::needless_range_loop)]

/// Builds an array by a plain loop, for the reason above.
macro_rules! each {
    ($count:expr, |$index:ident| $value:expr) => {{
        let mut values = [L::splat(0.0); $count];
        for $index in 0..$count {
            values[$index] = $value;
        }
        values
    }};
}

mod arithmetic;
mod compile;
mod decoder;
mod keys;
mod lanes;
mod level;
mod op;
mod packed;
mod record;
mod registers;
mod run;
pub mod search;
pub mod skin;
mod tape;
#[cfg(test)]
mod tests;
mod tracks;
mod varied;

pub use keys::{ClipKeys, KeyGroup, TrackShape, TrackSource};
pub use level::Level;
pub use record::io::{self, ClipRead};
pub use record::{Dual, Matrix, Quat, Revised, Rigid, Scalar, SharedConstants, Value, Vector};
pub use record::{rarely, revise, revise_all, when};
pub use run::{Block, HostCallback, Lines, Rows, Scratch, fill};
pub use tape::Tape;
pub use tracks::TrackSet;
pub use varied::Varied;

/// Four numbers: the unit in which per-character data is stored and moved into lanes.
pub type Quad = [f32; 4];

/// The most lanes that any level has.
pub const MAX_LANES: usize = 16;

/// How many marks a tape may give with [`io::mark`]. They are the low bits of a character's marks.
pub const MARKS: usize = 8;

/// The other bits of a character's marks, which say which regions of [`rarely`] it waits for.
pub const DEFERRED: u16 = u16::MAX << MARKS;
