//! Runs a program's operations on symbolic poses, to record one of a frame's tapes.
//!
//! Every pass runs all the operations. The tape then keeps only the work that the pass's outputs
//! need: advancing time, for one, keeps root motion and drops every bone.

use super::handles::{Weight, WeightSource};
use super::{Declarations, Entry, Form, ParameterField, Playing, Slot};
use crate::error::pick;
use crate::pose::{Playhead, Pose, World};
use crate::{Body, Error, Result, RetargetMap, state};
use throng_kernels::{Scalar, Value, io};

/// One step of a program.
pub(crate) struct Operation {
    /// The builder's method that added it.
    pub name: &'static str,
    pub record: Box<RecordOperation>,
}

type RecordOperation = dyn Fn(&mut Evaluation) -> Result<()> + Send + Sync;

/// Which tape is being recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Moves time on. Only this pass may change clocks, fades and ramps. The clips' root tracks are
    /// left unread unless `root_motion` is wanted.
    Advance { root_motion: bool },
    /// Shows a character's anchors to its partners.
    Publish,
    /// Makes the final pose, for characters with or without contacts.
    Finish { matched: bool },
}

impl Pass {
    pub fn advances(self) -> bool {
        matches!(self, Self::Advance { .. })
    }
}

/// What the state of every character of a block agrees on.
#[derive(Clone, Copy)]
pub(crate) struct Constants {
    /// A bit for each of the program's switches.
    pub switches: usize,
    /// The form of the first layer, if that is steady.
    pub form: Option<Form>,
}

pub(crate) struct Evaluation<'a> {
    pub declared: &'a Declarations,
    pub pass: Pass,
    pub body: &'a Body,
    pub world: World,
    pub constants: Option<Constants>,
    playheads: Vec<Playhead>,
    stack: Vec<Entry>,
    /// The triggers that this pass clears, each as its number in the state and where it is cleared.
    cleared: Vec<(usize, Scalar)>,
}

impl<'a> Evaluation<'a> {
    /// An evaluation with an empty stack.
    pub fn new(
        declared: &'a Declarations,
        pass: Pass,
        body: &'a Body,
        constants: Option<Constants>,
    ) -> Self {
        let playheads = declared.slots.iter().map(|slot| slot.playhead(pass.advances())).collect();
        Self {
            declared,
            pass,
            body,
            world: state::world(),
            constants,
            playheads,
            stack: Vec::new(),
            cleared: Vec::new(),
        }
    }

    /// The pose that some operations leave, on the body.
    pub fn run(mut self, operations: &[Operation]) -> Result<Entry> {
        let blame = |index: usize, cause: Error| Error::Program {
            index,
            operation: operations.get(index).map_or("none", |operation| operation.name),
            cause: Box::new(cause),
        };
        for (index, operation) in operations.iter().enumerate() {
            (operation.record)(&mut self).map_err(|cause| blame(index, cause))?;
        }
        let outcome = match self.stack.len() {
            1 => self.pop_fitted(),
            left => Err(Error::invalid(format!(
                "it leaves {left} poses on the stack, not one; sample or blend until one is left"
            ))),
        };
        outcome.map_err(|cause| blame(operations.len().saturating_sub(1), cause))
    }

    /// The pose of one clip.
    pub fn sample(&self, playing: Playing) -> Entry {
        let clips = &self.declared.sets[playing.set];
        let mut pose = clips.sample(&playing.playhead);
        if self.wants_root_motion() {
            pose.motion = clips.root_motion(&playing.playhead);
        }
        Entry::new(pose, vec![playing])
    }

    /// The weighted blend of clips of one set.
    pub fn blend(&self, set: usize, mut playheads: Vec<Playhead>) -> Entry {
        let clips = &self.declared.sets[set];
        let mut pose = clips.blend(&mut playheads);
        if self.wants_root_motion() {
            pose.motion = clips.blended_root_motion(&playheads);
        }
        Entry::new(pose, playheads.into_iter().map(|own| Playing::new(set, own)).collect())
    }

    fn wants_root_motion(&self) -> bool {
        self.pass == Pass::Advance { root_motion: true }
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
        self.declared.skeleton.accept(&entry.pose.skeleton, || "the pose".to_owned())?;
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

    /// Sets a trigger to zero where `switch` is positive.
    pub fn clear_trigger(&mut self, trigger: ParameterField, switch: Scalar) {
        let index = trigger.first();
        self.cleared.push((index, switch));
        // The last save of a quad is the one that stays, so it must hold the earlier ones too.
        let mut quad = io::load(index / 4).split();
        for &(other, switch) in self.cleared.iter().filter(|(other, _)| other / 4 == index / 4) {
            quad[other % 4] = switch.if_positive(0.0.into(), quad[other % 4]);
        }
        io::save(index / 4, Value::join(quad));
    }

    /// What a slot plays.
    pub fn playing(&self, slot: Slot) -> Result<Playing> {
        let playhead = *pick("slot", &self.playheads, slot.0)?;
        Ok(Playing::new(self.declared.slots[slot.0].set, playhead))
    }

    /// A weight, which is zero where the host gave one that is not finite.
    pub fn weight(&self, weight: Weight) -> Result<Scalar> {
        let weight = match weight.0 {
            WeightSource::Constant(weight) => weight.into(),
            WeightSource::Parameter(parameter) => {
                pick("parameter", &self.declared.parameters, parameter.0)?.load()
            }
            WeightSource::Slot(slot) => self.playing(slot)?.playhead.weight,
        };
        Ok(weight.finite_or_zero())
    }

    /// 1 where a weight is over 0.5, else 0.
    pub fn switch(&self, weight: Weight) -> Result<Scalar> {
        let place = self.declared.switches.iter().position(|&switch| weight == switch.into());
        let varying = self.weight(weight)?.greater(0.5);
        Ok(place
            .zip(self.constants)
            .map_or(varying, |(place, own)| ((own.switches >> place & 1) as f32).into()))
    }

    /// A weight from 0 to 1.
    pub fn share(&self, weight: Weight) -> Result<Scalar> {
        Ok(self.weight(weight)?.clamp(0.0, 1.0))
    }
}
