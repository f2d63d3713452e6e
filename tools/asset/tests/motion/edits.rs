use crate::{bone, clip, rig, speed_of, travelling, world};
use throng_asset::math::rest_pose;
use throng_asset::{Clip, motion};
use throng_formats::Cue;

#[test]
fn a_trim_on_frames_keeps_them_exactly_and_moves_cues_and_root() {
    let mut source = clip("walk");
    let cue = |frame| Cue { name: "clap".into(), time: source.frame_time(frame) as f32 };
    source.info.events = vec![cue(1), cue(7)];
    let part = motion::trim(&source, source.frame_time(5), source.frame_time(20));
    assert!(part.poses == source.poses[5..=20]);
    assert_eq!(part.info.events.len(), 1);
    assert!((f64::from(part.info.events[0].time) - source.frame_time(2)).abs() < 1e-6);
    let keys = part.root.unwrap();
    assert!(
        keys[0].z.abs() < 1e-9
            && (keys[15].z - speed_of("walk") * source.frame_time(15)).abs() < 1e-5
    );
}

#[test]
fn a_trim_between_frames_has_the_length_asked_for() {
    let source = clip("walk");
    let start = 2.5 * source.frame_time(1);
    let part = motion::trim(&source, start, start + 0.31);
    assert!((part.info.duration - 0.31).abs() < 1e-3);
    assert!(
        part.poses[0][bone("leftLowerLeg")]
            .rotation
            .angle_to(source.sample(start)[bone("leftLowerLeg")].rotation)
            < 1e-6
    );
}

#[test]
fn an_added_first_pose_and_a_hold_are_noticed() {
    let mut walk = clip("walk");
    assert_eq!(motion::end_of_added_pose(&walk), None);
    assert_eq!(motion::leading_hold(&walk), 0.0);
    walk.poses[1] = walk.poses[0].clone();
    assert_eq!(motion::leading_hold(&walk), walk.frame_time(1));
    walk.poses[0] = rest_pose(&rig().skeleton);
    assert_eq!(motion::end_of_added_pose(&walk), Some(walk.frame_time(1)));
}

#[test]
fn an_added_pose_ends_at_the_files_second_frame_however_fine_the_clip_is() {
    let mut walk = clip("walk");
    walk.poses[0] = rest_pose(&rig().skeleton);
    let end = motion::end_of_added_pose(&motion::subdivided(&walk, 4)).unwrap();
    assert!((end - walk.frame_time(1)).abs() < 1e-6, "{end}");
}

#[test]
fn an_added_pose_is_noticed_before_a_lively_clip_that_starts_slowly() {
    let turned = |radians: f64| {
        let mut pose = rest_pose(&rig().skeleton);
        pose[bone("spine")].rotation = throng_asset::math::Quat::yaw(radians);
        pose
    };
    let shaking = (0..20).map(|frame| turned(1.55 + 0.5 * f64::from(frame % 2)));
    let mut poses = Vec::from_iter([turned(0.0), turned(1.5)].into_iter().chain(shaking));
    let clip = Clip::new("cheer", 0.7, poses.clone());
    assert_eq!(motion::end_of_added_pose(&clip), Some(clip.frame_time(1)));
    poses.drain(..2);
    assert_eq!(motion::end_of_added_pose(&Clip::new("cheer", 0.7, poses)), None);
}

#[test]
fn one_stride_is_found_in_several_and_a_cycle_stays_whole() {
    let cycle = Clip { root: None, ..clip("walk") };
    let (stride, steps) = (f64::from(cycle.info.duration), cycle.poses.len() - 1);
    assert_eq!(motion::best_cycle(rig(), &cycle), Some((0.0, stride)));
    let poses: Vec<_> = (7..3 * steps).map(|frame| cycle.poses[frame % steps].clone()).collect();
    let take = Clip::new("take", cycle.frame_time(poses.len() - 1) as f32, poses);
    let (start, end) = motion::best_cycle(rig(), &take).unwrap();
    assert!((end - start - stride).abs() < 1e-4, "{start} to {end}");
}

#[test]
fn closing_a_seam_keeps_the_start_and_the_travel() {
    let whole = travelling("walk");
    let open = motion::trim(&whole, 0.0, whole.frame_time(whole.poses.len() * 9 / 10));
    assert!(motion::seam(rig(), &whole).distance < 1e-4);
    assert!(motion::seam(rig(), &open).distance > 0.05);
    for seconds in [None, Some(0.2)] {
        let (mut closed, last) = (open.clone(), open.poses.len() - 1);
        motion::close_seam(rig(), &mut closed, seconds);
        assert!(motion::seam(rig(), &closed).distance < 1e-6);
        let gap = |frame, role| {
            world(rig(), &closed, frame, bone(role)) - world(rig(), &open, frame, bone(role))
        };
        assert!(gap(0, "leftHand").mag() < 1e-9 && gap(last, "hips").z.abs() < 1e-6);
        assert_eq!(gap(last / 2, "leftFoot").mag() < 1e-9, seconds.is_some());
    }
}
