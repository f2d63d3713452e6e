//! The operations that keep state for each character, and what all operations are recorded with.
//!
//! Each declares its fields when it is added to a program, records its part of every tape, and has
//! the calls by which a crowd sets those fields.

mod clock;
mod declarations;
mod entry;
mod evaluation;
pub(crate) mod fader;
pub(crate) mod feet;
mod forms;
mod handles;
pub(crate) mod ik;
pub(crate) mod layer;
pub(crate) mod matching;
pub(crate) mod slot;

pub(crate) use clock::Clock;
pub(crate) use declarations::{Declarations, ParameterField};
pub(crate) use entry::{Entry, Playing};
pub(crate) use evaluation::{Constants, Evaluation, Operation, Pass};
pub use feet::Feet;
pub(crate) use forms::Form;
pub(crate) use handles::WeightSource;
pub use handles::{BoneWeights, GoalSlot, LayerSlot, Parameter, Slot, Weight};
pub use ik::{Aim, Goal, TwoBoneIk};
pub use matching::Matching;
