//! Records work on symbolic values as a graph of nodes, folding constants as it goes.

mod folding;
mod graph;
pub mod io;
mod matrix;
mod quat;
mod regions;
mod value;

pub use folding::SharedConstants;
pub(crate) use graph::{Action, Node, Recording, View, capture, with};
pub use regions::{Revised, rarely, revise, revise_all, when};
pub use value::{Dual, Matrix, Quat, Rigid, Scalar, Value, Vector};
