//! Exports rigs and clips as binary glTF or BVH.
//!
//! [`export`] writes a skeleton by itself, [`export_into`] adds clips to a user's character, and
//! [`export_bvh`] writes one clip. [`Playback`] says how the clips are to play.

mod animation;
mod authored;
mod bvh;
mod character;
pub mod format;
mod glb;
mod morphs;
mod playback;
pub mod surfaces;

pub use character::GltfCharacter;
pub use glb::Glb;
pub use playback::Playback;

use animation::Animation;
use playback::as_played;
use std::path::Path;
use throng_asset::output::write_atomically;
use throng_asset::{Asset, Clip, Report, Result};
use throng_formats::Rig;

/// The skeleton, skins and clips of an asset.
pub fn export(Asset { rig, clips }: Asset, report: &dyn Report) -> Result<Glb> {
    let skeleton = &rig.skeleton;
    let mut glb = Glb::of_skeleton(skeleton);
    glb.add_skins(skeleton, &rig.skins);
    let nodes = Vec::from_iter(0..skeleton.bones.len());
    for clip in clips {
        let clip = as_played(&rig, clip, report);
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
    let clips = clips.into_iter().map(|clip| as_played(&rig, clip, report)).collect();
    character.with_clips(&rig, clips, report)
}

/// Writes one clip as BVH, in centimetres, whole or not at all.
pub fn export_bvh(rig: &Rig, clip: Clip, path: &Path, report: &dyn Report) -> Result<()> {
    let clip = as_played(rig, clip, report);
    let file = bvh::BvhFile::new(&rig.skeleton, &clip, report)?;
    write_atomically(path, |out| file.write(out))
}
