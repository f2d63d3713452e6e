//! What a game can do with people.

use crate::support::{STEP, app, count, logged, run, run_until};
use bevy::camera::visibility::{SetViewVisibility, VisibilitySystems};
use bevy::prelude::*;
use std::f32::consts::FRAC_PI_2;
use throng::{Crowd, Graph, Machine, Motion, Program, RootMotion, Transition};
use throng_bevy::{
    Cast, ClipEvent, Heading, InCrowd, OnSocket, Parameters, Person, PersonMaterial, Throng,
    ThrongSystems,
};

pub fn humanoids(app: &mut App, capacity: usize, change: impl FnOnce(Throng) -> Throng) -> Entity {
    let cast = app.world_mut().resource_mut::<Assets<Cast>>().add(Cast::humanoid());
    app.world_mut().spawn(change(Throng::new(cast, capacity))).id()
}

pub fn crowd(app: &App, throng: Entity) -> &Crowd {
    app.world().get::<Throng>(throng).unwrap().crowd().unwrap()
}

pub fn character(app: &App, person: Entity) -> throng::Character {
    app.world().get::<InCrowd>(person).unwrap().character()
}

fn place(app: &App, entity: Entity) -> Transform {
    app.world().get::<GlobalTransform>(entity).unwrap().compute_transform()
}

fn walk(app: &mut App, people: &[Entity], velocity: Vec3, frames: usize) {
    for _ in 0..frames {
        for &person in people {
            app.world_mut().get_mut::<Transform>(person).unwrap().translation += velocity * STEP;
        }
        app.update();
    }
}

#[derive(Component, Default)]
struct Heard(Vec<String>);

#[test]
fn a_person_walks_where_their_transform_goes_and_their_footfalls_are_heard() {
    let mut app = app(false, |_| ());
    let throng = humanoids(&mut app, 4, |throng| throng.configure(|crowd| crowd.footfall_events()));
    app.add_observer(|event: On<ClipEvent>, mut heard: Query<&mut Heard>| {
        heard.get_mut(event.entity).unwrap().0.push(event.name.to_string());
    });
    let [walker, stander] =
        [(); 2].map(|()| app.world_mut().spawn((Person::new(throng), Heard::default())).id());
    let sidler =
        app.world_mut().spawn((Person::new(throng), Heard::default(), Heading(-FRAC_PI_2))).id();
    walk(&mut app, &[walker, sidler], 1.3 * Vec3::X, 250);

    assert!(place(&app, walker).translation.abs_diff_eq(6.5 * Vec3::X, 1e-3));
    assert!((place(&app, walker).rotation * Vec3::Z).abs_diff_eq(Vec3::X, 0.02));
    assert!((place(&app, sidler).rotation * Vec3::Z).abs_diff_eq(-Vec3::X, 0.02));
    let heard = &app.world().get::<Heard>(walker).unwrap().0;
    assert!(
        (7..=11).contains(&heard.len()) && heard.windows(2).all(|two| two[0] != two[1]),
        "{heard:?}"
    );
    assert!(app.world().get::<Heard>(stander).unwrap().0.is_empty());
    assert_eq!(count::<Mesh3d>(app.world_mut()), 3);
}

#[test]
fn a_jump_is_no_run_and_a_nan_stops_nobody_else() {
    let mut app = app(false, |_| ());
    let throng = humanoids(&mut app, 4, |throng| throng);
    let [jumper, lost] = [(); 2].map(|()| app.world_mut().spawn(Person::new(throng)).id());
    run(&mut app, 5);
    app.world_mut().get_mut::<Transform>(jumper).unwrap().translation.x = 50.0;
    app.world_mut().get_mut::<Transform>(lost).unwrap().translation.x = f32::NAN;
    run(&mut app, 2);
    assert!(
        Vec3::from(crowd(&app, throng).velocity(character(&app, jumper)).unwrap()).length() < 0.01
    );
    assert_eq!([place(&app, jumper).translation.x, place(&app, lost).translation.x], [50.0, 0.0]);
    assert_eq!(logged(&["ERROR", "not finite"]), 1);
}

