//! Finds the frame of a motion database whose features are nearest to a query's.
//!
//! An index has two trees of boxes over the candidates: one on all their numbers, and one on their
//! futures alone. Each tree has axes of its own, the principal ones of its numbers, along which boxes
//! are much tighter. Frames and queries are turned onto them in whole numbers, and a *cost* is the sum
//! of the squared differences between the turned vectors. So every level finds the same frame at the
//! same cost, and a frame costs nothing against itself.
//!
//! The square root of a cost differs from the distance between the features as they were given by at
//! most 5.2 plus 0.083% of that distance, unless one of them is so near to [`LONGEST`] that rounding
//! takes it beyond and it is shortened again.
//!
//! Here a lane is not a character, but one of the sixteen children of a node.

mod axes;
mod build;
mod descent;
mod index;
mod layout;
mod list;
mod query;
mod seeker;
mod split;
mod turn;
mod visit;

pub use build::build;
pub use index::Index;
pub use query::{Features, IndexedFrame, LONGEST, Nearest, POSE_FEATURES, Query};
