//! Trajectory files of every format, as programs write them and as people save them again.

mod axes;
mod columns;
mod corpus;
mod databases;
mod hdf5;
mod limits;
mod simulators;
mod tables;
mod times;
mod walls;

use std::sync::Mutex;
use throng_asset::{Quiet, Report};
use throng_trajectories::{Trajectories, TrajectoryOptions, parse};

const UNSAID: TrajectoryOptions = given(None, None);

const fn given(fps: Option<f64>, unit: Option<f64>) -> TrajectoryOptions {
    TrajectoryOptions { fps, unit, up: None, z: None, order: Vec::new() }
}

/// Everything that a run says, line by line.
#[derive(Default)]
struct Said(Mutex<String>);

impl Report for Said {
    fn note(&self, text: &str) {
        *self.0.lock().unwrap() += &format!("{text}\n");
    }

    fn warn(&self, text: &str) {
        self.note(&format!("warning: {text}"));
    }
}

/// What is read, and what is said about it.
#[track_caller]
fn read_with(bytes: impl AsRef<[u8]>, options: TrajectoryOptions) -> (Trajectories, String) {
    let said = Said::default();
    (parse(bytes.as_ref(), &options, &said).unwrap(), said.0.into_inner().unwrap())
}

#[track_caller]
fn assert_says(said: &str, words: &[&str]) {
    for word in words {
        assert!(said.contains(word), "{word:?} is not in: {said}");
    }
}

/// A header, and the rows of agents 1 and 2 in 20 frames.
fn table(header: &str, row: impl Fn(u32, u32) -> String) -> String {
    let rows = (0..20).flat_map(|frame| [row(1, frame), row(2, frame)]);
    rows.fold(header.to_owned(), |text, row| format!("{text}\n{row}"))
}

fn read(bytes: impl AsRef<[u8]>) -> Trajectories {
    parse(bytes.as_ref(), &UNSAID, &Quiet).unwrap()
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>, options: TrajectoryOptions) -> String {
    parse(bytes.as_ref(), &options, &Quiet).unwrap_err().to_string()
}

/// Every sample as id, time, x and y, to six decimals.
fn rows(read: &Trajectories) -> Vec<(i64, [f64; 3])> {
    let mut rows = Vec::new();
    for agent in &read.agents {
        for sample in &agent.samples {
            let numbers = [sample.time, sample.position[0], sample.position[1]];
            rows.push((agent.id, numbers.map(|number| (number * 1e6).round() / 1e6)));
        }
    }
    rows
}
