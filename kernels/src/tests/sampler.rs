//! Sampling and blending of every kind of track.

use super::reference::{Numbers, dot, unit, zip};
use super::{COUNT, evaluate, property};
use crate::{
    ClipKeys, ClipRead, KeyGroup, Level, Quad, TrackSet, TrackShape, TrackSource, Value, io,
};
use proptest::array::{uniform3, uniform4};
use proptest::collection::vec;
use proptest::prelude::*;
use std::sync::Arc;

const SHAPES: [TrackShape; 6] = [
    TrackShape::Rotation,
    TrackShape::Linear(3),
    TrackShape::Rotation,
    TrackShape::Linear(1),
    TrackShape::Linear(4),
    TrackShape::Rotation,
];
const DEFAULT: Quad = [0.0, 0.6, 0.0, 0.8];
const CLIPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Absent,
    Held,
    Keys { short: bool, stepped: bool },
    Packed { group: usize, widths: [u8; 4] },
}

#[derive(Debug)]
struct Clip {
    frames: usize,
    duration: f32,
    /// The keys of each group.
    groups: [usize; 2],
    tracks: Vec<(Form, Vec<Quad>)>,
}

fn clip() -> impl Strategy<Value = Clip> {
    let keys = any::<(bool, bool)>().prop_map(|(short, stepped)| Form::Keys { short, stepped });
    let width = prop_oneof![1 => Just(0), 2 => Just(24), 4 => 1..24u8];
    let packed =
        (0..2usize, uniform4(width)).prop_map(|(group, widths)| Form::Packed { group, widths });
    let form = prop_oneof![2 => Just(Form::Absent), 2 => Just(Form::Held), 3 => keys, 4 => packed];
    // Whole steps of a 16-bit key, and all on one side of the sphere.
    let key = (uniform3(-12_000..12_000), 22_000..32_767)
        .prop_map(|([x, y, z], w)| [x, y, z, w].map(|part| part as f32 / 32767.0));
    let duration = prop_oneof![1 => Just(0.0), 6 => 0.2f32..2.0];
    (1..6usize, duration, [2..6usize, 2..6], vec((form, vec(key, 5)), SHAPES.len()))
        .prop_map(|(frames, duration, groups, tracks)| Clip { frames, duration, groups, tracks })
}

/// The range of each number of a packed key, which holds any that a clip is made with.
const LEAST: Quad = [-0.4, -0.4, -0.4, 0.6];
const RANGE: f32 = 0.8;

fn steps(widths: [u8; 4]) -> Quad {
    widths.map(|width| RANGE / (1 << width) as f32)
}

fn counts(key: Quad, widths: [u8; 4]) -> [u32; 4] {
    std::array::from_fn(|part| ((key[part] - LEAST[part]) / steps(widths)[part]) as u32)
}

fn width(track: usize) -> usize {
    if let TrackShape::Linear(width) = SHAPES[track] { width } else { 4 }
}

