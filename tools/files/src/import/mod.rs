//! Imports glTF, GLB, VRM, FBX and BVH files, and plain arrays.
//!
//! [`import`] does a whole job. Its steps are public too: [`SourceFile::read`] reads one file,
//! [`SourceFile::rig`] and [`SourceFile::body`] take its bones, and [`SourceFile::bind`] plays its
//! takes on any skeleton with the same names.

mod arrays;
pub(crate) mod bind;
mod bvh;
mod facing;
#[cfg(feature = "fbx")]
pub(crate) mod fbx;
pub mod files;
pub(crate) mod gltf;
pub mod limits;
pub mod names;
mod options;
pub(crate) mod player;
pub(crate) mod proportions;
mod resample;
pub(crate) mod review;
pub(crate) mod scene;
mod source;
mod stillness;
mod takes;

pub use arrays::{Arrays, Track};
pub use facing::FacingClues;
pub use options::{ImportOptions, Trim, parse_unit};
pub use review::GIVE_THE_UNIT;
pub use source::{Binding, SourceFile};
pub use takes::clip_names;
pub use throng_asset::words::stem;

use std::path::{Path, PathBuf};
use takes::{ChosenTake, choose_all, sample_all};
use throng_asset::encode::encode_as;
use throng_asset::json::Document;
use throng_asset::report::{About, in_parallel};
use throng_asset::{Asset, Error, Quiet, Report, Result};
use throng_formats::{EncodedClip, Rig};
use throng_rigging::roles::{self, Given};

/// Takes the skeleton from the first file, and clips from every file.
pub fn import(files: &[PathBuf], options: &ImportOptions, report: &dyn Report) -> Result<Imported> {
    Imported::new(&read_all(files, options, report)?, options, report)
}

/// Reads files in order.
pub fn read_all(
    files: &[PathBuf],
    options: &ImportOptions,
    report: &dyn Report,
) -> Result<Vec<SourceFile>> {
    let read = |(index, file): (usize, &PathBuf)| {
        report.progress("reading files", index, files.len());
        SourceFile::read(file, options, report)
    };
    files.iter().enumerate().map(read).collect()
}

/// The other files that an import of `path` needs. This reads no buffer and no key.
pub fn dependencies(path: &Path, options: &ImportOptions) -> Result<Vec<PathBuf>> {
    let bytes = files::read(path)?;
    let find = || match files::SourceFormat::of(path, &bytes)? {
        files::SourceFormat::Gltf => {
            gltf::dependencies(&bytes, files::Folder::around(path, options.allow_outside_files))
        }
        _ => Ok(Vec::new()),
    };
    find().map_err(|error| error.in_file(path))
}

/// A file's rig as an import of it alone finds it, from its rest pose and its own clips.
pub fn identified_rig(
    source: &SourceFile,
    given: Option<&Given>,
    report: &dyn Report,
) -> Result<Rig> {
    // The clips serve only to show how the rig stands, so warnings about them are not passed on.
    let mut imported =
        Imported::sample(std::slice::from_ref(source), &ImportOptions::default(), &Quiet)?;
    imported.identify(source.path(), given, report)?;
    Ok(imported.asset.rig)
}

/// A rig with its clips, which knows its tolerance and how much of that resampling has used.
pub struct Imported {
    asset: Asset,
    tolerance: f64,
    codec: throng_asset::Codec,
    /// One for each clip.
    origins: Vec<Origin>,
}

/// Where a clip came from.
struct Origin {
    file: PathBuf,
    up_is_guess: bool,
    /// Absent for a clip of the skeleton's own file.
    facing: Option<FacingClues>,
    /// How far the clip strays from the file before it is encoded, in metres.
    stray: f64,
}

impl Imported {
    /// Takes the skeleton from the first source, and clips from every source.
    pub fn new(
        sources: &[SourceFile],
        options: &ImportOptions,
        report: &dyn Report,
    ) -> Result<Self> {
        Self::with_roles(sources, None, options, report)
    }

