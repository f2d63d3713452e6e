//! Scalar `f64` maths for offline work. Vectors and matrices are ultraviolet's; quaternions are
//! `xyzw`, which its rotors are not.

mod pose;
mod posture;
mod quat;
mod skin;
mod transform;
mod tree;
mod up;
mod vector;

pub use pose::{
    Placed, into_frame, local_pose, model_pose, place, put, rest_pose, turn_pose, widen_pose,
};
pub use posture::Posture;
pub use quat::{Quat, reflect_turn, twist};
pub use skin::skin_of_all_bones;
pub use transform::{Transform, from_affine, to_affine};
pub use tree::{children, fork, path_below};
pub use ultraviolet::{DMat3 as Mat3, DMat4 as Mat4, DVec3 as Vec3, DVec4 as Vec4};
pub use up::{Up, turn_to_y};
pub use vector::{
    UP, across, degrees, direction, flat, is_along_axis, narrow, reflect, widen, within,
};

use std::f64::consts::TAU;

/// The item with the highest score; the first of equals.
pub fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let scored =
        items.into_iter().map(|item| (score(&item), item)).filter(|(score, _)| !score.is_nan());
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, item)| item)
}

/// The value that a share of them are under.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * share) as usize).copied()
}

/// The middle value, or the mean of the two in the middle.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    Some(values[values.len().checked_sub(1)? / 2].midpoint(values[values.len() / 2]))
}

/// Goes from 0 to 1 as `share` does, but starts and ends at rest.
pub fn smoothstep(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

/// The same turn by the shorter way round, in radians.
pub fn shorter_turn(turn: f64) -> f64 {
    turn - TAU * (turn / TAU).round()
}
