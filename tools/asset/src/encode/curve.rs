//! One moving track, and what it takes to store it with fewer keys and bits.

use super::fast::channel;
use super::measure::ClipSurvey;
use std::array::from_fn;
use throng_formats::frames::Channel;
use throng_formats::packed::{Ranges, TrackCounts, WIDEST_FIELD};

/// The share of its allowance that a track may spend on having fewer keys.
const MOST_FOR_RATE: f64 = 0.95;
/// The share of the rest that rounding gets, since both errors are largest at the keys.
const FOR_ROUNDING: f64 = 0.7;
/// The share that uneven lengths of a rotation's keys may cost between them.
const MOST_FOR_LENGTHS: f64 = 0.5;
/// A component of a rotation that stays over this size is large enough to scale the others by.
const DOMINANT: f64 = 0.4;

type Numbers = [f64; 4];

fn dot(a: Numbers, b: Numbers) -> f64 {
    (0..4).map(|part| a[part] * b[part]).sum()
}

fn distance(a: Numbers, b: Numbers) -> f64 {
    let gap = from_fn(|part| a[part] - b[part]);
    dot(gap, gap).sqrt()
}

/// The least and the greatest of each number.
fn extremes(keys: impl Iterator<Item = Numbers>) -> [[f64; 2]; 4] {
    let widen = |ends: [[f64; 2]; 4], key: Numbers| {
        from_fn(|part| [ends[part][0].min(key[part]), ends[part][1].max(key[part])])
    };
    keys.fold([[f64::INFINITY, f64::NEG_INFINITY]; 4], widen)
}

/// The bits that tell apart steps of at most `step` over a range.
fn width([low, high]: [f64; 2], step: f64) -> f64 {
    if high - low <= step { 0.0 } else { ((high - low) / step + 1.0).log2().ceil() }
}

/// A track's numbers in every frame.
pub(super) struct TrackCurve {
    pub channel: Channel,
    /// Neighbouring rotations are on the same side of the sphere.
    values: Vec<Numbers>,
    /// The metres that a point may move for each unit of distance between values.
    lever: f64,
    ends: [[f64; 2]; 4],
    /// A rotation's component that is always large. Keys are normalised when they are played, so it
    /// can be stored roughly, and the other three scaled to match.
    dominant: Option<usize>,
}

/// A curve at some number of keys.
#[derive(Clone, Copy)]
pub(super) struct Thinned {
    pub keys: usize,
    /// The metres that this alone is off.
    error: f64,
    /// The furthest from a key to the next, in all and in the dominant component.
    longest_step: f64,
    dominant_step: f64,
}

impl TrackCurve {
    pub fn new(survey: &ClipSurvey, bone: usize, part: usize) -> Self {
        let mut before = [0.0, 0.0, 0.0, 1.0];
        let values = Vec::from_iter(survey.clip.poses.iter().map(|pose| {
            let own = pose[bone];
            if part != 1 {
                let vector = if part == 0 { own.translation } else { own.scale };
                return [vector.x, vector.y, vector.z, 0.0];
            }
            let rotation = own.rotation.normalized().to_array();
            before = if dot(rotation, before) < 0.0 { rotation.map(|own| -own) } else { rotation };
            before
        }));
        let (ends, lever) = (extremes(values.iter().copied()), &survey.levers[bone]);
        // How near a number comes to zero; under 0 if it crosses that.
        let nearest = |part: usize| ends[part][0].max(-ends[part][1]);
        let largest = (0..4).max_by(|&a, &b| nearest(a).total_cmp(&nearest(b)));
        let lever = match part {
            0 => lever.parent_scale,
            1 => 2.0 * lever.reach,
            _ => lever.reach / (0..3).map(nearest).fold(f64::MAX, f64::min).max(1e-9),
        };
        let dominant = largest.filter(|&own| part == 1 && nearest(own) > DOMINANT);
        Self { channel: channel(bone, part), values, lever, ends, dominant }
    }

    /// What is played at a share of the way between two values.
    fn between(&self, from: Numbers, to: Numbers, share: f64) -> Numbers {
        let mixed: Numbers = from_fn(|part| from[part] + (to[part] - from[part]) * share);
        let is_rotation = matches!(self.channel, Channel::Rotation(_));
        let length = if is_rotation { dot(mixed, mixed).sqrt() } else { 1.0 };
        mixed.map(|part| part / length)
    }

    /// Values that are spread evenly, read at one of `count` places that are spread over the same time.
    fn read(&self, values: &[Numbers], index: usize, count: usize) -> Numbers {
        let place = (index * (values.len() - 1)) as f64 / (count - 1) as f64;
        let before = (place as usize).min(values.len() - 2);
        self.between(values[before], values[before + 1], place - before as f64)
    }

