//! How large people are on screen, and how much detail that is worth.

use bevy::prelude::*;

/// What is needed of a camera to tell sizes.
pub struct Viewpoint {
    position: Vec3A,
    /// The share of the view's height that a metre takes up, from a metre away.
    share_of_a_metre: f32,
    /// Without perspective, distance makes nobody smaller.
    has_perspective: bool,
}

impl Viewpoint {
    pub fn of(camera: &Camera, place: &GlobalTransform) -> Self {
        let projection = camera.clip_from_view();
        Self {
            position: place.translation_vec3a(),
            // Clip space is 2 high.
            share_of_a_metre: projection.y_axis.y.abs() / 2.0,
            has_perspective: projection.w_axis.w == 0.0,
        }
    }

    fn share(&self, position: Vec3A) -> f32 {
        let distance = if self.has_perspective { self.position.distance(position) } else { 1.0 };
        self.share_of_a_metre / distance
    }
}

/// In one of how many frames someone of a height is posed, if `small` is the share of a view under which
/// detail is saved.
pub fn interval(viewpoints: &[Viewpoint], position: Vec3A, height: f32, small: f32) -> u8 {
    let largest = viewpoints.iter().map(|view| view.share(position)).reduce(f32::max);
    // A limb moves by about as many pixels between poses at each of these steps.
    match largest.map_or(f32::INFINITY, |share| share * height) {
        share if share < small / 2.0 => 4,
        share if share < small => 2,
        _ => 1,
    }
}
