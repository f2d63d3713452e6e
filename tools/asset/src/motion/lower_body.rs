//! The part of a figure that the probe looks at.

use super::landmarks::Landmarks;
use crate::Clip;
use throng_formats::{Bone, Rig, Skeleton};

/// A rig and its clip with only the hips, the feet and the bones above them, which are all where
/// they were. A rig without a standing reference has none.
pub(super) fn lower_body(rig: &Rig, clip: &Clip) -> Option<(Rig, Clip)> {
    let landmarks = Landmarks::of(rig)?;
    let ends = landmarks.points.iter().map(|point| point.bone).chain([landmarks.hips]);
    let mut kept = Vec::from_iter(ends.flat_map(|bone| rig.skeleton.lineage(bone)));
    kept.sort_unstable();
    kept.dedup();
    let renumbered = |bone: u32| Some(kept.binary_search(&(bone as usize)).ok()? as u32);

    let bones = picked(&rig.skeleton.bones, &kept).into_iter();
    let bones = bones.map(|bone| Bone { parent: bone.parent.and_then(renumbered), ..bone });
    let mut humanoid = rig.humanoid.clone();
    let roles = humanoid.roles.into_iter();
    humanoid.roles = roles.filter_map(|(role, bone)| Some((role, renumbered(bone)?))).collect();
    let standing = humanoid.standing.as_mut()?;
    standing.pose = picked(&standing.pose, &kept);
    let rig = Rig { skeleton: Skeleton { bones: bones.collect() }, humanoid, ..Rig::default() };
    let clip = Clip {
        info: clip.info.clone(),
        poses: clip.poses.iter().map(|pose| picked(pose, &kept)).collect(),
        stepped: picked(&clip.stepped, &kept),
        floats: Vec::new(),
        root: clip.root.clone(),
        stance: None,
    };
    Some((rig, clip))
}

fn picked<T: Clone>(all: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&bone| all[bone].clone()).collect()
}
