//! The scenarios in which a graph chooses the clips.

use super::Scenario;
use super::derived::{self, IDLE, Overlays, open, with_idle};
use super::spawner::{BODIES, Spawner};
use throng::{Archive, Feet, Graph, Machine, Motion, Parameter, Program, RootMotion, Transition};
use throng_asset::{Error, Result};
use throng_formats::graph::MAX_MOTION_CLIPS;

/// Each character is given another speed once in this many frames.
const FRAMES_PER_CHANGE: usize = 180;
const FADE_SECONDS: f32 = 0.25;
/// The share of the speeds that are zero.
const STANDING: f32 = 0.25;
/// The m/s above which a clip is a gait, and a character starts to move.
const MOVING: f32 = 0.1;
/// The m/s under which it stops. It is lower, so that a speed between the two changes no state.
const STOPPED: f32 = 0.05;
/// How many speeds are drawn. The number is prime, so that a row meets another speed each time.
const SPEEDS: usize = 1009;

/// Stands, or walks and runs by speed. Gives the fastest gait's speed too.
fn by_speed(archive: &Archive) -> Result<(Graph, f32)> {
    let speed = |clip: &throng::Clip| clip.ground_velocity().map_or(0.0, |[x, z]| x.hypot(z));
    let mut gaits = Vec::from_iter(archive.clips().filter(|clip| speed(clip) > MOVING));
    gaits.sort_by(|a, b| speed(a).total_cmp(&speed(b)));
    gaits.dedup_by(|a, b| speed(a) == speed(b));
    let fastest = gaits.last().map(speed).ok_or_else(|| {
        Error::new("the archive has no gait with a ground speed", "import a humanoid's walk or run")
    })?;
    let machine = Machine::new("legs")
        .state("stand", Motion::clip(&archive.clip(IDLE)?))
        .state("move", Motion::gaits("speed", gaits.iter().take(MAX_MOTION_CLIPS)))
        .transition(Transition::new("stand", "move", FADE_SECONDS).above("speed", MOVING))
        .transition(Transition::new("move", "stand", FADE_SECONDS).below("speed", STOPPED));
    Ok((Graph::machine(machine), fastest))
}

/// Sets every character's speed before the first frame, and a few before each later one.
fn driven(spawner: &mut Spawner, scenario: Scenario, speed: Parameter, fastest: f32) -> Scenario {
    let rows = scenario.crowd.row_count();
    let mut draw = |_| match spawner.between(0.0, 1.0) < STANDING {
        true => 0.0,
        false => fastest * spawner.between(0.2, 1.0),
    };
    let speeds = Vec::from_iter((0..SPEEDS).map(&mut draw));
    let mut next = 0;
    let mut turns = vec![Vec::new(); FRAMES_PER_CHANGE];
    (0..rows).for_each(|row| turns[spawner.below(FRAMES_PER_CHANGE)].push(row));
    scenario.driven_by(move |crowd, frame| {
        let due = if frame == 0 { &turns[..] } else { &turns[frame % FRAMES_PER_CHANGE..][..1] };
        for &row in due.iter().flatten() {
            next = (next + 1) % speeds.len();
            crowd
                .character(row)
                .map_or(Ok(()), |own| crowd.set_parameter(own, speed, speeds[next]))?;
        }
        Ok(())
    })
}

/// Starts a character in its stride, so that the first frames are like all others.
fn start(
    spawner: &mut Spawner,
    crowd: &mut throng::Crowd,
    character: throng::Character,
) -> throng::Result<()> {
    crowd.set_state(character, "legs", "move")?;
    crowd.set_phase(character, spawner.between(0.0, 1.0))
}

pub(super) fn graph(spawner: &mut Spawner) -> Result<Scenario> {
    let archive = open(&with_idle(spawner.asset()?))?;
    let (graph, fastest) = by_speed(&archive)?;
    let mut program = Program::builder(&archive.skeleton());
    program.graph(&graph);
    let program = program.build()?;
    let scenario = Scenario::of(
        spawner.fill(spawner.builder(&program).root_motion(RootMotion::Apply), start)?,
    )?;
    Ok(driven(spawner, scenario, program.parameter("speed")?, fastest))
}

pub(super) fn full(spawner: &mut Spawner) -> Result<Scenario> {
    let asset = derived::with_mirror_map(with_idle(spawner.asset()?))?;
    let archive = open(&asset)?;
    let overlays = Overlays::new(asset)?;
    let (graph, fastest) = by_speed(&archive)?;
    let mut program = Program::builder(&archive.skeleton());
    let layer = program.graph(&graph).layer(&overlays.settings());
    let mirrored = program.parameter("mirrored", 0.0);
    program.mirror(&archive.mirror_map("")?, mirrored).plant_feet(Feet::default());
    let program = program.build()?;
    let bodies = spawner.bodies(&archive.skeleton())?;
    let builder = spawner.builder(&program).root_motion(RootMotion::Apply).bodies(bodies);
    let scenario = Scenario::of(spawner.fill(builder, |spawner, crowd, character| {
        let overlay = spawner.below(overlays.count());
        let setting =
            overlays.setting(overlay, spawner.between(0.5, 0.95), spawner.between(0.1, 0.9));
        crowd.set_layer(character, layer, Some(&setting), 0.0)?;
        crowd.set_parameter(character, mirrored, spawner.below(2) as f32)?;
        crowd.set_body(character, 1 + spawner.below(BODIES))?;
        start(spawner, crowd, character)
    })?)?;
    Ok(driven(spawner, scenario, program.parameter("speed")?, fastest))
}
