//! Imports files from memory, and asks where bones are.

use std::path::Path;
use std::sync::Mutex;
use throng_asset::math::{Mat4, Placed, Vec3, from_affine, model_pose};
use throng_asset::{Asset, Report, Result};
use throng_files::import::{ImportOptions, Imported, SourceFile};
use throng_formats::{Archive, Skeleton, Skin, Storage};

/// Notes and warnings together.
#[derive(Default)]
struct Log(Mutex<String>);

impl Report for Log {
    fn note(&self, text: &str) {
        *self.0.lock().unwrap() += &format!("{text}\n");
    }

    fn warn(&self, text: &str) {
        self.note(&format!("warning: {text}"));
    }
}

/// The asset, and all that was reported.
pub fn import_with(files: &[(&str, &[u8])], options: ImportOptions) -> Result<(Asset, String)> {
    let log = Log::default();
    let read = |(name, bytes): &(&str, &[u8])| {
        SourceFile::from_bytes(Path::new(name), bytes, &options, &log)
    };
    let sources = files.iter().map(read).collect::<Result<Vec<_>>>()?;
    let asset = Imported::new(&sources, &options, &log)?.into_frames();
    Ok((asset, log.0.into_inner().unwrap()))
}

pub fn import(name: &str, bytes: impl AsRef<[u8]>) -> (Asset, String) {
    import_with(&[(name, bytes.as_ref())], ImportOptions::default()).unwrap()
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let result = import_with(&[(name, bytes.as_ref())], ImportOptions::default());
    let message = result.map(drop).expect_err("it was imported").to_string();
    assert!(message.starts_with(name), "{message}");
    words.iter().for_each(|word| assert_says(&message, word));
}

#[track_caller]
pub fn assert_says(log: &str, words: &str) {
    assert!(log.contains(words), "{words:?} is not in: {log}");
}

pub fn archive(asset: &Asset) -> Archive {
    Archive::open(Storage::copy(&asset.to_bytes().unwrap()).unwrap()).unwrap()
}

pub fn bone_names(asset: &Asset) -> Vec<&str> {
    asset.rig.skeleton.bones.iter().map(|bone| bone.name.as_str()).collect()
}

pub fn clip_names(asset: &Asset) -> Vec<&str> {
    asset.clips.iter().map(|clip| clip.info.name.as_str()).collect()
}

pub fn pose(asset: &Asset, clip: usize, time: f64) -> Vec<Placed> {
    model_pose(&asset.rig.skeleton, &asset.clips[clip].sample(time))
}

#[track_caller]
pub fn placed(asset: &Asset, clip: usize, time: f64, bone: &str) -> Placed {
    let index = bone_names(asset).iter().position(|&name| name == bone);
    pose(asset, clip, time)[index.unwrap_or_else(|| panic!("no bone {bone:?}"))]
}

#[track_caller]
pub fn assert_at(asset: &Asset, (clip, time): (usize, f64), bone: &str, expected: [f64; 3]) {
    let found = placed(asset, clip, time, bone).position();
    assert!((found - Vec3::from(expected)).mag() < 1e-4, "{bone} at {time} s is at {found:?}");
}

pub fn palette(
    skeleton: &Skeleton,
    skin: &Skin,
    pose: &[throng_asset::math::Transform],
) -> Vec<Mat4> {
    let placed = model_pose(skeleton, pose);
    let entry = |(&bone, bind)| placed[bone as usize].matrix * from_affine(bind);
    skin.joints.iter().zip(&skin.inverse_binds).map(entry).collect()
}

/// The largest difference between two matrices' numbers.
pub fn difference(a: Mat4, b: Mat4) -> f64 {
    a.as_slice().iter().zip(b.as_slice()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// The furthest that a point 3 cm from a bone lies from its place in the other pose.
pub fn distance(first: &[Placed], second: &[Placed]) -> f64 {
    let mut worst = 0.0_f64;
    for (a, b) in first.iter().zip(second) {
        for axis in [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()] {
            let point = axis * 0.03 / a.matrix.transform_vec3(axis).mag().max(1e-6);
            let apart = (a.matrix.transform_point3(point) - b.matrix.transform_point3(point)).mag();
            assert!(apart.is_finite());
            worst = worst.max(apart);
        }
    }
    worst
}

/// A seeded generator: SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    /// In −1..1.
    pub fn signed(&mut self) -> f64 {
        self.below(1 << 30) as f64 / f64::from(1 << 29) - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }
}
