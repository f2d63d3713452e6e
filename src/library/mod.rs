//! What archives hold, as shared, read-only handles.

mod archive;
mod body;
mod clip;
mod clip_set;
mod layer;
mod maps;
mod mask;
mod skeleton;

pub use archive::Archive;
pub(crate) use archive::named;
pub use body::{Body, Socket};
pub use clip::{AdditiveSpace, Clip};
pub use clip_set::ClipSet;
pub(crate) use clip_set::{Playhead, clip_number};
pub(crate) use layer::chain_of_each_bone;
pub use layer::{Chain, Layer, Sliders};
pub use maps::{MirrorMap, RetargetMap};
pub use mask::{Mask, Profile};
pub use skeleton::Skeleton;
