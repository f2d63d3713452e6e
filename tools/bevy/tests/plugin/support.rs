//! Headless apps, and Bevy's own animation to compare with. The benchmark uses this too.

use bevy::asset::UnapprovedPathMode;
use bevy::log::LogPlugin;
use bevy::log::tracing_subscriber::{self, filter::LevelFilter};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use throng_bevy::ThrongPlugin;

pub const STEP: f32 = 0.02;

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        eprint!("{}", String::from_utf8_lossy(bytes));
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// How many lines that any app has logged have all these words.
pub fn logged(words: &[&str]) -> usize {
    let log = String::from_utf8_lossy(&LOG.lock().unwrap()).into_owned();
    log.lines().filter(|line| words.iter().all(|word| line.contains(word))).count()
}

pub fn corpus(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared/corpus")
        .join(file)
        .canonicalize()
        .unwrap()
}

pub fn app(draws: bool, more: impl FnOnce(&mut App)) -> App {
    let _ = tracing_subscriber::fmt()
        .with_max_level(LevelFilter::WARN)
        .with_ansi(false)
        .with_writer(|| Log)
        .try_init();
    let settings = if draws { default() } else { WgpuSettings { backends: None, ..default() } };
    let plugins = DefaultPlugins
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin {
            render_creation: settings.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, ThrongPlugin::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP)));
    // Bevy's own scenes are spawned by reflection.
    app.world().resource::<AppTypeRegistry>().write().register_derived_types();
    more(&mut app);
    app.finish();
    app.cleanup();
    app
}

pub fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

#[track_caller]
pub fn run_until(app: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    let start = Instant::now();
    while !is_done(app.world_mut()) {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came about");
        app.update();
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn count<C: Component>(world: &mut World) -> usize {
    world.query::<&C>().iter(world).count()
}

pub fn load<A: Asset>(app: &App, path: &Path) -> Handle<A> {
    app.world().resource::<AssetServer>().load(path.to_owned())
}

/// Spawns a file's scene at each place, with Bevy's own animation looping a clip. It gives their roots.
pub fn bevys_own(app: &mut App, file: &Path, clip: &str, places: &[Transform]) -> Vec<Entity> {
    let handle: Handle<Gltf> = load(app, file);
    run_until(app, |world| world.resource::<AssetServer>().is_loaded_with_dependencies(&handle));
    let world = app.world_mut();
    let gltf = world.resource::<Assets<Gltf>>().get(&handle).unwrap();
    let (scene, clip) = (
        gltf.scenes[0].clone(),
        gltf.named_animations.get(clip).unwrap_or(&gltf.animations[0]).clone(),
    );
    let (graph, node) = AnimationGraph::from_clip(clip);
    let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);
    let roots = world
        .spawn_batch(places.iter().map(|&place| (WorldAssetRoot(scene.clone()), place)))
        .collect();
    run_until(app, |world| count::<AnimationPlayer>(world) >= places.len());
    let world = app.world_mut();
    let players =
        Vec::from_iter(world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world));
    for (index, player) in players.into_iter().enumerate() {
        let mut player = world.entity_mut(player);
        player.insert(AnimationGraphHandle(graph.clone()));
        player
            .get_mut::<AnimationPlayer>()
            .unwrap()
            .play(node)
            .repeat()
            .seek_to(index as f32 * 0.013 % 0.7);
    }
    roots
}
