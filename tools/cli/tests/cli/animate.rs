//! `throng animate`.

use crate::browser;
use crate::support::{Scratch, corpus};
use crate::table::{self, Person, flat, quantile};
use serde_json::Value;
use std::f64::consts::FRAC_PI_2;
use std::fmt::Write;
use throng_asset::math::{Vec3, model_pose};
use throng_asset::{Asset, Quiet};
use throng_formats::ClipKind;
use throng_trajectories::{self as trajectory, Agent};

const FEET: [&str; 4] = ["leftFoot", "leftToes", "rightFoot", "rightToes"];

/// People on bends at 10 frames a second. Each enters later, and stays longer, than the last.
pub fn bends(people: usize, frames: usize, origin: [f64; 2]) -> String {
    let mut text = "# framerate: 10 fps\n# id frame x/m y/m\n".to_owned();
    for (id, frame) in (0..people).flat_map(|id| (0..frames + id % 7).map(move |frame| (id, frame)))
    {
        let (sin, cos) = (frame as f64 * (0.01 + 0.002 * (id % 9) as f64)).sin_cos();
        let [x, y] = [origin[0] + id as f64 + 6.0 * sin, origin[1] + 6.0 * cos];
        writeln!(text, "{id} {} {x:.4} {y:.4}", frame + 3 * id).unwrap();
    }
    text
}

fn animate(scratch: &Scratch, output: &str, flags: &[&str]) -> String {
    scratch.ok(&[&["animate", "in.txt", "-o", output], flags].concat());
    String::from_utf8_lossy(&scratch.read(output)).into_owned()
}

fn with_input(text: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.txt", text);
    scratch
}

fn without_header(text: &str) -> &str {
    text.split_once('\n').unwrap().1
}

#[test]
fn ranges_of_ids_add_up_to_the_whole_run() {
    // More people than are animated together, and more rows of each than stay in memory.
    let scratch = with_input(&bends(300, 20, [0.0; 2]));
    let whole = animate(&scratch, "out.csv", &[]);
    let mut joined = animate(&scratch, "out.csv", &["--ids", "..1"]);
    for ids in ["1..38", "38..38", "38..299", "299.."] {
        joined += without_header(&animate(&scratch, "out.csv", &["--ids", ids]));
    }
    assert!(whole == joined, "the parts differ from the whole");
    assert!(whole != animate(&scratch, "out.csv", &["--seed", "1"]), "the seed changes nothing");
}

#[test]
fn a_time_range_or_a_lower_rate_gives_rows_of_the_whole_run() {
    let scratch = with_input(&bends(3, 40, [0.0; 2]));
    let whole = animate(&scratch, "out.csv", &[]);
    let rows_at = |keep: fn(f64) -> bool| {
        let time = |row: &str| row.split(',').next().unwrap().parse::<f64>().unwrap();
        String::from_iter(
            without_header(&whole).split_inclusive('\n').filter(|row| keep(time(row))),
        )
    };
    let part = animate(&scratch, "out.csv", &["--trim", "1.5..3"]);
    assert!(without_header(&part) == rows_at(|time| (1.5..3.0).contains(&time)));
    let thin = animate(&scratch, "out.csv", &["--rate", "15"]);
    assert!(without_header(&thin) == rows_at(|time| (time * 30.0).round() % 2.0 == 0.0));
}

#[test]
fn map_coordinates_keep_their_millimetres() {
    let [near, far] = [[0.0; 2], [712_345.0, 5_654_321.0]].map(|origin| {
        let scratch = with_input(&bends(2, 30, origin));
        animate(&scratch, "out.csv", &[]);
        table::read(&scratch, "out.csv").remove("1").unwrap()
    });
    for (near, far) in near["leftToes"].iter().zip(&far["leftToes"]) {
        assert!((*far - *near - Vec3::new(712_345.0, 0.0, -5_654_321.0)).mag() < 1e-3);
    }
}