impl Clip {
    fn keys(&self) -> ClipKeys {
        let (mut frames, mut tracks) = (vec![Vec::<u32>::new(); self.frames], Vec::new());
        let mut bits = self.groups.map(|keys| vec![Vec::<bool>::new(); keys]);
        for (track, (form, keys)) in self.tracks.iter().enumerate() {
            match *form {
                Form::Packed { group, widths } => {
                    let (first_bit, step) = (bits[group][0].len() as u32, steps(widths));
                    tracks.push((
                        track,
                        TrackSource::Packed { group, first_bit, widths, least: LEAST, step },
                    ));
                    for (bits, &key) in bits[group].iter_mut().zip(keys) {
                        for (count, width) in counts(key, widths).into_iter().zip(widths) {
                            bits.extend((0..width).map(|bit| count >> bit & 1 == 1));
                        }
                    }
                }
                Form::Absent => {}
                Form::Held => tracks.push((track, TrackSource::Held(keys[0]))),
                Form::Keys { short, stepped } => {
                    tracks.push((
                        track,
                        TrackSource::Keys { offset: frames[0].len() as u32, short, stepped },
                    ));
                    for (words, key) in frames.iter_mut().zip(keys) {
                        let shorts: [u32; 2] =
                            bytemuck::cast(key.map(|part| (part * 32767.0).round() as i16));
                        let full = key.map(f32::to_bits);
                        words.extend(if short { &shorts[..] } else { &full[..width(track)] });
                    }
                }
            }
        }
        let (mut words, mut groups) = ([frames.concat(), vec![0; 3]].concat(), Vec::new());
        for keys in bits {
            let stride = keys[0].len().div_ceil(32);
            groups.push(KeyGroup { start: words.len(), stride, keys: keys.len() });
            let word =
                |bits: &[bool]| bits.iter().rfold(0, |word, &bit| word << 1 | u32::from(bit));
            words.extend(keys.iter().flat_map(|key| key.chunks(32)).map(word));
        }
        // Whatever follows the keys must not show.
        words.extend([u32::MAX; 4]);
        ClipKeys {
            words: Arc::new(words),
            groups,
            stride: frames[0].len(),
            frames: self.frames,
            duration: self.duration,
            tracks,
        }
    }

    fn sample(&self, track: usize, time: f32) -> Numbers {
        let (form, keys) = &self.tracks[track];
        let (last, key) = (self.frames - 1, |frame: usize| keys[frame].map(f64::from).to_vec());
        let time = if time.is_finite() { time.clamp(0.0, self.duration) } else { 0.0 };
        let place = f64::from(time) * last as f64 / f64::from(self.duration);
        match form {
            Form::Absent => DEFAULT.map(f64::from).to_vec(),
            &Form::Packed { group, widths } => {
                let key = |index: usize| {
                    let (counts, steps) = (counts(keys[index], widths), steps(widths));
                    let number = |part: usize| {
                        f64::from(LEAST[part]) + f64::from(steps[part]) * f64::from(counts[part])
                    };
                    Vec::from_iter((0..4).map(number))
                };
                let (steps, moves) = (self.groups[group] - 1, last > 0 && self.duration > 0.0);
                let place = if moves { place / last as f64 * steps as f64 } else { 0.0 };
                let index = (place as usize).min(steps - 1);
                zip(&key(index), &key(index + 1), |a, b| a + (b - a) * (place - index as f64))
            }
            _ if *form == Form::Held || last == 0 || self.duration == 0.0 => key(0),
            Form::Keys { stepped: true, .. } => key(((place + 0.001) as usize).min(last)),
            _ => {
                let frame = (place as usize).min(last - 1);
                zip(&key(frame), &key(frame + 1), |a, b| a + (b - a) * (place - frame as f64))
            }
        }
    }
}

fn set(clips: &[Clip]) -> Arc<TrackSet> {
    Arc::new(TrackSet::new(
        &SHAPES.map(|shape| (shape, DEFAULT)),
        clips.iter().map(Clip::keys).collect(),
    ))
}

/// A clip, which may be none of the set's; a time; and a weight.
fn playing() -> impl Strategy<Value = Quad> {
    let clip = prop_oneof![6 => (0..CLIPS).prop_map(|clip| clip as f32), 1 => prop::sample::select(&[-1.0, 3.0, 1e30, f32::NAN][..])];
    let time = prop_oneof![6 => -0.2f32..2.2, 1 => Just(f32::NAN), 1 => Just(f32::INFINITY)];
    (clip, time, prop_oneof![Just(0.0), 0.1f32..1.0])
        .prop_map(|(clip, time, weight)| [clip, time, weight, 0.0])
}

fn slot(quad: usize) -> ClipRead {
    let [clip, time, weight, _] = io::load(quad).split();
    ClipRead { clip, time, weight }
}

