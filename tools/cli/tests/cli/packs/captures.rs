//! Captures that leave their up axis or their floor unsaid.

use super::{build, built, studio};
use crate::support::Scratch;
use serde_json::json;

/// A person who stands for two frames, in centimetres. `place` lays out the point that is so far
/// to the left, up and ahead; the root's row holds `hips` and then `turn`, in degrees about X.
fn capture(place: fn([f64; 3]) -> [f64; 3], hips: [f64; 3], turn: f64) -> String {
    let chain = |joints: &[(&str, [f64; 3])], side: &str, sign: f64| {
        let open = joints.iter().map(|&(name, [x, y, z])| {
            let [x, y, z] = place([x * sign, y, z]);
            format!("JOINT {side}{name}\n{{ OFFSET {x} {y} {z} CHANNELS 0\n")
        });
        open.collect::<String>() + &"}\n".repeat(joints.len())
    };
    let arm = [("Arm", [17., 45., 0.]), ("ForeArm", [28., 0., 0.]), ("Hand", [25., 0., 0.])];
    let leg = [
        ("UpLeg", [9., -5., 0.]),
        ("Leg", [0., -42., 0.]),
        ("Foot", [0., -42., 0.]),
        ("Toe", [0., -6., 13.]),
    ];
    let mut joints = chain(&[("Spine", [0., 20., 0.]), ("Head", [0., 37., 0.])], "", 1.0);
    for (side, sign) in [("Left", 1.0), ("Right", -1.0)] {
        joints += &(chain(&arm, side, sign) + &chain(&leg, side, sign));
    }
    let row = format!("{} {} {} {turn}\n", hips[0], hips[1], hips[2]);
    format!(
        "HIERARCHY\nROOT Hips\n{{ OFFSET 0 0 0 CHANNELS 4 Xposition Yposition Zposition Xrotation\n\
         {joints}}}\nMOTION\nFrames: 2\nFrame Time: 0.5\n{row}{row}"
    )
}

fn along_z([left, up, ahead]: [f64; 3]) -> [f64; 3] {
    [left, -ahead, up]
}

/// Every bone's position in the rest pose, then in the first frame.
fn positions(scratch: &Scratch, archive: &str) -> Vec<f64> {
    let calls = [&["pose", archive, "--json"][..], &["pose", archive, "--clip", "a", "--json"]];
    let frames = calls.map(|call| scratch.json(call)["frames"][0]["positions"].take());
    let frames: [Vec<[f64; 3]>; 2] = frames.map(|frame| serde_json::from_value(frame).unwrap());
    frames.concat().concat()
}

#[test]
fn a_capture_with_z_up_is_noticed_and_stands_once_that_is_said() {
    let scratch = Scratch::new();
    scratch.write("a.bvh", capture(|point| point, [0.0, 97.0, 30.0], 0.0));
    assert!(!scratch.ok(&["import", "a.bvh", "-o", "y.throng"]).stderr.contains("--up"));
    let expected = positions(&scratch, "y.throng");
    let hips = along_z([0.0, 97.0, 30.0]);
    // The second rests along Y, and only its rows stand it along Z.
    for text in [capture(along_z, hips, 0.0), capture(|point| point, hips, 90.0)] {
        scratch.write("a.bvh", text);
        assert!(scratch.ok(&["import", "a.bvh", "-o", "z.throng"]).stderr.contains("--up z"));
        scratch.ok(&["import", "a.bvh", "--up", "z", "-o", "z.throng"]);
        build(&scratch, json!({"skeleton": "a.bvh", "clips": [{"source": "a.bvh", "up": "z"}]}));
        for archive in ["z.throng", "out.throng"] {
            let found = positions(&scratch, archive);
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
        }
    }
}

#[test]
fn a_capture_that_floats_or_sinks_throughout_is_remarked_on_when_it_is_retargeted() {
    let scratch = studio();
    for (hips, remark) in
        [(97.0, None), (103.0, Some("seem to float")), (91.0, Some("seem to sink"))]
    {
        scratch.write("a.bvh", capture(|point| point, [0.0, hips, 0.0], 0.0));
        let run = build(&scratch, json!({"clips": [{"source": "a.bvh", "kind": "idle"}]}));
        assert_eq!(run.stderr.contains("a.bvh: its toes stand at"), remark.is_some(), "{run:?}");
        assert!(run.stderr.contains(remark.unwrap_or("")), "{run:?}");
        assert!(built(&scratch).clips[0].info.probe.unwrap().lowest_foot.abs() < 0.005);
    }
}

#[test]
fn a_capture_without_toes_that_rests_with_its_ankles_on_the_floor_stands_as_its_frames_do() {
    let scratch = studio();
    let toeless = capture(|point| point, [0.0, 99.0, 0.0], 0.0)
        .replace("JOINT LeftToe", "End Site")
        .replace("JOINT RightToe", "End Site")
        .replace("-6 13 CHANNELS 0", "0 13")
        .replacen("OFFSET 0 0 0", "OFFSET 0 89 0", 1);
    scratch.write("a.bvh", toeless);
    build(&scratch, json!({"clips": [{"source": "a.bvh", "kind": "idle", "unit": "cm"}]}));
    assert!(built(&scratch).clips[0].info.probe.unwrap().lowest_foot.abs() < 0.005);
}

#[test]
fn a_capture_far_from_the_floor_is_told_of_levelling_and_then_stands_without_a_root_track() {
    let scratch = studio();
    for hips in [175.0, 0.0] {
        scratch.write("a.bvh", capture(|point| point, [0.0, hips, 0.0], 0.0));
        let run = build(&scratch, json!({"clips": [{"source": "a.bvh"}]}));
        assert!(run.stderr.contains("\"levelFloor\""), "{run:?}");
        assert!(built(&scratch).clips[0].info.probe.unwrap().lowest_foot.abs() > 0.5);
        let run = build(&scratch, json!({"clips": [{"source": "a.bvh", "levelFloor": true}]}));
        assert!(!run.stderr.contains("floor"), "{run:?}");
        let clip = &built(&scratch).clips[0];
        assert!(clip.info.probe.unwrap().lowest_foot.abs() < 0.005 && clip.root.is_none());
    }
}
