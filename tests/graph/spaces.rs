//! Blend spaces and marker sync.

use crate::stage::{Solo, assert_near, clip, program};
use throng::{Graph, Motion};

/// The walk starts a seventh of one of its two segments before its left foot lands.
const LEFT_MARKER: f32 = 1.0 / 14.0;

fn gaits(names: &[&str]) -> Graph {
    Graph::play(Motion::gaits("speed", &Vec::from_iter(names.iter().map(|name| clip(name)))))
}

fn line(clips: &[(&str, f32)]) -> Graph {
    let clips = Vec::from_iter(clips.iter().map(|&(name, place)| (clip(name), place)));
    Graph::play(Motion::blend_1d("x", clips.iter().map(|(clip, place)| (clip, *place))))
}

fn plane(clips: &[(&str, [f32; 2])]) -> Graph {
    let clips = Vec::from_iter(clips.iter().map(|&(name, place)| (clip(name), place)));
    Graph::play(Motion::blend_2d(["x", "y"], clips.iter().map(|(clip, place)| (clip, *place))))
}

#[test]
fn a_line_blends_its_two_nearest_clips_and_holds_beyond_its_ends() {
    let cases = [
        (-5.0, [1.0, 0.0, 0.0]),
        (-0.5, [0.5, 0.5, 0.0]),
        (f32::NAN, [0.0, 1.0, 0.0]),
        (3.0, [0.0, 0.25, 0.75]),
        (f32::INFINITY, [0.0, 0.0, 1.0]),
    ];
    for mut solo in Solo::each(&line(&[("run", 4.0), ("sit", -1.0), ("walk", 0.0)])) {
        for (x, weights) in cases {
            solo.set("x", x).step(0.01);
            assert_near(["sit", "walk", "run"].map(|clip| solo.weight(clip)), weights, 1e-5);
        }
    }
}

#[test]
fn a_plane_gives_weights_whose_mean_is_the_nearest_point_inside() {
    let points = [
        ("walk", [-1.0, -1.0]),
        ("run", [1.0, -1.0]),
        ("arc", [1.0, 1.0]),
        ("sit", [-1.0, 1.0]),
        ("idle", [0.2, 0.0]),
    ];
    for mut solo in Solo::each(&plane(&points)) {
        for (x, y) in (0..169).map(|at| ((at % 13 - 6) as f32 / 4.0, (at / 13 - 6) as f32 / 4.0)) {
            solo.set("x", x).set("y", y).step(0.01);
            let weights = points.map(|(clip, _)| solo.weight(clip));
            let mean = |axis: usize| (0..5).map(|at| weights[at] * points[at].1[axis]).sum();
            let wanted = [x.clamp(-1.0, 1.0), y.clamp(-1.0, 1.0), 1.0];
            assert_near([mean(0), mean(1), weights.iter().sum()], wanted, 1e-4);
            assert!(weights.iter().filter(|&&weight| weight != 0.0).count() <= 3);
        }
    }
}

#[test]
fn a_plane_of_one_point_or_of_points_in_line_still_blends() {
    for mut solo in
        Solo::each(&plane(&[("run", [0.0, 2.0]), ("sit", [0.0, -1.0]), ("walk", [0.0, 0.0])]))
    {
        solo.set("x", 3.0).set("y", 0.5).step(0.01);
        assert_near([solo.weight("walk"), solo.weight("run")], [0.75, 0.25], 1e-5);
    }
    for mut solo in Solo::each(&plane(&[("run", [1.0, 2.0])])) {
        solo.step(0.01);
        assert_eq!(solo.weight("run"), 1.0);
    }
}

#[test]
fn synced_gaits_reach_each_marker_together() {
    // From the left foot's marker: 0.4 s and 0.7 s of the walk, 0.3 s and 0.4 s of the run.
    let lengths = [0.75 * 0.4 + 0.25 * 0.3, 0.75 * 0.7 + 0.25 * 0.4];
    for mut solo in Solo::each(&line(&[("walk", 0.0), ("run", 1.0)]).parameter("x", 0.25)) {
        solo.crowd.set_phase(solo.who, LEFT_MARKER).unwrap();
        for count in [1, 5, 1, 30] {
            for (length, times) in lengths.into_iter().zip([[0.5, 0.2], [0.1, 0.6]]) {
                solo.steps(count, length / count as f32);
                assert_near([solo.time("walk"), solo.time("run")], times, 1e-3);
            }
        }
    }
}

