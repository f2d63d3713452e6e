//! One source file: reading it, and making a rig, a body or clips from it.

use super::bind::Links;
use super::limits::MAX_IMPORT_SAMPLES;
use super::names::UniqueNames;
use super::resample::{Span, resample};
use super::scene::{Scene, check_local};
use super::{Arrays, ImportOptions, Up, bvh, files, gltf, review, stem};
use std::path::{Path, PathBuf};
use throng_asset::math::Mat4;
use throng_asset::report::About;
use throng_asset::{Clip, Error, Report, Result};
use throng_formats::{Body, Humanoid, Rig, Skeleton};

/// The factors by which a file is off when an exporter or its user took one unit for another.
const UNIT_SLIPS: [f64; 6] = [0.001, 0.01, 0.0254, 1.0 / 0.0254, 100.0, 1000.0];

/// A glTF, GLB, VRM, FBX or BVH file that has been read, but not yet sampled.
pub struct SourceFile {
    path: PathBuf,
    dependencies: Vec<PathBuf>,
    pub(super) scene: Scene,
    bone_nodes: Vec<usize>,
}

impl SourceFile {
    /// Reads a file, and the buffers that it names.
    pub fn read(path: &Path, options: &ImportOptions, report: &dyn Report) -> Result<Self> {
        let buffers = files::Folder::around(path, options.allow_outside_files);
        Self::parse(path, &files::read(path)?, Some(buffers), options, report)
    }

    /// Reads a file that is in memory and refers to no other. `name` stands for its path.
    pub fn from_bytes(
        name: &Path,
        bytes: &[u8],
        options: &ImportOptions,
        report: &dyn Report,
    ) -> Result<Self> {
        Self::parse(name, bytes, None, options, report)
    }

    fn parse(
        path: &Path,
        bytes: &[u8],
        folder: Option<files::Folder>,
        options: &ImportOptions,
        report: &dyn Report,
    ) -> Result<Self> {
        let report = &About(path, report);
        let read = || {
            let (scene, dependencies) = match files::SourceFormat::of(path, bytes)? {
                files::SourceFormat::Gltf => gltf::read(bytes, folder, report)?,
                #[cfg(feature = "fbx")]
                files::SourceFormat::Fbx => (super::fbx::read(bytes, report)?, Vec::new()),
                #[cfg(not(feature = "fbx"))]
                files::SourceFormat::Fbx => {
                    let remedy = "turn on the `fbx` feature of throng-bake, or export it as glTF";
                    return Err(Error::new("it is FBX, which this build cannot read", remedy));
                }
                files::SourceFormat::Bvh => {
                    (bvh::read(&files::text(bytes), options, report)?, Vec::new())
                }
            };
            Self::of_scene(path, scene, dependencies, options)
        };
        read().map_err(|error: Error| error.in_file(path))
    }

    /// Checks and takes plain arrays, whose name stands for a path.
    pub fn from_arrays(arrays: &Arrays, options: &ImportOptions) -> Result<Self> {
        let scene = arrays.scene(options.up.unwrap_or(Up::Y));
        scene
            .and_then(|scene| Self::of_scene(arrays.name(), scene, Vec::new(), options))
            .map_err(|error| error.in_file(arrays.name()))
    }

    fn of_scene(
        path: &Path,
        mut scene: Scene,
        dependencies: Vec<PathBuf>,
        options: &ImportOptions,
    ) -> Result<Self> {
        scene.unit = options.unit.unwrap_or(scene.unit);
        scene.check()?;
        Ok(Self { path: path.to_owned(), dependencies, bone_nodes: scene.bone_nodes(), scene })
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The other files that it refers to and needs: a glTF's buffers.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.dependencies
    }

    /// The takes' names as the file has them; a nameless take has an empty one.
    pub fn takes(&self) -> Vec<&str> {
        self.scene.takes.iter().map(|take| take.name.as_str()).collect()
    }

    /// What an import of this file alone would call each take.
    pub fn clip_names(&self) -> Vec<String> {
        let mut names = UniqueNames::default();
        self.takes().into_iter().map(|take| names.clip(take, &stem(&self.path))).collect()
    }

    /// The file's own skeleton and skins, and the roles that a VRM states.
    pub fn rig(&self) -> Result<Rig> {
        let in_file = |error: Error| error.in_file(&self.path);
        let skeleton = self.scene.skeleton(&self.bone_nodes).map_err(in_file)?;
        let bones = self.scene.bones_of_nodes(&self.bone_nodes);
        let skins = self
            .scene
            .skins_on(&skeleton, self.scene.unit, |node| Some((bones[node]?, Mat4::identity())));
        let role = |(role, node): &(String, usize)| Some((role.clone(), bones[*node]? as u32));
        let roles = self.scene.roles.iter().filter_map(role).collect();
        let humanoid = Humanoid { roles, standing: None };
        Ok(Rig { skins: skins.map_err(in_file)?, skeleton, humanoid, ..Rig::default() })
    }

