//! A motion database of an archive, with the clips and maps that its entries play.

use super::file::ArchiveFile;
use super::{Archive, Clip, ClipSet, MirrorMap, RetargetMap, Skeleton, named};
use crate::error::find;
use crate::{Error, Result};
use std::collections::HashMap;
use std::sync::Arc;
use throng_formats::FormatError;
use throng_formats::database as records;
use throng_kernels::search::Index;

/// An entry may end these seconds after its clip, since both are rounded.
const END_LEEWAY: f32 = 0.005;

/// Captured or keyed takes, with an index of what the body does in each of their frames. A
/// [`crate::MotionSearch`] moves characters by it.
///
/// A pack's key `databases` makes one. It is used in place, and clones are cheap.
#[derive(Clone)]
pub struct Database(Arc<DatabaseParts>);

struct DatabaseParts {
    archive: ArchiveFile,
    index: usize,
    sources: Vec<RigClips>,
    mirror: Option<MirrorMap>,
    entries: Vec<EntryPlace>,
    frames: u32,
    /// The tags of the entries that a search can jump to, each set once.
    tag_sets: Vec<u32>,
}

/// The clips that get onto the skeleton in one way.
pub(crate) struct RigClips {
    pub clips: ClipSet,
    pub retarget: Option<RetargetMap>,
}

/// Where an entry's clip and frames are.
#[derive(Clone, Copy)]
pub(crate) struct EntryPlace {
    pub source: usize,
    /// An index into that source's clips.
    pub clip: usize,
    pub first_frame: u32,
}

/// Which entries of a database a character may play, from [`Database::tags`]. By default, any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tags {
    pub(crate) required: u32,
    pub(crate) excluded: u32,
}

impl Tags {
    /// The choice as a number, which is 0 for the default, for hosts that store it in another language.
    pub fn to_bits(self) -> u64 {
        u64::from(self.excluded) << 32 | u64::from(self.required)
    }

    /// The choice that [`Tags::to_bits`] gave.
    pub fn from_bits(bits: u64) -> Self {
        Self { required: bits as u32, excluded: (bits >> 32) as u32 }
    }

    pub(crate) fn allow(self, tags: u32) -> bool {
        tags & self.required == self.required && tags & self.excluded == 0
    }
}

impl Archive {
    /// The names of the stored motion databases, in order.
    pub fn database_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.file().contents().databases().iter().map(|own| own.name.as_str())
    }

    /// The stored motion database of a name. Each clip that it plays through a retarget map comes from
    /// the first of `others` that has the map's source skeleton and a clip of that name. Most
    /// databases need no others.
    ///
    /// # Errors
    ///
    /// Fails if there is no such database, or no archive has one of its clips as it was indexed.
    pub fn database(&self, name: &str, others: &[Archive]) -> Result<Database> {
        let stored = self.file().contents().databases();
        let index = named("database", name, stored, |own| &own.name)?.0;
        Database::load(self, index, others).map_err(|fault| match fault {
            Error::BadArchive { .. } => fault,
            _ => fault.within("database", name),
        })
    }
}

impl Database {
    fn load(archive: &Archive, index: usize, others: &[Archive]) -> Result<Self> {
        let file = archive.file();
        let record = &file.contents().databases()[index];
        let mut lists: Vec<(Option<RetargetMap>, Vec<Clip>)> = Vec::new();
        let (mut known, mut entries, mut frames) = (HashMap::new(), Vec::new(), 0);
        for entry in &record.entries {
            let key = (entry.retarget.as_deref(), entry.clip.as_str());
            let (source, clip) = match known.get(&key) {
                Some(&place) => place,
                None => add_clip(&mut lists, archive, entry, others)?,
            };
            known.insert(key, (source, clip));
            check_span(entry, &lists[source].1[clip])?;
            entries.push(EntryPlace { source, clip, first_frame: frames });
            frames += entry.frames();
        }
        if Index::new(file.contents().index_words(index), frames).is_none() {
            let problem = format!("the index of database {:?} is malformed", record.name);
            return Err(file.fault(FormatError::Damaged(problem)));
        }
        let source = |(retarget, clips)| Ok(RigClips { clips: ClipSet::new(clips)?, retarget });
        let searched = record.entries.iter().filter(|entry| !entry.candidates().is_empty());
        let mut tag_sets = Vec::from_iter(searched.map(|entry| entry.tags));
        tag_sets.sort_unstable();
        tag_sets.dedup();
        Ok(Self(Arc::new(DatabaseParts {
            archive: file.clone(),
            index,
            sources: lists.into_iter().map(source).collect::<Result<_>>()?,
            mirror: record.mirror.as_ref().map(|name| archive.mirror_map(name)).transpose()?,
            entries,
            frames,
            tag_sets,
        })))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.record().name
    }

