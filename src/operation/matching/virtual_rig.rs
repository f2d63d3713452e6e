//! The skeleton that a matched character's clips were made for, playing them in the same place.

use crate::Result;
use crate::operation::Entry;
use crate::pose::{Joint, Model};
use throng_kernels::Quat;

/// For each bone of the real skeleton, where the authoring skeleton has it in model space, with
/// the real bone's axes and units.
pub(super) struct VirtualRig {
    pub joints: Vec<Joint>,
}

impl VirtualRig {
    pub fn new(entry: &Entry) -> Result<Self> {
        let own = Model::of(&entry.pose);
        let mut joints = Vec::from_iter((0..entry.pose.joints.len()).map(|bone| own.joint(bone)));
        let Some((source, map)) = &entry.source else { return Ok(Self { joints }) };
        let (spaces, skeleton) = (source.retarget_spaces(map)?, &entry.pose.skeleton);
        for bone in 0..joints.len() {
            let by_role =
                skeleton.role(bone).and_then(|role| source.skeleton.humanoid().bone(role));
            let by_map = || {
                map.record()
                    .follows
                    .iter()
                    .find(|follow| follow.target as usize == bone)
                    .map(|follow| follow.source as usize)
            };
            joints[bone] = match (by_role.or_else(by_map), skeleton.parent(bone)) {
                (Some(other), _) => {
                    let rotation: Quat = spaces.source_turn(other) * spaces.onto.rotation(bone);
                    Joint { translation: spaces.source.position(other), rotation, ..joints[bone] }
                }
                (None, Some(parent)) => joints[parent].then(&entry.pose.joints[bone]),
                (None, None) => joints[bone],
            };
        }
        Ok(Self { joints })
    }
}
