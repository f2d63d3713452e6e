//! A person in an output, and their pose in one frame.

use throng_asset::math::{Vec3, widen};
use throng_formats::Affine;

/// What a person is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PersonId {
    /// A whole number.
    Number(i64),
    /// Any text.
    Label(String),
}

impl std::fmt::Display for PersonId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Label(label) => label.fmt(out),
        }
    }
}

/// Who a track is of.
#[derive(Clone, Debug)]
pub(crate) struct Person {
    /// Their name in the output.
    pub id: PersonId,
    /// An index into [`super::RecordingSetup::looks`].
    pub look: usize,
    /// The factor by which their matrices scale that look.
    pub size: f64,
    /// Picks their colour on a page.
    pub tint: u32,
    /// The view that they are in on a page. Tracks are handed in view by view.
    pub panel: usize,
}

/// One person in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    /// Later than the person's last. They are absent in frames that are left out.
    pub frame: i64,
    /// Every bone's matrix in world space, less `origin`.
    pub bones: &'a [Affine],
    /// What positions are measured from, which keeps map coordinates exact.
    pub origin: Vec3,
    /// The yaw from +Z that they face, in radians.
    pub heading: f64,
    /// The height of the ground under a point near them, both in world space.
    pub ground: &'a dyn Fn(Vec3) -> f64,
}

impl Moment<'_> {
    /// Where a bone is, in world space.
    pub fn position(&self, bone: usize) -> Vec3 {
        self.origin + widen(self.bones[bone].map(|row| row[3]))
    }
}
