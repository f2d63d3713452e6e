//! Roles and automatic maps on real rigs.

use crate::rigs::*;
use std::path::Path;
use std::sync::LazyLock;
use throng_asset::math::{Quat, Transform, Vec3, model_pose};
use throng_asset::{Asset, Clip, Quiet, motion};
use throng_files::import::{ImportOptions, import};
use throng_rigging::maps::{self, MirrorForm, RetargetForm, mirror_clip, retarget_clip};

/// The rig of the first file with at most three clips, of at most three seconds.
fn load(files: &[&str]) -> Asset {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let files: Vec<_> = files.iter().map(|file| corpus.join(file)).collect();
    let mut asset = import(&files, &ImportOptions::default(), &Quiet).unwrap().into_frames();
    if asset.clips.len() > 3 {
        asset.clips.retain(|clip| {
            ["Walk", "Sprint_Loop", "Sword_Attack", "Running_A", "Cheer", "Walking"]
                .contains(&&*clip.info.name)
        });
    }
    asset
        .clips
        .iter_mut()
        .filter(|clip| clip.info.duration > 3.0)
        .for_each(|clip| *clip = motion::trim(clip, 0.0, 3.0));
    asset
}

fn retargeted(source: &Asset, clip: &Clip, target: &Asset) -> Clip {
    let map = maps::retarget_map(&source.rig, &target.rig, None, &Quiet).unwrap();
    retarget_clip(&map, &source.rig, &target.rig, clip).unwrap()
}

/// Ten humanoids of different make. Those without motion of their own get the first one's.
static HUMANOIDS: LazyLock<Vec<(&str, Asset)>> = LazyLock::new(|| {
    let files: [&[&str]; 10] = [
        &["quaternius-ual/AnimationLibrary_Godot_Standard.gltf"],
        &["mesh2motion/human-female.glb"],
        &["mesh2motion/human-bunny.glb"],
        &["kaykit/Knight.glb"],
        &["kenney/characterMedium.fbx", "kenney/walk.fbx"],
        &["rocketbox/Male_Adult_17.fbx"],
        &["ozz-pab/skeleton.fbx", "ozz-pab/walk.fbx"],
        &["cmu-walk/02_01.bvh"],
        &["cmu-salsa/60_10_scaled.bvh"],
        &["khronos-ozz/cesium_man.gltf"],
    ];
    let mut set: Vec<_> = files.map(|files| (files[0], load(files))).into();
    let first = set[0].1.clone();
    for (_, asset) in set
        .iter_mut()
        .filter(|(name, asset)| asset.clips.is_empty() || name.starts_with("rocketbox"))
    {
        asset.clips = vec![retargeted(&first, &first.clips[1], asset)];
    }
    set
});

#[test]
#[ignore = "needs the corpus"]
fn limbs_follow_within_five_degrees_between_every_two_humanoids() {
    let mut worst = 0.0f64;
    for (from, source) in HUMANOIDS.iter() {
        for (onto, target) in HUMANOIDS.iter().filter(|(onto, _)| onto != from) {
            for clip in &source.clips {
                let (angle, stretch) =
                    limb_errors(&source.rig, clip, &target.rig, &retargeted(source, clip, target));
                assert!(
                    angle < 5.0 && stretch < 1e-3,
                    "{} of {from} on {onto}: {angle}°, {stretch}",
                    clip.info.name
                );
                worst = worst.max(angle);
            }
        }
    }
    println!("the worst limb is {worst:.2}° off");
}

#[test]
#[ignore = "needs the corpus"]
fn mirrored_limbs_are_within_three_degrees_of_the_other_sides_image() {
    let mut worst = 0.0f64;
    for (name, asset) in HUMANOIDS.iter() {
        let map = maps::mirror_map(asset, None, &Quiet).unwrap();
        let normal = if name.contains("cesium") { Vec3::unit_z() } else { Vec3::unit_x() };
        for clip in &asset.clips {
            for (before, after) in
                clip.poses.iter().zip(&mirror_clip(&map, &asset.rig, clip).unwrap().poses)
            {
                let (before, after) =
                    (limb_vectors(&asset.rig, before), limb_vectors(&asset.rig, after));
                worst = (0..8)
                    .map(|bone| degrees(after[bone], before[bone ^ 2].reflected(normal)))
                    .fold(worst, f64::max);
            }
        }
        assert!(worst < 3.0, "{name}: {worst}°");
        let sided =
            |bone: &usize| asset.rig.skeleton.bones[*bone].name.to_lowercase().contains("left");
        assert!(
            (0..map.partners.len()).filter(sided).all(|bone| map.partners[bone] as usize != bone),
            "{name}"
        );
    }
    println!("the worst limb is {worst:.4}° off");
}

