//! `throng build`.

use super::baking::output_for;
use crate::console::Console;
use crate::destination::Destination;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use throng_asset::{Error, Result};
use throng_pack::{self as pack, BuildOptions, Built, failed_path};
use throng_viewer::{Page, board::panel};

/// Builds a JSON list of clips, from any sources and rigs, into one measured archive.
///
/// Only clips whose source or entry has changed are built again. If a clip fails a gate, OUT is
/// left as it is, and the build and its board are written beside it, as NAME.failed.throng and
/// NAME.failed.html.
#[derive(clap::Args)]
#[command(
    override_usage = "throng build [OPTIONS] <PACK> --output <OUT>\n       throng build --schema",
    after_help = r#"Example:
  throng build hero.json -o hero.throng

where hero.json holds:
  { "skeleton": "hero.glb",
    "clips": [{ "name": "walk", "source": "mocap/walk.bvh", "kind": "walk" }] }"#
)]
pub struct Args {
    /// The pack. Its paths start at its own folder.
    #[arg(required = true)]
    pack: Option<PathBuf>,
    #[command(flatten)]
    destination: Option<Destination>,
    /// Fail on a missing source, instead of skipping its clips.
    #[arg(long)]
    strict: bool,
    /// Let clips whose sources are missing be dropped from OUT.
    #[arg(long, conflicts_with = "strict")]
    allow_missing: bool,
    /// Let a glTF file read buffers outside its own folder.
    #[arg(long)]
    allow_outside_files: bool,
    /// Print the JSON Schema of packs, with which editors complete and check them.
    #[arg(long, exclusive = true)]
    schema: bool,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let Args { strict, allow_missing, allow_outside_files, .. } = args;
    let Some((pack, destination)) =
        args.pack.zip(args.destination.map(Destination::unless_current))
    else {
        return console.result(|out| out.write_all(pack::SCHEMA.as_bytes()));
    };
    let options = BuildOptions { strict, allow_missing, allow_outside_files, will_write: true };
    let built = pack::build(&pack, Some(destination.apart_from([&pack])?), &options, console)?;
    let output = output_for(&destination, &["throng"], built.inputs.iter().chain([&pack]))?;
    let failed = failed_path(output);
    let page = failed_path(output).with_extension("html");
    if let Some(gates) = built.failed_gates() {
        return Err(failure(&built, &gates, output, [&failed, &page]).in_file(&pack));
    }
    if !built.is_current {
        built.write(output)?;
    }
    // What a failed build left would now only mislead. Usually there is nothing to remove.
    if std::fs::remove_file(&failed).is_ok() {
        let _ = std::fs::remove_file(&page);
    }
    let file = output.display();
    let made = built.made;
    let total = built.clips.len();
    let state = if built.is_current { "up to date, " } else { "" };
    let coverage = built.coverage()?;
    console.result(|out| {
        coverage.iter().try_for_each(|database| writeln!(out, "{database}"))?;
        writeln!(out, "{file}: {state}{made} built, {} reused", total - made)
    })
}

/// Keeps a failed build for the board, and says what failed.
fn failure(built: &Built, gates: &str, output: &Path, [archive, page]: [&Path; 2]) -> Error {
    let mut problem = format!("gates failed, so {} is left as it was:{gates}", output.display());
    let kept = built.write(archive).and_then(|()| board_of_failures(built)?.write(page));
    problem += &match kept {
        Ok(()) => {
            format!("\nsee them in {}; the whole build is in {}", page.display(), archive.display())
        }
        Err(error) => format!("\nthe failed build could not be kept: {error}"),
    };
    Error::new(problem, "")
}

fn board_of_failures(built: &Built) -> Result<Page> {
    let failed = built.failed_clips()?.into_par_iter();
    let panels =
        failed.map(|(clip, limits)| panel(&clip.info.name, &built.rig, None, &clip, Some(&limits)));
    Ok(Page::board("Failed gates", panels.collect()))
}
