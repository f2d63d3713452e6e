//! Time, graphs, locomotion and planted feet, through the public API.

mod corpus;
mod feet;
mod layers;
mod locomotion;
mod machines;
mod spaces;
mod stage;
mod support;
mod time;
mod walk;
