//! Describes one output: what a row holds, in which format, space and axes.

use crate::affine::Affine;
use crate::error::pick;
use crate::{Body, Error, Result, Socket};

/// How one transform is stored. Matrices act on column vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// 12 floats by rows; the translation is at 3, 7 and 11.
    Rows3x4,
    /// 12 floats by columns; the translation is at 9 to 11.
    Columns3x4,
    /// 16 floats by rows; the translation is at 3, 7 and 11.
    Rows4x4,
    /// 16 floats by columns; the translation is at 12 to 14.
    Columns4x4,
    /// 12 half-precision floats by rows. Their steps are 1 mm at 1 m and 6 cm at 100 m, so they
    /// are for model space only; send the placement in `f32` beside them.
    HalfRows3x4,
    /// 8 floats: the real part `xyzw`, then the dual part. Shaders must align signs before they
    /// blend. Scale is refused rather than dropped.
    DualQuaternion,
    /// 8 floats: the position, a 1, and the rotation `xyzw`. Scale moves the positions, and is not
    /// otherwise written.
    PositionRotation,
}

/// A renderer whose conventions a layout can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// 4×4 by columns, in world space.
    Bevy,
    /// 3×4 by rows.
    Godot,
    /// 4×4 by columns, in world space.
    ThreeJs,
    /// 4×4 by columns; left-handed, with X negated. Mesh winding flips too.
    Unity,
    /// As [`Engine::Unity`], but 3×4 by columns.
    UnityEntities,
    /// 3×4 by rows; left-handed and Z up, in centimetres: (x, z, y) times 100.
    Unreal,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    /// All bones, times their inverse rest matrices or not.
    Bones {
        palette: bool,
    },
    Skin(usize),
    Sockets(Vec<Socket>),
    Placement,
    Bounds(f32),
    Floats(Vec<String>),
}

/// What one output holds for each character. Unless changed, transforms are
/// [`Format::Rows3x4`], in model space, in throng's own axes.
///
/// Model space includes a character's size, so that its placement is rigid.
///
/// ```
/// use throng::{Buffer, Crowd, Format, Layout, Placement};
///
/// # let archive = throng_bake::humanoid().to_archive()?;
/// # let mut program = throng::Program::builder(&archive.skeleton());
/// # program.rest();
/// # let program = program.build()?;
/// // A palette for the renderer, and the place of the head for the game.
/// let palette = Layout::skin(0).format(Format::Columns4x4);
/// let head = Layout::bones().only(&[archive.skeleton().bone("head")?]).in_world_space();
/// let mut crowd = Crowd::builder(&program, 1).output(palette).output(head).build()?;
/// let person = crowd.spawn()?;
/// crowd.place(person, Placement::new([10.0, 0.0, 0.0], 0.0))?;
///
/// let (mut palettes, mut heads) = (crowd.new_buffer(0)?, crowd.new_buffer(1)?);
/// crowd.frame(0.0, [Buffer::new(&mut palettes), Buffer::new(&mut heads)])?.run();
/// // In a 3×4 matrix by rows, the translation is the last number of each row.
/// let [x, y] = [3, 7].map(|index| heads.row(0)[index]);
/// assert!((x - 10.0).abs() < 0.01 && y > 1.4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub(super) content: Content,
    /// The format that was asked for, which goes before the engine's.
    chosen: Option<Format>,
    pub(super) format: Format,
    pub(super) world: bool,
    pub(super) axes: Affine,
    subset: Option<Vec<usize>>,
    padded: bool,
    pub(crate) packed: bool,
    pub(crate) every_frame: bool,
}

impl Layout {
    fn of(content: Content) -> Self {
        let padded = matches!(content, Content::Bones { palette: true } | Content::Skin(_));
        Self {
            content,
            chosen: None,
            format: Format::Rows3x4,
            world: false,
            axes: Affine::IDENTITY,
            subset: None,
            padded,
            packed: false,
            every_frame: false,
        }
    }

    /// Every bone's model matrix times the inverse of its rest one, in the skeleton's order.
    ///
    /// A palette's row is padded with zeros to a multiple of 64 bytes.
    pub fn palette() -> Self {
        Self::of(Content::Bones { palette: true })
    }

    /// The palette of the skin at an index: each joint's model matrix times its inverse bind
    /// matrix, in the skin's order. A character with a body gets that body's skin.
    pub fn skin(index: usize) -> Self {
        Self::of(Content::Skin(index))
    }

    /// Every bone's own transform, in the skeleton's order.
    pub fn bones() -> Self {
        Self::of(Content::Bones { palette: false })
    }

    /// The transform of each socket.
    pub fn sockets(sockets: &[Socket]) -> Self {
        Self::of(Content::Sockets(sockets.to_vec()))
    }

    /// One transform: from the character's model space to the world.
    pub fn placement() -> Self {
        Self::of(Content::Placement).in_world_space()
    }

    /// Eight floats: the lowest corner of a box around the bones, a zero, the highest corner and a
    /// zero. The box is grown by `margin` metres, times the character's size, for the mesh.
    pub fn bounds(margin: f32) -> Self {
        Self::of(Content::Bounds(margin))
    }

    /// A float for each named track, blended as the pose is; 0 where no clip has the track.
    pub fn float_tracks(names: &[&str]) -> Self {
        Self::of(Content::Floats(names.iter().map(|&name| name.to_owned()).collect()))
    }

    /// Stores transforms in another format, also than an engine's. Bounds and floats have none.
    pub fn format(self, format: Format) -> Self {
        Self { chosen: Some(format), format, ..self }
    }

