//! A mesh with the bones that it follows, whatever it was read from.

use bevy::math::Affine3A;
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;

/// All that one look wears.
pub struct Outfit {
    pub body: usize,
    pub materials: Vec<StandardMaterial>,
    pub pieces: Vec<Piece>,
}

/// One of the joints that a piece's vertices name.
#[derive(Clone, Copy)]
pub struct Joint {
    /// The bone that it moves with.
    pub bone: usize,
    /// Takes a vertex to where it is in model space while the skeleton rests.
    pub to_rest: Affine3A,
}

pub struct Piece {
    /// Its attributes, but for those of skinning.
    pub mesh: Mesh,
    /// An index into the outfit's.
    pub material: usize,
    pub joints: Vec<Joint>,
    /// For each vertex, four indices into `joints` with weights that sum to 1.
    pub influences: Vec<[(usize, f32); 4]>,
}

impl Piece {
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        let positions = self
            .mesh
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .and_then(VertexAttributeValues::as_float3);
        positions.unwrap_or_default().iter().copied().map(Vec3::from)
    }

    pub fn rest_positions(&self) -> impl Iterator<Item = Vec3> {
        self.positions().zip(&self.influences).map(|(position, influences)| {
            blend(influences, |joint| self.joints[joint].to_rest).transform_point3(position)
        })
    }

    /// The joints that have any weight, once for each vertex that they move.
    pub fn used_joints(&self) -> impl Iterator<Item = usize> {
        self.influences
            .iter()
            .flatten()
            .filter(|(_, weight)| *weight > 0.0)
            .map(|&(joint, _)| joint)
    }
}

/// The weighted sum of the matrices of a vertex's joints.
pub fn blend(influences: &[(usize, f32); 4], matrix: impl Fn(usize) -> Affine3A) -> Mat4 {
    let weighted = influences.iter().filter(|(_, weight)| *weight > 0.0);
    weighted.map(|&(joint, weight)| Mat4::from(matrix(joint)) * weight).sum()
}
