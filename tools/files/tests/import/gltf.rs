use crate::samples::{Gltf, HALF, QUARTER_TURN, embedded, split, varied_gltf};
use crate::support::*;
use serde_json::json;
use throng_asset::math::{Mat4, Vec3, rest_pose};
use throng_asset::{Asset, Quiet};
use throng_files::export::export;
use throng_files::import::{ImportOptions, SourceFile, dependencies};
use throng_samples::humanoid;

#[test]
fn sparse_meshopt_stepped_and_cubic_keys_all_play() {
    for bytes in [varied_gltf(), embedded(&varied_gltf()).to_string().into_bytes()] {
        let (asset, _) = import("a.gltf", bytes);
        assert_at(&asset, (0, 0.5), "shoulder", [0.0, 1.5, 0.0]);
        assert_at(&asset, (0, 1.0), "hand", [1.0, 4.0, 0.0]);
        let clip = &asset.clips[0];
        assert_eq!([0.499, 0.5].map(|time| clip.sample(time)[2].scale.x), [1.0, 2.0]);
        // A smooth step is 7/27 of the way up at a third of its time.
        assert_eq!(clip.floats[0].name, "hand.0");
        assert!((clip.floats[0].values[(clip.poses.len() - 1) / 3] - 7.0 / 27.0).abs() < 1e-6);
    }
}

#[test]
fn cubic_tangents_are_scaled_by_the_gap_between_keys() {
    // x = t², whose slopes at 0 and 2 are 0 and 4.
    let mut keys = [0.0; 18];
    (keys[9], keys[12]) = (4.0, 4.0);
    let (asset, _) = import(
        "a.glb",
        Gltf::arm().track((0, "translation"), "CUBICSPLINE", &[0.0, 2.0], &keys).bytes(),
    );
    assert_at(&asset, (0, 1.5), "shoulder", [2.25, 0.0, 0.0]);
}

#[test]
fn integer_rotations_are_scaled_and_normalised() {
    let mut file = Gltf::arm();
    let keys = file.glb.add_accessor(4, &[0_i8, 0, 0, 127, 0, 0, -128, 127]);
    let file = file.channel(json!({"node": 1, "path": "rotation"}), "LINEAR", &[0.0, 1.0], keys);
    assert_at(&import("a.glb", file.bytes()).0, (0, 1.0), "hand", [1.0, 0.0, 0.0]);
}

#[test]
fn tracks_hold_before_their_first_key_and_after_their_last() {
    let file = Gltf::arm().track((1, "rotation"), "LINEAR", &[0.5, 1.0], &QUARTER_TURN).track(
        (0, "translation"),
        "STEP",
        &[0.5, 2.0],
        &[0.0, 3.0, 0.0, 0.0, 3.0, 0.0],
    );
    let (asset, log) = import("a.glb", file.bytes());
    assert_eq!(asset.clips[0].info.duration, 2.0);
    assert_at(&asset, (0, 0.2), "hand", [2.0, 3.0, 0.0]);
    assert_at(&asset, (0, 1.7), "hand", [1.0, 4.0, 0.0]);
    assert_eq!(asset.clips[0].stepped, [[false; 3]; 3]);
    assert_says(&log, "--trim 0.500..");
}

#[test]
fn pointers_to_nodes_play_and_other_targets_are_skipped_with_a_warning() {
    let mut file = Gltf::arm();
    let keys = file.glb.add_accessor(4, &QUARTER_TURN);
    for pointer in ["/nodes/1/rotation", "/materials/0/emissiveFactor"] {
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        file = file.channel(target, "LINEAR", &[0.0, 1.0], keys);
    }
    file.glb.set("extensionsRequired", json!(["KHR_draco_mesh_compression"]));
    file.glb.set("images", json!([{"uri": "missing.png"}]));
    let (asset, log) =
        import("a.glb", file.channel(json!({"path": "scale"}), "STEP", &[0.0, 1.0], keys).bytes());
    assert_at(&asset, (0, 1.0), "hand", [1.0, 2.0, 0.0]);
    assert_says(
        &log,
        "warning: a.glb: skipped channels that animate /materials/0/emissiveFactor, no node",
    );
}

