//! `throng animate`.

use crate::animation::{AnimateFlags, AnimateJob, InMemory};
use crate::console::Console;
use crate::destination::Destination;
use crate::filming::describe;
use std::path::PathBuf;
use throng_asset::Result;
use throng_walkers::recording::OutputFormat;

/// Turns pedestrian trajectories into walking people.
///
/// It reads PeTrack and PedPy text, HDF5 of the Jülich archive, CSV, and the files of JuPedSim,
/// Vadere, Viswalk, Pathfinder and SUMO. OUT is a page to watch (.html), skinned people (.glb),
/// or a table of bone positions (.csv). The poses are synthesised from the positions; they are not
/// measured.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng animate bottleneck.txt -o bottleneck.html --walls geometry.wkt
  throng animate corridor.txt --fps 16 --unit cm --trim 10..30 -o corridor.glb
  throng animate eth.txt --order frame,id,x,y --fps 25 -o eth.html
  throng animate bottleneck.txt --mesh hero.glb -o hero.html
  throng animate station.csv --z elevation -o station.html
  throng animate bottleneck.txt --archive hero.throng --database people -o hero.html
  throng animate run.sqlite --ids 0..500 --bones hips,leftFoot,rightFoot \\
      --axes input --columns frame,heading,contacts -o part-0.csv")]
pub struct Args {
    /// The trajectory file, which may be compressed with gzip.
    #[arg(value_name = "TRAJECTORIES")]
    file: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    flags: AnimateFlags,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let output =
        args.destination.apart_from([&args.file].into_iter().chain(args.flags.inputs()))?;
    let flags = args.flags.for_format(OutputFormat::of(output)?, console);
    let job = AnimateJob::read(&args.file, flags, InMemory::default(), console)?;
    let summary = job.write(&args.destination, console)?;
    console.result(|out| describe(out, output, &summary))
}
