//! Turns a clip into its differences from a reference.

use crate::Clip;
use crate::math::{Quat, Transform, Vec3, rest_pose};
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
    let rest = rest_pose(&rig.skeleton);
    clip.poses.iter_mut().for_each(|pose| *pose = added(rig, &rest, pose, space));
}

/// `base` with differences applied at full weight.
pub fn added(
    rig: &Rig,
    base: &[Transform],
    change: &[Transform],
    space: Additive,
) -> Vec<Transform> {
    let before = root_space(rig, base);
    let after = |bone: usize| change[bone].rotation * before[bone];
    let local = |bone: usize| {
        let rotation = if space == Additive::Local || is_root(rig, bone) {
            base[bone].rotation * change[bone].rotation
        } else {
            let parent = rig.skeleton.parent(bone).filter(|&parent| !is_root(rig, parent));
            parent.map_or(Quat::IDENTITY, after).inverse() * after(bone)
        };
        let translation = base[bone].translation + change[bone].translation;
        Transform { translation, rotation, scale: base[bone].scale * change[bone].scale }
    };
    (0..base.len()).map(local).collect()
}

/// The differences that take `base` to `pose`.
pub fn difference(
    rig: &Rig,
    pose: &[Transform],
    base: &[Transform],
    space: Additive,
) -> Vec<Transform> {
    let (before, after) = (root_space(rig, base), root_space(rig, pose));
    let ratio = |own: f64, base: f64| if base == 0.0 { 1.0 } else { own / base };
    let local = |(bone, (own, base)): (usize, (&Transform, &Transform))| {
        let rotation = if space == Additive::Local || is_root(rig, bone) {
            base.rotation.inverse() * own.rotation
        } else {
            after[bone] * before[bone].inverse()
        };
        Transform {
            translation: own.translation - base.translation,
            rotation: rotation.normalized(),
            scale: Vec3::from([0, 1, 2].map(|axis| ratio(own.scale[axis], base.scale[axis]))),
        }
    };
    pose.iter().zip(base).enumerate().map(local).collect()
}

/// Whether a bone is the origin of root space: the top bone above the hips, or without roles any
/// top bone. Under other top bones, the hips among them, root space is model space.
fn is_root(rig: &Rig, bone: usize) -> bool {
    let is_above = |hips: usize| hips != bone && rig.skeleton.is_under(hips, bone);
    rig.skeleton.parent(bone).is_none() && rig.humanoid.bone("hips").is_none_or(is_above)
}

fn root_space(rig: &Rig, pose: &[Transform]) -> Vec<Quat> {
    let mut rotations: Vec<Quat> = Vec::with_capacity(pose.len());
    for (bone, local) in pose.iter().enumerate() {
        let above = rig.skeleton.parent(bone).map_or(Quat::IDENTITY, |parent| rotations[parent]);
        rotations.push(if is_root(rig, bone) { Quat::IDENTITY } else { above * local.rotation });
    }
    rotations
}