    /// Keys on the curve would cut its bends from the inside. So each is moved to the middle of the misses on both
    /// its sides, which halves them. The first and the last stay, so that a loop closes.
    fn keys(&self, count: usize) -> Vec<Numbers> {
        let mut keys = Vec::from_iter((0..count).map(|key| self.read(&self.values, key, count)));
        let frames = self.values.len();
        let mut misses = vec![[[0.0_f64; 2]; 4]; count];
        for (frame, value) in self.values.iter().enumerate() {
            let (played, key) =
                (self.read(&keys, frame, frames), frame * (count - 1) / (frames - 1));
            for (part, [low, high]) in misses[key].iter_mut().enumerate() {
                let miss = value[part] - played[part];
                (*low, *high) = (low.min(miss), high.max(miss));
            }
        }
        for (key, sides) in keys[1..count - 1].iter_mut().zip(misses.windows(2)) {
            for (part, number) in key.iter_mut().enumerate() {
                let ([low, high], [next_low, next_high]) = (sides[0][part], sides[1][part]);
                *number += low.min(next_low).midpoint(high.max(next_high));
            }
        }
        keys
    }

    /// The curve at so many keys, unless they are off by over `most` metres.
    pub fn thinned(&self, count: usize, most: f64) -> Option<Thinned> {
        let (keys, frames) = (self.keys(count), self.values.len());
        let error =
            self.values.iter().enumerate().try_fold(0.0_f64, |worst, (frame, &value)| {
                let own = distance(self.read(&keys, frame, frames), value) * self.lever;
                (own <= most).then_some(worst.max(own))
            })?;
        let longest = |of: &dyn Fn(Numbers, Numbers) -> f64| {
            keys.windows(2).map(|pair| of(pair[0], pair[1])).fold(0.0, f64::max)
        };
        let dominant_step =
            self.dominant.map_or(0.0, |part| longest(&|a, b| (a[part] - b[part]).abs()));
        Some(Thinned { keys: count, error, longest_step: longest(&distance), dominant_step })
    }

    /// The largest step of each number that keeps within an allowance in metres, if the rate does.
    fn steps(&self, thinned: &Thinned, allowance: f64) -> Option<Numbers> {
        // The two errors seldom point the same way, so their squares are added. Rounding moves a value
        // by up to half a step in each of three directions.
        let left = FOR_ROUNDING * (allowance.powi(2) - thinned.error.powi(2)).sqrt();
        let mut steps = [2.0 * left / (3f64.sqrt() * self.lever); 4];
        if let Some(part) = self.dominant {
            // Keys whose lengths differ by some share shift the middle between them by a quarter of that.
            let share = 4.0 * MOST_FOR_LENGTHS * allowance / (thinned.longest_step * self.lever);
            let step = share * self.ends[part][0].abs().min(self.ends[part][1].abs());
            steps[part] =
                if thinned.dominant_step <= step { f64::INFINITY } else { step.max(steps[part]) };
        }
        (thinned.error <= MOST_FOR_RATE * allowance).then_some(steps)
    }

    /// About how many bits all its keys would take, if it can be stored so.
    pub fn bits(&self, thinned: &Thinned, allowance: f64) -> Option<f64> {
        let steps = self.steps(thinned, allowance)?;
        let widths: Numbers = from_fn(|part| width(self.ends[part], steps[part]));
        // Scaling by the dominant component may add a bit.
        let fits = widths.iter().all(|&width| width < f64::from(WIDEST_FIELD));
        fits.then(|| widths.iter().sum::<f64>() * thinned.keys as f64)
    }

    /// Its keys as counts, for a rate and an allowance that [`TrackCurve::bits`] has accepted.
    pub fn counts(&self, thinned: &Thinned, allowance: f64) -> Option<TrackCounts<Channel>> {
        let (steps, mut keys) = (self.steps(thinned, allowance)?, self.keys(thinned.keys));
        let mut ranges = Ranges::default();
        if let Some(part) = self.dominant {
            fit(&mut ranges, part, self.ends[part], steps[part]);
            for key in &mut keys {
                let stored = f64::from(ranges.least[part])
                    + f64::from(ranges.step[part]) * f64::from(count(&ranges, part, key[part]));
                *key = key.map(|own| own * stored / key[part]);
            }
        }
        let ends = extremes(keys.iter().copied());
        for part in (0..4).filter(|&part| Some(part) != self.dominant) {
            fit(&mut ranges, part, ends[part], steps[part]);
        }
        let counts =
            keys.iter().map(|key| from_fn(|part| count(&ranges, part, key[part]))).collect();
        Some(TrackCounts { channel: self.channel, ranges, counts })
    }
}

/// Gives one number as few bits as leave steps of at most `step`, and spreads them over its range.
fn fit(ranges: &mut Ranges, part: usize, [low, high]: [f64; 2], step: f64) {
    let width = (width([low, high], step) as u8).min(WIDEST_FIELD);
    ranges.widths[part] = width;
    (ranges.least[part], ranges.step[part]) = match width {
        0 => (low.midpoint(high) as f32, 0.0),
        _ => (low as f32, ((high - low) / f64::from((1u32 << width) - 1)) as f32),
    };
}

fn count(ranges: &Ranges, part: usize, number: f64) -> u32 {
    let steps = (number - f64::from(ranges.least[part])) / f64::from(ranges.step[part]);
    (steps.round() as u32).min((1 << ranges.widths[part]) - 1)
}
