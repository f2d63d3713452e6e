//! `throng animate --z`.

use crate::browser;
use crate::support::Scratch;
use crate::table::{self, Person, quantile};
use std::fmt::Write;
use throng_asset::Asset;
use throng_asset::math::model_pose;

/// A table at 10 frames a second, of people 3 m apart who each have an x and a z for any time.
fn with_paths(seconds: usize, paths: &[&dyn Fn(f64) -> [f64; 2]]) -> Scratch {
    let mut text = "# framerate: 10 fps\nid,frame,x,y,z\n".to_owned();
    for (id, path) in paths.iter().enumerate() {
        for frame in 0..=10 * seconds {
            let [x, z] = path(frame as f64 / 10.0);
            writeln!(text, "{id},{frame},{x:.4},{},{z:.4}", 3 * id).unwrap();
        }
    }
    let scratch = Scratch::new();
    scratch.write("in.csv", text);
    scratch
}

/// Twelve risers of 17 cm, 30 cm apart, counted smoothly from x = 3.
fn risers(x: f64) -> f64 {
    ((x - 3.0) / 0.3).clamp(0.0, 12.0)
}

/// One person goes up those stairs from a floor at `base`, and one goes down. The third rides a lift.
fn building(base: f64) -> Scratch {
    let on_stairs = |x: f64| [x, base + 0.17 * risers(x)];
    let lift =
        |time: f64| [time.min(3.0) - (time - 13.0).max(0.0), base + (time - 5.0).clamp(0.0, 6.0)];
    with_paths(16, &[&|time| on_stairs(0.6 * time), &|time| on_stairs(9.6 - 0.6 * time), &lift])
}

fn elevated(scratch: &Scratch, output: &str, flags: &[&str]) -> String {
    scratch.ok(&[&["animate", "in.csv", "--z", "elevation", "-o", output], flags].concat());
    String::from_utf8_lossy(&scratch.read(output)).into_owned()
}

fn head_height(person: &Person) -> f64 {
    quantile(person["head"].iter().map(|head| head.y), 0.5)
}

