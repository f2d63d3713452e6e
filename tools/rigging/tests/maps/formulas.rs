//! Poses through maps, against geometry and worked examples.

use crate::rigs::*;
use throng_asset::math::{Quat, Transform, Vec3, model_pose, rest_pose};
use throng_asset::{Asset, RootKey};
use throng_rigging::maps::{Reflector, Retargeter};

fn carried(source: &Asset, target: &Asset, members: &str, pose: &[Transform]) -> Vec<Transform> {
    let map = retarget_map(source, target, members);
    Retargeter::new(&map, &source.rig.skeleton, &target.rig.skeleton).unwrap().pose(pose)
}

fn column(heights: &[f64]) -> Asset {
    let names: Vec<String> = (0..heights.len()).map(|index| format!("b{index}")).collect();
    let bone = |at: usize| {
        (&*names[at], if at == 0 { "" } else { &*names[at - 1] }, [0.0, heights[at], 0.0])
    };
    rig(["", ""], &(0..heights.len()).map(bone).collect::<Vec<_>>())
}

fn pitch(degrees: f64) -> Quat {
    Quat::about(Vec3::unit_x(), degrees.to_radians())
}

#[test]
fn a_larger_copy_with_other_axes_moves_in_proportion() {
    let (source, target) = (person(1), scaled(person(2), 1.3));
    for seed in 0..20 {
        let pose = random_pose(&source.rig.skeleton, seed);
        let result = carried(&source, &target, &format!("\"matchNames\": true, {PELVIS}"), &pose);
        for (theirs, ours) in model_pose(&source.rig.skeleton, &pose)
            .iter()
            .zip(model_pose(&target.rig.skeleton, &result))
        {
            assert_near(ours.position(), theirs.position() * 1.3);
        }
    }
}

#[test]
fn chains_spread_reverse_or_drop_the_bend() {
    let (source, target) = (column(&[0.0, 0.4, 1.0]), column(&[0.0, 0.5, 1.0, 1.5, 2.0]));
    let mut pose = rest_pose(&source.rig.skeleton);
    (pose[1].rotation, pose[2].rotation) = (pitch(40.0), pitch(20.0));
    for (rotation, weight, expected) in [
        ("interpolated", 1.0, [0.0, 25.0, 43.333, 51.667, 60.0]),
        ("interpolated", 0.5, [0.0, 12.5, 21.667, 25.833, 30.0]),
        ("oneToOne", 1.0, [0.0, 40.0, 60.0, 60.0, 60.0]),
        ("oneToOneReversed", 1.0, [0.0, 0.0, 0.0, 40.0, 60.0]),
        ("none", 1.0, [0.0; 5]),
    ] {
        let chain = format!(
            r#""matchNames": true, "chains": [{{"sourceStart": "b0", "sourceEnd": "b2", "targetStart": "b0",
            "targetEnd": "b4", "rotation": "{rotation}", "rotationWeight": {weight}}}]"#
        );
        let placed = model_pose(&target.rig.skeleton, &carried(&source, &target, &chain, &pose));
        placed
            .iter()
            .zip(expected)
            .for_each(|(bone, degrees)| assert_same_turn(bone.rotation, pitch(degrees)));
    }
}

