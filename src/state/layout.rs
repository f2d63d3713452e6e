//! The layout of a character's state: a row of quads that tapes load into lanes.

use crate::pose::World;
use throng_kernels::{Quad, Scalar, io};

/// The quad of the position and the size.
pub(crate) const PLACE: usize = 0;
/// The quad of the rotation.
pub(crate) const TURN: usize = 1;
/// The number by which the character's body scales travel.
pub(crate) const STRIDE: usize = 8;

/// The uniform that holds the frame's seconds.
pub(crate) const SECONDS: usize = 0;

/// A place in the state that names a clip, and so must be remapped when the clips change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClipReference {
    /// An index into the program's clip sets.
    pub set: usize,
    /// The number that holds the clip's index in that set.
    pub clip: usize,
    /// The numbers that hold a time in the clip, and its duration.
    pub clock: Option<(usize, usize)>,
}

/// The state of a character that was just spawned.
pub(crate) struct Template {
    pub quads: Vec<Quad>,
    pub clip_references: Vec<ClipReference>,
    /// Whatever else fixes what the numbers mean, such as the names of a layer's chains. Saved
    /// state is refused if this differs.
    pub meaning: Vec<u8>,
    /// The next unused number of a partly used quad; a multiple of four if there is none.
    spare: usize,
}

impl Template {
    pub fn new() -> Self {
        let quads = vec![[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 0.0]];
        Self { quads, clip_references: Vec::new(), meaning: Vec::new(), spare: STRIDE + 1 }
    }

    /// Adds quads, and gives the index of the first.
    pub fn add_quads(&mut self, initial: impl IntoIterator<Item = Quad>) -> usize {
        let first = self.quads.len();
        self.quads.extend(initial);
        first
    }

    /// Adds a number that only the host writes, and gives its index among all numbers.
    pub fn add_number(&mut self, initial: f32) -> usize {
        if self.spare.is_multiple_of(4) {
            self.spare = 4 * self.add_quads([[0.0; 4]]);
        }
        self.quads.as_flattened_mut()[self.spare] = initial;
        self.spare += 1;
        self.spare - 1
    }
}

pub(crate) fn number(index: usize) -> Scalar {
    io::load(index / 4).slice(index % 4)
}

pub(crate) fn seconds() -> Scalar {
    io::uniform(SECONDS)
}

pub(crate) fn world() -> World {
    World {
        position: io::load(PLACE).slice(0),
        size: io::load(PLACE).slice(3),
        rotation: io::load(TURN),
    }
}
