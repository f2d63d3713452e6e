//! The `-o` and `--force` flags that every writing command shares.

use std::path::{Path, PathBuf};
use throng_asset::output::check_writable;
use throng_asset::{Error, Result};

/// Where a command writes.
#[derive(clap::Args)]
pub struct Destination {
    /// The file to write.
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Allow the output to replace one of the command's own inputs.
    #[arg(long)]
    force: bool,
    /// Whether an output that exists may turn out to need no writing.
    #[arg(skip)]
    may_be_current: bool,
}

impl Destination {
    /// An output that may replace an input only with `force`.
    pub fn at(output: PathBuf, force: bool) -> Self {
        Self { output, force, may_be_current: false }
    }

    /// Leaves it to the command to try an output that exists, once it knows that it is out of date.
    pub fn unless_current(self) -> Self {
        Self { may_be_current: true, ..self }
    }

    /// The path to write, unless it is one of `inputs` or cannot be written.
    pub fn apart_from(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<&Path> {
        self.spare(&self.output, inputs).map(|()| self.output.as_path())
    }

    /// Fails if `output`, which may be a further file to write, is one of `inputs` or cannot be
    /// written. Commands ask this before their work.
    pub fn spare(&self, output: &Path, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
        let is_output = |input: &Path| same_file::is_same_file(input, output).unwrap_or(false);
        // Comparing opens both files, which would wait on a pipe.
        let at_risk = !self.force && output.is_file();
        if at_risk
            && inputs.into_iter().any(|input| input.as_ref().is_file() && is_output(input.as_ref()))
        {
            let remedy = "choose another output, or pass --force to replace it";
            return Err(Error::new("it is both an input and the output", remedy).in_file(output));
        }
        if self.may_be_current && output.is_file() { Ok(()) } else { check_writable(output) }
    }

    /// The output's extension in lower case, without the dot.
    pub fn extension(&self) -> String {
        self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

/// An input's path in a form that still names it after a host has changed its working folder.
pub fn anchored(input: impl AsRef<Path>) -> PathBuf {
    std::path::absolute(&input).unwrap_or_else(|_| input.as_ref().to_owned())
}