#[test]
fn a_child_follows_a_socket_that_is_asked_for_later() {
    let mut app = app(false, |_| ());
    let throng = humanoids(&mut app, 4, |throng| throng);
    let person = app.world_mut().spawn(Person::new(throng).size(1.2).look(3)).id();
    walk(&mut app, &[person], Vec3::X, 50);
    let (before, mesh) = (character(&app, person), app.world().get::<Mesh3d>(person).cloned());
    let [prop, _] = ["rightHand", "tentacle"]
        .map(|name| app.world_mut().spawn((OnSocket::new(name), ChildOf(person))).id());
    walk(&mut app, &[person], Vec3::X, 3);

    assert_eq!(
        (character(&app, person), app.world().get::<Mesh3d>(person).cloned()),
        (before, mesh)
    );
    let mut throng = app.world_mut().get_mut::<Throng>(throng).unwrap();
    let crowd = throng.crowd_mut().unwrap();
    assert!(crowd.velocity(before).unwrap()[0] > 0.8);
    let skeleton = crowd.program().skeleton().clone();
    let mut bones = skeleton.rest_pose();
    crowd.model_pose(before, None, &mut bones).unwrap();
    let hand =
        place(&app, person) * Vec3::from(bones[skeleton.bone("rightHand").unwrap()].translation);
    assert!(hand.y > 0.6 && place(&app, prop).translation.abs_diff_eq(hand, 1e-3), "{hand}");
    assert_eq!(logged(&["ERROR", "tentacle"]), 1);
}

fn greeter(cast: &Cast) -> Result<Program> {
    let motion = |name: &str| cast.archive().clip(name).map(|clip| Motion::clip(&clip));
    let body = Machine::new("body")
        .state("stand", motion("idle")?)
        .state("go", motion("walk")?)
        .state("wave", motion("wave")?)
        .transition(Transition::from_any("wave", 0.1).trigger("greet"))
        .transition(Transition::new("wave", "stand", 0.1).exit_at(0.5))
        .transition(Transition::new("stand", "go", 0.1).above("speed", 0.5));
    let mut program = Program::builder(&cast.archive().skeleton());
    program.graph(&Graph::machine(body));
    Ok(program.build()?)
}

#[test]
fn parameters_drive_a_graph_and_its_root_motion_moves_the_transform() {
    let mut app = app(false, |_| ());
    let throng = humanoids(&mut app, 4, |throng| {
        throng.program(greeter).configure(|crowd| crowd.root_motion(RootMotion::Apply))
    });
    let mut parameters = Parameters::default();
    parameters.trigger("greet");
    let turned = Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let person = app.world_mut().spawn((Person::new(throng), parameters, turned)).id();
    let state =
        |app: &App| crowd(app, throng).state(character(app, person), "body").unwrap().to_owned();
    run(&mut app, 5);
    assert_eq!(state(&app), "wave");

    let mut parameters = app.world_mut().get_mut::<Parameters>(person).unwrap();
    parameters.set("speed", 1.0);
    parameters.set("sped", 1.0);
    run(&mut app, 300);
    assert_eq!(state(&app), "go");
    let Vec3 { x, z, .. } = place(&app, person).translation;
    assert!(x > 3.0 && z.abs() < 0.1, "{x} {z}");
    assert_eq!(logged(&["ERROR", "sped"]), 1);
}

#[test]
fn cameras_decide_who_is_posed_and_how_often() {
    #[derive(Component)]
    struct Seen;
    let mut app = app(false, |app| {
        let see = |mut seen: Query<&mut ViewVisibility, With<Seen>>| {
            seen.iter_mut().for_each(|mut own| own.set_visible())
        };
        app.add_systems(PostUpdate, see.in_set(VisibilitySystems::CheckVisibility));
    });
    let throng = humanoids(&mut app, 8, |throng| throng);
    let image = Image::new_target_texture(
        64,
        64,
        bevy::render::render_resource::TextureFormat::Rgba8UnormSrgb,
        None,
    );
    let image = app.world_mut().resource_mut::<Assets<Image>>().add(image);
    let target = bevy::camera::RenderTarget::Image(image.into());
    let camera = app.world_mut().spawn((Camera3d::default(), target)).id();
    let people = [-5.0, -60.0, -200.0, 20.0, 20.0].map(|z| {
        app.world_mut().spawn((Person::new(throng), Transform::from_xyz(0.0, 0.0, z))).id()
    });
    app.world_mut().entity_mut(people[4]).insert(Seen);
    let rates = |app: &mut App| {
        run(app, 4);
        people.map(|person| {
            let (crowd, own) = (crowd(app, throng), character(app, person));
            (!crowd.is_culled(own).unwrap()).then(|| crowd.interval(own).unwrap())
        })
    };
    assert_eq!(rates(&mut app), [Some(1), Some(2), Some(4), None, Some(1)]);
    app.world_mut().get_mut::<Transform>(camera).unwrap().look_to(Vec3::Z, Vec3::Y);
    assert_eq!(rates(&mut app), [None, None, None, Some(1), Some(1)]);
}

