//! Runs a program's operations on symbolic poses, to record one of a frame's tapes.
//!
//! Every pass runs all the operations. The tape then keeps only the work that the pass's outputs
//! need: advancing time, for one, keeps root motion and drops every bone.

use super::handles::{Weight, WeightSource};
use super::{Form, Plan, Slot, state};
use crate::error::pick;
use crate::pose::{Playhead, Pose, World};
use crate::{Body, Error, Result, RetargetMap};
use throng_kernels::{Scalar, Value, io};

/// Which tape is being recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Moves time on. Only this pass may change clocks, fades and ramps.
    Advance,
    /// Shows a character's anchors to its partners.
    Publish,
    /// Makes the final pose, for characters with or without contacts.
    Finish { matched: bool },
}

/// What the state of every character of a block agrees on.
#[derive(Clone, Copy)]
pub(crate) struct Constants {
    /// A bit for each of the plan's switches.
    pub switches: usize,
    /// The form of the first layer, if that is steady.
    pub form: Option<Form>,
}

/// A clip that has a part in a pose, and so may fire events.
#[derive(Clone, Copy)]
pub(crate) struct Voice {
    /// An index into the program's clip sets.
    pub set: usize,
    /// Its weight is its share of the pose.
    pub playhead: Playhead,
    /// 1 where it is mirrored, else 0.
    pub mirrored: Scalar,
}

/// A pose on the stack.
#[derive(Clone)]
pub(crate) struct Entry {
    pub pose: Pose,
    /// The clips of its base blend, of which the heaviest fires events.
    pub voices: Vec<Voice>,
    /// The blends that were laid over it, each of which fires events of its own.
    pub overlays: Vec<Vec<Voice>>,
    /// The weights that `add_per_bone` reads.
    pub bone_weights: Option<Vec<Scalar>>,
    /// What it was just retargeted from.
    pub source: Option<(Pose, RetargetMap)>,
}

impl Entry {
    pub fn new(pose: Pose, voices: Vec<Voice>) -> Self {
        Self { pose, voices, overlays: Vec::new(), bone_weights: None, source: None }
    }

    /// Scales its clips' shares.
    pub fn weighted(mut self, weight: Scalar) -> Self {
        for voice in self.voices.iter_mut().chain(self.overlays.iter_mut().flatten()) {
            voice.playhead.weight = voice.playhead.weight * weight;
        }
        self
    }

    /// Takes on the clips of a pose that was blended into this one.
    pub fn absorb(&mut self, other: Self) {
        self.voices.extend(other.voices);
        self.overlays.extend(other.overlays);
    }

    /// Takes on the clips of a pose that was laid over this one.
    pub fn cover(&mut self, other: Self) {
        self.overlays.push(other.voices);
        self.overlays.extend(other.overlays);
    }
}

pub(crate) struct Evaluation<'a> {
    pub plan: &'a Plan,
    pub pass: Pass,
    pub body: &'a Body,
    pub world: World,
    pub constants: Option<Constants>,
    playheads: Vec<Playhead>,
    stack: Vec<Entry>,
    /// The numbers of the state that this pass clears, each with where it does.
    cleared: Vec<(usize, Scalar)>,
}

impl<'a> Evaluation<'a> {
    /// The pose that the program leaves, on the body.
    pub fn run(plan: &'a Plan, pass: Pass, body: &'a Body) -> Result<Entry> {
        Self::run_with(plan, pass, body, None)
    }

    pub fn run_with(
        plan: &'a Plan,
        pass: Pass,
        body: &'a Body,
        constants: Option<Constants>,
    ) -> Result<Entry> {
        let playheads = plan.slots.iter().map(|slot| slot.playhead(pass)).collect();
        let mut evaluation = Self {
            plan,
            pass,
            body,
            world: state::world(),
            constants,
            playheads,
            stack: Vec::new(),
            cleared: Vec::new(),
        };
        for (index, &(operation, ref apply)) in plan.operations.iter().enumerate() {
            apply(&mut evaluation).map_err(|cause| Error::Program {
                index,
                operation,
                cause: Box::new(cause),
            })?;
        }
        let left = evaluation.stack.len();
        let outcome = match left {
            1 => evaluation.pop_fitted(),
            _ => Err(Error::invalid(format!(
                "it leaves {left} poses on the stack, not one; sample or blend until one is left"
            ))),
        };
        let (index, operation) = plan
            .operations
            .iter()
            .map(|(name, _)| *name)
            .enumerate()
            .next_back()
            .unwrap_or((0, "none"));
        outcome.map_err(|cause| Error::Program { index, operation, cause: Box::new(cause) })
    }

