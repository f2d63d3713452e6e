//! Model matrices, recorded only when an output asks for them.

use crate::constant::Affine;
use crate::pose::{Joint, Pose};
use std::collections::HashMap;
use throng_formats::Local;
use throng_kernels::{Matrix, Vector};

/// Constants that differ by less than this share are the same but for rounding.
const ROUNDING: f64 = 2e-6;

/// A model matrix as one that varies, times a constant rotation, translation and uniform scale.
/// Bones that never move only change the constant, and so cost nothing.
#[derive(Clone, Copy)]
struct Split {
    varying: Matrix,
    constant: Affine,
}

pub(super) struct Hierarchy<'a> {
    pose: &'a Pose,
    top: Split,
    bones: Vec<Option<Split>>,
    /// The last product that was made of each varying matrix.
    products: HashMap<Matrix, (Affine, Matrix)>,
}

impl<'a> Hierarchy<'a> {
    /// The pose under a matrix that is applied to all of it.
    pub fn new(pose: &'a Pose, origin: Matrix) -> Self {
        let top = Split { varying: origin, constant: Affine::IDENTITY };
        Self { pose, top, bones: vec![None; pose.joints.len()], products: HashMap::new() }
    }

    /// A bone's model matrix times a constant one.
    pub fn matrix(&mut self, bone: usize, factor: Affine) -> Matrix {
        let Split { varying, constant } = self.split(bone);
        let constant = constant * factor;
        // In a palette, a bone that stays at rest has the same entry as the bone above it.
        match self.products.get(&varying) {
            Some((known, product)) if known.is_near(&constant, ROUNDING) => *product,
            _ if Affine::IDENTITY.is_near(&constant, f64::EPSILON) => varying,
            _ => {
                let product = varying.times(constant.to_f32());
                self.products.insert(varying, (constant, product));
                product
            }
        }
    }

    fn split(&mut self, bone: usize) -> Split {
        let tree = self.pose.skeleton.tree();
        let missing =
            Vec::from_iter(tree.lineage(bone).take_while(|&link| self.bones[link].is_none()));
        for &link in missing.iter().rev() {
            let above = tree.parent(link).and_then(|parent| self.bones[parent]).unwrap_or(self.top);
            self.bones[link] = Some(above.then(&self.pose.joints[link]));
        }
        self.bones[bone].unwrap_or(self.top)
    }
}

impl Split {
    fn then(self, local: &Joint) -> Self {
        let uniform = local.scale.known().and_then(uniform_scale);
        match (local.known(), uniform) {
            (Some(known), Some(scale)) => Self {
                constant: self.constant * Local { scale: [scale; 3], ..known }.into(),
                ..self
            },
            (Some(known), None) => Self {
                varying: self.varying.times((self.constant * known.into()).to_f32()),
                constant: Affine::IDENTITY,
            },
            (None, _) => {
                let constant = self.constant.similarity();
                let joint = Joint::from(constant).then(local);
                // A uniform scale commutes with the rotations below it, so it can wait.
                let (scale, waiting) =
                    uniform.map_or((local.scale, 1.0), |scale| (Vector::splat(1.0), scale));
                let varying = self.varying.compose(joint.translation, joint.rotation, scale);
                Self {
                    varying,
                    constant: Affine::scaling(f64::from(constant.scale[0]) * f64::from(waiting)),
                }
            }
        }
    }
}

/// The scale, if it is positive and the same on all axes but for rounding.
pub(super) fn uniform_scale([x, y, z]: [f32; 3]) -> Option<f32> {
    let mean = ((f64::from(x) + f64::from(y) + f64::from(z)) / 3.0) as f32;
    let same =
        [x, y, z].iter().all(|axis| f64::from((axis - mean).abs()) <= ROUNDING * f64::from(mean));
    (same && mean > 1e-12).then_some(mean)
}
