//! The `--mesh` flag, which the commands that write pages share.

use crate::console::Console;
use crate::destination::Destination;
use std::path::PathBuf;
use throng_asset::{Report, Result};
use throng_files::mesh::MeshFile;

#[derive(clap::Args)]
pub struct MeshFlags {
    /// Show this character's own mesh in place of a mannequin: a glTF, GLB, VRM or FBX file. It may be
    /// repeated: `animate` spreads the meshes over the crowd, and the other commands take one for each
    /// archive.
    #[arg(long = "mesh", value_name = "FILE")]
    meshes: Vec<PathBuf>,
    /// Let a mesh read buffers and images outside its own folder.
    #[arg(long, requires = "meshes")]
    allow_outside_files: bool,
}

impl MeshFlags {
    /// The files that are named.
    pub fn paths(&self) -> &[PathBuf] {
        &self.meshes
    }

    /// Reads the meshes.
    pub fn read_all(&self, console: &Console) -> Result<Vec<MeshFile>> {
        self.meshes
            .iter()
            .map(|path| MeshFile::read(path, self.allow_outside_files, console))
            .collect()
    }

    /// Reads the meshes, if the output `shows` any. None of their files may be that output.
    pub fn read(
        &self,
        destination: &Destination,
        shows: bool,
        console: &Console,
    ) -> Result<Vec<MeshFile>> {
        let output = destination.apart_from(&self.meshes)?;
        if !shows && !self.meshes.is_empty() {
            console.warn(&format!("{} cannot hold a mesh, so --mesh is ignored", output.display()));
            return Ok(Vec::new());
        }
        let files = self.read_all(console)?;
        destination.apart_from(files.iter().flat_map(MeshFile::dependencies))?;
        Ok(files)
    }
}
