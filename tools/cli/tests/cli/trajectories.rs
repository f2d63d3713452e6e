//! `throng animate` on the tables, captures and clocks that users bring.

use crate::support::{Scratch, corpus};
use crate::table::{self, flat};
use std::fmt::Write;
use throng_asset::math::Vec3;
use throng_asset::{Asset, Clip, motion};
use throng_formats::ClipKind;

/// A sample table, which lies beside the corpus.
fn case(name: &str) -> String {
    corpus(&format!("../cases/{name}"))
}

/// What a run says, and for each person where their hips start and their mean velocity.
fn walked(scratch: &Scratch, file: &str, flags: &str) -> (String, Vec<[Vec3; 2]>) {
    let mut call = vec!["animate", file, "-o", "out.csv", "--bones", "hips"];
    call.extend(flags.split_whitespace());
    let said = scratch.ok(&call).stderr;
    let way = |person: &table::Person| {
        let last = person.times.len() - 1;
        let [start, end] = [person["hips"][0], person["hips"][last]];
        [start, (end - start) / (person.times[last] - person.times[0])]
    };
    (said, table::read(scratch, "out.csv").values().map(way).collect())
}

#[test]
#[ignore = "needs the corpus"]
fn sample_tables_walk_as_they_should_and_say_how_they_were_read() {
    let scratch = Scratch::new();
    // Each person's starting point and velocity, as (x, z) in world space.
    let crossing = [[0.0, 0.0, 1.2, 0.0], [5.0, 0.0, 0.0, -1.2]];
    let along_x = [[0.0, -1.0, 1.3, 0.0], [0.0, -2.0, 1.3, 0.0]];
    let along_z = [[1.0, 0.0, 0.0, 1.3], [2.0, 0.0, 0.0, 1.3]];
    let cases: [(&str, &str, &[[f64; 4]], &str); 14] = [
        ("frame-first.txt", "--fps 25 --unit m --order frame,id,x,y", &crossing, "id = column 2"),
        ("obsmat.txt", "--fps 25 --unit m --order frame,id,x,z,y", &crossing, "y = column 5"),
        ("sumo.csv", "", &crossing, "SUMO CSV"),
        ("viswalk.pp", "", &crossing, "Viswalk"),
        ("actors.csv", "--unit cm", &along_x, "id = \"Actor\""),
        ("row-names.txt", "", &along_x, "starts with its name"),
        ("y-up.csv", "", &along_z, "y is taken for up"),
        ("x-z.csv", "", &along_z, "y is taken for up"),
        ("capsule-centre.csv", "", &along_x, "too low for body height"),
        ("iso-dates.csv", "", &along_x, "since 2024-05-01"),
        ("midnight.csv", "", &along_x, "after midnight"),
        ("frame-and-date.csv", "--fps 1", &[[0.0, -1.0, 1.2, 0.0]], "unused: \"timestamp\""),
        ("heading.csv", "", &along_x, "\"heading\" is unused"),
        ("height-cm.csv", "", &along_x, "taken to be in cm"),
    ];
    for (name, flags, expected, words) in cases {
        let (said, people) = walked(&scratch, &case(&format!("tables/{name}")), flags);
        assert!(said.contains(words) && people.len() == expected.len(), "{name}: {said}");
        for ([start, velocity], &[x, z, along_x, along_z]) in people.into_iter().zip(expected) {
            assert!(flat(start - Vec3::new(x, 0.0, z)) < 0.1, "{name}: {start:?}");
            assert!(
                flat(velocity - Vec3::new(along_x, 0.0, along_z)) < 0.03,
                "{name}: {velocity:?}"
            );
            assert_eq!(start.y > 0.75, name != "height-cm.csv", "{name}: hips at {}", start.y);
        }
    }
    let (said, people) = walked(&scratch, &case("tables/stairs.csv"), "--fps 10");
    assert!(
        said.contains("no body height") && people.iter().all(|[start, _]| start.y > 0.75),
        "{said}"
    );
    let (said, _) = walked(&scratch, &case("tables/fraction-rate.txt"), "--fps 30000/1001");
    assert!(said.contains("at 29.97 fps"), "{said}");
}

