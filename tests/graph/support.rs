//! Archives and measures that the tests share.

use std::sync::LazyLock;
use throng::Archive;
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
