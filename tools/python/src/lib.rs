//! `throng._native`: hands the program's work to Python.
//!
//! Options arrive as the program's own flags, so that both have one parser and one set of messages.
//! Arrays leave flat, and the Python half gives them their shapes. `_native.pyi` lists what is here.

#![deny(unsafe_code)]

mod archive;
mod job;
mod motion;
mod walkers;
mod walls;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the program on a command line, and gives its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| throng_cli::main(arguments))
}

/// Runs one of the program's commands.
#[pyfunction]
fn run(words: Vec<OsString>, listener: &Bound<PyAny>) -> PyResult<()> {
    job::run(listener, move |console| throng_cli::run(&words, console))
}

/// Removes the temporary files of jobs that were interrupted and have not ended yet.
#[pyfunction]
fn remove_temporaries() {
    throng_asset::temporary::remove_all_and(|| ());
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(remove_temporaries, module)?)?;
    module.add_class::<archive::NativeArchive>()?;
    module.add_class::<motion::NativeMotion>()?;
    module.add_class::<walkers::NativeWalkers>()
}
