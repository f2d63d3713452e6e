//! Contact matching as an operation: keeps a character true to its partner on bodies of other
//! proportions than the clips were made for.
//!
//! Each character has a virtual rig, the authoring skeleton playing the same clips in the same
//! place. A rule moves a bone until its reference is placed against the partner's anchor as the
//! virtual rigs have it. Anchors are published first, then the pelvises move, then the limbs.

use super::evaluation::Entry;
use super::virtual_rig::VirtualRig;
use super::{Evaluation, Pass, ProgramBuilder, state};
use crate::pose::ik::{EndRotation, Reach, if_finite};
use crate::pose::{Joint, Model, Pose, World};
use crate::{Error, Limb, Result, Skeleton, Socket};
use std::sync::Arc;
use throng_formats::Local;
use throng_kernels::io::{self, RowWriter};
use throng_kernels::{Quat, Scalar, Value, Vector};

/// The float track that can drive a contact's weight.
const CURVE: &str = "AnimationMatching";

/// The quads of one rule. The first is the ramp, its signed rate, whether the curve counts, and
/// whether the partner is there.
pub(crate) const RAMP: usize = 0;
/// The correction at full weight, in model space, which stays when the partner goes.
pub(crate) const CORRECTION: usize = 1;
/// A copy of the partner's anchor, with the weight of a rule of its that is mutual in the first `w`.
pub(crate) const MASTER: usize = 2;
/// The pelvis rule alone: its reference with its weight, then its virtual reference.
const REFERENCE: usize = 5;
/// A limb's rule alone: its last pole, in the frame of the virtual upper bone, or zero.
pub(crate) const POLE: usize = 5;
/// The radians a second by which a pole may turn against the virtual limb.
const POLE_RATE: f32 = 6.0;
/// An anchor is its position, its virtual position, and its turn from the virtual one.
pub(crate) const ANCHOR_QUADS: usize = 3;
/// A character publishes the weights of its rules before its anchors.
pub(crate) const WEIGHT_QUADS: usize = 2;

/// What the characters of a program can match, and what partners can match them by.
#[derive(Clone, Debug, Default)]
pub struct Matching {
    rules: Vec<(Limb, Option<String>)>,
    bones: Vec<String>,
    sockets: Vec<Socket>,
}

impl Matching {
    /// Lets a limb be matched. `reference` is the bone that is kept true: by default the hand,
    /// foot or hips, or else one under it.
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

pub(crate) struct Rule {
    pub limb: Limb,
    reference: usize,
    pub quad: usize,
}

pub(crate) struct Anchor {
    pub name: String,
    bone: usize,
    offset: [f32; 3],
    /// A bit for each [`Limb`] that moves it.
    pub movers: u32,
}

pub(crate) struct MatchPlan {
    pub rules: Vec<Rule>,
    pub anchors: Vec<Anchor>,
}

impl ProgramBuilder {
    /// Matches the top pose to each character's partners; see [`crate::Crowd::set_contact`].
    ///
    /// The virtual rig is the pose that was retargeted, if only IK came after that; or else the
    /// top pose on the skeleton's own body. Add it once, before the feet are planted.
    pub fn match_contacts(&mut self, matching: &Matching) -> &mut Self {
        match MatchPlan::new(&self.plan.skeleton, matching, &mut self.plan.state).map(Arc::new) {
            Ok(_) if self.plan.matching.is_some() => self.refuse(
                "match_contacts",
                Error::invalid("contacts are matched already; add it once"),
            ),
            Ok(plan) => {
                self.plan.matching = Some(plan.clone());
                self.push("match_contacts", move |evaluation| plan.apply(evaluation))
            }
            Err(cause) => self.refuse("match_contacts", cause),
        }
    }
}

impl MatchPlan {
    fn new(skeleton: &Skeleton, matching: &Matching, state: &mut state::Template) -> Result<Self> {
        let rule = |(limb, reference): &(Limb, Option<String>)| {
            let moved = limb.moved_bone(skeleton)?;
            let reference = reference.as_ref().map_or(Ok(moved), |name| skeleton.bone(name))?;
            if !skeleton.tree().is_under(reference, moved) {
                let name = &skeleton.tree().bones[reference].name;
                return Err(Error::invalid(format!(
                    "bone {name:?} is not moved by {limb:?}; give a reference at or under its end"
                )));
            }
            let quads = if *limb == Limb::Pelvis { REFERENCE + 2 } else { POLE + 1 };
            Ok(Rule { limb: *limb, reference, quad: state.add_quads(vec![[0.0; 4]; quads]) })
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
    pub fn published_bytes(&self) -> usize {
        16 * (WEIGHT_QUADS + ANCHOR_QUADS * self.anchors.len())
    }

    pub fn pelvis(&self) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.limb == Limb::Pelvis)
    }

    fn apply(&self, evaluation: &mut Evaluation) -> Result<()> {
        let authored = evaluation.pop()?;
        evaluation.push(authored.clone());
        let (mut entry, world) = (evaluation.pop_fitted()?, evaluation.world);
        let rig =
            VirtualRig::new(&Entry { pose: authored.pose.unfit(evaluation.body), ..authored })?;
        match evaluation.pass {
            Pass::Advance => self.rules.iter().for_each(Rule::advance),
            Pass::Publish => self.publish(&entry.pose, &rig, &world),
            Pass::Finish { matched: true } => self.correct(&mut entry.pose, &rig, &world)?,
            Pass::Finish { matched: false } => {}
        }
        evaluation.push(entry);
        Ok(())
    }

