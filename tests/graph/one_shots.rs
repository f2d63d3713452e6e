//! Clips that play once over whatever is playing.

use crate::stage::{self, Solo, archive, assert_near, clip};
use crate::support::{open, person, smooth};
use throng::{ClipSet, Graph, Mask, Motion, OneShot, OneShotSlot, Program, Simd};
use throng_asset::math::rest_pose;
use throng_asset::motion::{Reference, make_additive};
use throng_formats::Additive;

/// Sums of it are exact.
const FRAME: f32 = 1.0 / 64.0;

fn tip() -> Mask {
    Mask::subtree(&archive().skeleton(), "tip", 0).unwrap()
}

fn program(below: &str, shots: &ClipSet) -> (Program, OneShotSlot) {
    let mut program = Program::builder(&archive().skeleton());
    program.graph(&Graph::play(Motion::clip(&clip(below))));
    let slot = program.one_shots(shots, &[tip()], "done");
    (program.build().unwrap(), slot)
}

/// A character at each level who plays a clip, and may play any as a one-shot.
fn over(below: &str) -> impl Iterator<Item = (Solo, OneShotSlot)> {
    let (program, slot) = program(below, &ClipSet::new(archive().clips()).unwrap());
    Simd::supported().map(move |simd| (Solo::new(&program, simd), slot))
}

fn play(solo: &mut Solo, slot: OneShotSlot, shot: OneShot) {
    solo.crowd.play_one_shot(solo.who, slot, shot).unwrap();
}

fn playing(solo: &Solo, slot: OneShotSlot) -> Option<&str> {
    solo.crowd.one_shot(solo.who, slot).unwrap().map(|clip| clip.name())
}

fn done(events: &[String]) -> usize {
    events.iter().filter(|name| *name == "done").count()
}

#[test]
fn a_shot_fades_in_from_its_start_and_out_towards_its_end_at_its_speed() {
    for speed in [1.0, 0.5, 2.0] {
        for (mut solo, slot) in over("idle") {
            play(&mut solo, slot, OneShot::new(&clip("jump")).fades(0.125, 0.25).speed(speed));
            let (length, mut heard) = (1.0 / speed, Vec::new());
            for frame in 1..=140 {
                let time = frame as f32 * FRAME;
                let events = solo.step(FRAME);
                let weight = smooth((time / 0.125).min((length - time) / 0.25));
                assert_near(
                    [solo.weight("jump"), solo.weight("idle")],
                    [weight, 1.0 - weight],
                    1e-3,
                );
                assert_near(solo.bones(), [4.0 * weight; 2], 1e-3);
                if weight > 0.1 {
                    assert_near([solo.time("jump")], [time * speed], 1e-3);
                }
                assert_eq!(done(&events), usize::from(time == length), "frame {frame}");
                assert_eq!(playing(&solo, slot), (time < length).then_some("jump"));
                heard.extend(events);
            }
            assert_eq!(heard, ["up", "top", "down", "done"]);
        }
    }
}

#[test]
fn a_shot_may_start_later_in_its_clip_but_not_outside_it() {
    let jump = clip("jump");
    for (mut solo, slot) in over("idle") {
        for time in [-0.1, 1.1, f32::NAN] {
            let refusal = solo.crowd.play_one_shot(solo.who, slot, OneShot::new(&jump).time(time));
            assert!(refusal.unwrap_err().to_string().contains("from 0 to 1"));
        }
        play(&mut solo, slot, OneShot::new(&jump).time(0.625).fades(0.125, 0.0));
        let mut heard = solo.steps(4, FRAME);
        assert_near([solo.weight("jump"), solo.time("jump")], [0.5, 0.6875], 1e-3);
        heard.extend(solo.steps(20, FRAME));
        assert_eq!(heard, ["down", "done"]);
    }
}