#[test]
fn the_pelvis_mixes_scaled_absolute_and_source_positions() {
    let (source, target) = (column(&[1.0]), column(&[0.8]));
    let pose = [Transform { translation: Vec3::new(0.1, 0.9, 0.5), ..Transform::IDENTITY }];
    for (keys, expected) in [
        (
            r#""horizontal": 1, "vertical": 1, "translationWeight": 1, "absolute": [0, 0, 1]"#,
            [0.08, 0.72, 0.5],
        ),
        (r#""horizontal": 2, "vertical": 0.5, "translationWeight": 1"#, [0.16, 0.76, 0.8]),
        (
            r#""horizontal": 1, "vertical": 1, "translationWeight": 0.5, "toSource": [0, 1, 0]"#,
            [0.04, 0.85, 0.2],
        ),
    ] {
        let pelvis = format!(
            r#""pelvis": {{"source": "b0", "target": "b0", "up": [0, 1, 0], "rotationWeight": 1, {keys}}}"#
        );
        assert_near(carried(&source, &target, &pelvis, &pose)[0].translation, expected.into());
    }
}

#[test]
fn translation_modes_carry_offsets_between_other_axes() {
    let (source, target) = (person(1), scaled(person(2), 2.0));
    let (head, chest) = (bone(&source.rig.skeleton, "head"), bone(&source.rig.skeleton, "chest"));
    let mut pose = rest_pose(&source.rig.skeleton);
    let frame = model_pose(&source.rig.skeleton, &pose)[chest].rotation;
    pose[head].translation += frame.inverse() * Vec3::new(0.0, 0.0, 0.1);
    for (mode, expected) in
        [("own", [0.0, 0.5, 0.0]), ("scaled", [0.0, 0.5, 0.2]), ("absolute", [0.0, 0.25, 0.1])]
    {
        let pair = format!(
            r#"{PELVIS}, "pairs": [{{"target": "head", "source": "head", "rotationWeight": 1, "translation": "{mode}"}}]"#
        );
        let placed = model_pose(&target.rig.skeleton, &carried(&source, &target, &pair, &pose));
        assert_near(placed[head].position() - placed[chest].position(), expected.into());
    }
}

#[test]
fn scale_is_carried_against_both_references() {
    let rig = column(&[1.0]);
    let members = r#""sourceReference": [{"bone": "b0", "scale": [2, 0, 1]}], "targetReference": [{"bone": "b0", "scale": [3, 3, 3]}],
        "pairs": [{"target": "b0", "source": "b0", "rotationWeight": 1, "scale": true}]"#;
    let pose = [Transform { scale: Vec3::new(4.0, 5.0, 0.5), ..Transform::IDENTITY }];
    assert_near(carried(&rig, &rig, members, &pose)[0].scale, Vec3::new(6.0, 3.0, 1.5));
}

#[test]
fn matching_names_alone_pins_the_hips() {
    let rig = person(1);
    let pose = random_pose(&rig.rig.skeleton, 5);
    let result = carried(&rig, &rig, "\"matchNames\": true", &pose);
    assert_near(result[1].translation, rest_pose(&rig.rig.skeleton)[1].translation);
    result
        .iter()
        .zip(&pose)
        .for_each(|(ours, theirs)| assert_same_turn(ours.rotation, theirs.rotation));
}

#[test]
fn the_yaw_turns_poses_and_root_motion_to_the_targets_facing() {
    let (source, target) = (person(1), scaled(yawed(person(2), 90.0), 2.0));
    let map = retarget_map(
        &source,
        &target,
        &format!("\"sourceYaw\": 90, \"matchNames\": true, {PELVIS}"),
    );
    let retarget = Retargeter::new(&map, &source.rig.skeleton, &target.rig.skeleton).unwrap();
    let pose = random_pose(&source.rig.skeleton, 3);
    for (theirs, ours) in model_pose(&source.rig.skeleton, &pose)
        .iter()
        .zip(model_pose(&target.rig.skeleton, &retarget.pose(&pose)))
    {
        let Vec3 { x, y, z } = theirs.position() * 2.0;
        assert_near(ours.position(), Vec3::new(z, y, -x));
    }
    let step = retarget.root(RootKey { x: 0.0, z: 1.0, yaw: 0.3 });
    assert_near(Vec3::new(step.x, step.z, step.yaw), Vec3::new(2.0, 0.0, 0.3));
}

#[test]
fn a_map_refuses_other_skeletons() {
    let (first, second) = (person(1), person(2));
    let map = retarget_map(&first, &second, "");
    assert_says(
        Retargeter::new(&map, &second.rig.skeleton, &second.rig.skeleton),
        &["other skeletons"],
    );
    assert_says(
        Reflector::new(&mirror_map(&first, "\"axis\": \"x\""), &second.rig.skeleton),
        &["another skeleton"],
    );
}

#[test]
fn mirroring_reflects_positions_and_turns_on_every_axis() {
    for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
        let mut across = Vec3::zero();
        across[index] = 1.0;
        let lie = Quat::arc(Vec3::unit_x(), across);
        let asset = edited(person(7), |pose| pose[0].rotation = lie * pose[0].rotation);
        let (skeleton, map) = (
            &asset.rig.skeleton,
            mirror_map(&asset, &format!("\"axis\": \"{axis}\", {SIDE_RULES}")),
        );
        let (mirror, pose) = (Reflector::new(&map, skeleton).unwrap(), random_pose(skeleton, 4));
        let [rest, before, after] = [&rest_pose(skeleton), &pose, &mirror.pose(&pose)]
            .map(|pose| model_pose(skeleton, pose));
        for (bone, partner) in map.partners.iter().map(|&partner| partner as usize).enumerate() {
            assert_near(after[bone].position(), before[partner].position().reflected(across));
            // The turn from the rest is the image of the partner's: it does to a vector's image what that does to the vector.
            for probe in [Vec3::new(1.0, 2.0, 3.0), Vec3::new(-2.0, 0.5, 1.0)] {
                let theirs = before[partner].rotation * rest[partner].rotation.inverse() * probe;
                assert_near(
                    after[bone].rotation * rest[bone].rotation.inverse() * probe.reflected(across),
                    theirs.reflected(across),
                );
            }
        }
        for (twice, once) in mirror.pose(&mirror.pose(&pose)).iter().zip(&pose) {
            assert_same_turn(twice.rotation, once.rotation);
            assert_near(twice.translation, once.translation);
        }
    }
}

