//! Skinning, against `f64` arithmetic that moves a vertex by each joint before it weighs them.

use super::property;
use crate::Level;
use crate::skin::{MatrixOrder, SortedVertices};
use proptest::array::{uniform3, uniform4, uniform5};
use proptest::collection::vec;
use proptest::prelude::*;

const JOINTS: usize = 9;

/// A position, a normal, and five joints with their weights.
type Sample = ([f32; 3], [f32; 3], [u16; 5], [f32; 5]);
type Rows = [[f32; 4]; 3];

fn meshes() -> impl Strategy<Value = (Vec<Sample>, Vec<Rows>)> {
    let vector = || uniform3(-2.0..2.0_f32);
    // About half of the weights are zero, but never the first.
    let weights = (0.01..3.0_f32, uniform4(-1.0..1.0_f32))
        .prop_map(|(first, [a, b, c, d])| [first, a, b, c, d].map(|weight| weight.max(0.0)));
    let sample = (vector(), vector(), uniform5(0..JOINTS as u16), weights);
    (vec(sample, 0..70), vec(uniform3(uniform4(-2.0..2.0_f32)), JOINTS))
}

fn skinned(
    samples: &[Sample],
    palette: &[Rows],
    order: MatrixOrder,
    level: Level,
) -> [Vec<[f32; 3]>; 2] {
    let positions = Vec::from_iter(samples.iter().map(|sample| sample.0));
    let joints = Vec::from_iter(samples.iter().flat_map(|sample| sample.2));
    let weights = Vec::from_iter(samples.iter().flat_map(|sample| sample.3));
    let mut mesh = SortedVertices::new(&positions, &joints, &weights, 5);
    mesh.set_normals(&Vec::from_iter(samples.iter().map(|sample| sample.1)));
    let numbers = |&[x, y, z]: &Rows| {
        let rows = &[x, y, z, [0.0, 0.0, 0.0, 1.0]][..order.size() / 4];
        match order {
            MatrixOrder::Rows3x4 | MatrixOrder::Rows4x4 => rows.concat(),
            _ => (0..4).flat_map(|column| rows.iter().map(move |row| row[column])).collect(),
        }
    };
    let palette = Vec::from_iter(palette.iter().flat_map(numbers));
    let [mut positions, mut normals] = [(); 2].map(|()| vec![[f32::NAN; 3]; samples.len()]);
    mesh.skin(level, (&palette, order), &mut positions, Some(&mut normals));
    [positions, normals]
}

/// `last` is 1 for a point, and 0 for a direction.
fn reference(sample: &Sample, palette: &[Rows], [x, y, z]: [f32; 3], last: f32) -> [f64; 3] {
    let total: f64 = sample.3.iter().map(|&weight| f64::from(weight)).sum();
    [0, 1, 2].map(|axis| {
        let moved = |joint: u16| -> f64 {
            let terms = palette[usize::from(joint)][axis].into_iter().zip([x, y, z, last]);
            terms.map(|(a, b)| f64::from(a) * f64::from(b)).sum()
        };
        let shares = sample.2.into_iter().zip(sample.3);
        shares.map(|(joint, weight)| moved(joint) * f64::from(weight) / total).sum()
    })
}

#[test]
fn vertices_go_where_their_joints_take_them_in_every_order_of_matrix() {
    use MatrixOrder::*;
    property(8, meshes(), |(samples, palette), level| {
        for order in [Rows3x4, Columns3x4, Rows4x4, Columns4x4] {
            let [positions, normals] = skinned(samples, palette, order, level);
            for (index, sample) in samples.iter().enumerate() {
                let position = reference(sample, palette, sample.0, 1.0);
                let normal = reference(sample, palette, sample.1, 0.0);
                let length = normal.iter().map(|part| part * part).sum::<f64>().sqrt();
                for axis in 0..3 {
                    let misses = [
                        f64::from(positions[index][axis]) - position[axis],
                        f64::from(normals[index][axis]) * length - normal[axis],
                    ];
                    let is_near = misses.iter().all(|miss| miss.abs() < 1e-5);
                    assert!(is_near, "{level:?}, {order:?}: vertex {index} is off by {misses:?}");
                }
            }
        }
    });
}

#[test]
fn a_vertex_has_the_same_bits_alone_and_among_others() {
    property(4, meshes(), |(samples, palette), level| {
        let together = skinned(samples, palette, MatrixOrder::Rows3x4, level);
        for (index, sample) in samples.iter().enumerate() {
            let alone = skinned(&[*sample], palette, MatrixOrder::Rows3x4, level);
            assert_eq!(alone.map(|own| own[0]), together.each_ref().map(|all| all[index]));
        }
    });
}

#[test]
fn a_normal_without_length_stays_zero() {
    let sample = ([1.0; 3], [0.0; 3], [0; 5], [1.0; 5]);
    for level in Level::supported() {
        let [_, normals] = skinned(&[sample], &[[[1.0; 4]; 3]], MatrixOrder::Rows3x4, level);
        assert_eq!(normals, [[0.0; 3]]);
    }
}
