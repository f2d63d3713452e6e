//! The key `databases`.

use super::*;
use crate::browser::look;
use crate::support::corpus;
use throng_asset::math::{Quat, Transform, Vec3, rest_pose};
use throng_asset::motion;
use throng_formats::Archive;
use throng_formats::database::EncodedDatabase;

fn opened(scratch: &Scratch, file: &str) -> Archive {
    Asset::open_archive(&scratch.path(file)).unwrap()
}

/// A pack of all the studio's clips with one database.
fn pack(database: Value) -> Value {
    json!({"clips": [{"source": "clips/*.glb"}], "databases": {"people": database}})
}

/// Each entry that is neither mirrored nor a copy, as its clip and its tags.
fn recorded(scratch: &Scratch) -> Vec<(String, Value)> {
    let listed = scratch.json(&["inspect", "out.throng", "--json"]);
    let entries = listed["databases"][0]["entries"].as_array().unwrap().iter();
    let entries = entries.filter(|own| own["mirrored"] == false && own["pace"] == 1.0);
    entries.map(|own| (own["clip"].as_str().unwrap().to_owned(), own["tags"].clone())).collect()
}

/// Makes a lap of a gait into a take of several that ends in mid-stride, with its travel on the hips.
fn capture(clip: &mut Clip, placed: Transform) {
    let hips = humanoid::asset().rig.humanoid.bone("hips").unwrap();
    let keys = clip.root.take().unwrap();
    let steps = keys.len() - 1;
    let frames = 9 * steps / 2;
    let pose = |frame: usize| {
        let mut pose = clip.poses[frame % steps].clone();
        pose[hips].translation +=
            keys[frame % steps].position() + keys[steps].position() * (frame / steps) as f64;
        pose[hips] = placed.then(pose[hips]);
        pose
    };
    let duration = (clip.frame_time(1) * frames as f64) as f32;
    *clip = Clip::new("walk", duration, (0..=frames).map(pose).collect());
}

#[test]
fn a_displaced_turned_sloping_take_with_a_t_pose_gives_the_features_of_the_clean_one() {
    let scratch = studio();
    write_source(&scratch, "clean.glb", &["walk"], |clip| capture(clip, Transform::IDENTITY));
    write_source(&scratch, "raw.glb", &["walk"], |clip| {
        let rotation = Quat::yaw(2.5) * Quat::about(Vec3::unit_x(), 2_f64.to_radians());
        let translation = Vec3::new(-6.0, 0.2, 3.0);
        capture(clip, Transform { translation, rotation, ..Transform::IDENTITY });
        clip.info.duration += clip.frame_time(1) as f32;
        clip.poses.insert(0, rest_pose(&humanoid::asset().rig.skeleton));
    });
    let [clean, raw] = ["clean.glb", "raw.glb"].map(|file| {
        let clips = json!([{"source": file, "root": "full"}]);
        let run =
            build(&scratch, json!({"clips": clips, "databases": {"people": {"clips": ["*"]}}}));
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
        opened(&scratch, "out.throng").encoded_database(0)
    });
    let features = |EncodedDatabase { record, words }: &EncodedDatabase| {
        let index = throng_databases::checked_index(record, words).unwrap();
        let frames = (0..record.frames() as u32).map(|frame| *index.features(frame));
        let numbers = frames.flat_map(|stored| {
            (0..27).map(move |at| record.means[at] + f32::from(stored[at]) / record.factors[at])
        });
        Vec::from_iter(numbers)
    };
    let (clean, raw) = (features(&clean), features(&raw));
    assert_eq!(clean.len(), raw.len());
    let error = clean.iter().zip(&raw).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(error < 0.02, "a feature is off by {error}");
}

