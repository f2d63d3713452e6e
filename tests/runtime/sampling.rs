//! Sampling and time.

use crate::reference;
use crate::support::*;
use throng::{ClipSet, Crowd, Layout, Play, Program, Simd};
use throng_asset::{Asset, Clip};

/// Checks a crowd and a batch at some moments.
fn check_moments(
    cast: &Cast,
    simd: Simd,
    moments: &[(usize, f32)],
    expected: impl Fn(usize) -> Pose,
) {
    let (program, [slot]) = sampling(cast);
    let mut scene = Scene::new(program, simd, moments.len());
    scene.hold(cast, slot, moments);
    cast.check(&scene.step(0.0).all(), &expected);
    cast.check(&posed(&mut sampled(&cast.set(), simd, moments)), &expected);
}

#[test]
fn clips_with_steps_and_uneven_scale_follow_the_formula() {
    property(|dice, top, simd| {
        let Cast { rig, mut clips, .. } = Cast::random(dice, top, Scales::NonUniform);
        clips[1].stepped =
            dice.list(clips[1].stepped.len(), |dice| [(); 3].map(|()| dice.below(2) == 0));
        let cast = Cast::new(rig, clips);
        let moments = cast.moments(dice, COUNT);
        check_moments(&cast, simd, &moments, |index| cast.pose_at(moments[index]));
    });
}

#[test]
fn quantised_clips_stay_within_their_tolerance() {
    property(|dice, top, simd| {
        let Cast { rig, clips, .. } = Cast::random(dice, top, Scales::Fixed);
        let cast = Cast::quantised(Asset { rig, clips });
        let moments = cast.moments(dice, COUNT);
        for (actual, moment) in posed(&mut sampled(&cast.set(), simd, &moments)).iter().zip(moments)
        {
            assert!(furthest(actual, &cast.matrices(&cast.pose_at(moment))) < 2e-4);
        }
    });
}

#[test]
fn negating_keys_changes_nothing() {
    property(|dice, top, simd| {
        let plain = Cast::random(dice, top, Scales::Fixed);
        let mut clips = plain.clips.clone();
        for local in clips.iter_mut().flat_map(|clip| clip.poses.iter_mut().flatten()) {
            if dice.below(2) == 0 {
                local.rotation = Quat { xyz: -local.rotation.xyz, w: -local.rotation.w };
            }
        }
        let (negated, moments) = (Cast::new(plain.rig.clone(), clips), plain.moments(dice, COUNT));
        check_moments(&negated, simd, &moments, |index| plain.pose_at(moments[index]));
    });
}

#[test]
fn loops_wrap_and_one_shots_hold_their_ends() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let (clip, (program, [slot])) = (cast.clip(0), sampling(&cast));
        let (looped, once, d) = (Play::looping(&clip), Play::once(&clip), clip.duration());
        // Each is a way to play, and the share of the clip that it shows after half its duration.
        let cases = [
            (looped.time(-0.25 * d).speed(0.0), 0.75),
            (looped.speed(-0.5), 0.75),
            (looped.speed(7.25), 0.625),
            (once.time(3.0 * d), 1.0),
            (once.speed(5.0), 1.0),
            (once.time(0.3 * d).speed(-1.0), 0.0),
            (looped.time(f32::NAN), 0.5),
            (once.time(f32::INFINITY), 0.5),
            (looped.time(0.3 * d).speed(f32::NAN), 0.3),
        ];
        let mut scene = Scene::new(program, simd, cases.len());
        for (&person, (play, _)) in scene.people.iter().zip(cases) {
            scene.crowd.play(person, slot, play).unwrap();
        }
        cast.check(&scene.step(d / 2.0).all(), |index| cast.pose_at((0, cases[index].1 * d)));
        let moments = [-1.0, 9.0, f32::NAN, f32::INFINITY].map(|time| (0, time));
        check_moments(&cast, simd, &moments, |index| cast.pose_at((0, [0.0, d, 0.0, 0.0][index])));
    });
}

#[test]
fn a_quarter_of_a_right_angle_is_a_normalised_lerp_and_a_step_never_is() {
    let rig = rod(1);
    let smooth = turning(&rig, "smooth", 0, &[yaw(0.0), yaw(90.0)]);
    let stepped = turning(&rig, "stepped", 0, &[yaw(0.0), yaw(90.0), yaw(30.0)]);
    let cast = Cast::new(rig, vec![smooth, Clip { stepped: vec![[true; 3]], ..stepped }]);
    let moments = [(0, 0.25), (1, 0.25), (1, 0.499), (1, 0.4999), (1, 0.5), (1, 0.99), (1, 1.0)];
    let degrees = [21.598, 0.0, 0.0, 90.0, 90.0, 90.0, 30.0];
    for simd in Simd::supported() {
        check_moments(&cast, simd, &moments, |index| {
            vec![Transform { rotation: yaw(degrees[index]), ..Transform::IDENTITY }]
        });
    }
}

#[test]
fn one_key_and_a_loop_of_no_length_give_the_first_frame() {
    let rig = rod(2);
    let mut empty = turning(&rig, "empty", 0, &[yaw(40.0), yaw(80.0)]);
    empty.info.duration = 0.0;
    let cast = Cast::new(rig.clone(), vec![turning(&rig, "one", 0, &[yaw(40.0)]), empty]);
    for simd in Simd::supported() {
        let (program, [slot]) = sampling(&cast);
        let mut scene = Scene::new(program, simd, 2);
        for (index, &person) in scene.people.iter().enumerate() {
            scene.crowd.play(person, slot, Play::looping(&cast.clip(index)).time(0.7)).unwrap();
        }
        cast.check(&scene.step(0.3).step(-5.0).all(), |_| cast.clips[0].poses[0].clone());
    }
}

