//! Puts the parts of a mesh on as few skins as will hold them, so that a character mostly needs one
//! palette, whatever is attached to it.

use super::draft::{MeshPart, transform};
use crate::import::names::listed;
use crate::import::scene::{Scene, SceneSkin};
use throng_asset::Report;
use throng_asset::math::Mat4;
use throng_asset::mesh::MeshSurface;

/// The share of their size by which two bind matrices of one pose may differ, from rounding.
const SAME_BIND: f64 = 2e-5;
/// A part is tried on only so many skins, which keeps the work linear in the number of parts.
const MOST_TRIED: usize = 16;

/// The surfaces, and the skins that they follow. `bone_nodes` are the scene's bones.
pub(super) fn merge(
    mut parts: Vec<MeshPart>,
    (scene, bone_nodes): (&Scene, &[usize]),
    report: &dyn Report,
) -> (Vec<MeshSurface>, Vec<SceneSkin>) {
    // The first part keeps its space, so it should be a skinned one.
    parts.sort_by_key(|part| part.is_rigid);
    let bones = scene.bones_of_nodes(bone_nodes);
    let (mut surfaces, mut skins, mut loose) = (Vec::new(), Vec::<SceneSkin>::new(), Vec::new());
    for mut part in parts {
        if part.is_rigid && !attach(&mut part, scene, &bones) {
            loose.push(part.skin.name);
            continue;
        }
        drop_idle_joints(&mut part);
        let tried = skins.iter().take(MOST_TRIED).enumerate();
        let fitting = tried.filter_map(|(index, skin)| Some((index, bridge(&part, skin)?))).next();
        let (index, bridge) = fitting.unwrap_or((skins.len(), Mat4::identity()));
        if index == skins.len() {
            skins.push(SceneSkin { name: part.skin.name.clone(), joints: Vec::new() });
        }
        let joints = &mut skins[index].joints;
        let renumber = |&(node, inverse_bind): &(usize, Mat4)| {
            let known = joints.iter().position(|&(other, _)| other == node);
            joints.extend(known.is_none().then(|| (node, inverse_bind * bridge.inversed())));
            known.unwrap_or(joints.len() - 1) as u16
        };
        let numbers = Vec::from_iter(part.skin.joints.iter().map(renumber));
        for mut surface in part.surfaces {
            transform(&mut surface, bridge);
            renumber_joints(&mut surface, &numbers);
            surfaces.push(MeshSurface { name: part.skin.name.clone(), skin: index, ..surface });
        }
    }
    if !loose.is_empty() && !surfaces.is_empty() {
        report.note(&format!("left out these meshes, which no bone carries: {}", listed(loose)));
    }
    (surfaces, skins)
}

/// Binds a rigid part to the nearest bone at or above its node, and says whether there is one.
fn attach(part: &mut MeshPart, scene: &Scene, bones: &[Option<usize>]) -> bool {
    let (mut node, mut to_node) = part.skin.joints[0];
    while bones[node].is_none() {
        let Some(parent) = scene.nodes[node].parent else { return false };
        (node, to_node) = (parent, scene.nodes[node].rest.to_matrix() * to_node);
    }
    // It is bound where it rests, which also turns its triangles round if its node mirrors it.
    let lineage = std::iter::successors(Some(node), |&link| scene.nodes[link].parent);
    let rest =
        lineage.fold(Mat4::identity(), |below, link| scene.nodes[link].rest.to_matrix() * below);
    let rest = if rest.determinant().is_normal() { rest } else { Mat4::identity() };
    part.surfaces.iter_mut().for_each(|surface| transform(surface, rest * to_node));
    part.skin.joints = vec![(node, rest.inversed())];
    true
}

/// Joints that move no vertex need not be in a skeleton that the mesh is fitted to.
fn drop_idle_joints(part: &mut MeshPart) {
    let mut is_used = vec![false; part.skin.joints.len()];
    for MeshSurface { joints, weights, .. } in &part.surfaces {
        for (&joint, &weight) in joints.as_flattened().iter().zip(weights.as_flattened()) {
            is_used[usize::from(joint)] |= weight > 0.0;
        }
    }
    let (mut kept, mut numbers) = (Vec::new(), Vec::new());
    for (&joint, is_used) in part.skin.joints.iter().zip(is_used) {
        numbers.push(kept.len() as u16);
        kept.extend(is_used.then_some(joint));
    }
    part.skin.joints = kept;
    part.surfaces.iter_mut().for_each(|surface| renumber_joints(surface, &numbers));
}

fn renumber_joints(surface: &mut MeshSurface, numbers: &[u16]) {
    let weights = surface.weights.as_flattened();
    for (joint, &weight) in surface.joints.as_flattened_mut().iter_mut().zip(weights) {
        *joint = if weight > 0.0 { numbers[usize::from(*joint)] } else { 0 };
    }
}

/// The one matrix that takes a part's vertices into the space of a skin, if the joints that both
/// have agree on it. They do where both were bound in one pose.
fn bridge(part: &MeshPart, skin: &SceneSkin) -> Option<Mat4> {
    let shared = part.skin.joints.iter().filter_map(|&(node, own)| {
        skin.joints.iter().find(|&&(other, _)| other == node).map(|&(_, theirs)| (own, theirs))
    });
    let first = shared.clone().next();
    let bridge = first.map_or(Mat4::identity(), |(own, theirs)| theirs.inversed() * own);
    let agrees = |(own, theirs): (Mat4, Mat4)| {
        let size = own.cols.iter().map(|column| column.xyz().mag()).fold(0.0, f64::max);
        let columns = (theirs * bridge).cols.into_iter().zip(own.cols);
        columns.map(|(a, b)| (a - b).mag()).all(|miss| miss <= SAME_BIND * size)
    };
    (bridge.determinant().is_normal() && shared.clone().all(agrees)).then_some(bridge)
}
