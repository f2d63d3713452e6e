//! `throng pair`.

use crate::console::Console;
use crate::destination::Destination;
use crate::filming::{BonesFlag, parse_rate};
use crate::meshes::MeshFlags;
use std::io::{self, Write};
use std::path::PathBuf;
use throng_asset::{Report, Result};
use throng_files::import::stem;
use throng_walkers::playback::pair::{Match, Miss, Pair, Performer};
use throng_walkers::recording::OutputFormat;

/// Plays two clips that were authored together on two other rigs, and keeps their contacts.
///
/// The first clips of A and B play on RIG_A (id 0) and RIG_B (id 1). OUT is a page (.html) with the
/// authored, unmatched and matched pairs side by side, or the matched pair as .glb or .csv.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng pair lead.throng follow.throng --onto knight.throng elf.throng \\
      --match leftHand=rightHand --match rightHand=leftHand -o dance.html")]
pub struct Args {
    /// The archive with the first one's clip.
    a: PathBuf,
    /// The archive with the partner's clip, in the same space.
    b: PathBuf,
    /// The archives of the rigs that play them.
    #[arg(long, required = true, num_args = 2, value_names = ["RIG_A", "RIG_B"], action = clap::ArgAction::Set)]
    onto: Vec<PathBuf>,
    /// Keep a bone of the first as far from a bone of the second as it was authored. A hand, finger,
    /// foot or toe moves its limb; any other bone moves the whole body. It may be given several times.
    #[arg(long = "match", value_name = "ROLE=PARTNER_ROLE")]
    matches: Vec<Match>,
    #[command(flatten)]
    destination: Destination,
    /// Frames a second in the output.
    #[arg(long, value_name = "N", default_value = "60", value_parser = parse_rate)]
    rate: f64,
    #[command(flatten)]
    bones: BonesFlag,
    #[command(flatten)]
    meshes: MeshFlags,
    /// A retarget map from A to RIG_A, in place of the automatic one.
    #[arg(long, value_name = "MAP.json")]
    map_a: Option<PathBuf>,
    /// A retarget map from B to RIG_B, likewise.
    #[arg(long, value_name = "MAP.json")]
    map_b: Option<PathBuf>,
}

pub fn run(mut args: Args, console: &Console) -> Result<()> {
    let inputs =
        [&args.a, &args.b].into_iter().chain(&args.onto).chain(&args.map_a).chain(&args.map_b);
    let output = args.destination.apart_from(inputs)?;
    let format = OutputFormat::of(output)?;
    args.bones.drop_unless_table(format, console);
    let bones = args.bones.names();
    let meshes = args.meshes.read(&args.destination, format != OutputFormat::Table, console)?;
    let mut performers = [
        Performer::read(&args.a, &args.onto[0], args.map_a.as_deref(), console)?,
        Performer::read(&args.b, &args.onto[1], args.map_b.as_deref(), console)?,
    ];
    Performer::give_meshes(&mut performers, &meshes, console)?;
    if args.matches.is_empty() {
        console.note("nothing is matched; pass --match, such as --match leftHand=rightHand");
    }
    let title = format!("{} and {}", stem(&args.a), stem(&args.b));
    let pair = Pair { performers, matches: args.matches, rate: args.rate, bones, title };
    let misses = pair.write(output, console)?;
    console.result(|out| {
        pair.matches
            .iter()
            .zip(misses)
            .try_for_each(|(wanted, miss)| describe(out, wanted, miss))?;
        writeln!(out, "wrote {}", output.display())
    })
}

fn describe(out: &mut dyn Write, wanted: &Match, miss: Miss) -> io::Result<()> {
    writeln!(out, "{wanted}, distance from the authored offset:")?;
    let reach = format!(
        "matched, in the {} of {} frames in reach",
        miss.in_reach.len(),
        miss.matched.len()
    );
    let rows = [("unmatched", miss.unmatched), ("matched", miss.matched), (&reach, miss.in_reach)];
    for (label, mut distances) in rows {
        distances.sort_by(f64::total_cmp);
        match distances.last() {
            Some(most) => {
                let [median, most] = [distances[distances.len() / 2] * 100.0, most * 100.0];
                writeln!(out, "  median {median:6.2} cm, at most {most:6.2} cm  {label}")?;
            }
            None => writeln!(out, "  the limb reaches in no frame")?,
        }
    }
    Ok(())
}
