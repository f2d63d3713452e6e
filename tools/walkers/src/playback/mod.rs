//! Plays people through the runtime into a [recording](crate::recording).

pub mod demo;
pub mod pair;
mod runtime;
pub mod walkers;
