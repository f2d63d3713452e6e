//! Characters who lag, against twins in a crowd that takes every step.

use crate::stage::{self, Solo, archive, assert_near, clip};
use crate::support::{events, worst};
use throng::{
    AlignedBuffer, Body, Buffer, Character, ClipSet, Crowd, Graph, Machine, Mask, Motion, OneShot,
    Placement, Play, Program, RootMotion, Simd, Slot, Transition,
};

/// No multiple of it is near an event or the end of a clip, where rounding would pick the frame.
const FRAME: f32 = 0.017_31;
const COUNT: usize = 21;

/// A crowd, and all that it has reported for each character.
struct Watched {
    crowd: Crowd,
    people: Vec<Character>,
    outputs: [AlignedBuffer; 2],
    events: Vec<Vec<String>>,
    /// The x, z and yaw that the reported root motion adds up to.
    travel: Vec<[f64; 3]>,
}

impl Watched {
    fn step(&mut self, seconds: f32) {
        let buffers = self.outputs.each_mut().map(|output| Buffer::new(output));
        self.crowd.frame(seconds, buffers).unwrap().run();
        assert_eq!(self.crowd.dropped_events(), 0);
        for (number, &person) in self.people.iter().enumerate() {
            let row = self.crowd.row(person).unwrap();
            self.events[number].extend(events(&self.crowd, row));
            let [step_x, step_z, turn, _] = self.crowd.root_motion()[row].map(f64::from);
            let [x, z, yaw] = self.travel[number];
            let (sin, cos) = yaw.sin_cos();
            self.travel[number] =
                [x + step_x * cos + step_z * sin, z + step_z * cos - step_x * sin, yaw + turn];
        }
    }
}

/// Two crowds of culled characters, of which the second lags.
struct Twins {
    pair: [Watched; 2],
    what: String,
}

impl Twins {
    /// For several intervals, for both uses of root motion, and at every level.
    fn each(program: &Program) -> impl Iterator<Item = Self> {
        let cases = [(0, RootMotion::Report), (0, RootMotion::Apply), (8, RootMotion::Report)];
        let cases = cases.into_iter().chain([(5, RootMotion::Apply)]);
        let levels = Vec::from_iter(Simd::supported()).into_iter().cycle();
        cases.zip(levels).map(|((interval, root_motion), simd)| {
            let long = Body::stretched("long", program.skeleton(), &[1.5; 2]).unwrap();
            let plain = stage::builder(program, 400, simd).root_motion(root_motion).bodies([long]);
            let pair = [plain.clone(), plain.advance_interval(interval)].map(|builder| {
                let mut crowd = builder.build().unwrap();
                let people = Vec::from_iter((0..COUNT).map(|_| crowd.spawn().unwrap()));
                crowd.set_culled_all(&[true; COUNT]).unwrap();
                let outputs = [0, 1].map(|output| crowd.new_buffer(output).unwrap());
                let (events, travel) = (vec![Vec::new(); COUNT], vec![[0.0; 3]; COUNT]);
                Watched { crowd, people, outputs, events, travel }
            });
            Self { pair, what: format!("interval {interval}, {root_motion:?}, {simd:?}") }
        })
    }

    fn each_person(&mut self, call: impl Fn(&mut Crowd, Character, usize) -> throng::Result<()>) {
        for Watched { crowd, people, .. } in &mut self.pair {
            (0..COUNT).for_each(|number| call(crowd, people[number], number).unwrap());
        }
    }

    fn each_crowd(&mut self, call: impl Fn(&mut Crowd) -> throng::Result<()>) {
        self.pair.iter_mut().for_each(|own| call(&mut own.crowd).unwrap());
    }

    fn steps(&mut self, count: usize) {
        self.pair.iter_mut().for_each(|own| (0..count).for_each(|_| own.step(FRAME)));
    }

    /// Shows everyone for one frame, after which nothing may tell the twins apart.
    #[track_caller]
    fn assert_agree(&mut self) {
        self.each_person(|crowd, person, _| crowd.set_culled(person, false));
        self.steps(1);
        self.each_person(|crowd, person, _| crowd.set_culled(person, true));
        for number in 0..COUNT {
            let what = format!("{}, character {number}", self.what);
            let [plain, lagging] = self.pair.each_ref().map(|own| {
                let (person, mut events) = (own.people[number], own.events[number].clone());
                // One long step lists its events blend by blend.
                events.sort();
                let row = own.crowd.row(person).unwrap();
                let Placement { position, rotation } = own.crowd.placement(person).unwrap();
                let travel = own.travel[number].map(|part| part as f32);
                let shown = [own.outputs[0].row(row), own.outputs[1].row(row)].concat();
                let state = own.crowd.state(person, "main").ok();
                (events, state, shown, [&position[..], &rotation, &travel].concat())
            });
            assert_eq!((&lagging.0, lagging.1), (&plain.0, plain.1), "{what}");
            assert!(worst(&plain.2, &lagging.2) < 1e-3, "{what}: {plain:?}, {lagging:?}");
            assert!(worst(&plain.3, &lagging.3) < 2e-3, "{what}: {:?}, {:?}", plain.3, lagging.3);
        }
    }
}