    /// Matches the file's nodes to `skeleton` by name, and reports those that do not match exactly.
    ///
    /// # Errors
    ///
    /// Fails if most of the names differ, since the file is then of another rig.
    pub fn bind<'a>(&'a self, skeleton: &'a Skeleton, report: &dyn Report) -> Result<Binding<'a>> {
        let binding = Binding { source: self, links: self.link(skeleton, report)? };
        let report = &About(&self.path, report);
        review::build(&binding.links, report);
        review::spare_motion(&self.scene, &binding.links, &self.bone_nodes, report);
        Ok(binding)
    }

    fn link<'a>(&'a self, skeleton: &'a Skeleton, report: &dyn Report) -> Result<Links<'a>> {
        let report = &About(&self.path, report);
        let mut links = Links::new(&self.scene, &self.bone_nodes, skeleton);
        review::names(&links, &self.bone_nodes, report)
            .map_err(|error| error.in_file(&self.path))?;
        let guesses = bvh::USUAL_UNITS.map(|(unit, _)| unit / self.scene.unit);
        let guesses = guesses.into_iter().filter(|_| self.scene.unit_is_guess);
        let factor = links.proportions().nearest(guesses.chain(UNIT_SLIPS));
        if let Some(factor) = factor.filter(|&factor| factor != 1.0) {
            links.unit *= factor;
            let unit = links.unit as f32;
            report
                .warn(&format!("read with a unit of {unit} m, which gives it the skeleton's size"));
        }
        Ok(links)
    }

    /// The file's bone lengths and skins as a further body of `skeleton`.
    pub fn body(&self, name: &str, skeleton: &Skeleton, report: &dyn Report) -> Result<Body> {
        let links = self.link(skeleton, report)?;
        let in_file = |error: Error| error.in_file(&self.path);
        let rest = links.pose(&self.scene.rest(), &mut self.scene.rest());
        for (local, bone) in rest.iter().zip(&skeleton.bones) {
            check_local(*local, || format!("bone {:?}", bone.name)).map_err(in_file)?;
        }
        let skins =
            self.scene.skins_on(skeleton, links.unit, |node| links.place(node)).map_err(in_file)?;
        Ok(Body { name: name.to_owned(), rest: rest.into_iter().map(Into::into).collect(), skins })
    }
}

/// A source whose takes can be played on a skeleton.
pub struct Binding<'a> {
    pub(super) source: &'a SourceFile,
    links: Links<'a>,
}

impl Binding<'_> {
    /// Samples one of [`SourceFile::takes`] with the trim and the tolerance of `options`. The clip
    /// has the take's name, or the file's stem in place of a missing or generic one.
    ///
    /// The number is how far it strays from the source between its frames, in metres, which
    /// encoding must take off the tolerance.
    pub fn clip_and_stray(
        &self,
        take: usize,
        options: &ImportOptions,
        report: &dyn Report,
    ) -> Result<(Clip, f64)> {
        let span = self.span(take, options)?;
        let room = MAX_IMPORT_SAMPLES / span.samples();
        self.sample(take, &span, options.tolerance, room, report)
    }

    /// Whether the source has this bone of the skeleton.
    pub fn drives(&self, bone: usize) -> bool {
        self.links.node(bone).is_some()
    }

    fn name(&self, take: usize) -> String {
        UniqueNames::default().clip(&self.source.scene.takes[take].name, &stem(&self.source.path))
    }

    fn in_take(&self, take: usize, error: Error) -> Error {
        error.within(format!("clip {:?}", self.name(take))).in_file(&self.source.path)
    }

    pub(super) fn span(&self, take: usize, options: &ImportOptions) -> Result<Span> {
        let span = Span::new(&self.links, &self.source.scene.takes[take], options.trim);
        span.map_err(|error| self.in_take(take, error))
    }

    /// The clip, and how far it strays from the source between its frames, in metres.
    pub(super) fn sample(
        &self,
        take: usize,
        span: &Span,
        tolerance: f64,
        room: usize,
        report: &dyn Report,
    ) -> Result<(Clip, f64)> {
        let sampled = resample(&self.links, &self.source.scene.takes[take], span, tolerance, room);
        let (mut clip, worst) = sampled.map_err(|error| self.in_take(take, error))?;
        clip.info.name = self.name(take);
        if worst.metres > tolerance {
            let on_frames = span.keeps_stated_frames(clip.poses.len());
            About(&self.source.path, report).warn(&format!(
                "clip {:?} {}: at {:.0} Hz, bone {:?} is still {:.2} mm off there",
                clip.info.name,
                if on_frames {
                    "is kept at the file's frames, but has keys between them"
                } else {
                    "has keys or curves between frames"
                },
                (clip.poses.len() - 1) as f32 / clip.info.duration,
                self.links.skeleton.bones[worst.bone].name,
                worst.metres * 1000.0,
            ));
            // Where the source states its frames, a clip's error is measured at those alone.
            if on_frames {
                return Ok((clip, 0.0));
            }
        }
        Ok((clip, worst.metres))
    }
}
