//! What an import refuses. Each limit is far above real use, and is checked before the memory or
//! time that it guards is spent. `docs/importing.md` lists them.

use throng_asset::{Error, Result};
pub use throng_formats::{MAX_BONES, MAX_FRAMES};

/// The largest source file or glTF buffer, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 31;
/// The most nodes in one file, bones or not.
pub const MAX_NODES: usize = 1 << 18;
/// The longest chain of parents.
pub const MAX_DEPTH: usize = 2048;
/// The most takes in one file.
pub const MAX_TAKES: usize = 1 << 16;
/// The most float tracks in one take.
pub const MAX_FLOATS: usize = 1 << 14;
/// The most joints over all skins of one file.
pub const MAX_SKIN_JOINTS: usize = 1 << 20;
/// The most frames × bones in one clip, after resampling.
pub const MAX_CLIP_SAMPLES: usize = 1 << 24;
/// The most frames × bones over all clips of one import.
pub const MAX_IMPORT_SAMPLES: usize = 1 << 26;
/// The frames × bones that the takes of any file may come to, however small it is. They take 170 MB.
pub const BASE_WORK: usize = 1 << 21;
/// The further frames × bones for each byte of a file. Of the files that tests read, the one with
/// the sparsest keys has 0.4.
pub const WORK_PER_BYTE: usize = 8;
/// The most numbers that one glTF file's keys and bind matrices may unpack to, and its mesh likewise.
pub const MAX_NUMBERS: usize = 1 << 27;
/// The most memory that reading one FBX file may take, for its scene and again for scratch.
pub const MAX_FBX_MEMORY: usize = 1 << 31;
/// The most vertices of one character's mesh, over all its parts.
pub const MAX_VERTICES: usize = 1 << 21;
/// The most triangles, likewise.
pub const MAX_TRIANGLES: usize = 1 << 22;
/// The most bytes of its images together, which is more than a page can hold.
pub const MAX_IMAGE_BYTES: usize = 1 << 29;
/// The largest translation in metres, and the largest scale.
pub const MAX_MAGNITUDE: f64 = 1e9;

/// The frames × bones that a file of this size may ask for.
pub(crate) fn work_allowed(bytes: usize) -> usize {
    bytes.saturating_mul(WORK_PER_BYTE).saturating_add(BASE_WORK)
}

/// Refuses a `count` of `things` above `limit`.
pub(crate) fn at_most(count: usize, limit: usize, things: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(Error::new(
        format!("it has {count} {things}, and the limit is {limit}"),
        "export only the character and the clips that you need",
    ))
}
