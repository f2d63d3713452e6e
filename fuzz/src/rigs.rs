//! Small assets, since the cost of one run grows with the bones and the frames.

use throng_asset::{Asset, Quiet, motion};
use throng_samples::humanoid;

/// A body with two arms and no roles.
pub const STICK_BVH: &str = "HIERARCHY
ROOT body
{
  OFFSET 0 1 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT arm.L
  {
    OFFSET 0.2 0.4 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site { OFFSET 0.3 0 0 }
  }
  JOINT arm.R
  {
    OFFSET -0.2 0.4 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site { OFFSET -0.3 0 0 }
  }
}
MOTION
Frames: 3
Frame Time: 0.0333333
0 1 0 0 0 0 10 0 0 0 0 -10
0 1.1 0.1 0 5 10 40 0 5 0 9 -30
0 1 0.2 0 0 20 10 0 0 0 0 -10
";

/// [`STICK_BVH`], imported.
pub fn stick() -> Asset {
    crate::import("swing.bvh", STICK_BVH.as_bytes()).expect("the stick is a sound BVH file")
}

/// The built-in humanoid with one further body, and the first frames of two clips.
pub fn person() -> Asset {
    let mut asset = humanoid::asset();
    asset.rig.bodies.truncate(1);
    let kept = asset.clips.iter().filter(|clip| ["walk", "wave"].contains(&&*clip.info.name));
    asset.clips = kept.map(|clip| motion::trim(clip, 0.0, clip.frame_time(2))).collect();
    asset
}

/// The asset with its automatic mirror map, and a retarget map from itself.
pub fn with_maps(mut asset: Asset) -> Asset {
    let mirror = throng_rigging::maps::mirror_map(&asset, None, &Quiet);
    let retarget = throng_rigging::maps::retarget_map(&asset.rig, &asset.rig, None, &Quiet);
    asset.rig.mirrors = Vec::from_iter(mirror);
    asset.rig.retargets = Vec::from_iter(retarget);
    asset
}
