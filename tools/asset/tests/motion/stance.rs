use crate::{FIGURE, bone, clip, move_hips, rig, speed_of, travelling, world};
use throng_asset::math::{Transform, Vec3};
use throng_asset::motion::{self, FOOT_DOWN};
use throng_asset::{Asset, Clip};

const GAITS: [&str; 5] = ["walk", "run", "walk_slow", "step_left", "step_back"];

fn annotated(mut clip: Clip) -> Clip {
    motion::annotate_clip(rig(), &mut clip);
    clip
}

#[test]
fn the_ground_speed_is_the_gaits_own_wherever_its_travel_is() {
    for name in GAITS {
        for clip in [clip(name), travelling(name), Clip { root: None, ..clip(name) }] {
            let speed = motion::measure(rig(), &clip).ground_speed().unwrap();
            assert!((speed / speed_of(name) - 1.0).abs() < 0.03, "{name}: {speed}");
        }
    }
    let [x, z] = motion::probe(rig(), &clip("step_left")).unwrap().ground_velocity.unwrap();
    assert!(x > 0.1 && z.abs() < 0.02, "{x}, {z}");
}

#[test]
fn each_foot_comes_down_once_in_a_cycle() {
    for name in GAITS {
        for source in [clip(name), travelling(name), Clip { root: None, ..clip(name) }] {
            let info = annotated(source).info;
            assert_eq!(info.markers.len(), 2, "{name}: {:?}", info.markers);
            for (marker, phase) in FOOT_DOWN.into_iter().zip([0.0, 0.5]) {
                let time = info.markers.iter().find(|cue| cue.name == marker).unwrap().time;
                let off = (time / info.duration - phase + 0.5).rem_euclid(1.0) - 0.5;
                assert!(off.abs() < 0.08, "{name}: {marker} at {time}");
            }
        }
    }
}

#[test]
fn a_point_in_stance_stays_put_even_in_a_low_shuffle() {
    for name in GAITS {
        let clip = annotated(clip(name));
        let (flags, mut steps) = (clip.stance.as_ref().unwrap(), 0);
        let points = ["leftFoot", "leftToes", "rightFoot", "rightToes"].map(bone);
        for (slot, point) in points.into_iter().enumerate() {
            for frame in (1..flags.len()).filter(|&at| flags[at][slot] * flags[at - 1][slot] == 1.0)
            {
                let moved =
                    world(rig(), &clip, frame, point) - world(rig(), &clip, frame - 1, point);
                let speed = moved.x.hypot(moved.z) / clip.frame_time(1);
                assert!(speed < 0.15 + 0.5 * speed_of(name), "{name}, frame {frame}: {speed}");
                steps += 1;
            }
        }
        assert!(steps >= flags.len() / 2, "{name}: {steps} steps in stance");
    }
}

#[test]
fn an_idle_is_planted_throughout_unless_it_is_in_the_air() {
    let idle = annotated(clip("idle"));
    assert!(idle.stance.unwrap().iter().all(|flags| *flags == [1.0; 4]));
    assert_eq!(idle.info.markers, []);
    let mut aloft = clip("idle");
    move_hips(&mut aloft, |_| Transform {
        translation: Vec3::unit_y() * 0.5,
        ..Transform::IDENTITY
    });
    assert!(annotated(aloft).stance.unwrap().iter().all(|flags| *flags == [0.0; 4]));
}

#[test]
fn annotating_changes_no_pose_and_keeps_given_markers() {
    let mut single = clip("idle");
    single.poses.truncate(1);
    (single.info.duration, single.root) = (0.0, None);
    let before = vec![FIGURE.clips[1].clone(), travelling("run"), single];
    let mut asset = Asset { rig: rig().clone(), clips: before.clone() };
    motion::annotate(&mut asset);
    for (after, before) in asset.clips.iter().zip(&before) {
        assert!(after.poses == before.poses && after.root == before.root);
        assert!(
            after.info.probe.is_some() && after.stance.as_ref().unwrap().len() == after.poses.len()
        );
    }
    assert_eq!(asset.clips[0].info.markers, before[0].info.markers);
}