#[test]
fn a_long_step_of_a_synced_blend_is_split_at_each_marker() {
    let graph = line(&[("walk", 0.0), ("run", 1.0)]).parameter("x", 0.6);
    for sign in [1.0, -1.0] {
        for (mut long, mut short) in Solo::each(&graph).zip(Solo::each(&graph)) {
            assert_eq!(long.step(sign * 3.3), short.steps(330, sign * 0.01));
            let seen = |solo: &Solo| [solo.time("walk"), solo.time("run"), solo.place()[1]];
            assert_near(seen(&long), seen(&short), 1e-3);
        }
    }
}

#[test]
fn a_clip_of_two_cycles_keeps_in_step_with_one_of_one() {
    for mut solo in Solo::each(&line(&[("walk", 0.0), ("twice", 1.0)]).parameter("x", 0.4)) {
        solo.crowd.set_phase(solo.who, LEFT_MARKER / 2.0).unwrap();
        let cycle = 0.6 * 1.1 + 0.4;
        assert_eq!(solo.step(cycle + 0.044), ["left", "right", "left"]);
        assert_near([solo.time("walk"), solo.time("twice")], [0.14, 0.05], 1e-3);
    }
}

#[test]
fn clips_without_common_markers_share_their_whole_cycle() {
    for mut solo in Solo::each(&line(&[("run", 0.0), ("sit", 1.0)]).parameter("x", 0.5)) {
        solo.step(0.85 * 1.5);
        assert_near([solo.time("run"), solo.time("sit")], [0.35, 0.5], 1e-3);
    }
}

#[test]
fn an_idle_among_gaits_keeps_its_own_time() {
    for mut solo in Solo::each(&line(&[("idle", 0.0), ("walk", 1.0)]).parameter("x", 0.5)) {
        solo.steps(10, 0.35);
        assert_near([solo.time("idle"), solo.time("walk")], [0.5, 0.2], 1e-3);
    }
}

#[test]
fn gaits_are_weighted_by_stride_not_by_speed() {
    for mut solo in Solo::each(&gaits(&["run", "walk"])) {
        solo.set("speed", 2.7).step(0.01);
        assert_near([solo.weight("run")], [0.611], 1e-3);
    }
}

#[test]
fn gaits_travel_at_the_speed_asked_for_at_any_size() {
    for names in [&["walk", "run"][..], &["run", "idle", "walk", "twice"], &["walk"]] {
        for (speed, size) in
            [(0.1, 1.0), (0.45, 1.0), (1.0, 1.0), (2.7, 1.0), (6.0, 1.0), (2.7, 1.5)]
        {
            for mut solo in Solo::each(&gaits(names)) {
                solo.crowd.set_size(solo.who, size).unwrap();
                solo.set("speed", speed).steps(20, 10.0);
                assert_near([solo.place()[1] / 200.0 / speed], [1.0], 5e-3);
            }
        }
    }
}

#[test]
fn under_the_slowest_gait_the_idle_shortens_the_steps() {
    for mut solo in Solo::each(&gaits(&["idle", "walk", "run"])) {
        solo.set("speed", 0.42).step(0.5);
        assert_near(
            [solo.weight("walk"), solo.weight("idle"), solo.time("walk")],
            [0.5, 0.5, 0.3],
            1e-3,
        );
    }
}

#[test]
fn mistakes_in_a_blend_are_named() {
    let cases = [
        (line(&[]), "blends 0 clips"),
        (line(&[("walk", 0.0), ("run", -0.0)]), "have the same place"),
        (plane(&[("walk", [f32::NAN, 0.0])]), "give a finite place"),
        (gaits(&["walk", "sit"]), "\"sit\" has no measured ground speed"),
        (gaits(&["idle"]), "all idles"),
    ];
    for (graph, words) in cases {
        let message = program(&graph).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
