//! `throng pair`.

use crate::browser;
use crate::support::{Scratch, corpus};
use crate::table::{self, Person, flat, quantile};
use throng_asset::Asset;
use throng_asset::math::{Placed, Vec3, model_pose};
use throng_samples::humanoid;

/// A scratch folder with the built-in person's `carry` as `a.throng`, its `wave` beside it as
/// `b.throng`, and two of its bodies as rigs.
fn built_in() -> Scratch {
    let (scratch, person) = (Scratch::new(), humanoid::asset());
    for (file, name, x) in [("a.throng", "carry", 0.0), ("b.throng", "wave", 0.8)] {
        let mut clip = person.clips.iter().find(|clip| clip.info.name == name).unwrap().clone();
        clip.poses.iter_mut().for_each(|pose| pose[1].translation.x += x);
        Asset { rig: person.rig.clone(), clips: vec![clip] }.write(&scratch.path(file)).unwrap();
    }
    for name in ["lanky", "petite"] {
        let mut rig = person.rig.clone();
        let body = rig.bodies.iter().find(|body| body.name == name).unwrap().rest.clone();
        rig.skeleton.bones.iter_mut().zip(&body).for_each(|(bone, &rest)| bone.rest = rest);
        rig.humanoid.standing.as_mut().unwrap().pose = body;
        Asset { rig, clips: Vec::new() }.write(&scratch.path(&format!("{name}.throng"))).unwrap();
    }
    scratch
}

