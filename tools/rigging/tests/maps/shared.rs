//! Files of the corpus and of the cases beside it, and ways to look at what becomes of them.

use crate::rigs::degrees;
use std::path::Path;
use std::sync::LazyLock;
use throng_asset::math::{Posture, Quat, Vec3};
use throng_asset::{Asset, Clip, Quiet};
use throng_files::import::{ImportOptions, import};
use throng_rigging::maps::{self, retarget_clip};

/// A file under the folder that holds the corpus.
pub fn shared(file: &str) -> Asset {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(file);
    import(&[path], &ImportOptions::default(), &Quiet).unwrap().into_frames()
}

static LIBRARY: LazyLock<Asset> =
    LazyLock::new(|| shared("corpus/quaternius-ual/AnimationLibrary_Godot_Standard.gltf"));

/// Quaternius's rig with one of its clips.
pub fn library(clip: &str) -> Asset {
    let own = LIBRARY.clips.iter().find(|own| own.info.name == clip).unwrap();
    Asset { rig: LIBRARY.rig.clone(), clips: vec![own.clone()] }
}

/// The target with the source's first clip.
pub fn onto(source: &Asset, target: &Asset) -> Asset {
    let map = maps::retarget_map(&source.rig, &target.rig, None, &Quiet).unwrap();
    let clip = retarget_clip(&map, &source.rig, &target.rig, &source.clips[0]).unwrap();
    Asset { rig: target.rig.clone(), clips: vec![clip] }
}

pub fn still(asset: &mut Asset, pose: &Posture) {
    asset.clips = vec![Clip::new("still", 1.0, vec![pose.locals().to_vec(); 2])];
}

/// The frames of the first clip.
pub fn frames(asset: &Asset) -> Vec<Posture<'_>> {
    let posture = |pose: &Vec<_>| Posture::new(&asset.rig.skeleton, pose.clone());
    asset.clips[0].poses.iter().map(posture).collect()
}

pub fn role(asset: &Asset, role: &str) -> usize {
    asset.rig.humanoid.bone(role).unwrap_or_else(|| panic!("no bone is {role}"))
}

/// The name of the bone with a role, or nothing.
pub fn named<'a>(asset: &'a Asset, role: &str) -> &'a str {
    asset.rig.humanoid.bone(role).map_or("", |bone| &asset.rig.skeleton.bones[bone].name)
}

/// How far a bone is turned from its rest.
pub fn turn(frame: &Posture, bone: usize) -> Quat {
    frame.rotation(bone) * Posture::rest(frame.skeleton).rotation(bone).inverse()
}

/// The degrees by which it is tilted.
pub fn tilt(frame: &Posture, bone: usize) -> f64 {
    degrees(turn(frame, bone) * Vec3::unit_y(), Vec3::unit_y())
}

/// The least height of some roles in the first clip.
pub fn lowest(asset: &Asset, part: &str) -> f64 {
    let bones = ["left", "right"].map(|side| role(asset, &format!("{side}{part}")));
    frames(asset)
        .iter()
        .flat_map(|frame| bones.map(|bone| frame.at(bone).y))
        .fold(f64::MAX, f64::min)
}
