//! The C API of throng. Its reference is `include/throng.h`, which is generated from these files.
//!
//! A pointer to one item arrives as an `Option` of a reference or a box, so that null is refused in
//! safe code. Only arrays and structs with a size need `unsafe`.
//!
//! # Safety
//!
//! Every function has one contract, which the header states: each pointer is null or points to as
//! many live items as the call says, and nothing else uses what a call may change.

#![allow(clippy::missing_safety_doc, reason = "the crate's one contract is above")]

mod arguments;
mod crowd;
mod graph;
mod library;
mod poses;
mod program;
mod skinning;
mod status;
