//! Makes throng archives.

#![deny(unsafe_code)]

// The examples and the manual of the first release use these, so they stay.
#[doc(hidden)]
pub use throng_asset::{Asset, math};
#[cfg(feature = "humanoid")]
#[doc(hidden)]
pub use throng_samples::humanoid;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub use throng_viewer as viewer;
