//! Nested machines, and handles for machines and states.

use crate::stage::{self, Solo, archive, assert_near, clip};
use throng::{Error, Graph, Machine, MachineSlot, Motion, Program, Simd, State, Transition};

fn with_states(name: &str, states: &[(&str, &str)]) -> Machine {
    let add = |machine: Machine, &(state, own): &(&str, &str)| {
        machine.state(state, Motion::clip(&clip(own)))
    };
    states.iter().fold(Machine::new(name), add)
}

/// It stands, or moves: at a walk, or in a hurry, which is a run or a jump.
fn nested() -> Machine {
    let hurry = with_states("unused", &[("run", "run"), ("jump", "jump")])
        .transition(Transition::from_any("jump", 0.1).trigger("jump"));
    let moving = with_states("", &[("walk", "walk")])
        .nest("hurry", hurry)
        .transition(Transition::new("walk", "hurry", 0.2).above("speed", 2.0))
        .transition(Transition::new("hurry", "walk", 0.2).exit_at(0.9));
    with_states("main", &[("stand", "idle")])
        .nest("move", moving)
        .transition(Transition::new("stand", "move", 0.2).above("speed", 0.5))
        .transition(Transition::new("move", "stand", 0.2).below("speed", 0.1))
        .transition(Transition::from_any("move/hurry/run", 0.0).trigger("bolt"))
}

/// The same machine, written out.
fn flat() -> Machine {
    let [walk, run, jump] = ["move/walk", "move/hurry/run", "move/hurry/jump"];
    let machine =
        with_states("main", &[("stand", "idle"), (walk, "walk"), (run, "run"), (jump, "jump")])
            .transition(Transition::new("stand", walk, 0.2).above("speed", 0.5));
    let stop = |machine: Machine, from| {
        machine.transition(Transition::new(from, "stand", 0.2).below("speed", 0.1))
    };
    [walk, run, jump]
        .into_iter()
        .fold(machine, stop)
        .transition(Transition::from_any(run, 0.0).trigger("bolt"))
        .transition(Transition::new(walk, run, 0.2).above("speed", 2.0))
        .transition(Transition::new(jump, walk, 0.2).exit_at(0.9))
        .transition(Transition::new(run, jump, 0.1).trigger("jump"))
}

#[test]
fn a_nested_machine_plays_as_the_one_that_is_written_out() {
    let [nested, flat] = [nested(), flat()].map(Graph::machine);
    for (mut nested, mut flat) in Solo::each(&nested).zip(Solo::each(&flat)) {
        let mut visited = std::collections::BTreeSet::new();
        for frame in 0..3000_usize {
            let speed = [0.0, 1.0, 3.0, 1.0, 3.0, 3.0, 0.0][frame / 41 % 7];
            let [actual, expected] = [&mut nested, &mut flat].map(|solo| {
                solo.set("speed", speed);
                for (trigger, period) in [("jump", 97), ("bolt", 331)] {
                    if frame % period == period - 1 {
                        solo.set(trigger, 1.0);
                    }
                }
                (solo.step(0.02), solo.state().to_owned(), solo.bones(), solo.place())
            });
            assert_eq!(actual, expected, "frame {frame}");
            visited.insert(actual.1);
        }
        assert_eq!(visited.len(), 4);
    }
}

#[test]
fn a_transition_from_any_state_to_a_whole_machine_does_not_restart_it() {
    let inner = with_states("", &[("walk", "walk"), ("run", "run")])
        .transition(Transition::new("walk", "run", 0.0).restart());
    let outer = with_states("main", &[("stand", "idle")]).nest("move", inner);
    for mut solo in Solo::each(&Graph::machine(outer.transition(Transition::from_any("move", 0.0))))
    {
        solo.steps(5, 0.1);
        assert_eq!(solo.state(), "move/run");
        assert_near([solo.time("run")], [0.4], 1e-3);
    }
}

