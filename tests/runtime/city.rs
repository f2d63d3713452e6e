//! Walkers who lag, sit, gesture, look and fall give the same bits however they are run or stored.

use crate::support::*;
use std::collections::BTreeSet;
use std::sync::LazyLock;
use throng::{Error, Job, Simd, Stage};

static CITY: LazyLock<City> = LazyLock::new(City::new);

#[track_caller]
fn assert_same(actual: &[Vec<Report>], expected: &[Vec<Report>], what: &str) {
    assert_eq!(actual.len(), expected.len());
    for (frame, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let number = actual.iter().zip(expected).position(|(actual, expected)| actual != expected);
        assert_eq!(number, None, "{what}: this character differs in frame {frame}");
    }
}

/// Moves everyone to a random free row.
fn scatter(town: &mut Town, dice: &mut Dice) {
    for &person in &town.people {
        while town.crowd.move_to_row(person, dice.below(town.crowd.capacity())).is_err() {}
    }
}

#[test]
fn threads_rows_and_the_order_of_jobs_change_no_bit() {
    let dice = &mut Dice::new(1);
    for simd in Simd::supported() {
        let builder = CITY.builder(700).simd(simd).threads(3);
        let expected = CITY.film(&mut CITY.town(builder.clone().threads(1), 400), 30);
        let reports = || expected.iter().flatten();
        assert_eq!(BTreeSet::from_iter(reports().map(|own| &own.state)).len(), 4);
        for name in ["done", "added", "left_foot_down"] {
            assert!(reports().flat_map(|own| &own.events).any(|event| event == name), "{name}");
        }

        let mut town = CITY.town(builder, 400);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let frame = |frame: usize| {
            CITY.direct(&mut town);
            if frame.is_multiple_of(4) {
                scatter(&mut town, dice);
            }
            let mut open = town.open();
            for &stage in Stage::ALL.iter().filter(|_| frame % 2 == 1) {
                Vec::from_iter(open.jobs(stage)).into_iter().rev().for_each(Job::run);
            }
            pool.install(|| open.run());
            town.reports()
        };
        assert_same(&Vec::from_iter((0..30).map(frame)), &expected, simd.name());
    }
}

#[test]
fn the_size_of_the_crowd_changes_no_bit() {
    let expected = CITY.film(&mut CITY.town(CITY.builder(200), 200), 30);
    for count in [2, 3, 17, 64, 65] {
        let actual = CITY.film(&mut CITY.town(CITY.builder(count), count), 30);
        assert_same(&actual, &expected, &format!("{count} characters"));
    }
}

#[test]
fn the_avx_levels_agree_to_the_bit() {
    let film = |simd| CITY.film(&mut CITY.town(CITY.builder(150).simd(simd), 150), 30);
    let films = Vec::from_iter(Simd::supported().skip(1).map(film));
    films.iter().for_each(|film| assert_same(film, &films[0], "the wider level"));
}

#[test]
fn a_restored_city_repeats_its_frames_to_the_bit() {
    let (mut town, mut saved) = (CITY.town(CITY.builder(200), 150), Vec::new());
    for _ in 0..4 {
        CITY.run(&mut town, 7);
        // Requests are waiting now, and events that were caught up are held.
        CITY.direct(&mut town);
        town.crowd.save(&mut saved);
        let frame = town.frame;
        let films = [(); 2].map(|()| {
            town.step();
            let film = [vec![town.reports()], CITY.film(&mut town, 12)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>();
            town.crowd.restore(&saved).unwrap();
            town.frame = frame;
            film
        });
        assert_same(&films[1], &films[0], &format!("from frame {frame}"));
        town.step();
    }
}

#[test]
fn a_city_that_is_rebound_to_clips_in_another_order_goes_on_as_it_would_have() {
    let reordered = City::with_clips(|clips| clips.reverse());
    let [mut plain, mut rebound] = [(); 2].map(|()| CITY.town(CITY.builder(150), 150));
    for town in [&mut plain, &mut rebound] {
        CITY.run(town, 20);
        CITY.direct(town);
    }
    rebound.crowd.rebind(reordered.builder(300)).unwrap();
    let films = [(&*CITY, &mut plain), (&reordered, &mut rebound)].map(|(city, town)| {
        town.step();
        [vec![town.reports()], city.film(town, 20)].into_iter().flatten().collect::<Vec<_>>()
    });
    assert_same(&films[1], &films[0], "rebound");
}

#[test]
fn a_restored_pool_has_exactly_the_room_that_was_left() {
    let (mut town, mut saved) = (CITY.town(CITY.builder(100).host_poses(40), 100), Vec::new());
    CITY.run(&mut town, 20);
    town.crowd.save(&mut saved);
    let is_posed =
        |town: &Town, person| town.crowd.host_pose_weight(person, CITY.ragdoll).unwrap().is_some();
    let posed = town.people.iter().filter(|&&person| is_posed(&town, person)).count();
    assert!(posed > 5);
    let refusal = town.crowd.rebind(CITY.builder(100).host_poses(posed - 1));
    assert!(matches!(refusal, Err(Error::WrongSize { needed, .. }) if needed == posed));

    let rest = vec![throng::Transform::IDENTITY; CITY.program.skeleton().bone_count()];
    for _ in 0..2 {
        for &person in &town.people {
            _ = town.crowd.set_host_pose(
                person,
                CITY.ragdoll,
                Some(throng::HostPose::local(&rest)),
            );
        }
        assert_eq!(town.people.iter().filter(|&&person| is_posed(&town, person)).count(), 40);
        town.crowd.restore(&saved).unwrap();
    }
}
