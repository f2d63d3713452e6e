//! Operations on the poses of a block of characters.
//!
//! The values here are symbolic. Each operation runs once, when a program is built, and records
//! the kernel calls that a frame will make. Whatever is constant is folded and whatever is unused
//! is dropped, so an operation simply describes every bone.

mod additive;
mod blend;
mod family;
pub(crate) mod ik;
mod layer;
mod mirror;
mod model;
mod retarget;
mod revision;
mod sample;
mod weights;

pub(crate) use blend::{Input, REST_WEIGHT, usable};
pub(crate) use family::Family;
pub(crate) use model::{Model, World};
pub(crate) use sample::{Playhead, clip_number};

use crate::{AdditiveSpace, Skeleton};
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
    /// How much of the legs' pose comes from the program's locomotion or motion search. It is negative
    /// where that is mirrored. The steps of locomotion overrule the stance.
    pub walking: Scalar,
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
            walking: 0.0.into(),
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
}
