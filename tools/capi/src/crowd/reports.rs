//! What the last frame did: its events, its root motion and its rows.

use super::{Crowd, idle};
use crate::arguments::{Text, answer, array_mut, list, nth};
use crate::status::{Status, guard};

/// An event that a character's clip has passed.
#[repr(C)]
pub struct Event {
    /// The character's row.
    pub row: u32,
    /// An index for `throng_crowd_event_name`.
    pub name_index: u32,
}

/// One frame's root motion, in the character's frame before the step.
#[repr(C)]
pub struct Step {
    /// Metres to its left.
    pub x: f32,
    /// Metres ahead.
    pub z: f32,
    /// Radians, from +Z towards +X.
    pub yaw: f32,
}

/// Lists the last frame's events: by row, then by blend, then in playing order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_events(
    crowd: Option<&Crowd>,
    events: *mut Event,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    let plain = |event: &throng::Event| Event {
        row: event.row() as u32,
        name_index: event.name_index() as u32,
    };
    guard(|| {
        let fired = idle(crowd)?.events().iter().map(plain);
        // SAFETY: the crate's contract.
        list(fired, unsafe { array_mut(events, capacity) }?, count)
    })
}

/// Gives the name of an event, which lasts until the crowd is rebound or freed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_event_name(
    crowd: Option<&Crowd>,
    index: usize,
    name: Option<&mut Text>,
) -> Status {
    answer(name, || {
        Ok(nth("event name", idle(crowd)?.event_names().iter(), index)?.as_str().into())
    })
}

/// Lists the last frame's step for each row. It is empty unless the crowd has root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_root_motion(
    crowd: Option<&Crowd>,
    steps: *mut Step,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let all = idle(crowd)?.root_motion().iter().map(|&[x, z, yaw, _]| Step { x, z, yaw });
        // SAFETY: the crate's contract.
        list(all, unsafe { array_mut(steps, capacity) }?, count)
    })
}

/// Lists the rows that the last frame wrote. It left all others untouched, but in an output that is
/// written in every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_written_rows(
    crowd: Option<&Crowd>,
    rows: *mut u32,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let written = idle(crowd)?.written_rows().map(|row| row as u32);
        // SAFETY: the crate's contract.
        list(written, unsafe { array_mut(rows, capacity) }?, count)
    })
}

/// Lists, for each row that the last frame wrote to its packed outputs, the row of the crowd that it
/// is for. Unlike the written rows, they stay as they are when characters are removed or moved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_packed_rows(
    crowd: Option<&Crowd>,
    rows: *mut u32,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let packed = idle(crowd)?.packed_rows().iter().copied();
        // SAFETY: the crate's contract.
        list(packed, unsafe { array_mut(rows, capacity) }?, count)
    })
}

/// Lists the written rows whose earlier contents are no guide to motion, as after a teleport.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_jumped_rows(
    crowd: Option<&Crowd>,
    rows: *mut u32,
    capacity: usize,
    count: Option<&mut usize>,
) -> Status {
    guard(|| {
        let jumped = idle(crowd)?.jumped_rows().map(|row| row as u32);
        // SAFETY: the crate's contract.
        list(jumped, unsafe { array_mut(rows, capacity) }?, count)
    })
}