fn call<'a>(rigs: [&'a str; 2], further: &[&'a str]) -> Vec<&'a str> {
    [&["pair", "a.throng", "b.throng", "--onto"], &rigs[..], further].concat()
}

const BODIES: [&str; 2] = ["petite.throng", "lanky.throng"];

fn played(scratch: &Scratch, rigs: [&str; 2], further: &[&str]) -> [Person; 2] {
    scratch.ok(&call(rigs, &[further, &["-o", "out.csv"]].concat()));
    let mut people = table::read(scratch, "out.csv");
    ["0", "1"].map(|id| people.remove(id).unwrap())
}

/// Where a role's bone is in an archive's first clip, by the offline sampler.
fn authored(scratch: &Scratch, file: &str, role: &str, times: &[f64]) -> Vec<Placed> {
    let Asset { rig, clips } = Asset::read(&scratch.path(file)).unwrap();
    let bone = rig.humanoid.bone(role).unwrap();
    times.iter().map(|&time| model_pose(&rig.skeleton, &clips[0].sample(time))[bone]).collect()
}

/// In each frame, the move that would give the first's bone its authored offset from the second's.
fn misses(scratch: &Scratch, [first, second]: &[Person; 2], [own, other]: [&str; 2]) -> Vec<Vec3> {
    let (a, b) = (
        authored(scratch, "a.throng", own, &first.times),
        authored(scratch, "b.throng", other, &first.times),
    );
    (0..a.len())
        .map(|at| (a[at].position() - b[at].position()) - (first[own][at] - second[other][at]))
        .collect()
}

#[test]
fn a_hand_or_the_whole_body_keeps_its_authored_offset() {
    let scratch = built_in();
    let unmatched = played(&scratch, BODIES, &[]);
    for roles in [["leftHand", "hips"], ["head", "head"]] {
        let matched = played(&scratch, BODIES, &["--match", &roles.join("=")]);
        let [before, after] = [&unmatched, &matched].map(|pair| misses(&scratch, pair, roles));
        assert!(before.iter().all(|miss| miss.mag() > 0.02), "{roles:?}");
        assert!(after.iter().all(|miss| miss.mag() < 1e-3), "{roles:?}: {:?}", after[0]);
        assert_eq!(matched[1]["rightHand"], unmatched[1]["rightHand"]);
    }
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    let scratch = built_in();
    let refuses = |further: &[&str], words: &[&str]| scratch.refuses(&call(BODIES, further), words);
    refuses(&["--match", "leftHnd=hips", "-o", "out.csv"], &["a.throng", "leftHnd", "leftHand"]);
    refuses(
        &["--match", "leftFoot=hips", "--match", "leftToes=head", "-o", "out.csv"],
        &["same limb"],
    );
    refuses(&["--bones", "leftEye", "-o", "out.csv"], &["petite.throng", "--bones", "leftEye"]);
    let mut loose = Asset::read(&scratch.path(BODIES[0])).unwrap();
    let foot = loose.rig.humanoid.bone("rightFoot").unwrap();
    loose.rig.skeleton.bones[foot].parent = Some(0);
    loose.write(&scratch.path("loose.throng")).unwrap();
    scratch.refuses(
        &call(["loose.throng", BODIES[1]], &["--match", "rightFoot=hips", "-o", "out.csv"]),
        &["loose.throng", "--match rightFoot=hips", "one chain"],
    );
    refuses(&["-o", "out.txt"], &["out.txt", ".html, .glb or .csv"]);
    scratch.refuses(
        &["pair", BODIES[0], "b.throng", "--onto", BODIES[0], BODIES[1], "-o", "out.csv"],
        &["petite.throng", "no clip"],
    );
    assert_eq!(scratch.run(&call(BODIES, &["--match", "leftHand", "-o", "out.csv"])).code, Some(2));
    assert!(!scratch.path("out.csv").exists());
}

#[test]
#[ignore = "needs a browser"]
fn the_page_shows_three_pairs() {
    let scratch = built_in();
    let run = scratch.ok(&call(BODIES, &["--match", "leftHand=hips", "-o", "out.html"]));
    assert!(run.stdout.contains("unmatched") && run.stdout.contains("in reach"), "{}", run.stdout);
    let sight = browser::assert_plays(&scratch.path("out.html"), [0.5, 1.2]);
    assert_eq!((sight.panels.len(), sight.figures), (3, 6));
    assert!(sight.text.contains("Authored") && sight.text.contains("unmatched"), "{}", sight.text);
}

#[test]
#[ignore = "needs a browser"]
fn the_page_marks_the_matched_bones_and_gives_their_gap() {
    const SCRIPT: &str = "
        return player.views.map(({ canvas, stage, shown }) => {
          const colours = matchesOf(stage.panel.matches, shown.posed)[0].ends.map((end) => {
            const { x, y } = shown.camera.project(end);
            return [...canvas.getContext('2d').getImageData(x, y, 1, 1).data].join();
          });
          return [canvas.ariaDescription, colours];
        });";
    let (scratch, flags) = (built_in(), ["--match", "leftHand=hips"]);
    let [first, second] = played(&scratch, BODIES, &flags);
    let gap = (first["leftHand"][30] - second["hips"][30]).mag() * 100.0;
    scratch.ok(&call(BODIES, &[&flags[..], &["-o", "out.html"]].concat()));
    let seen = browser::evaluate(&scratch.path("out.html"), "t=0.5", SCRIPT);
    let panels: [(String, [String; 2]); 3] = serde_json::from_value(seen).unwrap();
    assert!(panels.iter().all(|(_, marks)| *marks == ["255,225,0,255"; 2]), "{panels:?}");
    let shown =
        panels[2].0.strip_prefix("leftHand=hips: ").and_then(|text| text.strip_suffix(" cm apart"));
    assert!((shown.unwrap().parse::<f64>().unwrap() - gap).abs() < 0.11, "{panels:?}, {gap}");
}

#[test]
#[ignore = "needs a browser"]
fn on_a_phone_all_panels_are_in_sight_or_a_finger_scrolls_to_them() {
    const SCRIPT: &str = "
        return [640, 400].map((height) => {
          Object.assign(document.body.style, { width: '360px', height: `${height}px` });
          refresh();
          const last = player.views[2].canvas;
          const isInSight = last.getBoundingClientRect().bottom <= area.getBoundingClientRect().bottom + 1;
          return [isInSight, getComputedStyle(last).touchAction];
        });";
    let scratch = built_in();
    scratch.ok(&call(BODIES, &["--match", "leftHand=hips", "-o", "out.html"]));
    let seen = browser::evaluate(&scratch.path("out.html"), "t=0.5", SCRIPT);
    assert_eq!(seen, serde_json::json!([[true, "none"], [false, "pan-y"]]));
}

/// The most degrees by which an elbow turns about the line from shoulder to hand between two frames,
/// beyond the turn of the authored upper arm. Those of the captures jump by tens of degrees.
fn widest_swivel(scratch: &Scratch, person: &Person, side: &str) -> f64 {
    let arm = authored(scratch, "a.throng", &format!("{side}UpperArm"), &person.times);
    let [top, middle, end] =
        ["UpperArm", "LowerArm", "Hand"].map(|part| &person[&format!("{side}{part}")]);
    let across = |vector: Vec3, at: usize| {
        let line = (end[at] - top[at]).normalized();
        vector - line * line.dot(vector)
    };
    let pole = |at: usize| across(middle[at] - top[at], at);
    // The first frame is an added T-pose.
    let bent = (2..top.len()).filter(|&at| pole(at - 1).mag().min(pole(at).mag()) > 0.02);
    let excess = |at: usize| {
        let cos = across(pole(at - 1), at).normalized().dot(pole(at).normalized());
        cos.min(1.0).acos() - arm[at].rotation.angle_to(arm[at - 1].rotation)
    };
    bent.map(excess).fold(0.0, f64::max).to_degrees()
}

#[test]
#[ignore = "needs the corpus"]
fn salsa_dancers_keep_their_hands_on_other_rigs() {
    let scratch = Scratch::new();
    let files = [
        ("a.throng", "cmu-salsa/60_10_scaled.bvh"),
        ("b.throng", "cmu-salsa/61_10_scaled.bvh"),
        ("female", "mesh2motion/human-female.glb"),
        ("rocketbox", "rocketbox/Male_Adult_17.fbx"),
        ("cesium", "khronos-ozz/cesium_man.gltf"),
        ("pab", "ozz-pab/skeleton.fbx"),
        ("cmu", "cmu-walk/02_01.bvh"),
    ];
    files.iter().for_each(|(name, file)| drop(scratch.ok(&["import", &corpus(file), "-o", name])));
    let own = played(&scratch, ["a.throng", "b.throng"], &["--rate", "120"]);
    for rigs in [["female", "rocketbox"], ["cesium", "pab"], ["pab", "cmu"], ["cmu", "cesium"]] {
        let unmatched = played(&scratch, rigs, &["--rate", "120"]);
        let both =
            ["--rate", "120", "--match", "leftHand=rightHand", "--match", "rightHand=leftHand"];
        let matched = played(&scratch, rigs, &both);
        for (person, own) in matched.iter().zip(&own) {
            let apart = person["hips"].iter().zip(&own["hips"]).map(|(a, b)| flat(*a - *b));
            assert!(quantile(apart, 1.0) < 1e-3, "{rigs:?} leave the authored space");
        }
        for (side, roles) in
            [("left", ["leftHand", "rightHand"]), ("right", ["rightHand", "leftHand"])]
        {
            let [top, middle, end] =
                ["UpperArm", "LowerArm", "Hand"].map(|part| &matched[0][&format!("{side}{part}")]);
            let (upper, lower) = ((middle[0] - top[0]).mag(), (end[0] - middle[0]).mag());
            let reaches = |&(at, miss): &(usize, Vec3)| {
                ((upper - lower).abs()..upper + lower).contains(&(end[at] + miss - top[at]).mag())
            };
            let in_reach = Vec::from_iter(
                misses(&scratch, &matched, roles).into_iter().enumerate().filter(reaches),
            );
            let worst = quantile(in_reach.iter().map(|(_, miss)| miss.mag()), 1.0);
            let without = quantile(misses(&scratch, &unmatched, roles).iter().map(Vec3::mag), 0.5);
            let swivel = widest_swivel(&scratch, &matched[0], side);
            let figures = format!(
                "{rigs:?} {side}: {} frames in reach, at most {worst:.5} m off; median {without:.3} m unmatched; \
                 the elbow swivels by at most {swivel:.0} degrees more than authored",
                in_reach.len()
            );
            println!("{figures}");
            assert!(in_reach.len() > 300 && worst < 0.01 && without > 0.1, "{figures}");
            assert!(swivel < 15.0, "{figures}");
        }
    }
}
