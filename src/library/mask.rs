//! Weights and factors for each bone.

use super::Skeleton;
use crate::Result;
use crate::error::check_size;
use throng_formats::ProfileMode;
use throng_kernels::Scalar;

/// A weight from 0 to 1 for every bone of a skeleton.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    pub(crate) skeleton: Skeleton,
    weights: Vec<f32>,
}

impl Mask {
    /// From a weight for each bone, which is clamped.
    ///
    /// # Errors
    ///
    /// Fails if the count is not the skeleton's.
    pub fn from_weights(skeleton: &Skeleton, weights: &[f32]) -> Result<Self> {
        check_size("the number of mask weights", weights.len(), skeleton.bone_count())?;
        let weights =
            weights.iter().map(|&weight| if weight > 0.0 { weight.min(1.0) } else { 0.0 });
        Ok(Self { skeleton: skeleton.clone(), weights: weights.collect() })
    }

    /// A bone and all under it. The weight rises evenly over the first `feather` levels, so a
    /// feather of 2 gives the bone ⅓, its children ⅔ and the rest 1.
    ///
    /// # Errors
    ///
    /// Fails if there is no such bone.
    pub fn subtree(skeleton: &Skeleton, bone: &str, feather: usize) -> Result<Self> {
        Ok(Self::under(skeleton, skeleton.bone(bone)?, feather))
    }

    /// A humanoid's spine and all under it, as [`Mask::subtree`], but never its legs: some rigs
    /// hang them under the spine, and there the mask starts above them.
    ///
    /// # Errors
    ///
    /// Fails if the skeleton has no humanoid roles.
    pub fn upper_body(skeleton: &Skeleton, feather: usize) -> Result<Self> {
        let (tree, leg) = (skeleton.tree(), skeleton.role_bone("leftUpperLeg")?);
        let above_legs = tree
            .lineage(skeleton.role_bone("leftUpperArm")?)
            .take_while(|&bone| !tree.is_under(leg, bone));
        Ok(Self::under(skeleton, above_legs.last().unwrap_or(leg), feather))
    }

    /// This mask less a bone and all under it, which fade out over `feather` levels.
    ///
    /// # Errors
    ///
    /// Fails if there is no such bone.
    pub fn without(mut self, bone: &str, feather: usize) -> Result<Self> {
        let removed = Self::subtree(&self.skeleton, bone, feather)?;
        self.weights
            .iter_mut()
            .zip(removed.weights)
            .for_each(|(weight, removed)| *weight *= 1.0 - removed);
        Ok(self)
    }

    /// This mask and a bone with all under it; the greater weight counts.
    ///
    /// # Errors
    ///
    /// Fails if there is no such bone.
    pub fn with(mut self, bone: &str, feather: usize) -> Result<Self> {
        let added = Self::subtree(&self.skeleton, bone, feather)?;
        self.weights
            .iter_mut()
            .zip(added.weights)
            .for_each(|(weight, added)| *weight = weight.max(added));
        Ok(self)
    }

    /// The weight of each bone.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    fn under(skeleton: &Skeleton, top: usize, feather: usize) -> Self {
        let mut levels = vec![0usize; skeleton.bone_count()];
        levels[top] = 1;
        for bone in top + 1..levels.len() {
            levels[bone] = skeleton
                .parent(bone)
                .filter(|&parent| levels[parent] > 0)
                .map_or(0, |parent| levels[parent] + 1);
        }
        let weight = |level: usize| (level as f32 / (feather as f32 + 1.0)).min(1.0);
        Self { skeleton: skeleton.clone(), weights: levels.into_iter().map(weight).collect() }
    }

    /// `weight` for each bone of `skeleton`, times the mask if there is one.
    pub(crate) fn spread(
        mask: Option<&Self>,
        skeleton: &Skeleton,
        weight: Scalar,
    ) -> Result<Vec<Scalar>> {
        let Some(mask) = mask else { return Ok(vec![weight; skeleton.bone_count()]) };
        skeleton.accept(&mask.skeleton, || "the mask".to_owned())?;
        Ok(mask.weights.iter().map(|&share| weight * share).collect())
    }
}

/// A list of bones with factors, which makes them go through a transition sooner or later than
/// the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub(crate) skeleton: Skeleton,
    pub(crate) mode: ProfileMode,
    pub(crate) factors: Vec<(u32, f32)>,
}

impl Profile {
    /// An empty profile in which, at progress α, a bone with factor f gives the incoming pose the
    /// weight `fα / (fα + 1 − α)`.
    pub fn by_weight(skeleton: &Skeleton) -> Self {
        Self { skeleton: skeleton.clone(), mode: ProfileMode::Weight, factors: Vec::new() }
    }

    /// An empty profile in which a bone with factor f, from 0 to 1, is done at progress f.
    pub fn by_time(skeleton: &Skeleton) -> Self {
        Self { mode: ProfileMode::Time, ..Self::by_weight(skeleton) }
    }

    /// Lists the bones that a mask covers, in order, or changes their entries. Where the mask is
    /// feathered the factor is too.
    ///
    /// # Errors
    ///
    /// Fails if the mask is another skeleton's, or the factor is out of the profile's range.
    pub fn with(mut self, bones: &Mask, factor: f32) -> Result<Self> {
        self.skeleton.accept(&bones.skeleton, || "the mask".to_owned())?;
        let allowed =
            if self.mode == ProfileMode::Time { 0.0..=1.0 } else { f32::MIN_POSITIVE..=f32::MAX };
        if !allowed.contains(&factor) {
            let problem = format!(
                "the factor {factor} is out of range; use 0 to 1 by time, or a positive one by weight"
            );
            return Err(crate::Error::invalid(problem));
        }
        for (bone, &weight) in bones.weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0)
        {
            let entry = self
                .factors
                .iter()
                .position(|&(listed, _)| listed as usize == bone)
                .unwrap_or_else(|| {
                    self.factors.push((bone as u32, 1.0));
                    self.factors.len() - 1
                });
            let listed = &mut self.factors[entry].1;
            *listed = *listed * (1.0 - weight) + factor * weight;
        }
        Ok(self)
    }

    /// The listed bones with their factors, in order.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, f32)> + '_ {
        self.factors.iter().map(|&(bone, factor)| (bone as usize, factor))
    }

    /// The incoming pose's weight for each bone of `skeleton` at a progress from 0 to 1.
    pub(crate) fn spread(
        profile: Option<&Self>,
        skeleton: &Skeleton,
        progress: Scalar,
    ) -> Result<Vec<Scalar>> {
        let mut weights = vec![progress; skeleton.bone_count()];
        let Some(profile) = profile else { return Ok(weights) };
        skeleton.accept(&profile.skeleton, || "the blend profile".to_owned())?;
        for (bone, factor) in profile.entries() {
            weights[bone] = match profile.mode {
                ProfileMode::Weight => progress * factor / progress.mul_add(factor, 1.0 - progress),
                ProfileMode::Time if factor > 0.0 => (progress / factor).at_most(1.0),
                ProfileMode::Time => progress.greater(0.0),
            };
        }
        Ok(weights)
    }
}
