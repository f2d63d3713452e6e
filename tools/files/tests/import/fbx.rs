use crate::samples::{Fbx, property};
use crate::support::*;
use throng_asset::math::{Quat, Vec3};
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

/// A key on each of a second's 31 frames.
fn baked(value: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    (0..=30).map(|frame| f64::from(frame) / 30.0).map(|time| (time, value(time))).collect()
}

/// The shoulder must turn steadily, although a key of the elbow's between frames raises the rate.
#[track_caller]
fn assert_turns(file: Fbx, axis: Vec3, degrees: impl Fn(f64) -> f64) {
    let file = file.curve(2, TURN, &[(0.0, 0.0), (0.25, 40.0), (1.0, 0.0)]);
    let (asset, _) = import("a.fbx", file.text("move", [0.0, 1.0]));
    assert!(asset.clips[0].poses.len() > 31);
    for time in (0..=240).map(|step| f64::from(step) / 240.0) {
        let expected = Quat::about(axis, degrees(time).to_radians());
        let off = placed(&asset, 0, time, "shoulder").rotation.angle_to(expected).to_degrees();
        assert!(off < 1.0, "{off}° off at {time} s");
    }
}

#[test]
fn baked_angles_that_wrap_round_take_the_short_way() {
    let degrees = |time: f64| 151.0 + 60.0 * time;
    let keys = baked(|time| (degrees(time) + 180.0) % 360.0 - 180.0);
    let file = Fbx::arm("", "").curve(1, TURN, &keys);
    assert_turns(file.clone(), Vec3::unit_z(), degrees);
    assert_turns(file.cubic(), Vec3::unit_z(), degrees);
}

#[test]
fn baked_angles_that_flip_at_a_pole_take_the_short_way() {
    // Past 90° about Y, an exporter writes the same turn as (180°, 180° − y, 180°).
    let degrees = |time: f64| 61.0 + 60.0 * time;
    let flipped = baked(|time| if degrees(time) > 90.0 { 180.0 } else { 0.0 });
    let mut file = Fbx::arm("", "");
    let keys = [&flipped, &baked(|time| degrees(time).min(180.0 - degrees(time))), &flipped];
    file = file.curves(1, "Lcl Rotation", keys.map(Vec::as_slice));
    assert_turns(file, Vec3::unit_y(), degrees);
}

#[test]
fn a_whole_turn_between_two_far_keys_is_played() {
    let file = Fbx::arm("", "").curve(1, TURN, &[(0.0, 0.0), (1.0, 360.0)]);
    assert_turns(file, Vec3::unit_z(), |time| 360.0 * time);
}

#[test]
fn a_curve_node_without_curves_holds_its_values() {
    let file = Fbx::arm("", "").held(2, "Lcl Rotation", [0.0, 0.0, 90.0]);
    let file = file.held(3, "Lcl Translation", [50.0, 0.0, 0.0]);
    let (asset, _) = import("a.fbx", file.text("raised", [0.0, 1.0]));
    assert_at(&asset, (0, 0.5), "hand", [1.0, 1.5, 0.0]);
}

#[test]
fn joints_follow_an_animated_uneven_scale_that_is_inherited_axis_by_axis() {
    let elbow = property("InheritType", &[0.0]) + &property("Lcl Rotation", &[0.0, 0.0, 45.0]);
    let (rising, level) = ([(0.0, 1.0), (1.0, 3.0)], [(0.0, 1.0)]);
    let file = Fbx::arm("", &elbow).curves(1, "Lcl Scaling", [&rising, &level, &level]);
    let (asset, log) = import("a.fbx", file.text("stretch", [0.0, 1.0]));
    // Each of the two bones is three times as long, along its own X.
    let reach = 3.0 * 0.5_f64.sqrt();
    assert_at(&asset, (0, 1.0), "hand", [3.0 + reach, 1.0 + reach, 0.0]);
    assert_says(&log, "clip \"stretch\" has an uneven scale");
    assert_says(&log, "the joints are within 0.00 mm");
}

#[test]
fn only_its_deformers_name_is_cut_from_a_blend_shape() {
    let file = Fbx::arm("", "").morphs("face", &["Eye.L", "Lip.L", "face.smile", "face.Brow.R"]);
    let (asset, _) = import("a.fbx", file.text("talk", [0.0, 1.0]));
    let names = Vec::from_iter(asset.clips[0].floats.iter().map(|track| track.name.as_str()));
    assert_eq!(names, ["Eye.L", "Lip.L", "smile", "Brow.R"]);
}

#[test]
fn a_user_property_without_curves_is_no_float_track() {
    let file = Fbx::arm(&property("grip", &[0.0]), "").held(1, "grip", [5.0, 0.0, 0.0]);
    assert_eq!(import("a.fbx", file.text("pose", [0.0, 1.0])).0.clips[0].floats, []);
}

#[test]
fn a_blend_shape_of_version_6_is_a_float_track() {
    let file = r#"; FBX 6.1.0 project file
FBXHeaderExtension: { FBXVersion: 6100 }
Objects: {
    Model: "Model::face", "Mesh" {
        Properties60: { Property: "smile", "Number", "A+N",0 }
        Vertices: 0,0,0,1,0,0,0,1,0
        PolygonVertexIndex: 0,1,-3
        Shape: "smile" { Indexes: 0 Vertices: 0,0,1 }
    }
}
Connections: { Connect: "OO", "Model::face", "Model::Scene" }
Takes: {
    Take: "talk" {
        LocalTime: 0,46186158000
        Model: "Model::face" {
            Channel: "smile" {
                Default: 0 KeyVer: 4005 KeyCount: 2
                Key: 0,0,L,46186158000,50,L
            }
        }
    }
}
"#;
    let (asset, _) = import("a.fbx", file);
    let track = &asset.clips[0].floats[0];
    assert_eq!((&*track.name, track.values.last()), ("smile", Some(&0.5)));
}
