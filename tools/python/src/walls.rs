//! Walls, as the Python half hands them over.

use pyo3::prelude::*;
use std::path::PathBuf;
use throng_asset::Result;
use throng_trajectories::{Wall, parse_walls, read_walls};

/// Bytes of WKT, or the path of a file.
#[derive(FromPyObject)]
pub enum WallSource {
    Text(pyo3::pybacked::PyBackedBytes),
    File(PathBuf),
}

impl WallSource {
    pub fn read(&self) -> Result<Vec<Wall>> {
        match self {
            Self::Text(text) => parse_walls(text).map_err(|error| error.within("walls")),
            Self::File(path) => read_walls(path),
        }
    }

    pub fn file(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}