#[test]
fn a_build_reports_its_database_and_changes_only_the_clips_in_it() {
    let scratch = studio();
    build(&scratch, json!({"clips": [{"source": "clips/*.glb"}]}));
    let before = opened(&scratch, "out.throng");
    assert!(before.rig().mirrors.is_empty());
    let run = build(&scratch, pack(json!({"clips": ["*"], "except": "run"})));
    for words in
        ["database \"people\": ", "m/s forwards", "lacks: starts, stops, runs", "2 built, 1 reused"]
    {
        assert!(run.stdout.contains(words), "{}", run.stdout);
    }
    let after = opened(&scratch, "out.throng");
    assert_eq!(before.words(1), after.words(1));
    let database = &after.databases()[0];
    assert_eq!(database.mirror.as_ref(), Some(&after.rig().mirrors[0].name));
    assert!(database.entries.iter().all(|entry| entry.looping));
    scratch.ok(&["verify", "out.throng"]);
    assert!(scratch.ok(&["inspect", "out.throng"]).stdout.contains("Databases: 1\n  people"));

    let baked = throng_bake::Pack::new(scratch.path("pack.json")).bake().unwrap();
    assert!(baked.as_bytes() == scratch.read("out.throng"));
    assert!(baked.notes().concat().contains("m/s forwards"));
}

#[test]
fn a_wildcard_leaves_a_clip_to_a_more_exact_item() {
    let scratch = studio();
    let items = json!([
        "*",
        {"clip": "r*", "tags": "fast"},
        {"clip": "idle", "span": [0, 1], "tags": ["early"]},
        {"clip": "idle", "span": [1, null]},
    ]);
    build(&scratch, pack(json!({"clips": items})));
    let expected = [
        ("walk", json!([])),
        ("run", json!(["fast"])),
        ("idle", json!(["early"])),
        ("idle", json!([])),
    ];
    assert_eq!(recorded(&scratch), expected.map(|(clip, tags)| (clip.to_owned(), tags)));
}

#[test]
fn every_mistake_in_a_database_is_listed_with_its_line() {
    let scratch = studio();
    let clips = json!([
        {"source": "clips/*.glb"},
        {"name": "lean", "source": "clips/idle.glb", "additive": "local"},
    ]);
    let tags = Vec::from_iter((0..33).map(|tag| tag.to_string()));
    let databases = json!({
        "a": {"clips": ["wlak", "jump*", "lean"], "weights": {"footPositon": 1, "futureFacing": 0}},
        "b": {"clips": [{"clip": "walk", "span": [2, 1], "copies": [[1, 9]]}, {"clip": "run", "retarget": "m"}]},
        "c": {"clips": []},
        "d": {"clips": [{"clip": "walk", "tags": tags}]},
    });
    write_pack(&scratch, json!({"clips": clips, "databases": databases}));
    scratch.refuses(
        &BUILD,
        &[
            "10 mistakes",
            "line ",
            "did you mean \"walk\"",
            "no clip fits \"jump*\"",
            "\"lean\" is additive",
            "did you mean \"footPosition\"",
            "from 0.1 to 16",
            "ends before it starts",
            "the stride is 9",
            "it needs \"archive\"",
            "has no clips",
            "at most 32",
        ],
    );
    write_pack(&scratch, pack(json!({"clips": [{"clip": "walk", "span": [50, 60]}]})));
    scratch.refuses(&BUILD, &["pack.json", "database \"people\": clip \"walk\": its span"]);
}

#[test]
fn a_database_is_built_again_only_when_it_changes() {
    let scratch = studio();
    let plain = pack(json!({"clips": ["*"]}));
    build(&scratch, plain.clone());
    let first = scratch.read("out.throng");
    assert!(build(&scratch, plain.clone()).stdout.contains("up to date, 0 built"));

    let run = build(&scratch, pack(json!({"clips": ["*"], "weights": {"futureFacing": 2}})));
    assert!(run.stdout.contains("out.throng: 0 built, 3 reused"), "{}", run.stdout);
    assert!(scratch.read("out.throng") != first);
    build(&scratch, plain.clone());
    assert!(scratch.read("out.throng") == first);

    write_source(&scratch, "clips/walk.glb", &["walk"], |clip| clip.info.duration *= 1.1);
    assert!(build(&scratch, plain).stdout.contains("1 built, 2 reused"));
    scratch.ok(&["build", "pack.json", "-o", "fresh.throng"]);
    assert!(scratch.read("out.throng") == scratch.read("fresh.throng"));
}

