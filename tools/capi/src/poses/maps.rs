//! Retargets and mirrors a batch by an archive's maps.

use super::handle::{Poses, target};
use crate::arguments::{Name, array, need};
use crate::program::{mirror_map, retarget_map};
use crate::status::{Status, guard};
use throng::Archive;

/// Replaces the poses by `source`'s, carried onto this batch's skeleton by an archive's map of a
/// name, or with null its first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_retarget(
    poses: *mut Poses,
    source: Option<&Poses>,
    archive: Option<&Archive>,
    map: Name,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let poses = unsafe { target(poses, [source]) }?;
        Ok(poses.batch.retarget(&need(source)?.batch, &retarget_map(archive, map)?)?)
    })
}

/// Mirrors each pose whose switch is on, by an archive's map of a name, or with null its first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_mirror(
    poses: Option<&mut Poses>,
    archive: Option<&Archive>,
    map: Name,
    switches: *const bool,
    count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let switches = unsafe { array(switches, count) }?;
        Ok(need(poses)?.batch.mirror(&mirror_map(archive, map)?, switches)?)
    })
}
