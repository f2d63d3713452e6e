//! Tests of the `throng` program, as its users run it.

mod animate;
mod bodies;
mod browser;
mod codecs;
mod controls;
mod demo;
mod drawing;
mod elevation;
mod export;
mod failed_writes;
mod from_rust;
mod import;
#[cfg(unix)]
mod interrupts;
#[cfg(target_os = "linux")]
mod limits;
mod maps;
mod meshes;
mod packs;
mod pair;
mod printing;
mod searching;
mod support;
mod table;
mod trajectories;
mod video;
mod viewer;
