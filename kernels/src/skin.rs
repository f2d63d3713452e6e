//! Skins a mesh on the CPU. Here a lane is a vertex.
//!
//! Vertices are sorted once by the joints that move them. Those of a batch then share a few matrices,
//! whose numbers are the same in all lanes, so nothing has to be gathered.

use crate::lanes::Lanes;
use crate::level::Task;
use crate::{Level, MAX_LANES};
use std::ops::Range;

/// One number for each vertex of a batch.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct PerVertex([f32; MAX_LANES]);

impl PerVertex {
    /// The numbers of as many vertices as there are lanes, from `first` on.
    #[inline(always)]
    fn load<L: Lanes>(&self, first: usize) -> L {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&self.0[first..][..L::WIDTH]))
    }
}

/// Vertices that are skinned together.
#[derive(Clone, Debug)]
struct VertexBatch {
    /// Their places in the host's order. The last batch is filled up by repeating one.
    places: [u32; MAX_LANES],
    /// Its part of the mesh's `joints` and `weights`.
    influences: Range<usize>,
}

/// Where the top three rows of each matrix lie in a palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixOrder {
    /// 12 numbers by rows.
    Rows3x4,
    /// 12 numbers by columns.
    Columns3x4,
    /// 16 numbers by rows.
    Rows4x4,
    /// 16 numbers by columns.
    Columns4x4,
}

impl MatrixOrder {
    /// How many numbers a matrix takes.
    pub fn size(self) -> usize {
        if matches!(self, Self::Rows3x4 | Self::Columns3x4) { 12 } else { 16 }
    }
}

/// A mesh's vertices, sorted into batches.
#[derive(Clone, Debug)]
pub struct SortedVertices {
    batches: Vec<VertexBatch>,
    /// For each batch in turn, the joints that move any of its vertices, in rising order.
    joints: Vec<u16>,
    weights: Vec<PerVertex>,
    /// The x, y and z of each batch.
    positions: Vec<[PerVertex; 3]>,
    /// Likewise, or empty.
    normals: Vec<[PerVertex; 3]>,
}

impl SortedVertices {
    /// Each vertex has `each` of `joints` and `weights`. Its weights are divided by their sum, which
    /// must be over zero.
    pub fn new(positions: &[[f32; 3]], joints: &[u16], weights: &[f32], each: usize) -> Self {
        let influences = |vertex: u32| {
            let own = vertex as usize * each..(vertex as usize + 1) * each;
            let sum: f64 = weights[own.clone()].iter().map(|&weight| f64::from(weight)).sum();
            own.filter(|&at| weights[at] > 0.0)
                .map(move |at| (joints[at], (f64::from(weights[at]) / sum) as f32))
        };
        let joints_of = |vertices: &[u32]| {
            let all = vertices.iter().flat_map(|&vertex| influences(vertex));
            let mut joints = Vec::from_iter(all.map(|(joint, _)| joint));
            joints.sort_unstable();
            joints.dedup();
            joints
        };
        let mut order = Vec::from_iter(0..positions.len() as u32);
        order.sort_by_cached_key(|&vertex| joints_of(&[vertex]));
        let (mut batches, mut all_joints, mut all_weights) = (Vec::new(), Vec::new(), Vec::new());
        for vertices in order.chunks(MAX_LANES) {
            let places = std::array::from_fn(|lane| vertices[lane.min(vertices.len() - 1)]);
            let (first, shared) = (all_joints.len(), joints_of(vertices));
            all_weights.resize(first + shared.len(), PerVertex::default());
            for (lane, &vertex) in places.iter().enumerate() {
                for (joint, weight) in influences(vertex) {
                    let rank = shared.partition_point(|&other| other < joint);
                    all_weights[first + rank].0[lane] += weight;
                }
            }
            all_joints.extend(shared);
            batches.push(VertexBatch { places, influences: first..all_joints.len() });
        }
        let positions = in_batches(&batches, positions);
        Self { batches, joints: all_joints, weights: all_weights, positions, normals: Vec::new() }
    }

    /// Gives each vertex a normal, in the host's order.
    pub fn set_normals(&mut self, normals: &[[f32; 3]]) {
        self.normals = in_batches(&self.batches, normals);
    }

    /// Whether there are normals to skin.
    pub fn has_normals(&self) -> bool {
        self.normals.len() == self.positions.len()
    }

    /// How many matrices a palette must have.
    pub fn joints_needed(&self) -> usize {
        self.joints.iter().max().map_or(0, |&last| usize::from(last) + 1)
    }

