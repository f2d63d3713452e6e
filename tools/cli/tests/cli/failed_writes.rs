//! A write that fails gives an error or a quiet exit, and loses no file.

#![cfg(unix)]

use crate::support::{Run, Scratch, THRONG};
use std::fs::Permissions;
use std::os::unix::{fs::MetadataExt, fs::PermissionsExt, process::CommandExt};
use std::process::Command;

const EARLIER: &[u8] = b"an earlier result";
/// Commands that write each kind of file, whose name comes last.
const WRITERS: &[&[&str]] = &[
    &["mirror", "person", "-o", "out/clips.throng"],
    &["export", "person", "-o", "out/clips.glb"],
    &["board", "person", "-o", "out/clips.html"],
];
const PRINTERS: &[&[&str]] = &[
    &["inspect", "person", "--json"],
    &["pose", "person", "--json"],
    &["probe", "person"],
    &["completions", "bash"],
];

/// A folder with an archive, and an earlier result for each writer.
fn prepared() -> Scratch {
    let (scratch, mut asset) = (Scratch::new(), throng_samples::humanoid::asset());
    asset.clips.retain(|clip| clip.info.name == "walk");
    scratch.write("person", asset.to_bytes().unwrap());
    WRITERS.iter().for_each(|args| scratch.write(args[args.len() - 1], EARLIER));
    scratch
}

fn set_mode(scratch: &Scratch, name: &str, mode: u32) {
    std::fs::set_permissions(scratch.path(name), Permissions::from_mode(mode)).unwrap();
}

#[track_caller]
fn assert_each_writer_fails(scratch: &Scratch, remedy: &str, run: impl Fn(&[&str]) -> Run) {
    for args in WRITERS {
        let (Run { code, stderr, .. }, output) = (run(args), args[args.len() - 1]);
        assert_eq!(code, Some(1), "{args:?}: {stderr}");
        assert!(stderr.contains(output) && stderr.contains(remedy), "{args:?}: {stderr}");
        assert_eq!(scratch.read(output), EARLIER);
        let files = scratch.path("out").read_dir().unwrap().count();
        assert_eq!(files, WRITERS.len(), "{args:?} left a temporary file");
    }
}

#[test]
fn a_full_disk_leaves_the_earlier_file() {
    // A limit on the size of files stands in for the disk: the write fails part of the way.
    let (scratch, script) = (prepared(), "trap '' XFSZ; ulimit -f 2; exec \"$0\" \"$@\"");
    assert_each_writer_fails(&scratch, "free some space", |args| {
        scratch.run_command(Command::new("sh").args(["-c", script, THRONG]).args(args))
    });
}

#[test]
fn a_read_only_folder_leaves_the_earlier_file() {
    const NOBODY: u32 = 65534;
    let scratch = prepared();
    // Root may write anywhere, so it runs the program as a user, who needs a copy within reach.
    let is_root = scratch.path("").metadata().unwrap().uid() == 0;
    assert_eq!(scratch.run_command(Command::new("cp").args([THRONG, "throng"])).code, Some(0));
    for name in ["", "person", "throng", "out"] {
        set_mode(&scratch, name, 0o555);
    }
    assert_each_writer_fails(&scratch, "is writable", |args| {
        let mut command = Command::new(scratch.path("throng"));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        scratch.run_command(command.args(args))
    });
    ["", "out"].into_iter().for_each(|name| set_mode(&scratch, name, 0o755));
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let scratch = prepared();
    WRITERS.iter().for_each(|args| set_mode(&scratch, args[args.len() - 1], 0o444));
    assert_each_writer_fails(&scratch, "read-only", |args| scratch.run(args));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let scratch = prepared();
    let closed = || std::io::pipe().unwrap().1;
    for args in PRINTERS.iter().copied().chain([&["--help"][..]]) {
        let run = scratch.run_command(Command::new(THRONG).args(args).stdout(closed()));
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{args:?}");
    }
    for args in WRITERS {
        let mut command = Command::new(THRONG);
        let run = scratch.run_command(command.args(*args).stdout(closed()).stderr(closed()));
        assert_eq!(run.code, Some(0), "{args:?}");
        assert!(scratch.read(args[args.len() - 1]).len() > 1000);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error() {
    let scratch = prepared();
    for args in PRINTERS {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let run = scratch.run_command(Command::new(THRONG).args(*args).stdout(full));
        assert_eq!(run.code, Some(1), "{args:?}");
        assert!(run.stderr.contains("standard output"), "{args:?}: {}", run.stderr);
    }
}
