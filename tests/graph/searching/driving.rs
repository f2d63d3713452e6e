//! The three ways to drive a character, and the leash.

use super::{FRAME, circling, crowd_of, enter, follow, lead, people, plain, wandering};
use crate::support::{level_distance, position, quantile};
use std::f32::consts::{FRAC_PI_2, PI};
use throng::{Buffer, Intent, MotionSearch, Placement, RootMotion, Simd, Waypoint};

#[test]
fn a_known_path_is_followed_more_closely_than_positions_alone_and_the_hosts_position_stays() {
    let database = people();
    let hips = database.skeleton().bone("hips").unwrap();
    for simd in Simd::supported() {
        let [blind, known] = [false, true].map(|known| {
            let mut offsets = Vec::new();
            for path in (0..4).map(wandering) {
                follow(
                    plain(&database, 1).simd(simd),
                    path,
                    (900, known),
                    |crowd, person, out, frame| {
                        let (wanted, root) = (
                            path(frame as f32 * FRAME),
                            crowd.current_take(person).unwrap().root(),
                        );
                        assert_eq!(crowd.placement(person).unwrap().position, wanted);
                        assert!(level_distance(position(out, hips), root.position) < 0.07);
                        offsets.push(level_distance(root.position, wanted));
                    },
                );
            }
            assert!(quantile(&mut offsets, 1.0) < 0.1501);
            quantile(&mut offsets, 0.75)
        });
        assert!(
            known < 0.06 && known < blind,
            "{simd:?}: {known} m, and {blind} m by positions alone"
        );
    }
}

#[test]
fn a_leash_of_no_length_pins_the_root_whatever_the_body_and_size() {
    let (database, path) = (people(), wandering(1));
    let hips = database.skeleton().bone("hips").unwrap();
    for (leash, size) in [(0.0, 1.0), (0.05, 2.0)] {
        let search = MotionSearch::new(&database).leash(leash);
        let builder = crowd_of(&database, &search, true, 1).bodies(super::archive().bodies());
        let mut furthest = 0.0f32;
        follow(builder, path, (400, false), |crowd, person, out, frame| {
            if frame == 0 {
                crowd.set_size(person, size).unwrap();
                return crowd.set_body(person, 3).unwrap();
            }
            let root = crowd.current_take(person).unwrap().root().position;
            assert!(level_distance(position(out, hips), root) < 0.07 * size);
            furthest = furthest.max(level_distance(root, path(frame as f32 * FRAME)));
        });
        assert!((furthest - leash * size).abs() < 1e-4, "{furthest} m on a leash of {leash} m");
    }
}

#[test]
fn someone_who_stands_is_not_dragged_until_the_leash_is_taut() {
    // The host creeps at 1 cm/s, which is far less than a step would cover.
    let (database, path) = (people(), circling(0.01, 0.0));
    let foot = database.skeleton().bone("leftFoot").unwrap();
    let mut places = Vec::new();
    follow(plain(&database, 1), path, (180, false), |_, _, out, _| {
        places.push(position(out, foot))
    });
    let slid = level_distance(places[0], places[places.len() - 1]);
    assert!(slid < 0.015, "the foot slid {slid} m");
}

#[test]
fn someone_who_has_stopped_goes_on_to_the_idle_and_stays_in_it() {
    for (speed, known) in [(0.6, false), (1.3, false), (1.3, true)] {
        let (path, mut jumps) = (|time: f32| [0.0, 0.0, speed * time.min(2.0)], 0);
        follow(plain(&people(), 1), path, (1200, known), |crowd, person, _, frame| {
            let take = crowd.current_take(person).unwrap();
            if frame >= 360 && take.since_jump() > 0.3 {
                assert_eq!(take.clip().name(), "take_stand", "frame {frame} after {speed} m/s");
            }
            jumps += usize::from(frame >= 360 && take.since_jump() == 0.0);
        });
        assert!((2..=4).contains(&jumps), "{jumps} jumps in 14 s of a take of 6 s");
    }
}

