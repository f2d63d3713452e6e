//! Matrices that are known for each body of a family when its tapes are recorded.

use crate::affine::Affine;
use crate::pose::Joint;
use std::rc::Rc;
use throng_formats::Local;
use throng_kernels::Varied;

/// A value for each body, or just one if they all agree.
#[derive(Clone)]
pub(super) struct PerBody<T>(Rc<[T]>);

impl<T: Copy + PartialEq> PerBody<T> {
    /// There must be at least one value.
    pub fn new(mut values: Vec<T>) -> Self {
        if values.iter().all(|value| *value == values[0]) {
            values.truncate(1);
        }
        Self(values.into())
    }

    pub fn same(value: T) -> Self {
        Self(Rc::new([value]))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn first(&self) -> &T {
        &self.0[0]
    }

    /// The first value, if all others are alike.
    pub fn shared(&self, is_alike: impl Fn(T, T) -> bool) -> Option<T> {
        self.values().all(|&other| is_alike(self.0[0], other)).then_some(self.0[0])
    }

    pub fn map<U: Copy + PartialEq>(&self, change: impl Fn(&T) -> U) -> PerBody<U> {
        PerBody::new(self.values().map(change).collect())
    }

    /// Each body's value with its value of another.
    pub fn pairs<'a, U>(&'a self, other: &'a PerBody<U>) -> impl Iterator<Item = (&'a T, &'a U)> {
        self.0.iter().cycle().zip(other.0.iter().cycle()).take(self.0.len().max(other.0.len()))
    }

    pub fn join<U, V: Copy + PartialEq>(
        &self,
        other: &PerBody<U>,
        join: impl Fn(&T, &U) -> V,
    ) -> PerBody<V> {
        PerBody::new(self.pairs(other).map(|(own, other)| join(own, other)).collect())
    }
}

impl PerBody<Local> {
    /// A joint's transform, if it depends on nothing but the body.
    pub fn of_joint(joint: &Joint) -> Option<Self> {
        let rotations = PerBody::new(joint.rotation.for_each_variant()?);
        let translations = PerBody::new(joint.translation.for_each_variant()?);
        let scales = PerBody::new(joint.scale.for_each_variant()?);
        let rigid =
            rotations.join(&translations, |&rotation, &translation| (rotation, translation));
        Some(rigid.join(&scales, |&(rotation, translation), &scale| Local {
            translation,
            rotation,
            scale,
        }))
    }

    pub fn to_joint(&self) -> Joint {
        Joint {
            translation: (&Varied::new(self.values().map(|own| own.translation))).into(),
            rotation: (&Varied::new(self.values().map(|own| own.rotation))).into(),
            scale: (&Varied::new(self.values().map(|own| own.scale))).into(),
        }
    }
}

impl PerBody<Affine> {
    pub fn identity() -> Self {
        Self::same(Affine::IDENTITY)
    }

    pub fn times(&self, other: &Self) -> Self {
        match (&*self.0, &*other.0) {
            ([Affine::IDENTITY], _) => other.clone(),
            (_, [Affine::IDENTITY]) => self.clone(),
            _ => self.join(other, |&left, &right| left * right),
        }
    }

    /// As [`Affine::is_near`], for every body.
    pub fn is_near(&self, other: &Self, share: f64) -> bool {
        self.pairs(other).all(|(own, other)| own.is_near(other, share))
    }
}
