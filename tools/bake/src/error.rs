//! Why baking failed.

use std::fmt::{self, Display};
use std::path::Path;

/// The result of baking.
pub type Result<T> = std::result::Result<T, Error>;

/// Bad input, or a file that cannot be read or written. It prints as `file: problem; remedy`.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) throng_asset::Error);

impl Error {
    /// The file at fault, or the name that was given to bytes or arrays.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The item, and what is wrong with it. Several mistakes in a JSON file have a line each.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    /// What to do about it, unless the problem says that already.
    pub fn remedy(&self) -> Option<&str> {
        Some(self.0.remedy.as_str()).filter(|remedy| !remedy.is_empty())
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(&self.0, out)
    }
}

/// The message, since this is what `unwrap` and a `main` that fails will print.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(&self.0, out)
    }
}

impl std::error::Error for Error {}

/// Refuses a length that the command's flag of that name would refuse.
pub(crate) fn check_metres(option: &str, metres: f64) -> throng_asset::Result<()> {
    if metres.is_normal() && metres > 0.0 {
        return Ok(());
    }
    let problem = format!("the {option} is {metres}");
    Err(throng_asset::Error::new(problem, "give a positive number of metres"))
}
