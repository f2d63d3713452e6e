//! `throng mirror`.

use super::baking::{Baking, bone_name, list};
use crate::console::Console;
use std::io::{self, Write};
use std::path::PathBuf;
use throng_asset::Result;
use throng_asset::words::{counted, stem};
use throng_formats::{MirrorMap, Rig};
use throng_rigging::jobs::{MappedAsset, MirrorJob};
use throng_rigging::maps::Reflector;

/// Mirrors an archive's clips, left for right.
///
/// The two sides are found on any rig, from roles, names and shape. The output has the mirrored
/// clips under their own names, and the map.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng mirror hero.throng -o left-handed.throng
  throng mirror hero.throng -o look.html --clip wave --write-map sides.json
  throng mirror hero.throng -o left-handed.throng --map sides.json")]
pub struct Args {
    /// The archive with the clips.
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[command(flatten)]
    baking: Baking,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    args.baking.check(&[&args.input])?;
    let source = args.baking.read(&args.input, console)?;
    let meshes = args.baking.meshes(&[&source.rig], console)?;
    let given_map = args.baking.read_map()?;
    let has_all_clips = args.baking.clips.is_empty();
    let job = MirrorJob { file: &args.input, map: given_map.as_ref(), has_all_clips };
    let MappedAsset { mut asset, map, json } = job.run(&source, console)?;
    let reflector = Reflector::new(&map, &source.rig.skeleton)?;
    let labels = [stem(&args.input), "mirrored".to_owned()];
    let written = args.baking.write(labels, [meshes[0].as_ref(); 2], &source, &mut asset, &json)?;
    console.result(|out| {
        describe(out, &map, &reflector, &source.rig)?;
        writeln!(out, "{written}")
    })
}

/// Lists the pairs, the bones without one, and those whose image is inexact.
fn describe(
    out: &mut dyn Write,
    map: &MirrorMap,
    reflector: &Reflector,
    rig: &Rig,
) -> io::Result<()> {
    let pairs = map.partners.iter().map(|&partner| partner as usize).enumerate();
    let pairs = pairs
        .filter(|(bone, partner)| bone < partner)
        .map(|pair| [pair.0, pair.1].map(|bone| bone_name(rig, bone)));
    let pairs: Vec<[String; 2]> = pairs.collect();
    let width = pairs.iter().map(|[first, _]| first.chars().count()).max().unwrap_or(0);
    let axis = ["x", "y", "z"][usize::from(map.axis)];
    writeln!(out, "{} across {axis}:", counted(pairs.len(), "pair", "pairs"))?;
    for [first, second] in &pairs {
        writeln!(out, "  {first:width$} <-> {second}")?;
    }
    list(out, "unpaired bones, mirrored onto themselves", rig, |bone| {
        map.partners[bone] as usize == bone
    })?;
    list(out, "unmatched bones", rig, |bone| reflector.flags(bone).unmatched)?;
    list(out, "bones whose non-uniform scale is approximate", rig, |bone| {
        reflector.flags(bone).scale_approximate
    })?;
    map.renames.iter().try_for_each(|(from, to)| writeln!(out, "renamed {from:?} to {to:?}"))
}
