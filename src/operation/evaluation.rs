//! Runs a program's operations on symbolic poses, to record one of a frame's tapes.
//!
//! Every pass runs the same operations. The tape then keeps only the work that the pass's outputs
//! need: advancing time, for one, keeps root motion and drops every bone.

use super::handles::{Weight, WeightSource};
use super::{Declarations, Entry, Form, ParameterField, Playing, Slot};
use crate::error::pick;
use crate::pose::{Family, Playhead, Pose, World};
use crate::{Error, Result, RetargetMap, state};
use std::cell::Cell;
use std::ops::Range;
use throng_kernels::{MARKS, Scalar, Value, io};

/// One step of a program.
pub(crate) struct Operation {
    /// The builder's method that added it.
    pub name: &'static str,
    pub record: Box<RecordOperation>,
    /// Set if it lays the top pose on the one below.
    pub gate: Option<Need>,
    /// Whether posing changes its state, so that it must run even where nothing uses its pose.
    pub remembers: bool,
}

/// Positive where an operation needs the top pose. Elsewhere it leaves the one below as it is.
pub(crate) type Need = Box<dyn Fn(&Evaluation) -> Result<Scalar> + Send + Sync>;

/// The stack after an operation.
#[derive(Clone, Copy)]
pub(crate) struct StackShape {
    depth: usize,
    /// Whether the top pose has its body's lengths.
    fitted: bool,
    /// Whether it is not normalised, which a blend mends even at weight 0.
    is_sum: bool,
}

/// What the marks of the advance tape say of a character.
pub(crate) mod mark {
    /// Its step may have crossed an event.
    pub const EVENT: usize = 0;
    /// Time alone may make it leave its state, so its next step must not wait.
    pub const RESTLESS: usize = 1;
    /// It has events from a step that it took between frames. No tape gives this one.
    pub const HELD_EVENTS: usize = 2;
    /// The one-shot of the first slot is done. Those of the other slots follow.
    pub const DONE: usize = 3;
    /// It must search its motion database. The step takes this mark off again.
    pub const SEARCH: usize = 7;
}

type RecordOperation = dyn Fn(&mut Evaluation) -> Result<()> + Send + Sync;

/// Which tape is being recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Moves time on. Only this pass may change clocks, fades and ramps. The clips' root tracks are
    /// left unread unless `root_motion` is wanted, and [`mark::RESTLESS`] is given only if
    /// characters may `lag`.
    Advance { root_motion: bool, lag: bool },
    /// Marks characters by the work that their poses need, so that like ones share blocks.
    Sort,
    /// Shows a character's anchors to its partners, with or without their ranges.
    Publish { ranges: bool },
    /// Makes the final pose, for characters with or without contacts.
    Finish { matched: bool },
    /// Makes the final pose of any character between frames, perhaps for a second time.
    Read,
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
    /// Whether any pose of the host's has weight.
    pub host_posed: bool,
}

pub(crate) struct Evaluation<'a> {
    pub declared: &'a Declarations,
    pub pass: Pass,
    pub bodies: &'a Family,
    pub world: World,
    pub constants: Option<Constants>,
    playheads: Vec<Playhead>,
    stack: Vec<Entry>,
    /// The triggers that this pass clears, each as its number in the state and where it is cleared.
    cleared: Vec<(usize, Scalar)>,
    /// How many tests the sort has been given.
    noticed: Cell<usize>,
}

impl<'a> Evaluation<'a> {
    /// An evaluation with an empty stack.
    pub fn new(
        declared: &'a Declarations,
        pass: Pass,
        bodies: &'a Family,
        constants: Option<Constants>,
    ) -> Self {
        let playheads = declared.slots.iter().map(|slot| slot.playhead(pass.advances())).collect();
        Self {
            declared,
            pass,
            bodies,
            world: state::world(),
            constants,
            playheads,
            stack: Vec::new(),
            cleared: Vec::new(),
            noticed: Cell::new(0),
        }
    }

