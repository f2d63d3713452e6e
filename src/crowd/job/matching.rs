//! The two stages that prepare matching for Finish.

use super::work::Work;
use crate::crowd::link::{self, Link};
use crate::crowd::roster::flag;
use crate::crowd::workspace::Workspace;
use throng_kernels::{Block, Rows};

impl Work<'_> {
    /// The Pose stage.
    pub(super) fn publish(&mut self, workspace: &mut Workspace) {
        let (shared, range) = (self.shared, &mut self.range);
        let Some(board) = &shared.board else { return };
        let ranges = board.shows_ranges();
        let (tapes, bytes) =
            (&shared.tapes.publish[usize::from(ranges)], board.matching.published_bytes(ranges));
        workspace.marks[..range.occupants.len()].fill(0);
        workspace.groups.select(range.occupants, |index, row| {
            let matched =
                link::is_matched(&board.matching, &range.state[index * shared.stride()..]);
            row.set(flag::MATCHED, matched);
            let shows = matched || board.is_watched(row.character());
            workspace.marks[index] = shows.into();
            shows
        });
        self.sort_by_body(workspace);
        let Workspace { scratch, reports, groups, marks, variants, .. } = workspace;
        groups.sort(tapes.len(), |row| self.family(row));
        let (outputs, shelves) = (
            &mut [Rows::new(reports.as_mut_slice(), bytes, false)],
            shared.shelves(self.host_poses),
        );
        let mut block = Block {
            variants,
            outputs,
            ..shared.block(self.range.state, &self.inputs.seconds, &shelves)
        };
        for (family, tape) in tapes.iter().enumerate() {
            tape.run(shared.tapes.level, groups.rows_of(family), &mut block, scratch);
        }
        // From the lowest row up, which is the order that memory likes.
        for row in (0..self.range.occupants.len()).filter(|&row| marks[row] != 0) {
            let links = &self.range.links[row * shared.rules()..][..shared.rules()];
            board.publish(
                self.range.occupants[row].character(),
                &reports.as_slice()[row * bytes / 16..][..bytes / 16],
                links.iter().flatten().map(Link::shown),
            );
        }
    }

    /// The Match stage.
    pub(super) fn move_pelvises(
        &mut self,
        Workspace { scratch, reports, groups, .. }: &mut Workspace,
    ) {
        let shared = self.shared;
        let Some((board, tape)) = shared.board.as_ref().zip(shared.tapes.pelvis.as_ref()) else {
            return;
        };
        groups.select(self.range.occupants, |_, row| row.is_matched());
        self.gather(groups.indices(), true);
        let (outputs, shelves) =
            (&mut [Rows::new(reports.as_mut_slice(), 16, false)], shared.shelves(&[]));
        let mut block =
            Block { outputs, ..shared.block(self.range.state, &self.inputs.seconds, &shelves) };
        tape.run(shared.tapes.level, groups.rows(), &mut block, scratch);
        for row in groups.indices() {
            board.publish_shift(self.range.occupants[row].character(), reports.as_slice()[row]);
        }
    }

    /// Copies the partners' anchors for the rules of one phase into the characters' state.
    pub(super) fn gather(&mut self, rows: impl Iterator<Item = usize>, pelvis_phase: bool) {
        let (shared, range) = (self.shared, &mut self.range);
        let Some(board) = &shared.board else { return };
        for row in rows.filter(|&row| range.occupants[row].is_matched()) {
            let own = (range.occupants[row].character(), &range.links[row * shared.rules()..]);
            link::gather(
                &board.matching,
                own,
                pelvis_phase,
                &mut range.state[row * shared.stride()..],
            );
        }
    }
}