#[test]
#[ignore = "needs the corpus"]
fn sample_files_that_cannot_be_read_are_refused_with_the_way_out() {
    for (name, flags, words) in [
        ("tables/frame-first.txt", "--fps 25 --unit m -o out.csv", "--order"),
        ("tables/obsmat.txt", "--fps 25 --unit m -o out.csv", "--order"),
        ("tables/two-headers.txt", "-o out.csv", "line 35"),
        ("tables/lat-lon.csv", "-o out.csv", "project the degrees to metres"),
        ("tables/a-week-apart.csv", "-o out.glb", "--trim"),
        ("limits/generated-column.sqlite", "-o out.csv", "generated"),
    ] {
        let file = case(name);
        Scratch::new().refuses(
            &Vec::from_iter(["animate", &file].into_iter().chain(flags.split(' '))),
            &[words],
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn pages_show_the_walls_of_hdf5_files_and_of_vadere_scenarios() {
    let scratch = Scratch::new();
    let page = |flags: &[&str]| {
        scratch.ok(&[&["animate", "--trim", "..1", "-o", "out.html"], flags].concat());
        String::from_utf8(scratch.read("out.html")).unwrap()
    };
    assert!(page(&[&corpus("trajectories/00_01a.h5")]).contains("[2.39,-0.31]"));
    let [steps, walls] =
        ["postvis.traj", "bottleneck.scenario"].map(|name| corpus(&format!("trajectories/{name}")));
    assert!(page(&[&steps, "--walls", &walls]).contains("[3.5,-2.5]"));
}

#[test]
fn with_y_up_the_table_and_the_walls_keep_the_inputs_axes() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "1,0,4,3,7\n1,1,5,3,7\n1,2,6,3,7\n");
    let flags = "--order id,time,x,y,z --up y --z elevation";
    for axes in ["y-up", "input"] {
        let [start, velocity] = walked(&scratch, "in.csv", &format!("{flags} --axes {axes}")).1[0];
        assert!((start - Vec3::new(4.0, 3.9, 7.0)).mag() < 0.15, "{start:?}");
        assert!(flat(velocity - Vec3::unit_x()) < 0.05, "{velocity:?}");
    }
    scratch.write("walls.wkt", "LINESTRING (0 0, 1.5 8.25)");
    scratch.ok(&Vec::from_iter(
        "animate in.csv --walls walls.wkt -o out.html".split(' ').chain(flags.split(' ')),
    ));
    assert!(String::from_utf8(scratch.read("out.html")).unwrap().contains("[1.5,8.25]"));
}

#[test]
fn a_clock_that_is_too_long_for_gltf_or_for_its_samples_is_refused() {
    let scratch = Scratch::new();
    let mut text = "id,time,x,y\n".to_owned();
    for (id, second) in [0, 1].into_iter().flat_map(|id| (0..3).map(move |second| (id, second))) {
        writeln!(text, "{id},{},{second},0", id * 604_800 + second).unwrap();
    }
    scratch.write("week.csv", text);
    scratch.refuses(&["animate", "week.csv", "-o", "out.glb"], &["out.glb", "--trim"]);
    scratch.ok(&["animate", "week.csv", "-o", "out.glb", "--trim", "600000.."]);
    scratch.write("sparse.csv", "id,time,x,y\n1,0,0,0\n1,1e7,5,5\n");
    let call = ["animate", "sparse.csv", "-o", "out.csv", "--rate", "0.01"];
    scratch.refuses(&call, &["sparse.csv", "hours of walking", "--max-gap"]);
    scratch.ok(&[&call[..], &["--trim", "..5"]].concat());
}

/// The line that lists the gaits which are found in `rig.throng`.
fn gaits(scratch: &Scratch) -> String {
    scratch.write("in.csv", "id,time,x,y\n1,0,0,0\n1,1,1,0\n");
    let said =
        scratch.ok(&["animate", "in.csv", "--archive", "rig.throng", "-o", "out.csv"]).stderr;
    said.lines().find(|line| line.starts_with("gaits: ")).unwrap().to_owned()
}

#[test]
fn a_take_that_changes_its_pace_gives_only_a_gait_that_is_lacking() {
    let person = throng_samples::humanoid::asset();
    let own = |name: &str| person.clips.iter().find(|clip| clip.info.name == name).unwrap();
    // Some frames of each gait in turn, as one capture at 60 frames a second.
    let take = |name: &str, parts: &[(&str, usize)]| {
        let mut poses = Vec::new();
        let mut keys = Vec::new();
        let mut place = throng_asset::RootKey::default();
        for &(gait, frames) in parts {
            let gait = own(gait);
            let duration = f64::from(gait.info.duration);
            let stride = gait.root.as_ref().unwrap().last().unwrap().z;
            for frame in 0..frames {
                poses.push(gait.sample((frame as f64 / 60.0) % duration));
                keys.push(place);
                place.z += stride / duration / 60.0;
            }
        }
        let mut take = Clip::new(name, (keys.len() - 1) as f32 / 60.0, poses);
        take.root = Some(keys);
        motion::restore_root(&person.rig, &mut take);
        motion::annotate_clip(&person.rig, &mut take);
        take
    };
    let scratch = Scratch::new();
    let found = |names: &[&str], take: Clip| {
        let mut clips = Vec::from_iter(names.iter().map(|name| own(name).clone()));
        clips.iter_mut().for_each(|clip| clip.info.kind = ClipKind::Other);
        clips.push(take);
        Asset { rig: person.rig.clone(), clips }.write(&scratch.path("rig.throng")).unwrap();
        gaits(&scratch)
    };
    let speeding_up = || take("WalkToRun", &[("walk", 100), ("run", 240)]);
    assert_eq!(found(&["walk", "run"], speeding_up()), "gaits: walk (1.35 m/s), run (3.20 m/s)");
    let said = found(&["walk"], speeding_up());
    assert!(said.starts_with("gaits: walk (1.35 m/s), WalkToRun (3."), "{said}");
}

#[test]
#[ignore = "needs the corpus"]
fn only_the_steady_takes_of_a_capture_library_are_gaits() {
    let scratch = Scratch::new();
    let files = std::fs::read_dir(corpus("accad")).unwrap().map(|file| file.unwrap().path());
    let mut files = Vec::from_iter(
        files.map(|path| path.display().to_string()).filter(|path| path.ends_with(".bvh")),
    );
    files.sort();
    scratch.ok(&Vec::from_iter(
        ["import", "-o", "rig.throng"].into_iter().chain(files.iter().map(String::as_str)),
    ));
    let said = gaits(&scratch);
    assert!(said.contains("B3_Walk ") && said.contains("C03_Run "), "{said}");
    assert!(!said.contains("To") && !said.contains("Turn"), "{said}");
}
