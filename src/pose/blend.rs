//! The keyframe stack's operations, and the blends that are made of them.

use super::{Joint, Pose};
use crate::{Error, Result};
use throng_formats::Local;
use throng_kernels::{Scalar, Value};

/// Where a blend's weights sum to less than this, the rest pose makes up the difference.
pub(crate) const REST_WEIGHT: f32 = 0.1;

/// The heaviest weight. A weighted rotation is normalised through its square, which must still fit
/// an `f32`.
const MOST_WEIGHT: f32 = 1e18;

/// A weight from a host: negative and NaN ones read as zero, and sums of them stay finite.
pub(crate) fn usable(weight: Scalar) -> Scalar {
    weight.clamp(0.0, MOST_WEIGHT)
}

/// One pose of an N-way blend.
pub(crate) struct Input {
    pub pose: Pose,
    /// For float tracks, stance and root motion.
    pub weight: Scalar,
    pub bone_weights: Vec<Scalar>,
}

impl Pose {
    /// Fails unless two poses can be mixed.
    pub fn accept(&self, other: &Self) -> Result<()> {
        self.skeleton.accept(&other.skeleton, || "one of the poses".to_owned())?;
        if self.additive != other.additive {
            return Err(Error::invalid(
                "it mixes an additive pose with one of another kind; apply it with `additive`",
            ));
        }
        Ok(())
    }

    /// What a channel holds where nothing animates it.
    fn defaults(&self) -> Vec<Local> {
        match self.additive {
            Some(_) => vec![Local::IDENTITY; self.joints.len()],
            None => self.skeleton.rest(),
        }
    }

    /// Multiplies everything by a weight.
    pub fn overwrite(mut self, weight: Scalar) -> Self {
        fn times<const N: usize>(value: &mut Value<N>, weight: Scalar) {
            *value = Value::splat(0.0).accumulate(*value, weight);
        }
        for Joint { translation, rotation, scale } in &mut self.joints {
            times(translation, weight);
            times(rotation, weight);
            times(scale, weight);
        }
        self.floats.values_mut().for_each(|float| times(float, weight));
        times(&mut self.stance, weight);
        times(&mut self.walking, weight);
        times(&mut self.motion, weight);
        self
    }

    /// Adds a weighted pose to this one, without normalising.
    pub fn add(mut self, other: &Self, weight: Scalar, bone_weights: &[Scalar]) -> Result<Self> {
        self.accept(other)?;
        for ((sum, joint), &weight) in self.joints.iter_mut().zip(&other.joints).zip(bone_weights) {
            sum.translation = sum.translation.accumulate(joint.translation, weight);
            sum.rotation = sum.rotation.accumulate_rotation(joint.rotation, weight);
            sum.scale = sum.scale.accumulate(joint.scale, weight);
        }
        self.add_extras(other, weight);
        Ok(self)
    }

    fn add_extras(&mut self, other: &Self, weight: Scalar) {
        self.add_floats(other, weight);
        self.stance = self.stance.accumulate(other.stance, weight);
        self.walking = self.walking.accumulate(other.walking, weight);
        self.motion = self.motion.accumulate(other.motion, weight);
    }

    pub(super) fn add_floats(&mut self, other: &Self, weight: Scalar) {
        for (name, &float) in &other.floats {
            self.floats.insert(name.clone(), self.float(name).accumulate(float, weight));
        }
    }

    pub fn normalize(mut self) -> Self {
        for (default, joint) in self.defaults().into_iter().zip(&mut self.joints) {
            joint.rotation = joint.rotation.unit_or(default.rotation.into());
        }
        self
    }

    /// The N-way blend, normalised per bone. `rest` is what makes up for light weights. Gives each
    /// input's share of the whole pose too.
    pub fn blend(inputs: &[Input], rest: &Self) -> Result<(Self, Vec<Scalar>)> {
        inputs.iter().try_for_each(|input| rest.accept(&input.pose))?;
        let mut blended = rest.clone();
        for (bone, joint) in blended.joints.iter_mut().enumerate() {
            let weights = shares(inputs.iter().map(|input| input.bone_weights[bone]));
            let joints = inputs.iter().map(|input| input.pose.joints[bone]).chain([*joint]);
            *joint = Joint::mix(&Vec::from_iter(joints.zip(weights)), *joint);
        }
        let weights = shares(inputs.iter().map(|input| input.weight));
        inputs
            .iter()
            .zip(&weights)
            .for_each(|(input, &weight)| blended.add_extras(&input.pose, weight));
        Ok((blended, weights))
    }

