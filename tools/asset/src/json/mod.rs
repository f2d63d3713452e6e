//! Reads JSON that people typed, and says where it is wrong.
//!
//! Reading a value never stops at a mistake: the mistake is noted in the [`Document`] and the call
//! gives `None`. [`Document::finish`] then reports them all, so one run shows everything to mend.
//!
//! ```
//! use throng_asset::{Quiet, json::Document};
//!
//! let document = Document::parse("{ \"sped\": 2, } // fast", "gait.json".as_ref())?;
//! let gait = document.root().object(&["speed"]);
//! let speed = gait.and_then(|gait| gait.require("speed")?.number());
//! let error = document.finish(speed, &Quiet).unwrap_err();
//! assert!(error.problem.contains("line 1, column 3: unknown key \"sped\"; did you mean \"speed\""));
//! # Ok::<(), throng_asset::Error>(())
//! ```

mod names;
mod node;
mod remarks;
mod text;

pub use names::{Names, suggestion};
pub use node::{JsonNode, Object};

use crate::{Error, Report, Result};
use remarks::Remarks;
use std::path::{Path, PathBuf};

/// A parsed file, with the mistakes and warnings that reading its values has found so far.
pub struct Document {
    path: PathBuf,
    root: text::JsonValue,
    remarks: Remarks,
}

impl Document {
    /// Reads a file in UTF-8 or UTF-16, with or without comments and trailing commas.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path).map_err(|cause| Error::reading(path, cause))?, path)
    }

    /// As [`Self::read`], for a file in memory. `path` is named in messages.
    pub fn from_bytes(bytes: &[u8], path: &Path) -> Result<Self> {
        Self::parse(&text::decode(bytes).map_err(|error| error.in_file(path))?, path)
    }

    /// Parses text. `path` is named in messages.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let root = text::parse(&text).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), root, remarks: Remarks::new(text) })
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The outermost value.
    pub fn root(&self) -> JsonNode<'_> {
        JsonNode::new(&self.remarks, &self.root, "")
    }

    /// Whether no mistake has been found yet.
    pub fn is_sound(&self) -> bool {
        self.remarks.mistakes.borrow().is_empty()
    }

    /// Passes on the warnings, then gives what was read or an error that lists every mistake.
    pub fn finish<T>(&self, read: Option<T>, report: &dyn Report) -> Result<T> {
        for warning in self.remarks.lines(self.remarks.warnings.take()) {
            report.warn_about(&self.path, &warning);
        }
        let mut mistakes = self.remarks.mistakes.take();
        // A value that several items share is read, and found wrong, once for each.
        mistakes.sort();
        mistakes.dedup();
        let count = mistakes.len();
        let lines = self.remarks.lines(mistakes);
        let problem = match (read, count) {
            (Some(read), 0) => return Ok(read),
            (None, 0) => "it does not hold what was expected".to_owned(),
            (_, 1) => lines.concat(),
            _ => format!("{count} mistakes:\n  {}", lines.join("\n  ")),
        };
        Err(Error::new(problem, "").in_file(&self.path))
    }
}

/// The shortest decimal that reads back as this `f32`, where widening would print its rounding.
pub fn shortest(value: f32) -> serde_json::Value {
    value.to_string().parse::<f64>().map_or(serde_json::Value::Null, Into::into)
}

/// The word for a meaning, among the options that [`JsonNode::choice`] takes.
pub fn word_for<T: PartialEq>(words: &[(&'static str, T)], meaning: T) -> &'static str {
    words.iter().find(|word| word.1 == meaning).map_or("", |word| word.0)
}
