//! Live retargeting and mirroring.

use crate::reference::{self, model_rotations, reflect, reflect_turn};
use crate::support::*;
use throng::{Layout, Poses, Program, Simd};
use throng_asset::{Asset, Clip, Quiet};
use throng_formats::{Carried, Local, RetargetMap, Rig, TranslationMode, Twist};
use throng_rigging::maps::{mirror_clip, mirror_map, retarget_clip, retarget_map};

/// The target, with the results of a crowd and of a batch.
fn retargeted(
    source: &Cast,
    (mut rig, map): (Rig, &RetargetMap),
    simd: Simd,
    moments: &[(usize, f32)],
) -> (Cast, [Vec<Vec<Mat4>>; 2]) {
    rig.retargets = vec![map.clone()];
    let target = Cast::new(rig, Vec::new());
    let map = target.archive.retarget_maps().next().unwrap();
    let mut program = Program::builder(&target.skeleton);
    let slot = program.slot(&source.set());
    program.sample(slot).retarget(&map);
    let mut scene = Scene::new(program, simd, moments.len());
    scene.hold(source, slot, moments);
    let mut poses = Poses::new(&target.skeleton, moments.len()).with_simd(simd).unwrap();
    poses.retarget(&sampled(&source.set(), simd, moments), &map).unwrap();
    (target, [scene.step(0.0).all(), posed(&mut poses)])
}

/// The results of a crowd and of a batch, in which every third character is not mirrored.
fn mirrored(cast: &Cast, simd: Simd, moments: &[(usize, f32)]) -> [Vec<Vec<Mat4>>; 2] {
    let (map, (mut program, [slot])) = (cast.archive.mirror_maps().next().unwrap(), sampling(cast));
    let switches = Vec::from_iter((0..moments.len()).map(is_mirrored));
    let switch = program.parameter("mirrored", 0.0);
    program.mirror(&map, switch);
    let mut scene = Scene::new(program, simd, moments.len());
    scene.hold(cast, slot, moments);
    scene.set(switch, &Vec::from_iter(switches.iter().map(|&on| f32::from(on))));
    let mut poses = sampled(&cast.set(), simd, moments);
    poses.mirror(&map, &switches).unwrap();
    [scene.step(0.0).all(), posed(&mut poses)]
}

fn is_mirrored(row: usize) -> bool {
    row % 3 != 2
}

/// Some frames of the first clip, at which baked and live results must agree.
fn frames(clip: &Clip) -> Vec<(usize, f32)> {
    let frames = (0..clip.poses.len()).step_by(clip.poses.len().div_ceil(7));
    frames.map(|frame| (0, clip.frame_time(frame) as f32)).collect()
}

/// Gives a map gaps, crossed branches, weights, blends of two sources, every mode and references.
fn scramble(dice: &mut Dice, map: &mut RetargetMap) {
    let (sources, pelvis) = (map.source_reference.len(), map.pelvis.as_mut().unwrap());
    map.follows.retain(|follow| follow.target == pelvis.target || dice.below(5) > 0);
    for follow in map.follows.iter_mut().filter(|follow| follow.target != pelvis.target) {
        match dice.below(8) {
            0 => follow.source = dice.below(sources) as u32,
            1 => follow.towards = Some((dice.below(sources) as u32, dice.share())),
            2 => follow.rotation_weight = dice.share(),
            3 => follow.translation = TranslationMode::Scaled,
            4 => follow.translation = TranslationMode::Absolute,
            5 => follow.scale = follow.target > pelvis.target,
            _ => {}
        }
    }
    (pelvis.horizontal, pelvis.vertical) = (dice.between(0.0, 2.0), dice.between(0.0, 2.0));
    [pelvis.absolute, pelvis.to_source] = [(); 2].map(|()| [(); 3].map(|()| dice.share()));
    (pelvis.translation_weight, map.source_yaw) = (dice.between(0.3, 1.0), 3.0 * dice.share());
    for local in map.source_reference.iter_mut().chain(&mut map.target_reference) {
        local.rotation = xyzw(to_quat(local.rotation) * dice.turn(0.3));
    }
}

#[test]
fn any_retarget_map_follows_the_model_space_formula_and_the_baked_clip() {
    property(|dice, top, simd| {
        let (source, rig) = (Cast::random(dice, top, Scales::NonUniform), person(dice, top, 0.8));
        let mut map = map_by_name(&source.rig, &rig, 0.8);
        scramble(dice, &mut map);
        let (frames, random) = (frames(&source.clips[0]), source.moments(dice, COUNT));
        let moments = [frames.clone(), random].concat();
        let (target, results) = retargeted(&source, (rig, &map), simd, &moments);
        let baked = retarget_clip(&map, &source.rig, &target.rig, &source.clips[0]).unwrap();
        for actual in results {
            let rigs = [&source.rig, &target.rig];
            target.check(&actual, |row| {
                reference::retarget(&map, rigs, &source.pose_at(moments[row]))
            });
            target.check(&actual[..frames.len()], |row| {
                reference::sample(&baked, frames[row].1.into())
            });
        }
    });
}

