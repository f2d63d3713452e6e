//! Asks the host about the ground under planted feet.

use throng_kernels::{MAX_LANES, Quad};

/// The host's ground, which planted feet ask about for a block of characters at a time.
pub trait Ground: Sync {
    /// Sets the ground under each point. A point that is left alone is level with its character.
    fn probe(&self, points: &mut [GroundPoint]);
}

impl<F: Fn(&mut [GroundPoint]) + Sync> Ground for F {
    fn probe(&self, points: &mut [GroundPoint]) {
        self(points);
    }
}

/// A place where a foot needs to know the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct GroundPoint {
    /// In world space. It comes with the character's own height; set the ground's as its Y.
    pub position: [f32; 3],
    /// The character's row.
    pub row: u32,
    /// It comes as +Y; set the ground's normal, which need not be of unit length.
    pub normal: [f32; 3],
}

/// Replaces each foot's position by the ground's normal and height.
pub(super) fn ask_ground(
    ground: Option<&dyn Ground>,
    first_row: usize,
    rows: &[u32],
    feet: &mut [[Quad; 2]],
) {
    let mut points = [GroundPoint::default(); 2 * MAX_LANES];
    let points = &mut points[..2 * feet.len()];
    for ((pair, own), row) in points.as_chunks_mut().0.iter_mut().zip(&*feet).zip(rows) {
        *pair = own.map(|[x, y, z, _]| GroundPoint {
            position: [x, y, z],
            row: first_row as u32 + row,
            normal: [0.0, 1.0, 0.0],
        });
    }
    if let Some(ground) = ground {
        ground.probe(points);
    }
    for (foot, GroundPoint { position, normal: [x, y, z], .. }) in
        feet.as_flattened_mut().iter_mut().zip(points)
    {
        *foot = [*x, *y, *z, position[1]];
    }
}
