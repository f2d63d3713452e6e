//! Trajectory files of every format, as programs write them and as people save them again.

mod corpus;
mod databases;
mod tables;
mod walls;

use throng_asset::Quiet;
use throng_walkers::trajectory::{Trajectories, TrajectoryOptions, parse};

const UNSAID: TrajectoryOptions = TrajectoryOptions { fps: None, unit: None };

fn read(bytes: impl AsRef<[u8]>) -> Trajectories {
    parse(bytes.as_ref(), &UNSAID, &Quiet).unwrap()
}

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
