//! Many characters, and the rest of a crowd's features, with a motion search.

use super::{
    FRAME, archive, archive_of, circling, crowd_of, enter, follow, lead, people, plain, take,
    wandering,
};
use crate::support::{level_distance, position};
use std::ops::Range;
use throng::{
    Character, Crowd, CrowdBuilder, Feet, Graph, Layout, Machine, Mask, Motion, MotionSearch,
    Placement, Program, Simd, Transition,
};

fn planted(count: usize) -> CrowdBuilder {
    let database = people();
    let crowd = crowd_of(&database, &MotionSearch::new(&database), true, count);
    crowd.bodies(archive().bodies()).detail(
        &Mask::subtree(&database.skeleton(), "hips", 0).unwrap().without("head", 0).unwrap(),
    )
}

/// Spawns people of some numbers, which pick all about them.
fn fill(crowd: &mut Crowd, numbers: impl Iterator<Item = usize>) -> Vec<(usize, Character)> {
    let mut people = Vec::from_iter(numbers.map(|number| {
        let person = enter(crowd, wandering(number), number as u64);
        crowd.set_body(person, number % 9).unwrap();
        crowd.set_detail(person, number % 2).unwrap();
        (number, person)
    }));
    people.sort_by_key(|&(number, _)| number);
    people
}

/// The bits of each person's bones after some frames.
fn run(crowd: &mut Crowd, people: &[(usize, Character)], frames: Range<usize>) -> Vec<Vec<u32>> {
    let mut out = crowd.new_buffer(0).unwrap();
    for frame in frames {
        people.iter().for_each(|&(number, person)| {
            lead(crowd, person, wandering(number), frame, number % 3 > 0)
        });
        crowd.update(FRAME, &mut out).unwrap();
    }
    let bits = |&(_, person): &(usize, Character)| {
        out.row(crowd.row(person).unwrap()).iter().map(|own| own.to_bits()).collect()
    };
    people.iter().map(bits).collect()
}

#[test]
fn the_bits_depend_on_no_thread_count_order_or_neighbour() {
    const COUNT: usize = 300;
    let mut by_level = Vec::new();
    for simd in Simd::supported() {
        let bits = |threads: usize, numbers: Vec<usize>| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut crowd = planted(numbers.len()).simd(simd).threads(threads).build().unwrap();
            let people = fill(&mut crowd, numbers.into_iter());
            pool.install(|| run(&mut crowd, &people, 0..90))
        };
        let first = bits(1, (0..COUNT).collect());
        assert!(first == bits(3, (0..COUNT).map(|index| index * 7 % COUNT).collect()), "{simd:?}");
        assert!(first[17] == bits(1, vec![17])[0], "{simd:?}");
        by_level.extend((simd != Simd::Portable).then_some(first));
    }
    assert!(by_level.windows(2).all(|pair| pair[0] == pair[1]));
}

#[test]
fn a_restored_crowd_goes_on_with_the_same_bits() {
    let (mut crowd, mut bytes) = (planted(40).build().unwrap(), Vec::new());
    let people = fill(&mut crowd, 0..40);
    crowd.set_tags(people[3].1, super::people().tags(&["aside"], &[]).unwrap()).unwrap();
    run(&mut crowd, &people, 0..50);
    assert!(crowd.current_takes().unwrap().any(|take| take.since_jump() < 0.3));
    crowd.save(&mut bytes);
    let later = run(&mut crowd, &people, 50..150);
    let mut other = planted(40).build().unwrap();
    other.restore(&bytes).unwrap();
    assert!(run(&mut other, &people, 50..150) == later);
}

#[test]
fn a_crowd_that_is_moved_onto_other_entries_searches_afresh() {
    let of = |names: &[&str]| {
        let archive = archive_of(names.iter().map(|name| take(name)).collect(), |_| {});
        plain(&archive.database("people", &[]).unwrap(), 1)
    };
    let path = circling(1.3, 0.0);
    let mut next = Some(of(&["take_stand", "take_corner"]));
    follow(
        of(&["take_stand", "take_stroll", "take_walk"]),
        path,
        (120, true),
        |crowd, person, _, frame| {
            let take = crowd.current_take(person).unwrap();
            assert_eq!(take.clip().name() == "take_corner", frame > 60);
            assert!(level_distance(take.root().position, path(frame as f32 * FRAME)) < 0.08);
            next.take_if(|_| frame == 60)
                .into_iter()
                .for_each(|builder| crowd.rebind(builder).unwrap());
        },
    );
}

