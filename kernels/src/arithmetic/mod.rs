//! The kernels: pure functions from vectors to vectors, written once over the lane trait.

pub(crate) mod clock;
pub(crate) mod dual;
pub(crate) mod ground;
pub(crate) mod matrix;
pub(crate) mod quat;
pub(crate) mod rigid;
pub(crate) mod trig;
pub(crate) mod vector;
