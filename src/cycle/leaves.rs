//! The clips at the tips of a graph, in lanes: each character looks up the few that it plays, and
//! turns its phase into their times.
//!
//! A phase counts the segments of a [`super::markers::Cycle`], so it is the same for every clip.

use super::markers::Timing;
use crate::operation::{NumberTable, Shelf};
use crate::pose::{Playhead, clip_number};
use throng_kernels::{Quad, Scalar, Value};

/// The numbers of a row before its segments' lengths: the fields of a [`Leaf`], in their order.
const HEADER: usize = 6;

/// One clip, as a table is built from.
pub(crate) struct LeafRecord {
    /// An index into its clip set; `None` for the rest pose.
    pub clip: Option<usize>,
    pub duration: f32,
    /// Which of its user's clip sets that is; `None` where it stands for locomotion.
    pub source: Option<usize>,
    /// `None` for a clip that is not synced, such as an idle among gaits.
    pub timing: Option<Timing>,
}

/// The records of some clips, as rows in the program's table.
pub(crate) struct Leaves {
    table: NumberTable,
    /// The most segments that any row has.
    segments: usize,
    pub has_unsynced: bool,
}

/// The row that each character plays in one place of a blend.
pub(crate) struct Leaf {
    clip: Scalar,
    start: Scalar,
    duration: Scalar,
    repeats: Scalar,
    pub source: Scalar,
    unsynced: Scalar,
    lengths: Vec<Scalar>,
    pub weight: Scalar,
}

impl LeafRecord {
    pub fn rest() -> Self {
        let timing = Timing { start: 0.0, lengths: vec![0.0], repeats: 1 };
        Self { clip: None, duration: 0.0, source: Some(0), timing: Some(timing) }
    }
}

impl Leaves {
    pub fn new(table: &mut Vec<Quad>, rows: &[LeafRecord]) -> Self {
        let timings = rows.iter().filter_map(|row| row.timing.as_ref());
        let numbers = |LeafRecord { clip, duration, source, timing }: &LeafRecord| {
            let (start, repeats) = timing.as_ref().map_or((0.0, 1), |own| (own.start, own.repeats));
            let repeats = if *duration > 0.0 { repeats as f32 } else { 0.0 };
            let mut numbers = vec![clip_number(*clip), start, *duration, repeats];
            numbers.extend([clip_number(*source), timing.is_none().into()]);
            numbers.extend(timing.iter().flat_map(|timing| &timing.lengths));
            numbers
        };
        Self {
            table: NumberTable::new(
                Shelf::Program,
                table,
                &Vec::from_iter(rows.iter().map(numbers)),
            ),
            segments: timings.map(|timing| timing.lengths.len()).max().unwrap_or(1),
            has_unsynced: rows.iter().any(|row| row.timing.is_none()),
        }
    }

    pub fn leaf(&self, row: Scalar, weight: Scalar) -> Leaf {
        let number = |index: usize| self.table.read(row, index);
        let [clip, start, duration, repeats, source, unsynced] =
            std::array::from_fn::<_, HEADER, _>(number);
        Leaf {
            clip,
            start,
            duration,
            repeats,
            source,
            unsynced,
            lengths: (HEADER..HEADER + self.segments).map(number).collect(),
            weight,
        }
    }
}

impl Leaf {
    /// The clip's step, from those of the synced and the unsynced phase.
    pub fn playhead(&self, synced: &Playhead, unsynced: &Playhead, looping: Scalar) -> Playhead {
        let at = |phase: Scalar, own: Scalar| {
            // A cycle starts at a marker, and so runs on past the end of a looping clip.
            let seconds = self.start + seconds_into(&self.lengths, phase);
            let [within, wraps] = seconds.wrap(self.duration.at_least(1e-30));
            let (time, wraps) =
                (looping.if_positive(within, seconds).at_least(0.0), wraps * looping);
            (self.unsynced.if_positive(own * self.duration, time), wraps)
        };
        let ((time, wraps), (previous, wrapped)) =
            (at(synced.time, unsynced.time), at(synced.previous, unsynced.previous));
        let cycles = self.unsynced.if_positive(unsynced.loops, synced.loops);
        Playhead {
            clip: self.clip,
            weight: self.weight,
            time,
            previous,
            loops: cycles.mul_add(self.repeats, wraps - wrapped),
            ..*synced
        }
    }
}

