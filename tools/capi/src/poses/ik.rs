//! IK and aiming on a batch.

use super::handle::Poses;
use crate::arguments::{array_mut, need, read, read_each};
use crate::crowd::controls::Goal;
use crate::program::aim::Aim;
use crate::program::ik::TwoBoneIk;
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

/// Turns a chain of each pose towards its goal, in model space. A batch has no time, so of the
/// aim's limits only the angle counts. Start every goal with `THRONG_INIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_poses_aim(
    poses: Option<&mut Poses>,
    aim: *const Aim,
    goals: *const Goal,
    count: usize,
) -> Status {
    guard(|| {
        let poses = need(poses)?;
        // SAFETY: the crate's contract.
        let aim = unsafe { poses.descriptions.aim(&read(aim)?) }?;
        // SAFETY: the crate's contract.
        unsafe { read_goals(goals, count, &mut poses.goals) }?;
        Ok(poses.batch.aim(aim, &poses.goals)?)
    })
}
