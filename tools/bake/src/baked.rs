//! What every job gives.

use crate::error::{Error, Result};
use crate::messages::{Messages, Warning};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throng_asset::archive_with_databases;
use throng_asset::output::write_atomically;
use throng_formats::database::EncodedDatabase;
use throng_formats::{EncodedClip, Rig};

/// A finished archive in memory, with what was said while it was made.
///
/// A reference to it is a [`Source`](crate::Source), so one job's result can be the next one's input.
#[derive(Clone)]
pub struct Baked {
    /// What later messages call it.
    pub(crate) name: PathBuf,
    pub(crate) bytes: Arc<Vec<u8>>,
    pub(crate) map_json: Option<String>,
    largest_error: f64,
    warnings: Vec<Warning>,
    notes: Vec<String>,
}

impl Baked {
    pub(crate) fn new(
        name: &Path,
        rig: &Rig,
        clips: &[EncodedClip],
        databases: &[EncodedDatabase],
        messages: Messages,
    ) -> throng_asset::Result<Self> {
        let bytes = archive_with_databases(rig, clips, databases);
        let bytes = Arc::new(bytes.map_err(|error| error.in_file(name))?);
        let largest_error = clips.iter().map(|clip| clip.entry.error).fold(0.0, f32::max).into();
        let (warnings, notes) = messages.into_lists();
        Ok(Self { name: name.to_owned(), bytes, map_json: None, largest_error, warnings, notes })
    }

    /// Opens a copy of it, to animate with.
    ///
    /// # Errors
    ///
    /// Fails if there is no memory for the copy.
    pub fn to_archive(&self) -> Result<throng::Archive> {
        throng::Archive::from_bytes(&self.bytes).map_err(|cause| Error(cause.into()))
    }

    /// The contents of a `.throng` file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// As [`Baked::as_bytes`], to keep.
    pub fn into_bytes(self) -> Vec<u8> {
        Arc::unwrap_or_clone(self.bytes)
    }

    /// Writes it as a file, whole or not at all. A program that has an earlier file of that name
    /// mapped goes on seeing it unchanged.
    ///
    /// # Errors
    ///
    /// Fails, leaving any earlier file as it was, if the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), |out| out.write_all(&self.bytes)).map_err(Error)
    }

    /// The furthest, in metres, that a point 3 cm from a bone is from its source in any clip. It is
    /// over the tolerance where no way of storing a clip could meet that.
    pub fn largest_error(&self) -> f64 {
        self.largest_error
    }

    /// What was assumed or skipped, in the order that the command would print it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// What was read or decided as expected, such as each file's clips, and hints for a log.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The map that a [`Retarget`](crate::Retarget) or a [`Mirror`](crate::Mirror) used, as the
    /// JSON that `--write-map` writes. It can be edited and given to their `map`.
    pub fn map_json(&self) -> Option<&str> {
        self.map_json.as_deref()
    }
}

impl std::fmt::Debug for Baked {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Baked")
            .field("name", &self.name)
            .field("bytes", &self.bytes.len())
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
