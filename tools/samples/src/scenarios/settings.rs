//! The choices that all scenarios leave to their caller.

use throng::{Layout, Simd};

/// What any scenario can be run with.
#[derive(Clone, Debug)]
pub struct ScenarioSettings {
    /// The size of the crowd.
    pub characters: usize,
    /// The vector instructions.
    pub simd: Simd,
    /// What is written for each character.
    pub layout: Layout,
}
