//! Clips that go through a cycle together, as those of graphs and of locomotion do.

pub(crate) mod gaits;
pub(crate) mod leaves;
pub(crate) mod markers;