#[test]
fn morph_weights_take_their_targets_names() {
    let mut file = Gltf::new(json!([{"name": "root"}, {"mesh": 0}]), &[0]);
    file.glb.add("meshes", json!({"extras": {"targetNames": ["smile", "blink"]}}));
    let (asset, _) = import(
        "a.glb",
        file.track((1, "weights"), "STEP", &[0.0, 1.0], &[0.0, 1.0, 0.5, 0.25]).bytes(),
    );
    let floats = asset.clips[0].floats.iter();
    let ends: Vec<_> = floats
        .map(|float| (&*float.name, float.values[0], *float.values.last().unwrap(), float.stepped))
        .collect();
    assert_eq!(ends, [("smile", 0.0, 0.5, true), ("blink", 1.0, 0.25, true)]);
    assert_eq!(bone_names(&asset), ["root"]);
}

#[test]
fn nodes_above_joints_are_folded_only_where_that_is_exact() {
    let nodes = |scale: [f64; 3]| {
        json!([
            {"name": "top", "rotation": [0, 0, HALF, HALF], "scale": scale, "children": [1, 4]},
            {"name": "joint", "translation": [1, 0, 0], "rotation": [0, 0, HALF, HALF], "children": [2]},
            {"name": "between", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1], "children": [3]},
            {"translation": [0, 0, 1]},
            {"name": "mesh", "translation": [7, 7, 7], "skin": 0},
        ])
    };
    for (scale, animated, bones) in [
        ([2.0, 2.0, 2.0], 3, &["joint", "node_3"][..]),
        ([2.0, -2.0, 2.0], 3, &["joint", "node_3"]),
        ([2.0, 3.0, 4.0], 3, &["top", "joint", "node_3"]),
        ([2.0, 2.0, 2.0], 2, &["joint", "between", "node_3"]),
    ] {
        let (asset, _) =
            import("a.glb", Gltf::new(nodes(scale), &[1, 3]).turning(animated).bytes());
        assert_eq!(bone_names(&asset), bones);
        assert_at(&asset, (0, 1.0), "node_3", [-scale[1], scale[0], scale[2]]);
    }
}

#[test]
fn a_skin_keeps_its_order_and_its_binds_through_a_reflection() {
    let nodes = json!([
        {"name": "twin", "translation": [1, 0, 0]},
        {"name": "twin", "scale": [-1, 1, 1], "translation": [0, 2, 0], "children": [0]},
    ]);
    let mut file = Gltf::new(nodes, &[0, 1]);
    let parent = Mat4::from_translation(Vec3::new(0.0, 2.0, 0.0))
        * Mat4::from_nonuniform_scale(Vec3::new(-1.0, 1.0, 1.0));
    let child = parent * Mat4::from_translation(Vec3::unit_x());
    let binds: Vec<f32> = [child, parent]
        .iter()
        .flat_map(|model| model.inversed().as_array().map(|x| x as f32))
        .collect();
    file.glb.list("skins")[0]["inverseBindMatrices"] = file.glb.add_accessor(16, &binds).into();
    let (asset, _) = import("a.glb", file.turning(1).bytes());
    let (skeleton, skin) = (&asset.rig.skeleton, &asset.rig.skins[0]);
    assert_eq!((bone_names(&asset), &skin.joints[..]), (vec!["twin", "twin"], &[1, 0][..]));
    assert!(skeleton.bones.iter().all(|bone| bone.rest.scale == [1.0; 3]));
    for entry in palette(skeleton, skin, &rest_pose(skeleton)) {
        assert!(difference(entry, Mat4::identity()) < 1e-6);
    }
    // The parent turns a quarter about Z, and carries a point that is 1 m along +X of it.
    let skinned = palette(skeleton, skin, &asset.clips[0].sample(1.0))[0]
        .transform_point3(Vec3::new(1.0, 2.0, 0.0));
    assert!((skinned - Vec3::new(0.0, 3.0, 0.0)).mag() < 1e-6, "{skinned:?}");
}

