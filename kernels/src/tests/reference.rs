//! What each kernel computes, in `f64` and by other means than the kernels use.

use crate::op::Kernel;
use ultraviolet::{DMat3, DMat4, DVec3, DVec4};

pub type Numbers = Vec<f64>;

pub fn zip(a: &[f64], b: &[f64], combine: impl Fn(f64, f64) -> f64) -> Numbers {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    zip(a, b, |a, b| a * b).iter().sum()
}

pub fn unit(a: &[f64]) -> Numbers {
    a.iter().map(|part| part / dot(a, a).sqrt()).collect()
}

fn vector(a: &[f64]) -> DVec3 {
    DVec3::new(a[0], a[1], a[2])
}

fn quat(xyz: DVec3, w: f64) -> Numbers {
    vec![xyz.x, xyz.y, xyz.z, w]
}

pub fn product(a: &[f64], b: &[f64]) -> Numbers {
    let (u, v) = (vector(a), vector(b));
    quat(v * a[3] + u * b[3] + u.cross(v), a[3] * b[3] - u.dot(v))
}

pub fn inverse(q: &[f64]) -> Numbers {
    quat(-vector(q), q[3])
}

fn rotate(q: &[f64], point: DVec3) -> DVec3 {
    vector(&product(&product(q, &quat(point, 0.0)), &inverse(q)))
}

fn nlerp(from: &[f64], to: &[f64], share: f64) -> Numbers {
    unit(&zip(from, to, |a, b| a * (1.0 - share) + b * share * dot(from, to).signum()))
}

fn matrix(rows: &[f64]) -> DMat4 {
    let row = |at: usize| DVec4::new(rows[at], rows[at + 1], rows[at + 2], rows[at + 3]);
    DMat4::new(row(0), row(4), row(8), DVec4::unit_w()).transposed()
}

fn rows(matrix: DMat4) -> Numbers {
    matrix.transposed().as_slice()[..12].to_vec()
}

fn compose(parent: &[f64], translation: &[f64], rotation: &[f64], scale: &[f64]) -> Numbers {
    let turn = DMat3::identity().cols.map(|axis| rotate(rotation, axis));
    let turn = DMat3::new(turn[0], turn[1], turn[2]).into_homogeneous();
    let (shift, stretch) =
        (DMat4::from_translation(vector(translation)), DMat4::from_nonuniform_scale(vector(scale)));
    rows(matrix(parent) * shift * turn * stretch)
}

fn rigid(parent: &[f64], rotation: &[f64], [bind, joint, offset]: [&[f64]; 3]) -> Numbers {
    let own = product(&parent[12..], rotation);
    let position = matrix(parent).transform_point3(vector(joint));
    let turned =
        compose(&rows(DMat4::identity()), position.as_array(), &product(&own, bind), &[1.0; 3]);
    [rows(matrix(&turned) * DMat4::from_translation(vector(offset))), own].concat()
}

/// Where a rotation takes the axes, which is the same for `q` and `−q`.
pub fn axes(q: &[f64]) -> Numbers {
    DMat3::identity().cols.iter().flat_map(|&axis| *rotate(q, axis).as_array()).collect()
}

/// The [`axes`] of the rotation from one frame to another.
fn align(operands: [&[f64]; 4]) -> Numbers {
    let [from, to] = [0, 2].map(|at| {
        let (x, side) = (vector(operands[at]), vector(operands[at + 1]));
        let z = x.cross(side).normalized();
        DMat3::new(x, z.cross(x), z)
    });
    (to * from.transposed()).as_slice().to_vec()
}

/// The place on the ground, as (x, z, yaw), after a move in the frame of another.
fn follow(place: &[f64], step: &[f64]) -> Numbers {
    let moved = DMat3::from_rotation_y(place[2]) * DVec3::new(step[0], 0.0, step[1]);
    vec![place[0] + moved.x, place[1] + moved.z, place[2] + step[2]]
}

fn undo(place: &[f64]) -> Numbers {
    follow(&[0.0, 0.0, -place[2]], &[-place[0], -place[1], 0.0])
}

/// Nothing is rounded here, so a clock that moves has no remainder.
fn clock(clock: &[f64], clip: &[f64], step: f64) -> Numbers {
    let (time, duration) = (clock[0] + clock[1] + step, clip[0]);
    if duration <= 0.0 {
        return [clock, &[0.0; 2]].concat();
    }
    if clip[1] > 0.0 {
        return vec![time.rem_euclid(duration), 0.0, 0.0, time.div_euclid(duration), 0.0];
    }
    let time = time.clamp(0.0, duration);
    let at_end = f64::from(time == if step > 0.0 { duration } else { 0.0 });
    let arrived = at_end * f64::from(time != clock[0]);
    vec![time, 0.0, at_end * arrived.max(clock[2]), 0.0, arrived]
}

/// The places of the operands that must be of unit length.
pub fn unit_operands(kernel: Kernel) -> &'static [usize] {
    use Kernel::*;
    match kernel {
        Rotate | Part | Power => &[0],
        Nlerp => &[0, 1],
        Overlay => &[0, 1, 2],
        Align => &[0, 2],
        Compose | ComposeTurn | ComposeScaled => &[2],
        FixedHinge | Hinge | RigidTurn | RigidCompose => &[0, 1],
        _ => &[],
    }
}

