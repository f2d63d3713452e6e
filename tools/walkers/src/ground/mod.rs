//! Makes ground from the elevations of paths: floors, ramps, stairs and lifts.
//!
//! Each path gives its own ground, and a person is asked only about the part near them. So storeys
//! may lie above one another, and nobody's steps depend on anyone else's. Only a page puts the
//! ground of all paths together. Everything here is in throng's space, in metres.

mod climbs;
mod faces;
mod flight;
mod gentle;
mod path;
mod plane;
mod surface;
mod survey;
mod tiles;
mod trail;

pub use path::{PathGround, Vicinity};
pub use surface::Footing;
pub use survey::survey;
