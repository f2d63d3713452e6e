//! A crowd with its open frame. C has no borrow checker, so the order of calls is checked here.

use super::ground::HostGround;
use crate::arguments::{need, nth};
use crate::status::{Failure, Result, Status};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock, RwLockWriteGuard, TryLockError};
use throng::{Frame, Ground, Job, Stage};

/// No job has fewer rows, but for the last.
const ROWS_PER_JOB: usize = 128;

/// Characters of one skeleton that run one program.
pub struct Crowd {
    /// A job holds this for reading until it returns, so a call that would pull the frame from
    /// under it cannot get it for writing.
    progress: RwLock<Progress>,
    /// Whether `progress` has a frame. Every setter asks, and this spares it the lock.
    has_frame: AtomicBool,
    /// A box, as a raw pointer so that borrowing this handle does not claim it from the frame.
    owned: NonNull<Owned>,
    saved: Vec<u8>,
}

/// How far the open frame has come.
#[derive(Default)]
struct Progress {
    /// The jobs of the present stage. Each borrows `frame`, and is taken by the thread that runs it.
    jobs: Vec<Mutex<Option<Job<'static>>>>,
    /// How many of them have run to their end.
    finished: AtomicUsize,
    /// It borrows the handle's `owned`, which nothing else may touch meanwhile.
    frame: Option<Frame<'static>>,
    next_stage: usize,
}

impl Progress {
    fn jobs_left(&self) -> usize {
        self.jobs.len() - self.finished.load(Relaxed)
    }

    fn clear_jobs(&mut self) {
        self.jobs.clear();
        self.finished.store(0, Relaxed);
    }
}

struct Owned {
    crowd: throng::Crowd,
    ground: HostGround,
}

#[cold]
fn out_of_order(message: impl Into<String>) -> Failure {
    Failure(Status::OutOfOrder, message.into())
}

/// The crowd, unless it has a frame open.
pub(crate) fn idle(handle: Option<&Crowd>) -> Result<&throng::Crowd> {
    let handle = need(handle)?;
    handle.check_idle()?;
    // SAFETY: the handle owns it, and no frame borrows it.
    Ok(&unsafe { handle.owned.as_ref() }.crowd)
}

/// As [`idle`].
pub(crate) fn idle_mut(handle: Option<&mut Crowd>) -> Result<&mut throng::Crowd> {
    let handle = need(handle)?;
    handle.check_idle()?;
    // SAFETY: the handle owns it, is borrowed alone, and no frame borrows it.
    Ok(&mut unsafe { handle.owned.as_mut() }.crowd)
}

impl Crowd {
    pub(super) fn new(crowd: throng::Crowd) -> Self {
        let jobs = Vec::with_capacity(crowd.capacity().div_ceil(ROWS_PER_JOB));
        Self {
            progress: RwLock::new(Progress { jobs, ..Progress::default() }),
            has_frame: AtomicBool::new(false),
            owned: Box::leak(Box::new(Owned { crowd, ground: HostGround::default() })).into(),
            saved: Vec::new(),
        }
    }

    fn check_idle(&self) -> Result<()> {
        match self.has_frame.load(Relaxed) {
            true => Err(out_of_order("the crowd has a frame open; end that first")),
            false => Ok(()),
        }
    }

    /// The frame's progress, unless one of its jobs is running.
    fn between_jobs(&self) -> Result<RwLockWriteGuard<'_, Progress>> {
        match self.progress.try_write() {
            Ok(progress) => Ok(progress),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(out_of_order(
                "a job of the crowd is still running; wait until every throng_crowd_run_job has returned",
            )),
        }
    }

    /// The buffer is kept, since a host that rolls back saves in every frame.
    pub(super) fn save(&mut self) -> Result<&[u8]> {
        let mut saved = std::mem::take(&mut self.saved);
        idle(Some(self))?.save(&mut saved);
        self.saved = saved;
        Ok(&self.saved)
    }

    /// Opens the frame that `prepare` makes. It must keep its arguments nowhere else.
    pub(super) fn begin_frame(
        &mut self,
        ground: HostGround,
        prepare: impl FnOnce(&'static mut throng::Crowd, &'static dyn Ground) -> Result<Frame<'static>>,
    ) -> Result<()> {
        self.check_idle()?;
        // SAFETY: no frame borrows it yet. While this one does, `check_idle` keeps all else away,
        // and the frame is dropped before the box.
        let owned = unsafe { self.owned.as_mut() };
        owned.ground = ground;
        let mut progress = self.between_jobs()?;
        progress.frame = Some(prepare(&mut owned.crowd, &owned.ground)?);
        progress.next_stage = 0;
        self.has_frame.store(true, Relaxed);
        Ok(())
    }

    /// Gives how many jobs the stage has.
    pub(super) fn begin_stage(&self, index: usize) -> Result<usize> {
        let &stage = nth("stage", Stage::ALL.iter(), index)?;
        let progress = &mut *self.between_jobs()?;
        progress.frame.as_ref().ok_or_else(no_frame)?;
        let (next, left) = (progress.next_stage, progress.jobs_left());
        if index != next || left > 0 {
            return Err(out_of_order(format!(
                "stage {index} cannot begin: stage {next} is next, after {left} more jobs"
            )));
        }
        progress.clear_jobs();
        let jobs = progress.frame.iter_mut().flat_map(|frame| frame.jobs(stage));
        progress.jobs.extend(jobs.map(|job| {
            // SAFETY: a job points into the crowd and the host's buffers, which outlive the frame,
            // and the jobs are dropped before the frame is used again.
            Mutex::new(Some(unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) }))
        }));
        progress.next_stage += 1;
        Ok(progress.jobs.len())
    }

    pub(super) fn run_job(&self, index: usize) -> Result<()> {
        let progress = self.progress.read().unwrap_or_else(PoisonError::into_inner);
        progress.frame.as_ref().ok_or_else(no_frame)?;
        let job = nth("job", progress.jobs.iter(), index)?;
        let job = job.lock().unwrap_or_else(PoisonError::into_inner).take();
        job.ok_or_else(|| out_of_order(format!("job {index} was run already")))?.run();
        progress.finished.fetch_add(1, Relaxed);
        Ok(())
    }

    /// Runs a frame of which no stage has begun, and ends it.
    pub(super) fn run_frame(&self) -> Result<()> {
        let frame = self.take_frame(&mut *self.between_jobs()?)?;
        frame.run();
        Ok(())
    }

    pub(super) fn end_frame(&self) -> Result<()> {
        let progress = &mut *self.between_jobs()?;
        let is_whole = progress.jobs_left() == 0 && progress.next_stage == Stage::ALL.len();
        drop(self.take_frame(progress)?);
        if is_whole {
            return Ok(());
        }
        Err(out_of_order("the frame was ended before all its jobs ran, so its rows are incomplete"))
    }

    fn take_frame(&self, progress: &mut Progress) -> Result<Frame<'static>> {
        progress.clear_jobs();
        self.has_frame.store(false, Relaxed);
        progress.frame.take().ok_or_else(no_frame)
    }
}

fn no_frame() -> Failure {
    out_of_order("the crowd has no frame open; call throng_crowd_begin_frame first")
}

impl Drop for Crowd {
    fn drop(&mut self) {
        // The jobs are declared before the frame that they borrow, and so are dropped first.
        self.progress = RwLock::default();
        // SAFETY: it came from a box, and what borrowed it is gone.
        drop(unsafe { Box::from_raw(self.owned.as_ptr()) });
    }
}