#[test]
fn an_unleashed_character_reaches_the_velocity_and_facing_that_it_wants_and_then_stops() {
    let database = people();
    let search = MotionSearch::new(&database).unleashed();
    let builder = crowd_of(&database, &search, true, 1).root_motion(RootMotion::Apply);
    // Each is a velocity, a heading if one is given, and the heading that it must end with.
    let wishes = [
        ([1.2, 0.0, 0.0], None, FRAC_PI_2),
        ([0.0, 0.0, -0.7], Some(0.0), 0.0),
        ([0.0, 0.0, -2.8], None, PI),
    ];
    for (simd, (velocity, given, heading)) in
        Simd::supported().flat_map(|simd| wishes.map(|wish| (simd, wish)))
    {
        let mut crowd = builder.clone().simd(simd).build().unwrap();
        let (person, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
        // The heading that it starts with does not bind it.
        crowd.start_walking(person, Waypoint::at([0.0; 3]).heading(0.0), [0.0; 3], 0).unwrap();
        let mut second = |intent: Intent, seconds: usize| {
            crowd.set_intent(person, intent).unwrap();
            let mut places = (0..=60 * seconds).map(|_| {
                crowd.update(FRAME, &mut out).unwrap();
                crowd.placement(person).unwrap().position
            });
            let (from, to) = (places.nth(60 * (seconds - 2)).unwrap(), places.last().unwrap());
            ([0, 1, 2].map(|axis| (to[axis] - from[axis]) / 2.0), crowd.heading(person).unwrap())
        };
        let intent = Intent::velocity(velocity);
        let (reached, faced) = second(given.map_or(intent, |yaw| intent.heading(yaw)), 6);
        let speed = level_distance(velocity, [0.0; 3]);
        assert!(
            level_distance(reached, velocity) < 0.2 * speed,
            "{simd:?}: {reached:?} for {velocity:?}"
        );
        assert!((faced - heading).cos() > 0.97, "{simd:?}: it faces {faced} for {velocity:?}");
        let (left, _) = second(Intent::default(), 5);
        assert!(level_distance(left, [0.0; 3]) < 0.02, "{simd:?}: it goes on at {left:?}");
    }
}

#[test]
fn a_wanted_velocity_starts_a_walk_before_the_host_has_moved_far() {
    let database = people();
    let [told, untold] = [true, false].map(|is_told| {
        // From rest, this is the spring by which a wanted velocity is expected to be reached.
        let path = |time: f32| {
            let (time, rate) = ((time - 1.0).max(0.0), 2.0 * 2f32.ln() / 0.27);
            [0.0, 0.0, 1.3 * (time - (2.0 - (2.0 + rate * time) * (-rate * time).exp()) / rate)]
        };
        let mut behind = 0.0;
        follow(plain(&database, 1), path, (180, false), |crowd, person, _, frame| {
            if is_told && frame == 59 {
                crowd.set_intent(person, Intent::velocity([0.0, 0.0, 1.3])).unwrap();
            }
            let root = crowd.current_take(person).unwrap().root().position;
            behind += level_distance(root, path(frame as f32 * FRAME)) / 120.0;
        });
        behind
    });
    assert!(told < 0.8 * untold, "{told} m behind on average, and {untold} m when not told");
}

#[test]
fn an_intents_heading_overrules_waypoints_until_the_next_intent() {
    let mut crowd = plain(&people(), 1).build().unwrap();
    let (person, mut out) = (enter(&mut crowd, |_| [0.0; 3], 0), crowd.new_buffer(0).unwrap());
    for (intent, wanted) in [(Intent::default().heading(-1.0), -1.0), (Intent::default(), 2.0)] {
        crowd.set_intent(person, intent).unwrap();
        for _ in 0..240 {
            crowd.walk_to(person, Waypoint::at([0.0; 3]).heading(2.0)).unwrap();
            crowd.update(FRAME, &mut out).unwrap();
        }
        assert!((crowd.heading(person).unwrap() - wanted).abs() < 1e-3);
        let body = crowd.current_take(person).unwrap().root().yaw();
        assert!(
            (body - wanted).cos() > 0.8,
            "the body faces {body}, and should step round to {wanted}"
        );
    }
}

#[test]
fn a_teleport_a_pause_and_time_that_runs_backwards_leave_the_pose_whole() {
    let (database, path) = (people(), circling(1.2, 0.2));
    let mut crowd = crowd_of(&database, &MotionSearch::new(&database), true, 1).build().unwrap();
    let (person, mut out) = (enter(&mut crowd, path, 5), crowd.new_buffer(0).unwrap());
    for frame in 0..60 {
        lead(&mut crowd, person, path, frame, false);
        crowd.update(FRAME, &mut out).unwrap();
    }
    let (time, velocity) =
        (crowd.current_take(person).unwrap().time(), crowd.velocity(person).unwrap());
    crowd.teleport(person, Placement::new([50.0, 0.0, 9.0], 0.0)).unwrap();
    crowd.update(0.0, &mut out).unwrap();
    let take = crowd.current_take(person).unwrap();
    assert_eq!((take.time(), take.root().position), (time, [50.0, 0.0, 9.0]));
    assert_eq!(crowd.velocity(person).unwrap(), velocity);
    for seconds in [-FRAME; 400].into_iter().chain([1e6, -1e6, 1e30, FRAME]) {
        crowd.frame(seconds, [Buffer::new(&mut out)]).unwrap().run();
        let hips = position(&out, database.skeleton().bone("hips").unwrap());
        assert!(
            out.iter().all(|number| number.is_finite())
                && level_distance(hips, [50.0, 0.0, 9.0]) < 0.25
        );
    }
}

#[test]
fn feet_that_are_left_behind_step_under_someone_who_gestures_with_the_whole_body() {
    let (database, wave) = (people(), crate::support::person().clip("wave").unwrap());
    let skeleton = database.skeleton();
    let mut program = throng::Program::builder(&skeleton);
    program.motion_search(&MotionSearch::new(&database));
    let slot = program.one_shots(&throng::ClipSet::new([wave.clone()]).unwrap(), &[], "done");
    program.plant_feet(throng::Feet::default());
    let mut crowd = throng::Crowd::builder(&program.build().unwrap(), 1).build().unwrap();
    let (person, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
    crowd.play_one_shot(person, slot, throng::OneShot::new(&wave)).unwrap();
    // The host brakes for another 20 cm after the gesture has begun.
    for frame in 0..120 {
        let way = 0.2 * (frame as f32 / 30.0 - 1.0).clamp(0.0, 1.0);
        crowd.walk_to(person, Waypoint::at([0.0, 0.0, way])).unwrap();
        crowd.update(FRAME, &mut out).unwrap();
    }
    let mut bones = skeleton.rest_pose();
    crowd.model_pose(person, None, &mut bones).unwrap();
    for foot in ["leftFoot", "rightFoot"] {
        let ahead = bones[skeleton.bone(foot).unwrap()].translation[2];
        assert!(ahead.abs() < 0.12, "{foot} is {ahead} m ahead");
    }
}
