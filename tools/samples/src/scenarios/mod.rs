//! The benchmark scenarios, built through the public API as a host would.
//!
//! Every character has its own phase, speed, weights and clips, and is posed in every frame unless
//! its scenario says otherwise.

mod city;
mod derived;
mod graphs;
mod programs;
mod scenario;
mod settings;
mod spawner;
mod walk;

pub use scenario::Scenario;
pub use settings::ScenarioSettings;

use spawner::Spawner;
use throng_asset::{Error, Result};

type SetUp = fn(&mut Spawner) -> Result<Scenario>;

const SCENARIOS: &[(&str, SetUp)] = &[
    ("blend2", programs::blend2),
    ("perbone", programs::per_bone),
    ("layer", programs::layer),
    ("mirror", programs::mirror),
    ("retarget", programs::retarget),
    ("feet", programs::feet),
    ("contacts", programs::contacts),
    ("graph", graphs::graph),
    ("full", graphs::full),
    ("walk", walk::walk),
    ("city", city::city),
    ("matching", walk::matching),
    ("lod", programs::level_of_detail),
    ("scale", programs::animated_scale),
];

/// The name of every scenario.
pub fn names() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().map(|(name, _)| *name)
}

impl Scenario {
    /// Sets a scenario up on an archive's bytes, deriving whatever else it needs from that.
    pub fn new(name: &str, bytes: &[u8], settings: &ScenarioSettings) -> Result<Self> {
        let known = || format!("use one of {}", Vec::from_iter(names()).join(", "));
        let (_, set_up) = SCENARIOS
            .iter()
            .find(|(known, _)| *known == name)
            .ok_or_else(|| Error::new(format!("there is no scenario {name:?}"), known()))?;
        set_up(&mut Spawner::new(bytes, settings)?)
    }
}
