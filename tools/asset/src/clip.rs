//! A clip as plain uniform frames, which offline steps read and edit.

use crate::math::{Quat, Transform, rest_pose, widen};
use throng_formats::frames::Channel;
use throng_formats::{Archive, ClipInfo, FormatError, MAX_FRAMES, Skeleton};

/// Frames a second, above which no step adds frames to a clip.
pub const HIGHEST_RATE: f64 = 240.0;
/// Frames × bones, beyond which retargeting and planting add no frames to a clip. They take 480 MB,
/// and are six minutes of 67 bones at the highest rate.
const MOST_REFINED_SAMPLES: usize = 6_000_000;
/// The share of a frame by which a time may fall short of it from rounding, and still count as at
/// it.
const FRAME_SLACK: f64 = 0.001;

/// A named number that changes over a clip, such as a morph weight.
#[derive(Clone, Debug, PartialEq)]
pub struct FloatTrack {
    /// Unique in its clip.
    pub name: String,
    /// One for each frame.
    pub values: Vec<f32>,
    /// Whether a value holds until the next frame.
    pub stepped: bool,
}

/// A place on the ground. A clip's authored pose is this, applied to its stored pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RootKey {
    /// Metres.
    pub x: f64,
    /// Metres.
    pub z: f64,
    /// Radians about +Y, unwrapped.
    pub yaw: f64,
}

/// A clip of one skeleton. Its first frame is at 0 and its last at `info.duration`.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Name, duration, events and the like.
    pub info: ClipInfo,
    /// For each frame, of which there is at least one, a folded local for every bone.
    pub poses: Vec<Vec<Transform>>,
    /// For each bone, whether its translation, rotation and scale hold until the next frame.
    pub stepped: Vec<[bool; 3]>,
    /// Float tracks.
    pub floats: Vec<FloatTrack>,
    /// The extracted root track, with a key for each frame.
    pub root: Option<Vec<RootKey>>,
    /// For each frame, whether (1) or not (0) the left ankle, left toe, right ankle and right toe
    /// are in stance.
    pub stance: Option<Vec<[f32; 4]>>,
}

impl Clip {
    /// A clip of interpolated poses and nothing else.
    pub fn new(name: &str, duration: f32, poses: Vec<Vec<Transform>>) -> Self {
        Self {
            info: ClipInfo { name: name.to_owned(), duration, ..ClipInfo::default() },
            stepped: vec![[false; 3]; poses.first().map_or(0, Vec::len)],
            poses,
            floats: Vec::new(),
            root: None,
            stance: None,
        }
    }

    /// What the channels of a clip hold where they have no track.
    pub(crate) fn default_pose(info: &ClipInfo, skeleton: &Skeleton) -> Vec<Transform> {
        match info.additive {
            Some(_) => vec![Transform::IDENTITY; skeleton.bones.len()],
            None => rest_pose(skeleton),
        }
    }

    /// Decodes one clip of an archive.
    pub fn decode(archive: &Archive, index: usize) -> Result<Self, FormatError> {
        let entry = &archive.clips()[index];
        let frames = archive.frames(index)?;
        let count = entry.frames as usize;
        let pose = Self::default_pose(&entry.info, &archive.rig().skeleton);
        let mut clip = Self { info: entry.info.clone(), ..Self::new("", 0.0, vec![pose; count]) };
        let blank = |name: &String| FloatTrack {
            name: name.clone(),
            values: vec![0.0; count],
            stepped: false,
        };
        clip.floats = entry.floats.iter().map(blank).collect();
        for track in &frames.tracks {
            let keys = (0..count).map(|frame| frames.key(track, frame));
            let (bone, part) = match track.channel {
                Channel::Translation(bone) => (bone as usize, 0),
                Channel::Rotation(bone) => (bone as usize, 1),
                Channel::Scale(bone) => (bone as usize, 2),
                Channel::Float(index) => {
                    let float = &mut clip.floats[index as usize];
                    (float.values, float.stepped) =
                        (keys.map(|key| key[0]).collect(), track.stepped);
                    continue;
                }
                Channel::Root => {
                    let place = |[x, z, yaw, _]: [f64; 4]| RootKey { x, z, yaw };
                    clip.root = Some(keys.map(|key| place(key.map(f64::from))).collect());
                    continue;
                }
                Channel::Stance => {
                    clip.stance = Some(keys.collect());
                    continue;
                }
            };
            clip.stepped[bone][part] = track.stepped;
            for (pose, [x, y, z, w]) in clip.poses.iter_mut().zip(keys) {
                let local = &mut pose[bone];
                let xyz = widen([x, y, z]);
                match part {
                    0 => local.translation = xyz,
                    1 => local.rotation = Quat { xyz, w: w.into() }.normalized(),
                    _ => local.scale = xyz,
                }
            }
        }
        Ok(clip)
    }

    /// The names of its events, markers and float tracks.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let cues = self.info.events.iter().chain(&self.info.markers).map(|cue| &cue.name);
        cues.chain(self.floats.iter().map(|track| &track.name))
    }

    /// The time of a frame in seconds.
    pub fn frame_time(&self, frame: usize) -> f64 {
        f64::from(self.info.duration) * frame as f64 / (self.poses.len() - 1).max(1) as f64
    }

    /// The most parts that each step from frame to frame may be cut into.
    pub fn most_parts(&self) -> usize {
        // The hundredth keeps a rounded duration from costing a whole part.
        let by_rate = (self.frame_time(1) * HIGHEST_RATE + 0.01) as usize;
        let steps = (MAX_FRAMES - 1).min(MOST_REFINED_SAMPLES / self.poses[0].len().max(1));
        by_rate.min(steps / (self.poses.len() - 1).max(1)).max(1)
    }

    /// Finds a time, clamped to the clip, among the frames. Gives the frame before it, the frame
    /// after it, the share of the way between them, and the frame that a stepped channel shows.
    pub fn locate(&self, time: f64) -> (usize, usize, f64, usize) {
        let last = self.poses.len() - 1;
        let duration = f64::from(self.info.duration);
        if last == 0 || duration <= 0.0 {
            return (0, 0, 0.0, 0);
        }
        let place = time.clamp(0.0, duration) * last as f64 / duration;
        let before = (place as usize).min(last - 1);
        (before, before + 1, place - before as f64, ((place + FRAME_SLACK) as usize).min(last))
    }

    /// The local pose at a time, which is clamped.
    pub fn sample(&self, time: f64) -> Vec<Transform> {
        let (before, after, share, held) = self.locate(time);
        self.between([before, after, held], share)
    }

    /// The local pose at a share of the way between two frames, with the stepped channels of a third.
    pub(crate) fn between(&self, [before, after, held]: [usize; 3], share: f64) -> Vec<Transform> {
        let local = |(bone, &[translation, rotation, scale]): (usize, &[bool; 3])| {
            let held = self.poses[held][bone];
            let smooth = self.poses[before][bone].lerp(self.poses[after][bone], share);
            Transform {
                translation: if translation { held.translation } else { smooth.translation },
                rotation: if rotation { held.rotation } else { smooth.rotation },
                scale: if scale { held.scale } else { smooth.scale },
            }
        };
        self.stepped.iter().enumerate().map(local).collect()
    }
}
