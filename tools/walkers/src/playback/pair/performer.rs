//! One of the two in a pair, and the ways in which their clip is played.

use crate::playback::runtime::{bare, load};
use std::path::{Path, PathBuf};
use throng::Archive;
use throng_asset::mesh::FittedMesh;
use throng_asset::{Asset, Clip, Error, Report, Result, motion};
use throng_files::mesh::{MeshFile, one_for_each};
use throng_formats::{RetargetMap, Rig};
use throng_rigging::maps::retarget_map;

/// A way to play the two clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    Authored,
    Unmatched,
    Matched,
}

impl Version {
    pub const ALL: [Self; 3] = [Self::Authored, Self::Unmatched, Self::Matched];

    pub fn label(self) -> &'static str {
        match self {
            Self::Authored => "Authored",
            Self::Unmatched => "Retargeted, unmatched",
            Self::Matched => "Retargeted and matched",
        }
    }
}

/// One of the two: a clip, and the rig that plays it.
pub struct Performer {
    pub(super) source: Rig,
    pub(super) target: Rig,
    /// The files of the two rigs, for messages.
    pub(super) files: [PathBuf; 2],
    /// The source with its one clip, and the target with its one map.
    pub(super) archives: [Archive; 2],
    pub(super) clip: throng::Clip,
    /// The yaw by which the map turns the source.
    pub(super) source_yaw: f32,
    /// Those of the source and the target.
    meshes: [Option<FittedMesh>; 2],
}

impl Performer {
    /// Reads an archive's first clip, and the archive of the rig to play it on. Without a JSON
    /// `map` between them, one is found.
    pub fn read(
        source: &Path,
        target: &Path,
        map: Option<&Path>,
        report: &dyn Report,
    ) -> Result<Self> {
        let files = [source, target].map(Path::to_owned);
        let source = first_clip(source).map_err(|error| error.in_file(source))?;
        let target = Asset::open_archive(target)?.rig().clone();
        let at_fault = &files[usize::from(source.rig.humanoid.standing.is_some())];
        let mut map = retarget_map(&source.rig, &target, map, report)
            .map_err(|error| error.in_file(at_fault))?;
        keep_ground_position(&mut map);
        let source_yaw = map.source_yaw;
        let target = Asset { rig: Rig { retargets: vec![map], ..bare(target) }, clips: Vec::new() };
        let archives = [load(&source)?, load(&target)?];
        let clip = archives[0].clip(&source.clips[0].info.name)?;
        Ok(Self {
            source: source.rig,
            target: target.rig,
            files,
            archives,
            clip,
            source_yaw,
            meshes: [None, None],
        })
    }

    /// Gives meshes to the four rigs of a pair, in the order of both sources and then both targets.
    pub fn give_meshes(
        pair: &mut [Self; 2],
        files: &[MeshFile],
        report: &dyn Report,
    ) -> Result<()> {
        let rigs = [&pair[0].source, &pair[1].source, &pair[0].target, &pair[1].target];
        let meshes = one_for_each(files, &rigs, report)?;
        for (index, mesh) in meshes.into_iter().enumerate() {
            pair[index % 2].meshes[index / 2] = mesh;
        }
        Ok(())
    }

    /// The mesh of the rig that plays a version.
    pub(super) fn mesh(&self, version: Version) -> Option<&FittedMesh> {
        self.meshes[usize::from(version != Version::Authored)].as_ref()
    }

    /// The rig that plays a version, and its file.
    pub(super) fn rig(&self, version: Version) -> (&Rig, &Path) {
        match version {
            Version::Authored => (&self.source, &self.files[0]),
            Version::Unmatched | Version::Matched => (&self.target, &self.files[1]),
        }
    }
}

/// A rig with its first clip as whole poses, travel included.
fn first_clip(path: &Path) -> Result<Asset> {
    let archive = Asset::open_archive(path)?;
    if archive.clips().is_empty() {
        return Err(Error::new(
            "it has no clip",
            "give the archives of the two clips first, and the rigs after --onto",
        ));
    }
    let rig = bare(archive.rig().clone());
    let mut clip = Clip::decode(&archive, 0)?;
    motion::add_to_rest(&rig, &mut clip);
    motion::restore_root(&rig, &mut clip);
    Ok(Asset { rig, clips: vec![clip] })
}

/// A map scales travel by the length of the legs, which would pull partners of two sizes apart.
fn keep_ground_position(map: &mut RetargetMap) {
    if let Some(pelvis) = &mut map.pelvis {
        // This is 0 on the axis that points up, and 1 on the two along the ground.
        pelvis.to_source = pelvis.up.map(|up| 1.0 - up * up);
    }
}
