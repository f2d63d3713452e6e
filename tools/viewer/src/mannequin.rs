//! A figure as a triangle mesh that can be skinned.

use crate::figure::{Capsule, Detail, Figure};
use std::f64::consts::{PI, TAU};
use throng_asset::math::{Vec3, model_pose, narrow, rest_pose};
use throng_asset::mesh::MeshSurface;
use throng_formats::Rig;

/// The vertices in each ring around a capsule.
const SIDES: u32 = 10;
/// The rings of vertices on each end of a capsule, apart from its pole.
const RINGS: u32 = 3;

/// A person for a rig with humanoid roles, and sticks for any other: closed capsules in the rest
/// pose, in model space. Each follows one bone rigidly, and a joint is the index of that bone.
pub fn mannequin(rig: &Rig) -> MeshSurface {
    let pose = model_pose(&rig.skeleton, &rest_pose(&rig.skeleton));
    let figure = Figure::new(rig, Detail::Full);
    let points = &figure.shape().points;
    let places: Vec<Vec3> =
        points.iter().map(|point| pose[point.bone].matrix.transform_point3(point.offset)).collect();
    let mut mesh = MeshSurface::default();
    for capsule in &figure.shape().parts {
        join_capsule(&mut mesh.triangles, mesh.positions.len() as u32);
        add_vertices(&mut mesh, capsule, &places);
        mesh.joints.resize(mesh.positions.len(), [points[capsule.ends[0]].bone as u16, 0, 0, 0]);
    }
    mesh.weights = vec![[1.0, 0.0, 0.0, 0.0]; mesh.positions.len()];
    mesh
}

/// Adds one pole, the rings in order, and the other pole.
fn add_vertices(mesh: &mut MeshSurface, capsule: &Capsule, places: &[Vec3]) {
    let mut ends = capsule.ends.map(|end| places[end]);
    let radii = capsule.radii.map(f64::from);
    let length = (ends[1] - ends[0]).mag();
    let axis = if length > 1e-9 { (ends[1] - ends[0]) / length } else { Vec3::unit_y() };
    // A ball, or one end inside the other, would leave the cone between them no area.
    let length = length.max(0.1 * radii[0]).max(1.1 * (radii[1] - radii[0]).abs());
    ends[1] = ends[0] + axis * length;
    let (wide, factor) = widest_direction(capsule, places, axis);
    let mut add = |end: usize, polar: f64, around: f64| {
        let across = wide * around.cos() + axis.cross(wide) * around.sin();
        let outward = across * polar.sin() - axis * polar.cos();
        let stretched = |factor: f64| outward + wide * outward.dot(wide) * (factor - 1.0);
        mesh.positions.push(narrow(ends[end] + stretched(factor) * radii[end]));
        // A stretch tilts normals by its inverse.
        mesh.normals.push(narrow(stretched(1.0 / factor).normalized()));
    };
    // The ends meet the cone where it touches them, which is off the equator if they differ.
    let seam = ((radii[1] - radii[0]) / length).acos();
    add(0, 0.0, 0.0);
    for ring in 0..2 * RINGS {
        let step = f64::from(ring % RINGS) / f64::from(RINGS);
        let (end, polar) = match ring < RINGS {
            true => (0, seam * (step + 1.0 / f64::from(RINGS))),
            false => (1, seam + (PI - seam) * step),
        };
        (0..SIDES).for_each(|side| add(end, polar, TAU * f64::from(side) / f64::from(SIDES)));
    }
    add(1, PI, 0.0);
}

/// Adds the triangles of a capsule whose vertices start at `first`.
fn join_capsule(triangles: &mut Vec<[u32; 3]>, first: u32) {
    let at = |ring: u32, side: u32| first + 1 + ring * SIDES + side % SIDES;
    let last = 2 * RINGS - 1;
    for side in 0..SIDES {
        triangles.push([first, at(0, side + 1), at(0, side)]);
        for ring in 0..last {
            triangles.push([at(ring, side), at(ring, side + 1), at(ring + 1, side + 1)]);
            triangles.push([at(ring, side), at(ring + 1, side + 1), at(ring + 1, side)]);
        }
        triangles.push([at(last, side), at(last, side + 1), at(last + 1, 0)]);
    }
}

/// A unit vector across a part's axis, and how much the part is stretched along it.
fn widest_direction(capsule: &Capsule, places: &[Vec3], axis: Vec3) -> (Vec3, f64) {
    let stretched = capsule.stretch.and_then(|stretch| {
        let line = places[stretch.across[1]] - places[stretch.across[0]];
        let across = line - axis * line.dot(axis);
        (across.mag() > 1e-9).then(|| (across.normalized(), f64::from(stretch.factor)))
    });
    // Any direction across the axis will do, so it is crossed with one that is not near to it.
    let other = if axis.x.abs() < 0.7 { Vec3::unit_x() } else { Vec3::unit_z() };
    stretched.unwrap_or((axis.cross(other).normalized(), 1.0))
}
