//! Stance, the probe, the post-pass, loops, additives and planted feet, on the built-in humanoid,
//! whose gaits are made with known speeds and footfalls.

mod additives;
mod corpus;
mod edits;
mod gates;
mod planting;
mod post_pass;
mod smooth_root;
mod stance;

use std::sync::LazyLock;
use throng_asset::math::{Quat, Transform, Vec3, model_pose};
use throng_asset::{Asset, Clip, RootKey};
use throng_formats::Rig;

static FIGURE: LazyLock<Asset> = LazyLock::new(throng_samples::humanoid::asset);

fn rig() -> &'static Rig {
    &FIGURE.rig
}

fn bone(role: &str) -> usize {
    rig().humanoid.bone(role).unwrap()
}

/// A built-in clip without its stance flags, markers and figures.
fn clip(name: &str) -> Clip {
    let mut clip = FIGURE.clips.iter().find(|clip| clip.info.name == name).unwrap().clone();
    (clip.stance, clip.info.probe, clip.info.markers) = (None, None, Vec::new());
    clip
}

fn placement(key: RootKey) -> Transform {
    let translation = Vec3::new(key.x, 0.0, key.z);
    Transform { translation, rotation: Quat::yaw(key.yaw), ..Transform::IDENTITY }
}

/// Moves the hips in every frame. The bones above them are at the origin, unturned.
fn move_hips(clip: &mut Clip, by: impl Fn(usize) -> Transform) {
    for (frame, pose) in clip.poses.iter_mut().enumerate() {
        pose[bone("hips")] = by(frame).then(pose[bone("hips")]);
    }
}

/// A gait with its travel on the hips, as a capture has it.
fn travelling(name: &str) -> Clip {
    let mut clip = clip(name);
    let keys = clip.root.take().unwrap();
    move_hips(&mut clip, |frame| placement(keys[frame]));
    clip
}

/// The speed of a gait's root track.
fn speed_of(name: &str) -> f64 {
    let clip = clip(name);
    let end = *clip.root.unwrap().last().unwrap();
    end.x.hypot(end.z) / f64::from(clip.info.duration)
}

/// Where a bone is in a frame, root track included.
fn world(rig: &Rig, clip: &Clip, frame: usize, bone: usize) -> Vec3 {
    let root = placement(clip.root.as_ref().map_or_else(RootKey::default, |keys| keys[frame]));
    root.to_matrix()
        .transform_point3(model_pose(&rig.skeleton, &clip.poses[frame])[bone].position())
}
