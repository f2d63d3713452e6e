//! One frame of a crowd: its inputs, its stages, and running them.

use super::builder::MAX_OUTPUTS;
use super::job::{Inputs, Job, RowRange, Work};
use super::roster::{Occupant, count_due, flag};
use super::{Crowd, Ground, Stage};
use crate::error::check_size;
use crate::{Buffer, Error, Result};

/// A frame that is ready to run, by [`Frame::run`] or job by job on the host's own scheduler.
///
/// The crowd's events and reports are those of this frame once it is dropped.
#[must_use = "a frame does nothing until it is run"]
pub struct Frame<'a> {
    crowd: &'a mut Crowd,
    buffers: [Buffer<'a>; MAX_OUTPUTS],
    inputs: Inputs<'a>,
}

impl Crowd {
    /// Advances every character by `seconds` and writes the crowd's one output to `out`.
    ///
    /// # Errors
    ///
    /// As [`Crowd::frame`].
    pub fn update(&mut self, seconds: f32, out: &mut [f32]) -> Result<()> {
        self.frame(seconds, [Buffer::new(out)])?.run();
        Ok(())
    }

    /// How many characters the next frame poses, as things stand and without [`Frame::visible`].
    pub fn due_count(&self) -> usize {
        count_due(&self.roster.occupants[..self.row_count()], self.frames + 1, false)
    }

    /// Prepares a frame that advances by `seconds`, of either sign, and writes each output to its
    /// buffer.
    ///
    /// # Errors
    ///
    /// Fails, leaving the crowd as it was, if the time is not finite, or unless each output has a
    /// buffer that holds [`Crowd::row_count`] rows, or [`Crowd::due_count`] if it is packed.
    pub fn frame<'a>(
        &'a mut self,
        seconds: f32,
        buffers: impl IntoIterator<Item = Buffer<'a>>,
    ) -> Result<Frame<'a>> {
        if !seconds.is_finite() {
            return Err(Error::invalid(format!(
                "a frame cannot last {seconds} seconds; give a finite time"
            )));
        }
        let (mut checked, mut count) = (<[Buffer; MAX_OUTPUTS]>::default(), 0);
        let mut due = None;
        for buffer in buffers {
            if let Some(&row_bytes) = self.shared.tapes.row_bytes.get(count) {
                let rows = match self.shared.settings.outputs[count].packed {
                    true => *due.get_or_insert_with(|| self.due_count()),
                    false => self.row_count(),
                };
                checked[count] = buffer.holding(rows, row_bytes)?;
            }
            count += 1;
        }
        check_size("the number of buffers", count, self.shared.tapes.row_bytes.len())?;
        // Time that is owed forwards must not cancel against time backwards.
        if seconds != 0.0
            && std::mem::replace(&mut self.goes_backwards, seconds < 0.0) != (seconds < 0.0)
        {
            self.wake_where(0..self.row_count(), |_, _| true);
        }
        self.frames += 1;
        self.stages_done.fill(0);
        let inputs = Inputs { seconds, number: self.frames, ground: None, listed: false };
        Ok(Frame { crowd: self, buffers: checked, inputs })
    }
}

impl<'a> Frame<'a> {
    /// Gives planted feet a ground to stand on. Without one it is level with each character.
    pub fn ground(mut self, ground: &'a dyn Ground) -> Self {
        self.inputs.ground = Some(ground);
        self
    }

    /// Poses only the characters in these rows; free rows are ignored. The others' time, events
    /// and root motion go on unless they lag, and their rows are left untouched.
    pub fn visible(mut self, rows: impl IntoIterator<Item = usize>) -> Self {
        let count = self.crowd.row_count();
        let all = &mut self.crowd.roster.occupants[..count];
        all.iter_mut().for_each(|row| row.set(flag::UNLISTED, true));
        rows.into_iter()
            .filter(|&row| row < count)
            .for_each(|row| all[row].set(flag::UNLISTED, false));
        self.inputs.listed = true;
        self
    }

    /// Runs the whole frame, or what [`Frame::jobs`] have left of it, on rayon's threads if that
    /// feature is on.
    ///
    /// throng allocates nothing here, but rayon does to start its threads, and now and then to queue work that comes from
    /// outside its pool. To rule that out, call this from inside the pool, as with
    /// `ThreadPool::install` around the whole loop, or run [`Frame::jobs`] yourself.
    pub fn run(self) {
        Self::run_together([self]);
    }

