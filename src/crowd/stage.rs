//! The stages of a frame.

/// A part of a frame. Its jobs are independent, and must all end before the next stage's begin.
///
/// Crowds whose characters are partners must go through each stage together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Moves time on: graphs, fades, events and root motion.
    Advance,
    /// Shows characters with contacts to their partners. It has no jobs without matching.
    Pose,
    /// Moves pelvises towards partners. It has no jobs without matching.
    Match,
    /// Makes the final poses, with matched limbs and planted feet, and writes the outputs.
    Finish,
}

impl Stage {
    /// Every stage, in the order to run them.
    pub const ALL: &[Self] = &[Self::Advance, Self::Pose, Self::Match, Self::Finish];

    /// How many stages come before it.
    pub(super) fn index(self) -> u8 {
        self as u8
    }

    /// The list of just this stage.
    pub(super) fn alone(self) -> &'static [Self] {
        std::slice::from_ref(&Self::ALL[self as usize])
    }
}