#[test]
fn a_loop_a_single_pose_and_a_shot_inside_one_frame_are_each_done_once() {
    let cases: [(_, _, &[&str]); 3] = [
        ("walk", 0.07, &["left", "right", "done"]),
        ("pose", 0.07, &["done"]),
        ("jump", 5.0, &["up", "top", "down", "done"]),
    ];
    for (name, seconds, expected) in cases {
        for (mut solo, slot) in over("idle") {
            for _ in 0..2 {
                play(&mut solo, slot, OneShot::new(&clip(name)));
                assert_eq!(solo.steps(40, seconds), expected);
                assert_eq!((solo.weight("idle"), playing(&solo, slot)), (1.0, None));
            }
        }
    }
}

#[test]
fn the_done_event_is_the_last_to_be_dropped() {
    let (program, slot) = program("idle", &ClipSet::new(archive().clips()).unwrap());
    let mut solo = Solo::of(stage::builder(&program, 1, Simd::best()).events_per_character(2));
    play(&mut solo, slot, OneShot::new(&clip("jump")));
    assert_eq!(solo.step(2.0), ["up", "done"]);
    assert_eq!(solo.crowd.dropped_events(), 2);
}

#[test]
fn the_done_event_is_not_crowded_out_by_events_that_were_caught_up() {
    let (program, slot) = program("walk", &ClipSet::new(archive().clips()).unwrap());
    let mut solo = Solo::of(
        stage::builder(&program, 1, Simd::best()).events_per_character(2).advance_interval(0),
    );
    solo.crowd.set_culled(solo.who, true).unwrap();
    solo.steps(30, 0.1);
    play(&mut solo, slot, OneShot::new(&clip("pose")));
    assert_eq!(done(&solo.steps(3, 0.1)), 1);
}

#[test]
fn a_masked_shot_leaves_the_other_bones_and_the_root_motion_alone() {
    for (mut solo, slot) in over("walk") {
        play(&mut solo, slot, OneShot::new(&clip("jump")).mask(&tip()));
        let mut heard = solo.steps(32, FRAME);
        assert_near(solo.bones(), [1.0, 4.0], 1e-3);
        heard.extend(solo.steps(34, FRAME));
        assert_near(solo.place(), [0.0, 1.4 * 66.0 * FRAME, 0.0], 1e-3);
        heard.sort();
        assert_eq!(heard, ["done", "down", "left", "right", "top", "up"]);
    }
}

#[test]
fn additive_shots_add_to_the_pose_and_leave_its_root_motion_alone() {
    let mut asset = stage::asset();
    let rest = rest_pose(&asset.rig.skeleton);
    for clip in &mut asset.clips {
        make_additive(&asset.rig, clip, Additive::Local, Reference::Pose(&rest));
    }
    let deltas = open(&asset);
    let (program, slot) = program("walk", &ClipSet::new(deltas.clips()).unwrap());
    let [jump, sit] = ["jump", "sit"].map(|name| deltas.clip(name).unwrap());
    for simd in Simd::supported() {
        let mut solo = Solo::new(&program, simd);
        play(&mut solo, slot, OneShot::new(&jump).fades(0.25, 0.25));
        solo.steps(8, FRAME);
        assert_near(solo.bones(), [1.0 + 0.5 * 4.0; 2], 1e-3);
        solo.steps(8, FRAME);
        play(&mut solo, slot, OneShot::new(&sit).fades(0.25, 0.25).mask(&tip()));
        solo.steps(8, FRAME);
        assert_near(solo.bones(), [1.0 + 0.5 * 4.0, 1.0 + 0.5 * 4.0 + 0.5 * 7.0], 1e-3);
        assert_eq!(done(&solo.steps(80, FRAME)), 1);
        assert_near(solo.bones(), [1.0; 2], 1e-4);
        assert_near(solo.place(), [0.0, 1.4 * 104.0 * FRAME, 0.0], 1e-3);
    }
}

#[test]
fn a_replaced_shot_gives_way_without_showing_the_pose_below_and_is_never_done() {
    for (mut solo, slot) in over("idle") {
        play(&mut solo, slot, OneShot::new(&clip("jump")).fades(0.125, 0.125));
        solo.steps(24, FRAME);
        play(&mut solo, slot, OneShot::new(&clip("twice")).fades(0.25, 0.25));
        assert_eq!(playing(&solo, slot), Some("twice"));
        for frame in 1..=100 {
            assert_eq!(done(&solo.step(FRAME)), 0);
            let weight = smooth(frame as f32 * FRAME / 0.25);
            let weights = ["idle", "jump", "twice"].map(|name| solo.weight(name));
            assert_near(weights, [0.0, 1.0 - weight, weight], 1e-3);
        }
        assert_eq!(done(&solo.steps(100, FRAME)), 1);
    }
}