    /// Runs an array or a vector of frames of several crowds stage by stage, so that their
    /// characters can be partners.
    pub fn run_together(mut frames: impl AsMut<[Self]>) {
        let frames = frames.as_mut();
        if frames.iter().all(|frame| frame.crowd.shared.board.is_none()) {
            // With no barrier between them, a job's state is still in cache for its second stage.
            return frames.iter_mut().for_each(|frame| {
                run_all(
                    frame.crowd.shared.workspaces.len(),
                    frame.split(&[Stage::Advance, Stage::Finish]),
                )
            });
        }
        for stages in [&[Stage::Advance, Stage::Pose][..], &[Stage::Match], &[Stage::Finish]] {
            frames.iter_mut().for_each(|frame| {
                run_all(frame.crowd.shared.workspaces.len(), frame.split(stages))
            });
        }
    }

    /// The jobs of a stage, which may run in any order and on any threads.
    ///
    /// The stages keep their order whatever the host does. Jobs of earlier stages that have not run
    /// are run when the first of these is taken, on the thread that takes it, and a job that has run
    /// does nothing if it is run again.
    pub fn jobs(&mut self, stage: Stage) -> impl ExactSizeIterator<Item = Job<'_>> + Send {
        // A host may ask every stage for its `len` before it runs any, so this call does no work.
        let count = self.job_count(stage.alone());
        let mut jobs = [self].into_iter().flat_map(move |frame| {
            while let Some(due) = frame.due_stage().filter(|&due| due.index() < stage.index()) {
                frame.split(due.alone()).for_each(Job::run);
            }
            frame.split(stage.alone())
        });
        (0..count).map(move |_| jobs.next().expect("a stage has as many jobs as it counts"))
    }

    /// The first stage that has a job which has not run.
    fn due_stage(&self) -> Option<Stage> {
        Stage::ALL.iter().copied().find(|stage| {
            let jobs = &self.crowd.stages_done[..self.job_count(stage.alone())];
            jobs.iter().any(|&done| done <= stage.index())
        })
    }

    fn job_count(&self, stages: &[Stage]) -> usize {
        let shared = &self.crowd.shared;
        let idle = shared.board.is_none() && matches!(stages, [Stage::Pose | Stage::Match]);
        if idle { 0 } else { self.crowd.row_count().div_ceil(shared.rows_per_job) }
    }

    fn split(&mut self, stages: &'static [Stage]) -> impl ExactSizeIterator<Item = Job<'_>> + Send {
        let (rows, jobs) = (self.crowd.row_count(), self.job_count(stages));
        let Crowd { shared, roster, state, motion, events, lags, links, pool, stages_done, .. } =
            &mut *self.crowd;
        let (shared, inputs, per_character) = (&*shared, self.inputs, events.per_character);
        let host_poses = pool.quads();
        let mut rest = RowRange {
            first_row: 0,
            occupants: &mut roster.occupants[..rows],
            state,
            motion,
            events: &mut events.events,
            lags: &mut lags.rows,
            held_names: &mut lags.held_names,
            links,
            buffers: self.buffers.each_mut().map(Buffer::reborrow),
        };
        events.tallies[..jobs].iter_mut().zip(stages_done).map(move |(tally, stages_done)| {
            // A job that has posed its rows has also changed the flags that said which were due.
            let posed = |rows: &[Occupant]| match *stages_done > Stage::Finish.index() {
                _ if !stages.contains(&Stage::Finish) => 0,
                true => rows.iter().filter(|row| row.flags & flag::WRITTEN != 0).count(),
                false => count_due(rows, inputs.number, inputs.listed),
            };
            let range = rest.take(shared, per_character, posed);
            Job { work: Work { shared, inputs, host_poses, range, tally }, stages, stages_done }
        })
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        let Crowd { shared, roster, events, packed_rows, .. } = &mut *self.crowd;
        events.close_up(shared.rows_per_job);
        if shared.packs() {
            packed_rows.clear();
            packed_rows.extend(roster.flagged(flag::WRITTEN).map(|row| row as u32));
        }
    }
}

#[cfg(not(feature = "rayon"))]
fn run_all<'a>(_threads: usize, jobs: impl Iterator<Item = Job<'a>>) {
    jobs.for_each(Job::run);
}

/// Workers take jobs from one queue. Joining them, unlike rayon's bridge, allocates nothing.
#[cfg(feature = "rayon")]
fn run_all<'a>(threads: usize, jobs: impl ExactSizeIterator<Item = Job<'a>> + Send) {
    fn spread(workers: usize, work: &(impl Fn() + Sync)) {
        if workers > 1 {
            rayon::join(|| spread(workers / 2, work), || spread(workers.div_ceil(2), work));
        } else {
            work();
        }
    }
    let workers = if threads > 1 && jobs.len() > 1 {
        threads.min(jobs.len()).min(rayon::current_num_threads())
    } else {
        1
    };
    let queue = std::sync::Mutex::new(jobs);
    spread(workers, &|| std::iter::from_fn(|| queue.lock().ok()?.next()).for_each(Job::run));
}

impl std::fmt::Debug for Frame<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Frame").field("seconds", &self.inputs.seconds).finish_non_exhaustive()
    }
}
