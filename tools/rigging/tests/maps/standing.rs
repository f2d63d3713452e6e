//! Standing references of rigs whose rest pose does not show how they stand.

use crate::rigs::*;
use crate::shared::*;
use throng_asset::Asset;
use throng_asset::math::{Posture, Quat, Vec3, skin_of_all_bones};

fn flattest_sole(asset: &Asset) -> f64 {
    frames(asset).iter().map(|frame| tilt(frame, role(asset, "leftFoot"))).fold(180.0, f64::min)
}

#[test]
#[ignore = "needs the corpus"]
fn a_rig_that_rests_in_a_jump_stands_as_it_was_bound() {
    let (source, jump) = (library("Walk_Loop"), shared("cases/rigs/rest-is-a-jump.gltf"));
    assert_eq!([named(&jump, "leftHand"), named(&jump, "rightFoot")], ["Hand.L", "Foot.R"]);
    let walk = onto(&source, &jump);
    assert!(limb_errors(&source.rig, &source.clips[0], &walk.rig, &walk.clips[0]).0 < 1.0);
    let [ankle, toes] = ["leftFoot", "leftToes"].map(|own| role(&walk, own));
    let is_flat = |frame: &Posture| (frame.span(toes, ankle).y - 0.07).abs() < 0.005;
    assert!(frames(&walk).iter().any(|frame| is_flat(frame) && frame.at(toes).y < 0.04));

    let mut unbound = jump;
    unbound.rig.skins.clear();
    assert_eq!(named(&identified(unbound), "leftHand"), "Hand.L");
}

#[test]
#[ignore = "needs the corpus"]
fn a_rig_that_rests_with_bent_knees_walks_on_the_floor() {
    let walk = onto(&library("Walk_Loop"), &shared("cases/rigs/rest-with-bent-knees.gltf"));
    assert!((lowest(&walk, "Foot") - 0.09).abs() < 0.03 && flattest_sole(&walk) < 2.0);
}

#[test]
#[ignore = "needs the corpus"]
fn level_foot_bones_in_a_zero_pose_do_not_tilt_the_soles() {
    for file in ["cases/rigs/level-foot-bones.bvh", "corpus/cmu-walk/02_01.bvh"] {
        let result = onto(&shared(file), &library("A_TPose"));
        assert!(flattest_sole(&result) < 6.0 && lowest(&result, "Toes") > -0.015, "{file}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_capture_whose_zero_pose_is_no_pose_stands_upright_on_the_floor() {
    let result = onto(&shared("corpus/accad/Male1_A1_Stand.bvh"), &library("A_TPose"));
    let all = frames(&result);
    let frame = &all[all.len() / 2];
    for part in ["hips", "upperChest"] {
        assert!(
            turn(frame, role(&result, part)).angle_to(Quat::IDENTITY).to_degrees() < 6.0,
            "{part}"
        );
    }
    assert!((frame.at(role(&result, "leftToes")).y - 0.015).abs() < 0.015);
}

#[test]
#[ignore = "needs the corpus"]
fn a_foot_that_never_comes_down_stands_like_the_other() {
    let dance = shared("corpus/rokoko/jesse_dance.bvh");
    assert!(lowest(&onto(&dance, &library("A_TPose")), "Toes") > lowest(&dance, "Toes") - 0.03);
}

#[test]
fn a_robot_with_short_legs_and_thick_feet_stands_on_its_own_floor() {
    let bones = [
        ("hips", "", [0.0, 0.45, 0.0]),
        ("spine", "hips", [0.0, 0.7, 0.0]),
        ("head", "spine", [0.0, 1.3, 0.0]),
        ("arm.*", "spine", [0.3, 1.1, 0.0]),
        ("forearm.*", "arm.*", [0.55, 1.1, 0.0]),
        ("hand.*", "forearm.*", [0.8, 1.1, 0.0]),
        ("thigh.*", "hips", [0.15, 0.42, 0.0]),
        ("shin.*", "thigh.*", [0.15, 0.28, 0.0]),
        ("foot.*", "shin.*", [0.15, 0.14, 0.0]),
    ];
    for is_skinned in [false, true] {
        let mut robot = rig(["L", "R"], &bones);
        robot.rig.skins.extend(is_skinned.then(|| skin_of_all_bones(&robot.rig.skeleton)));
        let skeleton = robot.rig.skeleton.clone();
        still(&mut robot, &Posture::rest(&skeleton));
        assert!((lowest(&onto(&identified(robot), &person(1)), "Foot") - 0.08).abs() < 1e-3);
    }
}

#[test]
fn a_head_with_axes_of_its_own_is_squared_by_its_eyes() {
    let mut source = person(0);
    let (head, count) = (role(&source, "head"), source.rig.skeleton.bones.len());
    let facing = Posture::rest(&source.rig.skeleton).rotation(head).inverse();
    for (name, x) in [("eye.L", 0.03), ("eye.R", -0.03)] {
        let mut eye = source.rig.skeleton.bones[count - 1].clone();
        (eye.name, eye.parent) = (name.to_owned(), Some(head as u32));
        eye.rest.translation = throng_asset::math::narrow(facing * Vec3::new(x, 0.08, 0.08));
        source.rig.skeleton.bones.push(eye);
    }
    let skeleton = source.rig.skeleton.clone();
    let mut pose = Posture::rest(&skeleton);
    still(&mut source, &pose);
    pose.turn(head, Quat::yaw(64f64.to_radians()));
    source.rig.skeleton.bones[head].rest = pose.locals()[head].into();
    let result = onto(&identified(source), &person(2));
    assert_same_turn(turn(&frames(&result)[0], role(&result, "head")), Quat::IDENTITY);
}

#[test]
#[ignore = "needs the corpus"]
fn a_clip_without_its_skin_gives_the_limbs_that_its_rig_file_does() {
    let (target, mut worst) = (shared("corpus/mesh2motion/human-female.glb"), 0.0f64);
    let knight = shared("corpus/kaykit/Knight.glb");
    let of_knight = |name: &str| Asset {
        rig: knight.rig.clone(),
        clips: knight.clips.iter().filter(|clip| clip.info.name == name).cloned().collect(),
    };
    let [walk, idle, sword] = ["Walk_Loop", "Idle_Loop", "Sword_Attack"].map(library);
    for rigged in [walk, idle, sword, of_knight("Walking_A"), of_knight("Idle")] {
        let mut alone = rigged.clone();
        alone.rig.skins.clear();
        let bones = alone.rig.skeleton.bones.iter_mut();
        bones.zip(&rigged.clips[0].poses[0]).for_each(|(bone, &first)| bone.rest = first.into());
        let results = [onto(&rigged, &target), onto(&identified(alone), &target)];
        let [expected, found] = [0, 1].map(|at| frames(&results[at]).swap_remove(0));
        for part in ["UpperArm", "LowerArm", "Hand", "UpperLeg", "Foot"] {
            for bone in ["left", "right"].map(|side| role(&target, &format!("{side}{part}"))) {
                let off = found.rotation(bone).angle_to(expected.rotation(bone)).to_degrees();
                assert!(off < 9.0, "{}: {part} is {off}° off", rigged.clips[0].info.name);
                worst = worst.max(off);
            }
        }
    }
    println!("the worst bone is {worst:.1}° off");
}
