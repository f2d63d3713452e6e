use crate::planting::foot_height;
use std::path::Path;
use throng_asset::math::{model_pose, rest_pose};
use throng_asset::motion::{self, FOOT_DOWN};
use throng_asset::{Asset, Clip, Quiet};
use throng_files::import;
use throng_formats::Rig;
use throng_rigging::maps;

const LIBRARY: &str = "quaternius-ual/AnimationLibrary_Godot_Standard.gltf";
const HUMANOIDS: [&str; 10] = [
    LIBRARY,
    "mesh2motion/human-female.glb",
    "mesh2motion/human-bunny.glb",
    "kaykit/Knight.glb",
    "kenney/characterMedium.fbx",
    "rocketbox/Male_Adult_17.fbx",
    "ozz-pab/skeleton.fbx",
    "cmu-walk/02_01.bvh",
    "cmu-salsa/60_10_scaled.bvh",
    "khronos-ozz/cesium_man.gltf",
];

fn imported(files: &[&str]) -> Asset {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let files: Vec<_> = files.iter().map(|file| corpus.join(file)).collect();
    import::import(&files, &import::ImportOptions::default(), &Quiet).unwrap().into_frames()
}

fn named<'a>(asset: &'a Asset, name: &str) -> &'a Clip {
    asset.clips.iter().find(|clip| clip.info.name == name).unwrap()
}

fn leg_length(rig: &Rig) -> f64 {
    let placed = model_pose(&rig.skeleton, &rest_pose(&rig.skeleton));
    let [hip, knee, ankle] = ["leftUpperLeg", "leftLowerLeg", "leftFoot"]
        .map(|role| placed[rig.humanoid.bone(role).unwrap()].position());
    (knee - hip).mag() + (ankle - knee).mag()
}

/// The most that a target foot is off the floor while the source's is on it or under it, in
/// centimetres for each 85 cm of leg.
fn worst_gap(source_rig: &Rig, source: &Clip, rig: &Rig, clip: &Clip) -> f64 {
    let mut worst: f64 = 0.0;
    for step in 0..=997 {
        let time = f64::from(source.info.duration) * f64::from(step) / 997.0;
        let (from, onto) = (source.sample(time), clip.sample(time));
        for side in (0..2).filter(|&side| foot_height(source_rig, &from, side) <= 0.005) {
            worst = worst.max(foot_height(rig, &onto, side).abs());
        }
    }
    worst * 85.0 / leg_length(rig)
}

#[test]
#[ignore = "needs the corpus"]
fn planted_feet_stay_within_a_centimetre_of_the_floor_on_every_humanoid() {
    let (library, mut worst) = (imported(&[LIBRARY]), [0.0_f64; 2]);
    for file in HUMANOIDS {
        let rig = imported(&[file]).rig;
        let map = maps::retarget_map(&library.rig, &rig, None, &Quiet).unwrap();
        for name in ["Walk_Loop", "Sprint_Loop", "Crouch_Fwd_Loop", "Crouch_Idle_Loop"] {
            let source = named(&library, name);
            let plain = maps::retarget_clip(&map, &library.rig, &rig, source).unwrap();
            let mut planted = plain.clone();
            motion::plant_feet(&library.rig, source, &rig, &mut planted).unwrap();
            let gaps = [&plain, &planted].map(|clip| worst_gap(&library.rig, source, &rig, clip));
            println!(
                "{file} {name}: {gaps:.2?} in {} and {} frames",
                plain.poses.len(),
                planted.poses.len()
            );
            worst = [0, 1].map(|index| worst[index].max(gaps[index]));
        }
    }
    assert!(worst[0] > 3.0 && worst[1] <= 1.0, "plain and planted: {worst:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn real_gaits_have_one_footfall_for_each_step() {
    let ozz = ["ozz-pab/skeleton.fbx", "ozz-pab/walk.fbx", "ozz-pab/jog.fbx", "ozz-pab/run.fbx"];
    let cycles: [(&[&str], &[&str]); 4] = [
        (&ozz, &["walk", "jog", "run"]),
        (
            &[LIBRARY],
            &["Walk_Loop", "Walk_Formal_Loop", "Jog_Fwd_Loop", "Sprint_Loop", "Crouch_Fwd_Loop"],
        ),
        (
            &["kaykit/Knight.glb"],
            &[
                "Walking_A",
                "Walking_B",
                "Walking_C",
                "Walking_Backwards",
                "Running_A",
                "Running_B",
                "Running_Strafe_Left",
            ],
        ),
        (&["kenney/characterMedium.fbx", "kenney/walk.fbx"], &["Root|Walk"]),
    ];
    let mut faults = Vec::new();
    for (files, names) in cycles {
        let asset = imported(files);
        for info in names.iter().map(|name| &named(&asset, name).info) {
            let is_stride = matches!(&info.markers[..], [first, second] if first.name != second.name
                && ((second.time - first.time) / info.duration - 0.5).abs() < 0.15);
            faults.extend((!is_stride).then(|| format!("{}: {:?}", info.name, info.markers)));
        }
        let idles =
            asset.clips.iter().filter(|clip| ["Idle", "Idle_Loop"].contains(&&*clip.info.name));
        for idle in idles {
            assert!(idle.stance.iter().flatten().all(|flags| flags[1] + flags[3] == 2.0));
        }
    }
    for capture in ["cmu-walk/02_01.bvh", "cmu-fbx/07_01_cmu.fbx"] {
        let markers = imported(&[capture]).clips.remove(0).info.markers;
        let is_step = |pair: &[throng_formats::Cue]| {
            pair[0].name != pair[1].name && (0.4..0.75).contains(&(pair[1].time - pair[0].time))
        };
        let is_walk = markers.len() >= 4 && markers.windows(2).all(is_step);
        assert!(markers.iter().all(|marker| FOOT_DOWN.contains(&marker.name.as_str())));
        faults.extend((!is_walk).then(|| format!("{capture}: {markers:?}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
