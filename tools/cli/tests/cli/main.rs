//! Tests of the `throng` program, as its users run it.

mod browser;
mod import;
mod support;
mod viewer;
