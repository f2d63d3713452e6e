//! Fills a batch from clips or from local transforms, and reads those back.

use super::handle::Poses;
use crate::arguments::{array, array_mut, need};
use crate::library::parts::Transform;
use crate::status::{Status, guard};
use throng::{Clip, ClipSet};

// Arrays of transforms are used in place, as those of the Rust API, which has the same fields.
const _: () = assert!(size_of::<Transform>() == size_of::<throng::Transform>());

/// What one pose is sampled from.
#[repr(C)]
pub struct ClipTime<'a> {
    /// A clip of the set.
    pub clip: Option<&'a Clip>,
    /// The time, which is clamped to the clip. One that is not finite reads as 0.
    pub seconds: f32,
}

/// Empties a list so that its memory can hold borrows of another lifetime. Collecting a vector's
/// own items into items of the same size reuses its memory.
fn recycle<'a>(mut list: Vec<(&Clip, f32)>) -> Vec<(&'a Clip, f32)> {
    list.clear();
    list.into_iter().map(|_| unreachable!("the list is empty")).collect()
}

/// Samples, for each pose, a clip of the set at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_sample(
    poses: Option<&mut Poses>,
    clips: Option<&ClipSet>,
    playing: *const ClipTime,
    count: usize,
) -> Status {
    guard(|| {
        let (poses, clips) = (need(poses)?, need(clips)?);
        // SAFETY: the crate's contract.
        let given = unsafe { array(playing, count) }?;
        let mut playing = std::mem::take(&mut poses.playing);
        playing.reserve(given.len());
        for item in given {
            playing.push((need(item.clip)?, item.seconds));
        }
        let sampled = poses.batch.sample(clips, &playing);
        poses.playing = recycle(playing);
        Ok(sampled?)
    })
}

/// Replaces one pose by a local transform for each bone, such as a ragdoll's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_set_local(
    poses: Option<&mut Poses>,
    pose: usize,
    bones: *const Transform,
    bone_count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract; both transforms are `repr(C)` with the same fields.
        let bones = unsafe { array(bones.cast::<throng::Transform>(), bone_count) }?;
        Ok(need(poses)?.batch.set_local(pose, bones)?)
    })
}

/// Reads one pose as a local transform for each bone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_local(
    poses: Option<&Poses>,
    pose: usize,
    bones: *mut Transform,
    bone_count: usize,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract; both transforms are `repr(C)` with the same fields.
        let bones = unsafe { array_mut(bones.cast::<throng::Transform>(), bone_count) }?;
        Ok(need(poses)?.batch.local(pose, bones)?)
    })
}
