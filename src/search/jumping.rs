//! Searches for the characters whose turn it is, and starts their fades.
//!
//! The index is searched with frames in the lanes. What is done here for one character at a time only
//! moves numbers into its query, and the winner into its state.

use super::future::{FUTURE_QUADS, STANDING};
use super::operation::SearchOperation;
use super::state::{EntryTime, SEARCH_SECONDS, need, phase_of};
use crate::state::POSITION;
use std::ops::Range;
use throng_formats::database::{Entry, POSE_FEATURES, RATE, REST_FEATURE, REST_MARK};
use throng_kernels::search::{Features, Index, LONGEST, Query};
use throng_kernels::{Level, Quad};

/// The cost of being off by one standard deviation in one feature of weight 1. A jump must gain more.
pub(super) const UNIT: u32 = 128 * 128;
/// No character jumps within this many frames of its playhead, 0.3 s, or it would stutter on the spot.
const NEAR_FRAMES: u32 = 9;
/// A character starts up to this many frames after the best one, so that a crowd is no rank of copies.
const SCATTER_FRAMES: f32 = 2.0 * RATE;
/// The start of a rest is looked for in so many steps back of so many frames. That is ten seconds, in
/// steps that are too short to cross the gap between two rests.
const REWIND: [u32; 2] = [20, 15];
/// So many searches are made together.
const BATCH: usize = 32;

/// What it costs to want one future and play another.
fn future_cost(wanted: &Features, played: &Features) -> u32 {
    let gaps = wanted.iter().zip(played).skip(POSE_FEATURES).map(|(a, b)| a.abs_diff(*b));
    gaps.map(|gap| u64::from(gap).pow(2)).sum::<u64>().try_into().unwrap_or(u32::MAX)
}

/// Whether a playing frame may lose, and then the cost that a candidate must be under.
pub(super) fn limit_to_beat(playing: u32) -> Option<u32> {
    playing.checked_sub(UNIT).filter(|&limit| limit > 0)
}

/// The frames of an entry that are near one of them, counted from its first.
pub(super) fn near(entry: &Entry, frame: u32) -> [Range<u32>; 2] {
    let (count, end) = (entry.frames(), frame + NEAR_FRAMES + 1);
    let wrapped = match entry.looping {
        false => 0..0,
        true if frame < NEAR_FRAMES => count.saturating_sub(NEAR_FRAMES - frame)..count,
        true => 0..end.saturating_sub(count).min(count),
    };
    [frame.saturating_sub(NEAR_FRAMES)..end.min(count), wrapped]
}

/// A pose and a future as one vector, shortened if it must be.
fn joined(pose: &Features, future: &[f32]) -> Features {
    let mut numbers = pose.map(f32::from);
    numbers[POSE_FEATURES..][..future.len()].copy_from_slice(future);
    let square: f64 = numbers.iter().map(|&number| f64::from(number).powi(2)).sum();
    let share = (f64::from(LONGEST) / square.sqrt()).min(1.0) as f32;
    numbers.map(|number| (number * share) as i16)
}

impl SearchOperation {
    /// Searches for the characters in some rows of `state`. `futures` has what each row wants.
    pub fn search(
        &self,
        level: Level,
        rows: &[u32],
        futures: &[Quad],
        (state, stride): (&mut [Quad], usize),
    ) {
        let index = self.database().index();
        let mut queries: [Query; BATCH] = Default::default();
        let (mut askers, mut found) = ([0; BATCH], [None; BATCH]);
        for rows in rows.chunks(BATCH) {
            let mut count = 0;
            for row in rows.iter().map(|&row| row as usize) {
                let future = futures[row * FUTURE_QUADS..][..FUTURE_QUADS].as_flattened();
                if let Some(query) = self.query(&index, &state[row * stride..], future) {
                    (queries[count], askers[count]) = (query, row);
                    count += 1;
                }
            }
            index.search(level, &queries[..count], &mut found[..count]);
            for ((query, nearest), row) in queries.iter().zip(found).zip(&askers[..count]) {
                let state = &mut state[row * stride..];
                match nearest {
                    Some(nearest) if query.ignores_pose => {
                        self.begin(&index, query, nearest.frame, state)
                    }
                    Some(nearest) => self.jump(self.rewound(&index, query, nearest.frame), state),
                    None => {}
                }
            }
        }
    }

