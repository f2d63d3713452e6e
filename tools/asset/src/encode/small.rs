//! Chooses the tracks of the compact codec.
//!
//! As for the fast one, every track gets an allowance, which is lowered until the whole clip is within
//! the tolerance. A moving track spends it on the rate and the bits that make it smallest.

use super::curve::{Thinned, TrackCurve};
use super::fast::{FormChooser, TrackForm, other_tracks};
use crate::math::{Quat, Vec3};
use rayon::prelude::*;
use throng_formats::frames::{self, Channel, Frames, Keys, TrackKeys};
use throng_formats::packed::{self, Ranges, TrackCounts};

/// A track may have a key in every so many frames. Those up to 10 undo any rate that resampling has chosen.
const SPACINGS: [usize; 14] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 24, 32];
/// Each rate costs a sampler about as much as three tracks, so there are few, and each must save this share.
const MOST_RATES: u32 = 4;
const LEAST_SAVING: f64 = 0.02;
/// The allowances that may be tried are the tolerance times the powers of this, down to a 130th. Each is
/// a ninth of a bit from the next.
const ALLOWANCE_RATIO: f64 = 0.925;
const ALLOWANCES: usize = 63;
/// Parts of a chain's error that are kept for tracks that barely move.
const SPARE_PARTS: f64 = 0.3;
/// A track with this part, as in a chain of five, has the clip's own allowance.
const USUAL_PART: f64 = 0.2;
/// An allowance is its part to this power. A half would suit errors that always add in squares, but those of one
/// chain seldom peak in the same frame, and a quarter measures smallest.
const UNEVENNESS: f64 = 0.25;

/// A track that moves smoothly, at each number of keys that might do.
struct Candidate {
    bone: usize,
    part: usize,
    curve: TrackCurve,
    /// Its allowance, as a share of the clip's.
    share: f64,
    rates: Vec<Option<Thinned>>,
}

/// The words of the clip and their error, unless no allowance meets the tolerance.
pub(super) fn encode(chooser: &FormChooser, tolerance: f64) -> Option<(Vec<u32>, f64)> {
    let clip = chooser.survey.clip;
    let steps = clip.poses.len() - 1;
    let mut key_counts = Vec::from_iter(SPACINGS.map(|spacing| steps.div_ceil(spacing) + 1));
    key_counts.dedup();
    let allowance = |index: usize| tolerance * ALLOWANCE_RATIO.powi(index as i32);
    let finest = chooser.forms(allowance(ALLOWANCES - 1));
    let shares = shares(chooser, tolerance);
    let candidate = |track: usize| {
        let (bone, part) = (track / 3, track % 3);
        (finest[bone][part] > Some(Keys::Held) && !clip.stepped[bone][part]).then(|| {
            let curve = TrackCurve::new(chooser.survey, bone, part);
            let rates = key_counts.iter().map(|&keys| curve.thinned(keys, tolerance)).collect();
            Candidate { bone, part, curve, share: shares[bone], rates }
        })
    };
    let candidates: Vec<_> = (0..3 * finest.len()).into_par_iter().filter_map(candidate).collect();

    // The error falls with the allowance nearly always, and only what was measured is kept.
    let (mut range, mut best) = (0..ALLOWANCES, None);
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let words = lay_out(chooser, &candidates, allowance(middle));
        match error(chooser, &words, tolerance) {
            Some(error) => (range.end, best) = (middle, Some((words, error))),
            None => range.start = middle + 1,
        }
    }
    best
}

/// For each bone, the allowance of its tracks as a share of the clip's.
///
/// Errors add up along a chain, and halving one costs any track about the same bits. So the fewest bits in all come from
/// giving a track one part in as many as there are from it down, of what those above it have left. The spine is then
/// fine, and legs are coarse.
fn shares(chooser: &FormChooser, tolerance: f64) -> Vec<f64> {
    let skeleton = chooser.survey.skeleton;
    let moving = |forms: [TrackForm; 3]| {
        forms.iter().filter(|&&form| form > Some(Keys::Held)).count() as f64
    };
    let own = Vec::from_iter(chooser.forms(tolerance).into_iter().map(moving));
    let mut below = own.clone();
    for bone in (0..own.len()).rev() {
        if let Some(parent) = skeleton.parent(bone) {
            below[parent] += below[bone];
        }
    }
    let (mut left, mut shares) = (Vec::new(), Vec::new());
    for bone in 0..own.len() {
        let given = skeleton.parent(bone).map_or(1.0, |parent| left[parent]);
        let part: f64 = given / (below[bone] + SPARE_PARTS);
        left.push(given - own[bone] * part);
        shares.push((part / USUAL_PART).powf(UNEVENNESS));
    }
    shares
}

