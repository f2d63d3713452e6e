//! Keeps what the command would print while it works.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use throng_asset::Report;

/// Something that baking assumed or skipped, which the user may want to correct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    file: Option<PathBuf>,
    message: String,
}

impl Warning {
    /// The file that it is about, if it is about one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// What was found and what to do about it, without the file.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(out, "{}: ", file.display())?;
        }
        out.write_str(&self.message)
    }
}

/// The warnings and notes of one job.
#[derive(Default)]
pub(crate) struct Messages {
    warnings: Mutex<Vec<Warning>>,
    notes: Mutex<Vec<String>>,
}

impl Messages {
    pub fn into_lists(self) -> (Vec<Warning>, Vec<String>) {
        let warnings = self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        (warnings, self.notes.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

fn push<T>(list: &Mutex<Vec<T>>, item: T) {
    list.lock().unwrap_or_else(PoisonError::into_inner).push(item);
}

impl Report for Messages {
    fn note(&self, text: &str) {
        push(&self.notes, text.to_owned());
    }

    fn warn(&self, text: &str) {
        push(&self.warnings, Warning { file: None, message: text.to_owned() });
    }

    fn warn_about(&self, file: &Path, text: &str) {
        push(&self.warnings, Warning { file: Some(file.to_owned()), message: text.to_owned() });
    }
}
