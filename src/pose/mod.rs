//! Operations on the poses of a block of characters.
//!
//! The values here are symbolic. Each operation runs once, when a program is built, and records
//! the kernel calls that a frame will make. Whatever is constant is folded and whatever is unused
//! is dropped, so an operation simply describes every bone.

mod additive;
mod blend;
pub(crate) mod feet;
pub(crate) mod ik;
mod layer;
mod mirror;
mod model;
mod retarget;

pub(crate) use blend::{Input, REST_WEIGHT, usable};
pub(crate) use model::{Model, World};

use crate::constant::distance;
use crate::{AdditiveSpace, Body, Skeleton};
use std::collections::BTreeMap;
use throng_formats::Local;
use throng_kernels::{Quat, Scalar, Value, Vector};

/// One bone's folded transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Joint {
    pub translation: Vector,
    pub rotation: Quat,
    pub scale: Vector,
}

impl From<Local> for Joint {
    fn from(local: Local) -> Self {
        Self {
            translation: local.translation.into(),
            rotation: local.rotation.into(),
            scale: local.scale.into(),
        }
    }
}

impl Joint {
    pub fn known(&self) -> Option<Local> {
        Some(Local {
            translation: self.translation.known()?,
            rotation: self.rotation.known()?,
            scale: self.scale.known()?,
        })
    }

    /// Moves the joint from one rest local onto another, with its animated translation grown.
    fn rebuild(&mut self, from: &Local, onto: &Local, growth: f32) {
        let offset = Vector::from(from.translation).mul_add(-growth, onto.translation);
        self.translation = self.translation.mul_add(growth, offset);
        let ratio = |axis: usize| {
            if from.scale[axis] == 0.0 { 1.0 } else { onto.scale[axis] / from.scale[axis] }
        };
        self.scale = self.scale * std::array::from_fn(ratio);
    }

    /// `on` where the switch is positive, else this.
    pub fn switched(self, switch: Scalar, on: Self) -> Self {
        Self {
            translation: switch.if_positive(on.translation, self.translation),
            rotation: switch.if_positive(on.rotation, self.rotation),
            scale: switch.if_positive(on.scale, self.scale),
        }
    }
}

/// A pose in local space, with all that is blended along with it.
#[derive(Clone)]
pub(crate) struct Pose {
    pub skeleton: Skeleton,
    pub joints: Vec<Joint>,
    /// A track that is absent is zero.
    pub floats: BTreeMap<String, Scalar>,
    /// The stance of the left ankle, left toe, right ankle and right toe.
    pub stance: Value<4>,
    /// This frame's root motion: x, z and yaw.
    pub motion: Vector,
    /// Set if the joints are differences.
    pub additive: Option<AdditiveSpace>,
    /// Whether the bones have the lengths of the character's body yet.
    pub fitted: bool,
}

impl Pose {
    pub fn new(skeleton: &Skeleton, joints: Vec<Joint>) -> Self {
        Self {
            skeleton: skeleton.clone(),
            joints,
            floats: BTreeMap::new(),
            stance: Value::splat(0.0),
            motion: Vector::splat(0.0),
            additive: None,
            fitted: false,
        }
    }

    pub fn constant(skeleton: &Skeleton, locals: &[Local]) -> Self {
        Self::new(skeleton, locals.iter().copied().map(Joint::from).collect())
    }

    pub fn float(&self, name: &str) -> Scalar {
        self.floats.get(name).copied().unwrap_or_else(|| 0.0.into())
    }

    /// Gives the bones a body's lengths.
    pub fn fit(mut self, body: &Body) -> Self {
        if self.fitted || self.additive.is_some() || *body.skeleton() != self.skeleton {
            return self;
        }
        let bones = self.skeleton.rest().into_iter().zip(body.rest()).zip(growths(body));
        for (joint, ((shared, own), growth)) in self.joints.iter_mut().zip(bones) {
            joint.rebuild(&shared, own, growth);
        }
        Self { motion: self.motion * [body.stride(), body.stride(), 1.0], fitted: true, ..self }
    }

    /// Takes the bones of a pose that has a body's lengths back to the skeleton's own.
    pub fn unfit(mut self, body: &Body) -> Self {
        if self.fitted {
            let bones = self.skeleton.rest().into_iter().zip(body.rest()).zip(growths(body));
            for (joint, ((shared, own), growth)) in self.joints.iter_mut().zip(bones) {
                joint.rebuild(own, &shared, if growth > 0.0 { growth.recip() } else { 0.0 });
            }
        }
        Self { fitted: false, ..self }
    }
}

/// How much each bone's animated translation grows on a body: with the bone, and for the hips and
/// above with the legs.
fn growths(body: &Body) -> Vec<f32> {
    let (tree, hips) = (body.skeleton().tree(), body.skeleton().humanoid().bone("hips"));
    let trunk = Vec::from_iter(hips.into_iter().flat_map(|hips| tree.lineage(hips)));
    let growth = |(bone, own): (usize, &Local)| {
        let shared = tree.bones[bone].rest.translation;
        let lengths = distance(own.translation, [0.0; 3]) / distance(shared, [0.0; 3]);
        match trunk.contains(&bone) {
            true => body.stride(),
            false if lengths.is_finite() => lengths.min(10.0),
            false => 1.0,
        }
    };
    body.rest().iter().enumerate().map(growth).collect()
}
