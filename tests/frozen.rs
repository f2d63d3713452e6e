//! Files that an earlier release wrote or read still give the poses that they gave then.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use throng::{
    Archive, ClipSet, Crowd, Format, Layout, MotionSearch, Play, Program, RootMotion, Socket,
    Waypoint,
};
use throng_asset::Quiet;
use throng_formats as records;
use throng_pack as pack;

/// For each thing that is shown, some positions in world space.
type Positions = BTreeMap<String, Vec<[f32; 3]>>;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1").join(name)
}

/// The positions after `frames` steps of 0.1 s.
fn run(crowd: &mut Crowd, frames: usize) -> Vec<[f32; 3]> {
    let mut buffer = crowd.new_buffer(0).unwrap();
    (0..frames).for_each(|_| crowd.update(0.1, &mut buffer).unwrap());
    buffer.chunks(8).map(|bone| [bone[0], bone[1], bone[2]]).collect()
}

fn crowd(archive: &Archive, program: &Program, layout: Layout) -> Crowd {
    let builder =
        Crowd::builder(program, 1).bodies(archive.bodies()).root_motion(RootMotion::Apply);
    builder.output(layout.format(Format::PositionRotation).in_world_space()).build().unwrap()
}

fn show_clips(archive: &Archive) -> Positions {
    let (skeleton, mut shown) = (archive.skeleton(), Positions::new());
    for clip in archive.clips() {
        let mut program = Program::builder(&skeleton);
        let slot = program.slot(&ClipSet::new([clip.clone()]).unwrap());
        match clip.additive() {
            Some(_) => program.rest().sample(slot).additive(1.0, None),
            None => program.sample(slot),
        };
        let mut crowd = crowd(archive, &program.build().unwrap(), Layout::bones());
        let person = crowd.spawn().unwrap();
        crowd.play(person, slot, Play::looping(&clip)).unwrap();
        shown.insert(format!("clip {}", clip.name()), run(&mut crowd, 13));
    }
    shown
}

/// Uses every clip and every stored part of the archive.
fn show(archive: &Archive) -> Positions {
    let (skeleton, mut shown) = (archive.skeleton(), show_clips(archive));
    // The graph uses the mask, the profile, the layer and the mirror map.
    let mut program = Program::builder(&skeleton);
    program.graph(&archive.graph("person", &[]).unwrap());
    let (program, grip) = (program.build().unwrap(), archive.socket("grip").unwrap());
    for (name, body, layout) in
        [("graph", 0, Layout::bones()), ("socket on the tall body", 1, Layout::sockets(&[grip]))]
    {
        let mut crowd = crowd(archive, &program, layout);
        let person = crowd.spawn().unwrap();
        crowd.set_body(person, body).unwrap();
        crowd.set_parameter(person, program.parameter("go").unwrap(), 1.0).unwrap();
        shown.insert(format!("{name}, fading"), run(&mut crowd, 2));
        shown.insert(format!("{name}, later"), run(&mut crowd, 7));
    }

    let tall = Archive::read(fixture("tall.throng")).unwrap();
    let (clips, mut program) = (ClipSet::new(tall.clips()).unwrap(), Program::builder(&skeleton));
    let slot = program.slot(&clips);
    program.sample(slot).retarget(&archive.retarget_map("from tall").unwrap());
    let mut crowd = crowd(archive, &program.build().unwrap(), Layout::bones());
    let person = crowd.spawn().unwrap();
    crowd.play(person, slot, Play::once(&clips.clips()[0])).unwrap();
    shown.insert("retargeted".to_owned(), run(&mut crowd, 3));
    shown
}

fn assert_poses(shown: &Positions, file: &str, metres: f32) {
    let frozen: Positions = serde_json::from_slice(&std::fs::read(fixture(file)).unwrap()).unwrap();
    assert!(shown.keys().eq(frozen.keys()), "{:?}", shown.keys());
    for ((what, now), then) in shown.iter().zip(frozen.values()) {
        assert_eq!(now.len(), then.len(), "{what}");
        for (now, then) in now.as_flattened().iter().zip(then.as_flattened()) {
            assert!((now - then).abs() <= metres, "{what}: {now} was {then}");
        }
    }
}

fn assert_as_frozen(archive: &Archive, metres: f32) {
    assert_poses(&show(archive), "poses.json", metres);
    let mirrored = archive.clip("walk mirrored").unwrap();
    assert_eq!(Vec::from_iter(mirrored.events()), [("right step", 0.25)]);
    assert_eq!(Vec::from_iter(mirrored.markers()), [("right down", 0.25), ("left down", 0.75)]);
    assert_eq!(
        archive.skeleton().bone("leftToes").ok(),
        archive.skeleton().bone("LeftToeBase").ok()
    );
}

