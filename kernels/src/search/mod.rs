//! Finds the frame of a motion database whose features are nearest to a query's.

use crate::Level;
use std::ops::Range;

/// The numbers of a frame, and one more that is zero.
pub type Features = [i16; 28];
/// The first so many describe its pose, and the others its future.
pub const POSE_FEATURES: usize = 15;
/// No features are longer as a vector, so that every cost fits an `i32`.
pub const LONGEST: f32 = 16_000.0;

/// One frame of a database, as it is given to [`build`].
#[derive(Clone, Copy, Debug)]
pub struct IndexedFrame {
    /// Normalised and rounded.
    pub features: Features,
    /// Those of its entry.
    pub tags: u32,
    /// Whether a search may give it.
    pub is_candidate: bool,
}

/// What one character searches for.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// As those of a frame.
    pub features: Features,
    /// Whether only the future counts.
    pub ignores_pose: bool,
    /// Only a frame that costs less than this can win.
    pub limit: u32,
    /// The tags that the frame must all have.
    pub required: u32,
    /// Those of which it must have none.
    pub excluded: u32,
    /// Frames that cannot win.
    pub skipped: [Range<u32>; 2],
}

/// The frame that has won a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nearest {
    /// Its number.
    pub frame: u32,
    /// The sum of the squared differences from the query.
    pub cost: u32,
}

/// The words that [`Index`] reads. The same frames give the same words.
pub fn build(frames: &[IndexedFrame]) -> Vec<u32> {
    let row = |own: &IndexedFrame| {
        let features: [u32; 14] = bytemuck::cast(own.features);
        features.into_iter().chain([own.tags, own.is_candidate.into()])
    };
    frames.iter().flat_map(row).collect()
}

/// The features of a database and their index, in place. Any bits are safe to search.
#[derive(Clone, Copy)]
pub struct Index<'a>(&'a [[u32; 16]]);

impl<'a> Index<'a> {
    /// Reads no more than a header. It gives nothing if the words cannot be those of so many frames.
    pub fn new(words: &'a [u32], frames: u32) -> Option<Self> {
        (words.len() == 16 * frames as usize).then(|| Self(words.as_chunks().0))
    }

    /// The features of a frame, which must be one of the database's, as [`build`] was given them.
    pub fn features(&self, frame: u32) -> &'a Features {
        bytemuck::cast_ref(self.0[frame as usize].first_chunk::<14>().expect("a row is longer"))
    }

    /// For each query, the cheapest candidate, and the lowest frame on a tie. It allocates nothing.
    pub fn search(&self, _level: Level, queries: &[Query], found: &mut [Option<Nearest>]) {
        for (query, found) in queries.iter().zip(found) {
            let first = if query.ignores_pose { POSE_FEATURES } else { 0 };
            let rate = |(frame, row): (u32, &[u32; 16])| {
                let fits = row[15] != 0
                    && row[14] & query.required == query.required
                    && row[14] & query.excluded == 0
                    && !query.skipped.iter().any(|range| range.contains(&frame));
                let pairs = self.features(frame).iter().zip(&query.features).skip(first);
                let gaps = pairs.map(|(&a, &b)| i32::from(a.wrapping_sub(b)).pow(2) as u32);
                fits.then(|| Nearest { frame, cost: gaps.fold(0, u32::wrapping_add) })
            };
            let all = (0..).zip(self.0).filter_map(rate).filter(|own| own.cost < query.limit);
            *found = all.min_by_key(|own| own.cost);
        }
    }
}
