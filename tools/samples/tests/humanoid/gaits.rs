use throng_asset::math::{Vec3, model_pose};
use throng_asset::{Asset, Clip, motion};
use throng_formats::ClipKind;
use throng_samples::humanoid;

const SIDES: [&str; 2] = ["left", "right"];
pub const FOOT_POINTS: [&str; 4] = ["leftFoot", "leftToes", "rightFoot", "rightToes"];
/// Samples for each frame, so that what happens between frames is seen too.
const FINER: usize = 4;

/// A clip with its rig.
pub struct Played<'a> {
    asset: &'a Asset,
    pub clip: &'a Clip,
}

impl Played<'_> {
    pub fn name(&self) -> &str {
        &self.clip.info.name
    }

    fn times(&self) -> impl Iterator<Item = f64> {
        let steps = (self.clip.poses.len() - 1) * FINER;
        (0..=steps).map(move |step| self.clip.frame_time(step) / FINER as f64)
    }

    /// A bone's model-space path.
    pub fn path(&self, role: &str) -> Vec<Vec3> {
        let rig = &self.asset.rig;
        let bone = rig.humanoid.bone(role).unwrap();
        let at = |time| model_pose(&rig.skeleton, &self.clip.sample(time))[bone].position();
        self.times().map(at).collect()
    }

    fn velocity(&self) -> Vec3 {
        let [x, z] = self.clip.info.probe.unwrap().ground_velocity.unwrap();
        Vec3::new(x.into(), 0.0, z.into())
    }

    /// The height of the lower of a foot's ankle and toes over where it stands.
    fn clearance(&self, side: usize) -> Vec<f64> {
        let at = |time| motion::foot_heights(&self.asset.rig, self.clip, time).unwrap()[side];
        self.times().map(at).collect()
    }
}

/// Checks the clips as they come out of an archive.
pub fn for_each_clip(wanted: impl Fn(&Clip) -> bool, check: impl Fn(Played)) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("person.throng");
    humanoid::asset().write(&path).unwrap();
    let asset = Asset::read(&path).unwrap();
    assert!(asset.clips.iter().any(&wanted));
    asset
        .clips
        .iter()
        .filter(|clip| wanted(clip))
        .for_each(|clip| check(Played { asset: &asset, clip }));
}

fn is_gait(clip: &Clip) -> bool {
    matches!(clip.info.kind, ClipKind::Walk | ClipKind::Run) || clip.info.name.starts_with("walk")
}

fn goes_forward(clip: &Clip) -> bool {
    ["walk", "run", "walk_slow", "walk_fast", "walk_relaxed"].contains(&clip.info.name.as_str())
}

pub fn range(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), one| (low.min(one), high.max(one)))
}

#[test]
fn feet_in_stance_stay_within_a_millimetre_of_one_place_on_the_ground() {
    for_each_clip(
        |_| true,
        |played| {
            let stance = played.clip.stance.as_ref().unwrap();
            for (point, role) in FOOT_POINTS.into_iter().enumerate() {
                let (mut lock, mut samples) = (None, 0);
                for (step, (place, time)) in
                    played.path(role).into_iter().zip(played.times()).enumerate()
                {
                    let frames = [step / FINER, step.div_ceil(FINER)];
                    if frames.iter().any(|&frame| stance[frame][point] < 0.5) {
                        lock = None;
                        continue;
                    }
                    let world = place + played.velocity() * time;
                    let slip = (world - *lock.get_or_insert(world)).mag();
                    assert!(slip < 1e-3, "{}: {role} slips {slip} m at {time} s", played.name());
                    assert!((place.y - [0.08, 0.025][point % 2]).abs() < 1e-3);
                    samples += 1;
                }
                assert!(
                    samples * 10 > stance.len() * FINER,
                    "{}: {role} barely stands",
                    played.name()
                );
            }
        },
    );
}

#[test]
fn a_swinging_foot_clears_the_ground_and_none_sinks() {
    for_each_clip(is_gait, |played| {
        for (side, name) in SIDES.into_iter().enumerate() {
            let heights = played.clearance(side);
            let (lowest, highest) = range(heights.iter().copied());
            assert!(lowest > -1e-3 && highest > 0.045, "{}: {lowest}..{highest}", played.name());
            let each_step = played.velocity() * played.clip.frame_time(1) / FINER as f64;
            let toes = played.path(&format!("{name}Toes"));
            let travel_below = |level: f64| -> f64 {
                let steps = toes.windows(2).zip(&heights).filter(|&(_, &height)| height < level);
                steps
                    .map(|(pair, _)| pair[1] - pair[0] + each_step)
                    .map(|step| step.x.hypot(step.z))
                    .sum()
            };
            let [touching, low] =
                [0.005, 0.02].map(|level| travel_below(level) / travel_below(1.0));
            assert!(touching < 0.05 && low < 0.2, "{}: drags {touching}, {low}", played.name());
        }
    });
}

#[test]
fn knees_point_forward_and_elbows_back() {
    for_each_clip(
        |clip| clip.info.name != "wave",
        |played| {
            let limbs =
                [(["UpperLeg", "LowerLeg", "Foot"], 1.0), (["UpperArm", "LowerArm", "Hand"], -1.0)];
            for (side, (parts, sign)) in
                SIDES.into_iter().flat_map(|side| limbs.map(|limb| (side, limb)))
            {
                let [top, middle, end] = parts.map(|part| played.path(&format!("{side}{part}")));
                for step in 0..top.len() {
                    let hinge = (middle[step] - top[step]).cross(end[step] - middle[step]);
                    assert!(
                        hinge.x * sign > 0.005,
                        "{}: {side}{} at {step}",
                        played.name(),
                        parts[1]
                    );
                }
            }
        },
    );
}

