//! The calls that let characters lag, and the steps by which they catch up between frames.

use super::lag::Lag;
use super::stepping::{HAS_EVENTS, StepLength};
use super::{Character, Crowd, RootMotion};
use crate::error::check_size;
use crate::mover::Mover;
use crate::program::ProgramParts;
use crate::{Error, Result};
use std::ops::Range;
use throng_kernels::Quad;

impl Crowd {
    /// Lets a character take a step only once in this many frames while it is not posed, or with 0
    /// not at all. Each step covers all the time since the last, with its events and root motion.
    ///
    /// Nothing comes out otherwise for it, but for rounding. A character takes its step before it is
    /// posed, and before a call changes what it plays. It takes one in every frame wherever a long
    /// one would differ, as in a fade, a one-shot, a contact, or a state that ends by itself. Only
    /// locomotion and motion search see less: the straight line since its last step.
    ///
    /// Until that step, its time, state and heading, and a placement that root motion moves, read as
    /// they were. The events of a step count against one frame's
    /// [`crate::CrowdBuilder::events_per_character`].
    ///
    /// # Errors
    ///
    /// Fails unless the crowd was built with [`crate::CrowdBuilder::advance_interval`].
    pub fn set_advance_interval(&mut self, character: Character, frames: u8) -> Result<()> {
        let row = self.row(character)?;
        self.lags.rows.get_mut(row).ok_or_else(no_lag)?.set_interval(frames, character.seat);
        Ok(())
    }

    /// As [`Crowd::set_advance_interval`], for each of [`Crowd::row_count`] rows.
    pub fn set_advance_interval_all(&mut self, frames: &[u8]) -> Result<()> {
        self.shared.settings.advance_interval.ok_or_else(no_lag)?;
        check_size("the number of intervals", frames.len(), self.row_count())?;
        let rows = self.lags.rows.iter_mut().zip(&self.roster.occupants);
        rows.zip(frames).for_each(|((lag, row), &frames)| lag.set_interval(frames, row.seat));
        Ok(())
    }

    /// What [`Crowd::set_advance_interval`] has set; 1 in a crowd whose characters do not lag.
    pub fn advance_interval(&self, character: Character) -> Result<u8> {
        Ok(self.lags.rows.get(self.row(character)?).map_or(1, |lag| lag.interval))
    }

    /// As [`Crowd::quads_mut`], for a change that must not reach back into the time that the
    /// character is owed.
    pub(super) fn present_quads_mut(
        &mut self,
        character: Character,
    ) -> Result<(&mut [Quad], &ProgramParts)> {
        self.wake(self.row(character)?);
        self.quads_mut(character)
    }

    /// Comes before the host moves the characters of some rows for the next frame.
    #[inline]
    pub(super) fn prepare_move(&mut self, rows: Range<usize>) {
        let Some(lags) = self.lags.rows.get_mut(rows.clone()) else { return };
        if let Some(walk) = self.shared.parts().placed_mover().map(Mover::state) {
            let states =
                self.state[rows.start * self.shared.stride()..].chunks_exact(self.shared.stride());
            lags.iter_mut()
                .zip(states)
                .for_each(|(lag, state)| lag.keep_waypoint(|| walk.waypoint(state)));
        } else if self.shared.settings.root_motion == RootMotion::Apply {
            self.wake_where(rows, |_, _| true);
        }
    }

    /// Catches a character up, and keeps it from lagging for a while.
    #[inline]
    pub(super) fn wake(&mut self, row: usize) {
        self.wake_where(row..row + 1, |_, _| true);
    }

    /// Wakes those of some rows that pass a test of their number and state.
    #[inline]
    pub(super) fn wake_where(
        &mut self,
        rows: Range<usize>,
        is_woken: impl Fn(usize, &[Quad]) -> bool,
    ) {
        if !self.lags.rows.is_empty() {
            let size = self.shared.rows_per_job;
            rows.clone()
                .step_by(size)
                .for_each(|first| self.catch_up(first..rows.end.min(first + size), &is_woken));
        }
    }

    /// Takes the steps of at most a job's rows. Their events and root motion are held for the next frame.
    fn catch_up(&mut self, rows: Range<usize>, is_woken: &dyn Fn(usize, &[Quad]) -> bool) {
        let (shared, first, room) = (&self.shared, rows.start, self.events.per_character);
        let (stride, rules, workspace) =
            (shared.stride(), shared.rules(), &mut *shared.workspaces.take());
        let (state, lags) =
            (&mut self.state[first * stride..rows.end * stride], &mut self.lags.rows[rows.clone()]);
        workspace.groups.select(&mut self.roster.occupants[rows.clone()], |row, _| {
            let is_woken = is_woken(first + row, &state[row * stride..]);
            if is_woken {
                lags[row].wake();
                workspace.seconds[row] = lags[row].pay();
            }
            is_woken && workspace.seconds[row] != 0.0
        });
        if workspace.groups.rows().is_empty() {
            return;
        }
        let mut motion = std::mem::take(&mut workspace.motion);
        motion[..rows.len()].fill([0.0; 4]);
        workspace.marks[..rows.len().next_multiple_of(8)].fill(0);
        // A walker catches up to where it was in the last frame, and not to where it is in the next.
        let swap_waypoints = |state: &mut [Quad], lags: &mut [Lag]| {
            let moved = state.chunks_exact_mut(stride).zip(lags).filter(|(_, lag)| lag.has_moved());
            if let Some(walk) = shared.parts().placed_mover().map(Mover::state) {
                moved.for_each(|(state, lag)| walk.swap_waypoint(state, &mut lag.last_waypoint));
            }
        };
        swap_waypoints(state, lags);
        shared.step(state, StepLength::Own, &mut motion, workspace);
        swap_waypoints(state, lags);
        for (row, lag) in lags.iter_mut().enumerate() {
            if motion[row] != [0.0; 4] {
                let [x, z, yaw, _] = lag.motion_with(motion[row]);
                lag.held_motion = [x, z, yaw];
            }
            if workspace.marks[row] & HAS_EVENTS != 0 {
                let own =
                    (&self.links[(first + row) * rules..][..rules], &mut state[row * stride..]);
                let names = &mut self.lags.held_names[(first + row) * room..][..room];
                let mut free = names[lag.held_events as usize..].iter_mut();
                let tally = shared.list_events((workspace, row), own, free.len(), |name| {
                    free.next().into_iter().for_each(|place| *place = name);
                });
                lag.held_events += tally.stored as u32;
                lag.dropped_events =
                    lag.dropped_events.saturating_add(tally.dropped.try_into().unwrap_or(u32::MAX));
            }
        }
        workspace.motion = motion;
    }
}

fn no_lag() -> Error {
    Error::invalid("the crowd's characters cannot lag; build it with `advance_interval`")
}
