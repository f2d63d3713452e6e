//! `throng animate --database`, and the scenario `matching`.

use crate::browser::{assert_plays, look};
use crate::support::Scratch;
use crate::table::{self, flat};
use serde_json::json;
use std::fmt::Write;
use throng_asset::math::Vec3;

const ANIMATE: [&str; 6] = ["animate", "in.csv", "--archive", "a.throng", "--database", "people"];

/// Where someone is who waits, walks off along x at 1 m/s, and stops.
fn x_at(time: f64) -> f64 {
    (time - 1.0).clamp(0.0, 4.0)
}

/// A folder with the built-in person's takes, and the paths of some people who are 2 m apart.
fn studio(people: usize) -> Scratch {
    let (scratch, mut text) = (Scratch::new(), "id,time,x,y\n".to_owned());
    for (id, step) in (0..people).flat_map(|id| (0..=70).map(move |step| (id, step))) {
        let time = f64::from(step) / 10.0;
        writeln!(text, "{id},{time},{},{}", x_at(time), 2 * id).unwrap();
    }
    scratch.write("in.csv", text);
    scratch.write("a.throng", throng_bake::humanoid_with_takes().as_bytes());
    scratch
}

#[test]
fn people_start_and_stop_on_their_paths_and_parts_of_a_run_add_up_to_it() {
    let scratch = studio(3);
    let rows = |flags: &[&str]| {
        scratch.ok(&[&ANIMATE, &["--rate", "30", "-o", "out.csv"][..], flags].concat());
        String::from_utf8(scratch.read("out.csv")).unwrap().split_once('\n').unwrap().1.to_owned()
    };
    assert!(rows(&["--ids", "..1"]) + &rows(&["--ids", "1.."]) == rows(&[]));
    let person = table::read(&scratch, "out.csv").remove("0").unwrap();
    for (frame, hips) in person["hips"].iter().enumerate() {
        let off = flat(*hips - Vec3::unit_x() * x_at(frame as f64 / 30.0));
        assert!(off < 0.25, "frame {frame}: the hips are {off} m from the path");
    }
    let toes = &person["leftToes"];
    let is_still = |pair: &&[Vec3]| (pair[1] - pair[0]).mag() < 1e-3;
    let still = toes[45..135].windows(2).filter(is_still).count();
    assert!((30..65).contains(&still), "a toe is still in {still} of 90 frames of the walk");
}

#[test]
fn a_database_that_is_not_there_is_refused_with_the_remedy() {
    let scratch = studio(1);
    let named = |name| [&ANIMATE[..5], &[name, "-o", "out.csv"]].concat();
    scratch.refuses(&named("poeple"), &["a.throng", "\"people\""]);
    scratch.write("a.throng", throng_bake::humanoid().as_bytes());
    scratch.refuses(&named("people"), &["a.throng", "no motion database", "\"databases\""]);
    assert!(!scratch.path("out.csv").exists());
}

#[test]
fn clips_that_are_retargeted_live_come_from_the_archive_that_a_flag_names() {
    let scratch = studio(1);
    std::fs::rename(scratch.path("a.throng"), scratch.path("actor.throng")).unwrap();
    scratch.ok(&["export", "actor.throng", "--clip", "idle", "-o", "hero.glb"]);
    let pack = json!({
        "skeleton": "hero.glb",
        "clips": [],
        "maps": {"actor": {"kind": "retarget", "source": "actor.throng"}},
        "databases": {"people": {"clips": [{"clip": "take_st*", "archive": "actor.throng"}]}},
    });
    scratch.write("pack.json", pack.to_string());
    scratch.ok(&["build", "pack.json", "-o", "a.throng"]);
    let animate = [&ANIMATE[..], &["-o", "out.csv"]].concat();
    scratch.refuses(&animate, &["a.throng", "take_stand", "--clips-from"]);
    scratch.ok(&[&animate[..], &["--clips-from", "actor.throng"]].concat());
    let toes = &table::read(&scratch, "out.csv")["0"]["leftToes"];
    assert!((toes[toes.len() - 1].x - 4.0).abs() < 0.5);
}

#[test]
fn the_scenario_searches_the_archives_database() {
    let call = ["bench", "--scenario", "matching", "--archive", "a.throng", "--characters", "40"];
    let figures = studio(1).json(&[&call[..], &["--frames", "2", "--json"]].concat());
    assert!(figures["state_bytes_per_character"].as_u64().unwrap() <= 384, "{figures}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_colours_people_by_take_only_if_they_have_takes() {
    let scratch = studio(1);
    scratch.ok(&[&ANIMATE[..], &["-o", "out.html"]].concat());
    let page = scratch.path("out.html");
    assert!(assert_plays(&page, [0.5, 3.0]).text.contains("Colour by take"));
    let [by_take, by_side] = ["take", "side"].map(|by| look(&page, &format!("t=3&colour={by}")));
    assert_ne!(by_take.panels, by_side.panels);

    scratch.ok(&["animate", "in.csv", "-o", "out.html"]);
    assert!(!look(&page, "t=0").text.contains("Colour by take"));
}
