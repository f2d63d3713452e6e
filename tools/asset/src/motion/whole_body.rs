//! Moves a whole figure rigidly, whichever of its bones carry its travel.

use super::landmarks::Landmarks;
use super::root::{highest, release};
use crate::Clip;
use crate::math::{Quat, Transform, Vec3, model_pose, place, put, widen_pose};
use throng_formats::Rig;

/// A bone above the hips is part of the body if it stands over this share of their height. A lower
/// one marks a place on the floor.
const IN_THE_BODY: f64 = 0.5;

/// Turns the figure about the origin and then shifts it, by what `by` gives for each frame.
///
/// The bones above the body are put where the standing reference has them, so that any two clips
/// can be blended, wherever they were captured. Helpers that never move go with those bones.
pub(super) fn move_figure(
    rig: &Rig,
    landmarks: &Landmarks,
    clip: &mut Clip,
    by: impl Fn(usize) -> (Quat, Vec3),
) {
    let skeleton = &rig.skeleton;
    let Some(standing) = &rig.humanoid.standing else { return };
    let standing = widen_pose(&standing.pose);
    let stood = model_pose(skeleton, &standing);
    let is_above_hips =
        |bone: usize| bone != landmarks.hips && skeleton.is_under(landmarks.hips, bone);
    let moves = |bone: usize| clip.poses.iter().any(|pose| pose[bone] != clip.poses[0][bone]);
    let carriers = highest(skeleton, |bone| match is_above_hips(bone) {
        true => moves(bone) && stood[bone].position().y > IN_THE_BODY * landmarks.standing_hips,
        false => rig.humanoid.role(bone).is_some() || moves(bone),
    });
    let is_carried = |bone: usize| carriers.iter().any(|&carrier| skeleton.is_under(bone, carrier));
    let still = Vec::from_iter(skeleton.lineage(landmarks.hips).filter(|&bone| !is_carried(bone)));

    carriers.iter().for_each(|&bone| release(clip, bone));
    for (frame, pose) in clip.poses.iter_mut().enumerate() {
        let (turn, shift) = by(frame);
        let before = Vec::from_iter(carriers.iter().map(|&bone| place(skeleton, pose, Some(bone))));
        for &bone in &still {
            pose[bone] = Transform { scale: pose[bone].scale, ..standing[bone] };
        }
        for (&bone, placed) in carriers.iter().zip(before) {
            let parent = place(skeleton, pose, skeleton.parent(bone)).rotation;
            pose[bone].rotation = (parent.inverse() * turn * placed.rotation).normalized();
            put(skeleton, pose, bone, turn * placed.position() + shift);
        }
    }
}
