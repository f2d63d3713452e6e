//! Locomotion: the host says where each character is, and throng makes it walk there.

mod cadence;
mod choice;
mod footfalls;
mod heading;
mod steering;
mod stepping;
mod styles;
mod table;
mod walking;
mod waypoint;
mod ways;

pub(crate) use heading::{Heading, SMOOTHING_SECONDS};
pub(crate) use steering::{StoredWaypoint, TOP_SPEED};
pub(crate) use walking::{WalkOperation, WalkState};
pub use waypoint::Waypoint;
pub use ways::Locomotion;
