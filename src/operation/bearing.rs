//! How planted feet last bore the body. Locomotion reads it too, so it is apart from their other state.

use crate::state::fields;

fields! {
    pub(crate) struct Bearing / BearingInLanes {
        /// How far the pelvis was lowered, and how fast a walker's spring was lowering it.
        drop: f32,
        speed: f32,
        /// The animated height of a walker's hip joints over the character.
        hips: f32,
        /// How far ahead of their plan the feet were set down on average, to fit their treads.
        shift: f32,
    }
}
