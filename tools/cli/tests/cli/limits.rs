//! Files that claim too much are refused under a cap on memory and time.

use crate::support::{Run, Scratch, THRONG, corpus};
use serde_json::{Value, json};
use std::process::Command;
use throng_files::export::Glb;

/// Imports a file with 600 MB of address space and 5 s of processor time.
fn capped(name: &str, contents: impl AsRef<[u8]>) -> Run {
    let scratch = Scratch::new();
    scratch.write(name, contents);
    let script = "ulimit -v 600000; ulimit -t 5; exec \"$0\" import \"$1\" -o out";
    let mut command = Command::new("sh");
    scratch.run_command(command.args(["-c", script, THRONG, name]).env("RAYON_NUM_THREADS", "2"))
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, words: &str) {
    let run = capped(name, contents);
    assert!(
        run.code == Some(1) && run.stderr.contains(name) && run.stderr.contains(words),
        "{run:?}"
    );
}

/// So many joints, of which the first moves until `end` seconds in each of `takes` animations.
fn moving(joints: usize, takes: usize, end: f32) -> Glb {
    let mut glb = Glb::default();
    glb.set("nodes", vec![json!({}); joints].into());
    glb.add("skins", json!({"joints": Value::from_iter(0..joints)}));
    let input = glb.add_bounded(1, &[0.0, 1.0, end]);
    let output = glb.add_accessor(3, &[0.0_f32, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
    let animation =
        json!({"channels": [channel], "samplers": [{"input": input, "output": output}]});
    glb.set("animations", vec![animation; takes].into());
    glb
}

#[track_caller]
fn assert_glb_refused(mut glb: Glb, edit: impl FnOnce(&mut Glb), words: &str) {
    edit(&mut glb);
    assert_refused("big.glb", glb.into_bytes().unwrap(), words);
}

#[test]
fn a_file_within_the_limits_imports_under_the_cap() {
    assert_eq!(capped("big.glb", moving(2000, 2, 2.0).into_bytes().unwrap()).code, Some(0));
}

#[test]
fn too_many_bones_clips_and_frames_are_refused() {
    assert_glb_refused(moving(20_000, 1, 2.0), |_| {}, "20000 bones");
    assert_glb_refused(moving(1, 70_000, 2.0), |_| {}, "70000 animations");
    assert_glb_refused(moving(1, 1, 100_000.0), |_| {}, "stray key");
    assert_glb_refused(moving(1000, 1, 1000.0), |_| {}, "stray key");
    assert_glb_refused(moving(1000, 500, 100.0), |_| {}, "with the clips before it");
}

#[test]
fn deep_nesting_is_refused() {
    let chain = |glb: &mut Glb| {
        glb.list("nodes")
            .iter_mut()
            .zip(1..5000)
            .for_each(|(node, next)| node["children"] = json!([next]))
    };
    assert_glb_refused(moving(5000, 1, 2.0), chain, "nested nodes");
    assert_refused(
        "deep.gltf",
        format!("{{\"meshes\":[{{\"extras\":{}", "[".repeat(1 << 20)),
        "recursion limit",
    );
    assert_refused(
        "deep.bvh",
        format!("HIERARCHY ROOT a {{ {}", "JOINT b {".repeat(1 << 20)),
        "nested joints",
    );
    assert_refused(
        "deep.fbx",
        format!("; FBX 7.4.0\nObjects: {{\n{}", "Model: {\n".repeat(1 << 20)),
        "FBX",
    );
}

#[test]
fn sizes_that_no_bytes_stand_behind_are_refused() {
    let unbacked = json!({"componentType": 5126, "type": "VEC3", "count": 40_000_000});
    assert_glb_refused(moving(1, 1, 2.0), |glb| glb.list("accessors")[1] = unbacked, "limit");
    assert_glb_refused(
        moving(1, 1, 2.0),
        |glb| glb.list("accessors")[1]["count"] = 40_000_000.into(),
        "do not fit",
    );
    for (count, stride) in [(40_000_000, 12), (3, 7), (3, 0), (0, 12)] {
        let stream = json!({"buffer": 0, "byteLength": 48, "byteStride": stride, "count": count, "mode": "ATTRIBUTES"});
        let pack = |glb: &mut Glb| {
            glb.list("bufferViews")[1]["extensions"] = json!({"EXT_meshopt_compression": stream})
        };
        assert_glb_refused(moving(1, 1, 2.0), pack, "meshopt");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_binary_fbx_that_is_cut_or_claims_huge_arrays_ends_cleanly() {
    let sound = std::fs::read(corpus("ufbx/blender_279_sausage_7400_binary.fbx")).unwrap();
    for share in 1..16 {
        assert_refused("cut.fbx", &sound[..sound.len() * share / 16], "export or copy");
    }
    let mut swollen = sound.clone();
    let count = sound.windows(8).position(|window| window == b"KeyTimel").unwrap() + 8;
    swollen[count..count + 4].copy_from_slice(&400_000_000_u32.to_le_bytes());
    assert_refused("swollen.fbx", swollen, "limit");
}
