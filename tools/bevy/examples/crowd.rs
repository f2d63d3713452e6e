//! 20,000 people who walk round a square, in rings that go both ways.
//!
//! `cargo run --release --example crowd -- [CHARACTER.glb] [--people N] [--picture OUT.png]`
//!
//! It needs no files. With `--picture` it opens no window, saves one frame, and ends.

use bevy::app::ScheduleRunnerPlugin;
use bevy::asset::UnapprovedPathMode;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use std::f32::consts::TAU;
use std::path::PathBuf;
use std::time::Duration;
use throng_bevy::{Cast, InCrowd, Person, Throng, ThrongPlugin};

/// The metres between rings, and between people on a ring.
const LANE: f32 = 1.1;
const GAP: f32 = 2.6;
const SKY: Color = Color::srgb(0.76, 0.84, 0.92);

#[derive(Resource, Default)]
struct Arguments {
    character: Option<PathBuf>,
    people: usize,
    picture: Option<PathBuf>,
}

/// Someone's way round the square.
#[derive(Component)]
struct Ring {
    radius: f32,
    angle: f32,
    metres_a_second: f32,
}

impl Ring {
    fn position(&self) -> Vec3 {
        self.radius * Vec3::new(self.angle.cos(), 0.0, self.angle.sin())
    }
}

fn main() -> Result<AppExit, String> {
    let arguments =
        arguments().ok_or("usage: crowd [CHARACTER.glb] [--people N] [--picture OUT.png]")?;
    // The character may lie anywhere, and not only in a folder `assets`.
    let files = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
    let mut app = App::new();
    if arguments.picture.is_some() {
        let windows = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let renderer = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
        let plugins = DefaultPlugins.set(files).set(windows).set(renderer).disable::<WinitPlugin>();
        app.add_plugins((plugins, ScheduleRunnerPlugin::default()))
            .add_systems(Update, take_picture);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(40)));
    } else {
        app.add_plugins(DefaultPlugins.set(files));
    }
    app.add_plugins(ThrongPlugin::default())
        .insert_resource(arguments)
        .insert_resource(ClearColor(SKY));
    app.add_systems(Startup, (spawn_people, spawn_square))
        .add_systems(Update, (walk, end_without_a_cast));
    Ok(app.run())
}

fn arguments() -> Option<Arguments> {
    let (mut words, mut found) =
        (std::env::args_os().skip(1), Arguments { people: 20_000, ..default() });
    while let Some(word) = words.next() {
        match word.to_str() {
            Some("--people") => found.people = words.next()?.to_str()?.parse().ok()?,
            Some("--picture") => found.picture = Some(words.next()?.into()),
            Some(flag) if flag.starts_with('-') => return None,
            _ => found.character = Some(std::path::absolute(word).ok()?),
        }
    }
    Some(found)
}

/// A number from 0 to 1 that has nothing to do with those of its neighbours.
fn chance(seed: usize) -> f32 {
    let mixed = (seed as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) as f32 / u32::MAX as f32
}

#[derive(Resource)]
struct Character(Handle<Cast>);

fn spawn_people(mut commands: Commands, assets: Res<AssetServer>, arguments: Res<Arguments>) {
    let cast = match &arguments.character {
        Some(path) => assets.load(path.clone()),
        None => assets.add(Cast::humanoid()),
    };
    commands.insert_resource(Character(cast.clone()));
    let throng = commands.spawn(Throng::new(cast, arguments.people)).id();
    let rings = (0..).flat_map(|ring: usize| {
        let radius = 6.0 + LANE * ring as f32;
        let places = (TAU * radius / GAP) as usize;
        let metres_a_second = (0.9 + 0.7 * chance(ring)) * if ring % 4 < 2 { 1.0 } else { -1.0 };
        (0..places).map(move |place| {
            let angle = TAU * (place as f32 + 0.6 * chance(1000 * ring + place)) / places as f32;
            Ring { radius, angle, metres_a_second }
        })
    });
    for (index, ring) in rings.take(arguments.people).enumerate() {
        let person = Person::new(throng)
            .look((chance(index) * 1e3) as usize)
            .size(0.94 + 0.12 * chance(index + 7));
        commands.spawn((person, Transform::from_translation(ring.position()), ring));
    }
}

fn walk(time: Res<Time>, mut people: Query<(&mut Ring, &mut Transform)>) {
    people.par_iter_mut().for_each(|(mut ring, mut place)| {
        ring.angle = (ring.angle + ring.metres_a_second / ring.radius * time.delta_secs()) % TAU;
        place.translation = ring.position();
    });
}

fn spawn_square(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let paving =
        StandardMaterial { perceptual_roughness: 1.0, ..Color::srgb(0.72, 0.7, 0.66).into() };
    let ground = Plane3d::default().mesh().size(4000.0, 4000.0);
    commands.spawn((Mesh3d(meshes.add(ground)), MeshMaterial3d(materials.add(paving))));
    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, illuminance: 3500.0, ..default() },
        // People in a shadow map are posed and drawn once more, so shadows reach only as far as they show.
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            maximum_distance: 50.0,
            first_cascade_far_bound: 18.0,
            ..default()
        }
        .build(),
        Transform::from_xyz(-2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        AmbientLight { brightness: 450.0, ..default() },
        DistanceFog {
            color: SKY,
            falloff: FogFalloff::Exponential { density: 0.004 },
            ..default()
        },
        Transform::from_xyz(4.0, 4.5, 17.0).looking_at(Vec3::new(0.0, 0.0, 2.0), Vec3::Y),
    ));
}

/// The asset server has logged why.
fn end_without_a_cast(
    assets: Res<AssetServer>,
    cast: Res<Character>,
    mut exit: MessageWriter<AppExit>,
) {
    if assets.recursive_dependency_load_state(&cast.0).is_failed() {
        exit.write(AppExit::error());
    }
}

/// Lets people get into their stride before the camera is given anything to draw on.
fn take_picture(
    mut commands: Commands,
    arguments: Res<Arguments>,
    mut images: ResMut<Assets<Image>>,
    camera: Single<(Entity, &mut Camera)>,
    walking: Query<&InCrowd>,
    mut state: Local<(u32, Handle<Image>)>,
) {
    let ((entity, mut camera), (frame, image)) = (camera.into_inner(), &mut *state);
    *frame += u32::from(!walking.is_empty());
    camera.is_active = *frame >= 60;
    if *frame == 60 {
        *image =
            images.add(Image::new_target_texture(1280, 640, TextureFormat::Rgba8UnormSrgb, None));
        commands.entity(entity).insert(RenderTarget::Image(image.clone().into()));
    }
    if let (64, Some(path)) = (*frame, &arguments.picture) {
        let end = |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
            exit.write(AppExit::Success);
        };
        commands
            .spawn(Screenshot::image(image.clone()))
            .observe(save_to_disk(path.clone()))
            .observe(end);
    }
}
