//! Motion matching: people who start, stop and turn as the takes of a database do.
//!
//! ```text
//! cargo run --release --example motion_matching [-- ARCHIVE]
//! ```
//!
//! The host only says what velocity each person wants, and the takes carry them. An archive needs a
//! database from a pack. Without one it uses takes that are generated from the built-in humanoid.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::{Duration, Instant};
use throng::{Archive, Crowd, Feet, Intent, MotionSearch, Placement, Program, RootMotion};

const STEP: f32 = 1.0 / 60.0;
const FRAMES: usize = 1800;
const PEOPLE: usize = 2000;
/// Someone has arrived within these metres of their goal, which leaves them room to stop.
const NEAR: f32 = 0.7;
/// They then wait for this many frames.
const PAUSE: usize = 120;

/// Someone who strolls from place to place on a square of 12 m.
struct Stroller {
    speed: f32,
    /// Picks the present goal.
    errand: usize,
    waits_until: usize,
}

/// A place on the square that a number picks, as x and z.
fn place(number: usize) -> [f32; 2] {
    // Multiples of these two ratios spread evenly over a square.
    [0.754_877_7, 0.569_840_3].map(|ratio: f64| 12.0 * (number as f64 * ratio).fract() as f32)
}

impl Stroller {
    /// The velocity that it wants in a frame, and whether it has just arrived.
    fn steer(&mut self, [x, _, z]: [f32; 3], frame: usize) -> ([f32; 3], bool) {
        let [goal_x, goal_z] = place(self.errand);
        let distance = (goal_x - x).hypot(goal_z - z);
        if frame < self.waits_until {
            return ([0.0; 3], false);
        }
        if distance < NEAR {
            (self.errand, self.waits_until) = (self.errand + PEOPLE + 1, frame + PAUSE);
            return ([0.0; 3], true);
        }
        ([goal_x - x, 0.0, goal_z - z].map(|part| part / distance * self.speed), false)
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let archive = match std::env::args_os().nth(1) {
        Some(path) => Archive::read(path)?,
        None => throng_bake::humanoid_with_takes().to_archive()?,
    };
    let name = archive.database_names().next().ok_or("the archive has no motion database")?;
    let database = archive.database(name, &[])?;
    let mut program = Program::builder(&archive.skeleton());
    program.motion_search(&MotionSearch::new(&database).unleashed()).plant_feet(Feet::default());
    let crowd = Crowd::builder(&program.build()?, PEOPLE).root_motion(RootMotion::Apply);
    let mut crowd = crowd.bodies(archive.bodies()).build()?;
    let mut palettes = crowd.new_buffer(0)?;

    // Nobody runs on a stroll, if the database says which takes are runs.
    let tags = database.tags(&[], &["run"]).unwrap_or_default();
    let mut strollers = Vec::new();
    for index in 0..PEOPLE {
        let (person, [x, z]) = (crowd.spawn()?, place(3 * PEOPLE * index));
        crowd.teleport(person, Placement::new([x, 0.0, z], index as f32))?;
        crowd.set_body(person, index % (archive.bodies().len() + 1))?;
        crowd.set_tags(person, tags)?;
        let speed = 0.8 + 0.1 * (index % 7) as f32;
        strollers.push(Stroller { speed, errand: index, waits_until: index % PAUSE });
    }

    let (mut arrivals, mut jumps, mut spent) = (0, BTreeMap::new(), Duration::ZERO);
    let mut intents = Vec::new();
    for frame in 0..FRAMES {
        intents.clear();
        for (stroller, placement) in strollers.iter_mut().zip(crowd.placements()) {
            let (velocity, has_arrived) = stroller.steer(placement.position, frame);
            intents.push(Intent::velocity(velocity));
            arrivals += usize::from(has_arrived);
        }
        let start = Instant::now();
        crowd.set_intent_all(&intents)?;
        crowd.update(STEP, &mut palettes)?;
        spent += start.elapsed();

        // A renderer would now draw each row of `palettes` at its placement.
        for take in crowd.current_takes()?.filter(|take| take.since_jump() == 0.0) {
            *jumps.entry(take.clip().name().to_owned()).or_insert(0) += 1;
        }
    }
    let (poses, frames) = (PEOPLE * FRAMES, database.frame_count());
    println!(
        "{PEOPLE} people arrived {arrivals} times, searching {frames} frames. They jumped into"
    );
    jumps.iter().for_each(|(take, count)| println!("  {take}: {count} times"));
    println!("{:.0} ns per character", spent.as_secs_f64() * 1e9 / poses as f64);
    Ok(())
}

fn main() -> std::process::ExitCode {
    u8::from(run().inspect_err(|error| eprintln!("error: {error}")).is_err()).into()
}
