use super::{BUILD, build, built, gait, names, studio, with, write_pack, write_source};
use crate::support::THRONG;
use serde_json::json;
use std::fs;
use std::process::{Command, Stdio};

#[test]
fn a_second_build_does_nothing_and_one_change_builds_one_clip() {
    let scratch = studio();
    let mut pack = json!({"clips": [gait("idle"), gait("walk"), gait("run")]});
    assert!(build(&scratch, pack.clone()).stdout.contains("3 built, 0 reused"));
    let written = || scratch.path("out.throng").metadata().unwrap().modified().unwrap();
    let first = written();
    assert!(build(&scratch, pack.clone()).stdout.contains("up to date, 0 built, 3 reused"));
    assert_eq!(written(), first);

    pack["clips"][1]["root"] = json!("full");
    assert!(build(&scratch, pack.clone()).stdout.contains(": 1 built, 2 reused"));
    write_source(&scratch, "clips/run.glb", &["run"], |clip| clip.info.duration *= 1.1);
    assert!(build(&scratch, pack.clone()).stdout.contains(": 1 built, 2 reused"));
    pack["masks"] = json!({"arm": "leftUpperArm"});
    assert!(build(&scratch, pack).stdout.contains(": 0 built, 3 reused"));

    scratch.ok(&["build", "pack.json", "-o", "fresh.throng"]);
    assert!(scratch.read("fresh.throng") == scratch.read("out.throng"));
}

#[test]
fn an_additive_is_built_again_with_its_reference_and_skipped_with_it() {
    let scratch = studio();
    let lean =
        json!({"name": "lean", "source": "clips/run.glb", "additive": {"clip": "walk", "time": 0}});
    let mut pack = json!({"clips": [lean, gait("walk"), gait("idle")]});
    build(&scratch, pack.clone());
    pack["clips"][1]["mirror"] = json!(true);
    assert!(build(&scratch, pack).stdout.contains("2 built, 1 reused"));
    fs::remove_file(scratch.path("clips/walk.glb")).unwrap();
    scratch.refuses(&BUILD, &["it holds lean, walk"]);
}

#[test]
fn a_missing_source_is_skipped_unless_the_output_would_lose_a_clip() {
    let scratch = studio();
    let absent = json!({"name": "wave", "source": "${THRONG_TEST_CLIPS}/idle.glb"});
    let run = build(&scratch, json!({"clips": [gait("walk"), absent]}));
    assert!(
        run.stderr.contains("THRONG_TEST_CLIPS is not set, so clip \"wave\" is skipped"),
        "{run:?}"
    );
    scratch.refuses(&[&BUILD[..], &["--strict"]].concat(), &["THRONG_TEST_CLIPS", "\"wave\""]);

    let run = scratch.run_command(
        Command::new(THRONG).args(BUILD).env("THRONG_TEST_CLIPS", scratch.path("clips")),
    );
    assert!(run.stdout.contains("1 built, 1 reused"), "{run:?}");
    let whole = scratch.read("out.throng");
    scratch.refuses(&BUILD, &["it holds wave", "--allow-missing"]);
    assert!(scratch.read("out.throng") == whole);
    scratch.ok(&[&BUILD[..], &["--allow-missing"]].concat());
    assert_eq!(names(&built(&scratch)), ["walk"]);
}

#[test]
fn a_file_that_a_wildcard_no_longer_finds_is_a_lost_source_but_one_left_out_is_not() {
    let scratch = studio();
    let all = json!({"source": "clips/*.glb"});
    build(&scratch, json!({"clips": [all]}));
    fs::remove_file(scratch.path("clips/run.glb")).unwrap();
    scratch.refuses(&BUILD, &["it holds run,"]);
    let run = build(&scratch, json!({"clips": [with(all, json!({"except": "run"}))]}));
    assert!(run.stdout.contains("0 built, 2 reused"), "{run:?}");
}

#[test]
fn a_corrupt_source_fails_and_leaves_the_output_whole() {
    let scratch = studio();
    build(&scratch, json!({"clips": [gait("walk")]}));
    let whole = scratch.read("out.throng");
    scratch.write("clips/walk.glb", &scratch.read("clips/walk.glb")[..200]);
    scratch.refuses(&BUILD, &["walk.glb"]);
    assert!(scratch.read("out.throng") == whole);
    scratch.refuses(&["build", "pack.json", "-o", "pack.json"], &["both an input and the output"]);
    write_pack(&scratch, json!({"clips": [gait("idle")]}));
    scratch.refuses(
        &["build", "pack.json", "-o", "clips/idle.glb"],
        &["both an input and the output"],
    );
}

#[test]
fn a_build_that_is_killed_leaves_the_old_archive_or_the_new() {
    let scratch = studio();
    let pack = json!({"clips": [{"source": "clips/*.glb", "mirroredCopy": "{name}_m"}]});
    let started = std::time::Instant::now();
    build(&scratch, pack.clone());
    let (new, took) = (scratch.read("out.throng"), started.elapsed());
    fs::remove_file(scratch.path("out.throng")).unwrap();
    build(&scratch, json!({"clips": [gait("walk")]}));
    let old = scratch.read("out.throng");
    write_pack(&scratch, pack);
    for tenth in [1, 4, 7, 8, 9] {
        scratch.write("out.throng", &old);
        let mut command = Command::new(THRONG);
        let mut child = command
            .args(BUILD)
            .current_dir(scratch.path(""))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(took * tenth / 10);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([&old, &new].contains(&&scratch.read("out.throng")));
    }
}
