//! What the jobs of a frame only read.

use super::board::Board;
use super::builder::CrowdBuilder;
use super::tapes::Tapes;
use super::workspace::Workspaces;
use crate::Result;
use crate::program::ProgramParts;
use std::sync::Arc;
use throng_kernels::{Block, Quad};

/// A job has this many rows for each kind of character, since each leaves a partly filled block, and
/// for each body, since a block loads bone lengths unless its bodies are those of the one before.
const ROWS_PER_KIND: usize = 512;
/// A shorter job would not be worth handing out, and a longer one's state would outgrow the cache.
const ROWS_PER_JOB: [usize; 2] = [128, 8192];

/// The list of quads of each [`crate::operation::Shelf`].
pub(super) type Shelves<'a> = [&'a [Quad]; 3];

pub(super) struct Shared {
    pub settings: CrowdBuilder,
    pub tapes: Tapes,
    pub board: Option<Arc<Board>>,
    pub workspaces: Workspaces,
    pub rows_per_job: usize,
}

impl Shared {
    pub fn new(settings: CrowdBuilder) -> Result<Self> {
        let tapes = Tapes::new(&settings)?;
        let (capacity, threads) = (settings.capacity, settings.thread_count());
        // Every thread should get at least two jobs, so that one that is held up delays little.
        let rows_per_job = (ROWS_PER_KIND * tapes.kinds.likely_count() * tapes.bodies.len())
            .min(capacity / (2 * threads))
            .clamp(ROWS_PER_JOB[0], ROWS_PER_JOB[1])
            .next_multiple_of(64);
        let matching = settings.program.0.matching.as_ref();
        Ok(Self {
            board: matching.map(|matching| Arc::new(Board::new(matching, capacity))),
            workspaces: Workspaces::new(&tapes, threads, rows_per_job),
            settings,
            tapes,
            rows_per_job,
        })
    }

    pub fn parts(&self) -> &ProgramParts {
        &self.settings.program.0
    }

    /// Quads of state for each character.
    pub fn stride(&self) -> usize {
        self.parts().stride()
    }

    /// The surroundings of a block that every tape needs.
    pub fn block<'a, 'b>(
        &self,
        state: &'a mut [Quad],
        seconds: &'a f32,
        shelves: &'a Shelves,
    ) -> Block<'a, 'b> {
        let uniforms = std::slice::from_ref(seconds);
        Block { state, stride: self.stride(), uniforms, tables: shelves, ..Block::default() }
    }

    pub fn shelves<'a>(&'a self, host_poses: &'a [Quad]) -> Shelves<'a> {
        [&self.parts().declared.tables, &self.tapes.events.quads, host_poses]
    }

    /// Whether any output is packed.
    pub fn packs(&self) -> bool {
        self.settings.outputs.iter().any(|layout| layout.packed)
    }

    /// Contacts for each character.
    pub fn rules(&self) -> usize {
        self.parts().matched_limbs()
    }
}
