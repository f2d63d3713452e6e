//! A pose on the stack, with the clips that it was made of.

use crate::pose::{Playhead, Pose};
use crate::{MirrorMap, Result, RetargetMap};
use throng_kernels::Scalar;

/// A clip that has a part in a pose, and so may fire events.
#[derive(Clone, Copy)]
pub(crate) struct Playing {
    /// An index into the program's clip sets.
    pub set: usize,
    /// Its weight is its share of the pose.
    pub playhead: Playhead,
    /// 1 where it is mirrored, else 0.
    pub mirrored: Scalar,
}

impl Playing {
    /// A clip that is not mirrored.
    pub fn new(set: usize, playhead: Playhead) -> Self {
        Self { set, playhead, mirrored: 0.0.into() }
    }
}

/// A pose on the stack.
#[derive(Clone)]
pub(crate) struct Entry {
    pub pose: Pose,
    /// The clips of its base blend, of which the heaviest fires events.
    pub clips: Vec<Playing>,
    /// The blends that were laid over it, each of which fires events of its own.
    pub overlays: Vec<Vec<Playing>>,
    /// The weights that `add_per_bone` reads.
    pub bone_weights: Option<Vec<Scalar>>,
    /// Whether it is a sum whose rotations have yet to be normalised.
    pub is_sum: bool,
    /// What it was just retargeted from.
    pub source: Option<(Pose, RetargetMap)>,
}

impl Entry {
    pub fn new(pose: Pose, clips: Vec<Playing>) -> Self {
        Self { pose, clips, overlays: Vec::new(), bone_weights: None, is_sum: false, source: None }
    }

    /// Scales its clips' shares.
    pub fn weighted(mut self, weight: Scalar) -> Self {
        for clip in self.clips.iter_mut().chain(self.overlays.iter_mut().flatten()) {
            clip.playhead.weight = clip.playhead.weight * weight;
        }
        self
    }

    /// Takes on the clips of a pose that was blended into this one.
    pub fn absorb(&mut self, other: Self) {
        self.clips.extend(other.clips);
        self.overlays.extend(other.overlays);
    }

    /// Takes on the clips of a pose that was laid over this one.
    pub fn cover(&mut self, other: Self) {
        self.overlays.push(other.clips);
        self.overlays.extend(other.overlays);
    }

    /// Mirrored where `switch` is 1, and unchanged where it is 0.
    pub fn mirrored(mut self, map: &MirrorMap, switch: Scalar) -> Result<Self> {
        for clip in self.clips.iter_mut().chain(self.overlays.iter_mut().flatten()) {
            // Mirroring twice is no mirroring, so this is an exclusive or.
            clip.mirrored = (clip.mirrored - switch).abs();
        }
        Ok(Self { pose: self.pose.mirror(map, switch)?, source: None, ..self })
    }
}
