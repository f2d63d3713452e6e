//! Importers and exporters: between source files and rigs with their clips and meshes.
//!
//! This crate is internal to throng and makes no promise about its API.

#![deny(unsafe_code)]

pub mod export;
pub mod import;
pub mod mesh;