#[test]
fn skinned_points_reflect_on_a_limb_scaled_by_minus_one() {
    let mut asset = person(3);
    let flipped = bone(&asset.rig.skeleton, "arm.R");
    asset.rig.skeleton.bones[flipped].flips = [true, false, false];
    let skeleton = &asset.rig.skeleton;
    // Skinning uses the matrices that the artist authored, reflection and all.
    let authored = |pose: &[Transform]| {
        let signs = skeleton
            .bones
            .iter()
            .zip(skeleton.parent_signs())
            .map(|(bone, signs)| bone.folding(signs));
        model_pose(
            skeleton,
            &pose.iter().zip(signs).map(|(local, signs)| local.flipped(&signs)).collect::<Vec<_>>(),
        )
    };
    let (map, pose) =
        (mirror_map(&asset, &format!("\"axis\": \"x\", {SIDE_RULES}")), random_pose(skeleton, 9));
    let [bind, before, after] =
        [&rest_pose(skeleton), &pose, &Reflector::new(&map, skeleton).unwrap().pose(&pose)]
            .map(|pose| authored(pose));
    let (left, right) = (bone(skeleton, "hand.L"), bone(skeleton, "hand.R"));
    assert!(bind[right].matrix.determinant() < 0.0);
    for (own, other, point) in
        [(left, right, Vec3::new(0.8, 1.5, 0.04)), (right, left, Vec3::new(-0.7, 1.4, -0.1))]
    {
        let skinned = (before[own].matrix * bind[own].matrix.inversed()).transform_point3(point);
        let image = (after[other].matrix * bind[other].matrix.inversed())
            .transform_point3(point.reflected(Vec3::unit_x()));
        assert_near(image, skinned.reflected(Vec3::unit_x()));
    }
}

#[test]
fn scale_follows_the_axes_and_inexact_bones_are_flagged() {
    let bones = [
        ("top", "", [0.0; 3]),
        ("hand.*", "top", [1.0, 0.0, 0.0]),
        ("sword", "hand.L", [1.2, 0.0, 0.0]),
        ("ear.*", "top", [0.1, 1.0, 0.0]),
    ];
    let asset = edited(rig(["L", "R"], &bones), |pose| {
        (pose[2].rotation, pose[5].rotation) = (pitch(90.0), pitch(30.0))
    });
    let mirror = Reflector::new(
        &mirror_map(&asset, &format!("\"axis\": \"x\", {SIDE_RULES}")),
        &asset.rig.skeleton,
    )
    .unwrap();
    let mut pose = rest_pose(&asset.rig.skeleton);
    pose[1].scale = Vec3::new(1.0, 2.0, 3.0);
    assert_near(mirror.pose(&pose)[2].scale, Vec3::new(1.0, 3.0, 2.0));
    let flags: Vec<_> = (0..6).map(|bone| mirror.flags(bone)).collect();
    assert_eq!(
        flags.iter().map(|flags| flags.unmatched).collect::<Vec<_>>(),
        [false, false, false, true, false, false]
    );
    assert_eq!(
        flags.iter().map(|flags| flags.scale_approximate).collect::<Vec<_>>(),
        [false, false, false, false, true, true]
    );
}
