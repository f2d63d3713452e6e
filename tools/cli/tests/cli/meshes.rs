//! `--mesh`, and exports with a mesh, judged by three.js and the Khronos validator.

use crate::animate::bends;
use crate::browser::{evaluate, look};
use crate::export::errors;
use crate::support::{Scratch, corpus};
use serde::Deserialize;
use serde_json::{Value, json};
use std::process::Command;
use throng::{Archive, ClipSet, Crowd, Layout, Play, Program, Simd, SkinnedMesh};

const KNIGHT: &str = "kaykit/Knight.glb";
const WOMAN: &str = "mesh2motion/human-female.glb";
const BUNNY: &str = "mesh2motion/human-bunny.glb";
const ROCKETBOX: &str = "rocketbox/Male_Adult_17.fbx";
const KENNEY: &str = "kenney/characterMedium.fbx";

/// Has the page's own shader write out the vertices that it draws in the last panel, in world space.
const DRAWN_VERTICES: &str = r#"
    const view = player.views.at(-1);
    const { gl, program } = player.webGl.meshes;
    gl.transformFeedbackVaryings(program, ["place"], gl.SEPARATE_ATTRIBS);
    gl.linkProgram(program);
    const places = [];
    gl.drawElementsInstanced = (mode, corners, type, first, instances) => {
      if (gl.getUniform(program, gl.getUniformLocation(program, "shadow"))) return;
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.getVertexAttrib(0, gl.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING));
      const count = gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE) / 12;
      const out = new Float32Array(3 * count * instances);
      gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
      gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, out.byteLength, gl.STATIC_READ);
      gl.beginTransformFeedback(gl.POINTS);
      gl.drawArraysInstanced(gl.POINTS, 0, count, instances);
      gl.endTransformFeedback();
      gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, out);
      for (let at = 0; at < out.length; at += 3) {
        places.push(add(vectorAt(out, at), view.stage.origin).map((value) => +value.toFixed(5)));
      }
    };
    view.draw(player, view.shown.camera.distance);
    return places;
"#;

/// One mesh, as `vertices.js` prints it.
#[derive(Deserialize)]
struct Played {
    places: Vec<[f64; 3]>,
    skinning: Option<HostArrays>,
}

#[derive(Deserialize)]
struct HostArrays {
    skin: usize,
    positions: Vec<[f32; 3]>,
    joints: Vec<u16>,
    weights: Vec<f32>,
}

fn played_by_three_js(scratch: &Scratch, file: &str, clip: &str, time: f64) -> Vec<Played> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/vertices.js");
    let run =
        scratch.run_command(Command::new("node").args([script, file, clip, &time.to_string()]));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

/// The furthest that a point of either list is from all of the other, up to a centimetre.
fn gap_between(mut lists: [Vec<[f64; 3]>; 2]) -> f64 {
    const REACH: f64 = 0.01;
    assert_eq!(lists[0].len(), lists[1].len());
    lists.iter_mut().for_each(|list| list.sort_by(|a, b| a[1].total_cmp(&b[1])));
    let gaps = |side: usize| {
        let others = &lists[1 - side];
        lists[side].iter().map(move |&point| {
            let near = others[others.partition_point(|other| other[1] < point[1] - REACH)..].iter();
            let near = near.take_while(|other| other[1] < point[1] + REACH);
            near.map(|&other| distance(point, other)).fold(REACH, f64::min)
        })
    };
    gaps(0).chain(gaps(1)).fold(0.0, f64::max)
}

fn gap_to_page(scratch: &Scratch, page: &str, time: f64, played: &[Played]) -> f64 {
    let drawn = evaluate(&scratch.path(page), &format!("t={time}"), DRAWN_VERTICES);
    let theirs = played.iter().flat_map(|mesh| mesh.places.clone()).collect();
    gap_between([serde_json::from_value(drawn).unwrap(), theirs])
}

