//! Layers, mirrors and retargeted clips in graphs, against the same work done with slots.

use crate::support::{distance, open};
use std::sync::LazyLock;
use throng::{
    Archive, Clip, ClipSet, Crowd, Graph, GraphClip, Layer, Layout, Machine, Mask, Motion, Play,
    Program, ProgramBuilder, RootMotion, Simd, Sliders, Slot, Transition,
};
use throng_asset::Quiet;
use throng_asset::motion::{Reference, make_additive};
use throng_formats::Additive;
use throng_rigging::maps;
use throng_samples::humanoid;

/// The humanoid with a mirror map and an additive wave, and a giant with a map from it.
static ARCHIVES: LazyLock<[Archive; 2]> = LazyLock::new(|| {
    let mut person = humanoid::asset();
    let mut giant = person.clone();
    giant.clips.truncate(1);
    let standing = giant.rig.humanoid.standing.as_mut().unwrap();
    (giant.rig.skeleton.bones[0].rest.scale, standing.pose[0].scale) = ([2.0; 3], [2.0; 3]);
    standing.hips *= 2.0;
    giant.clips[0].poses.iter_mut().for_each(|pose| pose[0].scale *= 2.0);
    giant.rig.retargets = vec![maps::retarget_map(&person.rig, &giant.rig, None, &Quiet).unwrap()];

    person.rig.mirrors = vec![maps::mirror_map(&person, None, &Quiet).unwrap()];
    let mut delta = person.clips.iter().find(|clip| clip.info.name == "wave").unwrap().clone();
    make_additive(
        &person.rig,
        &mut delta,
        Additive::Local,
        Reference::Pose(&person.clips[0].poses[0]),
    );
    delta.info.name = "delta".to_owned();
    person.clips.push(delta);
    [open(&person), open(&giant)]
});

fn clip(name: &str) -> Clip {
    ARCHIVES[0].clip(name).unwrap()
}

fn played(name: &str) -> Graph {
    Graph::play(Motion::clip(&clip(name)))
}

