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
use throng_kernels::Scalar;

/// What the operation that walks a character tells its feet.
pub(crate) enum FeetGuide {
    /// Locomotion plans every step.
    Steps(Box<Footsteps>),
    /// The takes of a motion search have their own steps and turns. The character has been turned by
    /// `slip` radians besides.
    Takes { slip: Scalar },
}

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
    /// not locked clears the ground. The feet of a [`crate::Locomotion`] or a
    /// [`crate::MotionSearch`] always do that.
    pub fn shuffle(self) -> Self {
        Self { shuffle: true, ..self }
    }

    /// Plants the feet of the top pose.
    pub(crate) fn record(
        &self,
        state: &FeetState,
        guide: Option<FeetGuide>,
        evaluation: &mut Evaluation,
    ) -> Result<()> {
        let mut entry = evaluation.pop_fitted()?;
        match evaluation.pass {
            Pass::Advance { .. } => state.advance(),
            Pass::Sort | Pass::Publish { .. } => {}
            Pass::Finish { .. } | Pass::Read => {
                let (footsteps, slip) = match guide {
                    Some(FeetGuide::Steps(steps)) if !entry.pose.walking.is(0.0) => {
                        (Some(*steps), None)
                    }
                    Some(FeetGuide::Takes { slip }) => (None, Some(slip)),
                    _ => (None, None),
                };
                let planting = Planting {
                    bodies: evaluation.bodies,
                    world: evaluation.world,
                    weight: evaluation.share(self.weight)?,
                    shuffle: self.shuffle || footsteps.is_some() || slip.is_some(),
                    slip,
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