#[test]
fn a_stopped_shot_fades_out_and_is_never_done() {
    for (mut solo, slot) in over("idle") {
        solo.crowd.stop_one_shot(solo.who, slot, 0.25).unwrap();
        assert!(solo.step(FRAME).is_empty());
        play(&mut solo, slot, OneShot::new(&clip("jump")));
        solo.steps(24, FRAME);
        solo.crowd.stop_one_shot(solo.who, slot, 0.25).unwrap();
        assert_eq!(playing(&solo, slot), None);
        for frame in 1..=100 {
            assert_eq!(done(&solo.step(FRAME)), 0);
            assert_near([solo.weight("idle")], [smooth(frame as f32 * FRAME / 0.25)], 1e-3);
        }
    }
}

#[test]
fn a_third_shot_starts_within_a_tenth_of_a_second_and_without_a_jump() {
    const SHORT: f32 = 0.002;
    for (mut solo, slot) in over("idle") {
        for name in ["jump", "twice"] {
            play(&mut solo, slot, OneShot::new(&clip(name)).fades(0.3, 0.1));
            solo.steps(if name == "jump" { 20 } else { 5 }, FRAME);
        }
        play(&mut solo, slot, OneShot::new(&clip("sit")).fades(0.3, 0.1));
        assert_eq!(playing(&solo, slot), Some("sit"));
        let weights = |solo: &Solo| ["idle", "jump", "twice", "sit"].map(|name| solo.weight(name));
        for frame in 1..=300 {
            let before = weights(&solo);
            assert_eq!(done(&solo.step(SHORT)), 0);
            // The curve's slope is at most 1.5, in a fade of 0.3 s that is hurried to end in 0.1 s.
            assert_near(weights(&solo), before, 1.5 * SHORT * (1.0 / 0.1 + 2.0 / 0.3));
            assert!(frame < 53 || solo.weight("sit") > 0.0);
        }
        assert_near(weights(&solo), [0.0, 0.0, 0.0, 1.0], 1e-4);
        assert_eq!(done(&solo.steps(200, FRAME)), 1);
    }
}

#[test]
fn a_shot_that_ends_while_its_replacement_or_its_stop_waits_is_not_done() {
    for stops in [false, true] {
        for (mut solo, slot) in over("idle") {
            play(&mut solo, slot, OneShot::new(&clip("twice")).fades(0.0, 0.1));
            solo.steps(4, FRAME);
            // It is over in 16 frames, long before the first has faded out.
            play(&mut solo, slot, OneShot::new(&clip("jump")).fades(1.0, 0.0).speed(4.0));
            solo.steps(14, FRAME);
            match stops {
                true => solo.crowd.stop_one_shot(solo.who, slot, 0.2).unwrap(),
                false => play(&mut solo, slot, OneShot::new(&clip("sit"))),
            }
            assert_eq!(done(&solo.steps(30, FRAME)), 0, "stopped: {stops}");
        }
    }
}

#[test]
fn a_cut_takes_effect_at_once_whatever_is_playing() {
    for earlier in 0..3 {
        for (mut solo, slot) in over("idle") {
            for name in &["jump", "twice"][..earlier] {
                play(&mut solo, slot, OneShot::new(&clip(name)));
                solo.steps(6, FRAME);
            }
            play(&mut solo, slot, OneShot::new(&clip("sit")).fades(0.0, 0.0));
            solo.step(0.0);
            assert_near(solo.bones(), [7.0; 2], 1e-4);
            solo.steps(63, FRAME);
            assert_near(solo.bones(), [7.0; 2], 1e-4);
            assert_eq!(solo.step(FRAME), ["done"]);
            assert_near(solo.bones(), [0.0; 2], 1e-4);

            play(&mut solo, slot, OneShot::new(&clip("sit")));
            solo.steps(20, FRAME);
            solo.crowd.stop_one_shot(solo.who, slot, 0.0).unwrap();
            solo.step(0.0);
            assert_near(solo.bones(), [0.0; 2], 1e-4);
        }
    }
}

