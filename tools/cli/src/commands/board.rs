//! `throng board`.

use super::baking::output_for;
use crate::console::Console;
use crate::destination::Destination;
use crate::meshes::MeshFlags;
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use throng_asset::json::Names;
use throng_asset::words::counted;
use throng_asset::{Asset, Clip, Error, Report, Result};
use throng_databases::Coverage;
use throng_files::mesh::one_for_each;
use throng_formats::Archive;
use throng_pack::failed_path;
use throng_viewer::board::{chart, panel};
use throng_viewer::{Page, Panel};

/// Writes a page of clips side by side, with their probe figures, foot heights and failed gates.
///
/// Above them it plots the speeds and turning rates of each motion database, unless --clip is given.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  throng board hero.throng --mesh hero.glb -o board.html
  throng board hero.throng hero.failed.throng --clip walk -o board.html")]
pub struct Args {
    /// Archives of any rigs. Clips of one name are put next to each other.
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// Show only this clip. May be repeated.
    #[arg(long = "clip", value_name = "NAME")]
    clips: Vec<String>,
    #[command(flatten)]
    meshes: MeshFlags,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let paths: Vec<PathBuf> = args.archives.iter().map(|path| or_failed(path, console)).collect();
    let output = output_for(&args.destination, &["html"], paths.iter())?;
    let archives =
        paths.iter().map(|path| Asset::open_archive(path)).collect::<Result<Vec<_>>>()?;
    let rigs = Vec::from_iter(archives.iter().map(|archive| archive.rig()));
    let meshes =
        one_for_each(&args.meshes.read(&args.destination, true, console)?, &rigs, console)?;
    let draw = |&(archive, clip): &(usize, usize)| -> Result<Panel> {
        let (path, mesh) = (&paths[archive], meshes[archive].as_ref());
        let archive = &archives[archive];
        let clip = Clip::decode(archive, clip).map_err(|fault| Error::from(fault).in_file(path))?;
        Ok(panel(&labelled(&clip.info.name, path, &paths), archive.rig(), mesh, &clip, None))
    };
    let panels: Vec<Panel> =
        chosen(&archives, &args.clips, console)?.par_iter().map(draw).collect::<Result<_>>()?;
    let title = paths.iter().map(|path| short_name(path, &paths)).collect::<Vec<_>>().join(", ");
    let mut shown = counted(panels.len(), "clip", "clips");
    let mut page = Page::board(title, panels);
    for (archive, path) in archives.iter().zip(&paths).filter(|_| args.clips.is_empty()) {
        for (index, database) in archive.databases().iter().enumerate() {
            let coverage = Coverage::of(archive.rig(), database, archive.index_words(index));
            let label = labelled(&format!("Database {}", database.name), path, &paths);
            page.charts.push(chart(&label, &coverage.map_err(|error| error.in_file(path))?));
        }
    }
    if !page.charts.is_empty() {
        shown += &format!(", {}", counted(page.charts.len(), "database", "databases"));
    }
    page.write(output)?;
    console.result(|out| writeln!(out, "{}: {shown}", output.display()))
}

/// A name, with its archive's if there are several.
fn labelled(name: &str, path: &Path, all: &[PathBuf]) -> String {
    if all.len() == 1 { name.to_owned() } else { format!("{name} ({})", short_name(path, all)) }
}

/// A first build that fails leaves only its failed archive, which is then the one to look at.
fn or_failed(path: &Path, console: &Console) -> PathBuf {
    let failed = failed_path(path);
    if !failed.is_file() {
        return path.to_owned();
    }
    let (name, kept) = (path.display(), failed.display());
    console.note(&format!("the last build of {name} failed its gates, and is in {kept}"));
    if path.exists() { path.to_owned() } else { failed }
}

/// A file's stem, or its path if another has that stem.
fn short_name(path: &Path, all: &[PathBuf]) -> String {
    let is_shared = all.iter().filter(|other| other.file_stem() == path.file_stem()).count() > 1;
    path.file_stem().filter(|_| !is_shared).unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// The archive and the index of each clip to show.
fn chosen(
    archives: &[Archive],
    wanted: &[String],
    console: &Console,
) -> Result<Vec<(usize, usize)>> {
    let places = |(index, archive): (usize, &Archive)| {
        (0..archive.clips().len()).map(move |clip| (index, clip))
    };
    let mut clips: Vec<_> = archives.iter().enumerate().flat_map(places).collect();
    let name =
        |&(archive, clip): &(usize, usize)| archives[archive].clips()[clip].info.name.as_str();
    if clips.is_empty() && archives.iter().all(|archive| archive.databases().is_empty()) {
        return Err(Error::new("there are no clips to show", "give an archive that has some"));
    }
    let mut distinct = Vec::new();
    let mut ranks = HashMap::new();
    for name in clips.iter().map(name) {
        ranks.entry(name).or_insert_with(|| {
            distinct.push(name);
            distinct.len() - 1
        });
    }
    let names = Names::new("clip", distinct);
    let wanted = wanted.iter().map(|name| names.find(name, console)).collect::<Result<Vec<_>>>()?;
    clips.retain(|clip| wanted.is_empty() || wanted.contains(&ranks[name(clip)]));
    clips.sort_by_key(|clip| ranks[name(clip)]);
    Ok(clips)
}
