//! The runtime through its public API, against geometry and a plain `f64` reference.

mod additives;
mod aim_limits;
mod archives;
mod blending;
mod bodies;
mod city;
mod codecs;
mod determinism;
mod errors;
mod getters;
mod host_poses;
mod ik;
mod layers;
mod many_bodies;
mod maps;
mod matching;
mod neighbours;
mod outputs;
mod packed;
#[cfg(target_os = "linux")]
mod paging;
mod reading;
mod reference;
mod rows;
mod sampling;
mod saving;
mod skinning;
mod support;
mod whole;
