//! Divides looping clips into the segments, between sync markers, that they go through together.

use crate::{Clip, MirrorMap};

/// Clips that would need more segments than this to line up share one whole cycle instead.
const MAX_SEGMENTS: usize = 32;

/// A clip's markers, named as they are after any mirroring.
#[derive(Clone)]
pub(crate) struct Markers {
    cues: Vec<(String, f32)>,
    duration: f32,
}

/// A cycle that several clips share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cycle {
    /// The shortest run of marker names that each clip repeats; none if they have none in common.
    pub pattern: Vec<String>,
    pub segments: usize,
}

/// Where one clip is in each segment of a cycle.
pub(crate) struct Timing {
    /// The clip's time at the start of the first segment.
    pub start: f32,
    /// The seconds of each segment.
    pub lengths: Vec<f32>,
    /// How often the clip loops in one cycle.
    pub repeats: usize,
}

impl Markers {
    pub fn of(clip: &Clip, mirror: Option<&MirrorMap>) -> Self {
        let cue =
            |(name, time)| (mirror.map_or(name, |map| map.record().rename(name)).into(), time);
        Self { cues: clip.markers().map(cue).collect(), duration: clip.duration() }
    }

    fn has(&self, name: &str) -> bool {
        self.cues.iter().any(|(known, _)| known == name)
    }

    /// The markers that pass a test, from the one that puts their names first in the alphabet, so
    /// that clips which start on different feet agree.
    fn aligned(&self, keep: impl Fn(&String) -> bool) -> (Vec<&String>, Vec<f32>) {
        let mut cues = Vec::from_iter(self.cues.iter().filter(|(name, _)| keep(name)));
        let from = |first: usize| cues[first..].iter().chain(&cues[..first]).map(|(name, _)| name);
        let first = (0..cues.len()).min_by(|&a, &b| from(a).cmp(from(b))).unwrap_or(0);
        cues.rotate_left(first);
        let wrapped = |place: usize| f32::from(place + first >= cues.len()) * self.duration;
        cues.iter().enumerate().map(|(place, (name, time))| (name, time + wrapped(place))).unzip()
    }
}

impl Cycle {
    /// The whole of each clip as one segment.
    pub const WHOLE: Self = Self { pattern: Vec::new(), segments: 1 };

    /// The cycle of the markers that all the clips have, if they have them in the same order.
    pub fn common(clips: &[Markers]) -> Self {
        let own = |clip: &Markers| {
            let (names, _) = clip.aligned(|name| clips.iter().all(|other| other.has(name)));
            let repeats =
                |length: &usize| names.chunks(*length).all(|run| run == &names[..*length]);
            let length = (1..=names.len()).find(repeats)?;
            let pattern = names[..length].iter().map(|&name| name.clone()).collect();
            Some(Self { pattern, segments: names.len() })
        };
        let shared = clips.iter().map(own).reduce(|a, b| a?.joined(&b?)).flatten();
        shared.filter(|cycle| cycle.segments <= MAX_SEGMENTS).unwrap_or(Self::WHOLE)
    }

    /// The shortest cycle that holds a whole number of each, if they have the same markers.
    pub fn joined(&self, other: &Self) -> Option<Self> {
        let mut multiples = (self.segments..=MAX_SEGMENTS).step_by(self.segments);
        let segments = multiples.find(|count| count.is_multiple_of(other.segments))?;
        (self.pattern == other.pattern && !self.pattern.is_empty())
            .then(|| Self { pattern: self.pattern.clone(), segments })
    }

    /// The timing of one of the clips that this cycle was made for.
    pub fn timing(&self, clip: &Markers) -> Timing {
        let (_, mut times) = clip.aligned(|name| self.pattern.contains(name));
        if times.is_empty() {
            return Timing { start: 0.0, lengths: vec![clip.duration], repeats: 1 };
        }
        let (start, repeats) = (times[0], self.segments / times.len());
        times.push(start + clip.duration);
        let lengths = Vec::from_iter(times.windows(2).map(|pair| pair[1] - pair[0]));
        Timing { start, lengths: lengths.repeat(repeats), repeats }
    }
}

impl Timing {
    /// The phase at which the clip is at its own start.
    pub fn first_phase(&self, duration: f32) -> f32 {
        // A hair early, or rounding could leave an event at the start behind.
        const EARLY: f32 = 1e-5;
        let mut left = if self.start > 0.0 { duration - self.start } else { 0.0 };
        let pass = |length: &f32| {
            let passed = if left > 0.0 { (left / length).min(1.0) } else { 0.0 };
            left -= length;
            passed
        };
        (self.lengths.iter().map(pass).sum::<f32>() - EARLY).max(0.0)
    }

    /// The seconds of one cycle.
    pub fn seconds(&self) -> f32 {
        self.lengths.iter().sum()
    }
}
