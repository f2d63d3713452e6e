//! Where the host sends a walking character.

use crate::{Error, Result};

/// Where a walking character is at the end of the next frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub(crate) position: [f32; 3],
    pub(crate) heading: Option<f32>,
}

impl Waypoint {
    /// A point on the ground, in world space and metres. The character turns to where it goes.
    pub fn at(position: [f32; 3]) -> Self {
        Self { position, heading: None }
    }

    /// The character turns to face this yaw instead, in radians from +Z towards +X, at up to one
    /// turn a second. It steps sideways or backwards as it must.
    pub fn heading(self, yaw: f32) -> Self {
        Self { heading: Some(yaw), ..self }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.position.iter().chain(&self.heading).all(|number| number.is_finite()) {
            return Ok(());
        }
        Err(Error::invalid(format!("a character cannot walk to {self:?}; give finite numbers")))
    }
}
