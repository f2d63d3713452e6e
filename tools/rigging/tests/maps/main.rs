//! Tests of humanoid roles, and retarget and mirror maps.

mod automatic;
mod clips;
mod conventions;
mod corpus;
mod forms;
mod formulas;
mod helpers;
mod naming;
mod references;
mod review;
mod rigs;
mod shared;
mod standing;
