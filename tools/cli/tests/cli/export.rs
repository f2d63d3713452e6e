//! `export`, judged by the Khronos validator and by importing its files again.

use crate::support::{Scratch, corpus};
use serde_json::{Value, json};
use std::process::Command;
use throng_asset::Asset;
use throng_asset::math::model_pose;

/// The validator's errors for one file.
pub fn errors(scratch: &Scratch, file: &str) -> Value {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/validate-gltf.js");
    let run = scratch.run_command(Command::new("node").args([script, file]));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}

/// Every clip of `in.throng` must come back from `out.glb` within 1 mm.
fn assert_comes_back(scratch: &Scratch, file: &str) {
    scratch.ok(&["import", "out.glb", "-o", "back.throng"]);
    let [before, after] =
        ["in.throng", "back.throng"].map(|name| Asset::read(&scratch.path(name)).unwrap());
    let names = |asset: &Asset| {
        asset.rig.skeleton.bones.iter().map(|bone| bone.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(&before), names(&after), "{file}");
    for clip in &before.clips {
        let copy = after.clips.iter().find(|copy| copy.info.name == clip.info.name).unwrap();
        assert_eq!(copy.info.duration, clip.info.duration);
        for (frame, pose) in clip.poses.iter().enumerate() {
            let copied = model_pose(&after.rig.skeleton, &copy.sample(clip.frame_time(frame)));
            for (own, copied) in model_pose(&before.rig.skeleton, pose).iter().zip(copied) {
                let apart = (own.position() - copied.position()).mag();
                assert!(
                    apart < 1e-3,
                    "{file}: {} is {apart} m off in frame {frame}",
                    clip.info.name
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus and npm"]
fn exports_are_valid_and_import_again() {
    let scratch = Scratch::new();
    for file in [
        "ozz-pab/skeleton.fbx",
        "ozz-pab/jog.fbx",
        "kenney/walk.fbx",
        "cmu-walk/02_01.bvh",
        "kaykit/Knight.glb",
        "khronos-ozz/interpolation_test.gltf",
        "robot-expressive/RobotExpressive.glb",
        "sharpgltf/InfiniteSkinnedTentacle.glb",
    ] {
        scratch.ok(&["import", &corpus(file), "-o", "in.throng"]);
        scratch.ok(&["export", "in.throng", "-o", "out.glb"]);
        assert_eq!(errors(&scratch, "out.glb"), json!([]), "{file}");
        assert_comes_back(&scratch, file);
    }
}

#[test]
#[ignore = "needs the corpus and npm"]
fn characters_with_added_clips_are_valid_and_import_again() {
    let scratch = Scratch::new();
    for (character, clips) in [
        ("mesh2motion/human-female.glb", "mesh2motion/human-addon-animations.glb"),
        ("khronos-ozz/cesium_man.gltf", "khronos-ozz/cesium_man.gltf"),
        ("khronos-ozz/rigged_simple.gltf", "khronos-ozz/rigged_simple.gltf"),
        ("robot-expressive/RobotExpressive.glb", "robot-expressive/RobotExpressive.glb"),
        ("derived-gltfpack/Fox-meshopt.glb", "khronos-bevy/Fox.glb"),
        (
            "gltf-asset-generator/Animation_Skin/Animation_Skin_01.gltf",
            "gltf-asset-generator/Animation_Skin/Animation_Skin_01.gltf",
        ),
    ] {
        scratch.ok(&["import", &corpus(character), &corpus(clips), "-o", "in.throng"]);
        scratch.ok(&["export", "in.throng", "--into", &corpus(character), "-o", "out.glb"]);
        // The mesh of cesium_man has errors of its own.
        let own = errors(&scratch, &corpus(character));
        let own = own.as_array().unwrap().iter().filter(|error| error["code"] != "IO_ERROR");
        assert!(errors(&scratch, "out.glb") == own.cloned().collect::<Value>(), "{character}");
        assert_comes_back(&scratch, character);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn clips_are_chosen_by_name_and_no_input_is_replaced() {
    let scratch = Scratch::new();
    scratch.ok(&["import", &corpus("khronos-bevy/Fox.glb"), "-o", "fox.throng"]);
    scratch.ok(&["export", "fox.throng", "--clip", "Run", "-o", "run.glb"]);
    scratch.ok(&["import", "run.glb", "-o", "run.throng"]);
    let clips = scratch.json(&["inspect", "run.throng", "--json"])["clips"].take();
    assert_eq!((&clips[0]["name"], &clips[1]), (&json!("Run"), &Value::Null));
    scratch.refuses(&["export", "fox.throng", "--clip", "Wakl", "-o", "a.glb"], &["\"Walk\""]);
    scratch.refuses(&["export", "fox.throng", "--into", "run.glb", "-o", "run.glb"], &["--force"]);
    for output in ["a.fbx", "a.vrm"] {
        scratch.refuses(&["export", "fox.throng", "-o", output], &[".glb"]);
    }
}
