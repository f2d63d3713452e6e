//! Sources, results, warnings and errors. The program's tests compare each job with its command.

use crate::support::*;
use throng_bake::{Arrays, Import, Mirror, Retarget, Source};

#[test]
fn a_file_in_memory_gives_the_bytes_that_it_gives_from_disk() {
    let file = fixture("person.bvh");
    let in_memory = Source::bytes("person.bvh", std::fs::read(&file).unwrap());
    let baked = Import::new(in_memory).bake().unwrap();
    assert!(baked.as_bytes() == Import::new(file).bake().unwrap().into_bytes());
    assert_eq!(baked.to_archive().unwrap().clip("person").unwrap().name(), "person");
}

#[test]
fn a_guess_is_a_warning_that_names_its_file() {
    let file = fixture("person.bvh");
    let guessed = Import::new(&file).bake().unwrap();
    let [warning] = guessed.warnings() else { panic!("{:?}", guessed.warnings()) };
    assert_eq!(warning.file(), Some(file.as_path()));
    assert!(warning.message().contains("--unit"), "{warning}");
    assert_eq!(warning.to_string(), format!("{}: {}", file.display(), warning.message()));
    assert_eq!(Import::new(&file).unit(0.01).bake().unwrap().warnings(), []);
}

#[test]
fn a_result_is_the_next_jobs_source_and_its_map_can_be_given_back() {
    let person = Import::new(fixture("person.bvh")).unit(0.01).bake().unwrap();
    let mirrored = Mirror::new(&person).bake().unwrap();
    let [x, y, z] = place(&person.to_archive().unwrap(), "leftHand", "person", 0.3);
    assert_at(place(&mirrored.to_archive().unwrap(), "rightHand", "person", 0.3), [-x, y, z]);

    let retarget = Retarget::new(&person, fixture("tall.throng"));
    let automatic = retarget.bake().unwrap();
    let map = Source::bytes("map.json", automatic.map_json().unwrap());
    let [automatic, given] = [automatic, retarget.map(map).bake().unwrap()]
        .map(|baked| place(&baked.to_archive().unwrap(), "leftHand", "person", 0.3));
    assert_at(given, automatic);
}

#[test]
fn bad_input_is_refused_with_its_file_and_a_remedy() {
    let error = Import::new("absent.glb").bake().unwrap_err();
    assert_eq!(error.file(), Some("absent.glb".as_ref()));
    assert!(error.to_string().starts_with(&format!("absent.glb: {}", error.problem())));

    let import = || Import::new(fixture("person.bvh"));
    assert_refused(import().tolerance(f64::NAN).bake(), &["tolerance is NaN"]);
    assert_refused(import().unit(0.0).bake(), &["unit is 0"]);
    assert_refused(import().trim(2.0..1.0).bake(), &["from 2 to 1"]);
    assert_refused(import().body("", fixture("tall.bvh")).bake(), &["tall.bvh", "no name"]);
    assert_refused(import().roles(Arrays::new("mine")).bake(), &["mine", "not JSON"]);
    assert_refused(Import::new(Source::bytes("noise.glb", [7; 64])).bake(), &["noise.glb"]);

    let tall = fixture("tall.throng");
    assert_refused(Mirror::new(fixture("person.bvh")).bake(), &["person.bvh"]);
    assert_refused(Mirror::new(Arrays::new("mine")).bake(), &["mine", "`Import`"]);
    assert_refused(Mirror::new(&tall).clip("absent").bake(), &["tall.throng", "absent"]);
    assert_refused(Retarget::new(&tall, &tall).source_yaw(90.0).bake(), &["only with a map"]);
}

#[test]
fn bytes_open_no_file_beside_them() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("keys.bin"), [0; 16]).unwrap();
    let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "a"}],
        "buffers": [{"uri": "keys.bin", "byteLength": 16}],
        "bufferViews": [{"buffer": 0, "byteLength": 16}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR"},
            {"bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC3"}],
        "animations": [{"samplers": [{"input": 0, "output": 1}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]}"#;
    let file = folder.path().join("split.gltf");
    std::fs::write(&file, gltf).unwrap();
    assert_eq!(Import::new(&file).bake().unwrap().to_archive().unwrap().clips().len(), 1);
    assert_refused(Import::new(Source::bytes(file, gltf)).bake(), &["split.gltf", "keys.bin"]);
}

#[test]
fn a_tighter_tolerance_keeps_more_of_a_mapped_clip() {
    let person = Import::new(fixture("person.bvh")).tolerance(1e-6).bake().unwrap();
    let size = |baked: throng_bake::Result<throng_bake::Baked>| baked.unwrap().as_bytes().len();
    let (mirror, retarget) = (Mirror::new(&person), Retarget::new(&person, fixture("tall.throng")));
    assert!(size(mirror.clone().tolerance(1e-6).bake()) > size(mirror.bake()));
    assert!(size(retarget.clone().tolerance(1e-6).bake()) > size(retarget.bake()));
}

#[test]
#[cfg(feature = "humanoid")]
fn what_the_first_releases_manual_called_still_gives_the_humanoid() {
    let folder = tempfile::tempdir().unwrap();
    let (path, asset) = (folder.path().join("people.throng"), throng_bake::humanoid::asset());
    asset.write(&path).unwrap();
    let bytes = throng_bake::humanoid().into_bytes();
    assert!(asset.to_bytes().unwrap() == bytes && std::fs::read(path).unwrap() == bytes);
}
