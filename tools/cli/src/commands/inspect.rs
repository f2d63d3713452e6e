//! `throng inspect`.

use crate::console::Console;
use crate::escape::printable;
use serde_json::{Map, Value, json};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use throng_asset::json::{shortest, word_for};
use throng_asset::{Error, Result};
use throng_formats::database::{Database, Entry};
use throng_formats::{Archive, ClipEntry, Cue, Rig, Skin, Storage};
use throng_pack::{KINDS, SPACES};

/// The most characters that the column of names is padded to, so that one long name spoils one
/// line.
const WIDEST_NAME: usize = 60;

/// Lists the bones, clips, skins, roles and motion databases of an archive.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  throng inspect hero.throng --json")]
pub struct Args {
    /// The archive to describe.
    archive: PathBuf,
    /// Print JSON. A bone's parent is an index into the bones, or null.
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> Result<()> {
    let archive = map(&args.archive)?;
    console.result(|out| match args.json {
        true => writeln!(out, "{:#}", describe(&archive)),
        false => {
            write_rig(out, archive.rig())?;
            write_clips(out, archive.clips())?;
            write_databases(out, archive.databases())
        }
    })
}

/// Maps the archive, so that a large one is listed at once. Only `verify` reads the keys.
#[allow(unsafe_code)]
fn map(path: &Path) -> Result<Archive> {
    // SAFETY: throng replaces an archive by renaming and never changes one in place, and the map
    // lasts only for this command.
    let storage = unsafe { Storage::map(path) }.map_err(|cause| Error::reading(path, cause))?;
    Archive::open(storage).map_err(|fault| Error::from(fault).in_file(path))
}

fn describe(archive: &Archive) -> Value {
    let rig = archive.rig();
    let bones = &rig.skeleton.bones;
    let role =
        |(role, bone): &(String, u32)| (role.clone(), bones[*bone as usize].name.clone().into());
    let skins = |skins: &[Skin]| -> Value {
        skins.iter().map(|skin| json!({"name": skin.name, "joints": skin.joints})).collect()
    };
    let mut all = json!({
        "bones": Value::from_iter(bones.iter().map(|bone| json!({"name": bone.name, "parent": bone.parent}))),
        "clips": Value::from_iter(archive.clips().iter().map(describe_clip)),
        "roles": Map::from_iter(rig.humanoid.roles.iter().map(role)),
        "skins": skins(&rig.skins),
        "bodies": Value::from_iter(rig.bodies.iter().map(|body| json!({"name": body.name, "skins": skins(&body.skins)}))),
        "maps": Value::from_iter(maps(rig).map(|(name, kind)| json!({"name": name, "kind": kind}))),
        "databases": Value::from_iter(archive.databases().iter().map(describe_database)),
        "fingerprint": format!("{:016x}", rig.skeleton.fingerprint()),
        "bytes": archive.size(),
    });
    for (kind, names) in named_parts(rig) {
        all[kind] = names.into();
    }
    all
}

fn codec_of(clip: &ClipEntry) -> &'static str {
    match clip.codec {
        throng_formats::frames::CODEC => "fast",
        throng_formats::packed::CODEC => "small",
        _ => "unknown",
    }
}

fn describe_clip(clip: &ClipEntry) -> Value {
    let ClipEntry { info, floats, error, frames, bytes, .. } = clip;
    let cues = |cues: &[Cue]| -> Value {
        cues.iter().map(|cue| json!({"name": cue.name, "time": shortest(cue.time)})).collect()
    };
    json!({
        "name": info.name,
        "duration": shortest(info.duration),
        "frames": frames,
        "kind": word_for(KINDS, info.kind),
        "loop": info.looping,
        "additive": info.additive.map(|space| word_for(SPACES, space)),
        "floats": floats,
        "events": cues(&info.events),
        "markers": cues(&info.markers),
        "error": shortest(*error),
        "bytes": bytes,
        "codec": codec_of(clip),
    })
}

