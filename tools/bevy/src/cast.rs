//! The asset: a skeleton with its clips, and what it walks with.

use bevy::prelude::*;
use std::path::Path;
use throng::{Archive, Feet, Locomotion, Program};
use throng_asset::{Asset as RigAndClips, Report};
use throng_formats::Rig;
use throng_rigging::gaits;
use throng_samples::humanoid;

/// A character that crowds are made of.
///
/// The asset server loads one from a `.throng` file, or bakes one from a glTF, GLB, VRM or BVH file.
#[derive(Asset, TypePath)]
pub struct Cast {
    /// What messages call it.
    pub(crate) name: String,
    archive: Archive,
    pub(crate) rig: Rig,
    /// Its idle and gaits as loops on the spot, or why it has none.
    pub(crate) gaits: Result<Archive, String>,
    /// The file that it was baked from, if that has meshes.
    pub(crate) meshes: Option<Handle<Gltf>>,
}

impl Cast {
    /// throng's built-in person, who needs no files and has nine bodies.
    pub fn humanoid() -> Self {
        let bytes = humanoid::asset().to_bytes().map_err(BevyError::from);
        let cast = bytes.and_then(|bytes| Self::from_bytes("humanoid", &bytes));
        cast.expect("the built-in humanoid is a sound archive")
    }

    /// Opens the bytes of an archive, and checks all of them. `name` is what messages call it.
    ///
    /// # Errors
    ///
    /// Fails if they are damaged, or of a later format.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let stored = RigAndClips::open_archive_bytes(bytes, Path::new(name))?;
        Ok(Self {
            name: name.to_owned(),
            archive: Archive::from_bytes(bytes)?,
            rig: stored.rig().clone(),
            gaits: gaits_of(&stored, name).map_err(|error| error.problem),
            meshes: None,
        })
    }

    /// Its skeleton, clips, graphs and all else.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Walking with its own idle and gaits, which are found as `throng animate` finds them. A humanoid
    /// that has none gets those of the built-in person.
    ///
    /// # Errors
    ///
    /// Fails if it is no humanoid, or its legs are not chains of bones.
    pub fn locomotion(&self) -> Result<Locomotion> {
        let gaits = self.gaits.as_ref().map_err(|cause| format!("it cannot walk: {cause}"))?;
        Ok(Locomotion::new(gaits.clips())?)
    }
}

/// Passes what is said about a file to Bevy's log.
struct Logged<'a>(&'a str);

impl Report for Logged<'_> {
    fn note(&self, text: &str) {
        debug!("{}: {text}", self.0);
    }

    fn warn(&self, text: &str) {
        warn!("{}: {text}", self.0);
    }
}

fn gaits_of(stored: &throng_formats::Archive, name: &str) -> throng_asset::Result<Archive> {
    // Graphs and layers name clips that are left out here.
    let rig = Rig { graphs: Vec::new(), layers: Vec::new(), ..stored.rig().clone() };
    throng_rigging::roles::require(&rig, "`throng import --roles FILE.json`")?;
    let asset = match gaits::prepared(stored, &[], &Logged(name)) {
        Ok(clips) => RigAndClips { rig, clips },
        Err(none) => {
            info!("{name}: {}, so it walks as the built-in person does", none.problem);
            humanoid::gaits_on(rig, Path::new(name), &Logged(name))?
        }
    };
    let gaits = Archive::from_bytes(&asset.to_bytes()?)?;
    // A humanoid may still be unable to, as when its feet do not hang from its legs.
    walking(&gaits)?;
    Ok(gaits)
}

/// The program of people who walk with these gaits.
pub(crate) fn walking(gaits: &Archive) -> throng::Result<Program> {
    let mut program = Program::builder(&gaits.skeleton());
    program.locomotion(&Locomotion::new(gaits.clips())?).plant_feet(Feet::default().shuffle());
    program.build()
}
