//! Rigs, clips, crowds and comparisons that the subjects share.

mod city;
mod dice;
mod everything;
mod rigs;
mod scene;

pub use city::{City, Report, Town};
pub use dice::Dice;
pub use everything::Everything;
pub use rigs::*;
pub use scene::*;
pub use throng_asset::math::{Mat4, Quat, Transform, Vec3, narrow, widen};

use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::path::{Path, PathBuf};
use throng::Simd;
use throng_asset::{Asset, Quiet};
use throng_files::import;

/// A folded local for every bone.
pub type Pose = Vec<Transform>;

/// Checks a property on random people with every kind of top bone, at every SIMD level.
pub fn property(check: impl Fn(&mut Dice, Top, Simd)) {
    let config = Config {
        cases: 2,
        failure_persistence: None,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&any::<u64>(), |seed| {
        for (top, offset) in [Top::Root, Top::Centimetres, Top::Hips].into_iter().zip(0..) {
            for simd in Simd::supported() {
                println!("{top:?} at {}", simd.name());
                check(&mut Dice::new(seed ^ offset), top, simd);
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

pub fn corpus(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus").join(file)
}

pub fn import_corpus(files: &[&str]) -> Asset {
    let files = Vec::from_iter(files.iter().map(|file| corpus(file)));
    import::import(&files, &import::ImportOptions::default(), &Quiet).unwrap().into_frames()
}

pub fn yaw(degrees: f64) -> Quat {
    Quat::yaw(degrees.to_radians())
}

pub fn xyzw(rotation: Quat) -> [f32; 4] {
    rotation.to_array().map(|part| part as f32)
}

pub fn to_quat(numbers: [f32; 4]) -> Quat {
    Quat::from_array(numbers.map(f64::from))
}

pub fn origin(matrix: Mat4) -> Vec3 {
    matrix.cols[3].xyz()
}

/// The rotation of a matrix whose scale is uniform.
pub fn rotation(matrix: Mat4) -> Quat {
    Quat::from_matrix(matrix.truncate() * (1.0 / matrix.cols[0].mag()))
}

#[track_caller]
pub fn assert_at(actual: Vec3, expected: Vec3) {
    assert!((actual - expected).mag() < 1e-4, "{actual:?} is not at {expected:?}");
}

#[track_caller]
pub fn assert_turned(actual: Quat, expected: Quat) {
    let degrees = actual.angle_to(expected).to_degrees();
    assert!(degrees < 0.01, "{actual:?} is {degrees}° from {expected:?}");
}

/// Allows 1e-4 m and 0.01°.
#[track_caller]
pub fn assert_matrices(actual: &[Mat4], expected: &[Mat4]) {
    assert_eq!(actual.len(), expected.len());
    for (entry, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let miss = |column: usize| (actual.cols[column] - expected.cols[column]).mag();
        let turned = (0..3).all(|axis| miss(axis) <= 1.75e-4 * expected.cols[axis].mag());
        assert!(turned && miss(3) < 1e-4, "entry {entry} is\n{actual:?}, not\n{expected:?}");
    }
}

/// The furthest that any bone is from its place in another pose.
pub fn furthest(a: &[Mat4], b: &[Mat4]) -> f64 {
    let distances = a.iter().zip(b).map(|(&a, &b)| (origin(a) - origin(b)).mag());
    distances.map(f64::abs).max_by(f64::total_cmp).unwrap()
}

/// In the order base, additive, local, global.
pub fn sliders_of([base, additive, local, global]: [f32; 4]) -> throng::Sliders {
    throng::Sliders { base, additive, local, global }
}
