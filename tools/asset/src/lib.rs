//! All of throng's offline work: importers, quantising, JSON forms, maps, packs and export.
//!
//! This crate is the inside of the `throng` program and makes no promise about its API. Depend on
//! the program's commands and files, or on the `throng` crate.
//!
//! Everything meets in an [`Asset`]: a rig with its clips as plain frames, which can be edited and
//! then encoded into an archive.

#![deny(unsafe_code)]

mod asset;
mod clip;
mod encode;
mod error;
pub mod export;
pub mod humanoid;
pub mod import;
pub mod json;
pub mod maps;
pub mod math;
pub mod motion;
pub mod output;
pub mod pack;
pub mod playback;
pub mod recording;
mod report;
pub mod roles;
pub mod scenarios;
pub mod trajectory;
pub mod viewer;
mod words;

pub use asset::Asset;
pub use clip::{Clip, FloatTrack, RootKey};
pub use encode::{DEFAULT_TOLERANCE, encode};
pub use error::{Error, Result};
pub use report::{Quiet, Report};
/// The records of an archive, which an [`Asset`] is made of.
pub use throng_formats as records;
