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
    let mut scales: Vec<Vec3> = Vec::with_capacity(nodes.len());
    for (node, local) in nodes.iter().zip(&*locals) {
        let inherited = node.scaled_by.filter(|_| !node.plain).map(|other| scales[other]);
        scales.push(local.scale * inherited.unwrap_or(Vec3::one()));
    }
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
        restore_positions(nodes, &authored, &scales, locals);
    }
    sheared
}

/// Moves each node to where FBX puts it, under a parent whose shape is only approximate.
fn restore_positions(
    nodes: &[Inheritance],
    authored: &[Transform],
    scales: &[Vec3],
    locals: &mut [Transform],
) {
    // For each node: its true model matrix without its own scale, and the one that we can store.
    let mut models: Vec<(Mat4, Mat4)> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let own = Transform { scale: Vec3::one(), ..authored[index] };
        let Some(parent) = node.parent else {
            models.push((own.to_matrix(), locals[index].to_matrix()));
            continue;
        };
        let (unscaled, stored) = models[parent];
        let model = if node.plain {
            unscaled * Mat4::from_nonuniform_scale(scales[parent]) * own.to_matrix()
        } else {
            unscaled
                * Transform { translation: own.translation * scales[parent], ..own }.to_matrix()
        };
        let translation = (stored.inversed() * model.cols[3]).xyz();
        if translation.mag().is_finite() {
            locals[index].translation = translation;
        }
        models.push((model, stored * locals[index].to_matrix()));
    }
}