#[test]
fn a_database_is_skipped_with_a_clip_that_it_names() {
    let scratch = studio();
    let clips = json!([gait("walk"), {"name": "hop", "source": "gone.glb"}]);
    let databases = json!({"all": {"clips": ["*"]}, "hops": {"clips": ["walk", "hop"]}});
    let run = build(&scratch, json!({"clips": clips, "databases": databases}));
    assert!(run.stderr.contains("\"hop\" is skipped, and so is this database"), "{}", run.stderr);
    assert_eq!(opened(&scratch, "out.throng").databases().len(), 1);
}

#[test]
fn a_failed_build_keeps_its_database_and_other_commands_drop_it() {
    let scratch = studio();
    let strict = with(gait("walk"), json!({"gates": {"hips": 0}}));
    write_pack(&scratch, json!({"clips": [strict], "databases": {"people": {"clips": ["*"]}}}));
    scratch.refuses(&BUILD, &["gates failed"]);
    let failed = "out.failed.throng";
    assert_eq!(opened(&scratch, failed).databases().len(), 1);
    for command in [&["mirror", failed][..], &["retarget", failed, failed]] {
        let run = scratch.ok(&[command, &["-o", "other.throng"]].concat());
        assert!(run.stderr.contains("database \"people\" is left out"), "{}", run.stderr);
        assert!(opened(&scratch, "other.throng").databases().is_empty());
    }
}

#[test]
fn verify_refuses_an_index_that_does_not_fit() {
    let scratch = studio();
    build(&scratch, pack(json!({"clips": ["walk"]})));
    let archive = opened(&scratch, "out.throng");
    let mut database = archive.encoded_database(0);
    database.words.truncate(16);
    let bytes = throng_asset::archive_with_databases(archive.rig(), &[], &[database]).unwrap();
    scratch.write("cut.throng", bytes);
    scratch.refuses(&["verify", "cut.throng"], &["cut.throng", "does not fit its entries"]);
}

