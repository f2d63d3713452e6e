//! From trajectories to walking people: plays them through the run time, and records the result.
//!
//! This crate is internal to throng and makes no promise about its API.

#![deny(unsafe_code)]

pub mod ground;
pub mod playback;
pub mod recording;
