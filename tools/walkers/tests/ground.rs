//! The ground that paths give, against the geometry that they were walked on.

use throng_asset::math::Vec3;
use throng_walkers::ground::{Footing, PathGround, survey};

type Walk = Vec<(f64, Vec3)>;

/// Samples of a path at some rate.
fn walk(seconds: f64, rate: f64, place: impl Fn(f64) -> Vec3) -> Walk {
    let times = (0..=(seconds * rate) as usize).map(|frame| frame as f64 / rate);
    times.map(|time| (time, place(time))).collect()
}

/// Twelve risers of 17 cm, 30 cm apart, counted smoothly from x = 3.
fn risers(x: f64) -> f64 {
    ((x - 3.0) / 0.3).clamp(0.0, 12.0)
}

/// An even spread from −1 to 1 that depends only on its seed.
fn jitter(seed: f64) -> f64 {
    ((seed * 127.1).sin() * 43_758.545).fract()
}

/// The ground at some offset from each sample.
fn footings(path: &Walk, offset: Vec3) -> Vec<(Vec3, Footing)> {
    let ground = PathGround::new(path);
    let footing = |(&(time, place), &height): (&(f64, Vec3), &f64)| {
        (place + offset, ground.vicinity(time, height).footing(place + offset))
    };
    path.iter().zip(ground.heights()).map(footing).collect()
}

/// Checks the ground under, before and behind a walker against the flight of `risers`. Points
/// within `doubt` metres of a riser may be on either tread.
#[track_caller]
fn assert_treads(path: &Walk, doubt: f64, error: f64, case: &str) {
    for ahead in [-0.4, 0.0, 0.4] {
        for (point, footing) in footings(path, Vec3::new(ahead, 0.0, 0.1)) {
            let [low, high] = [-doubt, doubt].map(|shift| 0.17 * risers(point.x + shift).round());
            let miss = (footing.height - low).abs().min((footing.height - high).abs());
            assert!(miss <= error, "{case}: {footing:?} at {point:?}");
            assert!(footing.normal.normalized().y > 0.999, "{case}: {footing:?} at {point:?}");
        }
    }
}

#[test]
fn a_steep_run_gets_level_treads_either_way_and_at_any_rate() {
    for (rate, start, speed) in
        [(25.0, 0.0, 0.6), (25.0, 9.6, -0.6), (2.0, 0.0, 0.6), (10.0, 0.0, 1.2), (100.0, 0.0, 0.3)]
    {
        let path = walk(9.6 / f64::abs(speed), rate, |time| {
            let x = start + speed * time;
            Vec3::new(x, 0.17 * risers(x), 0.0)
        });
        let case = format!("{speed} m/s at {rate} Hz");
        assert_treads(&path, 0.01, 1e-6, &case);
        for ((_, place), height) in path.iter().zip(PathGround::new(&path).heights()) {
            assert!((place.y - height).abs() < 0.005, "{case}: the ramp is {height} at {place:?}");
        }
    }
}

#[test]
fn a_files_own_treads_are_kept_and_its_walker_gets_a_ramp() {
    let path =
        walk(16.0, 25.0, |time| Vec3::new(0.6 * time, 0.17 * risers(0.6 * time).round(), 0.0));
    assert_treads(&path, 0.03, 1e-6, "stepped");
    for ((_, place), height) in path.iter().zip(PathGround::new(&path).heights()) {
        // The ramp may cut the corners at its foot and its top.
        let error = if (3.2..6.4).contains(&place.x) { 0.01 } else { 0.07 };
        assert!((0.17 * risers(place.x) - height).abs() < error, "{height} at {place:?}");
    }
}

#[test]
fn jitter_sway_and_a_wait_on_the_stairs_leave_the_treads_where_they_are() {
    let path = walk(21.0, 25.0, |time| {
        let x = 0.6 * (time - (time - 8.0).clamp(0.0, 5.0));
        let noise = Vec3::new(jitter(time), jitter(time + 50.0), jitter(time + 100.0)) * 0.01;
        Vec3::new(x, 0.17 * risers(x), 0.04 * (5.0 * time).sin()) + noise
    });
    assert_treads(&path, 0.05, 0.01, "jitter");
}

