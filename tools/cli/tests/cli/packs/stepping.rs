//! The cadence, step length and stance knee of gaits.

use super::{build, gait, studio};
use crate::browser::look;
use crate::support::{Scratch, corpus};
use serde_json::{Value, json};
use throng_samples::humanoid;

const KEYS: [&str; 3] = ["cadence", "step_length", "stance_knee_degrees"];

fn figures(clip: &Value) -> [f64; 3] {
    KEYS.map(|key| clip[key].as_f64().unwrap_or_else(|| panic!("no {key} in {clip}")))
}

#[test]
fn a_cycle_has_two_steps_that_cover_its_travel_and_an_idle_has_none() {
    let scratch = studio();
    build(&scratch, json!({"clips": [gait("idle"), gait("walk"), gait("run")]}));
    let found = scratch.json(&["probe", "out.throng", "--json"]);
    assert_eq!(KEYS.map(|key| found["clips"][0].get(key)), [Some(&Value::Null); 3]);
    let sources = humanoid::asset().clips;
    for clip in &found["clips"].as_array().unwrap()[1..] {
        let source = sources.iter().find(|source| clip["name"] == *source.info.name).unwrap();
        let seconds = f64::from(source.info.duration) / 2.0;
        let [cadence, step_length, knee] = figures(clip);
        assert!((cadence * seconds / 60.0 - 1.0).abs() < 0.01, "{clip}");
        assert!(
            (step_length - clip["root_speed"].as_f64().unwrap() * seconds).abs() < 0.01,
            "{clip}"
        );
        assert!((0.0..45.0).contains(&knee), "{clip}");
    }
    assert!(scratch.ok(&["probe", "out.throng"]).stdout.contains("steps/min"));
}

#[test]
#[ignore = "needs a browser"]
fn the_board_shows_the_probes_figures() {
    let scratch = studio();
    build(&scratch, json!({"clips": [gait("walk")]}));
    let [cadence, step, knee] =
        figures(&scratch.json(&["probe", "out.throng", "--json"])["clips"][0]);
    scratch.ok(&["board", "out.throng", "-o", "board.html"]);
    let text = look(&scratch.path("board.html"), "t=0").text;
    for shown in
        [format!("{cadence:.0}/min"), format!("{:.0} cm", step * 100.0), format!("{knee:.0}°")]
    {
        assert!(text.contains(&shown), "{shown:?} is not in: {text}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn captured_walks_have_the_figures_that_their_joints_speeds_give() {
    // These were measured from `throng pose`, with a step wherever ankle and toe exceed 30% of the
    // walker's speed. That shares no code with the probe's stances.
    let walks = [
        ("cmu-walk/02_01.bvh", [111.2, 0.674, 9.6]),
        ("accad/Male1_B3_Walk.bvh", [106.7, 0.726, 18.5]),
    ];
    for (file, expected) in walks {
        let scratch = Scratch::new();
        scratch.ok(&["import", &corpus(file), "-o", "out.throng"]);
        let found = figures(&scratch.json(&["probe", "out.throng", "--json"])["clips"][0]);
        for ((found, expected), error) in found.into_iter().zip(expected).zip([2.5, 0.03, 1.0]) {
            assert!((found - expected).abs() < error, "{file}: {found} for {expected}");
        }
    }
}
