//! The calls that read what has been set for one character.

use super::roster::{Occupant, flag};
use super::{Character, Crowd};
use crate::error::pick;
use crate::operation::slot::SlotSetting;
use crate::state::{POSITION, ROTATION, SIZE};
use crate::{
    BoneWeights, Clip, Error, Goal, GoalSlot, LayerSlot, Parameter, Placement, Result, Sliders,
    Slot,
};
use throng_kernels::Quad;

#[inline]
pub(super) fn placement_in(state: &[Quad]) -> Placement {
    Placement { position: *POSITION.read(state), rotation: *ROTATION.read(state) }
}

impl Crowd {
    pub(super) fn slot_setting(&self, character: Character, slot: Slot) -> Result<&SlotSetting> {
        let state = self.quads(character)?;
        Ok(pick("slot", &self.parts().declared.slots, slot.0)?.setting.read(state))
    }

    fn occupant(&self, character: Character) -> Result<&Occupant> {
        Ok(&self.roster.occupants[self.row(character)?])
    }

    /// The clip that a slot plays, if any.
    pub fn clip(&self, character: Character, slot: Slot) -> Result<Option<&Clip>> {
        let (place, declared) = (self.slot_setting(character, slot)?.clip, &self.parts().declared);
        Ok(declared.sets[declared.slots[slot.0].set].numbered(place))
    }

    /// A slot's time in seconds, from 0 to its clip's duration.
    pub fn time(&self, character: Character, slot: Slot) -> Result<f32> {
        let state = self.quads(character)?;
        Ok(pick("slot", &self.parts().declared.slots, slot.0)?.time.read(state).time)
    }

    /// A slot's speed.
    pub fn speed(&self, character: Character, slot: Slot) -> Result<f32> {
        self.slot_setting(character, slot).map(|setting| setting.speed)
    }

    /// A slot's weight.
    pub fn weight(&self, character: Character, slot: Slot) -> Result<f32> {
        self.slot_setting(character, slot).map(|setting| setting.weight)
    }

    /// Whether a slot's time wraps around.
    pub fn is_looping(&self, character: Character, slot: Slot) -> Result<bool> {
        self.slot_setting(character, slot).map(|setting| setting.looping > 0.0)
    }

    /// A parameter's value. That of a trigger is 0 once its transition has been taken.
    pub fn parameter(&self, character: Character, parameter: Parameter) -> Result<f32> {
        let state = self.quads(character)?;
        Ok(*pick("parameter", &self.parts().declared.parameters, parameter.0)?.read(state))
    }

    /// A list of bone weights.
    pub fn bone_weights(&self, character: Character, list: BoneWeights) -> Result<&[f32]> {
        let state = self.quads(character)?;
        Ok(pick("list of bone weights", &self.parts().declared.bone_weights, list.0)?.read(state))
    }

    /// The overlay clip of the setting that a layer was last given, if it has one.
    pub fn layer_overlay(&self, character: Character, layer: LayerSlot) -> Result<Option<&Clip>> {
        Ok(pick("layer", &self.parts().layers, layer.0)?.overlay(self.quads(character)?))
    }

    /// One chain of the setting that a layer was last given.
    ///
    /// # Errors
    ///
    /// Fails if that setting has no such chain.
    pub fn sliders(&self, character: Character, layer: LayerSlot, chain: &str) -> Result<Sliders> {
        pick("layer", &self.parts().layers, layer.0)?.sliders(self.quads(character)?, chain)
    }

    /// Where a limb reaches or a chain aims.
    pub fn goal(&self, character: Character, slot: GoalSlot) -> Result<Goal> {
        let state = self.quads(character)?;
        Ok(Goal(*pick("goal slot", &self.parts().goals, slot.0)?.goal.read(state)))
    }

    /// The metres that were left between a limb's end and its goal when it was last posed.
    pub fn distance_left(&self, character: Character, slot: GoalSlot) -> Result<f32> {
        let state = self.quads(character)?;
        let field = pick("goal slot", &self.parts().goals, slot.0)?.distance_left;
        Ok(field.map_or(0.0, |field| *field.read(state)))
    }

    /// Where a character is.
    pub fn placement(&self, character: Character) -> Result<Placement> {
        self.quads(character).map(placement_in)
    }

    /// Whether the left and the right foot were locked to the ground when a character was last
    /// posed.
    ///
    /// # Errors
    ///
    /// Fails if the program does not plant feet.
    pub fn foot_contacts(&self, character: Character) -> Result<[bool; 2]> {
        let missing = || Error::invalid("the program plants no feet; add `plant_feet`");
        Ok(self.parts().feet.as_ref().ok_or_else(missing)?.locks(self.quads(character)?))
    }

    /// A character's size.
    pub fn size(&self, character: Character) -> Result<f32> {
        self.quads(character).map(|state| *SIZE.read(state))
    }

    /// The number of a character's body.
    pub fn body(&self, character: Character) -> Result<usize> {
        self.occupant(character).map(|row| row.body.into())
    }

    /// A character's level of detail.
    pub fn detail(&self, character: Character) -> Result<usize> {
        self.occupant(character).map(|row| row.detail.into())
    }

    /// In how many frames a character is posed once.
    pub fn interval(&self, character: Character) -> Result<u8> {
        self.occupant(character).map(|row| row.interval)
    }

    /// Whether a character is culled.
    pub fn is_culled(&self, character: Character) -> Result<bool> {
        self.occupant(character).map(|row| row.flags & flag::CULLED != 0)
    }
}
