//! A job: a range of rows, packed into blocks of like kind and run through the tapes.

mod advance;
mod finish;
mod matching;
mod work;

pub(super) use work::{Inputs, RowRange, Work};

use super::Stage;

/// One stage of a frame for a range of rows.
#[must_use = "a job does nothing until it is run"]
pub struct Job<'a> {
    pub(super) work: Work<'a>,
    pub(super) stages: &'static [Stage],
    /// How many stages of this frame its rows have been through.
    pub(super) stages_done: &'a mut u8,
}

impl Job<'_> {
    /// Does the work, on the calling thread.
    pub fn run(mut self) {
        let workspace = &mut *self.work.shared.workspaces.take();
        for stage in self.stages {
            if *self.stages_done > stage.index() {
                continue;
            }
            *self.stages_done = stage.index() + 1;
            match stage {
                Stage::Advance => self.work.advance(workspace),
                Stage::Pose => self.work.publish(workspace),
                Stage::Match => self.work.move_pelvises(workspace),
                Stage::Finish => self.work.finish(workspace),
            }
        }
    }
}

impl std::fmt::Debug for Job<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let range = &self.work.range;
        let rows = range.first_row..range.first_row + range.occupants.len();
        out.debug_struct("Job").field("stages", &self.stages).field("rows", &rows).finish()
    }
}
