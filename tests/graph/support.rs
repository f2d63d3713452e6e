//! Archives and measures that the tests share.

use serde_json::json;
use std::sync::LazyLock;
use throng::{Archive, Crowd};
use throng_asset::Asset;
use throng_samples::humanoid;

pub type Point = [f32; 3];

pub fn open(asset: &Asset) -> Archive {
    Archive::from_bytes(&asset.to_bytes().unwrap()).unwrap()
}

/// The built-in humanoid.
pub fn person() -> Archive {
    static PERSON: LazyLock<Archive> = LazyLock::new(|| open(&humanoid::asset()));
    PERSON.clone()
}

/// Walkers from the corpus: one with an idle, one with faster gaits, and one capture.
pub fn imported_walkers() -> impl Iterator<Item = (&'static str, &'static Archive)> {
    static WALKERS: LazyLock<[(&str, Archive); 3]> = LazyLock::new(|| {
        let file = |name: &str| std::path::absolute(format!("../shared/corpus/{name}")).unwrap();
        let (library, capture) = (
            file("quaternius-ual/AnimationLibrary_Godot_Standard.gltf"),
            file("cmu-walk/02_01.bvh"),
        );
        let packs = [
            (
                "ual",
                json!({"skeleton": library, "clips": [
                    {"name": "Idle_Loop", "source": library, "kind": "idle"},
                    {"name": "Walk_Loop", "source": library, "kind": "walk"},
                    {"name": "Jog_Fwd_Loop", "source": library, "kind": "run", "gates": {"hips": 0.25}},
                ]}),
            ),
            (
                "pab",
                json!({"skeleton": file("ozz-pab/skeleton.fbx"), "clips": [
                    {"name": "walk", "source": file("ozz-pab/walk.fbx"), "kind": "walk"},
                    {"name": "jog", "source": file("ozz-pab/jog.fbx"), "kind": "run"},
                ]}),
            ),
            (
                "cmu",
                json!({"skeleton": capture, "clips": [
                    {"name": "walk", "source": capture, "kind": "walk", "trim": "cycle"},
                ]}),
            ),
        ];
        packs.map(|(name, pack)| {
            let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
            std::fs::write(&file, pack.to_string()).unwrap();
            (name, throng_bake::Pack::new(file.path()).bake().unwrap().to_archive().unwrap())
        })
    });
    WALKERS.iter().map(|(name, archive)| (*name, archive))
}

pub fn distance(a: Point, b: Point) -> f32 {
    level_distance(a, b).hypot(a[1] - b[1])
}

pub fn level_distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[2] - b[2])
}

pub fn quantile(values: &mut [f32], share: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    values[((values.len() - 1) as f32 * share) as usize]
}

/// The largest difference between two lists of numbers, which is NaN if any is.
pub fn worst(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

/// The curve of every fade.
pub fn smooth(progress: f32) -> f32 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}

/// The names of the last frame's events in a row.
pub fn events(crowd: &Crowd, row: usize) -> Vec<String> {
    let own = crowd.events().iter().filter(|event| event.row() == row);
    own.map(|event| crowd.event_names()[event.name_index()].clone()).collect()
}

/// A bone's position in a row of 3×4 matrices.
pub fn position(row: &[f32], bone: usize) -> Point {
    [3, 7, 11].map(|index| row[12 * bone + index])
}
