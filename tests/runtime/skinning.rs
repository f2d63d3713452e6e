//! Real meshes, skinned with throng's palettes, against three.js's own animation and skinning.

use crate::support::*;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use throng::{Crowd, Engine, Layout, Placement, Simd};

/// Has three.js skin a file both ways, and gives the furthest that a vertex differs and the
/// furthest that one moved from its bind pose, as shares of the mesh's size.
fn compare(file: &str, poses: &[String]) -> [f64; 2] {
    let mut list = tempfile::NamedTempFile::new().unwrap();
    write!(list, "[{}]", poses.join(",")).unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tools/web/skin.js");
    let output =
        Command::new("node").arg(script).arg(corpus(file)).arg(list.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let figures = String::from_utf8(output.stdout).unwrap();
    Vec::from_iter(figures.split_whitespace().map(|figure| figure.parse().unwrap()))
        .try_into()
        .unwrap()
}

#[test]
#[ignore = "needs the corpus and npm"]
fn meshes_are_skinned_as_three_js_skins_them() {
    for file in ["khronos-bevy/Fox.glb", "khronos-ozz/cesium_man.gltf"] {
        let (cast, dice, mut poses) =
            (Cast::quantised(import_corpus(&[file])), &mut Dice::new(1), Vec::new());
        for simd in Simd::supported() {
            let (program, [slot]) = sampling(&cast);
            let builder = Crowd::builder(&program.build().unwrap(), COUNT).simd(simd);
            let mut scene = Scene::build(builder.output(Layout::skin(0).engine(Engine::ThreeJs)));
            let moments = cast.moments(dice, COUNT);
            let places = dice.list(COUNT, |dice| {
                Placement::new(narrow(dice.vector(5.0)), dice.between(-3.0, 3.0))
            });
            scene.hold(&cast, slot, &moments);
            (0..COUNT).for_each(|row| scene.crowd.place(scene.people[row], places[row]).unwrap());
            scene.step(0.0);
            for (row, ((clip, time), Placement { position, rotation })) in
                moments.into_iter().zip(places).enumerate()
            {
                let palette = scene.row(row);
                poses.push(format!(
                    r#"{{"clip":{clip},"time":{time},"position":{position:?},"rotation":{rotation:?},"palette":{palette:?}}}"#
                ));
            }
        }
        let [error, motion] = compare(file, &poses);
        println!("{file}: vertices are within {error:e} of the mesh's size");
        assert!(error < 1e-3 && motion > 0.05, "{file}: off by {error}, moved by {motion}");
    }
}

#[test]
fn a_mesh_that_cannot_be_skinned_is_refused_with_the_vertex_or_the_size() {
    use throng::{Format, SkinnedMesh};
    let refusal = |made: throng::Result<SkinnedMesh>| made.unwrap_err().to_string();
    let two = [[0.0; 3]; 2];
    let mesh = || SkinnedMesh::new(&two, &[0, 1], &[1.0, 1.0]).unwrap();
    for (message, words) in [
        (refusal(SkinnedMesh::new(&two, &[0; 3], &[1.0; 3])), "joints over all vertices is 3"),
        (refusal(SkinnedMesh::new(&two, &[], &[])), "joints over all vertices is 0"),
        (refusal(SkinnedMesh::new(&two, &[0; 2], &[1.0])), "weights is 1"),
        (refusal(SkinnedMesh::new(&two, &[0; 2], &[1.0, 0.0])), "vertex 1"),
        (refusal(SkinnedMesh::new(&two, &[0; 2], &[f32::NAN, 1.0])), "vertex 0"),
        (refusal(SkinnedMesh::new(&two, &[0; 4], &[1.0, 0.0, 2.0, -1.0])), "vertex 1"),
        (refusal(SkinnedMesh::new(&[[f32::NAN; 3]], &[0], &[1.0])), "position of vertex 0"),
        (refusal(mesh().with_normals(&two[..1])), "normals is 1"),
        (refusal(mesh().with_format(Format::HalfRows3x4)), "f32 matrices"),
    ] {
        assert!(message.contains(words), "{message}");
    }
    let (mut positions, mut normals) = ([[7.0; 3]; 2], two);
    assert!(mesh().skin(&[0.0; 23], &mut positions, None).is_err());
    assert!(mesh().skin(&[0.0; 24], &mut positions[..1], None).is_err());
    assert!(mesh().skin(&[0.0; 24], &mut positions, Some(&mut normals)).is_err());
    assert_eq!(positions, [[7.0; 3]; 2]);
    SkinnedMesh::new(&[], &[], &[]).unwrap().skin(&[], &mut [], Some(&mut [])).unwrap();
}
