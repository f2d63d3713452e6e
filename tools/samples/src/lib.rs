//! What throng can show and measure without any file: a humanoid and the benchmark scenarios.
//!
//! This crate is internal to throng and makes no promise about its API.

#![deny(unsafe_code)]

pub mod humanoid;
pub mod scenarios;
