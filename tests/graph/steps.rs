//! How a walker steps: the cadence, the order of its feet, starts, stops and turns, and the events.

use crate::support::{imported_walkers, level_distance, person};
use crate::walk::{Moment, Path, walk, walkers};
use throng::{Archive, Locomotion, Simd};
use throng_samples::humanoid::STYLES;

const FPS: f32 = 60.0;

fn path(seconds: f32, at: impl Fn(f32) -> ([f32; 2], f32)) -> Path {
    let places = (0..(seconds * FPS) as usize).map(|frame| at(frame as f32 / FPS));
    places.map(|([x, z], heading)| ([x, 0.0, z], Some(heading))).collect()
}

fn walked(archive: &Archive, paths: &[Path], simd: Simd) -> Vec<Vec<Moment>> {
    let gaits = Locomotion::new(archive.clips()).unwrap();
    walk(&mut walkers(archive, &gaits, paths.len(), simd), paths, FPS, 1)
}

/// The frames in which a foot is locked that was not, each with its side.
fn landings(walk: &[Moment]) -> Vec<(usize, usize)> {
    let all = (1..walk.len()).flat_map(|frame| [(frame, 0), (frame, 1)]);
    all.filter(|&(frame, side)| walk[frame].contacts[side] && !walk[frame - 1].contacts[side])
        .collect()
}

#[track_caller]
fn assert_by_turns(walk: &[Moment]) {
    let sides = Vec::from_iter(landings(walk).into_iter().map(|(_, side)| side));
    assert!(sides.windows(2).all(|pair| pair[0] != pair[1]), "{:?}", landings(walk));
    assert!(walk.iter().all(|now| now.contacts != [false; 2]), "both feet are off the ground");
}

fn assert_one_event_for_each_footfall(name: &str, archive: &Archive, simd: Simd) {
    let speeds = [0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.1, 1.4, 1.8, 2.3, 3.2, -0.3];
    let mut paths = Vec::from(speeds.map(|speed| path(12.0, |time| ([0.0, speed * time], 0.0))));
    paths.push(path(12.0, |time| ([0.2 * time, 0.0], 0.0)));
    paths.push(path(12.0, |time| ([0.0; 2], 0.8 * time)));
    // This one stops and starts again.
    paths.push(path(12.0, |time| ([0.0, 0.5 * (time - time.sin())], 0.0)));
    for (index, walk) in walked(archive, &paths, simd).iter().enumerate() {
        let all = (1..walk.len()).flat_map(|frame| [(frame, 0), (frame, 1)]);
        let heard = all.flat_map(|(frame, side)| vec![(frame, side); walk[frame].footfalls[side]]);
        let (heard, landed) = (Vec::from_iter(heard), landings(walk));
        let is_among = |all: &[(usize, usize)], &(frame, side): &(usize, usize)| {
            let near = all.iter().filter(|other| other.1 == side && other.0.abs_diff(frame) <= 2);
            near.count() == 1 || !(10..walk.len() - 3).contains(&frame)
        };
        assert!(
            landed.len() > 3
                && landed.iter().all(|landing| is_among(&heard, landing))
                && heard.iter().all(|event| is_among(&landed, event)),
            "{name}, path {index}: heard {heard:?}, landed {landed:?}"
        );
    }
}

#[test]
fn each_footfall_fires_one_event_at_every_speed() {
    Simd::supported()
        .for_each(|simd| assert_one_event_for_each_footfall("built in", &person(), simd));
}

#[test]
#[ignore = "needs the corpus"]
fn so_does_each_of_an_imported_walker() {
    for (name, archive) in imported_walkers() {
        assert_one_event_for_each_footfall(name, archive, Simd::best());
    }
}

#[test]
fn the_cadence_is_a_persons_with_all_gaits_or_with_one() {
    let (archive, speeds) = (person(), [0.1, 0.2, 0.3, 0.6, 1.0, 1.4, 1.7]);
    let paths = speeds.map(|speed| path(20.0, |time| ([0.0, speed * time], 0.0)));
    let sets = [Locomotion::new(archive.clips()), Locomotion::new(archive.clip("walk"))];
    for (gaits, simd) in sets.iter().flat_map(|set| Simd::supported().map(move |simd| (set, simd)))
    {
        let mut crowd = walkers(&archive, gaits.as_ref().unwrap(), paths.len(), simd);
        for (walk, speed) in walk(&mut crowd, &paths, FPS, 1).iter().zip(speeds) {
            assert_by_turns(walk);
            let landed = landings(walk);
            let frames = landed[landed.len() - 1].0 - landed[0].0;
            let cadence = 60.0 * FPS * (landed.len() - 1) as f32 / frames as f32;
            let usual = 99.0 * speed.powf(0.35);
            assert!((0.95..1.15).contains(&(cadence / usual)), "{cadence} at {speed} m/s");
        }
    }
}

