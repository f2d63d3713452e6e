//! The calls that set and read a whole crowd at once, in the order of its rows.

use super::controls::{Goal, Placement};
use super::{Crowd, idle, idle_mut};
use crate::arguments::{array, array_mut, in_place, list, read_each};
use crate::program::{GoalSlot, Parameter, Slot};
use crate::status::{Failure, Result, Status, guard};

/// For arrays that the Rust API cannot take as they are, and which so go character by character.
fn check_count(crowd: &throng::Crowd, items: &str, count: usize) -> Result<()> {
    let rows = crowd.row_count();
    if count == rows {
        return Ok(());
    }
    let message = format!("the number of {items} is {count}; give one for each of the {rows} rows");
    Err(Failure(Status::WrongSize, message))
}

/// As `throng_crowd_place`, for each of the crowd's rows. Like every `_all` call, it ignores the
/// items of free rows, allocates nothing, and changes nothing unless `count` is the crowd's `rows`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_place_all(
    crowd: Option<&mut Crowd>,
    placements: *const Placement,
    count: usize,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.place_all(unsafe { array(placements, count) }?)?))
}

/// As `throng_crowd_set_parameter`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_parameter_all(
    crowd: Option<&mut Crowd>,
    parameter: Parameter,
    values: *const f32,
    count: usize,
) -> Status {
    let parameter = throng::Parameter::from_bits(parameter);
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.set_parameter_all(parameter, unsafe { array(values, count) }?)?))
}

/// As `throng_crowd_set_weight`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_weight_all(
    crowd: Option<&mut Crowd>,
    slot: Slot,
    weights: *const f32,
    count: usize,
) -> Status {
    let slot = throng::Slot::from_bits(slot);
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.set_weight_all(slot, unsafe { array(weights, count) }?)?))
}

/// As `throng_crowd_set_goal`, for each row. Start every goal with `THRONG_INIT`, also those of
/// free rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_goal_all(
    crowd: Option<&mut Crowd>,
    slot: GoalSlot,
    goals: *const Goal,
    count: usize,
) -> Status {
    let slot = throng::GoalSlot::from_bits(slot);
    guard(|| {
        let crowd = idle_mut(crowd)?;
        // SAFETY: the crate's contract.
        if let Some(goals) = unsafe { in_place(goals, count) }? {
            return Ok(crowd.set_goal_all(slot, goals)?);
        }
        // These are the goals of another release. All are checked before any is set.
        check_count(crowd, "goals", count)?;
        // SAFETY: the crate's contract.
        unsafe { read_each(goals, count, drop) }?;
        let (mut row, mut outcome) = (0, Ok(()));
        let set = |goal: Goal| {
            if let (Some(character), Ok(())) = (crowd.character(row), &outcome) {
                outcome = crowd.set_goal(character, slot, goal.into());
            }
            row += 1;
        };
        // SAFETY: the crate's contract.
        unsafe { read_each(goals, count, set) }?;
        Ok(outcome?)
    })
}

/// As `throng_crowd_set_detail`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_detail_all(
    crowd: Option<&mut Crowd>,
    levels: *const u8,
    count: usize,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.set_detail_all(unsafe { array(levels, count) }?)?))
}

/// As `throng_crowd_set_interval`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_interval_all(
    crowd: Option<&mut Crowd>,
    frames: *const u8,
    count: usize,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.set_interval_all(unsafe { array(frames, count) }?)?))
}

/// As `throng_crowd_set_advance_interval`, for each row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_advance_interval_all(
    crowd: Option<&mut Crowd>,
    frames: *const u8,
    count: usize,
) -> Status {
    // SAFETY: the crate's contract.
    guard(|| Ok(idle_mut(crowd)?.set_advance_interval_all(unsafe { array(frames, count) }?)?))
}

/// As `throng_crowd_set_culled`, for each row. Any byte but 0 counts as true.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_culled_all(
    crowd: Option<&mut Crowd>,
    culled: *const bool,
    count: usize,
) -> Status {
    guard(|| {
        let crowd = idle_mut(crowd)?;
        // SAFETY: the crate's contract. They are read as bytes, since a Rust `bool` must be 0 or 1.
        let bytes = unsafe { array(culled.cast::<u8>(), count) }?;
        if bytes.iter().fold(0, |bits, byte| bits | byte) <= 1 {
            // SAFETY: it is the same array, and each byte is 0 or 1.
            return Ok(crowd.set_culled_all(unsafe { array(culled, count) }?)?);
        }
        check_count(crowd, "flags", count)?;
        for (row, &byte) in bytes.iter().enumerate() {
            if let Some(character) = crowd.character(row) {
                crowd.set_culled(character, byte != 0)?;
            }
        }
        Ok(())
    })
}

/// Lists where the character of each row is. That of a free row means nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_placements(
    crowd: Option<&Crowd>,
    placements: *mut Placement,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let all = idle(crowd)?.placements().map(Placement::from);
        // SAFETY: the crate's contract.
        list(all, unsafe { array_mut(placements, capacity) }?, count)
    })
}