/// The furthest that the library's skinning of a host's arrays is from three.js's, at any level.
fn gap_to_library(archive: &Archive, time: f64, played: &[Played]) -> f64 {
    let clip = archive.clip("walk").unwrap();
    let mut program = Program::builder(&archive.skeleton());
    let slot = program.slot(&ClipSet::new([clip.clone()]).unwrap());
    program.sample(slot);
    let (program, mut gaps) = (program.build().unwrap(), Vec::new());
    for Played { places, skinning } in played {
        let Some(HostArrays { skin, positions, joints, weights }) = skinning else { continue };
        let mut crowd = Crowd::builder(&program, 1).output(Layout::skin(*skin)).build().unwrap();
        let (character, mut palettes) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
        crowd.play(character, slot, Play::once(&clip).time(time as f32)).unwrap();
        crowd.update(0.0, &mut palettes).unwrap();
        for simd in Simd::supported() {
            let mesh =
                SkinnedMesh::new(positions, joints, weights).unwrap().with_simd(simd).unwrap();
            let mut ours = positions.clone();
            mesh.skin(palettes.row(0), &mut ours, None).unwrap();
            gaps.extend(
                ours.iter().zip(places).map(|(own, &theirs)| distance(own.map(f64::from), theirs)),
            );
        }
    }
    assert!(gaps.len() > 500);
    gaps.into_iter().fold(0.0, f64::max)
}

#[test]
#[ignore = "needs the corpus, a browser and npm"]
fn the_page_and_the_library_skin_a_character_as_three_js_skins_its_export() {
    let scratch = Scratch::new();
    throng_samples::humanoid::asset().write(&scratch.path("person.throng")).unwrap();
    for file in [KNIGHT, WOMAN, ROCKETBOX, KENNEY].map(corpus) {
        scratch.ok(&["import", &file, "-o", "rig.throng"]);
        scratch.ok(&[
            "retarget",
            "person.throng",
            "rig.throng",
            "--clip",
            "walk",
            "-o",
            "walk.throng",
        ]);
        scratch.ok(&["export", "walk.throng", "--into", &file, "-o", "out.glb"]);
        assert_eq!(errors(&scratch, "out.glb"), json!([]), "{file}");
        scratch.ok(&["board", "walk.throng", "--mesh", &file, "-o", "board.html"]);
        let time = 0.4;
        let played = played_by_three_js(&scratch, "out.glb", "walk", time);
        scratch.ok(&["import", "out.glb", "-o", "back.throng"]);
        let archive = Archive::read(scratch.path("back.throng")).unwrap();
        let gaps = [
            gap_to_page(&scratch, "board.html", time, &played),
            gap_to_library(&archive, time, &played),
        ];
        println!("{file}: the page and the library are {gaps:?} m off");
        assert!(gaps.iter().all(|&gap| gap < 1e-3), "{file}: {gaps:?} m");
    }
}

fn document_of(glb: &[u8]) -> Value {
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&glb[20..][..length]).unwrap()
}

#[test]
#[ignore = "needs the corpus, a browser and npm"]
fn a_crowd_of_two_builds_is_the_same_on_its_page_and_in_its_glb_which_holds_each_mesh_once() {
    let scratch = Scratch::new();
    scratch.write("in.txt", bends(9, 40, [30.0, -20.0]));
    let [woman, bunny] = [WOMAN, BUNNY].map(corpus);
    for output in ["out.glb", "out.html"] {
        scratch.ok(&["animate", "in.txt", "--mesh", &woman, "--mesh", &bunny, "-o", output]);
    }
    assert_eq!(errors(&scratch, "out.glb"), json!([]));
    let document = document_of(&scratch.read("out.glb"));
    let count = |list: &str| document[list].as_array().unwrap().len();
    assert_eq!([count("meshes"), count("images"), count("skins")], [2, 1, 9]);
    let gap =
        gap_to_page(&scratch, "out.html", 3.0, &played_by_three_js(&scratch, "out.glb", "in", 3.0));
    // A crowd's page is rounded to steps of 3 mm.
    assert!(gap < 3e-3, "{gap} m");
}

