//! The shape of one piece of ground.

use super::plane::Incline;
use throng_asset::math::Vec3;

/// The ground under a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    /// Metres, in world space.
    pub height: f64,
    /// It points up, and need not be of unit length.
    pub normal: Vec3,
}

/// A floor, a ramp or stairs: a plane that levels off at two heights, and may be cut into treads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Surface {
    pub plane: Incline,
    pub low: f64,
    pub high: f64,
    /// The height of a step, which divides that from `low` to `high`.
    pub riser: Option<f64>,
}

impl Surface {
    pub fn level(height: f64) -> Self {
        let plane = Incline { through: Vec3::unit_y() * height, gradient: Vec3::zero() };
        Self { plane, low: height, high: height, riser: None }
    }

    pub fn is_level(&self) -> bool {
        self.low == self.high
    }

    /// The height without treads. On stairs it goes through the middle of each.
    pub fn ramp(&self, point: Vec3) -> f64 {
        self.plane.height(point).max(self.low).min(self.high)
    }

    pub fn footing(&self, point: Vec3) -> Footing {
        let (ramp, up) = (self.ramp(point), Vec3::unit_y());
        match self.riser {
            Some(riser) => Footing {
                height: self.low + riser * ((ramp - self.low) / riser).round(),
                normal: up,
            },
            None if self.low < ramp && ramp < self.high => {
                Footing { height: ramp, normal: up - self.plane.gradient }
            }
            None => Footing { height: ramp, normal: up },
        }
    }
}
