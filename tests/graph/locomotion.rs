//! Characters that walk where the host puts them.

use crate::stage::assert_near;
use crate::support::{open, person};
use crate::walk::{Figures, Path, walk, walkers};
use std::f32::consts::{FRAC_PI_2, PI};
use throng::{Archive, Locomotion, Simd, Waypoint};
use throng_asset::math::Quat;
use throng_samples::humanoid;

const FPS: f32 = 30.0;

fn path(seconds: f32, heading: Option<f32>, at: impl Fn(f32) -> [f32; 2]) -> Path {
    let places = (0..(seconds * FPS) as usize).map(|frame| at(frame as f32 / FPS));
    places.map(|[x, z]| ([x, 0.0, z], heading)).collect()
}

fn with_clips(archive: &Archive, names: &[&str]) -> Locomotion {
    Locomotion::new(names.iter().map(|name| archive.clip(name).unwrap())).unwrap()
}

fn walked(
    archive: &Archive,
    gaits: &Locomotion,
    paths: &[Path],
    simd: Simd,
) -> Vec<Vec<crate::walk::Moment>> {
    walk(&mut walkers(archive, gaits, paths.len(), simd), paths, FPS, 9)
}

fn every_gait() -> Locomotion {
    Locomotion::new(person().clips()).unwrap()
}

#[test]
fn a_standing_person_with_position_noise_never_turns_or_steps() {
    let noise = |time: f32| [(time * 9731.0).sin() * 0.002, (time * 7177.0).cos() * 0.002];
    for simd in Simd::supported() {
        let moments = walked(&person(), &every_gait(), &[path(10.0, None, noise)], simd).remove(0);
        assert!(
            moments
                .iter()
                .all(|now| now.heading == moments[0].heading && now.contacts == [true; 2])
        );
    }
}

