//! What archives hold, as shared, read-only handles.

mod archive;
mod body;
mod clip;
mod clip_set;
mod database;
mod file;
mod keys;
mod layer;
mod limb;
mod maps;
mod mask;
mod profile;
mod skeleton;
mod socket;

pub use archive::Archive;
pub(crate) use archive::named;
pub use body::Body;
pub use clip::{AdditiveSpace, Clip};
pub use clip_set::ClipSet;
pub(crate) use database::RigClips;
pub use database::{Database, Tags};
pub(crate) use keys::{ROOT, ROOT_AT_END, ROOT_SLOPE};
pub(crate) use layer::{Chain, chain_of_each_bone};
pub use layer::{Layer, Sliders};
pub(crate) use limb::Bones;
pub use limb::Limb;
pub use maps::{MirrorMap, RetargetMap};
pub use mask::Mask;
pub use profile::Profile;
pub use skeleton::Skeleton;
pub use socket::Socket;
