use crate::samples::{Fbx, property};
use crate::support::*;
use throng_files::import::ImportOptions;

const TURN: (&str, &str) = ("Lcl Rotation", "Z");

#[test]
fn the_takes_range_is_the_clip_or_else_its_keys_are() {
    let file = Fbx::arm("", "").curve(2, TURN, &[(1.0, 0.0), (3.0, 180.0)]);
    let (asset, _) = import("a.fbx", file.clone().text("bend", [2.0, 2.5]));
    let clip = &asset.clips[0];
    assert_eq!((&*clip.info.name, clip.info.duration, clip.poses.len()), ("bend", 0.5, 16));
    assert_at(&asset, (0, 0.0), "hand", [1.0, 2.0, 0.0]);
    let (asset, _) = import("a.fbx", file.text("bend", [0.0, 0.0]));
    assert_eq!(asset.clips[0].info.duration, 2.0);
    assert_at(&asset, (0, 2.0), "hand", [0.0, 1.0, 0.0]);
}

#[test]
fn units_and_axes_become_metres_with_y_up() {
    let mut file = Fbx::arm("", "").curve(2, TURN, &[(0.0, 0.0), (1.0, 90.0)]);
    let settings = [
        ("UpAxis", 2.0),
        ("UpAxisSign", 1.0),
        ("FrontAxis", 1.0),
        ("FrontAxisSign", -1.0),
        ("CoordAxis", 0.0),
        ("CoordAxisSign", 1.0),
        ("UnitScaleFactor", 2.54),
    ];
    file.settings = settings.map(|(name, value)| property(name, &[value])).concat();
    let text = file.text("bend", [0.0, 1.0]);
    assert_at(&import("a.fbx", &text).0, (0, 1.0), "hand", [2.54, 0.0, -5.08]);
    let options = ImportOptions { unit: Some(0.001), ..ImportOptions::default() };
    assert_at(
        &import_with(&[("a.fbx", text.as_bytes())], options).unwrap().0,
        (0, 1.0),
        "hand",
        [0.1, 0.0, -0.2],
    );
}

#[test]
fn pivots_and_pre_rotations_add_no_bones() {
    let elbow =
        property("PreRotation", &[0.0, 0.0, 90.0]) + &property("RotationPivot", &[50.0, 0.0, 0.0]);
    let file = Fbx::arm("", &elbow).curve(2, TURN, &[(0.0, 0.0), (1.0, 90.0)]);
    let (asset, _) = import("a.fbx", file.text("bend", [0.0, 1.0]));
    assert_eq!(bone_names(&asset), ["shoulder", "elbow", "hand"]);
    assert_at(&asset, (0, 0.0), "hand", [1.5, 1.5, 0.0]);
    assert_at(&asset, (0, 1.0), "elbow", [2.0, 1.0, 0.0]);
}

#[test]
fn a_compensated_child_does_not_grow_with_its_parent() {
    let elbow = property("InheritType", &[2.0]) + &property("Lcl Rotation", &[0.0, 0.0, 45.0]);
    let reach = 0.5_f64.sqrt();
    for (scale, uneven) in [([3.0, 3.0, 3.0], false), ([3.0, 1.0, 1.0], true)] {
        let (asset, log) = import(
            "a.fbx",
            Fbx::arm(&property("Lcl Scaling", &scale), &elbow).text("pose", [0.0, 1.0]),
        );
        assert_at(&asset, (0, 0.5), "hand", [3.0 + reach, 1.0 + reach, 0.0]);
        assert_eq!(log.contains("uneven scale"), uneven, "{log}");
    }
}

#[test]
fn animated_user_properties_are_float_tracks() {
    let file = Fbx::arm(&property("grip", &[0.0]), "").curve(
        1,
        ("grip", "grip"),
        &[(0.0, 0.0), (1.0, 3.0)],
    );
    let (asset, _) = import("a.fbx", file.text("Take 001", [0.0, 1.0]));
    let float = &asset.clips[0].floats[0];
    assert_eq!((&*float.name, float.values.len(), float.values[15]), ("grip", 31, 1.5));
}

#[test]
fn generic_takes_take_the_files_stem_or_are_dropped_if_nothing_moves() {
    let still = Fbx::arm("", "").text("Take 001", [0.0, 1.0]);
    let moving =
        |take| Fbx::arm("", "").curve(2, TURN, &[(0.0, 0.0), (1.0, 90.0)]).text(take, [0.0, 1.0]);
    assert_eq!(clip_names(&import("rig.fbx", &still).0), ["rig"]);
    let (walk, wave) = (moving("mixamo.com"), moving("wave"));
    let files =
        [("rig.fbx", &still), ("walk.fbx", &walk), ("left.fbx", &wave), ("right.fbx", &wave)];
    let (asset, log) =
        import_with(&files.map(|(name, text)| (name, text.as_bytes())), ImportOptions::default())
            .unwrap();
    assert_eq!(clip_names(&asset), ["walk", "wave", "wave_right"]);
    assert_says(&log, "rig.fbx: dropped take \"Take 001\"");
}

#[test]
fn a_take_that_ends_before_the_trim_is_dropped_if_another_is_left() {
    let [short, long] =
        [("short", 0.1), ("long", 1.0)].map(|(take, end)| Fbx::arm("", "").text(take, [0.0, end]));
    let options = ImportOptions { trim: "0.5..".parse().ok(), ..ImportOptions::default() };
    let (asset, log) =
        import_with(&[("a.fbx", short.as_bytes()), ("b.fbx", long.as_bytes())], options).unwrap();
    assert_eq!(clip_names(&asset), ["long"]);
    assert_says(&log, "warning: a.fbx: dropped take \"short\"");
    let pose = Fbx::arm("", "").text("pose", [0.0, 0.0]);
    let refusal = import_with(&[("a.fbx", pose.as_bytes()), ("b.fbx", short.as_bytes())], options);
    assert_says(&refusal.unwrap_err().to_string(), "start the trim earlier");
}
