use crate::encode::chain;
use crate::samples::{Gltf, HALF, split};
use crate::support::*;
use serde_json::json;
use throng_asset::math::{Quat, Vec3, rest_pose};
use throng_asset::motion::{Reference, make_additive};
use throng_asset::{Asset, FloatTrack, Quiet, Result, RootKey};
use throng_files::export::{GltfCharacter, export, export_into};
use throng_formats::Additive;

fn round_trip(asset: &Asset) -> Asset {
    import("out.glb", export(asset.clone(), &Quiet).unwrap().into_bytes().unwrap()).0
}

pub fn into(character: &[u8], asset: &Asset) -> Result<Vec<u8>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, character).unwrap();
    export_into(GltfCharacter::read(file.path(), false, &Quiet)?, asset.clone(), &Quiet)?
        .into_bytes()
}

#[test]
fn an_export_imports_again_with_its_bones_steps_and_float_tracks() {
    let mut source = chain(1, 8, 0.3);
    source.rig.skeleton.bones[6].parent = None;
    source.clips[0].stepped[2][1] = true;
    let values = (0..31).map(|frame| frame as f32).collect();
    source.clips[0].floats.push(FloatTrack { name: "grip".to_owned(), values, stepped: false });
    let copy = round_trip(&source);
    assert_eq!(bone_names(&copy), bone_names(&source));
    assert_eq!(copy.rig.skeleton.bones[3].flips, [true, false, false]);
    assert_eq!(copy.clips[0].floats, source.clips[0].floats);
    for time in [0.0, 0.31, 0.5, 1.0] {
        assert!(distance(&pose(&source, 0, time), &pose(&copy, 0, time)) < 1e-4);
    }
}

#[test]
fn a_clip_in_which_nothing_moves_keeps_its_length() {
    let mut source = chain(2, 3, 0.3);
    source.clips[0].poses = vec![rest_pose(&source.rig.skeleton)];
    for duration in [0.0, 2.0] {
        source.clips[0].info.duration = duration;
        assert_eq!(round_trip(&source).clips[0].info.duration, duration);
    }
}

#[test]
fn the_root_track_is_put_back() {
    let mut source = chain(3, 5, 0.3);
    let key =
        |frame: i32| RootKey { x: f64::from(frame) / 10.0, z: 1.0, yaw: f64::from(frame) / 30.0 };
    source.clips[0].root = Some((0..31).map(key).collect());
    let tip =
        Quat::yaw(1.0) * placed(&source, 0, 1.0, "bone 4").position() + Vec3::new(3.0, 0.0, 1.0);
    assert_at(&round_trip(&source), (0, 1.0), "bone 4", tip.into());
}

#[test]
fn an_additive_clip_is_shown_on_the_rest_pose() {
    let source = chain(4, 6, 0.3);
    for space in [Additive::Local, Additive::RootSpace] {
        let mut additive = source.clone();
        make_additive(
            &source.rig,
            &mut additive.clips[0],
            space,
            Reference::Pose(&rest_pose(&source.rig.skeleton)),
        );
        assert!(distance(&pose(&source, 0, 0.5), &pose(&round_trip(&additive), 0, 0.5)) < 1e-4);
    }
}

/// The arm under a turned and scaled node, with a matrix for a joint, a mesh and a clip of its own.
fn character() -> Vec<u8> {
    let nodes = json!([
        {"name": "shoulder", "translation": [0, 0, 100], "rotation": [HALF, 0, 0, HALF], "children": [1]},
        {"name": "elbow", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 100, 0, 0, 1], "children": [2]},
        {"name": "hand", "translation": [100, 0, 0]},
        {"name": "hand", "scale": [0.01, 0.01, 0.01], "rotation": [-HALF, 0, 0, HALF], "children": [0]},
        {"name": "face", "mesh": 0, "skin": 0},
    ]);
    let mut file = Gltf::new(nodes, &[0, 1, 2]).turning(2).named("own");
    let names = json!({"targetNames": ["blink", "smile"]});
    file.glb.add(
        "meshes",
        json!({"primitives": [{"targets": [{}, {}]}], "weights": [0.25, 0], "extras": names}),
    );
    file.glb
        .add("materials", json!({"name": "skin", "extensions": {"ACME_unknown": {"shine": 0.1}}}));
    file.bytes()
}

#[test]
fn clips_are_added_to_a_character_whose_other_parts_stay() {
    let (mut source, _) = import("bend.glb", Gltf::arm().turning(1).turning(0).bytes());
    let values = vec![1.0; source.clips[0].poses.len()];
    source.clips[0].floats.push(FloatTrack { name: "smile".to_owned(), values, stepped: false });
    let (before, after) = (character(), into(&character(), &source).unwrap());
    let ((old, old_buffer), (new, new_buffer)) = (split(&before), split(&after));
    assert!(["meshes", "skins", "materials"].iter().all(|part| old[part] == new[part]));
    assert!(new_buffer.starts_with(old_buffer) && new["nodes"][1].get("matrix").is_none());

    let (copy, _) = import("out.glb", &after);
    assert_eq!(clip_names(&copy), ["own", "bend"]);
    assert_at(&copy, (1, 1.0), "hand", [-1.0, 2.0, 0.0]);
    let floats: Vec<_> =
        copy.clips[1].floats.iter().map(|float| (&*float.name, float.values[0])).collect();
    assert_eq!(floats, [("blink", 0.25), ("smile", 1.0)]);
    assert_eq!(clip_names(&import("out.glb", into(&after, &source).unwrap()).0), ["own", "bend"]);
}

#[test]
fn a_character_of_another_rig_is_refused() {
    assert_says(&into(&character(), &chain(5, 4, 0.3)).unwrap_err().to_string(), "throng retarget");
}
