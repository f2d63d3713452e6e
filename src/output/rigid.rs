//! The short way down a hierarchy whose bones only turn, move and scale evenly.
//!
//! Each moving bone's matrix is made just once, and is its entry of the palette. The bones below go on
//! from that entry by undoing its constant factor, which costs nothing when the tape runs.

use super::per_body::PerBody;
use crate::affine::{Affine, distance};
use crate::pose::Joint;
use throng_formats::Local;
use throng_kernels::{Matrix, Quat, Rigid, Scalar, Varied, Vector};

/// Constants that differ by less than this share are the same but for rounding.
pub(super) const ROUNDING: f64 = 2e-6;

/// The last moving bone above a place in the hierarchy.
#[derive(Clone)]
pub(super) struct RigidLink {
    rigid: Rigid,
    /// The rotation and even scale from its quaternion to that place's model transform.
    turn: PerBody<Affine>,
}

impl RigidLink {
    /// `matrix` must be `axes` times a translation, the rotation and the size.
    pub fn top(matrix: Matrix, axes: &Affine, rotation: Quat, size: Scalar) -> Self {
        let Local { rotation: axes, scale: [unit, ..], .. } = axes.similarity();
        let rigid = Rigid::new(matrix, (Quat::from(axes) * rotation).scaled(size.sqrt()));
        Self { rigid, turn: PerBody::same(Affine::scaling(unit.into())) }
    }

    pub fn matrix(&self) -> Matrix {
        self.rigid.matrix()
    }

    /// The link below a bone that never moves.
    pub fn times(&self, local: &PerBody<Affine>) -> Self {
        Self { rigid: self.rigid, turn: self.turn.times(local) }
    }

    /// The link of a moving bone, and the constant from its matrix to its model transform. `above` is
    /// that constant for the bone's parent, and `factor` is that of its entry. Bodies whose scales differ
    /// here cannot go this way.
    pub fn then(
        &self,
        above: &PerBody<Affine>,
        (local, scale): (&Joint, &PerBody<f32>),
        factor: &PerBody<Affine>,
    ) -> Option<(Self, PerBody<Affine>)> {
        let turn = self.turn.map(Affine::similarity);
        let scale = turn.join(scale, |turn, &own| f64::from(turn.scale[0]) * f64::from(own));
        let scale = scale.shared(|a, b| (a - b).abs() <= ROUNDING * a.abs())?;
        // A quaternion's matrix is no reflection, so an entry that is one needs a product of its own.
        let usual = || PerBody::same(Affine::scaling(scale.signum()));
        let factor = evened(factor).filter(|own| own.first().determinant() * scale > 0.0);
        let factor = factor.unwrap_or_else(usual);

        let bind = factor.first().similarity();
        let length = (scale * f64::from(bind.scale[0])).sqrt();
        let bind = bind.rotation.map(|part| (f64::from(part) * length) as f32);
        let back = factor.map(Affine::inverse);
        let rotation = turn.to_joint().rotation * local.rotation;
        let bound = back.map(Affine::origin);
        let offset = Vector::from(&Varied::new(bound.values().map(|own| own.map(|part| -part))));
        let translations = local.translation.for_each_variant().map(PerBody::new);
        let rigid = match translations.map(|own| above.join(&own, |above, &own| above.apply(own))) {
            Some(joint) => {
                let at = Vector::from(&Varied::new(joint.values().copied()));
                match joint.pairs(&bound).all(|(&joint, &bound)| is_near(joint, bound)) {
                    true => self.rigid.hinge(at, rotation, bind),
                    false => self.rigid.compose(at, rotation, bind, offset),
                }
            }
            None => {
                let at = above.map(Affine::similarity).to_joint().then(local).translation;
                self.rigid.compose(at, rotation, bind, offset)
            }
        };
        length
            .is_normal()
            .then(|| (Self { rigid, turn: PerBody::same(Affine::scaling(scale)) }, back))
    }
}

/// A factor with just one rotation and even scale for all bodies, if only rounding parts it from that.
fn evened(factor: &PerBody<Affine>) -> Option<PerBody<Affine>> {
    let shared = Affine::from(factor.first().similarity());
    let even = factor.map(|own| {
        Affine(std::array::from_fn(|row| {
            let [x, y, z, _] = shared.0[row];
            [x, y, z, own.0[row][3]]
        }))
    });
    even.is_near(factor, ROUNDING).then_some(even)
}

fn is_near(point: [f32; 3], other: [f32; 3]) -> bool {
    f64::from(distance(point, other)) <= ROUNDING * f64::from(distance(point, [0.0; 3]))
}
