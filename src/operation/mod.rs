//! The operations that keep state for each character, and what all operations are recorded with.
//!
//! Each declares its fields when it is added to a program, records its part of every tape, and has
//! the calls by which a crowd sets those fields.

pub(crate) mod aim;
mod bearing;
mod clock;
mod declarations;
mod entry;
mod evaluation;
pub(crate) mod fader;
pub(crate) mod feet;
mod forms;
mod handles;
pub(crate) mod host_pose;
pub(crate) mod ik;
pub(crate) mod layer;
mod masks;
pub(crate) mod matching;
pub(crate) mod one_shot;
mod pose_clock;
pub(crate) mod slot;
mod table;

pub use aim::Aim;
pub(crate) use clock::Clock;
pub(crate) use declarations::{Declarations, ParameterField};
pub(crate) use entry::{Entry, Playing};
pub(crate) use evaluation::{Constants, Evaluation, Need, Operation, Pass, StackShape, mark};
pub use feet::Feet;
pub(crate) use forms::Form;
pub(crate) use handles::WeightSource;
pub use handles::{BoneWeights, GoalSlot, HostPoseSlot, LayerSlot, MachineSlot, OneShotSlot};
pub use handles::{Parameter, Slot, State, Style, Weight};
pub use host_pose::HostPose;
pub use ik::{Goal, TwoBoneIk};
pub use matching::Matching;
pub use one_shot::OneShot;
pub(crate) use table::{NumberTable, Shelf};
