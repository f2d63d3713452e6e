//! Real files. Their poses are compared with other readers' by the `poses` check of CI.

use crate::support::*;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use throng_asset::math::{Mat4, Transform, Vec3, model_pose, rest_pose};
use throng_asset::{Asset, Quiet};
use throng_files::import::{ImportOptions, SourceFile, import};
use throng_formats::frames::{Channel, Keys};

pub fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(file)
}

pub fn load(files: &[&str]) -> Asset {
    import(
        &files.iter().map(|file| path(file)).collect::<Vec<_>>(),
        &ImportOptions::default(),
        &Quiet,
    )
    .unwrap()
    .into_frames()
}

/// Both clips put every bone, whose names may differ in their spaces, within `limit` metres.
#[track_caller]
fn assert_same_motion((first, a): (&Asset, usize), (second, b): (&Asset, usize), limit: f64) {
    let plain = |asset| {
        bone_names(asset)
            .iter()
            .map(|name| name.replace(' ', "").to_lowercase())
            .collect::<Vec<_>>()
    };
    let (names, others) = (plain(first), plain(second));
    for frame in 0..first.clips[a].poses.len() {
        let time = first.clips[a].frame_time(frame);
        let (own, other) = (pose(first, a, time), pose(second, b, time));
        for (name, own) in names.iter().zip(own) {
            let other = other[others.iter().position(|other| other == name).unwrap()];
            let apart = (own.position() - other.position()).mag();
            assert!(apart <= limit, "{name} is {apart} m off at {time} s");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn stored_clips_agree_with_other_readers() {
    for line in std::fs::read_to_string(path("reference-poses.jsonl")).unwrap().lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        let (file, unit) = (entry["file"].as_str().unwrap(), entry["unit"].as_f64());
        let asset =
            import(&[path(file)], &ImportOptions { unit, ..ImportOptions::default() }, &Quiet)
                .unwrap()
                .into_frames();
        let asset = Asset::decode(&archive(&asset)).unwrap();
        for expected in entry["poses"].as_array().unwrap() {
            let clip = clip_names(&asset).iter().position(|&name| expected["clip"] == name);
            let clip = clip.unwrap_or(expected["clip_index"].as_u64().unwrap() as usize);
            let time = expected["time"].as_f64().unwrap();
            for (bone, position) in expected["positions"].as_object().unwrap() {
                let position = Vec3::from([0, 1, 2].map(|axis| position[axis].as_f64().unwrap()));
                let apart = (placed(&asset, clip, time, bone).position() - position).mag();
                assert!(
                    apart < 1e-3 * position.mag().max(1.0),
                    "{file}: {bone} is {apart} m off at {time} s"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_clip_file_plays_on_its_character_as_it_does_alone() {
    for (character, clips) in [
        ("ozz-pab/skeleton.fbx", "ozz-pab/walk.fbx"),
        ("kenney/characterMedium.fbx", "kenney/walk.fbx"),
        ("cmu-walk/02_01.bvh", "cmu-handshake/18_01.bvh"),
    ] {
        let (bound, alone) = (load(&[character, clips]), load(&[clips]));
        // Kenney's end bones have no tracks, and differ by 0.7 mm between the two files.
        let limit = if clips.starts_with("kenney") { 1e-3 } else { 1e-5 };
        assert_same_motion((&alone, alone.clips.len() - 1), (&bound, bound.clips.len() - 1), limit);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn encodings_of_one_scene_give_the_same_motion() {
    let sausage = |kind: &str| load(&[&format!("ufbx/maya_game_sausage_{kind}_combined.fbx")]);
    let binary = sausage("7500_binary");
    for other in [sausage("7500_ascii"), sausage("6100_ascii")] {
        (0..3).for_each(|clip| assert_same_motion((&binary, clip), (&other, clip), 1e-5));
    }
    // The fox is 100 m long, and gltfpack keeps 12 bits of each rotation.
    let [plain, packed] =
        ["quantized", "meshopt"].map(|kind| load(&[&format!("derived-gltfpack/Fox-{kind}.glb")]));
    (0..3).for_each(|clip| assert_same_motion((&plain, clip), (&packed, clip), 0.15));
}

#[test]
#[ignore = "needs the corpus"]
fn a_character_that_rests_in_its_bind_pose_has_an_identity_palette() {
    for file in ["rocketbox/Male_Adult_17.fbx", "kaykit/Knight.glb"] {
        let rig = load(&[file]).rig;
        for entry in palette(&rig.skeleton, &rig.skins[0], &rest_pose(&rig.skeleton)) {
            assert!(difference(entry, Mat4::identity()) < 2e-3, "{file}: {entry:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn further_bodies_skin_as_their_own_files_do() {
    let skeleton = load(&["mesh2motion/human-addon-animations.glb"]).rig.skeleton;
    for file in ["mesh2motion/human-female.glb", "mesh2motion/human-bunny.glb"] {
        let (source, warnings) = (
            SourceFile::read(&path(file), &ImportOptions::default(), &Quiet).unwrap(),
            Mutex::new(Vec::new()),
        );
        let (body, own) =
            (source.body("other", &skeleton, &warnings).unwrap(), source.rig().unwrap());
        assert_eq!(*warnings.lock().unwrap(), [""; 0]);
        let rest: Vec<Transform> = body.rest.iter().map(|&local| local.into()).collect();
        let expected = palette(&own.skeleton, &own.skins[0], &rest_pose(&own.skeleton));
        let found = palette(&skeleton, &body.skins[0], &rest);
        assert!(
            found.len() == 66 && found.iter().zip(expected).all(|(&a, b)| difference(a, b) < 1e-5)
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_gait_pays_only_for_the_tracks_that_move() {
    let archive = archive(&load(&[
        "ozz-pab/skeleton.fbx",
        "ozz-pab/walk.fbx",
        "ozz-pab/jog.fbx",
        "ozz-pab/run.fbx",
    ]));
    for clip in 0..3 {
        let mut moving = archive.frames(clip).unwrap().tracks;
        moving.retain(|track| track.keys != Keys::Held && track.channel != Channel::Stance);
        let turns = moving.iter().filter(|track| track.keys == Keys::Short).count();
        // Beside the hips, a Biped's spine and thighs slide as its pelvis turns.
        assert!(turns <= 23 && moving.len() <= turns + 4, "{moving:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn joints_under_uneven_scales_are_where_ufbx_puts_them_within_the_stated_error() {
    for file in [
        "ufbx/motionbuilder_sausage_rrss_7700_ascii.fbx",
        "ufbx/maya_game_sausage_7500_binary_combined.fbx",
        "ufbx/maya_anim_no_inherit_scale_7700_ascii.fbx",
        "ufbx/max2009_cube_anim_5800_ascii.fbx",
    ] {
        let imported = import(&[path(file)], &ImportOptions::default(), &Quiet).unwrap();
        let encoded = imported.encode(&Quiet);
        let bytes = throng_asset::archive_bytes(imported.rig(), &encoded).unwrap();
        let asset =
            Asset::decode(&Asset::open_archive_bytes(&bytes, &path(file)).unwrap()).unwrap();
        let target_axes = ufbx::CoordinateAxes::right_handed_y_up();
        let options = ufbx::LoadOpts { target_axes, target_unit_meters: 1.0, ..Default::default() };
        let scene = ufbx::load_memory(&std::fs::read(path(file)).unwrap(), options).unwrap();
        for (index, stack) in scene.anim_stacks.iter().enumerate() {
            let (clip, stated) = (&asset.clips[index], f64::from(encoded[index].entry.error));
            assert!(stated <= 2e-4, "{file} states {stated} m");
            for time in (0..clip.poses.len()).map(|frame| clip.frame_time(frame)) {
                let at = stack.time_begin + time;
                let posed =
                    ufbx::evaluate_scene(&scene, &stack.anim, at, Default::default()).unwrap();
                for name in bone_names(&asset) {
                    let model = posed.find_node(name).unwrap().node_to_world;
                    let expected = Vec3::new(model.m03, model.m13, model.m23);
                    let apart = (placed(&asset, index, time, name).position() - expected).mag();
                    assert!(apart <= stated + 1e-6, "{file}: {name} is {apart} m off at {time} s");
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn makehumans_captures_are_person_sized_at_rest_and_in_motion() {
    for file in ["makehuman/benchmark.bvh", "makehuman/zombieWalk1.bvh"] {
        let asset = load(&[file]);
        let leg = ["leftUpperLeg", "leftLowerLeg", "leftFoot"];
        let leg = leg.map(|role| asset.rig.humanoid.bone(role).unwrap());
        for locals in [&rest_pose(&asset.rig.skeleton), &asset.clips[0].poses[0]] {
            let placed = model_pose(&asset.rig.skeleton, locals);
            let [hip, knee, ankle] = leg.map(|bone| placed[bone].position());
            let length = (knee - hip).mag() + (ankle - knee).mag();
            assert!((0.7..1.0).contains(&length), "{file} has a leg of {length} m");
        }
    }
}
