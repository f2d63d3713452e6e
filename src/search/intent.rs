//! What the host knows of where a searching character is going.

use crate::{Error, Result};

/// How an [`Intent`]'s points are meant, as a character's state has it. It is 0 if nothing is known.
pub(super) mod kind {
    pub const VELOCITY: f32 = 1.0;
    pub const PATH: f32 = 2.0;
}

/// Where a character of a [`crate::MotionSearch`] is going, for [`crate::Crowd::set_intent`].
///
/// By default nothing is known, and the character is taken to go on as its waypoints have gone. One
/// that knows its future starts, stops and turns in time, and so keeps closer to its path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    pub(super) kind: f32,
    /// As x and z. A velocity is the first.
    pub(super) points: [[f32; 2]; 3],
    pub(super) heading: Option<f32>,
}

impl Intent {
    /// The seconds after the next frame's end of the three points of [`Intent::path`].
    pub const PATH_SECONDS: [f32; 3] = throng_formats::database::FUTURE_SECONDS;

    /// The velocity that the character wants, in world space and m/s. It is expected to reach that
    /// smoothly, within about a second.
    pub fn velocity([x, _, z]: [f32; 3]) -> Self {
        Self { kind: kind::VELOCITY, points: [[x, z], [0.0; 2], [0.0; 2]], heading: None }
    }

    /// Where the character will be at each of [`Intent::PATH_SECONDS`], in world space. Give a new
    /// one before every frame.
    pub fn path(points: [[f32; 3]; 3]) -> Self {
        Self { kind: kind::PATH, points: points.map(|[x, _, z]| [x, z]), heading: None }
    }

    /// The yaw that the character wants to face, as in [`crate::Waypoint::heading`], which this overrules.
    pub fn heading(self, yaw: f32) -> Self {
        Self { heading: Some(yaw), ..self }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        let mut numbers = self.points.as_flattened().iter().chain(&self.heading);
        match numbers.find(|number| !number.is_finite()) {
            Some(number) => {
                Err(Error::invalid(format!("an intent cannot hold {number}; give finite numbers")))
            }
            None => Ok(()),
        }
    }
}
