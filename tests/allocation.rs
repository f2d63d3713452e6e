//! After set-up, a frame allocates nothing. The allocator counts for the whole process, so this is
//! a binary of its own with one test.

#![allow(
    dead_code,
    unused_imports,
    reason = "the runtime's other tests use the rest of these modules"
)]

#[path = "runtime/reference.rs"]
mod reference;
#[path = "runtime/support/mod.rs"]
mod support;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::alloc::System;
use std::hint::black_box;
use support::*;
use throng::{
    Buffer, Crowd, Database, Feet, Goal, Intent, Layout, Limb, MotionSearch, Placement, Play,
    Program, Simd, Stage, TwoBoneIk, Waypoint,
};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[track_caller]
fn assert_no_allocation(work: impl FnOnce()) {
    let region = Region::new(ALLOCATOR);
    work();
    let change = region.change();
    assert_eq!((change.allocations, change.reallocations), (0, 0));
}

/// The first frame counts too.
fn crowd_frames(everything: &Everything, simd: Simd) {
    let mut scene = everything.scene(everything.builder(700).simd(simd), &Vec::from_iter(0..700));
    let clip = everything.source.clip(1);
    assert_no_allocation(|| {
        for frame in 0..80 {
            let crowd = &mut scene.crowd;
            crowd.remove(scene.people[frame]).unwrap();
            let person = crowd.spawn().unwrap();
            crowd.play(person, everything.slots[0], Play::looping(&clip)).unwrap();
            crowd.set_layer(person, everything.layer, Some(&everything.settings[0]), 0.2).unwrap();
            crowd.set_goal(person, everything.targets[0], Goal::at([0.0; 3])).unwrap();
            Everything::run(&mut scene, 1);
        }
        let frame = scene.crowd.frame(0.1, [Buffer::new(&mut scene.out)]).unwrap();
        let mut frame = frame.visible(0..300);
        Stage::ALL.iter().for_each(|&stage| frame.jobs(stage).for_each(throng::Job::run));
    });
}

/// Its script plays one-shots, changes styles, and reads and sets poses, for characters who lag.
fn city_frames(city: &City, simd: Simd) {
    const PEOPLE: usize = 300;
    let mut town = city.town(city.builder(PEOPLE).simd(simd), PEOPLE);
    let mut bones = vec![throng::Transform::IDENTITY; city.program.skeleton().bone_count()];
    let mut calls = |town: &mut Town, frame: usize| -> throng::Result<()> {
        let (crowd, person) = (&mut town.crowd, town.people[frame]);
        let main = city.program.machine("main")?;
        crowd.set_parameter_all(city.sit, &[(frame / 10 % 2) as f32; PEOPLE])?;
        crowd.set_goal_all(city.gaze, &[Goal::at([0.0, 1.0, frame as f32]); PEOPLE])?;
        crowd.set_detail_all(&[frame as u8 % 2; PEOPLE])?;
        crowd.set_interval_all(&[frame as u8 % 3; PEOPLE])?;
        crowd.set_advance_interval_all(&[frame as u8 % 5; PEOPLE])?;
        crowd.set_culled_all(&[true; PEOPLE])?;
        crowd.model_pose(person, None, &mut bones)?;
        black_box((
            crowd.placements().last(),
            crowd.headings()?.last(),
            crowd.states(main)?.last(),
        ));
        black_box((
            crowd.due_count(),
            crowd.state(person, "main")?,
            crowd.is_in(person, city.seat)?,
        ));
        black_box((crowd.style(person)?, crowd.one_shot(person, city.shots[0])?));
        black_box((crowd.host_pose_weight(person, city.ragdoll)?, crowd.goal(person, city.gaze)?));
        Ok(())
    };
    assert_no_allocation(|| {
        for frame in 0..4 {
            city.run(&mut town, 12);
            calls(&mut town, 10 * frame + 1).unwrap();
        }
    });
}

