//! Crowds and batches whose results are read back as matrices.

use super::{Cast, Mat4};
use throng::{
    AlignedBuffer, Buffer, Character, ClipSet, Crowd, CrowdBuilder, Layout, Play, Poses, Program,
    ProgramBuilder, Simd, Slot,
};
use throng_asset::math::from_affine;

/// More characters than the widest block holds, and no multiple of any block.
pub const COUNT: usize = 19;

/// A full crowd with the buffer of its one output.
pub struct Scene {
    pub crowd: Crowd,
    pub people: Vec<Character>,
    pub out: AlignedBuffer,
}

impl Scene {
    pub fn build(builder: CrowdBuilder) -> Self {
        let mut crowd = builder.build().unwrap();
        let people = (0..crowd.capacity()).map(|_| crowd.spawn().unwrap()).collect();
        Self { out: crowd.new_buffer(0).unwrap(), crowd, people }
    }

    /// A crowd that writes every bone's model matrix.
    pub fn new(program: ProgramBuilder, simd: Simd, count: usize) -> Self {
        let program = program.build().unwrap();
        Self::build(Crowd::builder(&program, count).simd(simd).output(Layout::bones()))
    }

    /// Holds each character at a moment of a clip, with weight 1.
    pub fn hold(&mut self, cast: &Cast, slot: Slot, moments: &[(usize, f32)]) {
        for (&person, &(clip, time)) in self.people.iter().zip(moments) {
            let clip = cast.clip(clip);
            self.crowd.play(person, slot, Play::once(&clip).time(time).speed(0.0)).unwrap();
        }
    }

    pub fn set(&mut self, parameter: throng::Parameter, values: &[f32]) {
        for (&person, &value) in self.people.iter().zip(values) {
            self.crowd.set_parameter(person, parameter, value).unwrap();
        }
    }

    pub fn step(&mut self, seconds: f32) -> &mut Self {
        self.crowd.update(seconds, &mut self.out).unwrap();
        self
    }

    pub fn row(&self, row: usize) -> &[f32] {
        let floats = self.crowd.row_bytes(0).unwrap() / 4;
        &self.out[row * floats..][..floats]
    }

    pub fn bits(&self, row: usize) -> Vec<u32> {
        self.row(row).iter().map(|number| number.to_bits()).collect()
    }

    pub fn matrices(&self, row: usize) -> Vec<Mat4> {
        matrices(self.row(row))
    }

    /// Every row's matrices.
    pub fn all(&self) -> Vec<Vec<Mat4>> {
        (0..self.people.len()).map(|row| self.matrices(row)).collect()
    }
}

/// A program that starts by sampling `N` slots of the cast's clips.
pub fn sampling<const N: usize>(cast: &Cast) -> (ProgramBuilder, [Slot; N]) {
    let (mut program, set) = (Program::builder(&cast.skeleton), cast.set());
    let slots = [(); N].map(|()| program.slot(&set));
    for slot in slots {
        program.sample(slot);
    }
    (program, slots)
}

/// Reads 3×4 matrices by rows, and ignores any padding after the last.
pub fn matrices(floats: &[f32]) -> Vec<Mat4> {
    floats.as_chunks().0.as_chunks().0.iter().map(from_affine).collect()
}

pub fn sampled(set: &ClipSet, simd: Simd, moments: &[(usize, f32)]) -> Poses {
    let mut poses = Poses::new(set.skeleton(), moments.len()).with_simd(simd).unwrap();
    let playing = Vec::from_iter(moments.iter().map(|&(clip, time)| (&set.clips()[clip], time)));
    poses.sample(set, &playing).unwrap();
    poses
}

/// Every pose's row of an output.
pub fn rows(poses: &mut Poses, layout: &Layout) -> Vec<Vec<f32>> {
    let floats = poses.row_bytes(layout).unwrap() / 4;
    let mut out = vec![0.0; floats * poses.len()];
    poses.write(layout, Buffer::new(&mut out)).unwrap();
    out.chunks(floats).map(<[f32]>::to_vec).collect()
}

/// Every pose's model matrices.
pub fn posed(poses: &mut Poses) -> Vec<Vec<Mat4>> {
    rows(poses, &Layout::bones()).iter().map(|row| matrices(row)).collect()
}

impl Cast {
    /// Compares each character's model matrices with those of the pose that is expected of it.
    #[track_caller]
    pub fn check(&self, actual: &[Vec<Mat4>], expected: impl Fn(usize) -> super::Pose) {
        assert!(!actual.is_empty());
        for (index, actual) in actual.iter().enumerate() {
            super::assert_matrices(actual, &self.matrices(&expected(index)));
        }
    }
}
