//! `throng retarget`.

use super::baking::{Baking, bone_name, list};
use crate::console::Console;
use std::io::{self, Write};
use std::path::PathBuf;
use throng_asset::Result;
use throng_asset::words::stem;
use throng_formats::{Carried, RetargetMap, Rig, Twist};
use throng_rigging::jobs::{MappedAsset, RetargetJob};

/// Plays one archive's clips on another's skeleton.
///
/// Between humanoids, and between skeletons that share their names, the map is found
/// automatically. The output has TARGET's skeleton, SOURCE's clips and the map.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng retarget mocap.throng hero.throng -o hero-mocap.throng --plant-feet
  throng retarget mocap.throng hero.throng -o look.html --mesh hero.glb --write-map hero.json
  throng retarget mocap.throng hero.throng -o hero-mocap.throng --map hero.json")]
pub struct Args {
    /// The archive with the clips.
    source: PathBuf,
    /// The archive with the skeleton.
    target: PathBuf,
    #[command(flatten)]
    baking: Baking,
    /// Keep the feet as far above the floor, and as still in stance, as the source's.
    #[arg(long)]
    plant_feet: bool,
    /// Turn the source about +Y first, in place of the map's own turn.
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = parse_yaw, requires = "map")]
    source_yaw: Option<f32>,
}

fn parse_yaw(text: &str) -> std::result::Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|yaw: &f32| yaw.abs() <= 360.0)
        .ok_or("expected degrees from -360 to 360")
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    args.baking.check(&[&args.source, &args.target])?;
    let mut source = args.baking.read(&args.source, console)?;
    let rig = args.baking.open(&args.target, console)?.rig().clone();
    let meshes = args.baking.meshes(&[&source.rig, &rig], console)?;
    let given_map = args.baking.read_map()?;
    let job = RetargetJob {
        source_file: &args.source,
        target_file: &args.target,
        map: given_map.as_ref(),
        source_yaw: args.source_yaw,
        plant_feet: args.plant_feet,
        may_guess: args.baking.write_map.is_some(),
    };
    let MappedAsset { mut asset, map, json } = job.run(&source, rig, console)?;
    if !args.baking.is_page() {
        // A long capture's frames make room for encoding the result.
        source.clips = Vec::new();
    }
    let labels = [stem(&args.source), stem(&args.target)];
    let meshes = [meshes[0].as_ref(), meshes[1].as_ref()];
    let written = args.baking.write(labels, meshes, &source, &mut asset, &json)?;
    console.result(|out| {
        describe(out, &map, &source.rig, &asset.rig)?;
        writeln!(out, "{written}")
    })
}

/// Lists what each target bone follows, and the bones of both rigs that were left out.
fn describe(out: &mut dyn Write, map: &RetargetMap, source: &Rig, target: &Rig) -> io::Result<()> {
    let name = |rig: &Rig, bone: u32| bone_name(rig, bone as usize);
    let width = map
        .follows
        .iter()
        .map(|follow| name(target, follow.target).chars().count())
        .max()
        .unwrap_or(0);
    let mut used = [source, target].map(|rig| vec![false; rig.skeleton.bones.len()]);
    writeln!(out, "paired {} of {} target bones:", map.follows.len(), used[1].len())?;
    for follow in &map.follows {
        write!(out, "  {:width$} <- {}", name(target, follow.target), name(source, follow.source))?;
        (used[0][follow.source as usize], used[1][follow.target as usize]) = (true, true);
        if let Some((next, share)) = follow.towards {
            write!(out, ", {:.0}% of the way to {}", share * 100.0, name(source, next))?;
            used[0][next as usize] = true;
        }
        match target.humanoid.role(follow.target as usize) {
            Some(role) => writeln!(out, " ({role})")?,
            None => writeln!(out)?,
        }
    }
    for Twist { bone, towards, share, .. } in &map.helpers.twists {
        let [own, towards] = [bone, towards].map(|&bone| name(target, bone));
        writeln!(out, "  {own} takes {:.0}% of the twist of {towards}", share * 100.0)?;
        used[1][*bone as usize] = true;
    }
    for &Carried { bone, carrier } in &map.helpers.carried {
        writeln!(out, "  {} goes with {}", name(target, bone), name(target, carrier))?;
        used[1][bone as usize] = true;
    }
    for (which, rig, used) in [("target", target, &used[1]), ("source", source, &used[0])] {
        list(out, &format!("unpaired {which} bones"), rig, |bone| !used[bone])?;
    }
    if let Some(pelvis) = map.pelvis {
        writeln!(out, "travel is scaled by {:.3}", pelvis.height_ratio * pelvis.horizontal)?;
    }
    if map.source_yaw != 0.0 {
        writeln!(out, "the source is turned by {:.0} degrees", map.source_yaw.to_degrees())?;
    }
    Ok(())
}
