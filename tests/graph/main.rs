//! Time, graphs, locomotion and planted feet, through the public API.

mod corpus;
mod edges;
mod facing;
mod feet;
mod footfalls;
mod handshakes;
mod lag;
mod lagging_walkers;
mod layers;
mod locomotion;
mod machines;
mod nesting;
mod one_shots;
mod searching;
mod sitting;
mod spaces;
mod stage;
mod stairs;
mod steps;
mod styles;
mod support;
mod time;
mod walk;
