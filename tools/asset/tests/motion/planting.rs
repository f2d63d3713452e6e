use crate::{bone, clip, move_hips, rig, world};
use throng_asset::math::{Transform, Vec3, model_pose};
use throng_asset::{Clip, motion};
use throng_formats::{Humanoid, Rig};

/// The lower of a foot's ankle and toe over its standing height.
pub fn foot_height(rig: &Rig, pose: &[Transform], side: usize) -> f64 {
    let (placed, standing) =
        (model_pose(&rig.skeleton, pose), rig.humanoid.standing.as_ref().unwrap());
    let height = |part: &str, standing: Option<[f32; 2]>| {
        let bone = rig.humanoid.bone(&format!("{}{part}", ["left", "right"][side]))?;
        Some(placed[bone].position().y - f64::from(standing?[side]))
    };
    let ankle = height("Foot", Some(standing.ankles)).unwrap();
    height("Toes", standing.toes).map_or(ankle, |toe| toe.min(ankle))
}

/// The figure with longer thighs and shorter shins, playing the same joint angles.
fn long_thighed(source: &Clip) -> (Rig, Clip) {
    let (mut rig, mut clip) = (rig().clone(), source.clone());
    let standing = rig.humanoid.standing.as_mut().unwrap();
    for (roles, change) in
        [(["leftLowerLeg", "rightLowerLeg"], -0.15), (["leftFoot", "rightFoot"], 0.15)]
    {
        for bone in roles.map(bone) {
            rig.skeleton.bones[bone].rest.translation[1] += change;
            standing.pose[bone].translation[1] += change;
            clip.poses.iter_mut().for_each(|pose| pose[bone].translation.y += f64::from(change));
        }
    }
    (rig, clip)
}

#[test]
fn grounded_feet_keep_the_sources_height_between_frames_and_bones_keep_their_length() {
    for name in ["walk", "run"] {
        let source = clip(name);
        let (other, plain) = long_thighed(&source);
        let mut planted = plain.clone();
        motion::plant_feet(rig(), &source, &other, &mut planted).unwrap();
        let worst = |clip: &Clip| {
            let times =
                (0..500).map(|step| f64::from(source.info.duration) * f64::from(step) / 500.0);
            let off = |time| {
                let wanted = foot_height(rig(), &source.sample(time), 0).max(0.0);
                (wanted < 0.005)
                    .then(|| (foot_height(&other, &clip.sample(time), 0) - wanted).abs())
            };
            times.filter_map(off).fold(0.0, f64::max)
        };
        assert!(
            worst(&plain) > 0.015 && worst(&planted) < 0.005,
            "{} {}",
            worst(&plain),
            worst(&planted)
        );
        assert!(motion::seam(&other, &planted).distance < 1e-3);
        let knee = bone("leftLowerLeg");
        assert!(
            planted
                .poses
                .iter()
                .all(
                    |pose| (pose[knee].translation - plain.poses[0][knee].translation).mag() < 1e-9
                )
        );
    }
}

#[test]
fn a_travelling_foot_stops_sliding_and_one_in_place_is_not_moved_sideways() {
    let source = clip("walk");
    let (other, plain) = long_thighed(&source);
    let error = |clip: &Clip| {
        let figures = motion::measure(&other, clip);
        (figures.ground_speed().unwrap() / figures.root_speed.unwrap() - 1.0).abs()
    };
    let mut planted = plain.clone();
    motion::plant_feet(rig(), &source, &other, &mut planted).unwrap();
    assert!(
        error(&plain) > 0.05 && error(&planted) < 0.02,
        "{} {}",
        error(&plain),
        error(&planted)
    );

    let [source, plain] = [source, plain].map(|clip| Clip { root: None, ..clip });
    let mut planted = plain.clone();
    motion::plant_feet(rig(), &source, &other, &mut planted).unwrap();
    let moved =
        world(&other, &planted, 0, bone("leftFoot")) - world(&other, &plain, 0, bone("leftFoot"));
    assert!(moved.x.hypot(moved.z) < 1e-6, "{moved:?}");
}

