//! JSON as people type and save it.

use std::sync::Mutex;
use throng_asset::json::{Document, Names};
use throng_asset::{Quiet, Result};

#[track_caller]
fn assert_says(result: Result<impl std::fmt::Debug>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
}

fn speed_in(bytes: &[u8]) -> Result<f64> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gait.json");
    std::fs::write(&path, bytes).unwrap();
    let document = Document::read(&path)?;
    let speed = document.root().object(&["speed"]).and_then(|gait| gait.require("speed")?.number());
    document.finish(speed, &Quiet)
}

/// The text as editors on several systems save it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let (little, big, bare) = (
        wide(&windows, u16::to_le_bytes),
        wide(&windows, u16::to_be_bytes),
        wide(text, u16::to_le_bytes),
    );
    vec![text.into(), text.replace('\n', "\r").into(), windows.into(), little, big, bare]
}

#[test]
fn every_encoding_reads_alike_and_keeps_its_lines_and_columns() {
    for bytes in savings("// für\n{\n  /* é */ \"speed\": 1.5,\n}\n") {
        assert_eq!(speed_in(&bytes), Ok(1.5));
    }
    for bytes in savings("// für\n{\n  /* é */ \"Speed\": 1.5,\n}\n") {
        assert_says(
            speed_in(&bytes),
            &["gait.json: line 3, column 11: unknown key \"Speed\"; did you mean \"speed\""],
        );
    }
}

#[test]
fn broken_text_is_refused_with_its_place() {
    assert_says(speed_in(b"{\n \"speed\": 1\n \"other\": 2}"), &["line 2"]);
    assert_says(speed_in("{“speed”: 1}".as_bytes()), &["column 2", "straight quotes"]);
    assert_says(speed_in(b"{\n\"sp\xe9ed\": 1}"), &["line 2, column 4", "UTF-8"]);
    assert_says(speed_in(b"{\"speed\": 1e99}"), &["too large"]);
    assert_says(speed_in(b" // nothing"), &["empty"]);
    assert_says(speed_in(&[b'['; 100_000]), &["depth"]);
}

#[test]
fn every_mistake_is_listed_in_the_order_of_the_file() {
    assert_says(
        speed_in(b"{\"speed\": \"2\",\n\"speed\": 1,\n\"colour\": 3}"),
        &[
            "3 mistakes:\n  line 1, column 11: \"speed\": expected a number",
            "\n  line 2, column 1: key \"speed\" is repeated; keep one\n  line 3",
        ],
    );
}

#[test]
fn names_match_exactly_then_without_case_and_else_say_what_is_near() {
    let names = Names::new("bone", ["Lefthand", "Tail", "tail", "twin", "twin", "mixamorig:Hips"]);
    let warnings = Mutex::new(Vec::new());
    assert_eq!(
        ["tail", "Tail", "twin#2"].map(|name| names.find(name, &warnings).unwrap()),
        [2, 1, 4]
    );
    assert!(warnings.lock().unwrap().is_empty());
    assert_eq!(names.find("LeftHand", &warnings), Ok(0));
    assert!(warnings.lock().unwrap()[0].contains("\"Lefthand\""));
    assert_says(names.find("TAIL", &Quiet), &["\"Tail\"", "\"tail\""]);
    assert_says(names.find("twin", &Quiet), &["\"twin#1\" (index 3)", "\"twin#2\" (index 4)"]);
    assert_says(names.find("Hips", &Quiet), &["did you mean \"mixamorig:Hips\""]);
}