#[test]
fn a_kerb_is_one_step() {
    let path =
        walk(5.0, 25.0, |time| Vec3::new(1.3 * time, if time > 2.5 { 0.15 } else { 0.0 }, 0.0));
    for (point, footing) in footings(&path, Vec3::unit_x() * 0.3) {
        let expected = if point.x > 3.25 { 0.15 } else { 0.0 };
        let is_right = (footing.height - expected).abs() < 1e-6 || (point.x - 3.25).abs() < 0.06;
        assert!(is_right, "{footing:?} at {point:?}");
    }
}

#[test]
fn a_ramp_is_smooth_and_has_its_normal() {
    let way = Vec3::new(0.6, 0.0, -0.8);
    let height = |point: Vec3| 0.1 * (point.dot(way) - 3.0).clamp(0.0, 6.0);
    let path = walk(12.0, 10.0, |time| way * time + Vec3::unit_y() * height(way * time));
    for (point, footing) in footings(&path, way * 0.3) {
        assert!((footing.height - height(point)).abs() < 0.012, "{footing:?} at {point:?}");
        if (3.5..8.5).contains(&point.dot(way)) {
            let normal = (Vec3::unit_y() - way * 0.1).normalized();
            assert!((footing.normal.normalized() - normal).mag() < 0.005, "{footing:?}");
        }
    }
}

#[test]
fn a_spiral_has_treads_on_every_turn_above_the_same_place() {
    let path = walk(40.0, 25.0, |time| {
        let (sin, cos) = (0.5 * time).sin_cos();
        Vec3::new(1.2 * cos, 0.34 * (time - 5.0).clamp(0.0, 30.0), 1.2 * sin)
    });
    let found = footings(&path, Vec3::zero());
    for (point, footing) in &found {
        assert!((footing.height - point.y).abs() < 0.15, "{footing:?} at {point:?}");
    }
    let mut treads = Vec::from_iter(found.iter().map(|(_, footing)| footing.height));
    treads.dedup();
    assert_eq!(treads.len(), 61, "{treads:?}");
}

#[test]
fn the_floor_of_a_lift_goes_with_its_rider_and_storeys_stay_apart() {
    let path = walk(20.0, 10.0, |time| {
        let x = time.min(5.0) - (time - 15.0).max(0.0);
        Vec3::new(x, (time - 7.0).clamp(0.0, 6.0), 0.0)
    });
    for (point, footing) in footings(&path, Vec3::unit_x() * 0.3) {
        assert!((footing.height - point.y).abs() < 1e-6, "{footing:?} at {point:?}");
    }
    assert_eq!(survey(&[&PathGround::new(&path)]).storeys, [0.0, 6.0]);
}

#[test]
fn any_path_gives_finite_ground_and_a_bounded_page() {
    for seed in 0..400 {
        let random = |salt: f64| jitter(f64::from(seed) + salt);
        let scale = |salt| [0.0, 0.02, 0.1, 0.3, 2.0, 50.0][(random(salt).abs() * 6.0) as usize];
        let mut place = Vec3::zero();
        let step = |frame: i32| {
            let [x, y, z] = [0.1, 0.2, 0.3].map(|salt| random(salt + 0.37 * f64::from(frame)));
            place += Vec3::new(x * scale(0.4), y * scale(0.5), z * scale(0.6));
            (f64::from(frame), place)
        };
        let path = Vec::from_iter((0..=seed % 40).map(step));
        for (_, footing) in footings(&path, Vec3::unit_x() * 0.2) {
            assert!((footing.height + footing.normal.mag()).is_finite(), "seed {seed}");
        }
        assert!((1..=20_000).contains(&survey(&[&PathGround::new(&path)]).count()), "seed {seed}");
    }
}