#[test]
fn toes_that_a_capture_holds_rigid_bend_over_the_floor_and_stay_rigid_in_the_air() {
    let (toes, mut rigid) = (bone("leftToes"), clip("run"));
    let rest = Transform::from(rig().skeleton.bones[toes].rest);
    rigid.poses.iter_mut().for_each(|pose| pose[toes] = rest);
    let mut planted = rigid.clone();
    motion::plant_feet(rig(), &rigid, rig(), &mut planted).unwrap();
    let standing = f64::from(rig().humanoid.standing.as_ref().unwrap().toes.unwrap()[0]);
    // The figure's bones rest along the model's axes, so this point is 8 cm ahead of the joint.
    let tip = |pose: &Vec<Transform>| {
        let placed = model_pose(&rig().skeleton, pose)[toes];
        placed.matrix.transform_point3(Vec3::new(0.0, 0.0, 0.08)).y - standing
    };
    let lowest = |clip: &Clip| clip.poses.iter().map(tip).fold(f64::MAX, f64::min);
    assert!(lowest(&rigid) < -0.04, "{}", lowest(&rigid));
    assert!(lowest(&planted) > -0.002, "{}", lowest(&planted));
    let lifted = Vec::from_iter(planted.poses.iter().filter(|pose| tip(pose) > 0.05));
    assert!(!lifted.is_empty());
    assert!(lifted.iter().all(|pose| pose[toes].rotation.angle_to(rest.rotation) < 1e-6));
}

#[test]
fn a_knee_that_leans_sideways_neither_flips_nor_pops_as_its_foot_is_lifted_out_of_the_floor() {
    use throng_asset::math::{Quat, rest_pose};
    let (hips, knee) = (bone("hips"), bone("leftLowerLeg"));
    // The shin leans out by 7° and passes straight, while the figure sinks from over the floor into it.
    let pose = |frame: i32| {
        let mut pose = rest_pose(&rig().skeleton);
        let bend = Quat::about(Vec3::unit_x(), f64::from(frame - 80) / 600.0);
        pose[knee].rotation = bend * Quat::about(Vec3::unit_z(), 0.12);
        pose[hips].translation.y -= 0.05 * (f64::from(frame) / 100.0).powi(3) - 0.001;
        pose
    };
    let source = Clip::new("sinking", 1.0, (0..=120).map(pose).collect());
    let mut planted = source.clone();
    motion::plant_feet(rig(), &source, rig(), &mut planted).unwrap();
    let places = Vec::from_iter(
        planted.poses.iter().map(|pose| model_pose(&rig().skeleton, pose)[knee].position()),
    );
    let jump = places.windows(2).map(|pair| (pair[1] - pair[0]).mag()).fold(0.0, f64::max);
    assert!(
        (places[0].x - world(rig(), &source, 0, knee).x).abs() < 2e-3,
        "it keeps its 26 mm of lean"
    );
    assert!(jump < 0.01 && places[places.len() - 1].z > 0.1, "{jump} m in {places:?}");
}

#[test]
fn a_rig_without_legs_is_refused() {
    let plain = Rig { humanoid: Humanoid::default(), ..rig().clone() };
    let error = motion::plant_feet(rig(), &clip("walk"), &plain, &mut clip("walk")).unwrap_err();
    assert!(error.problem.contains("the target rig has no known hips and legs"));
}

#[test]
fn a_long_capture_is_planted_on_its_own_frames() {
    // Its frames are so far apart that a short clip would get more, but twice as many would be too many.
    let run = clip("run");
    let frames = 3_000_001 / rig().skeleton.bones.len() + 2;
    let pose = |frame: usize| run.poses[frame * 7 % run.poses.len()].clone();
    let mut source = Clip::new("long", (frames - 1) as f32 / 30.0, (0..frames).map(pose).collect());
    move_hips(&mut source, |_| Transform {
        translation: Vec3::unit_y() * -0.05,
        ..Transform::IDENTITY
    });
    let mut planted = source.clone();
    motion::plant_feet(rig(), &source, rig(), &mut planted).unwrap();
    assert_eq!(planted.poses.len(), frames);
    let lowest = |clip: &Clip| {
        let heights =
            (0..100).map(|frame| motion::foot_heights(rig(), clip, clip.frame_time(frame)));
        heights.flatten().flatten().fold(0.0, f64::min)
    };
    assert!(lowest(&source) < -0.04 && lowest(&planted) > -1e-3, "{}", lowest(&planted));
}
