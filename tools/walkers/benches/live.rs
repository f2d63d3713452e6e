//! Times a live step of 10,000 people, with their joints copied out.
//!
//! `tools/python/benches/step.py` does the same work from Python, and compares the two.

use std::hint::black_box;
use std::time::Instant;
use throng_asset::Result;
use throng_walkers::playback::walkers::{Cast, LiveSettings, LiveWalkers, Whereabouts};

const PEOPLE: usize = 10_000;
const STEPS: usize = 200;
const SECONDS: f64 = 0.04;

/// People stand a metre apart in rows of a hundred, and set off at 0.5 to 1.5 m/s.
fn position(person: usize, time: f64) -> [f64; 2] {
    let speed = 0.5 + person as f64 / PEOPLE as f64;
    [(person % 100) as f64 + speed * time, (person / 100) as f64]
}

fn main() -> Result<()> {
    let cast = Cast::built_in()?;
    let bones = (0..cast.rig().skeleton.bones.len()).collect();
    let settings = LiveSettings { capacity: PEOPLE, seed: 0, bones, records: false };
    let mut walkers = LiveWalkers::new(cast, settings)?;
    let ids = Vec::from_iter(0..PEOPLE as i64);
    let mut times = Vec::new();
    for step in 0..STEPS {
        let positions = Vec::from_iter((0..PEOPLE).map(|id| position(id, step as f64 * SECONDS)));
        let start = Instant::now();
        walkers.step(
            SECONDS,
            Whereabouts { ids: &ids, positions: &positions, orientations: None, heights: None },
        )?;
        black_box(walkers.positions());
        times.push(start.elapsed());
    }
    times.sort();
    println!("{:.3} ms in the median step", times[STEPS / 2].as_secs_f64() * 1e3);
    Ok(())
}
