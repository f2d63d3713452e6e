//! FBX nodes may ignore their parent's scale (Maya's segment scale compensation) or take it axis
//! by axis. This finds the locals that give the same pose in a plain hierarchy.

use throng_asset::math::{Mat4, Transform, Vec3};

/// A smaller scale is none at all, and cannot be divided out.
const LEAST_SCALE: f64 = 1e-12;
/// The share by which the axes of an even scale may differ from rounding.
const EVEN_SCALE: f64 = 1e-5;

/// How one node inherits.
#[derive(Clone, Copy)]
pub(super) struct Inheritance {
    pub parent: Option<usize>,
    /// Whether the node is in its parent's whole frame, as in other formats.
    pub plain: bool,
    /// Otherwise, the node whose scale multiplies its own.
    pub scaled_by: Option<usize>,
}

/// Rewrites `locals`, and gives the first node whose own shape needs a shear, which is lost.
/// Positions and rotations are exact even then.
pub(super) fn flatten(nodes: &[Inheritance], locals: &mut [Transform]) -> Option<usize> {
    let scales = inherited_scales(nodes, locals);
    let authored = locals.to_vec();
    let mut sheared = None;
    for (index, node) in nodes.iter().enumerate() {
        let Some(parent) = node.parent.filter(|_| !node.plain) else { continue };
        // The parent's scale, as it lies along this node's axes.
        let above = scales[parent];
        let axes = authored[index].rotation.to_matrix().cols;
        let along = Vec3::from(axes.map(|axis| (axis * above).mag())) * above.map(f64::signum);
        if along.abs().component_min() > LEAST_SCALE {
            locals[index].scale = scales[index] / along;
        }
        let is_even = (above - Vec3::broadcast(above.x)).mag() <= EVEN_SCALE * above.mag();
        sheared = sheared.or((!is_even).then_some(index));
    }
    if sheared.is_some() {
        restore_positions(nodes, &models(nodes, &authored), locals);
    }
    sheared
}

/// Each node's scale, times the one that it takes axis by axis.
fn inherited_scales(nodes: &[Inheritance], authored: &[Transform]) -> Vec<Vec3> {
    let mut scales: Vec<Vec3> = Vec::with_capacity(nodes.len());
    for (node, local) in nodes.iter().zip(authored) {
        let inherited = node.scaled_by.filter(|_| !node.plain).map(|other| scales[other]);
        scales.push(local.scale * inherited.unwrap_or(Vec3::one()));
    }
    scales
}

/// Each node's model matrix by the rules of FBX.
pub(super) fn models(nodes: &[Inheritance], authored: &[Transform]) -> Vec<Mat4> {
    let scales = inherited_scales(nodes, authored);
    let scaled =
        |unscaled: &[Mat4], node: usize| unscaled[node] * Mat4::from_nonuniform_scale(scales[node]);
    // For each node, its model matrix without its own scale.
    let mut unscaled: Vec<Mat4> = Vec::with_capacity(nodes.len());
    for (node, &local) in nodes.iter().zip(authored) {
        let own = Transform { scale: Vec3::one(), ..local };
        unscaled.push(match node.parent {
            None => own.to_matrix(),
            Some(parent) if node.plain => scaled(&unscaled, parent) * own.to_matrix(),
            Some(parent) => {
                let translation = own.translation * scales[parent];
                unscaled[parent] * Transform { translation, ..own }.to_matrix()
            }
        });
    }
    (0..nodes.len()).map(|node| scaled(&unscaled, node)).collect()
}

/// Moves each node to where FBX puts it, under a parent whose shape is only approximate.
fn restore_positions(nodes: &[Inheritance], models: &[Mat4], locals: &mut [Transform]) {
    let mut stored: Vec<Mat4> = Vec::with_capacity(nodes.len());
    for ((node, model), local) in nodes.iter().zip(models).zip(locals) {
        let above = node.parent.map_or(Mat4::identity(), |parent| stored[parent]);
        let translation = (above.inversed() * model.cols[3]).xyz();
        if translation.mag().is_finite() {
            local.translation = translation;
        }
        stored.push(above * local.to_matrix());
    }
}