#[test]
fn the_run_says_what_z_is_taken_for_and_makes_no_dwarfs_unasked() {
    let steady = |z: f64| move |time: f64| [time, z];
    let climbing = |time: f64| [time, 0.6 * time];
    let adult = 1.3..1.9;
    type Paths<'a> = &'a [&'a dyn Fn(f64) -> [f64; 2]];
    let cases: [(Paths, &[&str], &str, _); 6] = [
        (&[&steady(1.2)], &[], "z is taken for body height", 0.95..1.1),
        (&[&steady(1.2)], &["--z", "none"], "z is ignored", adult.clone()),
        (&[&steady(0.9)], &[], "too low for body height", adult.clone()),
        (&[&steady(0.9)], &["--z", "height"], "z is taken for body height", 0.7..0.85),
        (&[&steady(0.9)], &["--z", "elevation"], "z is taken for elevation", 2.2..2.8),
        (&[&climbing, &steady(1.2)], &[], "pass --z elevation", adult),
    ];
    for (paths, flags, said, heights) in cases {
        let scratch = with_paths(3, paths);
        let run = scratch.ok(&[&["animate", "in.csv", "-o", "out.csv"], flags].concat());
        assert!(run.stderr.contains(said), "{said:?} is not in: {}", run.stderr);
        for head in table::read(&scratch, "out.csv").values().map(head_height) {
            assert!(heights.contains(&head), "{said}: a head is {head} m up");
        }
    }
}

#[test]
fn a_missing_or_bad_z_is_refused_with_its_place() {
    let scratch = Scratch::new();
    let call = ["animate", "in.csv", "--z", "elevation", "-o", "out.csv"];
    scratch.write("in.csv", "id,time,x,y\n1,0,0,0\n1,1,1,0\n");
    scratch.refuses(&call, &["in.csv", "no z column", "leave --z out"]);
    for z in ["", "NaN", "1e300", "upstairs"] {
        scratch.write("in.csv", format!("id,time,x,y,z\n1,0,0,0,0\n1,1,1,0,{z}\n"));
        scratch.refuses(&call, &["in.csv", "line 3", "z is"]);
        scratch.ok(&["animate", "in.csv", "-o", "level.csv"]);
    }
}

#[test]
fn feet_stand_on_treads_and_in_lifts_and_the_contacts_say_so() {
    let scratch = building(0.0);
    elevated(&scratch, "out.csv", &["--columns", "contacts"]);
    for (id, person) in table::read(&scratch, "out.csv") {
        let mut clearances = Vec::new();
        for (at, &time) in person.times.iter().enumerate() {
            let ground = |x: f64| match id.as_str() {
                "2" => (time - 5.0).clamp(0.0, 6.0),
                _ => 0.17 * risers(x).round(),
            };
            let hips = person["hips"][at];
            let over = hips.y - ground(hips.x);
            assert!((0.6..1.2).contains(&over), "{id}: the hips are {over} m up at {time} s");
            let is_climbing =
                if id == "2" { (5.5..10.5).contains(&time) } else { (3.3..6.3).contains(&hips.x) };
            let toes = ["leftToes", "rightToes"].map(|bone| person[bone][at]);
            let down = toes.into_iter().zip(&person.further[at]).filter(|(_, down)| **down == 1.0);
            let lowest = down.map(|(toe, _)| (toe.y - ground(toe.x)).abs()).reduce(f64::min);
            clearances.extend(is_climbing.then_some(lowest.unwrap_or(f64::INFINITY)));
        }
        // The joint of the toes stands 2.5 cm over the sole.
        let usual = quantile(clearances, 0.95);
        assert!(usual < 0.035, "{id}: the toe of a foot in contact is {usual} m from the ground");
    }
}

#[test]
fn ranges_of_ids_and_of_time_give_the_whole_runs_rows() {
    let scratch = building(0.0);
    let whole = elevated(&scratch, "out.csv", &["--columns", "contacts"]);
    let flags = ["--columns", "contacts", "--ids", "1..3", "--trim", "7..9"];
    let is_kept = |row: &&str| {
        let cells = Vec::from_iter(row.split(','));
        cells[0].parse().is_ok_and(|time: f64| (7.0..9.0).contains(&time)) && cells[1] != "0"
    };
    let expected = Vec::from_iter(whole.lines().filter(is_kept));
    let part = elevated(&scratch, "out.csv", &flags);
    assert!(!expected.is_empty() && part.lines().skip(1).eq(expected));
}

#[test]
fn a_great_elevation_keeps_its_millimetres() {
    let [low, high] = [0.0, 54_321.0].map(|base| {
        let scratch = building(base);
        elevated(&scratch, "out.csv", &[]);
        table::read(&scratch, "out.csv").remove("0").unwrap()
    });
    let misses = low["leftToes"].iter().zip(&high["leftToes"]);
    let worst = quantile(misses.map(|(low, high)| (high.y - low.y - 54_321.0).abs()), 1.0);
    assert!(worst < 1e-3, "a toe is {worst} m off");
}

#[test]
fn a_glb_file_climbs_as_the_table_does() {
    let scratch = building(40.0);
    elevated(&scratch, "out.csv", &[]);
    elevated(&scratch, "out.glb", &["--ids", "0..1"]);
    scratch.ok(&["import", "out.glb", "-o", "back.throng"]);
    let Asset { rig, clips } = Asset::read(&scratch.path("back.throng")).unwrap();
    let person = &table::read(&scratch, "out.csv")["0"];
    for (&time, toe) in person.times.iter().zip(&person["leftToes"]) {
        let pose = model_pose(&rig.skeleton, &clips[0].sample(time));
        let apart = (pose[rig.humanoid.bone("leftToes").unwrap()].position() - *toe).mag();
        assert!(apart < 2e-3, "the toe is {apart} m off at {time} s");
    }
}

#[test]
#[ignore = "needs a browser"]
fn the_page_draws_the_treads_under_the_paths_and_can_hide_upper_storeys() {
    // The pixel that is read is on the tread that is six risers up, beside the first person's path.
    const SCRIPT: &str = "
        const [{ stage, canvas, shown }] = player.views;
        const at = (x, y) => subtract([x, 2600 + y, 0.3], stage.origin);
        const treads = Array.from({ length: 13 }, (_, step) => at(3 + 0.3 * step, 0.17 * step));
        const misses = treads.map((place) => stage.floors.heightAt(add(place, [0, 0.3, 0])) - place[1]);
        const { x, y } = shown.camera.project(treads[6]);
        const [red] = canvas.getContext('2d').getImageData(x, y, 1, 1).data;
        return [Math.max(...misses.map(Math.abs)), red];";
    let scratch = building(2600.0);
    elevated(&scratch, "out.html", &[]);
    let page = scratch.path("out.html");
    for renderer in ["webgl", "canvas"] {
        let found = browser::evaluate(&page, &format!("t=1&pitch=80&renderer={renderer}"), SCRIPT);
        let [miss, red]: [f64; 2] = serde_json::from_value(found).unwrap();
        assert!(miss < 2e-3, "a tread is {miss} m off");
        // The sky and the floors are lighter than this, and the sides of steps darker.
        assert!((170.0..205.0).contains(&red), "{renderer}: the tread has a red of {red}");
    }
    let shown = ["t=15", "t=15&storey=0"].map(|settings| browser::look(&page, settings).figures);
    assert_eq!(shown, [3, 1]);
}
