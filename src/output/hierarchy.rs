//! Model transforms, recorded only when an output asks for them.

use super::per_body::PerBody;
use super::rigid::{ROUNDING, RigidLink};
use crate::affine::Affine;
use crate::pose::{Joint, Pose};
use std::collections::HashMap;
use std::hash::Hash;
use throng_formats::Local;
use throng_kernels::{Dual, Matrix, Vector};

/// A form in which transforms are multiplied. A product is `None` if the form cannot hold it.
pub(super) trait ModelTransform: Copy + Eq + Hash {
    /// The share of a scale that may be dropped.
    const SLACK: f64;
    fn then(self, local: Joint) -> Option<Self>;
    fn then_constant(self, constant: &PerBody<Affine>) -> Option<Self>;
    fn of_link(_link: &RigidLink) -> Option<Self> {
        None
    }
}

impl ModelTransform for Matrix {
    const SLACK: f64 = ROUNDING;

    fn then(self, local: Joint) -> Option<Self> {
        Some(self.compose(local.translation, local.rotation, local.scale))
    }

    fn then_constant(self, constant: &PerBody<Affine>) -> Option<Self> {
        Some(self.times_varied(&Vec::from_iter(constant.values().map(|own| own.to_f32()))))
    }

    fn of_link(link: &RigidLink) -> Option<Self> {
        Some(link.matrix())
    }
}

impl ModelTransform for Dual {
    const SLACK: f64 = 1e-3;

    fn then(self, local: Joint) -> Option<Self> {
        local.scale.is(1.0).then(|| self.compose(local.translation, local.rotation))
    }

    fn then_constant(self, constant: &PerBody<Affine>) -> Option<Self> {
        let rigid = constant.map(|own| Local { scale: [1.0; 3], ..own.similarity() });
        let is_rigid = rigid.map(|&own| Affine::from(own)).is_near(constant, Self::SLACK);
        self.then(rigid.to_joint()).filter(|_| is_rigid)
    }
}

/// A model transform as one that varies, times a constant rotation, translation and uniform scale.
/// Bones that never move only change the constant, and so cost nothing.
#[derive(Clone)]
struct Split<T> {
    varying: T,
    constant: PerBody<Affine>,
    /// Present as long as the bones above could all go the short way. Its matrix is `varying`.
    link: Option<RigidLink>,
}

pub(super) struct Hierarchy<'a, T> {
    pose: &'a Pose,
    top: Split<T>,
    bones: Vec<Option<Split<T>>>,
    /// For each bone, the factor of the product that will be asked for first.
    factors: Vec<PerBody<Affine>>,
    /// The last product that was made of each varying transform.
    products: HashMap<T, (PerBody<Affine>, T)>,
}

impl<'a, T: ModelTransform> Hierarchy<'a, T> {
    /// The pose under a transform that is applied to all of it.
    pub fn new(pose: &'a Pose, origin: T) -> Self {
        let top = Split { varying: origin, constant: PerBody::identity(), link: None };
        let (bones, factors) =
            (vec![None; pose.joints.len()], vec![PerBody::identity(); pose.joints.len()]);
        Self { pose, top, bones, factors, products: HashMap::new() }
    }

    /// Takes the [short way](super::rigid) from the origin's link to these products of bones and factors.
    pub fn leading_to(mut self, origin: RigidLink, products: &[(usize, PerBody<Affine>)]) -> Self {
        self.top.link = Some(origin);
        products.iter().rev().for_each(|(bone, factor)| self.factors[*bone] = factor.clone());
        self
    }

    /// A bone's model transform times a constant one.
    pub fn product(&mut self, bone: usize, factor: &PerBody<Affine>) -> Option<T> {
        let Split { varying, constant, .. } = self.split(bone)?;
        let constant = constant.times(factor);
        // In a palette, a bone that stays at rest has the same entry as the bone above it.
        match self.products.get(&varying) {
            _ if PerBody::identity().is_near(&constant, ROUNDING) => Some(varying),
            Some((known, product)) if known.is_near(&constant, ROUNDING) => Some(*product),
            _ => {
                let product = varying.then_constant(&constant)?;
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
            let above = tree.parent(link).and_then(|parent| self.bones[parent].as_ref());
            self.bones[link] = Some(
                above.unwrap_or(&self.top).then(&self.pose.joints[link], &self.factors[link])?,
            );
        }
        self.bones[bone].clone()
    }
}

impl<T: ModelTransform> Split<T> {
    fn then(&self, local: &Joint, factor: &PerBody<Affine>) -> Option<Self> {
        let uniform = local.scale.for_each_variant().and_then(|scales| {
            let scales = scales.into_iter().map(|scale| uniform_scale(scale, T::SLACK));
            scales.collect::<Option<_>>().map(PerBody::new)
        });
        Some(match (PerBody::of_joint(local), uniform) {
            (Some(known), Some(scale)) => {
                let even =
                    |&known: &Local, &scale: &f32| Local { scale: [scale; 3], ..known }.into();
                let own = known.join(&scale, even);
                let link = self.link.as_ref().map(|link| link.times(&own));
                Self { varying: self.varying, constant: self.constant.times(&own), link }
            }
            (Some(known), None) => {
                let constant = self.constant.times(&known.map(|&own| own.into()));
                Self {
                    varying: self.varying.then_constant(&constant)?,
                    constant: PerBody::identity(),
                    link: None,
                }
            }
            (None, uniform) => {
                if let Some((link, scale)) = self.link.as_ref().zip(uniform.as_ref())
                    && let Some((link, constant)) =
                        link.then(&self.constant, (local, scale), factor)
                {
                    return Some(Self { varying: T::of_link(&link)?, constant, link: Some(link) });
                }
                let constant = self.constant.map(Affine::similarity);
                // A uniform scale commutes with the rotations below it, so it can wait.
                let (scale, waiting) = uniform
                    .map_or((local.scale, PerBody::same(1.0)), |scale| (Vector::splat(1.0), scale));
                let varying =
                    self.varying.then(Joint { scale, ..constant.to_joint().then(local) })?;
                let scaling = |above: &Local, &own: &f32| {
                    Affine::scaling(f64::from(above.scale[0]) * f64::from(own))
                };
                Self { varying, constant: constant.join(&waiting, scaling), link: None }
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
