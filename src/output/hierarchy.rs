//! Model transforms, recorded only when an output asks for them.

use crate::affine::Affine;
use crate::pose::{Joint, Pose};
use std::collections::HashMap;
use std::hash::Hash;
use throng_formats::Local;
use throng_kernels::{Dual, Matrix, Vector};

/// Constants that differ by less than this share are the same but for rounding.
const ROUNDING: f64 = 2e-6;

/// A form in which transforms are multiplied. A product is `None` if the form cannot hold it.
pub(super) trait ModelTransform: Copy + Eq + Hash {
    /// The share of a scale that may be dropped.
    const SLACK: f64;
    fn then(self, local: Joint) -> Option<Self>;
    fn then_constant(self, constant: Affine) -> Option<Self>;
}

impl ModelTransform for Matrix {
    const SLACK: f64 = ROUNDING;

    fn then(self, local: Joint) -> Option<Self> {
        Some(self.compose(local.translation, local.rotation, local.scale))
    }

    fn then_constant(self, constant: Affine) -> Option<Self> {
        Some(self.times(constant.to_f32()))
    }
}

impl ModelTransform for Dual {
    const SLACK: f64 = 1e-3;

    fn then(self, local: Joint) -> Option<Self> {
        local.scale.is(1.0).then(|| self.compose(local.translation, local.rotation))
    }

    fn then_constant(self, constant: Affine) -> Option<Self> {
        let rigid = Local { scale: [1.0; 3], ..constant.similarity() };
        self.then(rigid.into()).filter(|_| Affine::from(rigid).is_near(&constant, Self::SLACK))
    }
}

/// A model transform as one that varies, times a constant rotation, translation and uniform scale.
/// Bones that never move only change the constant, and so cost nothing.
#[derive(Clone, Copy)]
struct Split<T> {
    varying: T,
    constant: Affine,
}

pub(super) struct Hierarchy<'a, T> {
    pose: &'a Pose,
    top: Split<T>,
    bones: Vec<Option<Split<T>>>,
    /// The last product that was made of each varying transform.
    products: HashMap<T, (Affine, T)>,
}

impl<'a, T: ModelTransform> Hierarchy<'a, T> {
    /// The pose under a transform that is applied to all of it.
    pub fn new(pose: &'a Pose, origin: T) -> Self {
        let top = Split { varying: origin, constant: Affine::IDENTITY };
        Self { pose, top, bones: vec![None; pose.joints.len()], products: HashMap::new() }
    }

    /// A bone's model transform times a constant one.
    pub fn product(&mut self, bone: usize, factor: Affine) -> Option<T> {
        let Split { varying, constant } = self.split(bone)?;
        let constant = constant * factor;
        // In a palette, a bone that stays at rest has the same entry as the bone above it.
        match self.products.get(&varying) {
            Some((known, product)) if known.is_near(&constant, ROUNDING) => Some(*product),
            _ => {
                let product = varying.then_constant(constant)?;
                self.products.insert(varying, (constant, product));
                Some(product)
            }
        }
    }

    fn split(&mut self, bone: usize) -> Option<Split<T>> {
        let tree = self.pose.skeleton.tree();
        let missing =
            Vec::from_iter(tree.lineage(bone).take_while(|&link| self.bones[link].is_none()));
        for &link in missing.iter().rev() {
            let above = tree.parent(link).and_then(|parent| self.bones[parent]).unwrap_or(self.top);
            self.bones[link] = Some(above.then(&self.pose.joints[link])?);
        }
        self.bones[bone]
    }
}

impl<T: ModelTransform> Split<T> {
    fn then(self, local: &Joint) -> Option<Self> {
        let uniform = local.scale.known().and_then(|scale| uniform_scale(scale, T::SLACK));
        Some(match (local.known(), uniform) {
            (Some(known), Some(scale)) => Self {
                constant: self.constant * Local { scale: [scale; 3], ..known }.into(),
                ..self
            },
            (Some(known), None) => Self {
                varying: self.varying.then_constant(self.constant * known.into())?,
                constant: Affine::IDENTITY,
            },
            (None, _) => {
                let constant = self.constant.similarity();
                // A uniform scale commutes with the rotations below it, so it can wait.
                let (scale, waiting) =
                    uniform.map_or((local.scale, 1.0), |scale| (Vector::splat(1.0), scale));
                let varying =
                    self.varying.then(Joint { scale, ..Joint::from(constant).then(local) })?;
                Self {
                    varying,
                    constant: Affine::scaling(f64::from(constant.scale[0]) * f64::from(waiting)),
                }
            }
        })
    }
}

/// The scale, if it is positive and the same on all axes to within a share.
fn uniform_scale([x, y, z]: [f32; 3], slack: f64) -> Option<f32> {
    let mean = ((f64::from(x) + f64::from(y) + f64::from(z)) / 3.0) as f32;
    let same =
        [x, y, z].iter().all(|axis| f64::from((axis - mean).abs()) <= slack * f64::from(mean));
    (same && mean > 1e-12).then_some(mean)
}
