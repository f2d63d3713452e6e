//! Whole clips through maps.

use crate::rigs::*;
use throng_asset::math::{Transform, model_pose, rest_pose};
use throng_asset::motion::{Reference, make_additive};
use throng_asset::{Asset, Clip, FloatTrack, Quiet, RootKey};
use throng_formats::{Additive, Cue};
use throng_rigging::maps::{self, Retargeter, mirror_clip, retarget_clip};

type Conversion<'a> = &'a dyn Fn(&Clip) -> Clip;

/// Two frames, 1/30 s apart, with one of everything that a clip can carry.
fn laden(asset: &Asset, seeds: [u64; 2]) -> Clip {
    let mut clip = Clip::new(
        "step",
        1.0 / 30.0,
        seeds.map(|seed| random_pose(&asset.rig.skeleton, seed)).into(),
    );
    clip.info.events =
        vec![Cue { name: "StepL".into(), time: 0.01 }, Cue { name: "land".into(), time: 0.02 }];
    clip.info.markers = vec![Cue { name: "left_foot_down".into(), time: 0.0 }];
    let track =
        |name: &str, stepped| FloatTrack { name: name.into(), values: vec![0.0, 1.0], stepped };
    clip.floats = vec![track("blink.R", false), track("visible", true)];
    clip.root = Some(vec![RootKey::default(), RootKey { x: 0.1, z: 0.4, yaw: 0.2 }]);
    clip.stance = Some(vec![[1.0, 0.0, 0.0, 0.0]; 2]);
    clip
}

#[test]
fn a_retargeted_clip_keeps_what_it_carries_and_gains_frames_only_where_it_would_stray() {
    let (source, target) = (person(1), scaled(person(2), 2.0));
    let clip = laden(&source, [1, 2]);
    let bake = |members: String| {
        retarget_clip(&retarget_map(&source, &target, &members), &source.rig, &target.rig, &clip)
            .unwrap()
    };
    // Bone for bone, playing the baked frames is exact, if the bones above the hips hold still.
    let mut steady = clip.clone();
    steady.poses[1][0] = steady.poses[0][0];
    let map = retarget_map(&source, &target, &format!("{PELVIS}, \"matchNames\": true"));
    assert_eq!(retarget_clip(&map, &source.rig, &target.rig, &steady).unwrap().poses.len(), 2);

    let baked = bake(format!(
        r#"{PELVIS}, "pairs": [{{"target": "arm.L", "source": "hand.L", "rotationWeight": 1}}]"#
    ));
    assert_eq!((baked.poses.len(), &baked.info), (9, &clip.info));
    assert_eq!(
        (baked.floats[0].values[2], baked.floats[1].values[7], baked.floats[1].values[8]),
        (0.25, 0.0, 1.0)
    );
    assert_eq!(baked.stance.unwrap(), [[1.0, 0.0, 0.0, 0.0]; 9]);
    let RootKey { x, z, yaw } = baked.root.unwrap()[4];
    assert_near([x, z, yaw].into(), [0.1, 0.4, 0.1].into());
}

#[test]
fn stepped_motion_stays_stepped() {
    let (source, target) = (person(1), person(2));
    let mut clip = laden(&source, [1, 2]);
    clip.stepped.fill([true; 3]);
    let map = maps::retarget_map(&source.rig, &target.rig, None, &Quiet).unwrap();
    let baked = retarget_clip(&map, &source.rig, &target.rig, &clip).unwrap();
    assert_eq!(baked.poses.len(), 2);
    let exact = Retargeter::new(&map, &source.rig.skeleton, &target.rig.skeleton)
        .unwrap()
        .pose(&clip.poses[0]);
    baked
        .sample(0.03)
        .iter()
        .zip(exact)
        .for_each(|(played, exact)| assert_same_turn(played.rotation, exact.rotation));
}

