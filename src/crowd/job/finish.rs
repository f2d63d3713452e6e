//! The Finish stage.

use super::work::Work;
use crate::crowd::ground::ask_ground;
use crate::crowd::workspace::Workspace;
use throng_kernels::{Block, Quad};

impl Work<'_> {
    pub(super) fn finish(&mut self, workspace: &mut Workspace) {
        let (shared, inputs, first_row) = (self.shared, self.inputs, self.range.first_row);
        let (tapes, layouts, shelves) =
            (&shared.tapes, &shared.settings.outputs, shared.shelves(self.host_poses));
        workspace
            .groups
            .select(self.range.occupants, |_, row| row.settle_turn(inputs.number, inputs.listed));
        self.gather(workspace.groups.indices(), false);
        if shared.packs() {
            workspace
                .groups
                .indices()
                .zip(0..)
                .for_each(|(row, place)| workspace.places[row] = place);
        }
        self.sort_for_posing(workspace);

        let Workspace { scratch, groups, variants, places, .. } = workspace;
        let mut layouts = layouts.iter();
        let mut outputs = std::mem::take(&mut self.range.buffers).map(|buffer| {
            let is_packed = layouts.next().is_some_and(|layout| layout.packed);
            buffer.into_rows().at(if is_packed { places } else { &[] })
        });
        let mut host =
            |rows: &[u32], feet: &mut [[Quad; 2]]| ask_ground(inputs.ground, first_row, rows, feet);
        let mut block = Block {
            variants,
            outputs: &mut outputs,
            host: Some(&mut host),
            ..shared.block(self.range.state, &inputs.seconds, &shelves)
        };
        for (kind, tape) in tapes.finish.iter().enumerate() {
            tape.run(tapes.level, groups.rows_of(kind), &mut block, scratch);
        }
        if !tapes.placements.is_empty() {
            groups.select(self.range.occupants, |_, row| !row.is_hidden(inputs.listed));
            tapes.placements.run(tapes.level, groups.rows(), &mut block, scratch);
        }
    }

    /// Sorts the selected rows by kind, which a block must share. Within a kind they go by the work
    /// that they need, so that blocks can skip the rest, and then by body.
    fn sort_for_posing(&mut self, workspace: &mut Workspace) {
        let (shared, tapes) = (self.shared, &self.shared.tapes);
        if !tapes.sort.is_empty() {
            let Workspace { scratch, groups, marks, .. } = workspace;
            marks[..self.range.occupants.len()].fill(0);
            let shelves = shared.shelves(&[]);
            let mut block =
                Block { marks, ..shared.block(self.range.state, &self.inputs.seconds, &shelves) };
            tapes.sort.run(tapes.level, groups.rows(), &mut block, scratch);
        }
        self.sort_by_body(workspace);
        let Workspace { groups, marks, .. } = workspace;
        if !tapes.sort.is_empty() {
            let all = marks[..self.range.occupants.len()].iter().fold(0, |all, own| all | own);
            groups.sort(usize::from(all) + 1, |row| marks[row].into());
        }
        let (parts, range) = (shared.parts(), &self.range);
        groups.sort(tapes.finish.len(), |row| {
            tapes.kinds.index(
                parts,
                self.family(row),
                &range.occupants[row],
                &range.state[row * parts.stride()..],
            )
        });
    }
}