#[test]
#[ignore = "needs the corpus"]
fn a_mesh_adds_its_size_to_a_page_once_whatever_the_crowd() {
    let scratch = Scratch::new();
    let added = |mesh: &str, people: usize| {
        scratch.write("in.txt", bends(people, 5, [0.0; 2]));
        scratch.ok(&["animate", "in.txt", "--mesh", &corpus(mesh), "-o", "out.html"]);
        let page = String::from_utf8(scratch.read("out.html")).unwrap();
        assert_eq!(page.matches("data:image/").count(), 1);
        scratch.ok(&["animate", "in.txt", "-o", "plain.html"]);
        (page.len() - scratch.read("plain.html").len()) as f64
    };
    let share = added(BUNNY, 10) / std::fs::metadata(corpus(BUNNY)).unwrap().len() as f64;
    assert!(share < 1.6, "{share} times the file");
    // Further people add only their bones.
    let [few, many] = [10, 100].map(|people| added(KNIGHT, people));
    assert!(many - few < 0.43 * few, "{few} and {many} bytes");
}

#[test]
#[ignore = "needs the corpus"]
fn a_bone_that_is_only_rolled_refuses_a_mesh_and_a_giant_is_scaled() {
    use throng_asset::math::{Quat, Transform, widen};
    let (scratch, knight) = (Scratch::new(), corpus(KNIGHT));
    scratch.ok(&["import", &knight, "-o", "own.throng"]);
    let mut asset = throng_asset::Asset::read(&scratch.path("own.throng")).unwrap();
    asset.clips.truncate(1);
    asset.write(&scratch.path("own.throng")).unwrap();
    let rig = &mut asset.rig;
    let [thigh, shin] =
        ["leftUpperLeg", "leftLowerLeg"].map(|role| rig.humanoid.bone(role).unwrap());
    let roll = Quat::about(widen(rig.skeleton.bones[shin].rest.translation).normalized(), 3.0);
    for (bone, before, after) in
        [(thigh, Quat::IDENTITY, roll), (shin, roll.inverse(), Quat::IDENTITY)]
    {
        let standing = &mut rig.humanoid.standing.as_mut().unwrap().pose[bone];
        for local in [standing, &mut rig.skeleton.bones[bone].rest] {
            let own = Transform::from(*local);
            *local = Transform { rotation: before * own.rotation * after, ..own }.into();
        }
    }
    asset.write(&scratch.path("rolled.throng")).unwrap();
    let board = ["board", "--mesh", &knight, "-o", "out.html", "rolled.throng"];
    scratch.refuses(&board, &["other axes", "upperleg.l"]);
    // Beside an archive that the mesh does fit, it keeps its mannequin.
    scratch.ok(&[&board[..], &["own.throng"]].concat());

    scratch.write("in.txt", bends(1, 10, [0.0; 2]));
    let run = scratch.ok(&["animate", "in.txt", "--mesh", &corpus(KENNEY), "-o", "out.csv"]);
    assert!(run.stderr.contains("scaled to a person's height") && !run.stderr.contains("--unit"));
    let head = crate::table::read(&scratch, "out.csv")["0"]["head"][0].y;
    assert!((1.2..1.8).contains(&head), "{head}");
}

#[test]
#[ignore = "needs the corpus and a browser"]
fn a_page_shows_the_texture_and_a_shadow_and_can_switch_to_the_mannequin() {
    const SCRIPT: &str = "
        await Promise.all(player.webGl.meshes.allImages().map((image) => image.decode()));
        const { canvas } = player.views[1];
        const counts = () => {
          refresh();
          const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
          const count = (test) => data.filter((_, at) => at % 4 === 0 && test(...data.subarray(at, at + 3))).length;
          const isShaded = (red, green, blue) => Math.abs(red - 182) + Math.abs(green - 186) + Math.abs(blue - 192) < 4;
          return [count((red, green, blue) => red > 2 * green && red > 2 * blue), count(isShaded)];
        };
        const own = counts();
        figureMenu.value = 'mannequin';
        figureMenu.dispatchEvent(new Event('change'));
        return [own, counts()];";
    let (scratch, knight) = (Scratch::new(), corpus(KNIGHT));
    throng_samples::humanoid::asset().write(&scratch.path("person.throng")).unwrap();
    scratch.ok(&["import", &knight, "-o", "knight.throng"]);
    scratch.ok(&[
        "retarget",
        "person.throng",
        "knight.throng",
        "--clip",
        "walk",
        "--mesh",
        &knight,
        "-o",
        "out.html",
    ]);
    let seen = evaluate(&scratch.path("out.html"), "t=0.3&yaw=160&pitch=30", SCRIPT);
    let [[cape, shadow], [none, _]]: [[u32; 2]; 2] = serde_json::from_value(seen).unwrap();
    // Its cape is red only in its texture.
    assert!(cape > 1000 && shadow > 1000 && none == 0, "{cape}, {shadow}, {none}");
    let plain = look(&scratch.path("out.html"), "t=0.3&renderer=canvas");
    assert!(
        plain.text.contains("Meshes need WebGL") && plain.panels[1].coloured > 500,
        "{plain:?}"
    );
}

