//! The vertical axis of a file.

use super::{Quat, Vec3};
use std::f64::consts::FRAC_PI_2;
use std::str::FromStr;

/// An axis that a capture may have as up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Up {
    /// As in most BVH files.
    Y,
    /// As in those of Blender, MakeHuman and many research tools.
    Z,
}

/// The rotation that takes the axis to +Y.
pub fn turn_to_y(up: Up) -> Quat {
    match up {
        Up::Y => Quat::IDENTITY,
        Up::Z => Quat::about(Vec3::unit_x(), -FRAC_PI_2),
    }
}

/// Reads `y` or `z`.
impl FromStr for Up {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err("expected y or z"),
        }
    }
}
