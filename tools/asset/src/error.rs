//! The one error type of offline work.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// The result of offline work.
pub type Result<T> = std::result::Result<T, Error>;

/// Bad input: the file, what is wrong with which item in it, and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The file at fault, once it is known.
    pub file: Option<PathBuf>,
    /// The item and what is wrong with it.
    pub problem: String,
    /// What the user can do. It is empty where the problem already says so.
    pub remedy: String,
}

impl Error {
    /// An error whose file a caller adds with [`Error::in_file`].
    pub fn new(problem: impl Display, remedy: impl Display) -> Self {
        Self { file: None, problem: problem.to_string(), remedy: remedy.to_string() }
    }

    /// A file that could not be read.
    pub fn reading(path: &Path, cause: std::io::Error) -> Self {
        Self::new(format!("cannot read it: {cause}"), "check the path").in_file(path)
    }

    /// Names the item that the problem lies in, such as a clip.
    pub fn within(self, item: impl Display) -> Self {
        Self { problem: format!("{item}: {}", self.problem), ..self }
    }

    /// Names the file, unless a more exact one is named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        self.file.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(out, "{}: ", file.display())?;
        }
        out.write_str(&self.problem)?;
        if self.remedy.is_empty() { Ok(()) } else { write!(out, "; {}", self.remedy) }
    }
}

impl From<throng_formats::FormatError> for Error {
    fn from(error: throng_formats::FormatError) -> Self {
        // Each of its messages ends in the remedy.
        let message = error.to_string();
        let (problem, remedy) = message.rsplit_once("; ").unwrap_or((&message, ""));
        Self::new(problem, remedy)
    }
}

impl From<throng::Error> for Error {
    fn from(error: throng::Error) -> Self {
        Self::new(error, "")
    }
}
