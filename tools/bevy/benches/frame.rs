//! The CPU's time for a frame of characters who loop one clip: the plugin's, beside Bevy's own.
//!
//! `cargo bench --bench frame -- [CHARACTER.glb CLIP]`
//!
//! Everyone moves and counts as visible, at full detail, but nothing is drawn, so that a software GPU does
//! not take the cores. A frame is the whole main schedule and the extraction: animation, transforms, visibility
//! and skins. The renderer's schedule, which uploads the poses, is timed apart.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/plugin/support.rs"]
mod support;

use bevy::app::AppLabel;
use bevy::camera::visibility::{SetViewVisibility, VisibilitySystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::PollType;
use bevy::render::renderer::RenderDevice;
use std::path::{Path, PathBuf};
use std::time::Instant;
use support::{app, bevys_own, corpus, count, load, run, run_until};
use throng_bevy::{InCrowd, Person, Throng};

const ROUNDS: usize = 3;
const FRAMES: usize = 15;

#[derive(Component)]
struct Moving;

fn stage() -> App {
    app(true, |app| {
        let see = |mut all: Query<&mut ViewVisibility, With<Mesh3d>>| {
            all.iter_mut().for_each(|mut own| own.set_visible())
        };
        let go = |mut all: Query<&mut Transform, With<Moving>>| {
            all.iter_mut().for_each(|mut own| own.translation.z += 0.02)
        };
        app.add_systems(PostUpdate, see.in_set(VisibilitySystems::CheckVisibility))
            .add_systems(Update, go);
    })
}

/// The median milliseconds of a frame, and of the renderer's schedule.
fn time(app: &mut App) -> [f64; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..FRAMES {
        let (apps, start) = (app.sub_apps_mut(), Instant::now());
        let renderer = apps.sub_apps.get_mut(&RenderApp.intern()).unwrap();
        apps.main.run_default_schedule();
        renderer.extract(apps.main.world_mut());
        let extracted = Instant::now();
        renderer.update();
        times[0].push(extracted - start);
        times[1].push(extracted.elapsed());
        renderer.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
        apps.main.world_mut().clear_trackers();
    }
    times.map(|mut times| times.select_nth_unstable(FRAMES / 2).1.as_secs_f64() * 1e3)
}

fn apps(file: &Path, clip: &str, characters: usize) -> [App; 3] {
    let places = Vec::from_iter(
        (0..characters).map(|at| Transform::from_xyz((at % 100) as f32, 0.0, (at / 100) as f32)),
    );
    let (mut theirs, mut ours) = (stage(), stage());
    for root in bevys_own(&mut theirs, file, clip, &places) {
        theirs.world_mut().entity_mut(root).insert(Moving);
    }
    let throng = Throng::new(load(&ours, file), characters).clip(clip);
    let throng = ours.world_mut().spawn(throng).id();
    ours.world_mut()
        .spawn_batch(places.into_iter().map(|place| (Person::new(throng), place, Moving)));
    run_until(&mut ours, |world| count::<InCrowd>(world) == characters);
    let mut apps = [stage(), theirs, ours];
    apps.iter_mut().for_each(|app| run(app, 4));
    apps
}

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let (file, clip): (PathBuf, &str) = match &words[..] {
        [file, clip] => (std::path::absolute(file).unwrap(), clip),
        _ => (corpus("quaternius-ual/AnimationLibrary_Godot_Standard.gltf"), "Walk_Loop"),
    };
    println!(
        "| Characters | Empty frame | Bevy's own | The plugin | Times less | Uploads: empty, Bevy's, the plugin's |"
    );
    for characters in [1000, 10_000] {
        let (mut apps, mut best) = (apps(&file, clip, characters), [[f64::MAX; 2]; 3]);
        for _ in 0..ROUNDS {
            for (app, best) in apps.iter_mut().zip(&mut best) {
                let [frame, upload] = time(app);
                *best = [best[0].min(frame), best[1].min(upload)];
            }
        }
        let ([empty, theirs, ours], uploads) =
            (best.map(|times| times[0]), best.map(|times| times[1]));
        let (whole, own) = (theirs / ours, (theirs - empty) / (ours - empty));
        println!(
            "| {characters} | {empty:.2} | {theirs:.2} | {ours:.2} | {whole:.1}, or {own:.1} without the empty frame | {uploads:.2?} |"
        );
    }
}
