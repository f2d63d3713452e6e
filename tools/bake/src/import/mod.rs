//! Imports glTF, GLB, VRM, FBX and BVH files.
//!
//! [`import`] does a whole job. Its steps are public too: [`Source::read`] reads one file,
//! [`Source::rig`] and [`Source::body`] take its bones, and [`Source::bind`] plays its takes on any
//! skeleton with the same names.

pub(crate) mod bind;
mod bvh;
mod fbx;
pub(crate) mod files;
pub(crate) mod gltf;
pub mod limits;
pub(crate) mod names;
mod options;
pub(crate) mod proportions;
mod resample;
mod review;
pub(crate) mod scene;
mod source;

pub use options::{Options, Trim, parse_unit};
pub use source::{Binding, Source};

use crate::encode::deviation;
use crate::math::model_pose;
use crate::{Asset, Clip, Error, Report, Result, encode};
use names::{UniqueNames, is_generic, listed};
use rayon::prelude::*;
use source::About;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use throng_formats::{EncodedClip, Skeleton};

/// Takes the skeleton from the first file, and clips from every file.
pub fn import(files: &[PathBuf], options: &Options, report: &dyn Report) -> Result<Asset> {
    Ok(Imported::new(&read_all(files, options, report)?, options, report)?.asset)
}

/// Reads files in order.
pub fn read_all(files: &[PathBuf], options: &Options, report: &dyn Report) -> Result<Vec<Source>> {
    let read = |(index, file): (usize, &PathBuf)| {
        report.progress("reading files", index, files.len());
        Source::read(file, options, report)
    };
    files.iter().enumerate().map(read).collect()
}

/// The other files that an import of `path` needs. This reads no buffer and no key.
pub fn dependencies(path: &Path, options: &Options) -> Result<Vec<PathBuf>> {
    let bytes = files::read(path)?;
    let find = || match files::Format::of(path, &bytes)? {
        files::Format::Gltf => {
            gltf::dependencies(&bytes, files::Folder::around(path, options.allow_outside_files))
        }
        _ => Ok(Vec::new()),
    };
    find().map_err(|error| error.in_file(path))
}

/// An asset that knows how much of the tolerance resampling has used.
pub struct Imported {
    /// The rig and its clips.
    pub asset: Asset,
    /// For each clip, how far it strays from its source between frames, in metres.
    strays: Vec<f64>,
}

impl Imported {
    /// Takes the skeleton from the first source, and clips from every source.
    pub fn new(sources: &[Source], options: &Options, report: &dyn Report) -> Result<Self> {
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
        let sampled = sample_all(&bindings, options, report)?;
        let (clips, strays) =
            name_clips(sampled, &rig.skeleton, options, report).into_iter().unzip();
        let mut asset = Asset { rig, clips };
        crate::roles::identify(&mut asset, report);
        crate::motion::annotate(&mut asset);
        review::height(&asset.rig, &About(first.path(), report));
        Ok(Self { asset, strays })
    }

    /// Encodes the clips, each within what is left of `tolerance`.
    pub fn encode(&self, tolerance: f64, report: &dyn Report) -> Vec<EncodedClip> {
        let jobs: Vec<_> = self.asset.clips.iter().zip(&self.strays).collect();
        in_parallel("encoding clips", &jobs, report, |&(clip, &stray)| {
            encode_sampled(&self.asset.rig.skeleton, clip, tolerance, stray)
        })
    }
}

/// Encodes a clip within what resampling, which strayed by `stray`, has left of `tolerance`.
pub(crate) fn encode_sampled(
    skeleton: &Skeleton,
    clip: &Clip,
    tolerance: f64,
    stray: f64,
) -> EncodedClip {
    let left = if stray < tolerance { tolerance - stray } else { tolerance };
    let mut encoded = encode(skeleton, clip, left);
    encoded.entry.error += stray as f32;
    encoded
}

pub(crate) fn in_parallel<Job: Sync, Done: Send>(
    task: &str,
    jobs: &[Job],
    report: &dyn Report,
    work: impl Fn(&Job) -> Done + Sync,
) -> Vec<Done> {
    let done = AtomicUsize::new(0);
    let run = |job| {
        let result = work(job);
        report.progress(task, done.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
        result
    };
    jobs.par_iter().map(run).collect()
}

struct Sampled<'a> {
    source: &'a Source,
    take: &'a str,
    clip: Clip,
    stray: f64,
}

