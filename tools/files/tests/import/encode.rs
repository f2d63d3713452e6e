use crate::support::*;
use throng_asset::math::{Quat, Transform, Vec3, model_pose, rest_pose};
use throng_asset::{Asset, Clip, DEFAULT_TOLERANCE, encode};
use throng_formats::frames::{Channel, Keys};
use throng_formats::{self as records, Archive, Bone, Rig, Skeleton, Storage};

/// A chain of bones of about `length` metres under a scale of 0.01, all of which swing.
pub fn chain(seed: u64, bones: usize, length: f64) -> Asset {
    let random = &mut Random(seed);
    let mut bone = |index: usize| {
        let rest = Transform {
            translation: random.vector() * length * if index == 0 { 1.0 } else { 100.0 },
            rotation: Quat::about(random.vector().normalized(), 3.0 * random.signed()),
            scale: Vec3::broadcast(if index == 0 { 0.01 } else { 1.0 }),
        };
        let parent = index.checked_sub(1).map(|parent| parent as u32);
        Bone {
            name: format!("bone {index}"),
            parent,
            rest: rest.into(),
            flips: [index == 3, false, false],
        }
    };
    let skeleton = Skeleton { bones: (0..bones).map(&mut bone).collect() };
    let mut poses = vec![rest_pose(&skeleton); 31];
    for bone in 0..bones {
        let (axis, phase) = (random.vector().normalized(), random.signed());
        for (frame, pose) in poses.iter_mut().enumerate() {
            let angle = (frame as f64 / 5.0 + phase).sin();
            pose[bone].rotation = (pose[bone].rotation * Quat::about(axis, angle)).normalized();
        }
    }
    Asset { rig: Rig { skeleton, ..Rig::default() }, clips: vec![Clip::new("swing", 1.0, poses)] }
}

fn stored(asset: &Asset, tolerance: f64) -> Archive {
    let mut bytes = Vec::new();
    records::write(
        &mut bytes,
        &asset.rig,
        &[encode(&asset.rig.skeleton, &asset.clips[0], tolerance)],
    )
    .unwrap();
    Archive::open(Storage::copy(&bytes).unwrap()).unwrap()
}

fn largest_error(source: &Asset, copy: &Asset) -> f64 {
    let place = |pose: &Vec<Transform>| model_pose(&source.rig.skeleton, pose);
    let frames = source.clips[0].poses.iter().zip(&copy.clips[0].poses);
    frames.map(|(a, b)| distance(&place(a), &place(b))).fold(0.0, f64::max)
}

fn forms(archive: &Archive) -> Vec<(Channel, Keys)> {
    archive.frames(0).unwrap().tracks.iter().map(|track| (track.channel, track.keys)).collect()
}

#[test]
fn the_stated_error_is_true_and_within_the_tolerance() {
    for (seed, length, tolerance) in
        [(1, 0.1, 2e-4), (2, 1.0, 2e-4), (3, 0.2, 2e-5), (4, 5.0, 1e-2)]
    {
        let source = chain(seed, 24, length);
        let archive = stored(&source, tolerance);
        let (copy, entry) = (Asset::decode(&archive).unwrap(), &archive.clips()[0]);
        let (error, stated) = (largest_error(&source, &copy), f64::from(entry.error));
        assert!(
            error <= stated * 1.001 && stated <= tolerance,
            "{error} and {stated} for {tolerance}"
        );
        let [low, high] = entry.bounds.map(throng_asset::math::widen);
        for placed in
            copy.clips[0].poses.iter().flat_map(|pose| model_pose(&copy.rig.skeleton, pose))
        {
            assert!((placed.position() - placed.position().clamped(low, high)).mag() < 1e-5);
        }
    }
}

#[test]
fn only_rotations_with_a_long_lever_need_f32() {
    assert!(
        forms(&stored(&chain(1, 8, 0.1), DEFAULT_TOLERANCE))
            .iter()
            .all(|form| form.1 == Keys::Short)
    );
    let long = forms(&stored(&chain(2, 24, 1.0), DEFAULT_TOLERANCE));
    assert!(long.contains(&(Channel::Rotation(0), Keys::Full)));
    assert!(long.contains(&(Channel::Rotation(23), Keys::Short)));
}

#[test]
fn tracks_that_only_tremble_are_held_or_left_to_the_rest_pose() {
    let (mut source, random) = (chain(5, 4, 0.2), &mut Random(0));
    let (rest, first) = (rest_pose(&source.rig.skeleton), source.clips[0].poses[0].clone());
    for pose in &mut source.clips[0].poses {
        (pose[1], pose[2]) = (rest[1], first[2]);
        for local in pose {
            local.translation += random.vector() * 1e-6;
            local.rotation = local.rotation * Quat::about(random.vector().normalized(), 1e-6);
            local.scale *= 1.0 + random.signed() * 1e-6;
        }
    }
    let expected = [
        (Channel::Rotation(2), Keys::Held),
        (Channel::Rotation(0), Keys::Short),
        (Channel::Rotation(3), Keys::Short),
    ];
    assert_eq!(forms(&stored(&source, DEFAULT_TOLERANCE)), expected);
}

#[test]
fn encoding_a_decoded_clip_does_not_drift() {
    for (seed, length) in [(6, 0.1), (7, 0.5), (8, 1.0)] {
        let first = archive(&chain(seed, 24, length));
        let original = Asset::decode(&first).unwrap();
        let mut copy = original.clone();
        for _ in 0..5 {
            let again = archive(&copy);
            assert_eq!(forms(&again), forms(&first));
            copy = Asset::decode(&again).unwrap();
        }
        assert!(largest_error(&original, &copy) < 1e-6 * (1.0 + 5.0 * length));
    }
}
