//! Builds a pack's motion databases from its baked clips, or takes them from an earlier build.

use super::bake::{ClipJob, decoded};
use super::borrowed::names;
use super::databases::{DatabasePlan, PlannedExcerpt};
use super::previous::{Previous, database_hash};
use rayon::prelude::*;
use std::collections::HashMap;
use throng_asset::{Clip, Error, Report, Result};
use throng_databases::{DatabaseRecipe, Excerpt, LiveSource};
use throng_formats::database::{Database, EncodedDatabase};
use throng_formats::{EncodedClip, Rig};

/// Gives the rig the automatic mirror map, if a database needs one and the pack has none.
pub(super) fn add_mirror_map(rig: &mut Rig, clips: &[EncodedClip], plans: &[DatabasePlan]) {
    let excerpts = || plans.iter().flat_map(|plan| &plan.excerpts);
    if excerpts().any(|excerpt| excerpt.options.mirror) {
        let live =
            excerpts().filter_map(|own| Some(&own.other.as_ref()?.archive.clips()[own.clip]));
        let entries = clips.iter().map(|clip| &clip.entry).chain(live);
        throng_databases::add_mirror_map(rig, entries.flat_map(names));
    }
}

/// All of a build that its databases are made from.
pub(super) struct Indexer<'a> {
    pub rig: &'a Rig,
    pub jobs: &'a [ClipJob],
    pub clips: &'a [EncodedClip],
    pub previous: &'a Previous,
    pub report: &'a dyn Report,
}

impl Indexer<'_> {
    pub fn database(&self, plan: &DatabasePlan) -> Result<EncodedDatabase> {
        let build_hash = self.hash(plan);
        if let Some(database) = self.previous.database(build_hash) {
            return Ok(database);
        }
        // A clip is decoded once, however many spans of it there are.
        let distinct = HashMap::<_, _>::from_iter(plan.excerpts.iter().map(|own| (key(own), own)));
        let clips: HashMap<_, _> =
            distinct.into_par_iter().map(|(key, own)| (key, self.decode(own))).collect();
        let excerpts = plan.excerpts.iter().map(|planned| {
            let options = planned.options.clone();
            Ok(Excerpt {
                clip: clips[&key(planned)].as_ref().map_err(Error::clone)?,
                live: planned.other.as_ref().map(|other| LiveSource {
                    rig: other.archive.rig(),
                    map: &self.rig.retargets[other.map],
                }),
                span: options.span,
                tags: options.tags,
                mirror: options.mirror,
                copies: options.copies,
            })
        });
        let excerpts = excerpts.collect::<Result<_>>()?;
        let recipe = DatabaseRecipe {
            name: plan.name.clone(),
            excerpts,
            weights: plan.weights,
            walk_copies: plan.walk_copies.clone(),
        };
        let built = throng_databases::build(self.rig, &recipe, self.report)?;
        Ok(EncodedDatabase { record: Database { build_hash, ..built.record }, ..built })
    }

    fn decode(&self, planned: &PlannedExcerpt) -> Result<Clip> {
        match &planned.other {
            Some(other) => Clip::decode(&other.archive, planned.clip)
                .map_err(|fault| Error::from(fault).in_file(&other.path)),
            None => decoded(&self.rig.skeleton, &self.clips[planned.clip]),
        }
    }

    fn hash(&self, plan: &DatabasePlan) -> u128 {
        let Rig { skeleton, humanoid, retargets, mirrors, .. } = self.rig;
        let excerpts = Vec::from_iter(plan.excerpts.iter().map(|own| {
            let live =
                own.other.as_ref().map(|other| (other.archive.digest(), other.map, own.clip));
            (live.ok_or_else(|| self.jobs[own.clip].hash), &own.options)
        }));
        let rig = (skeleton, humanoid, retargets, mirrors.first());
        database_hash((rig, &plan.name, plan.weights, &plan.walk_copies, excerpts))
    }
}

/// Excerpts with equal keys have the same clip.
fn key(planned: &PlannedExcerpt) -> (Option<u64>, usize) {
    (planned.other.as_ref().map(|other| other.archive.digest()), planned.clip)
}
