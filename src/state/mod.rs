//! A character's state: a row of quads, in which every field has a name and one writer.
//!
//! An operation describes its numbers with [`fields!`], and asks the program's [`StateLayout`] for
//! a [`Field`] of them. A tape loads and saves a field in lanes; plain code reads and writes it in
//! place.

mod common;
mod field;
mod layout;
mod stored;
#[cfg(test)]
mod tests;

pub(crate) use common::{POSITION, ROTATION, SIZE, STRIDE, growth, seconds, world};
pub(crate) use field::{Advance, Counter, Field, FieldList, Finish, Host};
pub(crate) use layout::{ClipReference, StateLayout};
pub(crate) use stored::{Stored, fields, seldom_switched, switched};
