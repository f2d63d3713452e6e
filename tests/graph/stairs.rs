//! Walkers on kerbs, stairs, slopes and in lifts, whose host knows only a smooth height.

use crate::support::{imported_walkers, person};
use crate::walk::{Moment, Path, walk_on, walkers};
use throng::{Archive, GroundPoint, Locomotion, Simd};

const FPS: f32 = 60.0;
/// Each starts elsewhere, and in another phase, so that feet meet the edges in every way.
const PEOPLE: usize = 18;
/// Where the first edge is along z.
const EDGE: f32 = 4.0;

/// Equal steps along z, which go down if their riser is negative.
#[derive(Clone, Copy, Debug)]
struct Flight {
    riser: f32,
    tread: f32,
    count: f32,
}

const KERB: Flight = Flight { riser: 0.15, tread: 0.8, count: 1.0 };
const STAIRS: Flight = Flight { riser: 0.17, tread: 0.3, count: 12.0 };

impl Flight {
    fn down(self) -> Self {
        Self { riser: -self.riser, ..self }
    }

    fn height(&self, z: f32) -> f32 {
        (((z - EDGE) / self.tread).floor() + 1.0).clamp(0.0, self.count) * self.riser
    }

    /// The host's height, which passes through the middle of each riser.
    fn ramp(&self, z: f32) -> f32 {
        ((z - EDGE) / self.tread + 0.5).clamp(0.0, self.count) * self.riser
    }

    fn walked(&self, archive: &Archive, speed: f32, simd: Simd) -> Vec<Vec<Moment>> {
        let length = 3.0 + self.tread * (self.count - 1.0);
        let path = |person: usize| -> Path {
            let start = EDGE - 1.5 - 0.043 * person as f32;
            let along = (0..(length / speed * FPS) as usize).map(|at| at as f32 * speed / FPS);
            along.map(|gone| ([0.0, self.ramp(start + gone), start + gone], None)).collect()
        };
        let ground = |points: &mut [GroundPoint]| {
            points.iter_mut().for_each(|point| point.position[1] = self.height(point.position[2]));
        };
        walked(archive, &Vec::from_iter((0..PEOPLE).map(path)), &ground, simd)
    }
}

fn walked(
    archive: &Archive,
    paths: &[Path],
    ground: &dyn throng::Ground,
    simd: Simd,
) -> Vec<Vec<Moment>> {
    let gaits = Locomotion::new(archive.clips()).unwrap();
    let mut crowd = walkers(archive, &gaits, paths.len(), simd);
    walk_on(&mut crowd, paths, FPS, archive.bodies().count() + 1, ground)
}

/// The most that a height changes in one frame.
fn fastest(walks: &[Vec<Moment>], height: impl Fn(&Moment) -> f32) -> f32 {
    let pairs = walks.iter().flat_map(|walk| walk.windows(2));
    pairs.map(|pair| (height(&pair[1]) - height(&pair[0])).abs()).fold(0.0, f32::max)
}

/// The figures of each kerb and flight on which a walker is outside the limits.
fn faults(name: &str, archive: &Archive, simd: Simd) -> Vec<String> {
    let mut faults = Vec::new();
    for (flight, speed) in [(KERB, 1.3), (KERB.down(), 1.3), (STAIRS, 0.6), (STAIRS.down(), 0.6)] {
        let walks = flight.walked(archive, speed, simd);
        let ankle = [0, 1].map(|side| fastest(&walks, |now| now.feet[side][0][1]));
        let (ankle, hips) = (ankle[0].max(ankle[1]), fastest(&walks, |now| now.hips[1]));
        let is_inside =
            |now: &&Moment| now.feet.iter().any(|[_, toe]| toe[1] < flight.height(toe[2]) - 0.03);
        let shares = walks
            .iter()
            .map(|walk| walk.iter().filter(is_inside).count() as f32 / walk.len() as f32);
        let inside = shares.fold(0.0, f32::max);
        let figures =
            format!("{name}, {flight:?}: ankle {ankle:.3}, hips {hips:.3}, toe inside {inside:.3}");
        println!("{figures}");
        faults.extend((ankle > 0.04 || hips > 0.02 || inside > 0.02).then_some(figures));
    }
    faults
}

