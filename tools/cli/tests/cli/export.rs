//! `export`, judged by the Khronos validator and by importing its files again.

use crate::support::{Scratch, corpus};
use serde_json::{Value, json};
use std::process::Command;
use throng_asset::Asset;
use throng_asset::math::{Vec3, model_pose};
use throng_asset::motion::root_at;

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

fn first_clip(scratch: &Scratch, file: &str, flags: &[&str]) -> Asset {
    scratch.ok(&[&["import", file, "-o", "back.throng"], flags].concat());
    Asset::read(&scratch.path("back.throng")).unwrap()
}

/// Where a bone is in the first clip, its root track included.
fn position(asset: &Asset, bone: &str, time: f64) -> Vec3 {
    let index = asset.rig.skeleton.bones.iter().position(|own| own.name == bone).unwrap();
    let place = model_pose(&asset.rig.skeleton, &asset.clips[0].sample(time))[index].position();
    root_at(&asset.clips[0], time).carry(place)
}

#[test]
#[ignore = "needs the corpus"]
fn a_bvh_file_imports_again_within_a_millimetre() {
    let scratch = Scratch::new();
    for file in [
        "ozz-pab/jog.fbx",
        "kenney/walk.fbx",
        "cmu-max/131_01.bvh",
        "cmu-misc/05_20-daz.bvh",
        "kaykit/Knight.glb",
        "khronos-ozz/cesium_man.gltf",
        "mesh2motion/spider-animations.glb",
        "robot-expressive/RobotExpressive.glb",
        "ufbx/maya_anim_no_inherit_scale_7700_ascii.fbx",
    ] {
        let before = first_clip(&scratch, &corpus(file), &[]);
        let clip = &before.clips[0];
        scratch.ok(&["export", "back.throng", "--clip", &clip.info.name, "-o", "out.bvh"]);
        let after = first_clip(&scratch, "out.bvh", &["--unit", "cm"]);
        assert!((after.clips[0].info.duration - clip.info.duration).abs() < 1e-5, "{file}");
        for time in (0..clip.poses.len())
            .step_by(1 + clip.poses.len() / 20)
            .map(|frame| clip.frame_time(frame))
        {
            for bone in before.rig.skeleton.bones.iter().map(|bone| &bone.name) {
                let apart = (position(&before, bone, time) - position(&after, bone, time)).mag();
                assert!(apart < 1e-3, "{file}: {bone} is {apart} m off at {time} s");
            }
        }
    }
}

fn with_person() -> Scratch {
    let scratch = Scratch::new();
    throng_samples::humanoid::asset().write(&scratch.path("person.throng")).unwrap();
    scratch
}

#[test]
fn in_place_leaves_out_travel_whether_it_is_a_root_track_or_in_the_poses() {
    let scratch = with_person();
    let travel = |archive: &str, flags: &[&str], output: &str| {
        scratch.ok(&[&["export", archive, "-o", output], flags].concat());
        let back = first_clip(&scratch, output, &[]);
        let end = f64::from(back.clips[0].info.duration);
        assert!(
            (position(&back, "leftFoot", end / 2.0) - position(&back, "leftFoot", 0.0)).mag()
                > 0.01
        );
        (position(&back, "hips", end) - position(&back, "hips", 0.0)).mag()
    };
    assert!(travel("person.throng", &["--clip", "walk", "--in-place"], "still.glb") < 1e-3);
    assert!(travel("person.throng", &["--clip", "walk"], "going.bvh") > 1.4);
    assert!(travel("back.throng", &["--in-place"], "still.bvh") < 1e-3);
    // Sitting down moves the hips but not the feet, which is no travel.
    scratch.ok(&["export", "person.throng", "--clip", "sit_down", "--in-place", "-o", "sit.bvh"]);
    assert!(position(&first_clip(&scratch, "sit.bvh", &[]), "hips", 1.2).z < -0.35);
}

#[test]
fn in_place_takes_out_a_turn_but_not_the_slight_one_that_a_gesture_ends_with() {
    use throng_asset::math::{Quat, turn_pose};
    let scratch = Scratch::new();
    for (degrees, stays) in [(15.0_f64, true), (90.0, false), (370.0, false)] {
        let mut asset = throng_samples::humanoid::asset();
        asset.clips.retain(|clip| clip.info.name == "wave");
        let clip = &mut asset.clips[0];
        let step = degrees.to_radians() / (clip.poses.len() - 1) as f64;
        for (frame, pose) in clip.poses.iter_mut().enumerate() {
            *pose = turn_pose(&asset.rig.skeleton, pose, Quat::yaw(step * frame as f64));
        }
        asset.write(&scratch.path("wave.throng")).unwrap();
        scratch.ok(&["export", "wave.throng", "--in-place", "-o", "wave.glb"]);
        let back = first_clip(&scratch, "wave.glb", &[]);
        let moved = position(&back, "leftFoot", 4.0) - position(&back, "leftFoot", 0.0);
        assert_eq!(moved.mag() > 0.01, stays, "{degrees}°: {moved:?}");
    }
}

#[test]
fn a_rate_puts_frames_on_its_grid_and_keeps_a_loop_closed() {
    let scratch = with_person();
    // The walk loops in 1.07 s, and sitting down takes 1.2 s.
    for (clip, frames) in [("walk", 27), ("sit_down", 30)] {
        scratch.ok(&[
            "export",
            "person.throng",
            "--clip",
            clip,
            "--rate",
            "24",
            "--in-place",
            "-o",
            "out.bvh",
        ]);
        let text = String::from_utf8(scratch.read("out.bvh")).unwrap();
        assert!(text.contains(&format!("Frames: {frames}\nFrame Time: 0.04166666")), "{clip}");
        let back = first_clip(&scratch, "out.bvh", &[]);
        let mut own = Asset::read(&scratch.path("person.throng")).unwrap();
        own.clips.retain(|other| other.info.name == clip);
        own.clips[0].root = None;
        let (last, end) = (f64::from(frames - 1) / 24.0, f64::from(own.clips[0].info.duration));
        let middle = if clip == "walk" { [last / 2.0, end / 2.0] } else { [0.5; 2] };
        for [theirs, ours] in [middle, [last, end]] {
            let apart =
                (position(&back, "leftHand", theirs) - position(&own, "leftHand", ours)).mag();
            assert!(apart < 1e-3, "{clip} is {apart} m off at {ours} s");
        }
    }
    scratch.ok(&["export", "person.throng", "--clip", "wave", "--rate", "5", "-o", "out.glb"]);
    let bytes = String::from_utf8_lossy(&scratch.read("out.glb")).into_owned();
    assert!(bytes.contains(r#""count":21,"type":"SCALAR""#));
}

#[test]
fn bvh_takes_one_clip_and_no_character() {
    let scratch = with_person();
    scratch.refuses(&["export", "person.throng", "-o", "out.bvh"], &["--clip", "\"walk\""]);
    scratch.ok(&["export", "person.throng", "-o", "person.glb"]);
    scratch.refuses(
        &["export", "person.throng", "--into", "person.glb", "-o", "out.bvh"],
        &["no mesh"],
    );
    assert!(!scratch.path("out.bvh").exists());
}
