//! The masks among which each character of an operation chooses.

use crate::{Error, Mask, Result, Skeleton};
use throng_kernels::{MAX_LANES, Scalar};

/// With the choice of no mask, as many as one shuffle picks from.
const MAX_MASKS: usize = MAX_LANES - 1;

/// A character's state holds its choice as a number: 0 for the whole body, then each mask in turn.
#[derive(Clone)]
pub(super) struct MaskChoices {
    masks: Vec<Mask>,
    bones: usize,
}

impl MaskChoices {
    pub fn new(masks: &[Mask], skeleton: &Skeleton) -> Result<Self> {
        if masks.len() > MAX_MASKS {
            let count = masks.len();
            return Err(Error::invalid(format!("it has {count} masks; give at most {MAX_MASKS}")));
        }
        masks
            .iter()
            .try_for_each(|mask| skeleton.accept(&mask.skeleton, || "a mask".to_owned()))?;
        Ok(Self { masks: masks.to_vec(), bones: skeleton.bone_count() })
    }

    pub fn len(&self) -> usize {
        self.masks.len()
    }

    /// The number of a choice.
    pub fn number(&self, mask: Option<&Mask>) -> Result<f32> {
        let Some(mask) = mask else { return Ok(0.0) };
        let place = self.masks.iter().position(|known| known == mask).ok_or_else(|| {
            Error::invalid(
                "the mask is none of those that the slot was declared with; add it to them",
            )
        })?;
        Ok(place as f32 + 1.0)
    }

    /// `weight` for each bone, times the mask of each character's choice.
    pub fn spread(&self, choice: Scalar, weight: Scalar) -> Vec<Scalar> {
        let share = |bone: usize| {
            let shares = self.masks.iter().map(|mask| mask.weights()[bone]);
            weight * choice.pick(&Vec::from_iter([1.0].into_iter().chain(shares)))
        };
        (0..self.bones).map(share).collect()
    }

    /// `weight` where the choice is the whole body, and else zero.
    pub fn unmasked(&self, choice: Scalar, weight: Scalar) -> Scalar {
        choice.if_positive(0.0.into(), weight)
    }
}
