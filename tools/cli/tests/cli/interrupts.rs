//! A run that is interrupted, or cannot write, leaves nothing behind and wastes no work.

use crate::support::{Scratch, THRONG};
use serde_json::json;
use std::fmt::Write;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use throng_asset::Quiet;
use throng_files::export::export;

#[test]
fn ctrl_c_and_sigterm_leave_the_earlier_file_and_no_temporary_one() {
    let scratch = Scratch::new();
    let mut text = "id,time,x,y\n".to_owned();
    for (id, second) in (0..100).flat_map(|id| (0..600).map(move |second| (id, second))) {
        writeln!(text, "{id},{second},{second},{id}").unwrap();
    }
    scratch.write("in.csv", text);
    scratch.write("out/people.csv", "an earlier result");
    let files = || scratch.path("out").read_dir().unwrap().flatten();
    for signal in [2, 15] {
        let mut command = Command::new(THRONG);
        command.args(["animate", "in.csv", "-o", "out/people.csv"]).current_dir(scratch.path(""));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        // The file that is tried at the start is gone at once, so one that lasts is the output.
        let mut sightings = 0;
        while sightings < 5 {
            assert_eq!(child.try_wait().unwrap(), None);
            sightings = if files().count() > 1 { sightings + 1 } else { 0 };
            std::thread::sleep(Duration::from_millis(10));
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(Vec::from_iter(files().map(|file| file.file_name())), ["people.csv"]);
        assert_eq!(scratch.read("out/people.csv"), b"an earlier result");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_reported_before_any_input_is_read() {
    let scratch = Scratch::new();
    scratch.write("folder.csv/file", "");
    let long = format!("animate absent -o {}.csv", "n".repeat(300));
    for call in [
        "animate absent -o nowhere/out.csv",
        "animate absent -o folder.csv",
        "animate absent -o nowhere.csv/",
        &long,
        "import absent -o nowhere/out.throng",
        "retarget absent absent -o nowhere/out.throng",
        "mirror absent -o nowhere/out.throng",
        "mirror absent -o out.throng --write-map nowhere/map.json",
        "pair absent absent --onto absent absent -o nowhere/out.html",
        "build absent -o nowhere/out.throng",
        "board absent -o nowhere/out.html",
        "export absent -o nowhere/out.glb",
        "demo --write-archive nowhere/out.throng",
    ] {
        let call = Vec::from_iter(call.split(' '));
        scratch.refuses(&call, &[call[call.len() - 1], "cannot write it"]);
        assert_eq!(scratch.path("").read_dir().unwrap().count(), 1, "{call:?} left a file");
    }
}

#[test]
fn a_read_only_archive_stops_a_build_only_if_it_is_out_of_date() {
    let (scratch, mut asset) = (Scratch::new(), throng_samples::humanoid::asset());
    asset.clips.retain(|clip| clip.info.name == "walk");
    export(asset, &Quiet).unwrap().write(&scratch.path("walk.glb")).unwrap();
    let write_pack = |hips_limit: f64| {
        let clips = json!([{"source": "walk.glb", "kind": "walk", "gates": {"hips": hips_limit}}]);
        scratch.write("pack.json", json!({"skeleton": "walk.glb", "clips": clips}).to_string());
    };
    let call = ["build", "pack.json", "-o", "out.throng"];
    write_pack(0.2);
    scratch.ok(&call);
    std::fs::set_permissions(scratch.path("out.throng"), Permissions::from_mode(0o444)).unwrap();
    assert!(scratch.ok(&call).stdout.contains("up to date"));
    // Had the clip been made, this gate would have failed, and be reported instead.
    write_pack(0.001);
    scratch.refuses(&call, &["out.throng", "read-only"]);
    assert!(!scratch.path("out.failed.throng").exists());
}
