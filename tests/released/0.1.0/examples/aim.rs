//! Runners who hold an aim pose: a local override beside a root-space layer.
//!
//! ```text
//! cargo run --release --example aim
//! cargo run --release --example aim -- ARCHIVE [RUN_CLIP AIM_CLIP]
//! ```
//!
//! It writes `aim.html`. Without an archive it uses the built-in humanoid. With one, the clips are
//! by default those of Quaternius's Universal Animation Library.
//!
//! An override replaces local rotations, so the aim swings with the hips. A layer holds rotations
//! in root space, so it stays on target.

use std::error::Error;
use throng::{
    Archive, Clip, ClipSet, Crowd, Layer, Layout, Mask, Placement, Play, Program, Sliders,
};
use throng_bake::viewer::{Actor, Detail, Figure, Page, Panel};
use throng_bake::{Asset, humanoid, math::Vec3};

const RUNNERS: usize = 3;
const RATE: f32 = 60.0;
const FRAMES: usize = 360;

/// Runners whose upper bodies take the aim pose's local rotations.
fn local_override(run: &Clip, aim: &Clip) -> throng::Result<Crowd> {
    let skeleton = run.skeleton();
    let mut program = Program::builder(&skeleton);
    let legs = program.slot(&ClipSet::new([run.clone()])?);
    let arms = program.slot(&ClipSet::new([aim.clone()])?);
    program.sample(legs).sample(arms).overlay(1.0, &Mask::upper_body(&skeleton, 0)?);

    let mut crowd = crowd_of(&program.build()?)?;
    for runner in 0..RUNNERS {
        let character = crowd.spawn()?;
        crowd.place(character, lane(runner))?;
        crowd.play(character, legs, stride(run, runner))?;
        crowd.play(character, arms, Play::looping(aim))?;
    }
    Ok(crowd)
}

/// Runners whose upper bodies hold the aim pose in root space.
fn root_space_layer(run: &Clip, aim: &Clip) -> throng::Result<Crowd> {
    let skeleton = run.skeleton();
    let aiming =
        Layer::new(aim).chain("upper body", &Mask::upper_body(&skeleton, 0)?, Sliders::HOLD);
    let mut program = Program::builder(&skeleton);
    let legs = program.slot(&ClipSet::new([run.clone()])?);
    // Another held item would be one more setting in this list, such as `Archive::layers` gives.
    let layer = program.sample(legs).layer(std::slice::from_ref(&aiming));

    let mut crowd = crowd_of(&program.build()?)?;
    for runner in 0..RUNNERS {
        let character = crowd.spawn()?;
        crowd.place(character, lane(runner))?;
        crowd.play(character, legs, stride(run, runner))?;
        crowd.set_layer(character, layer, Some(&aiming), 0.0)?;
    }
    Ok(crowd)
}

/// A renderer would ask for `Layout::skin`; the viewer draws the bones themselves.
fn crowd_of(program: &Program) -> throng::Result<Crowd> {
    Crowd::builder(program, RUNNERS).output(Layout::bones().in_world_space()).build()
}

fn lane(runner: usize) -> Placement {
    Placement::new([runner as f32 - 1.0, 0.0, 0.0], 0.0)
}

fn stride(run: &Clip, runner: usize) -> Play<'_> {
    Play::looping(run).time(run.duration() * runner as f32 / RUNNERS as f32)
}

/// Plays a crowd into a panel of the viewer, and says how far the first runner's hand swings.
fn film(label: &str, mut crowd: Crowd, figure: &Figure, hand: usize) -> throng::Result<Panel> {
    let mut output = crowd.new_buffer(0)?;
    let mut actors = Vec::from_iter((0..RUNNERS).map(|runner| Actor::new(runner, figure)));
    let (mut first_axes, mut swing) = (None, 0.0_f64);
    for frame in 0..FRAMES {
        crowd.update(1.0 / RATE, &mut output)?;
        for (row, actor) in actors.iter_mut().enumerate() {
            actor.push_affines(frame, bytemuck::cast_slice(output.row(row)), Vec3::zero());
        }
        let matrix = &output[12 * hand..];
        let axes = [0, 1, 2].map(|axis| {
            Vec3::from([0, 4, 8].map(|row| f64::from(matrix[row + axis]))).normalized()
        });
        for (axis, first) in axes.iter().zip(*first_axes.get_or_insert(axes)) {
            swing = swing.max(axis.dot(first).min(1.0).acos());
        }
    }
    let label = format!("{label}: the hand swings by {:.1}°", swing.to_degrees());
    println!("{label}");
    Ok(Panel::new(label, RATE.into(), actors))
}

fn run(args: &[&str]) -> Result<(), Box<dyn Error>> {
    let (path, run, aim) = match *args {
        [] => (None, "run", "carry"),
        [path] => (Some(path), "Sprint_Loop", "Pistol_Aim_Neutral"),
        [path, run, aim] => (Some(path), run, aim),
        _ => return Err("the arguments are [ARCHIVE [RUN_CLIP AIM_CLIP]]".into()),
    };
    let (archive, rig) = match path {
        Some(path) => (Archive::read(path)?, Asset::open_archive(path.as_ref())?.rig().clone()),
        None => (Archive::from_bytes(&humanoid::asset().to_bytes()?)?, humanoid::asset().rig),
    };
    let (run, aim) = (archive.clip(run)?, archive.clip(aim)?);
    let (figure, hand) = (Figure::new(&rig, Detail::Full), archive.skeleton().bone("rightHand")?);
    let panels = vec![
        film("Local override", local_override(&run, &aim)?, &figure, hand)?,
        film("Root-space layer", root_space_layer(&run, &aim)?, &figure, hand)?,
    ];
    let mut page = Page::new("Running while aiming");
    page.add_scene("", panels);
    page.write("aim.html".as_ref())?;
    println!("wrote aim.html");
    Ok(())
}

fn main() -> std::process::ExitCode {
    let args = Vec::from_iter(std::env::args().skip(1));
    let outcome = run(&Vec::from_iter(args.iter().map(String::as_str)));
    u8::from(outcome.inspect_err(|error| eprintln!("error: {error}")).is_err()).into()
}