/// Characters whose placements root motion moves catch up in every one of these setters.
fn catching_up(everything: &Everything, simd: Simd) {
    const PEOPLE: usize = 300;
    let builder = everything.builder(PEOPLE).simd(simd).advance_interval(0);
    let mut scene = everything.scene(builder, &Vec::from_iter(0..PEOPLE));
    let (person, slot, layer) = (scene.people[2], everything.slots[0], everything.layer);
    assert_no_allocation(|| {
        scene.crowd.set_culled_all(&[true; PEOPLE]).unwrap();
        Everything::run(&mut scene, 12);
        scene.crowd.set_layer(person, layer, Some(&everything.settings[0]), 0.2).unwrap();
        scene.crowd.set_weight_all(slot, &[0.3; PEOPLE]).unwrap();
        Everything::run(&mut scene, 12);
        let crowd = &mut scene.crowd;
        crowd.place_all(&[Placement::ORIGIN; PEOPLE]).unwrap();
        black_box((
            crowd.sliders(person, layer, "upper").unwrap(),
            crowd.layer_overlay(person, layer).unwrap(),
        ));
        black_box((crowd.weight(person, slot).unwrap(), crowd.clip(person, slot).unwrap()));
        Everything::run(&mut scene, 1);
    });
}

/// First searches, ordinary ones and those that a change of tags forces.
fn searching(database: &Database, simd: Simd) {
    const PEOPLE: usize = 300;
    let mut program = Program::builder(&database.skeleton());
    program.motion_search(&MotionSearch::new(database)).plant_feet(Feet::default());
    let mut crowd = Crowd::builder(&program.build().unwrap(), PEOPLE).simd(simd).build().unwrap();
    let (mut out, runs) = (crowd.new_buffer(0).unwrap(), database.tags(&["run"], &[]).unwrap());
    assert_no_allocation(|| {
        for seed in 0..PEOPLE as u64 {
            let person = crowd.spawn().unwrap();
            crowd.start_walking(person, Waypoint::at([0.0; 3]), [0.0; 3], seed).unwrap();
        }
        for frame in 0..40 {
            crowd.walk_all(&[Waypoint::at([0.0, 0.0, 0.02 * frame as f32]); PEOPLE]).unwrap();
            crowd.set_intent_all(&[Intent::velocity([0.0, 0.0, 1.2]); PEOPLE]).unwrap();
            if frame == 20 {
                crowd.set_tags_all(&[runs; PEOPLE]).unwrap();
            }
            crowd.update(1.0 / 60.0, &mut out).unwrap();
        }
        assert!(crowd.current_takes().unwrap().all(|take| take.since_jump().is_finite()));
    });
}

fn direct_calls(cast: &Cast, simd: Simd) {
    let (set, moments) = (cast.set(), cast.moments(&mut Dice::new(1), COUNT));
    let [mut poses, other] = [(); 2].map(|()| sampled(&set, simd, &moments));
    let (layout, ik) = (Layout::palette(), TwoBoneIk::limb(Limb::LeftArm));
    let mirror = cast.archive.mirror_map("sides").unwrap();
    let mut out = poses.new_buffer(&layout).unwrap();
    let moments = Vec::from_iter(moments.iter().map(|&(clip, time)| (&set.clips()[clip], time)));
    let mut frame = || {
        poses.sample(&set, &moments).unwrap();
        poses.overwrite(&[0.5; COUNT]).unwrap();
        poses.add(&other, &[0.5; COUNT]).unwrap();
        poses.transition(&other, &[0.5; COUNT], None).unwrap();
        poses.normalize().unwrap();
        poses.mirror(&mirror, &[true; COUNT]).unwrap();
        assert_eq!(poses.two_bone_ik(&ik, &[Goal::at([0.0; 3]); COUNT]).unwrap().len(), COUNT);
        poses.write(&layout, Buffer::new(&mut out)).unwrap();
    };
    frame();
    assert_no_allocation(|| (0..3).for_each(|_| frame()));
}

#[test]
fn frames_allocate_nothing() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    // A worker allocates when it starts and when it first looks for work.
    pool.broadcast(|_| rayon::yield_now());
    pool.install(|| {
        let (everything, city) = (Everything::new(), City::new());
        let takes = throng_bake::humanoid_with_takes().to_archive().unwrap();
        let database = takes.database("people", &[]).unwrap();
        for simd in Simd::supported() {
            crowd_frames(&everything, simd);
            city_frames(&city, simd);
            catching_up(&everything, simd);
            searching(&database, simd);
            direct_calls(&everything.source, simd);
        }
    });
}
