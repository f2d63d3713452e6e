//! The formulas of a search, on known numbers. Recording works those out at once.

use super::jumping::{UNIT, limit_to_beat, near};
use super::leash::RootStep;
use super::state::{ShownRootInLanes, TrackedInLanes};
use super::takes::fade;
use super::tracking::VelocitySpring;
use throng_formats::database::Entry;
use throng_kernels::{Scalar, Tape, Value, Vector};

#[track_caller]
fn assert_near(value: Scalar, wanted: f32) {
    let [value] = value.known().unwrap();
    assert!((value - wanted).abs() < 1e-4, "{value} is not {wanted}");
}

#[test]
fn a_wanted_velocity_predicts_the_move_of_a_spring() {
    Tape::record(|| {
        let rest = Value::splat(0.0);
        let tracked =
            TrackedInLanes { last: rest, smooth: rest, velocity: rest, acceleration: rest };
        let spring = VelocitySpring::new(&tracked, [0.0, 0.0, 1.5].into());
        for (seconds, metres) in [(1.0 / 3.0, 0.1115), (2.0 / 3.0, 0.4674), (1.0, 0.9280)] {
            assert_near(spring.travel(seconds).slice(2), metres);
        }
    });
}

#[test]
fn a_jump_must_gain_more_than_one_unit() {
    let jumps = |playing: u32| limit_to_beat(playing).is_some_and(|limit| UNIT < limit);
    assert!(!jumps(2 * UNIT) && jumps(2 * UNIT + UNIT / 10));
    assert_eq!(limit_to_beat(UNIT), None);
}

#[test]
fn a_fade_follows_the_smooth_curve() {
    Tape::record(|| {
        for (seconds, weight) in [(0.0, 0.0), (0.1, 0.2593), (0.3, 1.0), (f32::INFINITY, 1.0)] {
            assert_near(fade(seconds.into()), weight);
        }
    });
}

#[test]
fn the_root_is_pulled_by_a_fifth_of_its_travel_and_held_by_the_leash() {
    Tape::record(|| {
        let zero = Scalar::from(0.0);
        for (speed, before, after) in [(1.2, 0.1, 0.092), (0.0, 0.1, 0.1), (0.0, 0.2, 0.15)] {
            let travel = Vector::from([0.0, 0.0, speed / 30.0]);
            let step = RootStep { travel, turn: zero, seconds: (1.0 / 30.0).into() };
            let root = ShownRootInLanes { x: before.into(), z: zero, yaw: zero, slip: zero };
            assert_near(root.moved(&step, travel, 0.15.into()).x, after);
        }
    });
}

#[test]
fn the_body_is_turned_by_no_more_than_its_step_hides_and_never_faces_further_than_a_right_angle() {
    Tape::record(|| {
        let zero = Scalar::from(0.0);
        // Each is the step's metres and turn, and the body's yaw from the heading before and after.
        let cases = [
            (0.04, 0.0, 1.0, 0.984),
            (0.0, 0.02, 1.0, 1.01),
            (0.0, 0.0, -2.0, -std::f32::consts::FRAC_PI_2),
            (1.0, 0.0, 0.1, 0.0891),
        ];
        for (metres, turn, before, after) in cases {
            let step = RootStep {
                travel: [0.0, 0.0, metres].into(),
                turn: turn.into(),
                seconds: (1.0 / 30.0).into(),
            };
            let root = ShownRootInLanes { x: zero, z: zero, yaw: before.into(), slip: zero };
            let (root, turned) = root.turned(&step, zero);
            assert_near(root.yaw, after);
            assert_near(turned, after - before);
            assert_near(root.slip, after - before - turn);
        }
    });
}

#[test]
fn the_frames_near_a_playhead_wrap_only_in_a_loop() {
    let entry = |looping| Entry {
        clip: String::new(),
        retarget: None,
        mirrored: false,
        start: 0.0,
        end: 1.0,
        looping,
        tags: 0,
        pace: 1.0,
        stride: 1.0,
    };
    assert_eq!(near(&entry(false), 2), [0..12, 0..0]);
    assert_eq!(near(&entry(false), 28), [19..31, 0..0]);
    assert_eq!(near(&entry(true), 2), [0..12, 23..30]);
    assert_eq!(near(&entry(true), 28), [19..30, 0..8]);
}
