//! A person in an output, and their pose in one frame.

use throng_asset::math::{Vec3, widen};
use throng_formats::Affine;

/// What a person is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PersonId {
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
    /// The take of a motion database that they have started in, or jumped to, since their last frame.
    pub new_take: Option<&'a NewTake>,
}

/// A take of a motion database, as a page names it.
pub(crate) struct NewTake {
    pub clip: String,
    /// How it differs from the clip, if it does.
    pub manner: String,
}

impl From<throng::CurrentTake<'_>> for NewTake {
    fn from(take: throng::CurrentTake) -> Self {
        let mirrored = take.is_mirrored().then(|| "mirrored".to_owned());
        let factors = [("pace", take.pace()), ("stride", take.stride())].into_iter();
        let changed = factors.filter(|&(_, factor)| factor != 1.0);
        let words =
            mirrored.into_iter().chain(changed.map(|(name, factor)| format!("{name} {factor}")));
        Self { clip: take.clip().name().to_owned(), manner: Vec::from_iter(words).join(", ") }
    }
}

impl Moment<'_> {
    /// Where a bone is, in world space.
    pub fn position(&self, bone: usize) -> Vec3 {
        self.origin + widen(self.bones[bone].map(|row| row[3]))
    }
}
