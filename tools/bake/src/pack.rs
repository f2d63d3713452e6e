//! `throng build`, from Rust.

use crate::baked::Baked;
use crate::error::{Error, Result};
use crate::messages::Messages;
use std::path::PathBuf;
use throng_asset::Report;
use throng_pack::BuildOptions;

/// Builds a pack: a JSON list of clips, from any sources and rigs, into one measured archive.
///
/// ```no_run
/// let output = "hero.throng";
/// throng_bake::Pack::new("hero.json").reuse(output).bake()?.write(output)?;
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a pack does nothing until it is baked"]
pub struct Pack {
    file: PathBuf,
    earlier: Option<PathBuf>,
    options: BuildOptions,
}

impl Pack {
    /// The pack's file. The paths in it start at its own folder.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), earlier: None, options: BuildOptions::default() }
    }

    /// Takes the clips whose source and entry have not changed from an earlier build, as the
    /// command does from its output. The file need not exist. It is only read, as is the
    /// `NAME.failed.throng` that the command leaves beside it when a gate fails.
    pub fn reuse(self, archive: impl Into<PathBuf>) -> Self {
        Self { earlier: Some(archive.into()), ..self }
    }

    /// Fails on a missing source, instead of skipping its clips with a warning.
    pub fn strict(mut self) -> Self {
        self.options.strict = true;
        self
    }

    /// Lets clips of the build that is [reused](Pack::reuse) be dropped when their sources are
    /// missing. A [strict](Pack::strict) pack fails all the same.
    pub fn allow_missing(mut self) -> Self {
        self.options.allow_missing = true;
        self
    }

    /// Lets a glTF file read buffers outside its own folder.
    pub fn allow_outside_files(mut self) -> Self {
        self.options.allow_outside_files = true;
        self
    }

    /// Reads the pack and its sources, and makes the archive. What each motion database covers and
    /// lacks is among its [notes](Baked::notes).
    ///
    /// # Errors
    ///
    /// Lists every mistake in the pack, every clip that cannot be made, or every gate that fails.
    pub fn bake(&self) -> Result<Baked> {
        self.run().map_err(|error| Error(error.in_file(&self.file)))
    }

    fn run(&self) -> throng_asset::Result<Baked> {
        let messages = Messages::default();
        let built =
            throng_pack::build(&self.file, self.earlier.as_deref(), &self.options, &messages)?;
        if let Some(gates) = built.failed_gates() {
            return Err(throng_asset::Error::new(format!("gates failed:{gates}"), ""));
        }
        built.coverage()?.iter().for_each(|coverage| messages.note(&coverage.to_string()));
        Baked::new(&self.file, &built.rig, &built.clips, &built.databases, messages)
    }
}
