//! Chooses the tracks of the uniform codec.
//!
//! Each track has several forms: absent, held, 16-bit or `f32`. A track takes the cheapest form
//! that by itself would move no point by more than an allowance. The allowance is lowered until the
//! error of the whole clip, measured in model space, is within the tolerance.

use super::measure::ClipSurvey;
use crate::math::{Quat, Transform, widen};
use crate::{Clip, RootKey};
use throng_formats::Local;
use throng_formats::frames::{self, Channel, Keys, ROTATION_SCALE, TrackKeys};

/// The allowances that are tried, as shares of the tolerance.
const ALLOWANCES: [f64; 10] = [1.0, 0.6, 0.4, 0.27, 0.18, 0.1, 0.05, 0.02, 0.004, 0.0];
/// The share of the allowance by which a track may move and still count as constant.
const STILL: f64 = 0.25;
/// The metres by which a track must move to count as moving when quantised clips are recognised.
const LEAST_MOTION: f64 = 1e-9;
/// A rotation that 16 bits store to within these metres was decoded from 16 bits.
const EXACTLY_STORED: f64 = 1e-12;
/// The steps by which a longer and a shorter key are tried. It is enough to round some
/// components differently, and less than the one step that a key's length may be off.
const LENGTH_NUDGE: f64 = 0.7;

/// How a track is stored; `None` leaves it to the default pose.
pub(super) type TrackForm = Option<Keys>;

/// How far each cheaper form of a track could move a point, in metres.
#[derive(Clone, Copy, Default)]
struct Costs {
    absent: f64,
    held: f64,
    /// Rotations alone have this form.
    short: Option<f64>,
}

impl Costs {
    fn cheapest(self, allowance: f64) -> TrackForm {
        if self.absent <= allowance * STILL {
            None
        } else if self.held <= allowance * STILL {
            Some(Keys::Held)
        } else if self.short.is_some_and(|cost| cost <= allowance) {
            Some(Keys::Short)
        } else {
            Some(Keys::Full)
        }
    }
}

/// Whether over a quarter of the moving rotations lie exactly on 16-bit values, which does not
/// happen by chance. The others may have been stored as `f32`.
fn was_quantised(costs: &[[Costs; 3]]) -> bool {
    let moving = || costs.iter().map(|parts| parts[1]).filter(|costs| costs.held > LEAST_MOTION);
    4 * moving().filter(|costs| costs.short.is_some_and(|cost| cost < EXACTLY_STORED)).count()
        > moving().count()
}

/// A clip, with what each form of each of its tracks would cost.
pub(super) struct FormChooser<'a> {
    pub survey: &'a ClipSurvey<'a>,
    costs: Vec<[Costs; 3]>,
}

impl<'a> FormChooser<'a> {
    pub fn new(survey: &'a ClipSurvey<'a>) -> Self {
        Self { survey, costs: (0..survey.levers.len()).map(|bone| costs(survey, bone)).collect() }
    }

    /// The words of the clip, and their error.
    pub fn encode(&self, tolerance: f64) -> (Vec<u32>, f64) {
        // Spending the tolerance a second time would let a clip drift with every command.
        let first = if was_quantised(&self.costs) { ALLOWANCES.len() - 2 } else { 0 };
        let (mut forms, mut error) = (Vec::new(), 0.0);
        for share in &ALLOWANCES[first..] {
            forms = self.forms(share * tolerance);
            error = self.error(&forms, if *share > 0.0 { tolerance } else { f64::INFINITY });
            if error <= tolerance {
                break;
            }
        }
        let mut tracks = self.tracks(&forms);
        tracks.extend(other_tracks(self.survey.clip));
        (frames::pack(tracks, self.survey.clip.poses.len()), error)
    }

    /// For each bone, the cheapest form of each part within an allowance in metres.
    pub fn forms(&self, allowance: f64) -> Vec<[TrackForm; 3]> {
        self.costs.iter().map(|parts| parts.map(|costs| costs.cheapest(allowance))).collect()
    }

    /// About the fewest bytes that the moving bones could take.
    pub fn least_bytes(&self, tolerance: f64) -> usize {
        let bytes = |form: TrackForm| match form {
            Some(Keys::Short) => 8,
            Some(Keys::Full) => 12,
            _ => 0,
        };
        self.forms(tolerance).into_iter().flatten().map(bytes).sum::<usize>()
            * self.survey.clip.poses.len()
    }

    /// What is stored for one part of one bone in one frame.
    fn key(&self, frame: usize, bone: usize, part: usize, form: TrackForm) -> [f32; 4] {
        let local = match form {
            None => self.survey.default[bone],
            Some(Keys::Held) => self.survey.clip.poses[0][bone],
            Some(Keys::Short) => return quantise(self.survey.clip.poses[frame][bone].rotation),
            Some(_) => self.survey.clip.poses[frame][bone],
        };
        let Local { translation: [x, y, z], rotation, scale: [a, b, c] } = local.into();
        [[x, y, z, 0.0], rotation, [a, b, c, 0.0]][part]
    }

