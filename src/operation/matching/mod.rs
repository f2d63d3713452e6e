//! Contact matching as an operation: keeps a character true to its partner on bodies of other
//! proportions than the clips were made for.
//!
//! Each character has a virtual rig, the authoring skeleton playing the same clips in the same
//! place. A rule moves a bone until its reference is placed against the partner's anchor as the
//! virtual rigs have it. Anchors are published first, then the pelvises move, then the limbs.

mod meeting;
mod rule;
mod virtual_rig;

pub(crate) use meeting::LimbRange;
pub(crate) use rule::{LimbRule, Master, Ramp, TOUCHED};

use super::{Entry, Evaluation, Pass};
use crate::pose::ik::{EndRotation, Reach};
use crate::pose::{Joint, Model, Pose, World};
use crate::state::{self, StateLayout};
use crate::{Error, Limb, Result, Skeleton, Socket};
use meeting::LimbRangeInLanes;
use rule::PelvisReferenceInLanes;
use throng_formats::Local;
use throng_kernels::io::RowWriter;
use throng_kernels::{Value, Vector};
use virtual_rig::VirtualRig;

/// An anchor is published as a [`Master`], with zeros for what its reader fills in. After all anchors
/// comes a quad for the range of each.
pub(crate) const ANCHOR_QUADS: usize = 3;
/// A character publishes the weight of each limb's rule before its anchors.
pub(crate) const WEIGHT_QUADS: usize = Limb::ALL.len().div_ceil(4);

/// What the characters of a program can match, and what partners can match them by.
#[derive(Clone, Debug, Default)]
pub struct Matching {
    rules: Vec<(Limb, Option<String>)>,
    bones: Vec<String>,
    sockets: Vec<Socket>,
}

impl Matching {
    /// Lets a limb be matched. `reference` is the bone that is kept true: by default the hand,
    /// foot or hips, or else one under it, or one of [`Matching::master_socket`] there.
    pub fn limb(mut self, limb: Limb, reference: Option<&str>) -> Self {
        self.rules.retain(|(other, _)| *other != limb);
        self.rules.push((limb, reference.map(str::to_owned)));
        self
    }

    /// Lets partners name a bone as their master.
    pub fn master(mut self, bone: &str) -> Self {
        self.bones.push(bone.to_owned());
        self
    }

    /// Lets partners name a socket as their master.
    pub fn master_socket(mut self, socket: &Socket) -> Self {
        self.sockets.push(socket.clone());
        self
    }
}

pub(crate) struct Anchor {
    pub name: String,
    bone: usize,
    offset: [f32; 3],
    /// A bit for each [`Limb`] that moves it.
    pub movers: u32,
}

pub(crate) struct MatchOperation {
    pub rules: Vec<LimbRule>,
    pub anchors: Vec<Anchor>,
}

impl MatchOperation {
    pub fn new(skeleton: &Skeleton, matching: &Matching, layout: &mut StateLayout) -> Result<Self> {
        let rule = |(limb, reference): &(Limb, Option<String>)| {
            let moved = limb.moved_bone(skeleton)?;
            let socket = |name: &str| matching.sockets.iter().find(|socket| socket.name() == name);
            let (reference, offset) =
                match reference.as_ref().map(|name| (skeleton.bone(name), socket(name))) {
                    None => (moved, [0.0; 3]),
                    Some((Err(_), Some(Socket { skeleton: owner, record }))) => {
                        skeleton.accept(owner, || format!("socket {:?}", record.name))?;
                        (record.bone as usize, record.offset.translation)
                    }
                    Some((bone, _)) => (bone?, [0.0; 3]),
                };
            if !skeleton.tree().is_under(reference, moved) {
                let name = &skeleton.tree().bones[reference].name;
                return Err(Error::invalid(format!(
                    "bone {name:?} is not moved by {limb:?}; give a reference at or under its end"
                )));
            }
            Ok(LimbRule::new(*limb, (reference, offset), layout))
        };
        let anchor = |name: &str, bone: usize, offset| {
            let top = |limb: Limb| {
                limb.bones(skeleton)
                    .map(|bones| bones.middle)
                    .or_else(|_| limb.moved_bone(skeleton))
            };
            let moves =
                |limb: &&Limb| top(**limb).is_ok_and(|top| skeleton.tree().is_under(bone, top));
            Anchor {
                name: name.to_owned(),
                bone,
                offset,
                movers: Limb::ALL.iter().filter(moves).map(|&limb| 1 << limb as u32).sum(),
            }
        };
        let bones =
            matching.bones.iter().map(|name| Ok(anchor(name, skeleton.bone(name)?, [0.0; 3])));
        let sockets = matching.sockets.iter().map(|Socket { skeleton: owner, record }| {
            skeleton.accept(owner, || format!("socket {:?}", record.name))?;
            Ok(anchor(&record.name, record.bone as usize, record.offset.translation))
        });
        Ok(Self {
            rules: matching.rules.iter().map(rule).collect::<Result<_>>()?,
            anchors: bones.chain(sockets).collect::<Result<_>>()?,
        })
    }

    /// The bytes that a character publishes.
    pub fn published_bytes(&self, with_ranges: bool) -> usize {
        16 * (self.first_range() + if with_ranges { self.anchors.len() } else { 0 })
    }

    /// The quad at which the ranges start, which only those who touch need to show.
    #[inline]
    pub fn first_range(&self) -> usize {
        WEIGHT_QUADS + ANCHOR_QUADS * self.anchors.len()
    }

