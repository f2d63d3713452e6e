//! Maps that are found without help.

use crate::rigs::*;
use throng_asset::math::{Quat, Transform, Vec3, model_pose, rest_pose};
use throng_asset::{Asset, Clip, Quiet};
use throng_rigging::maps::{self, Reflector, RetargetForm, Retargeter, retarget_clip};
use throng_rigging::roles::{self, Given};
use throng_samples::humanoid;

fn carried(source: &Asset, target: &Asset, pose: &[Transform]) -> Vec<Transform> {
    let map = maps::retarget_map(&source.rig, &target.rig, None, &Quiet).unwrap();
    Retargeter::new(&map, &source.rig.skeleton, &target.rig.skeleton).unwrap().pose(pose)
}

/// Each bone's turn from the rest pose, in model space.
fn turns(asset: &Asset, pose: &[Transform]) -> Vec<Quat> {
    let [rest, posed] =
        [&rest_pose(&asset.rig.skeleton), pose].map(|pose| model_pose(&asset.rig.skeleton, pose));
    posed.iter().zip(rest).map(|(posed, rest)| posed.rotation * rest.rotation.inverse()).collect()
}

/// The rig at rest with some bones turned in model space.
fn resting(mut asset: Asset, bends: &[(&str, Vec3, f64)]) -> Asset {
    for &(name, axis, degrees) in bends {
        let skeleton = &mut asset.rig.skeleton;
        let (bone, mut rest) = (bone(skeleton, name), rest_pose(skeleton));
        let own_axis = model_pose(skeleton, &rest)[bone].rotation.inverse() * axis;
        rest[bone].rotation = rest[bone].rotation * Quat::about(own_axis, degrees.to_radians());
        skeleton.bones[bone].rest = rest[bone].into();
    }
    identified(asset)
}

fn beast() -> Asset {
    let bones = [
        ("Root", "", [0.0, 0.0, 0.0]),
        ("Hips", "Root", [0.0, 0.6, -0.4]),
        ("Spine", "Hips", [0.0, 0.62, 0.3]),
        ("Head", "Spine", [0.0, 0.8, 0.6]),
        ("*UpperArm", "Spine", [0.1, 0.55, 0.35]),
        ("*ForeArm", "*UpperArm", [0.1, 0.3, 0.33]),
        ("*Hand", "*ForeArm", [0.1, 0.05, 0.35]),
        ("*Thigh", "Hips", [0.1, 0.55, -0.4]),
        ("*Shin", "*Thigh", [0.1, 0.3, -0.35]),
        ("*Foot", "*Shin", [0.1, 0.05, -0.42]),
    ];
    identified(rig(["Left", "Right"], &bones))
}

#[test]
fn an_a_pose_rig_that_faces_away_takes_the_very_pose_of_a_t_pose_rig() {
    let (source, upright) = (person(1), person(2));
    let target = identified(yawed(
        resting(
            upright.clone(),
            &[("arm.L", Vec3::unit_z(), -50.0), ("arm.R", Vec3::unit_z(), 50.0)],
        ),
        180.0,
    ));
    let pose = random_pose(&source.rig.skeleton, 8);
    let found = turns(&yawed(upright, 180.0), &carried(&source, &target, &pose));
    let half = Quat::yaw(std::f64::consts::PI);
    found
        .into_iter()
        .zip(turns(&source, &pose))
        .for_each(|(ours, theirs)| assert_same_turn(ours, half * theirs * half.inverse()));
}

#[test]
fn the_written_map_gives_the_same_result() {
    let (source, target) = (humanoid::asset(), identified(yawed(person(2), 33.0)));
    let (from, onto) = (&source.rig.skeleton, &target.rig.skeleton);
    let form = RetargetForm::automatic(&source.rig, &target.rig, &Quiet).unwrap();
    let read =
        RetargetForm::from_document(&document(&form.to_json(from, onto)), from, onto, &Quiet)
            .unwrap();
    assert_eq!(read.build(from, onto), form.build(from, onto));
    let map = form.build(from, onto).unwrap();
    for clip in &source.clips {
        let (angle, stretch) = limb_errors(
            &source.rig,
            clip,
            &target.rig,
            &retarget_clip(&map, &source.rig, &target.rig, clip).unwrap(),
        );
        assert!(angle < 0.5 && stretch < 1e-4, "{}: {angle}°, {stretch}", clip.info.name);
    }
}