    /// The skeleton that it poses.
    pub fn skeleton(&self) -> Skeleton {
        Skeleton(self.0.archive.clone())
    }

    /// How many frames it has indexed, at 30 a second and with every copy.
    pub fn frame_count(&self) -> usize {
        self.0.frames as usize
    }

    /// The names of the tags that its entries have.
    pub fn tag_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.record().tags.iter().map(String::as_str)
    }

    /// The entries that have every `required` tag and no `excluded` one, for
    /// [`crate::Crowd::set_tags`].
    ///
    /// # Errors
    ///
    /// Fails if a name is no tag of the database, or if no entry fits.
    pub fn tags(&self, required: &[&str], excluded: &[&str]) -> Result<Tags> {
        let bits = |names: &[&str]| {
            names.iter().try_fold(0, |bits, name| {
                find("tag", name, self.tag_names()).map(|bit| bits | 1 << bit)
            })
        };
        let tags = Tags { required: bits(required)?, excluded: bits(excluded)? };
        self.check_tags(tags).map(|()| tags)
    }

    pub(crate) fn check_tags(&self, tags: Tags) -> Result<()> {
        if self.0.tag_sets.iter().any(|&own| tags.allow(own)) {
            return Ok(());
        }
        let [required, excluded] = [tags.required, tags.excluded].map(|bits| {
            let all = self.tag_names().enumerate();
            Vec::from_iter(all.filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, name)| name))
        });
        Err(Error::invalid(format!(
            "no entry of database {:?} has all of the tags {required:?} and none of {excluded:?}; \
             ask for fewer, and take them from this database",
            self.name()
        )))
    }

    pub(crate) fn record(&self) -> &records::Database {
        &self.0.archive.contents().databases()[self.0.index]
    }

    pub(crate) fn index(&self) -> Index<'_> {
        Index::new(self.0.archive.contents().index_words(self.0.index), self.0.frames)
            .expect("its header was read when the database was loaded")
    }

    pub(crate) fn sources(&self) -> &[RigClips] {
        &self.0.sources
    }

    pub(crate) fn mirror(&self) -> Option<&MirrorMap> {
        self.0.mirror.as_ref()
    }

    /// One for each of the record's entries.
    pub(crate) fn places(&self) -> &[EntryPlace] {
        &self.0.entries
    }

    /// The index of the entry that has a frame.
    pub(crate) fn entry_at(&self, frame: u32) -> usize {
        self.places().partition_point(|place| place.first_frame <= frame) - 1
    }

    pub(crate) fn clip(&self, entry: usize) -> &Clip {
        let EntryPlace { source, clip, .. } = self.places()[entry];
        &self.sources()[source].clips.clips()[clip]
    }

    pub(crate) fn identity(&self) -> (u64, usize) {
        (self.0.archive.identity(), self.0.index)
    }
}

/// Adds an entry's clip to the list of its map, and gives the index of each.
fn add_clip(
    lists: &mut Vec<(Option<RetargetMap>, Vec<Clip>)>,
    archive: &Archive,
    entry: &records::Entry,
    others: &[Archive],
) -> Result<(usize, usize)> {
    let map = entry.retarget.as_ref().map(|name| archive.retarget_map(name)).transpose()?;
    let clip = archive.clip_through(&entry.clip, map.as_ref(), others)?;
    let identity = |map: &Option<RetargetMap>| map.as_ref().map(RetargetMap::identity);
    let source = lists.iter().position(|(known, _)| identity(known) == identity(&map));
    let source = source.unwrap_or_else(|| {
        lists.push((map, Vec::new()));
        lists.len() - 1
    });
    lists[source].1.push(clip);
    Ok((source, lists[source].1.len() - 1))
}

/// A clip of another archive may have been built anew since it was indexed.
fn check_span(entry: &records::Entry, clip: &Clip) -> Result<()> {
    if entry.end <= clip.duration() + END_LEEWAY && clip.additive().is_none() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "clip {:?} is not the one that was indexed; build the database again",
        clip.name()
    )))
}

impl std::fmt::Debug for Database {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Database").field(&self.name()).finish()
    }
}
