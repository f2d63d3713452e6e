//! One source file: reading it, and making a rig, a body or clips from it.

use super::bind::Links;
use super::facing::FacingClues;
use super::limits::MAX_IMPORT_SAMPLES;
use super::names::UniqueNames;
use super::player::SourceMiss;
use super::resample::{Resampled, Span, resample};
use super::scene::{KeyTiming, Scene, check_local};
use super::stillness::still_takes;
use super::{Arrays, ImportOptions, Trim, bvh, files, gltf, review, stem};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use throng_asset::math::{Mat4, Up};
use throng_asset::report::About;
use throng_asset::{Clip, Error, Report, Result};
use throng_formats::{Body, Humanoid, Rig, Skeleton};

/// The factors by which a file is off when an exporter or its user took one unit for another.
const UNIT_SLIPS: [f64; 6] = [0.001, 0.01, 0.0254, 1.0 / 0.0254, 100.0, 1000.0];

/// A glTF, GLB, VRM, FBX or BVH file that has been read, but not yet sampled.
pub struct SourceFile {
    path: PathBuf,
    dependencies: Vec<PathBuf>,
    pub(crate) scene: Scene,
    pub(crate) bone_nodes: Vec<usize>,
    /// For each take, whether nothing moves in it.
    still_takes: OnceLock<Vec<bool>>,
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

    pub(crate) fn parse(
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
        let (path, bone_nodes) = (path.to_owned(), scene.bone_nodes());
        Ok(Self { path, dependencies, scene, bone_nodes, still_takes: OnceLock::new() })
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

    /// What each take would be called if none were dropped.
    pub fn names_of_all_takes(&self) -> Vec<String> {
        let mut names = UniqueNames::default();
        self.takes().into_iter().map(|take| names.clip(take, &stem(&self.path))).collect()
    }

    /// Whether none of the file's bones and float tracks moves in a take.
    pub fn is_still(&self, take: usize) -> bool {
        self.still_takes.get_or_init(|| still_takes(&self.scene, &self.bone_nodes))[take]
    }

    /// Refuses takes, each with its trim, that are together too much work for a file of this size.
    pub fn check_work(&self, takes: &[(usize, Option<Trim>)]) -> Result<()> {
        // A file without bones, or a take that is at fault by itself, is refused when it is sampled.
        let Ok(skeleton) = self.scene.skeleton(&self.bone_nodes) else { return Ok(()) };
        let links = Links::new(&self.scene, &self.bone_nodes, &skeleton);
        let span =
            |&(take, trim): &(usize, _)| Span::new(&links, &self.scene.takes[take], trim).ok();
        self.room_for(&Vec::from_iter(takes.iter().filter_map(span))).map(drop)
    }

    /// How many times the work of these spans the file may ask for, which is once at least.
    pub(super) fn room_for<'a>(&self, spans: impl IntoIterator<Item = &'a Span>) -> Result<usize> {
        let work = spans.into_iter().map(Span::work).fold(1, usize::saturating_add);
        let allowed = self.scene.work_allowed;
        if work <= allowed {
            return Ok(allowed / work);
        }
        let problem = format!(
            "its takes come to {work} frames × bones, and the limit for a file of its size is \
             {allowed}"
        );
        let remedy = "remove any stray key, take a part with --trim, or export it with baked keys";
        Err(Error::new(problem, remedy).in_file(&self.path))
    }

    /// The file's own skeleton and skins, and the roles that a VRM states.
    pub fn rig(&self) -> Result<Rig> {
        let in_file = |error: Error| error.in_file(&self.path);
        let skeleton = self.scene.skeleton(&self.bone_nodes).map_err(in_file)?;
        let bones = self.scene.bones_of_nodes(&self.bone_nodes);
        let skins = self.scene.skins_on(&self.scene.skins, &skeleton, self.scene.unit, |node| {
            Some((bones[node]?, Mat4::identity()))
        });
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
        self.fit_to_skeleton(&mut links, report);
        Ok(links)
    }

