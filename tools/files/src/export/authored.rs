//! Poses as they were authored, with the reflections that an import folds out put back.

use throng_asset::math::{Transform, rest_pose};
use throng_formats::Skeleton;

/// Puts poses of `skeleton` back as they were authored.
pub(super) fn unfold(skeleton: &Skeleton, poses: &mut [Vec<Transform>]) {
    for (bone, signs) in skeleton.parent_signs().into_iter().enumerate() {
        let folding = skeleton.bones[bone].folding(signs);
        poses.iter_mut().for_each(|pose| pose[bone] = pose[bone].flipped(&folding));
    }
}

/// The rest pose as it was authored.
pub(super) fn authored_rest(skeleton: &Skeleton) -> Vec<Transform> {
    let mut rest = rest_pose(skeleton);
    unfold(skeleton, std::slice::from_mut(&mut rest));
    rest
}
