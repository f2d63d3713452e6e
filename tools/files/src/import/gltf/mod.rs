//! Reads glTF 2.0, GLB and VRM files. Meshes, materials and images are left to `mesh`.

pub(crate) mod accessors;
pub(crate) mod animation;
pub(super) mod curve;
pub(super) mod curves;
pub(crate) mod document;
mod packed;
mod requirements;

use super::files::Folder;
use super::limits::{MAX_NODES, MAX_SKIN_JOINTS, MAX_TAKES, at_most, work_allowed};
use super::names::listed;
use super::scene::{Scene, SceneNode, SceneSkin, Take};
use accessors::Accessors;
use animation::Takes;
use document::{Document, HumanBone, item, malformed};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use throng_asset::math::{Mat4, Quat, Transform, Vec3};
use throng_asset::{Error, Report, Result};

/// The scene, and the files of its buffers.
pub(super) fn read(
    bytes: &[u8],
    folder: Option<Folder>,
    report: &dyn Report,
) -> Result<(Scene, Vec<PathBuf>)> {
    let (json, binary) = document::split(bytes)?;
    let document = Document::parse(json)?;
    requirements::review(&document, report);
    let files = folder.as_ref().map(|folder| buffer_files(&document, folder)).transpose()?;
    let files = files.unwrap_or_default();
    // Several buffers may name one file, which must not raise the limit again.
    let sizes = files.iter().map(|(path, size)| (path.canonicalize().ok(), *size));
    let size = BTreeMap::from_iter(sizes).into_values().fold(bytes.len(), usize::saturating_add);
    let files = files.into_iter().map(check_whole).collect::<Result<_>>()?;
    let (mut scene, places) = rig(&document)?;
    scene.work_allowed = work_allowed(size);
    scene.controls =
        control_nodes(&document).filter_map(|node| places.get(node).copied()).collect();
    let mut accessors = Accessors::new(&document, binary, folder, scene.work_allowed);
    scene.skins = skins(&document, &mut accessors, &places)?;
    scene.takes = takes(&document, &mut accessors, &places, report)?;
    if scene.skins.is_empty() {
        let animated = scene.takes.iter().flat_map(|take| take.keyed.keys());
        animated.for_each(|&node| scene.nodes[node].is_joint = true);
    }
    Ok((scene, files))
}

pub(super) fn dependencies(bytes: &[u8], folder: Folder) -> Result<Vec<PathBuf>> {
    let files = buffer_files(&Document::parse(document::split(bytes)?.0)?, &folder)?;
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

/// The files of the buffers, each with the size that it should have.
fn buffer_files(document: &Document, folder: &Folder) -> Result<Vec<(PathBuf, usize)>> {
    let file = |buffer: &document::Buffer| {
        let is_fallback = buffer.extensions.values().any(|extension| extension["fallback"] == true);
        let uri = buffer.uri.as_deref().filter(|uri| !uri.starts_with("data:") && !is_fallback)?;
        Some(folder.resolve(uri).map(|path| (path, buffer.byte_length)))
    };
    document.buffers.iter().filter_map(file).collect()
}

/// Refuses a missing or cut buffer, even if it holds no key: the copy is not whole.
fn check_whole((path, length): (PathBuf, usize)) -> Result<PathBuf> {
    let problem = match path.metadata() {
        Ok(file) if file.len() >= length as u64 => return Ok(path),
        Ok(file) => format!("has {} of its {length} bytes", file.len()),
        Err(cause) => format!("cannot be read: {cause}"),
    };
    Err(Error::new(format!("its buffer {} {problem}", path.display()), "copy that file there"))
}

/// A scene of the nodes and roles alone, and for each of the document's nodes its index there.
pub(crate) fn rig(document: &Document) -> Result<(Scene, Vec<usize>)> {
    let (mut nodes, places) = hierarchy(document)?;
    let mut mark = |node: usize| {
        let place = *item(&places, node, "node")?;
        nodes[place].is_joint = true;
        Ok::<_, Error>(place)
    };
    for skin in &document.skins {
        skin.joints.iter().chain(&skin.skeleton).try_for_each(|&node| mark(node).map(drop))?;
    }
    let role = |(role, node): (String, usize)| Ok((role, mark(node)?));
    let roles = vrm_roles(document).into_iter().map(role).collect::<Result<_>>()?;
    Ok((Scene { roles, ..Scene::new(nodes) }, places))
}

/// The nodes depth first, and where each went.
fn hierarchy(document: &Document) -> Result<(Vec<SceneNode>, Vec<usize>)> {
    let count = document.nodes.len();
    at_most(count, MAX_NODES, "nodes")?;
    let mut has_parent = vec![false; count];
    for &child in document.nodes.iter().flat_map(|node| &node.children) {
        item(&document.nodes, child, "node")?;
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(malformed(format!("node {child} has two parents")));
        }
    }
    let mut nodes = Vec::with_capacity(count);
    let mut places = vec![usize::MAX; count];
    let tops = (0..count).rev().filter(|&node| !has_parent[node]);
    let mut waiting: Vec<(usize, Option<usize>)> = tops.map(|node| (node, None)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = &document.nodes[index];
        places[index] = nodes.len();
        waiting.extend(node.children.iter().rev().map(|&child| (child, Some(nodes.len()))));
        let name = document.node_name(index);
        nodes.push(SceneNode { name, parent, rest: rest(node), is_joint: false });
    }
    match places.iter().position(|&place| place == usize::MAX) {
        Some(node) => Err(malformed(format!("the parents of node {node} form a loop"))),
        None => Ok((nodes, places)),
    }
}

