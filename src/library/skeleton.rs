//! A skeleton's bones, roles and skins.

use super::file::ArchiveFile;
use crate::affine::{Affine, distance};
use crate::error::pick;
use crate::{Error, Result, Transform};
use throng_formats::{Humanoid, Local, Rig, Skin, Standing};

/// A tree of bones, numbered from 0 with parents first.
///
/// Two skeletons are equal if their names, tree and rest pose are, whichever archives they are from.
#[derive(Clone, Debug)]
pub struct Skeleton(pub(super) ArchiveFile);

impl PartialEq for Skeleton {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint() && self.bone_count() == other.bone_count()
    }
}

impl Skeleton {
    /// How many bones it has.
    pub fn bone_count(&self) -> usize {
        self.tree().bones.len()
    }

    /// The index of the bone that has this name, or else this VRM humanoid role, such as `leftHand`.
    /// Wherever this crate takes a bone's name, it takes a role too.
    ///
    /// # Errors
    ///
    /// Fails if no bone fits, or if several have the name.
    pub fn bone(&self, name: &str) -> Result<usize> {
        let names = self.tree().bones.iter().map(|bone| bone.name.as_str());
        let named = names.clone().enumerate().filter(|&(_, known)| known == name);
        match Vec::from_iter(named.map(|(bone, _)| bone)) {
            bones if bones.len() > 1 => Err(Error::AmbiguousBone { name: name.to_owned(), bones }),
            bones => bones.first().copied().or(self.humanoid().bone(name)).ok_or_else(|| {
                let roles = self.humanoid().roles.iter().map(|(role, _)| role.as_str());
                Error::unknown("bone", name, names.chain(roles))
            }),
        }
    }

    /// A bone's name, if there is such a bone.
    pub fn bone_name(&self, bone: usize) -> Option<&str> {
        self.tree().bones.get(bone).map(|bone| bone.name.as_str())
    }

    /// A bone's parent, if it has one.
    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.tree().bones.get(bone)?.parent.map(|parent| parent as usize)
    }

    /// A bone's VRM humanoid role, if it has one.
    pub fn role(&self, bone: usize) -> Option<&str> {
        self.humanoid().role(bone)
    }

    /// Every bone's rest transform in local space, as authored.
    pub fn rest_pose(&self) -> Vec<Transform> {
        let unfold = |(rest, signs): (Local, Local)| Transform::from_local(rest).flipped(&signs);
        self.rest().into_iter().zip(self.foldings()).map(unfold).collect()
    }

    /// Each skin's name, with the bone of each of its joints.
    pub fn skins(&self) -> impl ExactSizeIterator<Item = (&str, Vec<usize>)> {
        let bones = |joints: &[u32]| joints.iter().map(|&bone| bone as usize).collect();
        self.0.rig().skins.iter().map(move |skin| (skin.name.as_str(), bones(&skin.joints)))
    }

    /// The inverse bind matrix of each joint of the skin at an index, 3×4 by rows. A joint's entry
    /// of [`crate::Layout::skin`] is its bone's of [`crate::Layout::bones`] times this, so on a limb
    /// that was authored at a negative scale it holds the reflection.
    ///
    /// # Errors
    ///
    /// Fails if there is no such skin.
    pub fn inverse_binds(&self, skin: usize) -> Result<&[[f32; 12]]> {
        inverse_binds(&self.rig().skins, skin)
    }

    /// The yaw that a humanoid faces in model space, in radians from +Z towards +X: 0 for most rigs,
    /// and ±π for one that rests facing −Z. A character faces this plus its placement's yaw. It is 0
    /// for other rigs.
    pub fn facing(&self) -> f32 {
        self.humanoid().standing.as_ref().map_or(0.0, |standing| standing.facing)
    }

    /// A hash of the names, the tree and the rest pose.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    pub(crate) fn rig(&self) -> &Rig {
        self.0.rig()
    }

    pub(crate) fn tree(&self) -> &throng_formats::Skeleton {
        &self.0.rig().skeleton
    }

    pub(crate) fn humanoid(&self) -> &Humanoid {
        &self.0.rig().humanoid
    }

    /// The folded rest pose.
    pub(crate) fn rest(&self) -> Vec<Local> {
        self.tree().bones.iter().map(|bone| bone.rest).collect()
    }

    /// For each bone, the signs between its authored local and its folded one.
    pub(crate) fn foldings(&self) -> Vec<Local> {
        let bones = self.tree().bones.iter().zip(self.tree().parent_signs());
        bones.map(|(bone, signs)| bone.folding(signs)).collect()
    }

    pub(crate) fn standing(&self) -> Result<&Standing> {
        self.humanoid().standing.as_ref().ok_or_else(not_humanoid)
    }

    /// The length of a humanoid's thigh and shin together, in metres.
    pub(crate) fn leg_length(&self) -> Option<f32> {
        let places = Affine::of_pose(self.tree(), &self.rest());
        let place = |role| Some(places[self.humanoid().bone(role)?].origin());
        let [hip, knee, ankle] = ["leftUpperLeg", "leftLowerLeg", "leftFoot"].map(place);
        Some(distance(hip?, knee?) + distance(knee?, ankle?)).filter(|length| length.is_normal())
    }

    /// The bone of a role, whatever other bones are named.
    pub(crate) fn role_bone(&self, role: &str) -> Result<usize> {
        self.humanoid().bone(role).ok_or_else(not_humanoid)
    }

    /// Whether a bone is the origin of root space for those under it: a top bone, but not the hips.
    pub(crate) fn is_root(&self, bone: usize) -> bool {
        let above_hips = |hips| hips != bone && self.tree().is_under(hips, bone);
        self.parent(bone).is_none() && self.humanoid().bone("hips").is_none_or(above_hips)
    }

    /// Fails unless `other` is this skeleton.
    pub(crate) fn accept(&self, other: &Self, item: impl FnOnce() -> String) -> Result<()> {
        if self == other { Ok(()) } else { Err(Error::WrongSkeleton { item: item() }) }
    }
}

pub(super) fn inverse_binds(skins: &[Skin], index: usize) -> Result<&[[f32; 12]]> {
    Ok(bytemuck::cast_slice(&pick("skin", skins, index)?.inverse_binds))
}

fn not_humanoid() -> Error {
    Error::invalid("the skeleton has no humanoid roles; import it again with `--roles`")
}
