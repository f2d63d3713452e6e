//! Builds a pack: a JSON list of clips from any sources and rigs, into one measured archive.
//!
//! A build first validates the whole pack, then bakes the clips that no earlier build
//! has. A new top-level key goes into `keys::PACK` and the schema, and is read in `validate`.
//!
//! This crate is internal to throng and makes no promise about its API.

#![deny(unsafe_code)]

mod bake;
mod borrowed;
mod databases;
mod entries;
mod graphs;
mod indexing;
mod keys;
mod library;
mod options;
mod orders;
mod parts;
mod paths;
mod plan;
mod previous;
mod rigs;
mod settings;
mod validate;

pub use keys::{KINDS, SPACES};
pub use options::BuildOptions;
pub use previous::failed_path;

use bake::{Baker, ClipJob};
use indexing::Indexer;
use library::Library;
use previous::Previous;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use throng_asset::json::Document;
use throng_asset::motion::{Finding, Limits};
use throng_asset::output::write_atomically;
use throng_asset::report::{WarnOnce, in_parallel};
use throng_asset::{Clip, Error, Report, Result};
use throng_databases::Coverage;
use throng_formats::database::EncodedDatabase;
use throng_formats::{EncodedClip, Rig};

/// The JSON Schema of a pack.
pub const SCHEMA: &str = include_str!("pack.schema.json");

/// A pack that has been built, but not written.
pub struct Built {
    /// Everything but the clips and the databases.
    pub rig: Rig,
    /// The clips, in the pack's order.
    pub clips: Vec<EncodedClip>,
    /// The motion databases, in the pack's order.
    pub databases: Vec<EncodedDatabase>,
    /// Each figure outside its limit, with its clip's name. Those that only warn are reported too.
    pub findings: Vec<(String, Finding)>,
    /// How many clips were made, rather than taken from an earlier build.
    pub made: usize,
    /// Whether the output holds exactly this already.
    pub is_current: bool,
    /// Every file that was read.
    pub inputs: BTreeSet<PathBuf>,
    limits: Vec<Limits>,
}

/// Builds a pack, with the clips that need no change taken from the archive at `output`, if any.
///
/// # Errors
///
/// Lists every mistake in the pack, or every clip that cannot be made. A failed gate is no error
/// here: see [`Built::findings`].
pub fn build(
    pack: &Path,
    output: Option<&Path>,
    options: &BuildOptions,
    report: &dyn Report,
) -> Result<Built> {
    let document = Document::read(pack)?;
    let previous = output.map(Previous::open).unwrap_or_default();
    let report = &WarnOnce::new(report);
    let mut library = Library::new(options.allow_outside_files);
    let folder = pack.parent().unwrap_or(Path::new(""));
    let valid =
        validate::validate(document.root(), folder, &previous, &mut library, options, report);
    let validate::ValidPack { mut rig, jobs, mirrors, databases, lost } =
        document.finish(valid, report)?;
    if let Some(output) = output.filter(|_| !lost.is_empty() && !options.allow_missing) {
        let names = throng_files::import::names::listed(&lost);
        let problem = format!("it holds {names}, whose source is missing, so it is left as it is");
        return Err(
            Error::new(problem, "restore the source, or pass --allow-missing").in_file(output)
        );
    }
    if options.will_write && jobs.iter().any(|job| job.making.is_some()) {
        output.map(throng_asset::output::check_writable).transpose()?;
    }
    let (clips, findings) =
        bake_all(&rig, &jobs, &previous, &library, report).map_err(|e| e.in_file(pack))?;
    for (clip, finding) in findings.iter().filter(|(_, finding)| !finding.fails) {
        report.warn(&format!("clip {clip:?}: {}; {}", finding.text, finding.gate.remedy()));
    }
    rig.mirrors = mirrors.iter().map(|mirror| mirror.build(&rig, &clips, report)).collect();
    indexing::add_mirror_map(&mut rig, &clips, &databases);
    let indexer = Indexer { rig: &rig, jobs: &jobs, clips: &clips, previous: &previous, report };
    let databases = databases.iter().map(|plan| indexer.database(plan));
    let databases = databases.collect::<Result<Vec<_>>>().map_err(|error| error.in_file(pack))?;
    graphs::try_out(&rig, &clips).map_err(|error| error.in_file(pack))?;
    Ok(Built {
        made: jobs.iter().filter(|job| job.making.is_some()).count(),
        is_current: previous.equals(&rig, &clips, &databases),
        limits: jobs.iter().map(|job| job.settings.limits).collect(),
        inputs: library.inputs,
        rig,
        clips,
        databases,
        findings,
    })
}

type ClipsAndFindings = (Vec<EncodedClip>, Vec<(String, Finding)>);

fn bake_all(
    rig: &Rig,
    jobs: &[ClipJob],
    previous: &Previous,
    library: &Library,
    report: &dyn Report,
) -> Result<ClipsAndFindings> {
    let reused = jobs.iter().filter_map(|job| Some((job.name.as_str(), previous.clip(job.hash)?)));
    let mut clips: HashMap<_, _> = reused.collect();
    let mut findings = Vec::new();
    let mut faults = Vec::new();
    // An additive clip that is the difference from another is baked after that one.
    let stale = jobs.iter().filter_map(|job| Some((job, job.making.as_ref()?)));
    let (later, first): (Vec<_>, Vec<_>) = stale.partition(|(job, _)| job.reference().is_some());
    for wave in [first, later] {
        let baked = in_parallel("building clips", &wave, report, |&(job, making), report| {
            let reference = job.reference().and_then(|name| clips.get(name));
            Baker { rig, job, making, report }.bake(library, reference)
        });
        for ((job, _), baked) in wave.into_iter().zip(baked) {
            match baked {
                Ok((clip, found)) => {
                    clips.insert(&job.name, clip);
                    findings.extend(found.into_iter().map(|finding| (job.name.clone(), finding)));
                }
                Err(error) => faults.push(format!("clip {:?}: {error}", job.name)),
            }
        }
        if !faults.is_empty() {
            return Err(Error::new(faults.join("\n  "), ""));
        }
    }
    Ok((jobs.iter().filter_map(|job| clips.remove(job.name.as_str())).collect(), findings))
}

impl Built {
    /// Writes the archive, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomically(path, |out| {
            throng_formats::write_with_databases(out, &self.rig, &self.clips, &self.databases)
        })
    }

    /// What each database covers and lacks.
    pub fn coverage(&self) -> Result<Vec<Coverage>> {
        self.databases.iter().map(|own| Coverage::of(&self.rig, &own.record, &own.words)).collect()
    }

    /// An indented line for each gate that failed, each after a line break; nothing if all passed.
    pub fn failed_gates(&self) -> Option<String> {
        let line = |(clip, finding): &(String, Finding)| {
            format!("\n  clip {clip:?}: {}; {}", finding.text, finding.gate.remedy())
        };
        let lines: String = self.findings.iter().filter(|(_, own)| own.fails).map(line).collect();
        (!lines.is_empty()).then_some(lines)
    }

    /// The clips that failed a gate, each with the limits that the pack judged it by.
    pub fn failed_clips(&self) -> Result<Vec<(Clip, Limits)>> {
        let failed = self.clips.par_iter().zip(&self.limits);
        let failed = failed.filter(|(clip, _)| clip.entry.info.build_hash.is_none());
        failed
            .map(|(clip, &limits)| Ok((bake::decoded(&self.rig.skeleton, clip)?, limits)))
            .collect()
    }
}
