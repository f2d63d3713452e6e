//! Direct calls on batches of poses.

mod descriptions;
mod handle;
mod ik;
mod local;
mod maps;
mod mixing;
mod output;
