//! Loading, reloading, and files that cannot be used.

use crate::people::{character, churn, crowd};
use crate::support::{app, corpus, count, load, logged, run, run_until};
use bevy::prelude::*;
use std::fs;
use throng_bevy::{Cast, InCrowd, Person, Throng};
use throng_samples::humanoid;

#[test]
fn a_missing_or_damaged_file_is_a_logged_error() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), app(false, |_| ()));
    let whole = humanoid::asset().to_bytes().unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 0xff;
    let no_buffer =
        br#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "gone.bin", "byteLength": 4}]}"#;
    let files: [(&str, Option<&[u8]>); 6] = [
        ("absent.throng", None),
        ("empty.throng", Some(&[])),
        ("cut.throng", Some(&whole[..5000])),
        ("flipped.throng", Some(&flipped)),
        ("text.glb", Some(b"no model")),
        ("alone.gltf", Some(no_buffer)),
    ];
    for (name, bytes) in files {
        let path = folder.path().join(name);
        bytes.into_iter().for_each(|bytes| fs::write(&path, bytes).unwrap());
        let throng = Throng::new(load(&app, &path), 1);
        let throng = app.world_mut().spawn(throng).id();
        app.world_mut().spawn(Person::new(throng));
        run_until(&mut app, |_| logged(&["ERROR", name]) > 0);
    }
    run(&mut app, 2);
    assert_eq!(count::<InCrowd>(app.world_mut()), 0);
}

#[test]
fn a_program_that_cannot_be_built_is_logged_once() {
    let mut app = app(false, |_| ());
    let throng = crate::people::humanoids(&mut app, 1, |throng| throng.clip("moonwalk"));
    app.world_mut().spawn(Person::new(throng));
    run(&mut app, 5);
    assert_eq!(logged(&["ERROR", "humanoid", "moonwalk"]), 1);
}

#[test]
fn a_reloaded_archive_takes_over_and_a_damaged_one_does_not() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), app(false, |_| ()));
    let path = folder.path().join("reloaded.throng");
    let mut person = humanoid::asset();
    person.write(&path).unwrap();
    let cast: Handle<Cast> = load(&app, &path);
    let throng = app.world_mut().spawn(Throng::new(cast, 2).clip("walk")).id();
    let entity = app.world_mut().spawn(Person::new(throng)).id();
    run_until(&mut app, |world| count::<InCrowd>(world) == 1);
    let (before, mesh) = (character(&app, entity), app.world().get::<Mesh3d>(entity).unwrap().id());
    let hand_height = |app: &mut App| {
        let mut throng = app.world_mut().get_mut::<Throng>(throng).unwrap();
        let (crowd, mut highest) = (throng.crowd_mut().unwrap(), 0.0_f32);
        let skeleton = crowd.program().skeleton().clone();
        let mut bones = skeleton.rest_pose();
        for phase in [0.2, 0.5, 0.8] {
            crowd.set_phase(before, phase).unwrap();
            crowd.model_pose(before, None, &mut bones).unwrap();
            highest = highest.max(bones[skeleton.bone("rightHand").unwrap()].translation[1]);
        }
        highest
    };
    assert!(hand_height(&mut app) < 1.1);

    person.clips.retain(|clip| clip.info.name != "walk");
    person.clips.iter_mut().find(|clip| clip.info.name == "wave").unwrap().info.name =
        "walk".into();
    person.write(&path).unwrap();
    app.world().resource::<AssetServer>().reload(path.clone());
    run_until(&mut app, |world| world.get::<Mesh3d>(entity).unwrap().id() != mesh);
    assert_eq!(character(&app, entity), before);
    assert!(hand_height(&mut app) > 1.3);

    fs::write(&path, b"half a file").unwrap();
    app.world().resource::<AssetServer>().reload(path);
    run_until(&mut app, |_| logged(&["ERROR", "reloaded.throng"]) > 0);
    run(&mut app, 2);
    assert_eq!(crowd(&app, throng).written_rows().count(), 1);
}

#[test]
#[ignore = "it needs the corpus"]
fn humanoids_from_gltf_files_walk_and_others_play_a_clip() {
    let mut app = app(false, |_| ());
    let files = [
        ("kaykit/Knight.glb", true),
        ("mesh2motion/human-female.glb", true),
        ("quaternius-ual/AnimationLibrary_Godot_Standard.gltf", true),
        ("cmu-walk/02_01.bvh", true),
        ("khronos-bevy/Fox.glb", false),
        // Its feet do not hang from its legs.
        ("robot-expressive/RobotExpressive.glb", false),
    ];
    for (file, walks) in files {
        let throng = Throng::new(load(&app, &corpus(file)), 1);
        let throng = app.world_mut().spawn(throng).id();
        let person = app.world_mut().spawn(Person::new(throng)).id();
        run_until(&mut app, |world| world.get::<Mesh3d>(person).is_some());
        assert_eq!(crowd(&app, throng).headings().is_ok(), walks, "{file}");
    }
}

#[test]
#[ignore = "it needs the corpus"]
fn the_mesh_of_another_rig_is_a_logged_error() {
    let mut app = app(false, |_| ());
    let fox = load(&app, &corpus("khronos-bevy/Fox.glb"));
    crate::people::humanoids(&mut app, 1, |throng| throng.mesh(fox));
    run_until(&mut app, |_| logged(&["ERROR", "none of its bones"]) > 0);
}

#[test]
#[ignore = "it needs Vulkan and the corpus"]
fn people_of_several_parts_leak_nothing_with_a_renderer() {
    let mut app = app(true, |_| ());
    let cast = load(&app, &corpus("robot-expressive/RobotExpressive.glb"));
    churn(&mut app, cast);
}
