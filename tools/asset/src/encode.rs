//! Turns plain frames into the tracks that an archive stores, as few and as small as the tolerance
//! allows.
//!
//! Each track has several forms: absent, held, 16-bit or `f32`. A track takes the cheapest form
//! that by itself would move no point by more than an allowance. The allowance is lowered until the
//! error of the whole clip, measured in model space, is within the tolerance.

use crate::math::{Placed, Quat, Transform, Vec3, model_pose, narrow, rest_pose, widen};
use crate::{Clip, RootKey};
use throng_formats::frames::{self, Channel, Keys, ROTATION_SCALE, TrackKeys};
use throng_formats::{ClipEntry, EncodedClip, Local, Skeleton};

/// The model-space error that a clip may have by default, in metres.
pub const DEFAULT_TOLERANCE: f64 = 0.0002;
/// Error is measured at points this far from each bone, in metres.
const SHELL: f64 = 0.03;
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

/// How far one pose is from another, and at which bone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deviation {
    /// The largest distance.
    pub metres: f64,
    /// The bone at which it was found.
    pub bone: usize,
}

impl Deviation {
    /// The larger of two.
    pub fn max(self, other: Self) -> Self {
        if other.metres > self.metres { other } else { self }
    }
}

/// The furthest that a point 3 cm from a bone of `source` is from its place in `other`.
pub fn deviation(source: &[Placed], other: &[Placed]) -> Deviation {
    let of_bone = |(bone, (source, other)): (usize, (&Placed, &Placed))| {
        let (from, to) = (&source.matrix.cols, &other.matrix.cols);
        // An axis's change over its length is how far a point at distance 1 along it moves.
        let turn = |axis: usize| (to[axis] - from[axis]).mag_sq() / from[axis].mag_sq().max(1e-12);
        let turn = turn(0).max(turn(1)).max(turn(2)).sqrt();
        Deviation { metres: (to[3] - from[3]).mag() + SHELL * turn, bone }
    };
    source.iter().zip(other).enumerate().map(of_bone).fold(Deviation::default(), Deviation::max)
}

/// Encodes a clip so that its frames stay within `tolerance` metres, 3 cm from each bone.
///
/// The entry's `error` is what was measured. It is over the tolerance only where `f32` is too
/// coarse. A clip that was decoded from an archive is stored as it was.
pub fn encode(skeleton: &Skeleton, clip: &Clip, tolerance: f64) -> EncodedClip {
    let encoder = ClipEncoder::new(skeleton, clip);
    let (levers, bounds) = encoder.survey();
    let costs: Vec<[Costs; 3]> =
        levers.iter().enumerate().map(|(bone, lever)| encoder.costs(bone, lever)).collect();
    // Spending the tolerance a second time would let a clip drift with every command.
    let first = if was_quantised(&costs) { ALLOWANCES.len() - 2 } else { 0 };
    let mut forms = Vec::new();
    let mut error = 0.0;
    for share in &ALLOWANCES[first..] {
        let choose = |parts: &[Costs; 3]| parts.map(|costs| costs.cheapest(share * tolerance));
        forms = costs.iter().map(choose).collect();
        error = encoder.error(&forms, if *share > 0.0 { tolerance } else { f64::INFINITY });
        if error <= tolerance {
            break;
        }
    }
    let mut tracks = encoder.tracks(&forms);
    tracks.extend(other_tracks(clip));
    let entry = ClipEntry {
        info: clip.info.clone(),
        floats: clip.floats.iter().map(|float| float.name.clone()).collect(),
        bounds: [bounds[0] - Vec3::broadcast(error), bounds[1] + Vec3::broadcast(error)]
            .map(narrow),
        error: error as f32,
        codec: frames::CODEC,
        frames: clip.poses.len() as u32,
        ..ClipEntry::default()
    };
    EncodedClip { entry, words: frames::pack(tracks, clip.poses.len()) }
}

/// Encodes a clip that resampling has moved by `stray` metres already, within the rest of
/// `tolerance`.
pub fn encode_sampled(skeleton: &Skeleton, clip: &Clip, tolerance: f64, stray: f64) -> EncodedClip {
    let left = if stray < tolerance { tolerance - stray } else { tolerance };
    let mut encoded = encode(skeleton, clip, left);
    encoded.entry.error += stray as f32;
    encoded
}

/// How a track is stored; `None` leaves it to the default pose.
type TrackForm = Option<Keys>;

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

/// The factors by which a change of one bone's local can grow in model space.
#[derive(Clone, Copy, Default)]
struct Lever {
    /// The model scale of its parent.
    parent_scale: f64,
    /// The length along the bones to the furthest point that it carries.
    reach: f64,
}

struct ClipEncoder<'a> {
    skeleton: &'a Skeleton,
    clip: &'a Clip,
    default: Vec<Transform>,
    rest: Vec<Transform>,
}

impl<'a> ClipEncoder<'a> {
    fn new(skeleton: &'a Skeleton, clip: &'a Clip) -> Self {
        let default = Clip::default_pose(&clip.info, skeleton);
        Self { skeleton, clip, default, rest: rest_pose(skeleton) }
    }

