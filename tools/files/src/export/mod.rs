//! Exports rigs and clips as binary glTF.
//!
//! [`export`] writes a skeleton by itself, and [`export_into`] adds clips to a user's character.

mod animation;
mod authored;
mod character;
pub mod format;
mod glb;
mod morphs;

pub use character::GltfCharacter;
pub use glb::Glb;

use animation::Animation;
use throng_asset::math::skin_of_all_bones;
use throng_asset::motion::{add_to_rest, restore_root};
use throng_asset::{Asset, Clip, Report, Result};
use throng_formats::Rig;

/// The skeleton, skins and clips of an asset.
pub fn export(Asset { rig, clips }: Asset, report: &dyn Report) -> Result<Glb> {
    let skeleton = &rig.skeleton;
    let mut glb = Glb::of_skeleton(skeleton);
    let nodes = Vec::from_iter(0..skeleton.bones.len());
    let mut is_joint = vec![false; nodes.len()];
    for skin in rig.skins.iter().filter(|skin| !skin.joints.is_empty()) {
        skin.joints.iter().for_each(|&bone| is_joint[bone as usize] = true);
        glb.add_skin(skeleton, skin);
    }
    // Readers tell bones from other nodes by the skins that list them.
    if is_joint.contains(&false) {
        glb.add_skin(skeleton, &skin_of_all_bones(skeleton));
    }
    for clip in as_played(&rig, clips, report) {
        let mut animation = Animation::new(&mut glb, &clip);
        animation.add_poses(skeleton, &nodes)?;
        animation.add_extras(&clip.floats.iter().collect::<Vec<_>>())?;
        animation.finish();
    }
    Ok(glb)
}

/// A character with the clips of an asset, bound by bone name.
pub fn export_into(
    character: GltfCharacter,
    Asset { rig, clips }: Asset,
    report: &dyn Report,
) -> Result<Glb> {
    character.with_clips(&rig, as_played(&rig, clips, report), report)
}

/// Clips as whole poses, since glTF knows neither root tracks nor differences.
fn as_played(rig: &Rig, mut clips: Vec<Clip>, report: &dyn Report) -> Vec<Clip> {
    for clip in &mut clips {
        if clip.info.additive.is_some() {
            report.note(&format!(
                "clip {:?} is additive, so it is put on the rest pose",
                clip.info.name
            ));
            add_to_rest(rig, clip);
        }
        restore_root(rig, clip);
    }
    clips
}
