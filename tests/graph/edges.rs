//! What the calls of a city do where they meet: reversed time, reloading, removed characters.

use crate::stage;
use crate::support::{distance, open, person, position, worst};
use throng::{
    AlignedBuffer, Character, Clip, ClipSet, Contact, Crowd, CrowdBuilder, Feet, Graph, HostPose,
    Layout, Limb, Locomotion, Machine, Matching, Motion, Placement, Play, Program, ProgramBuilder,
    RootMotion, Slot,
};

const FRAME: f32 = 1.0 / 60.0;

fn clip(name: &str) -> Clip {
    person().clip(name).unwrap()
}

fn program() -> ProgramBuilder {
    Program::builder(&person().skeleton())
}

fn bones_of(program: ProgramBuilder) -> CrowdBuilder {
    Crowd::builder(&program.build().unwrap(), 1).output(Layout::bones())
}

fn alone(builder: CrowdBuilder) -> (Crowd, Character, AlignedBuffer) {
    let mut crowd = builder.build().unwrap();
    let (character, out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
    (crowd, character, out)
}

fn sampling(clips: impl IntoIterator<Item = Clip>) -> (ProgramBuilder, Slot) {
    let set = ClipSet::new(clips).unwrap();
    let mut program = Program::builder(set.skeleton());
    let slot = program.slot(&set);
    program.sample(slot);
    (program, slot)
}

#[test]
fn a_state_of_rest_beside_nothing_but_locomotion_shows_the_rest_pose() {
    let walk = Motion::locomotion(&Locomotion::new(person().clips()).unwrap());
    let machine = Machine::new("body").state("rest", Motion::rest()).state("walk", walk);
    let (mut with_machine, mut plain) = (program(), program());
    with_machine.graph(&Graph::machine(machine));
    plain.rest();
    let [actual, expected] = [with_machine, plain].map(|program| {
        let (mut crowd, _, mut out) = alone(bones_of(program));
        crowd.update(FRAME, &mut out).unwrap();
        out
    });
    assert!(worst(&actual, &expected) < 1e-5);
}

#[test]
fn a_transition_normalises_a_sum_also_at_no_progress() {
    let [none, hardly] = [0.0, 1e-7].map(|progress| {
        let (mut program, below) = sampling([clip("sit"), clip("wave")]);
        let above = program.slot(&ClipSet::new([clip("wave")]).unwrap());
        let progress = program.parameter("progress", progress);
        program.sample(above).overwrite(0.5).add(0.5).sample(above).transition(progress, None);
        let (mut crowd, character, mut out) = alone(bones_of(program));
        crowd.play(character, below, Play::once(&clip("sit"))).unwrap();
        crowd.play(character, above, Play::once(&clip("wave"))).unwrap();
        crowd.update(0.8, &mut out).unwrap();
        out
    });
    assert!(worst(&none, &hardly) < 1e-5);
}

#[test]
fn packed_rows_keep_their_numbers_when_a_character_is_removed() {
    let mut program = program();
    program.rest();
    let builder = Crowd::builder(&program.build().unwrap(), 4).output(Layout::placement().packed());
    let mut crowd = builder.build().unwrap();
    let (people, mut out) =
        ([(); 4].map(|()| crowd.spawn().unwrap()), crowd.new_buffer(0).unwrap());
    crowd.place_all(&[0.0, 1.0, 2.0, 3.0].map(|x| Placement::new([x, 0.0, 0.0], 0.0))).unwrap();
    crowd.set_culled(people[1], true).unwrap();
    crowd.update(FRAME, &mut out).unwrap();
    crowd.remove(people[0]).unwrap();
    assert_eq!(crowd.packed_rows(), [0, 2, 3]);
    assert_eq!([0, 1, 2].map(|place| out.row(place)[3]), [0.0, 2.0, 3.0]);
}

#[test]
fn time_that_is_owed_forwards_does_not_cancel_against_time_backwards() {
    let [prompt, paused] = [1, 0].map(|interval| {
        let (program, slot) = sampling([stage::clip("jump")]);
        let (mut crowd, character, mut out) =
            alone(bones_of(program).advance_interval(interval).events_per_character(32));
        crowd.play(character, slot, Play::once(&stage::clip("jump"))).unwrap();
        let mut events = 0;
        for frame in 0..=150 {
            crowd.set_culled(character, frame < 150).unwrap();
            crowd.update(if frame < 120 { FRAME } else { -FRAME }, &mut out).unwrap();
            events += crowd.events().len();
        }
        (crowd.time(character, slot).unwrap(), events)
    });
    assert!((prompt.0 - paused.0).abs() < 1e-4 && prompt.1 == paused.1, "{prompt:?}, {paused:?}");
}

#[test]
fn a_lagging_crowd_reloads_onto_clips_with_other_events_and_other_room_for_them() {
    let builder = |has_events: bool, room: usize| {
        let mut asset = stage::asset();
        asset.clips.iter_mut().filter(|_| !has_events).for_each(|clip| clip.info.events.clear());
        bones_of(sampling(open(&asset).clips()).0).advance_interval(0).events_per_character(room)
    };
    let ((mut crowd, character, mut out), slot) = (alone(builder(false, 4)), Slot::from_bits(0));
    crowd.rebind(builder(true, 64)).unwrap();
    crowd.play(character, slot, Play::looping(&stage::clip("jump"))).unwrap();
    crowd.set_culled(character, true).unwrap();
    (0..10).for_each(|_| crowd.update(0.0, &mut out).unwrap());
    crowd.update(1.999 * stage::clip("jump").duration(), &mut out).unwrap();
    // This catches it up, so that the events of two loops are held when the room shrinks.
    crowd.set_speed(character, slot, 0.0).unwrap();
    crowd.rebind(builder(true, 1)).unwrap();
    crowd.update(FRAME, &mut out).unwrap();
    assert!(crowd.events().len() == 1 && crowd.dropped_events() >= 3, "{}", crowd.dropped_events());
}

#[test]
fn every_slot_of_a_small_crowd_can_have_a_host_pose_and_restoring_changes_no_saved_byte() {
    let mut program = program();
    let slots = [program.rest().host_pose(&[]), program.host_pose(&[])];
    let mut crowd = Crowd::builder(&program.build().unwrap(), 2).build().unwrap();
    let (people, mut bones) =
        ([(); 2].map(|()| crowd.spawn().unwrap()), person().skeleton().rest_pose());
    for (character, slot) in [(1, 0), (0, 1), (0, 0), (1, 1)] {
        bones[1].translation[0] += 0.1;
        crowd.set_host_pose(people[character], slots[slot], Some(HostPose::local(&bones))).unwrap();
    }
    let (mut first, mut second) = (Vec::new(), Vec::new());
    crowd.save(&mut first);
    crowd.restore(&first).unwrap();
    crowd.save(&mut second);
    assert!(first == second);
    crowd.local_pose(people[0], None, &mut bones).unwrap();
    assert!((bones[1].translation[0] - 0.2).abs() < 1e-5);
}

#[test]
fn planted_feet_that_are_read_after_a_seek_or_a_move_are_those_of_the_next_frame() {
    for moves in [false, true] {
        let (mut program, slot) = sampling([clip("walk")]);
        program.plant_feet(Feet::default());
        let (mut crowd, character, mut out) =
            alone(bones_of(program).root_motion(RootMotion::Apply));
        crowd.play(character, slot, Play::looping(&clip("walk"))).unwrap();
        (0..20).for_each(|_| crowd.update(FRAME, &mut out).unwrap());
        match moves {
            true => crowd.place(character, Placement::new([5.0, 0.0, 0.0], 0.0)).unwrap(),
            false => crowd.seek(character, slot, 0.9).unwrap(),
        }
        let mut bones = person().skeleton().rest_pose();
        crowd.model_pose(character, None, &mut bones).unwrap();
        crowd.update(0.0, &mut out).unwrap();
        assert!(
            (0..bones.len())
                .all(|bone| distance(bones[bone].translation, position(&out, bone)) < 1e-4)
        );
    }
}

#[test]
fn a_phase_and_a_contacts_weight_can_be_read() {
    let mut builder = program();
    builder.graph(&Graph::machine(Machine::new("body").state("walk", Motion::clip(&clip("walk")))));
    builder.match_contacts(&Matching::default().limb(Limb::LeftArm, None).master("hips"));
    let (mut crowd, character, mut out) = alone(bones_of(builder));
    let (machine, partner) =
        (crowd.program().machine("body").unwrap(), crowd.partner(character).unwrap());
    crowd.set_phase(character, 0.9).unwrap();
    crowd
        .set_contact(character, Limb::LeftArm, Some(Contact::new(&partner, "hips").blend_time(2.0)))
        .unwrap();
    let seconds = 0.3 * clip("walk").duration();
    crowd.update(seconds, &mut out).unwrap();
    assert!((crowd.phase(character, machine).unwrap() - 0.2).abs() < 1e-4);
    assert!((crowd.contact_weight(character, Limb::LeftArm).unwrap() - seconds / 2.0).abs() < 1e-5);
    assert!(crowd.contact_weight(character, Limb::Pelvis).is_err());
}
