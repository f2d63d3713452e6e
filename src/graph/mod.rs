//! Animation graphs, which decide the clips, times and weights of a program's poses.

pub(crate) mod ladder;
pub(crate) mod leaves;
pub(crate) mod markers;
