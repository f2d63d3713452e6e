//! The calls that play one-shots.

use super::{Character, Crowd};
use crate::error::pick;
use crate::{Clip, OneShot, OneShotSlot, Result};

const KIND: &str = "slot for one-shots";

impl Crowd {
    /// Plays a clip once, over whatever the character plays. A shot that is still playing in the slot
    /// fades out as this one fades in, and is never reported as done. If another is fading out
    /// already, this one waits up to 0.1 s for that.
    ///
    /// # Errors
    ///
    /// Fails if the clip or the mask is not the slot's, the speed is not positive, or the time is
    /// outside the clip.
    pub fn play_one_shot(
        &mut self,
        character: Character,
        slot: OneShotSlot,
        shot: OneShot,
    ) -> Result<()> {
        let (state, parts) = self.present_quads_mut(character)?;
        pick(KIND, &parts.one_shots, slot.0)?.request(state, shot)
    }

    /// Fades a character's one-shot out over `seconds`. It is not reported as done.
    pub fn stop_one_shot(
        &mut self,
        character: Character,
        slot: OneShotSlot,
        seconds: f32,
    ) -> Result<()> {
        let (state, parts) = self.present_quads_mut(character)?;
        pick(KIND, &parts.one_shots, slot.0).map(|slot| slot.stop(state, seconds))
    }

    /// The clip of a character's one-shot, until that is done or stopped.
    pub fn one_shot(&self, character: Character, slot: OneShotSlot) -> Result<Option<&Clip>> {
        Ok(pick(KIND, &self.parts().one_shots, slot.0)?.clip(self.quads(character)?))
    }
}
