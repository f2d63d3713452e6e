//! Finds the bones that the meshes of a glTF file follow, as Bevy has loaded it.

use super::binding::at_rest;
use super::piece::{Joint, Outfit, Piece};
use crate::cast::Cast;
use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::gltf::{GltfMesh, GltfNode, GltfPrimitive, GltfSkin};
use bevy::math::Affine3A;
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::mesh::{Indices, VertexAttributeValues};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use throng::{Layout, Skeleton};

/// A joint that rests this share of the skeleton's size away from its bone would visibly bend elsewhere.
const FARTHEST_JOINT: f32 = 0.02;
const UNLOADED: &str =
    "a part of its glTF file is not in memory; load that with the default settings";

/// What Bevy makes of glTF files.
#[derive(SystemParam)]
pub struct GltfAssets<'w> {
    pub(super) files: Res<'w, Assets<Gltf>>,
    nodes: Res<'w, Assets<GltfNode>>,
    meshes: Res<'w, Assets<GltfMesh>>,
    skins: Res<'w, Assets<GltfSkin>>,
    binds: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
    materials: Res<'w, Assets<StandardMaterial>>,
    server: Res<'w, AssetServer>,
}

impl GltfAssets<'_> {
    /// The standard material that Bevy has made for a primitive. It is known only by its label.
    fn material(&self, primitive: &GltfPrimitive) -> Option<StandardMaterial> {
        let own = primitive.material.as_ref().and_then(Handle::path);
        let label = own.and_then(|path| path.label()).unwrap_or("DefaultMaterial");
        let file = primitive.mesh.path()?;
        // A material that only reflected nodes have is kept only with its faces turned.
        let labels = [format!("{label}/std"), format!("{label} (inverted)/std")];
        let found = labels.into_iter().find_map(|label| {
            self.materials.get(&self.server.get_handle(file.clone().with_label(label))?)
        })?;
        Some(StandardMaterial { cull_mode: found.cull_mode.and(Some(Face::Back)), ..found.clone() })
    }
}

/// A node in the rest pose.
struct Placed {
    /// Its own bone, or else the nearest above it.
    bone: Option<usize>,
    is_bone: bool,
    matrix: Affine3A,
}

type PlacedNodes = HashMap<AssetId<GltfNode>, Placed>;

/// Every mesh that is skinned to the cast's bones or hangs from one. Other meshes are scenery.
pub fn outfit(
    cast: &Cast,
    file: &Gltf,
    assets: &GltfAssets,
    meshes: &Assets<Mesh>,
) -> Result<Outfit> {
    let placed = place_nodes(&cast.archive().skeleton(), file, assets)?;
    check_rest_pose(cast, &placed)?;
    let mut outfit = Outfit { body: 0, materials: Vec::new(), pieces: Vec::new() };
    let mut materials = Vec::new();
    for handle in &file.nodes {
        let node = assets.nodes.get(handle).ok_or(UNLOADED)?;
        let (Some(mesh), Some(own)) = (&node.mesh, placed.get(&handle.id())) else { continue };
        let skin = node.skin.as_ref().map(|skin| skin_joints(skin, &placed, assets)).transpose()?;
        for primitive in &assets.meshes.get(mesh).ok_or(UNLOADED)?.primitives {
            let mesh = meshes.get(&primitive.mesh).ok_or(UNLOADED)?;
            let Some(mut piece) = piece(mesh, skin.as_deref(), own)? else { continue };
            piece.material = materials
                .iter()
                .position(|&known| known == &primitive.material)
                .unwrap_or_else(|| {
                    outfit.materials.push(assets.material(primitive).unwrap_or_default());
                    materials.push(&primitive.material);
                    materials.len() - 1
                });
            outfit.pieces.push(piece);
        }
    }
    Ok(outfit)
}

fn place_nodes(skeleton: &Skeleton, file: &Gltf, assets: &GltfAssets) -> Result<PlacedNodes> {
    let nodes = file.nodes.iter().filter_map(|node| assets.nodes.get(node));
    let children: HashSet<_> = nodes.flat_map(|node| &node.children).collect();
    let roots = file.nodes.iter().filter(|node| !children.contains(node));
    let mut open = Vec::from_iter(roots.rev().map(|root| (root, None, Affine3A::IDENTITY)));
    let (mut placed, mut free) = (PlacedNodes::new(), Vec::from_iter(0..skeleton.bone_count()));
    while let Some((handle, above, parent)) = open.pop() {
        let node = assets.nodes.get(handle).ok_or(UNLOADED)?;
        // These are what Bevy and throng call a node without a name.
        let is_nameless = node.name == format!("GltfNode{}", node.index);
        let name = if is_nameless { format!("node_{}", node.index) } else { node.name.clone() };
        // A mesh often has the name of a bone, and two bones may share one, so the parent decides.
        let named = free.iter().copied().filter(|&bone| skeleton.bone_name(bone) == Some(&name));
        let named = named.filter(|&bone| {
            node.mesh.is_none() || skeleton.parent(bone) == above && node.skin.is_none()
        });
        let own = named.min_by_key(|&bone| skeleton.parent(bone) != above);
        free.retain(|&bone| Some(bone) != own);
        let (bone, matrix) = (own.or(above), parent * node.transform.compute_affine());
        if placed.insert(handle.id(), Placed { bone, is_bone: own.is_some(), matrix }).is_none() {
            open.extend(node.children.iter().rev().map(|child| (child, bone, matrix)));
        }
    }
    Ok(placed)
}

