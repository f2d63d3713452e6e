//! Hands assets to the runtime, and reads the bones that it writes.

use throng::{Archive, Layout};
use throng_asset::{Asset, Error, Result};
use throng_formats::{Affine, Rig};

/// An asset as the runtime takes it.
pub(super) fn load(asset: &Asset) -> Result<Archive> {
    Ok(Archive::from_bytes(&asset.to_bytes()?)?)
}

/// A rig without the parts that name its clips.
pub(super) fn bare(rig: Rig) -> Rig {
    Rig { graphs: Vec::new(), layers: Vec::new(), ..rig }
}

/// Fails unless each bone is under the one before it, as bending a limb needs.
pub(super) fn require_chain(rig: &Rig, bones: &[usize]) -> Result<()> {
    let Some(link) = bones.windows(2).find(|link| !rig.skeleton.is_under(link[1], link[0])) else {
        return Ok(());
    };
    let [above, below] = [link[0], link[1]].map(|bone| &rig.skeleton.bones[bone].name);
    Err(Error::new(
        format!("{below:?} is not under {above:?}, so bending the limb cannot place it"),
        "export the rig with each limb as one chain of bones",
    ))
}

/// The output that a recording is made from.
pub(super) fn world_bones() -> Layout {
    Layout::bones().in_world_space()
}

/// The matrices in a row of [`world_bones`].
pub(super) fn matrices(row: &[f32]) -> &[Affine] {
    bytemuck::cast_slice(row)
}

/// Lets a failure of the runtime end the writing of an output.
pub(super) fn abandon(error: impl Into<Error>) -> std::io::Error {
    std::io::Error::other(error.into())
}
