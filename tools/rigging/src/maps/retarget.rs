//! Carries one pose through a retarget map, by the model-space formulas.

use throng_asset::math::{Posture, Quat, Transform, Vec3, model_pose, put, turn_pose, widen};
use throng_asset::{Error, Result, RootKey};
use throng_formats::{Follow, Pelvis, RetargetMap, Skeleton, TranslationMode, Twist};

/// A retarget map with its two skeletons, ready for poses.
pub struct Retargeter<'a> {
    pelvis: Option<Pelvis>,
    yaw: Quat,
    /// The source's reference, turned by the yaw.
    from: Posture<'a>,
    onto: Posture<'a>,
    /// For each target bone, what it follows.
    follows: Vec<Option<Follow>>,
    twists: Vec<Option<Twist>>,
}

impl<'a> Retargeter<'a> {
    /// Fails if the map was built for other skeletons.
    pub fn new(map: &RetargetMap, source: &'a Skeleton, target: &'a Skeleton) -> Result<Self> {
        let sizes = [map.source_reference.len(), map.target_reference.len()]
            == [source.bones.len(), target.bones.len()];
        if !sizes || (map.source, map.target) != (source.fingerprint(), target.fingerprint()) {
            let problem = format!("the retarget map {:?} was built for other skeletons", map.name);
            return Err(Error::new(problem, "build it again from its JSON form"));
        }
        let mut follows = vec![None; target.bones.len()];
        for follow in &map.follows {
            follows[follow.target as usize] = Some(*follow);
        }
        let mut twists = vec![None; target.bones.len()];
        for twist in &map.helpers.twists {
            twists[twist.bone as usize] = Some(*twist);
        }
        let yaw = Quat::yaw(map.source_yaw.into());
        let from = Posture::stored(source, &map.source_reference).turned(yaw);
        Ok(Self {
            pelvis: map.pelvis,
            yaw,
            from,
            onto: Posture::stored(target, &map.target_reference),
            follows,
            twists,
        })
    }

    /// The target's local pose for one of the source, before any bones are carried along.
    pub fn pose(&self, pose: &[Transform]) -> Vec<Transform> {
        let (source, target) = (self.from.skeleton, self.onto.skeleton);
        let pose = turn_pose(source, pose, self.yaw);
        let placed = model_pose(source, &pose);
        let turn = |bone: u32| {
            placed[bone as usize].rotation.normalized()
                * self.from.rotation(bone as usize).inverse()
        };
        let followed = |follow: Follow| {
            let own = turn(follow.source);
            let whole =
                follow.towards.map_or(own, |(next, share)| own.slerp(turn(next), share.into()));
            if follow.rotation_weight == 1.0 {
                whole
            } else {
                Quat::IDENTITY.slerp(whole, follow.rotation_weight.into())
            }
        };
        let twisted = |twist: Twist| {
            let [limb, towards] = [twist.limb, twist.towards].map(|bone| {
                let follow = target.lineage(bone as usize).find_map(|above| self.follows[above]);
                follow.map_or(Quat::IDENTITY, followed)
            });
            let whole = (limb.inverse() * towards).around(widen(twist.axis));
            limb * Quat::IDENTITY.slerp(whole, twist.share.into())
        };
        let mut locals = self.onto.locals().to_vec();
        let mut rotations: Vec<Quat> = Vec::with_capacity(locals.len());
        for (bone, local) in locals.iter_mut().enumerate() {
            let frame = target.parent(bone).map_or(Quat::IDENTITY, |parent| rotations[parent]);
            if let Some(own) = self.follows[bone].map(followed).or(self.twists[bone].map(twisted)) {
                local.rotation = (frame.inverse() * own * self.onto.rotation(bone)).normalized();
            }
            if let Some(follow) = self.follows[bone] {
                self.carry(follow, pose[follow.source as usize], local);
            }
            rotations.push((frame * local.rotation).normalized());
        }
        if let Some(pelvis) = self.pelvis {
            let position = self.pelvis_position(pelvis, placed[pelvis.source as usize].position());
            put(target, &mut locals, pelvis.target as usize, position);
        }
        locals
    }

    /// The target's root key, or step of root motion, for one of the source.
    pub fn root(&self, key: RootKey) -> RootKey {
        let moved = self.scaled(self.yaw * key.position());
        RootKey { x: moved.x, z: moved.z, yaw: key.yaw }
    }

    /// Gives a reference local the translation and scale that it takes from the source's.
    fn carry(&self, follow: Follow, source: Transform, local: &mut Transform) {
        let reference = self.from.locals()[follow.source as usize];
        let axes = || {
            self.onto.frame(follow.target as usize).inverse()
                * self.from.frame(follow.source as usize)
        };
        let ratio = self.pelvis.map_or(1.0, |pelvis| pelvis.height_ratio.into());
        match follow.translation {
            TranslationMode::Own => {}
            TranslationMode::Scaled => {
                local.translation += axes() * (source.translation - reference.translation) * ratio
            }
            TranslationMode::Absolute => local.translation = axes() * source.translation,
        }
        for axis in (0..3).filter(|&axis| follow.scale && reference.scale[axis] != 0.0) {
            local.scale[axis] *= source.scale[axis] / reference.scale[axis];
        }
    }

    fn scaled(&self, motion: Vec3) -> Vec3 {
        let Some(pelvis) = self.pelvis else { return motion };
        let along = widen(pelvis.up) * motion.dot(widen(pelvis.up));
        (along * f64::from(pelvis.vertical) + (motion - along) * f64::from(pelvis.horizontal))
            * f64::from(pelvis.height_ratio)
    }

    fn pelvis_position(&self, pelvis: Pelvis, current: Vec3) -> Vec3 {
        let lerp = |from: Vec3, to: Vec3, shares: [f32; 3]| from + (to - from) * widen(shares);
        let home = self.onto.at(pelvis.target as usize);
        let change = current - self.from.at(pelvis.source as usize);
        let carried = home + lerp(self.scaled(change), change, pelvis.absolute);
        lerp(home, lerp(carried, current, pelvis.to_source), [pelvis.translation_weight; 3])
    }
}