fn slots<const N: usize>() -> (Program, [Slot; N]) {
    let (mut program, set) =
        (Program::builder(&archive().skeleton()), ClipSet::new(archive().clips()).unwrap());
    let slots = [(); N].map(|()| program.slot(&set));
    program.blend_slots(&slots);
    (program.build().unwrap(), slots)
}

/// Each character plays one of the clips, from its own time, forwards or backwards.
fn play_all(twins: &mut Twins, slot: Slot) {
    twins.each_person(|crowd, person, number| {
        let clip = archive().clips().nth(number % 8).unwrap();
        let play = if clip.is_loop() { Play::looping(&clip) } else { Play::once(&clip) };
        crowd.play(
            person,
            slot,
            play.time(0.031 * number as f32).speed([1.0, -0.7, 1.9][number % 3]),
        )
    });
}

#[test]
fn time_events_and_root_motion_of_a_slot_are_caught_up() {
    let (program, [slot]) = slots();
    for mut twins in Twins::each(&program) {
        play_all(&mut twins, slot);
        for frames in [0, 3, 37, 190] {
            twins.steps(frames);
            twins.assert_agree();
        }
        let [plain, lagging] = &twins.pair;
        assert!(plain.events.iter().flatten().count() > 50);
        assert_eq!(plain.events, lagging.events, "one clip's events keep their order");
    }
}

#[test]
fn a_lagging_character_stands_still_between_its_turns() {
    let (program, [slot]) = slots();
    for (interval, steps) in [(0, 0), (1, 40), (8, 5), (20, 2)] {
        let mut solo = Solo::of(stage::builder(&program, 1, Simd::best()).advance_interval(3));
        solo.crowd.play(solo.who, slot, Play::looping(&clip("walk"))).unwrap();
        solo.crowd.set_culled(solo.who, true).unwrap();
        solo.crowd.set_advance_interval(solo.who, interval).unwrap();
        solo.steps(20, FRAME);
        let moves = |_: &usize| {
            let before = solo.place();
            solo.step(FRAME);
            solo.place() != before
        };
        assert_eq!((0..40).filter(moves).count(), steps, "interval {interval}");
        solo.crowd.set_culled(solo.who, false).unwrap();
        solo.step(FRAME);
        assert_near(solo.place(), [0.0, 1.4 * 61.0 * FRAME, 0.0], 1e-3);
    }
}

#[test]
fn one_who_is_posed_now_and_then_is_up_to_date_whenever_it_is() {
    let (program, [slot]) = slots();
    for mut twins in Twins::each(&program) {
        play_all(&mut twins, slot);
        twins.each_crowd(|crowd| crowd.set_culled_all(&[false; COUNT]));
        twins.each_crowd(|crowd| crowd.set_interval_all(&[7; COUNT]));
        for _ in 0..50 {
            twins.steps(1);
            let [plain, lagging] = &twins.pair;
            assert!(plain.crowd.written_rows().eq(lagging.crowd.written_rows()));
            assert!(worst(&plain.outputs[0], &lagging.outputs[0]) < 1e-4, "{}", twins.what);
        }
    }
}

#[test]
fn a_setter_never_reaches_back_into_the_time_that_is_owed() {
    let (program, [first, second]) = slots();
    let (run, there) = (clip("run"), Placement::new([1.0, 0.0, 2.0], 1.0));
    type Setter<'a> = &'a dyn Fn(&mut Crowd, Character) -> throng::Result<()>;
    let setters: [(&str, Setter); 9] = [
        ("set_speed", &|crowd, person| crowd.set_speed(person, first, 0.6)),
        ("seek", &|crowd, person| crowd.seek(person, first, 0.33)),
        ("place", &|crowd, person| crowd.place(person, there)),
        ("set_size", &|crowd, person| crowd.set_size(person, 1.3)),
        ("teleport", &|crowd, person| crowd.teleport(person, there)),
        ("set_body", &|crowd, person| crowd.set_body(person, 1)),
        ("set_advance_interval", &|crowd, person| {
            crowd.set_advance_interval(person, 11).or(Ok(()))
        }),
        ("set_weight", &|crowd, person| crowd.set_weight(person, first, 0.0)),
        ("play", &|crowd, person| crowd.play(person, second, Play::looping(&run))),
    ];
    for mut twins in Twins::each(&program) {
        play_all(&mut twins, first);
        for (name, setter) in setters {
            twins.what += &format!(", {name}");
            twins.steps(29);
            twins.each_person(|crowd, person, _| setter(crowd, person));
            twins.steps(23);
            twins.assert_agree();
        }
    }
}

