//! Planted feet as an operation.

mod climb;
mod foot;
mod footsteps;
mod ground;
mod lock;
mod memory;
mod pelvis;
mod planting;
mod treads;

pub(crate) use footsteps::Footsteps;
pub(crate) use memory::FeetState;

use super::{Evaluation, Pass, Weight};
use crate::Result;
use planting::Planting;

/// How [`crate::ProgramBuilder::plant_feet`] treats a humanoid's feet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feet {
    weight: Weight,
    shuffle: bool,
}

impl Default for Feet {
    fn default() -> Self {
        Self { weight: 1.0.into(), shuffle: false }
    }
}

impl Feet {
    /// Blends from the animated legs (0), as in a jump, to planted ones (1, the default).
    pub fn weight(self, weight: impl Into<Weight>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// For characters that the host moves and turns in ways that their clips do not: a locked
    /// foot keeps its heading too, feet take corrective steps one at a time, and a foot that is
    /// not locked clears the ground. The feet of a [`crate::Locomotion`] always do that.
    pub fn shuffle(self) -> Self {
        Self { shuffle: true, ..self }
    }

    /// Plants the feet of the top pose. `footsteps` are those of the program's locomotion.
    pub(crate) fn record(
        &self,
        state: &FeetState,
        footsteps: Option<Footsteps>,
        evaluation: &mut Evaluation,
    ) -> Result<()> {
        let mut entry = evaluation.pop_fitted()?;
        match evaluation.pass {
            Pass::Advance { .. } => state.advance(),
            Pass::Sort | Pass::Publish { .. } => {}
            Pass::Finish { .. } | Pass::Read => {
                let footsteps = footsteps.filter(|_| !entry.pose.walking.is(0.0));
                let planting = Planting {
                    bodies: evaluation.bodies,
                    world: evaluation.world,
                    weight: evaluation.share(self.weight)?,
                    shuffle: self.shuffle || footsteps.is_some(),
                    footsteps,
                    may_repeat: evaluation.pass == Pass::Read,
                    state,
                };
                planting.apply(&mut entry.pose)?;
            }
        }
        evaluation.push(entry);
        Ok(())
    }
}
