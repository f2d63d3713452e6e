//! A motion search, as users describe it.

use crate::{Database, Error, Result};

/// The metres that the shown root may be from the host's position by default: about half a body's
/// depth, which leaves people who do not collide apart.
const LEASH: f32 = 0.15;

/// Moves characters by motion matching: each plays a take of a [`Database`], and five times a second
/// looks for the frame that best goes on from its pose to where it is going. For
/// [`crate::ProgramBuilder::motion_search`] or [`crate::Motion::search`].
///
/// Characters are driven as those of a [`crate::Locomotion`] are, and may also be given an
/// [`crate::Intent`] and [`crate::Tags`].
///
/// ```no_run
/// # use throng::*;
/// # fn main() -> Result<()> {
/// let archive = Archive::read("person.throng")?;
/// let search = MotionSearch::new(&archive.database("people", &[])?);
/// let mut program = Program::builder(&archive.skeleton());
/// program.motion_search(&search).plant_feet(Feet::default());
/// let mut crowd = Crowd::builder(&program.build()?, 1000).build()?;
/// let mut palettes = crowd.new_buffer(0)?;
///
/// let person = crowd.spawn()?;
/// crowd.start_walking(person, Waypoint::at([0.0; 3]), [0.0, 0.0, 1.2], 7)?;
/// for frame in 0..600 {
///     crowd.walk_to(person, Waypoint::at([0.0, 0.0, 0.02 * frame as f32]))?;
///     crowd.update(1.0 / 60.0, &mut palettes)?;
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct MotionSearch {
    pub(crate) database: Database,
    /// Absent if the takes move the character.
    pub(crate) leash: Option<f32>,
}

impl MotionSearch {
    /// A search whose characters stay within 15 cm of where the host puts them.
    pub fn new(database: &Database) -> Self {
        Self { database: database.clone(), leash: Some(LEASH) }
    }

    /// How far, in metres at size 1, the body may stray from where the host puts the character. On a
    /// shorter leash it keeps closer to a simulation, and its feet slide or shuffle more; 0 pins it.
    pub fn leash(self, metres: f32) -> Self {
        Self { leash: Some(metres), ..self }
    }

    /// Lets the takes move the characters, so that the host only steers them with an
    /// [`crate::Intent`]. Build the crowd with [`crate::RootMotion::Apply`], or apply the root motion
    /// that it reports.
    pub fn unleashed(self) -> Self {
        Self { leash: None, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.leash.filter(|metres| !(0.0..f32::INFINITY).contains(metres)) {
            Some(metres) => Err(Error::invalid(format!(
                "a leash cannot be {metres} m long; give a finite length from 0 up"
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (self.database.identity(), self.leash) == (other.database.identity(), other.leash)
    }
}
