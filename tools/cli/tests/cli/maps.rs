//! `retarget`, `mirror` and `import --roles`.

use crate::support::{Scratch, corpus};
use throng_asset::Asset;
use throng_asset::math::{Vec3, model_pose};
use throng_samples::humanoid;

/// A folder with the built-in humanoid as `person.throng`, and as `giant.throng` twice the size
/// under other names.
fn people() -> Scratch {
    let (scratch, mut asset) = (Scratch::new(), humanoid::asset());
    asset.clips.truncate(3);
    asset.write(&scratch.path("person.throng")).unwrap();
    let standing = asset.rig.humanoid.standing.as_mut().unwrap();
    let rests = asset.rig.skeleton.bones.iter_mut().map(|bone| {
        bone.name.insert_str(0, "big ");
        &mut bone.rest
    });
    rests
        .chain(&mut standing.pose)
        .for_each(|local| local.translation = local.translation.map(|part| part * 2.0));
    Asset { rig: asset.rig, clips: Vec::new() }.write(&scratch.path("giant.throng")).unwrap();
    scratch
}

fn position(asset: &Asset, clip: usize, role: &str) -> Vec3 {
    let placed = model_pose(&asset.rig.skeleton, &asset.clips[clip].sample(0.3));
    placed[asset.rig.humanoid.bone(role).unwrap()].position()
}

