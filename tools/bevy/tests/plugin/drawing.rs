//! The plugin's pictures against those of Bevy's own animation. They are kept in the build's `tmp` folder.

use crate::support::{app, bevys_own, corpus, load, run, run_until};
use bevy::asset::uuid_handle;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, TextureFormat};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::shader::ShaderRef;
use bevy::time::TimeUpdateStrategy;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use throng_bevy::{Cast, InCrowd, Person, Throng};

const SIDE: u32 = 384;
const SHOW_MOTION: Handle<Shader> = uuid_handle!("5d1c8f0e-7b1a-4c55-9d0b-3e2f6a8c4b17");
const SHOW_MOTION_SOURCE: &str = "
#import bevy_pbr::{forward_io::VertexOutput, prepass_utils::prepass_motion_vector}
@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    return vec4(0.25 + 6.0 * prepass_motion_vector(in.position, 0u), 0.25, 1.0);
}";

/// A pane that shows the motion vectors of what is behind it.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct MotionPane {}

impl Material for MotionPane {
    fn fragment_shader() -> ShaderRef {
        SHOW_MOTION.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }
}

/// A lit floor and a camera for a character of some size, with time stopped.
struct Stage {
    app: App,
    target: Handle<Image>,
    pane: Entity,
}

type Picture = Vec<u8>;

