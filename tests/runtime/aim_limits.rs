//! Aims with limits of angle and speed, and with fades.

use crate::support::*;
use throng::{Aim, Crowd, Goal, GoalSlot, Layout, Program, Simd};

const FRAME: f32 = 0.02;

/// A person at rest, who faces +Z and turns only the head.
struct Looker {
    scene: Scene,
    gaze: GoalSlot,
    head: usize,
    rest: Mat4,
}

impl Looker {
    fn each(limit: fn(Aim) -> Aim) -> impl Iterator<Item = Self> {
        let cast = Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
        let (mut program, head) = (Program::builder(&cast.skeleton), cast.bone("head"));
        let gaze = program.rest().aim(&limit(Aim::new(&[("head", 1.0)])));
        let (program, rest) = (program.build().unwrap(), cast.matrices(&cast.rest())[head]);
        Simd::supported().map(move |simd| {
            let scene =
                Scene::build(Crowd::builder(&program, 1).simd(simd).output(Layout::bones()));
            Self { scene, gaze, head, rest }
        })
    }

    /// A goal 2 m from the head, at a yaw in degrees and a height above the head.
    fn goal(&self, degrees: f64, height: f64) -> Goal {
        Goal::at(narrow(origin(self.rest) + yaw(degrees) * Vec3::new(0.0, height, 2.0)))
    }

    /// The head's yaw in degrees after a frame, in which it must not pitch.
    #[track_caller]
    fn step(&mut self, goal: Goal) -> f64 {
        self.scene.crowd.set_goal(self.scene.people[0], self.gaze, goal).unwrap();
        let turn =
            rotation(self.scene.step(FRAME).matrices(0)[self.head]) * rotation(self.rest).inverse();
        let ahead = turn * Vec3::unit_z();
        assert!(ahead.y.abs() < 1e-3, "the head points along {ahead:?}");
        ahead.x.atan2(ahead.z).to_degrees()
    }
}

#[track_caller]
fn assert_degrees(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 0.1, "{actual}° is not {expected}°");
}

/// The degrees that show of a turn at some progress of a fade, which blends quaternions linearly.
fn faded(degrees: f64, progress: f64) -> f64 {
    let progress = progress.clamp(0.0, 1.0);
    let share = progress * progress * (3.0 - 2.0 * progress);
    let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
    2.0 * (share * sin).atan2(1.0 - share + share * cos).to_degrees()
}

#[test]
fn an_aim_fades_in_and_then_out_from_where_it_was_when_its_goal_goes_or_leaves_the_cone() {
    for mut looker in Looker::each(|aim| aim.max_angle(1.0).fade(0.2)) {
        for gone in
            [Goal::NONE, looker.goal(58.0, 0.0), looker.goal(180.0, -0.5), Goal::at([f32::NAN; 3])]
        {
            for frame in 1..=12 {
                assert_degrees(
                    looker.step(looker.goal(56.0, 0.0)),
                    faded(56.0, f64::from(frame) / 10.0),
                );
            }
            for frame in 1..=12 {
                assert_degrees(looker.step(gone), faded(56.0, 1.0 - f64::from(frame) / 10.0));
            }
        }
    }
}

#[test]
fn a_goal_that_circles_the_character_never_turns_the_head_out_of_the_cone_or_pitches_it() {
    for mut looker in Looker::each(|aim| aim.max_angle(1.2).max_speed(4.0)) {
        let mut before = 0.0;
        for degrees in (0..1080).step_by(3) {
            let is_behind = (75..=285).contains(&(degrees % 360));
            let now = looker.step(looker.goal(degrees.into(), if is_behind { -0.7 } else { 0.0 }));
            assert!(now.abs() < 1.2f64.to_degrees() + 0.1, "{now}° for a goal at {degrees}°");
            assert!((now - before).abs() < 0.08f64.to_degrees() + 0.1, "from {before}° to {now}°");
            if degrees % 360 == 180 {
                assert_degrees(now, 0.0);
            }
            before = now;
        }
    }
}

#[test]
fn the_head_turns_at_its_top_speed_to_a_goal_to_the_next_and_back() {
    for mut looker in Looker::each(|aim| aim.max_speed(100f32.to_radians()).fade(0.0)) {
        let mut expected = 0.0_f64;
        for (degrees, weight) in [(61.0, 1.0), (-40.0, 1.0), (50.0, 0.5), (50.0, 0.0)] {
            for _ in 0..60 {
                expected += (degrees * weight - expected).clamp(-2.0, 2.0);
                assert_degrees(
                    looker.step(looker.goal(degrees, 0.0).weight(weight as f32)),
                    expected,
                );
            }
        }
    }
}

#[test]
fn the_limits_count_the_time_between_poses() {
    for mut looker in Looker::each(|aim| aim.max_speed(100f32.to_radians()).fade(0.0)) {
        looker.scene.crowd.set_interval(looker.scene.people[0], 4).unwrap();
        (0..9).for_each(|_| _ = looker.step(Goal::NONE));
        while looker.scene.crowd.written_rows().count() == 0 {
            looker.step(Goal::NONE);
        }
        for frame in 1..=24 {
            assert_degrees(looker.step(looker.goal(80.0, 0.0)), f64::from(frame / 4 * 8));
        }
    }
}

#[test]
fn a_chain_with_limits_ends_up_where_one_without_is_at_once() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let (moments, goals) = (
            cast.moments(dice, COUNT),
            dice.list(COUNT, |dice| Goal::at(narrow(Vec3::new(0.0, 1.5, 3.0) + dice.vector(1.0)))),
        );
        let plain = Aim::new(&[("chest", 0.3), ("neck", 0.5), ("head", 1.0)]);
        let [limited, plain] = [plain.clone().max_speed(3.0), plain].map(|aim| {
            let (mut program, [slot]) = sampling(&cast);
            let gaze = program.aim(&aim);
            let mut scene = Scene::new(program, simd, COUNT);
            scene.hold(&cast, slot, &moments);
            scene.crowd.set_goal_all(gaze, &goals).unwrap();
            (0..12).for_each(|_| _ = scene.step(0.1));
            scene.all()
        });
        limited.iter().zip(&plain).for_each(|(limited, plain)| assert_matrices(limited, plain));
    });
}

#[test]
fn limits_that_make_no_sense_are_refused() {
    let cast = Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    let head = || Aim::new(&[("head", 1.0)]);
    let angles = [0.0, 3.2, f32::NAN].map(|angle| head().max_angle(angle));
    let speeds = [0.0, -1.0, f32::NAN].map(|speed| head().max_speed(speed));
    let fades = [-0.1, f32::INFINITY, f32::NAN].map(|seconds| head().fade(seconds));
    for aim in [angles, speeds, fades].concat() {
        let mut program = Program::builder(&cast.skeleton);
        program.rest().aim(&aim);
        assert!(program.build().is_err(), "{aim:?}");
    }
}
