//! Does work away from the interpreter, which stays free to show its reports and to hear Ctrl-C.

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{panic, process, thread};
use throng_asset::output::cancel_writes_on;
use throng_asset::{Report, Result};
use throng_cli::Console;

pyo3::import_exception!(throng._reports, Error);

/// How often the interpreter looks for a signal and shows progress. People notice nothing this short.
const POLL: Duration = Duration::from_millis(50);
/// How long an interrupted job is waited for. One that reports no progress in that time, as while it
/// parses a large file, is left to end alone, and writes nothing.
const PATIENCE: Duration = Duration::from_millis(500);
/// The stack of a program's main thread, for which the readers' limits on nesting were chosen.
const STACK_BYTES: usize = 8 << 20;

/// An error in the program's words, as `throng.Error`.
pub fn raised(error: impl std::fmt::Display) -> PyErr {
    Error::new_err(error.to_string())
}

/// Locks what an interrupted job may have held. Such jobs only read it, so it is whole.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a job and the thread that waits for it share.
#[derive(Default)]
struct JobState {
    is_cancelled: Arc<AtomicBool>,
    /// The latest task, steps done and steps in all, until they have been shown.
    progress: Mutex<Option<(String, usize, usize)>>,
}

/// Passes a job's reports on. A message has the name of the listener's method, and its text.
struct Relay {
    state: Arc<JobState>,
    messages: Sender<(&'static str, String)>,
}

impl Report for Relay {
    fn note(&self, text: &str) {
        let _ = self.messages.send(("note", text.to_owned()));
    }

    fn warn(&self, text: &str) {
        let _ = self.messages.send(("warn", text.to_owned()));
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        // Unwinding ends the job from any depth, and drops its temporary files on the way.
        if self.state.is_cancelled.load(Ordering::SeqCst) && !thread::panicking() {
            panic::resume_unwind(Box::new(()));
        }
        *lock(&self.state.progress) = Some((task.to_owned(), done, total));
    }
}

/// Does long work on threads of its own, and tells a `_reports.Listener` about it. An exception from a
/// signal or from the listener stops it.
pub fn run<T: Send + 'static>(
    listener: &Bound<PyAny>,
    work: impl FnOnce(&Console) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (py, state) = (listener.py(), Arc::<JobState>::default());
    let (messages, mut inbox) = mpsc::channel();
    let console = Console::of_host(Relay { state: state.clone(), messages });
    let flag = state.is_cancelled.clone();
    let pool =
        build(ThreadPoolBuilder::new().start_handler(move |_| cancel_writes_on(flag.clone())))?;
    let worker = thread::Builder::new().spawn(move || {
        let done = pool.install(|| work(&console));
        console.kept_results().lines().for_each(|line| console.note(line));
        done
    })?;
    if let Err(exception) = listen(listener, &mut inbox, &state) {
        state.is_cancelled.store(true, Ordering::SeqCst);
        let start = Instant::now();
        py.detach(
            move || while inbox.recv_timeout(PATIENCE.saturating_sub(start.elapsed())).is_ok() {},
        );
        return Err(exception);
    }
    py.detach(|| worker.join()).unwrap_or_else(|cause| panic::resume_unwind(cause)).map_err(raised)
}

/// Shows a job's reports until it ends.
fn listen(
    listener: &Bound<PyAny>,
    inbox: &mut Receiver<(&'static str, String)>,
    state: &JobState,
) -> PyResult<()> {
    loop {
        let inbox = &mut *inbox;
        match listener.py().detach(move || inbox.recv_timeout(POLL)) {
            Ok((method, text)) => drop(listener.call_method1(method, (text,))?),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        listener.py().check_signals()?;
        let progress = lock(&state.progress).take();
        progress.map(|progress| listener.call_method1("progress", progress)).transpose()?;
    }
}

/// Threads that are kept for work that is too short to need a job.
pub fn kept_pool() -> PyResult<&'static ThreadPool> {
    // A forked process has none of its parent's threads, so it needs a pool of its own. That is also
    // why rayon's global pool is never used.
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    match &mut *lock(&POOL) {
        Some((owner, pool)) if *owner == process::id() => Ok(pool),
        stale => {
            let pool = Box::leak(Box::new(build(ThreadPoolBuilder::new())?));
            Ok(stale.insert((process::id(), pool)).1)
        }
    }
}

fn build(pool: ThreadPoolBuilder) -> PyResult<ThreadPool> {
    let failed = |cause| PyOSError::new_err(format!("cannot start threads: {cause}"));
    pool.stack_size(STACK_BYTES).build().map_err(failed)
}
