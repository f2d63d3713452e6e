//! A bounded sample of a rig's motion, as evidence about the rig.

use throng_asset::Clip;
use throng_asset::math::Posture;
use throng_formats::Skeleton;

/// Up to about `most` frames, spread evenly over all clips that hold whole poses.
pub(crate) fn postures<'a>(
    skeleton: &'a Skeleton,
    clips: &[Clip],
    most: usize,
) -> Vec<Posture<'a>> {
    let whole = || clips.iter().filter(|clip| clip.info.additive.is_none());
    let frames: usize = whole().map(|clip| clip.poses.len()).sum();
    let poses = whole().flat_map(|clip| &clip.poses).step_by(frames.div_ceil(most).max(1));
    poses.map(|pose| Posture::new(skeleton, pose.clone())).collect()
}
