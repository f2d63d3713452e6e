//! What a trajectory file holds, whatever its format.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use throng_asset::math::Up;

/// A line of two or more ground points (x, y) in metres. A ring ends on its first point.
pub type Wall = Vec<[f64; 2]>;

/// Metres that a person may be tall. Any other height in a file is a floor's or a marker's.
pub const BODY_HEIGHTS: RangeInclusive<f64> = 0.8..=2.4;

/// The kind of file that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrajectoryFormat {
    /// Rows of `id frame x y`, described by comments if at all.
    PeTrack,
    /// A JuPedSim database.
    JuPedSim,
    /// One row for each step, from its start to its end.
    Vadere,
    /// A table whose columns its header row or `--order` names.
    Csv,
    /// Viswalk's record of pedestrians.
    Viswalk,
    /// SUMO's floating car data, as a table.
    Sumo,
    /// HDF5 of the Jülich data archive or of JuPedSim.
    Hdf5,
    /// Pathfinder's occupant history as JSON.
    Pathfinder,
}

impl Display for TrajectoryFormat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::PeTrack => "PeTrack text",
            Self::JuPedSim => "JuPedSim SQLite",
            Self::Vadere => "Vadere steps",
            Self::Csv => "CSV",
            Self::Viswalk => "Viswalk text",
            Self::Sumo => "SUMO CSV",
            Self::Hdf5 => "HDF5",
            Self::Pathfinder => "Pathfinder JSON",
        })
    }
}

/// Where one agent is at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Seconds.
    pub time: f64,
    /// The ground point (x, y) in metres.
    pub position: [f64; 2],
    /// The metres at which the agent stands; 0 unless the file's z is taken for that.
    pub elevation: f64,
    /// The unit vector (x, y) that the agent faces, where the file has one that is not zero.
    pub orientation: Option<[f64; 2]>,
}

/// One person's way.
#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    /// The file's id. If some id is no whole number, all agents are numbered from 0 instead.
    pub id: i64,
    /// The file's id, where `id` is not that.
    pub label: Option<String>,
    /// The body height in metres, where the file has a believable one.
    pub height: Option<f64>,
    /// At least one, with finite numbers and strictly rising times. Gaps are left as they are.
    pub samples: Vec<Sample>,
}

/// The contents of a trajectory file.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectories {
    /// What kind of file it was.
    pub format: TrajectoryFormat,
    /// The frame rate, if the file counts frames or states one.
    pub fps: Option<f64>,
    /// The file's vertical axis. Where it is y, a ground point is the file's (x, −z).
    pub up: Up,
    /// At least one, sorted by id.
    pub agents: Vec<Agent>,
    /// Whether the samples have the file's z as their elevation.
    pub has_elevations: bool,
    /// Whether a table has frames beside its times. They are not read, and may count in any way.
    pub has_unused_frames: bool,
    /// The outlines of the walkable area, if the file holds them.
    pub walls: Vec<Wall>,
}

impl Trajectories {
    /// The lowest and the highest id.
    pub fn ids(&self) -> [i64; 2] {
        [self.agents.first(), self.agents.last()].map(|agent| agent.map_or(0, |agent| agent.id))
    }

    /// The times of the earliest and the latest sample.
    pub fn span(&self) -> [f64; 2] {
        let ends =
            self.agents.iter().flat_map(|agent| [agent.samples.first(), agent.samples.last()]);
        ends.flatten().fold([f64::INFINITY, f64::NEG_INFINITY], |[start, end], sample| {
            [start.min(sample.time), end.max(sample.time)]
        })
    }
}
