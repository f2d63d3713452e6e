//! What the commands that bake share: the flags of `retarget` and `mirror`, and writing results.

use crate::console::Console;
use crate::destination::Destination;
use crate::meshes::MeshFlags;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use throng_asset::json::Document;
use throng_asset::mesh::FittedMesh;
use throng_asset::output::{write_archive, write_atomically};
use throng_asset::words::counted;
use throng_asset::{Asset, Codec, DEFAULT_TOLERANCE, Error, Result, motion};
use throng_files::mesh::one_for_each;
use throng_formats::{Archive, Rig};
use throng_rigging::jobs::warn_of_databases;
use throng_viewer::{Page, Panel};

/// The extensions of what throng reads and writes.
const FORMATS: [&str; 10] =
    ["throng", "html", "glb", "gltf", "vrm", "vrma", "fbx", "bvh", "csv", "json"];

#[derive(clap::Args)]
pub struct Baking {
    #[command(flatten)]
    destination: Destination,
    /// Take only this clip. May be repeated.
    #[arg(long = "clip", value_name = "NAME")]
    pub clips: Vec<String>,
    /// Use this map instead of the automatic one.
    #[arg(long, value_name = "MAP.json")]
    map: Option<PathBuf>,
    /// Also write the map as JSON, to edit and give to --map.
    #[arg(long, value_name = "MAP.json")]
    pub write_map: Option<PathBuf>,
    /// How keys are stored: fast, small, or auto, which is small for long clips.
    #[arg(long, value_name = "CODEC", default_value = "auto")]
    codec: Codec,
    #[command(flatten)]
    meshes: MeshFlags,
}

impl Baking {
    /// Refuses outputs that would replace an input or each other, before any work is done.
    pub fn check(&self, inputs: &[&PathBuf]) -> Result<()> {
        let inputs = || inputs.iter().copied().chain(&self.map);
        let output = output_for(&self.destination, &["throng", "html"], inputs())?;
        let Some(file) = &self.write_map else { return Ok(()) };
        if std::path::absolute(file).ok() == std::path::absolute(output).ok() {
            return Err(Error::new("it is both the output and the map to write", "name two files")
                .in_file(file));
        }
        self.destination.spare(file, inputs())
    }

    /// Opens an input, whose motion databases the output will not have.
    pub fn open(&self, path: &Path, console: &Console) -> Result<Archive> {
        let archive = Asset::open_archive(path)?;
        if !self.is_page() {
            warn_of_databases(&archive, path, console);
        }
        Ok(archive)
    }

    /// An archive's rig with the chosen clips, in the order they were named.
    pub fn read(&self, path: &Path, console: &Console) -> Result<Asset> {
        let archive = self.open(path, console)?;
        let source = Asset::decode_chosen(&archive, &self.clips, console)
            .map_err(|error| error.in_file(path))?;
        if source.clips.is_empty() && self.is_page() {
            let remedy = "give an archive with clips first";
            return Err(Error::new("it has no clips to show", remedy).in_file(path));
        }
        Ok(source)
    }

    /// The map that the user gave, if any.
    pub fn read_map(&self) -> Result<Option<Document>> {
        self.map.as_deref().map(Document::read).transpose()
    }

    /// The mesh that a page shows for each of these rigs, if one was given.
    pub fn meshes(&self, rigs: &[&Rig], console: &Console) -> Result<Vec<Option<FittedMesh>>> {
        let files = self.meshes.read(&self.destination, self.is_page(), console)?;
        one_for_each(&files, rigs, console)
    }

    /// Writes the archive, or the page of source and result, and the map if it was asked for.
    /// Gives a line that says so.
    pub fn write(
        &self,
        labels: [String; 2],
        meshes: [Option<&FittedMesh>; 2],
        source: &Asset,
        result: &mut Asset,
        map: &str,
    ) -> Result<String> {
        let output = self.destination.apart_from([] as [&Path; 0])?;
        if let Some(file) = &self.write_map {
            write_atomically(file, |out| out.write_all(map.as_bytes()))?;
        }
        if self.is_page() {
            let mut page = Page::new(labels.join(" → "));
            for (before, after) in source.clips.iter().zip(&result.clips) {
                let panels = [
                    Panel::of_clip(&labels[0], &source.rig, meshes[0], before),
                    Panel::of_clip(&labels[1], &result.rig, meshes[1], after),
                ];
                page.add_scene(&before.info.name, panels.into());
            }
            page.write(output)?;
        } else {
            motion::annotate(result);
            write_archive(
                output,
                &result.rig,
                &result.encode_clips_as(self.codec, DEFAULT_TOLERANCE),
            )?;
        }
        Ok(format!("{}: {}", output.display(), counted(result.clips.len(), "clip", "clips")))
    }

    /// Whether the output is a page, which shows the source beside the result.
    pub fn is_page(&self) -> bool {
        matches!(self.destination.extension().as_str(), "html" | "htm")
    }
}

/// The path to write, unless it is an input or its extension promises a format other than `own`.
pub fn output_for<'a, 'b>(
    destination: &'a Destination,
    own: &[&str],
    inputs: impl Iterator<Item = &'b PathBuf> + Clone,
) -> Result<&'a Path> {
    let output = destination.apart_from(inputs.clone())?;
    let extension = destination.extension();
    // Only --force lets an input get this far, and then replacing it is meant.
    let is_forced = inputs.into_iter().any(|input| input == output);
    if is_forced || own.contains(&&*extension) || !FORMATS.contains(&&*extension) {
        return Ok(output);
    }
    let names = Vec::from_iter(own.iter().map(|own| format!("NAME.{own}"))).join(" or ");
    let remedy = format!("write {names}; `throng export` makes glTF of an archive");
    Err(Error::new("this command does not write that format", remedy).in_file(output))
}

/// A bone's name, safe to print on a terminal.
pub fn bone_name(rig: &Rig, bone: usize) -> String {
    rig.skeleton.bones[bone].name.replace(char::is_control, "?")
}

/// Prints a line of the chosen bones, if there are any.
pub fn list(
    out: &mut dyn Write,
    heading: &str,
    rig: &Rig,
    chosen: impl Fn(usize) -> bool,
) -> io::Result<()> {
    let bones = (0..rig.skeleton.bones.len()).filter(|&bone| chosen(bone));
    let names: Vec<String> = bones.map(|bone| bone_name(rig, bone)).collect();
    if names.is_empty() {
        Ok(())
    } else {
        writeln!(out, "{heading} ({}): {}", names.len(), names.join(", "))
    }
}
