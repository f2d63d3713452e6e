//! Reads FBX files through ufbx, which bakes pivots and pre-rotations into plain locals.

pub(crate) mod file;
mod inherit;
mod survey;
mod take;
mod wraps;

use super::limits::{MAX_DEPTH, MAX_FBX_MEMORY, MAX_NODES, MAX_TAKES, at_most, work_allowed};
use super::scene::{Scene, SceneNode, SceneSkin};
use file::FbxFile;
use std::sync::Arc;
use throng_asset::math::{Mat4, Transform};
use throng_asset::{Error, Report, Result};

pub(super) fn read(bytes: &[u8], report: &dyn Report) -> Result<Scene> {
    let scene = load(bytes, false)?;
    if scene.metadata.ascii && !is_whole_text(bytes, scene.metadata.version) {
        let problem = format!("it is cut off after {} bytes", bytes.len());
        return Err(Error::new(problem, "export or copy the file again"));
    }
    at_most(scene.nodes.len(), MAX_NODES, "nodes")?;
    at_most(scene.anim_stacks.len(), MAX_TAKES, "takes")?;
    let work_allowed = work_allowed(bytes.len());
    check_reading_work(&scene, work_allowed)?;
    let unit = scene.settings.unit_meters;
    let unit = if unit.is_normal() && unit > 0.0 {
        unit
    } else {
        report.warn(&format!("its unit is {unit} m; assumed cm, which --unit overrides"));
        0.01
    };
    let (file, places) = FbxFile::new(scene)?;
    let file = Arc::new(file);
    let mut rest = file.rest.clone();
    let sheared = file.inheritance.as_ref().and_then(|all| inherit::flatten(all, &mut rest));
    let mut nodes = nodes(&file, &places, rest);
    let skins = skins(&file.scene, &places);
    for &(joint, _) in skins.iter().flat_map(|skin| &skin.joints) {
        nodes[joint].is_joint = true;
    }
    let takes = (0..file.scene.anim_stacks.len()).map(|index| take::read(&file, index, &places));
    let takes = takes.collect::<Result<_>>()?;
    if let Some(node) = sheared.filter(|&node| nodes[node].is_joint) {
        report.warn(&format!(
            "{:?} does not inherit its parent's uneven scale; positions and rotations are exact, \
             but its own scale is approximate",
            nodes[node].name
        ));
    }
    Ok(Scene { skins, takes, unit, work_allowed, ..Scene::new(nodes) })
}

/// Takes may share layers, and layers curves, so a small file could have each key read many times.
fn check_reading_work(scene: &ufbx::Scene, allowed: usize) -> Result<()> {
    let mut work = scene.anim_stacks.len() * scene.nodes.len();
    let things = "or more keys and nodes over all its takes, for a file of its size";
    at_most(work, allowed, things)?;
    let layers = scene.anim_stacks.iter().flat_map(|stack| &stack.layers);
    for property in layers.flat_map(|layer| &layer.anim_props) {
        let curves = property.anim_value.curves.iter().flatten();
        work += 1 + curves.map(|curve| curve.keyframes.len()).sum::<usize>();
        at_most(work, allowed, things)?;
    }
    Ok(())
}

/// Parses a file, with its vertices and images or without them.
pub(crate) fn load(bytes: &[u8], with_meshes: bool) -> Result<ufbx::SceneRoot> {
    // Deflate unpacks to about a thousand times its size at most, so a small file needs little.
    let memory_limit = bytes.len().saturating_mul(1024).clamp(1 << 26, MAX_FBX_MEMORY);
    let limited = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        ignore_geometry: !with_meshes,
        ignore_embedded: !with_meshes,
        generate_missing_normals: with_meshes,
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: MAX_DEPTH as u32,
        // The turn to Y up goes on the root, so that every bone keeps its own axes.
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        space_conversion: ufbx::SpaceConversion::TransformRoot,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(|fault| {
        let problem = match fault.type_ {
            ufbx::ErrorType::MemoryLimit => {
                format!("reading it takes over the limit of {memory_limit} bytes")
            }
            ufbx::ErrorType::NodeDepthLimit => {
                format!("its nodes nest past the limit of {MAX_DEPTH} levels")
            }
            ufbx::ErrorType::TruncatedFile => format!("it is cut off after {} bytes", bytes.len()),
            _ => format!("it is not a sound FBX file ({})", fault.description),
        };
        Error::new(problem, "export or copy the file again")
    })
}

