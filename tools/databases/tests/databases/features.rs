use crate::*;
use throng_asset::math::{model_pose, widen_pose};
use throng_asset::motion::foot_heights;
use throng_databases::LiveSource;
use throng_rigging::{maps, roles};

#[test]
fn a_straight_walk_has_the_same_future_even_in_its_last_frame() {
    let walk = gliding(60, |seconds| RootKey { z: 1.2 * seconds, ..RootKey::default() });
    let frames = features(&built([Excerpt::new(&walk)]), |_| true);
    assert_eq!(frames.len(), 61);
    for frame in frames {
        assert_near(&frame[6..15], &[[0.0, 0.0, 1.2]; 3].concat(), 1e-3);
        assert_near(&frame[15..21], &[0.0, 0.4, 0.0, 0.8, 0.0, 1.2], 1e-3);
        assert_near(&frame[21..], &[[0.0, 1.0]; 3].concat(), 1e-3);
    }
}

#[test]
fn a_left_turn_leads_to_the_left_and_its_mirror_to_the_right() {
    let turn = gliding(90, circle);
    let database = built([Excerpt::new(&turn)]);
    let radius = std::f32::consts::FRAC_2_PI;
    for (mirrored, sign) in [(false, 1.0), (true, -1.0)] {
        let frames = features(&database, |entry| entry.mirrored == mirrored);
        for frame in &frames[..=60] {
            assert_near(&frame[19..21], &[sign * radius, radius], 3e-3);
            assert_near(&frame[25..], &[sign, 0.0], 3e-3);
        }
        // Past the end the heading stays, and the velocity is that of the last 0.2 s, 9° behind it.
        assert_near(&frames[90][19..21], &[sign * -0.1558, 0.9836], 3e-3);
        assert_near(&frames[90][25..], &[0.0, 1.0], 3e-3);
    }
}

#[test]
fn a_loop_goes_on_turning_past_its_end() {
    let mut turn = gliding(12, circle);
    turn.info.looping = true;
    let frames = features(&built([Excerpt::new(&turn)]), |_| true);
    assert_eq!(frames.len(), 12);
    for frame in &frames {
        assert_near(&frame[19..21], &[std::f32::consts::FRAC_2_PI; 2], 3e-3);
        assert_near(&frame[12..15], &frames[5][12..15], 3e-3);
    }
}

#[test]
fn a_pace_scales_travel_and_turn_and_a_stride_only_travel() {
    let turn = gliding(120, circle);
    let database = built([Excerpt { copies: Some(vec![[2.0, 0.5]]), ..Excerpt::new(&turn) }]);
    let frames = features(&database, |entry| entry.pace == 2.0);
    assert_eq!(frames.len(), 61);
    // It makes a half turn in a second, on a circle of half the radius.
    assert_near(&frames[10][19..21], &[std::f32::consts::FRAC_2_PI, 0.0], 3e-3);
    assert_near(&frames[10][25..], &[0.0, -1.0], 3e-3);
}

#[test]
fn a_planted_ankle_has_no_velocity_over_the_ground() {
    let database = built([Excerpt::new(clip("walk"))]);
    let frames = features(&database, |_| true);
    // The left foot comes down at the start, and is flat a fifth of the way through.
    let frame = frames[frames.len() / 5];
    assert_near(&frame[6..9], &[0.0; 3], 0.05);
    assert!(frame[0] > 0.0 && frame[3] < 0.0 && frame[11] > 2.0, "{frame:?}");
}

#[test]
fn a_mirrored_entry_has_the_features_of_the_baked_mirror() {
    let own = clip("step_left");
    let mut baked = maps::mirror_clip(&rig().mirrors[0], rig(), own).unwrap();
    baked.info.name = "baked".to_owned();
    let database = built([Excerpt::new(own), Excerpt::new(&baked)]);
    for stride in [1.0, 0.5] {
        let live = features(&database, |entry| entry.mirrored && entry.stride == stride);
        let baked = features(&database, |entry| entry.clip == "baked" && entry.stride == stride);
        assert_near(live.as_flattened(), baked.as_flattened(), 2e-3);
    }
}