fn sample_all<'a>(
    bindings: &'a [Binding],
    options: &Options,
    report: &dyn Report,
) -> Result<Vec<Sampled<'a>>> {
    let from = options.trim.map_or(0.0, |trim| trim.from);
    let mut takes = bindings.iter().flat_map(|binding| &binding.source.scene.takes);
    let any_is_left = takes.any(|take| !resample::ends_before(take, from));
    let (mut jobs, mut samples) = (Vec::new(), 0);
    for binding in bindings {
        for (take, own) in binding.source.scene.takes.iter().enumerate() {
            if any_is_left && resample::ends_before(own, from) {
                let text =
                    format!("dropped take {:?}, which ends before the trim starts", own.name);
                About(binding.source.path(), report).warn(&text);
                continue;
            }
            let span = binding.span(take, options)?;
            samples += span.samples();
            let things = "frames × bones, with the clips before it";
            limits::at_most(samples, limits::MAX_IMPORT_SAMPLES, things)
                .map_err(|error| error.in_file(binding.source.path()))?;
            jobs.push((binding, take, span));
        }
    }
    let room = limits::MAX_IMPORT_SAMPLES / samples.max(1);
    let results = in_parallel("sampling clips", &jobs, report, |(binding, take, span)| {
        // Warnings wait here, so that they come out in the order of the clips.
        let warnings = Mutex::new(Vec::new());
        (binding.sample(*take, span, options.tolerance, room, &warnings), warnings)
    });
    let mut sampled = Vec::new();
    for ((binding, take, _), (result, warnings)) in jobs.iter().zip(results) {
        warnings.into_inner().iter().flatten().for_each(|warning| report.warn(warning));
        let ((clip, stray), source) = (result?, binding.source);
        sampled.push(Sampled { source, take: &source.scene.takes[*take].name, clip, stray });
    }
    Ok(sampled)
}

/// Drops the takes that an exporter added by itself, and gives the others different names.
fn name_clips(
    sampled: Vec<Sampled>,
    skeleton: &Skeleton,
    options: &Options,
    report: &dyn Report,
) -> Vec<(Clip, f64)> {
    let is_filler = |sampled: &Sampled| {
        is_generic(sampled.take) && is_motionless(&sampled.clip, skeleton, options.tolerance)
    };
    let (mut fillers, mut kept): (Vec<_>, Vec<_>) = sampled.into_iter().partition(is_filler);
    if kept.is_empty() && !fillers.is_empty() {
        kept.push(fillers.remove(0));
    }
    for Sampled { source, take, .. } in fillers {
        About(source.path(), report)
            .note(&format!("dropped take {take:?}, in which nothing moves"));
    }
    let mut names = UniqueNames::default();
    for Sampled { source, take, clip, .. } in &mut kept {
        clip.info.name = names.clip(take, &source.stem());
        if take.is_empty() && crate::motion::starts_with_added_pose(clip) {
            let second = options.trim.map_or(0.0, |trim| trim.from) + clip.frame_time(1);
            let text = format!(
                "the first frame looks like an added T-pose; --trim {second:.4}.. drops it"
            );
            About(source.path(), report).note(&text);
        }
    }
    for file in kept.chunk_by(|a, b| std::ptr::eq(a.source, b.source)) {
        let describe = |Sampled { clip, .. }: &Sampled| {
            format!("{} ({:.2} s)", clip.info.name, clip.info.duration)
        };
        About(file[0].source.path(), report).note(&listed(file.iter().map(describe)));
    }
    kept.into_iter().map(|Sampled { clip, stray, .. }| (clip, stray)).collect()
}

fn is_motionless(clip: &Clip, skeleton: &Skeleton, tolerance: f64) -> bool {
    let first = model_pose(skeleton, &clip.poses[0]);
    let still = |pose: &Vec<_>| deviation(&first, &model_pose(skeleton, pose)).metres <= tolerance;
    let level = |values: &[f32]| values.iter().all(|&value| value == values[0]);
    clip.poses.iter().all(still) && clip.floats.iter().all(|float| level(&float.values))
}
