//! Records work on symbolic values as a graph of nodes, folding constants as it goes.

mod graph;
pub mod io;
mod matrix;
mod quat;
mod regions;
mod value;

pub(crate) use graph::{Action, Node, Recording, View, capture};
pub use regions::{revise, when};
pub use value::{Dual, Matrix, Quat, Scalar, Value, Vector};