#[test]
fn nor_does_a_setter_for_the_whole_crowd() {
    let (program, [slot]) = slots();
    let weights: [f32; COUNT] = std::array::from_fn(|number| (number % 2) as f32);
    for mut twins in Twins::each(&program) {
        play_all(&mut twins, slot);
        twins.steps(29);
        twins.each_crowd(|crowd| crowd.place_all(&[Placement::new([3.0, 0.0, 1.0], 2.0); COUNT]));
        twins.steps(31);
        twins.each_crowd(|crowd| crowd.set_weight_all(slot, &weights));
        twins.steps(31);
        twins.assert_agree();
    }
}

#[test]
fn several_setters_between_two_frames_lose_and_repeat_nothing() {
    let (program, [slot]) = slots();
    for mut twins in Twins::each(&program) {
        play_all(&mut twins, slot);
        twins.steps(100);
        for speed in [0.5, 2.0, 1.1] {
            twins.each_person(|crowd, person, _| crowd.set_speed(person, slot, speed));
        }
        twins.assert_agree();
    }
}

#[test]
fn what_is_owed_and_what_is_held_move_to_another_row() {
    let (program, [slot]) = slots();
    for mut twins in Twins::each(&program) {
        play_all(&mut twins, slot);
        twins.steps(70);
        // Every other one catches up first, and so holds events and root motion.
        twins.each_person(|crowd, person, number| match number % 2 {
            0 => crowd.set_speed(person, slot, 1.2),
            _ => Ok(()),
        });
        twins.each_person(|crowd, person, number| crowd.move_to_row(person, 399 - 17 * number));
        twins.steps(30);
        twins.assert_agree();
    }
}

#[test]
fn a_newcomer_inherits_nothing_from_the_row_of_one_who_lagged() {
    let (program, [slot]) = slots();
    let mut solo = Solo::of(stage::builder(&program, 1, Simd::best()).advance_interval(0));
    solo.crowd.play(solo.who, slot, Play::looping(&clip("walk"))).unwrap();
    solo.crowd.set_culled(solo.who, true).unwrap();
    solo.steps(100, FRAME);
    solo.crowd.set_speed(solo.who, slot, 2.0).unwrap();
    solo.crowd.remove(solo.who).unwrap();
    solo.who = solo.crowd.spawn().unwrap();
    assert!(solo.step(FRAME).is_empty());
    assert_eq!(solo.crowd.root_motion(), [[0.0; 4]]);
}

fn machine() -> Graph {
    let states = ["idle", "jump", "arc", "twice", "sit"].into_iter();
    let machine = states
        .fold(Machine::new("main"), |machine, name| machine.state(name, Motion::clip(&clip(name))))
        .state("move", Motion::gaits("speed", [&clip("walk"), &clip("run")]))
        .transition(Transition::from_any("jump", 0.1).trigger("jump"))
        .transition(Transition::new("jump", "arc", 0.2).exit_at(0.8))
        .transition(Transition::new("arc", "sit", 0.0).exit_at(1.0))
        .transition(Transition::new("sit", "twice", 0.0))
        .transition(Transition::new("twice", "idle", 0.3).exit_at(0.6).above("speed", 1.0))
        .transition(Transition::new("idle", "move", 0.25).above("speed", 0.2))
        .transition(Transition::new("move", "idle", 0.25).below("speed", 0.1));
    Graph::machine(machine)
}

#[test]
fn triggers_and_exit_transitions_are_taken_in_the_same_frames() {
    let program = stage::program(&machine()).unwrap();
    let [speed, jump] = ["speed", "jump"].map(|name| program.parameter(name).unwrap());
    let speeds: [f32; COUNT] = std::array::from_fn(|number| 0.8 * (number % 5) as f32);
    for mut twins in Twins::each(&program) {
        twins.steps(20);
        twins.each_crowd(|crowd| crowd.set_parameter_all(speed, &speeds));
        for frame in 0..400 {
            twins.each_person(|crowd, person, number| match frame == 30 + 7 * number {
                true => crowd.set_parameter(person, jump, 1.0),
                false => Ok(()),
            });
            twins.steps(1);
            let [plain, lagging] = twins.pair.each_ref().map(|own| {
                Vec::from_iter(own.crowd.states(program.machine("main").unwrap()).unwrap())
            });
            assert_eq!(plain, lagging, "{}, frame {frame}", twins.what);
        }
        twins.assert_agree();
        twins.steps(33);
        twins.each_person(|crowd, person, _| crowd.set_parameter(person, speed, 2.5));
        twins.steps(200);
        twins.each_person(|crowd, person, _| crowd.set_phase(person, 0.31));
        twins.steps(41);
        twins.each_person(|crowd, person, _| crowd.set_state(person, "main", "jump"));
        twins.steps(170);
        twins.assert_agree();
    }
}

