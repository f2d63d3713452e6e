//! Writes a file whole or not at all.

use crate::temporary::Temporary;
use crate::{Error, Result};
use std::cell::OnceCell;
use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use tempfile::NamedTempFile;
use throng_formats::{EncodedClip, Rig};

thread_local! {
    static CANCELLED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Has this thread's writes fail, and replace nothing, once `flag` is set. A host that stops waiting
/// for a job thus knows that no file of it will turn up later.
pub fn cancel_writes_on(flag: Arc<AtomicBool>) {
    CANCELLED.with(|own| drop(own.set(flag)));
}

/// Writes an archive of clips that are encoded already.
pub fn write_archive(path: &Path, rig: &Rig, clips: &[EncodedClip]) -> Result<()> {
    write_atomically(path, |out| throng_formats::write(out, rig, clips))
}

/// Lets `fill` write a temporary file beside `path`, then renames it into place.
///
/// A failure or a kill leaves any earlier file whole. A program that has the earlier file mapped
/// goes on seeing it unchanged.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let write = || Replacement::of(path)?.write(fill);
    write().map_err(|cause| explained(path, cause))
}

/// Fails as [`write_atomically`] would before its first byte, and changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    Replacement::of(path).map(drop).map_err(|cause| explained(path, cause))
}

/// The folder that a file lies in, which for a bare name is the working one.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn explained(path: &Path, cause: io::Error) -> Error {
    cause.downcast::<Error>().unwrap_or_else(|cause| {
        let remedy = match cause.kind() {
            io::ErrorKind::InvalidData => "correct that item in the input",
            io::ErrorKind::InvalidFilename => "choose another name",
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => "free some space or choose another folder",
            _ => "check that its folder exists and is writable",
        };
        Error::new(format!("cannot write it: {cause}"), remedy).in_file(path)
    })
}

/// An empty temporary file that is to take the place of `path`.
struct Replacement {
    path: PathBuf,
    existing: Option<Metadata>,
    temporary: Temporary<NamedTempFile>,
}

impl Replacement {
    fn of(path: &Path) -> io::Result<Self> {
        // Writing through a link keeps the link.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = match path.metadata() {
            Err(cause) if cause.kind() == io::ErrorKind::InvalidFilename => return Err(cause),
            found => found.ok(),
        };
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it exists and is not a regular file"));
        }
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(io::ErrorKind::InvalidFilename, "it names a folder"));
        }
        // A rename would get past the file's own protection on Unix, and not on Windows.
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            let remedy = "make it writable, or choose another output";
            return Err(io::Error::other(Error::new("it is read-only", remedy).in_file(&path)));
        }
        // `create_new` gives the usual permissions, where a temporary file would be private.
        let temporary = Temporary::new(|| {
            tempfile::Builder::new()
                .prefix(".throng-")
                .make_in(folder_of(&path), |name| File::create_new(name))
        })?;
        Ok(Self { path, existing, temporary })
    }

    fn write(self, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
        let Self { path, existing, temporary } = self;
        let file = temporary.inner.as_file();
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        out.flush()?;
        drop(out);
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        file.sync_all()?;
        if CANCELLED.with(|flag| flag.get().is_some_and(|flag| flag.load(Ordering::SeqCst))) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        temporary.inner.persist(&path).map(drop).map_err(|failure| {
            // Windows may refuse to replace a file that another program has open or mapped.
            let remedy = "close any program that has it open or mapped, or choose another output";
            let problem = format!("cannot replace it: {}", failure.error);
            io::Error::other(Error::new(problem, remedy).in_file(&path))
        })
    }
}
