//! Morph weights and VRM expressions, on their way in and out.

use crate::export::into;
use crate::samples::{Gltf, split};
use crate::support::*;
use serde_json::{Value, json};
use std::sync::Mutex;
use throng_asset::Asset;
use throng_files::export::{GltfCharacter, export_into};
use throng_files::import::ImportOptions;

/// The name and the last value of each float track of the last clip.
fn ends(asset: &Asset) -> Vec<(&str, f32)> {
    let floats = asset.clips.last().unwrap().floats.iter();
    floats.map(|track| (track.name.as_str(), *track.values.last().unwrap())).collect()
}

/// The arm, and a face as node 3, whose two morph targets are named where VRM 0.x names them.
fn avatar() -> Gltf {
    let mut file = Gltf::arm();
    file.glb.add("nodes", json!({"name": "face", "mesh": 0}));
    let primitive = json!({"targets": [{}, {}], "extras": {"targetNames": ["smile", "blink"]}});
    file.glb.add("meshes", json!({"primitives": [primitive]}));
    file
}

/// A VRMA of the arm, in which `happy` runs from −0.5 to 1.5 and the gaze turns.
fn vrma() -> Vec<u8> {
    let mut file = Gltf::new(Gltf::arm().glb.list("nodes").clone().into(), &[]);
    file.glb.list("nodes").extend([json!({"name": "expression"}), json!({"name": "gaze"})]);
    let bones = json!({"hips": {"node": 0}, "spine": {"node": 1}, "head": {"node": 2}});
    let extension = json!({
        "humanoid": {"humanBones": bones},
        "expressions": {"preset": {"happy": {"node": 3}}},
        "lookAt": {"node": 4},
    });
    file.glb.set("extensions", json!({"VRMC_vrm_animation": extension}));
    let weights = [-0.5, 0.0, 0.0, 1.5, 0.0, 0.0];
    file.turning(1).turning(4).track((3, "translation"), "LINEAR", &[0.0, 1.0], &weights).bytes()
}

/// The character with an asset's clips, and the warnings.
fn exported(character: Gltf, asset: Asset) -> (Asset, Vec<String>) {
    let (file, warnings) = (tempfile::NamedTempFile::new().unwrap(), Mutex::new(Vec::new()));
    std::fs::write(&file, character.bytes()).unwrap();
    let character = GltfCharacter::read(file.path(), false, &warnings).unwrap();
    let bytes = export_into(character, asset, &warnings).unwrap().into_bytes().unwrap();
    (import("out.glb", bytes).0, warnings.into_inner().unwrap())
}

#[test]
fn a_pointer_to_one_weight_is_one_float_track() {
    for pointer in ["/nodes/3/weights/1", "/meshes/0/weights/1"] {
        let mut file = avatar();
        let output = file.glb.add_accessor(1, &[0.0_f32, 0.75]);
        let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
        let target = json!({"path": "pointer", "extensions": extensions});
        let (asset, log) =
            import("a.glb", file.channel(target, "LINEAR", &[0.0, 1.0], output).bytes());
        assert_eq!(ends(&asset), [("blink", 0.75)]);
        assert!(!log.contains("warning"), "{log}");
    }
}

#[test]
fn a_file_of_morph_weights_alone_imports_by_itself_and_onto_a_character() {
    // The mesh is called after a bone, which it must not move.
    let file = Gltf::new(json!([{"name": "hand"}]), &[]);
    let file = file.track((0, "weights"), "LINEAR", &[0.0, 1.0], &[0.0, 1.0]).bytes();
    assert_eq!(ends(&import("a.glb", &file).0), [("hand.0", 1.0)]);
    let files = [("rig.glb", &Gltf::arm().bytes()[..]), ("a.glb", &file)];
    let (asset, log) = import_with(&files, ImportOptions::default()).unwrap();
    assert_eq!(ends(&asset), [("hand.0", 1.0)]);
    assert_at(&asset, (0, 0.5), "hand", [2.0, 1.0, 0.0]);
    assert!(!log.contains("warning"), "{log}");
}

#[test]
fn a_vrmas_weights_stay_within_0_and_1_and_its_controls_are_no_missing_bones() {
    let files = [("rig.glb", &avatar().bytes()[..]), ("dance.vrma", &vrma())];
    let (asset, log) = import_with(&files, ImportOptions::default()).unwrap();
    let weights = &asset.clips[0].floats[0].values;
    assert_eq!(
        [weights[0], weights[weights.len() / 2], weights[weights.len() - 1]],
        [0.0, 0.5, 1.0]
    );
    assert!(!log.contains("lacks"), "{log}");
}

#[test]
fn a_track_drives_the_morph_target_that_a_primitive_names() {
    let (mut asset, _) = import("dance.vrma", vrma());
    let (_, warnings) = exported(avatar(), asset.clone());
    assert!(warnings.len() == 1 && warnings[0].ends_with("extras: happy"), "{warnings:?}");
    asset.clips[0].floats[0].name = "blink".to_owned();
    let (copy, warnings) = exported(avatar(), asset);
    assert_eq!((ends(&copy), warnings), (vec![("smile", 0.0), ("blink", 1.0)], vec![]));
}

#[test]
fn an_expression_drives_the_morph_targets_that_either_version_of_vrm_binds_to_it() {
    let binds =
        json!([{"mesh": 0, "index": 0, "weight": 100}, {"mesh": 0, "index": 1, "weight": 25}]);
    let groups = json!([{"name": "Joy", "presetName": "joy", "binds": binds}]);
    let old = json!({"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}});
    let binds =
        json!([{"node": 3, "index": 0, "weight": 1}, {"node": 3, "index": 1, "weight": 0.25}]);
    let new =
        json!({"VRMC_vrm": {"expressions": {"preset": {"happy": {"morphTargetBinds": binds}}}}});
    for extensions in [old, new] {
        let mut character = avatar();
        character.glb.set("extensions", extensions);
        let (copy, warnings) = exported(character, import("dance.vrma", vrma()).0);
        assert_eq!(ends(&copy), [("smile", 1.0), ("blink", 0.25), ("happy", 1.0)]);
        assert_eq!(warnings, [""; 0]);
    }
}

#[test]
fn an_expression_goes_back_into_a_vrma_as_one_channel() {
    let (mut asset, _) = import("again.vrma", vrma());
    asset.clips[0].floats[0].values.fill(0.5);
    let bytes = into(&vrma(), &asset).unwrap();
    let channels: Vec<Value> =
        split(&bytes).0["animations"][1]["channels"].as_array().unwrap().clone();
    assert_eq!(channels.iter().filter(|channel| channel["target"]["node"] == 3).count(), 1);
    assert_eq!(ends(&import("out.vrma", bytes).0), [("happy", 0.5)]);
}