    /// The error of the whole clip in these forms, or the first one found above `enough`.
    fn error(&self, forms: &[[TrackForm; 3]], enough: f64) -> f64 {
        let mut worst = 0.0_f64;
        for (frame, source) in self.survey.clip.poses.iter().enumerate() {
            let stored = |(bone, forms): (usize, &[TrackForm; 3])| {
                let [[x, y, z, _], rotation, [a, b, c, _]] =
                    [0, 1, 2].map(|part| self.key(frame, bone, part, forms[part]));
                let (translation, scale) = (widen([x, y, z]), widen([a, b, c]));
                Transform { translation, rotation: to_rotation(rotation), scale }
            };
            let stored: Vec<Transform> = forms.iter().enumerate().map(stored).collect();
            worst = worst.max(self.survey.distance(source, &stored));
            if worst > enough {
                break;
            }
        }
        worst
    }

    pub fn tracks(&self, forms: &[[TrackForm; 3]]) -> Vec<TrackKeys> {
        let track = |bone: usize, part: usize| {
            let keys = forms[bone][part]?;
            let channel = channel(bone, part);
            let frames = if keys == Keys::Held { 1 } else { self.survey.clip.poses.len() };
            let values = (0..frames).map(|frame| self.key(frame, bone, part, Some(keys))).collect();
            let stepped = keys != Keys::Held && self.survey.clip.stepped[bone][part];
            Some(TrackKeys { channel, keys, stepped, values })
        };
        (0..3 * forms.len()).filter_map(|index| track(index / 3, index % 3)).collect()
    }
}

/// The channel of a bone's translation, rotation or scale.
pub(super) fn channel(bone: usize, part: usize) -> Channel {
    [Channel::Translation, Channel::Rotation, Channel::Scale][part](bone as u32)
}

fn costs(survey: &ClipSurvey, bone: usize) -> [Costs; 3] {
    let (lever, poses) = (&survey.levers[bone], &survey.clip.poses);
    let (mut costs, mut short) = ([Costs::default(); 3], 0.0_f64);
    for local in poses.iter().map(|pose| &pose[bone]) {
        let absent = lever.distances(local, &survey.default[bone]);
        let held = lever.distances(local, &poses[0][bone]);
        for (part, costs) in costs.iter_mut().enumerate() {
            (costs.absent, costs.held) =
                (costs.absent.max(absent[part]), costs.held.max(held[part]));
        }
        short = short.max(lever.turn(local.rotation, to_rotation(quantise(local.rotation))));
    }
    costs[1].short = Some(short);
    costs
}

fn to_rotation(key: [f32; 4]) -> Quat {
    Quat::from_array(key.map(f64::from)).normalized()
}

/// The 16-bit key that points nearest to a rotation.
///
/// Keys are normalised when they are played, so one that is a step longer or shorter may point
/// better. Trying those also finds the very key that a decoded rotation came from.
fn quantise(rotation: Quat) -> [f32; 4] {
    let one = f64::from(ROTATION_SCALE);
    let rotation = rotation.normalized();
    let rounded = |length: f64| {
        let round = |part: f64| f64::from((part * length + 0.5_f64.copysign(part)) as i32);
        Quat::from_array(rotation.to_array().map(|part| round(part).clamp(-one, one)))
    };
    let miss = |key: Quat| (rotation.inverse() * key).xyz.mag_sq();
    let mut best = rounded(one);
    for key in [rounded(one - LENGTH_NUDGE), rounded(one + LENGTH_NUDGE)] {
        // Since (one ± 1)² is about one² ± 2 one, this keeps the length within a step of 1.
        if (key.dot(key) - one * one).abs() <= 2.0 * one && miss(key) < miss(best) {
            best = key;
        }
    }
    best.to_array().map(|part| part as f32 / ROTATION_SCALE)
}

/// The float, root and stance tracks, which are stored exactly.
pub(super) fn other_tracks(clip: &Clip) -> Vec<TrackKeys> {
    let track = |channel, stepped, values: Vec<[f32; 4]>| {
        let keys = if values.iter().all(|key| *key == values[0]) { Keys::Held } else { Keys::Full };
        TrackKeys { channel, keys, stepped, values }
    };
    let mut tracks = Vec::new();
    for (index, float) in clip.floats.iter().enumerate() {
        let values = float.values.iter().map(|&value| [value, 0.0, 0.0, 0.0]).collect();
        tracks.push(track(Channel::Float(index as u32), float.stepped, values));
    }
    if let Some(root) = &clip.root {
        let key = |&RootKey { x, z, yaw }| [x as f32, z as f32, yaw as f32, 0.0];
        tracks.push(track(Channel::Root, false, root.iter().map(key).collect()));
    }
    tracks.retain(|track| track.keys != Keys::Held || track.values[0] != [0.0; 4]);
    tracks.extend(clip.stance.clone().map(|stance| track(Channel::Stance, false, stance)));
    tracks
}
