//! The choice of a codec, wherever clips are stored.

use crate::support::{Scratch, corpus};
use throng_bake::{Codec, Import, Mirror};

fn with_person() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("person.bvh", include_str!("../../../../tests/fixtures/v1/person.bvh"));
    scratch
}

fn codecs(scratch: &Scratch, archive: &str) -> String {
    let all = scratch.json(&["inspect", archive, "--json"]);
    let clips = all["clips"].as_array().unwrap().iter();
    Vec::from_iter(clips.map(|clip| clip["codec"].as_str().unwrap())).join(" ")
}

#[test]
fn import_retarget_and_mirror_take_a_codec_as_their_jobs_in_rust_do() {
    let scratch = with_person();
    for (word, expected) in [("auto", "fast"), ("fast", "fast"), ("small", "small")] {
        scratch.ok(&["import", "person.bvh", "--codec", word, "-o", "a.throng"]);
        scratch.ok(&["mirror", "a.throng", "--codec", word, "-o", "b.throng"]);
        scratch.ok(&["retarget", "a.throng", "b.throng", "--codec", word, "-o", "c.throng"]);
        for archive in ["a.throng", "b.throng", "c.throng"] {
            assert_eq!(codecs(&scratch, archive), expected);
        }
    }
    let imported = Import::new(scratch.path("person.bvh")).codec(Codec::Small).bake().unwrap();
    assert!(imported.as_bytes() == scratch.read("a.throng"));
    let mirrored = Mirror::new(&imported).codec(Codec::Small).bake().unwrap();
    assert!(mirrored.as_bytes() == scratch.read("b.throng"));
    let run = scratch.run(&["import", "person.bvh", "--codec", "tiny", "-o", "d.throng"]);
    assert!(run.code == Some(2) && run.stderr.contains("small"), "{run:?}");
}

#[test]
fn a_pack_has_a_codec_and_a_clip_may_have_another() {
    let scratch = with_person();
    let pack = r#"{"skeleton": "person.bvh", "unit": "cm", "codec": "small",
        "gates": {"hips": null, "foot": null, "stanceSpeed": null}, "clips": [
        {"name": "a", "source": "person.bvh", "unit": "cm"},
        {"name": "b", "source": "person.bvh", "unit": "cm", "codec": "fast"}]}"#;
    scratch.write("pack.json", pack);
    scratch.ok(&["build", "pack.json", "-o", "a.throng"]);
    assert_eq!(codecs(&scratch, "a.throng"), "small fast");
    scratch.write("pack.json", pack.replace("fast", "quick"));
    scratch.refuses(&["build", "pack.json", "-o", "b.throng"], &["codec", "quick"]);
}

#[test]
#[ignore = "needs the corpus"]
fn real_clips_keep_to_the_tolerance_in_their_budgets() {
    let scratch = Scratch::new();
    let four = ["skeleton", "walk", "jog", "run", "crossarms"]
        .map(|own| corpus(&format!("ozz-pab/{own}.fbx")));
    let folder = std::fs::read_dir(corpus("accad")).unwrap();
    let mut accad = Vec::from_iter(folder.map(|entry| entry.unwrap().path().display().to_string()));
    accad.retain(|file| file.ends_with(".bvh"));
    accad.sort();
    for (files, codec, most) in
        [(&four[..], "small", 150_000), (&four, "auto", 250_000), (&accad, "auto", 886_000)]
    {
        let mut call = vec!["import", "--codec", codec, "-o", "a.throng"];
        call.extend(files.iter().map(String::as_str));
        scratch.ok(&call);
        assert!(
            scratch.read("a.throng").len() <= most,
            "{} for {most}",
            scratch.read("a.throng").len()
        );
        let all = scratch.json(&["inspect", "a.throng", "--json"]);
        assert!(
            all["clips"]
                .as_array()
                .unwrap()
                .iter()
                .all(|clip| clip["error"].as_f64().unwrap() <= 2e-4)
        );
    }
}
