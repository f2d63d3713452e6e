//! The code of the manual's page "Drawing a crowd", against three.js's own animation.

use crate::browser::evaluate;
use crate::support::{Scratch, corpus};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;
use std::path::Path;
use throng::{ClipSet, Crowd, Layout, Play, Program};

const TIMES: [f32; 4] = [0.1, 0.25, 0.4, 0.6];

/// Draws four characters both ways, and counts the pixels that they change and those that differ.
const COMPARE: &str = r#"
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(480, 320);
    renderer.shadowMap.enabled = true;
    const camera = new THREE.PerspectiveCamera(40, 1.5, size / 10, size * 20);
    camera.position.set(0, 2 * size, 4.5 * size);
    camera.lookAt(0, size / 3, 0);
    const place = (index) => new THREE.Matrix4().makeRotationY(index).setPosition((index - 1.5) * size, 0, 0);
    const picture = (...objects) => {
      const sun = Object.assign(new THREE.DirectionalLight(0xffffff, 2), { castShadow: true });
      sun.position.set(-size, 3 * size, 2 * size);
      Object.assign(sun.shadow.camera, { left: -3 * size, right: 3 * size, top: 3 * size, bottom: -3 * size, far: 9 * size });
      const floor = new THREE.Mesh(new THREE.PlaneGeometry(9 * size, 9 * size).rotateX(-Math.PI / 2), new THREE.MeshStandardMaterial());
      floor.receiveShadow = true;
      renderer.render(new THREE.Scene().add(sun, floor, ...objects), camera);
      const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * 480 * 320)];
      gl.readPixels(0, 0, 480, 320, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
      return pixels;
    };
    const plain = () => ({ name: "plain", loadMaterial: async () => new THREE.MeshStandardMaterial({ color: "orange" }) });
    const bytes = Uint8Array.from(atob(file), (letter) => letter.charCodeAt(0));
    const own = [];
    for (const [index, time] of times.entries()) {
      const { scene, animations } = await new GLTFLoader().register(plain).parseAsync(bytes.buffer, "");
      const mixer = new THREE.AnimationMixer(scene);
      mixer.clipAction(animations[0]).play();
      mixer.setTime(time);
      scene.applyMatrix4(place(index));
      scene.traverse((node) => Object.assign(node, { castShadow: true, receiveShadow: true, frustumCulled: false }));
      own.push(scene);
    }
    const { crowd } = crowdOf(own[0].getObjectByProperty("isSkinnedMesh", true), new Float32Array(floats), floats.length / times.length);
    times.forEach((_, index) => crowd.setMatrixAt(index, place(index)));
    const [empty, theirs, ours] = [picture(), picture(...own), picture(crowd)];
    const differing = (one) => theirs.filter((red, at) => at % 4 === 0 && Math.abs(red - one[at]) + Math.abs(theirs[at + 2] - one[at + 2]) > 12).length;
    return [differing(empty), differing(ours)];
"#;

fn text_of(file: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file)).unwrap()
}

/// A page from a file may import no other file, so three.js goes into it.
fn import_map() -> String {
    let modules = [
        ("./three.core.js", "core", "build/three.core.js"),
        ("three", "three", "build/three.module.js"),
        ("loader", "loader", "examples/jsm/loaders/GLTFLoader.js"),
        (
            "../utils/BufferGeometryUtils.js",
            "geometry",
            "examples/jsm/utils/BufferGeometryUtils.js",
        ),
        ("../utils/SkeletonUtils.js", "skeleton", "examples/jsm/utils/SkeletonUtils.js"),
    ];
    let imports = modules.map(|(_, name, file)| {
        let source = text_of(&format!("tools/web/node_modules/three/{file}"));
        let source = modules.iter().fold(source, |source, (path, name, _)| {
            source.replace(&format!("'{path}'"), &format!("'{name}'"))
        });
        (name.to_owned(), json!(format!("data:text/javascript;base64,{}", STANDARD.encode(source))))
    });
    json!({ "imports": serde_json::Map::from_iter(imports) }).to_string()
}

fn palettes(file: &Path) -> Vec<f32> {
    let archive = throng_bake::Import::new(file).bake().unwrap().to_archive().unwrap();
    let (set, mut program) =
        (ClipSet::new(archive.clips()).unwrap(), Program::builder(&archive.skeleton()));
    let slot = program.slot(&set);
    program.sample(slot);
    let program = program.build().unwrap();
    let mut crowd = Crowd::builder(&program, TIMES.len()).output(Layout::skin(0)).build().unwrap();
    for time in TIMES {
        let person = crowd.spawn().unwrap();
        crowd.play(person, slot, Play::once(&set.clips()[0]).time(time)).unwrap();
    }
    let mut palettes = crowd.new_buffer(0).unwrap();
    crowd.update(0.0, &mut palettes).unwrap();
    palettes.to_vec()
}

#[test]
#[ignore = "needs the corpus, Chromium and npm"]
fn the_manuals_shader_draws_a_crowd_as_three_js_draws_each_character() {
    let manual = text_of("docs/drawing.md");
    let block = |language: &str| {
        manual.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    for (file, size) in [("khronos-bevy/Fox.glb", 110.0), ("khronos-ozz/cesium_man.gltf", 1.5)] {
        let (scratch, path) = (Scratch::new(), corpus(file));
        let path = Path::new(&path);
        let bytes = STANDARD.encode(std::fs::read(path).unwrap());
        let given = json!({ "CROWD_SKIN": block("glsl"), "file": bytes, "size": size, "times": TIMES, "floats": palettes(path) });
        let page = format!(
            r#"<html><head><script type="importmap">{}</script></head><body><script type="module">
            import * as THREE from "three";
            import {{ GLTFLoader }} from "loader";
            const {{ CROWD_SKIN, file, size, times, floats }} = {given};
            {}</script></body></html>"#,
            import_map(),
            block("js")
        );
        scratch.write("crowd.html", page);
        let [covered, wrong]: [usize; 2] =
            serde_json::from_value(evaluate(&scratch.path("crowd.html"), "", COMPARE)).unwrap();
        println!("{file}: {wrong} pixels differ, of {covered} that the characters change");
        assert!(covered > 4000 && wrong * 50 < covered, "{file}: {wrong} of {covered}");
    }
}
