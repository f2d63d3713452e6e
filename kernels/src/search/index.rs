//! An index in place, and the calls on it.

use super::descent::search_tree;
use super::layout::{ALL_PAIRS, BoxTree, FAN, FUTURE_PAIRS, LAYOUT, MOST_FRAMES};
use super::query::{Features, Nearest, Query};
use super::visit::BATCH;
use crate::Level;
use crate::lanes::{Lanes, Words};
use crate::level::Task;

/// The features of a database and their index, in place. Any bits are safe to search.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    features: &'a [Words],
    whole: BoxTree<'a, ALL_PAIRS>,
    future: BoxTree<'a, FUTURE_PAIRS>,
}

impl<'a> Index<'a> {
    /// Reads no more than a header. It gives nothing if the words cannot be those of so many frames,
    /// or have a layout that this version does not know. Searches are fastest if the words start on
    /// a cache line.
    pub fn new(words: &'a [u32], frames: u32) -> Option<Self> {
        let (lines, []) = words.as_chunks::<FAN>() else { return None };
        let (&[layout, stored_frames, candidates, ..], mut lines) = lines.split_first()?;
        if layout != LAYOUT
            || stored_frames != frames
            || candidates > frames
            || frames > MOST_FRAMES
        {
            return None;
        }
        let features = lines.split_off(..frames as usize)?;
        let whole = BoxTree::take(&mut lines, candidates)?;
        let future = BoxTree::take(&mut lines, candidates)?;
        lines.is_empty().then_some(Self { features, whole, future })
    }

    /// The features of a frame, which must be one of the database's, as [`build`](super::build()) was
    /// given them.
    #[inline]
    pub fn features(&self, frame: u32) -> &'a Features {
        let line = &self.features[frame as usize];
        bytemuck::cast_ref(line.first_chunk::<ALL_PAIRS>().expect("a line is longer"))
    }

    /// For each query, the cheapest candidate, and the lowest frame on a tie. It allocates nothing.
    ///
    /// Up to 64 queries are worked on together, which is faster than one at a time. No answer depends
    /// on the other queries.
    pub fn search(&self, level: Level, queries: &[Query], found: &mut [Option<Nearest>]) {
        for (queries, found) in queries.chunks(BATCH).zip(found.chunks_mut(BATCH)) {
            level.dispatch(SearchBatch { index: self, queries, found });
        }
    }
}

struct SearchBatch<'a> {
    index: &'a Index<'a>,
    queries: &'a [Query],
    found: &'a mut [Option<Nearest>],
}

impl Task for SearchBatch<'_> {
    fn run<L: Lanes>(self) {
        let Self { index, queries, found } = self;
        let frames = index.features.len() as u32;
        let asked = |ignores_pose| queries.iter().any(|query| query.ignores_pose == ignores_pose);
        if asked(false) {
            search_tree::<L, _>(&index.whole, frames, queries, false, found);
        }
        if asked(true) {
            search_tree::<L, _>(&index.future, frames, queries, true, found);
        }
    }
}
