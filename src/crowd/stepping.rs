//! Moves some characters on in time, in a frame or between two, and lists the events that they pass.

use super::events::Tally;
use super::link::Link;
use super::shared::Shared;
use super::workspace::Workspace;
use crate::operation::mark;
use crate::search::FUTURE_QUADS;
use throng_kernels::{Block, DEFERRED, MARKS, Quad, Rows};

/// The marks of a character who may have events to list.
pub(super) const HAS_EVENTS: u16 = !DEFERRED & !(1 << mark::RESTLESS);

/// How long a step is.
#[derive(Clone, Copy)]
pub(super) enum StepLength {
    Seconds(f32),
    /// Each character's own, as the workspace has them.
    Own,
}

impl Shared {
    /// Takes a step for the rows that the workspace has selected, whose marks no tape has set, and
    /// leaves their marks and reports there. `motion` is the output for root motion.
    pub fn step(
        &self,
        state: &mut [Quad],
        length: StepLength,
        motion: &mut [Quad],
        workspace: &mut Workspace,
    ) {
        let Workspace { scratch, reports, groups, marks, seconds, futures, .. } = workspace;
        let (tapes, shelves) = (&self.tapes, self.shelves(&[]));
        let (seconds, own_uniforms) = match length {
            StepLength::Seconds(seconds) => (seconds, &[][..]),
            StepLength::Own => (0.0, &seconds[..]),
        };
        let marks = &mut marks[..(state.len() / self.stride()).next_multiple_of(8)];
        let outputs = &mut [
            Rows::new(reports.as_mut_slice(), 16 * tapes.blends, false),
            Rows::new(bytemuck::cast_slice_mut(motion), 16, false),
        ];
        let mut block =
            Block { own_uniforms, marks, outputs, ..self.block(state, &seconds, &shelves) };
        tapes.advance.run(tapes.level, groups.rows(), &mut block, scratch);

        // The few who are in a transition, a fade or a one-shot have been put off, and go together.
        groups.select_marked(block.marks, DEFERRED);
        if !groups.rows().is_empty() {
            let cause = |row: usize| usize::from(block.marks[row] >> MARKS);
            groups.sort(groups.indices().map(cause).fold(0, usize::max) + 1, cause);
            groups.indices().for_each(|row| {
                block.marks[row] = block.marks[row] & 1 << mark::HELD_EVENTS | 1 << mark::RESTLESS
            });
            tapes.advance_deferred.run(tapes.level, groups.rows(), &mut block, scratch);
        }

        if let Some((search, future)) = self.parts().search().zip(tapes.future.as_ref()) {
            groups.select_marked(block.marks, 1 << mark::SEARCH);
            groups.indices().for_each(|row| block.marks[row] &= !(1 << mark::SEARCH));
            let outputs =
                &mut [Rows::new(bytemuck::cast_slice_mut(futures), 16 * FUTURE_QUADS, false)];
            let mut block = Block { outputs, ..self.block(state, &seconds, &shelves) };
            future.run(tapes.level, groups.rows(), &mut block, scratch);
            search.search(tapes.level, groups.rows(), futures, (state, self.stride()));
        }
    }

    /// Lists the names of the events of a row's step, as far as there is `room`, and lets its
    /// contacts hear them. `links` and `state` are its own.
    #[inline]
    pub fn list_events(
        &self,
        (workspace, row): (&Workspace, usize),
        (links, state): (&[Option<Link>], &mut [Quad]),
        room: usize,
        mut put: impl FnMut(u32),
    ) -> Tally {
        let (events, blends, marks) = (&self.tapes.events, self.tapes.blends, workspace.marks[row]);
        let done = events.done.iter().zip(mark::DONE..).filter(|&(_, mark)| marks >> mark & 1 != 0);
        // A host may wait for a one-shot to be done, so that event is the last to be dropped.
        let (ended, mut stored) = (done.clone().count(), 0);
        let mut passed = ended as u64;
        let reports = &workspace.reports.as_slice()[row * blends..][..blends];
        for crossing in reports.iter().filter_map(|&report| events.crossing(report)) {
            passed = passed.saturating_add(crossing.count());
            stored +=
                crossing.names().take(room.saturating_sub(ended + stored)).map(&mut put).count();
            for link in links.iter().flatten() {
                crossing.last_names().for_each(|name| link.hear(name, state));
            }
        }
        for (&name, _) in done {
            links.iter().flatten().for_each(|link| link.hear(name, state));
            if stored < room {
                put(name);
                stored += 1;
            }
        }
        Tally { stored, dropped: passed - stored as u64 }
    }
}