#[test]
fn those_who_spawn_together_start_apart_and_search_in_different_frames() {
    const COUNT: usize = 1200;
    for is_seeded in [true, false] {
        let mut crowd = plain(&people(), COUNT).build().unwrap();
        let mut out = crowd.new_buffer(0).unwrap();
        for index in 0..COUNT {
            let place = [index as f32, 0.0, 0.0];
            match is_seeded {
                true => drop(enter(&mut crowd, |_| place, index as u64)),
                false => {
                    let person = crowd.spawn().unwrap();
                    crowd.teleport(person, Placement::new(place, 0.0)).unwrap();
                }
            }
        }
        crowd.update(FRAME, &mut out).unwrap();
        let mut times =
            Vec::from_iter(crowd.current_takes().unwrap().map(|take| take.time().to_bits()));
        times.sort_unstable();
        times.dedup();
        assert!(times.len() > 30, "they stand in {} poses", times.len());

        // All now want to walk, so each jumps at its first turn.
        crowd.set_intent_all(&[throng::Intent::velocity([0.0, 0.0, 1.3]); COUNT]).unwrap();
        for _ in 0..12 {
            crowd.update(FRAME, &mut out).unwrap();
            let jumps =
                crowd.current_takes().unwrap().filter(|take| take.since_jump() == 0.0).count();
            assert!(
                (65..135).contains(&jumps),
                "{jumps} of {COUNT} jumped in one of twelve frames"
            );
        }
    }
}

#[test]
fn being_culled_changes_nothing_and_one_who_lags_is_in_step_again_when_seen() {
    let path = circling(1.2, 0.3);
    let last_take = |builder: CrowdBuilder, is_culled: bool| {
        let mut last = None;
        follow(builder, path, (300, true), |crowd, person, _, frame| {
            crowd.set_culled(person, is_culled && frame < 200).unwrap();
            let take = crowd.current_take(person).unwrap();
            last = Some((take.clip().clone(), take.time(), take.root().position));
        });
        last.unwrap()
    };
    assert_eq!(last_take(planted(1), true), last_take(planted(1), false));
    for interval in [0, 8] {
        let (_, _, root) = last_take(planted(1).advance_interval(interval), true);
        assert!(level_distance(root, path(299.0 * FRAME)) < 0.06, "interval {interval}");
    }
}

#[test]
fn as_a_state_of_a_machine_it_gives_way_to_sitting_and_walks_off_again() {
    let (skeleton, search) = (archive().skeleton(), MotionSearch::new(&people()));
    let machine = Machine::new("main")
        .state("walk", Motion::search(&search))
        .state("sit", Motion::clip(&archive().clip("sit").unwrap()))
        .transition(Transition::new("walk", "sit", 0.5).above("sit", 0.5))
        .transition(Transition::new("sit", "walk", 0.5).below("sit", 0.5));
    let mut program = Program::builder(&skeleton);
    program.graph(&Graph::machine(machine)).plant_feet(Feet::default());
    let program = program.build().unwrap();
    let [hips, foot] = ["hips", "leftFoot"].map(|role| skeleton.bone(role).unwrap());
    // It walks for two seconds, and again from the sixth.
    let path = |time: f32| [0.0, 0.0, 1.1 * (time.min(2.0) + (time - 6.0).max(0.0))];
    for simd in Simd::supported() {
        let builder =
            Crowd::builder(&program, 1).simd(simd).output(Layout::bones().in_world_space());
        let (mut before, mut lifted) = (None, 0.0f32);
        follow(builder, path, (540, true), |crowd, person, out, frame| {
            let sits = f32::from((180..300).contains(&frame));
            crowd.set_parameter(person, program.parameter("sit").unwrap(), sits).unwrap();
            let now = position(out, hips);
            assert!(
                before
                    .replace(now)
                    .is_none_or(|before| crate::support::distance(before, now) < 0.04)
            );
            match frame {
                220..300 => assert!(now[1] < 0.65, "{simd:?}: the hips are {} m high", now[1]),
                0..180 | 340.. => {
                    assert!(now[1] > 0.85 && level_distance(now, path(frame as f32 * FRAME)) < 0.2)
                }
                _ => {}
            }
            lifted = if frame > 400 { lifted.max(position(out, foot)[1]) } else { 0.0 };
        });
        assert!(lifted > 0.15, "{simd:?}: it glides");
    }
}

#[test]
fn a_character_with_planted_feet_takes_at_most_384_bytes() {
    assert!(planted(1000).build().unwrap().state_bytes_per_character() <= 384);
}
