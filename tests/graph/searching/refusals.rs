//! Mistakes give errors that say what to do, and whatever gets past them gives a finite pose.

use super::{FRAME, TAKES, archive, circling, crowd_of, enter, follow, people, plain, stored};
use crate::support::person;
use throng::{Crowd, Error, Intent, Locomotion, MotionSearch, Program, RootMotion, Simd, Tags};
use throng_asset::{Quiet, archive_with_databases};
use throng_databases::DatabaseRecipe;

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn unknown_names_and_tags_that_nothing_has_are_refused() {
    let database = people();
    assert_says(archive().database("poeple", &[]), "people");
    assert_says(person().database("people", &[]), "database");
    assert_says(database.tags(&["rnu"], &[]), "run");
    assert_says(database.tags(&["run", "aside"], &[]), "no entry of database \"people\"");
    assert_says(database.tags(&["run"], &["run"]), "no entry");

    let mut crowd = plain(&database, 2).build().unwrap();
    let people = [0, 1].map(|seed| enter(&mut crowd, circling(1.0, 0.0), seed));
    let (foreign, runs) = (Tags::from_bits(1 << 20), database.tags(&["run"], &[]).unwrap());
    assert_says(crowd.set_tags(people[0], foreign), "from this database");
    assert_says(crowd.set_tags_all(&[runs, foreign]), "no entry");
    assert_eq!(crowd.tags(people[0]).unwrap(), Tags::default());
    assert_says(crowd.set_tags_all(&[runs]), "the number of tags");
    // The item of a free row is ignored.
    crowd.remove(people[0]).unwrap();
    crowd.set_tags_all(&[foreign, runs]).unwrap();
    crowd.set_intent_all(&[Intent::velocity([f32::NAN; 3]), Intent::default()]).unwrap();
}

#[test]
fn an_empty_database_is_refused_when_it_is_built_and_when_it_is_written() {
    let (asset, built) = &*TAKES;
    let fault = throng_databases::build(&asset.rig, &DatabaseRecipe::new("nobody", []), &Quiet);
    assert!(fault.unwrap_err().to_string().contains("nobody"));
    let mut empty = built.clone();
    empty.record.entries.clear();
    assert!(archive_with_databases(&asset.rig, &[], &[empty]).is_err());
}

#[test]
fn a_program_has_one_sound_search_of_its_own_skeleton() {
    let (skeleton, search) = (archive().skeleton(), MotionSearch::new(&people()));
    let built = |add: &dyn Fn(&mut throng::ProgramBuilder)| {
        let mut program = Program::builder(&skeleton);
        add(&mut program);
        program.build()
    };
    let walk = Locomotion::new(person().clips()).unwrap();
    assert_says(built(&|program| _ = program.motion_search(&search.clone().leash(-1.0))), "leash");
    assert_says(
        built(&|program| _ = program.motion_search(&search.clone().leash(f32::NAN))),
        "leash",
    );
    assert_says(
        built(&|program| _ = program.locomotion(&walk).motion_search(&search)),
        "add it once",
    );

    let mut crowd = Crowd::builder(&built(&|program| _ = program.locomotion(&walk)).unwrap(), 1)
        .build()
        .unwrap();
    let walker = crowd.spawn().unwrap();
    assert_says(crowd.set_intent(walker, Intent::default()), "`motion_search`");
    assert_says(crowd.current_take(walker), "no motion search");
}

#[test]
fn a_query_that_is_not_finite_is_refused_and_one_that_overflows_gives_a_finite_pose() {
    let database = people();
    let searches = [MotionSearch::new(&database), MotionSearch::new(&database).unleashed()];
    for (search, simd) in
        searches.iter().flat_map(|search| Simd::supported().map(move |simd| (search, simd)))
    {
        let builder =
            crowd_of(&database, search, true, 1).simd(simd).root_motion(RootMotion::Apply);
        let mut crowd = builder.build().unwrap();
        let (person, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
        assert_says(crowd.set_intent(person, Intent::velocity([f32::NAN; 3])), "finite");
        assert_says(crowd.set_intent_all(&[Intent::default().heading(f32::INFINITY)]), "finite");
        let huge =
            [Intent::path([[f32::MAX; 3]; 3]), Intent::velocity([-f32::MAX; 3]).heading(1e30)];
        for intent in
            huge.into_iter().chain([Intent::velocity([1e6; 3]), Intent::velocity([0.0, 0.0, 1.2])])
        {
            crowd.set_intent(person, intent).unwrap();
            for _ in 0..400 {
                crowd.update(FRAME, &mut out).unwrap();
                assert!(out.iter().all(|number| number.is_finite()), "{simd:?}: {intent:?}");
            }
        }
        assert_ne!(crowd.current_take(person).unwrap().clip().name(), "take_stand");
    }
}

#[test]
fn an_index_of_any_bits_is_refused_or_gives_a_finite_pose() {
    let (asset, built) = &*TAKES;
    let mut short = built.clone();
    short.words.truncate(built.words.len() / 2);
    assert_says(stored(asset, short).database("people", &[]), "index of database \"people\"");
    let patterns: [fn(u32) -> u32; 3] =
        [|_| 0, |_| u32::MAX, |at| at.wrapping_mul(0x9e37_79b9).rotate_left(at)];
    for pattern in patterns {
        let mut damaged = built.clone();
        // The first cache line is the header.
        damaged.words.iter_mut().zip(0..).skip(16).for_each(|(word, at)| *word = pattern(at));
        let database = stored(asset, damaged).database("people", &[]).unwrap();
        for simd in Simd::supported() {
            follow(
                plain(&database, 1).simd(simd),
                super::wandering(0),
                (200, true),
                |_, _, out, _| {
                    assert!(out.iter().all(|number| number.is_finite()));
                },
            );
        }
    }
}
