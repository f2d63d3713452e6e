//! The files that a pack reads, each hashed and parsed at most once, and only when that is needed.

use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throng_asset::math::Up;
use throng_asset::report::in_parallel;
use throng_asset::{Asset, Error, Report, Result};
use throng_files::import::{self, SourceFile};
use throng_formats::Archive;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// What a pack says about a file that the file may not say itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Conventions {
    unit_bits: Option<u64>,
    up: Option<Up>,
}

impl Conventions {
    pub fn new(unit: Option<f64>, up: Option<Up>) -> Self {
        Self { unit_bits: unit.map(f64::to_bits), up }
    }

    /// The text that goes into a file's hash. Archives store hashes that are made from it, so any
    /// other spelling would change their bytes and build every clip again.
    fn hashed_text(self) -> String {
        format!("Reading {{ unit_bits: {:?}, up: {:?} }}", self.unit_bits, self.up)
    }
}

/// A source file with the way to read it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct InputFile {
    pub path: PathBuf,
    pub conventions: Conventions,
}

impl InputFile {
    /// Takes from `other` what is not said about this file.
    pub fn or(self, other: Conventions) -> Self {
        let Conventions { unit_bits, up } = self.conventions;
        let conventions =
            Conventions { unit_bits: unit_bits.or(other.unit_bits), up: up.or(other.up) };
        Self { conventions, ..self }
    }
}

pub(super) struct Library {
    options: import::ImportOptions,
    hashes: BTreeMap<InputFile, Result<u128>>,
    sources: BTreeMap<InputFile, Result<SourceFile>>,
    archives: BTreeMap<PathBuf, Result<Arc<Archive>>>,
    /// Every file that has been read.
    pub inputs: BTreeSet<PathBuf>,
    /// The file that gives the skeleton, once that is known.
    pub skeleton: Option<PathBuf>,
}

impl Library {
    pub fn new(allow_outside_files: bool) -> Self {
        let options = import::ImportOptions { allow_outside_files, ..Default::default() };
        Self {
            options,
            hashes: BTreeMap::new(),
            sources: BTreeMap::new(),
            archives: BTreeMap::new(),
            inputs: BTreeSet::new(),
            skeleton: None,
        }
    }

    /// Hashes files, each with its reading and the buffers that it names.
    pub fn hash_all<'f>(&mut self, files: impl IntoIterator<Item = &'f InputFile>) {
        let new: BTreeSet<_> =
            files.into_iter().filter(|file| !self.hashes.contains_key(file)).collect();
        let hash = |file: &InputFile| -> Result<(u128, Vec<PathBuf>)> {
            let mut paths = import::dependencies(&file.path, &self.options)?;
            paths.push(file.path.clone());
            let mut hash = Xxh3::new();
            hash.update(file.conventions.hashed_text().as_bytes());
            for path in &paths {
                hash.update(&hash_of(path)?.to_le_bytes());
            }
            Ok((hash.digest128(), paths))
        };
        for (file, hashed) in new.into_par_iter().map(|file| (file, hash(file))).collect::<Vec<_>>()
        {
            self.inputs.extend(hashed.iter().flat_map(|(_, paths)| paths.clone()));
            self.hashes.insert(file.clone(), hashed.map(|(hash, _)| hash));
        }
    }

    /// The hash of a file that was given to [`Library::hash_all`].
    pub fn hash(&self, file: &InputFile) -> Result<u128> {
        self.hashes[file].clone()
    }

    /// Hashes a file that refers to no other, such as a map.
    pub fn hash_plain(&mut self, path: &Path) -> Result<u128> {
        self.inputs.insert(path.to_owned());
        hash_of(path)
    }

    /// Another archive, with every byte checked.
    pub fn archive(&mut self, path: &Path) -> Result<Arc<Archive>> {
        self.inputs.insert(path.to_owned());
        let open = || Asset::open_archive(path).map(Arc::new);
        self.archives.entry(path.to_owned()).or_insert_with(open).clone()
    }

    pub fn parse_all<'f>(
        &mut self,
        files: impl IntoIterator<Item = &'f InputFile>,
        report: &dyn Report,
    ) {
        let new: BTreeSet<_> =
            files.into_iter().filter(|file| !self.sources.contains_key(file)).collect();
        let new: Vec<_> = new.into_iter().collect();
        let parsed = in_parallel("reading sources", &new, report, |file, report| {
            let (unit, up) = (file.conventions.unit_bits.map(f64::from_bits), file.conventions.up);
            SourceFile::read(
                &file.path,
                &import::ImportOptions { unit, up, ..self.options },
                report,
            )
        });
        for (file, source) in new.into_iter().zip(parsed) {
            self.inputs.insert(file.path.clone());
            self.inputs.extend(source.iter().flat_map(SourceFile::dependencies).cloned());
            self.sources.insert(file.clone(), source);
        }
    }

    /// A file that was given to [`Library::parse_all`].
    pub fn source(&self, file: &InputFile) -> Result<&SourceFile> {
        self.sources[file].as_ref().map_err(Error::clone)
    }
}

fn hash_of(path: &Path) -> Result<u128> {
    Ok(xxh3_128(&import::files::read(path)?))
}
