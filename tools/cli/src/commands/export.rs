//! `throng export`.

use crate::console::Console;
use crate::destination::Destination;
use std::path::PathBuf;
use throng_asset::json::Names;
use throng_asset::{Asset, Clip, Error, Result};
use throng_files::export::{GltfCharacter, export, export_into};

/// Writes an archive's skeleton and clips as binary glTF.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng export hero.throng -o hero-clips.glb
  throng export hero.throng --clip walk --into hero.glb -o hero-walking.glb")]
pub struct Args {
    /// The archive to export.
    archive: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Export this clip; may be repeated. Without it, all are exported.
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    /// Add the clips to a copy of this glTF, GLB or VRM file, with its meshes and materials.
    #[arg(long, value_name = "CHARACTER")]
    into: Option<PathBuf>,
    /// Let the character read buffers and images outside its own folder.
    #[arg(long, requires = "into")]
    allow_outside_files: bool,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let read = |path: &PathBuf| GltfCharacter::read(path, args.allow_outside_files, console);
    let character = args.into.as_ref().map(read).transpose()?;
    let parts = character.iter().flat_map(GltfCharacter::dependencies);
    let output =
        args.destination.apart_from(args.into.iter().chain([&args.archive]).chain(parts))?;
    // Only a copy of a VRM file is one.
    let extension = args.destination.extension();
    let may_be_vrm = args.into.is_some();
    if extension != "glb" && !(may_be_vrm && ["vrm", "vrma"].contains(&extension.as_str())) {
        return Err(Error::new("an export is binary glTF", "end its name in .glb").in_file(output));
    }
    let asset = read_clips(&args, console).map_err(|error| error.in_file(&args.archive))?;
    let (bones, clips) = (asset.rig.skeleton.bones.len(), asset.clips.len());
    let glb = match character {
        Some(character) => export_into(character, asset, console),
        None => export(asset, console),
    };
    glb.map_err(|error| error.in_file(&args.archive))?.write(output)?;
    console.result(|out| writeln!(out, "{}: bones: {bones}, clips: {clips}", output.display()))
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