    fn publish(&self, pose: &Pose, rig: &VirtualRig, world: &World) {
        let (model, mut row) = (Model::of(pose), RowWriter::new(0, self.published_bytes()));
        let weight = |limb: usize| {
            self.rules
                .iter()
                .find(|rule| rule.limb as usize == limb)
                .map_or(0.0.into(), |rule| rule.weight(pose))
        };
        (0..WEIGHT_QUADS).for_each(|quad| {
            row.push(Value::join(std::array::from_fn(|index| weight(4 * quad + index))))
        });
        for Anchor { bone, offset, .. } in &self.anchors {
            let offset = Joint::from(Local { translation: *offset, ..Local::IDENTITY });
            let (real, authored) = (model.joint(*bone), rig.joints[*bone]);
            row.push(world.point(real.then(&offset).translation).extend(0.0));
            row.push(unsized_point(world, authored.then(&offset).translation).extend(0.0));
            row.push(
                world.rotation * real.rotation * (world.rotation * authored.rotation).inverse(),
            );
        }
        row.finish();
        if let Some(rule) = self.pelvis() {
            io::save(
                rule.quad + REFERENCE,
                world.point(model.position(rule.reference)).extend(rule.weight(pose)),
            );
            io::save(
                rule.quad + REFERENCE + 1,
                unsized_point(world, rig.joints[rule.reference].translation).extend(0.0),
            );
        }
    }

    /// Records the pelvis phase, which writes each character's shift in world space.
    pub fn record_pelvis_phase(&self) {
        let (mut row, world) = (RowWriter::new(0, 16), state::world());
        if let Some(rule) = self.pelvis() {
            let [reference, authored] = [0, 1].map(|quad| io::load(rule.quad + REFERENCE + quad));
            let weight = reference.slice(3);
            let correction = rule.correction(&world, weight, reference.slice(0), authored.slice(0));
            row.push(world.vector(correction.scaled(weight)).extend(0.0));
        }
        row.finish();
    }

    fn correct(&self, pose: &mut Pose, rig: &VirtualRig, world: &World) -> Result<()> {
        if let Some(rule) = self.pelvis() {
            let shift = io::load(rule.quad + CORRECTION).slice::<3>(0).scaled(rule.weight(pose));
            pose.shift(rule.limb.moved_bone(&pose.skeleton)?, shift);
        }
        let model = Model::of(pose);
        for rule in self.rules.iter().filter(|rule| rule.limb != Limb::Pelvis) {
            let (bones, weight) = (rule.limb.bones(&pose.skeleton)?, rule.weight(pose));
            let authored = unsized_point(world, rig.joints[rule.reference].translation);
            let correction = rule.correction(
                world,
                weight,
                world.point(model.position(rule.reference)),
                authored,
            );
            let target = correction.mul_add(weight, model.position(bones.end));
            let (real, authored) = (
                bones.measure(&model),
                bones.measure(&Model::from_joints(&pose.skeleton, rig.joints.clone())),
            );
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

impl Rule {
    fn advance(&self) {
        let [ramp, rate, curve, present] = io::load(self.quad + RAMP).split();
        let ramp = rate.mul_add(state::seconds().abs(), ramp).clamp(0.0, 1.0);
        io::save(self.quad + RAMP, Value::join([ramp, rate, curve, present]));
    }

    fn weight(&self, pose: &Pose) -> Scalar {
        let [ramp, _, curve, _] = io::load(self.quad + RAMP).split();
        curve.if_positive(ramp * pose.float(CURVE).clamp(0.0, 1.0), ramp)
    }

    /// Follows a pole across `line` at a limited rate. No pole suits every direction: where a
    /// target passes close by the shoulder, or opposite the virtual hand, any would swing right round.
    fn steadied(&self, wanted: Vector, line: Vector, frame: Quat) -> Vector {
        let (line, last) =
            (line.unit_or([0.0; 3]), frame.rotate(io::load(self.quad + POLE).slice::<3>(0)));
        let wanted = wanted.unit_or([0.0; 3]);
        let last = line.mul_add(-last.dot(line), last).unit_or(wanted);
        // A frame without time, as after a seek, has no motion to keep smooth.
        let most = state::seconds().abs() * POLE_RATE;
        let gap = most.if_positive((wanted - last).length(), 0.0.into());
        let pole = most.if_less(gap, last.lerp(wanted, most / gap), wanted);
        io::save(self.quad + POLE, frame.inverse().rotate(pole).extend(0.0));
        pole
    }

    /// Works out and stores the correction, from the references in world space.
    fn correction(
        &self,
        world: &World,
        weight: Scalar,
        reference: Vector,
        authored: Vector,
    ) -> Vector {
        let [master, authored_master, turn] =
            [0, 1, 2].map(|quad| io::load(self.quad + MASTER + quad));
        let error = master.slice::<3>(0) + turn.rotate(authored - authored_master.slice::<3>(0))
            - reference;
        // Two rules that move each other's masters would overshoot at full weight, so they share.
        let share = 1.0 / (weight + master.slice::<1>(3)).at_least(1.0);
        let (fresh, last) =
            (world.model_vector(error.scaled(share)), io::load(self.quad + CORRECTION).slice(0));
        let correction = io::load(self.quad + RAMP)
            .slice::<1>(3)
            .if_positive(if_finite(fresh, fresh, last), last);
        io::save(self.quad + CORRECTION, correction.extend(0.0));
        correction
    }
}
