//! Which rows a frame writes, and what it reports of them.

use crate::support::*;
use throng::{Buffer, Error, Placement, Play, Simd};

/// Characters that each loop a clip from a time of their own.
fn walking(simd: Simd, count: usize) -> Scene {
    let dice = &mut Dice::new(3);
    let cast = Cast::random(dice, Top::Root, Scales::Fixed);
    let (program, [slot]) = sampling(&cast);
    let mut scene = Scene::new(program, simd, count);
    for (&person, (clip, time)) in scene.people.iter().zip(cast.moments(dice, count)) {
        scene.crowd.play(person, slot, Play::looping(&cast.clip(clip)).time(time)).unwrap();
    }
    scene
}

#[test]
fn three_rotating_buffers_get_exactly_the_reported_rows() {
    const ROWS: usize = 300;
    for simd in Simd::supported() {
        let (dice, mut always, Scene { mut crowd, people, out }) =
            (&mut Dice::new(1), walking(simd, ROWS), walking(simd, ROWS));
        let (mut buffers, floats) =
            ([out.clone(), out.clone(), out], crowd.row_bytes(0).unwrap() / 4);
        // Where each row's newest pose is, as a renderer would track it.
        let mut newest = vec![None; ROWS];
        let mut stale = [true; ROWS];
        for frame in 0..12 {
            let (listed, culled) = (
                dice.list(ROWS, |dice| dice.below(4) > 0),
                dice.list(ROWS, |dice| dice.below(9) == 0),
            );
            (0..ROWS).for_each(|row| crowd.set_culled(people[row], culled[row]).unwrap());
            crowd.teleport(people[frame], Placement::ORIGIN).unwrap();
            stale[frame] = true;
            let (out, visible) = (&mut buffers[frame % 3], (0..ROWS).filter(|&row| listed[row]));
            let before = out.to_vec();
            crowd
                .frame(0.03, [Buffer::new(out)])
                .unwrap()
                .visible(visible.rev().chain([ROWS + 5]))
                .run();
            always.step(0.03);

            let due = Vec::from_iter((0..ROWS).filter(|&row| listed[row] && !culled[row]));
            assert!(crowd.written_rows().eq(due.iter().copied()));
            assert!(crowd.jumped_rows().eq(due.iter().copied().filter(|&row| stale[row])));
            for (row, (after, before)) in out.chunks(floats).zip(before.chunks(floats)).enumerate()
            {
                stale[row] = !due.contains(&row);
                assert_eq!(after, if stale[row] { before } else { always.row(row) });
            }
            crowd
                .written_rows()
                .for_each(|row| newest[row] = Some((frame % 3, always.row(row).to_vec())));
            for (row, (buffer, pose)) in
                newest.iter().enumerate().filter_map(|(row, known)| Some((row, known.as_ref()?)))
            {
                assert_eq!(buffers[*buffer][row * floats..][..floats], pose[..]);
            }
        }
        (0..ROWS).for_each(|row| crowd.set_culled(people[row], false).unwrap());
        crowd.update(0.0, &mut buffers[0]).unwrap();
        assert_eq!(crowd.written_rows().count(), ROWS, "a visible list lasts for one frame");
    }
}

#[test]
fn characters_with_an_interval_take_turns_and_keep_time() {
    for simd in Simd::supported() {
        let (mut always, mut scene) = (walking(simd, 24), walking(simd, 24));
        (0..24)
            .for_each(|row| scene.crowd.set_interval(scene.people[row], [3, 4][row % 2]).unwrap());
        assert_eq!(scene.step(0.0).crowd.written_rows().count(), 24, "new characters do not wait");
        let mut counts = [0; 24];
        for _ in 0..12 {
            always.step(0.02);
            assert_eq!(scene.step(0.02).crowd.written_rows().count(), 12 / 3 + 12 / 4);
            assert_eq!(scene.crowd.jumped_rows().count(), 0);
            for row in scene.crowd.written_rows() {
                assert_eq!(scene.bits(row), always.bits(row));
                counts[row] += 1;
            }
        }
        assert_eq!(counts[..], [4, 3].repeat(12));
    }
}

#[test]
fn rows_stay_until_the_host_moves_them_and_freed_ones_are_used_again() {
    let (mut always, mut scene) = (walking(Simd::best(), 5), walking(Simd::best(), 5));
    let [_, second, _, fourth, last] = scene.people[..] else { unreachable!() };
    assert!(matches!(scene.crowd.spawn(), Err(Error::Full { capacity: 5, .. })));
    let left = scene.step(0.0).bits(3);
    [second, fourth].into_iter().for_each(|person| scene.crowd.remove(person).unwrap());
    assert!(scene.crowd.move_to_row(last, 0).is_err() && scene.crowd.move_to_row(last, 5).is_err());
    scene.crowd.move_to_row(last, 1).unwrap();
    assert_eq!((scene.crowd.len(), scene.crowd.row_count()), (3, 3));

    always.step(0.1);
    assert!(scene.step(0.1).crowd.written_rows().eq(0..3) && scene.crowd.jumped_rows().eq([1]));
    assert_eq!([1, 2, 3].map(|row| scene.bits(row)), [always.bits(4), always.bits(2), left]);
    let newcomer = scene.crowd.spawn().unwrap();
    assert_eq!((scene.crowd.row(newcomer).unwrap(), scene.crowd.character(1)), (3, Some(last)));
    assert!(matches!(scene.crowd.row(second), Err(Error::StaleCharacter)));
}

#[test]
fn an_empty_crowd_and_an_empty_batch_do_nothing() {
    let cast = Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    assert_eq!(walking(Simd::best(), 0).step(0.1).crowd.written_rows().count(), 0);
    let mut poses = sampled(&cast.set(), Simd::best(), &[]);
    assert!(posed(&mut poses).is_empty());
}

#[test]
fn a_blend_of_two_clips_takes_at_most_256_bytes_of_state() {
    let cast = Cast::quantised(throng_samples::humanoid::asset());
    let (mut program, set) = (throng::Program::builder(&cast.skeleton), cast.set());
    let slots = [program.slot(&set), program.slot(&set)];
    program.blend_slots(&slots);
    let crowd = throng::Crowd::builder(&program.build().unwrap(), 1000).build().unwrap();
    assert!(crowd.state_bytes_per_character() <= 256);
}