/// Every bone's matrix in the world after 0.8 s, and the events on the way.
fn outcome(
    program: ProgramBuilder,
    simd: Simd,
    set_up: impl Fn(&mut Crowd, throng::Character),
) -> (Vec<f32>, Vec<String>) {
    let crowd =
        Crowd::builder(&program.build().unwrap(), 1).simd(simd).root_motion(RootMotion::Apply);
    let mut crowd = crowd.output(Layout::bones().in_world_space()).build().unwrap();
    let (who, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
    set_up(&mut crowd, who);
    crowd.update(0.8, &mut out).unwrap();
    let events = crowd.events().iter().map(|event| crowd.event_names()[event.name_index()].clone());
    (out.to_vec(), events.collect())
}

/// Checks a graph against a program that `finish` ends, given a looping slot for each clip.
fn assert_same(
    archive: &Archive,
    graph: &Graph,
    clips: &[Clip],
    finish: impl Fn(&mut ProgramBuilder, &[Slot]),
) {
    for simd in Simd::supported() {
        let [mut by_graph, mut by_slots] = [(); 2].map(|()| Program::builder(&archive.skeleton()));
        by_graph.graph(graph);
        let slots = Vec::from_iter(
            clips.iter().map(|clip| by_slots.slot(&ClipSet::new([clip.clone()]).unwrap())),
        );
        finish(&mut by_slots, &slots);
        let found = outcome(by_graph, simd, |_, _| {});
        let wanted = outcome(by_slots, simd, |crowd, who| {
            slots
                .iter()
                .zip(clips)
                .for_each(|(&slot, clip)| crowd.play(who, slot, Play::looping(clip)).unwrap());
        });
        assert_eq!(found.1, wanted.1);
        assert!(found.0.iter().zip(&wanted.0).all(|(a, b)| (a - b).abs() < 1e-4), "{simd:?}");
    }
}

#[test]
fn additive_and_overlay_nodes_are_the_programs_operations() {
    let upper = Mask::upper_body(&ARCHIVES[0].skeleton(), 1).unwrap();
    for weight in [0.0, 0.7] {
        let graph =
            played("walk").overlay(played("run"), "w", &upper).additive(played("delta"), "w", None);
        assert_same(
            &ARCHIVES[0],
            &graph.parameter("w", weight),
            &["walk", "run", "delta"].map(clip),
            |program, slots| {
                program
                    .sample(slots[0])
                    .sample(slots[1])
                    .overlay(weight, &upper)
                    .sample(slots[2])
                    .additive(weight, None);
            },
        );
    }
}

#[test]
fn a_mirror_node_swaps_the_pose_the_travel_and_the_events() {
    let map = ARCHIVES[0].mirror_map("").unwrap();
    let graph = played("step_left").mirror(&map, "flip").parameter("flip", 1.0);
    assert_same(&ARCHIVES[0], &graph, &[clip("step_left")], |program, slots| {
        program.sample(slots[0]).mirror(&map, 1.0);
    });
}

#[test]
fn a_mirrored_clip_is_synced_by_its_mirrored_markers() {
    let (walk, map) = (clip("walk"), ARCHIVES[0].mirror_map("").unwrap());
    let clips = [(GraphClip::from(&walk), 0.0), (GraphClip::from(&walk).mirrored(&map), 1.0)];
    // The walk is symmetric, so its mirror image half a cycle on is itself.
    let graph = Graph::play(Motion::blend_1d("x", clips)).parameter("x", 0.6);
    assert_same(&ARCHIVES[0], &graph, &[walk], |program, slots| {
        program.sample(slots[0]);
    });
}

#[test]
fn a_state_plays_another_rigs_clip_through_a_map() {
    let (giant, walk) = (&ARCHIVES[1], clip("walk"));
    let map = giant.retarget_map("").unwrap();
    let machine = Machine::new("main")
        .state("own", Motion::clip(&giant.clip("idle").unwrap()))
        .state("borrowed", Motion::gaits("speed", [GraphClip::from(&walk).retargeted(&map)]))
        .transition(Transition::new("own", "borrowed", 1.6));
    let graph =
        Graph::machine(machine).parameter("speed", 2.0 * walk.ground_velocity().unwrap()[1]);
    assert_same(giant, &graph, &[walk, giant.clip("idle").unwrap()], |program, slots| {
        program.sample(slots[1]).sample(slots[0]).retarget(&map).transition(0.5, None);
    });
    let mut unmapped = Program::builder(&giant.skeleton());
    unmapped.graph(&played("walk"));
    assert!(unmapped.build().unwrap_err().to_string().contains("another skeleton"));
}

#[test]
fn a_layer_node_is_a_root_space_layer_with_its_global_slider_scaled() {
    let skeleton = ARCHIVES[0].skeleton();
    let upper = Mask::upper_body(&skeleton, 0).unwrap();
    let setting = |global| {
        Layer::new(&clip("wave")).base(&clip("idle")).chain(
            "upper",
            &upper,
            Sliders { additive: 0.3, global, ..Sliders::HOLD },
        )
    };
    for (simd, weight) in
        Simd::supported().flat_map(|simd| [0.0, 0.5, 1.0].map(|weight| (simd, weight)))
    {
        let [mut by_graph, mut by_layer] = [(); 2].map(|()| Program::builder(&skeleton));
        by_graph.graph(&played("run").layer(&setting(1.0), "w").parameter("w", weight));
        let layer = by_layer.graph(&played("run")).layer(&[setting(1.0)]);
        let (found, _) = outcome(by_graph, simd, |_, _| {});
        let (wanted, _) = outcome(by_layer, simd, |crowd, who| {
            crowd.set_layer(who, layer, Some(&setting(weight)), 0.0).unwrap();
        });
        let origins =
            |rows: &[f32]| Vec::from_iter(rows.chunks(12).map(|bone| [bone[3], bone[7], bone[11]]));
        assert!(
            origins(&found).into_iter().zip(origins(&wanted)).all(|(a, b)| distance(a, b) < 1e-4)
        );
    }
}