    /// The pose that blends fall back on.
    pub fn fallback(&self) -> Self {
        Self { additive: self.additive, ..Self::constant(&self.skeleton, &self.defaults()) }
    }

    /// `on`, which has the same float tracks, where the switch is positive, else this pose.
    pub fn switched(mut self, switch: Scalar, on: &Self) -> Self {
        for (joint, &on) in self.joints.iter_mut().zip(&on.joints) {
            *joint = joint.switched(switch, on);
        }
        for (name, float) in &mut self.floats {
            *float = switch.if_positive(on.float(name), *float);
        }
        self.stance = switch.if_positive(on.stance, self.stance);
        self.walking = switch.if_positive(on.walking, self.walking);
        self.motion = switch.if_positive(on.motion, self.motion);
        self
    }

    /// The two-way blend whose weights sum to one. Stance and root motion follow `extras`.
    pub fn towards(
        mut self,
        to: &Self,
        share: Scalar,
        extras: Scalar,
        bone_shares: &[Scalar],
    ) -> Result<Self> {
        self.accept(to)?;
        for ((joint, to), &share) in self.joints.iter_mut().zip(&to.joints).zip(bone_shares) {
            joint.translation = joint.translation.lerp(to.translation, share);
            joint.rotation = joint.rotation.nlerp(to.rotation, share);
            joint.scale = joint.scale.lerp(to.scale, share);
        }
        self.floats.values_mut().for_each(|float| *float = *float * (1.0 - share));
        self.add_floats(to, share);
        self.stance = self.stance.lerp(to.stance, extras);
        self.walking = self.walking.lerp(to.walking, extras);
        self.motion = self.motion.lerp(to.motion, extras);
        Ok(self)
    }
}

/// Normalises weights, and appends the rest pose's.
fn shares(weights: impl Iterator<Item = Scalar> + Clone) -> Vec<Scalar> {
    let total = weights.clone().fold(Scalar::from(0.0), |total, weight| total + weight);
    let factor = 1.0 / total.at_least(REST_WEIGHT);
    weights.chain([(REST_WEIGHT - total).at_least(0.0)]).map(|weight| weight * factor).collect()
}

impl Joint {
    /// The blend of joints whose weights sum to one, so that a part that all share stays as it is.
    pub fn mix(parts: &[(Self, Scalar)], fallback: Self) -> Self {
        let parts = Vec::from_iter(parts.iter().filter(|(_, weight)| !weight.is(0.0)));
        fn sum<const N: usize>(
            mut terms: impl Iterator<Item = (Value<N>, Scalar)> + Clone,
            add: fn(Value<N>, Value<N>, Scalar) -> Value<N>,
        ) -> Option<Value<N>> {
            let (first, weight) = terms.next()?;
            if terms.clone().all(|(value, _)| value == first) {
                return None;
            }
            Some(terms.fold(Value::splat(0.0).accumulate(first, weight), |sum, (value, weight)| {
                add(sum, value, weight)
            }))
        }
        let first = parts.first().map_or(fallback, |(joint, _)| *joint);
        let vectors = |pick: fn(&Self) -> Value<3>| {
            sum(parts.iter().map(|(joint, weight)| (pick(joint), *weight)), Value::accumulate)
                .unwrap_or(pick(&first))
        };
        let rotation = sum(
            parts.iter().map(|(joint, weight)| (joint.rotation, *weight)),
            Value::accumulate_rotation,
        );
        Self {
            translation: vectors(|joint| joint.translation),
            rotation: rotation.map_or(first.rotation, |sum| sum.unit_or(fallback.rotation)),
            scale: vectors(|joint| joint.scale),
        }
    }
}
