//! The frozen fixtures as inputs, and poses read back from an archive.

use std::path::{Path, PathBuf};
use throng::{Archive, Buffer, ClipSet, Layout, Poses};
use throng_bake::{Baked, Result};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/v1").join(name)
}

/// The translation of each entry of a layout, at a time of a clip.
pub fn places(archive: &Archive, layout: Layout, clip: &str, time: f32) -> Vec<[f32; 3]> {
    let (clip, mut poses) = (archive.clip(clip).unwrap(), Poses::new(&archive.skeleton(), 1));
    poses.sample(&ClipSet::new([clip.clone()]).unwrap(), &[(&clip, time)]).unwrap();
    let layout = layout.unpadded();
    let mut rows = poses.new_buffer(&layout).unwrap();
    poses.write(&layout, Buffer::new(&mut rows)).unwrap();
    rows.row(0).chunks(12).map(|matrix| [matrix[3], matrix[7], matrix[11]]).collect()
}

pub fn place(archive: &Archive, bone: &str, clip: &str, time: f32) -> [f32; 3] {
    places(archive, Layout::bones(), clip, time)[archive.skeleton().bone(bone).unwrap()]
}

pub fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

#[track_caller]
pub fn assert_at(actual: [f32; 3], expected: [f32; 3]) {
    assert!(distance(actual, expected) < 3e-4, "{actual:?} is not at {expected:?}");
}

/// The job must fail, with a remedy and with each of `words`.
#[track_caller]
pub fn assert_refused(outcome: Result<Baked>, words: &[&str]) {
    let error = outcome.unwrap_err();
    assert!(error.remedy().is_some(), "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
}