    /// Includes each character's placement.
    pub fn in_world_space(self) -> Self {
        Self { world: true, ..self }
    }

    /// Takes an engine's format, space, axes and unit. [`Layout::format`] and
    /// [`Layout::in_world_space`] go before it, whichever is called first.
    pub fn engine(self, engine: Engine) -> Self {
        const UNITY: Affine =
            Affine([[-1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
        const UNREAL: Affine =
            Affine([[100.0, 0.0, 0.0, 0.0], [0.0, 0.0, 100.0, 0.0], [0.0, 100.0, 0.0, 0.0]]);
        let (format, axes) = match engine {
            Engine::Bevy | Engine::ThreeJs => (Format::Columns4x4, Affine::IDENTITY),
            Engine::Godot => (Format::Rows3x4, Affine::IDENTITY),
            Engine::Unity => (Format::Columns4x4, UNITY),
            Engine::UnityEntities => (Format::Columns3x4, UNITY),
            Engine::Unreal => (Format::Rows3x4, UNREAL),
        };
        Self {
            format: self.chosen.unwrap_or(format),
            axes,
            world: self.world || matches!(engine, Engine::Bevy | Engine::ThreeJs),
            ..self
        }
    }

    /// Keeps only these bones, joints or sockets, in this order. Bones that none of them needs are not evaluated.
    pub fn only(self, entries: &[usize]) -> Self {
        Self { subset: Some(entries.to_vec()), ..self }
    }

    /// Leaves a palette's padding out. That is slower unless the stride is a multiple of 64 bytes.
    pub fn unpadded(self) -> Self {
        Self { padded: false, ..self }
    }

    /// Holds only the rows that a frame writes, one after another from the buffer's start, in the
    /// order of [`crate::Crowd::packed_rows`]. The buffer then needs room for no more than
    /// [`crate::Crowd::due_count`] rows.
    pub fn packed(self) -> Self {
        Self { packed: true, ..self }
    }

    /// Writes a [`Layout::placement`] in every frame, for every character that is not culled. One
    /// that is posed only now and then still moves smoothly, if its palette is in model space.
    pub fn every_frame(self) -> Self {
        Self { every_frame: true, ..self }
    }

    /// The bone of each entry, where that may differ from body to body.
    pub(crate) fn entry_bones<'a>(&self, body: &'a Body) -> &'a [u32] {
        match self.content {
            Content::Skin(index) => body.skins().get(index).map_or(&[], |skin| &skin.joints),
            _ => &[],
        }
    }

    pub(crate) fn refuses_scale(&self) -> bool {
        self.format == Format::DualQuaternion
            && !matches!(self.content, Content::Placement | Content::Bounds(_) | Content::Floats(_))
    }

    /// For each transform of a row, its bone and the matrix that the bone's is multiplied by.
    pub(super) fn entries(&self, body: &Body) -> Result<Vec<(usize, Affine)>> {
        let skeleton = body.skeleton();
        let all: Vec<_> = match &self.content {
            Content::Bones { palette: true } => Affine::of_pose(skeleton.tree(), body.rest())
                .iter()
                .map(Affine::inverse)
                .enumerate()
                .collect(),
            Content::Bones { palette: false } | Content::Bounds(_) => {
                (0..skeleton.bone_count()).map(|bone| (bone, Affine::IDENTITY)).collect()
            }
            Content::Skin(index) => {
                let skin = pick("skin", body.skins(), *index)?;
                skin.joints
                    .iter()
                    .zip(&skin.inverse_binds)
                    .map(|(&bone, &inverse)| (bone as usize, inverse.into()))
                    .collect()
            }
            Content::Sockets(sockets) => {
                let entry = |Socket { skeleton: owner, record }: &Socket| {
                    skeleton.accept(owner, || format!("socket {:?}", record.name))?;
                    Ok((record.bone as usize, record.offset.into()))
                };
                sockets.iter().map(entry).collect::<Result<_>>()?
            }
            Content::Placement | Content::Floats(_) if self.subset.is_some() => {
                return Err(Error::invalid(
                    "a placement or float tracks have no entries to choose from; leave `only` out",
                ));
            }
            Content::Placement | Content::Floats(_) => return Ok(Vec::new()),
        };
        match &self.subset {
            Some(subset) => {
                subset.iter().map(|&entry| pick("entry", &all, entry).copied()).collect()
            }
            None => Ok(all),
        }
    }

    /// The size of a row that fits any of the bodies.
    pub(crate) fn row_bytes(&self, bodies: &[Body]) -> Result<usize> {
        if self.every_frame && (self.packed || self.content != Content::Placement) {
            return Err(Error::invalid(
                "only a placement that is not packed can be written in every frame; leave `every_frame` out",
            ));
        }
        let each = match self.format {
            Format::HalfRows3x4 if self.world => {
                return Err(Error::invalid(
                    "half-precision floats are too coarse for world space; write the placement apart",
                ));
            }
            Format::HalfRows3x4 => 24,
            Format::Rows3x4 | Format::Columns3x4 => 48,
            Format::Rows4x4 | Format::Columns4x4 => 64,
            Format::DualQuaternion | Format::PositionRotation => 32,
        };
        let bytes = match &self.content {
            Content::Placement => each,
            Content::Bounds(_) => 32,
            Content::Floats(names) => 4 * names.len(),
            _ => bodies.iter().try_fold(0, |most, body| {
                Ok::<_, Error>(most.max(each * self.entries(body)?.len()))
            })?,
        };
        Ok(if self.padded { bytes.next_multiple_of(64) } else { bytes })
    }
}