#[test]
fn a_vrm_names_its_bones_and_roles_without_a_skin() {
    let nodes = json!([{"name": "a", "children": [1]}, {"name": "b"}, {"name": "lamp"}]);
    let old = json!([{"bone": "hips", "node": 0}, {"bone": "leftThumbProximal", "node": 1}, {"bone": "jaw", "node": -1}]);
    let new = json!({"hips": {"node": 0}, "leftThumbMetacarpal": {"node": 1}});
    for (extension, bones) in [("VRM", old), ("VRMC_vrm", new)] {
        let mut file = Gltf::new(nodes.clone(), &[]);
        file.glb.set("extensions", json!({extension: {"humanoid": {"humanBones": bones}}}));
        let rig = SourceFile::from_bytes(
            "a.vrm".as_ref(),
            &file.bytes(),
            &ImportOptions::default(),
            &Quiet,
        )
        .unwrap()
        .rig()
        .unwrap();
        assert_eq!(rig.skeleton.bones.len(), 2);
        assert_eq!(
            rig.humanoid.roles,
            [("hips".to_owned(), 0), ("leftThumbMetacarpal".to_owned(), 1)]
        );
    }
}

#[test]
fn broken_documents_are_refused_by_item() {
    let sound = embedded(&Gltf::arm().turning(1).bytes());
    for (pointer, value, words) in [
        ("/nodes/1/children", json!([0]), "loop"),
        ("/nodes/0/children", json!([1, 2]), "node 2 has two parents"),
        ("/skins/0/joints", json!([9]), "node 9"),
        ("/accessors/0/count", json!(3), "do not fit"),
        ("/accessors/0/count", json!(1), "1 values for 2 keys"),
        ("/accessors/0/count", json!(u64::MAX), "limit"),
        ("/bufferViews/0/byteLength", json!(4_000_000_000_u64), "4000000000 are needed"),
        ("/asset/version", json!("1.0"), "version 1.0"),
        ("/nodes/0/translation", json!([1e300, 0, 0]), "\"shoulder\""),
    ] {
        let mut document = sound.clone();
        *document.pointer_mut(pointer).unwrap() = value;
        assert_refused("a.gltf", document.to_string(), &[words]);
    }
    let keys =
        |times: &[f32], values| Gltf::arm().track((1, "rotation"), "LINEAR", times, values).bytes();
    assert_refused("a.glb", keys(&[1.0, 0.0], &QUARTER_TURN), &["not in order"]);
    assert_refused("a.glb", keys(&[0.0, 1.0], &[f32::NAN; 8]), &["accessor 0", "NaN"]);
    assert_refused("a.glb", Gltf::new(json!([{}]), &[]).bytes(), &["no joints"]);
    assert_refused("a.glb", "version https://git-lfs.github.com/spec/v1\n", &["git lfs pull"]);
}

