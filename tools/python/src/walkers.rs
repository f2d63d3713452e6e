//! A crowd that follows a running simulation.

use crate::job::{self, lock};
use crate::walls::WallSource;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use throng_asset::Result;
use throng_asset::math::Up;
use throng_cli::{CastFlags, Destination, anchored, panel_walls, parse_flags, walkers_page};
use throng_viewer::Panel;
use throng_walkers::playback::walkers::{LiveSettings, LiveWalkers, Whereabouts};

type Flat<'py, T> = PyResult<Bound<'py, PyArray1<T>>>;

#[pyclass(frozen, name = "Walkers", module = "throng._native")]
pub struct NativeWalkers {
    walkers: Arc<Mutex<LiveWalkers>>,
    bones: Vec<String>,
    panel: Panel,
    /// The files that were read, which no output may replace.
    inputs: Vec<PathBuf>,
}

impl NativeWalkers {
    /// Does work that is too short to need a job, with the interpreter free.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut LiveWalkers) -> Result<T> + Send,
    ) -> PyResult<T> {
        let pool = job::kept_pool()?;
        let done = py.detach(|| {
            // A thread of the pool that held the lock could pick up another caller's step, and wait
            // for itself. So the caller's thread takes it.
            let walkers = &mut *lock(&self.walkers);
            pool.install(|| work(walkers))
        });
        done.map_err(job::raised)
    }
}

/// A copy, since another thread may change the array once the interpreter is free.
fn points(array: &PyReadonlyArray2<f64>) -> PyResult<Vec<[f64; 2]>> {
    Ok(array.as_slice()?.as_chunks().0.to_vec())
}

#[pymethods]
impl NativeWalkers {
    #[new]
    fn new(
        capacity: usize,
        seed: u64,
        records: bool,
        bones: Vec<String>,
        walls: Option<WallSource>,
        flags: Vec<OsString>,
        listener: &Bound<PyAny>,
    ) -> PyResult<Self> {
        job::run(listener, move |console| {
            let flags: CastFlags = parse_flags(&flags)?;
            let (cast, mut inputs) = flags.read(console)?;
            inputs.extend(walls.as_ref().and_then(WallSource::file).map(anchored));
            let walls = walls.as_ref().map(WallSource::read).transpose()?.unwrap_or_default();
            let panel = Panel::new("", 1.0, Vec::new());
            let panel = Panel { walls: panel_walls(&walls, Up::Z), ..panel };
            let bones = flags.choose_bones(&cast, &bones, console)?;
            let walkers = LiveWalkers::new(cast, LiveSettings { capacity, seed, bones, records })?;
            let bones = walkers.bone_labels();
            Ok(Self { walkers: Arc::new(Mutex::new(walkers)), bones, panel, inputs })
        })
    }

    fn bones(&self) -> Vec<String> {
        self.bones.clone()
    }

    fn step<'py>(
        &self,
        py: Python<'py>,
        seconds: f64,
        ids: PyReadonlyArray1<i64>,
        positions: PyReadonlyArray2<f64>,
        orientations: Option<PyReadonlyArray2<f64>>,
        heights: Option<PyReadonlyArray1<f64>>,
    ) -> Flat<'py, f32> {
        let (ids, positions) = (ids.as_slice()?.to_vec(), points(&positions)?);
        let orientations = orientations.as_ref().map(points).transpose()?;
        let heights = heights.map(|heights| heights.as_array().to_vec());
        let (orientations, heights) = (orientations.as_deref(), heights.as_deref());
        let joints = self.with(py, |walkers| {
            walkers.step(
                seconds,
                Whereabouts { ids: &ids, positions: &positions, orientations, heights },
            )?;
            Ok(walkers.positions())
        })?;
        Ok(joints.into_flattened().into_pyarray(py))
    }

    fn time(&self, py: Python) -> PyResult<f64> {
        self.with(py, |walkers| Ok(walkers.time()))
    }

    fn ids<'py>(&self, py: Python<'py>) -> Flat<'py, i64> {
        Ok(self.with(py, |walkers| Ok(walkers.ids().to_vec()))?.into_pyarray(py))
    }

    fn headings<'py>(&self, py: Python<'py>) -> Flat<'py, f32> {
        Ok(self.with(py, |walkers| walkers.headings())?.into_pyarray(py))
    }

    fn contacts<'py>(&self, py: Python<'py>) -> Flat<'py, bool> {
        Ok(self.with(py, |walkers| Ok(walkers.contacts()))?.into_flattened().into_pyarray(py))
    }

    fn rotations<'py>(&self, py: Python<'py>) -> Flat<'py, f32> {
        Ok(self.with(py, |walkers| Ok(walkers.rotations()))?.into_flattened().into_pyarray(py))
    }

    fn save(&self, path: PathBuf, force: bool, listener: &Bound<PyAny>) -> PyResult<()> {
        let (walkers, panel) = (self.walkers.clone(), self.panel.clone());
        let inputs = self.inputs.clone();
        job::run(listener, move |console| {
            let destination = Destination::at(path, force);
            let path = destination.apart_from(&inputs)?;
            lock(&walkers).write(path, walkers_page(path), panel, console)
        })
    }
}
