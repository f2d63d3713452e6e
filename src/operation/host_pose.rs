//! Blends in poses that the host makes, such as those of ragdolls.
//!
//! Few characters have one at a time, so the poses lie in a pool of the crowd's, and a character's
//! state holds only its place there.

use super::masks::MaskChoices;
use super::{Declarations, Evaluation, Shelf};
use crate::error::check_size;
use crate::pose::{Joint, Pose};
use crate::state::{Field, Host, fields};
use crate::{Error, Mask, Result, Transform};
use throng_formats::Local;
use throng_kernels::{Quad, io};

/// A pooled pose has each bone's translation, and then its rotation.
pub(crate) const QUADS_PER_BONE: usize = 2;

/// A pose of the host's, for [`crate::Crowd::set_host_pose`]. It covers the whole body at weight 1,
/// unless changed.
#[derive(Clone, Copy, Debug)]
pub struct HostPose<'a> {
    bones: &'a [Transform],
    weight: f32,
    mask: Option<&'a Mask>,
}

impl<'a> HostPose<'a> {
    /// A local transform for each bone, as [`crate::Crowd::local_pose`] gives them: with the lengths
    /// of the character's body, and without its size. Scales are not read, and stay as animated.
    pub fn local(bones: &'a [Transform]) -> Self {
        Self { bones, weight: 1.0, mask: None }
    }

    /// Blends from the animated pose (0) to this one (1).
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Multiplies the weight by one of the masks that the slot was declared with.
    pub fn mask(self, mask: &'a Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }
}

fields! {
    /// What a character takes from the pool.
    pub(crate) struct HostPoseSetting / HostPoseSettingInLanes {
        /// An index into the pool, or −1.
        place: f32,
        /// From 0 to 1.
        weight: f32,
        mask: f32,
    }
}

impl HostPoseSetting {
    pub const NONE: Self = Self { place: -1.0, weight: 0.0, mask: 0.0 };

    pub fn pooled(&self) -> Option<usize> {
        (self.place >= 0.0).then_some(self.place as usize)
    }
}

pub(crate) struct HostPoseOperation {
    pub setting: Field<HostPoseSetting, Host>,
    masks: MaskChoices,
    foldings: Vec<Local>,
}

impl HostPoseOperation {
    pub fn new(masks: &[Mask], declared: &mut Declarations) -> Result<Self> {
        let masks = MaskChoices::new(masks, &declared.skeleton)?;
        declared.state.meaning.extend([masks.len() as u8]);
        let setting = declared.state.host(HostPoseSetting::NONE);
        Ok(Self { setting, masks, foldings: declared.skeleton.foldings() })
    }

    /// Checks a pose, and gives its setting but for its place.
    pub fn check(&self, pose: &HostPose) -> Result<HostPoseSetting> {
        check_size("the number of transforms", pose.bones.len(), self.foldings.len())?;
        let is_usable = |bone: &Transform| {
            bone.translation.iter().all(|part| part.is_finite())
                && length(bone.rotation).is_normal()
        };
        if let Some(bone) = pose.bones.iter().position(|bone| !is_usable(bone)) {
            return Err(Error::invalid(format!(
                "bone {bone} of the pose is {:?}; give a finite translation and a unit quaternion",
                pose.bones[bone]
            )));
        }
        let weight = if pose.weight > 0.0 { pose.weight.min(1.0) } else { 0.0 };
        Ok(HostPoseSetting { weight, mask: self.masks.number(pose.mask)?, ..HostPoseSetting::NONE })
    }

    /// Writes a pose that has been checked into its place of the pool.
    pub fn store(&self, pose: &HostPose, quads: &mut [Quad]) {
        let folded = pose.bones.iter().zip(&self.foldings).map(|(bone, signs)| bone.flipped(signs));
        for (place, bone) in quads.as_chunks_mut::<QUADS_PER_BONE>().0.iter_mut().zip(folded) {
            let ([x, y, z], length) = (bone.translation, length(bone.rotation));
            *place = [[x, y, z, 0.0], bone.rotation.map(|part| part / length)];
        }
    }

    /// Blends each character's pose into the top one.
    pub fn record(&self, evaluation: &mut Evaluation) -> Result<()> {
        let mut entry = evaluation.pop_fitted()?;
        // Characters without one have tapes of their own, in which fixed bones stay fixed.
        if evaluation.constants.is_none_or(|own| own.host_posed) {
            let HostPoseSettingInLanes { place, weight, mask } = self.setting.load();
            entry.pose.revise(weight, |pose| {
                let stride = QUADS_PER_BONE * pose.joints.len();
                let quad = |index| io::lookup(Shelf::HostPoses as usize, stride, place, index);
                let joint = |(bone, own): (usize, &Joint)| Joint {
                    translation: quad(QUADS_PER_BONE * bone).slice(0),
                    rotation: quad(QUADS_PER_BONE * bone + 1),
                    scale: own.scale,
                };
                let hosts =
                    Pose::new(&pose.skeleton, pose.joints.iter().enumerate().map(joint).collect());
                pose.towards(&hosts, 0.0.into(), 0.0.into(), &self.masks.spread(mask, weight))
            })?;
        }
        evaluation.push(entry);
        Ok(())
    }
}

fn length(rotation: [f32; 4]) -> f32 {
    rotation.iter().map(|part| part * part).sum::<f32>().sqrt()
}