#[test]
fn buffers_are_found_in_the_files_folder_and_only_there() {
    let folder = tempfile::tempdir().unwrap();
    let glb = Gltf::arm().turning(1).bytes();
    let (mut document, buffer) = split(&glb);
    let [file, inside, outside] =
        ["in/a.gltf", "in/sub/my keys.bin", "keys.bin"].map(|name| folder.path().join(name));
    std::fs::create_dir_all(inside.parent().unwrap()).unwrap();
    [&inside, &outside].into_iter().for_each(|path| std::fs::write(path, buffer).unwrap());
    let mut read = |uri: &str, allow_outside_files: bool| {
        document["buffers"][0]["uri"] = uri.into();
        std::fs::write(&file, document.to_string()).unwrap();
        SourceFile::read(
            &file,
            &ImportOptions { allow_outside_files, ..ImportOptions::default() },
            &Quiet,
        )
        .map_err(|error| error.to_string())
    };
    for uri in ["sub/my%20keys.bin", "sub\\my keys.bin"] {
        assert_eq!(read(uri, false).unwrap().dependencies(), std::slice::from_ref(&inside));
        assert_eq!(
            dependencies(&file, &ImportOptions::default()).unwrap(),
            std::slice::from_ref(&inside)
        );
    }
    assert_says(&read("gone.bin", false).err().unwrap(), "gone.bin");
    let mut escapes =
        vec!["../keys.bin", "%2e%2e/keys.bin", "sub/../../keys.bin", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path().join("in/link.bin")).unwrap();
        escapes.push("link.bin");
    }
    for uri in escapes {
        assert_says(&read(uri, false).err().unwrap(), "--allow-outside-files");
        assert!(read(uri, true).is_ok(), "{uri}");
    }
}

#[test]
fn a_draco_mesh_and_a_missing_texture_do_not_hold_up_the_rig() {
    let mut file = Gltf::arm().turning(1);
    let position =
        file.glb.add("accessors", json!({"componentType": 5126, "count": 3, "type": "VEC3"}));
    let draco =
        json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}});
    let primitive = json!({"attributes": {"POSITION": position}, "extensions": draco});
    file.glb.set("meshes", json!([{"primitives": [primitive]}]));
    file.glb.set("extensionsRequired", json!(["KHR_draco_mesh_compression"]));
    file.glb.set("images", json!([{"uri": "gone.png"}]));
    assert_at(&import("a.glb", file.bytes()).0, (0, 1.0), "hand", [1.0, 2.0, 0.0]);
}

#[test]
fn joints_that_share_a_name_are_both_kept_and_each_plays_its_own_track() {
    let nodes = json!([
        {"name": "joint", "children": [1]},
        {"name": "joint", "translation": [1, 0, 0], "children": [2]},
        {"name": "tip", "translation": [1, 0, 0]},
    ]);
    let (asset, _) = import("a.glb", Gltf::new(nodes, &[0, 1, 2]).turning(1).bytes());
    assert_eq!(bone_names(&asset), ["joint", "joint", "tip"]);
    assert_at(&asset, (0, 1.0), "tip", [1.0, 1.0, 0.0]);
}

#[test]
fn a_person_of_an_unlikely_size_is_kept_so_with_a_warning() {
    let person = Asset { clips: Vec::new(), ..humanoid::asset() };
    let bytes = export(person, &Quiet).unwrap().into_bytes().unwrap();
    let read = |unit| {
        import_with(&[("a.glb", &bytes)], ImportOptions { unit, ..ImportOptions::default() })
    };
    assert!(!read(None).unwrap().1.contains("--unit"));
    for unit in [0.01, 100.0] {
        let (asset, log) = read(Some(unit)).unwrap();
        assert_says(&log, "m tall; if that is wrong, give the file's unit with --unit");
        let hips = f64::from(asset.rig.humanoid.standing.unwrap().hips) / unit;
        assert!((0.8..1.1).contains(&hips), "{hips}");
    }
}

#[test]
fn a_later_version_and_a_required_extension_that_is_not_known_are_named() {
    let log = |version: &str, required: &[&str]| {
        let mut document = embedded(&Gltf::arm().turning(1).bytes());
        document["asset"] = json!({"version": version});
        document["extensionsRequired"] = json!(required);
        import("a.gltf", document.to_string()).1
    };
    let known = ["KHR_draco_mesh_compression", "KHR_texture_basisu", "KHR_mesh_quantization"];
    assert!(!log("2.0", &known).contains("warning"));
    assert_says(
        &log("2.0", &["ACME_keys", known[0]]),
        "warning: a.gltf: it asks for ACME_keys, which",
    );
    assert_says(&log("2.9", &["ACME_keys"]), "glTF 2.9, ACME_keys");
}
