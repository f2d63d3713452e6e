//! The `.throng` archive: its layout, and writing, mapping and checking it.
//!
//! This crate is internal to `throng` and makes no promise about its API. The bytes that it reads
//! and writes are stable; `docs/archive.md` describes them.

#[cfg(target_endian = "big")]
compile_error!("throng uses little-endian archives in place, so it needs a little-endian target");

mod check;
mod clip;
mod container;
pub mod database;
mod error;
pub mod frames;
pub mod graph;
mod local;
mod maps;
pub mod packed;
mod reader;
mod rig;
mod storage;
mod writer;

pub use clip::{Additive, ClipEntry, ClipInfo, ClipKind, Cue, Probe};
pub use container::VERSION;
pub use error::FormatError;
pub use local::Local;
pub use maps::{Carried, Follow, Helpers, MirrorMap, Pelvis, RetargetMap, TranslationMode, Twist};
pub use reader::Archive;
pub use rig::{
    Affine, Body, Bone, Humanoid, Layer, LayerChain, Mask, Profile, ProfileMode, Rig, Skeleton,
    Skin, Socket, Standing,
};
pub use storage::Storage;
pub use writer::{EncodedClip, write, write_with_databases};

/// The most bones that a skeleton may have.
pub const MAX_BONES: usize = 16_384;
/// The most clips that one archive may hold.
pub const MAX_CLIPS: usize = 1 << 20;
/// The most frames that one clip may have; up to here an `f32` time tells frames well apart.
pub const MAX_FRAMES: usize = 1 << 20;

/// Declares records that are stored through `rkyv`. Their fields are part of the file format.
macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
        #[rkyv(attr(doc(hidden)))]
        $item
    )*};
}
pub(crate) use records;
