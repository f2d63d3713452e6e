//! One character's file, with its mesh.

use super::draft::{complete_normals, transform};
use super::images::ImageStore;
use super::merging::merge;
use super::weights::WeightTally;
use crate::import::files::{self, Folder, SourceFormat};
use crate::import::scene::SceneSkin;
use crate::import::{ImportOptions, SourceFile, identified_rig, stem};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use throng_asset::math::Mat4;
use throng_asset::mesh::{Mesh, MeshSurface};
use throng_asset::report::About;
use throng_asset::{Error, Quiet, Report, Result};
use throng_formats::Rig;

/// A glTF, GLB, VRM or FBX file whose mesh has been read, but not yet fitted to a skeleton.
pub struct MeshFile {
    pub(super) source: SourceFile,
    pub(super) mesh: Arc<Mesh>,
    /// On the source's nodes, in its units.
    pub(super) skins: Vec<SceneSkin>,
    image_files: Vec<PathBuf>,
    /// See [`Self::humanoid`].
    humanoid: OnceLock<Option<Rig>>,
}

impl MeshFile {
    /// Reads the skinned meshes of a file, and the rigid ones that its bones carry.
    pub fn read(path: &Path, allow_outside_files: bool, report: &dyn Report) -> Result<Self> {
        Self::parse(path, &files::read(path)?, allow_outside_files, report)
    }

    /// As [`Self::read`], given the file's bytes.
    pub fn parse(
        path: &Path,
        bytes: &[u8],
        allow_outside_files: bool,
        report: &dyn Report,
    ) -> Result<Self> {
        let folder = Folder::around(path, allow_outside_files);
        let options = ImportOptions::default();
        // What an import would say is about clips, which play no part here.
        let source = SourceFile::parse(path, bytes, Some(folder.clone()), &options, &Quiet)?;
        Self::of_source(source, bytes, &folder, &About(path, report))
            .map_err(|error| error.in_file(path))
    }

    fn of_source(
        source: SourceFile,
        bytes: &[u8],
        folder: &Folder,
        report: &dyn Report,
    ) -> Result<Self> {
        let (scene, name) = (&source.scene, stem(source.path()));
        let (mut images, mut tally) = (ImageStore::default(), WeightTally::default());
        let draft = match SourceFormat::of(source.path(), bytes)? {
            SourceFormat::Gltf => {
                super::gltf::read(bytes, (scene, folder), &mut images, &mut tally)?
            }
            #[cfg(feature = "fbx")]
            SourceFormat::Fbx => {
                super::fbx::read(bytes, (scene, folder, &name), &mut images, &mut tally, report)?
            }
            _ => Default::default(),
        };
        let (mut surfaces, skins) = merge(draft.parts, (scene, &source.bone_nodes), report);
        if surfaces.is_empty() {
            let remedy =
                "give the glTF, GLB, VRM or FBX file of the character itself, with its skin";
            return Err(Error::new("it has no mesh that bones move", remedy));
        }
        for surface in &mut surfaces {
            transform(surface, Mat4::from_scale(scene.unit));
            check_finite(surface)?;
            complete_normals(surface);
            surface
                .colours
                .as_flattened_mut()
                .iter_mut()
                .for_each(|part| *part = part.clamp(0.0, 1.0));
        }
        images.tell(report);
        tally.tell(report);
        let mesh = Mesh { name, surfaces, materials: draft.materials, images: images.images };
        Ok(Self {
            source,
            mesh: Arc::new(mesh),
            skins,
            image_files: images.files,
            humanoid: OnceLock::new(),
        })
    }

    /// The file's nodes and takes.
    pub fn source(&self) -> &SourceFile {
        &self.source
    }

    /// Its rig, with the roles and the standing pose that an import would find.
    pub(super) fn humanoid(&self) -> Option<&Rig> {
        self.humanoid.get_or_init(|| identified_rig(&self.source, None, &Quiet).ok()).as_ref()
    }

    /// The buffers and images that were read from other files.
    pub fn dependencies(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.source.dependencies().iter().chain(&self.image_files)
    }
}

fn check_finite(MeshSurface { name, positions, uvs, .. }: &MeshSurface) -> Result<()> {
    if positions.as_flattened().iter().chain(uvs.as_flattened()).all(|number| number.is_finite()) {
        return Ok(());
    }
    let problem = format!("the mesh of {name:?} has a vertex that is not finite");
    Err(Error::new(problem, "correct it in the source"))
}
