//! The calls that set one character's parameters.

use super::roster::flag;
use super::{Character, Crowd};
use crate::error::{check_size, pick};
use crate::operation::slot::{SlotSetting, SlotState};
use crate::state::{Host, POSITION, ROTATION, SIZE, STRIDE};
use crate::{
    BoneWeights, Clip, Error, Goal, GoalSlot, Layer, LayerSlot, Layout, Parameter, Placement,
    Result, Sliders, Slot,
};
use throng_kernels::Quad;

/// How a character plays a clip in a slot: from its start, at speed 1 and weight 1 unless changed.
#[derive(Clone, Copy, Debug)]
pub struct Play<'a> {
    clip: &'a Clip,
    looping: bool,
    time: f32,
    speed: f32,
    weight: f32,
}

impl<'a> Play<'a> {
    /// Time wraps around at either end.
    pub fn looping(clip: &'a Clip) -> Self {
        Self { clip, looping: true, time: 0.0, speed: 1.0, weight: 1.0 }
    }

    /// Time stops at either end.
    pub fn once(clip: &'a Clip) -> Self {
        Self { looping: false, ..Self::looping(clip) }
    }

    /// Starts this many seconds in.
    pub fn time(self, seconds: f32) -> Self {
        Self { time: seconds, ..self }
    }

    /// Seconds of the clip for each second of the crowd; negative plays backwards.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The slot's weight.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

impl Crowd {
    /// A character's state, and where a slot is in it.
    fn slot_mut(&mut self, character: Character, slot: Slot) -> Result<(&mut [Quad], &SlotState)> {
        let (state, parts) = self.present_quads_mut(character)?;
        Ok((state, pick("slot", &parts.declared.slots, slot.0)?))
    }

    /// Starts a clip in a slot.
    ///
    /// # Errors
    ///
    /// Fails if the clip is another skeleton's, or is not in the slot's clip set.
    pub fn play(&mut self, character: Character, slot: Slot, play: Play) -> Result<()> {
        let declared = &self.parts().declared;
        let place = declared.sets[pick("slot", &declared.slots, slot.0)?.set].place(play.clip)?;
        let (state, slot) = self.slot_mut(character, slot)?;
        *slot.setting.write(Host, state) = SlotSetting {
            speed: play.speed,
            clip: place as f32,
            duration: play.clip.duration(),
            looping: play.looping.into(),
            weight: play.weight,
        };
        slot.seek(state, play.time);
        Ok(())
    }

    /// Jumps to a time, with no events and no root motion. A time that is not finite reads as 0.
    pub fn seek(&mut self, character: Character, slot: Slot, seconds: f32) -> Result<()> {
        self.slot_mut(character, slot).map(|(state, slot)| slot.seek(state, seconds))
    }

    /// Changes a slot's speed.
    pub fn set_speed(&mut self, character: Character, slot: Slot, speed: f32) -> Result<()> {
        if self.slot_setting(character, slot)?.speed.to_bits() == speed.to_bits() {
            return Ok(());
        }
        self.slot_mut(character, slot)
            .map(|(state, slot)| slot.setting.write(Host, state).speed = speed)
    }

    /// Changes a slot's weight.
    pub fn set_weight(&mut self, character: Character, slot: Slot, weight: f32) -> Result<()> {
        if self.slot_setting(character, slot)?.weight.to_bits() == weight.to_bits() {
            return Ok(());
        }
        self.slot_mut(character, slot)
            .map(|(state, slot)| slot.setting.write(Host, state).weight = weight)
    }

    /// Changes a parameter.
    pub fn set_parameter(
        &mut self,
        character: Character,
        parameter: Parameter,
        value: f32,
    ) -> Result<()> {
        let (row, stride) = (self.row(character)?, self.shared.stride());
        let field = *pick("parameter", &self.parts().declared.parameters, parameter.0)?;
        self.wake_where(row..row + 1, |_, state| field.read(state).to_bits() != value.to_bits());
        *field.write(Host, &mut self.state[row * stride..]) = value;
        Ok(())
    }

    /// Changes a list of bone weights.
    ///
    /// # Errors
    ///
    /// Fails unless there are as many as were declared.
    pub fn set_bone_weights(
        &mut self,
        character: Character,
        list: BoneWeights,
        weights: &[f32],
    ) -> Result<()> {
        let (state, parts) = self.quads_mut(character)?;
        let numbers =
            pick("list of bone weights", &parts.declared.bone_weights, list.0)?.write(Host, state);
        check_size("the number of weights", weights.len(), numbers.len())?;
        numbers.copy_from_slice(weights);
        Ok(())
    }

    /// Fades a layer, over `seconds`, to a setting or to none. The fade may interrupt others.
    ///
    /// # Errors
    ///
    /// Fails if the setting has a clip or a chain that the layer was not built with, or two
    /// chains that share a bone.
    pub fn set_layer(
        &mut self,
        character: Character,
        layer: LayerSlot,
        setting: Option<&Layer>,
        seconds: f32,
    ) -> Result<()> {
        let (state, parts) = self.present_quads_mut(character)?;
        pick("layer", &parts.layers, layer.0)?.request(state, setting, seconds)
    }

