//! Turns plain frames into the tracks that an archive stores.

use crate::math::{Transform, Vec3, model_pose, narrow};
use crate::{Clip, RootKey};
use throng_formats::frames::{self, Channel, Keys, TrackKeys};
use throng_formats::{ClipEntry, EncodedClip, Local, Skeleton};

/// The model-space error that a clip may have by default, in metres.
pub const DEFAULT_TOLERANCE: f64 = 0.0002;

/// Encodes a clip so that its frames stay within `tolerance` metres, 3 cm from each bone.
pub fn encode(skeleton: &Skeleton, clip: &Clip, _tolerance: f64) -> EncodedClip {
    let mut tracks = Vec::new();
    let mut add = |channel, stepped, default: [f32; 4], values: Vec<[f32; 4]>| {
        let keys = if values.iter().all(|key| *key == values[0]) { Keys::Held } else { Keys::Full };
        if keys != Keys::Held || values[0] != default {
            tracks.push(TrackKeys { channel, keys, stepped, values });
        }
    };
    let parts = |local: Transform| {
        let Local { translation: [x, y, z], rotation, scale: [a, b, c] } = local.into();
        [[x, y, z, 0.0], rotation, [a, b, c, 0.0]]
    };
    for (bone, default) in Clip::default_pose(&clip.info, skeleton).into_iter().enumerate() {
        let channels = [Channel::Translation, Channel::Rotation, Channel::Scale];
        for (part, channel) in channels.into_iter().enumerate() {
            let values = clip.poses.iter().map(|pose| parts(pose[bone])[part]).collect();
            add(channel(bone as u32), clip.stepped[bone][part], parts(default)[part], values);
        }
    }
    for (index, float) in clip.floats.iter().enumerate() {
        let values = float.values.iter().map(|&value| [value, 0.0, 0.0, 0.0]).collect();
        add(Channel::Float(index as u32), float.stepped, [0.0; 4], values);
    }
    if let Some(root) = &clip.root {
        let key = |&RootKey { x, z, yaw }| [x as f32, z as f32, yaw as f32, 0.0];
        add(Channel::Root, false, [0.0; 4], root.iter().map(key).collect());
    }
    if let Some(stance) = &clip.stance {
        add(Channel::Stance, false, [f32::NAN; 4], stance.clone());
    }
    let entry = ClipEntry {
        info: clip.info.clone(),
        floats: clip.floats.iter().map(|float| float.name.clone()).collect(),
        bounds: bounds(skeleton, clip),
        codec: frames::CODEC,
        frames: clip.poses.len() as u32,
        ..ClipEntry::default()
    };
    EncodedClip { entry, words: frames::pack(tracks, clip.poses.len()) }
}

fn bounds(skeleton: &Skeleton, clip: &Clip) -> [[f32; 3]; 2] {
    let (mut low, mut high) = (Vec3::broadcast(f64::MAX), Vec3::broadcast(f64::MIN));
    for placed in clip.poses.iter().flat_map(|pose| model_pose(skeleton, pose)) {
        low = low.min_by_component(placed.position());
        high = high.max_by_component(placed.position());
    }
    [narrow(low), narrow(high)]
}