#[test]
fn a_version_1_archive_opens_whole_and_gives_the_same_poses() {
    let archive = Archive::read(fixture("everything.throng")).unwrap();
    archive.verify().unwrap();
    assert_as_frozen(&archive, 1e-4);
}

#[test]
fn a_version_1_pack_with_its_maps_and_graph_builds_the_same_poses() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("rebuilt.throng");
    let built =
        pack::build(&fixture("pack.json"), Some(&output), &pack::BuildOptions::default(), &Quiet)
            .unwrap();
    records::write(&mut std::fs::File::create(&output).unwrap(), &built.rig, &built.clips).unwrap();
    // Each of the two builds may be off by the clips' tolerance.
    assert_as_frozen(&Archive::read(output).unwrap(), 4e-4);
}

#[test]
fn clips_of_codec_2_give_the_same_poses() {
    let archive = Archive::read(fixture("../codec2/small.throng")).unwrap();
    archive.verify().unwrap();
    assert_poses(&show_clips(&archive), "../codec2/poses.json", 2e-5);
}

/// The clips, and the actor's through the stored map, whose helper bones follow the arm.
fn show_helped(archive: &Archive, actor: &Archive) -> Positions {
    let mut shown = show_clips(archive);
    let (clips, mut program) =
        (ClipSet::new(actor.clips()).unwrap(), Program::builder(&archive.skeleton()));
    let slot = program.slot(&clips);
    program.sample(slot).retarget(&archive.retarget_map("actor").unwrap());
    // A twist moves no bone, but it moves a point beside one.
    let beside = throng::Transform { translation: [0.0, 0.1, 0.0], ..throng::Transform::IDENTITY };
    let sockets = ["forearm_twist", "ik_target"]
        .map(|bone| Socket::new(bone, &archive.skeleton(), bone, beside).unwrap());
    let mut crowd = crowd(archive, &program.build().unwrap(), Layout::sockets(&sockets));
    let person = crowd.spawn().unwrap();
    crowd.play(person, slot, Play::looping(&clips.clips()[0])).unwrap();
    shown.insert("helpers".to_owned(), run(&mut crowd, 3));
    shown
}

/// The search itself may improve, so what is held is which take it finds, and not its poses.
fn assert_databases_as_frozen(archive: &Archive, metres: f32) {
    let actor = Archive::read(fixture("../databases/actor.throng")).unwrap();
    assert_poses(&show_helped(archive, &actor), "../databases/poses.json", metres);
    let cases = [
        ("people", 0.0, "idle", 1.0),
        ("people", 1.35, "walk", 1.0),
        ("people", 0.44, "walk", 0.5),
        ("live", 1.35, "stroll", 1.0),
    ];
    for (name, speed, clip, stride) in cases {
        let database = archive.database(name, std::slice::from_ref(&actor)).unwrap();
        assert_eq!(database.tag_names().eq(["still"]), name == "people");
        let mut program = Program::builder(&archive.skeleton());
        program.motion_search(&MotionSearch::new(&database));
        let mut crowd = Crowd::builder(&program.build().unwrap(), 1).build().unwrap();
        let person = crowd.spawn().unwrap();
        crowd.start_walking(person, Waypoint::at([0.0; 3]), [0.0, 0.0, speed], 1).unwrap();
        for frame in 0..20 {
            crowd.walk_to(person, Waypoint::at([0.0, 0.0, 0.1 * speed * frame as f32])).unwrap();
            run(&mut crowd, 1);
        }
        let take = crowd.current_take(person).unwrap();
        assert_eq!((take.clip().name(), take.stride()), (clip, stride), "{name} at {speed} m/s");
    }
}

#[test]
fn motion_databases_and_helper_bones_open_whole() {
    let archive = Archive::read(fixture("../databases/people.throng")).unwrap();
    archive.verify().unwrap();
    assert_databases_as_frozen(&archive, 2e-5);
}

#[test]
fn a_pack_with_databases_codecs_and_helper_bones_builds_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let (list, output) = (fixture("../databases/pack.json"), folder.path().join("rebuilt.throng"));
    pack::build(&list, Some(&output), &pack::BuildOptions::default(), &Quiet)
        .unwrap()
        .write(&output)
        .unwrap();
    assert_databases_as_frozen(&Archive::read(output).unwrap(), 4e-4);
}
