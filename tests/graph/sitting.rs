//! Locomotion as a state of a machine: a person walks, sits down, gets up and walks on.

use crate::support::{distance, events, person, position, worst};
use throng::{
    Crowd, Feet, Graph, Layout, Locomotion, Machine, Mask, Motion, Profile, Program,
    ProgramBuilder, Simd, Transition, Waypoint,
};

const FRAME: f32 = 1.0 / 60.0;
const SITS: std::ops::Range<usize> = 240..480;

fn gaits() -> Locomotion {
    Locomotion::new(person().clips()).unwrap()
}

fn sitter(profile: Option<&Profile>) -> Graph {
    let played = |name| Motion::clip(&person().clip(name).unwrap());
    let fade =
        |from, to| profile.into_iter().fold(Transition::new(from, to, 0.25), Transition::profile);
    let seat = Machine::new("")
        .state("down", played("sit_down"))
        .state("seated", played("sit"))
        .state("up", played("stand_up"))
        .transition(fade("down", "seated").exit_at(1.0))
        .transition(fade("seated", "up").below("sit", 0.5));
    let machine = Machine::new("main")
        .state("walk", Motion::locomotion(&gaits()))
        .nest("seat", seat)
        .transition(fade("walk", "seat").above("sit", 0.5))
        .transition(fade("seat", "walk").exit_at(1.0));
    Graph::machine(machine)
}

struct Moment {
    bones: Vec<f32>,
    state: String,
    events: Vec<String>,
}

/// It walks for 2 s, waits, is told to sit during `sits`, and walks on after 10 s.
fn day(add: impl Fn(&mut ProgramBuilder), simd: Simd, sits: std::ops::Range<usize>) -> Vec<Moment> {
    let mut program = Program::builder(&person().skeleton());
    let sit = program.parameter("sit", 0.0);
    add(&mut program);
    let builder = Crowd::builder(&program.build().unwrap(), 1).simd(simd).footfall_events();
    let mut crowd = builder.output(Layout::bones()).build().unwrap();
    let (who, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
    crowd.start_walking(who, Waypoint::at([0.0; 3]), [1.2, 0.0, 0.0], 1).unwrap();
    let moment = |frame: usize| {
        let walked = frame.min(120) + frame.saturating_sub(600);
        crowd.walk_to(who, Waypoint::at([1.2 * FRAME * walked as f32, 0.0, 0.0])).unwrap();
        crowd.set_parameter(who, sit, sits.contains(&frame).into()).unwrap();
        crowd.update(FRAME, &mut out).unwrap();
        let state = crowd.state(who, "main").unwrap_or_default().to_owned();
        Moment { bones: out.to_vec(), state, events: events(&crowd, 0) }
    };
    (0..780).map(moment).collect()
}

/// The furthest that any bone moves from one frame to the next.
fn largest_step(day: &[Moment]) -> f32 {
    let step = |pair: &[Moment]| {
        let moved = |bone| distance(position(&pair[0].bones, bone), position(&pair[1].bones, bone));
        (0..pair[0].bones.len() / 12).map(moved).max_by(f32::total_cmp).unwrap()
    };
    day.windows(2).map(step).max_by(f32::total_cmp).unwrap()
}

fn profiles() -> [Option<Profile>; 3] {
    let skeleton = person().skeleton();
    let upper = Mask::upper_body(&skeleton, 1).unwrap();
    [
        None,
        Profile::by_weight(&skeleton).with(&upper, 2.0).ok(),
        Profile::by_time(&skeleton).with(&upper, 0.5).ok(),
    ]
}

#[test]
fn a_walking_state_poses_and_steps_as_plain_locomotion_does() {
    for simd in Simd::supported() {
        let plain = day(|program| _ = program.locomotion(&gaits()), simd, 0..0);
        let alone = Graph::play(Motion::locomotion(&gaits()));
        for graph in profiles().iter().map(|profile| sitter(profile.as_ref())).chain([alone]) {
            let actual = day(|program| _ = program.graph(&graph), simd, 0..0);
            for (frame, (actual, plain)) in actual.iter().zip(&plain).enumerate() {
                assert!(worst(&actual.bones, &plain.bones) < 1e-5, "frame {frame}");
                assert_eq!(actual.events, plain.events, "frame {frame}");
            }
        }
    }
}

#[test]
fn a_person_sits_down_gets_up_and_walks_on_by_one_parameter_without_a_jump() {
    let hips = person().skeleton().bone("hips").unwrap();
    for (simd, profile) in Simd::supported().flat_map(|simd| profiles().map(|own| (simd, own))) {
        let plain = day(|program| _ = program.locomotion(&gaits()), simd, 0..0);
        let seated = day(|program| _ = program.graph(&sitter(profile.as_ref())), simd, SITS);
        let mut states = Vec::from_iter(seated.iter().map(|now| now.state.as_str()));
        states.dedup();
        assert_eq!(states, ["walk", "seat/down", "seat/seated", "seat/up", "walk"]);
        // The seat is 0.45 m high.
        let height = position(&seated[SITS.end - 1].bones, hips)[1];
        assert!((0.45..0.62).contains(&height), "the hips are at {height} m");
        // Nothing in sitting down is as fast as a swinging foot.
        assert!(largest_step(&seated[SITS.start - 1..600]) < 0.8 * largest_step(&plain[..120]));
        assert!(
            seated[SITS.start + 20..560].iter().all(|now| !now.events.concat().contains("foot"))
        );
        for frame in 620..780 {
            assert!(worst(&seated[frame].bones, &plain[frame].bones) < 1e-5, "frame {frame}");
            assert_eq!(seated[frame].events, plain[frame].events);
        }
    }
}

#[test]
fn sitting_down_in_mid_stride_with_planted_feet_makes_no_jump_either() {
    for profile in profiles() {
        let [walking, seated] = [0..0, 100..400].map(|sits| {
            let graph = sitter(profile.as_ref());
            day(
                |program| _ = program.graph(&graph).plant_feet(Feet::default().shuffle()),
                Simd::best(),
                sits,
            )
        });
        let [walking, seated] = [&walking, &seated].map(|day| largest_step(day));
        assert!(seated < 1.5 * walking, "{seated} m in a frame, and {walking} m when walking");
    }
}

#[test]
fn a_program_has_one_locomotion_which_any_states_of_one_machine_may_share() {
    let other = Locomotion::new([person().clip("walk").unwrap()]).unwrap();
    let two = |second: &Locomotion| {
        let machine = Machine::new("main").state("a", Motion::locomotion(&gaits()));
        Graph::machine(machine.state("b", Motion::locomotion(second)))
    };
    let build = |add: &dyn Fn(&mut ProgramBuilder)| {
        let mut program = Program::builder(&person().skeleton());
        add(&mut program);
        program.build().map(drop).map_err(|fault| fault.to_string())
    };
    assert_eq!(build(&|program| _ = program.graph(&two(&gaits()))), Ok(()));
    assert!(build(&|program| _ = program.graph(&two(&other))).unwrap_err().contains("different"));
    let twice = build(&|program| {
        _ = program.locomotion(&gaits()).graph(&sitter(None)).transition(0.5, None)
    });
    assert!(twice.unwrap_err().contains("locomotion already"));
}
