//! What the files that hold walls beside their frames have in common: HDF5 and SQLite.

use super::vertical::{self, ZColumn};
use super::{Agent, Trajectories, TrajectoryFormat, TrajectoryOptions, Wall};
use throng_asset::math::Up;
use throng_asset::{Report, Result};

pub(super) const CHANGING_GEOMETRY: &str =
    "the geometry changes during the run; the walls are those of its first frame";

/// Settles what z means, and adds the walls. People can walk without walls, so a fault in those is
/// only a warning.
pub(super) fn trajectories(
    format: TrajectoryFormat,
    fps: f64,
    mut agents: Vec<Agent>,
    column: ZColumn,
    options: &TrajectoryOptions,
    read_walls: impl FnOnce() -> Result<Vec<Wall>>,
    report: &dyn Report,
) -> Trajectories {
    let has_elevations = vertical::settle(&mut agents, column, options.z, Up::Z, report);
    let walls = read_walls().unwrap_or_else(|error| {
        report.warn(&format!("the geometry is left out: {}", error.problem));
        Vec::new()
    });
    Trajectories {
        format,
        fps: Some(fps),
        up: Up::Z,
        agents,
        has_elevations,
        has_unused_frames: false,
        walls,
    }
}