#[test]
fn people_wait_for_a_free_row() {
    let mut app = app(false, |_| ());
    let throng = humanoids(&mut app, 3, |throng| throng);
    let people = [(); 4].map(|()| app.world_mut().spawn(Person::new(throng)).id());
    run(&mut app, 3);
    assert_eq!((count::<InCrowd>(app.world_mut()), logged(&["ERROR", "3 characters"])), (3, 1));
    let first =
        people.into_iter().find(|&person| app.world().get::<InCrowd>(person).is_some()).unwrap();
    app.world_mut().entity_mut(first).remove::<Person>();
    run(&mut app, 1);
    assert_eq!((count::<InCrowd>(app.world_mut()), count::<Mesh3d>(app.world_mut())), (3, 3));
    assert!(app.world().get::<Mesh3d>(first).is_none());
}

#[test]
fn someone_who_is_despawned_as_they_enter_keeps_no_row() {
    let despawn = |mut commands: Commands, people: Query<Entity, With<Person>>| {
        people.iter().for_each(|person| commands.entity(person).despawn());
    };
    let mut app = app(false, |app| {
        _ = app.add_systems(PostUpdate, despawn.before_ignore_deferred(ThrongSystems))
    });
    let throng = humanoids(&mut app, 2, |throng| throng);
    for _ in 0..5 {
        app.world_mut().spawn(Person::new(throng));
        app.update();
    }
    assert!(crowd(&app, throng).is_empty());
}

pub fn census(app: &mut App) -> [usize; 4] {
    let world = app.world_mut();
    [
        world.entities().count_spawned() as usize,
        world.resource::<Assets<Mesh>>().len(),
        world.resource::<Assets<PersonMaterial>>().len(),
        world.resource::<Assets<bevy::render::storage::ShaderBuffer>>().len(),
    ]
}

/// Spawns and despawns people in every frame, and whole throngs now and then.
pub fn churn(app: &mut App, cast: Handle<Cast>) {
    let mut counts = Vec::new();
    for _ in 0..4 {
        let throng = app.world_mut().spawn(Throng::new(cast.clone(), 40)).id();
        run_until(app, |world| world.get::<Throng>(throng).unwrap().crowd().is_some());
        let mut people = std::collections::VecDeque::new();
        for frame in 0..60 {
            people.extend([(); 3].map(|()| app.world_mut().spawn(Person::new(throng)).id()));
            app.world_mut()
                .entity_mut(people[frame % people.len()])
                .insert(Person::new(throng).look(frame));
            while people.len() > 30 {
                app.world_mut().despawn(people.pop_front().unwrap());
            }
            app.update();
            assert_eq!(crowd(app, throng).len(), people.len());
            assert!(crowd(app, throng).row_count() <= 33);
        }
        app.world_mut().despawn(throng);
        assert_eq!((count::<InCrowd>(app.world_mut()), count::<Mesh3d>(app.world_mut())), (0, 0));
        people.into_iter().for_each(|person| assert!(app.world_mut().despawn(person)));
        run(app, 5);
        counts.push(census(app));
    }
    assert!(counts.iter().all(|count| *count == counts[0]), "{counts:?}");
    assert_eq!(counts[0][2..], [0, 0]);
}

#[test]
fn spawning_and_despawning_in_every_frame_leaks_nothing() {
    let mut app = app(false, |_| ());
    let cast = app.world_mut().resource_mut::<Assets<Cast>>().add(Cast::humanoid());
    churn(&mut app, cast);
}
