//! Rigs and clips as plain data, with motion edits and encoding.
//!
//! This crate is internal to throng and makes no promise about its API; `throng-bake` is the
//! supported way in. It reads no source file and has no C code.
//!
//! All offline work meets in an [`Asset`]: a rig with its clips as plain frames, which can be edited
//! and then encoded into an archive.

#![deny(unsafe_code)]

mod asset;
pub mod clip;
pub mod encode;
mod error;
pub mod json;
pub mod math;
pub mod mesh;
pub mod motion;
pub mod output;
pub mod report;
pub mod temporary;
pub mod text;
pub mod words;

pub use asset::{Asset, archive_bytes, archive_with_databases};
pub use clip::{Clip, FloatTrack, RootKey};
pub use encode::{Codec, DEFAULT_TOLERANCE, encode};
pub use error::{Error, Result};
pub use report::{Quiet, Report};
