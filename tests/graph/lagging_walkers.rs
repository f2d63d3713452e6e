//! Walkers who lag on a straight path, against twins who take every step.

use crate::stage::assert_near;
use crate::support::{distance, events, person, position};
use throng::{Character, Crowd, Layout, Locomotion, Parameter, Program, Waypoint};

const FRAME: f32 = 1.0 / 60.0;
const VELOCITY: [f32; 3] = [0.6, 0.0, 1.2];

fn place(frame: usize) -> [f32; 3] {
    VELOCITY.map(|part| part * FRAME * frame as f32)
}

/// Walks unseen until the last frame, and calls `between` after each frame's waypoint is given.
/// Gives the last velocity, the bones in the world, and the footfalls.
fn walk(
    interval: Option<u8>,
    frames: usize,
    between: impl Fn(&mut Crowd, Character, Parameter, usize),
) -> ([f32; 3], Vec<f32>, Vec<String>) {
    let mut program = Program::builder(&person().skeleton());
    let unused = program.parameter("unused", 0.0);
    program.locomotion(&Locomotion::new(person().clips()).unwrap());
    let builder = Crowd::builder(&program.build().unwrap(), 1).footfall_events();
    let builder = builder.events_per_character(16).output(Layout::bones().in_world_space());
    let mut crowd = interval
        .into_iter()
        .fold(builder, |own, frames| own.advance_interval(frames))
        .build()
        .unwrap();
    let (who, mut out, mut heard) =
        (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap(), Vec::new());
    crowd.start_walking(who, Waypoint::at(place(0)), VELOCITY, 3).unwrap();
    for frame in 0..=frames {
        crowd.set_culled(who, frame < frames).unwrap();
        crowd.walk_to(who, Waypoint::at(place(frame))).unwrap();
        between(&mut crowd, who, unused, frame);
        crowd.update(FRAME, &mut out).unwrap();
        heard.extend(events(&crowd, 0));
    }
    assert_near(crowd.placement(who).unwrap().position, place(frames), 1e-5);
    (crowd.velocity(who).unwrap(), out.to_vec(), heard)
}

#[track_caller]
fn assert_agree(frames: usize, between: impl Fn(&mut Crowd, Character, Parameter, usize)) {
    let (velocity, bones, footfalls) = walk(None, frames, &between);
    assert_near(velocity, VELOCITY, 1e-3);
    assert!(footfalls.len() >= 3);
    for interval in [0, 8, 30] {
        let lagging = walk(Some(interval), frames, &between);
        assert_near(lagging.0, VELOCITY, 1e-3);
        assert_eq!(lagging.2, footfalls, "interval {interval}");
        for bone in 0..bones.len() / 12 {
            let apart = distance(position(&bones, bone), position(&lagging.1, bone));
            assert!(apart < 2e-3, "interval {interval}: bone {bone} is {apart} m off");
        }
    }
}

#[test]
fn a_walker_who_shows_again_is_in_the_same_stride() {
    assert_agree(203, |_, _, _, _| {});
}

#[test]
fn a_setter_after_the_waypoint_leaves_the_speed_alone() {
    assert_agree(203, |crowd, who, parameter, frame| {
        if frame == 203 {
            crowd.set_parameter(who, parameter, 1.0).unwrap();
        }
    });
}

#[test]
fn a_setter_before_the_waypoint_leaves_the_speed_alone() {
    assert_agree(203, |crowd, who, parameter, frame| {
        if frame == 203 {
            crowd.walk_to(who, Waypoint::at(place(frame - 1))).unwrap();
            crowd.set_parameter(who, parameter, 1.0).unwrap();
            crowd.walk_to(who, Waypoint::at(place(frame))).unwrap();
        }
    });
}
