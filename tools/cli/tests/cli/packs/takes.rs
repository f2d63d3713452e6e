//! Which take an entry means, and takes that make no sound clip.

use super::{BUILD, build, built, names, studio, write_pack, write_source};
use crate::support::{Scratch, corpus};
use serde_json::json;
use throng_asset::math::{Quat, Transform, rest_pose};
use throng_asset::{Asset, Clip, Quiet};
use throng_files::export::export;
use throng_samples::humanoid;

/// A studio with `Walking.glb`, which has a still take of this name before its `mixamo.com`.
fn with_still_take(still: &str) -> Scratch {
    let (scratch, mut asset) = (studio(), humanoid::asset());
    asset.clips.retain(|clip| clip.info.name == "walk");
    asset.clips[0].info.name = "mixamo.com".to_owned();
    asset.clips.insert(0, Clip::new(still, 3.0, vec![rest_pose(&asset.rig.skeleton); 2]));
    export(asset, &Quiet).unwrap().write(&scratch.path("Walking.glb")).unwrap();
    scratch
}

#[test]
fn an_entry_gives_the_take_and_the_name_that_an_import_gives() {
    let scratch = with_still_take("Take 001");
    scratch.ok(&["import", "Walking.glb", "-o", "plain.throng"]);
    let plain = Asset::read(&scratch.path("plain.throng")).unwrap();
    assert_eq!(names(&plain), ["Walking"]);
    let takes = json!([null, "*", "Walking", "mixamo.com", 1, "Walking_2"]);
    for take in takes.as_array().unwrap() {
        build(
            &scratch,
            json!({"clips": [{"source": "Walking.glb", "take": take, "kind": "walk"}]}),
        );
        let asset = built(&scratch);
        assert_eq!(names(&asset), ["Walking"], "{take}");
        assert_eq!(asset.clips[0].info.duration, plain.clips[0].info.duration, "{take}");
    }
}

#[test]
fn a_named_pose_is_not_preferred_to_the_take_that_moves() {
    let scratch = with_still_take("T-Pose");
    build(&scratch, json!({"clips": [{"name": "walk", "source": "Walking.glb", "kind": "walk"}]}));
    assert!(built(&scratch).clips[0].root.is_some());
}

#[test]
fn a_still_take_can_be_asked_for_but_is_no_walk() {
    let scratch = with_still_take("Take 001");
    let pack = |kind| json!({"clips": [{"name": "a", "source": "Walking.glb", "take": "Take 001", "kind": kind}]});
    build(&scratch, pack("idle"));
    assert_eq!(built(&scratch).clips[0].info.duration, 3.0);
    write_pack(&scratch, pack("walk"));
    scratch.refuses(&BUILD, &["clip \"a\": no bone moves in it", "\"take\""]);
}

#[test]
fn a_clip_that_faces_away_is_named_unless_its_yaw_is_fixed() {
    let scratch = studio();
    let half_turn = Transform { rotation: Quat::yaw(std::f64::consts::PI), ..Transform::IDENTITY };
    write_source(&scratch, "back.glb", &["idle"], |clip| {
        clip.poses.iter_mut().for_each(|pose| pose[0] = half_turn.then(pose[0]));
    });
    for fix in [false, true] {
        let run = build(&scratch, json!({"clips": [{"source": "back.glb", "fixYaw": fix}]}));
        assert_eq!(run.stderr.contains("clip \"idle\" faces 1"), !fix, "{}", run.stderr);
    }
}

#[test]
fn the_takes_of_one_file_share_its_limit_on_work() {
    let (scratch, mut asset) = (studio(), humanoid::asset());
    let poses = vec![rest_pose(&asset.rig.skeleton); 2];
    let take = |index| Clip::new(&format!("take{index}"), 1000.0, poses.clone());
    asset.clips = (0..30).map(take).collect();
    export(asset, &Quiet).unwrap().write(&scratch.path("long.glb")).unwrap();
    write_pack(&scratch, json!({"clips": [{"source": "long.glb", "take": "*"}]}));
    scratch.refuses(&BUILD, &["long.glb", "the limit for a file of its size"]);
}

#[test]
#[ignore = "needs the corpus"]
fn stock_gaits_pass_on_their_own_rigs() {
    for (file, walks, runs) in [
        (
            "quaternius-ual/AnimationLibrary_Godot_Standard.gltf",
            "Walk_*",
            &["Jog_*", "Sprint_*"][..],
        ),
        ("kaykit/Knight.glb", "Walking_*", &["Running_*"]),
    ] {
        let (scratch, file) = (Scratch::new(), corpus(file));
        let entry = |take: &str, kind: &str| json!({"source": file, "take": take, "kind": kind});
        let mut clips = vec![entry(walks, "walk")];
        clips.extend(runs.iter().map(|take| entry(take, "run")));
        build(&scratch, json!({"skeleton": file, "clips": clips}));
        assert!(built(&scratch).clips.len() >= 4);
    }
}