#[test]
fn handles_name_cut_to_and_test_states_and_whole_machines() {
    let mut program = Program::builder(&archive().skeleton());
    program.graph(&Graph::machine(with_states("other", &[("stand", "sit"), ("move", "arc")])));
    program.graph(&Graph::machine(nested()).parameter("speed", 0.3)).transition(1.0, None);
    let program = program.build().unwrap();
    let [main, other] = ["main", "other"].map(|name| program.machine(name).unwrap());
    let state = |name: &str| program.state(main, name).unwrap();
    assert_ne!(state("stand"), program.state(other, "stand").unwrap());

    let names = ["stand", "move", "move/walk", "move/hurry", "move/hurry/run", "move/hurry/jump"];
    let entered =
        ["stand", "move/walk", "move/walk", "move/hurry/run", "move/hurry/run", "move/hurry/jump"];
    let mut solo = Solo::new(&program, Simd::best());
    for (name, entered) in names.into_iter().zip(entered) {
        assert_eq!(program.state_name(State::from_bits(state(name).to_bits())).unwrap(), name);
        solo.crowd.cut_to(solo.who, state(name)).unwrap();
        solo.step(0.05);
        assert_eq!(solo.crowd.current_state(solo.who, main).unwrap(), state(entered));
        assert!(solo.crowd.states(main).unwrap().eq([state(entered)]));
        assert_eq!(
            (solo.state(), solo.crowd.state(solo.who, "other").unwrap()),
            (entered, "stand")
        );
        let played = entered.rsplit('/').next().unwrap().replace("stand", "idle");
        assert_near([solo.weight(&played), solo.time(&played)], [1.0, 0.05], 1e-3);
        for asked in names {
            assert_eq!(
                solo.crowd.is_in(solo.who, state(asked)).unwrap(),
                entered.starts_with(asked)
            );
        }
    }
}

#[test]
fn unknown_machines_states_and_handles_are_refused() {
    let program = stage::program(&Graph::machine(nested())).unwrap();
    let (main, mut solo) = (program.machine("main").unwrap(), Solo::new(&program, Simd::best()));
    for name in ["mian", "unused"] {
        assert!(matches!(program.machine(name), Err(Error::UnknownName { kind: "machine", .. })));
    }
    for name in ["walk", "move/", "move/run", ""] {
        assert!(matches!(program.state(main, name), Err(Error::UnknownName { kind: "state", .. })));
    }
    let (no_machine, no_state) = (MachineSlot::from_bits(1), State::from_bits(6));
    assert!(program.state(no_machine, "stand").is_err() && program.state_name(no_state).is_err());
    let Solo { crowd, who, .. } = &mut solo;
    assert!(crowd.current_state(*who, no_machine).is_err() && crowd.states(no_machine).is_err());
    assert!(crowd.is_in(*who, no_state).is_err() && crowd.cut_to(*who, no_state).is_err());
    crowd.remove(*who).unwrap();
    let stand = program.state(main, "stand").unwrap();
    assert!(matches!(crowd.cut_to(*who, stand), Err(Error::StaleCharacter)));
    assert!(matches!(crowd.is_in(*who, stand), Err(Error::StaleCharacter)));
}

#[test]
fn a_nest_that_is_empty_or_ambiguous_or_reaches_outside_is_refused() {
    let (outer, inner) =
        (with_states("main", &[("stand", "idle")]), with_states("", &[("walk", "walk")]));
    let cases = [
        ("empty", outer.clone().nest("move", Machine::new(""))),
        ("named as a state", outer.clone().nest("stand", inner.clone())),
        ("twice", outer.clone().nest("move", inner.clone()).nest("move", inner.clone())),
        ("outside", outer.nest("move", inner.transition(Transition::new("walk", "stand", 0.1)))),
    ];
    for (what, machine) in cases {
        assert!(stage::program(&Graph::machine(machine)).is_err(), "{what}");
    }
}