#[test]
fn a_rig_onto_itself_changes_nothing() {
    for asset in [person(1), beast()] {
        let mut pose = random_pose(&asset.rig.skeleton, 3);
        (pose[5].translation.x, pose[5].scale.y) = (0.7, 1.5);
        for (ours, theirs) in carried(&asset, &asset, &pose).iter().zip(&pose) {
            assert_same_turn(ours.rotation, theirs.rotation);
            assert_near(ours.translation, theirs.translation);
            assert_near(ours.scale, theirs.scale);
        }
    }
}

#[test]
fn beasts_that_share_names_need_no_roles() {
    let (source, target) =
        (beast(), identified(yawed(scaled(with_other_axes(beast(), 4), 1.3), 90.0)));
    assert_eq!(source.rig.humanoid, Default::default());
    let pose = random_pose(&source.rig.skeleton, 3);
    for (theirs, ours) in model_pose(&source.rig.skeleton, &pose)
        .iter()
        .zip(model_pose(&target.rig.skeleton, &carried(&source, &target, &pose)))
    {
        assert_near(ours.position(), Quat::yaw(90f64.to_radians()) * theirs.position() * 1.3);
    }
}

#[test]
fn a_rig_without_roles_is_refused_until_they_are_given() {
    let source = person(1);
    // Nothing tells where this rig's arms end.
    let rename = |index, name: &str| {
        if name.starts_with("hand") { format!("my mitt{index}") } else { format!("my {name}") }
    };
    let mut target = identified(renamed(detached(person(2), &["hand.L", "hand.R"]), rename));
    let refusal = maps::retarget_map(&source.rig, &target.rig, None, &Quiet);
    assert!(!refusal.clone().unwrap_err().problem.contains("Leg"));
    assert_says(refusal, &["target", "the roles leftHand, rightHand;", "import --roles"]);

    let mut give = |text: &str| {
        let document = document(text);
        let given =
            document.finish(Given::from_json(document.root(), &target.rig.skeleton), &Quiet)?;
        roles::assign(&mut target, &given, &Quiet).map(|()| target.rig.humanoid.clone())
    };
    assert_says(give(r#"{"leftHnad": "my mitt9"}"#), &["did you mean \"leftHand\""]);
    assert_says(give(r#"{"leftHand": "my mitt9", "head": "my mitt9"}"#), &["one role"]);
    assert_says(give(r#"{"leftHand": "my mitt9"}"#), &["rightHand"]);
    let hands = r#""leftHand": "my mitt9", "rightHand": "my mitt10""#;
    assert_says(give(&format!(r#"{{{hands}, "hips": "my head"}}"#)), &["hips are under the spine"]);
    let humanoid = give(&format!(r#"{{{hands}, "head": null}}"#)).unwrap();
    assert_eq!(
        ["leftHand", "leftFoot", "head"].map(|role| humanoid.bone(role)),
        [Some(9), source.rig.humanoid.bone("leftFoot"), None]
    );
    assert!(humanoid.standing.is_some());
}

#[test]
fn sides_are_found_without_names_whichever_way_a_rig_faces() {
    for (yaw, axis) in [(0.0, 0), (90.0, 2), (200.0, 0), (-65.0, 2)] {
        for asset in [person(1), beast()] {
            let expected = maps::mirror_map(&asset, None, &Quiet).unwrap().partners;
            let nameless =
                identified(yawed(renamed(asset, |index, _| format!("node_{index}")), yaw));
            let map = maps::mirror_map(&nameless, None, &Quiet).unwrap();
            assert_eq!((map.axis, &map.partners), (axis, &expected), "at {yaw}°");
            // A sound reference leaves the bones' own offsets as they were.
            let pose = random_pose(&nameless.rig.skeleton, 2);
            let image = Reflector::new(&map, &nameless.rig.skeleton).unwrap().pose(&pose);
            image
                .iter()
                .zip(&pose)
                .skip(2)
                .for_each(|(image, own)| assert_near(image.translation, own.translation));
        }
    }
}

#[test]
fn a_rig_that_rests_in_mid_stride_mirrors_and_stands_like_its_neutral_self() {
    let neutral = humanoid::asset();
    let mut posed = neutral.clone();
    let walk = neutral.clips.iter().find(|clip| clip.info.name == "walk").unwrap();
    posed
        .rig
        .skeleton
        .bones
        .iter_mut()
        .zip(&walk.poses[0])
        .for_each(|(bone, &local)| bone.rest = local.into());
    posed.rig.skins.clear();
    let posed = identified(posed);
    let [expected, found] = [&neutral, &posed].map(|asset| {
        let map = maps::mirror_map(asset, None, &Quiet).unwrap();
        maps::mirror_clip(&map, &asset.rig, walk).unwrap()
    });
    let frames = |clip: Clip| clip.poses.into_iter().flatten();
    frames(found)
        .zip(frames(expected))
        .for_each(|(found, expected)| assert_same_turn(found.rotation, expected.rotation));
    let [expected, found] = [neutral, posed].map(|asset| asset.rig.humanoid.standing.unwrap());
    assert!(
        (found.hips - expected.hips).abs() < 0.01 && found.facing == 0.0,
        "{} at {}",
        found.hips,
        found.facing
    );
}

#[test]
fn a_head_that_rests_turned_far_aside_or_back_stands_looking_ahead() {
    let mut upright = humanoid::asset();
    upright.rig.skins.clear();
    let name = |role| &*upright.rig.skeleton.bones[upright.rig.humanoid.bone(role).unwrap()].name;
    for (axis, degrees) in [(Vec3::unit_y(), 50.0), (Vec3::unit_x(), -60.0)] {
        let bends = [(name("leftUpperLeg"), Vec3::unit_x(), -30.0), (name("head"), axis, degrees)];
        let humanoid = resting(upright.clone(), &bends).rig.humanoid;
        let standing = &humanoid.standing.as_ref().unwrap().pose;
        let pose = Vec::from_iter(standing.iter().map(|&local| Transform::from(local)));
        assert_same_turn(turns(&upright, &pose)[humanoid.bone("head").unwrap()], Quat::IDENTITY);
    }
}

#[test]
fn a_rest_in_mid_stride_gives_the_facing_only_if_a_clip_faces_that_way_too() {
    let mut posed = humanoid::asset();
    let stride = posed.clips[1].poses[0].clone();
    let bones = posed.rig.skeleton.bones.iter_mut();
    bones.zip(stride).for_each(|(bone, local)| bone.rest = local.into());
    let turned = yawed(posed.clone(), 90.0);
    let stray = Asset { clips: posed.clips, ..turned.clone() };
    let facing = |asset| identified(asset).rig.humanoid.standing.unwrap().facing.to_degrees();
    assert_eq!([turned, stray].map(facing), [90.0, 0.0]);
}

#[test]
fn a_rig_whose_rest_is_no_pose_takes_its_standing_pose_from_its_clips() {
    let source = humanoid::asset();
    let mut laid_out = source.clone();
    // Each bone's longest child lies along X, one way on the left and the other on the right.
    let (skeleton, rest) = (&source.rig.skeleton, rest_pose(&source.rig.skeleton));
    let axes = |bone: usize| {
        let children = (0..rest.len()).filter(|&child| skeleton.parent(child) == Some(bone));
        let along = children
            .map(|child| rest[child].translation)
            .max_by(|a, b| a.mag().total_cmp(&b.mag()));
        let sign =
            if skeleton.bones[bone].name.to_lowercase().contains("right") { -1.0 } else { 1.0 };
        along.map_or(Quat::IDENTITY, |along| Quat::arc(Vec3::unit_x() * sign, along))
    };
    laid_out = with_axes(laid_out, &(0..rest.len()).map(axes).collect::<Vec<_>>());
    laid_out
        .rig
        .skeleton
        .bones
        .iter_mut()
        .for_each(|bone| bone.rest.rotation = [0.0, 0.0, 0.0, 1.0]);
    let (laid_out, target) = (identified(laid_out), person(1));
    let [expected, found] = [&source, &laid_out]
        .map(|asset| turns(&target, &carried(asset, &target, &asset.clips[1].poses[5])));
    for (found, expected) in found.into_iter().zip(expected) {
        assert!(found.angle_to(expected).to_degrees() < 7.0, "{found:?} is not {expected:?}");
    }
}