#[test]
fn a_live_entry_has_the_features_of_the_baked_retarget() {
    let mut small = Asset::default();
    small.rig.skeleton = rig().skeleton.clone();
    for bone in &mut small.rig.skeleton.bones {
        bone.rest.translation = bone.rest.translation.map(|metres| 0.7 * metres);
    }
    roles::identify(&mut small, &Quiet);
    add_mirror_map(&mut small.rig, [].iter());
    let map = maps::retarget_map(rig(), &small.rig, None, &Quiet).unwrap();
    let baked = maps::retarget_clip(&map, rig(), &small.rig, clip("walk")).unwrap();
    let live =
        Excerpt { live: Some(LiveSource { rig: rig(), map: &map }), ..Excerpt::new(clip("walk")) };
    let database = build(&small.rig, &recipe([live, Excerpt::new(&baked)]), &Quiet).unwrap();
    for way in [(false, 1.0), (true, 1.0), (true, 0.5)] {
        let [live, baked] = [true, false].map(|is_live| {
            features(&database, |own| {
                own.retarget.is_some() == is_live && (own.mirrored, own.stride) == way
            })
        });
        assert_near(live.as_flattened(), baked.as_flattened(), 0.01);
    }
}

#[test]
fn the_standing_pose_is_even_and_keeps_short_strides_on_the_floor() {
    for names in [&["idle", "walk", "sit"][..], &["walk"]] {
        let database = built(names.iter().map(|name| Excerpt::new(clip(name))));
        let stand = widen_pose(&database.record.stand);
        let placed = model_pose(&rig().skeleton, &stand);
        let at = |role: &str| placed[rig().humanoid.bone(role).unwrap()].position();
        for part in ["Hand", "Foot", "Toes"] {
            let [left, right] = ["left", "right"].map(|side| at(&format!("{side}{part}")));
            assert!((left.x + right.x).hypot(left.z - right.z) < 1e-4, "{names:?}: {part}");
        }
        assert!(at("hips").x.hypot(at("hips").z) < 1e-4);
        assert!(at("leftHand").y < at("spine").y, "{names:?}: the arms do not hang");
        // A foot that pushes off tips with its angles, and rises only with their squares. So its toe
        // dips by some centimetres, until planted feet lift it.
        for (stride, tolerance) in [(0.0, 0.002), (0.22, 0.05), (0.5, 0.05)] {
            for pose in &clip("walk").poses {
                let pose = stand.iter().zip(pose).map(|(from, &to)| from.lerp(to, stride));
                let feet = foot_heights(rig(), &Clip::new("", 0.0, vec![pose.collect()]), 0.0);
                let lowest = feet.unwrap().into_iter().fold(f64::MAX, f64::min);
                assert!(lowest.abs() < tolerance, "{names:?}, stride {stride}: {lowest} m");
            }
        }
    }
}

#[test]
fn only_the_lasting_upright_stands_are_rests_or_else_the_longest() {
    // Each stands for so many frames, and then walks off.
    let [long, short] = [120, 50].map(|frames| {
        let start = f64::from(frames) / 30.0;
        let walk = |seconds: f64| RootKey { z: (seconds - start).max(0.0), ..RootKey::default() };
        let mut clip = gliding(180, walk);
        clip.info.name = frames.to_string();
        clip
    });
    let rests = |clips: &[&Clip]| {
        let plain =
            |clip| Excerpt { mirror: false, copies: Some(vec![[0.5, 0.5]]), ..Excerpt::new(clip) };
        let EncodedDatabase { record, words } = built(clips.iter().copied().map(plain));
        let (index, mut frames) = (checked_index(&record, &words).unwrap(), 0..);
        let count = |entry: &Entry| {
            let own = frames.by_ref().take(entry.frames() as usize);
            own.filter(|&frame| record.is_rest(index.features(frame))).count()
        };
        Vec::from_iter(record.entries.iter().map(count))
    };
    assert_eq!(rests(&[&long, &short, clip("idle"), clip("sit")]), [90, 0, 0, 0, 120, 0, 0, 0]);
    assert_eq!(rests(&[&short]), [20, 0]);
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| built(["idle", "walk", "run"].map(|name| Excerpt::new(clip(name)))))
    });
    assert!(one == three);
}
