//! `throng pose`.

use crate::console::Console;
use crate::escape::printable;
use serde::Serialize;
use std::io::{self, Write};
use std::path::PathBuf;
use throng::{Archive, Clip, ClipSet, Crowd, Format, Layout, Play, Program, Slot};
use throng_asset::json::Names;
use throng_asset::{Error, Report, Result};

/// How many frames are posed, and so held in memory, at once.
const FRAMES_AT_ONCE: usize = 64;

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
struct PrintedFrame {
    time: f64,
    positions: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
}

/// A crowd in which each character shows one moment.
struct Poser {
    crowd: Crowd,
    playing: Option<(Slot, Clip)>,
}

impl Poser {
    fn new(archive: &Archive, clip: Option<Clip>) -> throng::Result<Self> {
        let mut program = Program::builder(&archive.skeleton());
        let playing = clip
            .map(|clip| {
                Ok::<_, throng::Error>((program.slot(&ClipSet::new([clip.clone()])?), clip))
            })
            .transpose()?;
        match &playing {
            Some((slot, clip)) if clip.additive().is_some() => {
                program.rest().sample(*slot).additive(1.0, None)
            }
            Some((slot, _)) => program.sample(*slot),
            None => program.rest(),
        };
        let layout = Layout::bones().format(Format::PositionRotation);
        Ok(Self {
            crowd: Crowd::builder(&program.build()?, FRAMES_AT_ONCE).output(layout).build()?,
            playing,
        })
    }

    fn pose(&mut self, times: &[f64]) -> throng::Result<Vec<PrintedFrame>> {
        let mut characters = Vec::new();
        for &time in times {
            characters.push(self.crowd.spawn()?);
            if let Some((slot, clip)) = &self.playing {
                self.crowd.play(
                    characters[characters.len() - 1],
                    *slot,
                    Play::once(clip).time(time as f32),
                )?;
            }
        }
        let mut buffer = self.crowd.new_buffer(0)?;
        self.crowd.update(0.0, &mut buffer)?;
        characters.into_iter().try_for_each(|character| self.crowd.remove(character))?;
        let frame = |(row, &time): (&[f32], &f64)| {
            let bones =
                row.as_chunks().0.iter().map(|&[x, y, z, _, a, b, c, d]| ([x, y, z], [a, b, c, d]));
            let (positions, rotations) = bones.unzip();
            PrintedFrame { time, positions, rotations }
        };
        Ok(buffer.chunks(self.crowd.row_bytes(0)? / 4).zip(times).map(frame).collect())
    }
}

fn times(asked: &[f64], clip: Option<&Clip>) -> Vec<f64> {
    let (duration, frames) =
        clip.map_or((0.0, 1), |clip| (f64::from(clip.duration()), clip.frame_count()));
    if asked.is_empty() {
        return (0..frames)
            .map(|frame| duration * frame as f64 / (frames - 1).max(1) as f64)
            .collect();
    }
    asked
        .iter()
        .map(|time| if time.is_finite() { time.clamp(0.0, duration) } else { 0.0 })
        .collect()
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let named = |error: throng::Error| Error::from(error).in_file(&args.archive);
    let archive = Archive::read(&args.archive)?;
    archive.verify()?;
    let clips = Vec::from_iter(archive.clips());
    let names = Names::new("clip", clips.iter().map(Clip::name));
    let index = args.clip.as_deref().map(|name| names.find(name, console)).transpose();
    let clip =
        index.map_err(|error| error.in_file(&args.archive))?.map(|index| clips[index].clone());
    if clip.is_none() && !args.time.is_empty() {
        console.warn("--time does nothing without --clip, so this is the rest pose");
    }
    let times = times(&args.time, clip.as_ref());
    let skeleton = archive.skeleton();
    let mut poser = Poser::new(&archive, clip).map_err(named)?;
    let bones =
        Vec::from_iter((0..skeleton.bone_count()).filter_map(|bone| skeleton.bone_name(bone)));
    console.result(|out| {
        if args.json {
            write!(out, "{{\"bones\":{},\"frames\":[", serde_json::to_string(&bones)?)?;
        }
        let mut separator = "\n";
        for times in times.chunks(FRAMES_AT_ONCE) {
            for frame in poser.pose(times).map_err(io::Error::other)? {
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
    for ((name, [x, y, z]), [a, b, c, d]) in
        bones.iter().zip(&frame.positions).zip(&frame.rotations)
    {
        writeln!(out, "  {name:width$} {x:9.4} {y:9.4} {z:9.4}  {a:7.4} {b:7.4} {c:7.4} {d:7.4}")?;
    }
    Ok(())
}
