//! The working memory of running jobs, which is reserved when a crowd is built.

use super::groups::Groups;
use super::tapes::Tapes;
use crate::search::FUTURE_QUADS;
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use throng_kernels::{Lines, MARKS, Quad, Scratch};

/// The working memory of one running job.
pub(super) struct Workspace {
    pub scratch: Scratch,
    /// What a tape leaves for the job to read back, with a row for each of the job's.
    pub reports: Lines,
    pub groups: Groups,
    /// For each of the job's rows, what a tape has marked. They come in whole eights.
    pub marks: Vec<u16>,
    /// For each of them, its body's place in its family.
    pub variants: Vec<u16>,
    /// For each that is posed, its row of the packed outputs.
    pub places: Vec<u32>,
    /// For each, the seconds of its step, where characters lag.
    pub seconds: Vec<f32>,
    /// For each, the root motion of a step between frames.
    pub motion: Vec<Quad>,
    /// For each that searches a motion database, the future that it wants.
    pub futures: Vec<Quad>,
}

/// One [`Workspace`] for each job that may run at once.
pub(super) struct Workspaces(Vec<Mutex<Workspace>>);

impl Workspaces {
    pub fn new(tapes: &Tapes, threads: usize, rows: usize) -> Self {
        let workspace = |_| {
            let keys = tapes.finish.len().max(tapes.bodies.len()).max(1 << MARKS);
            let mut workspace = Workspace {
                scratch: Scratch::default(),
                reports: Lines::default(),
                groups: Groups::new(rows, keys),
                marks: vec![0; rows.next_multiple_of(8)],
                variants: vec![0; rows],
                places: vec![0; rows],
                seconds: vec![0.0; rows],
                motion: vec![[0.0; 4]; rows],
                futures: vec![[0.0; 4]; tapes.future.as_ref().map_or(0, |_| rows * FUTURE_QUADS)],
            };
            tapes.all().for_each(|tape| workspace.scratch.fit(tape, tapes.level));
            workspace.reports.reserve_bytes(rows * tapes.report_bytes);
            Mutex::new(workspace)
        };
        Self((0..threads).map(workspace).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A free workspace, and if possible the one that is in this thread's cache.
    pub fn take(&self) -> MutexGuard<'_, Workspace> {
        thread_local!(static LAST: Cell<usize> = const { Cell::new(0) });
        for index in (0..self.len()).map(|step| (LAST.get() + step) % self.len()) {
            let workspace = match self.0[index].try_lock() {
                Ok(workspace) => workspace,
                Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => continue,
            };
            LAST.set(index);
            return workspace;
        }
        self.0[LAST.get() % self.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }
}