#[test]
fn clips_of_another_archive_play_through_a_stored_map() {
    let scratch = studio();
    let actor = |root: &str| {
        write_pack(&scratch, json!({"clips": [{"source": "clips/*.glb", "root": root}]}));
        scratch.ok(&["build", "pack.json", "-o", "actor.throng"]);
    };
    let live = |maps: Value, item: Value| {
        let item = with(json!({"clip": "*", "archive": "actor.throng"}), item);
        write_pack(
            &scratch,
            json!({"clips": [], "maps": maps, "databases": {"people": {"clips": [item]}}}),
        );
    };
    let maps = json!({"actor": {"kind": "retarget", "source": "actor.throng"}});
    actor("none");
    live(maps.clone(), json!({"retarget": "actor"}));
    scratch.refuses(&BUILD, &["lacks the smooth root", "\"root\": \"smooth\""]);
    actor("smooth");
    live(json!({}), json!({}));
    scratch.refuses(&BUILD, &["no map of the pack takes its skeleton", "to \"maps\""]);
    live(maps.clone(), json!({"retarget": "actr"}));
    scratch.refuses(&BUILD, &["did you mean \"actor\""]);
    live(maps, json!({}));
    scratch.ok(&BUILD);
    let archive = opened(&scratch, "out.throng");
    let entries = &archive.databases()[0].entries;
    assert!(entries.iter().all(|entry| entry.retarget.as_deref() == Some("actor")));
    assert_eq!(recorded(&scratch).len(), 3);
    assert!(scratch.ok(&["board", "out.throng", "-o", "board.html"]).stdout.contains("1 database"));

    std::fs::remove_file(scratch.path("actor.throng")).unwrap();
    scratch.refuses(&BUILD, &["people", "whose source is missing"]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_board_plots_a_database_and_shows_its_name_as_text() {
    let scratch = studio();
    let name = "<img src=x onerror=\"alert(1)\">&amp;";
    let clips = json!([{"source": "clips/*.glb"}]);
    build(&scratch, json!({"clips": clips, "databases": {name: {"clips": ["*"]}}}));
    scratch.ok(&["board", "out.throng", "-o", "board.html"]);
    let text = look(&scratch.path("board.html"), "t=0").text;
    for words in [name, "lacks: starts", "turning, °/s", "as recorded"] {
        assert!(text.contains(words), "{words:?} is not in: {text}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn raw_captures_make_a_database_on_their_own_rig_and_on_others() {
    // The second take's file has its floor 6 cm under the first's.
    for skeleton in ["accad/Male1_A1_Stand.bvh", "accad/Male1_B3_Walk.bvh", "kaykit/Knight.glb"] {
        let scratch = Scratch::new();
        let clips = json!([{"source": corpus("accad"), "file": "*.bvh", "name": "{file}"}]);
        let databases = json!({"people": {"clips": ["*"]}});
        let pack = json!({"skeleton": corpus(skeleton), "clips": clips, "databases": databases});
        let run = build(&scratch, pack);
        assert!(
            run.stdout.contains("m/s backwards") && !run.stdout.contains("lacks"),
            "{}",
            run.stdout
        );
        assert!(!run.stderr.contains("floor"), "{}", run.stderr);
        assert_eq!(run.stderr.matches("BVH has no unit").count(), 6, "{}", run.stderr);
        assert!(run.stderr.contains("and 37 more of the files: BVH"), "{}", run.stderr);
        let Asset { rig, clips } = built(&scratch);
        assert!(rig.humanoid.standing.as_ref().unwrap().toes.unwrap()[0] > 0.0);
        let archive = opened(&scratch, "out.throng");
        for clip in &clips {
            let name = &clip.info.name;
            let mut entries = archive.databases()[0].entries.iter();
            let has_copies = entries.any(|entry| entry.clip == *name && entry.pace != 1.0);
            let is_walk = name.starts_with("Male1_B");
            assert!(has_copies == is_walk || name.contains("Quick"), "{skeleton}: {name}");
            if !is_walk {
                continue;
            }
            let lowest = (0..clip.poses.len()).map(|frame| {
                let feet = motion::foot_heights(&rig, clip, clip.frame_time(frame)).unwrap();
                feet[0].min(feet[1]).abs()
            });
            let error = throng_asset::math::quantile(lowest, 0.9).unwrap();
            assert!(error < 0.04, "{skeleton}: the feet of {name} are {error} m off the floor");
            let repeats = clip.info.markers.windows(2).filter(|pair| pair[0].name == pair[1].name);
            assert!(clip.info.markers.len() >= 2 && repeats.count() <= 1, "{skeleton}: {name}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn keyed_gaits_in_place_become_loops_that_travel() {
    let scratch = Scratch::new();
    let library = corpus("quaternius-ual/AnimationLibrary_Godot_Standard.gltf");
    let takes = ["Walk_Loop", "Walk_Formal_Loop", "Jog_Fwd_Loop", "Sprint_Loop"];
    let clips = takes.map(|take| json!({"source": library, "take": take}));
    build(
        &scratch,
        json!({"skeleton": library, "clips": clips, "databases": {"people": {"clips": "*"}}}),
    );
    let Asset { rig, clips } = built(&scratch);
    for clip in &clips {
        let figures = motion::measure(&rig, clip);
        let ratio = figures.root_speed.unwrap_or(0.0) / figures.ground_speed().unwrap();
        assert!(clip.info.looping && (ratio - 1.0).abs() < 0.1, "{}: {ratio}", clip.info.name);
    }
}
