use super::{build, built, gait, names, studio, with, write_source};
use serde_json::json;
use throng_asset::{Asset, motion};
use throng_formats::{Additive, ClipKind};

#[test]
fn gaits_loop_with_a_root_track_and_markers_and_other_clips_stay_as_authored() {
    let scratch = studio();
    build(
        &scratch,
        json!({"clips": [gait("walk"), {"name": "plain", "source": "clips/walk.glb"}]}),
    );
    let Asset { rig, clips } = built(&scratch);
    let [walk, plain] = [&clips[0], &clips[1]];
    assert_eq!(
        (walk.info.kind, walk.info.looping, walk.info.markers.len()),
        (ClipKind::Walk, true, 2)
    );
    assert!(walk.root.is_some() && walk.stance.is_some());
    assert_eq!(walk.info.probe, motion::probe(&rig, walk));
    assert!(!plain.info.looping && plain.root.is_none());
}

#[test]
fn a_clip_in_place_has_the_bits_of_its_plain_import() {
    let scratch = studio();
    build(&scratch, json!({"clips": [gait("idle")]}));
    scratch.ok(&["import", "hero.glb", "clips/idle.glb", "-o", "plain.throng"]);
    let [packed, plain] = ["out.throng", "plain.throng"]
        .map(|file| Asset::open_archive(&scratch.path(file)).unwrap());
    assert!(packed.words(0) == plain.words(0));
}

#[test]
fn named_sources_give_defaults_and_wildcards_yield_to_entries_before_or_by_name() {
    let scratch = studio();
    write_source(
        &scratch,
        "library.glb",
        &["idle", "walk", "walk_slow", "step_left", "wave"],
        |_| (),
    );
    let sources =
        json!({"lib": {"path": "library.glb", "loop": true}, "folder": "${THRONG_UNSET:-clips}"});
    let clips = json!([
        {"source": "lib", "take": "walk*", "kind": "walk"},
        {"source": "lib", "take": "*", "except": ["step_*"]},
        {"name": "wave", "source": "lib", "loop": false},
        {"name": "old_{file}", "source": "folder", "file": "r*.GLB"},
    ]);
    build(&scratch, json!({"sources": sources, "clips": clips}));
    let asset = built(&scratch);
    assert_eq!(names(&asset), ["walk", "walk_slow", "idle", "wave", "old_run"]);
    let loops: Vec<_> = asset.clips.iter().map(|clip| clip.info.looping).collect();
    assert_eq!(loops, [true, true, true, false, false]);
    assert_eq!(asset.clips[1].info.kind, ClipKind::Walk);
}

#[test]
fn a_mirrored_copy_steps_the_other_way_with_its_events_renamed() {
    let scratch = studio();
    write_source(&scratch, "side.glb", &["step_left"], |_| ());
    let events = json!([{"name": "left_hand", "time": 0.5}, {"name": "start", "time": 0}]);
    let entry = json!({"source": "side.glb", "kind": "walk", "mirroredCopy": "step_right", "events": events});
    build(&scratch, json!({"clips": [entry]}));
    let clips = built(&scratch).clips;
    let [left, right] = [0, 1].map(|at| clips[at].info.probe.unwrap().ground_velocity.unwrap()[0]);
    assert!(left > 0.1 && (left + right).abs() < 0.01, "{left}, {right}");
    let events: Vec<_> = clips[1].info.events.iter().map(|event| event.name.as_str()).collect();
    assert_eq!(events, ["start", "right_hand"]);
}

#[test]
fn a_trimmed_loop_warns_of_its_seam_until_it_is_closed() {
    let scratch = studio();
    let part = with(gait("walk"), json!({"trim": [0.05, null]}));
    assert!(build(&scratch, json!({"clips": [part]})).stderr.contains("at the loop's seam"));
    assert_eq!(
        build(&scratch, json!({"clips": [with(part, json!({"closeSeam": 0.3}))]})).stderr,
        ""
    );
    assert!(
        scratch.json(&["probe", "out.throng", "--json"])["clips"][0]["seam"].as_f64() < Some(1e-3)
    );
}

#[test]
fn an_additive_against_its_own_frame_is_nothing_there() {
    let scratch = studio();
    let additive = json!({"space": "rootSpace", "time": 0});
    build(&scratch, json!({"clips": [{"source": "clips/run.glb", "additive": additive}]}));
    let clip = built(&scratch).clips.remove(0);
    assert_eq!((clip.info.additive, clip.info.probe), (Some(Additive::RootSpace), None));
    let turn = |frame: usize| {
        clip.poses[frame].iter().map(|local| local.rotation.xyz.mag()).fold(0.0, f64::max)
    };
    assert!(turn(0) < 1e-4 && turn(clip.poses.len() / 2) > 0.1);
}
