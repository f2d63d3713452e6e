//! Carries a pose from one skeleton to another.

use super::{Joint, Model, Pose};
use crate::{Error, Result, RetargetMap};
use throng_formats::{Follow, Local, Pelvis, TranslationMode, Twist};
use throng_kernels::{Quat, Vector};

/// How far a target bone is turned from its reference, in model space.
#[derive(Clone, Copy)]
struct Turn {
    value: Quat,
    /// The source bone whose turn it is, if it is exactly one's.
    of: Option<usize>,
}

impl Turn {
    /// The turn of a twist bone, given those of the target's other bones.
    fn twisted(twist: &Twist, turn: impl Fn(u32) -> Quat) -> Self {
        let (limb, axis) = (turn(twist.limb), Vector::from(twist.axis));
        let between = limb.inverse() * turn(twist.towards);
        // The part of a turn that is about an axis is its quaternion's part along that axis.
        let [x, y, z] = axis.scaled(between.slice::<3>(0).dot(axis)).split();
        let whole = Quat::join([x, y, z, between.slice(3)]).unit_or(Quat::identity());
        Self { value: limb * Quat::identity().slerp(whole, twist.share.into()), of: None }
    }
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
        let mut twists = vec![None; follows.len()];
        record.helpers.twists.iter().for_each(|twist| twists[twist.bone as usize] = Some(twist));
        let target = map.target();
        let followed = |bone: u32| {
            let follow = target.tree().lineage(bone as usize).find_map(|above| follows[above]);
            follow.map_or(Quat::identity(), |follow| spaces.turn(follow).value)
        };
        let mut turns: Vec<Turn> = Vec::with_capacity(follows.len());
        for (bone, &follow) in follows.iter().enumerate() {
            let above = target
                .parent(bone)
                .map_or(Turn { value: Quat::identity(), of: None }, |parent| turns[parent]);
            let twisted = twists[bone].map(|twist| Turn::twisted(twist, followed));
            let own = follow.map(|follow| spaces.turn(follow)).or(twisted);
            let joint = &mut result.joints[bone];
            if let Some(turn) = own {
                // In model space the bone is its turn times its reference, and so is its parent.
                joint.rotation = spaces.onto.above(bone).rotation.inverse()
                    * self.relative_turn(&spaces, above, turn)
                    * spaces.onto.rotation(bone);
            }
            if let Some(follow) = follow {
                self.carry(follow, map, &spaces, joint);
            }
            turns.push(own.unwrap_or(above));
        }

        let [x, z, yaw] = self.motion.turn_ground(record.source_yaw.into()).split();
        let mut travel = Vector::level(x, z);
        if let Some(pelvis) = &record.pelvis {
            let above = Model::of(&result).above(pelvis.target as usize);
            result.joints[pelvis.target as usize].translation =
                above.undo(spaces.pelvis(pelvis) - above.translation);
            travel = stretch(pelvis, travel);
        }
        result.carry_loose_bones(map);
        result.carry_helpers(map, &spaces.onto);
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

    /// Puts the map's carried bones where they are against their carriers in the reference.
    fn carry_helpers(&mut self, map: &RetargetMap, reference: &Model) {
        let carried = &map.record().helpers.carried;
        if carried.is_empty() {
            return;
        }
        let (before, mut placed) = (Model::of(self), Vec::<Joint>::new());
        for (bone, joint) in self.joints.iter_mut().enumerate() {
            let above = self.skeleton.parent(bone).map_or(Local::IDENTITY.into(), |up| placed[up]);
            if let Some(own) = carried.iter().find(|own| own.bone as usize == bone) {
                let carrier = reference.joint(own.carrier as usize);
                let offset = Joint {
                    translation: carrier.undo(reference.position(bone) - carrier.translation),
                    rotation: carrier.rotation.inverse() * reference.rotation(bone),
                    ..Local::IDENTITY.into()
                };
                let wanted = before.joint(own.carrier as usize).then(&offset);
                joint.translation = above.undo(wanted.translation - above.translation);
                joint.rotation = above.rotation.inverse() * wanted.rotation;
            }
            placed.push(above.then(joint));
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
