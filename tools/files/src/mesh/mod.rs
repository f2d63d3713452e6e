//! Reads a character's skinned mesh from a glTF, GLB, VRM or FBX file, and fits it to skeletons.

mod draft;
#[cfg(feature = "fbx")]
mod fbx;
mod fit;
mod gltf;
pub(crate) mod images;
mod merging;
mod reader;
mod rebind;
mod weights;

pub use fit::{Fit, one_for_each};
pub use reader::MeshFile;
