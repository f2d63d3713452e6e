use super::{Advance, Counter, Finish, Host, StateLayout, fields};
use throng_kernels::{Block, Level, Quad, Scratch, Tape};

fields! {
    struct Flight / FlightInLanes {
        velocity: [f32; 3],
        height: f32,
        age: f32,
    }
}

fn run(tape: &Tape, state: &mut [Quad]) {
    let mut block = Block { stride: state.len(), state, ..Block::default() };
    tape.run(Level::PORTABLE, &[0], &mut block, &mut Scratch::default());
}

#[test]
fn a_tape_and_the_host_see_the_same_fields_and_a_save_spares_its_neighbours() {
    let mut layout = StateLayout::new();
    let start = Flight { velocity: [1.0, 2.0, 3.0], height: 10.0, age: 0.0 };
    let (flight, wind) = layout.advance_beside_host(start, [0.0, 7.0]);
    let step = layout.host(0.5);
    let tape = Tape::record(|| {
        let FlightInLanes { velocity, height, age } = flight.load();
        let rise = velocity.slice::<1>(1) + wind.load().slice::<1>(0);
        let height = rise.mul_add(step.load(), height);
        flight.save(FlightInLanes { velocity, height, age: age + step.load() });
    });
    layout.check_saves(Advance, &tape);

    let mut state = layout.initial.clone();
    wind.write(Host, &mut state)[0] = 4.0;
    run(&tape, &mut state);
    assert_eq!(*flight.read(&state), Flight { height: 13.0, age: 0.5, ..start });
    assert_eq!((*wind.read(&state), *step.read(&state)), ([4.0, 7.0], 0.5));
}

#[test]
#[should_panic(expected = "Finish saves quad 3, whose writer is Advance")]
fn a_tape_may_not_save_a_field_of_another_writer() {
    let mut layout = StateLayout::new();
    let clock = layout.advance(0.0);
    layout.check_saves(Finish, &Tape::record(|| clock.save(clock.load() + 1.0)));
}

#[test]
fn a_counter_goes_on_changing_where_floats_run_out_of_whole_numbers() {
    let mut counter = Counter { count: 16_777_214.0 };
    let counts = [(); 3].map(|()| {
        counter.increase();
        counter.count
    });
    assert_eq!(counts, [16_777_215.0, 0.0, 1.0]);
}
