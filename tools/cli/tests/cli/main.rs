//! Tests of the `throng` program, as its users run it.

mod import;
mod support;