    /// A frame in model space. The differences of an additive clip are put on the rest pose.
    fn place(&self, pose: &[Transform]) -> Vec<Placed> {
        if self.clip.info.additive.is_none() {
            return model_pose(self.skeleton, pose);
        }
        let add = |(rest, difference): (&Transform, &Transform)| Transform {
            translation: rest.translation + difference.translation,
            rotation: rest.rotation * difference.rotation,
            scale: rest.scale * difference.scale,
        };
        model_pose(self.skeleton, &self.rest.iter().zip(pose).map(add).collect::<Vec<_>>())
    }

    /// Every bone's lever, and the corners of a box around all bones.
    fn survey(&self) -> (Vec<Lever>, [Vec3; 2]) {
        let count = self.rest.len();
        let mut levers = vec![Lever { parent_scale: 0.0, reach: SHELL }; count];
        let mut lengths = vec![0.0_f64; count];
        let (mut low, mut high) = (Vec3::broadcast(f64::MAX), Vec3::broadcast(f64::MIN));
        for placed in self.clip.poses.iter().map(|pose| self.place(pose)) {
            for (bone, position) in placed.iter().map(Placed::position).enumerate() {
                (low, high) = (low.min_by_component(position), high.max_by_component(position));
                let scale = self.skeleton.parent(bone).map_or(1.0, |parent| {
                    lengths[bone] = lengths[bone].max((position - placed[parent].position()).mag());
                    let axes = placed[parent].matrix.cols[..3].iter();
                    axes.map(|axis| axis.mag_sq()).fold(0.0, f64::max).sqrt()
                });
                levers[bone].parent_scale = levers[bone].parent_scale.max(scale);
            }
        }
        for bone in (0..count).rev() {
            if let Some(parent) = self.skeleton.parent(bone) {
                levers[parent].reach = levers[parent].reach.max(lengths[bone] + levers[bone].reach);
            }
        }
        (levers, [low, high])
    }

    fn costs(&self, bone: usize, lever: &Lever) -> [Costs; 3] {
        // The vector part is the sine of half the angle, so twice it is the chord at radius 1.
        let turn = |from: Quat, to: Quat| 2.0 * (from.inverse() * to).xyz.mag() * lever.reach;
        let distances = |from: &Transform, to: &Transform| {
            let stretch = (to.scale - from.scale) / from.scale.map(|scale| scale.abs().max(1e-9));
            [
                (to.translation - from.translation).mag() * lever.parent_scale,
                turn(from.rotation, to.rotation),
                stretch.abs().component_max() * lever.reach,
            ]
        };
        let mut costs = [Costs::default(); 3];
        let mut short = 0.0_f64;
        for local in self.clip.poses.iter().map(|pose| &pose[bone]) {
            let absent = distances(local, &self.default[bone]);
            let held = distances(local, &self.clip.poses[0][bone]);
            for (part, costs) in costs.iter_mut().enumerate() {
                (costs.absent, costs.held) =
                    (costs.absent.max(absent[part]), costs.held.max(held[part]));
            }
            short = short.max(turn(local.rotation, to_rotation(quantise(local.rotation))));
        }
        costs[1].short = Some(short);
        costs
    }

    /// What is stored for one part of one bone in one frame.
    fn key(&self, frame: usize, bone: usize, part: usize, form: TrackForm) -> [f32; 4] {
        let local = match form {
            None => self.default[bone],
            Some(Keys::Held) => self.clip.poses[0][bone],
            Some(Keys::Short) => return quantise(self.clip.poses[frame][bone].rotation),
            Some(Keys::Full) => self.clip.poses[frame][bone],
        };
        let Local { translation: [x, y, z], rotation, scale: [a, b, c] } = local.into();
        [[x, y, z, 0.0], rotation, [a, b, c, 0.0]][part]
    }

    /// The error of the whole clip in these forms, or the first one found above `enough`.
    fn error(&self, forms: &[[TrackForm; 3]], enough: f64) -> f64 {
        let mut worst = 0.0_f64;
        for (frame, source) in self.clip.poses.iter().enumerate() {
            let stored = |(bone, forms): (usize, &[TrackForm; 3])| {
                let [[x, y, z, _], rotation, [a, b, c, _]] =
                    [0, 1, 2].map(|part| self.key(frame, bone, part, forms[part]));
                let (translation, scale) = (widen([x, y, z]), widen([a, b, c]));
                Transform { translation, rotation: to_rotation(rotation), scale }
            };
            let stored: Vec<Transform> = forms.iter().enumerate().map(stored).collect();
            worst = worst.max(deviation(&self.place(source), &self.place(&stored)).metres);
            if worst > enough {
                break;
            }
        }
        worst
    }

    fn tracks(&self, forms: &[[TrackForm; 3]]) -> Vec<TrackKeys> {
        let track = |bone: usize, part: usize| {
            let keys = forms[bone][part]?;
            let channel =
                [Channel::Translation, Channel::Rotation, Channel::Scale][part](bone as u32);
            let frames = if keys == Keys::Held { 1 } else { self.clip.poses.len() };
            let values = (0..frames).map(|frame| self.key(frame, bone, part, Some(keys))).collect();
            let stepped = keys != Keys::Held && self.clip.stepped[bone][part];
            Some(TrackKeys { channel, keys, stepped, values })
        };
        (0..3 * forms.len()).filter_map(|index| track(index / 3, index % 3)).collect()
    }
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
fn other_tracks(clip: &Clip) -> Vec<TrackKeys> {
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