#[test]
#[ignore = "needs the corpus"]
fn written_maps_read_back_as_the_same_maps() {
    for ((_, source), (name, target)) in HUMANOIDS.iter().zip(HUMANOIDS.iter().cycle().skip(3)) {
        let (from, onto) = (&source.rig.skeleton, &target.rig.skeleton);
        let form = RetargetForm::automatic(&source.rig, &target.rig, &Quiet).unwrap();
        assert_eq!(
            RetargetForm::from_document(&document(&form.to_json(from, onto)), from, onto, &Quiet),
            Ok(form),
            "{name}"
        );
        let form = MirrorForm::automatic(target, &Quiet);
        assert_eq!(
            MirrorForm::from_document(&document(&form.to_json(onto)), onto, &Quiet),
            Ok(form),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn limbs_and_facing_are_found_however_a_rig_is_disguised() {
    let others = [
        "cmu-max/131_01.bvh",
        "cmu-fbx/07_01_cmu.fbx",
        "vrma/test.vrma",
        "ufbx/maya_human_ik_7400_binary.fbx",
    ]
    .map(|file| (file, load(&[file])));
    let mut faults = Vec::new();
    for (name, original) in HUMANOIDS.iter().chain(&others) {
        for (disguise, yaw, size) in (0..12)
            .zip([0.0, 90.0, 180.0, -37.0, 140.0].into_iter().cycle())
            .map(|(at, yaw)| (at, yaw, [1.0, 0.01, 60.0, 1.0][at % 4]))
        {
            let mut asset = original.clone();
            if disguise % 3 > 0 {
                asset = with_twist_bones(asset, disguise % 3 == 2);
            }
            if disguise >= 6 {
                asset.clips.clear();
            }
            let nameless = disguise % 6 >= 3;
            let rename = |index: usize, name: &str| {
                if nameless {
                    format!("n{index}")
                } else {
                    format!("Rig7:{}", name.replace("Left", "L_").replace("Right", "R_"))
                }
            };
            let expected = asset.rig.humanoid.clone();
            let found = identified(yawed(
                scaled(with_other_axes(renamed(asset.clone(), rename), 5), size),
                yaw,
            ))
            .rig
            .humanoid;
            // The Knight has a wrist and a hand, which only their names tell apart.
            let either = |role: &str| nameless && name.contains("Knight") && role.ends_with("Hand");
            let sure = |role: &str| {
                !either(role) && {
                    ["Arm", "Leg", "Hand", "Foot", "head"].iter().any(|part| role.ends_with(part))
                }
            };
            let bone_name =
                |bone: Option<usize>| bone.map(|bone| &asset.rig.skeleton.bones[bone].name);
            for (role, _) in expected
                .roles
                .iter()
                .filter(|(role, _)| sure(role) && found.bone(role) != expected.bone(role))
            {
                faults.push(format!(
                    "{name}, disguise {disguise}: {role} is {:?}",
                    bone_name(found.bone(role))
                ));
            }
            let turn = found
                .standing
                .zip(expected.standing)
                .map(|(found, expected)| Quat::yaw(f64::from(found.facing - expected.facing)));
            if turn.is_none_or(|turn| turn.angle_to(Quat::yaw(yaw.to_radians())).to_degrees() > 3.0)
            {
                faults.push(format!(
                    "{name}, disguise {disguise}: it faces another way, {:?}",
                    turn.map(|t| t.heading().to_degrees())
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn beasts_get_no_roles_and_mirror_with_every_pair() {
    for (file, pairs) in [("khronos-bevy/Fox.glb", 7), ("mesh2motion/spider-animations.glb", 23)] {
        let named = load(&[file]);
        for asset in [identified(renamed(named.clone(), |index, _| format!("n{index}"))), named] {
            assert_eq!(asset.rig.humanoid, Default::default(), "{file}");
            let (map, clip) = (maps::mirror_map(&asset, None, &Quiet).unwrap(), &asset.clips[0]);
            assert_eq!(
                map.partners
                    .iter()
                    .enumerate()
                    .filter(|&(bone, &partner)| bone < partner as usize)
                    .count(),
                pairs,
                "{file}"
            );
            let [before, after] = [clip, &mirror_clip(&map, &asset.rig, clip).unwrap()]
                .map(|clip| model_pose(&asset.rig.skeleton, &clip.sample(0.3)));
            for (own, &partner) in after.iter().zip(&map.partners) {
                assert_near(
                    own.position(),
                    before[partner as usize].position().reflected(Vec3::unit_x()),
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn one_take_on_two_rigs_comes_close_when_retargeted() {
    let [daz, motion_builder] =
        ["cmu-misc/05_20-daz.bvh", "cmu-misc/05_20-mb.bvh"].map(|file| load(&[file]));
    for (source, target) in [(&daz, &motion_builder), (&motion_builder, &daz)] {
        let baked = retargeted(source, &source.clips[0], target);
        let vectors = |clip: &Clip| {
            (1..30)
                .flat_map(|step| limb_vectors(&target.rig, &clip.sample(f64::from(step) / 10.0)))
                .collect::<Vec<_>>()
        };
        let angles: Vec<f64> = vectors(&baked)
            .into_iter()
            .zip(vectors(&target.clips[0]))
            .map(|(a, b)| degrees(a, b))
            .collect();
        let mean = angles.iter().sum::<f64>() / angles.len() as f64;
        println!("the limbs are {mean:.1}° from the other conversion's on average");
        assert!(mean < 10.0, "{mean}°");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_clip_file_that_rests_in_mid_stride_gives_what_its_rig_file_does() {
    for (file, rigged) in [("kenney/walk.fbx", 4), ("ozz-pab/walk.fbx", 6)] {
        let (alone, rigged, target) = (load(&[file]), &HUMANOIDS[rigged].1, &HUMANOIDS[0].1);
        let walk = |asset: &Asset| asset.clips.last().unwrap().clone();
        let onto = |target: &Asset| {
            [&alone, rigged]
                .map(|source| (target.rig.clone(), retargeted(source, &walk(source), target)))
        };
        let mirrored = [&alone, rigged].map(|asset| {
            (
                asset.rig.clone(),
                mirror_clip(
                    &maps::mirror_map(asset, None, &Quiet).unwrap(),
                    &asset.rig,
                    &walk(asset),
                )
                .unwrap(),
            )
        });
        for (what, results, limit) in [
            ("mirror", mirrored, 10.0),
            ("its rig", onto(rigged), 1.0),
            ("another rig", onto(target), 7.0),
        ] {
            for role in [
                "hips",
                "chest",
                "head",
                "leftUpperArm",
                "leftHand",
                "rightHand",
                "leftFoot",
                "rightFoot",
            ] {
                let [found, expected] = results.each_ref().map(|(rig, clip)| {
                    model_pose(&rig.skeleton, &clip.sample(0.4))[rig.humanoid.bone(role).unwrap()]
                        .rotation
                });
                let off = found.angle_to(expected).to_degrees();
                println!("{file}, {what}: {role} is {off:.1}° off");
                assert!(off < limit, "{file}, {what}: {role} is {off:.1}° off");
            }
        }
    }
}

/// Directions that show twist: across each row of knuckles, along each hand, and along each foot
/// as it would be if flat when standing; and the head's forward.
fn extremities(asset: &Asset, pose: &[Transform]) -> Vec<Option<Vec3>> {
    let (skeleton, humanoid) = (&asset.rig.skeleton, &asset.rig.humanoid);
    let standing = humanoid.standing.as_ref().unwrap();
    let stood =
        model_pose(skeleton, &standing.pose.iter().map(|&local| local.into()).collect::<Vec<_>>());
    let (placed, facing) = (model_pose(skeleton, pose), Quat::yaw(standing.facing.into()));
    let turned = |role: &str, axis: Vec3| {
        humanoid
            .bone(role)
            .map(|bone| placed[bone].rotation * stood[bone].rotation.inverse() * facing * axis)
    };
    let mut directions = vec![turned("head", Vec3::unit_z()), turned("head", Vec3::unit_y())];
    for side in ["left", "right"] {
        let at = |part: &str| {
            humanoid.bone(&format!("{side}{part}")).map(|bone| placed[bone].position())
        };
        let knuckles = at("IndexProximal").zip(at("LittleProximal")).zip(at("Hand"));
        directions
            .push(knuckles.map(|((index, little), hand)| (index - hand).cross(little - hand)));
        directions.push(turned(&format!("{side}Foot"), Vec3::unit_y()));
    }
    directions
        .into_iter()
        .map(|direction| direction.map(|direction| facing.inverse() * direction))
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn palms_soles_and_heads_face_as_the_sources_do() {
    for (from, source) in HUMANOIDS.iter() {
        for (onto, target) in HUMANOIDS.iter() {
            let clip = source.clips.last().unwrap();
            let (theirs, ours) = (
                extremities(source, &clip.sample(0.5)),
                extremities(target, &retargeted(source, clip, target).sample(0.5)),
            );
            for (part, (theirs, ours)) in theirs.into_iter().zip(ours).enumerate() {
                let off = theirs.zip(ours).map_or(0.0, |(theirs, ours)| degrees(theirs, ours));
                assert!(off < 5.0, "part {part} of {from} on {onto} is {off}° off");
            }
        }
    }
}
