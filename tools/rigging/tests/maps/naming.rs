//! Roles and sides of rigs whose names mislead.

use crate::rigs::*;
use crate::shared::*;
use throng_asset::math::{Posture, Quat, Vec3};
use throng_asset::{Asset, Quiet};
use throng_rigging::maps;

type Bones<'a> = [(&'a str, &'a str, [f64; 3])];

/// A figure with these bones on its chest.
fn with_arms(arms: &Bones) -> Asset {
    let body = [
        ("hips", "", [0.0, 1.0, 0.0]),
        ("chest", "hips", [0.0, 1.3, 0.0]),
        ("head", "chest", [0.0, 1.6, 0.0]),
        ("thigh *", "hips", [0.1, 0.95, 0.0]),
        ("shin *", "thigh *", [0.1, 0.5, 0.0]),
        ("foot *", "shin *", [0.1, 0.08, 0.0]),
    ];
    rig(["L", "R"], &[&body, arms].concat())
}

fn knuckles(asset: &Asset) -> [&str; 5] {
    ["ThumbMetacarpal", "IndexProximal", "MiddleProximal", "RingProximal", "LittleProximal"]
        .map(|joint| named(asset, &format!("left{joint}")))
}

#[test]
#[ignore = "needs the corpus"]
fn fingers_go_to_the_bones_that_carry_the_mesh_and_not_to_their_connectors() {
    let rigify = shared("cases/rigs/rigify-all-bones.glb");
    assert!(
        rigify.rig.humanoid.roles.iter().all(|(own, _)| named(&rigify, own).starts_with("DEF-"))
    );
    assert_eq!(knuckles(&rigify)[1], "DEF-f_index.01.L");
    let zombie = shared("corpus/makehuman/zombieWalk1.bvh");
    assert_eq!(knuckles(&zombie), ["Thumb1_L", "Index1_L", "Middle1_L", "Ring1_L", "Pinky1_L"]);
    let mitten = shared("cases/rigs/one-chain-for-three-fingers.gltf");
    assert_eq!(knuckles(&mitten), ["Thumb_01", "IndexFinger_01", "Finger_01", "", ""]);
}

#[test]
fn numbered_fingers_are_told_apart_in_a_fist_with_or_without_connectors() {
    for (stem, has_connectors) in [("Finger", false), ("digit", false), ("digit", true)] {
        let mut owned = vec![
            ("arm *".to_owned(), "chest".to_owned(), [0.2, 1.45, 0.0]),
            ("forearm *".to_owned(), "arm *".to_owned(), [0.48, 1.45, 0.0]),
            ("hand *".to_owned(), "forearm *".to_owned(), [0.74, 1.45, 0.0]),
        ];
        for finger in [3, 0, 4, 1, 2] {
            let (start, z) =
                if finger == 0 { (0.77, 0.025) } else { (0.83, 0.05 - 0.02 * f64::from(finger)) };
            let mut parent = "hand *".to_owned();
            if has_connectors {
                owned.push((format!("link{finger} *"), parent, [0.74, 1.45, 0.0]));
                parent = format!("link{finger} *");
            }
            for (joint, end) in ["", "1", "2"].into_iter().enumerate() {
                let name = format!("* {stem}{finger}{end}");
                owned.push((name.clone(), parent, [start + 0.035 * joint as f64, 1.45, z]));
                parent = name;
            }
        }
        let mut asset =
            with_arms(&Vec::from_iter(owned.iter().map(|(own, up, at)| (&**own, &**up, *at))));
        let skeleton = asset.rig.skeleton.clone();
        let mut fist = Posture::rest(&skeleton);
        for name in (1..5).flat_map(|finger| ["", "1"].map(|end| format!("L {stem}{finger}{end}")))
        {
            fist.turn(bone(&skeleton, &name), Quat::about(Vec3::unit_z(), -1.6));
        }
        asset
            .rig
            .skeleton
            .bones
            .iter_mut()
            .zip(fist.to_stored())
            .for_each(|(own, rest)| own.rest = rest);
        let expected = [0, 1, 2, 3, 4].map(|finger| format!("L {stem}{finger}"));
        assert_eq!(knuckles(&identified(asset)), expected);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_finger_on_the_forearm_is_no_hand() {
    let asset = shared("cases/rigs/fingers-on-forearm.gltf");
    assert_eq!([named(&asset, "leftLowerArm"), named(&asset, "leftHand")], ["LowerArm.L", ""]);
    let walk = onto(&library("Walk_Loop"), &asset);
    let finger = bone(&walk.rig.skeleton, "Finger_1_1.L");
    assert!(frames(&walk).iter().all(|frame| frame.at(finger).y < 1.1));
}

#[test]
fn of_two_shoulders_the_shape_tells_the_collarbone() {
    for second in [0.18, 0.11] {
        let asset = identified(with_arms(&[
            ("shoulder1 *", "chest", [0.03, 1.45, 0.0]),
            ("shoulder2 *", "shoulder1 *", [second, 1.45, 0.0]),
            ("elbow *", "shoulder2 *", [second + 0.26, 1.45, 0.0]),
            ("wrist *", "elbow *", [second + 0.52, 1.45, 0.0]),
        ]));
        assert_eq!(
            [named(&asset, "leftShoulder"), named(&asset, "leftUpperArm")],
            ["shoulder1 L", "shoulder2 L"]
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn legs_whose_numbers_are_shifted_mirror_by_their_shape() {
    let asset = shared("cases/rigs/shifted-numbers.gltf");
    let (map, skeleton) = (maps::mirror_map(&asset, None, &Quiet).unwrap(), &asset.rig.skeleton);
    for (stem, leg) in ["", "tip_"].into_iter().flat_map(|stem| (1..5).map(move |leg| (stem, leg)))
    {
        let partner = map.partners[bone(skeleton, &format!("{stem}left_leg{leg}"))];
        assert_eq!(skeleton.bones[partner as usize].name, format!("{stem}right_leg{}", leg + 1));
    }
}
