//! A character's bits depend on nothing but itself and its partners.

use crate::support::*;
use throng::{Buffer, Goal, Placement, Play, Simd, Stage};

const FRAMES: usize = 6;

/// Each character's row, root motion and events, in the order of their numbers.
fn outcome(scene: &Scene, numbers: &[usize]) -> Vec<(Vec<u32>, [u32; 4], Vec<usize>)> {
    let mut rows = Vec::from_iter(0..numbers.len());
    rows.sort_by_key(|&row| numbers[row]);
    let of_row = |row: usize| {
        let events = scene.crowd.events().iter().filter(|event| event.row() == row);
        let motion = scene.crowd.root_motion()[row].map(f32::to_bits);
        (scene.bits(row), motion, events.map(throng::Event::name_index).collect())
    };
    rows.into_iter().map(of_row).collect()
}

fn played(everything: &Everything, simd: Simd, numbers: &[usize]) -> Scene {
    let mut scene = everything.scene(everything.builder(numbers.len()).simd(simd), numbers);
    Everything::run(&mut scene, FRAMES);
    scene
}

#[test]
fn any_number_of_threads_and_order_of_characters_gives_the_same_bits() {
    let (everything, dice) = (Everything::new(), &mut Dice::new(1));
    let mut numbers = Vec::from_iter(0..700);
    for simd in Simd::supported() {
        let outcomes = [1, 2, 5].map(|threads| {
            (1..numbers.len()).for_each(|last| numbers.swap(last, dice.below(last + 1)));
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            outcome(&pool.install(|| played(&everything, simd, &numbers)), &numbers)
        });
        assert!(outcomes[0].iter().any(|(_, _, events)| !events.is_empty()));
        assert!(
            outcomes[0].iter().flat_map(|row| &row.0).all(|&bits| f32::from_bits(bits).is_finite())
        );
        for other in &outcomes[1..] {
            assert_eq!(outcomes[0].iter().zip(other).position(|(a, b)| a != b), None, "{simd:?}");
        }
    }
}

#[test]
fn crowds_of_1_to_33_give_the_same_bits() {
    let (everything, numbers) = (Everything::new(), Vec::from_iter(0..33));
    for simd in Simd::supported() {
        let whole = outcome(&played(&everything, simd, &numbers), &numbers);
        let mut scene = everything.scene(everything.builder(33).simd(simd), &numbers);
        let mut start = Vec::new();
        for count in (1..=33).rev() {
            scene.crowd.save(&mut start);
            Everything::run(&mut scene, FRAMES);
            assert!(outcome(&scene, &numbers[..count]) == whole[..count], "{simd:?} with {count}");
            scene.crowd.restore(&start).unwrap();
            scene.crowd.remove(scene.people[count - 1]).unwrap();
        }
    }
}

#[test]
fn the_avx_levels_agree_to_the_bit_and_with_the_portable_one_to_rounding() {
    let everything = Everything::new();
    // In a limb that IK holds nearly straight, a tiny change of reach moves the knee or elbow many
    // times as far. Among odd numbers alone, nobody has a partner.
    for (with_ik, step, tolerance) in [(false, 2, 1e-5), (true, 1, 1e-4)] {
        let numbers = Vec::from_iter((0..200).map(|row| 1 + step * row));
        let scenes = Vec::from_iter(Simd::supported().map(|simd| {
            let mut scene = everything.scene(everything.builder(200).simd(simd), &numbers);
            if !with_ik {
                for &person in &scene.people {
                    for target in everything.targets {
                        scene.crowd.set_goal(person, target, Goal::NONE).unwrap();
                    }
                }
                scene.set(everything.planting(), &[0.0; 200]);
            }
            Everything::run(&mut scene, FRAMES);
            scene
        }));
        for scene in &scenes[1..] {
            assert!(outcome(scene, &numbers) == outcome(&scenes[1], &numbers));
            let misses = scene.out.iter().zip(scenes[0].out.iter()).map(|(a, b)| (a - b).abs());
            let worst = misses.max_by(f32::total_cmp).unwrap();
            println!("{:?} is {worst} from the portable level", scene.crowd.simd());
            assert!(worst < tolerance);
        }
    }
}

#[test]
fn blends_at_every_level_agree_with_the_portable_one_to_rounding() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::NonUniform);
        let moments = [(); 2].map(|()| cast.moments(dice, COUNT));
        let [wide, portable] = [simd, Simd::Portable].map(|simd| {
            let mut program = throng::Program::builder(&cast.skeleton);
            let (set, mirror) = (cast.set(), cast.archive.mirror_map("sides").unwrap());
            let slots = [program.slot(&set), program.slot(&set)];
            program.blend_slots(&slots).mirror(&mirror, 1.0);
            let mut scene =
                Scene::build(throng::Crowd::builder(&program.build().unwrap(), COUNT).simd(simd));
            (0..2).for_each(|input| scene.hold(&cast, slots[input], &moments[input]));
            scene.step(0.0).out.to_vec()
        });
        assert!(wide.iter().zip(portable).all(|(a, b)| (a - b).abs() < 1e-5));
    });
}