    /// Like [`Self::new`], with the roles that a user gave for the first source's bones.
    pub fn with_roles(
        sources: &[SourceFile],
        roles: Option<&Document>,
        options: &ImportOptions,
        report: &dyn Report,
    ) -> Result<Self> {
        let given = roles
            .zip(sources.first())
            .map(|(roles, first)| Given::from_document(roles, &first.rig()?.skeleton, report))
            .transpose()?;
        let mut imported = Self::sample(sources, options, report)?;
        imported.identify(sources[0].path(), given.as_ref(), report)?;
        throng_asset::motion::annotate(&mut imported.asset);
        Ok(imported)
    }

    fn sample(
        sources: &[SourceFile],
        options: &ImportOptions,
        report: &dyn Report,
    ) -> Result<Self> {
        let first = sources.first().ok_or_else(|| Error::new("no file was given", "name one"))?;
        let rig = first.rig()?;
        let mut bindings = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            if !source.takes().is_empty() {
                bindings.push(source.bind(&rig.skeleton, report)?);
            } else if index > 0 {
                About(source.path(), report).warn("it has no clips, so nothing is taken from it");
            }
        }
        let chosen = choose_all(&bindings, options, report)?;
        let (clips, strays): (_, Vec<_>) =
            sample_all(&chosen, options, report)?.into_iter().unzip();
        let origin = |(ChosenTake { binding, take, .. }, stray): (ChosenTake, f64)| Origin {
            file: binding.source.path().to_owned(),
            up_is_guess: binding.source.scene.up_is_guess,
            facing: (!std::ptr::eq(binding.source, first)).then(|| binding.facing_clues(take)),
            stray,
        };
        let origins = chosen.into_iter().zip(strays).map(origin).collect();
        Ok(Self {
            asset: Asset { rig, clips },
            tolerance: options.tolerance,
            codec: options.codec,
            origins,
        })
    }

    /// Finds the roles and the standing reference, and warns of what they show to be unlikely.
    fn identify(&mut self, first: &Path, given: Option<&Given>, report: &dyn Report) -> Result<()> {
        let asset = &mut self.asset;
        let about = &About(first, report);
        if let Some(given) = given {
            let given = given.with_stated(&asset.rig.humanoid);
            roles::identify(asset, &Quiet);
            roles::assign(asset, &given, about).map_err(|error| error.in_file(first))?;
        } else {
            roles::identify(asset, about);
        }
        review::height(&asset.rig, about);
        for (clip, origin) in asset.clips.iter().zip(&self.origins) {
            if origin.up_is_guess {
                review::up_axis(&asset.rig, clip, &About(&origin.file, report));
            }
            if let Some(clues) = &origin.facing {
                clues.review(&asset.rig, clip, &clip.info.name, &About(&origin.file, report));
            }
        }
        Ok(())
    }

    /// Adds a file's bone lengths and skins as a further body.
    pub fn add_body(&mut self, name: &str, source: &SourceFile, report: &dyn Report) -> Result<()> {
        let rig = &mut self.asset.rig;
        if rig.bodies.iter().any(|body| body.name == name) {
            return Err(Error::new(format!("two bodies are called {name:?}"), "rename one"));
        }
        rig.bodies.push(source.body(name, &rig.skeleton, report)?);
        Ok(())
    }

    /// Everything but the clips.
    pub fn rig(&self) -> &Rig {
        &self.asset.rig
    }

    /// The plain frames, to measure or edit. They no longer know the import's tolerance.
    pub fn into_frames(self) -> Asset {
        self.asset
    }

    /// Encodes the clips, each within what is left of the tolerance.
    pub fn encode(&self, report: &dyn Report) -> Vec<EncodedClip> {
        let jobs: Vec<_> = self.asset.clips.iter().zip(&self.origins).collect();
        in_parallel("encoding clips", &jobs, report, |&(clip, origin), _| {
            encode_as(&self.asset.rig.skeleton, clip, self.codec, [self.tolerance, origin.stray])
        })
    }
}