#[test]
fn twist_bones_take_their_share_and_carried_bones_keep_their_place_live_and_baked() {
    property(|dice, top, simd| {
        let (source, rig) = (Cast::random(dice, top, Scales::Fixed), person(dice, top, 0.8));
        let mut map = map_by_name(&source.rig, &rig, 0.8);
        let index =
            |name: &str| rig.skeleton.bones.iter().position(|bone| bone.name == name).unwrap();
        let [limb, twisted, hand, carried] =
            ["leftUpperArm", "leftLowerArm", "leftHand", "rightHand"].map(index);
        let (axis, share) = (dice.turn(3.0) * Vec3::unit_x(), dice.share());
        map.follows.retain(|follow| ![twisted, carried].contains(&(follow.target as usize)));
        let (bone, towards) = (twisted as u32, hand as u32);
        let stored = [axis.x, axis.y, axis.z].map(|part| part as f32);
        map.helpers.twists.push(Twist { bone, limb: limb as u32, towards, axis: stored, share });
        map.helpers.carried.push(Carried { bone: carried as u32, carrier: hand as u32 });
        let moments = frames(&source.clips[0]);
        let (target, results) = retargeted(&source, (rig, &map), simd, &moments);
        let baked = retarget_clip(&map, &source.rig, &target.rig, &source.clips[0]).unwrap();
        let rest = target.matrices(&target.rest());
        for actual in results {
            target.check(&actual, |row| reference::sample(&baked, moments[row].1.into()));
            for pose in actual {
                let turn = |bone: usize| rotation(pose[bone]) * rotation(rest[bone]).inverse();
                // What is left of the hand's turn after the shortest swing of the axis is its twist.
                let between = turn(limb).inverse() * turn(hand);
                let twist = Quat::arc(axis, between * axis).inverse() * between;
                assert_turned(
                    turn(twisted),
                    turn(limb) * Quat::IDENTITY.slerp(twist, share.into()),
                );
                let expected = pose[hand] * rest[hand].inversed() * rest[carried];
                assert_at(origin(pose[carried]), origin(expected));
                assert_turned(rotation(pose[carried]), rotation(expected));
            }
        }
    });
}

#[test]
fn a_larger_copy_with_other_axes_and_units_gets_larger_positions() {
    property(|dice, top, simd| {
        let mut rig = person(dice, top, 1.0);
        let mut clip = with_fixed_lengths(&rig, random_clip(dice, &rig, "a", Scales::Fixed));
        if top != Top::Hips {
            clip.poses.iter_mut().for_each(|pose| pose[0] = rig.skeleton.bones[0].rest.into());
        }
        let source = Cast::new(rig, vec![clip]);
        rig = person(dice, if top == Top::Root { Top::Centimetres } else { Top::Root }, 1.3);
        let (map, moments) = (map_by_name(&source.rig, &rig, 1.3), source.moments(dice, COUNT));
        let (target, results) = retargeted(&source, (rig, &map), simd, &moments);
        for (actual, &moment) in results.iter().flat_map(|actual| actual.iter().zip(&moments)) {
            for (bone, expected) in source.matrices(&source.pose_at(moment)).into_iter().enumerate()
            {
                let bone = target.bone(source.skeleton.bone_name(bone).unwrap());
                assert_at(origin(actual[bone]), origin(expected) * 1.3);
            }
        }
    });
}

#[test]
fn mirroring_reflects_positions_and_turns() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let (moments, rest) = (cast.moments(dice, COUNT), model_rotations(&cast.rig, &cast.rest()));
        for actual in mirrored(&cast, simd, &moments) {
            for row in (0..COUNT).filter(|&row| is_mirrored(row)) {
                let plain = cast.matrices(&cast.pose_at(moments[row]));
                for (bone, &other) in cast.rig.mirrors[0].partners.iter().enumerate() {
                    let (own, theirs) = (actual[row][bone], plain[other as usize]);
                    assert_at(origin(own), reflect(origin(theirs), 0));
                    let turn = reflect_turn(rotation(theirs) * rest[other as usize].inverse(), 0);
                    assert_turned(rotation(own) * rest[bone].inverse(), turn);
                }
            }
        }
    });
}

#[test]
fn mirroring_on_any_axis_follows_the_formula_and_the_baked_clip() {
    property(|dice, top, simd| {
        let Cast { mut rig, clips, .. } = Cast::random(dice, top, Scales::NonUniform);
        rig.mirrors[0].axis = dice.below(3) as u8;
        let cast = Cast::new(rig, clips);
        let (map, moments) =
            (&cast.rig.mirrors[0], [vec![(0, 0.0)], cast.moments(dice, COUNT)].concat());
        let baked = mirror_clip(map, &cast.rig, &cast.clips[0]).unwrap();
        for actual in mirrored(&cast, simd, &moments) {
            cast.check(&actual[..1], |_| baked.poses[0].clone());
            cast.check(&actual, |row| match (is_mirrored(row), cast.pose_at(moments[row])) {
                (true, pose) => reference::mirror(map, &cast.rig, &pose),
                (false, pose) => pose,
            });
        }
        let (mut poses, winks) = (
            sampled(&cast.set(), simd, &moments),
            Layout::float_tracks(&["wink_l", "smile", "wink_r"]),
        );
        let mut expected = rows(&mut poses, &winks);
        expected.iter_mut().for_each(|row| row.reverse());
        poses
            .mirror(&cast.archive.mirror_map("sides").unwrap(), &vec![true; moments.len()])
            .unwrap();
        assert_eq!(rows(&mut poses, &winks), expected);
    });
}

