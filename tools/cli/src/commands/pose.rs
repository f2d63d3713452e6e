//! `throng pose`.

use crate::console::Console;
use crate::escape::printable;
use crate::poser::Poser;
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;
use throng::Archive;
use throng_asset::{Report, Result};

/// Prints where every bone is, in model space. An extracted root track is left out.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  throng pose hero.throng --clip walk --time 0.25 --time 0.5 --json"
)]
pub struct Args {
    /// The archive.
    archive: PathBuf,
    /// The clip; without it, the rest pose. An additive clip is shown on the rest pose.
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    clip: Option<String>,
    /// Seconds, which are clamped to the clip. May be repeated; without it, every frame.
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: Vec<f64>,
    /// Print JSON. Positions are in metres, and rotations are x, y, z, w.
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct PrintedFrame<'a> {
    time: f64,
    positions: &'a [[f32; 3]],
    rotations: &'a [[f32; 4]],
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let archive = Archive::read(&args.archive)?;
    archive.verify()?;
    let mut poser = Poser::new(&archive, args.clip.as_deref(), console)
        .map_err(|error| error.in_file(&args.archive))?;
    if args.clip.is_none() && !args.time.is_empty() {
        console.warn("--time does nothing without --clip, so this is the rest pose");
    }
    let times = if args.time.is_empty() { poser.frame_times() } else { poser.clamped(&args.time) };
    let skeleton = archive.skeleton();
    let bones =
        Vec::from_iter((0..skeleton.bone_count()).filter_map(|bone| skeleton.bone_name(bone)));
    console.result(|out| {
        if args.json {
            write!(out, "{{\"bones\":{},\"frames\":[", serde_json::to_string(&bones)?)?;
        }
        let mut separator = "\n";
        for times in times.chunks(Poser::AT_ONCE) {
            let (mut positions, mut rotations) = (Vec::new(), Vec::new());
            poser.pose(times, &mut positions, &mut rotations).map_err(io::Error::other)?;
            let poses = positions.chunks(bones.len()).zip(rotations.chunks(bones.len()));
            for (&time, (positions, rotations)) in times.iter().zip(poses) {
                let frame = PrintedFrame { time, positions, rotations };
                match args.json {
                    true => write!(
                        out,
                        "{}{}",
                        std::mem::replace(&mut separator, ",\n"),
                        serde_json::to_string(&frame)?
                    )?,
                    false => write_table(out, &bones, &frame)?,
                }
            }
        }
        if args.json { writeln!(out, "\n]}}") } else { Ok(()) }
    })
}

fn write_table(out: &mut dyn Write, bones: &[&str], frame: &PrintedFrame) -> io::Result<()> {
    let bones = Vec::from_iter(bones.iter().copied().map(printable));
    let width = bones.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    writeln!(out, "at {:.4} s: position x y z, rotation x y z w", frame.time)?;
    for ((name, [x, y, z]), [a, b, c, d]) in bones.iter().zip(frame.positions).zip(frame.rotations)
    {
        writeln!(out, "  {name:width$} {x:9.4} {y:9.4} {z:9.4}  {a:7.4} {b:7.4} {c:7.4} {d:7.4}")?;
    }
    Ok(())
}