    /// What a character asks of the index, unless it is content.
    fn query(&self, index: &Index, state: &[Quad], future: &[f32]) -> Option<Query> {
        let (database, need) = (self.database(), self.state.timers.read(state).need);
        let (record, tags) = (database.record(), self.state.tags(state));
        let standing: [f32; 4 * FUTURE_QUADS];
        let future = match future.iter().all(|number| number.is_finite()) {
            true => future,
            false if need == need::NONE => return None,
            false => {
                standing = std::array::from_fn(|at| {
                    let feature = POSE_FEATURES + at;
                    ((STANDING[at] - record.means[feature]) * record.factors[feature]).round()
                });
                &standing
            }
        };
        let query = Query {
            limit: u32::MAX,
            required: tags.required,
            excluded: tags.excluded,
            ..Query::default()
        };
        if need == need::FIRST {
            return Some(Query {
                features: joined(&query.features, future),
                ignores_pose: true,
                ..query
            });
        }
        let entry = self.state.entry(state, database);
        let (first, entry) = (database.places()[entry].first_frame, &record.entries[entry]);
        let frame = entry.frame(self.state.playheads.read(state).newer.time);
        let played = index.features(first + frame);
        let mut features = joined(played, future);
        if need == need::LEAVE && record.is_rest(&features) {
            // A stop has been played out, so a rest must win even if its feet stand far apart from these.
            features[REST_FEATURE] += 2 * REST_MARK;
        }
        let limit = match need == need::NONE {
            // Someone who is at rest and wants to be plays on, however the body sways.
            true if record.is_rest(played) && record.is_rest(&features) => return None,
            true => limit_to_beat(future_cost(&features, played))?,
            false => u32::MAX,
        };
        let skipped = near(entry, frame).map(|range| first + range.start..first + range.end);
        Some(Query { features, limit, skipped, ..query })
    }

    fn place_of(&self, frame: u32) -> EntryTime {
        let (database, entry) = (self.database(), self.database().entry_at(frame));
        let time =
            database.record().entries[entry].time(frame - database.places()[entry].first_frame);
        EntryTime { entry: entry as f32, time }
    }

    /// The frame to go on from, for the best one. A rest is played from its start: the feet stand
    /// the same there, and the frame that is most like its end would be just before that.
    fn rewound(&self, index: &Index, query: &Query, best: u32) -> u32 {
        let (database, [steps, frames]) = (self.database(), REWIND);
        if !database.record().is_rest(&query.features) {
            return best;
        }
        let first = database.places()[database.entry_at(best)].first_frame;
        let earlier = (0..=steps.min((best - first) / frames)).map(|step| best - step * frames);
        let rest = earlier.take_while(|&frame| database.record().is_rest(index.features(frame)));
        rest.last().unwrap_or(best)
    }

    /// Starts a fade to a frame.
    fn jump(&self, frame: u32, state: &mut [Quad]) {
        let playheads = self.state.playheads.reset(state);
        (playheads.older, playheads.newer) = (playheads.newer, self.place_of(frame));
        let timers = self.state.timers.reset(state);
        (timers.since_jump, timers.need) = (0.0, need::NONE);
    }

    /// Starts a character at the best frame for its future, or at a later one that is as good.
    fn begin(&self, index: &Index, query: &Query, best: u32, state: &mut [Quad]) {
        let position = *POSITION.read(state);
        let timers = self.state.timers.reset(state);
        if timers.since_turn.is_nan() {
            // One that was given no seed has its place for one, which depends on no other character.
            timers.since_turn = phase_of(bytemuck::bytes_of(&position));
        }
        timers.need = need::NONE;
        let (database, entry) = (self.database(), self.database().entry_at(best));
        let first = database.places()[entry].first_frame;
        let candidates = database.record().entries[entry].candidates().end.max(1);
        let cost = |frame: u32| future_cost(&query.features, index.features(frame));
        let scatter = (timers.since_turn / SEARCH_SECONDS * SCATTER_FRAMES) as u32;
        let later =
            (0..3).map(|halvings| first + (best - first + (scatter >> halvings)) % candidates);
        let most = cost(best).saturating_add(UNIT);
        let frame = later.into_iter().find(|&frame| cost(frame) <= most).unwrap_or(best);
        self.state.playheads.reset(state).newer = self.place_of(frame);
    }
}
