//! Random values that follow from a seed.

use super::{Quat, Vec3};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    /// An `f32`, so that the runtime and the reference get the very same number.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0.random_range(low..high)
    }

    /// From 0 to 1, and often exactly at an end, where the runtime takes short cuts.
    pub fn share(&mut self) -> f32 {
        self.between(-0.4, 1.4).clamp(0.0, 1.0)
    }

    pub fn list<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }

    pub fn vector(&mut self, size: f32) -> Vec3 {
        [(); 3].map(|()| f64::from(self.between(-size, size))).into()
    }

    /// A turn about any axis by at most so many radians.
    pub fn turn(&mut self, most: f32) -> Quat {
        Quat::about(self.vector(1.0).normalized(), self.between(-most, most).into())
    }
}
