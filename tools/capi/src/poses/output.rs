//! Writes a batch in a layout.

use super::handle::Poses;
use crate::arguments::{answer, array_mut, create, free, need, read};
use crate::crowd::frame::Buffer;
use crate::crowd::layout::Layout;
use crate::status::{Status, guard};
use throng::AlignedBuffer;

/// Gives the size of one pose's row in a layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_row_bytes(
    poses: Option<&Poses>,
    layout: *const Layout,
    bytes: Option<&mut usize>,
) -> Status {
    // SAFETY: the crate's contract.
    answer(bytes, || Ok(need(poses)?.batch.row_bytes(&unsafe { read(layout)?.get() }?)?))
}

/// Allocates zeros for a row of each pose, starting at a multiple of 64 bytes, and sets `buffer` to
/// them. They last until `owner` is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_new_buffer(
    poses: Option<&Poses>,
    layout: *const Layout,
    buffer: Option<&mut Buffer>,
    owner: Option<&mut *mut AlignedBuffer>,
) -> Status {
    create(owner, || {
        let (batch, buffer) = (&need(poses)?.batch, need(buffer)?);
        // SAFETY: the crate's contract.
        let layout = unsafe { read(layout)?.get() }?;
        let stride = batch.row_bytes(&layout)?;
        let mut floats = batch.new_buffer(&layout)?;
        let bytes = size_of_val::<[f32]>(&floats);
        *buffer = Buffer { memory: floats.as_mut_ptr().cast(), bytes, stride };
        Ok(floats)
    })
}

/// Frees the memory of a buffer from `throng_poses_new_buffer`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_aligned_buffer_free(owner: Option<Box<AlignedBuffer>>) {
    free(owner);
}

/// Writes a row for each pose, as a crowd does for a character at the origin. Dual quaternions are
/// refused, since a batch's scale is never known to be fixed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_write(
    poses: Option<&mut Poses>,
    layout: *const Layout,
    buffer: Option<&Buffer>,
) -> Status {
    guard(|| {
        let (poses, buffer) = (need(poses)?, need(buffer)?);
        // SAFETY: the crate's contract.
        let layout = unsafe { poses.descriptions.layout(&read(layout)?) }?;
        // SAFETY: the crate's contract.
        let bytes = unsafe { array_mut(buffer.memory.cast(), buffer.bytes) }?;
        Ok(poses.batch.write(layout, throng::Buffer::from_bytes(bytes).stride(buffer.stride))?)
    })
}
