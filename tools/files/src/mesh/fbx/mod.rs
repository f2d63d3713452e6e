//! Reads the meshes of an FBX file, through ufbx.

mod materials;

use super::draft::{MeshDraft, MeshPart, is_lower_detail, transform};
use super::images::ImageStore;
use super::weights::WeightTally;
use crate::import::fbx::file::FbxFile;
use crate::import::fbx::{load, placement, to_matrix};
use crate::import::files::Folder;
use crate::import::scene::{Scene, SceneSkin};
use std::collections::{BTreeMap, HashMap, HashSet};
use throng_asset::mesh::{Material, MeshSurface};
use throng_asset::{Report, Result};

/// `scene` is what an import reads of the same file, and `stem` is its name.
pub(super) fn read(
    bytes: &[u8],
    (scene, folder, stem): (&Scene, &Folder, &str),
    images: &mut ImageStore,
    tally: &mut WeightTally,
    report: &dyn Report,
) -> Result<MeshDraft> {
    let (file, places) = FbxFile::new(load(bytes, true)?)?;
    let names: HashSet<&str> = scene.nodes.iter().map(|node| node.name.as_str()).collect();
    let (mut draft, mut known) = (MeshDraft::default(), HashMap::new());
    for (place, &id) in file.ids.iter().enumerate() {
        let (node, name) = (&file.scene.nodes[id], &scene.nodes[place].name);
        let is_wanted = is_shown(node) && !is_lower_detail(name, |other| names.contains(other));
        let Some(mesh) = node.mesh.as_deref().filter(|_| is_wanted) else { continue };
        draft.make_room(mesh.num_vertices, mesh.num_triangles)?;
        let deformer = mesh.skin_deformers.iter().find(|skin| !skin.weights.is_empty());
        // The vertices go to where they lie in the scene, as an archive's skins have them.
        let in_scene = placement(node);
        let joint = |cluster: &ufbx::SkinCluster| {
            let bone = cluster.bone_node.as_ref().map(|bone| bone.element.typed_id as usize);
            let to_bone = to_matrix(&cluster.geometry_to_bone) * in_scene.inversed();
            (bone.map_or(place, |bone| places[bone]), to_bone)
        };
        let joints = match deformer {
            Some(deformer) => deformer.clusters.iter().map(|cluster| joint(cluster)).collect(),
            None => vec![(place, to_matrix(&node.geometry_to_node) * in_scene.inversed())],
        };
        let influences = |vertex: usize| match deformer {
            Some(deformer) => tally.heaviest(weights_of(deformer, vertex)),
            None => ([0; 4], [1.0, 0.0, 0.0, 0.0]),
        };
        let influences = Vec::from_iter((0..mesh.num_vertices).map(influences));
        let mut surfaces = Vec::new();
        for (slot, corners) in corners_by_material(mesh) {
            let source = node.materials.as_ref().get(slot).map(|material| &**material);
            let key = source.map(|source| source.element.element_id);
            let material = *known.entry(key).or_insert_with(|| {
                let read = |source| materials::material(source, (folder, stem), images);
                draft.materials.push(source.map_or_else(Material::default, read));
                draft.materials.len() - 1
            });
            let has_image = draft.materials[material].texture.is_some();
            let texture = source.and_then(materials::base_texture).filter(|_| has_image);
            let mut surface =
                MeshSurface { material, ..weld(mesh, &corners, texture, &influences) };
            transform(&mut surface, in_scene);
            surfaces.push(surface);
        }
        let skin = SceneSkin { name: name.clone(), joints };
        draft.add(MeshPart { skin, is_rigid: deformer.is_none(), surfaces })?;
    }
    materials::warn_if_no_image_is_used(&file.scene, report);
    Ok(draft)
}

/// Whether a node is visible, and in the finest level of any group of levels of detail above it.
fn is_shown(node: &ufbx::Node) -> bool {
    let mut lineage = std::iter::successors(Some(node), |below| below.parent.as_deref());
    let is_coarse = |link: &ufbx::Node| {
        let group = link.parent.as_deref();
        let group = group.filter(|above| above.attrib_type == ufbx::ElementType::LodGroup);
        group.is_some_and(|group| group.children[0].element.typed_id != link.element.typed_id)
    };
    node.visible && !lineage.any(is_coarse)
}

fn weights_of(deformer: &ufbx::SkinDeformer, vertex: usize) -> impl Iterator<Item = (u16, f32)> {
    let own = deformer.vertices.get(vertex).and_then(|own| {
        deformer.weights.get(own.weight_begin as usize..)?.get(..own.num_weights as usize)
    });
    own.into_iter().flatten().map(|one| (one.cluster_index as u16, one.weight as f32))
}

/// Cuts the faces into triangles, and gives their corners for each of the node's materials.
fn corners_by_material(mesh: &ufbx::Mesh) -> BTreeMap<usize, Vec<u32>> {
    let mut corners = vec![0; 3 * mesh.max_face_triangles];
    let mut lists = BTreeMap::<usize, Vec<u32>>::new();
    for (index, &face) in mesh.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        let count = mesh.triangulate_face(&mut corners, face) as usize;
        let slot = mesh.face_material.get(index).map_or(0, |&slot| slot as usize);
        lists.entry(slot).or_default().extend(&corners[..3 * count]);
    }
    lists
}

/// FBX gives each corner of a face its own normal and place in the texture. Corners that agree in
/// both become one vertex.
fn weld(
    mesh: &ufbx::Mesh,
    corners: &[u32],
    texture: Option<&ufbx::Texture>,
    influences: &[([u16; 4], [f32; 4])],
) -> MeshSurface {
    let narrowed = |ufbx::Vec3 { x, y, z }| [x as f32, y as f32, z as f32];
    let named = |set: &&ufbx::UvSet| texture.is_some_and(|texture| *texture.uv_set == *set.name);
    let uvs = mesh.uv_sets.iter().find(named).map_or(&mesh.vertex_uv, |set| &set.vertex_uv);
    let uv_at = |corner: usize| {
        let ufbx::Vec2 { x, y } = if uvs.exists { uvs[corner] } else { ufbx::Vec2::default() };
        let place = ufbx::transform_position(&texture?.uv_to_texture, ufbx::Vec3 { x, y, z: 0.0 });
        // FBX counts from the bottom of an image.
        Some([place.x as f32, 1.0 - place.y as f32])
    };
    let (mut surface, mut known) = (MeshSurface::default(), HashMap::new());
    let mut vertex_at = |corner: u32| {
        let (vertex, corner) = (mesh.vertex_indices[corner as usize] as usize, corner as usize);
        let normal = mesh.vertex_normal.exists.then(|| narrowed(mesh.vertex_normal[corner]));
        let (normal, uv) = (normal.unwrap_or_default(), uv_at(corner));
        let key = (vertex, normal.map(f32::to_bits), uv.map(|uv| uv.map(f32::to_bits)));
        *known.entry(key).or_insert_with(|| {
            surface.positions.push(narrowed(mesh.vertices[vertex]));
            surface.normals.push(normal);
            surface.uvs.extend(uv);
            surface.joints.push(influences[vertex].0);
            surface.weights.push(influences[vertex].1);
            surface.positions.len() as u32 - 1
        })
    };
    let triangles = corners.as_chunks().0.iter().map(|own: &[u32; 3]| own.map(&mut vertex_at));
    let triangles = triangles.collect();
    MeshSurface { triangles, ..surface }
}