#[test]
fn people_are_there_from_their_first_sample_to_their_last_but_not_in_long_gaps() {
    let mut text = "id,time,x,y\n-5,7.013,1,2\n".to_owned();
    for (id, step) in (0..100).flat_map(|step| [(1, step), (2, step), (3, step)]) {
        let (time, x) = (2.0 + f64::from(step) / 10.0, f64::from(step) / 10.0);
        match (id, step) {
            (1, 20..30) | (2, 20..70) => {}
            (3, 50..) => writeln!(text, "3,{time},{},0", x - 30.0).unwrap(),
            _ => writeln!(text, "{id},{time},{x},0").unwrap(),
        }
    }
    let scratch = with_input(&text);
    let run = scratch.ok(&["animate", "in.txt", "-o", "out.csv"]);
    assert!(
        run.stderr.contains("2 of the agents") && run.stderr.contains("--max-gap"),
        "{}",
        run.stderr
    );
    assert!(run.stderr.contains("CSV, 4 people, ids -5 to 3, from 2.00 s to 11.90 s"));
    let people = table::read(&scratch, "out.csv");
    assert_eq!(people["-5"].times, [7.0]);
    assert!(flat(people["-5"]["hips"][0] - Vec3::new(1.0, 0.0, -2.0)) < 0.05);
    assert_eq!((people["1"].times[0], people["1"].times.len()), (2.0, 248));
    assert!(people["2"].times.iter().all(|time| !(3.91..8.99).contains(time)));
    assert!(
        people["3"]["hips"]
            .iter()
            .zip(&people["3"]["leftFoot"])
            .all(|(hips, foot)| flat(*hips - *foot) < 0.7)
    );
    animate(&scratch, "out.csv", &["--max-gap", "6"]);
    assert_eq!(table::read(&scratch, "out.csv")["2"].times.len(), 248);
}

#[test]
fn heights_orientations_and_the_joinable_columns_are_the_inputs() {
    // Both go along +x; the short one faces +y all the way.
    let mut text = "id;frame;x;y;height;ori_x;ori_y\n".to_owned();
    for frame in 8..80 {
        let x = f64::from(frame) * 0.4 / 16.0;
        writeln!(text, "=short;{frame};{x};3;1.2;0;1\ntall, one;{frame};{x};5;2;0;0").unwrap();
    }
    let scratch = with_input(&text);
    let flags = ["--fps", "16", "--axes", "input", "--columns", "frame,heading,contacts"];
    let header = "time,id,bone,x,y,z,frame,heading,left_contact,right_contact\n";
    assert!(animate(&scratch, "out.csv", &flags).starts_with(header));
    let people = table::read(&scratch, "out.csv");
    for (id, y, height, heading) in [("'=short", 3.0, 1.2, FRAC_PI_2), ("tall, one", 5.0, 2.0, 0.0)]
    {
        let person = &people[id];
        for (at, further) in person.further.iter().enumerate() {
            let (hips, frame) = (person["hips"][at], 8.0 + at as f64 / 2.0);
            assert_eq!(further[0], frame);
            assert!((hips.x - frame * 0.025).hypot(hips.y - y) < 0.1, "{id}: {hips:?}");
            assert!((0.82..0.92).contains(&(person["head"][at].z / height)), "{id}");
            assert!((further[1] - heading).abs() < 0.01, "{id}: {further:?}");
        }
        let lifted = person.further.iter().filter(|further| further[2] == 0.0).count();
        assert!((20..100).contains(&lifted), "{id} lifts the left foot in {lifted} frames");
    }
}

#[test]
fn people_who_stand_turn_with_their_orientation_but_not_with_its_jitter() {
    // The first has no orientation, the second's leaps by up to 140° about +x, and the third's
    // turns evenly. All sway by 2 mm.
    let mut text = "id,time,x,y,ori_x,ori_y\n".to_owned();
    for frame in 0..500_u64 {
        let noise = |salt: u64| ((frame * 7 + salt) as f64).powi(2).sin();
        let (time, x, y) = (frame as f64 / 25.0, 0.002 * noise(1), 0.002 * noise(2));
        writeln!(text, "1,{time},{x},{y},0,0").unwrap();
        for (id, angle) in [(2, 2.45 * noise(3) * noise(4).abs()), (3, 0.15 * time)] {
            writeln!(text, "{id},{time},{x},{y},{},{}", angle.cos(), angle.sin()).unwrap();
        }
    }
    let scratch = with_input(&text);
    animate(&scratch, "out.csv", &["--bones", "hips", "--axes", "input", "--columns", "heading"]);
    let people = table::read(&scratch, "out.csv");
    let [held, jittery, turning] =
        ["1", "2", "3"].map(|id| Vec::from_iter(people[id].further.iter().map(|cells| cells[0])));
    assert!(held.iter().all(|&heading| heading == held[0]));
    let turned: f64 = jittery.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
    assert!(turned < 1.0 && jittery.iter().all(|heading| heading.abs() < 0.4), "{turned} rad");
    for (heading, time) in turning.iter().zip(&people["3"].times) {
        assert!((heading - 0.15 * time).abs() < 0.02, "{heading} rad at {time} s");
    }
}