fn expected(clips: &[Clip], track: usize, [clip, time, weight, _]: Quad) -> Numbers {
    let clip = clips.get(clip as usize).filter(|_| clip >= 0.0 && weight > 0.0);
    let value = clip.map_or(DEFAULT.map(f64::from).to_vec(), |clip| clip.sample(track, time));
    if SHAPES[track] == TrackShape::Rotation { unit(&value) } else { value }
}

#[track_caller]
fn assert_track(level: Level, track: usize, actual: Quad, expected: &[f64]) {
    let near =
        (0..width(track)).all(|part| (f64::from(actual[part]) - expected[part]).abs() < 1e-5);
    assert!(near, "{level:?}: track {track} is {actual:?}, not {expected:?}");
}

/// The tracks, with zeros in place of the numbers past their widths, which are undefined.
fn trimmed(tracks: Vec<Value<4>>) -> Vec<Value<4>> {
    let trim = |(track, value): (usize, Value<4>)| {
        Value::join(std::array::from_fn(|part| {
            if part < width(track) { value.slice(part) } else { 0.0.into() }
        }))
    };
    tracks.into_iter().enumerate().map(trim).collect()
}

#[test]
fn every_form_of_track_is_sampled() {
    property(64, (vec(clip(), CLIPS), vec([playing()], COUNT)), |(clips, state), level| {
        let results = evaluate(level, state, || trimmed(io::sample(&set(clips), slot(0))));
        for (&[playing], tracks) in state.iter().zip(results) {
            for (track, actual) in tracks.into_iter().enumerate() {
                assert_track(level, track, actual, &expected(clips, track, playing));
            }
        }
    });
}

#[test]
fn a_blend_is_the_weighted_sum_whichever_slots_the_neighbours_use() {
    let weighted = uniform4(playing()).prop_map(|mut slots| {
        let total: f32 = slots.iter().map(|slot| slot[2]).sum();
        slots.iter_mut().for_each(|slot| slot[2] /= total.max(0.1));
        slots[1][2] += f32::from(total == 0.0);
        slots
    });
    property(48, (vec(clip(), CLIPS), vec(weighted, COUNT)), |(clips, state), level| {
        let blend = |state: &[[Quad; 4]]| {
            evaluate(level, state, || trimmed(io::blend(&set(clips), &[0, 1, 2, 3].map(slot))))
        };
        for (&slots, tracks) in state.iter().zip(blend(state)) {
            for (track, &actual) in tracks.iter().enumerate() {
                let turns = SHAPES[track] == TrackShape::Rotation;
                let sum = slots.iter().fold(vec![0.0; 4], |sum, &slot| {
                    let value = expected(clips, track, slot);
                    let sign = if turns && dot(&sum, &value) < 0.0 { -1.0 } else { 1.0 };
                    zip(&sum, &value, |sum, part| sum + part * sign * f64::from(slot[2]))
                });
                assert_track(level, track, actual, &if turns { unit(&sum) } else { sum });
            }
            let bits = |tracks: &[Quad]| bytemuck::cast_slice::<_, u32>(tracks).to_vec();
            assert_eq!(bits(&blend(&[slots])[0]), bits(&tracks), "{level:?}: alone and in a block");
        }
    });
}

#[test]
fn rotations_on_opposite_sides_of_the_sphere_blend_along_the_short_arc() {
    let held = |key: Quad| {
        let tracks = vec![(Form::Keys { short: false, stepped: false }, vec![key]); SHAPES.len()];
        Clip { frames: 1, duration: 1.0, groups: [2; 2], tracks }
    };
    let set = set(&[held([0.0, 0.96, 0.0, 0.28]), held([0.0, -0.96, 0.0, 0.28])]);
    let state = [[[0.0, 0.0, 0.5, 0.0], [1.0, 0.0, 0.5, 0.0]]];
    for level in Level::supported() {
        let tracks = evaluate(level, &state, || io::blend(&set, &[slot(0), slot(1)])[..1].to_vec());
        assert_track(level, 0, tracks[0][0], &[0.0, 1.0, 0.0, 0.0]);
    }
}
