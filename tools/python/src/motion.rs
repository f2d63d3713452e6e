//! Trajectories that have been read, as `throng animate` reads them.

use crate::job;
use crate::walls::WallSource;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use throng_cli::{AnimateJob, Destination, InMemory, parse_flags};
use throng_walkers::recording::PersonId;

#[pyclass(frozen, name = "Motion", module = "throng._native")]
pub struct NativeMotion(Arc<AnimateJob>);

#[pymethods]
impl NativeMotion {
    /// Reads a file, or `table` under that name.
    #[new]
    fn new(
        file: PathBuf,
        table: Option<&[u8]>,
        walls: Option<WallSource>,
        mut flags: Vec<OsString>,
        listener: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let trajectories = table.map(<[u8]>::to_vec);
        // As a flag, a file of walls counts among the inputs that no output may replace.
        if let Some(path) = walls.as_ref().and_then(WallSource::file) {
            flags.push([OsString::from("--walls="), path.into()].into_iter().collect());
        }
        let text = walls.filter(|walls| walls.file().is_none());
        job::run(listener, move |console| {
            let walls = text.as_ref().map(WallSource::read).transpose()?;
            let given = InMemory { trajectories, walls };
            Ok(Self(Arc::new(AnimateJob::read(&file, parse_flags(&flags)?, given, console)?)))
        })
    }

    fn contents(&self) -> String {
        self.0.contents()
    }

    fn header(&self) -> Vec<&'static str> {
        self.0.header()
    }

    fn bones(&self) -> Vec<String> {
        self.0.bone_labels()
    }

    fn chunks(&self, py: Python, most_poses: u64) -> Vec<(i64, i64)> {
        let chunks = py.detach(|| self.0.chunks(most_poses));
        chunks.into_iter().map(|ids| (ids.start, ids.end)).collect()
    }

    fn arrays<'py>(
        &self,
        chunk: Option<(i64, i64)>,
        listener: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, own) = (listener.py(), self.0.clone());
        let ids = chunk.map(|(start, end)| start..end);
        let arrays = job::run(listener, move |console| own.arrays(ids, console))?;
        let (people, named) = (PyList::empty(py), PyDict::new(py));
        for (id, poses) in arrays.people {
            match id {
                PersonId::Number(number) => people.append((number, poses))?,
                PersonId::Label(label) => people.append((label, poses))?,
            }
        }
        named.set_item("people", people)?;
        named.set_item("times", arrays.times.into_pyarray(py))?;
        named.set_item("frames", arrays.frames.into_pyarray(py))?;
        named.set_item("headings", arrays.headings.into_pyarray(py))?;
        named.set_item("contacts", arrays.contacts.into_flattened().into_pyarray(py))?;
        named.set_item("positions", arrays.positions.into_flattened().into_pyarray(py))?;
        Ok(named)
    }

    fn save(&self, path: PathBuf, force: bool, listener: &Bound<PyAny>) -> PyResult<()> {
        let own = self.0.clone();
        job::run(listener, move |console| {
            own.write(&Destination::at(path, force), console).map(drop)
        })
    }
}
