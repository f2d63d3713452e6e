//! Adds the operations that play the clips which the host chooses: slots, layers and one-shots.

use super::ProgramBuilder;
use crate::operation::layer::LayerOperation;
use crate::operation::one_shot::OneShotOperation;
use crate::operation::slot::SlotState;
use crate::operation::{Entry, Evaluation, Playing};
use crate::pose::{Input, Pose, usable};
use crate::{ClipSet, Error, Layer, LayerSlot, Mask, OneShotSlot, Result, Slot};
use std::sync::Arc;

impl ProgramBuilder {
    /// Declares a slot in which each character may play any clip of a set. It starts empty, with
    /// weight 0.
    pub fn slot(&mut self, clips: &ClipSet) -> Slot {
        let declared = &mut self.parts.declared;
        let set = declared.clip_set(clips);
        declared.slots.push(SlotState::new(set, &mut declared.state));
        Slot(declared.slots.len() - 1)
    }

    /// Pushes a slot's pose, which its weight does not scale. Where the weight is zero the clip
    /// is not read, and the pose is the rest pose.
    pub fn sample(&mut self, slot: Slot) -> &mut Self {
        self.push("sample", move |evaluation| {
            let mut playing = evaluation.playing(slot)?;
            playing.playhead.weight = playing.playhead.weight.abs().greater(0.0);
            evaluation.push(evaluation.sample(playing));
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
            let playing = slots.iter().map(|&slot| evaluation.playing(slot));
            let entry = blend(evaluation, playing.collect::<Result<_>>()?)?;
            evaluation.push(entry);
            Ok(())
        })
    }

    /// Lays an overlay on the top pose, the locomotion, in root space: the locomotion's difference
    /// from a base pose is put on the overlay, and the result is blended with the locomotion.
    ///
    /// With [`crate::Crowd::set_layer`] each character may be given any setting that uses only the
    /// clips and chains of `settings`, of which there must be at least one. The chains of one
    /// setting may have no bone in common. Bones in no chain, and the root, keep the locomotion's.
    /// Of the overlays that have a chain on, the heaviest fires its events.
    pub fn layer(&mut self, settings: &[Layer]) -> LayerSlot {
        let index = self.parts.layers.len();
        match LayerOperation::new(settings, self.live_fades, &mut self.parts.declared) {
            Ok(layer) => {
                self.parts.layers.push(layer.clone());
                self.push("layer", move |evaluation| layer.record(evaluation, index == 0))
            }
            Err(cause) => self.refuse("layer", cause),
        };
        LayerSlot(index)
    }

    /// Lays one-shots on the top pose: with [`crate::Crowd::play_one_shot`] each character may play
    /// any clip of a set once, through any of up to 15 `masks`. Additive clips are applied.
    ///
    /// A shot fires its clip's events, and when it has played to its end, an event named
    /// `done_event`. A program has at most four such slots, and each plays one shot at a time.
    pub fn one_shots(&mut self, clips: &ClipSet, masks: &[Mask], done_event: &str) -> OneShotSlot {
        let (index, declared) = (self.parts.one_shots.len(), &mut self.parts.declared);
        match OneShotOperation::new(index, clips, masks, done_event, declared).map(Arc::new) {
            Ok(operation) => {
                self.parts.one_shots.push(operation.clone());
                self.push("one_shots", move |evaluation| operation.record(evaluation))
            }
            Err(cause) => self.refuse("one_shots", cause),
        };
        OneShotSlot(index)
    }
}

/// The blend of clips by their weights: in one pass over the tracks if they share a set, or else
/// pose by pose.
fn blend(evaluation: &Evaluation, mut clips: Vec<Playing>) -> Result<Entry> {
    let set = clips.first().ok_or_else(|| Error::invalid("it has no slot; give at least one"))?.set;
    // Nearly everyone uses two slots, so sorting by those would cost more than it saves.
    clips.iter().skip(2).for_each(|clip| evaluation.notice(clip.playhead.weight));
    if clips.iter().all(|clip| clip.set == set) {
        return Ok(evaluation.blend(set, clips.iter().map(|clip| clip.playhead).collect()));
    }
    let input = |&clip: &Playing| {
        let pose = evaluation.sample(clip).pose;
        let weight = usable(clip.playhead.weight);
        Input { bone_weights: vec![weight; pose.joints.len()], pose, weight }
    };
    let inputs = Vec::from_iter(clips.iter().map(input));
    let (pose, shares) = Pose::blend(&inputs, &inputs[0].pose.fallback())?;
    clips.iter_mut().zip(shares).for_each(|(clip, share)| clip.playhead.weight = share);
    Ok(Entry::new(pose, clips))
}
