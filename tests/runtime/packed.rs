//! Outputs that hold only the written rows, and placements that are written in every frame.

use crate::support::*;
use throng::{Buffer, Crowd, CrowdBuilder, Error, Frame, Job, Layout, Placement, Simd, Stage};

const PEOPLE: usize = 700;
const UNTOUCHED: f32 = -77.0;

/// Characters of several bodies and intervals, of whom some are culled and some are gone.
fn mixed(everything: &Everything, builder: CrowdBuilder) -> Crowd {
    let Scene { mut crowd, people, .. } = everything.scene(builder, &Vec::from_iter(0..PEOPLE));
    for (row, person) in people.into_iter().enumerate() {
        crowd.set_interval(person, [1, 1, 2, 3, 5][row % 5]).unwrap();
        // A whole job has nothing to write.
        crowd.set_culled(person, row % 4 == 1 || (250..520).contains(&row)).unwrap();
        if row % 13 == 5 {
            crowd.remove(person).unwrap();
        }
    }
    crowd
}

#[test]
fn a_packed_output_holds_the_written_rows_in_order_however_the_jobs_are_run() {
    let everything = Everything::new();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let ways: [&dyn Fn(Frame); 5] = [
        &|frame| frame.run(),
        &|frame| pool.install(|| frame.run()),
        &|mut frame| Vec::from_iter(frame.jobs(Stage::Finish)).into_iter().rev().for_each(Job::run),
        &|mut frame| {
            frame.jobs(Stage::Finish).step_by(2).for_each(Job::run);
            frame.run();
        },
        &|mut frame| {
            frame.jobs(Stage::Advance).skip(1).for_each(Job::run);
            frame.jobs(Stage::Finish).take(1).for_each(Job::run);
            frame.jobs(Stage::Finish).for_each(Job::run);
        },
    ];
    for simd in Simd::supported() {
        let builder = everything
            .builder(PEOPLE)
            .simd(simd)
            .threads(3)
            .output(Layout::palette().in_world_space().packed());
        let builder = builder.output(Layout::bounds(0.1)).output(Layout::bounds(0.1).packed());
        let (mut crowd, dice) = (mixed(&everything, builder), &mut Dice::new(1));
        let mut outputs = [0, 1, 2, 3].map(|output| crowd.new_buffer(output).unwrap());
        for number in 0..3 * ways.len() {
            outputs.iter_mut().for_each(|output| output.fill(UNTOUCHED));
            let (due, is_listed) = (crowd.due_count(), number / ways.len() == 1);
            let frame =
                crowd.frame(0.05, outputs.each_mut().map(|output| Buffer::new(output))).unwrap();
            let listed = dice.list(PEOPLE / 2, |dice| dice.below(PEOPLE));
            ways[number % ways.len()](if is_listed { frame.visible(listed) } else { frame });
            let written = Vec::from_iter(crowd.written_rows());
            assert!(
                written.len() > 20
                    && if is_listed { written.len() < due } else { written.len() == due }
            );
            for [plain, packed] in outputs.as_chunks().0 {
                for (place, &row) in written.iter().enumerate() {
                    assert!(
                        packed.row(place) == plain.row(row),
                        "{simd:?}: frame {number}, row {row}"
                    );
                }
                assert!(
                    packed[written.len() * packed.row(0).len()..]
                        .iter()
                        .all(|&number| number == UNTOUCHED)
                );
            }
        }
    }
}

