//! The Advance stage.

use super::work::{RowRange, Work};
use crate::crowd::events::Log;
use crate::crowd::stepping::{HAS_EVENTS, StepLength};
use crate::crowd::workspace::Workspace;
use crate::operation::mark;
use throng_kernels::DEFERRED;

impl Work<'_> {
    pub(super) fn advance(&mut self, workspace: &mut Workspace) {
        let marked = self.range.occupants.len().next_multiple_of(8);
        workspace.marks[..marked].fill(0);
        self.range.motion.fill([0.0; 4]);
        let lags = !self.range.lags.is_empty();
        if lags {
            self.select_lagging(workspace);
        } else {
            workspace.groups.select(self.range.occupants, |_, _| true);
        }
        let length = if lags { StepLength::Own } else { StepLength::Seconds(self.inputs.seconds) };
        self.shared.step(self.range.state, length, self.range.motion, workspace);
        if lags {
            workspace.groups.select_marked(&workspace.marks[..marked], 1 << mark::RESTLESS);
            workspace.groups.indices().for_each(|row| self.range.lags[row].stay_awake());
        }
        if lags || !self.shared.tapes.events.names.is_empty() {
            workspace.groups.select_marked(&workspace.marks[..marked], HAS_EVENTS);
            workspace.groups.indices().for_each(|row| self.report(row, workspace));
        }
        self.let_go_of_lost_partners();
    }

    /// Adds the frame to what each character is owed, and selects those who take a step.
    fn select_lagging(&mut self, Workspace { groups, seconds, marks, .. }: &mut Workspace) {
        let (shared, inputs, rules) = (self.shared, self.inputs, self.shared.rules());
        let RowRange { occupants, lags, links, .. } = &mut self.range;
        let shows_all = !shared.tapes.placements.is_empty();
        groups.select(occupants, |row, occupant| {
            let lag = &mut lags[row];
            let has_contact = || {
                let is_watched = shared
                    .board
                    .as_ref()
                    .is_some_and(|board| board.is_watched(occupant.character()));
                is_watched
                    || occupant.is_matched()
                    || links[row * rules..][..rules].iter().any(Option::is_some)
            };
            let steps = lag.add_frame(inputs.seconds)
                || !occupant.is_hidden(inputs.listed)
                    && (shows_all || occupant.is_due(inputs.number, inputs.listed))
                || shared.board.is_some() && has_contact();
            if steps {
                seconds[row] = lag.pay();
                marks[row] = u16::from(lag.holds_anything()) << mark::HELD_EVENTS;
            }
            steps
        });
    }

    /// Lists a character's events, after those that it holds from steps between frames.
    fn report(&mut self, row: usize, workspace: &Workspace) {
        let (shared, range, tally) = (self.shared, &mut self.range, &mut *self.tally);
        let room = if range.events.is_empty() { 0 } else { shared.settings.events_per_character };
        let mut free = range.events[tally.stored..][..room].iter_mut();
        let mut put = |name: u32| {
            free.next()
                .into_iter()
                .for_each(|event| *event = Log::record(range.first_row + row, name));
        };
        let (mut held, mut dropped) = (0, 0);
        if let Some(lag) = range.lags.get_mut(row).filter(|lag| lag.holds_anything()) {
            (held, dropped) = (
                std::mem::take(&mut lag.held_events) as usize,
                std::mem::take(&mut lag.dropped_events),
            );
            let ended = (workspace.marks[row] & !DEFERRED) >> mark::DONE;
            let crowded_out = held.saturating_sub(room.saturating_sub(ended.count_ones() as usize));
            (held, dropped) = (held - crowded_out, dropped.saturating_add(crowded_out as u32));
            range.held_names[row * room..][..held].iter().copied().for_each(&mut put);
            range.motion.get_mut(row).into_iter().for_each(|step| *step = lag.motion_with(*step));
        }
        let own = (
            &range.links[row * shared.rules()..][..shared.rules()],
            &mut range.state[row * shared.stride()..],
        );
        let listed = shared.list_events((workspace, row), own, room - held, put);
        tally.stored += held + listed.stored;
        tally.dropped = tally.dropped.saturating_add(listed.dropped).saturating_add(dropped.into());
    }

    fn let_go_of_lost_partners(&mut self) {
        let (stride, rules) = (self.shared.stride(), self.shared.rules());
        for (index, link) in self.range.links.iter().enumerate() {
            if let Some(link) = link.as_ref().filter(|link| !link.partner.is_seated()) {
                link.let_go(&mut self.range.state[index / rules * stride..]);
            }
        }
    }
}
