//! No cut or changed source file panics, and whatever imports can be stored and played.

use crate::samples::{BVH, Fbx, embedded, property, varied_gltf};
use crate::support::*;
use serde_json::{Value, json};
use throng_asset::{Asset, Quiet};
use throng_files::export::{GltfCharacter, export_into};
use throng_files::import::ImportOptions;

/// Changes for each file. `THRONG_MUTATIONS` asks for a longer run.
fn rounds() -> usize {
    std::env::var("THRONG_MUTATIONS").map_or(1500, |rounds| rounds.parse().unwrap())
}

/// Whether the file was imported.
fn survives(name: &str, bytes: &[u8]) -> bool {
    // A changed time can make a valid clip of hours, which would only be slow.
    let options = ImportOptions { trim: "..2".parse().ok(), ..ImportOptions::default() };
    let Ok((asset, _)) = import_with(&[(name, bytes), (name, bytes)], options) else {
        return false;
    };
    let copy = Asset::decode(&archive(&asset)).unwrap();
    let locals = copy.clips.iter().flat_map(|clip| clip.poses.iter().flatten());
    assert!(locals.flat_map(|local| *local.to_matrix().as_array()).all(f64::is_finite));
    true
}

fn samples() -> [(&'static str, Vec<u8>); 3] {
    let fbx = Fbx::arm(&property("grip", &[0.0]), &property("InheritType", &[2.0]))
        .curve(1, ("Lcl Scaling", "X"), &[(0.0, 1.0), (0.2, 2.0)])
        .curve(1, ("grip", "grip"), &[(0.0, 0.0), (0.2, 3.0)]);
    [
        ("a.bvh", BVH.into()),
        ("a.glb", varied_gltf()),
        ("a.fbx", fbx.text("take", [0.0, 0.2]).into()),
    ]
}

#[test]
fn every_cut_is_survived_and_none_is_misread() {
    for (name, bytes) in samples() {
        assert!(survives(name, &bytes));
        let imported = (0..bytes.len()).filter(|&end| survives(name, &bytes[..end])).count();
        // A BVH may lose rows, and an FBX text its last line end.
        assert!(name == "a.bvh" || imported == usize::from(name == "a.fbx"), "{name}: {imported}");
    }
}

#[test]
fn changed_bytes_are_survived() {
    const WORDS: [&[u8]; 8] =
        [b"0", b"-1", b"9", b"e38", b"99999999999", b"\n", b"}", b"\xff\xff\xff\x7f"];
    for (name, bytes) in samples() {
        let (random, mut imported) = (&mut Random(1), 0);
        for _ in 0..rounds() {
            let mut bytes = bytes.clone();
            for _ in 0..=random.below(3) {
                let (at, word) = (random.below(bytes.len()), WORDS[random.below(WORDS.len())]);
                match random.below(4) {
                    0 => bytes[at] ^= 1 << random.below(8),
                    1 => drop(bytes.remove(at)),
                    2 => drop(bytes.splice(at..at, word.iter().copied())),
                    _ => bytes[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = *new),
                }
            }
            imported += usize::from(survives(name, &bytes));
        }
        assert!(0 < imported && imported < rounds(), "{name}: {imported} imported");
    }
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, value)| pointers(value, format!("{at}/{key}"), all))
        }
        Value::Array(items) => items
            .iter()
            .zip(0..)
            .for_each(|(value, key)| pointers(value, format!("{at}/{key}"), all)),
        _ => {}
    }
    all.push(at);
}

#[test]
fn any_value_of_a_gltf_document_may_be_wrong() {
    let (sound, mut all) = (embedded(&varied_gltf()), Vec::new());
    let (asset, _) = import("a.glb", varied_gltf());
    let file = tempfile::NamedTempFile::new().unwrap();
    pointers(&sound, String::new(), &mut all);
    let wrong =
        json!([0, 1, 2, 3, 4, 255, 5121, -1, 4_000_000_000_u64, u64::MAX, 1e30, null, "", [], {}]);
    for (pointer, value) in
        all.iter().flat_map(|at| wrong.as_array().unwrap().iter().map(move |value| (at, value)))
    {
        let mut document = sound.clone();
        *document.pointer_mut(pointer).unwrap() = value.clone();
        survives("a.gltf", document.to_string().as_bytes());
        std::fs::write(&file, document.to_string()).unwrap();
        let added = GltfCharacter::read(file.path(), false, &Quiet)
            .and_then(|own| export_into(own, asset.clone(), &Quiet));
        assert!(added.map_or(true, |glb| glb.into_bytes().is_ok()), "{pointer} = {value}");
    }
}
