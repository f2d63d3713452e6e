//! The calls that set and read the state of one character's graphs.

use super::MachinePlan;
use super::voices::{ENTRANCE, UNSYNCED};
use crate::error::find;
use crate::program::Plan;
use crate::{Character, Crowd, Result};

fn named<'a>(plan: &'a Plan, name: &str) -> Result<&'a MachinePlan> {
    Ok(&plan.machines[find("machine", name, plan.machines.iter().map(|own| own.name.as_str()))?])
}

impl Crowd {
    /// The state of a machine that a character is in, or is fading into.
    ///
    /// # Errors
    ///
    /// Fails if the program has no machine of that name.
    pub fn state(&self, character: Character, machine: &str) -> Result<&str> {
        let machine = named(self.plan(), machine)?;
        let voice = &self.quads(character)?.as_flattened()[machine.stack.newest()];
        let entrance = machine.entrances.get(voice[ENTRANCE] as usize);
        Ok(&machine.states[entrance.map_or(0, |entrance| entrance.state as usize)].name)
    }

    /// Cuts to the start of a state, with no fade, no events and no root motion.
    ///
    /// # Errors
    ///
    /// Fails if there is no such machine or state.
    pub fn set_state(&mut self, character: Character, machine: &str, state: &str) -> Result<()> {
        let (quads, plan) = self.quads_mut(character)?;
        let machine = named(plan, machine)?;
        let state = find("state", state, machine.states.iter().map(|own| own.name.as_str()))?;
        machine.stack.cut_to(quads, state, machine.entrances[state].start);
        Ok(())
    }

    /// Jumps every looping state that a character is in to a share of its cycle, so that a crowd
    /// does not move in step. It ends their fades, and gives no events and no root motion. The
    /// share wraps to 0 to 1, and reads as 0 if it is not finite.
    pub fn set_phase(&mut self, character: Character, share: f32) -> Result<()> {
        let share = Some(share.rem_euclid(1.0)).filter(|&share| share < 1.0).unwrap_or(0.0);
        let (quads, plan) = self.quads_mut(character)?;
        for MachinePlan { stack, entrances, .. } in plan.machines.iter().map(|own| &**own) {
            let row = quads.as_flattened()[stack.newest()][ENTRANCE] as usize;
            if let Some(entrance) = entrances.get(row).filter(|entrance| entrance.looping > 0.0) {
                let phase = (entrance.start + share * entrance.segments) % entrance.segments;
                stack.cut_to(quads, row, phase);
                let voice = &mut quads.as_flattened_mut()[stack.newest()];
                voice.iter_mut().skip(UNSYNCED).for_each(|phase| *phase = share);
            }
        }
        Ok(())
    }
}
