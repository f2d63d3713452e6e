//! Reads pedestrian trajectories, whatever their file is called: PeTrack and PedPy text, JuPedSim
//! SQLite, Vadere steps, and CSV from crowd:it, Pathfinder or a spreadsheet.
//!
//! Everything stays on the input's own clock and ground plane, in seconds and metres. A ground
//! point (x, y) is (x, 0, −y) in throng's space.

mod columns;
mod comments;
mod gather;
mod layout;
mod numbers;
mod scales;
mod sqlite;
mod table;
mod text;
mod units;
mod walls;

pub use walls::{Wall, parse_walls, read_walls};

use std::fmt::{self, Display};
use std::io::Read;
use std::ops::RangeInclusive;
use std::{fs::File, path::Path};
use throng_asset::{Error, Report, Result};

/// Metres that a person may be tall. Any other height in a file is a floor's or a marker's.
pub(crate) const BODY_HEIGHTS: RangeInclusive<f64> = 0.8..=2.4;

/// What the user says about a file that does not say so itself. Contradicting a file is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Frames a second.
    pub fps: Option<f64>,
    /// Metres in one unit of the file.
    pub unit: Option<f64>,
}

/// The kind of file that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Rows of `id frame x y`, described by comments if at all.
    PeTrack,
    /// A JuPedSim database.
    JuPedSim,
    /// One row for each step, from its start to its end.
    Vadere,
    /// A table whose header row names its columns.
    Csv,
}

impl Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::PeTrack => "PeTrack text",
            Self::JuPedSim => "JuPedSim SQLite",
            Self::Vadere => "Vadere steps",
            Self::Csv => "CSV",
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
    pub format: Format,
    /// The frame rate, if the file counts frames or states one.
    pub fps: Option<f64>,
    /// At least one, sorted by id.
    pub agents: Vec<Agent>,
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

/// Reads a trajectory file, which may be compressed with gzip.
pub fn read(path: &Path, options: &Options, report: &dyn Report) -> Result<Trajectories> {
    let (mut bytes, unreadable) = (Vec::new(), |cause| Error::reading(path, cause));
    let mut file = File::open(path).map_err(unreadable)?;
    (&mut file).take(sqlite::MAGIC.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    // A database is read where it lies, since its journal may lie beside it.
    let read = if bytes == sqlite::MAGIC && path.is_file() {
        options.check().and_then(|()| sqlite::read(path, options, report))
    } else {
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        parse(&bytes, options, report)
    };
    read.map_err(|error| error.in_file(path))
}

/// Reads the bytes of a trajectory file.
pub fn parse(bytes: &[u8], options: &Options, report: &dyn Report) -> Result<Trajectories> {
    options.check()?;
    let bytes = text::unpacked(bytes)?;
    if bytes.starts_with(sqlite::MAGIC) {
        sqlite::parse(&bytes, options, report)
    } else {
        table::parse(&text::decode(&bytes)?, options, report)
    }
}

impl Options {
    fn check(&self) -> Result<()> {
        for (flag, value) in [("--fps", self.fps), ("--unit", self.unit)] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value > 0.0)) {
                return Err(Error::new(format!("{flag} is {value}"), "give a number above 0"));
            }
        }
        Ok(())
    }

    /// The frame rate, from the file or else from the user.
    fn fps_given(&self, stated: Option<f64>) -> Result<Option<f64>> {
        agreed(stated, self.fps, "--fps", |file, flag| (format!("{file} fps"), flag.to_string()))
    }

    /// The unit, from the file or else from the user.
    fn unit_given(&self, stated: Option<f64>) -> Result<Option<f64>> {
        let name = units::unit_name;
        agreed(stated, self.unit, "--unit", |file, flag| (name(file), name(flag)))
    }
}

fn agreed(
    stated: Option<f64>,
    given: Option<f64>,
    flag: &str,
    in_words: impl Fn(f64, f64) -> (String, String),
) -> Result<Option<f64>> {
    match stated.zip(given) {
        Some((stated, given)) if (stated / given - 1.0).abs() > 1e-4 => {
            let (stated, given) = in_words(stated, given);
            let remedy = format!("leave {flag} out, or correct the file");
            Err(Error::new(format!("the file says {stated}, {flag} says {given}"), remedy))
        }
        _ => Ok(stated.or(given)),
    }
}

fn no_rows() -> Error {
    Error::new("it has no rows", "give a file with an id, a time, x and y on each row")
}
