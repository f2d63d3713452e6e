//! The encoder of the small codec.

use crate::encode::chain;
use crate::support::*;
use throng_asset::math::{Quat, Transform, Vec3, model_pose};
use throng_asset::{Asset, Clip, Codec, DEFAULT_TOLERANCE, FloatTrack, RootKey, archive_bytes};
use throng_formats::{Archive, Storage, frames, packed};

/// A chain at 120 Hz whose third bone shakes, while the others sway.
fn swaying(seconds: usize, length: f64) -> Asset {
    let Asset { rig, clips } = chain(1, 12, length);
    let pose = |frame: usize| {
        let turned = |(bone, local): (usize, &Transform)| {
            let speed = if bone == 2 { 40.0 } else { 1.0 };
            let angle = 0.4 * (speed * frame as f64 / 120.0 + bone as f64).sin();
            Transform { rotation: local.rotation * Quat::about(Vec3::unit_z(), angle), ..*local }
        };
        clips[0].poses[0].iter().enumerate().map(turned).collect()
    };
    let poses = (0..=120 * seconds).map(pose).collect();
    Asset { rig, clips: vec![Clip::new("sway", seconds as f32, poses)] }
}

fn stored(asset: &Asset, codec: Codec, tolerance: f64) -> Archive {
    let bytes = archive_bytes(&asset.rig, &asset.encode_clips_as(codec, tolerance)).unwrap();
    Archive::open(Storage::copy(&bytes).unwrap()).unwrap()
}

#[test]
fn the_stated_error_is_true_and_within_the_tolerance() {
    for (length, tolerance) in [(0.1, 2e-4), (1.0, 2e-4), (0.2, 2e-5), (5.0, 1e-2)] {
        let source = swaying(2, length);
        let archive = stored(&source, Codec::Small, tolerance);
        let (copy, entry) = (Asset::decode(&archive).unwrap(), &archive.clips()[0]);
        let place = |pose: &Vec<Transform>| model_pose(&source.rig.skeleton, pose);
        let frames = source.clips[0].poses.iter().zip(&copy.clips[0].poses);
        let error = frames.map(|(a, b)| distance(&place(a), &place(b))).fold(0.0, f64::max);
        let stated = f64::from(entry.error);
        assert_eq!(entry.codec, packed::CODEC);
        assert!(
            error <= stated * 1.01 && stated <= tolerance,
            "{error} and {stated} for {tolerance}"
        );
    }
}

#[test]
fn one_quick_bone_does_not_raise_the_rate_of_the_others() {
    let source = swaying(4, 0.1);
    let [small, fast] =
        [Codec::Small, Codec::Fast].map(|codec| stored(&source, codec, DEFAULT_TOLERANCE));
    let tables = small.frames(0).unwrap().packed;
    let keys = Vec::from_iter(tables.tracks.iter().map(|track| tables.groups[track.group].keys));
    assert_eq!(keys[2], 481);
    assert_eq!(keys.iter().filter(|&&keys| keys <= 241).count(), 11, "{keys:?}");
    assert!(3 * small.clips()[0].bytes < fast.clips()[0].bytes);
}

#[test]
fn auto_is_small_only_for_long_clips() {
    let codec =
        |seconds| stored(&swaying(seconds, 0.1), Codec::Auto, DEFAULT_TOLERANCE).clips()[0].codec;
    assert_eq!([2, 3].map(codec), [frames::CODEC, packed::CODEC]);
}

#[test]
fn a_loop_stays_closed() {
    let mut source = swaying(2, 0.1);
    let back = Vec::from_iter(source.clips[0].poses.iter().rev().skip(1).cloned());
    source.clips[0].poses.extend(back);
    let copy = Asset::decode(&stored(&source, Codec::Small, DEFAULT_TOLERANCE)).unwrap();
    assert_eq!(copy.clips[0].poses.first(), copy.clips[0].poses.last());
}

#[test]
fn steps_floats_the_root_and_stance_keep_their_frames() {
    let mut source = swaying(1, 0.1);
    let (clip, frames) = (&mut source.clips[0], || (0..121).map(|frame| frame as f32));
    clip.stepped[5][1] = true;
    clip.floats.push(FloatTrack {
        name: "blink".to_owned(),
        values: frames().collect(),
        stepped: false,
    });
    clip.root = Some(frames().map(|frame| RootKey { x: frame.into(), z: 2.0, yaw: 0.5 }).collect());
    clip.stance =
        Some(frames().map(|frame| [frame % 2.0, 1.0, 0.0, f32::from(frame > 60.0)]).collect());
    let copy = Asset::decode(&stored(&source, Codec::Small, DEFAULT_TOLERANCE)).unwrap();
    let [source, copy] = [&source.clips[0], &copy.clips[0]];
    assert_eq!((&copy.stepped, &copy.floats), (&source.stepped, &source.floats));
    assert_eq!((&copy.root, &copy.stance), (&source.root, &source.stance));
}

#[test]
fn clips_of_one_or_two_frames_and_tolerances_under_any_field_still_encode() {
    for (frames, tolerance) in [(1, 2e-4), (2, 2e-4), (121, 1e-12), (121, 0.0)] {
        let mut source = swaying(1, 0.1);
        source.clips[0].poses.truncate(frames);
        let archive = stored(&source, Codec::Small, tolerance);
        assert_eq!(Asset::decode(&archive).unwrap().clips[0].poses.len(), frames);
        assert!(f64::from(archive.clips()[0].error) <= tolerance.max(1e-6));
    }
}
