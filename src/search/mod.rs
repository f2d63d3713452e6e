//! Motion search, which others call motion matching: characters play the takes of a database, and
//! jump to whichever frame best fits their pose and where they are going.
//!
//! In each step `tracking` follows the host, `takes` moves the playheads on, and `leash` holds the
//! root that is shown near the host's. Those whose turn it is are marked. For them `future` makes a
//! query in lanes, and `jumping` searches and starts the fades.

mod future;
mod intent;
mod jumping;
mod leash;
mod operation;
mod setting;
mod state;
mod takes;
#[cfg(test)]
mod tests;
mod tracking;

pub(crate) use future::FUTURE_QUADS;
pub use intent::Intent;
pub(crate) use operation::SearchOperation;
pub use setting::MotionSearch;
pub use state::CurrentTake;
pub(crate) use state::SearchState;
