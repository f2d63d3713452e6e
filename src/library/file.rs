//! An open archive file, which everything that is taken from it keeps alive.

use crate::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};
use throng_formats::{FormatError, Rig, Storage};

#[derive(Clone)]
pub(crate) struct ArchiveFile(Arc<Opened>);

struct Opened {
    path: PathBuf,
    contents: throng_formats::Archive,
    fingerprint: u64,
    digest: u64,
}

impl ArchiveFile {
    pub fn open(path: &Path, storage: io::Result<Storage>) -> Result<Self> {
        let storage = storage.map_err(|cause| Error::Io { file: path.to_owned(), cause })?;
        let contents = throng_formats::Archive::open(storage).map_err(|fault| bad(path, fault))?;
        let fingerprint = contents.rig().skeleton.fingerprint();
        let digest = contents.digest();
        Ok(Self(Arc::new(Opened { path: path.to_owned(), contents, fingerprint, digest })))
    }

    pub fn contents(&self) -> &throng_formats::Archive {
        &self.0.contents
    }

    pub fn rig(&self) -> &Rig {
        self.contents().rig()
    }

    /// That of its skeleton.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The same for every opening of the same bytes.
    pub fn identity(&self) -> u64 {
        self.0.digest
    }

    pub fn fault(&self, fault: FormatError) -> Error {
        bad(&self.0.path, fault)
    }
}

fn bad(path: &Path, fault: FormatError) -> Error {
    Error::BadArchive { file: path.to_owned(), problem: fault.to_string() }
}

impl fmt::Debug for ArchiveFile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Archive").field(&self.0.path).finish()
    }
}
