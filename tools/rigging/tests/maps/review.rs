//! What is said when an automatic map comes out wrong, or when there is none.

use crate::rigs::*;
use crate::shared::*;
use throng_asset::math::{Posture, Quat, Vec3};
use throng_asset::{Asset, Quiet};
use throng_rigging::maps::{self, RetargetForm};

fn warnings(source: &Asset, target: &Asset) -> Vec<String> {
    let map = maps::retarget_map(&source.rig, &target.rig, None, &Quiet).unwrap();
    maps::review(&map, [&source.rig, &target.rig], &source.clips, false)
}

#[test]
fn each_kind_of_wrong_result_is_named_with_its_bone_figure_and_remedy() {
    let [x, y] = [Vec3::unit_x(), Vec3::unit_y()];
    for (name, axis, degrees, words) in [
        ("hand.L", x, 0.0, [""; 3]),
        ("hand.L", x, 170.0, ["\"hand.L\" is twisted", "170°", "sourceReference"]),
        ("head", y, 64.0, ["\"head\" is twisted", "64°", "sourceReference"]),
        ("foot.R", x, 25.0, ["sole of \"foot.R\"", "25°", "sourceReference"]),
        ("forearm.R_twist", y, 40.0, ["\"forearm.R\" faces", "20°", "--roles"]),
    ] {
        let mut source = identified(with_twist_bones(person(1), true));
        let skeleton = source.rig.skeleton.clone();
        let mut pose = Posture::rest(&skeleton);
        pose.turn(bone(&skeleton, name), Quat::about(axis, f64::to_radians(degrees)));
        still(&mut source, &pose);
        let said = warnings(&source, &person(2));
        assert_eq!(said.len(), usize::from(degrees > 0.0), "{name}: {said:?}");
        assert!(said.iter().all(|text| words.iter().all(|word| text.contains(word))), "{said:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn sound_results_pass_in_silence_and_feet_off_the_floor_do_not() {
    for file in
        ["mesh2motion/human-female.glb", "rocketbox/Male_Adult_17.fbx", "cmu-walk/02_01.bvh"]
    {
        assert_eq!(warnings(&library("Walk_Loop"), &shared(&format!("corpus/{file}"))), [""; 0]);
    }
    let mut low = person(1);
    low.rig.humanoid.standing.as_mut().unwrap().ankles = [0.3; 2];
    let said = warnings(&library("Walk_Loop"), &low).concat();
    assert!(said.contains("cm lower than the source's") && said.contains("--plant-feet"), "{said}");
}

#[test]
fn two_beasts_get_a_starter_map_from_their_shapes() {
    let beast = |prefix: &str, size: f64, yaw: f64, long_back: bool| {
        let mut bones = vec![("rump", "", [0.0, 0.6, -0.4]), ("back", "rump", [0.0, 0.62, -0.1])];
        bones.extend(long_back.then_some(("ribs", "back", [0.0, 0.63, 0.15])));
        bones.extend([
            ("withers", if long_back { "ribs" } else { "back" }, [0.0, 0.62, 0.35]),
            ("nape", "withers", [0.0, 0.8, 0.55]),
            ("snout", "nape", [0.0, 0.85, 0.85]),
            ("dock", "rump", [0.0, 0.58, -0.6]),
            ("brush", "dock", [0.0, 0.4, -0.85]),
            ("a1*", "withers", [0.1, 0.5, 0.35]),
            ("a2*", "a1*", [0.1, 0.25, 0.33]),
            ("a3*", "a2*", [0.1, 0.0, 0.36]),
            ("b1*", "rump", [0.1, 0.5, -0.4]),
            ("b2*", "b1*", [0.1, 0.25, -0.35]),
            ("b3*", "b2*", [0.1, 0.0, -0.42]),
        ]);
        identified(renamed(yawed(scaled(rig(["p", "q"], &bones), size), yaw), |_, name| {
            format!("{prefix}{name}")
        }))
    };
    let (dog, horse) = (beast("dog", 1.0, 0.0, false), beast("horse", 2.5, 180.0, true));
    assert_says(
        RetargetForm::automatic(&dog.rig, &horse.rig, &Quiet),
        &["--write-map", "starter map"],
    );
    let (from, onto) = (&dog.rig.skeleton, &horse.rig.skeleton);
    let map = RetargetForm::from_shapes(from, onto).unwrap().build(from, onto).unwrap();
    assert_eq!(map.follows.len(), onto.bones.len());
    for follow in map.follows.iter().filter(|follow| follow.towards.is_none()) {
        let names =
            [&from.bones[follow.source as usize].name, &onto.bones[follow.target as usize].name];
        assert_eq!(names[0]["dog".len()..], names[1]["horse".len()..]);
    }
}
