//! Opens an archive of over 1 GB, and plays it before any of it is in memory.
//!
//! A cold run can be had only once each time that the file is dropped from the system's cache, so
//! this times single runs itself. Dropping it needs GNU `dd`.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use throng::{Archive, ClipSet, Crowd, Play, Program};
use throng_asset::{Clip, DEFAULT_TOLERANCE, encode};
use throng_formats::{self as records, EncodedClip};
use throng_samples::humanoid;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CLIPS: usize = 1000;
const CHARACTERS: usize = 10_000;

/// A thousand copies of a walk that is repeated until it takes over a megabyte.
fn write(path: &Path) -> Result<()> {
    let asset = humanoid::asset();
    let walk = asset.clips.iter().find(|clip| clip.info.name == "walk").ok_or("no walk")?;
    let cycles = 1_300_000 / (4 * encode(&asset.rig.skeleton, walk, DEFAULT_TOLERANCE).words.len());
    let frames = walk.poses[1..].iter().cycle().take(cycles * (walk.poses.len() - 1)).cloned();
    let long = encode(
        &asset.rig.skeleton,
        &Clip::new("", cycles as f32 * walk.info.duration, frames.collect()),
        DEFAULT_TOLERANCE,
    );
    let mut clips: Vec<EncodedClip> = vec![long; CLIPS];
    clips
        .iter_mut()
        .enumerate()
        .for_each(|(index, clip)| clip.entry.info.name = format!("walk {index}"));
    Ok(throng_asset::output::write_atomically(path, |out| records::write(out, &asset.rig, &clips))?)
}

fn timed<T>(what: &str, work: impl FnOnce() -> throng::Result<T>) -> Result<T> {
    let start = Instant::now();
    let result = work()?;
    println!("  {what:24}{:10.2} ms", start.elapsed().as_secs_f64() * 1e3);
    Ok(result)
}

fn play(path: &Path) -> Result<()> {
    // SAFETY: the file is this program's own, and nothing writes to it any more.
    let archive = timed("open", || unsafe { Archive::map(path) })?;
    let mut crowd = timed("build the crowd", || {
        let (clips, mut program) =
            (ClipSet::new(archive.clips())?, Program::builder(&archive.skeleton()));
        let slot = program.slot(&clips);
        program.sample(slot);
        let mut crowd = Crowd::builder(&program.build()?, CHARACTERS).build()?;
        for (index, clip) in clips.clips().iter().cycle().take(CHARACTERS).enumerate() {
            let character = crowd.spawn()?;
            crowd.play(character, slot, Play::looping(clip).time(index as f32 * 0.618))?;
        }
        Ok(crowd)
    })?;
    let mut palettes = crowd.new_buffer(0)?;
    palettes.fill(1.0);
    ["first frame", "second frame", "third frame"]
        .into_iter()
        .try_for_each(|what| timed(what, || crowd.update(1.0 / 60.0, &mut palettes)))
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let path = folder.path().join("large.throng");
    write(&path)?;
    println!(
        "{} MB, {CLIPS} clips, {CHARACTERS} characters, one thread",
        path.metadata()?.len() / 1_000_000
    );
    println!("in the system's cache:");
    play(&path)?;
    let dropped = Command::new("dd")
        .arg(format!("if={}", path.display()))
        .args(["iflag=nocache", "count=0", "status=none"])
        .status();
    if dropped.is_ok_and(|status| status.success()) {
        println!("cold:");
        play(&path)?;
    }
    Ok(())
}
