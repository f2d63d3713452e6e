//! The calls that set and read the state of characters' graphs.

use super::{Character, Crowd};
use crate::error::pick;
use crate::graph::MachineOperation;
use crate::program::ProgramParts;
use crate::{MachineSlot, Result, State};

/// A state's machine, and the index of its name there.
fn resolve(parts: &ProgramParts, state: State) -> Result<(&MachineOperation, usize)> {
    let &(machine, name) = pick("state", &parts.states, state.0)?;
    Ok((&parts.machines[machine], name))
}

impl Crowd {
    /// The name of the state of a machine that a character is in, or is fading into.
    ///
    /// # Errors
    ///
    /// Fails if the program has no machine of that name.
    pub fn state(&self, character: Character, machine: &str) -> Result<&str> {
        self.program().state_name(self.current_state(character, self.program().machine(machine)?)?)
    }

    /// The state of a machine that a character is in, or is fading into. In a nested machine it is
    /// the innermost.
    pub fn current_state(&self, character: Character, machine: MachineSlot) -> Result<State> {
        let machine = pick("machine", &self.parts().machines, machine.0)?;
        Ok(State(machine.first_handle + machine.current(self.quads(character)?)))
    }

    /// As [`Crowd::current_state`], for each of [`Crowd::row_count`] rows. That of a free row means nothing.
    pub fn states(
        &self,
        machine: MachineSlot,
    ) -> Result<impl ExactSizeIterator<Item = State> + '_> {
        let machine = &**pick("machine", &self.parts().machines, machine.0)?;
        Ok(self.rows().map(|state| State(machine.first_handle + machine.current(state))))
    }

    /// Whether a character is in a state, or in any state of a nested machine, or is fading into it.
    pub fn is_in(&self, character: Character, state: State) -> Result<bool> {
        let (machine, name) = resolve(self.parts(), state)?;
        Ok(machine.names.states(name).contains(&machine.current(self.quads(character)?)))
    }

    /// As [`Crowd::cut_to`], by names.
    ///
    /// # Errors
    ///
    /// Fails if there is no such machine or state.
    pub fn set_state(&mut self, character: Character, machine: &str, state: &str) -> Result<()> {
        self.row(character)?;
        self.cut_to(character, self.program().state(self.program().machine(machine)?, state)?)
    }

    /// Cuts to the start of a state, with no fade, no events and no root motion. A nested machine
    /// starts in its first state.
    pub fn cut_to(&mut self, character: Character, state: State) -> Result<()> {
        let (quads, parts) = self.present_quads_mut(character)?;
        resolve(parts, state).map(|(machine, name)| machine.cut_to(quads, name))
    }

    /// The share, from 0 to 1, of its state's cycle or length that a character has played in a machine.
    pub fn phase(&self, character: Character, machine: MachineSlot) -> Result<f32> {
        Ok(pick("machine", &self.parts().machines, machine.0)?.phase(self.quads(character)?))
    }

    /// Jumps every looping state that a character is in to a share of its cycle, so that a crowd
    /// does not move in step. It ends their fades, and gives no events and no root motion. The
    /// share wraps to 0 to 1, and reads as 0 if it is not finite.
    pub fn set_phase(&mut self, character: Character, share: f32) -> Result<()> {
        let share = Some(share.rem_euclid(1.0)).filter(|&share| share < 1.0).unwrap_or(0.0);
        let (quads, parts) = self.present_quads_mut(character)?;
        parts.machines.iter().for_each(|machine| machine.set_phase(quads, share));
        Ok(())
    }
}