/// Takes steps, in each of which the speed must be the blend of the clips' own.
#[track_caller]
fn assert_travels_by_weight(solo: &mut Solo, frames: usize) {
    for _ in 0..frames {
        solo.step(FRAME);
        let speeds = stage::SPECS.iter().map(|spec| spec.speed as f32 * solo.weight(spec.name));
        assert_near([solo.crowd.root_motion()[0][1] / FRAME], [speeds.sum()], 0.01);
    }
}

#[test]
fn a_whole_body_shot_takes_over_the_root_motion_by_its_weight() {
    for (mut solo, slot) in over("walk") {
        play(&mut solo, slot, OneShot::new(&clip("jump")));
        assert_travels_by_weight(&mut solo, 80);
    }
}

#[test]
fn the_root_motion_of_a_shot_that_is_stopped_or_replaced_fades_with_its_pose() {
    for stops in [true, false] {
        for (mut solo, slot) in over("idle") {
            play(&mut solo, slot, OneShot::new(&clip("jump")));
            solo.steps(20, FRAME);
            match stops {
                true => solo.crowd.stop_one_shot(solo.who, slot, 0.25).unwrap(),
                false => play(&mut solo, slot, OneShot::new(&clip("twice"))),
            }
            assert_travels_by_weight(&mut solo, 40);
        }
    }
}

#[test]
fn four_slots_each_report_their_own_end_and_a_fifth_is_refused() {
    let (set, names) = (ClipSet::new([clip("sit")]).unwrap(), ["a", "b", "c", "d", "e"]);
    let build = |count: usize| {
        let mut program = Program::builder(&archive().skeleton());
        program.rest();
        let slots =
            Vec::from_iter(names[..count].iter().map(|name| program.one_shots(&set, &[], name)));
        program.build().map(|program| (program, slots))
    };
    assert!(build(5).is_err());
    let (program, slots) = build(4).unwrap();
    let mut solo = Solo::new(&program, Simd::best());
    for (slot, speed) in slots.into_iter().zip([2.0, 4.0, 1.0, 3.0]) {
        play(&mut solo, slot, OneShot::new(&clip("sit")).speed(speed));
    }
    assert_eq!(solo.steps(80, FRAME), ["b", "d", "a", "c"]);
}

#[test]
fn a_shot_that_the_slot_cannot_play_is_refused_and_changes_nothing() {
    let (program, slot) = program("idle", &ClipSet::new([clip("jump")]).unwrap());
    let mut solo = Solo::new(&program, Simd::best());
    let (jump, walk, foreign) = (clip("jump"), clip("walk"), person().clip("wave").unwrap());
    let whole = Mask::subtree(&archive().skeleton(), "base", 0).unwrap();
    play(&mut solo, slot, OneShot::new(&jump));
    let speeds = [0.0, -1.0, f32::NAN, f32::INFINITY].map(|speed| OneShot::new(&jump).speed(speed));
    let others = [OneShot::new(&walk), OneShot::new(&foreign), OneShot::new(&jump).mask(&whole)];
    for shot in speeds.into_iter().chain(others) {
        assert!(solo.crowd.play_one_shot(solo.who, slot, shot).is_err(), "{shot:?}");
    }
    let missing = OneShotSlot::from_bits(1);
    assert!(solo.crowd.play_one_shot(solo.who, missing, OneShot::new(&jump)).is_err());
    assert!(solo.crowd.stop_one_shot(solo.who, missing, 0.1).is_err());
    assert!(solo.crowd.one_shot(solo.who, missing).is_err());
    assert_eq!(solo.steps(70, FRAME), ["up", "top", "down", "done"]);

    let mut crowded = Program::builder(&archive().skeleton());
    crowded.rest().one_shots(&ClipSet::new([jump]).unwrap(), &vec![whole; 16], "done");
    assert!(crowded.build().unwrap_err().to_string().contains("at most 15"));
}
