//! The calls that read what has been set for one character.

use super::controls::{Goal, Placement};
use super::{Character, Crowd, idle, query};
use crate::arguments::{Name, answer, array_mut, lend, list, write};
use crate::library::parts::Sliders;
use crate::program::{BoneWeights, GoalSlot, LayerSlot, Parameter, Slot};
use crate::status::{Status, guard};
use throng::Clip;

/// Gives the clip that a slot plays, or null. It is the crowd's: do not free it, or use it once the
/// crowd is rebound or freed. `throng_clip_is_same` compares it with your own.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_clip(
    crowd: Option<&Crowd>,
    character: Character,
    slot: Slot,
    clip: Option<&mut *const Clip>,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    query(crowd, character, clip, |crowd, character| crowd.clip(character, slot).map(lend))
}

/// Gives a slot's time, from 0 to its clip's duration.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_time(
    crowd: Option<&Crowd>,
    character: Character,
    slot: Slot,
    seconds: Option<&mut f32>,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    query(crowd, character, seconds, |crowd, character| crowd.time(character, slot))
}

/// Gives a slot's speed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_speed(
    crowd: Option<&Crowd>,
    character: Character,
    slot: Slot,
    speed: Option<&mut f32>,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    query(crowd, character, speed, |crowd, character| crowd.speed(character, slot))
}

/// Gives a slot's weight.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_weight(
    crowd: Option<&Crowd>,
    character: Character,
    slot: Slot,
    weight: Option<&mut f32>,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    query(crowd, character, weight, |crowd, character| crowd.weight(character, slot))
}

/// Gives whether a slot's time wraps around.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_is_looping(
    crowd: Option<&Crowd>,
    character: Character,
    slot: Slot,
    looping: Option<&mut bool>,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    query(crowd, character, looping, |crowd, character| crowd.is_looping(character, slot))
}

/// Gives a parameter's value. That of a trigger is 0 once its transition has been taken.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_parameter(
    crowd: Option<&Crowd>,
    character: Character,
    parameter: Parameter,
    value: Option<&mut f32>,
) -> Status {
    let parameter = throng::Parameter::from_bits(parameter);
    query(crowd, character, value, |crowd, character| crowd.parameter(character, parameter))
}

/// Lists a character's values of a list of bone weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_bone_weights(
    crowd: Option<&Crowd>,
    character: Character,
    which: BoneWeights,
    weights: *mut f32,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    let which = throng::BoneWeights::from_bits(which);
    guard(|| {
        let own = idle(crowd)?.bone_weights(throng::Character::from_bits(character), which)?;
        // SAFETY: the crate's contract.
        list(own.iter().copied(), unsafe { array_mut(weights, capacity) }?, count)
    })
}

/// Gives the overlay of the setting that a layer was last given, or null. It is the crowd's, as in
/// `throng_crowd_clip`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_layer_overlay(
    crowd: Option<&Crowd>,
    character: Character,
    layer: LayerSlot,
    clip: Option<&mut *const Clip>,
) -> Status {
    let layer = throng::LayerSlot::from_bits(layer);
    query(crowd, character, clip, |crowd, character| {
        crowd.layer_overlay(character, layer).map(lend)
    })
}

/// Gives one chain of the setting that a layer was last given.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_sliders(
    crowd: Option<&Crowd>,
    character: Character,
    layer: LayerSlot,
    chain: Name,
    sliders: Option<&mut Sliders>,
) -> Status {
    let character = throng::Character::from_bits(character);
    let layer = throng::LayerSlot::from_bits(layer);
    answer(sliders, || Ok(idle(crowd)?.sliders(character, layer, chain.text()?)?.into()))
}

/// Gives where a limb reaches or a chain aims. Start `goal` with `THRONG_INIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_goal(
    crowd: Option<&Crowd>,
    character: Character,
    slot: GoalSlot,
    goal: *mut Goal,
) -> Status {
    let slot = throng::GoalSlot::from_bits(slot);
    guard(|| {
        let own = idle(crowd)?.goal(throng::Character::from_bits(character), slot)?;
        // SAFETY: the crate's contract.
        unsafe { write(goal, own.into()) }
    })
}

/// Gives the metres that were left between a limb's end and its goal when it was last posed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_distance_left(
    crowd: Option<&Crowd>,
    character: Character,
    slot: GoalSlot,
    metres: Option<&mut f32>,
) -> Status {
    let slot = throng::GoalSlot::from_bits(slot);
    query(crowd, character, metres, |crowd, character| crowd.distance_left(character, slot))
}

/// Gives where a character is.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_placement(
    crowd: Option<&Crowd>,
    character: Character,
    placement: Option<&mut Placement>,
) -> Status {
    query(crowd, character, placement, |crowd, character| Ok(crowd.placement(character)?.into()))
}

/// Gives a character's size.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_size(
    crowd: Option<&Crowd>,
    character: Character,
    size: Option<&mut f32>,
) -> Status {
    query(crowd, character, size, throng::Crowd::size)
}

/// Gives the number of a character's body.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_body(
    crowd: Option<&Crowd>,
    character: Character,
    body: Option<&mut usize>,
) -> Status {
    query(crowd, character, body, throng::Crowd::body)
}

/// Gives a character's level of detail.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_detail(
    crowd: Option<&Crowd>,
    character: Character,
    level: Option<&mut usize>,
) -> Status {
    query(crowd, character, level, throng::Crowd::detail)
}

/// Gives in how many frames a character is posed once.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_interval(
    crowd: Option<&Crowd>,
    character: Character,
    frames: Option<&mut u8>,
) -> Status {
    query(crowd, character, frames, throng::Crowd::interval)
}

/// Gives what `throng_crowd_set_advance_interval` has set; 1 if the crowd's characters do not lag.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_advance_interval(
    crowd: Option<&Crowd>,
    character: Character,
    frames: Option<&mut u8>,
) -> Status {
    query(crowd, character, frames, throng::Crowd::advance_interval)
}

/// Gives whether a character is culled.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_is_culled(
    crowd: Option<&Crowd>,
    character: Character,
    culled: Option<&mut bool>,
) -> Status {
    query(crowd, character, culled, throng::Crowd::is_culled)
}
