//! A small file cannot ask for much work.

use crate::samples::{Fbx, Gltf, QUARTER_TURN, embedded};
use crate::support::*;
use serde_json::json;
use throng_files::import::ImportOptions;

const LIMIT: &str = "the limit for a file of its size";

/// So many takes, each with two keys that are `seconds` apart.
fn far_keys(takes: usize, seconds: f32) -> String {
    let file = Gltf::arm().track((0, "rotation"), "LINEAR", &[0.0, seconds], &QUARTER_TURN);
    let mut document = embedded(&file.bytes());
    document["animations"] = vec![document["animations"][0].clone(); takes].into();
    document.to_string()
}

#[test]
fn takes_that_are_too_long_together_are_refused_unless_they_are_trimmed() {
    assert_eq!(import("a.gltf", far_keys(1, 1000.0)).0.clips[0].poses.len(), 30_001);
    let file = far_keys(30, 1000.0);
    assert_refused("a.gltf", &file, &[LIMIT, "--trim"]);
    let options = ImportOptions { trim: "..1".parse().ok(), ..ImportOptions::default() };
    assert_eq!(import_with(&[("a.gltf", file.as_bytes())], options).unwrap().0.clips.len(), 30);
}

#[test]
fn an_fbx_take_of_hours_is_refused() {
    let file = Fbx::arm("", "").curve(2, ("Lcl Rotation", "Z"), &[(0.0, 0.0), (30_000.0, 90.0)]);
    assert_refused("a.fbx", file.text("bend", [0.0, 30_000.0]), &[LIMIT]);
}

#[test]
fn fbx_takes_that_share_many_keys_are_refused() {
    let keys = Vec::from_iter((0..5000).map(|key| (f64::from(key), 0.0)));
    let text = Fbx::arm("", "").curve(2, ("Lcl Rotation", "Z"), &keys).text("bend", [0.0, 0.1]);
    let each = |line: fn(u32) -> String| String::from_iter((10_000..12_000).map(line));
    let stacks = each(|id| format!("AnimationStack: {id}, \"AnimStack::a\", \"\" {{\n}}\n"));
    let links = each(|id| format!("C: \"OO\",9001,{id}\n"));
    let text = text.replace("Objects: {\n", &format!("Objects: {{\n{stacks}"));
    let text = text.replace("Connections: {\n", &format!("Connections: {{\n{links}"));
    assert_refused("a.fbx", text, &["keys and nodes over all its takes", "limit"]);
}

#[test]
fn a_bvh_of_many_joints_and_rows_but_one_channel_is_refused() {
    let joints = "JOINT b\n{\n}\n".repeat(1000);
    let rows = "0\n".repeat(10_000);
    let file = format!(
        "HIERARCHY\nROOT a\n{{\nCHANNELS 1 Xrotation\n{joints}}}\nMOTION\nFrames: 10000\nFrame Time: 0.01\n{rows}"
    );
    assert_refused("a.bvh", file, &[LIMIT]);
}

#[test]
fn takes_that_share_thousands_of_morph_weights_are_refused() {
    let file = Gltf::arm().track((0, "weights"), "STEP", &[0.0], &[0.0; 10_000]);
    let mut document = embedded(&file.bytes());
    document["animations"] = json!(vec![document["animations"][0].clone(); 1000]);
    assert_refused("a.gltf", document.to_string(), &["numbers", "limit"]);
}
