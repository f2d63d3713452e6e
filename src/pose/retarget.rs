//! Carries a pose from one skeleton to another.

use super::{Joint, Model, Pose};
use crate::{Error, Result, RetargetMap};
use throng_formats::{Follow, Local, Pelvis, TranslationMode};
use throng_kernels::{Quat, Vector};

/// How far a target bone is turned from its reference, in model space.
#[derive(Clone, Copy)]
struct Turn {
    value: Quat,
    /// The source bone whose turn it is, if it is exactly one's.
    of: Option<usize>,
}

/// The source's pose and both references, all facing the target's way.
pub(crate) struct Spaces {
    pub source: Model,
    pub from: Model,
    pub onto: Model,
}

impl Pose {
    /// Fails unless `map` takes this pose.
    pub fn retarget_spaces(&self, map: &RetargetMap) -> Result<Spaces> {
        let (record, target) = (map.record(), map.target());
        let bound = record.target == target.fingerprint()
            && record.target_reference.len() == target.bone_count();
        if !map.takes(&self.skeleton) || !bound {
            return Err(Error::WrongSkeleton { item: format!("retarget map {:?}", record.name) });
        }
        if self.additive.is_some() {
            return Err(Error::invalid("an additive pose cannot be retargeted; apply it first"));
        }
        let facing =
            Joint { rotation: Quat::yaw(record.source_yaw.into()), ..Local::IDENTITY.into() };
        Ok(Spaces {
            source: Model::under(facing, self),
            from: Model::under(facing, &Self::constant(&self.skeleton, &record.source_reference)),
            onto: Model::of(&Self::constant(&target, &record.target_reference)),
        })
    }

    pub fn retarget(&self, map: &RetargetMap) -> Result<Self> {
        let (record, spaces) = (map.record(), self.retarget_spaces(map)?);
        let mut result = Self::constant(&map.target(), &record.target_reference);
        let mut follows = vec![None; result.joints.len()];
        record.follows.iter().for_each(|follow| follows[follow.target as usize] = Some(follow));
        let mut turns: Vec<Turn> = Vec::with_capacity(follows.len());
        for (bone, follow) in follows.into_iter().enumerate() {
            let above = result
                .skeleton
                .parent(bone)
                .map_or(Turn { value: Quat::identity(), of: None }, |parent| turns[parent]);
            let turn = follow.map_or(above, |follow| spaces.turn(follow));
            if let Some(follow) = follow {
                let relative = self.relative_turn(&spaces, above, turn);
                let joint = &mut result.joints[bone];
                // In model space the bone is its turn times its reference, and so is its parent.
                joint.rotation = spaces.onto.above(bone).rotation.inverse()
                    * relative
                    * spaces.onto.rotation(bone);
                self.carry(follow, map, &spaces, joint);
            }
            turns.push(turn);
        }

        let [x, z, yaw] = self.motion.turn_ground(record.source_yaw.into()).split();
        let mut travel = Vector::join([x, 0.0.into(), z]);
        if let Some(pelvis) = &record.pelvis {
            let above = Model::of(&result).above(pelvis.target as usize);
            result.joints[pelvis.target as usize].translation =
                above.undo(spaces.pelvis(pelvis) - above.translation);
            travel = stretch(pelvis, travel);
        }
        result.carry_loose_bones(map);
        let motion = Vector::join([travel.slice(0), travel.slice(2), yaw]);
        let (floats, stance, walking) = (self.floats.clone(), self.stance, self.walking);
        Ok(Self { floats, stance, walking, motion, ..result })
    }

    /// Keeps bones that do not hang from their carriers, and that the map only turns, where they
    /// stand against those carriers.
    fn carry_loose_bones(&mut self, map: &RetargetMap) {
        let skeleton = self.skeleton.clone();
        let Ok(standing) = skeleton.standing() else { return };
        let standing = Model::of(&Self::constant(&skeleton, &standing.pose));
        for (carrier, bone) in skeleton.rig().loose_bones() {
            let only_turns = |follow: &Follow| {
                follow.target as usize == bone && follow.translation == TranslationMode::Own
            };
            if map.record().follows.iter().any(only_turns) {
                let offset = standing.position(bone) - standing.position(carrier);
                let offset = Joint {
                    translation: standing.joint(carrier).undo(offset),
                    ..Local::IDENTITY.into()
                };
                let model = Model::of(self);
                self.shift(
                    bone,
                    model.joint(carrier).then(&offset).translation - model.position(bone),
                );
            }
        }
    }

