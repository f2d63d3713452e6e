use crate::*;
use throng_asset::motion::{self, RootMode};

/// Some laps of a gait with the travel on the hips, as a capture that does not loop.
fn take(name: &str, laps: usize) -> Clip {
    let lap = travelling(name);
    let end = *clip(name).root.unwrap().last().unwrap();
    let steps = lap.poses.len() - 1;
    let poses = (0..=laps * steps).map(|frame| lap.poses[frame % steps].clone()).collect();
    let mut take = Clip::new(name, lap.info.duration * laps as f32, poses);
    move_hips(&mut take, |frame| {
        let laps = (frame / steps) as f64;
        placement(RootKey { x: end.x * laps, z: end.z * laps, yaw: 0.0 })
    });
    take
}

/// Far from the origin, over the floor, turned, and tilted about X.
fn misplace(clip: &mut Clip, degrees: f64) {
    let rotation = Quat::yaw(2.0) * Quat::about(Vec3::unit_x(), degrees.to_radians());
    move_hips(clip, |_| Transform {
        translation: Vec3::new(7.0, 0.3, -4.0),
        rotation,
        ..Transform::IDENTITY
    });
}

fn largest_height_change(before: &Clip, after: &Clip) -> f64 {
    let height = |clip: &Clip, frame: usize| world(rig(), clip, frame, bone("leftToes")).y;
    let changes = (0..before.poses.len()).map(|frame| height(after, frame) - height(before, frame));
    changes.map(f64::abs).fold(0.0, f64::max)
}

#[test]
fn a_sloping_floor_is_levelled_and_a_stand_is_only_lifted() {
    for (clean, degrees) in [(take("walk", 5), 3.0), (take("run", 4), -2.0), (clip("idle"), 0.0)] {
        let mut own = clean.clone();
        own.info.looping = false;
        misplace(&mut own, degrees);
        let unevenness = motion::level_floor(rig(), &mut own).unwrap();
        let error = largest_height_change(&clean, &own);
        assert!(error < 0.005 && unevenness < 0.02, "{}: {error} m, {unevenness} m", own.info.name);
    }
}

#[test]
fn a_ramp_is_not_levelled_all_the_way() {
    let mut own = take("walk", 5);
    misplace(&mut own, 10.0);
    assert!(motion::level_floor(rig(), &mut own).unwrap() > 0.15);
}

#[test]
fn the_smooth_root_keeps_the_motion_and_centres_the_poses() {
    let mut before = take("walk", 3);
    misplace(&mut before, 0.0);
    let mut after = before.clone();
    motion::extract_root(rig(), &mut after, RootMode::Smooth);
    assert_eq!(after.root.as_ref().unwrap()[0], RootKey::default());
    assert_eq!(motion::root_fault(rig(), &after), None);
    let reach = |clip: &Clip, frame: usize| {
        (world(rig(), clip, frame, bone("leftFoot")) - world(rig(), clip, 0, bone("rightHand")))
            .mag()
    };
    for (frame, pose) in after.poses.iter().enumerate() {
        assert!((reach(&after, frame) - reach(&before, frame)).abs() < 1e-6);
        let hips = model_pose(&rig().skeleton, pose)[bone("hips")].position();
        assert!(hips.x.hypot(hips.z) < 0.02, "frame {frame}: {hips:?}");
    }
}

#[test]
fn a_steady_acceleration_is_followed_to_both_ends() {
    let mut own = Clip::new("", 3.0, vec![clip("idle").poses[0].clone(); 91]);
    let path = |frame: usize| (frame as f64 / 30.0).powi(2);
    move_hips(&mut own, |frame| placement(RootKey { z: path(frame), ..RootKey::default() }));
    motion::extract_root(rig(), &mut own, RootMode::Smooth);
    for (frame, key) in own.root.unwrap().into_iter().enumerate() {
        assert!((key.position().mag() - path(frame)).abs() < 1e-6, "frame {frame}");
    }
}

#[test]
fn a_loop_stays_closed_and_one_in_place_gets_its_travel() {
    for name in ["walk", "run", "step_left", "step_back"] {
        for mut own in [travelling(name), Clip { root: None, ..clip(name) }] {
            motion::level_floor(rig(), &mut own);
            motion::extract_root(rig(), &mut own, RootMode::Smooth);
            assert!(motion::seam(rig(), &own).distance < 1e-5, "{name}");
            let end = *own.root.unwrap().last().unwrap();
            let speed = end.position().mag() / f64::from(own.info.duration);
            assert!((speed / speed_of(name) - 1.0).abs() < 0.02, "{name}: {speed} m/s");
            assert!(end.yaw.abs() < 1e-6, "{name}");
        }
    }
}

#[test]
fn clips_of_hardly_any_frames_or_time_stay_finite() {
    for (frames, duration) in [(1, 0.0), (2, 0.0), (2, 1e-9), (3, 1e6), (5, 0.1), (5000, 1.0)] {
        for looping in [false, true] {
            let poses = travelling("walk").poses.into_iter().cycle().take(frames).collect();
            let mut own = Clip::new("", duration, poses);
            own.info.looping = looping;
            motion::level_floor(rig(), &mut own);
            motion::extract_root(rig(), &mut own, RootMode::Smooth);
            let end = world(rig(), &own, frames - 1, bone("leftFoot"));
            assert!(end.mag().is_finite(), "{frames} frames in {duration} s");
        }
    }
}
