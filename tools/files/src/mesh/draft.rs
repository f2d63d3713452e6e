//! A mesh while it is read: parts that each have a skin of their own, in the file's units.

use crate::import::limits::{MAX_SKIN_JOINTS, MAX_TRIANGLES, MAX_VERTICES, at_most};
use crate::import::scene::SceneSkin;
use throng_asset::Result;
use throng_asset::math::{Mat4, Vec3, narrow, widen};
use throng_asset::mesh::{Material, MeshSurface};

/// The mesh of one node.
pub(super) struct MeshPart {
    /// It has the node's name. That of a rigid part has one joint, which is the node itself.
    pub skin: SceneSkin,
    pub is_rigid: bool,
    pub surfaces: Vec<MeshSurface>,
}

/// What the reader of a format gives.
#[derive(Default)]
pub(super) struct MeshDraft {
    pub parts: Vec<MeshPart>,
    pub materials: Vec<Material>,
    vertices: usize,
    triangles: usize,
    joints: usize,
}

impl MeshDraft {
    /// Counts what is about to be made. Many nodes may show one mesh, so a small file can ask for much.
    pub fn make_room(&mut self, vertices: usize, triangles: usize) -> Result<()> {
        self.vertices = self.vertices.saturating_add(vertices);
        self.triangles = self.triangles.saturating_add(triangles);
        at_most(self.vertices, MAX_VERTICES, "or more vertices")?;
        at_most(self.triangles, MAX_TRIANGLES, "or more triangles")
    }

    /// Adds a part, unless it has no triangle.
    pub fn add(&mut self, mut part: MeshPart) -> Result<()> {
        self.joints += part.skin.joints.len();
        at_most(part.skin.joints.len(), u16::MAX.into(), "joints in one skin")?;
        at_most(self.joints, MAX_SKIN_JOINTS, "or more joints in the skins of its meshes")?;
        part.surfaces.retain(|surface| !surface.triangles.is_empty());
        self.parts.extend((!part.surfaces.is_empty()).then_some(part));
        Ok(())
    }
}

/// Whether a node is a coarser copy of another, by the names that Unity and Unreal ask for.
pub(super) fn is_lower_detail(name: &str, has_node: impl Fn(&str) -> bool) -> bool {
    name.rsplit_once("_LOD").is_some_and(|(stem, level)| {
        level.parse::<u8>().is_ok_and(|level| level > 0) && has_node(&format!("{stem}_LOD0"))
    })
}

/// Moves a surface by a matrix. One that mirrors it also turns its triangles round, so that they
/// still face outwards.
pub(super) fn transform(surface: &mut MeshSurface, matrix: Mat4) {
    // Normals go by the inverse transpose, which keeps them square to a surface that is stretched.
    let for_normals = matrix.truncate().inversed().transposed();
    for position in &mut surface.positions {
        *position = narrow(matrix.transform_point3(widen(*position)));
    }
    for normal in &mut surface.normals {
        *normal = narrow(for_normals * widen(*normal));
    }
    if matrix.determinant() < 0.0 {
        surface.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
    }
}

/// Brings normals to unit length. A vertex that has none takes the mean of its triangles', each
/// weighed by its area.
pub(super) fn complete_normals(surface: &mut MeshSurface) {
    let mut means = vec![Vec3::zero(); surface.positions.len()];
    for corners in &surface.triangles {
        let [a, b, c] = corners.map(|corner| widen(surface.positions[corner as usize]));
        corners.iter().for_each(|&corner| means[corner as usize] += (b - a).cross(c - a));
    }
    surface.normals.resize(means.len(), [0.0; 3]);
    for (normal, mean) in surface.normals.iter_mut().zip(means) {
        let usable = [widen(*normal), mean].into_iter().find(|way| way.mag_sq().is_normal());
        *normal = narrow(usable.unwrap_or(Vec3::unit_y()).normalized());
    }
}
