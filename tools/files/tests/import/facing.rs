//! Clips from a file with another forward axis than the character's.

use crate::support::*;
use throng_asset::math::{Quat, Transform};
use throng_asset::{Asset, Quiet};
use throng_files::export::export;
use throng_files::import::ImportOptions;
use throng_samples::humanoid;

fn turned(local: Transform, degrees: f64) -> Transform {
    Transform { rotation: Quat::yaw(degrees.to_radians()), ..Transform::IDENTITY }.then(local)
}

/// The built-in humanoid with its walk, whose keys are turned.
fn walker(degrees: f64) -> Asset {
    let mut asset = humanoid::asset();
    asset.clips.retain(|clip| clip.info.name == "walk");
    asset.clips[0].root = None;
    asset.clips[0].poses.iter_mut().for_each(|pose| pose[0] = turned(pose[0], degrees));
    asset
}

/// Imports a clip file after the plain humanoid with its own walk.
fn bound(clip: Asset) -> (Asset, String) {
    let [own, other] =
        [walker(0.0), clip].map(|asset| export(asset, &Quiet).unwrap().into_bytes().unwrap());
    import_with(&[("hero.glb", &own), ("other.glb", &other)], ImportOptions::default()).unwrap()
}

#[test]
fn an_export_of_the_same_rest_pose_with_another_forward_axis_is_turned() {
    for degrees in [90.0, 180.0, -90.0] {
        let mut other = walker(degrees);
        let top = &mut other.rig.skeleton.bones[0];
        top.rest = turned(top.rest.into(), degrees).into();
        let (asset, log) = bound(other);
        assert!(distance(&pose(&asset, 0, 0.3), &pose(&asset, 1, 0.3)) < 1e-4, "{degrees}°");
        assert_says(&log, "warning: other.glb: turned by");
        assert!(!log.contains("faces"), "{log}");
    }
}

#[test]
fn a_clip_that_faces_away_and_cannot_be_turned_is_named_with_its_angle() {
    for degrees in [90.0, 180.0] {
        // A file without a mesh often rests in its first frame.
        let mut posed = walker(degrees);
        let bones = posed.rig.skeleton.bones.iter_mut();
        bones.zip(&posed.clips[0].poses[0]).for_each(|(bone, &local)| bone.rest = local.into());
        for other in [posed, walker(degrees)] {
            let (_, log) = bound(other);
            let (_, rest) = log.split_once("other.glb: clip \"walk_other\" faces ").expect(&log);
            let angle: f64 = rest.split_once('°').unwrap().0.parse().unwrap();
            assert!((angle - degrees).abs() < 10.0, "{log}");
        }
    }
}

#[test]
fn a_clip_that_stands_at_an_angle_is_left_alone() {
    let (_, log) = bound(walker(45.0));
    assert!(!log.contains("warning"), "{log}");
}