fn rest(node: &document::Node) -> Transform {
    match node.matrix.map(Mat4::from).filter(|&matrix| matrix != Mat4::identity()) {
        Some(matrix) => Transform::decompose(matrix, Vec3::one()),
        None => Transform {
            translation: node.translation.map_or(Vec3::zero(), Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, Quat::from_array).normalized(),
            scale: node.scale.map_or(Vec3::one(), Vec3::from),
        },
    }
}

/// The humanoid map under the names of VRM 1.0. No role and no node is in it twice.
fn vrm_roles(document: &Document) -> Vec<(String, usize)> {
    let extensions = &document.extensions;
    let mut roles: Vec<(String, &HumanBone)> = Vec::new();
    for vrm in extensions.vrm1.iter().chain(&extensions.vrma) {
        roles.extend(vrm.humanoid.human_bones.iter().map(|(role, bone)| (role.clone(), bone)));
    }
    for bone in extensions.vrm0.iter().flat_map(|vrm| &vrm.humanoid.human_bones) {
        let role = bone.bone.replace("ThumbProximal", "ThumbMetacarpal");
        roles.push((role.replace("ThumbIntermediate", "ThumbProximal"), bone));
    }
    let mut names = BTreeSet::new();
    let mut nodes = BTreeSet::new();
    let placed = roles.into_iter().filter_map(|(role, bone)| Some((role, node_of(bone)?)));
    placed.filter(|(role, node)| names.insert(role.clone()) && nodes.insert(*node)).collect()
}

/// The nodes of a VRMA's expressions and gaze.
fn control_nodes(document: &Document) -> impl Iterator<Item = usize> {
    let gaze = document.extensions.vrma.as_ref().and_then(|vrma| vrma.look_at["node"].as_u64());
    document.expression_nodes().into_keys().chain(gaze.map(|node| node as usize))
}

fn node_of(bone: &HumanBone) -> Option<usize> {
    bone.node?.try_into().ok()
}

fn skins(
    document: &Document,
    accessors: &mut Accessors,
    places: &[usize],
) -> Result<Vec<SceneSkin>> {
    let joints = document.skins.iter().map(|skin| skin.joints.len()).sum();
    at_most(joints, MAX_SKIN_JOINTS, "joints in its skins")?;
    let read = |(index, skin): (usize, &document::Skin)| {
        let name = skin.name.clone().filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("skin_{index}"));
        let mut joints: Vec<_> =
            skin.joints.iter().map(|&n| (places[n], Mat4::identity())).collect();
        if let Some(accessor) = skin.inverse_bind_matrices {
            let numbers = accessors.read(accessor, 16)?;
            let matrices = numbers.as_chunks::<16>().0;
            if matrices.len() < joints.len() {
                let (joints, has) = (joints.len(), matrices.len());
                return Err(malformed(format!(
                    "skin {name:?} has {joints} joints but {has} bind matrices"
                )));
            }
            for ((_, inverse_bind), matrix) in joints.iter_mut().zip(matrices) {
                *inverse_bind = matrix.map(f64::from).into();
            }
        }
        Ok(SceneSkin { name, joints })
    };
    document.skins.iter().enumerate().map(read).collect()
}

fn takes<'a>(
    document: &'a Document,
    accessors: &mut Accessors<'a>,
    places: &[usize],
    report: &dyn Report,
) -> Result<Vec<Take>> {
    at_most(document.animations.len(), MAX_TAKES, "animations")?;
    let mut reader = Takes {
        document,
        accessors,
        places,
        expressions: document.expression_nodes(),
        skipped: BTreeSet::new(),
        late_starts: Vec::new(),
    };
    let read = |(index, animation): (usize, &document::Animation)| {
        reader.read(animation).map_err(|error| {
            let name =
                animation.name.as_ref().map_or(index.to_string(), |name| format!("{name:?}"));
            error.within(format!("animation {name}"))
        })
    };
    let takes = document.animations.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    if !reader.skipped.is_empty() {
        report.warn(&format!("skipped channels that animate {}", listed(&reader.skipped)));
    }
    if let Some(first) = reader.late_starts.iter().copied().reduce(f64::min) {
        let (late, all) = (reader.late_starts.len(), takes.len());
        report.note(&format!(
            "{late} of {all} takes hold their first key until {first:.3} s or later, \
             a pause in a loop unless it is trimmed (--trim {first:.3}..)"
        ));
    }
    Ok(takes)
}
