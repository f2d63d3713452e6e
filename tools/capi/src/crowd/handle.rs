//! A crowd with its open frame. C has no borrow checker, so the order of calls is checked here.

use crate::arguments::{need, nth};
use crate::status::{Failure, Result, Status};
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};
use throng::{Frame, Ground, Job, Stage};

/// No job has fewer rows, but for the last.
const ROWS_PER_JOB: usize = 128;

/// Characters of one skeleton that run one program.
pub struct Crowd {
    /// Each borrows `frame`, and is taken by the thread that runs it.
    jobs: Vec<Mutex<Option<Job<'static>>>>,
    /// It borrows `owned`, which nothing else may touch meanwhile.
    frame: Option<Frame<'static>>,
    next_stage: usize,
    /// A box, as a raw pointer so that borrowing this handle does not claim it from the frame.
    owned: NonNull<Owned>,
    saved: Vec<u8>,
}

struct Owned {
    crowd: throng::Crowd,
    ground: super::frame::HostGround,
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
        Self {
            jobs: Vec::with_capacity(crowd.capacity().div_ceil(ROWS_PER_JOB)),
            frame: None,
            next_stage: 0,
            owned: Box::leak(Box::new(Owned { crowd, ground: Default::default() })).into(),
            saved: Vec::new(),
        }
    }

    fn check_idle(&self) -> Result<()> {
        match self.frame {
            Some(_) => Err(out_of_order("the crowd has a frame open; end that first")),
            None => Ok(()),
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
        ground: super::frame::HostGround,
        prepare: impl FnOnce(&'static mut throng::Crowd, &'static dyn Ground) -> Result<Frame<'static>>,
    ) -> Result<()> {
        self.check_idle()?;
        // SAFETY: no frame borrows it yet. While this one does, `check_idle` keeps all else away,
        // and the frame is dropped before the box.
        let owned = unsafe { self.owned.as_mut() };
        owned.ground = ground;
        self.frame = Some(prepare(&mut owned.crowd, &owned.ground)?);
        self.next_stage = 0;
        Ok(())
    }

    fn waiting_jobs(&mut self) -> usize {
        let jobs = self.jobs.iter_mut().filter_map(|job| job.get_mut().ok());
        jobs.filter(|job| job.is_some()).count()
    }

    /// Gives how many jobs the stage has.
    pub(super) fn begin_stage(&mut self, index: usize) -> Result<usize> {
        let (&stage, waiting) = (nth("stage", Stage::ALL.iter(), index)?, self.waiting_jobs());
        let frame = self.frame.as_mut().ok_or_else(no_frame)?;
        if index != self.next_stage || waiting > 0 {
            let next = self.next_stage;
            return Err(out_of_order(format!(
                "stage {index} cannot begin: stage {next} is next, after {waiting} more jobs"
            )));
        }
        self.jobs.clear();
        self.jobs.extend(frame.jobs(stage).map(|job| {
            // SAFETY: a job points into the crowd and the host's buffers, which outlive the frame,
            // and the jobs are dropped before the frame is used again.
            Mutex::new(Some(unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) }))
        }));
        self.next_stage += 1;
        Ok(self.jobs.len())
    }

    pub(super) fn run_job(&self, index: usize) -> Result<()> {
        self.frame.as_ref().ok_or_else(no_frame)?;
        let job = nth("job", self.jobs.iter(), index)?;
        let job = job.lock().unwrap_or_else(PoisonError::into_inner).take();
        job.map(Job::run).ok_or_else(|| out_of_order(format!("job {index} was run already")))
    }

    /// Runs a frame of which no stage has begun, and ends it.
    pub(super) fn run_frame(&mut self) {
        self.frame.take().into_iter().for_each(Frame::run);
    }

    pub(super) fn end_frame(&mut self) -> Result<()> {
        let is_whole = self.waiting_jobs() == 0 && self.next_stage == Stage::ALL.len();
        self.jobs.clear();
        drop(self.frame.take().ok_or_else(no_frame)?);
        if is_whole {
            return Ok(());
        }
        Err(out_of_order("the frame was ended before all its jobs ran, so its rows are incomplete"))
    }
}

fn no_frame() -> Failure {
    out_of_order("the crowd has no frame open; call throng_crowd_begin_frame first")
}

impl Drop for Crowd {
    fn drop(&mut self) {
        self.jobs.clear();
        self.frame = None;
        // SAFETY: it came from a box, and what borrowed it is gone.
        drop(unsafe { Box::from_raw(self.owned.as_ptr()) });
    }
}