fn lay_out(chooser: &FormChooser, candidates: &[Candidate], allowance: f64) -> Vec<u32> {
    let (clip, mut forms) = (chooser.survey.clip, chooser.forms(allowance));
    let moving = Vec::from_iter(
        candidates.iter().filter(|own| forms[own.bone][own.part] > Some(Keys::Held)),
    );
    let bits = |own: &&Candidate| {
        let of = |rate: &Option<Thinned>| own.curve.bits(rate.as_ref()?, own.share * allowance);
        Vec::from_iter(own.rates.iter().map(|rate| of(rate).unwrap_or(f64::INFINITY)))
    };
    let costs = Vec::from_iter(moving.iter().map(bits));
    let rates = shared_rates(&costs);
    let counts = |(own, costs): (&&Candidate, &Vec<f64>)| {
        let rate = rates.iter().copied().min_by(|&a, &b| costs[a].total_cmp(&costs[b]))?;
        let thinned = own.rates[rate].as_ref().filter(|_| costs[rate].is_finite())?;
        own.curve.counts(thinned, own.share * allowance)
    };
    let counts: Vec<_> = moving.par_iter().zip(&costs).map(counts).collect();
    // A track whose range is too wide for any field keeps its uniform form.
    for (own, _) in moving.iter().zip(&counts).filter(|(_, counts)| counts.is_some()) {
        forms[own.bone][own.part] = None;
    }
    let (mut tracks, mut packed) =
        (chooser.tracks(&forms), Vec::from_iter(counts.into_iter().flatten()));
    for track in other_tracks(clip) {
        match flags(&track) {
            Some(flags) => packed.push(flags),
            None => tracks.push(track),
        }
    }
    frames::pack_compact(tracks, packed, clip.poses.len())
}

/// The few rates that the tracks share, given each one's bits at each rate.
fn shared_rates(costs: &[Vec<f64>]) -> Vec<usize> {
    let storable = Vec::from_iter(costs.iter().filter(|own| own[0].is_finite()));
    let count = costs.first().map_or(0, Vec::len);
    let priced = |set: u32| {
        let rates = Vec::from_iter((0..count).filter(|rate| set >> rate & 1 == 1));
        let least =
            |own: &&Vec<f64>| rates.iter().map(|&rate| own[rate]).fold(f64::INFINITY, f64::min);
        let bits: f64 = storable.iter().map(least).sum();
        (bits * (1.0 + LEAST_SAVING).powi(rates.len() as i32), rates)
    };
    let sets = (1..1u32 << count).filter(|set| set.count_ones() <= MOST_RATES);
    sets.map(priced).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}

/// A stance track with one bit for each flag, if that holds it exactly.
fn flags(track: &TrackKeys) -> Option<TrackCounts<Channel>> {
    let is_plain = |flag: &f32| [0.0, 1.0].contains(flag);
    let fits = track.keys == Keys::Full && track.values.as_flattened().iter().all(is_plain);
    (track.channel == Channel::Stance && fits).then(|| TrackCounts {
        channel: Channel::Stance,
        ranges: Ranges { widths: [1; 4], least: [0.0; 4], step: [1.0; 4] },
        counts: track.values.iter().map(|flags| flags.map(|flag| flag as u32)).collect(),
    })
}

/// How far the words play from the clip at its frames and halfway between them, unless that is over `most`.
fn error(chooser: &FormChooser, words: &[u32], most: f64) -> Option<f64> {
    let (survey, clip) = (chooser.survey, chooser.survey.clip);
    let sizes = [clip.poses.len(), survey.default.len(), clip.floats.len()];
    let stored = Frames::read(packed::CODEC, words, sizes)?;
    let at = |halves: usize| {
        let (frame, mut pose) = (halves / 2, survey.default.clone());
        for track in &stored.tracks {
            let [x, y, z, w] = stored.value(track, halves as f64 / 2.0);
            let xyz = Vec3::new(x, y, z);
            match track.channel {
                Channel::Translation(bone) => pose[bone as usize].translation = xyz,
                Channel::Rotation(bone) => {
                    pose[bone as usize].rotation = Quat { xyz, w }.normalized()
                }
                Channel::Scale(bone) => pose[bone as usize].scale = xyz,
                _ => {}
            }
        }
        let source = clip.between([frame, halves.div_ceil(2), frame], 0.5);
        Some(survey.distance(&source, &pose)).filter(|&metres| metres <= most)
    };
    (0..2 * clip.poses.len() - 1).into_par_iter().map(at).try_reduce(|| 0.0, |a, b| Some(a.max(b)))
}
