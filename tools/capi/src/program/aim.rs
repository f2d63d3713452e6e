//! Turns a chain of bones towards a goal.

use super::GoalSlot;
use crate::arguments::{Growing, Name, answer, array, ends_with, need, read};
use crate::status::{Result, Status};
use std::mem::MaybeUninit;
use throng::ProgramBuilder;

/// One bone of an aiming chain.
#[repr(C)]
pub struct AimLink {
    /// Its name or role.
    pub bone: Name,
    /// The share that it takes of the turn still to be made.
    pub share: f32,
}

/// A chain of bones that turns its last bone towards a goal. With no limit and no fade it aims at
/// once, and at any goal, even one behind the character.
#[repr(C)]
pub struct Aim {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// The bones, from the top down.
    pub chain: *const AimLink,
    /// How many there are.
    pub link_count: usize,
    /// Three floats, the axis of the last bone that points at the goal; or null, for the one that
    /// is ahead.
    pub forward: *const f32,
    /// It follows a goal only within this many radians, at most pi, of where the animation points;
    /// 0 is no limit. When the goal leaves that cone, the aim fades out from where it was.
    pub max_angle: f32,
    /// The most radians in a second by which it turns from the animation and back; 0 is no limit.
    pub max_speed: f32,
    /// The time that it takes to fade in or out as goals come and go; 0 switches at once.
    pub fade_seconds: f32,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: MaybeUninit<u32>,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growing for Aim {}
ends_with!(Aim, reserved);

impl Aim {
    /// Its chain and its forward axis.
    ///
    /// # Safety
    ///
    /// Both meet the crate's contract.
    pub(crate) unsafe fn arrays(&self) -> Result<(&[AimLink], Option<&[f32; 3]>)> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok((array(self.chain, self.link_count)?, self.forward.cast::<[f32; 3]>().as_ref()))
        }
    }

    /// # Safety
    ///
    /// As [`Aim::arrays`].
    pub(crate) unsafe fn get(&self) -> Result<throng::Aim> {
        // SAFETY: the caller's promise.
        let (chain, forward) = unsafe { self.arrays() }?;
        let mut aim = aim_of(chain, forward)?;
        if self.max_angle != 0.0 {
            aim = aim.max_angle(self.max_angle);
        }
        if self.max_speed != 0.0 {
            aim = aim.max_speed(self.max_speed);
        }
        // Even a fade of no time would give each character a memory, which a plain aim does without.
        let is_plain = [self.max_angle, self.max_speed, self.fade_seconds] == [0.0; 3];
        Ok(if is_plain { aim } else { aim.fade(self.fade_seconds) })
    }
}

fn aim_of(chain: &[AimLink], forward: Option<&[f32; 3]>) -> Result<throng::Aim> {
    let links = chain.iter().map(|link| Ok((link.bone.text()?, link.share)));
    let aim = throng::Aim::new(&links.collect::<Result<Vec<_>>>()?);
    Ok(forward.copied().into_iter().fold(aim, throng::Aim::forward))
}

/// Turns a chain of the top pose, from the top down, towards each character's goal. `forward` is
/// three floats, the axis of the last bone that points at it; or null, for the one that is ahead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_program_aim(
    builder: Option<&mut ProgramBuilder>,
    chain: *const AimLink,
    count: usize,
    forward: *const f32,
    slot: Option<&mut GoalSlot>,
) -> Status {
    answer(slot, || {
        // SAFETY: the crate's contract.
        let (chain, forward) =
            unsafe { (array(chain, count)?, forward.cast::<[f32; 3]>().as_ref()) };
        let aim = aim_of(chain, forward)?;
        Ok(need(builder)?.aim(&aim).to_bits())
    })
}

/// As `throng_program_aim`, with limits of angle and speed, and a fade. Wrong ones are reported
/// when the program is built.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_program_limited_aim(
    builder: Option<&mut ProgramBuilder>,
    aim: *const Aim,
    slot: Option<&mut GoalSlot>,
) -> Status {
    answer(slot, || {
        // SAFETY: the crate's contract.
        let aim = unsafe { read(aim)?.get() }?;
        Ok(need(builder)?.aim(&aim).to_bits())
    })
}
