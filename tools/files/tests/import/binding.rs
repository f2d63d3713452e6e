//! Clips and bodies from other files than the skeleton's.

use crate::samples::{Fbx, Gltf, HALF};
use crate::support::*;
use serde_json::{Value, json};
use throng_asset::math::{Transform, Vec3};
use throng_asset::{Asset, Quiet};
use throng_files::import::{ImportOptions, SourceFile};

fn bind(skeleton: Gltf, clip: &[u8]) -> (Asset, String) {
    import_with(&[("rig.glb", &skeleton.bytes()), ("clip", clip)], ImportOptions::default())
        .unwrap()
}

/// The arm, bending its elbow, after `edit` has changed its nodes.
fn bending(edit: impl FnOnce(&mut Vec<Value>)) -> Gltf {
    let mut file = Gltf::arm().turning(1);
    edit(file.glb.list("nodes"));
    file
}

/// The last clip must pose, and so skin, the arm as its own clip does.
#[track_caller]
fn assert_bends(asset: &Asset) {
    let (own, _) = import("a.glb", Gltf::arm().turning(1).bytes());
    for (bone, time) in [("shoulder", 0.0), ("elbow", 0.5), ("hand", 1.0)] {
        let (found, expected) =
            (placed(asset, asset.clips.len() - 1, time, bone), placed(&own, 0, time, bone));
        assert!(difference(found.matrix, expected.matrix) < 1e-5, "{bone}: {:?}", found.matrix);
    }
}

#[test]
fn a_clip_of_another_format_and_unit_plays_the_same() {
    let clip = Fbx::arm("", "").curve(2, ("Lcl Rotation", "Z"), &[(0.0, 0.0), (1.0, 90.0)]);
    let (asset, log) = bind(Gltf::arm(), clip.text("bend", [0.0, 1.0]).as_bytes());
    assert_bends(&asset);
    assert!(!log.contains("warning"), "{log}");
}

#[test]
fn a_unit_and_axes_that_one_file_keeps_in_a_top_node_do_not_show() {
    let clip = bending(|nodes| {
        nodes[0] = json!({"name": "shoulder", "translation": [0, 0, 100], "rotation": [HALF, 0, 0, HALF], "children": [1]});
        (nodes[1]["translation"][0], nodes[2]["translation"][0]) = (100.into(), 100.into());
        nodes.push(json!({"name": "Armature", "scale": [0.01, 0.01, 0.01], "rotation": [-HALF, 0, 0, HALF], "children": [0]}));
    });
    assert_bends(&bind(Gltf::arm(), &clip.bytes()).0);
}

#[test]
fn a_clip_that_is_a_hundred_times_too_large_is_scaled_with_a_warning() {
    let clip = bending(|nodes| {
        for (node, axis) in nodes.iter_mut().zip([1, 0, 0]) {
            node["translation"][axis] = 100.into();
        }
    });
    let (asset, log) = bind(Gltf::arm(), &clip.bytes());
    assert_bends(&asset);
    assert_says(&log, "warning: clip: read with a unit of 0.01 m");
}

#[test]
fn a_top_bone_that_only_one_file_has_changes_no_pose() {
    let rooted = || {
        let mut file = bending(|nodes| {
            nodes[0]["rotation"] = json!([0, 0, -HALF, HALF]);
            nodes[0]["translation"] = json!([1, 0, 0]);
            nodes.push(json!({"name": "root", "rotation": [0, 0, HALF, HALF], "children": [0]}));
        });
        file.glb.list("skins")[0]["joints"] = json!([0, 1, 2, 3]);
        file
    };
    let (asset, log) = bind(rooted(), &bending(|_| {}).bytes());
    assert_bends(&asset);
    assert_says(&log, "stay at rest: root");
    let (asset, log) = bind(Gltf::arm(), &rooted().bytes());
    assert_bends(&asset);
    assert_says(&log, "goes to those below: root");
}

#[test]
fn other_bone_axes_in_the_same_rest_pose_are_undone() {
    // Bones run along their own Y, as Blender's do.
    let clip = bending(|nodes| {
        nodes[0]["rotation"] = json!([0, 0, -HALF, HALF]);
        (nodes[1]["translation"], nodes[2]["translation"]) = (json!([0, 1, 0]), json!([0, 1, 0]));
    });
    assert_bends(&bind(Gltf::arm(), &clip.bytes()).0);
}

#[test]
fn one_reflection_spelt_on_other_axes_folds_the_same() {
    let mirrored = |hand: Value| bending(|nodes| nodes[2] = hand);
    let rig = mirrored(json!({"name": "hand", "scale": [-1, -1, -1]}));
    let clip = mirrored(json!({"name": "hand", "scale": [-1, 1, 1], "rotation": [1, 0, 0, 0]}));
    let hand = bind(rig, &clip.bytes()).0.clips[1].poses[0][2];
    assert_eq!(hand.scale, Vec3::one());
    assert!(hand.rotation.angle_to(Transform::IDENTITY.rotation) < 1e-9);
}

#[test]
fn names_match_in_spite_of_case_spaces_and_namespace() {
    let clip = bending(|nodes| {
        for (node, name) in
            nodes.iter_mut().zip(["mixamorig:Shoulder", "El Bow", "mixamorig1_Hand"])
        {
            node["name"] = name.into();
        }
    });
    let (asset, log) = bind(Gltf::arm(), &clip.bytes());
    assert_bends(&asset);
    assert_says(&log, "bound \"mixamorig:Shoulder\" to \"shoulder\"");
}

#[test]
fn a_file_of_another_rig_is_refused() {
    let other =
        bending(|nodes| (nodes[0]["name"], nodes[1]["name"]) = ("thigh".into(), "shin".into()));
    let files = [("rig.glb", &Gltf::arm().bytes()[..]), ("leg.glb", &other.bytes())];
    let message = import_with(&files, ImportOptions::default()).unwrap_err().to_string();
    ["leg.glb", "thigh, shin", "throng retarget"]
        .iter()
        .for_each(|words| assert_says(&message, words));
}

#[test]
fn a_length_with_no_track_is_the_skeletons() {
    let longer = || bending(|nodes| nodes[2]["translation"][0] = 1.2.into());
    assert_bends(&bind(Gltf::arm(), &longer().bytes()).0);
    let keyed = longer().track((2, "translation"), "STEP", &[0.0], &[1.2, 0.0, 0.0]);
    assert_at(&bind(Gltf::arm(), &keyed.bytes()).0, (0, 1.0), "hand", [1.0, 2.2, 0.0]);
}

#[test]
fn a_body_has_its_own_lengths_and_skins_on_the_skeletons_bones() {
    let nodes = json!([
        {"name": "hand", "translation": [0.5, 0, 0]},
        {"name": "elbow", "translation": [0.7, 0, 0], "children": [0]},
        {"name": "shoulder", "children": [1]},
    ]);
    let skeleton = import("a.glb", Gltf::arm().bytes()).0.rig.skeleton;
    let source = SourceFile::from_bytes(
        "b.glb".as_ref(),
        &Gltf::new(nodes, &[0, 2, 1]).bytes(),
        &ImportOptions::default(),
        &Quiet,
    );
    let body = source.unwrap().body("short", &skeleton, &Quiet).unwrap();
    assert_eq!(
        body.rest.iter().map(|local| local.translation[0]).collect::<Vec<_>>(),
        [0.0, 0.7, 0.5]
    );
    assert_eq!(body.skins[0].joints, [2, 0, 1]);
}
