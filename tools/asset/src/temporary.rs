//! Keeps a list of temporary files, so that a program that is interrupted can remove them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn paths() -> MutexGuard<'static, Vec<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file or folder that is on the list for as long as it lasts.
pub struct Temporary<T> {
    /// The file or folder, which removes itself. It comes first, so that it is dropped first.
    pub inner: T,
    _listing: Listing,
}

impl<T: AsRef<Path>> Temporary<T> {
    /// Lists what `make` makes. No interrupt can come between the two.
    pub fn new(make: impl FnOnce() -> io::Result<T>) -> io::Result<Self> {
        let mut paths = paths();
        let inner = make()?;
        paths.push(inner.as_ref().to_owned());
        Ok(Self { _listing: Listing(inner.as_ref().to_owned()), inner })
    }
}

struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        paths().retain(|path| *path != self.0);
    }
}

/// Removes everything on the list, and lets nothing new be made while `exit` ends the program.
pub fn remove_all_and(exit: impl FnOnce()) {
    let paths = paths();
    for path in paths.iter() {
        // One that is gone already has just been renamed into its place.
        let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
    exit();
}
