//! Mirrors one pose through a mirror map.

use throng_asset::math::{Posture, Quat, Transform, Vec3, reflect, reflect_turn};
use throng_asset::{Error, Result, RootKey};
use throng_formats::{MirrorMap, Skeleton};

/// An axis lies along its partner's if the cosine between them is within this of 0 or 1.
const ALIGNED: f64 = 1e-4;

/// A mirror map with its skeleton's corrections worked out, ready for poses.
pub struct Reflector {
    axis: usize,
    bones: Vec<Correction>,
}

struct Correction {
    partner: usize,
    /// From the image of the partner's parent's frame to the bone's parent's.
    before: Quat,
    /// From the bone's frame to the image of its partner's.
    after: Quat,
    /// For each of the bone's axes, how much of it lies along each of its partner's.
    axes: [Vec3; 3],
    unmatched: bool,
}

/// The ways in which a bone's mirror image is inexact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BoneFlags {
    /// Its parent's partner is not its partner's parent, so it and its children do not reflect.
    pub unmatched: bool,
    /// Its axes do not lie along its partner's, so non-uniform scale is inexact.
    pub scale_approximate: bool,
}

impl Reflector {
    /// Fails if the map was built for another skeleton.
    pub fn new(map: &MirrorMap, skeleton: &Skeleton) -> Result<Self> {
        if map.skeleton != skeleton.fingerprint() || map.partners.len() != skeleton.bones.len() {
            let problem = format!("the mirror map {:?} was built for another skeleton", map.name);
            return Err(Error::new(problem, "build it again from its JSON form"));
        }
        let axis = usize::from(map.axis);
        let reference = Posture::stored(skeleton, &map.reference);
        let partner_of = |bone: usize| map.partners[bone] as usize;
        let correction = |bone: usize| {
            let partner = partner_of(bone);
            let after = reflect_turn(reference.rotation(partner), axis).inverse()
                * reference.rotation(bone);
            Correction {
                partner,
                before: reference.frame(bone).inverse()
                    * reflect_turn(reference.frame(partner), axis),
                after,
                // The squares of a unit vector's components sum to 1, so they serve as shares.
                axes: after.to_matrix().cols.map(|column| column * column),
                unmatched: skeleton.parent(bone).map(partner_of) != skeleton.parent(partner),
            }
        };
        Ok(Self { axis, bones: (0..skeleton.bones.len()).map(correction).collect() })
    }

    /// The mirror image of a local pose.
    pub fn pose(&self, pose: &[Transform]) -> Vec<Transform> {
        let mirrored = |bone: &Correction| {
            let other = pose[bone.partner];
            let uniform = other.scale.component_min() == other.scale.component_max();
            Transform {
                translation: bone.before * reflect(other.translation, self.axis),
                rotation: (bone.before * reflect_turn(other.rotation, self.axis) * bone.after)
                    .normalized(),
                scale: if uniform {
                    other.scale
                } else {
                    bone.axes.map(|shares| shares.dot(other.scale)).into()
                },
            }
        };
        self.bones.iter().map(mirrored).collect()
    }

    /// The mirror image of a root key, or of a step of root motion.
    pub fn root(&self, key: RootKey) -> RootKey {
        let place = reflect(key.position(), self.axis);
        RootKey { x: place.x, z: place.z, yaw: if self.axis == 1 { key.yaw } else { -key.yaw } }
    }

    /// How a bone's image is inexact, if it is.
    pub fn flags(&self, bone: usize) -> BoneFlags {
        let Correction { axes, unmatched, .. } = self.bones[bone];
        let oblique = |share: &f64| share.sqrt().min(1.0 - share.sqrt()) > ALIGNED;
        BoneFlags {
            unmatched,
            scale_approximate: axes.iter().flat_map(Vec3::as_array).any(oblique),
        }
    }
}
