//! Planted feet on the host's ground.

use crate::support::{Point, distance, level_distance, person};
use throng::{
    AlignedBuffer, Buffer, Character, Crowd, Feet, Format, Graph, GroundPoint, Layout, Motion,
    Placement, Program, RootMotion, Simd,
};

const FRAME: f32 = 1.0 / 60.0;
/// The humanoid's ankle and toe stand this high.
const STANDING: [f32; 2] = [0.08, 0.025];

fn slope(x: f32, z: f32) -> (f32, Point) {
    (0.1 * x + 0.2 * z, [-0.1, 1.0, -0.2])
}

struct Hiker {
    crowd: Crowd,
    who: Character,
    out: AlignedBuffer,
}

impl Hiker {
    /// One for each level and each way of planting.
    fn each(clip: &str) -> impl Iterator<Item = Self> {
        let (archive, kinds) = (person(), [Feet::default(), Feet::default().shuffle()]);
        Simd::supported().flat_map(move |simd| kinds.map(|feet| (simd, feet))).map(
            move |(simd, feet)| {
                let (skeleton, clip) = (archive.skeleton(), archive.clip(clip).unwrap());
                let mut program = Program::builder(&skeleton);
                program.graph(&Graph::play(Motion::clip(&clip))).plant_feet(feet);
                let bones = ["leftFoot", "leftToes", "rightFoot", "rightToes"]
                    .map(|bone| skeleton.bone(bone).unwrap());
                let output =
                    Layout::bones().only(&bones).format(Format::PositionRotation).in_world_space();
                let crowd = Crowd::builder(&program.build().unwrap(), 1).simd(simd).output(output);
                let mut crowd = crowd.root_motion(RootMotion::Apply).build().unwrap();
                Self { who: crowd.spawn().unwrap(), out: crowd.new_buffer(0).unwrap(), crowd }
            },
        )
    }

    fn shift(&mut self, change: impl Fn(Point) -> Point) {
        let placement = self.crowd.placement(self.who).unwrap();
        self.crowd
            .place(self.who, Placement { position: change(placement.position), ..placement })
            .unwrap();
    }

    /// Runs a frame, and gives each foot's ankle and toe.
    fn step(&mut self, ground: impl Fn(f32, f32) -> (f32, Point) + Sync) -> [[Point; 2]; 2] {
        self.step_by(FRAME, ground)
    }

    fn step_by(
        &mut self,
        seconds: f32,
        ground: impl Fn(f32, f32) -> (f32, Point) + Sync,
    ) -> [[Point; 2]; 2] {
        let probe = |points: &mut [GroundPoint]| {
            for point in points {
                (point.position[1], point.normal) = ground(point.position[0], point.position[2]);
            }
        };
        self.crowd.frame(seconds, [Buffer::new(&mut self.out)]).unwrap().ground(&probe).run();
        [0, 16].map(|foot| [0, 8].map(|point| [0, 1, 2].map(|axis| self.out[foot + point + axis])))
    }
}

fn level(_: f32, _: f32) -> (f32, Point) {
    (0.0, [0.0, 1.0, 0.0])
}

#[test]
fn a_locked_foot_stays_within_a_millimetre_on_a_slope_while_the_body_is_pushed() {
    for mut hiker in Hiker::each("idle") {
        let first = hiker.step(slope);
        for frame in 0..120 {
            let sway = 0.002 * (frame as f32 * 0.05).cos();
            hiker.shift(|[x, y, z]| [x + sway, y, z - sway]);
            for (foot, first) in hiker.step(slope).into_iter().zip(first) {
                assert!(distance(foot[0], first[0]) < 1e-3, "{foot:?} was {first:?}");
                let over =
                    [0, 1].map(|at| foot[at][1] - slope(foot[at][0], foot[at][2]).0 - STANDING[at]);
                assert!(
                    over[0].min(over[1]).abs() < 1e-3 && over[0].max(over[1]) < 0.01,
                    "{over:?}"
                );
            }
        }
    }
}

#[test]
fn a_walker_on_a_slope_has_a_still_point_in_every_locked_foot() {
    for yaw in [0.0, 3.0] {
        for mut hiker in Hiker::each("walk") {
            hiker.crowd.teleport(hiker.who, Placement::new([0.0; 3], yaw)).unwrap();
            let (mut before, mut locked_for, mut checked) = (hiker.step(slope), [0; 2], 0);
            for _ in 0..240 {
                // The host also goes 5% faster than the clip.
                hiker.shift(|[x, _, z]| [x, slope(x, z).0, z + 0.001 * yaw.cos()]);
                let (feet, locks) =
                    (hiker.step(slope), hiker.crowd.foot_contacts(hiker.who).unwrap());
                for side in 0..2 {
                    locked_for[side] = if locks[side] { locked_for[side] + 1 } else { 0 };
                    // A foot is pulled down onto the ground during its first 0.1 s.
                    let measure = if locked_for[side] > 7 { distance } else { level_distance };
                    let slip = [0, 1].map(|point| measure(feet[side][point], before[side][point]));
                    assert!(
                        locked_for[side] < 2 || slip[0].min(slip[1]) < 1e-3,
                        "{slip:?} {locked_for:?}"
                    );
                    checked += usize::from(locked_for[side] > 7);
                }
                before = feet;
            }
            assert!(checked > 180, "feet were locked in only {checked} frames");
        }
    }
}

#[test]
fn feet_follow_a_ground_that_is_edited_while_time_stands_still() {
    for mut hiker in Hiker::each("idle") {
        let before = hiker.step(level)[0][0];
        let after = hiker.step_by(0.0, |_, _| (0.1, [0.0, 1.0, 0.0]))[0][0];
        assert!(distance(after, [before[0], before[1] + 0.1, before[2]]) < 1e-3, "{after:?}");
    }
}

