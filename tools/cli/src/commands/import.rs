//! `throng import`.

use super::baking::output_for;
use crate::console::Console;
use crate::destination::Destination;
use std::path::PathBuf;
use throng_asset::json::Document;
use throng_asset::math::Up;
use throng_asset::output::write_archive;
use throng_asset::words::counted;
use throng_asset::{Codec, Result};
use throng_files::import::{ImportOptions, Imported, SourceFile, Trim, parse_unit, read_all};
use throng_formats::{EncodedClip, Rig};

/// Makes an archive from glTF, GLB, VRM, FBX and BVH files.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng import hero.fbx walk.fbx run.fbx -o hero.throng
  throng import capture.bvh --unit cm --up z --trim 0.01.. -o capture.throng
  throng import clips.glb --body tall=tall.glb --body short=short.glb -o people.throng")]
pub struct Args {
    /// The first file gives the skeleton. Clips come from every file, bound by bone name.
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// The files' unit of length, in place of their own: m, dm, cm, mm, in, or a number of metres.
    #[arg(long, value_name = "U", value_parser = parse_unit)]
    unit: Option<f64>,
    /// The axis that points up in the BVH files: y, the default, or z.
    #[arg(long, value_name = "AXIS")]
    up: Option<Up>,
    /// Keep only these seconds of every clip. Either end may be left out.
    #[arg(long, value_name = "FROM..TO")]
    trim: Option<Trim>,
    /// How far a point 3 cm from any bone may be from the source: metres, or a length like 1mm.
    #[arg(long, value_name = "LENGTH", value_parser = parse_unit, default_value = "0.2mm")]
    tolerance: f64,
    /// How keys are stored: fast, small, or auto, which is small for long clips.
    #[arg(long, value_name = "CODEC", default_value = "auto")]
    codec: Codec,
    /// Add another character with the same bones as a body, with its own lengths and skins.
    #[arg(long = "body", value_name = "NAME=FILE", value_parser = parse_body)]
    bodies: Vec<(String, PathBuf)>,
    /// Humanoid roles for bones, as {"leftUpperArm": "BONE", …}; the others are found.
    #[arg(long, value_name = "ROLES.json")]
    roles: Option<PathBuf>,
    /// Let a glTF file read buffers outside its own folder.
    #[arg(long)]
    allow_outside_files: bool,
}

fn parse_body(text: &str) -> std::result::Result<(String, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(name, file)| !name.is_empty() && !file.is_empty());
    parts
        .map(|(name, file)| (name.into(), file.into()))
        .ok_or("expected NAME=FILE, such as tall=tall.glb")
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let Args { unit, up, trim, tolerance, codec, allow_outside_files, .. } = args;
    let options = ImportOptions { unit, up, trim, tolerance, codec, allow_outside_files };
    let (names, body_files): (Vec<String>, Vec<PathBuf>) = args.bodies.into_iter().unzip();
    let inputs = args.files.iter().chain(&body_files).chain(&args.roles);
    output_for(&args.destination, &["throng"], inputs)?;
    let sources = read_all(&args.files, &options, console)?;
    let bodies = read_all(&body_files, &options, console)?;
    let buffers = sources.iter().chain(&bodies).flat_map(SourceFile::dependencies);
    let output = args.destination.apart_from(buffers)?;

    let roles = args.roles.as_deref().map(Document::read).transpose()?;
    let mut imported = Imported::with_roles(&sources, roles.as_ref(), &options, console)?;
    drop(sources);
    for (name, source) in names.iter().zip(bodies) {
        imported.add_body(name, &source, console)?;
    }
    let (rig, clips) = (imported.rig(), imported.encode(console));
    write_archive(output, rig, &clips)?;
    console.result(|out| writeln!(out, "{}: {}", output.display(), summary(rig, &clips)))
}

fn summary(rig: &Rig, clips: &[EncodedClip]) -> String {
    let mut parts = vec![
        counted(rig.skeleton.bones.len(), "bone", "bones"),
        counted(rig.skins.len(), "skin", "skins"),
    ];
    parts.extend(rig.bodies.iter().map(|body| format!("body {:?}", body.name)));
    parts.push(counted(clips.len(), "clip", "clips"));
    if let Some(error) = clips.iter().map(|clip| clip.entry.error).reduce(f32::max) {
        parts.push(format!("largest error {:.3} mm", error * 1000.0));
    }
    parts.join(", ")
}