impl Stage {
    fn new(size: f32) -> Self {
        let mut app = app(true, |app| _ = app.add_plugins(MaterialPlugin::<MotionPane>::default()));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        let world = app.world_mut();
        let shader = Shader::from_wgsl(SHOW_MOTION_SOURCE, "motion.wgsl");
        world.resource_mut::<Assets<Shader>>().insert(&SHOW_MOTION, shader).unwrap();
        let target = world.add_asset(Image::new_target_texture(
            SIDE,
            SIDE,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        let floor = Mesh3d(world.add_asset(Plane3d::default().mesh().size(9.0 * size, 9.0 * size)));
        let grey = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.5, 0.5, 0.5)));
        world.spawn((floor, grey));
        world.spawn((
            DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() },
            CascadeShadowConfigBuilder {
                num_cascades: 1,
                maximum_distance: 5.0 * size,
                ..default()
            }
            .build(),
            Transform::from_xyz(-2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
        let view = Transform::from_translation(size * Vec3::new(1.0, 1.1, 2.2))
            .looking_at(0.4 * size * Vec3::Y, Vec3::Y);
        let prepasses = (DepthPrepass, NormalPrepass, MotionVectorPrepass, Msaa::Off);
        let plain = (Tonemapping::None, DebandDither::Disabled);
        let camera = world
            .spawn((
                Camera3d::default(),
                RenderTarget::Image(target.clone().into()),
                view,
                prepasses,
                plain,
            ))
            .id();
        let pane = (
            Mesh3d(world.add_asset(Rectangle::new(2.0, 2.0))),
            MeshMaterial3d::<MotionPane>(world.add_asset(MotionPane {})),
        );
        let pane = world
            .spawn((
                pane,
                Transform::from_xyz(0.0, 0.0, -0.2),
                ChildOf(camera),
                bevy::light::NotShadowCaster,
            ))
            .id();
        Self { app, target, pane }
    }

    /// The picture of the next frame.
    fn picture(&mut self, name: &str) -> Picture {
        let taken = Arc::new(Mutex::new(None));
        let keep = taken.clone();
        let keep =
            move |event: On<ScreenshotCaptured>| *keep.lock().unwrap() = Some(event.image.clone());
        self.app.world_mut().spawn(Screenshot::image(self.target.clone())).observe(keep);
        run_until(&mut self.app, |_| taken.lock().unwrap().is_some());
        let picture = taken.lock().unwrap().take().unwrap().try_into_dynamic().unwrap().to_rgb8();
        picture.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"))).unwrap();
        picture.into_raw()
    }

    /// A character lit, its motion vectors while it moves, and those once it has stopped. `pose` sets its
    /// time, and how far it has gone.
    fn pictures(&mut self, name: &str, mut pose: impl FnMut(&mut World, f32, f32)) -> [Picture; 3] {
        let show = |app: &mut App, pane: Entity, visibility: Visibility| {
            app.world_mut().entity_mut(pane).insert(visibility);
            run(app, 6);
        };
        pose(self.app.world_mut(), 0.3, 0.0);
        show(&mut self.app, self.pane, Visibility::Hidden);
        let lit = self.picture(name);
        show(&mut self.app, self.pane, Visibility::Visible);
        pose(self.app.world_mut(), 0.36, 0.01);
        let moving = self.picture(&format!("{name}-moving"));
        [lit, moving, self.picture(&format!("{name}-still"))]
    }
}

/// How many pixels differ by more than a quantised pose or a rounded light would make them.
fn differing(one: &Picture, other: &Picture) -> usize {
    let differs = |(one, other): &(&[u8], &[u8])| {
        one.iter().zip(*other).any(|(one, other)| one.abs_diff(*other) > 8)
    };
    one.chunks(3).zip(other.chunks(3)).filter(differs).count()
}

fn compare(file: &str, clip: &str, size: f32) {
    let (path, name) = (corpus(file), Path::new(file).file_stem().unwrap().display().to_string());
    let mut stage = Stage::new(size);
    let empty = stage.pictures(&format!("{name}-empty"), |_, _, _| ());
    let place = |gone: f32| {
        Transform::from_xyz(gone * size, 0.0, 0.0).with_rotation(Quat::from_rotation_y(-0.3))
    };

    let root = bevys_own(&mut stage.app, &path, clip, &[place(0.0)])[0];
    // Some files' weights do not sum to 1. The plugin mends that, and Bevy draws spikes unless it is told to.
    let mut meshes = stage.app.world_mut().resource_mut::<Assets<Mesh>>();
    meshes.iter_mut().for_each(|(_, mesh)| mesh.normalize_joint_weights());
    let theirs = stage.pictures(&format!("{name}-bevy"), |world, seconds, gone| {
        world.entity_mut(root).insert(place(gone));
        for mut player in world.query::<&mut AnimationPlayer>().iter_mut(world) {
            player.playing_animations_mut().for_each(|(_, playing)| _ = playing.seek_to(seconds));
        }
    });
    stage.app.world_mut().despawn(root);

    let cast: Handle<Cast> = load(&stage.app, &path);
    let throng = stage.app.world_mut().spawn(Throng::new(cast.clone(), 3).clip(clip)).id();
    // Those who are hidden take the other rows, with other poses.
    stage.app.world_mut().spawn((Person::new(throng), Visibility::Hidden));
    run_until(&mut stage.app, |world| world.get::<Throng>(throng).unwrap().crowd().is_some());
    let person = stage.app.world_mut().spawn(Person::new(throng)).id();
    run(&mut stage.app, 1);
    stage.app.world_mut().spawn((Person::new(throng), Visibility::Hidden));
    let ours = stage.pictures(&format!("{name}-throng"), |world, seconds, gone| {
        let duration = world
            .resource::<Assets<Cast>>()
            .get(&cast)
            .unwrap()
            .archive()
            .clip(clip)
            .unwrap()
            .duration();
        let character =
            world.entity_mut(person).insert(place(gone)).get::<InCrowd>().unwrap().character();
        let mut throng = world.get_mut::<Throng>(throng).unwrap();
        throng.crowd_mut().unwrap().set_phase(character, seconds / duration).unwrap();
    });

    for (index, kind) in ["lit", "moving"].into_iter().enumerate() {
        let (covered, wrong) =
            (differing(&theirs[index], &empty[index]), differing(&theirs[index], &ours[index]));
        println!("{name}, {kind}: {wrong} pixels differ, of {covered} that the character changes");
        assert!(covered > 1500 && wrong * 200 < covered, "{name}, {kind}: {wrong} of {covered}");
    }
    assert_eq!(differing(&ours[2], &empty[2]), 0, "{name} has motion vectors while it is still");
}

#[test]
#[ignore = "it needs Vulkan and the corpus"]
fn a_textured_character_with_props_on_its_bones_is_drawn_as_by_bevy() {
    compare("kaykit/Knight.glb", "Walking_A", 2.4);
}

#[test]
#[ignore = "it needs Vulkan and the corpus"]
fn a_character_of_two_materials_and_a_buffer_file_is_drawn_as_by_bevy() {
    compare("quaternius-ual/AnimationLibrary_Godot_Standard.gltf", "Jog_Fwd_Loop", 1.8);
}

#[test]
#[ignore = "it needs Vulkan and the corpus"]
fn a_character_of_rigid_parts_and_two_skins_is_drawn_as_by_bevy() {
    compare("robot-expressive/RobotExpressive.glb", "Walking", 4.5);
}

#[test]
#[ignore = "it needs Vulkan and the corpus"]
fn a_character_under_turned_nodes_is_drawn_as_by_bevy() {
    compare("khronos-ozz/cesium_man.gltf", "cesium_man", 1.6);
}

#[test]
#[ignore = "it needs Vulkan and the corpus"]
fn an_animal_without_normals_or_indices_is_drawn_as_by_bevy() {
    compare("khronos-bevy/Fox.glb", "Run", 110.0);
}