#[test]
fn a_mirrored_clip_swaps_its_sides_everywhere() {
    let mut asset = person(1);
    let mut clip = laden(&asset, [1, 2]);
    clip.stepped[bone(&asset.rig.skeleton, "hand.L")] = [false, true, false];
    asset.clips.push(clip);
    let map = maps::mirror_map(&asset, None, &Quiet).unwrap();
    let baked = mirror_clip(&map, &asset.rig, &asset.clips[0]).unwrap();
    let cues = baked.info.events.iter().chain(&baked.info.markers).map(|cue| &cue.name);
    let names: Vec<_> = cues.chain(baked.floats.iter().map(|track| &track.name)).collect();
    assert_eq!(names, ["StepR", "land", "right_foot_down", "blink.L", "visible"]);
    assert_eq!(baked.root.unwrap()[1], RootKey { x: -0.1, z: 0.4, yaw: -0.2 });
    assert_eq!(baked.stance.unwrap()[0], [0.0, 0.0, 1.0, 0.0]);
    assert_eq!(baked.stepped[bone(&asset.rig.skeleton, "hand.R")], [false, true, false]);
}

#[test]
fn renaming_one_track_onto_another_is_refused() {
    let asset = person(1);
    let mut clip = laden(&asset, [1, 2]);
    clip.floats[1].name = "blink.L".into();
    let map = mirror_map(&asset, &format!(r#""axis": "x", {SIDE_RULES}, "names": ["blink.L"]"#));
    assert_says(mirror_clip(&map, &asset.rig, &clip), &["two tracks named \"blink.R\""]);
}

#[test]
fn an_additive_clip_becomes_the_additive_of_the_converted_clip() {
    let (source, target) = (person(1), identified(scaled(person(2), 1.5)));
    let onto = maps::retarget_map(&source.rig, &target.rig, None, &Quiet).unwrap();
    let sides = maps::mirror_map(&source, None, &Quiet).unwrap();
    let conversions: [(&Asset, Conversion); 2] = [
        (&target, &|clip| retarget_clip(&onto, &source.rig, &target.rig, clip).unwrap()),
        (&source, &|clip| mirror_clip(&sides, &source.rig, clip).unwrap()),
    ];
    for ((result, convert), space) in
        conversions.into_iter().flat_map(|one| [(one, Additive::Local), (one, Additive::RootSpace)])
    {
        let additive = |asset: &Asset, mut clip: Clip| {
            make_additive(
                &asset.rig,
                &mut clip,
                space,
                Reference::Pose(&rest_pose(&asset.rig.skeleton)),
            );
            clip
        };
        let clip = Clip::new("aim", 0.0, vec![random_pose(&source.rig.skeleton, 6)]);
        let (expected, found) =
            (additive(result, convert(&clip)), convert(&additive(&source, clip)));
        for (found, Transform { translation, rotation, .. }) in
            found.poses[0].iter().zip(&expected.poses[0])
        {
            assert_same_turn(found.rotation, *rotation);
            assert_near(found.translation, *translation);
        }
    }
}

#[test]
fn feet_and_limbs_that_hang_from_the_root_are_carried_along() {
    let source = person(1);
    let clip = Clip::new("kick", 0.0, vec![random_pose(&source.rig.skeleton, 2)]);
    for loose in [&["foot.L", "foot.R"][..], &["arm.L", "arm.R", "thigh.L", "thigh.R"]] {
        let (target, warnings) =
            (identified(detached(person(2), loose)), std::sync::Mutex::new(Vec::new()));
        let map = maps::retarget_map(&source.rig, &target.rig, None, &warnings).unwrap();
        assert!(warnings.lock().unwrap()[0].contains(&format!("{:?} is not under", loose[0])));
        let baked = retarget_clip(&map, &source.rig, &target.rig, &clip).unwrap();
        let theirs = model_pose(&source.rig.skeleton, &clip.poses[0]);
        for (ours, theirs) in model_pose(&target.rig.skeleton, &baked.poses[0]).iter().zip(theirs) {
            assert_near(ours.position(), theirs.position());
        }
    }
}