#[test]
fn a_packed_buffer_needs_room_for_the_due_rows_and_no_more() {
    let everything = Everything::new();
    let mut crowd =
        mixed(&everything, everything.builder(PEOPLE).output(Layout::placement().packed()));
    let mut palettes = crowd.new_buffer(0).unwrap();
    for _ in 0..4 {
        // Its rows of 12 floats are 16 apart, and the last needs no gap after it.
        let (due, mut packed) = (crowd.due_count(), vec![UNTOUCHED; 16 * crowd.due_count() - 4]);
        let short = crowd
            .frame(0.05, [Buffer::new(&mut palettes), Buffer::new(&mut packed[1..]).stride(64)]);
        assert!(matches!(short.map(drop), Err(Error::WrongSize { .. })));
        assert_eq!(crowd.due_count(), due);
        crowd
            .frame(0.05, [Buffer::new(&mut palettes), Buffer::new(&mut packed).stride(64)])
            .unwrap()
            .run();
        for (numbers, row) in packed.chunks(16).zip(crowd.written_rows()) {
            let placement = crowd.placement(crowd.character(row).unwrap()).unwrap();
            assert_at(origin(matrices(numbers)[0]), widen(placement.position));
            assert!(numbers[12..].iter().all(|&gap| gap == UNTOUCHED));
        }
    }
    crowd.set_culled_all(&vec![true; crowd.row_count()]).unwrap();
    crowd.frame(0.05, [Buffer::new(&mut palettes), Buffer::new(&mut [])]).unwrap().run();
}

#[test]
fn a_placement_is_written_in_every_frame_for_everyone_who_is_seen() {
    let everything = Everything::new();
    for simd in Simd::supported() {
        let builder =
            everything.builder(PEOPLE).simd(simd).output(Layout::placement().every_frame());
        let mut crowd = mixed(&everything, builder.output(Layout::bounds(0.0).packed()));
        let mut outputs = [0, 1, 2].map(|output| crowd.new_buffer(output).unwrap());
        for number in 0..5 {
            outputs.iter_mut().for_each(|output| output.fill(UNTOUCHED));
            let frame =
                crowd.frame(0.05, outputs.each_mut().map(|output| Buffer::new(output))).unwrap();
            let listed = if number == 3 { 100..600 } else { 0..PEOPLE };
            frame.visible(listed.clone()).run();
            let written = Vec::from_iter(crowd.written_rows());
            for row in 0..PEOPLE {
                assert_eq!(outputs[0].row(row)[0] != UNTOUCHED, written.contains(&row));
                match crowd
                    .character(row)
                    .filter(|&person| listed.contains(&row) && !crowd.is_culled(person).unwrap())
                {
                    None => assert_eq!(outputs[1].row(row), [UNTOUCHED; 12]),
                    Some(person) => {
                        let Placement { position, rotation } = crowd.placement(person).unwrap();
                        let place = Transform {
                            translation: widen(position),
                            rotation: to_quat(rotation),
                            scale: Vec3::one(),
                        };
                        assert_matrices(&matrices(outputs[1].row(row)), &[place.to_matrix()]);
                    }
                }
            }
        }
    }
}

#[test]
fn a_placement_that_root_motion_moves_does_not_stutter_when_characters_may_lag() {
    let everything = Everything::new();
    let builder = everything.builder(PEOPLE).output(Layout::placement().every_frame());
    let mut crowds =
        [builder.clone(), builder.advance_interval(8)].map(|builder| mixed(&everything, builder));
    let mut outputs = [(); 2].map(|()| [0, 1].map(|output| crowds[0].new_buffer(output).unwrap()));
    // Nobody lags in the first frames after a setter.
    for frame in 0..30 {
        for (crowd, outputs) in crowds.iter_mut().zip(&mut outputs) {
            crowd.frame(0.02, outputs.each_mut().map(|output| Buffer::new(output))).unwrap().run();
        }
        let [plain, lagging] = outputs.each_ref().map(|outputs| matrices(&outputs[1]));
        let behind = furthest(&plain, &lagging);
        assert!(behind < 2e-3, "frame {frame}: a placement is {behind} m behind");
    }
}

#[test]
fn only_a_placement_that_is_not_packed_can_be_written_in_every_frame() {
    let cast = Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    let program = sampling::<1>(&cast).0.build().unwrap();
    for layout in [Layout::palette(), Layout::bounds(0.0), Layout::placement().packed()] {
        let refusal = Crowd::builder(&program, 1).output(layout.every_frame()).build().unwrap_err();
        assert!(refusal.to_string().contains("every_frame"));
    }
}