#[test]
fn a_number_that_is_not_finite_harms_only_its_own_character() {
    let (everything, numbers) = (Everything::new(), Vec::from_iter(0..33));
    let Everything { slots, parameters, targets, layer, source, .. } = &everything;
    for (simd, bad) in Simd::supported().flat_map(|simd| [(simd, f32::NAN), (simd, f32::INFINITY)])
    {
        let sound = outcome(&played(&everything, simd, &numbers), &numbers);
        let mut scene = everything.scene(everything.builder(33).simd(simd), &numbers);
        // None of these is anyone's partner.
        let (harmed, crowd) = ([2, 5, 8, 11, 14, 17], &mut scene.crowd);
        let [weighted, timed, tuned, aimed, slid, placed] = harmed.map(|row| scene.people[row]);
        slots.iter().for_each(|&slot| crowd.set_weight(weighted, slot, bad).unwrap());
        crowd.play(timed, slots[0], Play::looping(&source.clip(0)).time(bad).speed(bad)).unwrap();
        parameters
            .iter()
            .for_each(|&parameter| crowd.set_parameter(tuned, parameter, bad).unwrap());
        targets
            .iter()
            .for_each(|&target| crowd.set_goal(aimed, target, Goal::at([bad; 3])).unwrap());
        crowd.set_layer(slid, *layer, Some(&everything.settings[0]), bad).unwrap();
        crowd.set_sliders(slid, *layer, "upper", sliders_of([bad; 4])).unwrap();
        assert!(crowd.place(placed, Placement::new([bad; 3], bad)).is_err());
        // These numbers are finite, but nothing that is worked out from them is.
        crowd
            .place(placed, Placement { position: [f32::MAX; 3], rotation: [f32::MAX; 4] })
            .unwrap();
        Everything::run(&mut scene, FRAMES);
        for (row, actual) in outcome(&scene, &numbers).iter().enumerate() {
            assert!(harmed.contains(&row) || *actual == sound[row], "{simd:?}: row {row}");
            assert!(
                row == 17 || scene.row(row).iter().all(|number| number.is_finite()),
                "{simd:?}: {bad} in row {row}"
            );
        }
        scene.crowd.place(placed, Placement::ORIGIN).unwrap();
        Everything::run(&mut scene, 1);
        assert!(scene.row(17).iter().all(|number| number.is_finite()), "{simd:?}: {bad} lingers");
    }
}

#[test]
fn jobs_that_the_host_runs_in_any_order_give_the_same_bits() {
    let (everything, numbers) = (Everything::new(), Vec::from_iter(0..700));
    for simd in Simd::supported() {
        // More jobs run at once than the crowd has room for, so some must wait.
        let mut scene = everything.scene(everything.builder(700).simd(simd).threads(2), &numbers);
        for _ in 0..FRAMES {
            let frame = scene.crowd.frame(0.05, [Buffer::new(&mut scene.out)]).unwrap();
            let mut frame = frame.ground(&Everything::slope);
            for &stage in Stage::ALL {
                let jobs = Vec::from_iter(frame.jobs(stage));
                assert!(jobs.len() > 2);
                std::thread::scope(|scope| {
                    jobs.into_iter().rev().for_each(|job| _ = scope.spawn(|| job.run()))
                });
            }
        }
        assert!(
            outcome(&scene, &numbers) == outcome(&played(&everything, simd, &numbers), &numbers)
        );
    }
}

#[test]
fn stages_keep_their_order_whatever_the_host_asks_for() {
    use Stage::{Advance, Finish, Match};
    let (everything, numbers) = (Everything::new(), Vec::from_iter(0..40));
    let expected = outcome(&played(&everything, Simd::best(), &numbers), &numbers);
    for stages in [&[Finish][..], &[Finish, Advance], &[Advance, Advance, Match, Finish, Finish]] {
        let mut scene = everything.scene(everything.builder(40), &numbers);
        for _ in 0..FRAMES {
            let frame = scene.crowd.frame(0.05, [Buffer::new(&mut scene.out)]).unwrap();
            let mut frame = frame.ground(&Everything::slope);
            stages.iter().for_each(|&stage| frame.jobs(stage).for_each(|job| job.run()));
        }
        assert!(outcome(&scene, &numbers) == expected, "{stages:?}");
    }
}

#[test]
fn counting_the_jobs_of_a_later_stage_runs_none() {
    let (everything, numbers) = (Everything::new(), Vec::from_iter(0..40));
    let state_after = |ask: fn(&mut throng::Frame)| {
        let mut scene = everything.scene(everything.builder(40), &numbers);
        ask(&mut scene.crowd.frame(0.05, [Buffer::new(&mut scene.out)]).unwrap());
        outcome(&scene, &numbers)
    };
    let untouched = state_after(|_| ());
    assert!(state_after(|frame| assert!(frame.jobs(Stage::Finish).len() > 0)) == untouched);
    assert!(state_after(|frame| frame.jobs(Stage::Advance).for_each(|job| job.run())) != untouched);
}