#[test]
fn loops_do_not_drift_over_two_hours() {
    let rig = rod(1);
    let mut clip = turning(&rig, "loop", 0, &[yaw(0.0), yaw(90.0), yaw(0.0)]);
    clip.info.duration = 1.1;
    let (cast, frames, step) = (Cast::new(rig, vec![clip]), 2 * 3600 * 60, 1.0f32 / 60.0);
    let speeds = [1.0f32, -1.0, 0.37, 0.001];
    for simd in Simd::supported() {
        let (program, [slot]) = sampling(&cast);
        let mut scene = Scene::new(program, simd, speeds.len());
        for (&person, speed) in scene.people.iter().zip(speeds) {
            scene.crowd.play(person, slot, Play::looping(&cast.clip(0)).speed(speed)).unwrap();
        }
        (0..frames).for_each(|_| _ = scene.step(step));
        for (&person, speed) in scene.people.iter().zip(speeds) {
            let exact = f64::from(step) * f64::from(speed) * f64::from(frames);
            let time = f64::from(scene.crowd.time(person, slot).unwrap());
            let drift = time - exact.rem_euclid(1.1f32.into());
            assert!(drift.abs() < 1e-3, "{simd:?} drifts by {drift} s at speed {speed}");
        }
    }
}

#[test]
fn clips_of_several_archives_play_together_after_their_handles_are_dropped() {
    property(|dice, top, simd| {
        let whole = Cast::random(dice, top, Scales::NonUniform);
        let part = |index: usize| Cast::new(whole.rig.clone(), vec![whole.clips[index].clone()]);
        let set = ClipSet::new((0..4).map(|index| part(index).clip(0))).unwrap();
        let (mut program, moments) =
            (Program::builder(&whole.skeleton), whole.moments(dice, COUNT));
        let slot = program.slot(&set);
        program.sample(slot);
        let mut scene = Scene::new(program, simd, COUNT);
        for (&person, &(clip, time)) in scene.people.iter().zip(&moments) {
            scene.crowd.play(person, slot, Play::once(&set.clips()[clip]).time(time)).unwrap();
        }
        drop(set);
        whole.check(&scene.step(0.0).all(), |index| whole.pose_at(moments[index]));
    });
}

#[test]
fn float_tracks_are_blended_with_the_pose() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let names = ["smile", "absent", "wink_l", "wink_r", "smile"];
        let (mut program, set) = (Program::builder(&cast.skeleton), cast.set());
        let slots = [program.slot(&set), program.slot(&set)];
        program.blend_slots(&slots);
        let builder = Crowd::builder(&program.build().unwrap(), COUNT).simd(simd);
        let mut scene = Scene::build(builder.output(Layout::float_tracks(&names)));
        let moments = slots.map(|_| cast.moments(dice, COUNT));
        let weights = dice.list(COUNT, |dice| dice.between(0.0, 3.0));
        (0..2).for_each(|input| scene.hold(&cast, slots[input], &moments[input]));
        for (&person, &weight) in scene.people.iter().zip(&weights) {
            scene.crowd.set_weight(person, slots[1], weight).unwrap();
        }
        scene.step(0.0);
        let [a, b] = moments.each_ref().map(|moments| sampled(&set, simd, moments));
        let mut blended = sampled(&set, simd, &moments[0]);
        blended.blend(&[(&a, &[1.0; COUNT], None), (&b, &weights, None)]).unwrap();
        for (row, direct) in rows(&mut blended, &Layout::float_tracks(&names)).iter().enumerate() {
            for (place, name) in names.into_iter().enumerate() {
                let [a, b] = [0, 1].map(|input| {
                    let (clip, time) = moments[input][row];
                    reference::float(&cast.clips[clip], name, time.into())
                });
                let weight = f64::from(weights[row]);
                for actual in [scene.row(row)[place], direct[place]] {
                    assert!((f64::from(actual) - (a + b * weight) / (1.0 + weight)).abs() < 1e-5);
                }
            }
        }
    });
}

#[test]
#[ignore = "needs the corpus"]
fn the_rig_of_840_joints_plays_into_each_of_its_skins() {
    let asset = import_corpus(&["sharpgltf/InfiniteSkinnedTentacle.glb"]);
    let cast = Cast::new(asset.rig, asset.clips);
    assert!(cast.bones() >= 840);
    let moments = cast.moments(&mut Dice::new(1), 5);
    for simd in Simd::supported() {
        let (program, [slot]) = sampling(&cast);
        let mut scene = Scene::new(program, simd, moments.len());
        scene.hold(&cast, slot, &moments);
        let mut poses = sampled(&cast.set(), simd, &moments);
        let expected = Vec::from_iter(moments.iter().map(|&at| cast.matrices(&cast.pose_at(at))));
        // The rig is over 100 m long, so a millimetre is 1e-5 of its size.
        for (actual, expected) in scene.step(0.0).all().iter().zip(&expected) {
            assert!(furthest(actual, expected) < 1e-3, "{} m", furthest(actual, expected));
        }
        for (index, skin) in cast.rig.skins.iter().enumerate() {
            let actual = matrices(&rows(&mut poses, &Layout::skin(index).unpadded())[0]);
            let entries = skin.joints.iter().zip(&skin.inverse_binds).map(|(&bone, inverse)| {
                expected[0][bone as usize] * throng_asset::math::from_affine(inverse)
            });
            assert!(furthest(&actual, &Vec::from_iter(entries)) < 1e-3, "skin {index}");
        }
    }
}
