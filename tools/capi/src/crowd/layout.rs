//! Describes one output.

use crate::arguments::{Growing, Name, array, ends_with, handles, unknown};
use crate::status::Result;
use std::mem::MaybeUninit;
use throng::{Engine, Format, Socket};

/// Every bone's model matrix times the inverse of its rest one, padded to a multiple of 64 bytes.
pub const CONTENT_PALETTE: u32 = 0;
/// The palette of `skin`, in its joint order, padded likewise.
pub const CONTENT_SKIN: u32 = 1;
/// Every bone's own transform.
pub const CONTENT_BONES: u32 = 2;
/// The transform of each of `sockets`.
pub const CONTENT_SOCKETS: u32 = 3;
/// One transform, from the character's model space to the world.
pub const CONTENT_PLACEMENT: u32 = 4;
/// Eight floats: the lowest corner of a box around the bones, 0, the highest corner, 0.
pub const CONTENT_BOUNDS: u32 = 5;
/// A float for each of `tracks`.
pub const CONTENT_FLOAT_TRACKS: u32 = 6;

/// The engine's format; without an engine, 3x4 by rows.
pub const FORMAT_DEFAULT: u32 = 0;
/// 12 floats by rows; the translation is at 3, 7 and 11.
pub const FORMAT_ROWS_3X4: u32 = 1;
/// 12 floats by columns; the translation is at 9 to 11.
pub const FORMAT_COLUMNS_3X4: u32 = 2;
/// 16 floats by rows.
pub const FORMAT_ROWS_4X4: u32 = 3;
/// 16 floats by columns; the translation is at 12 to 14.
pub const FORMAT_COLUMNS_4X4: u32 = 4;
/// 12 half-precision floats by rows, for model space only.
pub const FORMAT_HALF_ROWS_3X4: u32 = 5;
/// 8 floats: the real part xyzw, then the dual part. Scale is refused.
pub const FORMAT_DUAL_QUATERNION: u32 = 6;
/// 8 floats: the position, a 1, and the rotation xyzw.
pub const FORMAT_POSITION_ROTATION: u32 = 7;

/// throng's own axes and unit.
pub const ENGINE_NONE: u32 = 0;
/// 4x4 by columns, in world space.
pub const ENGINE_BEVY: u32 = 1;
/// 3x4 by rows.
pub const ENGINE_GODOT: u32 = 2;
/// 4x4 by columns, in world space.
pub const ENGINE_THREE_JS: u32 = 3;
/// 4x4 by columns; left-handed, with X negated.
pub const ENGINE_UNITY: u32 = 4;
/// As Unity, but 3x4 by columns.
pub const ENGINE_UNITY_ENTITIES: u32 = 5;
/// 3x4 by rows; left-handed and Z up, in centimetres.
pub const ENGINE_UNREAL: u32 = 6;

/// What one output holds for each character. All zeros are the default palette.
#[repr(C)]
pub struct Layout<'a> {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// A `THRONG_CONTENT_` constant.
    pub content: u32,
    /// A `THRONG_FORMAT_` constant.
    pub format: u32,
    /// A `THRONG_ENGINE_` constant.
    pub engine: u32,
    /// For bounds: the metres by which the box is grown for the mesh.
    pub margin: f32,
    /// For a skin: its index.
    pub skin: usize,
    /// For sockets: which.
    pub sockets: *const Option<&'a Socket>,
    /// How many there are.
    pub socket_count: usize,
    /// For float tracks: their names.
    pub tracks: *const Name,
    /// How many there are.
    pub track_count: usize,
    /// The only entries to write, in this order, or null for all.
    pub only: *const usize,
    /// How many there are.
    pub only_count: usize,
    /// Whether transforms include each character's placement.
    pub world_space: bool,
    /// Whether a palette's padding is left out.
    pub unpadded: bool,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: [MaybeUninit<u8>; 6],
    /// Whether the buffer holds only the rows that a frame writes, one after another, in the order
    /// of `throng_crowd_packed_rows`. It then needs room for `throng_crowd_due_count` rows.
    pub packed: bool,
    /// For a placement that is not packed: whether it is written in every frame, for every
    /// character that is not culled, however seldom that is posed.
    pub every_frame: bool,
    /// Never read either.
    pub reserved2: [MaybeUninit<u8>; 6],
}

// SAFETY: it starts with its size, and holds only numbers, flags and raw pointers.
unsafe impl Growing for Layout<'_> {}
ends_with!(Layout<'static>, reserved2);

impl Layout<'_> {
    /// # Safety
    ///
    /// Its arrays meet the crate's contract.
    pub(crate) unsafe fn get(&self) -> Result<throng::Layout> {
        // SAFETY: the caller's promise.
        let (sockets, tracks, only) = unsafe {
            (
                handles(self.sockets, self.socket_count)?,
                array(self.tracks, self.track_count)?,
                array(self.only, self.only_count)?,
            )
        };
        let mut layout = self.content(&sockets, tracks)?;
        if self.engine != ENGINE_NONE {
            layout = layout.engine(engine(self.engine)?);
        }
        if self.format != FORMAT_DEFAULT {
            layout = layout.format(format(self.format)?);
        }
        if !self.only.is_null() {
            layout = layout.only(only);
        }
        if self.world_space {
            layout = layout.in_world_space();
        }
        if self.packed {
            layout = layout.packed();
        }
        if self.every_frame {
            layout = layout.every_frame();
        }
        Ok(if self.unpadded { layout.unpadded() } else { layout })
    }

    fn content(&self, sockets: &[Socket], tracks: &[Name]) -> Result<throng::Layout> {
        use throng::Layout;
        Ok(match self.content {
            CONTENT_PALETTE => Layout::palette(),
            CONTENT_SKIN => Layout::skin(self.skin),
            CONTENT_BONES => Layout::bones(),
            CONTENT_SOCKETS => Layout::sockets(sockets),
            CONTENT_PLACEMENT => Layout::placement(),
            CONTENT_BOUNDS => Layout::bounds(self.margin),
            CONTENT_FLOAT_TRACKS => {
                Layout::float_tracks(&tracks.iter().map(Name::text).collect::<Result<Vec<_>>>()?)
            }
            other => return Err(unknown("CONTENT", other)),
        })
    }
}

pub(crate) fn format(format: u32) -> Result<Format> {
    match format {
        FORMAT_ROWS_3X4 => Ok(Format::Rows3x4),
        FORMAT_COLUMNS_3X4 => Ok(Format::Columns3x4),
        FORMAT_ROWS_4X4 => Ok(Format::Rows4x4),
        FORMAT_COLUMNS_4X4 => Ok(Format::Columns4x4),
        FORMAT_HALF_ROWS_3X4 => Ok(Format::HalfRows3x4),
        FORMAT_DUAL_QUATERNION => Ok(Format::DualQuaternion),
        FORMAT_POSITION_ROTATION => Ok(Format::PositionRotation),
        _ => Err(unknown("FORMAT", format)),
    }
}

fn engine(engine: u32) -> Result<Engine> {
    match engine {
        ENGINE_BEVY => Ok(Engine::Bevy),
        ENGINE_GODOT => Ok(Engine::Godot),
        ENGINE_THREE_JS => Ok(Engine::ThreeJs),
        ENGINE_UNITY => Ok(Engine::Unity),
        ENGINE_UNITY_ENTITIES => Ok(Engine::UnityEntities),
        ENGINE_UNREAL => Ok(Engine::Unreal),
        _ => Err(unknown("ENGINE", engine)),
    }
}
