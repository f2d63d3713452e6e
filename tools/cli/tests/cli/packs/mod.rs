//! `build`, `probe` and `board`. Most sources here are the built-in humanoid, exported as glTF.

mod captures;
mod databases;
mod entries;
mod graphs;
mod incremental;
mod judging;
mod parts;
mod stepping;
mod takes;
mod validation;

use crate::support::{Run, Scratch};
use serde_json::{Value, json};
use throng_asset::{Asset, Clip, Quiet};
use throng_files::export::export;
use throng_samples::humanoid;

const BUILD: [&str; 4] = ["build", "pack.json", "-o", "out.throng"];

/// Writes the built-in humanoid with some of its clips, each changed by `edit`.
fn write_source(scratch: &Scratch, file: &str, clips: &[&str], edit: impl Fn(&mut Clip)) {
    let mut asset = humanoid::asset();
    asset.clips.retain(|clip| clips.contains(&clip.info.name.as_str()));
    asset.clips.iter_mut().for_each(edit);
    scratch.write(file, "");
    export(asset, &Quiet).unwrap().write(&scratch.path(file)).unwrap();
}

/// A folder with `hero.glb`, which has no clips, and `clips/idle.glb`, `walk.glb` and `run.glb`.
fn studio() -> Scratch {
    let scratch = Scratch::new();
    write_source(&scratch, "hero.glb", &[], |_| ());
    for name in ["idle", "walk", "run"] {
        write_source(&scratch, &format!("clips/{name}.glb"), &[name], |_| ());
    }
    scratch
}

fn gait(name: &str) -> Value {
    json!({"name": name, "source": format!("clips/{name}.glb"), "kind": name})
}

/// An object with more keys.
fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn write_pack(scratch: &Scratch, pack: Value) {
    scratch.write("pack.json", format!("{:#}", with(json!({"skeleton": "hero.glb"}), pack)));
}

#[track_caller]
fn build(scratch: &Scratch, pack: Value) -> Run {
    write_pack(scratch, pack);
    scratch.ok(&BUILD)
}

fn built(scratch: &Scratch) -> Asset {
    Asset::read(&scratch.path("out.throng")).unwrap()
}

fn names(asset: &Asset) -> Vec<&str> {
    asset.clips.iter().map(|clip| clip.info.name.as_str()).collect()
}