    /// Writes each vertex's position, and its normal if that is asked for.
    ///
    /// # Panics
    ///
    /// If the palette or an output is too short, or normals are asked of a mesh that has none.
    pub fn skin(
        &self,
        level: Level,
        (palette, order): (&[f32], MatrixOrder),
        positions: &mut [[f32; 3]],
        normals: Option<&mut [[f32; 3]]>,
    ) {
        level.dispatch(SkinTask { mesh: self, palette, order, positions, normals });
    }
}

fn in_batches(batches: &[VertexBatch], vectors: &[[f32; 3]]) -> Vec<[PerVertex; 3]> {
    let axes = |batch: &VertexBatch| {
        [0, 1, 2].map(|axis| PerVertex(batch.places.map(|place| vectors[place as usize][axis])))
    };
    batches.iter().map(axes).collect()
}

struct SkinTask<'a> {
    mesh: &'a SortedVertices,
    palette: &'a [f32],
    order: MatrixOrder,
    positions: &'a mut [[f32; 3]],
    normals: Option<&'a mut [[f32; 3]]>,
}

impl Task for SkinTask<'_> {
    fn run<L: Lanes>(self) {
        match self.order {
            MatrixOrder::Rows3x4 => self.enter::<L, 12, 4, 1>(),
            MatrixOrder::Columns3x4 => self.enter::<L, 12, 1, 3>(),
            MatrixOrder::Rows4x4 => self.enter::<L, 16, 4, 1>(),
            MatrixOrder::Columns4x4 => self.enter::<L, 16, 1, 4>(),
        }
    }
}

impl SkinTask<'_> {
    /// A matrix has `SIZE` numbers. Its rows are `DOWN` of them apart, and its columns `ACROSS`.
    fn enter<L: Lanes, const SIZE: usize, const DOWN: usize, const ACROSS: usize>(self) {
        let Self { mesh, palette, positions, mut normals, .. } = self;
        let matrices = palette.as_chunks::<SIZE>().0;
        L::enter(
            #[inline(always)]
            move || {
                for (index, batch) in mesh.batches.iter().enumerate() {
                    let joints = &mesh.joints[batch.influences.clone()];
                    let weights = &mesh.weights[batch.influences.clone()];
                    for first in (0..MAX_LANES).step_by(L::WIDTH) {
                        // A lane's sum has the same bits whichever joints its neighbours add,
                        // since their weight there is zero.
                        let mut blend = [L::splat(0.0); 12];
                        for (&joint, weight) in joints.iter().zip(weights) {
                            let matrix = &matrices[usize::from(joint)];
                            let weight = weight.load::<L>(first);
                            for at in 0..12 {
                                let number = L::splat(matrix[at / 4 * DOWN + at % 4 * ACROSS]);
                                blend[at] = weight.mul_add(number, blend[at]);
                            }
                        }
                        let places = &batch.places[first..][..L::WIDTH];
                        let shift = [blend[3], blend[7], blend[11]];
                        put(moved(&blend, &mesh.positions[index], first, shift), places, positions);
                        if let Some(normals) = &mut normals {
                            let none = [L::splat(0.0); 3];
                            let turned = moved(&blend, &mesh.normals[index], first, none);
                            put(of_unit_length(turned), places, normals);
                        }
                    }
                }
            },
        );
    }
}

/// The 3×3 part of a matrix times some vectors, plus a shift.
#[inline(always)]
fn moved<L: Lanes>(
    rows: &[L; 12],
    vectors: &[PerVertex; 3],
    first: usize,
    shift: [L; 3],
) -> [L; 3] {
    let [x, y, z] = each!(3, |axis| vectors[axis].load::<L>(first));
    each!(3, |axis| {
        let row = &rows[4 * axis..];
        row[0].mul_add(x, row[1].mul_add(y, row[2].mul_add(z, shift[axis])))
    })
}

/// A vector without length stays zero.
#[inline(always)]
fn of_unit_length<L: Lanes>([x, y, z]: [L; 3]) -> [L; 3] {
    let square = x.mul_add(x, y.mul_add(y, z * z)).at_least(L::splat(f32::MIN_POSITIVE));
    let factor = L::splat(1.0) / square.sqrt();
    [x * factor, y * factor, z * factor]
}

#[inline(always)]
fn put<L: Lanes>([x, y, z]: [L; 3], places: &[u32], out: &mut [[f32; 3]]) {
    let rows = L::transpose([x, y, z, z]);
    for lane in 0..L::WIDTH {
        out[places[lane] as usize].copy_from_slice(&rows[lane % 4].groups()[lane / 4][..3]);
    }
}
