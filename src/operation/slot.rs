//! Slots: their state, their clock, and the operations that sample them.

use super::evaluation::Entry;
use super::state::{self, ClipReference};
use super::{Pass, ProgramBuilder, Slot, Voice};
use crate::pose::{Input, Playhead, Pose, usable};
use crate::{ClipSet, Error};
use throng_kernels::{Scalar, Value, io};

/// The numbers of a slot's two quads.
pub(crate) const TIME: usize = 0;
/// What rounding has dropped from the time so far, so that a loop does not drift over hours.
pub(crate) const REMAINDER: usize = 1;
/// 1 while a clamped clip stays at an end that it has reached.
pub(crate) const RESTED: usize = 2;
pub(crate) const SPEED: usize = 3;
pub(crate) const CLIP: usize = 4;
pub(crate) const DURATION: usize = 5;
pub(crate) const LOOPING: usize = 6;
pub(crate) const WEIGHT: usize = 7;

pub(crate) struct SlotPlan {
    /// An index into the program's clip sets.
    pub set: usize,
    pub quad: usize,
}

/// A time that moves through a clip.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub time: Scalar,
    pub remainder: Scalar,
    pub rested: Scalar,
    pub duration: Scalar,
    /// 1 or 0.
    pub looping: Scalar,
}

impl Clock {
    /// A clock that wraps, for a time whose rounding need not be kept.
    pub fn looping(time: Scalar, duration: Scalar) -> Self {
        Self { time, remainder: 0.0.into(), rested: 0.0.into(), duration, looping: 1.0.into() }
    }

    /// The clock after a step of either sign, and the playhead that describes the step.
    pub fn advance(self, step: Scalar, clip: Scalar, weight: Scalar) -> (Self, Playhead) {
        let clock = Value::join([self.time, self.remainder, self.rested]);
        let [time, remainder, rested, loops, arrived] =
            clock.advance_clock(Value::join([self.duration, self.looping]), step).split();
        let playhead = Playhead {
            clip,
            weight,
            time,
            previous: self.time,
            loops,
            arrived,
            rested: self.rested,
        };
        (Self { time, remainder, rested, ..self }, playhead)
    }
}

impl SlotPlan {
    pub(super) fn playhead(&self, pass: Pass) -> Playhead {
        let ([time, remainder, rested, speed], [clip, duration, looping, weight]) =
            (io::load(self.quad).split(), io::load(self.quad + 1).split());
        if pass != Pass::Advance {
            return Playhead::at(clip, time, weight);
        }
        let (clock, playhead) = Clock { time, remainder, rested, duration, looping }.advance(
            state::seconds() * speed,
            clip,
            weight,
        );
        io::save(self.quad, Value::join([clock.time, clock.remainder, clock.rested, speed]));
        playhead
    }
}

impl ProgramBuilder {
    /// Declares a slot in which each character may play any clip of a set. It starts empty, with
    /// weight 0.
    pub fn slot(&mut self, clips: &ClipSet) -> Slot {
        let (set, quad) = (
            self.register(clips),
            self.plan.state.add_quads([[0.0, 0.0, 0.0, 1.0], [-1.0, 0.0, 0.0, 0.0]]),
        );
        let clock = Some((4 * quad + TIME, 4 * quad + DURATION));
        self.plan.state.clip_references.push(ClipReference { set, clip: 4 * quad + CLIP, clock });
        self.plan.slots.push(SlotPlan { set, quad });
        Slot(self.plan.slots.len() - 1)
    }

    /// Pushes a slot's pose, which its weight does not scale. Where the weight is zero the clip
    /// is not read, and the pose is the rest pose.
    pub fn sample(&mut self, slot: Slot) -> &mut Self {
        self.push("sample", move |evaluation| {
            let mut voice = evaluation.voice(slot)?;
            voice.playhead.weight = voice.playhead.weight.abs().greater(0.0);
            evaluation.push(Entry::new(
                evaluation.plan.sets[voice.set].sample(&voice.playhead),
                vec![voice],
            ));
            Ok(())
        })
    }

    /// Pushes the blend of any number of slots by their weights, which need not sum to one.
    ///
    /// Negative and NaN weights read as zero, and such a slot is not read. Where the weights sum
    /// to less than 0.1 the rest pose makes up the difference. This is fastest if the slots share
    /// one clip set.
    pub fn blend_slots(&mut self, slots: &[Slot]) -> &mut Self {
        let slots = slots.to_vec();
        self.push("blend_slots", move |evaluation| {
            let mut voices = slots
                .iter()
                .map(|&slot| evaluation.voice(slot))
                .collect::<Result<Vec<Voice>, _>>()?;
            let sets = &evaluation.plan.sets;
            let first = voices
                .first()
                .ok_or_else(|| Error::invalid("it has no slot; give at least one"))?
                .set;
            let mut playheads = Vec::from_iter(voices.iter().map(|voice| voice.playhead));
            let pose = if voices.iter().all(|voice| voice.set == first) {
                sets[first].blend(&mut playheads)
            } else {
                let input = |voice: &Voice| {
                    let (pose, weight) =
                        (sets[voice.set].sample(&voice.playhead), usable(voice.playhead.weight));
                    Input { bone_weights: vec![weight; pose.joints.len()], pose, weight }
                };
                let inputs = Vec::from_iter(voices.iter().map(input));
                let (pose, shares) = Pose::blend(&inputs, &inputs[0].pose.fallback())?;
                playheads
                    .iter_mut()
                    .zip(shares)
                    .for_each(|(playhead, share)| playhead.weight = share);
                pose
            };
            voices
                .iter_mut()
                .zip(playheads)
                .for_each(|(voice, playhead)| voice.playhead = playhead);
            evaluation.push(Entry::new(pose, voices));
            Ok(())
        })
    }
}
