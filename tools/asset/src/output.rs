//! Writes a file whole or not at all.

use crate::{Error, Result};
use std::io::{self, BufWriter, Write};
use std::{fs::File, path::Path};
use throng_formats::{EncodedClip, Rig};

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
    replace(path, fill).map_err(|cause| match cause.downcast::<Error>() {
        Ok(error) => error,
        Err(cause) => {
            let remedy = match cause.kind() {
                io::ErrorKind::InvalidData => "correct that item in the input",
                io::ErrorKind::StorageFull
                | io::ErrorKind::QuotaExceeded
                | io::ErrorKind::FileTooLarge => "free some space or choose another folder",
                _ => "check that its folder exists and is writable",
            };
            Error::new(format!("cannot write it: {cause}"), remedy).in_file(path)
        }
    })
}

fn replace(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    // Writing through a link keeps the link.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists and is not a regular file"));
    }
    // A rename would get past the file's own protection on Unix, and not on Windows.
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        let remedy = "make it writable, or choose another output";
        return Err(io::Error::other(Error::new("it is read-only", remedy).in_file(&path)));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // `create_new` gives the usual permissions, where a temporary file would be private.
    let temporary = tempfile::Builder::new()
        .prefix(".throng-")
        .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name))?;
    let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
    fill(&mut out)?;
    out.flush()?;
    drop(out);
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(&path).map(drop).map_err(|failure| {
        // Windows may refuse to replace a file that another program has open or mapped.
        let remedy = "close any program that has it open or mapped, or choose another output";
        let problem = format!("cannot replace it: {}", failure.error);
        io::Error::other(Error::new(problem, remedy).in_file(&path))
    })
}