    pub fn push(&mut self, entry: Entry) {
        self.stack.push(entry);
    }

    pub fn pop(&mut self) -> Result<Entry> {
        self.stack
            .pop()
            .ok_or_else(|| Error::invalid("the stack has too few poses; sample one more before it"))
    }

    /// The top `count` poses, lowest first. If one has its body's lengths, they all get them.
    pub fn pop_many(&mut self, count: usize) -> Result<Vec<Entry>> {
        let mut entries = (0..count).map(|_| self.pop()).collect::<Result<Vec<_>>>()?;
        entries.reverse();
        let fitted = entries.iter().any(|entry| entry.pose.fitted);
        let level = |entry: Entry| Entry {
            pose: if fitted { entry.pose.fit(self.body) } else { entry.pose },
            source: None,
            ..entry
        };
        Ok(entries.into_iter().map(level).collect())
    }

    /// The pose under the top, and the top.
    pub fn pop_two(&mut self) -> Result<(Entry, Entry)> {
        let mut entries = self.pop_many(2)?;
        Ok((entries.remove(0), entries.remove(0)))
    }

    /// The top pose, which must be an ordinary one of the program's skeleton, on the body.
    pub fn pop_fitted(&mut self) -> Result<Entry> {
        let entry = self.pop()?;
        self.plan.skeleton.accept(&entry.pose.skeleton, || "the pose".to_owned())?;
        if entry.pose.additive.is_some() {
            return Err(Error::invalid(
                "the pose is additive; apply it to an ordinary one with `additive`",
            ));
        }
        Ok(Entry { pose: entry.pose.fit(self.body), source: None, ..entry })
    }

    /// What the top pose was retargeted from.
    pub fn top_source(&self) -> Option<(Pose, RetargetMap)> {
        self.stack.last()?.source.clone()
    }

    /// Replaces the top pose.
    pub fn change(&mut self, change: impl FnOnce(Pose) -> Result<Pose>) -> Result<()> {
        let entry = self.pop()?;
        self.push(Entry { pose: change(entry.pose)?, source: None, ..entry });
        Ok(())
    }

    /// Sets a number that the host writes to zero where `switch` is positive.
    pub fn clear_number(&mut self, index: usize, switch: Scalar) {
        self.cleared.push((index, switch));
        // The last save of a quad is the one that stays, so it must hold the earlier ones too.
        let mut quad = io::load(index / 4).split();
        for &(other, switch) in self.cleared.iter().filter(|(other, _)| other / 4 == index / 4) {
            quad[other % 4] = switch.if_positive(0.0.into(), quad[other % 4]);
        }
        io::save(index / 4, Value::join(quad));
    }

    pub fn voice(&self, slot: Slot) -> Result<Voice> {
        let playhead = *pick("slot", &self.playheads, slot.0)?;
        Ok(Voice { set: self.plan.slots[slot.0].set, playhead, mirrored: 0.0.into() })
    }

    /// A weight, which is zero where the host gave one that is not finite.
    pub fn weight(&self, weight: Weight) -> Result<Scalar> {
        let weight = match weight.0 {
            WeightSource::Constant(weight) => weight.into(),
            WeightSource::Parameter(parameter) => {
                state::number(*pick("parameter", &self.plan.parameters, parameter.0)?)
            }
            WeightSource::Slot(slot) => self.voice(slot)?.playhead.weight,
        };
        Ok(weight.finite_or_zero())
    }

    /// 1 where a weight is over 0.5, else 0.
    pub fn switch(&self, weight: Weight) -> Result<Scalar> {
        let (place, varying) = (
            self.plan.switches.iter().position(|&switch| weight == switch.into()),
            self.weight(weight)?.greater(0.5),
        );
        Ok(place
            .zip(self.constants)
            .map_or(varying, |(place, own)| ((own.switches >> place & 1) as f32).into()))
    }

    /// A weight from 0 to 1.
    pub fn share(&self, weight: Weight) -> Result<Scalar> {
        Ok(self.weight(weight)?.clamp(0.0, 1.0))
    }
}