#[test]
fn a_plain_import_keeps_its_only_walk_and_says_what_it_lacks() {
    let scratch = with_input(&bends(1, 10, [0.0; 2]));
    let call = ["animate", "in.txt", "--archive", "rig.throng", "-o", "out.csv"];
    let write = |names: &[(&str, &str)], edit: fn(&mut Asset)| {
        let mut asset = throng_samples::humanoid::asset();
        asset.clips.retain_mut(|clip| {
            let name = names.iter().find(|(own, _)| *own == clip.info.name);
            clip.info.kind = ClipKind::Other;
            name.map(|(_, name)| clip.info.name = (*name).to_owned()).is_some()
        });
        edit(&mut asset);
        asset.write(&scratch.path("rig.throng")).unwrap();
    };
    write(&[("walk", "Walk_Formal"), ("run", "Run"), ("step_left", "Dodge")], |_| {});
    let said = scratch.ok(&call).stderr;
    assert!(said.contains("gaits: Walk_Formal (1.35 m/s), Run (3.20 m/s)\n"), "{said}");
    assert!(!said.contains("times as fast"), "{said}");
    write(&[("walk", "Walk")], |Asset { clips, .. }| {
        let info = &mut clips[0].info;
        info.duration *= 2.0;
        info.markers.iter_mut().chain(&mut info.events).for_each(|cue| cue.time *= 2.0);
        info.probe.as_mut().unwrap().ground_velocity = Some([0.0, 1.35 / 2.0]);
    });
    let said = scratch.ok(&call).stderr;
    assert!(said.contains("Walk is played 1.5"), "{said}");
    write(&[("walk", "Sneak"), ("run", "Run")], |_| {});
    assert!(scratch.ok(&call).stderr.contains("no clip is a walk, so"));
    write(&[("walk", "Walk")], |Asset { rig, .. }| {
        let foot = rig.humanoid.bone("rightFoot").unwrap();
        rig.skeleton.bones[foot].parent = Some(0);
    });
    scratch.refuses(&call, &["rig.throng", "\"rightFoot\"", "one chain"]);
}

