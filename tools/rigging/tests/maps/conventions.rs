//! Roles on small rigs that are named and jointed in the manner of well-known tools.

use crate::rigs::*;
use std::sync::Mutex;
use throng_asset::math::{Quat, Transform, Vec3, model_pose, rest_pose, widen};
use throng_asset::{Asset, Clip, Quiet};
use throng_rigging::maps::{self, Retargeter};
use throng_rigging::roles;

/// Builds a rig from chains of `name@station`, each hanging from the bone before its `>`. A
/// `=role` says what the bone should be found as; `*` stands for each side.
fn convention(sides: [&str; 2], chains: &str) -> (Asset, Vec<(String, String)>) {
    let (mut bones, mut roles) = (Vec::new(), Vec::new());
    for (parent, chain) in chains.split(';').map(|chain| chain.split_once('>').unwrap()) {
        let mut parent = parent.trim();
        for entry in chain.split(',').map(str::trim) {
            let (name, place) = entry.split_once('@').unwrap();
            let (place, role) = place.split_once('=').unwrap_or((place, ""));
            bones.push((name, parent, station(place)));
            for (side, word) in
                sides.into_iter().zip(["left", "right"]).filter(|_| !role.is_empty())
            {
                let role =
                    if name.contains('*') { format!("{word}{role}") } else { role.to_owned() };
                roles.push((role, name.replace('*', side)));
            }
            parent = name;
        }
    }
    (with_other_axes(rig(sides, &bones), 11), roles)
}

/// A place on a person who stands in a T-pose. Two names with a `/` give the place between them.
fn station(name: &str) -> [f64; 3] {
    if let Some((from, to)) = name.split_once('/') {
        return [0, 1, 2].map(|axis| (station(from)[axis] + station(to)[axis]) / 2.0);
    }
    match name {
        "floor" => [0.0, 0.0, 0.0],
        "hips" => [0.0, 0.98, 0.0],
        "waist" => [0.0, 1.1, -0.01],
        "chest" => [0.0, 1.33, -0.02],
        "neck" => [0.0, 1.5, -0.02],
        "head" => [0.0, 1.6, 0.01],
        "crown" => [0.0, 1.8, 0.02],
        "collar" => [0.05, 1.44, 0.01],
        "shoulder" => [0.18, 1.43, -0.04],
        "elbow" => [0.46, 1.43, -0.05],
        "wrist" => [0.72, 1.43, -0.04],
        "knuckle" => [0.81, 1.43, -0.03],
        "nail" => [0.9, 1.43, -0.03],
        "hip" => [0.09, 0.93, 0.0],
        "knee" => [0.09, 0.51, 0.01],
        "ankle" => [0.09, 0.09, -0.02],
        "heel" => [0.09, 0.0, -0.07],
        "ball" => [0.09, 0.02, 0.11],
        "toenail" => [0.09, 0.02, 0.18],
        _ => panic!("no station {name}"),
    }
}

