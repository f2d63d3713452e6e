//! IK and aiming on a batch.

use super::handle::Poses;
use crate::arguments::{array, array_mut, need, read, read_each};
use crate::crowd::controls::Goal;
use crate::program::ik::{AimLink, TwoBoneIk};
use crate::status::{Result, Status, guard};

/// # Safety
///
/// As [`read_each`].
unsafe fn read_goals(
    given: *const Goal,
    count: usize,
    goals: &mut Vec<throng::Goal>,
) -> Result<()> {
    goals.clear();
    // SAFETY: the caller makes the same promise.
    unsafe { read_each(given, count, |goal| goals.push(goal.into())) }
}

/// Makes a limb of each pose reach for its goal, in model space. Start every goal with
/// `THRONG_INIT`. Unless it is null, `metres_left` is given the distance that remains to each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_two_bone_ik(
    poses: Option<&mut Poses>,
    ik: *const TwoBoneIk,
    goals: *const Goal,
    count: usize,
    metres_left: *mut f32,
) -> Status {
    guard(|| {
        let poses = need(poses)?;
        // SAFETY: the crate's contract.
        let ik = poses.descriptions.limb(&unsafe { read(ik) }?)?;
        // SAFETY: the crate's contract.
        unsafe { read_goals(goals, count, &mut poses.goals) }?;
        let wanted = if metres_left.is_null() { 0 } else { count };
        // SAFETY: the crate's contract. The other arguments have been copied by now.
        let metres_left = unsafe { array_mut(metres_left, wanted) }?;
        let distances = poses.batch.two_bone_ik(ik, &poses.goals)?;
        metres_left.iter_mut().zip(distances).for_each(|(place, metres)| *place = metres);
        Ok(())
    })
}

/// Turns a chain of each pose towards its goal, in model space. `chain` and `forward`, which may be
/// null, are as in `throng_program_aim`. Start every goal with `THRONG_INIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_aim(
    poses: Option<&mut Poses>,
    chain: *const AimLink,
    link_count: usize,
    forward: *const f32,
    goals: *const Goal,
    count: usize,
) -> Status {
    guard(|| {
        let poses = need(poses)?;
        // SAFETY: the crate's contract.
        let (chain, forward) =
            unsafe { (array(chain, link_count)?, forward.cast::<[f32; 3]>().as_ref()) };
        // SAFETY: the crate's contract.
        unsafe { read_goals(goals, count, &mut poses.goals) }?;
        Ok(poses.batch.aim(poses.descriptions.aim(chain, forward)?, &poses.goals)?)
    })
}