#[test]
fn mistakes_and_outputs_that_are_too_large_are_refused_first() {
    let scratch = with_input("id,time,x,y\n1,0,0,0\n1,4e9,5,5\n");
    let refuses = |flags: &[&str], words: &[&str]| {
        scratch.refuses(&[&["animate", "in.txt"], flags].concat(), words)
    };
    for output in ["out.html", "out.glb", "out.csv"] {
        refuses(&["-o", output], &[output, "too large", "--trim", "--ids", "--rate"]);
    }
    refuses(&["-o", "out.csv", "--bones", "hips,lefFoot"], &["lefFoot", "leftFoot"]);
    let run = scratch.run(&["animate", "in.txt", "-o", "out.csv", "--bones", "Hips"]);
    assert_eq!(run.stderr.matches("taking \"Hips\"").count(), 1, "{}", run.stderr);
    refuses(&["-o", "out.html", "--ids", "5..9"], &["nobody", "ids 1 to 1"]);
    refuses(&["-o", "out.fbx"], &[".html, .glb or .csv"]);
    assert_eq!(scratch.run(&["animate", "in.txt", "-o", "out.csv", "--ids", "9..5"]).code, Some(2));
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn a_glb_file_plays_as_the_table_says() {
    let scratch = with_input(&bends(3, 30, [0.0; 2]));
    animate(&scratch, "out.csv", &[]);
    animate(&scratch, "out.glb", &["--ids", "0..1"]);
    scratch.ok(&["import", "out.glb", "-o", "back.throng"]);
    let Asset { rig, clips } = Asset::read(&scratch.path("back.throng")).unwrap();
    let person = &table::read(&scratch, "out.csv")["0"];
    for (at, &time) in person.times.iter().enumerate() {
        let pose = model_pose(&rig.skeleton, &clips[0].sample(time));
        for role in ["leftToes", "rightHand", "head"] {
            let apart =
                (pose[rig.humanoid.bone(role).unwrap()].position() - person[role][at]).mag();
            assert!(apart < 2e-3, "{role} is {apart} m off at {time} s");
        }
    }
}

#[test]
#[ignore = "needs npm"]
fn a_glb_file_is_valid_and_hides_absent_people() {
    let scratch = with_input(&(bends(12, 30, [712_345.0, 5_654_321.0]) + "40 20 712345 5654321\n"));
    animate(&scratch, "out.glb", &[]);
    assert_eq!(crate::export::errors(&scratch, "out.glb"), serde_json::json!([]));

    let bytes = scratch.read("out.glb");
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let gltf: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
    let item = |list: &Value, index: &Value| list[index.as_u64().unwrap() as usize].clone();
    let floats = |accessor: &Value| {
        let view = item(&gltf["bufferViews"], &item(&gltf["accessors"], accessor)["bufferView"]);
        let [start, count] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        bytemuck::pod_collect_to_vec::<u8, f32>(&bytes[28 + length + start..][..count])
    };
    let animation = &gltf["animations"][0];
    let mut channels = animation["channels"].as_array().unwrap().iter();
    let presence = channels
        .find(|channel| item(&gltf["nodes"], &channel["target"]["node"])["name"] == "person 2");
    let sampler = item(&animation["samplers"], &presence.unwrap()["sampler"]);
    assert_eq!(sampler["interpolation"], "STEP");
    assert_eq!(floats(&sampler["input"]), [0.0, 0.6, 112.0 / 30.0]);
    let is_shown = Vec::from_iter(floats(&sampler["output"]).chunks(3).map(|scale| scale[0] > 0.0));
    assert_eq!(is_shown, [false, true, false]);
}

#[test]
#[ignore = "needs a browser"]
fn the_page_plays_on_the_inputs_clock_with_its_walls() {
    let scratch = with_input(&bends(12, 30, [0.0; 2]));
    scratch.write("walls.wkt", "LINESTRING (-1 7.5, 18 7.25)");
    let page = animate(&scratch, "out.html", &["--walls", "walls.wkt", "--ids", "4.."]);
    assert!(page.contains("[18.0,-7.25]") && page.contains(r#""colouring":"actor""#));
    let sight = browser::assert_plays(&scratch.path("out.html"), [1.9, 3.5]);
    assert_eq!(sight.figures, 3);
    assert!(sight.text.contains("synthesised"), "{}", sight.text);
}

/// What is asked of walking people, gathered over all of them.
#[derive(Default)]
struct Figures {
    /// For each frame, the metres from the hips to the path, and the speed of the stiller foot at
    /// whichever of its ankle and toe is the lower, and so bears the weight.
    astray: Vec<f64>,
    stillest: Vec<f64>,
    /// The metres that each foot moves while it touches the ground.
    slid: [f64; 2],
    walked: f64,
    /// The most metres over the ground from the hips to an ankle.
    left_behind: f64,
}

impl Figures {
    fn add(&mut self, person: &Person, agent: &Agent) {
        let on_path = |&time: &f64| {
            let next = agent
                .samples
                .partition_point(|sample| sample.time < time)
                .clamp(1, agent.samples.len() - 1);
            let [from, to] = [agent.samples[next - 1], agent.samples[next]];
            let [a, b] =
                [from, to].map(|sample| Vec3::new(sample.position[0], 0.0, -sample.position[1]));
            a + (b - a) * ((time - from.time) / (to.time - from.time))
        };
        let path = Vec::from_iter(person.times.iter().map(on_path));
        let (points, hips) = (FEET.map(|bone| &person[bone]), &person["hips"]);
        let floors = points.map(|point| quantile(point.iter().map(|place| place.y), 0.05) + 0.005);
        for at in 1..path.len() {
            let steps = points.map(|point| flat(point[at] - point[at - 1]));
            self.astray.push(flat(hips[at] - path[at]));
            let seconds = person.times[at] - person.times[at - 1];
            let bearing = [0, 2].map(|ankle| {
                let height = |point: usize| points[point][at].y - floors[point];
                steps[ankle + usize::from(height(ankle + 1) < height(ankle))]
            });
            self.stillest.push(quantile(bearing, 0.0) / seconds);
            self.walked += flat(path[at] - path[at - 1]);
            for (side, slid) in self.slid.iter_mut().enumerate() {
                let is_down = |&point: &usize| {
                    points[point][at].y.max(points[point][at - 1].y) < floors[point]
                };
                *slid += (2 * side..2 * side + 2)
                    .filter(is_down)
                    .map(|point| steps[point])
                    .fold(0.0, f64::max);
                self.left_behind = self.left_behind.max(flat(points[2 * side][at] - hips[at]));
            }
        }
    }
}

fn assert_walks(
    scratch: &Scratch,
    file: &str,
    options: trajectory::TrajectoryOptions,
    flags: &[&str],
) {
    let (file, bones) =
        (corpus(&format!("trajectories/{file}")), format!("hips,{}", FEET.join(",")));
    let stated = [("fps", options.fps), ("unit", options.unit)]
        .map(|(flag, value)| Some(format!("--{flag}={}", value?)));
    let stated = Vec::from_iter(stated.iter().flatten().map(String::as_str));
    scratch.ok(&[&["animate", &file, "-o", "out.csv", "--bones", &bones], &stated[..], flags].concat());
    let (people, mut figures) = (table::read(scratch, "out.csv"), Figures::default());
    for agent in trajectory::read(file.as_ref(), &options, &Quiet).unwrap().agents {
        figures.add(&people[&agent.id.to_string()], &agent);
    }
    let Figures { astray, stillest, slid, walked, left_behind } = figures;
    let [median, decile] = [0.5, 0.9].map(|share| quantile(stillest.clone(), share));
    let (astray, slid) = (quantile(astray, 0.95), slid[0].max(slid[1]) / walked);
    let figures = format!(
        "{file} {flags:?}: hips {astray:.3} m, stiller foot {median:.3} and {decile:.3} m/s, \
         slid {slid:.3} of the way, feet within {left_behind:.2} m"
    );
    println!("{figures}");
    assert!(
        astray < 0.15 && median < 0.02 && decile < 0.15 && slid < 0.05 && left_behind < 0.85,
        "{figures}"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn people_follow_real_trajectories_on_planted_feet() {
    let files = [
        ("040_c_56_h-.txt", None, None),
        ("traj_UNI_CORR_500_01.txt", None, Some(1.0)),
        ("uo-050-180-180.txt", Some(16.0), Some(0.01)),
        ("jupedsim.sqlite", None, None),
        ("postvis.traj", None, None),
        ("crowdit.csv", None, None),
    ];
    for (file, fps, unit) in files {
        assert_walks(
            &Scratch::new(),
            file,
            trajectory::TrajectoryOptions { fps, unit, ..Default::default() },
            &[],
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn plain_imports_walk_whether_their_clips_are_loops_or_takes() {
    let scratch = Scratch::new();
    let pab = ["skeleton", "walk", "jog", "run"].map(|name| corpus(&format!("ozz-pab/{name}.fbx")));
    let library = corpus("quaternius-ual/AnimationLibrary_Godot_Standard.gltf");
    for files in [&pab[..], &[corpus("cmu-walk/02_01.bvh")], &[library]] {
        let files = Vec::from_iter(files.iter().map(String::as_str));
        scratch.ok(&[&["import", "-o", "rig.throng"], &files[..]].concat());
        assert_walks(&scratch, "jupedsim.sqlite", Default::default(), &["--archive", "rig.throng"]);
    }
    scratch.ok(&["import", &pab[0], "-o", "rig.throng"]);
    let call = [
        "animate",
        &corpus("trajectories/crowdit.csv"),
        "--archive",
        "rig.throng",
        "-o",
        "out.csv",
    ];
    scratch.refuses(&call, &["rig.throng", "no clip is a walk"]);
}