/// The seconds of each segment of a blend: the weighted mean over its synced clips.
pub(crate) fn blended_lengths(leaves: &[Leaf]) -> Vec<Scalar> {
    let weigh = |value: &dyn Fn(&Leaf) -> Scalar| {
        leaves.iter().fold(Scalar::from(0.0), |sum, leaf| value(leaf).mul_add(leaf.weight, sum))
    };
    let total = weigh(&|leaf| 1.0 - leaf.unsynced).at_least(1e-30);
    let segments = 0..leaves[0].lengths.len();
    segments.map(|segment| weigh(&|leaf| leaf.lengths[segment]) / total).collect()
}

fn seconds_into(lengths: &[Scalar], phase: Scalar) -> Scalar {
    let passed = |segment: usize| phase.ramp(segment as f32, segment as f32 + 1.0);
    let add = |sum, (segment, length): (usize, &Scalar)| length.mul_add(passed(segment), sum);
    lengths.iter().enumerate().fold(0.0.into(), add)
}

/// How far `seconds` move a phase, each segment of `count` going by at its own pace. It is not
/// finite for a cycle without length.
pub(crate) fn phase_step(
    phase: Scalar,
    seconds: Scalar,
    lengths: &[Scalar],
    count: Scalar,
) -> Scalar {
    let later = lengths.iter().enumerate().skip(1);
    let current =
        later.fold(lengths[0], |found, (at, &next)| phase.if_less(at as f32, found, next));
    let within = seconds / current;
    if lengths.len() == 1 {
        return within;
    }
    let cycle = lengths.iter().fold(Scalar::from(0.0), |sum, &length| sum + length);
    let end = seconds_into(lengths, phase) + seconds;
    let loops = (end / cycle).floor();
    let (mut left, mut reached) = (end - loops * cycle, Scalar::from(0.0));
    for &length in lengths {
        (reached, left) = (reached + (left / length).clamp(0.0, 1.0), left - length);
    }
    let across = loops.mul_add(count, reached.at_most(count) - phase);
    // Going through seconds and back rounds, which must not turn a short step round.
    let across = seconds.if_positive(across.at_least(0.0), across.at_most(0.0));
    let markers = ((phase + within).floor() - phase.floor()).abs();
    (markers * seconds.abs()).if_positive(across, within)
}

/// A playhead and one more number, in the form that is cheapest to select.
pub(crate) fn pack(playhead: &Playhead, tag: Scalar) -> [Value<4>; 2] {
    let Playhead { clip, weight, time, previous, loops, arrived, rested } = *playhead;
    [[clip, time, weight, tag], [previous, loops, arrived, rested]].map(Value::join)
}

pub(crate) fn unpack([front, back]: [Value<4>; 2]) -> (Playhead, Scalar) {
    let ([clip, time, weight, tag], [previous, loops, arrived, rested]) =
        (front.split(), back.split());
    (Playhead { clip, weight, time, previous, loops, arrived, rested }, tag)
}

/// Moves each character's playheads that have weight to the front, in order and with their tags,
/// so that a block samples only as many as its busiest character plays. Those without weight may
/// be undefined.
pub(crate) fn compact(playheads: &[(Playhead, Scalar)]) -> Vec<(Playhead, Scalar)> {
    let mut packed: Vec<[Value<4>; 2]> = Vec::new();
    for (playhead, tag) in playheads.iter().rev() {
        let shifted = [pack(playhead, *tag)].into_iter().chain(packed.iter().copied());
        let unshifted = packed.iter().copied().chain([[Value::splat(0.0); 2]]);
        let pick = |(yes, no): ([Value<4>; 2], [Value<4>; 2])| {
            [0, 1].map(|half| playhead.weight.if_positive(yes[half], no[half]))
        };
        packed = shifted.zip(unshifted).map(pick).collect();
    }
    packed.into_iter().map(unpack).collect()
}
