//! An input of any job.

use crate::baked::Baked;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throng_asset::json::Document;
use throng_asset::{Asset, Error, Report, Result};
use throng_files::import::{Arrays, ImportOptions, SourceFile};

/// An input: a file on disk, a file's bytes, [`Arrays`], or what an earlier job has [`Baked`].
///
/// All but bytes convert by themselves, and a string is a path. Nothing is read before `bake`.
#[derive(Clone)]
pub struct Source(Contents);

#[derive(Clone)]
enum Contents {
    File(PathBuf),
    Bytes(PathBuf, Arc<Vec<u8>>),
    Arrays(Arc<Arrays>),
}

impl Source {
    /// A file that is in memory. Its format is told from its contents. The name stands for its
    /// path: messages give it, and a nameless clip is called after it.
    ///
    /// No other file is opened, so a glTF file must hold its own buffers, as a GLB file does.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self(Contents::Bytes(name.into(), Arc::new(bytes.into())))
    }

    pub(crate) fn name(&self) -> &Path {
        match &self.0 {
            Contents::File(name) | Contents::Bytes(name, _) => name,
            Contents::Arrays(arrays) => arrays.name(),
        }
    }

    /// Reads it as something to import.
    pub(crate) fn scene(&self, options: &ImportOptions, report: &dyn Report) -> Result<SourceFile> {
        match &self.0 {
            Contents::File(path) => SourceFile::read(path, options, report),
            Contents::Bytes(name, bytes) => SourceFile::from_bytes(name, bytes, options, report),
            Contents::Arrays(arrays) => SourceFile::from_arrays(arrays, options),
        }
    }

    /// Opens it as the input of a job that makes other clips, and so drops its motion databases.
    pub(crate) fn archive(&self, report: &dyn Report) -> Result<throng_formats::Archive> {
        let archive = match &self.0 {
            Contents::File(path) => Asset::open_archive(path),
            Contents::Bytes(name, bytes) => Asset::open_archive_bytes(bytes, name),
            Contents::Arrays(arrays) => {
                let remedy = "bake them with `Import`, and give the result";
                Err(Error::new("these are arrays, not an archive", remedy).in_file(arrays.name()))
            }
        }?;
        throng_rigging::jobs::warn_of_databases(&archive, self.name(), report);
        Ok(archive)
    }

    pub(crate) fn json(&self) -> Result<Document> {
        match &self.0 {
            Contents::File(path) => Document::read(path),
            Contents::Bytes(name, bytes) => Document::from_bytes(bytes, name),
            Contents::Arrays(arrays) => {
                let remedy = "give a JSON file, or its text through `Source::bytes`";
                Err(Error::new("these are arrays, not JSON", remedy).in_file(arrays.name()))
            }
        }
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self(Contents::File(path))
    }
}

impl From<String> for Source {
    fn from(path: String) -> Self {
        PathBuf::from(path).into()
    }
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Source {
    fn from(path: &P) -> Self {
        path.as_ref().to_owned().into()
    }
}

impl From<Arrays> for Source {
    fn from(arrays: Arrays) -> Self {
        Self(Contents::Arrays(Arc::new(arrays)))
    }
}

impl From<&Baked> for Source {
    fn from(baked: &Baked) -> Self {
        Self(Contents::Bytes(baked.name.clone(), baked.bytes.clone()))
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Source").field(&self.name()).finish()
    }
}
