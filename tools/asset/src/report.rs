//! Notes, warnings and progress, by which slow work tells its user what it is doing.

use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// Receives notes, warnings and progress, possibly from several threads.
pub trait Report: Sync {
    /// Something that was read or decided, as expected.
    fn note(&self, _text: &str) {}
    /// Something that was assumed or skipped, which the user may want to correct.
    fn warn(&self, _text: &str) {}
    /// A warning about one file.
    fn warn_about(&self, file: &Path, text: &str) {
        self.warn(&format!("{}: {text}", file.display()));
    }
    /// `done` of `total` steps of a task are finished.
    fn progress(&self, _task: &str, _done: usize, _total: usize) {}
}

/// Reports nothing.
pub struct Quiet;

impl Report for Quiet {}

/// Collects warnings.
impl Report for Mutex<Vec<String>> {
    fn warn(&self, text: &str) {
        self.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
    }
}

/// Starts every message with the name of a file.
pub struct About<'a>(pub &'a Path, pub &'a dyn Report);

impl Report for About<'_> {
    fn note(&self, text: &str) {
        self.1.note(&format!("{}: {text}", self.0.display()));
    }

    fn warn(&self, text: &str) {
        self.1.warn_about(self.0, text);
    }
}

/// The text of a warning, and the file that it is about.
type Remark = (Option<PathBuf>, String);

fn pass_on((file, text): &Remark, report: &dyn Report) {
    match file {
        Some(file) => report.warn_about(file, text),
        None => report.warn(text),
    }
}

/// Keeps warnings, to pass them on later.
#[derive(Default)]
struct Deferred(Mutex<Vec<Remark>>);

impl Deferred {
    fn keep(&self, remark: Remark) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(remark);
    }
}

impl Report for Deferred {
    fn warn(&self, text: &str) {
        self.keep((None, text.to_owned()));
    }

    fn warn_about(&self, file: &Path, text: &str) {
        self.keep((Some(file.to_owned()), text.to_owned()));
    }
}

/// So many files get the same warning by name. A folder of captures would bury all other warnings.
const MOST_NAMED_FILES: usize = 5;

/// Gives each warning once, though many clips of one file may earn it. Of many files that earn the
/// same one it names the first few, and counts the others when it is dropped.
pub struct WarnOnce<'a> {
    inner: &'a dyn Report,
    /// The files that each text is about.
    given: Mutex<BTreeMap<String, BTreeSet<Option<PathBuf>>>>,
}

impl<'a> WarnOnce<'a> {
    /// Passes new warnings, and all progress, on to `inner`.
    pub fn new(inner: &'a dyn Report) -> Self {
        Self { inner, given: Mutex::default() }
    }

    fn give(&self, remark: Remark) {
        let mut given = self.given.lock().unwrap_or_else(PoisonError::into_inner);
        let files = given.entry(remark.1.clone()).or_default();
        if files.insert(remark.0.clone()) && files.len() <= MOST_NAMED_FILES {
            pass_on(&remark, self.inner);
        }
    }
}

impl Drop for WarnOnce<'_> {
    fn drop(&mut self) {
        for (text, files) in self.given.get_mut().unwrap_or_else(PoisonError::into_inner) {
            if let more @ 1.. = files.len().saturating_sub(MOST_NAMED_FILES) {
                self.inner.warn(&format!("and {more} more of the files: {text}"));
            }
        }
    }
}

impl Report for WarnOnce<'_> {
    fn warn(&self, text: &str) {
        self.give((None, text.to_owned()));
    }

    fn warn_about(&self, file: &Path, text: &str) {
        self.give((Some(file.to_owned()), text.to_owned()));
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
        let warnings = Deferred::default();
        let done = work(job, &warnings);
        report.progress(task, finished.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
        (done, warnings)
    };
    let finish = |(done, warnings): (Done, Deferred)| {
        warnings.0.into_inner().iter().flatten().for_each(|remark| pass_on(remark, report));
        done
    };
    jobs.par_iter().map(run).collect::<Vec<_>>().into_iter().map(finish).collect()
}