#[test]
fn authored_poses_with_limbs_at_scale_minus_one_skin_and_reflect() {
    property(|dice, top, simd| {
        let cast = Cast::new(person(dice, top, 1.0), Vec::new());
        let rest = cast.skeleton.rest_pose();
        assert_eq!(rest[cast.bone("rightUpperArm")].scale, [-1.0; 3]);
        let mut pose = rest.clone();
        pose.iter_mut()
            .for_each(|local| local.rotation = xyzw(to_quat(local.rotation) * dice.turn(1.0)));
        // Plain products of the authored matrices, with their reflections left in.
        let [bound, moved] = [&rest, &pose].map(|pose| {
            let widen = |&throng::Transform { translation, rotation, scale }| {
                Local { translation, rotation, scale }.into()
            };
            cast.matrices(&Vec::from_iter(pose.iter().map(widen)))
        });
        let palette =
            Vec::from_iter(moved.iter().zip(&bound).map(|(&now, bound)| now * bound.inversed()));

        let mut poses = Poses::new(&cast.skeleton, 1).with_simd(simd).unwrap();
        let mut read = rest.clone();
        poses.set_local(0, &pose).unwrap();
        poses.local(0, &mut read).unwrap();
        assert_eq!(read, pose);
        let layout = Layout::palette().unpadded();
        assert_matrices(&matrices(&rows(&mut poses, &layout)[0]), &palette);
        poses.mirror(&cast.archive.mirror_map("sides").unwrap(), &[true]).unwrap();
        let entries = matrices(&rows(&mut poses, &layout)[0]);
        for (entry, &other) in entries.iter().zip(&cast.rig.mirrors[0].partners) {
            let point = origin(bound[other as usize]) + dice.vector(0.1);
            let expected = reflect(palette[other as usize].transform_point3(point), 0);
            assert_at(entry.transform_point3(reflect(point, 0)), expected);
        }
    });
}

#[test]
#[ignore = "needs the corpus"]
fn live_and_baked_results_agree_on_real_rigs() {
    let files: [&[&str]; 7] = [
        &["ozz-pab/skeleton.fbx", "ozz-pab/walk.fbx"],
        &["cmu-walk/02_01.bvh"],
        &["kenney/characterMedium.fbx", "kenney/walk.fbx"],
        &["khronos-ozz/cesium_man.gltf"],
        &["mesh2motion/human-bunny.glb"],
        &["rocketbox/Male_Adult_17.fbx"],
        &["robot-expressive/RobotExpressive.glb"],
    ];
    let assets = files.map(|files| {
        let mut asset: Asset = import_corpus(files);
        asset.rig.mirrors = vec![mirror_map(&asset, None, &Quiet).unwrap()];
        asset.clips.sort_by_key(|clip| std::cmp::Reverse(clip.poses.len()));
        asset.clips.truncate(1);
        asset
    });
    let agree = |cast: &Cast, actual: &[Mat4], baked: &Clip, time: f32, what: String| {
        let miss = furthest(actual, &cast.matrices(&reference::sample(baked, time.into())));
        assert!(miss < 2e-4, "{what} is {miss} m from its baked clip");
    };
    for (asset, from) in assets.iter().zip(files).filter(|(asset, _)| !asset.clips.is_empty()) {
        let source = Cast::new(asset.rig.clone(), asset.clips.clone());
        let (clip, simd) = (&source.clips[0], Simd::best());
        let (moments, baked) =
            (frames(clip), mirror_clip(&source.rig.mirrors[0], &source.rig, clip).unwrap());
        for actual in mirrored(&source, simd, &moments) {
            for row in (0..moments.len()).filter(|&row| is_mirrored(row)) {
                agree(&source, &actual[row], &baked, moments[row].1, format!("{from:?} mirrored"));
            }
        }
        for (Asset { rig, .. }, onto) in assets.iter().zip(files) {
            let map = retarget_map(&source.rig, rig, None, &Quiet).unwrap();
            let baked = retarget_clip(&map, &source.rig, rig, clip).unwrap();
            let (target, results) = retargeted(&source, (rig.clone(), &map), simd, &moments);
            for (actual, moment) in results.iter().flat_map(|actual| actual.iter().zip(&moments)) {
                agree(&target, actual, &baked, moment.1, format!("{from:?} on {onto:?}"));
            }
        }
    }
}