const CONVENTIONS: [([&str; 2], &str); 9] = [
    (["Left", "Right"], "> m:Hips@hips=hips, m:Spine@waist=spine, m:Spine2@chest, m:Neck@neck=neck, m:Head@head=head, m:HeadTop_End@crown;
      m:Spine2 > m:*Shoulder@collar=Shoulder, m:*Arm@shoulder=UpperArm, m:*ForeArm@elbow=LowerArm, m:*Hand@wrist=Hand, m:*HandIndex1@knuckle, m:*HandIndex2@nail;
      m:Hips > m:*UpLeg@hip=UpperLeg, m:*Leg@knee=LowerLeg, m:*Foot@ankle=Foot, m:*ToeBase@ball=Toes, m:*Toe_End@toenail"),
    (["l", "r"], "> root@floor, pelvis@hips=hips, spine_01@waist=spine, spine_05@chest, neck_01@neck=neck, neck_02@neck/head, head@head=head;
      spine_05 > clavicle_*@collar=Shoulder, upperarm_*@shoulder=UpperArm, upperarm_twist_01_*@shoulder/elbow;
      upperarm_* > lowerarm_*@elbow=LowerArm, lowerarm_twist_01_*@elbow/wrist; lowerarm_* > hand_*@wrist=Hand, wrist_inner_*@wrist;
      pelvis > thigh_*@hip=UpperLeg, calf_*@knee=LowerLeg, foot_*@ankle=Foot, ball_*@ball=Toes; thigh_* > thigh_twist_01_*@hip/knee;
      root > ik_foot_root@floor, ik_foot_*@ankle; root > ik_hand_root@floor, ik_hand_*@wrist"),
    (["L", "R"], "> DEF-spine@hips=hips, DEF-spine.001@waist=spine, DEF-spine.003@chest, DEF-spine.004@neck=neck, DEF-spine.005@neck/head, DEF-spine.006@head=head;
      DEF-spine.003 > DEF-shoulder.*@collar=Shoulder, DEF-upper_arm.*@shoulder=UpperArm, DEF-upper_arm.*.001@shoulder/elbow, DEF-forearm.*@elbow=LowerArm, DEF-forearm.*.001@elbow/wrist, DEF-hand.*@wrist=Hand;
      DEF-spine > DEF-thigh.*@hip=UpperLeg, DEF-thigh.*.001@hip/knee, DEF-shin.*@knee=LowerLeg, DEF-shin.*.001@knee/ankle, DEF-foot.*@ankle=Foot, heel.02.*@heel;
      DEF-foot.* > DEF-toe.*@ball=Toes; DEF-spine > DEF-pelvis.*@hips"),
    (["Left", "Right"], "> Reference@floor, Hips@hips=hips, Spine@waist=spine, Spine1@chest, Neck@neck=neck, Head@head=head;
      Spine1 > *Shoulder@collar=Shoulder, *Arm@shoulder=UpperArm, *ArmRoll@shoulder/elbow, *ForeArm@elbow=LowerArm, *ForeArmRoll@elbow/wrist, *Hand@wrist=Hand;
      Hips > *UpLeg@hip=UpperLeg, *UpLegRoll@hip/knee, *Leg@knee=LowerLeg, *LegRoll@knee/ankle, *Foot@ankle=Foot"),
    (["l", "r"], "> Genesis@floor, hip@hips=hips, abdomenLower@waist=spine, chestUpper@chest, neckLower@neck=neck, neckUpper@neck/head, head@head=head;
      chestUpper > *Collar@collar=Shoulder, *ShldrBend@shoulder=UpperArm, *ShldrTwist@shoulder/elbow, *ForearmBend@elbow=LowerArm, *ForearmTwist@elbow/wrist, *Hand@wrist=Hand;
      hip > pelvis@hips, *ThighBend@hip=UpperLeg, *ThighTwist@hip/knee, *Shin@knee=LowerLeg, *Foot@ankle=Foot, *Metatarsals@ankle/ball, *Toe@ball=Toes"),
    (["left", "right"], "> pelvis@hips=hips, spine1@waist=spine, spine3@chest, neck@neck=neck, head@head=head;
      spine3 > *_collar@collar=Shoulder, *_shoulder@shoulder=UpperArm, *_elbow@elbow=LowerArm, *_wrist@wrist=Hand, *_hand@knuckle;
      pelvis > *_hip@hip=UpperLeg, *_knee@knee=LowerLeg, *_ankle@ankle=Foot, *_foot@ball=Toes"),
    (["L", "R"], "> torso_joint_1@hips=hips, torso_joint_2@waist=spine, torso_joint_3@chest, neck_joint_1@neck=neck, neck_joint_2@head=head;
      torso_joint_3 > arm_joint_*_1@shoulder=UpperArm, arm_joint_*_2@elbow=LowerArm, arm_joint_*_3@wrist=Hand;
      torso_joint_1 > leg_joint_*_1@hip=UpperLeg, leg_joint_*_2@knee=LowerLeg, leg_joint_*_3@ankle=Foot, leg_joint_*_5@ball=Toes"),
    (["izq", "der"], "> cadera@hips=hips, columna@waist=spine, pecho@chest, cuello@neck=neck, cabeza@head=head;
      pecho > hombro_*@collar=Shoulder, brazo_*@shoulder=UpperArm, antebrazo_*@elbow=LowerArm, mano_*@wrist=Hand, dedo_*@knuckle;
      cadera > muslo_*@hip=UpperLeg, pierna_*@knee=LowerLeg, pie_*@ankle=Foot, punta_*@ball=Toes"),
    (["Letf", "Right"], "> Bip01@hips, Pelvis@hips=hips, Spine@hips/waist, Spine1@waist=spine, Spine2@chest, Neck@neck=neck, Head@head=head;
      Neck > * Clavicle@collar=Shoulder, * UpperArm@shoulder=UpperArm, * Forearm@elbow=LowerArm, * Hand@wrist=Hand;
      Spine > * Thigh@hip=UpperLeg, * Calf@knee=LowerLeg, * Foot@ankle=Foot, * Toe0@ball=Toes"),
];

fn assert_roles(asset: &Asset, expected: &[(String, String)], bone_named: &Asset) {
    for (role, name) in expected {
        let found =
            asset.rig.humanoid.bone(role).map(|bone| &bone_named.rig.skeleton.bones[bone].name);
        assert_eq!(found, Some(name), "{role} of {}", asset.rig.skeleton.bones[1].name);
    }
}

#[test]
fn every_convention_is_read() {
    for (sides, chains) in CONVENTIONS {
        let (asset, expected) = convention(sides, chains);
        assert_roles(&identified(asset.clone()), &expected, &asset);
    }
}

#[test]
fn every_conventions_limbs_are_found_by_shape_alone() {
    for (sides, chains) in CONVENTIONS {
        let (asset, mut expected) = convention(sides, chains);
        expected.retain(|(role, _)| {
            ["Arm", "Leg", "Hand", "Foot"].iter().any(|part| role.ends_with(part))
        });
        let nameless = renamed(yawed(asset.clone(), 180.0), |index, _| format!("joint{index}"));
        assert_roles(&identified(nameless), &expected, &asset);
    }
}

#[test]
fn names_outweigh_odd_proportions_and_added_connectors() {
    let trunk = "> Hips@hips=hips, Spine@waist, Chest@chest, Neck@neck, Head@head";
    for limbs in [
        // From the collarbone to the elbow is as long as the forearm, and the upper arm is half that.
        "Chest > *Shoulder@shoulder=Shoulder, *Arm@shoulder/elbow=UpperArm, *ForeArm@elbow=LowerArm, *Hand@wrist=Hand;
         Hips > *UpLeg@hip=UpperLeg, *Leg@knee=LowerLeg, *Foot@ankle=Foot",
        "Chest > UpArm_*@shoulder=UpperArm, LoArm_*@elbow=LowerArm, Hand_*@wrist=Hand;
         Hips > __UpLeg_*@hips, UpLeg_*@hip=UpperLeg, LoLeg_*@knee=LowerLeg, Foot_*@ankle=Foot",
    ] {
        let (asset, expected) = convention(["Left", "Right"], &format!("{trunk}; {limbs}"));
        assert_roles(&identified(asset.clone()), &expected, &asset);
    }
}

#[test]
fn a_horse_whose_forelegs_are_named_as_legs_gets_no_roles() {
    let bones = [
        ("hips", "", [0.0, 1.3, -0.5]),
        ("spine", "hips", [0.0, 1.4, 0.5]),
        ("head", "spine", [0.0, 1.75, 1.1]),
        ("front_scapula_*", "spine", [0.1, 1.45, 0.48]),
        ("front_humerus_*", "front_scapula_*", [0.19, 1.1, 0.78]),
        ("front_leg_upper_*", "front_humerus_*", [0.2, 0.94, 0.62]),
        ("front_leg_lower_*", "front_leg_upper_*", [0.15, 0.52, 0.6]),
        ("front_leg_foot_*", "front_leg_lower_*", [0.15, 0.1, 0.6]),
    ];
    assert_eq!(identified(rig(["l", "r"], &bones)).rig.humanoid, Default::default());
}

#[test]
fn knees_tell_left_from_right_where_a_rig_without_toes_has_its_names_the_wrong_way_round() {
    let (mut asset, _) = convention(["Right", "Left"], CONVENTIONS[3].1);
    let (skeleton, mut crouch) = (&asset.rig.skeleton, rest_pose(&asset.rig.skeleton));
    let placed = model_pose(skeleton, &crouch);
    for knee in ["LeftLeg", "RightLeg"].map(|name| bone(skeleton, name)) {
        let bend = Quat::about(placed[knee].rotation.inverse() * Vec3::unit_x(), 0.8);
        crouch[knee].rotation = crouch[knee].rotation * bend;
    }
    asset.clips.push(Clip::new("crouch", 0.0, vec![crouch]));
    let rig = identified(asset).rig;
    assert_eq!(rig.humanoid.bone("leftFoot"), Some(bone(&rig.skeleton, "RightFoot")));
    assert_eq!(rig.humanoid.standing.unwrap().facing, 0.0);
}

#[test]
fn clips_that_hold_the_hips_at_the_floor_are_remarked_on() {
    let (mut asset, warnings) = (person(1), Mutex::new(Vec::new()));
    let mut sunk = rest_pose(&asset.rig.skeleton);
    sunk[1].translation = Vec3::zero();
    asset.clips.push(Clip::new("sunk", 0.0, vec![sunk]));
    roles::identify(&mut asset, &warnings);
    assert!(warnings.into_inner().unwrap().concat().contains("far from the floor"));
}

#[test]
fn wings_are_no_arms() {
    let winged = |_, name: &str| match name.split_once('.') {
        Some(("arm" | "forearm" | "hand", side)) => format!("wing_{}.{side}", name.len()),
        _ => name.to_owned(),
    };
    assert_eq!(identified(renamed(person(1), winged)).rig.humanoid, Default::default());
}

/// A rig whose arms end at its forearms.
fn handless(upper: &str, lower: &str) -> (Asset, Vec<(String, String)>) {
    let chains = format!(
        "> Hips@hips=hips, Spine@waist, Chest@chest, Neck@neck, Head@head;
         Chest > *Collar@collar=Shoulder, *{upper}@shoulder=UpperArm, *{lower}@elbow=LowerArm;
         Hips > *UpLeg@hip, *Leg@knee, *Foot@ankle=Foot, *Toe@ball"
    );
    convention(["Left", "Right"], &chains)
}

#[test]
fn a_collarbone_is_not_taken_for_the_upper_arm_of_a_rig_without_hands() {
    for [upper, lower] in [["Arm", "ForeArm"], ["UpperArm", "LowerArm"], ["UpperArm", "Elbow"]] {
        let (asset, expected) = handless(upper, lower);
        let found = identified(asset.clone());
        assert_roles(&found, &expected, &asset);
        assert_eq!(
            (found.rig.humanoid.bone("leftHand"), &found.rig.skeleton),
            (None, &asset.rig.skeleton)
        );
        found.to_bytes().unwrap();
    }
}

#[test]
fn forearms_without_hands_point_as_the_other_rigs_do() {
    let (whole, stumps) = (person(1), identified(handless("Arm", "ForeArm").0));
    // Both rest in a T-pose, so a forearm points along X as it is turned from there.
    let forearm = |asset: &Asset, pose: &[Transform]| {
        let (skeleton, bone) = (&asset.rig.skeleton, asset.rig.humanoid.bone("leftLowerArm"));
        let [rest, posed] = [&rest_pose(skeleton), pose]
            .map(|pose| model_pose(skeleton, pose)[bone.unwrap()].rotation);
        posed * rest.inverse() * Vec3::unit_x()
    };
    for (source, target) in
        [(&whole, &stumps), (&stumps, &whole), (&stumps, &scaled(stumps.clone(), 1.2))]
    {
        let map = maps::retarget_map(&source.rig, &target.rig, None, &Quiet).unwrap();
        let pose = random_pose(&source.rig.skeleton, 4);
        let carried =
            Retargeter::new(&map, &source.rig.skeleton, &target.rig.skeleton).unwrap().pose(&pose);
        let off = degrees(forearm(source, &pose), forearm(target, &carried));
        assert!(off < 3.0, "{off}°");
    }
}

#[test]
fn a_rig_that_rests_at_the_origin_with_splayed_legs_is_stood_on_the_floor() {
    let bones = convention(CONVENTIONS[0].0, CONVENTIONS[0].1).0;
    let upright = model_pose(&bones.rig.skeleton, &rest_pose(&bones.rig.skeleton));
    let legs = ["m:LeftUpLeg", "m:RightUpLeg"].map(|name| bone(&bones.rig.skeleton, name));
    let asset = identified(edited(bones, |pose| {
        pose[0].translation = Vec3::zero();
        for (leg, splay) in legs.into_iter().zip([0.35, -0.35]) {
            pose[leg].rotation = pose[leg].rotation
                * Quat::about(upright[leg].rotation.inverse() * Vec3::unit_z(), splay);
        }
    }));
    let standing = asset.rig.humanoid.standing.as_ref().unwrap();
    assert!((standing.hips - 0.98).abs() < 0.02 && standing.facing == 0.0, "{standing:?}");
    let pose: Vec<_> = standing.pose.iter().map(|&local| local.into()).collect();
    limb_vectors(&asset.rig, &pose)[4..]
        .iter()
        .for_each(|&bone| assert!(degrees(bone, -Vec3::unit_y()) < 0.01));
    // Elbows bend forwards and knees backwards.
    let placed = model_pose(&asset.rig.skeleton, &pose);
    let joints = ["leftLowerArm", "rightLowerArm", "leftLowerLeg", "rightLowerLeg"]
        .map(|role| asset.rig.humanoid.bone(role).unwrap());
    let axes = [-Vec3::unit_y(), Vec3::unit_y(), Vec3::unit_x(), Vec3::unit_x()];
    (0..4).for_each(|limb| {
        assert_near(placed[joints[limb]].rotation * widen(standing.hinges[limb]), axes[limb])
    });
}