#[test]
fn each_arm_swings_against_its_leg() {
    for_each_clip(goes_forward, |played| {
        for side in SIDES {
            let [hand, knee] = ["Hand", "LowerLeg"].map(|part| {
                let path = played.path(&format!("{side}{part}"));
                let mean = path.iter().map(|place| place.z).sum::<f64>() / path.len() as f64;
                path.iter().map(|place| place.z - mean).collect::<Vec<_>>()
            });
            let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
            let correlation = dot(&hand, &knee) / (dot(&hand, &hand) * dot(&knee, &knee)).sqrt();
            assert!(correlation < -0.6, "{}: {correlation}", played.name());
            assert!(range(hand).1 > 0.05, "{}: the arm hardly moves", played.name());
        }
    });
}

#[test]
fn hips_bob_twice_a_cycle_and_sway_over_the_standing_foot() {
    for_each_clip(goes_forward, |played| {
        let hips = played.path("hips");
        let (low, high) = range(hips.iter().map(|place| place.y));
        assert!((0.01..0.09).contains(&(high - low)), "{}: bobs {}", played.name(), high - low);
        let above: Vec<bool> = hips.iter().map(|place| place.y > (low + high) / 2.0).collect();
        assert_eq!(above.windows(2).filter(|pair| pair[0] != pair[1]).count(), 4);
        assert!(hips[hips.len() / 4].x > 0.005 && hips[hips.len() * 3 / 4].x < -0.005);
    });
}

#[test]
fn a_walk_lands_on_the_heel_and_leaves_from_the_toes() {
    for_each_clip(
        |clip| clip.info.name == "walk",
        |played| {
            let stance = played.clip.stance.as_ref().unwrap();
            let mut states: Vec<_> =
                stance.iter().map(|flags| [flags[0] > 0.5, flags[1] > 0.5]).collect();
            states.dedup();
            let (heel, flat, toes) = ([true, false], [true, true], [false, true]);
            assert_eq!(states, [heel, flat, toes, [false, false], heel]);
            assert!(played.path("leftToes")[0].y > 0.06, "the toes are up as the heel lands");
        },
    );
}

#[test]
fn only_the_run_leaves_the_ground() {
    for_each_clip(is_gait, |played| {
        let lower = played.clearance(0).into_iter().zip(played.clearance(1)).map(|(a, b)| a.min(b));
        assert_eq!(range(lower).1 > 0.005, played.name() == "run", "{}", played.name());
    });
}

#[test]
fn feet_never_cross() {
    for_each_clip(is_gait, |played| {
        let (left, right) = (played.path("leftFoot"), played.path("rightFoot"));
        let (nearest, _) = range(left.iter().zip(right).map(|(left, right)| left.x - right.x));
        assert!(nearest > 0.085, "{}: {nearest} m apart", played.name());
    });
}

#[test]
fn loops_close_and_no_joint_snaps() {
    for_each_clip(
        |_| true,
        |played| {
            let poses = &played.clip.poses;
            let plays_once = ["sit_down", "stand_up", "handshake"].contains(&played.name());
            assert_eq!(played.clip.info.looping, !plays_once, "{}", played.name());
            assert!(plays_once || poses.first() == poses.last(), "{}", played.name());
            let steps = poses.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
            let (_, turn) = range(steps.map(|(from, to)| from.rotation.angle_to(to.rotation)));
            let rate = turn.to_degrees() / played.clip.frame_time(1);
            assert!(rate < 900.0, "{}: {rate} degrees a second", played.name());
        },
    );
}

#[test]
fn the_stored_figures_agree_with_the_probe_and_the_root_track() {
    for_each_clip(is_gait, |played| {
        let (rig, clip) = (&played.asset.rig, played.clip);
        let (stored, measured) = (clip.info.probe.unwrap(), motion::probe(rig, clip).unwrap());
        let pairs =
            (stored.ground_velocity.unwrap().into_iter().zip(measured.ground_velocity.unwrap()))
                .chain(stored.hips.into_iter().zip(measured.hips))
                .chain([(stored.lowest_foot, measured.lowest_foot)]);
        for (stored, measured) in pairs {
            assert!((stored - measured).abs() < 0.01, "{}: {stored} or {measured}", played.name());
        }
        let end = clip.root.as_ref().unwrap().last().unwrap();
        let travel = played.velocity() * f64::from(clip.info.duration);
        assert!((Vec3::new(end.x, 0.0, end.z) - travel).mag() < 1e-4);
    });
}

#[test]
fn every_gait_marks_its_footfalls_in_the_same_order() {
    for_each_clip(is_gait, |played| {
        let info = &played.clip.info;
        assert!(info.markers.iter().map(|cue| &cue.name).eq(["left_foot_down", "right_foot_down"]));
        assert_eq!(info.markers, info.events);
        for (side, cue) in info.markers.iter().enumerate() {
            let height = |late: f32| {
                let time = (cue.time + late * info.duration).rem_euclid(info.duration);
                motion::foot_heights(&played.asset.rig, played.clip, time.into()).unwrap()[side]
            };
            assert!(height(0.0) < 0.01 && height(-0.1) > 0.02, "{}: {}", info.name, cue.name);
        }
    });
}
