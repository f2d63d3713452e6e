//! The promised API, as a program that depends on it would use it.

mod arrays;
mod jobs;
mod support;
