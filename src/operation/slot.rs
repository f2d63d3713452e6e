//! Slots: the clip that each character plays in one, and its time there.

use super::Clock;
use crate::pose::Playhead;
use crate::state::{self, Advance, ClipReference, Field, Host, StateLayout, fields};
use std::mem::offset_of;
use throng_kernels::Quad;

fields! {
    /// How far a slot has come in its clip.
    pub(crate) struct SlotTime / SlotTimeInLanes {
        /// Seconds from the start of the clip.
        time: f32,
        /// What rounding has dropped from the time so far, so that a loop does not drift over hours.
        remainder: f32,
        /// 1 while a clamped clip stays at an end that it has reached.
        rested: f32,
    }

    /// What a slot plays.
    pub(crate) struct SlotSetting / SlotSettingInLanes {
        speed: f32,
        /// An index into the slot's clip set, or −1.
        clip: f32,
        duration: f32,
        /// 1 or 0.
        looping: f32,
        weight: f32,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SlotState {
    /// An index into the program's clip sets.
    pub set: usize,
    pub time: Field<SlotTime, Advance>,
    pub setting: Field<SlotSetting, Host>,
}

impl SlotState {
    /// An empty slot, with weight 0.
    pub fn new(set: usize, layout: &mut StateLayout) -> Self {
        let empty = SlotSetting { speed: 1.0, clip: -1.0, ..SlotSetting::default() };
        let (time, setting) = layout.advance_beside_host(SlotTime::default(), empty);
        let clock = (
            time.number_at(offset_of!(SlotTime, time)),
            setting.number_at(offset_of!(SlotSetting, duration)),
        );
        let clip = setting.number_at(offset_of!(SlotSetting, clip));
        layout.clip_references.push(ClipReference { set, clip, clock: Some(clock) });
        Self { set, time, setting }
    }

    /// Jumps to a time in the clip that it is set to play. One that is not finite reads as 0.
    pub fn seek(&self, state: &mut [Quad], seconds: f32) {
        let SlotSetting { duration, looping, .. } = *self.setting.read(state);
        let seconds = if seconds.is_finite() { seconds } else { 0.0 };
        // Rounding can make the remainder equal the duration, and a clip without one makes it NaN.
        let wrapped = Some(seconds.rem_euclid(duration)).filter(|&time| time < duration);
        let time =
            if looping > 0.0 { wrapped.unwrap_or(0.0) } else { seconds.min(duration).max(0.0) };
        *self.time.reset(state) = SlotTime { time, remainder: 0.0, rested: 0.0 };
    }

    /// Where it is, after this frame's step if it is `advancing`.
    pub fn playhead(&self, advancing: bool) -> Playhead {
        let SlotTimeInLanes { time, remainder, rested } = self.time.load();
        let SlotSettingInLanes { speed, clip, duration, looping, weight } = self.setting.load();
        if !advancing {
            return Playhead::at(clip, time, weight);
        }
        let clock = Clock { time, remainder, rested, duration, looping };
        let (Clock { time, remainder, rested, .. }, playhead) =
            clock.advance(state::seconds() * speed, clip, weight);
        self.time.save(SlotTimeInLanes { time, remainder, rested });
        playhead
    }
}