#[test]
fn the_velocity_is_smoothed_and_the_heading_follows_it_the_short_way() {
    for simd in Simd::supported() {
        let mut crowd = walkers(&person(), &every_gait(), 1, simd);
        let (who, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
        crowd.start_walking(who, Waypoint::at([0.0; 3]).heading(2.0), [0.0; 3], 0).unwrap();
        crowd.update(0.0, &mut out).unwrap();
        let mut heading = 2.0;
        for frame in 1..=40 {
            let (time, goal) = (frame as f32 / FPS, -2.5f32);
            crowd.walk_to(who, Waypoint::at([time * goal.sin(), 0.0, time * goal.cos()])).unwrap();
            crowd.update(1.0 / FPS, &mut out).unwrap();
            let speed = 1.0 - (-time / 0.4).exp();
            heading =
                (heading + f32::from(speed > 0.2) * 2.0 * PI * speed / FPS).min(goal + 2.0 * PI);
            assert_near(
                crowd.velocity(who).unwrap(),
                [speed * goal.sin(), 0.0, speed * goal.cos()],
                1e-3,
            );
            assert_near([crowd.heading(who).unwrap().rem_euclid(2.0 * PI)], [heading], 1e-3);
        }
    }
}

#[test]
fn feet_keep_to_the_ground_at_any_speed_and_in_any_direction() {
    let velocities = [
        [0.0, 0.1],
        [0.0, 0.3],
        [0.0, 0.9],
        [0.0, 1.6],
        [0.4, 0.0],
        [-0.3, 0.3],
        [0.2, -0.3],
        [0.0, -0.6],
    ];
    for (simd, [x, z]) in Simd::supported().flat_map(|simd| velocities.map(|own| (simd, own))) {
        let paths = vec![path(5.0, Some(0.0), |time| [x * time, z * time]); 9];
        let figures = Figures::of(&walked(&person(), &every_gait(), &paths, simd), FPS);
        figures.assert_planted(&format!("{x}, {z}"));
        assert_eq!(figures.crossed, 0.0);
    }
}

#[test]
fn a_runner_leaves_the_ground_and_does_not_slide_on_it() {
    for speed in [2.4, 3.2, 5.0] {
        let paths = vec![path(4.0, None, |time| [speed * time, 0.0]); 9];
        let figures = Figures::of(&walked(&person(), &every_gait(), &paths, Simd::best()), FPS);
        assert!(
            figures.airborne > 0.1 && figures.lower.dragged < 0.05 && figures.furthest < 0.75,
            "{figures:?}"
        );
    }
}

#[test]
fn one_forward_walk_is_enough_to_start_stop_back_up_and_stand() {
    let to_and_fro = |time: f32| [0.0, 1.5 * (time.min(3.0 * PI) * 0.5).sin()];
    for (simd, names) in Simd::supported().flat_map(|simd| {
        [&["walk"][..], &["idle", "walk"], &["walk", "step_left"]].map(|own| (simd, own))
    }) {
        let walks = walked(
            &person(),
            &with_clips(&person(), names),
            &[path(13.0, Some(0.0), to_and_fro)],
            simd,
        );
        let (figures, end) = (Figures::of(&walks, FPS), walks[0].last().unwrap());
        assert!(
            figures.lower.stiller[1] < 0.15
                && figures.lower.dragged < 0.1
                && figures.furthest < 0.6,
            "{names:?}: {figures:?}"
        );
        assert!(
            end.contacts == [true; 2]
                && end.feet.iter().all(|foot| (foot[0][2] - end.path[2]).abs() < 0.25),
            "{end:?}"
        );
    }
}

#[test]
fn a_rig_that_faces_another_way_walks_the_same() {
    let (mut turned, quarter) = (humanoid::asset(), Quat::yaw(FRAC_PI_2.into()));
    let standing = turned.rig.humanoid.standing.as_mut().unwrap();
    (standing.facing, standing.pose[0].rotation) =
        (FRAC_PI_2, [0.0, 0.5f32.sqrt(), 0.0, 0.5f32.sqrt()]);
    for clip in &mut turned.clips {
        clip.poses.iter_mut().for_each(|pose| pose[0].rotation = quarter);
        let velocity = &mut clip.info.probe.as_mut().unwrap().ground_velocity;
        *velocity = velocity.map(|[x, z]| [z, -x]);
    }
    let circle = [path(4.0, None, |time| [3.0 * (time * 0.4).cos(), 3.0 * (time * 0.4).sin()])];
    let [plain, turned] = [person(), open(&turned)].map(|archive| {
        walked(&archive, &Locomotion::new(archive.clips()).unwrap(), &circle, Simd::best())
            .remove(0)
    });
    for (plain, turned) in plain.iter().zip(&turned) {
        assert_near(turned.feet[0][1], plain.feet[0][1], 0.01);
        assert_near([turned.heading.sin()], [plain.heading.sin()], 1e-3);
    }
}

#[test]
fn nobody_marches_in_step_and_neighbours_change_nothing() {
    let straight = path(2.0, None, |time| [0.0, 1.3 * time]);
    for simd in Simd::supported() {
        let walks = walked(&person(), &every_gait(), &vec![straight.clone(); 40], simd);
        let on_left = walks.iter().filter(|walk| walk[30].contacts == [true, false]).count();
        assert!((8..=24).contains(&on_left), "{on_left}");
        let mut others = vec![path(2.0, Some(1.0), |time| [time * time, 0.1 * time]); 19];
        others[9] = straight.clone();
        assert!(walked(&person(), &every_gait(), &others, simd)[9] == walks[9]);
    }
}

#[test]
fn a_teleport_is_no_velocity_and_a_restored_walker_repeats_itself() {
    let mut crowd = walkers(&person(), &every_gait(), 1, Simd::best());
    let (who, mut out, mut bytes) =
        (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap(), Vec::new());
    crowd.start_walking(who, Waypoint::at([0.0; 3]), [1.0, 0.0, 0.0], 3).unwrap();
    crowd.update(0.1, &mut out).unwrap();
    crowd.teleport(who, throng::Placement::new([50.0, 0.0, 0.0], 0.0)).unwrap();
    crowd.update(0.1, &mut out).unwrap();
    assert_eq!(crowd.velocity(who).unwrap(), [1.0, 0.0, 0.0]);
    crowd.save(&mut bytes);
    let [first, second] = [(); 2].map(|()| {
        crowd.restore(&bytes).unwrap();
        for frame in 1..20 {
            crowd.walk_to(who, Waypoint::at([50.0 + 0.1 * frame as f32, 0.0, 0.0])).unwrap();
            crowd.update(0.1, &mut out).unwrap();
        }
        out.to_vec()
    });
    assert_eq!(first, second);
}

#[test]
fn bad_input_is_refused_with_its_remedy() {
    let only_idle = Locomotion::new(person().clip("idle")).unwrap_err().to_string();
    assert!(only_idle.contains("kind `walk` or `run`"), "{only_idle}");
    let mut crowd = walkers(&person(), &every_gait(), 2, Simd::best());
    let (who, _) = (crowd.spawn().unwrap(), crowd.spawn().unwrap());
    let (good, bad) = (Waypoint::at([1.0; 3]), Waypoint::at([0.0; 3]).heading(f32::NAN));
    assert!(crowd.walk_to(who, bad).is_err() && crowd.walk_all(&[good]).is_err());
    assert!(crowd.walk_all(&[good, bad]).is_err());
    assert!(crowd.start_walking(who, good, [f32::INFINITY; 3], 0).is_err());
    assert_eq!(crowd.placement(who).unwrap().position, [0.0; 3]);
}
