//! Whole poses, in local and in model space.

use super::{Mat4, Quat, Transform, Vec3};
use throng_formats::{Local, Skeleton};

/// A bone in model space.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// The product of the local matrices, scale and shear included.
    pub matrix: Mat4,
    /// The product of the local rotations.
    pub rotation: Quat,
}

impl Placed {
    /// Where the bone is.
    pub fn position(&self) -> Vec3 {
        self.matrix.cols[3].xyz()
    }
}

/// The rest pose of a skeleton.
pub fn rest_pose(skeleton: &Skeleton) -> Vec<Transform> {
    skeleton.bones.iter().map(|bone| bone.rest.into()).collect()
}

/// Takes a pose from local space to model space.
pub fn model_pose(skeleton: &Skeleton, locals: &[Transform]) -> Vec<Placed> {
    let mut placed: Vec<Placed> = Vec::with_capacity(locals.len());
    for (bone, local) in locals.iter().enumerate() {
        let own = Placed { matrix: local.to_matrix(), rotation: local.rotation };
        placed.push(skeleton.parent(bone).map_or(own, |parent| Placed {
            matrix: placed[parent].matrix * own.matrix,
            rotation: placed[parent].rotation * own.rotation,
        }));
    }
    placed
}

/// A stored pose as an offline one.
pub fn widen_pose(locals: &[Local]) -> Vec<Transform> {
    locals.iter().map(|&local| local.into()).collect()
}

/// One bone in model space, without the cost of the whole pose.
pub fn place(skeleton: &Skeleton, pose: &[Transform], bone: Option<usize>) -> Placed {
    let start = Placed { matrix: Transform::IDENTITY.to_matrix(), rotation: Quat::IDENTITY };
    let lineage = bone.into_iter().flat_map(|bone| skeleton.lineage(bone));
    lineage.fold(start, |below, link| Placed {
        matrix: pose[link].to_matrix() * below.matrix,
        rotation: pose[link].rotation * below.rotation,
    })
}

/// A model-space point in a bone's frame, unless that bone is scaled to nothing.
pub fn into_frame(frame: &Placed, point: Vec3) -> Option<Vec3> {
    frame.matrix.determinant().is_normal().then(|| frame.matrix.inversed().transform_point3(point))
}

/// Sets a bone's translation so that it is at a model-space position.
pub fn put(skeleton: &Skeleton, pose: &mut [Transform], bone: usize, position: Vec3) {
    if let Some(local) = into_frame(&place(skeleton, pose, skeleton.parent(bone)), position) {
        pose[bone].translation = local;
    }
}

/// A local pose turned about the model's origin.
pub fn turn_pose(skeleton: &Skeleton, locals: &[Transform], turn: Quat) -> Vec<Transform> {
    let turned = |(bone, &local): (usize, &Transform)| match skeleton.parent(bone) {
        Some(_) => local,
        None => Transform {
            translation: turn * local.translation,
            rotation: turn * local.rotation,
            ..local
        },
    };
    locals.iter().enumerate().map(turned).collect()
}

/// The locals that put each bone at the matrix that `placed` gives for it. `into_top` takes those
/// matrices to the space of the top bones' locals.
pub fn local_pose(
    skeleton: &Skeleton,
    into_top: Mat4,
    placed: impl Fn(usize) -> Mat4,
) -> impl Iterator<Item = Transform> {
    skeleton.bones.iter().enumerate().map(move |(index, bone)| {
        let above = skeleton.parent(index).map_or(into_top, |parent| placed(parent).inversed());
        let local = above * placed(index);
        // Under a bone that is scaled to nothing, any local is right.
        let is_finite = local.as_slice().iter().all(|number| number.is_finite());
        if is_finite { Transform::decompose(local, Vec3::one()) } else { bone.rest.into() }
    })
}
