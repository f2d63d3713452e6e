//! The fields that every character has, whatever its program does.

use super::field::{Advance, Field, Host};
use crate::pose::World;
use throng_kernels::{Scalar, io};

/// Where the character is. Root motion may move it.
pub(crate) const POSITION: Field<[f32; 3], Advance> = Field::at(0).sharing_its_quad();
/// The scale of the whole character.
pub(crate) const SIZE: Field<f32, Host> = Field::at(3);
/// How the character is turned. Root motion or locomotion may turn it.
pub(crate) const ROTATION: Field<[f32; 4], Advance> = Field::at(4);
/// The factor by which the character's body scales travel.
pub(crate) const STRIDE: Field<f32, Host> = Field::at(8);

/// The frame's seconds, which are a tape's only uniform.
pub(crate) fn seconds() -> Scalar {
    io::uniform(0)
}

pub(crate) fn world() -> World {
    World { position: POSITION.load(), size: SIZE.load(), rotation: ROTATION.load() }
}

/// The factor by which the character's body and size together scale travel.
pub(crate) fn growth() -> Scalar {
    STRIDE.load() * SIZE.load()
}