/// ufbx takes the end of an ASCII file for the end of every open block, and so would read a cut
/// one as a scene whose later nodes and curves are attached to nothing.
fn is_whole_text(text: &[u8], version: u32) -> bool {
    /// Earlier versions of the format nest their objects, and have no section of connections.
    const FIRST_WITH_CONNECTIONS: u32 = 6000;
    let mut depth = 0_isize;
    let mut skipping_to = None;
    let mut has_connections = false;
    for (at, &byte) in text.iter().enumerate() {
        match (skipping_to, byte) {
            (Some(end), _) => skipping_to = skipping_to.filter(|_| byte != end && byte != b'\n'),
            (None, b'"') => skipping_to = Some(b'"'),
            (None, b';') => skipping_to = Some(b'\n'),
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            (None, b'C') if depth == 0 => {
                has_connections |= text[at..].starts_with(b"Connections:")
            }
            _ => {}
        }
    }
    let lacks_connections = version >= FIRST_WITH_CONNECTIONS && !has_connections;
    depth == 0 && !lacks_connections && text.trim_ascii_end().last() != Some(&b':')
}

fn nodes(file: &FbxFile, places: &[usize], rest: Vec<Transform>) -> Vec<SceneNode> {
    let node = |(place, (&id, rest)): (usize, (&usize, Transform))| {
        let node = &file.scene.nodes[id];
        let parent = node.parent.as_ref().map(|parent| places[parent.element.typed_id as usize]);
        let name = match &*node.element.name {
            "" => format!("node_{id}"),
            name => name.to_owned(),
        };
        let parent = parent.filter(|&parent| parent < place);
        SceneNode { name, parent, rest, is_joint: node.bone.is_some() }
    };
    file.ids.iter().zip(rest).enumerate().map(node).collect()
}

/// Each skin's bind matrices take its mesh as it lies in the scene, since the frame that FBX keeps
/// vertices in has the file's own axes and the mesh node's transform.
fn skins(scene: &ufbx::Scene, places: &[usize]) -> Vec<SceneSkin> {
    let mut skins = Vec::new();
    for mesh in &scene.meshes {
        let Some(node) = mesh.element.instances.first() else { continue };
        let to_geometry = placement(node).inversed();
        for deformer in &mesh.skin_deformers {
            let joint = |cluster: &ufbx::Ref<ufbx::SkinCluster>| {
                let bone = places[cluster.bone_node.as_ref()?.element.typed_id as usize];
                Some((bone, to_matrix(&cluster.geometry_to_bone) * to_geometry))
            };
            let name = match &*node.element.name {
                "" => format!("skin_{}", skins.len()),
                name => name.to_owned(),
            };
            skins.push(SceneSkin {
                name,
                joints: deformer.clusters.iter().filter_map(joint).collect(),
            });
        }
    }
    skins.retain(|skin| !skin.joints.is_empty());
    skins
}

/// Takes the vertices of a node's mesh to where they lie in the scene, unless that cannot be undone.
pub(crate) fn placement(node: &ufbx::Node) -> Mat4 {
    let matrix = to_matrix(&node.geometry_to_world);
    if matrix.inversed().determinant().is_finite() { matrix } else { Mat4::identity() }
}

pub(crate) fn to_matrix(m: &ufbx::Matrix) -> Mat4 {
    Mat4::from([
        [m.m00, m.m10, m.m20, 0.0],
        [m.m01, m.m11, m.m21, 0.0],
        [m.m02, m.m12, m.m22, 0.0],
        [m.m03, m.m13, m.m23, 1.0],
    ])
}