#[test]
fn a_loop_that_wrapped_long_ago_is_not_left_before_its_exit() {
    let machine = Machine::new("main")
        .state("sit", Motion::clip(&clip("sit")))
        .state("idle", Motion::clip(&clip("idle")))
        .transition(Transition::new("sit", "idle", 0.0).exit_at(0.9).above("go", 0.5));
    let program = stage::program(&Graph::machine(machine)).unwrap();
    let go = program.parameter("go").unwrap();
    for mut twins in Twins::each(&program) {
        // That is a loop and a tenth.
        twins.steps(64);
        twins.each_person(|crowd, person, _| crowd.set_parameter(person, go, 1.0));
        twins.assert_agree();
    }
}

#[test]
fn one_shots_end_in_the_same_frame_and_overlays_fire_the_same_events() {
    let (skeleton, set) = (archive().skeleton(), ClipSet::new(archive().clips()).unwrap());
    let (mut program, tip) =
        (Program::builder(&skeleton), Mask::subtree(&skeleton, "tip", 0).unwrap());
    let [walk, arc] = ["walk", "arc"].map(|name| Graph::play(Motion::clip(&clip(name))));
    let shots = program.graph(&walk.overlay(arc, "top", &tip)).one_shots(&set, &[], "done");
    let (program, jump) = (program.build().unwrap(), clip("jump"));
    let top = program.parameter("top").unwrap();
    for mut twins in Twins::each(&program) {
        twins.steps(43);
        twins.each_person(|crowd, person, number| {
            crowd.set_parameter(person, top, (number % 2) as f32)
        });
        twins.steps(43);
        twins.each_person(|crowd, person, number| {
            crowd.play_one_shot(
                person,
                shots,
                OneShot::new(&jump).speed(0.6 + 0.05 * number as f32),
            )
        });
        for frame in 0..130 {
            twins.steps(1);
            let [plain, lagging] = twins.pair.each_ref().map(|own| {
                Vec::from_iter(own.events.iter().map(|own| own.contains(&"done".to_owned())))
            });
            assert_eq!(plain, lagging, "{}, frame {frame}", twins.what);
        }
        twins.assert_agree();
    }
}

#[test]
fn a_blend_of_a_straight_clip_and_a_turning_one_covers_the_same_ground() {
    let motion = Motion::blend_1d("turn", [(&clip("walk"), 0.0), (&clip("arc"), 1.0)]);
    let program = stage::program(&Graph::play(motion).parameter("turn", 0.4)).unwrap();
    for mut twins in Twins::each(&program) {
        twins.steps(300);
        twins.assert_agree();
    }
}

#[test]
fn events_that_do_not_fit_a_long_step_are_counted() {
    let (program, [slot]) = slots();
    for catches_up_between_frames in [false, true] {
        let builder = stage::builder(&program, 1, Simd::best()).events_per_character(3);
        let mut solo = Solo::of(builder.advance_interval(0));
        solo.crowd.play(solo.who, slot, Play::looping(&clip("arc"))).unwrap();
        solo.crowd.set_culled(solo.who, true).unwrap();
        solo.steps(10, 0.01);
        // From 0.1 s to 5.2 s it passes five middles and five starts.
        assert!(solo.steps(5, 1.0).is_empty());
        if catches_up_between_frames {
            solo.crowd.set_size(solo.who, 2.0).unwrap();
        }
        solo.crowd.set_culled(solo.who, false).unwrap();
        assert_eq!(solo.step(0.1), ["middle", "start", "middle"]);
        assert_eq!(solo.crowd.dropped_events(), 7);
    }
}

#[test]
fn a_crowd_that_was_not_built_to_lag_refuses_an_interval() {
    let mut solo = Solo::new(&slots::<1>().0, Simd::best());
    let refusal = solo.crowd.set_advance_interval(solo.who, 4).unwrap_err();
    assert!(refusal.to_string().contains("advance_interval"));
    assert!(solo.crowd.set_advance_interval_all(&[4]).is_err());
    assert_eq!(solo.crowd.advance_interval(solo.who).unwrap(), 1);
}
