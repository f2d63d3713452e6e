//! Each job of `throng-bake` gives the bytes and the warnings of its command.

use crate::support::{Scratch, corpus};
use throng_bake::{Baked, Import, Mirror, Pack, Result, Retarget, Up};

fn fixture(name: &str) -> String {
    format!("{}/../../tests/fixtures/v1/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
fn assert_same(baked: Result<Baked>, args: &[&str]) {
    let (scratch, baked) = (Scratch::new(), baked.unwrap());
    let run = scratch.ok(&[args, &["-o", "out.throng"]].concat());
    assert!(scratch.read("out.throng") == baked.as_bytes(), "the bytes differ");
    let printed = run.stderr.lines().filter_map(|line| line.strip_prefix("warning: "));
    let kept = baked.warnings().iter().map(ToString::to_string);
    assert_eq!(Vec::from_iter(kept), Vec::from_iter(printed));
}

#[test]
fn an_import_takes_each_of_the_commands_options() {
    let (person, tall) = (&fixture("person.bvh"), &fixture("tall.bvh"));
    let import = || Import::new(person);
    assert_same(import().bake(), &["import", person]);
    assert_same(import().source(tall).bake(), &["import", person, tall]);
    assert_same(import().unit(0.0254).bake(), &["import", person, "--unit", "0.0254"]);
    assert_same(import().up(Up::Z).bake(), &["import", person, "--up", "z"]);
    assert_same(import().trim(0.25..0.75).bake(), &["import", person, "--trim", "0.25..0.75"]);
    assert_same(import().tolerance(1e-6).bake(), &["import", person, "--tolerance", "1e-6"]);
    let body = format!("tall={tall}");
    assert_same(import().body("tall", tall).bake(), &["import", person, "--body", &body]);

    let scratch = Scratch::new();
    scratch.write("roles.json", r#"{"upperChest": "Chest"}"#);
    let roles = scratch.path("roles.json");
    let args = ["import", person, "--roles", roles.to_str().unwrap()];
    assert_same(import().roles(&roles).bake(), &args);
}

#[test]
fn retargeting_and_mirroring_take_each_of_the_commands_options() {
    let (source, target) = (&fixture("everything.throng"), &fixture("tall.throng"));
    let retarget = || Retarget::new(source, target);
    let with = |flags: &[&'static str]| [&["retarget", source.as_str(), target], flags].concat();
    assert_same(retarget().bake(), &with(&[]));
    assert_same(retarget().clip("walk").bake(), &with(&["--clip", "walk"]));
    assert_same(retarget().plant_feet().bake(), &with(&["--plant-feet"]));
    let map = &fixture("retarget.json");
    let args = [with(&["--source-yaw", "90", "--map"]), vec![map]].concat();
    assert_same(retarget().map(map).source_yaw(90.0).bake(), &args);

    let map = &fixture("mirror.json");
    assert_same(Mirror::new(source).bake(), &["mirror", source]);
    let args = ["mirror", source, "--clip", "reach", "--map", map];
    assert_same(Mirror::new(source).clip("reach").map(map).bake(), &args);
}

#[test]
fn a_pack_and_the_humanoid_are_those_of_the_commands() {
    let (pack, scratch) = (&fixture("pack.json"), Scratch::new());
    assert_same(Pack::new(pack).bake(), &["build", pack]);
    Pack::new(pack).bake().unwrap().write(scratch.path("earlier.throng")).unwrap();
    assert_same(Pack::new(pack).reuse(scratch.path("earlier.throng")).bake(), &["build", pack]);

    scratch.ok(&["demo", "--write-archive", "person.throng"]);
    assert!(scratch.read("person.throng") == throng_bake::humanoid().as_bytes());
}

#[test]
#[ignore = "needs the corpus"]
fn real_files_of_every_format_are_imported_alike() {
    let files = ["khronos-bevy/Fox.glb", "derived-gltfpack/Fox-meshopt.glb", "ozz-pab/walk.fbx"];
    for file in files.into_iter().chain(["cmu-walk/02_01.bvh", "vrma/test.vrma"]).map(corpus) {
        assert_same(Import::new(&file).bake(), &["import", &file]);
    }
}
