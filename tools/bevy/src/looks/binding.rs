//! Moves every piece into the bind pose of one palette, so that one row of one buffer skins them all.
//!
//! If a palette's entry is `R` at rest, a vertex that rests at `to_rest · v` belongs at `R⁻¹ · to_rest · v`
//! in that palette's bind pose. This is exact where a vertex's joints agree on that place: always for a
//! rigid piece, for a skin that was bound in the rest pose with the plain palette, and for any skin with its
//! own. So the palette on which they agree best is chosen.

use super::piece::{Outfit, Piece, blend};
use crate::cast::Cast;
use crate::drawing::{JOINTS, WEIGHTS};
use bevy::math::Affine3A;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use throng::{Archive, Crowd, Layout, Program};

/// Joints that disagree about a vertex by less than this many metres agree, but for rounding.
const AGREED: f32 = 1e-3;

pub struct Binding<'a> {
    archive: &'a Archive,
    /// A palette or a skin, with all its entries.
    whole: Layout,
    /// Those of its entries that some vertex needs, in rising order.
    used: Vec<usize>,
    /// The entry that each bone follows.
    entries: Vec<usize>,
}

/// A matrix from the twelve numbers of its rows.
pub fn affine(rows: &[f32; 12]) -> Affine3A {
    Affine3A::from_cols_array(&std::array::from_fn(|at| rows[at % 3 * 4 + at / 3]))
}

/// A layout's matrices while a body is in its rest pose. A row's padding may add one that means nothing.
pub fn at_rest(archive: &Archive, layout: &Layout, body: usize) -> Result<Vec<Affine3A>> {
    let mut program = Program::builder(&archive.skeleton());
    program.rest();
    let crowd = Crowd::builder(&program.build()?, 1).output(layout.clone());
    let mut crowd = crowd.bodies(archive.bodies().take(body)).build()?;
    let (character, mut row) = (crowd.spawn()?, crowd.new_buffer(0)?);
    crowd.set_body(character, body)?;
    crowd.update(0.0, &mut row)?;
    Ok(row.row(0).as_chunks().0.iter().map(affine).collect())
}

impl<'a> Binding<'a> {
    pub fn best_for(cast: &'a Cast, outfits: &[Outfit]) -> Result<Self> {
        let (archive, skeleton) = (cast.archive(), cast.archive().skeleton());
        let mut is_needed = vec![false; skeleton.bone_count()];
        for piece in outfits.iter().flat_map(|outfit| &outfit.pieces) {
            piece.used_joints().for_each(|joint| is_needed[piece.joints[joint].bone] = true);
        }
        let with = |whole: Layout, bones: Vec<usize>| {
            let entry = |bone: usize| bones.iter().position(|&own| own == bone);
            let needed = (0..is_needed.len()).filter(|&bone| is_needed[bone]);
            let mut used = needed.map(entry).collect::<Option<Vec<_>>>()?;
            used.sort_unstable();
            let entries = (0..is_needed.len()).map(|bone| entry(bone).unwrap_or(0)).collect();
            Some(Self { archive, whole, used, entries })
        };
        let skins =
            skeleton.skins().enumerate().map(|(skin, (_, bones))| with(Layout::skin(skin), bones));
        let mut best: Option<(f32, Self)> = None;
        for binding in [with(Layout::palette(), (0..is_needed.len()).collect())]
            .into_iter()
            .chain(skins)
            .flatten()
        {
            let miss = binding.disagreement(outfits)?;
            if miss <= AGREED {
                return Ok(binding);
            }
            best = best.filter(|&(least, _)| least <= miss).or(Some((miss, binding)));
        }
        let (miss, binding) = best.ok_or("it has no bones")?;
        warn!(
            "{}: the meshes are bound in different poses, so at joints they may be {:.1} cm from the file's own; export them with one bind pose",
            cast.name,
            100.0 * miss
        );
        Ok(binding)
    }

    /// What a row of the crowd's output holds.
    pub fn layout(&self) -> Layout {
        self.whole.clone().only(&self.used)
    }

