//! Reads pedestrian trajectories, whatever their file is called: PeTrack and PedPy text, JuPedSim
//! SQLite, Vadere steps, and CSV from crowd:it, Pathfinder or a spreadsheet.
//!
//! Everything stays on the input's own clock and ground plane, in seconds and metres. A ground
//! point (x, y) is (x, 0, −y) in throng's space.

mod agents;
mod columns;
mod comments;
mod gather;
mod layout;
mod numbers;
mod options;
mod scales;
mod sqlite;
mod table;
mod text;
mod units;
mod vertical;
mod walls;

pub(crate) use agents::BODY_HEIGHTS;
pub use agents::{Agent, Sample, Trajectories, TrajectoryFormat};
pub use options::TrajectoryOptions;
pub use vertical::ZMeaning;
pub use walls::{Wall, parse_walls, read_walls};

use std::io::Read;
use std::{fs::File, path::Path};
use throng_asset::{Error, Report, Result};

/// Reads a trajectory file, which may be compressed with gzip.
pub fn read(path: &Path, options: &TrajectoryOptions, report: &dyn Report) -> Result<Trajectories> {
    read_with_z(path, options, None, report)
}

/// As [`read`], with what the user says the file's z means.
pub fn read_with_z(
    path: &Path,
    options: &TrajectoryOptions,
    z: Option<ZMeaning>,
    report: &dyn Report,
) -> Result<Trajectories> {
    let mut bytes = Vec::new();
    let unreadable = |cause| Error::reading(path, cause);
    let mut file = File::open(path).map_err(unreadable)?;
    (&mut file).take(sqlite::MAGIC.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    // A database is read where it lies, since its journal may lie beside it.
    let read = if bytes == sqlite::MAGIC && path.is_file() {
        options.check().and_then(|()| sqlite::read(path, options, z, report))
    } else {
        file.read_to_end(&mut bytes).map_err(unreadable)?;
        parse_with_z(&bytes, options, z, report)
    };
    read.map_err(|error| error.in_file(path))
}

/// Reads the bytes of a trajectory file.
pub fn parse(
    bytes: &[u8],
    options: &TrajectoryOptions,
    report: &dyn Report,
) -> Result<Trajectories> {
    parse_with_z(bytes, options, None, report)
}

/// As [`parse`], with what the user says the file's z means.
pub fn parse_with_z(
    bytes: &[u8],
    options: &TrajectoryOptions,
    z: Option<ZMeaning>,
    report: &dyn Report,
) -> Result<Trajectories> {
    options.check()?;
    let bytes = text::unpacked(bytes)?;
    if bytes.starts_with(sqlite::MAGIC) {
        sqlite::parse(&bytes, options, z, report)
    } else {
        table::parse(&text::decode(&bytes)?, options, z, report)
    }
}
