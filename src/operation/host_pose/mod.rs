//! Blends in poses that the host makes, such as those of ragdolls.
//!
//! Few characters have one at a time, so the poses lie in a pool of the crowd's, and a character's
//! state holds only its place there.

mod placing;

use super::masks::MaskChoices;
use super::{Declarations, Evaluation, Shelf};
use crate::error::check_size;
use crate::state::{Field, Host, fields};
use crate::{Error, Mask, Result, Transform};
use placing::space;
use throng_formats::Local;
use throng_kernels::{Quad, Vector, io};

/// A pooled pose has each bone's translation with its [`space`], and then its rotation.
pub(crate) const QUADS_PER_BONE: usize = 2;

/// A pose of the host's, for [`crate::Crowd::set_host_pose`]. It covers the whole body at weight 1,
/// unless changed.
#[derive(Clone, Copy, Debug)]
pub struct HostPose<'a> {
    transforms: &'a [Transform],
    /// The bones that the transforms are of, if they are in world space.
    placed: Option<&'a [usize]>,
    weight: f32,
    mask: Option<&'a Mask>,
}

impl<'a> HostPose<'a> {
    /// A local transform for each bone, as [`crate::Crowd::local_pose`] gives them: with the lengths
    /// of the character's body, and without its size. Scales are not read, and stay as animated.
    pub fn local(bones: &'a [Transform]) -> Self {
        Self { transforms: bones, placed: None, weight: 1.0, mask: None }
    }

    /// Where some bones are in world space, as a physics engine has them and as
    /// [`crate::Crowd::world_pose`] gives them, with one transform for each. At weight 1 they are
    /// drawn just there, however the character moves and turns. The mask must have all of them, and the
    /// level of detail must keep them and the bones above them. Other bones stay as animated against
    /// their parents. Scales are not read.
    ///
    /// Blending joint angles would swing limbs through the floor. So if a humanoid's hips are among
    /// the bones, a partial blend raises them to keep its limbs out of a floor or an even slope. The
    /// ground is estimated from the two poses.
    pub fn world(bones: &'a [usize], transforms: &'a [Transform]) -> Self {
        Self { placed: Some(bones), ..Self::local(transforms) }
    }

    /// Each transform with its bone.
    fn bones(&self) -> impl Iterator<Item = (usize, &Transform)> {
        let bone = |at: usize| self.placed.map_or(at, |bones| bones[at]);
        self.transforms.iter().enumerate().map(move |(at, transform)| (bone(at), transform))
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
        let count = self.foldings.len();
        let needed = pose.placed.map_or(count, <[usize]>::len);
        check_size("the number of transforms", pose.transforms.len(), needed)?;
        if let Some((bone, _)) = pose.bones().find(|&(bone, _)| bone >= count) {
            return Err(Error::invalid(format!(
                "the pose places bone {bone}, but the skeleton has {count}; use the indices of `Skeleton::bone`"
            )));
        }
        let bones = pose.placed.unwrap_or_default();
        if let Some(at) = (0..bones.len()).find(|&at| bones[..at].contains(&bones[at])) {
            return Err(Error::invalid(format!(
                "the pose places bone {} twice; give each bone once",
                bones[at]
            )));
        }
        let is_usable = |bone: &Transform| {
            bone.translation.iter().all(|part| part.is_finite())
                && length(bone.rotation).is_normal()
        };
        if let Some((bone, own)) = pose.bones().find(|(_, own)| !is_usable(own)) {
            return Err(Error::invalid(format!(
                "bone {bone} of the pose is {own:?}; give a finite translation and a unit quaternion"
            )));
        }
        let weight = if pose.weight > 0.0 { pose.weight.min(1.0) } else { 0.0 };
        Ok(HostPoseSetting { weight, mask: self.masks.number(pose.mask)?, ..HostPoseSetting::NONE })
    }

    /// Writes a pose that has been checked into its place of the pool.
    pub fn store(&self, pose: &HostPose, quads: &mut [Quad]) {
        let places = quads.as_chunks_mut::<QUADS_PER_BONE>().0;
        places.fill([[0.0, 0.0, 0.0, space::UNSAID], Local::IDENTITY.rotation]);
        for (bone, &own) in pose.bones() {
            let (own, space) = match pose.placed {
                Some(_) => (own, space::WORLD),
                None => (own.flipped(&self.foldings[bone]), space::LOCAL),
            };
            let ([x, y, z], length) = (own.translation, length(own.rotation));
            places[bone] = [[x, y, z, space], own.rotation.map(|part| part / length)];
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
                let given = |bone: usize| [0, 1].map(|at| quad(QUADS_PER_BONE * bone + at));
                let hosts = placing::in_local_space(&pose, given, &evaluation.world);
                let shares = self.masks.spread(mask, weight);
                let mut blend = pose.clone().towards(&hosts, 0.0.into(), 0.0.into(), &shares)?;
                if let Some(hips) = pose.skeleton.humanoid().bone("hips") {
                    let is_placed = given(hips)[0].slice::<1>(3).greater(space::LOCAL);
                    let lift = placing::dip(&blend, [&pose, &hosts], shares[hips])
                        * is_placed
                        * shares[hips].greater(0.0);
                    blend.shift(hips, Vector::from([0.0, 1.0, 0.0]).scaled(lift));
                }
                Ok(blend)
            })?;
        }
        evaluation.push(entry);
        Ok(())
    }
}

fn length(rotation: [f32; 4]) -> f32 {
    rotation.iter().map(|part| part * part).sum::<f32>().sqrt()
}
