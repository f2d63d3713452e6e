//! `throng probe`.

use crate::console::Console;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::PathBuf;
use throng_asset::json::word_for;
use throng_asset::motion::{Figures, Stepping, measure, stepping};
use throng_asset::{Asset, Clip, Report, Result};
use throng_formats::{Archive, ClipInfo};
use throng_pack::KINDS;
use throng_rigging::roles::twists;
use throng_viewer::board::signed_cm;

/// The most characters that a column is padded to, so that one long name spoils only its own line.
const WIDEST_COLUMN: usize = 80;

/// Measures each clip's hips, lowest foot, ground speed, loop seam, steps and largest twist.
///
/// Heights are against the rig's standing reference, so 0 is as high as when it stands. Travel
/// that is still in a clip's poses is taken out first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  throng probe hero.throng")]
pub struct Args {
    /// Any archive.
    archive: PathBuf,
    /// Print JSON, in metres and seconds.
    #[arg(long)]
    json: bool,
}

/// A clip with all that was measured on it.
struct Measured<'a> {
    info: &'a ClipInfo,
    figures: Figures,
    stepping: Option<Stepping>,
    /// The bone of a limb that twists most against its neighbour, and by how many degrees.
    twist: Option<(&'a str, f64)>,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let archive = Asset::open_archive(&args.archive)?;
    let measure = |index| {
        let (rig, clip) = (archive.rig(), Clip::decode(&archive, index)?);
        let named =
            |(bone, radians): (usize, f64)| (&*rig.skeleton.bones[bone].name, radians.to_degrees());
        Ok(Measured {
            info: &archive.clips()[index].info,
            figures: measure(rig, &clip),
            stepping: stepping(rig, &clip),
            twist: twists::largest(rig, &clip).map(named),
        })
    };
    let clips: Result<Vec<_>> = (0..archive.clips().len()).into_par_iter().map(measure).collect();
    let clips = clips.map_err(|error| error.in_file(&args.archive))?;
    if archive.rig().humanoid.standing.is_none() {
        console.warn("the rig is no humanoid, so only seams and root speeds are measured");
    }
    if args.json {
        console.result(|out| writeln!(out, "{:#}", as_json(&archive, &clips)))
    } else {
        console.result(|out| write_table(out, &clips))
    }
}

fn knee_degrees(stepping: Option<Stepping>) -> Option<f64> {
    stepping?.stance_knee.map(f64::to_degrees)
}

fn as_json(archive: &Archive, clips: &[Measured]) -> Value {
    // Adding zero turns −0 into 0.
    let round = |number: f64| (number * 1e5).round() / 1e5 + 0.0;
    let pair = |pair: [f32; 2]| pair.map(|number| round(number.into()));
    let clip = |&Measured { info, figures, stepping, twist }: &Measured| {
        json!({
            "name": info.name,
            "kind": word_for(KINDS, info.kind),
            "loop": info.looping,
            "hips": figures.probe.map(|probe| pair(probe.hips)),
            "lowest_foot": figures.probe.map(|probe| round(probe.lowest_foot.into())),
            "ground_speed": figures.ground_speed().map(round),
            "ground_velocity": figures.probe.and_then(|probe| probe.ground_velocity).map(pair),
            "root_speed": round(figures.root_speed.unwrap_or(0.0)),
            "seam": round(figures.seam.distance),
            "seam_degrees": round(figures.seam.angle.to_degrees()),
            "cadence": stepping.map(|steps| round(steps.cadence)),
            "step_length": stepping.map(|steps| round(steps.step_length)),
            "stance_knee_degrees": knee_degrees(stepping).map(round),
            "twist_degrees": twist.map(|(_, degrees)| round(degrees)),
            "twist_bone": twist.map(|(bone, _)| bone),
        })
    };
    let standing = archive.rig().humanoid.standing.as_ref();
    json!({
        "standing_hips": standing.map(|standing| round(standing.hips.into())),
        "clips": clips.iter().map(clip).collect::<Vec<_>>(),
    })
}

fn write_table(out: &mut dyn Write, clips: &[Measured]) -> io::Result<()> {
    let row = |&Measured { info, figures, stepping, twist }: &Measured| {
        let speed = |speed: f64| format!("{speed:.2}");
        let cells = [
            Some(info.name.replace(char::is_control, "?")),
            Some(word_for(KINDS, info.kind).to_owned()),
            figures.probe.map(|probe| probe.hips.map(signed_cm).join(" to ")),
            figures.probe.map(|probe| signed_cm(probe.lowest_foot)),
            figures.ground_speed().map(speed),
            figures.root_speed.map(speed),
            Some(format!("{:.1}", figures.seam.distance * 100.0)),
            stepping.map(|steps| format!("{:.0}", steps.cadence)),
            stepping.map(|steps| format!("{:.0}", steps.step_length * 100.0)),
            knee_degrees(stepping).map(|degrees| format!("{degrees:.0}")),
            twist.map(|(bone, degrees)| {
                format!("{degrees:.0} at {}", bone.replace(char::is_control, "?"))
            }),
        ];
        cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
    };
    let heads = [
        "clip",
        "kind",
        "hips cm",
        "foot cm",
        "ground m/s",
        "root m/s",
        "seam cm",
        "steps/min",
        "step cm",
        "knee deg",
        "twist deg",
    ];
    let rows: Vec<_> =
        [heads.map(str::to_owned)].into_iter().chain(clips.iter().map(row)).collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN)
    };
    let widths: [usize; 11] = std::array::from_fn(width);
    for row in &rows {
        write!(out, "{:<1$}", row[0], widths[0])?;
        (1..row.len())
            .try_for_each(|column| write!(out, "  {:>1$}", row[column], widths[column]))?;
        writeln!(out)?;
    }
    Ok(())
}
