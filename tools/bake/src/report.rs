//! How long work tells its user what it is doing.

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
impl Report for std::sync::Mutex<Vec<String>> {
    fn warn(&self, text: &str) {
        self.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push(text.to_owned());
    }
}
