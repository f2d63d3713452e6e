//! Reading, checking and writing the two JSON forms.

use crate::rigs::*;
use throng_asset::{Quiet, math::Transform};
use throng_rigging::maps::{MirrorForm, RetargetForm};

#[test]
fn bad_retarget_maps_are_refused_with_the_line_the_key_and_a_remedy() {
    let rig = person(1);
    let pair = |rest: &str| format!(r#""pairs": [{{"target": "hips", "source": "hips"{rest}}}]"#);
    let chain = |start: &str, end: &str| {
        format!(
            r#""chains": [{{"sourceStart": "{start}", "sourceEnd": "{end}", "targetStart": "hips", "targetEnd": "head", "rotation": "none", "rotationWeight": 1}}]"#
        )
    };
    for (members, words) in [
        (pair(""), &["map.json: line 2", "\"rotationWeight\" is missing"][..]),
        (pair(r#", "rotationWeight": 1.5"#), &["\"rotationWeight\"", "from 0 to 1", "1.5"]),
        (pair(r#", "rotationweight": 1"#), &["unknown key", "did you mean \"rotationWeight\""]),
        (pair(r#", "rotationWeight": 1, "translation": "scale""#), &["did you mean \"scaled\""]),
        (pair(r#", "rotationWeight": 1, "scale": "yes""#), &["true or false"]),
        (
            format!("{},\n{PELVIS}", pair(r#", "rotationWeight": 1"#)),
            &["line 3", "\"hips\" is claimed at line 2"],
        ),
        (format!("{}, {PELVIS}", chain("hips", "head")), &["is claimed"]),
        (chain("head", "hips"), &["\"sourceEnd\"", "\"hips\" is not under \"head\""]),
        (chain("hips", "hips"), &["is not under"]),
        (chain("hips", "haed"), &["no source bone \"haed\"", "did you mean \"head\""]),
        (PELVIS.replace("[0, 1, 0]", "[0, 2, 0]"), &["\"up\"", "length"]),
        (PELVIS.replace("\"vertical\": 1", "\"vertical\": -1"), &["\"vertical\"", "at least 0"]),
        (
            PELVIS.replace("\"source\": \"hips\"", "\"source\": \"root\""),
            &["line 2", "\"root\"", "sourceReference"],
        ),
        (
            r#""sourceReference": [{"bone": "hips"}, {"bone": "hips"}]"#.into(),
            &["\"hips\" is listed"],
        ),
        (
            r#""targetReference": [{"bone": "hips", "rotation": [0, 0, 0, 0.99]}]"#.into(),
            &["\"rotation\"", "0.9900"],
        ),
        (r#""targetReference": [{"bone": "hips", "scale": [1, 1]}]"#.into(), &["a list of 3"]),
        (r#""version": 1"#.into(), &["\"version\" is repeated"]),
    ] {
        assert_says(retarget_form(&rig, &rig, &members), words);
    }
    let read = |text| {
        RetargetForm::from_document(&document(text), &rig.rig.skeleton, &rig.rig.skeleton, &Quiet)
    };
    assert_says(
        read(r#"{"format": "maul-anim mirror map", "axis": "x"}"#),
        &["maul-anim retarget map"],
    );
    assert_says(read(r#"{"format": "maul-anim retarget map", "version": 2}"#), &["only version 1"]);
    assert_says(read("{}"), &["2 mistakes", "\"format\"", "\"version\""]);
}

#[test]
fn bad_mirror_maps_are_refused() {
    let rig = person(1);
    let one_way = r#""rules": [{"find": ".L", "place": "suffix", "replace": ".R"}]"#;
    for (members, words) in [
        (one_way.to_owned(), &["\"arm.L\" to \"arm.R\"", "does not lead back"][..]),
        (format!(r#"{SIDE_RULES}, "pairs": [{{"first": "arm.L", "second": "arm.L"}}]"#), &["\"arm.R\" to \"arm.L\""]),
        (r#""pairs": [{"first": "arm.L", "second": "arm.R"}, {"first": "arm.R", "second": "head"}]"#.into(), &["\"arm.R\" is in the pair"]),
        (one_way.replace(".L", ""), &["\"find\"", "empty"]),
        (format!(r#"{SIDE_RULES}, "namePairs": [{{"first": "a.L", "second": "b"}}], "names": ["a.L"]"#), &["both \"b\" and \"a.R\""]),
        (r#""names": [""]"#.into(), &["empty"]),
    ] {
        assert_says(mirror_form(&rig, &format!("\"axis\": \"x\", {members}")), words);
    }
    assert_says(mirror_form(&rig, ""), &["\"axis\" is missing"]);
    assert_says(mirror_form(&rig, "\"axis\": \"X\""), &["did you mean \"x\""]);
}

#[test]
fn rules_take_the_first_match_that_is_a_bone_and_rename_only_listed_names() {
    let asset = rig(
        ["L", "R"],
        &[
            ("Link", "", [0.0; 3]),
            ("*eg*", "Link", [1.0, 0.0, 0.0]),
            ("a*b", "Link", [1.0, 1.0, 0.0]),
        ],
    );
    let asset = renamed(asset, |index, name| {
        ["Link", "LegL", "LegR"].get(index).unwrap_or(&name).to_string()
    });
    let rules = ["anywhere", "suffix"].map(|place| {
        format!(r#"{{"find": "L", "place": "{place}", "replace": "R"}}, {{"find": "R", "place": "{place}", "replace": "L"}}"#)
    });
    let names = r#""names": ["stepL"], "namePairs": [{"first": "port", "second": "starboard"}]"#;
    let map =
        mirror_map(&asset, &format!(r#""axis": "x", "rules": [{}], {names}"#, rules.join(",")));
    assert_eq!(map.partners, [0, 2, 1, 4, 3]);
    assert_eq!(
        ["stepL", "stepR", "port", "starboard"].map(|name| map.rename(name)),
        ["stepR", "stepR", "starboard", "port"]
    );
}

#[test]
fn written_forms_leave_out_defaults_and_read_back_the_same() {
    let rig = person(1);
    let skeleton = &rig.rig.skeleton;
    let members = format!(
        r#"{PELVIS}, "matchNames": false, "sourceReference": [{{"bone": "head", "translation": [0, 0.1, 0], "scale": [1, 1, 1]}}],
        "pairs": [{{"target": "head", "source": "head", "rotationWeight": 0.3, "translation": "own", "scale": false}}],
        "chains": [{{"sourceStart": "arm.L", "sourceEnd": "hand.L", "targetStart": "arm.R", "targetEnd": "forearm.R", "rotation": "oneToOne", "rotationWeight": 1}}]"#
    );
    let form = retarget_form(&rig, &rig, &members).unwrap();
    let text = form.to_json(skeleton, skeleton);
    for default in
        ["matchNames", "own", "scale", "absolute", "toSource", "targetReference", "sourceYaw"]
    {
        assert!(!text.contains(default), "{default} is in {text}");
    }
    assert!(text.contains("\"rotationWeight\": 0.3}"), "{text}");
    assert_eq!(
        RetargetForm::from_document(&document(&text), skeleton, skeleton, &Quiet).unwrap(),
        form
    );

    let form =
        mirror_form(&rig, &format!(r#""axis": "z", {SIDE_RULES}, "names": ["a.L"], "pairs": []"#))
            .unwrap();
    let text = form.to_json(skeleton);
    assert!(!text.contains("airs") && !text.contains("reference"), "{text}");
    assert_eq!(MirrorForm::from_document(&document(&text), skeleton, &Quiet).unwrap(), form);
}

#[test]
fn references_hold_authored_values() {
    let mut asset = rig(["", ""], &[("top", "", [0.0; 3]), ("tip", "top", [1.0, 0.0, 0.0])]);
    asset.rig.skeleton.bones[0].flips = [true, false, false];
    let reference = r#""reference": [{"bone": "top", "scale": [-2, 1, 1]}, {"bone": "tip", "translation": [3, 1, 0]}]"#;
    let map = mirror_map(&asset, &format!("\"axis\": \"x\", {reference}"));
    assert_near(Transform::from(map.reference[0]).scale, [2.0, 1.0, 1.0].into());
    assert_near(Transform::from(map.reference[1]).translation, [-3.0, 1.0, 0.0].into());
}

#[test]
fn a_map_survives_reordered_bones() {
    let (arms, ears) = (("arm.*", "top", [1.0, 0.0, 0.0]), ("ear.*", "top", [0.2, 1.0, 0.0]));
    let before = rig(["L", "R"], &[("top", "", [0.0; 3]), arms, ears]);
    let after =
        rig(["L", "R"], &[("top", "", [0.0; 3]), ears, ("nose", "top", [0.0, 1.0, 0.1]), arms]);
    let text = MirrorForm::automatic(&before, &Quiet).to_json(&before.rig.skeleton);
    let form = MirrorForm::from_document(&document(&text), &after.rig.skeleton, &Quiet).unwrap();
    assert_eq!(form.build(&after.rig.skeleton).partners, [0, 2, 1, 3, 5, 4]);
}
