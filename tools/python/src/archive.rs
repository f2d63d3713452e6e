//! An archive's bones and clips, and poses of them.

use crate::job;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use std::path::PathBuf;
use throng::{Archive, Clip};
use throng_asset::{Error, Report};
use throng_cli::Poser;

/// Times, positions and rotations.
type Sampled<'py> =
    (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<f32>>);

#[pyclass(frozen, name = "Archive", module = "throng._native")]
pub struct NativeArchive {
    path: PathBuf,
    archive: Archive,
}

#[pymethods]
impl NativeArchive {
    #[new]
    fn new(path: PathBuf, listener: &Bound<PyAny>) -> PyResult<Self> {
        job::run(listener, |_| {
            let archive = Archive::read(&path)?;
            archive.verify()?;
            Ok(Self { path, archive })
        })
    }

    /// Each bone's name, parent and role.
    fn bones(&self) -> Vec<(String, Option<usize>, Option<String>)> {
        let skeleton = self.archive.skeleton();
        let describe = |bone| {
            let name = skeleton.bone_name(bone).unwrap_or_default().to_owned();
            (name, skeleton.parent(bone), skeleton.role(bone).map(str::to_owned))
        };
        (0..skeleton.bone_count()).map(describe).collect()
    }

    /// Each clip's name, seconds and frames, and whether it loops.
    fn clips(&self) -> Vec<(String, f32, usize, bool)> {
        let describe = |clip: Clip| {
            (clip.name().to_owned(), clip.duration(), clip.frame_count(), clip.is_loop())
        };
        self.archive.clips().map(describe).collect()
    }

    fn databases(&self) -> Vec<&str> {
        self.archive.database_names().collect()
    }

    fn sample<'py>(
        &self,
        clip: Option<String>,
        times: Option<PyReadonlyArray1<f64>>,
        listener: &Bound<'py, PyAny>,
    ) -> PyResult<Sampled<'py>> {
        let (py, path, archive) = (listener.py(), self.path.clone(), self.archive.clone());
        let times = times.map(|times| times.as_slice().map(<[f64]>::to_vec)).transpose()?;
        let (times, positions, rotations) = job::run(listener, move |console| {
            let mut poser = Poser::new(&archive, clip.as_deref(), console)
                .map_err(|error| error.in_file(&path))?;
            let times = times.map_or_else(|| poser.frame_times(), |times| poser.clamped(&times));
            let (mut positions, mut rotations) = (Vec::new(), Vec::new());
            let count = times.len() * archive.skeleton().bone_count();
            positions.try_reserve_exact(count).and(rotations.try_reserve_exact(count)).map_err(
                |_| {
                    let problem =
                        format!("the poses at {} times do not fit in memory", times.len());
                    Error::new(problem, "ask for fewer times at once")
                },
            )?;
            for (index, some) in times.chunks(Poser::AT_ONCE).enumerate() {
                console.progress("sampling poses", index * Poser::AT_ONCE, times.len());
                poser.pose(some, &mut positions, &mut rotations)?;
            }
            Ok((times, positions.into_flattened(), rotations.into_flattened()))
        })?;
        Ok((times.into_pyarray(py), positions.into_pyarray(py), rotations.into_pyarray(py)))
    }
}