#[test]
fn a_teleport_clears_the_locks() {
    for mut hiker in Hiker::each("idle") {
        let home = hiker.step(level)[0][0];
        hiker.crowd.teleport(hiker.who, Placement::new([0.1, 0.0, 0.0], 0.0)).unwrap();
        assert!(distance(hiker.step(level)[0][0], [home[0] + 0.1, home[1], home[2]]) < 1e-3);
    }
}

#[test]
fn a_foot_that_is_pulled_out_of_its_lock_is_lifted_and_set_down() {
    for jump in [0.3, 50.0] {
        for mut hiker in Hiker::each("idle") {
            let home = hiker.step(level)[0][0];
            hiker.shift(|[x, y, z]| [x, y, z + jump]);
            let path = Vec::from_iter((0..60).map(|_| hiker.step(level)[0][0]));
            assert!(path.iter().any(|ankle| ankle[1] > home[1] + 0.03));
            assert!(path.iter().all(|ankle| (ankle[2] - jump).abs() < 0.5));
            assert!(distance(path[59], [home[0], home[1], home[2] + jump]) < 1e-3);
        }
    }
}

#[test]
fn ground_that_is_not_finite_reads_as_level_with_the_character() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for (mut hiker, mut twin) in Hiker::each("walk").zip(Hiker::each("walk")) {
            (0..40).for_each(|_| assert_eq!(hiker.step(|_, _| (bad, [bad; 3])), twin.step(level)));
        }
    }
}

#[test]
fn a_placement_that_is_not_finite_is_refused_and_changes_nothing() {
    let lost = [f32::NAN, f32::INFINITY]
        .map(|bad| [Placement::new([0.0, bad, 0.0], 0.0), Placement::new([1.0; 3], bad)]);
    for (mut hiker, mut twin) in Hiker::each("walk").zip(Hiker::each("walk")) {
        for &placement in lost.as_flattened() {
            let Hiker { crowd, who, .. } = &mut hiker;
            let all = vec![placement; crowd.row_count()];
            assert!(crowd.place(*who, placement).is_err());
            assert!(crowd.teleport(*who, placement).is_err());
            assert!(crowd.place_all(&all).is_err());
            assert_eq!(hiker.step(level), twin.step(level));
        }
    }
}

#[test]
fn a_zero_rotation_reads_as_none() {
    let position = [1.0, 0.0, 2.0];
    let (zero, none) = (Placement { position, rotation: [0.0; 4] }, Placement::new(position, 0.0));
    for (mut hiker, mut twin) in Hiker::each("walk").zip(Hiker::each("walk")) {
        for call in 0..3 {
            for (Hiker { crowd, who, .. }, placement) in [(&mut hiker, zero), (&mut twin, none)] {
                match call {
                    0 => crowd.teleport(*who, placement),
                    1 => crowd.place(*who, placement),
                    _ => crowd.place_all(&vec![placement; crowd.row_count()]),
                }
                .unwrap();
            }
            assert_eq!(hiker.step(level), twin.step(level));
        }
    }
}

#[test]
fn feet_recover_from_a_placement_at_which_their_arithmetic_overflows() {
    for mut hiker in Hiker::each("idle") {
        let home = hiker.step(level)[0][0];
        hiker.shift(|_| [f32::MAX; 3]);
        hiker.step(level);
        hiker.shift(|_| [0.0; 3]);
        assert!(distance(hiker.step(level)[0][0], home) < 1e-3);
    }
}

#[test]
fn a_knee_that_leans_sideways_bends_forwards_as_it_passes_straight() {
    use throng_asset::math::{Quat, Vec3, rest_pose};
    let mut asset = throng_samples::humanoid::asset();
    let bone = |role: &str| asset.rig.humanoid.bone(role).unwrap();
    let (hips, knee) = (bone("hips"), bone("leftLowerLeg"));
    // The shin leans out by 7°, and goes from 6° past straight to 6° of bend. The hips are low, so
    // that planting has to bend the knee far more.
    let pose = |frame: i32| {
        let mut pose = rest_pose(&asset.rig.skeleton);
        let bend = Quat::about(Vec3::unit_x(), f64::from(frame - 30) / 300.0);
        pose[knee].rotation = bend * Quat::about(Vec3::unit_z(), 0.12);
        pose[hips].translation.y -= 0.1;
        pose
    };
    let mut clip = throng_asset::Clip::new("locking", 1.0, (0..=60).map(pose).collect());
    clip.stance = Some(vec![[1.0; 4]; 61]);
    asset.clips = vec![clip];
    let archive = crate::support::open(&asset);
    let mut program = Program::builder(&archive.skeleton());
    program.graph(&Graph::play(Motion::clip(&archive.clip("locking").unwrap())));
    program.plant_feet(Feet::default());
    let program = program.build().unwrap();
    for simd in Simd::supported() {
        let output = Layout::bones().only(&[knee]).format(Format::PositionRotation);
        let mut crowd = Crowd::builder(&program, 1).simd(simd).output(output).build().unwrap();
        let (_, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
        let places = Vec::from_iter((0..59).map(|_| {
            crowd.update(FRAME, &mut out).unwrap();
            [out[0], out[1], out[2]]
        }));
        assert!(places[20..].iter().all(|place| place[2] > 0.15), "{simd:?}: {places:?}");
        let jump =
            places[20..].windows(2).map(|pair| distance(pair[0], pair[1])).fold(0.0, f32::max);
        assert!(jump < 0.005, "{simd:?}: the knee jumps by {jump} m");
    }
}
