//! What reaches the terminal.

use crate::support::Scratch;
use throng_asset::Quiet;
use throng_files::export::export;
use throng_samples::humanoid;

/// A colour, a title, a one-byte control sequence, a reversal of text and two kinds of line break.
const COMMANDS: &str = "\u{1b}[31m\u{1b}]0;t\u{7}\u{9b}31m\u{202e}\u{2028}\r";

/// A folder with `a.glb` and its archive, in which a bone and a clip have those in their names.
fn hostile() -> (Scratch, String) {
    let (scratch, name) = (Scratch::new(), format!("a{COMMANDS}\nforged"));
    let mut asset = humanoid::asset();
    asset.clips.truncate(1);
    asset.clips[0].info.name = name.clone();
    asset.rig.skeleton.bones[0].name = name.clone();
    export(asset, &Quiet).unwrap().write(&scratch.path("a.glb")).unwrap();
    scratch.ok(&["import", "a.glb", "-o", "a.throng"]);
    (scratch, name)
}

#[test]
fn no_command_passes_on_an_escape_sequence_in_a_name() {
    let (scratch, _) = hostile();
    scratch.write("pack.json", r#"{"skeleton": "a.glb", "clips": [{"source": "a.glb"}]}"#);
    let missing = format!("{COMMANDS}.glb");
    for args in [
        &["import", "a.glb", "-o", "b.throng"][..],
        &["import", &missing, "-o", "b.throng"],
        &["inspect", "a.throng"],
        &["inspect", "a.throng", "--json"],
        &["pose", "a.throng"],
        &["pose", "a.throng", "--json"],
        &["pose", "a.throng", "--clip", "none"],
        &["probe", "a.throng"],
        &["probe", "a.throng", "--json"],
        &["mirror", "a.throng", "-o", "b.throng"],
        &["retarget", "a.throng", "a.throng", "-o", "b.throng"],
        &["export", "a.throng", "--into", "a.glb", "-o", "b.glb"],
        &["build", "pack.json", "-o", "c.throng"],
    ] {
        let run = scratch.run(args);
        let text = run.stdout + &run.stderr;
        let commands = COMMANDS.chars().filter(|letter| !letter.is_ascii_graphic());
        assert!(!text.contains(&Vec::from_iter(commands)[..]), "{args:?}: {text:?}");
        assert!(!text.is_empty() && !text.contains("\nforged"), "{args:?}: {text:?}");
    }
}

#[test]
fn json_keeps_such_names_as_they_are() {
    let (scratch, name) = hostile();
    assert_eq!(scratch.json(&["inspect", "a.throng", "--json"])["clips"][0]["name"], name);
    assert_eq!(scratch.json(&["pose", "a.throng", "--json"])["bones"][0], name);
}

#[test]
fn a_time_without_a_clip_gives_the_rest_pose_and_a_warning() {
    let scratch = Scratch::new();
    humanoid::asset().write(&scratch.path("a.throng")).unwrap();
    let rest = scratch.ok(&["pose", "a.throng"]);
    let timed = scratch.ok(&["pose", "a.throng", "--time", "1.2"]);
    assert_eq!((timed.stdout, rest.stderr.as_str()), (rest.stdout, ""));
    assert!(timed.stderr.starts_with("warning:") && timed.stderr.contains("--clip"));
}
