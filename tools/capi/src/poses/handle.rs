//! Makes and describes a batch, and keeps a call from reading the batch that it changes.

use super::descriptions::Descriptions;
use crate::arguments::{Growing, create, ends_with, free, need, write};
use crate::crowd::builder::simd_of;
use crate::status::{Result, Status, guard, invalid};
use throng::{Archive, Clip};

/// The most poses that a batch may have, which is as many as a crowd's characters.
pub const MAX_POSES: usize = 16_777_216;

/// Local poses of one skeleton, which a host operates on without a program. A call changes the
/// batch that is its first argument, which cannot be an input too. Its `count` is the length of its
/// array that has an item for each pose. It fails, leaving the poses as they were, unless all
/// lengths and skeletons agree. An operation or a write allocates only the first time that a batch
/// makes it, and once more if a batch has since become additive or gained float tracks.
pub struct Poses {
    pub(super) batch: throng::Poses,
    pub(super) descriptions: Descriptions,
    /// Room for the arguments of sampling. It is empty between calls.
    pub(super) playing: Vec<(&'static Clip, f32)>,
    /// Room for the goals of IK and aiming.
    pub(super) goals: Vec<throng::Goal>,
}

/// The size and skeleton of a batch.
#[repr(C)]
pub struct PosesInfo {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// How many poses it has.
    pub poses: usize,
    /// How many bones its skeleton has.
    pub bones: usize,
    /// Its skeleton's fingerprint, as in `ThrongArchiveInfo`.
    pub fingerprint: u64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growing for PosesInfo {}
ends_with!(PosesInfo, fingerprint);

/// The batch that a call changes while it reads others. It arrives as a raw pointer, because a
/// mutable reference to it may exist only once it is known to be none of the inputs.
///
/// # Safety
///
/// `poses` is null or a live batch, which nothing but `inputs` refers to during `'a`.
pub(super) unsafe fn target<'a>(
    poses: *mut Poses,
    inputs: impl IntoIterator<Item = Option<&'a Poses>>,
) -> Result<&'a mut Poses> {
    if inputs.into_iter().flatten().any(|input| std::ptr::eq(input, poses)) {
        return Err(invalid(
            "a batch of poses is both the target and an input of one call; use a second batch",
        ));
    }
    // SAFETY: it is none of the inputs, and the caller vouches for the rest.
    need(unsafe { poses.as_mut() })
}

/// Makes a batch of `count` rest poses of an archive's skeleton.
#[unsafe(no_mangle)]
pub extern "C" fn throng_poses_new(
    archive: Option<&Archive>,
    count: usize,
    poses: Option<&mut *mut Poses>,
) -> Status {
    create(poses, || {
        if count > MAX_POSES {
            return Err(invalid(format!(
                "a batch cannot have {count} poses; use several of at most {MAX_POSES}"
            )));
        }
        Ok(Poses {
            batch: throng::Poses::new(&need(archive)?.skeleton(), count),
            descriptions: Descriptions::default(),
            playing: Vec::new(),
            goals: Vec::new(),
        })
    })
}

/// Frees a batch.
#[unsafe(no_mangle)]
pub extern "C" fn throng_poses_free(poses: Option<Box<Poses>>) {
    free(poses);
}

/// Chooses the vector instructions, by a `THRONG_SIMD_` constant. It fails if the CPU lacks them.
#[unsafe(no_mangle)]
pub extern "C" fn throng_poses_set_simd(poses: Option<&mut Poses>, simd: u32) -> Status {
    guard(|| {
        let (batch, simd) = (&mut need(poses)?.batch, simd_of(simd)?);
        // A batch is lost if `with_simd` fails, so an empty one tries it first.
        let empty = throng::Poses::new(batch.skeleton(), 0).with_simd(simd)?;
        *batch = std::mem::replace(batch, empty).with_simd(simd)?;
        Ok(())
    })
}

/// Describes a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_info(poses: Option<&Poses>, info: *mut PosesInfo) -> Status {
    guard(|| {
        let batch = &need(poses)?.batch;
        let found = PosesInfo {
            size: 0,
            poses: batch.len(),
            bones: batch.skeleton().bone_count(),
            fingerprint: batch.skeleton().fingerprint(),
        };
        // SAFETY: the crate's contract.
        unsafe { write(info, found) }
    })
}
