//! The calls that set and read the state of one character's graphs.

use super::{Character, Crowd};
use crate::Result;
use crate::error::find;
use crate::graph::MachineOperation;
use crate::program::ProgramParts;

fn named<'a>(parts: &'a ProgramParts, name: &str) -> Result<&'a MachineOperation> {
    Ok(&parts.machines[find("machine", name, parts.machines.iter().map(|own| own.name.as_str()))?])
}

impl Crowd {
    /// The state of a machine that a character is in, or is fading into.
    ///
    /// # Errors
    ///
    /// Fails if the program has no machine of that name.
    pub fn state(&self, character: Character, machine: &str) -> Result<&str> {
        Ok(named(self.parts(), machine)?.state_name(self.quads(character)?))
    }

    /// Cuts to the start of a state, with no fade, no events and no root motion.
    ///
    /// # Errors
    ///
    /// Fails if there is no such machine or state.
    pub fn set_state(&mut self, character: Character, machine: &str, state: &str) -> Result<()> {
        let (quads, parts) = self.quads_mut(character)?;
        named(parts, machine)?.cut_to(quads, state)
    }

    /// Jumps every looping state that a character is in to a share of its cycle, so that a crowd
    /// does not move in step. It ends their fades, and gives no events and no root motion. The
    /// share wraps to 0 to 1, and reads as 0 if it is not finite.
    pub fn set_phase(&mut self, character: Character, share: f32) -> Result<()> {
        let share = Some(share.rem_euclid(1.0)).filter(|&share| share < 1.0).unwrap_or(0.0);
        let (quads, parts) = self.quads_mut(character)?;
        parts.machines.iter().for_each(|machine| machine.set_phase(quads, share));
        Ok(())
    }
}