    pub fn pelvis(&self) -> Option<&LimbRule> {
        self.rules.iter().find(|rule| rule.limb == Limb::Pelvis)
    }

    /// Records its part of a pass, on the top pose.
    pub fn record(&self, evaluation: &mut Evaluation) -> Result<()> {
        let authored = evaluation.pop()?;
        evaluation.push(authored.clone());
        let mut entry = evaluation.pop_fitted()?;
        let world = evaluation.world;
        let rig =
            VirtualRig::new(&Entry { pose: authored.pose.unfit(evaluation.bodies), ..authored })?;
        match evaluation.pass {
            Pass::Advance { .. } => self.rules.iter().for_each(LimbRule::advance),
            Pass::Publish { ranges } => self.publish(&entry.pose, &rig, &world, ranges),
            Pass::Finish { matched: true } | Pass::Read => {
                self.correct(&mut entry.pose, &rig, &world)?
            }
            Pass::Sort | Pass::Finish { matched: false } => {}
        }
        evaluation.push(entry);
        Ok(())
    }

    fn publish(&self, pose: &Pose, rig: &VirtualRig, world: &World, with_ranges: bool) {
        let model = Model::of(pose);
        let mut row = RowWriter::new(0, self.published_bytes(with_ranges));
        let weight = |limb: usize| {
            self.rules
                .iter()
                .find(|rule| rule.limb as usize == limb)
                .map_or(0.0.into(), |rule| rule.weight(pose))
        };
        (0..WEIGHT_QUADS).for_each(|quad| {
            row.push(Value::join(std::array::from_fn(|index| weight(4 * quad + index))))
        });
        let mut ranges = Vec::new();
        for Anchor { bone, offset, movers, .. } in &self.anchors {
            let offset = Joint::from(Local { translation: *offset, ..Local::IDENTITY });
            let (real, authored) = (model.joint(*bone), rig.joints[*bone]);
            row.push(world.point(real.then(&offset).translation).extend(0.0));
            row.push(unsized_point(world, authored.then(&offset).translation).extend(0.0));
            row.push(
                world.rotation * real.rotation * (world.rotation * authored.rotation).inverse(),
            );
            // Only an arm or a leg that can be matched itself comes to meet another.
            let mover = self.rules.iter().filter(|rule| movers >> rule.limb as u32 & 1 != 0);
            let bones = mover.filter_map(|rule| rule.limb.bones(&pose.skeleton).ok()).next();
            let range = bones.map(|bones| {
                LimbRangeInLanes::of(&bones, &model, world, real.then(&offset).translation)
            });
            ranges.push(range.map_or(Value::splat(0.0), |range| range.centre.extend(range.radius)));
        }
        ranges.into_iter().filter(|_| with_ranges).for_each(|range| row.push(range));
        row.finish();
        if let Some(rule) = self.pelvis() {
            rule.save_reference(PelvisReferenceInLanes {
                position: world.point(rule.reference_on(model.joint(rule.reference))),
                weight: rule.weight(pose),
                authored: unsized_point(world, rule.reference_on(rig.joints[rule.reference])),
            });
        }
    }

    /// Records the pelvis phase, which writes each character's shift in world space.
    pub fn record_pelvis_phase(&self) {
        let mut row = RowWriter::new(0, 16);
        let world = state::world();
        if let Some(rule) = self.pelvis() {
            let PelvisReferenceInLanes { position, weight, authored } = rule.load_reference();
            let correction = rule.correction(&world, weight, position, authored, None);
            row.push(world.vector(correction.scaled(weight)).extend(0.0));
        }
        row.finish();
    }

    fn correct(&self, pose: &mut Pose, rig: &VirtualRig, world: &World) -> Result<()> {
        if let Some(rule) = self.pelvis() {
            let shift = rule.last_correction().scaled(rule.weight(pose));
            pose.shift(rule.limb.moved_bone(&pose.skeleton)?, shift);
        }
        let model = Model::of(pose);
        for rule in self.rules.iter().filter(|rule| rule.limb != Limb::Pelvis) {
            let bones = rule.limb.bones(&pose.skeleton)?;
            let weight = rule.weight(pose);
            let authored = unsized_point(world, rule.reference_on(rig.joints[rule.reference]));
            let reference = rule.reference_on(model.joint(rule.reference));
            let range = LimbRangeInLanes::of(&bones, &model, world, reference);
            let correction =
                rule.correction(world, weight, world.point(reference), authored, Some(range));
            let target = correction.mul_add(weight, model.position(bones.end));
            let (real, authored) = (
                bones.measure(&model),
                bones.measure(&Model::from_joints(&pose.skeleton, rig.joints.clone())),
            );
            // As the weight rises, the elbow or knee goes over to the side that was authored.
            let pole = real.pole(target).lerp(authored.pole_carried_to(target - real.top), weight);
            let frame = rig.joints[bones.upper].rotation;
            let pole = rule.steadied(pole, target - real.top, frame);
            pose.reach(
                &model,
                &bones,
                Reach {
                    target,
                    pole: Some(pole),
                    soften: 1.0,
                    end: EndRotation::KeepModel,
                    weight: weight.greater(0.0),
                },
            );
        }
        Ok(())
    }
}

/// The virtual rig has the character's placement, but the size that it was authored at.
fn unsized_point(world: &World, model: Vector) -> Vector {
    World { size: 1.0.into(), ..*world }.point(model)
}
