//! Reads one character's pose out of a crowd, and puts the host's in.

use super::ground::{Ground, HostGround};
use super::{Character, Crowd, control, query};
use crate::arguments::{Growing, answer, array, array_mut, ends_with, handles, need, read};
use crate::library::parts::Transform;
use crate::program::HostPoseSlot;
use crate::status::{Result, Status};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use throng::{Mask, ProgramBuilder};

/// A pose of the host's, such as a ragdoll's.
#[repr(C)]
pub struct HostPose<'a> {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// A transform for each bone, as `throng_crowd_local_pose` gives them, or for each of
    /// `world_bones`. Scales are not read, and stay as animated.
    pub bones: *const Transform,
    /// How many there are.
    pub bone_count: usize,
    /// Null, or the indices of the bones that the transforms are of. Those are then in world space, as
    /// `throng_crowd_world_pose` gives them, and other bones stay as animated against their parents.
    /// If a humanoid's hips are among them, they are raised in a blend to keep its limbs out of the floor.
    pub world_bones: *const usize,
    /// One of the slot's masks, which multiplies the weight; or null for the whole body.
    pub mask: Option<&'a Mask>,
    /// From the animated pose (0) to this one (1).
    pub weight: f32,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: MaybeUninit<u32>,
}

// SAFETY: it starts with its size, and holds only numbers and pointers that may be null.
unsafe impl Growing for HostPose<'_> {}
ends_with!(HostPose<'static>, reserved);

/// Blends a pose of the host's into the top one, for characters that have been given one. Each may
/// use any of up to 15 masks. Add it after the feet are planted, so that they let go too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_program_host_pose(
    builder: Option<&mut ProgramBuilder>,
    masks: *const Option<&Mask>,
    mask_count: usize,
    slot: Option<&mut HostPoseSlot>,
) -> Status {
    // SAFETY: the crate's contract.
    answer(slot, || Ok(need(builder)?.host_pose(&unsafe { handles(masks, mask_count) }?).to_bits()))
}

/// Blends a pose into a character's from now on, or with null no longer. The pose is copied. It
/// fails if the room that `throng_crowd_builder_set_host_poses` gave is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_host_pose(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: HostPoseSlot,
    pose: *const HostPose,
) -> Status {
    let slot = throng::HostPoseSlot::from_bits(slot);
    control(crowd, character, |crowd, character| -> Result<()> {
        if pose.is_null() {
            return Ok(crowd.set_host_pose(character, slot, None)?);
        }
        // SAFETY: the crate's contract.
        let given = unsafe { read(pose) }?;
        // SAFETY: the crate's contract; both transforms are `repr(C)` with the same fields.
        let bones = unsafe { array(given.bones.cast::<throng::Transform>(), given.bone_count) }?;
        let pose = if given.world_bones.is_null() {
            throng::HostPose::local(bones)
        } else {
            // SAFETY: the crate's contract.
            throng::HostPose::world(unsafe { array(given.world_bones, given.bone_count) }?, bones)
        };
        let pose = pose.weight(given.weight);
        let pose = given.mask.into_iter().fold(pose, throng::HostPose::mask);
        Ok(crowd.set_host_pose(character, slot, Some(pose))?)
    })
}

/// Gives the weight of a character's pose of the host's, or -1 if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_host_pose_weight(
    crowd: Option<&Crowd>,
    character: Character,
    slot: HostPoseSlot,
    weight: Option<&mut f32>,
) -> Status {
    let slot = throng::HostPoseSlot::from_bits(slot);
    query(crowd, character, weight, |crowd, character| {
        Ok(crowd.host_pose_weight(character, slot)?.unwrap_or(-1.0))
    })
}

/// Works out a character's final pose as it is now, with every bone, also if it is culled. It gives
/// each bone's local transform, with the lengths of its body and without its size. `ground`, which
/// may be null, is as in a frame. It changes nothing that a frame would show, and costs about as
/// much as posing a whole block of characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_local_pose(
    crowd: Option<&mut Crowd>,
    character: Character,
    ground: Ground,
    ground_context: *mut c_void,
    bones: *mut Transform,
    bone_count: usize,
) -> Status {
    let ground = HostGround(ground, ground_context);
    // SAFETY: the crate's contract.
    unsafe { read_pose(throng::Crowd::local_pose, crowd, character, ground, bones, bone_count) }
}

/// As `throng_crowd_local_pose`, in model space, which includes the character's size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_model_pose(
    crowd: Option<&mut Crowd>,
    character: Character,
    ground: Ground,
    ground_context: *mut c_void,
    bones: *mut Transform,
    bone_count: usize,
) -> Status {
    let ground = HostGround(ground, ground_context);
    // SAFETY: the crate's contract.
    unsafe { read_pose(throng::Crowd::model_pose, crowd, character, ground, bones, bone_count) }
}

/// As `throng_crowd_model_pose`, in world space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_world_pose(
    crowd: Option<&mut Crowd>,
    character: Character,
    ground: Ground,
    ground_context: *mut c_void,
    bones: *mut Transform,
    bone_count: usize,
) -> Status {
    let ground = HostGround(ground, ground_context);
    // SAFETY: the crate's contract.
    unsafe { read_pose(throng::Crowd::world_pose, crowd, character, ground, bones, bone_count) }
}

/// One of the library's calls that read a pose.
type PoseCall = fn(
    &mut throng::Crowd,
    throng::Character,
    Option<&dyn throng::Ground>,
    &mut [throng::Transform],
) -> throng::Result<()>;

/// # Safety
///
/// `bones` must be as the crate's contract has it for an array that is written.
unsafe fn read_pose(
    call: PoseCall,
    crowd: Option<&mut Crowd>,
    character: Character,
    ground: HostGround,
    bones: *mut Transform,
    bone_count: usize,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        // SAFETY: the caller's promise; both transforms are `repr(C)` with the same fields.
        let bones = unsafe { array_mut(bones.cast::<throng::Transform>(), bone_count) }?;
        Ok(call(crowd, character, Some(&ground), bones)?)
    })
}
