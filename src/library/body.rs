//! Bodies: other bone lengths on one topology.

use super::Skeleton;
use crate::affine::{Affine, distance};
use crate::error::check_size;
use crate::{Error, Limb, Result};
use std::sync::Arc;
use throng_formats::{Local, Skin};

/// A set of bone lengths, with its own skins, on a skeleton's topology. Every body plays the
/// skeleton's clips.
#[derive(Clone, Debug)]
pub struct Body(Arc<Build>);

#[derive(Debug)]
struct Build {
    skeleton: Skeleton,
    record: throng_formats::Body,
    stride: f32,
}

impl Body {
    /// A body whose bones are `factors` times as far from their parents as the skeleton's.
    ///
    /// A humanoid's hips are raised or lowered to keep its feet on the ground. The skins are the
    /// skeleton's, so that the mesh stretches with the bones.
    ///
    /// # Errors
    ///
    /// Fails unless there is one finite factor for each bone.
    pub fn stretched(name: &str, skeleton: &Skeleton, factors: &[f32]) -> Result<Self> {
        check_size("the number of factors", factors.len(), skeleton.bone_count())?;
        if !factors.iter().all(|factor| factor.is_finite()) {
            return Err(Error::invalid(format!("body {name:?} has a factor that is not finite")));
        }
        let stretch = |pose: &[Local]| -> Vec<Local> {
            let bone = |(local, factor): (&Local, &f32)| Local {
                translation: local.translation.map(|part| part * factor),
                ..*local
            };
            pose.iter().zip(factors).map(bone).collect()
        };
        let mut rest = stretch(&skeleton.rest());
        if let (Ok(standing), Ok(hips), Ok(ankle)) =
            (skeleton.standing(), skeleton.role_bone("hips"), skeleton.role_bone("leftFoot"))
        {
            let [before, after] = [&standing.pose, &stretch(&standing.pose)]
                .map(|pose| Affine::of_pose(skeleton.tree(), pose));
            let rise = before[ankle].origin()[1] - after[ankle].origin()[1];
            let to_local =
                skeleton.parent(hips).map_or(Affine::IDENTITY, |parent| after[parent].inverse());
            let (up, origin) = (to_local.apply([0.0, rise, 0.0]), to_local.origin());
            (0..3).for_each(|axis| rest[hips].translation[axis] += up[axis] - origin[axis]);
        }
        let skins = skeleton.rig().skins.clone();
        Ok(Self::from_record(
            skeleton.clone(),
            throng_formats::Body { name: name.to_owned(), rest, skins },
        ))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.record.name
    }

    /// As [`Skeleton::inverse_binds`], for its own skins.
    ///
    /// # Errors
    ///
    /// Fails if there is no such skin.
    pub fn inverse_binds(&self, skin: usize) -> Result<&[[f32; 12]]> {
        super::skeleton::inverse_binds(self.skins(), skin)
    }

    /// The skeleton's own build.
    pub(crate) fn own(skeleton: &Skeleton) -> Self {
        let skins = skeleton.rig().skins.clone();
        Self::from_record(
            skeleton.clone(),
            throng_formats::Body { name: String::new(), rest: skeleton.rest(), skins },
        )
    }

    pub(super) fn from_record(skeleton: Skeleton, record: throng_formats::Body) -> Self {
        let mut stride = 1.0;
        if let Ok(leg) = Limb::LeftLeg.bones(&skeleton) {
            let length = |rest: &[Local]| {
                let model = Affine::of_pose(skeleton.tree(), rest);
                let [hip, knee, ankle] =
                    [leg.upper, leg.middle, leg.end].map(|bone| model[bone].origin());
                distance(hip, knee) + distance(knee, ankle)
            };
            stride = length(&record.rest) / length(&skeleton.rest());
        }
        Self(Arc::new(Build {
            stride: if stride.is_normal() { stride } else { 1.0 },
            skeleton,
            record,
        }))
    }

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// The folded rest pose.
    pub(crate) fn rest(&self) -> &[Local] {
        &self.0.record.rest
    }

    pub(crate) fn skins(&self) -> &[Skin] {
        &self.0.record.skins
    }

    /// The length of its legs over the skeleton's, by which travel and the hips' motion grow.
    pub(crate) fn stride(&self) -> f32 {
        self.0.stride
    }
}