#[test]
#[ignore = "needs the corpus and npm"]
fn humanoids_of_any_rigs_share_a_crowd_and_each_looks_much_as_it_does_alone() {
    let scratch = Scratch::new();
    scratch.write("in.txt", bends(2, 40, [0.0; 2]));
    // The second of the two people, who wears the last mesh.
    let second = |meshes: &[&String]| {
        let flags = meshes.iter().flat_map(|mesh| ["--mesh", mesh]);
        let words = ["animate", "in.txt", "--ids", "1..2", "-o", "out.glb"];
        scratch.ok(&Vec::from_iter(words.into_iter().chain(flags)));
        assert_eq!(errors(&scratch, "out.glb"), json!([]));
        let played = played_by_three_js(&scratch, "out.glb", "in", 2.0);
        Vec::from_iter(played.into_iter().flat_map(|mesh| mesh.places))
    };
    let [woman, man, kenney] = [WOMAN, ROCKETBOX, KENNEY].map(corpus);
    // The last is a giant with a huge head, who is scaled to a person by a rough measure.
    for (first, own, most) in [(&woman, &man, 0.05), (&man, &woman, 0.05), (&woman, &kenney, 0.08)]
    {
        let (alone, mixed) = (second(&[own]), second(&[first, own]));
        assert_eq!(alone.len(), mixed.len());
        let gaps = alone.iter().zip(&mixed).map(|(&a, &b)| distance(a, b));
        let gap = crate::table::quantile(gaps, 0.99);
        assert!(gap < most, "{own} after {first}: {gap} m");
        let [low, high] = [0.0, 0.999]
            .map(|share| crate::table::quantile(mixed.iter().map(|place| place[1]), share));
        assert!(low.abs() < 0.04 && (1.4..2.4).contains(&high), "{own} is from {low} to {high} m");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_mesh_of_another_rig_is_refused_with_its_bones_and_a_missing_texture_is_named() {
    let (scratch, knight, man) = (Scratch::new(), corpus(KNIGHT), corpus(ROCKETBOX));
    throng_samples::humanoid::asset().write(&scratch.path("a.throng")).unwrap();
    scratch.write("in.txt", bends(2, 10, [0.0; 2]));
    for command in [
        "animate in.txt --archive a.throng",
        "board a.throng",
        "mirror a.throng",
        "retarget a.throng a.throng",
        "pair a.throng a.throng --onto a.throng a.throng",
    ] {
        let words = Vec::from_iter(command.split(' ').chain(["--mesh", &knight, "-o", "out.html"]));
        scratch.refuses(&words, &["Knight.glb", "upperarm.l", "throng retarget"]);
    }
    assert!(!scratch.path("out.html").exists());
    scratch.refuses(
        &["board", "a.throng", "--mesh", &corpus("cmu-walk/02_01.bvh"), "-o", "out.html"],
        &["no mesh"],
    );
    let warnings = scratch.ok(&["animate", "in.txt", "--mesh", &man, "-o", "out.html"]).stderr;
    assert!(
        warnings.contains("a plain colour stands in") && warnings.contains(".tga"),
        "{warnings}"
    );
    scratch.ok(&["animate", "in.txt", "--mesh", &man, "-o", "out.csv"]);
    let table = std::fs::read_to_string(scratch.path("out.csv")).unwrap();
    assert!(table.contains(",leftIndexProximal,"), "the table has the character's own bones");
}