    /// Runs each operation plainly, and gives the stack after each.
    pub fn survey(mut self, operations: &[Operation]) -> Result<Vec<StackShape>> {
        let shape = |index: usize| {
            self.run_one(operations, index)?;
            let fitted = self.stack.last().is_some_and(|top| top.pose.fitted);
            let is_sum = self.stack.last().is_some_and(|top| top.is_sum);
            Ok(StackShape { depth: self.stack.len(), fitted, is_sum })
        };
        (0..operations.len()).map(shape).collect()
    }

    /// The pose that some operations leave, on the body. `shapes` is their survey.
    pub fn run(mut self, operations: &[Operation], shapes: &[StackShape]) -> Result<Entry> {
        self.run_range(operations, shapes, 0..operations.len())?;
        let outcome = match self.stack.len() {
            1 => self.pop_fitted(),
            left => Err(Error::invalid(format!(
                "it leaves {left} poses on the stack, not one; sample or blend until one is left"
            ))),
        };
        outcome.map_err(|cause| blame(operations, operations.len().saturating_sub(1), cause))
    }

    fn run_one(&mut self, operations: &[Operation], index: usize) -> Result<()> {
        (operations[index].record)(self).map_err(|cause| blame(operations, index, cause))
    }

    /// Puts each gated operation in a region, together with those that make its top pose. Time goes
    /// on whatever the weights are, so Advance has no such regions.
    fn run_range(
        &mut self,
        operations: &[Operation],
        shapes: &[StackShape],
        range: Range<usize>,
    ) -> Result<()> {
        let mut next = range.start;
        while next < range.end {
            let gated =
                gated_from(operations, shapes, next..range.end).filter(|_| !self.pass.advances());
            let Some((last, gate)) = gated else {
                self.run_one(operations, next)?;
                next += 1;
                continue;
            };
            let (mut entry, needed) = (self.pop()?, gate(self)?);
            if shapes[last].fitted {
                entry.pose = entry.pose.fit(self.bodies);
            }
            self.notice(needed);
            entry.pose.revise(needed, |pose| {
                self.push(Entry {
                    bone_weights: entry.bone_weights.take(),
                    ..Entry::new(pose, Vec::new())
                });
                self.run_range(operations, shapes, next..last)?;
                self.run_one(operations, last)?;
                let laid = self.pop()?;
                entry.bone_weights = laid.bone_weights;
                Ok(laid.pose)
            })?;
            self.push(Entry { source: None, ..entry });
            next = last + 1;
        }
        Ok(())
    }

    /// Has characters for whom `test` is positive posed together, so that other blocks skip the
    /// work that it stands for. The sort affects only speed, so tests may share a mark.
    pub fn notice(&self, test: Scalar) {
        if self.pass == Pass::Sort && !test.is_constant() {
            io::mark(self.noticed.replace(self.noticed.get() + 1) % MARKS, test);
        }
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

    pub fn wants_root_motion(&self) -> bool {
        matches!(self.pass, Pass::Advance { root_motion: true, .. })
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
            pose: if fitted { entry.pose.fit(self.bodies) } else { entry.pose },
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
        Ok(Entry { pose: entry.pose.fit(self.bodies), source: None, ..entry })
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
        if switch.is(0.0) {
            return;
        }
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

fn blame(operations: &[Operation], index: usize, cause: Error) -> Error {
    let operation = operations.get(index).map_or("none", |operation| operation.name);
    Error::Program { index, operation, cause: Box::new(cause) }
}

/// If the first operation of a range starts a pose that a gated one of the range then takes off the
/// stack, that one with its gate.
fn gated_from<'a>(
    operations: &'a [Operation],
    shapes: &[StackShape],
    range: Range<usize>,
) -> Option<(usize, &'a Need)> {
    let StackShape { depth: below, is_sum, .. } = shapes[range.start.checked_sub(1)?];
    let last = range.clone().find(|&index| shapes[index].depth <= below)?;
    let is_plain = !is_sum
        && last > range.start
        && (shapes[last - 1].depth, shapes[last].depth) == (below + 1, below)
        && !operations[range.start..last].iter().any(|operation| operation.remembers);
    Some((last, operations[last].gate.as_ref().filter(|_| is_plain)?))
}
