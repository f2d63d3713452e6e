//! Turns a clip into its differences from a reference.

use crate::Clip;
use crate::math::{Quat, Transform, Vec3, model_pose};
use throng_formats::{Additive, Rig};

/// What an additive clip is the difference from.
#[derive(Clone, Copy)]
pub enum Reference<'a> {
    /// One pose for all frames, such as the rest pose or a frame of any clip.
    Pose(&'a [Transform]),
    /// Another clip of the rig, stretched to the same duration.
    Clip(&'a Clip),
}

/// Replaces a clip's channels by their differences from a reference. Float tracks stay as they
/// are; a root track, stance flags and probe figures mean nothing for a difference and are dropped.
pub fn make_additive(rig: &Rig, clip: &mut Clip, space: Additive, reference: Reference) {
    let steps = (clip.poses.len() - 1).max(1) as f64;
    for (frame, pose) in clip.poses.iter_mut().enumerate() {
        *pose = match reference {
            Reference::Pose(base) => difference(rig, pose, base, space),
            Reference::Clip(base) => {
                let time = f64::from(base.info.duration) * frame as f64 / steps;
                difference(rig, pose, &base.sample(time), space)
            }
        };
    }
    if let Reference::Clip(base) = reference {
        let channels = clip.stepped.iter_mut().flatten().zip(base.stepped.iter().flatten());
        channels.for_each(|(own, base)| *own &= base);
    }
    if space == Additive::RootSpace {
        // A rotation in root space moves with every bone above it.
        for bone in 0..clip.stepped.len() {
            let above = rig.skeleton.parent(bone).is_none_or(|parent| clip.stepped[parent][1]);
            clip.stepped[bone][1] &= above;
        }
    }
    (clip.info.additive, clip.info.probe) = (Some(space), None);
    (clip.root, clip.stance) = (None, None);
}

/// Replaces an additive clip's differences by the poses that they give on the rest pose.
pub fn add_to_rest(rig: &Rig, clip: &mut Clip) {
    let Some(space) = clip.info.additive.take() else { return };
    let rest = crate::math::rest_pose(&rig.skeleton);
    let base = root_space(rig, &rest);
    for pose in &mut clip.poses {
        let mut turned = base.clone();
        for (bone, (local, rest)) in pose.iter_mut().zip(&rest).enumerate() {
            let rotation = match rig.skeleton.parent(bone) {
                Some(parent) if space == Additive::RootSpace => {
                    turned[bone] = local.rotation * base[bone];
                    turned[parent].inverse() * turned[bone]
                }
                _ => rest.rotation * local.rotation,
            };
            if rig.skeleton.parent(bone).is_none() && rig.humanoid.bone("hips") == Some(bone) {
                turned[bone] = rotation;
            }
            let translation = rest.translation + local.translation;
            *local = Transform { translation, rotation, scale: rest.scale * local.scale };
        }
    }
}

fn difference(
    rig: &Rig,
    pose: &[Transform],
    base: &[Transform],
    space: Additive,
) -> Vec<Transform> {
    let ratio = |own: f64, base: f64| if base == 0.0 { 1.0 } else { own / base };
    let local = |(own, base): (&Transform, &Transform)| Transform {
        translation: own.translation - base.translation,
        rotation: (base.rotation.inverse() * own.rotation).normalized(),
        scale: Vec3::from([0, 1, 2].map(|axis| ratio(own.scale[axis], base.scale[axis]))),
    };
    let mut differences: Vec<_> = pose.iter().zip(base).map(local).collect();
    if space == Additive::RootSpace {
        let (own, base) = (root_space(rig, pose), root_space(rig, base));
        for bone in (0..pose.len()).filter(|&bone| rig.skeleton.parent(bone).is_some()) {
            differences[bone].rotation = (own[bone] * base[bone].inverse()).normalized();
        }
    }
    differences
}

/// Each bone's rotation relative to its top bone, or in model space where that is the hips.
fn root_space(rig: &Rig, pose: &[Transform]) -> Vec<Quat> {
    let (placed, hips) = (model_pose(&rig.skeleton, pose), rig.humanoid.bone("hips"));
    let rotation = |bone: usize| {
        let root =
            rig.skeleton.lineage(hips.unwrap_or(bone)).last().filter(|&top| Some(top) != hips);
        root.map_or(Quat::IDENTITY, |root| placed[root].rotation.inverse()) * placed[bone].rotation
    };
    (0..pose.len()).map(rotation).collect()
}
