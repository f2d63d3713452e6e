//! The choice of a clip's frame rate.

use crate::samples::Gltf;
use crate::support::*;
use throng_files::import::ImportOptions;

/// A shoulder that zigzags 10 cm from key to key.
fn zigzag(interpolation: &str, times: &[f32]) -> Vec<u8> {
    let keys: Vec<f32> =
        (0..times.len()).flat_map(|key| [0.1 * (key % 2) as f32, 0.0, 0.0]).collect();
    Gltf::arm().track((0, "translation"), interpolation, times, &keys).bytes()
}

#[test]
fn a_baked_clip_keeps_its_own_frames() {
    for (rate, frames) in [(24.0, 31), (30.0 / 1.001, 500), (72.0, 10), (120.0, 9000), (500.0, 100)]
    {
        let times: Vec<f32> = (0..frames).map(|frame| (f64::from(frame) / rate) as f32).collect();
        let (asset, log) = import("a.glb", zigzag("LINEAR", &times));
        assert_eq!(asset.clips[0].poses.len(), times.len(), "{rate} Hz");
        assert!(!log.contains("warning"), "{log}");
    }
}

#[test]
fn a_key_between_frames_raises_the_rate_until_it_is_met() {
    let mut times: Vec<f32> = (0..=30).map(|frame| frame as f32 / 30.0).collect();
    times[11] = 10.8 / 30.0;
    for interpolation in ["LINEAR", "STEP"] {
        let (asset, log) = import("a.glb", zigzag(interpolation, &times));
        assert!(
            (32..=241).contains(&asset.clips[0].poses.len()) && !log.contains("warning"),
            "{log}"
        );
        assert_at(&asset, (0, 0.36), "shoulder", [0.1, 0.0, 0.0]);
    }
}

#[test]
fn a_miss_at_the_highest_rate_is_reported_with_its_bone() {
    let file = zigzag("LINEAR", &[0.0, 0.0313, 0.0771, 0.1]);
    let (asset, log) = import("a.glb", &file);
    assert_eq!(asset.clips[0].poses.len(), 25);
    assert_says(&log, "at 240 Hz, bone \"");
    let (_, log) = import_with(
        &[("a.glb", &file)],
        ImportOptions { tolerance: 0.05, ..ImportOptions::default() },
    )
    .unwrap();
    assert!(!log.contains("warning"), "{log}");
}

#[test]
fn sparse_rotations_turn_at_an_even_speed() {
    let (asset, _) = import("a.glb", Gltf::arm().turning(0).bytes());
    for step in 0..=120 {
        let time = f64::from(step) / 120.0;
        let (sin, cos) = (time * std::f64::consts::FRAC_PI_2).sin_cos();
        assert_at(&asset, (0, time), "hand", [2.0 * cos, 1.0 + 2.0 * sin, 0.0]);
    }
}

#[test]
fn one_key_is_one_frame_and_a_stray_key_is_refused() {
    let clip = import("a.glb", zigzag("LINEAR", &[0.0])).0.clips.remove(0);
    assert_eq!((clip.poses.len(), clip.info.duration), (1, 0.0));
    let stray = zigzag("LINEAR", &[0.0, 0.5, 1.0, 100_000.0]);
    assert_refused("a.glb", &stray, &["100000.0 s", "stray key"]);
    let options = ImportOptions { trim: "..1".parse().ok(), ..ImportOptions::default() };
    assert_eq!(import_with(&[("a.glb", &stray)], options).unwrap().0.clips[0].info.duration, 1.0);
}
