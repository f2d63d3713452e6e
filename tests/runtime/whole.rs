//! Calls for the whole crowd, against the same calls for each character.

use crate::support::*;
use throng::{Crowd, Error, Goal, GoalSlot, Parameter, Placement, Slot};

const ROWS: usize = 152;

/// A host's own type.
#[derive(Clone, Copy)]
struct Agent {
    at: [f32; 3],
    yaw: f32,
}

impl From<Agent> for Placement {
    fn from(agent: Agent) -> Self {
        Self::new(agent.at, agent.yaw)
    }
}

impl From<Agent> for Goal {
    fn from(agent: Agent) -> Self {
        Self::at([agent.at[1], 1.0, agent.at[0]]).weight(agent.yaw.abs())
    }
}

fn is_free(row: usize) -> bool {
    row % 7 == 2
}

/// A crowd whose characters lag, with free rows and room to spare.
fn gapped(everything: &Everything) -> Scene {
    let builder = everything.builder(ROWS + 9).advance_interval(3);
    let mut scene = everything.scene(builder, &Vec::from_iter(0..ROWS + 9));
    for row in (0..ROWS + 9).filter(|&row| is_free(row) || row >= ROWS) {
        scene.crowd.remove(scene.people[row]).unwrap();
    }
    scene
}

#[test]
fn setting_the_whole_crowd_equals_setting_each_and_ignores_free_rows() {
    let (everything, dice) = (Everything::new(), &mut Dice::new(1));
    let Everything { slots, parameters, targets, .. } = &everything;
    let [mut whole, mut single] = [(); 2].map(|()| gapped(&everything));
    for _ in 0..6 {
        let mut agents = dice.list(ROWS, |dice| Agent {
            at: narrow(dice.vector(1.0)),
            yaw: dice.between(-3.0, 3.0),
        });
        let [mut values, weights] = [(); 2].map(|()| dice.list(ROWS, Dice::share));
        let [mut levels, intervals, lags] =
            [2, 4, 9].map(|limit| dice.list(ROWS, |dice| dice.below(limit) as u8));
        let culled = dice.list(ROWS, |dice| dice.below(3) == 0);
        for row in (0..ROWS).filter(|&row| is_free(row)) {
            (agents[row].at, values[row], levels[row]) = ([f32::NAN; 3], f32::NAN, 255);
        }
        let crowd = &mut whole.crowd;
        crowd.place_all(&agents).unwrap();
        crowd.set_goal_all(targets[0], &agents).unwrap();
        crowd.set_parameter_all(parameters[1], &values).unwrap();
        crowd.set_weight_all(slots[4], &weights).unwrap();
        crowd.set_detail_all(&levels).unwrap();
        crowd.set_interval_all(&intervals).unwrap();
        crowd.set_advance_interval_all(&lags).unwrap();
        crowd.set_culled_all(&culled).unwrap();
        for row in (0..ROWS).filter(|&row| !is_free(row)) {
            let (crowd, person) = (&mut single.crowd, single.people[row]);
            crowd.place(person, agents[row].into()).unwrap();
            crowd.set_goal(person, targets[0], agents[row].into()).unwrap();
            crowd.set_parameter(person, parameters[1], values[row]).unwrap();
            crowd.set_weight(person, slots[4], weights[row]).unwrap();
            crowd.set_detail(person, levels[row].into()).unwrap();
            crowd.set_interval(person, intervals[row]).unwrap();
            crowd.set_advance_interval(person, lags[row]).unwrap();
            crowd.set_culled(person, culled[row]).unwrap();
        }
        for _ in 0..13 {
            [&mut whole, &mut single].into_iter().for_each(|scene| Everything::run(scene, 1));
            assert!(whole.out[..] == single.out[..]);
            assert!(whole.crowd.written_rows().eq(single.crowd.written_rows()));
            assert_eq!(whole.crowd.events(), single.crowd.events());
            assert_eq!(whole.crowd.root_motion(), single.crowd.root_motion());
        }
    }
    let newcomer = whole.crowd.spawn().unwrap();
    let crowd = &whole.crowd;
    assert_eq!((crowd.detail(newcomer).unwrap(), crowd.is_culled(newcomer).unwrap()), (0, false));
    assert_eq!(crowd.placement(newcomer).unwrap(), Placement::ORIGIN);
    assert_eq!(crowd.advance_interval(newcomer).unwrap(), 3);
}

#[test]
fn a_wrong_count_handle_or_level_is_refused_and_changes_nothing() {
    let everything = Everything::new();
    let Everything { slots, parameters, targets, .. } = &everything;
    let mut scene = gapped(&everything);
    scene.crowd.set_culled_all(&[true; ROWS]).unwrap();
    Everything::run(&mut scene, 11);
    let saved = |crowd: &Crowd| {
        let mut bytes = Vec::new();
        crowd.save(&mut bytes);
        bytes
    };
    let (before, crowd) = (saved(&scene.crowd), &mut scene.crowd);
    for count in [0, crowd.len(), ROWS - 1, ROWS + 1, crowd.capacity()] {
        let outcomes = [
            crowd.place_all(&vec![Placement::ORIGIN; count]),
            crowd.set_goal_all(targets[0], &vec![Goal::NONE; count]),
            crowd.set_parameter_all(parameters[0], &vec![0.3; count]),
            crowd.set_weight_all(slots[0], &vec![0.3; count]),
            crowd.set_detail_all(&vec![1; count]),
            crowd.set_interval_all(&vec![2; count]),
            crowd.set_advance_interval_all(&vec![2; count]),
            crowd.set_culled_all(&vec![false; count]),
        ];
        for outcome in outcomes {
            assert!(
                matches!(outcome, Err(Error::WrongSize { given, needed: ROWS, .. }) if given == count)
            );
        }
    }
    assert!(crowd.set_goal_all(GoalSlot::from_bits(9), &[Goal::NONE; ROWS]).is_err());
    assert!(crowd.set_parameter_all(Parameter::from_bits(9), &[0.3; ROWS]).is_err());
    assert!(crowd.set_weight_all(Slot::from_bits(9), &[0.3; ROWS]).is_err());
    assert!(crowd.set_detail_all(&[&[1; ROWS - 1][..], &[2]].concat()).is_err());
    assert!(crowd.headings().is_err());
    assert!(saved(crowd) == before);
}

#[test]
fn reading_the_whole_crowd_equals_reading_each() {
    let city = City::new();
    let (mut town, main) = (city.town(city.builder(90), 70), city.program.machine("main").unwrap());
    city.run(&mut town, 20);
    for number in [3, 40, 69] {
        town.crowd.remove(town.people[number]).unwrap();
    }
    let crowd = &town.crowd;
    let (placements, headings, states) =
        (crowd.placements(), crowd.headings().unwrap(), crowd.states(main).unwrap());
    assert_eq!([placements.len(), headings.len(), states.len()], [69; 3]);
    for (row, ((placement, heading), state)) in placements.zip(headings).zip(states).enumerate() {
        let Some(person) = crowd.character(row) else { continue };
        assert_eq!(
            (placement, heading),
            (crowd.placement(person).unwrap(), crowd.heading(person).unwrap())
        );
        assert_eq!(city.program.state_name(state).unwrap(), crowd.state(person, "main").unwrap());
    }
}
