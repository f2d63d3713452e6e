//! Turns the takes of all files of an import into named clips.

use super::names::{UniqueNames, is_generic, listed};
use super::{Binding, ImportOptions, SourceFile, limits, resample, stem};
use throng_asset::encode::deviation;
use throng_asset::math::model_pose;
use throng_asset::report::{About, in_parallel};
use throng_asset::{Clip, Report, Result};
use throng_formats::Skeleton;

pub(super) struct Sampled<'a> {
    pub source: &'a SourceFile,
    take: &'a str,
    pub clip: Clip,
    pub stray: f64,
}

/// Samples every take that the trim leaves, within the limit on one import.
pub(super) fn sample_all<'a>(
    bindings: &'a [Binding],
    options: &ImportOptions,
    report: &dyn Report,
) -> Result<Vec<Sampled<'a>>> {
    let from = options.trim.map_or(0.0, |trim| trim.from);
    let mut takes = bindings.iter().flat_map(|binding| &binding.source.scene.takes);
    // A single pose outlasts any trim, but is not what the trim was meant for.
    let any_is_left = takes.any(|take| take.duration > 0.0 && !resample::ends_before(take, from));
    let mut jobs = Vec::new();
    let mut samples = 0;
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
    let sampled =
        in_parallel("sampling clips", &jobs, report, |&(binding, take, ref span), report| {
            let (clip, stray) = binding.sample(take, span, options.tolerance, room, report)?;
            let source = binding.source;
            Ok(Sampled { source, take: &source.scene.takes[take].name, clip, stray })
        });
    sampled.into_iter().collect()
}

/// Drops the takes that an exporter added by itself, and gives the others different names.
pub(super) fn name_clips<'a>(
    sampled: Vec<Sampled<'a>>,
    skeleton: &Skeleton,
    options: &ImportOptions,
    report: &dyn Report,
) -> Vec<Sampled<'a>> {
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
        clip.info.name = names.clip(take, &stem(source.path()));
        if take.is_empty() && throng_asset::motion::starts_with_added_pose(clip) {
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
    kept
}

fn is_motionless(clip: &Clip, skeleton: &Skeleton, tolerance: f64) -> bool {
    let first = model_pose(skeleton, &clip.poses[0]);
    let still = |pose: &Vec<_>| deviation(&first, &model_pose(skeleton, pose)).metres <= tolerance;
    let level = |values: &[f32]| values.iter().all(|&value| value == values[0]);
    clip.poses.iter().all(still) && clip.floats.iter().all(|float| level(&float.values))
}