/// A kernel's result. That of `Align` is given as its [`axes`], and that of `Halves` unpacked.
pub fn result(kernel: Kernel, operands: &[Numbers]) -> Numbers {
    use Kernel::*;
    let all = [0, 1, 2, 3].map(|place| operands.get(place).map_or(&[][..], Vec::as_slice));
    let [a, b, c, d] = all;
    match kernel {
        Add1 | Add3 | Add4 => zip(a, b, |a, b| a + b),
        Sub1 | Sub3 | Sub4 => zip(a, b, |a, b| a - b),
        Scale1 | Scale3 | Scale4 => a.iter().map(|a| a * b[0]).collect(),
        MulAdd1 | MulAdd3 | MulAdd4 => zip(a, c, |a, c| a * b[0] + c),
        Lerp1 | Lerp3 | Lerp4 => zip(a, b, |a, b| a * (1.0 - c[0]) + b * c[0]),
        Select1 | Select3 | Select4 => (if a[0] < b[0] { c } else { d }).to_vec(),
        Accumulate1 | Accumulate3 | Accumulate4 => zip(a, b, |a, b| a + b * c[0]),
        Mul3 => zip(a, b, |a, b| a * b),
        Div1 => zip(a, b, |a, b| a / b),
        AtLeast1 | AtLeast3 => zip(a, b, f64::max),
        AtMost1 | AtMost3 => zip(a, b, f64::min),
        Clamp => vec![a[0].max(b[0]).min(c[0])],
        Smooth => vec![3.0 * a[0].powi(2) - 2.0 * a[0].powi(3)],
        Ramp => vec![((a[0] - b[0]) / (c[0] - b[0])).clamp(0.0, 1.0)],
        Wrap => {
            let periods = (a[0] / b[0]).floor();
            vec![a[0] - periods * b[0], periods]
        }
        Decay => vec![(-a[0].abs()).exp()],
        Length => vec![vector(a).mag()],
        Apex => {
            let along = (a[0].powi(2) - b[0].powi(2) + c[0].powi(2)) / (2.0 * c[0]);
            vec![along, (a[0].powi(2) - along.powi(2)).max(0.0).sqrt() * c[0].signum()]
        }
        Tilt => {
            let (up, to) = (DVec3::unit_y(), vector(a).normalized());
            let (sin, cos) = (up.dot(to).acos().min(b[0]) * c[0] / 2.0).sin_cos();
            quat(up.cross(to).normalized() * sin, cos)
        }
        Sqrt => vec![a[0].sqrt()],
        Abs => vec![a[0].abs()],
        Floor => vec![a[0].floor()],
        Dot3 => vec![dot(a, b)],
        Cross => vector(a).cross(vector(b)).as_slice().to_vec(),
        UnitOr3 | UnitOr4 => {
            if dot(a, a) > 1e-16 {
                unit(a)
            } else {
                b.to_vec()
            }
        }
        GroundTurn => [&follow(&[0.0, 0.0, b[0]], a)[..2], &a[2..]].concat(),
        GroundStep => {
            let cycle = if d[0] < 0.0 { undo(c) } else { c.to_vec() };
            follow(&(0..d[0].abs() as usize).fold(undo(a), |place, _| follow(&place, &cycle)), b)
        }
        Overlay => {
            let part = result(Part, &[product(&inverse(b), a), vec![d[1]]]);
            nlerp(a, &product(c, &part), d[0])
        }
        Copy3 | Copy4 => a.to_vec(),
        Pick8 => vec![b[a[0].clamp(0.0, 7.0) as usize]],
        Pick16 => vec![b[a[0].clamp(0.0, 15.0) as usize]],
        Clock => clock(a, b, c[0]),
        Pack => all.concat(),
        Halves => {
            all.concat().iter().map(|&part| half::f16::from_f32(part as f32).to_f64()).collect()
        }
        SinCos => vec![a[0].sin(), a[0].cos()],
        Atan2 => vec![a[0].atan2(b[0])],
        QuatInverse => inverse(a),
        QuatMul => product(a, b),
        QuatInverseMul => product(&inverse(a), b),
        QuatMulInverse => product(a, &inverse(b)),
        QuatLinear => b.chunks(4).map(|row| dot(row, a)).collect(),
        QuatAccumulate => zip(a, b, |sum, q| sum + q * c[0] * dot(a, b).signum()),
        Rotate => rotate(a, vector(b)).as_slice().to_vec(),
        Nlerp => nlerp(a, b, c[0]),
        Part => {
            let part = nlerp(&[0.0, 0.0, 0.0, 1.0], a, b[0].abs());
            if b[0] < 0.0 { inverse(&part) } else { part }
        }
        Align => align(all),
        DualCompose | DualTurn | DualFixed => {
            let ((real, dual), own) = (a.split_at(4), product(&quat(vector(b) / 2.0, 0.0), c));
            [product(real, c), zip(&product(real, &own), &product(dual, c), |a, b| a + b)].concat()
        }
        Power => {
            let (sin, cos) = (vector(a).mag().atan2(a[3].abs()) * b[0]).sin_cos();
            quat(vector(a).normalized() * a[3].signum() * sin, cos)
        }
        Compose | ComposeTurn => compose(a, b, c, &[1.0; 3]),
        ComposeScaled => compose(a, b, c, d),
        ComposeFixed | ComposeMatrix => rows(matrix(a) * matrix(b)),
        ComposeMoved => {
            let mut factor = matrix(b);
            factor.cols[3] = vector(c).into_homogeneous_point();
            rows(matrix(a) * factor)
        }
        Rigid => [a, b].concat(),
        FixedHinge => rigid(a, b, [&c[..4], &c[4..], (-vector(&c[4..])).as_array()]),
        Hinge => rigid(a, b, [c, d, (-vector(d)).as_array()]),
        RigidTurn => rigid(a, b, [&c[..4], &c[4..7], &c[7..]]),
        RigidCompose => rigid(a, b, [c, d, &operands[4]]),
        Columns => matrix(a).cols.iter().flat_map(|column| *column.xyz().as_array()).collect(),
        SquareColumns => matrix(a).as_slice().to_vec(),
    }
}
