//! Planted feet as an operation.

use super::{Pass, ProgramBuilder, Weight, state};
use crate::Error;
use crate::pose::feet::{self, Planting};
use throng_kernels::{Value, io};

/// How [`ProgramBuilder::plant_feet`] treats a humanoid's feet.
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
    /// not locked clears the ground.
    pub fn shuffle(self) -> Self {
        Self { shuffle: true, ..self }
    }
}

impl ProgramBuilder {
    /// Plants the top pose's feet on the frame's [`crate::Ground`]: it follows the ground's height
    /// and slope, lowers the pelvis to reach it, and locks each foot while its clips say that it
    /// is in stance. Add it last, and once.
    pub fn plant_feet(&mut self, feet: Feet) -> &mut Self {
        let fresh = (0..feet::STATE_QUADS).map(|quad| [0.0, f32::from(quad == 0), 0.0, 0.0]);
        let quad = self.plan.state.add_quads(fresh);
        if self.plan.feet.replace(quad).is_some() {
            return self
                .refuse("plant_feet", Error::invalid("the feet are planted already; add it once"));
        }
        self.push("plant_feet", move |evaluation| {
            let mut entry = evaluation.pop_fitted()?;
            match evaluation.pass {
                Pass::Advance => {
                    let [seconds, fresh, a, b] = io::load(quad).split();
                    // Locks from long ago, as of a character that was culled, are of no use.
                    let seconds = seconds + state::seconds().abs();
                    io::save(
                        quad,
                        Value::join([seconds, fresh.at_least(seconds.greater(0.5)), a, b]),
                    );
                }
                Pass::Publish => {}
                Pass::Finish { .. } => {
                    let (body, world, weight) =
                        (evaluation.body, evaluation.world, evaluation.share(feet.weight)?);
                    Planting { body, world, weight, shuffle: feet.shuffle, state: quad }
                        .apply(&mut entry.pose)?;
                }
            }
            evaluation.push(entry);
            Ok(())
        })
    }
}