    /// Tells of a turn, and corrects a unit that is plainly not the skeleton's.
    pub(crate) fn fit_to_skeleton(&self, links: &mut Links, report: &dyn Report) {
        if links.yaw != 0.0 {
            let yaw = links.yaw;
            report.warn(&format!("turned by {yaw}°, which gives it the skeleton's facing"));
        }
        let guesses = bvh::USUAL_UNITS.map(|(unit, _)| unit / self.scene.unit);
        let guesses = guesses.into_iter().filter(|_| self.scene.unit_is_guess);
        let factor = links.proportions().nearest(guesses.chain(UNIT_SLIPS));
        if let Some(factor) = factor.filter(|&factor| factor != 1.0) {
            links.unit *= factor;
            let unit = links.unit as f32;
            report
                .warn(&format!("read with a unit of {unit} m, which gives it the skeleton's size"));
        }
    }

    /// The file's bone lengths and skins as a further body of `skeleton`.
    pub fn body(&self, name: &str, skeleton: &Skeleton, report: &dyn Report) -> Result<Body> {
        let links = self.link(skeleton, report)?;
        let in_file = |error: Error| error.in_file(&self.path);
        let rest = links.rest_pose();
        for (local, bone) in rest.iter().zip(&skeleton.bones) {
            check_local(*local, || format!("bone {:?}", bone.name)).map_err(in_file)?;
        }
        let skins = self
            .scene
            .skins_on(&self.scene.skins, skeleton, links.unit, |node| links.place(node))
            .map_err(in_file)?;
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
    /// The number is how far it strays from the source, in metres, which encoding must take off the
    /// tolerance.
    pub fn clip_and_stray(
        &self,
        take: usize,
        options: &ImportOptions,
        report: &dyn Report,
    ) -> Result<(Clip, f64)> {
        let span = self.span(take, options)?;
        let room = self.source.room_for([&span])?.min(MAX_IMPORT_SAMPLES / span.samples());
        self.sample(take, &span, options.tolerance, room, report)
    }

    /// What the file says about which way a take's figure faces.
    pub fn facing_clues(&self, take: usize) -> FacingClues {
        let is_capture = matches!(self.source.scene.takes[take].timing, KeyTiming::Rows(_));
        FacingClues { rest: self.links.rest_pose(), is_capture }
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

    /// The clip, and how far it strays from the source, in metres.
    pub(super) fn sample(
        &self,
        take: usize,
        span: &Span,
        tolerance: f64,
        room: usize,
        report: &dyn Report,
    ) -> Result<(Clip, f64)> {
        let sampled = resample(&self.links, &self.source.scene.takes[take], span, tolerance, room);
        let Resampled { mut clip, miss, between: worst } =
            sampled.map_err(|error| self.in_take(take, error))?;
        clip.info.name = self.name(take);
        let at_frames = self.counted(miss, &clip.info.name, tolerance, report);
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
                return Ok((clip, at_frames));
            }
        }
        Ok((clip, at_frames + worst.metres))
    }

    /// The metres of a miss that count towards a clip's error. A shape that a bone cannot hold is
    /// given by a warning alone, so that it does not hide how near the joints are.
    fn counted(&self, miss: SourceMiss, clip: &str, tolerance: f64, report: &dyn Report) -> f64 {
        if miss.points.metres <= tolerance {
            return miss.points.metres;
        }
        About(&self.source.path, report).warn(&format!(
            "clip {clip:?} has an uneven scale that a bone cannot follow: a point 3 cm from bone \
             {:?} is {:.2} mm off, and the joints are within {:.2} mm; scale it evenly in the source",
            self.links.skeleton.bones[miss.points.bone].name,
            miss.points.metres * 1000.0,
            miss.joints.metres * 1000.0,
        ));
        miss.joints.metres
    }
}
