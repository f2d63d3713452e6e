//! Tests of the `throng` program, as its users run it.

mod browser;
mod export;
mod failed_writes;
mod import;
#[cfg(target_os = "linux")]
mod limits;
mod maps;
mod packs;
mod support;
mod viewer;
