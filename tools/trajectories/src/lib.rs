//! Reads pedestrian trajectories, whatever their file is called: text tables of many programs,
//! JuPedSim's SQLite, HDF5, and Pathfinder's JSON.
//!
//! Everything stays on the input's own clock and ground plane, in seconds and metres. A ground
//! point (x, y) is (x, 0, −y) in throng's space.
//!
//! This crate is internal to throng and makes no promise about its API.

#![deny(unsafe_code)]

mod agents;
mod container;
mod gather;
mod hdf5;
mod limits;
mod options;
mod pace;
mod pathfinder;
mod scenario;
mod sqlite;
mod table;
mod text;
mod units;
mod vertical;
mod walls;

pub use agents::{Agent, BODY_HEIGHTS, Sample, Trajectories, TrajectoryFormat, Wall};
pub use options::TrajectoryOptions;
pub use vertical::ZMeaning;
pub use walls::{parse_walls, read_walls};

use limits::Allowance;
use std::io::Read;
use std::{fs::File, path::Path};
use throng_asset::{Error, Report, Result};

/// Reads a trajectory file, which may be compressed with gzip.
pub fn read(path: &Path, options: &TrajectoryOptions, report: &dyn Report) -> Result<Trajectories> {
    let read = || {
        let mut bytes = Vec::new();
        let unreadable = |cause| Error::reading(path, cause);
        let mut file = File::open(path).map_err(unreadable)?;
        (&mut file).take(sqlite::MAGIC.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        // A database is read where it lies, since its journal may lie beside it.
        if bytes == sqlite::MAGIC && path.is_file() {
            options.check()?;
            return sqlite::read(path, options, report);
        }
        limits::read_rest(file, path, &mut bytes)?;
        parse(&bytes, options, report)
    };
    read().map_err(|error| error.in_file(path))
}

/// Reads the bytes of a trajectory file.
pub fn parse(
    bytes: &[u8],
    options: &TrajectoryOptions,
    report: &dyn Report,
) -> Result<Trajectories> {
    options.check()?;
    let allowance = Allowance::for_size(bytes.len() as u64);
    let bytes = allowance.unpacked(bytes)?;
    if bytes.starts_with(sqlite::MAGIC) {
        return sqlite::parse(&bytes, allowance, options, report);
    }
    if bytes.starts_with(hdf5::MAGIC) {
        return hdf5::parse(&bytes, allowance, options, report);
    }
    let text = text::decode(&bytes)?;
    if text::is_json(&text) {
        return pathfinder::parse(&text, options, report);
    }
    allowance.check_lines(&text)?;
    table::parse(&text, options, report)
}