    /// `above⁻¹ · turn`. Where both follow bones on one path it is a product of the source's
    /// locals between constants, usually of one: the kernel that mirroring shares.
    fn relative_turn(&self, spaces: &Spaces, above: Turn, turn: Turn) -> Quat {
        let tree = self.skeleton.tree();
        match above.of.zip(turn.of).filter(|&(upper, lower)| tree.is_under(lower, upper)) {
            Some((upper, lower)) => {
                let path = tree.lineage(lower).take_while(|&bone| bone != upper);
                let locals =
                    path.fold(Quat::identity(), |below, bone| self.joints[bone].rotation * below);
                spaces.from.rotation(upper) * locals * spaces.from.rotation(lower).inverse()
            }
            None => above.value.inverse() * turn.value,
        }
    }

    /// Sets the translation and scale of a target joint that holds its reference.
    fn carry(&self, follow: &Follow, map: &RetargetMap, spaces: &Spaces, joint: &mut Joint) {
        let (record, source) = (map.record(), follow.source as usize);
        let (now, reference) = (self.joints[source], record.source_reference[source]);
        let facing = Quat::yaw(record.source_yaw.into());
        let parent =
            self.skeleton.parent(source).map_or(facing, |parent| spaces.from.rotation(parent));
        // From the axes of the source's parent to those of the target's.
        let axes = spaces.onto.above(follow.target as usize).rotation.inverse() * parent;
        let ratio = record.pelvis.map_or(1.0, |pelvis| pelvis.height_ratio);
        joint.translation = match follow.translation {
            TranslationMode::Own => joint.translation,
            TranslationMode::Scaled => axes
                .rotate(now.translation - reference.translation)
                .mul_add(ratio, joint.translation),
            TranslationMode::Absolute => axes.rotate(now.translation),
        };
        if follow.scale {
            // The source's scale as a ratio to its reference, or 1 where that is zero.
            let inverse =
                reference.scale.map(|scale| if scale == 0.0 { 0.0 } else { scale.recip() });
            joint.scale = joint.scale
                * (now.scale * inverse + reference.scale.map(|scale| f32::from(scale == 0.0)));
        }
    }
}

impl Spaces {
    /// How far a source bone is turned from its reference.
    pub fn source_turn(&self, bone: usize) -> Quat {
        self.source.rotation(bone) * self.from.rotation(bone).inverse()
    }

    fn turn(&self, follow: &Follow) -> Turn {
        let own = self.source_turn(follow.source as usize);
        let between = follow
            .towards
            .map_or(own, |(next, share)| own.slerp(self.source_turn(next as usize), share.into()));
        let value = Quat::identity().slerp(between, follow.rotation_weight.into());
        let alone =
            follow.rotation_weight == 1.0 && follow.towards.is_none_or(|(_, share)| share == 0.0);
        Turn { value, of: alone.then_some(follow.source as usize) }
    }

    /// The target pelvis's position in model space.
    fn pelvis(&self, pelvis: &Pelvis) -> Vector {
        let (now, home) = (
            self.source.position(pelvis.source as usize),
            self.onto.position(pelvis.target as usize),
        );
        let change = now - self.from.position(pelvis.source as usize);
        let per_axis = |from: Vector, to: Vector, shares: [f32; 3]| from + (to - from) * shares;
        // On each axis the change is scaled to the target's size, or by `absolute` kept in metres.
        // `to_source` then draws the pelvis to the very place of the source's.
        let moved = home + per_axis(stretch(pelvis, change), change, pelvis.absolute);
        home.lerp(per_axis(moved, now, pelvis.to_source), pelvis.translation_weight)
    }
}

/// Scales a displacement from the source's size to the target's.
fn stretch(pelvis: &Pelvis, displacement: Vector) -> Vector {
    let (up, ratio) = (Vector::from(pelvis.up), pelvis.height_ratio);
    // All of it is scaled as if level, and the part along `up` then gets the difference.
    let extra = displacement.dot(up) * (ratio * (pelvis.vertical - pelvis.horizontal));
    up.mul_add(extra, displacement.scaled(ratio * pelvis.horizontal))
}
