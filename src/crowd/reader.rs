//! The memory in which one character's pose is read between frames.

use super::tapes::{QUADS_PER_TRANSFORM, SPACES};
use crate::{Skeleton, Transform};
use throng_formats::Local;
use throng_kernels::Quad;

pub(super) struct PoseReader {
    /// A copy of the character's state, which posing changes.
    pub state: Vec<Quad>,
    /// Every bone in local space, then in model space, and then in world space.
    pub transforms: Vec<[Quad; QUADS_PER_TRANSFORM]>,
    pub foldings: Vec<Local>,
}

impl PoseReader {
    pub fn new(skeleton: &Skeleton, stride: usize) -> Self {
        let transforms = vec![Default::default(); SPACES * skeleton.bone_count()];
        Self { state: vec![[0.0; 4]; stride], transforms, foldings: skeleton.foldings() }
    }

    pub fn transforms(&self) -> impl Iterator<Item = Transform> + '_ {
        self.transforms.iter().map(|&[[x, y, z, _], rotation, [width, height, depth, _]]| {
            Transform { translation: [x, y, z], rotation, scale: [width, height, depth] }
        })
    }
}
