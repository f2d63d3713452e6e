//! Chooses the takes that become clips, names them and samples them.

use super::names::{UniqueNames, is_generic, listed};
use super::resample::{Span, ends_before};
use super::{Binding, ImportOptions, SourceFile, limits, stem};
use throng_asset::report::{About, in_parallel};
use throng_asset::{Clip, Report, Result};

/// What an import of this file alone calls each of its takes. One that it drops has no name.
pub fn clip_names(source: &SourceFile) -> Vec<Option<String>> {
    choose(&Vec::from_iter((0..source.scene.takes.len()).map(|take| (source, take))))
}

/// Gives the takes different names, and none to those that an exporter added by itself: the ones
/// with a generic name in which nothing moves. If there are no others, the first is kept.
fn choose(takes: &[(&SourceFile, usize)]) -> Vec<Option<String>> {
    let is_filler = |&(source, take): &(&SourceFile, usize)| {
        is_generic(&source.scene.takes[take].name) && source.is_still(take)
    };
    let has_only_fillers = takes.iter().all(is_filler);
    let mut names = UniqueNames::default();
    let name = |(place, pair @ &(source, take)): (usize, &(&SourceFile, usize))| {
        let is_kept = !is_filler(pair) || has_only_fillers && place == 0;
        is_kept.then(|| names.clip(&source.scene.takes[take].name, &stem(source.path())))
    };
    takes.iter().enumerate().map(name).collect()
}

/// A take that becomes a clip.
pub(super) struct ChosenTake<'a> {
    pub binding: &'a Binding<'a>,
    pub take: usize,
    name: String,
    span: Span,
}

impl ChosenTake<'_> {
    fn shares_file(&self, other: &Self) -> bool {
        std::ptr::eq(self.binding, other.binding)
    }
}

/// The takes of all files that the trim and [`choose`] leave.
pub(super) fn choose_all<'a>(
    bindings: &'a [Binding],
    options: &ImportOptions,
    report: &dyn Report,
) -> Result<Vec<ChosenTake<'a>>> {
    let from = options.trim.map_or(0.0, |trim| trim.from);
    let mut takes = bindings.iter().flat_map(|binding| &binding.source.scene.takes);
    // A single pose outlasts any trim, but is not what the trim was meant for.
    let any_is_left = takes.any(|take| take.duration > 0.0 && !ends_before(take, from));
    let mut left = Vec::new();
    for binding in bindings {
        for (take, own) in binding.source.scene.takes.iter().enumerate() {
            if any_is_left && ends_before(own, from) {
                let text =
                    format!("dropped take {:?}, which ends before the trim starts", own.name);
                About(binding.source.path(), report).warn(&text);
            } else {
                left.push((binding, take));
            }
        }
    }
    let names = choose(&Vec::from_iter(left.iter().map(|&(binding, take)| (binding.source, take))));
    let mut chosen = Vec::new();
    for ((binding, take), name) in left.into_iter().zip(names) {
        if let Some(name) = name {
            chosen.push(ChosenTake { binding, take, name, span: binding.span(take, options)? });
        } else {
            let take = &binding.source.scene.takes[take].name;
            About(binding.source.path(), report)
                .note(&format!("dropped take {take:?}, in which nothing moves"));
        }
    }
    Ok(chosen)
}

/// The clip of each take, and how far it strays from its source, in metres.
pub(super) fn sample_all(
    chosen: &[ChosenTake],
    options: &ImportOptions,
    report: &dyn Report,
) -> Result<Vec<(Clip, f64)>> {
    let jobs = Vec::from_iter(chosen.iter().zip(rooms(chosen)?));
    let sampled = in_parallel("sampling clips", &jobs, report, |&(own, room), report| {
        let (mut clip, stray) =
            own.binding.sample(own.take, &own.span, options.tolerance, room, report)?;
        clip.info.name.clone_from(&own.name);
        Ok((clip, stray))
    });
    let sampled = sampled.into_iter().collect::<Result<Vec<_>>>()?;
    let clips = Vec::from_iter(chosen.iter().zip(sampled.iter().map(|(clip, _)| clip)));
    for file in clips.chunk_by(|a, b| a.0.shares_file(b.0)) {
        describe(file, options, report);
    }
    Ok(sampled)
}

/// For each take, how many times it may grow within the limits on its file and on one import.
fn rooms(chosen: &[ChosenTake]) -> Result<Vec<usize>> {
    let mut rooms = Vec::new();
    let mut samples = 0;
    for file in chosen.chunk_by(ChosenTake::shares_file) {
        let source = file[0].binding.source;
        samples += file.iter().map(|own| own.span.samples()).sum::<usize>();
        let things = "frames × bones, with the clips before it";
        limits::at_most(samples, limits::MAX_IMPORT_SAMPLES, things)
            .map_err(|error| error.in_file(source.path()))?;
        let room = source.room_for(file.iter().map(|own| &own.span))?;
        rooms.resize(rooms.len() + file.len(), room);
    }
    let shared = limits::MAX_IMPORT_SAMPLES / samples.max(1);
    Ok(rooms.into_iter().map(|room| room.min(shared)).collect())
}

/// Lists the clips of one file.
fn describe(file: &[(&ChosenTake, &Clip)], options: &ImportOptions, report: &dyn Report) {
    let source = file[0].0.binding.source;
    let report = About(source.path(), report);
    for (own, clip) in file {
        let is_nameless = source.scene.takes[own.take].name.is_empty();
        if is_nameless && let Some(start) = throng_asset::motion::end_of_added_pose(clip) {
            let second = options.trim.map_or(0.0, |trim| trim.from) + start;
            report.note(&format!(
                "the first frame looks like an added T-pose; --trim {second:.4}.. drops it"
            ));
        }
    }
    let clips = file.iter().map(|(_, clip)| &clip.info);
    report.note(&listed(clips.map(|info| format!("{} ({:.2} s)", info.name, info.duration))));
}