    /// The most metres by which a joint would put a vertex elsewhere than its other joints.
    fn disagreement(&self, outfits: &[Outfit]) -> Result<f32> {
        let mut most = 0.0_f32;
        for outfit in outfits {
            let rest = at_rest(self.archive, &self.whole, outfit.body)?;
            for piece in &outfit.pieces {
                let moves = self.moves(piece, &rest);
                for (position, influences) in piece.positions().zip(&piece.influences) {
                    let agreed = blend(influences, |joint| moves[joint]).transform_point3(position);
                    for &(joint, weight) in influences {
                        let miss = moves[joint].transform_point3(position) - agreed;
                        let in_metres =
                            rest[self.entries[piece.joints[joint].bone]].transform_vector3(miss);
                        most = most.max(weight * in_metres.length());
                    }
                }
            }
        }
        Ok(most)
    }

    /// For each of a piece's joints, what takes a vertex into the bind pose.
    fn moves(&self, piece: &Piece, rest: &[Affine3A]) -> Vec<Affine3A> {
        let moves = piece
            .joints
            .iter()
            .map(|joint| rest[self.entries[joint.bone]].inverse() * joint.to_rest);
        // A bone that rests at scale 0 has no inverse, and hides what it moves.
        moves.map(|matrix| if matrix.is_finite() { matrix } else { Affine3A::ZERO }).collect()
    }

    /// An outfit as few meshes as its materials allow, since each is an entity of every person.
    pub fn meshes(&self, outfit: Outfit) -> Result<Vec<(Mesh, StandardMaterial)>> {
        let rest = at_rest(self.archive, &self.whole, outfit.body)?;
        let attributes =
            |mesh: &Mesh| Vec::from_iter(mesh.attributes().map(|(attribute, _)| attribute.id));
        let is_list = |mesh: &Mesh| mesh.primitive_topology() == PrimitiveTopology::TriangleList;
        let mut merged: Vec<(Mesh, usize)> = Vec::new();
        for piece in outfit.pieces {
            let (material, mesh) = (piece.material, self.bound(piece, &rest));
            let is_alike = |other: &Mesh| {
                is_list(other) && is_list(&mesh) && attributes(other) == attributes(&mesh)
            };
            match merged.iter_mut().find(|(other, own)| *own == material && is_alike(other)) {
                Some((other, _)) => other.merge(&mesh)?,
                None => merged.push((mesh, material)),
            }
        }
        Ok(merged
            .into_iter()
            .map(|(mesh, material)| (mesh, outfit.materials[material].clone()))
            .collect())
    }

    fn bound(&self, piece: Piece, rest: &[Affine3A]) -> Mesh {
        let moves = self.moves(&piece, rest);
        let Piece { mut mesh, joints, influences, .. } = piece;
        let matrices =
            || influences.iter().map(|influences| blend(influences, |joint| moves[joint]));
        if let Some(VertexAttributeValues::Float32x3(positions)) =
            mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
        {
            for (position, matrix) in positions.iter_mut().zip(matrices()) {
                *position = matrix.transform_point3((*position).into()).into();
            }
        }
        if let Some(VertexAttributeValues::Float32x3(normals)) =
            mesh.attribute_mut(Mesh::ATTRIBUTE_NORMAL)
        {
            for (normal, matrix) in normals.iter_mut().zip(matrices()) {
                let turned = Mat3::from_mat4(matrix).inverse().transpose() * Vec3::from(*normal);
                *normal = turned.normalize_or(Vec3::Y).into();
            }
        }
        if let Some(VertexAttributeValues::Float32x4(tangents)) =
            mesh.attribute_mut(Mesh::ATTRIBUTE_TANGENT)
        {
            for (tangent, matrix) in tangents.iter_mut().zip(matrices()) {
                let turned = matrix.transform_vector3(Vec3::from_slice(tangent));
                *tangent = turned.normalize_or(Vec3::X).extend(tangent[3]).into();
            }
        }
        // A joint without weight may have no entry, and any will do for it.
        let entry = |joint: usize| {
            self.used.binary_search(&self.entries[joints[joint].bone]).unwrap_or(0) as u16
        };
        let entries = influences.iter().map(|four| four.map(|(joint, _)| entry(joint)));
        mesh.insert_attribute(JOINTS, VertexAttributeValues::Uint16x4(entries.collect()));
        mesh.insert_attribute(
            WEIGHTS,
            Vec::from_iter(influences.iter().map(|four| four.map(|(_, weight)| weight))),
        );
        if mesh.indices().is_none() {
            mesh.insert_indices(Indices::U32((0..influences.len() as u32).collect()));
        }
        mesh
    }
}
