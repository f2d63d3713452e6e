//! `throng mirror`.

use super::baking::{Baking, bone_name, counted, list};
use crate::console::Console;
use std::io::{self, Write};
use std::path::PathBuf;
use throng_asset::maps::{MirrorForm, Reflector, mirror_clip};
use throng_asset::{Asset, Report, Result};
use throng_files::import::stem;
use throng_formats::{MirrorMap, Rig};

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
    let rig = &source.rig;
    let skeleton = &source.rig.skeleton;
    let form = match &args.baking.map {
        Some(file) => MirrorForm::read(file, skeleton, console)?,
        None => MirrorForm::automatic(&source, console),
    };
    let map = MirrorMap { name: "mirror".to_owned(), ..form.build(skeleton) };
    let reflector = Reflector::new(&map, skeleton)?;
    let clips = Baking::each("mirroring clips", &source.clips, console, |clip| {
        mirror_clip(&map, rig, clip)
    })?;

    let mut result = Asset { rig: rig.clone(), clips };
    if !args.baking.clips.is_empty() {
        // Graphs and layers may play clips that were left out.
        (result.rig.graphs, result.rig.layers) = Default::default();
    }
    result.rig.mirrors.retain(|old| old.name != map.name);
    result.rig.mirrors.insert(0, map.clone());
    let labels = [stem(&args.input), "mirrored".to_owned()];
    let written = args.baking.write(labels, &source, &mut result, &form.to_json(skeleton))?;
    if (0..skeleton.bones.len()).any(|bone| reflector.flags(bone).unmatched) {
        console.warn("the unmatched bones stay under their own parents, so they and their children do not reflect");
    }
    console.result(|out| {
        describe(out, &map, &reflector, rig)?;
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
    writeln!(out, "{} across {axis}:", counted(pairs.len(), "pair"))?;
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