fn describe_database(database: &Database) -> Value {
    let entry = |entry: &Entry| {
        let tags = database.tags.iter().enumerate().filter(|(bit, _)| entry.tags >> bit & 1 == 1);
        json!({
            "clip": entry.clip,
            "span": [shortest(entry.start), shortest(entry.end)],
            "loop": entry.looping,
            "tags": Vec::from_iter(tags.map(|(_, tag)| tag)),
            "retarget": entry.retarget,
            "mirrored": entry.mirrored,
            "pace": shortest(entry.pace),
            "stride": shortest(entry.stride),
            "frames": entry.frames(),
        })
    };
    json!({
        "name": database.name,
        "tags": database.tags,
        "mirror": database.mirror,
        "entries": Value::from_iter(database.entries.iter().map(entry)),
        "frames": database.frames(),
        "bytes": database.bytes,
    })
}

fn named_parts(rig: &Rig) -> [(&'static str, Vec<&str>); 5] {
    macro_rules! names {
        ($($field:ident),*) => {
            [$((stringify!($field), rig.$field.iter().map(|part| part.name.as_str()).collect())),*]
        };
    }
    names!(masks, profiles, sockets, layers, graphs)
}

/// Each stored map's name and kind.
fn maps(rig: &Rig) -> impl Iterator<Item = (&str, &'static str)> {
    let retargets = rig.retargets.iter().map(|map| (map.name.as_str(), "retarget"));
    retargets.chain(rig.mirrors.iter().map(|map| (map.name.as_str(), "mirror")))
}

fn write_rig(out: &mut dyn Write, rig: &Rig) -> io::Result<()> {
    const DEEPEST_INDENT: usize = 32;
    writeln!(out, "Bones: {}", rig.skeleton.bones.len())?;
    for (index, bone) in rig.skeleton.bones.iter().enumerate() {
        let indent = 1 + rig.skeleton.lineage(index).take(DEEPEST_INDENT).count();
        let role = rig.humanoid.role(index).map_or(String::new(), |role| format!(" [{role}]"));
        writeln!(out, "{:indent$}{}{role}", "", printable(&bone.name))?;
    }
    let skins =
        rig.skins.iter().map(|skin| format!("{} ({} joints)", skin.name, skin.joints.len()));
    let skins: Vec<String> = skins.collect();
    let bodies = rig.bodies.iter().map(|body| body.name.as_str()).collect();
    let maps: Vec<String> = maps(rig).map(|(name, kind)| format!("{name} ({kind})")).collect();
    let [skins, maps] = [&skins, &maps].map(|list| list.iter().map(String::as_str).collect());
    let own = [("skins", skins), ("bodies", bodies), ("maps", maps)];
    for (kind, names) in own.into_iter().chain(named_parts(rig)) {
        if !names.is_empty() {
            writeln!(
                out,
                "{}{}: {}",
                kind[..1].to_uppercase(),
                &kind[1..],
                printable(&names.join(", "))
            )?;
        }
    }
    Ok(())
}

fn write_clips(out: &mut dyn Write, clips: &[ClipEntry]) -> io::Result<()> {
    writeln!(out, "Clips: {}", clips.len())?;
    let width = clips
        .iter()
        .map(|clip| printable(&clip.info.name).chars().count().min(WIDEST_NAME))
        .max()
        .unwrap_or(0);
    for clip @ ClipEntry { info, floats, error, frames, bytes, .. } in clips {
        let name = printable(&info.name);
        let duration = info.duration;
        let error = error * 1000.0;
        write!(
            out,
            "  {name:width$} {duration:8.3} s {frames:6} frames {bytes:9} bytes {error:7.3} mm  {}",
            codec_of(clip)
        )?;
        if !floats.is_empty() {
            write!(out, "  float tracks: {}", printable(&floats.join(", ")))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_databases(out: &mut dyn Write, databases: &[Database]) -> io::Result<()> {
    if !databases.is_empty() {
        writeln!(out, "Databases: {}", databases.len())?;
    }
    for database in databases {
        let Database { name, tags, entries, bytes, .. } = database;
        let (name, entries, frames) = (printable(name), entries.len(), database.frames());
        write!(out, "  {name} {entries:6} entries {frames:8} frames {bytes:9} bytes")?;
        if !tags.is_empty() {
            write!(out, "  tags: {}", printable(&tags.join(", ")))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
