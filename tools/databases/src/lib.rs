//! Builds a motion database from clips, and says what a stored one covers.
//!
//! ```
//! use throng_databases::{DatabaseRecipe, add_mirror_map, build};
//!
//! let mut asset = throng_samples::humanoid::asset();
//! asset.clips.retain(|clip| ["idle", "walk"].contains(&clip.info.name.as_str()));
//! add_mirror_map(&mut asset.rig, asset.clips.iter().flat_map(|clip| clip.names()));
//! let recipe = DatabaseRecipe::new("people", &asset.clips);
//! let database = build(&asset.rig, &recipe, &throng_asset::Quiet)?;
//! let bytes = throng_asset::archive_with_databases(&asset.rig, &asset.encode_clips(), &[database])?;
//! # Ok::<(), throng_asset::Error>(())
//! ```
//!
//! A clip is played as it is stored, with its root track as its travel. A raw capture is made fit for
//! that by [`level_floor`](throng_asset::motion::level_floor), then the
//! [smooth root](throng_asset::motion::RootMode::Smooth), and then
//! [`mark_levelled_stance`](throng_asset::motion::mark_levelled_stance).
//!
//! This crate is internal to throng and makes no promise about its API.

#![deny(unsafe_code)]

mod coverage;
mod entries;
mod features;
mod gait;
mod played;
mod recipe;
mod rests;
mod scaling;
mod stand;

pub use coverage::{Coverage, CoveredFrame, checked_index};
pub use recipe::{DatabaseRecipe, Excerpt, FeatureWeights, LiveSource, WALK_COPIES};

use entries::EntryList;
use played::PlayedClip;
use rayon::prelude::*;
use scaling::Scaling;
use throng_asset::math::{Quat, Vec3, reflect, within};
use throng_asset::motion::size_of;
use throng_asset::{Error, Quiet, Report, Result};
use throng_formats::database::{Database, EncodedDatabase};
use throng_formats::{MirrorMap, Rig};
use throng_kernels::search::{self, IndexedFrame};
use throng_rigging::maps::{MirrorForm, Reflector};

/// The most degrees by which a mirror may turn the way that a rig faces. Mirrored entries would walk
/// askew by as much.
const MOST_MIRRORED_TURN: f64 = 5.0;

/// Gives a rig the automatic mirror map, unless it has one. `names` are those of the clips' events,
/// markers and float tracks, among which it pairs the two sides.
pub fn add_mirror_map<'a>(rig: &mut Rig, names: impl Iterator<Item = &'a String>) {
    if rig.mirrors.is_empty() {
        rig.mirrors.push(automatic_mirror(rig, names));
    }
}

fn automatic_mirror<'a>(rig: &Rig, names: impl Iterator<Item = &'a String>) -> MirrorMap {
    let map = MirrorForm::for_names(rig, names, &Quiet).build(&rig.skeleton);
    MirrorMap { name: "mirror".to_owned(), ..map }
}

/// Measures and indexes the entries of a recipe. Mirrored ones go through the rig's first mirror map.
/// The result does not depend on the number of threads, and its `build_hash` is 0.
///
/// # Errors
///
/// Fails if the rig is no humanoid, a clip cannot be played as it is stored, a number is out of
/// range, there are too many tags or frames, or no clip is long enough. Other clips that are too
/// short are left out with a warning.
pub fn build(rig: &Rig, recipe: &DatabaseRecipe, report: &dyn Report) -> Result<EncodedDatabase> {
    let item = format!("database {:?}", recipe.name);
    let warn = |text: &str| report.warn(&format!("{item}: {text}"));
    assemble(rig, recipe, &warn).map_err(|error| error.within(&item))
}

fn assemble(rig: &Rig, recipe: &DatabaseRecipe, warn: &dyn Fn(&str)) -> Result<EncodedDatabase> {
    throng_rigging::roles::require(rig, "\"roles\" in the pack")?;
    let facing = rig.humanoid.standing.as_ref().map_or(0.0, |standing| standing.facing);
    recipe.weights.check()?;
    let wants_mirror = recipe.excerpts.iter().any(|excerpt| excerpt.mirror);
    let map = match rig.mirrors.first() {
        Some(map) => map.clone(),
        None if wants_mirror => {
            return Err(Error::new("the rig has no mirror map", "add one, or mirror no entry"));
        }
        // The standing pose is made the same on both sides in any case.
        None => automatic_mirror(rig, [].iter()),
    };
    let ahead = Quat::yaw(facing.into()) * Vec3::unit_z();
    let is_square =
        map.axis != 1 && within(ahead, reflect(ahead, map.axis.into()), MOST_MIRRORED_TURN);
    let reflector = is_square.then(|| Reflector::new(&map, &rig.skeleton)).transpose()?;
    if wants_mirror && !is_square {
        warn(
            "the rig does not face along its mirror's plane, so no entry is mirrored; turn the \
             character to face along X or Z, or give \"mirror\": false",
        );
    }

    let clips = recipe.excerpts.par_iter().map(|excerpt| PlayedClip::new(rig, excerpt));
    let clips = clips.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let EntryList { tags, entries } =
        EntryList::new(rig, &clips, is_square, &recipe.walk_copies, warn)?;
    let stand = stand::standing_pose(rig, &entries, reflector.as_ref())?;
    let measured: Vec<_> = (entries.par_iter())
        .map(|(entry, clip)| features::measure(entry, clip, reflector.as_ref(), &stand))
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Result<_>>()?;

    let rests = rests::rests(&entries);
    let entries = Vec::from_iter(entries.into_iter().map(|(entry, _)| entry));
    let recorded = entries.iter().zip(&measured).filter(|(entry, _)| entries::is_recorded(entry));
    let scaling =
        Scaling::new(recorded.flat_map(|(_, frames)| frames), &recipe.weights, size_of(rig));
    let mut frames = Vec::new();
    for ((entry, features), rests) in entries.iter().zip(measured).zip(rests) {
        frames.extend((0..).zip(&features).map(|(frame, own)| IndexedFrame {
            features: scaling.stored(own, rests.iter().any(|rest| rest.contains(&frame))),
            tags: entry.tags,
            is_candidate: entry.candidates().contains(&frame),
        }));
    }
    let record = Database {
        name: recipe.name.clone(),
        tags,
        mirror: entries.iter().any(|entry| entry.mirrored).then_some(map.name),
        entries,
        stand: stand.into_iter().map(Into::into).collect(),
        facing,
        means: scaling.means,
        factors: scaling.factors,
        build_hash: 0,
        offset: 0,
        bytes: 0,
    };
    Ok(EncodedDatabase { record, words: search::build(&frames) })
}
