//! Sync markers as events.

use crate::stage::{self, Solo};
use crate::support::{events, open};
use std::sync::LazyLock;
use throng::{
    Archive, Clip, ClipSet, Crowd, Graph, GraphClip, Locomotion, Machine, Mask, Motion, OneShot,
    Program, ProgramBuilder, Simd, Transition, Waypoint,
};
use throng_asset::Quiet;
use throng_rigging::maps;

const FRAME: f32 = 1.0 / 60.0;
const LEFT: &str = "left_foot_down";
const RIGHT: &str = "right_foot_down";

/// The humanoid with a mirror map, and with markers but no events.
static ARCHIVE: LazyLock<Archive> = LazyLock::new(|| {
    let mut person = throng_samples::humanoid::asset();
    person.clips.iter_mut().for_each(|clip| clip.info.events.clear());
    person.rig.mirrors = vec![maps::mirror_map(&person, None, &Quiet).unwrap()];
    open(&person)
});

fn clip(name: &str) -> Clip {
    ARCHIVE.clip(name).unwrap()
}

fn played(name: &str) -> Graph {
    Graph::play(Motion::clip(&clip(name)))
}

fn of_graph(graph: &Graph) -> ProgramBuilder {
    let mut program = Program::builder(&ARCHIVE.skeleton());
    program.graph(graph);
    program
}

/// Each footfall with its frame. `before` is called before each frame.
fn heard(
    program: ProgramBuilder,
    frames: usize,
    before: impl Fn(&mut Crowd, throng::Character, usize),
) -> Vec<(usize, String)> {
    let mut crowd = Crowd::builder(&program.build().unwrap(), 1).footfall_events().build().unwrap();
    let (who, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
    let frame = |frame: usize| {
        before(&mut crowd, who, frame);
        crowd.update(FRAME, &mut out).unwrap();
        events(&crowd, 0).into_iter().map(move |name| (frame, name))
    };
    (0..frames).flat_map(frame).collect()
}

#[track_caller]
fn assert_alternate(footfalls: &[(usize, String)]) {
    assert!(footfalls.len() > 20, "{footfalls:?}");
    assert!(footfalls.windows(2).all(|pair| pair[0].1 != pair[1].1), "{footfalls:?}");
}

#[test]
fn a_walk_sets_its_left_foot_down_at_its_start_and_its_right_halfway_but_only_on_request() {
    let footfalls = heard(of_graph(&played("walk")), 720, |_, _, _| {});
    assert_alternate(&footfalls);
    assert_eq!(footfalls[0].1, LEFT);
    for (count, (frame, _)) in footfalls.iter().enumerate() {
        let due = count as f32 * clip("walk").duration() / 2.0 / FRAME;
        assert!((*frame as f32 - due).abs() < 2.0, "footfall {count} is in frame {frame}");
    }
    let unasked = Crowd::builder(&of_graph(&played("walk")).build().unwrap(), 1).build().unwrap();
    assert!(unasked.event_names().is_empty());
}

#[test]
fn a_marker_that_is_an_event_too_fires_once() {
    let program = stage::program(&Graph::play(Motion::clip(&stage::clip("walk")))).unwrap();
    for simd in Simd::supported() {
        let mut solo = Solo::of(stage::builder(&program, 1, simd).footfall_events());
        assert_eq!(solo.steps(100, 0.021), ["left", "right"].repeat(2));
    }
}

#[test]
fn feet_alternate_while_a_walker_changes_gait() {
    let mut program = Program::builder(&ARCHIVE.skeleton());
    program.locomotion(&Locomotion::new(ARCHIVE.clips()).unwrap());
    assert_alternate(&heard(program, 1800, |crowd, who, frame| {
        // Its speed swings between 0.6 and 4.2 m/s.
        let time = frame as f32 * FRAME;
        crowd.walk_to(who, Waypoint::at([0.0, 0.0, 2.4 * time - 1.8 * time.sin()])).unwrap();
    }));
}

#[test]
fn feet_alternate_through_fades_between_gaits() {
    let machine = Machine::new("main")
        .state("walk", Motion::clip(&clip("walk")))
        .state("run", Motion::clip(&clip("run")))
        .transition(Transition::new("walk", "run", 0.4).above("run", 0.5))
        .transition(Transition::new("run", "walk", 0.4).below("run", 0.5));
    assert_alternate(&heard(of_graph(&Graph::machine(machine)), 1800, |crowd, who, frame| {
        let run = crowd.program().parameter("run").unwrap();
        crowd.set_parameter(who, run, (frame / 37 % 2) as f32).unwrap();
    }));
}

#[test]
fn overlays_and_masked_one_shots_set_no_foot_down() {
    let upper = Mask::upper_body(&ARCHIVE.skeleton(), 0).unwrap();
    for below in ["idle", "walk"] {
        let mut program = of_graph(&played(below).overlay(played("run"), 1.0, &upper));
        let slot = program.one_shots(
            &ClipSet::new([clip("run")]).unwrap(),
            std::slice::from_ref(&upper),
            "done",
        );
        let mut footfalls = heard(program, 200, |crowd, who, frame| {
            if frame == 20 {
                crowd.play_one_shot(who, slot, OneShot::new(&clip("run")).mask(&upper)).unwrap();
            }
        });
        footfalls.retain(|(_, name)| name != "done");
        assert_eq!(footfalls, heard(of_graph(&played(below)), 200, |_, _, _| {}));
    }
}

#[test]
fn a_mirrored_walk_sets_the_other_foot_down() {
    let map = ARCHIVE.mirror_maps().next().unwrap();
    let plain = heard(of_graph(&played("walk")), 200, |_, _, _| {});
    let other = |(frame, name): (usize, String)| {
        (frame, if name == LEFT { RIGHT } else { LEFT }.to_owned())
    };
    let expected = Vec::from_iter(plain.into_iter().map(other));
    let mirrored_clip = Motion::clip(GraphClip::from(&clip("walk")).mirrored(&map));
    for graph in [played("walk").mirror(&map, 1.0), Graph::play(mirrored_clip)] {
        assert_eq!(heard(of_graph(&graph), 200, |_, _, _| {}), expected);
    }
}