/// Warns if the file's joints do not rest where the cast's bones do.
fn check_rest_pose(cast: &Cast, placed: &PlacedNodes) -> Result<()> {
    let rest = at_rest(cast.archive(), &Layout::bones(), 0)?;
    let size =
        rest.iter().map(|bone| bone.translation.distance(rest[0].translation)).fold(0.0, f32::max);
    let bones = placed.values().filter(|node| node.is_bone);
    let misses = bones.filter_map(|node| {
        Some((node.matrix.translation.distance(rest[node.bone?].translation), node.bone?))
    });
    if let Some((miss, bone)) = misses.max_by(|one, other| one.0.total_cmp(&other.0))
        && miss > FARTHEST_JOINT * size + 1e-4
    {
        warn!(
            "{}: the mesh's joint {:?} rests {miss:.2} m from that bone; bake the archive with the mesh's file as its skeleton",
            cast.name,
            cast.archive().skeleton().bone_name(bone).unwrap_or_default()
        );
    }
    Ok(())
}

/// A skin's joints. One that is under no bone of the cast is an error only if it moves a vertex.
fn skin_joints(
    skin: &Handle<GltfSkin>,
    placed: &PlacedNodes,
    assets: &GltfAssets,
) -> Result<Vec<Result<Joint, String>>> {
    let skin = assets.skins.get(skin).ok_or(UNLOADED)?;
    let binds = assets.binds.get(&skin.inverse_bind_matrices).ok_or(UNLOADED)?;
    // A few further joints go with the bones above them. Another rig may share the name of its root alone.
    let known =
        skin.joints.iter().filter(|node| placed.get(&node.id()).is_some_and(|own| own.is_bone));
    let is_same_rig = 2 * known.count() > skin.joints.len();
    let joint = |(node, bind): (&Handle<GltfNode>, &Mat4)| match placed.get(&node.id()) {
        Some(&Placed { bone: Some(bone), matrix, is_bone }) if is_bone || is_same_rig => {
            Ok(Joint { bone, to_rest: matrix * Affine3A::from_mat4(*bind) })
        }
        _ => Err(assets.nodes.get(node).map_or_else(String::new, |node| node.name.clone())),
    };
    Ok(skin.joints.iter().zip(binds.iter()).map(joint).collect())
}

fn piece(
    source: &Mesh,
    skin: Option<&[Result<Joint, String>]>,
    node: &Placed,
) -> Result<Option<Piece>> {
    let mut mesh = Mesh::new(source.primitive_topology(), RenderAssetUsages::RENDER_WORLD);
    let kept = [
        Mesh::ATTRIBUTE_POSITION,
        Mesh::ATTRIBUTE_NORMAL,
        Mesh::ATTRIBUTE_TANGENT,
        Mesh::ATTRIBUTE_UV_0,
        Mesh::ATTRIBUTE_UV_1,
        Mesh::ATTRIBUTE_COLOR,
    ];
    for attribute in kept {
        if let Some(values) = source.try_attribute_option(attribute).map_err(|_| UNLOADED)? {
            mesh.insert_attribute(attribute, values.clone());
        }
    }
    if let Some(indices) = source.indices() {
        mesh.insert_indices(Indices::U32(indices.iter().map(|index| index as u32).collect()));
    }
    let skinning =
        [Mesh::ATTRIBUTE_JOINT_INDEX, Mesh::ATTRIBUTE_JOINT_WEIGHT].map(|id| source.attribute(id));
    let (
        Some(skin),
        [
            Some(VertexAttributeValues::Uint16x4(indices)),
            Some(VertexAttributeValues::Float32x4(weights)),
        ],
    ) = (skin, skinning)
    else {
        let Some(bone) = node.bone else { return Ok(None) };
        // Bevy turns a reflected node's faces by its material, which all of a crowd share.
        if node.matrix.matrix3.determinant() < 0.0 {
            mesh.invert_winding()?;
        }
        let influences = vec![[(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]; mesh.count_vertices()];
        return Ok(Some(Piece {
            mesh,
            material: 0,
            joints: vec![Joint { bone, to_rest: node.matrix }],
            influences,
        }));
    };
    let mut influences = Vec::new();
    for (indices, &weights) in indices.iter().zip(weights) {
        // A vertex without any weight goes with its first joint.
        let weights = Vec4::from(weights).max(Vec4::ZERO);
        let weights = Some(weights / weights.element_sum())
            .filter(|weights| weights.is_finite())
            .unwrap_or(Vec4::X);
        let mut four = [(0, 0.0); 4];
        for at in (0..4).filter(|&at| weights[at] > 0.0) {
            match skin.get(usize::from(indices[at])) {
                Some(Ok(_)) => four[at] = (indices[at].into(), weights[at]),
                Some(Err(name)) => return Err(format!("the mesh's joint {name:?} is none of its bones; bake the archive with the mesh's file as its skeleton").into()),
                None => return Err("a vertex names a joint that its skin lacks; export the mesh again".into()),
            }
        }
        influences.push(four);
    }
    let unused = Joint { bone: 0, to_rest: Affine3A::IDENTITY };
    let joints = skin.iter().map(|joint| *joint.as_ref().unwrap_or(&unused)).collect();
    Ok(Some(Piece { mesh, material: 0, joints, influences }))
}
