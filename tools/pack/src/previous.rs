//! What earlier builds left: clips that can be used again, and clips that must not be lost.

use super::entries::PackEntry;
use super::paths::fits;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use throng_asset::Asset;
use throng_formats::database::EncodedDatabase;
use throng_formats::{Archive, EncodedClip, Rig};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

/// Raised whenever the same pack would build to other clips within one version of the program.
const RECIPE: u32 = 3;
/// The same for databases, which includes the layout of their index.
const DATABASE_RECIPE: u32 = 1;
/// The top bits of a clip's hash say which wildcard chose it, and the rest what it was made from.
const CONTENT_BITS: u32 = 96;

/// The hash of a clip that `entry` made from all that `ingredients` describes.
pub(super) fn build_hash(entry: &PackEntry, ingredients: impl std::fmt::Debug) -> u128 {
    let text = format!("{} {RECIPE} {ingredients:?}", env!("CARGO_PKG_VERSION"));
    tag_of(entry) << CONTENT_BITS | xxh3_128(text.as_bytes()) >> (128 - CONTENT_BITS)
}

/// The hash of a database that is made from all that `ingredients` describes.
pub(super) fn database_hash(ingredients: impl std::fmt::Debug) -> u128 {
    let version = env!("CARGO_PKG_VERSION");
    xxh3_128(format!("{version} {DATABASE_RECIPE} {ingredients:?}").as_bytes())
}

/// The hash of a clip that is also made from another.
pub(super) fn with_reference(hash: u128, reference: u128) -> u128 {
    hash ^ content_of(xxh3_128(&content_of(reference).to_le_bytes()))
}

fn tag_of(entry: &PackEntry) -> u128 {
    entry.choice.as_ref().map_or(0, |choice| (xxh3_64(choice.as_bytes()) >> 32).into())
}

fn content_of(hash: u128) -> u128 {
    hash & ((1 << CONTENT_BITS) - 1)
}

/// Where a build that fails its gates is put: `hero.failed.throng` for `hero.throng`.
pub fn failed_path(output: &Path) -> PathBuf {
    output.with_extension("failed.throng")
}

/// The archive at the output, and that of a later build that failed.
#[derive(Default)]
pub(super) struct Previous {
    output: Option<Archive>,
    failed: Option<Archive>,
    /// For each hash, whether its clip is in `failed`, and its index.
    clips: HashMap<u128, (bool, usize)>,
}

impl Previous {
    /// Opens both archives. A file that is missing or damaged counts as holding no clips.
    pub fn open(output: &Path) -> Self {
        let open = |path: &Path| path.is_file().then(|| Asset::open_archive(path).ok()).flatten();
        let failed = open(&failed_path(output));
        let output = open(output);
        let mut clips = HashMap::new();
        for (is_failed, archive) in [(true, &failed), (false, &output)] {
            for (index, clip) in archive.iter().flat_map(Archive::clips).enumerate() {
                clips.extend(
                    clip.info.build_hash.map(|hash| (content_of(hash), (is_failed, index))),
                );
            }
        }
        Self { output, failed, clips }
    }

    pub fn has(&self, hash: u128) -> bool {
        self.clips.contains_key(&content_of(hash))
    }

    /// The clip that was built from the same things, bit for bit.
    pub fn clip(&self, hash: u128) -> Option<EncodedClip> {
        let &(is_failed, index) = self.clips.get(&content_of(hash))?;
        let mut clip = if is_failed { &self.failed } else { &self.output }.as_ref()?.encoded(index);
        clip.entry.info.build_hash = Some(hash);
        Some(clip)
    }

    /// The database that was built from the same things, bit for bit.
    pub fn database(&self, hash: u128) -> Option<EncodedDatabase> {
        self.output.iter().chain(&self.failed).find_map(|archive| {
            let index = archive.databases().iter().position(|own| own.build_hash == hash)?;
            let database = archive.encoded_database(index);
            throng_databases::checked_index(&database.record, &database.words).ok()?;
            Some(database)
        })
    }

    /// Whether the output holds exactly this.
    pub fn equals(&self, rig: &Rig, clips: &[EncodedClip], databases: &[EncodedDatabase]) -> bool {
        self.output.as_ref().is_some_and(|archive| {
            let is_same = |(index, clip): (usize, &EncodedClip)| {
                archive.clips()[index].info == clip.entry.info && archive.words(index) == clip.words
            };
            archive.rig() == rig
                && archive.clips().len() == clips.len()
                && clips.iter().enumerate().all(is_same)
                && archive.databases().len() == databases.len()
                && (0..databases.len()).all(|at| archive.encoded_database(at) == databases[at])
        })
    }

    /// The output's clips that the pack still asks for, but whose sources are gone.
    /// `skipped` has patterns that fit the names of the clips that are skipped.
    pub fn lost_clips(
        &self,
        entries: &[PackEntry],
        skipped: &[String],
        made: &HashSet<&str>,
    ) -> Vec<String> {
        // A wildcard that still finds some files skips nothing, so the clips that it made earlier
        // are recognised by the tags in their hashes.
        let open = entries.iter().filter(|entry| entry.is_open);
        let tags: HashSet<u128> = open.map(tag_of).collect();
        let held = self.output.iter().flat_map(Archive::clips).map(|clip| &clip.info);
        let lost = held.filter(|info| !made.contains(info.name.as_str())).filter(|info| {
            info.build_hash.is_some_and(|hash| tags.contains(&(hash >> CONTENT_BITS)))
                || skipped.iter().any(|pattern| fits(pattern, &info.name))
        });
        lost.map(|info| info.name.clone()).collect()
    }

    /// Whether the output has a database of this name.
    pub fn has_database(&self, name: &str) -> bool {
        self.output.iter().flat_map(Archive::databases).any(|database| database.name == name)
    }

    /// Whether the output has a body or a retarget map of this name.
    pub fn has_part(&self, name: &str) -> bool {
        self.output.as_ref().map(Archive::rig).is_some_and(|rig| {
            rig.bodies.iter().any(|body| body.name == name)
                || rig.retargets.iter().any(|map| map.name == name)
        })
    }
}