#[test]
fn feet_and_hips_take_a_kerb_and_stairs_without_a_jump_or_a_toe_in_a_step() {
    Simd::supported().for_each(|simd| assert_eq!(faults("built in", &person(), simd), [""; 0]));
}

#[test]
#[ignore = "needs the corpus"]
fn so_do_those_of_imported_walkers() {
    let faults = imported_walkers().flat_map(|(name, archive)| faults(name, archive, Simd::best()));
    assert_eq!(Vec::from_iter(faults), [""; 0]);
}

#[test]
fn each_foot_lands_wholly_on_the_tread_after_the_others() {
    let steep = Flight { riser: 0.19, tread: 0.27, ..STAIRS };
    let shallow = Flight { riser: 0.15, tread: 0.34, ..STAIRS };
    let flights = [STAIRS, steep, shallow].into_iter().flat_map(|up| [up, up.down()]);
    for (flight, speed) in flights.flat_map(|flight| [0.4, 0.6, 0.75].map(|speed| (flight, speed)))
    {
        let (mut steps, mut single) = (0, 0);
        for walk in flight.walked(&person(), speed, Simd::best()) {
            let lands = |pair: &[Moment]| {
                let side =
                    (0..2).find(|&side| pair[1].contacts[side] && !pair[0].contacts[side])?;
                Some(
                    pair[1].feet[side]
                        .map(|point| (flight.height(point[2]) / flight.riser).round()),
                )
            };
            let treads = Vec::from_iter(walk.windows(2).filter_map(lands));
            assert!(
                treads.iter().all(|[ankle, toe]| ankle == toe),
                "{flight:?} at {speed}: {treads:?}"
            );
            for pair in treads.windows(2).filter(|pair| (1.0..flight.count).contains(&pair[0][0])) {
                (steps, single) = (steps + 1, single + usize::from(pair[1][0] - pair[0][0] == 1.0));
            }
        }
        assert!(
            single * 100 >= steps * 97 && steps > 150,
            "{flight:?} at {speed}: {single} of {steps}"
        );
    }
}

#[test]
fn on_a_slope_and_in_a_lift_the_hips_keep_their_height_over_the_ground() {
    let along = |height: &dyn Fn(f32) -> f32, speed: f32| -> Path {
        let times = (0..360).map(|frame| frame as f32 / FPS);
        times.map(|time| ([0.0, height(time), time * speed], None)).collect()
    };
    let mean = |walks: &[Vec<Moment>]| {
        walks[0].iter().map(|now| now.hips[1] - now.path[1]).sum::<f32>() / walks[0].len() as f32
    };
    let left_alone = |_: &mut [GroundPoint]| {};
    for speed in [0.0, 1.0] {
        let level = mean(&walked(&person(), &[along(&|_| 0.0, speed)], &left_alone, Simd::best()));
        for rate in [-1.5, 1.5] {
            let lift = [along(&|time| rate * time, speed)];
            let lifted = mean(&walked(&person(), &lift, &left_alone, Simd::best()));
            assert!((lifted - level).abs() < 0.005, "{speed}, {rate}: {lifted} for {level}");
        }
        for slope in [-0.2, 0.2] {
            let hill = |points: &mut [GroundPoint]| {
                for point in points {
                    (point.position[1], point.normal) =
                        (slope * point.position[2], [0.0, 1.0, -slope]);
                }
            };
            let path = [along(&|time| slope * time * speed, speed)];
            let walks = walked(&person(), &path, &hill, Simd::best());
            assert!((mean(&walks) - level).abs() < 0.05, "{speed}, {slope}: {}", mean(&walks));
            let mut toes = walks[0].iter().flat_map(|now| now.feet.map(|[_, toe]| toe));
            assert!(toes.all(|toe| toe[1] - slope * toe[2] > 0.02));
        }
    }
}