#[test]
fn someone_who_stops_finishes_the_step_and_brings_the_feet_together() {
    for speed in [0.2, 0.6, 1.4] {
        let stop = |late: usize| 3.0 + 0.09 * late as f32;
        let paths =
            (0..12).map(|late| path(8.0, |time| ([0.0, speed * time.min(stop(late))], 0.0)));
        for (late, walk) in
            walked(&person(), &Vec::from_iter(paths), Simd::best()).iter().enumerate()
        {
            assert_by_turns(walk);
            let after = landings(walk).into_iter().filter(|step| step.0 as f32 > stop(late) * FPS);
            let (steps, end) = (after.count(), &walk[walk.len() - 1]);
            let apart = (end.feet[0][0][2] - end.feet[1][0][2]).abs();
            assert!(steps <= 3 && apart < 0.15, "{speed}, {late}: {steps} steps, {apart} m apart");
            assert!(walk[walk.len() - 60..].iter().all(|now| now.contacts == [true; 2]));
        }
    }
}

#[test]
fn someone_who_starts_leads_with_the_foot_that_is_behind_or_on_that_side() {
    let archive = person();
    // This idle has the left foot ahead.
    let clips = STYLES[0].1.map(|name| archive.clip(name).unwrap());
    let gaits = Locomotion::new(archive.clips()).unwrap().style("relaxed", clips).unwrap();
    for ([x, z], leader) in [([0.0, 0.6], 1), ([0.0, -0.3], 0), ([0.3, 0.0], 0), ([-0.3, 0.0], 1)] {
        let start = path(4.0, |time| ([x, z].map(|speed| speed * (time - 2.0).max(0.0)), 0.0));
        let mut crowd = walkers(&archive, &gaits, 8, Simd::best());
        let style = crowd.program().style("relaxed").unwrap();
        for _ in 0..8 {
            let who = crowd.spawn().unwrap();
            crowd.set_style(who, style, 0.0).unwrap();
        }
        for walk in walk(&mut crowd, &vec![start; 8], FPS, 1) {
            assert_by_turns(&walk);
            assert_eq!(landings(&walk)[0].1, leader, "towards {x}, {z}");
        }
    }
}

#[test]
fn someone_who_turns_on_the_spot_steps_round() {
    for rate in [-3.0, -0.7, 0.7, 3.0_f32] {
        let turn = path(8.0, |time| ([0.0; 2], (rate * (time - 1.0).max(0.0)).clamp(-3.0, 3.0)));
        for walk in walked(&person(), &vec![turn; 4], Simd::best()) {
            assert_by_turns(&walk);
            assert!((3..=9).contains(&landings(&walk).len()), "{rate}: {:?}", landings(&walk));
            let end = &walk[walk.len() - 1];
            for [ankle, toe] in end.feet {
                let off = (toe[0] - ankle[0]).atan2(toe[2] - ankle[2]) - end.heading;
                assert!(
                    off.cos() > 0.9 && level_distance(ankle, end.path) < 0.15,
                    "{rate}: {end:?}"
                );
            }
        }
    }
}

#[test]
fn a_small_move_is_a_shift_of_weight_over_feet_that_stay() {
    let swaying = path(10.0, |time| ([0.03 * (2.0 * time).sin(), 0.02 * (1.3 * time).sin()], 0.0));
    let mut still = path(1.0, |_| ([0.0; 2], 0.0));
    still.extend(swaying);
    for walk in walked(&person(), &vec![still; 4], Simd::best()) {
        assert!(walk.iter().all(|now| now.contacts == [true; 2] && now.footfalls == [0; 2]));
    }
}

#[test]
fn a_locomotion_of_all_clips_leaves_the_styles_out() {
    let gaits = Locomotion::new(person().clips()).unwrap();
    let mut picked = Vec::from_iter(gaits.clips().iter().map(|clip| clip.name()));
    picked.sort_unstable();
    let plain =
        ["idle", "run", "step_back", "step_left", "step_right", "walk", "walk_fast", "walk_slow"];
    assert_eq!(picked, plain);
}
