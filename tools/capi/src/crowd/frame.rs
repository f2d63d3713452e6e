//! Runs frames, whole or job by job.

use super::ground::{Ground, HostGround};
use super::{Crowd, idle};
use crate::arguments::{Growing, answer, array, array_mut, ends_with, need, read};
use crate::status::{Result, Status, guard, invalid};
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// The most outputs that a crowd may have.
pub const MAX_OUTPUTS: usize = 8;

/// Memory with a row for each character, or in a packed layout for each that is due. Writing is
/// fastest if it starts at a multiple of 64 bytes and the stride is one too.
#[repr(C)]
pub struct Buffer {
    /// The first row.
    pub memory: *mut c_void,
    /// Its size in bytes.
    pub bytes: usize,
    /// The bytes from one row to the next, or 0 for the output's own row size.
    pub stride: usize,
}

/// The inputs and outputs of one frame.
#[repr(C)]
pub struct Frame {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// A buffer for each output, in order. They must not overlap.
    pub buffers: *const Buffer,
    /// How many there are.
    pub buffer_count: usize,
    /// The only rows to pose, or null for all. The others' time, events and root motion go on.
    pub visible_rows: *const u32,
    /// How many there are.
    pub visible_count: usize,
    /// The ground for planted feet, or null for one that is level with each character.
    pub ground: Ground,
    /// Passed to `ground`.
    pub ground_context: *mut c_void,
    /// The step, of either sign.
    pub seconds: f32,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: MaybeUninit<u32>,
}

// SAFETY: it starts with its size, and holds only numbers and pointers that may be null.
unsafe impl Growing for Frame {}
ends_with!(Frame, reserved);

fn check_buffers(buffers: &[Buffer]) -> Result<()> {
    if buffers.len() > MAX_OUTPUTS {
        return Err(invalid(format!("a frame cannot have {} buffers", buffers.len())));
    }
    let span =
        |buffer: &Buffer| buffer.memory.addr()..buffer.memory.addr().saturating_add(buffer.bytes);
    for (index, own) in buffers.iter().map(span).enumerate() {
        let mut earlier = buffers[..index].iter().map(span);
        if let Some(other) =
            earlier.position(|other| other.start.max(own.start) < other.end.min(own.end))
        {
            return Err(invalid(format!(
                "buffers {other} and {index} overlap; give each its own memory"
            )));
        }
    }
    Ok(())
}

/// # Safety
///
/// The crate's contract, which for the buffers and the ground lasts until the frame ends.
unsafe fn begin(crowd: &mut Crowd, frame: *const Frame) -> Result<()> {
    // SAFETY: the crate's contract.
    let frame = unsafe { read(frame) }?;
    // SAFETY: the crate's contract.
    let (given, visible) = unsafe {
        (array(frame.buffers, frame.buffer_count)?, array(frame.visible_rows, frame.visible_count)?)
    };
    check_buffers(given)?;
    let mut buffers = <[throng::Buffer; MAX_OUTPUTS]>::default();
    for (buffer, given) in buffers.iter_mut().zip(given) {
        // SAFETY: the buffers do not overlap, and the host leaves them alone during the frame.
        let bytes = unsafe { array_mut(given.memory.cast(), given.bytes) }?;
        *buffer = throng::Buffer::from_bytes(bytes).stride(given.stride);
    }
    crowd.begin_frame(HostGround(frame.ground, frame.ground_context), |crowd, ground| {
        let mut ready = crowd.frame(frame.seconds, buffers.into_iter().take(given.len()))?;
        if frame.ground.is_some() {
            ready = ready.ground(ground);
        }
        if !frame.visible_rows.is_null() {
            ready = ready.visible(visible.iter().map(|&row| row as usize));
        }
        Ok(ready)
    })
}

/// Gives how many characters the next frame poses, as things stand and without `visible_rows`. A
/// packed buffer must hold this many rows, also in a frame that has `visible_rows`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_due_count(
    crowd: Option<&Crowd>,
    count: Option<&mut usize>,
) -> Status {
    answer(count, || Ok(idle(crowd)?.due_count()))
}

/// Runs a whole frame, on the library's own threads unless the crowd was built with one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_update(
    crowd: Option<&mut Crowd>,
    frame: *const Frame,
) -> Status {
    guard(|| {
        let crowd = need(crowd)?;
        // SAFETY: the crate's contract; the frame ends within this call.
        unsafe { begin(crowd, frame) }.and_then(|()| crowd.run_frame())
    })
}

/// Opens a frame for the host's own threads. Until it ends, the buffers and the ground are in use,
/// and the crowd refuses every call but the three below.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_begin_frame(
    crowd: Option<&mut Crowd>,
    frame: *const Frame,
) -> Status {
    // SAFETY: the crate's contract, and the promise above.
    guard(|| unsafe { begin(need(crowd)?, frame) })
}

/// Begins each stage in turn, from 0 to under `throng_stage_count()`, once the jobs of the one
/// before have returned. Crowds whose characters are partners go through each stage together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_begin_stage(
    crowd: *mut Crowd,
    stage: usize,
    jobs: Option<&mut usize>,
) -> Status {
    // SAFETY: the crate's contract. The handle is only shared, since a job may be running on it.
    answer(jobs, || need(unsafe { crowd.as_ref() })?.begin_stage(stage))
}

/// Runs one job of the stage on the calling thread. Run each once, in any order, on any threads.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_run_job(crowd: Option<&Crowd>, job: usize) -> Status {
    guard(|| need(crowd)?.run_job(job))
}

/// Ends the frame, once its jobs have returned. If some never ran it fails, but ends it too.
/// While one is still running it fails, and the frame stays open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_end_frame(crowd: *mut Crowd) -> Status {
    // SAFETY: the crate's contract. The handle is only shared, since a job may be running on it.
    guard(|| need(unsafe { crowd.as_ref() })?.end_frame())
}

/// How many stages a frame has.
#[unsafe(no_mangle)]
pub extern "C" fn throng_stage_count() -> usize {
    throng::Stage::ALL.len()
}
