use super::{BUILD, build, gait, studio, with, write_pack, write_source};
use crate::browser::{assert_plays, look};
use crate::support::{Scratch, corpus};
use serde_json::{Value, json};

/// A built pack, then changed to hold a walk that is 5 cm up and one that travels twice too far.
fn spoilt() -> (Scratch, Value) {
    let scratch = studio();
    build(&scratch, json!({"clips": [gait("walk")]}));
    write_source(&scratch, "lifted.glb", &["walk"], |clip| {
        clip.poses.iter_mut().for_each(|pose| pose[0].translation.y += 0.05);
    });
    write_source(&scratch, "doubled.glb", &["walk"], |clip| {
        clip.root.iter_mut().flatten().for_each(|key| key.z *= 2.0);
    });
    let walk = |name: &str, file: &str| json!({"name": name, "source": file, "kind": "walk"});
    let pack = json!({"clips": [gait("walk"), walk("</script>", "lifted.glb"), walk("doubled", "doubled.glb")]});
    write_pack(&scratch, pack.clone());
    (scratch, pack)
}

#[test]
fn failed_gates_name_clip_figure_and_limit_and_leave_the_output_whole() {
    let (scratch, mut pack) = spoilt();
    let whole = scratch.read("out.throng");
    // Between two frames the walk dips by just over half a millimetre.
    let lifted = "clip \"</script>\": the lowest foot is 4.9 cm over the floor (limit ±3.0 cm)";
    for _ in 0..2 {
        scratch
            .refuses(&BUILD, &[lifted, "clip \"doubled\"", "a ratio of 0.50 (limit 0.85 to 1.15)"]);
    }
    assert!(scratch.read("out.throng") == whole);
    assert_eq!(
        scratch.json(&["probe", "out.failed.throng", "--json"])["clips"][2]["name"],
        "doubled"
    );

    pack["clips"][2] = with(pack["clips"][2].take(), json!({"gates": {"stanceSpeed": null}}));
    pack["gates"] = json!({"foot": "6cm"});
    build(&scratch, pack);
    assert!(
        !scratch.path("out.failed.throng").exists() && !scratch.path("out.failed.html").exists()
    );
}

#[test]
#[ignore = "needs a browser"]
fn the_board_marks_a_failed_build_and_keeps_names_as_text() {
    let (scratch, _) = spoilt();
    scratch.refuses(&BUILD, &["out.failed.html"]);
    scratch.ok(&["board", "out.failed.throng", "-o", "board.html"]);
    for (page, passed) in [("out.failed.html", 0), ("board.html", 1)] {
        let text = look(&scratch.path(page), "t=0.2").text;
        assert!(text.contains("</script>") && text.contains("+4.9 cm"), "{text}");
        assert_eq!(
            [text.matches("✗ failed").count(), text.matches("✓ passed").count()],
            [2, passed]
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn real_gaits_pass_with_the_ground_speed_of_their_own_travel() {
    let (scratch, file) = (Scratch::new(), |name: &str| corpus(&format!("ozz-pab/{name}.fbx")));
    let entry = |(name, kind)| json!({"name": name, "source": file(name), "kind": kind});
    let clips = [("walk", "walk"), ("jog", "run"), ("run", "run")].map(entry);
    build(&scratch, json!({"skeleton": file("skeleton"), "clips": clips}));
    scratch.ok(&[
        "import",
        &file("skeleton"),
        &file("walk"),
        &file("jog"),
        &file("run"),
        "-o",
        "plain.throng",
    ]);
    for archive in ["out.throng", "plain.throng"] {
        let found = scratch.json(&["probe", archive, "--json"]);
        for (index, travel) in [1.07, 3.13, 5.02].into_iter().enumerate() {
            let speed = found["clips"][index]["ground_speed"].as_f64().unwrap();
            assert!((speed / travel - 1.0).abs() < 0.1, "{archive}: {speed} for {travel}");
        }
    }
}

#[test]
#[ignore = "needs the corpus and a browser"]
fn bvh_fbx_and_gltf_build_onto_the_short_legged_knight_and_play_on_the_board() {
    let scratch = Scratch::new();
    let library = corpus("quaternius-ual/AnimationLibrary_Godot_Standard.gltf");
    let clips = json!([
        {"name": "capture", "source": corpus("cmu-walk/02_01.bvh"), "kind": "walk"},
        {"name": "stride", "source": corpus("cmu-walk/02_01.bvh"), "kind": "walk", "trim": "cycle"},
        {"name": "jog", "source": corpus("ozz-pab/jog.fbx"), "kind": "run"},
        {"name": "walk", "source": corpus("kenney/walk.fbx"), "kind": "walk"},
        {"name": "Sprint_Loop", "source": library, "kind": "run"},
        {"name": "Walking_A", "source": corpus("kaykit/Knight.glb"), "kind": "walk"},
    ]);
    build(&scratch, json!({"skeleton": corpus("kaykit/Knight.glb"), "clips": clips}));
    let found = scratch.json(&["probe", "out.throng", "--json"]);
    for clip in &found["clips"].as_array().unwrap()[..5] {
        assert!(clip["lowest_foot"].as_f64().unwrap().abs() < 0.005, "{clip}");
    }
    assert!(found["clips"][1]["seam"].as_f64() < Some(1e-3));
    scratch.ok(&["board", "out.throng", "-o", "board.html"]);
    let sight = assert_plays(&scratch.path("board.html"), [0.1, 0.4]);
    assert_eq!((sight.panels.len(), sight.text.matches("✓ passed").count()), (6, 5));
}
