//! The flags that say who walks, in a file that is animated or in a live crowd.

use crate::console::Console;
use crate::destination::anchored;
use crate::meshes::MeshFlags;
use std::path::{Path, PathBuf};
use throng_asset::math::Up;
use throng_asset::{Error, Result};
use throng_files::import::stem;
use throng_trajectories::Wall;
use throng_viewer::{Colouring, Page};
use throng_walkers::playback::walkers::Cast;
use throng_walkers::recording::choose_bones;

/// The rig, its motion and its meshes.
#[derive(clap::Args)]
pub struct CastFlags {
    /// Use the rig, bodies and gaits of this archive, in place of the built-in humanoid.
    #[arg(long, value_name = "A")]
    archive: Option<PathBuf>,
    /// Use this clip of the archive as a gait or the idle, in place of those that are found. It may
    /// be given several times.
    #[arg(long = "clip", value_name = "NAME", requires = "archive")]
    clips: Vec<String>,
    /// Move people by motion matching in this database of the archive, in place of its gaits.
    #[arg(long, value_name = "NAME", requires = "archive", conflicts_with = "clips")]
    database: Option<String>,
    /// An archive with clips that the database retargets as they play. It may be given several times.
    #[arg(long, value_name = "ARCHIVE", requires = "database")]
    clips_from: Vec<PathBuf>,
    #[command(flatten)]
    meshes: MeshFlags,
}

impl CastFlags {
    /// The files that the flags name.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.archive.iter().chain(&self.clips_from).chain(self.meshes.paths())
    }

    /// The cast, and every file that it was read from.
    pub fn read(&self, console: &Console) -> Result<(Cast, Vec<PathBuf>)> {
        let meshes = self.meshes.read_all(console)?;
        let cast = match (&self.archive, &self.database) {
            (Some(archive), Some(name)) => {
                Cast::read_searching(archive, name, &self.clips_from, console)?
                    .with_meshes(&meshes, console)?
            }
            (Some(archive), None) => {
                Cast::read(archive, &self.clips, console)?.with_meshes(&meshes, console)?
            }
            (None, _) => Cast::built_in_on(&meshes, console)?,
        };
        let mut files = Vec::from_iter(self.inputs().map(anchored));
        files.extend(meshes.iter().flat_map(|mesh| mesh.dependencies()).map(anchored));
        Ok((cast, files))
    }

    /// The cast's bones of these roles or names, or all of them if none is named.
    pub fn choose_bones(
        &self,
        cast: &Cast,
        names: &[String],
        console: &Console,
    ) -> Result<Vec<usize>> {
        choose_bones(cast.rig(), names, console)
            .map_err(|error| Error { file: self.archive.clone(), ..error })
    }
}

/// Walls in the coordinates of an input that has this axis up, as the (x, z) points of a page.
pub fn panel_walls(walls: &[Wall], up: Up) -> Vec<Vec<[f64; 2]>> {
    let sign = if up == Up::Y { 1.0 } else { -1.0 };
    walls.iter().map(|wall| wall.iter().map(|&[x, y]| [x, sign * y]).collect()).collect()
}

/// A page of walkers, which is named after a file.
pub fn walkers_page(file: &Path) -> Page {
    let mut page = Page::new(stem(file));
    page.note = "Positions are the input's; poses are synthesised".to_owned();
    page.colouring = Colouring::Actor;
    page
}
