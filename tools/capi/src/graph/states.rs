//! Finds a program's states, and sets and reads those of characters.

use crate::arguments::{Name, Text, answer, array_mut, list, need};
use crate::crowd::{Character, Crowd, control, idle, query};
use crate::program::{MachineSlot, State};
use crate::status::{Result, Status, guard};
use throng::Program;

/// Finds the state machine of a name.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_find_machine(
    program: Option<&Program>,
    name: Name,
    machine: Option<&mut MachineSlot>,
) -> Status {
    answer(machine, || Ok(need(program)?.machine(name.text()?)?.to_bits()))
}

/// Finds a machine's state of a name. That of a nested machine's state is `outer/inner`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_find_state(
    program: Option<&Program>,
    machine: MachineSlot,
    name: Name,
    state: Option<&mut State>,
) -> Status {
    let machine = throng::MachineSlot::from_bits(machine);
    answer(state, || Ok(need(program)?.state(machine, name.text()?)?.to_bits()))
}

/// Gives the name of a state.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_state_name(
    program: Option<&Program>,
    state: State,
    name: Option<&mut Text>,
) -> Status {
    answer(name, || Ok(need(program)?.state_name(throng::State::from_bits(state))?.into()))
}

/// Gives the state of a machine that a character is in, or is fading into. The text lasts until
/// the crowd is rebound or freed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_state(
    crowd: Option<&Crowd>,
    character: Character,
    machine: Name,
    state: Option<&mut Text>,
) -> Status {
    answer(state, || {
        Ok(idle(crowd)?.state(throng::Character::from_bits(character), machine.text()?)?.into())
    })
}

/// As `throng_crowd_state`, by handles. In a nested machine it gives the innermost state.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_current_state(
    crowd: Option<&Crowd>,
    character: Character,
    machine: MachineSlot,
    state: Option<&mut State>,
) -> Status {
    let machine = throng::MachineSlot::from_bits(machine);
    query(crowd, character, state, |crowd, character| {
        Ok(crowd.current_state(character, machine)?.to_bits())
    })
}

/// Gives the share, from 0 to 1, of its state's cycle or length that a character has played.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_phase(
    crowd: Option<&Crowd>,
    character: Character,
    machine: MachineSlot,
    share: Option<&mut f32>,
) -> Status {
    let machine = throng::MachineSlot::from_bits(machine);
    query(crowd, character, share, |crowd, character| crowd.phase(character, machine))
}

/// Lists the current state of each row. That of a free row means nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_states(
    crowd: Option<&Crowd>,
    machine: MachineSlot,
    states: *mut State,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let all = idle(crowd)?.states(throng::MachineSlot::from_bits(machine))?;
        // SAFETY: the crate's contract.
        list(all.map(throng::State::to_bits), unsafe { array_mut(states, capacity) }?, count)
    })
}

/// Gives whether a character is in a state, or in any state of a nested machine, or is fading
/// into it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_is_in(
    crowd: Option<&Crowd>,
    character: Character,
    state: State,
    is_in: Option<&mut bool>,
) -> Status {
    let state = throng::State::from_bits(state);
    query(crowd, character, is_in, |crowd, character| crowd.is_in(character, state))
}

/// Cuts to the start of a state, with no fade, no events and no root motion.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_state(
    crowd: Option<&mut Crowd>,
    character: Character,
    machine: Name,
    state: Name,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        Ok(crowd.set_state(character, machine.text()?, state.text()?)?)
    })
}

/// As `throng_crowd_set_state`, by a handle. A nested machine starts in its first state.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_cut_to(
    crowd: Option<&mut Crowd>,
    character: Character,
    state: State,
) -> Status {
    let state = throng::State::from_bits(state);
    control(crowd, character, |crowd, character| crowd.cut_to(character, state))
}

/// Jumps a character's looping states to a share of their cycle, so that a crowd is not in step.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_phase(
    crowd: Option<&mut Crowd>,
    character: Character,
    share: f32,
) -> Status {
    control(crowd, character, |crowd, character| crowd.set_phase(character, share))
}
