//! `throng export`.

use crate::console::Console;
use crate::destination::Destination;
use crate::filming::parse_rate;
use std::path::PathBuf;
use throng_asset::json::Names;
use throng_asset::{Asset, Clip, Error, Result};
use throng_files::export::{GltfCharacter, Playback, export, export_bvh, export_into};
use throng_files::import::names::listed;

/// Writes an archive's skeleton and clips as binary glTF (.glb), or one clip as BVH (.bvh).
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng export hero.throng -o hero-clips.glb
  throng export hero.throng --clip walk --into hero.glb -o hero-walking.glb
  throng export hero.throng --into hero.fbx --in-place -o hero.glb
  throng export hero.throng --clip walk --rate 30 -o walk.bvh")]
pub struct Args {
    /// The archive to export.
    archive: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Export this clip; may be repeated. Without it, all are exported.
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// Add the clips to a copy of this glTF, GLB or VRM file, with its meshes and materials; or to the
    /// skeleton and mesh of this FBX file.
    #[arg(long, value_name = "CHARACTER")]
    into: Option<PathBuf>,
    /// Let the character read buffers and images outside its own folder.
    #[arg(long, requires = "into")]
    allow_outside_files: bool,
    /// Leave out the clips' travel, so that they play on the spot.
    #[arg(long)]
    in_place: bool,
    /// Resample the clips to this many frames a second.
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    rate: Option<f64>,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let read = |path: &PathBuf| GltfCharacter::read(path, args.allow_outside_files, console);
    let character = args.into.as_ref().map(read).transpose()?;
    let parts = character.iter().flat_map(GltfCharacter::dependencies);
    let output =
        args.destination.apart_from(args.into.iter().chain([&args.archive]).chain(parts))?;
    let is_bvh = is_bvh(&args).map_err(|error| error.in_file(output))?;
    let write = || {
        let mut asset = read_clips(&args, console)?;
        if is_bvh {
            require_one(&asset.clips)?;
        }
        Playback { in_place: args.in_place, rate: args.rate }.apply(&mut asset, console)?;
        let counts = (asset.rig.skeleton.bones.len(), asset.clips.len());
        match character {
            _ if is_bvh => export_bvh(&asset.rig, asset.clips.remove(0), output, console)?,
            Some(character) => export_into(character, asset, console)?.write(output)?,
            None => export(asset, console)?.write(output)?,
        }
        Ok(counts)
    };
    let (bones, clips) = write().map_err(|error: Error| error.in_file(&args.archive))?;
    console.result(|out| writeln!(out, "{}: bones: {bones}, clips: {clips}", output.display()))
}

/// Whether the output is BVH rather than glTF. Any other extension is refused.
fn is_bvh(args: &Args) -> Result<bool> {
    let is_fbx =
        |path: &PathBuf| path.extension().is_some_and(|own| own.eq_ignore_ascii_case("fbx"));
    match (args.destination.extension().as_str(), &args.into) {
        ("glb", _) => Ok(false),
        // Only a copy of a VRM file is one.
        ("vrm" | "vrma", Some(character)) if !is_fbx(character) => Ok(false),
        ("bvh", None) => Ok(true),
        ("bvh", Some(_)) => {
            Err(Error::new("BVH holds no mesh", "leave out --into, or end its name in .glb"))
        }
        _ => Err(Error::new("an export is binary glTF or BVH", "end its name in .glb or .bvh")),
    }
}

fn require_one(clips: &[Clip]) -> Result<()> {
    let names = listed(clips.iter().map(|clip| format!("{:?}", clip.info.name)));
    match clips.len() {
        1 => Ok(()),
        0 => Err(Error::new("it has no clip to write as BVH", "export its skeleton as .glb")),
        _ => Err(Error::new("BVH holds one clip", format!("choose it with --clip, from {names}"))),
    }
}

/// Decodes only the clips that were asked for, in the archive's order.
fn read_clips(args: &Args, console: &Console) -> Result<Asset> {
    let archive = Asset::open_archive(&args.archive)?;
    let names = Names::new("clip", archive.clips().iter().map(|clip| clip.info.name.as_str()));
    let asked: Vec<usize> =
        args.clips.iter().map(|name| names.find(name, console)).collect::<Result<_>>()?;
    let wanted = (0..archive.clips().len()).filter(|clip| asked.is_empty() || asked.contains(clip));
    let clips = wanted.map(|clip| Ok(Clip::decode(&archive, clip)?)).collect::<Result<_>>()?;
    Ok(Asset { rig: archive.rig().clone(), clips })
}
