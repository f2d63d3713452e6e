//! Bones without a role that must follow the body.

use crate::rigs::*;
use crate::shared::*;
use std::path::Path;
use throng_asset::math::{Posture, Quat, Vec3};
use throng_asset::{Asset, Quiet};
use throng_rigging::jobs::RetargetJob;
use throng_rigging::maps::RetargetForm;
use throng_rigging::roles::twists;

/// Checks that each first bone keeps its place and turn against the second.
fn assert_go_together(asset: &Asset, pairs: &[[&str; 2]]) {
    let rest = Posture::rest(&asset.rig.skeleton);
    for (frame, names) in
        frames(asset).iter().flat_map(|frame| pairs.iter().map(move |pair| (frame, pair)))
    {
        let [own, carrier] = names.map(|name| bone(&asset.rig.skeleton, name));
        assert_near(frame.span(carrier, own), turn(frame, carrier) * rest.span(carrier, own));
        assert_same_turn(turn(frame, own), turn(frame, carrier));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn ik_bones_and_second_legs_stay_on_their_joints_also_when_feet_are_planted() {
    let unreal = [
        ["ik_foot_l", "foot_l"],
        ["ik_hand_l", "hand_l"],
        ["ik_hand_gun", "hand_r"],
        ["ik_foot_root", "root"],
    ];
    let second =
        [["左足D", "左足"], ["左ひざD", "左ひざ"], ["右足首D", "右足首"], ["左足先EX", "左足首"]];
    for (file, pairs) in [("ik-bones", unreal), ("parallel-skinned-legs", second)] {
        let rig = shared(&format!("cases/rigs/{file}.gltf")).rig;
        for plant_feet in [false, true] {
            let (source_file, target_file) = (Path::new("a"), Path::new("b"));
            let job = RetargetJob {
                source_file,
                target_file,
                map: None,
                source_yaw: None,
                plant_feet,
                may_guess: false,
            };
            assert_go_together(
                &job.run(&library("Walk_Loop"), rig.clone(), &Quiet).unwrap().asset,
                &pairs,
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn loose_bones_go_with_the_bones_that_they_sit_on() {
    let (death, head, chest) = (library("Death01"), "DEF-spine.006", "DEF-spine.003");
    let pairs = [["DEF-nose", head], ["DEF-jaw", head], ["DEF-breast.L", chest]];
    for file in ["loose-face.gltf", "rigify-all-bones.glb"] {
        assert_go_together(&onto(&death, &shared(&format!("cases/rigs/{file}"))), &pairs);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn helpers_are_written_into_a_map_and_read_back() {
    let (source, target) = (library("Walk_Loop").rig, shared("cases/rigs/ik-bones.gltf").rig);
    let form = RetargetForm::automatic(&source, &target, &Quiet).unwrap();
    let text = form.to_json(&source.skeleton, &target.skeleton);
    assert!(text.contains("\"twists\"") && text.contains("\"carried\""));
    let read =
        RetargetForm::from_document(&document(&text), &source.skeleton, &target.skeleton, &Quiet);
    assert_eq!(read, Ok(form));
}

#[test]
fn a_bone_cannot_be_carried_by_one_under_it() {
    let members = r#""carried": [{"target": "arm.L", "carrier": "hand.L"}]"#;
    assert_says(
        retarget_form(&person(1), &person(2), members),
        &["carried by itself or by one under it"],
    );
}

#[test]
fn a_twist_bone_takes_its_share_of_a_turned_hand_and_none_of_its_bend() {
    let mut source = person(1);
    let (skeleton, hand) = (source.rig.skeleton.clone(), role(&source, "leftHand"));
    let mut pose = Posture::rest(&skeleton);
    let rolled = |degrees: f64| Quat::about(Vec3::unit_x(), degrees.to_radians());
    pose.turn(hand, Quat::about(Vec3::unit_z(), 0.7) * rolled(100.0));
    still(&mut source, &pose);
    let largest = |asset: &Asset| twists::largest(&asset.rig, &asset.clips[0]).unwrap();
    assert!(largest(&source).0 == hand && (largest(&source).1.to_degrees() - 100.0).abs() < 0.01);
    for in_chain in [false, true] {
        let target =
            renamed(with_twist_bones(person(2), in_chain), |_, name| format!("own {name}"));
        let result = onto(&source, &identified(target));
        let frame = &frames(&result)[0];
        assert_same_turn(
            turn(frame, bone(&result.rig.skeleton, "own forearm.L_twist")),
            rolled(50.0),
        );
        assert_same_turn(turn(frame, role(&result, "leftHand")), turn(&pose, hand));
        assert_near(frame.at(role(&result, "leftHand")), pose.at(hand));
        assert!((largest(&result).1.to_degrees() - 50.0).abs() < 0.01);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_pelvis_beside_the_spine_tilts_the_targets_hips() {
    let source = shared("cases/rigs/pelvis-beside-spine.gltf");
    let line = |asset: &Asset, time: f64| {
        let frame = Posture::new(&asset.rig.skeleton, asset.clips[0].sample(time));
        frame.span(role(asset, "rightUpperLeg"), role(asset, "leftUpperLeg"))
    };
    for target in ["corpus/mesh2motion/human-female.glb", "cases/rigs/parallel-skinned-legs.gltf"] {
        let result = onto(&source, &shared(target));
        for time in [0.0, 0.25, 0.5, 1.0] {
            assert!(degrees(line(&source, time), line(&result, time)) < 2.0, "{target}");
        }
    }
}
