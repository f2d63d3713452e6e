//! What ultraviolet's vectors lack.

use super::Vec3;

/// The way up in model space.
pub const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// A stored vector as an offline one.
pub fn widen(vector: [f32; 3]) -> Vec3 {
    vector.map(f64::from).into()
}

/// An offline vector as a stored one.
pub fn narrow(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

/// The angle between two directions in degrees; 0 if either has no length.
pub fn degrees(a: Vec3, b: Vec3) -> f64 {
    // Adding zero turns −0 into 0, for which `atan2` would give 180°.
    a.cross(b).mag().atan2(a.dot(b) + 0.0).to_degrees()
}

/// Of unit length, or zero if it has none.
pub fn direction(vector: Vec3) -> Vec3 {
    if vector.mag_sq() > 1e-24 { vector.normalized() } else { Vec3::zero() }
}

/// The part of a vector that is at right angles to an axis.
pub fn across(vector: Vec3, axis: Vec3) -> Vec3 {
    let axis = direction(axis);
    vector - axis * vector.dot(axis)
}

/// A vector without its height.
pub fn flat(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}

/// A vector in the mirror across a model axis.
pub fn reflect(mut vector: Vec3, axis: usize) -> Vec3 {
    vector[axis] = -vector[axis];
    vector
}

/// Whether two vectors are at most so many degrees apart. One with no length fits any.
pub fn within(from: Vec3, to: Vec3, most_degrees: f64) -> bool {
    degrees(from, to) <= most_degrees
}

/// Whether a vector lies within so many degrees of X, Y or Z, either way.
pub fn is_along_axis(vector: Vec3, most_degrees: f64) -> bool {
    vector.abs().component_max() >= most_degrees.to_radians().cos() * vector.mag()
}
