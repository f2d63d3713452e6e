//! What each bone of a rig is for, which of its clips it can walk with, and the maps that carry clips
//! between rigs or to the other side.
//!
//! This crate is internal to throng and makes no promise about its API; `throng-bake` is the
//! supported way in.

#![deny(unsafe_code)]

pub mod gaits;
pub mod jobs;
pub mod maps;
pub mod roles;
