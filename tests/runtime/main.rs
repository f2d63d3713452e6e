//! The runtime through its public API, against geometry and a plain `f64` reference.

mod additives;
mod archives;
mod blending;
mod bodies;
mod determinism;
mod errors;
mod ik;
mod layers;
mod maps;
mod matching;
mod outputs;
#[cfg(target_os = "linux")]
mod paging;
mod reference;
mod rows;
mod sampling;
mod saving;
mod skinning;
mod support;
