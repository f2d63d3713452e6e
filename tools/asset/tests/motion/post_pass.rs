use crate::{bone, clip, move_hips, placement, rig, speed_of, travelling, world};
use throng_asset::RootKey;
use throng_asset::motion::{self, RootMode};
use throng_formats::{Humanoid, Rig};

fn turned(degrees: f64) -> RootKey {
    RootKey { yaw: degrees.to_radians(), ..RootKey::default() }
}

#[test]
fn the_root_track_on_the_pose_restores_the_source_through_more_than_a_full_turn() {
    let mut source = travelling("walk");
    let steps = (source.poses.len() - 1) as f64;
    move_hips(&mut source, |frame| {
        placement(RootKey { x: 3.0, z: -2.0, ..turned(20.0 + 400.0 * frame as f64 / steps) })
    });
    for mode in [RootMode::Linear, RootMode::Full] {
        let mut clip = source.clone();
        motion::extract_root(rig(), &mut clip, mode);
        let keys = clip.root.as_ref().unwrap();
        assert_eq!(keys[0], RootKey::default());
        assert!((keys[keys.len() - 1].yaw.to_degrees() - 400.0).abs() < 0.01);
        assert!(motion::seam(rig(), &clip).distance < 1e-4);
        for frame in 0..clip.poses.len() {
            for bone in ["hips", "leftHand", "rightToes"].map(bone) {
                let gap = world(rig(), &clip, frame, bone) - world(rig(), &source, frame, bone);
                assert!(gap.mag() < 1e-6, "{mode:?}, frame {frame}: {gap:?}");
            }
        }
    }
}

#[test]
fn linear_keeps_the_sway_and_full_takes_it() {
    let sway = |mode| {
        let mut clip = travelling("walk");
        motion::extract_root(rig(), &mut clip, mode);
        clip.root = None;
        let across = |frame| world(rig(), &clip, frame, bone("hips")).x;
        (0..clip.poses.len()).map(|frame| (across(frame) - across(0)).abs()).fold(0.0, f64::max)
    };
    assert!(sway(RootMode::Linear) > 0.005);
    assert!(sway(RootMode::Full) < 1e-6);
}

#[test]
fn a_clip_that_drifts_a_centimetre_a_second_stays_bit_identical() {
    let mut source = clip("run");
    source.root = None;
    let step = source.frame_time(1);
    move_hips(&mut source, |frame| {
        placement(RootKey { z: 0.01 * step * frame as f64, ..turned(0.0) })
    });
    for mode in [RootMode::Linear, RootMode::Full] {
        let mut clip = source.clone();
        motion::extract_root(rig(), &mut clip, mode);
        assert!(clip == source);
    }
}

#[test]
fn travel_is_found_on_a_rig_without_roles() {
    let plain = Rig { humanoid: Humanoid::default(), ..rig().clone() };
    let mut clip = travelling("walk");
    motion::extract_root(&plain, &mut clip, RootMode::Linear);
    let speed = motion::measure(&plain, &clip).root_speed.unwrap();
    assert!((speed - speed_of("walk")).abs() < 1e-3, "{speed}");
}

#[test]
fn yaws_of_179_and_minus_179_average_to_180_and_a_repeated_frame_counts_once() {
    let mut clip = clip("idle");
    clip.poses = vec![throng_asset::math::rest_pose(&rig().skeleton); 3];
    move_hips(&mut clip, |frame| placement(turned([179.0, -179.0, 179.0][frame])));
    assert!((motion::mean_yaw(rig(), &clip).to_degrees().abs() - 180.0).abs() < 1e-4);
}

#[test]
fn the_yaw_fix_turns_pose_and_track_and_centring_keeps_the_stride() {
    let mut clip = travelling("walk");
    move_hips(&mut clip, |_| placement(RootKey { x: 4.0, ..turned(39.0) }));
    motion::extract_root(rig(), &mut clip, RootMode::Linear);
    motion::remove_mean_yaw(rig(), &mut clip);
    motion::center(rig(), &mut clip);
    let end = *clip.root.as_ref().unwrap().last().unwrap();
    assert!(motion::mean_yaw(rig(), &clip).abs() < 1e-6);
    assert!(motion::offset_from_origin(rig(), &clip).mag() < 1e-6);
    assert!(end.x.abs() < 0.01, "{end:?}");
    assert!((end.z / f64::from(clip.info.duration) - speed_of("walk")).abs() < 0.01, "{end:?}");
}
