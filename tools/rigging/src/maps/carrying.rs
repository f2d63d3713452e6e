//! Takes bones along with parts of the body that they do not hang from.

use throng_asset::math::{
    Placed, Posture, Quat, Transform, Vec3, into_frame, model_pose, place, put,
};
use throng_formats::{Carried, RetargetMap, Rig, Skeleton, TranslationMode};

/// A bone's place and turn in its carrier's frame.
#[derive(Clone, Copy)]
struct Berth {
    carrier: usize,
    position: Vec3,
    rotation: Quat,
}

/// What a retarget map carries along, ready for poses of the target.
pub(super) struct Carrying<'a> {
    skeleton: &'a Skeleton,
    /// Bones with roles, carriers first. The map turns them, so they take only their places.
    limbs: Vec<(usize, Berth)>,
    /// For every bone, where it is carried.
    helpers: Vec<Option<Berth>>,
}

impl Berth {
    /// None on a carrier that is scaled to nothing.
    fn new(posture: &Posture, carrier: usize, bone: usize) -> Option<Self> {
        let frame = place(posture.skeleton, posture.locals(), Some(carrier));
        let rotation = posture.rotation(carrier).inverse() * posture.rotation(bone);
        Some(Self { carrier, position: into_frame(&frame, posture.at(bone))?, rotation })
    }
}

impl<'a> Carrying<'a> {
    pub fn new(map: &RetargetMap, target: &'a Rig) -> Self {
        let reference = Posture::stored(&target.skeleton, &map.target_reference);
        let only_turns = |bone: usize| {
            let follow = map.follows.iter().find(|follow| follow.target as usize == bone);
            follow.is_some_and(|follow| follow.translation == TranslationMode::Own)
        };
        let limbs = target.humanoid.standing.iter().flat_map(|standing| {
            let standing = Posture::stored(&target.skeleton, &standing.pose);
            let loose = target.loose_bones().into_iter().filter(|&(_, bone)| only_turns(bone));
            loose.filter_map(move |(carrier, bone)| {
                Some((bone, Berth::new(&standing, carrier, bone)?))
            })
        });
        Self { limbs: limbs.collect(), ..Self::as_in(&reference, &map.helpers.carried) }
    }

    /// Keeps some bones against their carriers as they are in a posture.
    pub fn as_in(posture: &Posture<'a>, carried: &[Carried]) -> Self {
        let mut helpers = vec![None; posture.locals().len()];
        for &Carried { bone, carrier } in carried {
            helpers[bone as usize] = Berth::new(posture, carrier as usize, bone as usize);
        }
        Self { skeleton: posture.skeleton, limbs: Vec::new(), helpers }
    }

    pub fn carry(&self, pose: &mut [Transform]) {
        for &(bone, Berth { carrier, position, .. }) in &self.limbs {
            let frame = place(self.skeleton, pose, Some(carrier));
            put(self.skeleton, pose, bone, frame.matrix.transform_point3(position));
        }
        self.carry_helpers(pose);
    }

    /// Leaves the bones with roles where they are.
    pub fn carry_helpers(&self, pose: &mut [Transform]) {
        if self.helpers.iter().all(Option::is_none) {
            return;
        }
        let before = model_pose(self.skeleton, pose);
        for (bone, berth) in self.helpers.iter().enumerate() {
            let Some(berth) = berth else { continue };
            let Placed { matrix, rotation } = before[berth.carrier];
            let above = place(self.skeleton, pose, self.skeleton.parent(bone)).rotation;
            pose[bone].rotation = (above.inverse() * rotation * berth.rotation).normalized();
            put(self.skeleton, pose, bone, matrix.transform_point3(berth.position));
        }
    }
}
