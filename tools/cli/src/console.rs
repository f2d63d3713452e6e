//! Everything that the program prints: results, notes, warnings and progress.

use crate::escape::Escaping;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use throng_asset::{Error, Report, Result};

/// How often progress is logged where no terminal can show a bar.
const LOG_EVERY: Duration = Duration::from_secs(2);

/// Standard output and standard error. Unlike `println!`, it does not panic on a closed pipe, and
/// lets no escape sequence through.
pub struct Console {
    progress: Mutex<Progress>,
    host: Option<Embedder>,
}

/// A host that hears everything in place of the terminal.
struct Embedder {
    report: Box<dyn Report + Send>,
    /// The results, which are kept for it.
    kept: Mutex<Vec<u8>>,
}

struct Progress {
    bar: Option<ProgressBar>,
    logged: Instant,
}

impl Default for Console {
    fn default() -> Self {
        Self { progress: Mutex::new(Progress { bar: None, logged: Instant::now() }), host: None }
    }
}

impl Console {
    /// A console that prints nothing: `host` gets the reports, and the results are kept.
    pub fn of_host(host: impl Report + Send + 'static) -> Self {
        Self {
            host: Some(Embedder { report: Box::new(host), kept: Mutex::default() }),
            ..Self::default()
        }
    }

    /// The results that were kept for a host.
    pub fn kept_results(&self) -> String {
        let kept = self.host.as_ref().and_then(|host| host.kept.lock().ok());
        kept.map_or_else(String::new, |kept| String::from_utf8_lossy(&kept).into_owned())
    }

    /// Lets `fill` write a result to standard output. A reader that has gone is no error.
    pub fn result(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if let Some(Embedder { kept, .. }) = &self.host {
            let mut kept = kept.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            return fill(&mut *kept).map_err(|cause| Error::new(cause, ""));
        }
        self.clear_bar();
        let mut out = Escaping(BufWriter::new(io::stdout().lock()));
        match fill(&mut out).and_then(|()| out.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
                format!("cannot write to standard output: {cause}"),
                "send it somewhere with room",
            )),
            _ => Ok(()),
        }
    }

    /// Says why the command failed.
    pub fn error(&self, error: &Error) {
        self.line(format_args!("error: {error}"));
    }

    fn line(&self, text: std::fmt::Arguments) {
        self.clear_bar();
        // There is nowhere left to report a failure to write to standard error.
        let _ = writeln!(Escaping(io::stderr().lock()), "{text}");
    }

    fn clear_bar(&self) {
        if let Some(bar) = self.state().bar.take() {
            bar.finish_and_clear();
        }
    }

    fn state(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Report for Console {
    fn note(&self, text: &str) {
        match &self.host {
            Some(host) => host.report.note(text),
            None => self.line(format_args!("{text}")),
        }
    }

    fn warn(&self, text: &str) {
        match &self.host {
            Some(host) => host.report.warn(text),
            None => self.line(format_args!("warning: {text}")),
        }
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        if let Some(host) = &self.host {
            return host.report.progress(task, done, total);
        }
        if done >= total {
            return self.clear_bar();
        }
        let mut state = self.state();
        if io::stderr().is_terminal() {
            let bar = state.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}");
                ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()))
            });
            bar.set_length(total as u64);
            bar.set_message(task.to_owned());
            bar.set_position(done as u64);
        } else if state.logged.elapsed() >= LOG_EVERY {
            state.logged = Instant::now();
            drop(state);
            self.line(format_args!("{task}: {done} of {total}"));
        }
    }
}