#[test]
#[ignore = "needs the corpus"]
fn write_map_gives_two_beasts_a_starter_map_that_can_be_given_back() {
    let scratch = Scratch::new();
    scratch.ok(&["import", &corpus("khronos-bevy/Fox.glb"), "-o", "fox.throng"]);
    let mut other = Asset::read(&scratch.path("fox.throng")).unwrap();
    other.rig.skeleton.bones.iter_mut().for_each(|bone| bone.name.insert_str(0, "wolf "));
    other.write(&scratch.path("wolf.throng")).unwrap();
    let call =
        |more: &[&'static str]| [&["retarget", "fox.throng", "wolf.throng", "-o"], more].concat();
    scratch.refuses(&call(&["a.throng"]), &["--write-map", "starter map"]);
    assert!(
        scratch.ok(&call(&["a.throng", "--write-map", "map.json"])).stderr.contains("starter map")
    );
    scratch.ok(&call(&["b.throng", "--map", "map.json"]));
    assert!(scratch.read("a.throng") == scratch.read("b.throng"));
    let result = Asset::read(&scratch.path("a.throng")).unwrap();
    let [ours, theirs] =
        [&result, &other].map(|own| model_pose(&own.rig.skeleton, &own.clips[1].sample(0.3)));
    // The fox is some 150 units long.
    assert!(ours.iter().zip(theirs).all(|(a, b)| (a.position() - b.position()).mag() < 1.0));
}

#[test]
fn retarget_stores_the_clips_and_a_map_that_can_be_given_back() {
    let scratch = people();
    let call = ["retarget", "person.throng", "giant.throng", "--clip", "walk", "-o"];
    let run = scratch.ok(&[&call[..], &["a.throng", "--write-map", "map.json"]].concat());
    assert!(
        run.stdout.contains("(leftUpperArm)") && run.stdout.contains("scaled by 2.000"),
        "{run:?}"
    );
    scratch.ok(&[&call[..], &["b.throng", "--map", "map.json"]].concat());
    assert!(scratch.read("a.throng") == scratch.read("b.throng"));

    let [source, result] =
        ["person.throng", "a.throng"].map(|file| Asset::read(&scratch.path(file)).unwrap());
    assert_eq!((result.clips.len(), &*result.clips[0].info.name), (1, "walk"));
    assert_eq!(result.rig.retargets[0].source, source.rig.skeleton.fingerprint());
    assert!(
        (position(&result, 0, "leftHand") - position(&source, 1, "leftHand") * 2.0).mag() < 1e-3
    );
    assert!(result.clips[0].info.probe.is_some() && result.clips[0].root.is_some());
}

#[test]
fn mirror_swaps_the_sides_and_its_written_map_does_the_same() {
    let scratch = people();
    let run = scratch.ok(&["mirror", "person.throng", "-o", "a.throng", "--write-map", "map.json"]);
    assert!(run.stdout.contains("pairs across x"), "{run:?}");
    scratch.ok(&["mirror", "person.throng", "-o", "b.throng", "--map", "map.json"]);
    assert!(scratch.read("a.throng") == scratch.read("b.throng"));
    let [source, result] =
        ["person.throng", "a.throng"].map(|file| Asset::read(&scratch.path(file)).unwrap());
    let image = position(&source, 1, "rightFoot").reflected(Vec3::unit_x());
    assert!((position(&result, 1, "leftFoot") - image).mag() < 1e-3);
    let maps = &scratch.json(&["inspect", "a.throng", "--json"])["maps"];
    assert_eq!(*maps, serde_json::json!([{"name": "mirror", "kind": "mirror"}]));
}

#[test]
fn pages_are_written_by_extension() {
    let scratch = people();
    scratch.ok(&["retarget", "person.throng", "giant.throng", "--plant-feet", "-o", "a.html"]);
    scratch.ok(&["mirror", "person.throng", "-o", "b.HTML"]);
    for (file, label) in [("a.html", "\"giant\""), ("b.HTML", "\"mirrored\"")] {
        assert!(String::from_utf8(scratch.read(file)).unwrap().contains(label), "{file}");
    }
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    let scratch = people();
    scratch.write(
        "map.json",
        "{\"format\": \"maul-anim mirror map\",\n\"version\": 1, \"axes\": \"x\"}",
    );
    for (more, words) in [
        (&["--clip", "wlak"][..], &["person.throng", "did you mean \"walk\""][..]),
        (&["--map", "map.json"], &["map.json: line 2", "did you mean \"axis\""]),
        (&["--map", "none.json"], &["none.json", "cannot read"]),
        (&["--map", "map.json", "--write-map", "map.json"], &["--force"]),
        (&["--write-map", "person.throng"], &["--force"]),
        (&["--write-map", "./out.throng"], &["two files"]),
    ] {
        scratch.refuses(&[&["mirror", "person.throng", "-o", "out.throng"], more].concat(), words);
    }
    scratch.refuses(
        &["retarget", "person.throng", "giant.throng", "-o", "giant.throng"],
        &["--force"],
    );
    scratch.refuses(&["mirror", "person.throng", "-o", "out.glb"], &["throng export"]);
    assert!(!scratch.path("out.throng").exists() && !scratch.path("out.glb").exists());
}

#[test]
#[ignore = "needs the corpus"]
fn a_fox_is_refused_until_it_is_given_roles() {
    let (scratch, fox) = (people(), corpus("khronos-bevy/Fox.glb"));
    scratch.ok(&["import", &fox, "-o", "fox.throng"]);
    let call = ["retarget", "person.throng", "fox.throng", "-o", "out.throng"];
    scratch.refuses(&call, &["fox.throng", "leftUpperArm", "import --roles"]);
    scratch.write(
        "roles.json",
        r#"{"leftUpperLeg": "b_LeftLeg01_015", "leftLowerLeg": "b_LeftLeg02_016", "leftFoot": "b_LeftFoot01_017",
            "rightUpperLeg": "b_RightLeg01_019", "rightLowerLeg": "b_RightLeg02_020", "rightFoot": "b_RightFoot01_021"}"#,
    );
    scratch.ok(&["import", &fox, "--roles", "roles.json", "-o", "fox.throng"]);
    scratch.ok(&call);
    let roles = &scratch.json(&["inspect", "fox.throng", "--json"])["roles"];
    assert_eq!([&roles["hips"], &roles["leftHand"]], ["b_Hip_01", "b_LeftHand_011"]);
}

#[test]
fn every_command_finds_a_clip_in_another_case() {
    let scratch = people();
    for call in [&["pose"][..], &["board", "-o", "a.html"], &["mirror", "-o", "a.throng"]] {
        let run = scratch.ok(&[call, &["person.throng", "--clip", "WALK"]].concat());
        assert!(run.stderr.contains("taking \"WALK\" for the clip \"walk\""), "{run:?}");
    }
}
