//! throng inside a simulation loop: the simulator moves points, and gets walking people back.
//!
//! ```text
//! cargo run --release --example simulation [-- ARCHIVE]
//! ```
//!
//! An archive needs gaits from a pack, as that of `throng demo --write-archive` has. Without one it
//! uses the built-in humanoid.

use std::error::Error;
use std::time::{Duration, Instant};
use throng::{Archive, Buffer, Character, Crowd, Feet, GroundPoint, Locomotion, Program, Waypoint};

const STEP: f32 = 1.0 / 60.0;
const FRAMES: u64 = 1200;
const CAPACITY: usize = 2000;
/// People enter at z = 0, and leave at this many metres.
const EXIT: f32 = 12.0;
/// The ground rises along z by this much a metre.
const SLOPE: f32 = 0.1;

/// The simulator's own record of a person, with throng's handle beside it.
struct Agent {
    x: f32,
    z: f32,
    speed: f32,
    character: Character,
}

impl Agent {
    /// A stand-in for a crowd model: everyone slows down halfway, as at a gate.
    fn simulate(&mut self) {
        let nearness = 1.0 / (1.0 + (self.z - EXIT / 2.0).powi(2));
        self.z += self.speed * (1.0 - 0.8 * nearness) * STEP;
    }

    fn waypoint(&self) -> Waypoint {
        Waypoint::at([self.x, SLOPE * self.z, self.z])
    }
}

/// throng asks for the ground under a block of feet at a time, on any of its threads.
fn ground(points: &mut [GroundPoint]) {
    for point in points {
        point.position[1] = SLOPE * point.position[2];
        point.normal = [0.0, 1.0, -SLOPE];
    }
}

fn enter(crowd: &mut Crowd, id: u64, bodies: usize) -> throng::Result<Agent> {
    let (x, speed) = ((id * 37 % 100) as f32 * 0.6, 1.0 + (id % 7) as f32 * 0.1);
    let agent = Agent { x, z: 0.0, speed, character: crowd.spawn()? };
    crowd.set_body(agent.character, id as usize % bodies)?;
    // The id picks the phase of the step, so that nobody marches with their neighbour.
    crowd.start_walking(agent.character, agent.waypoint(), [0.0, 0.0, speed], id)?;
    Ok(agent)
}

fn run() -> Result<(), Box<dyn Error>> {
    let archive = match std::env::args_os().nth(1) {
        Some(path) => Archive::read(path)?,
        None => Archive::from_bytes(&throng_bake::humanoid::asset().to_bytes()?)?,
    };
    let mut program = Program::builder(&archive.skeleton());
    program.locomotion(&Locomotion::new(archive.clips())?).plant_feet(Feet::default().shuffle());
    let mut crowd = Crowd::builder(&program.build()?, CAPACITY).bodies(archive.bodies()).build()?;
    let mut palettes = crowd.new_buffer(0)?;

    let mut agents: Vec<Agent> = Vec::new();
    let (mut poses, mut events, mut spent) = (0, 0, Duration::ZERO);
    for frame in 0..FRAMES {
        agents.iter_mut().for_each(Agent::simulate);
        for agent in agents.extract_if(.., |agent| agent.z > EXIT) {
            crowd.remove(agent.character)?;
        }
        agents.push(enter(&mut crowd, frame, archive.bodies().len() + 1)?);

        let start = Instant::now();
        for agent in &agents {
            crowd.walk_to(agent.character, agent.waypoint())?;
        }
        crowd.frame(STEP, [Buffer::new(&mut palettes)])?.ground(&ground).run();
        spent += start.elapsed();

        // A renderer would now draw each agent with row `crowd.row(agent.character)` of `palettes`,
        // at `crowd.placement(agent.character)`, and play a sound for each footfall.
        poses += agents.len();
        events += crowd.events().len();
    }
    println!(
        "{FRAMES} frames, {} people at the end, {events} events such as footfalls",
        agents.len()
    );
    println!("{:.0} ns per character", spent.as_secs_f64() * 1e9 / poses as f64);
    Ok(())
}

fn main() -> std::process::ExitCode {
    u8::from(run().inspect_err(|error| eprintln!("error: {error}")).is_err()).into()
}
