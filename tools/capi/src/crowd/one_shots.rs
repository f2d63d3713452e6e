//! Clips that play once over the pose, and fade in and out by themselves.

use super::{Character, Crowd, control, query};
use crate::arguments::{Growing, Name, answer, ends_with, handles, lend, need, read};
use crate::program::OneShotSlot;
use crate::status::{Result, Status};
use throng::{Clip, ClipSet, Mask, ProgramBuilder};

/// A clip to play once, to its end, even if it was baked as a loop.
#[repr(C)]
pub struct OneShot<'a> {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// A clip of the slot's set.
    pub clip: Option<&'a Clip>,
    /// One of the slot's masks, or null for the whole body. With a mask, root motion and stance
    /// stay those of the pose below.
    pub mask: Option<&'a Mask>,
    /// The seconds in which it fades in from its start; 0 is a cut.
    pub fade_in: f32,
    /// The seconds in which it fades out towards its end; 0 is a cut.
    pub fade_out: f32,
    /// Seconds of the clip for each second of the crowd; 0 stands for 1. It cannot be negative.
    pub speed: f32,
    /// The seconds into the clip at which it starts, from 0 to its duration. Earlier events are not
    /// fired.
    pub time: f32,
}

// SAFETY: it starts with its size, and holds only numbers and pointers that may be null.
unsafe impl Growing for OneShot<'_> {}
ends_with!(OneShot<'static>, time);

impl OneShot<'_> {
    fn get(&self) -> Result<throng::OneShot<'_>> {
        let mut shot = throng::OneShot::new(need(self.clip)?)
            .fades(self.fade_in, self.fade_out)
            .time(self.time);
        if self.speed != 0.0 {
            shot = shot.speed(self.speed);
        }
        Ok(self.mask.into_iter().fold(shot, throng::OneShot::mask))
    }
}

/// Lays one-shots on the top pose: each character may play any clip of a set, through any of up to
/// 15 masks. Additive clips are applied. A shot fires its clip's events, and `done_event` when it
/// has played to its end. A program has at most four such slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_program_one_shots(
    builder: Option<&mut ProgramBuilder>,
    clips: Option<&ClipSet>,
    masks: *const Option<&Mask>,
    mask_count: usize,
    done_event: Name,
    slot: Option<&mut OneShotSlot>,
) -> Status {
    answer(slot, || {
        // SAFETY: the crate's contract.
        let masks = unsafe { handles(masks, mask_count) }?;
        Ok(need(builder)?.one_shots(need(clips)?, &masks, done_event.text()?).to_bits())
    })
}

/// Plays a clip once, over whatever the character plays. A shot that is still playing in the slot
/// fades out as this one fades in, and is never reported as done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_play_one_shot(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: OneShotSlot,
    shot: *const OneShot,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        // SAFETY: the crate's contract.
        let shot = unsafe { read(shot) }?;
        Ok(crowd.play_one_shot(character, throng::OneShotSlot::from_bits(slot), shot.get()?)?)
    })
}

/// Fades a character's one-shot out over `seconds`. It is not reported as done.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_stop_one_shot(
    crowd: Option<&mut Crowd>,
    character: Character,
    slot: OneShotSlot,
    seconds: f32,
) -> Status {
    let slot = throng::OneShotSlot::from_bits(slot);
    control(crowd, character, |crowd, character| crowd.stop_one_shot(character, slot, seconds))
}

/// Gives the clip of a character's one-shot, or null once that is done or stopped. It is the
/// crowd's, as in `throng_crowd_clip`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_one_shot(
    crowd: Option<&Crowd>,
    character: Character,
    slot: OneShotSlot,
    clip: Option<&mut *const Clip>,
) -> Status {
    let slot = throng::OneShotSlot::from_bits(slot);
    query(crowd, character, clip, |crowd, character| crowd.one_shot(character, slot).map(lend))
}
