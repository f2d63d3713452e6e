//! Notes, warnings and progress, by which slow work tells its user what it is doing.

use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Receives notes, warnings and progress, possibly from several threads.
pub trait Report: Sync {
    /// Something that was read or decided, as expected.
    fn note(&self, _text: &str) {}
    /// Something that was assumed or skipped, which the user may want to correct.
    fn warn(&self, _text: &str) {}
    /// `done` of `total` steps of a task are finished.
    fn progress(&self, _task: &str, _done: usize, _total: usize) {}
}

/// Reports nothing.
pub struct Quiet;

impl Report for Quiet {}

/// Collects warnings.
impl Report for Mutex<Vec<String>> {
    fn warn(&self, text: &str) {
        self.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push(text.to_owned());
    }
}

/// Starts every message with the name of a file.
pub struct About<'a>(pub &'a Path, pub &'a dyn Report);

impl Report for About<'_> {
    fn note(&self, text: &str) {
        self.1.note(&format!("{}: {text}", self.0.display()));
    }

    fn warn(&self, text: &str) {
        self.1.warn(&format!("{}: {text}", self.0.display()));
    }
}

/// Gives each warning once, though many clips of one file may earn it.
pub struct WarnOnce<'a> {
    inner: &'a dyn Report,
    given: Mutex<BTreeSet<String>>,
}

impl<'a> WarnOnce<'a> {
    /// Passes new warnings, and all progress, on to `inner`.
    pub fn new(inner: &'a dyn Report) -> Self {
        Self { inner, given: Mutex::default() }
    }
}

impl Report for WarnOnce<'_> {
    fn warn(&self, text: &str) {
        if self.given.lock().is_ok_and(|mut given| given.insert(text.to_owned())) {
            self.inner.warn(text);
        }
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        self.inner.progress(task, done, total);
    }
}

/// Works in parallel with progress, and passes on warnings in the order of the jobs.
pub fn in_parallel<Job: Sync, Done: Send>(
    task: &str,
    jobs: &[Job],
    report: &dyn Report,
    work: impl Fn(&Job, &dyn Report) -> Done + Sync,
) -> Vec<Done> {
    let finished = AtomicUsize::new(0);
    let run = |job| {
        let warnings = Mutex::new(Vec::new());
        let done = work(job, &warnings);
        report.progress(task, finished.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
        (done, warnings)
    };
    let pass_on = |(done, warnings): (Done, Mutex<Vec<String>>)| {
        warnings.into_inner().iter().flatten().for_each(|warning| report.warn(warning));
        done
    };
    jobs.par_iter().map(run).collect::<Vec<_>>().into_iter().map(pass_on).collect()
}