    /// Changes one chain of the setting that a layer was last given, at once. A pack stores the
    /// feather of a chain as further chains, `NAME.1`, `NAME.2` and so on.
    ///
    /// # Errors
    ///
    /// Fails if that setting has no such chain.
    pub fn set_sliders(
        &mut self,
        character: Character,
        layer: LayerSlot,
        chain: &str,
        sliders: Sliders,
    ) -> Result<()> {
        let (state, parts) = self.present_quads_mut(character)?;
        pick("layer", &parts.layers, layer.0)?.set_sliders(state, chain, sliders)
    }

    /// Sets where a limb reaches or a chain aims, in world space.
    pub fn set_goal(&mut self, character: Character, slot: GoalSlot, goal: Goal) -> Result<()> {
        let (state, parts) = self.quads_mut(character)?;
        *pick("goal slot", &parts.goals, slot.0)?.goal.write(Host, state) = goal.0;
        Ok(())
    }

    /// Moves a character as if it had walked there: planted feet stay where they are.
    ///
    /// # Errors
    ///
    /// This and [`Crowd::teleport`] fail if a number is not finite.
    pub fn place(&mut self, character: Character, placement: Placement) -> Result<()> {
        let row = self.row(character)?;
        placement.check()?;
        self.prepare_move(row..row + 1);
        let (state, _) = self.quads_mut(character)?;
        *POSITION.reset(state) = placement.position;
        *ROTATION.reset(state) = placement.rotation_or_none();
        Ok(())
    }

    /// Moves a character in a jump, which frees its feet and shows in [`Crowd::jumped_rows`].
    pub fn teleport(&mut self, character: Character, placement: Placement) -> Result<()> {
        let row = self.row(character)?;
        placement.check()?;
        self.wake(row);
        self.place(character, placement)?;
        self.jump(character)
    }

    fn jump(&mut self, character: Character) -> Result<()> {
        self.roster.occupant_mut(character)?.set(flag::WILL_JUMP, true);
        let (state, parts) = self.quads_mut(character)?;
        parts.mover.iter().for_each(|mover| mover.state().jump(state));
        parts.feet.iter().for_each(|feet| feet.jump(state));
        Ok(())
    }

    /// Scales a whole character, and its travel. The size is 1 at first.
    ///
    /// # Errors
    ///
    /// Fails unless the size is positive and finite, or if an output is of dual quaternions.
    pub fn set_size(&mut self, character: Character, size: f32) -> Result<()> {
        if !(size.is_normal() && size > 0.0) {
            return Err(Error::invalid(format!(
                "a character cannot have size {size}; give a positive number"
            )));
        }
        if size != 1.0 && self.shared.settings.outputs.iter().any(Layout::refuses_scale) {
            return Err(Error::invalid(
                "a dual quaternion cannot hold a size; use a matrix format, or a body",
            ));
        }
        if self.size(character)? == size {
            return Ok(());
        }
        self.present_quads_mut(character).map(|(state, _)| *SIZE.write(Host, state) = size)
    }

    /// Gives a character one of [`crate::CrowdBuilder::bodies`], or with 0 the skeleton's own.
    ///
    /// # Errors
    ///
    /// Fails if the crowd has no such body.
    pub fn set_body(&mut self, character: Character, body: usize) -> Result<()> {
        let stride = pick("body", &self.shared.settings.bodies, body)?.stride();
        if usize::from(std::mem::replace(
            &mut self.roster.occupant_mut(character)?.body,
            body as u16,
        )) == body
        {
            return Ok(());
        }
        *STRIDE.write(Host, self.present_quads_mut(character)?.0) = stride;
        self.jump(character)
    }

    /// Gives a character a level of [`crate::CrowdBuilder::detail`], or with 0 every bone.
    ///
    /// # Errors
    ///
    /// Fails if the crowd has no such level.
    pub fn set_detail(&mut self, character: Character, level: usize) -> Result<()> {
        pick("level of detail", &self.shared.settings.details, level)?;
        self.roster.occupant_mut(character).map(|row| row.detail = level as u8)
    }

    /// Poses a character only once in this many frames; 0 reads as 1. Characters with the same
    /// interval take turns, so that frames cost the same. Time, events and root motion go on in
    /// every frame, unless it may lag: see [`Crowd::set_advance_interval`].
    pub fn set_interval(&mut self, character: Character, frames: u8) -> Result<()> {
        self.row(character).map(|row| self.roster.set_interval(row, frames))
    }

    /// Stops or resumes posing a character. Its time, events and root motion go on, unless it may lag.
    pub fn set_culled(&mut self, character: Character, culled: bool) -> Result<()> {
        self.roster.occupant_mut(character).map(|row| row.set(flag::CULLED, culled))
    }
}
