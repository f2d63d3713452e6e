//! Writes the first inputs of every target into `corpus/`, from files that throng generates.

mod gltf;
mod trajectory;

// The instrumented crates call into libFuzzer.
use libfuzzer_sys as _;
use std::error::Error;
use std::path::Path;
use throng_asset::{Asset, Codec, FloatTrack, Quiet, archive_bytes, archive_with_databases};
use throng_databases::DatabaseRecipe;
use throng_formats::{self as records, Additive, Cue, Local, ProfileMode};
use throng_fuzz::archive::{CHOICE, CHOICES, GRAPH, PART, SEARCH};
use throng_fuzz::{json, rigs};
use throng_rigging::maps::{MirrorForm, RetargetForm};

type Seeds = Result<Vec<Vec<u8>>, Box<dyn Error>>;

const PACK: &str = r#"{
  "skeleton": "swing.bvh", "unit": "m", "tolerance": "0.2mm", "gates": {"seam": null},
  "sources": {"swing": {"path": "swing.bvh", "unit": "m"}},
  "clips": [
    {"name": "a", "source": "swing", "kind": "other", "loop": true, "root": "linear",
     "trim": [0, 0.06], "closeSeam": true, "events": [{"name": "step", "time": 0.01}]},
    {"name": "b", "source": "swing.bvh", "mirror": true, "center": true, "fixYaw": true},
    {"name": "c", "source": "swing", "additive": {"space": "rootSpace", "clip": "a", "time": 0}},
  ],
  "bodies": {"tall": {"source": "swing.bvh", "unit": 1.1}},
  "masks": {"arm": {"bones": ["body"], "except": ["arm.R"], "feather": 1}},
  "profiles": {"quick": {"mode": "time", "factors": {"arm.L": 0.5}}},
  "sockets": {"grip": {"bone": "arm.L", "translation": [0.3, 0, 0], "rotation": [0, 0, 0, 1]}},
  "layers": {"hold": {"overlay": "a", "base": "b", "chains": {"arm": {"bones": "arm.L"}}}},
  "maps": {"sides": {"kind": "mirror"}},
  "graphs": {"part": {"parameters": {"x": 0.5, "y": 0.2}, "nodes": [
    {"machine": "m", "states": {
       "plane": {"by": ["x", "y"], "blend": [
         {"clip": "a", "at": [0, 0]}, {"clip": "b", "at": [1, 0]},
         {"clip": "a", "mirror": "sides", "at": [0, 1]}]},
       "line": {"by": "x", "speed": "y", "blend": [{"clip": "a", "at": 0}, {"clip": "b", "at": 1}]},
       "still": null},
     "transitions": [
       {"from": "plane", "to": "line", "seconds": 0.1, "above": {"x": 0.1}, "profile": "quick"},
       {"to": "still", "trigger": "y", "exit": 0.5, "interruptible": false}]},
    {"play": "c", "as": "additive", "weight": "x", "mask": "arm"},
    {"layer": "hold", "weight": 0.5},
    {"mirror": "sides", "weight": "y"}
  ]}}
}"#;

fn main() -> Result<(), Box<dyn Error>> {
    let targets = [
        ("archive", archives()?),
        ("bvh", bvh()?),
        ("gltf", gltf::seeds()?),
        ("json", forms()?),
        ("trajectory", trajectory::seeds()?),
    ];
    for (target, seeds) in targets {
        let folder = Path::new("corpus").join(target);
        std::fs::create_dir_all(&folder)?;
        for (index, seed) in seeds.iter().enumerate() {
            std::fs::write(folder.join(format!("seed-{index}")), seed)?;
        }
    }
    Ok(())
}

fn archives() -> Seeds {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("swing.bvh"), rigs::STICK_BVH)?;
    std::fs::write(folder.path().join("pack.json"), PACK)?;
    let (pack, mut packed) = (json::build(&folder.path().join("pack.json"))?, Vec::new());
    records::write(&mut packed, &pack.rig, &pack.clips)?;

    let [stick, person] = [rigs::stick(), rigs::person()].map(rigs::with_maps).map(furnished);
    // The choices from 6 need a humanoid.
    let files = [
        (stick.to_bytes()?, 0..6),
        (person.to_bytes()?, 0..GRAPH),
        (with_small_codec(person)?, 0..GRAPH),
        (packed, GRAPH..SEARCH),
        (searchable()?, SEARCH..CHOICES),
    ];
    let mut seeds = Vec::new();
    for (bytes, choices) in files {
        seeds.extend(
            choices.map(|choice| [&bytes[..CHOICE], &[choice], &bytes[CHOICE + 1..]].concat()),
        );
    }
    Ok(seeds)
}

/// The asset's clips in the small codec, with frames enough for several rates.
fn with_small_codec(mut asset: Asset) -> Result<Vec<u8>, Box<dyn Error>> {
    let walk = &mut asset.clips[0];
    let times = (0..=12).map(|frame| f64::from(frame) * f64::from(walk.info.duration) / 12.0);
    walk.poses = times.map(|time| walk.sample(time)).collect();
    (walk.floats, walk.root) = Default::default();
    walk.stance = Some((0..=12).map(|frame| [f32::from(frame > 6); 4]).collect());
    Ok(archive_bytes(&asset.rig, &asset.encode_clips_as(Codec::Small, 1e-4))?)
}

/// An archive with a database of a few frames of a walk. It has more than one leaf of candidates, and
/// is still short enough to be an input.
fn searchable() -> Result<Vec<u8>, Box<dyn Error>> {
    let mut asset = rigs::with_maps(rigs::person());
    asset.clips.truncate(1);
    (asset.clips[0].info.looping, asset.clips[0].info.duration) = (true, 0.2);
    let mut recipe = DatabaseRecipe::new(PART, &asset.clips);
    recipe.excerpts[0].copies = Some(vec![[1.25, 0.5]]);
    let database = throng_databases::build(&asset.rig, &recipe, &Quiet)?;
    Ok(archive_with_databases(&asset.rig, &asset.encode_clips(), &[database])?)
}

/// The asset with one of everything that an archive can hold.
fn furnished(mut asset: Asset) -> Asset {
    let (name, rig, clip) = (|| PART.to_owned(), &mut asset.rig, &mut asset.clips[0]);
    clip.info.events = vec![Cue { name: "step.L".to_owned(), time: 0.01 }];
    let values = (0..clip.poses.len()).map(|frame| frame as f32).collect();
    clip.floats.push(FloatTrack { name: name(), values, stepped: true });
    let mut additive = clip.clone();
    (additive.info.name, additive.info.additive) = (name(), Some(Additive::RootSpace));
    rig.skins = vec![throng_asset::math::skin_of_all_bones(&rig.skeleton)];
    rig.bodies.iter_mut().for_each(|body| body.skins = rig.skins.clone());
    rig.masks.push(records::Mask { name: name(), weights: vec![0.5; rig.skeleton.bones.len()] });
    let factors = vec![(1, 0.5)];
    rig.profiles.push(records::Profile { name: name(), mode: ProfileMode::Time, factors });
    rig.sockets.push(records::Socket { name: name(), bone: 1, offset: Local::IDENTITY });
    let chains = vec![records::LayerChain { name: name(), bones: vec![1, 2], sliders: [0.5; 4] }];
    let overlay = clip.info.name.clone();
    rig.layers.push(records::Layer { name: name(), base: Some(overlay.clone()), overlay, chains });
    asset.clips.push(additive);
    asset
}

fn bvh() -> Seeds {
    let wide = rigs::STICK_BVH.encode_utf16().flat_map(u16::to_le_bytes).collect();
    Ok(vec![rigs::STICK_BVH.into(), wide, person_as_bvh().into()])
}

/// The humanoid at rest, so that mutations reach the search for roles.
fn person_as_bvh() -> String {
    fn joint(skeleton: &records::Skeleton, bone: usize) -> String {
        let children = (0..skeleton.bones.len()).filter(|&at| skeleton.parent(at) == Some(bone));
        let children: String =
            children.map(|child| format!("JOINT {}", joint(skeleton, child))).collect();
        let (name, [x, y, z]) = (&skeleton.bones[bone].name, skeleton.bones[bone].rest.translation);
        let channels = "CHANNELS 3 Zrotation Xrotation Yrotation";
        format!("{name}\n{{\nOFFSET {x} {y} {z}\n{channels}\n{children}}}\n")
    }
    let skeleton = rigs::person().rig.skeleton;
    let [first, second] = ["0 0 0 ", "1 2 0 "].map(|angles| angles.repeat(skeleton.bones.len()));
    let tree = joint(&skeleton, 0);
    format!("HIERARCHY\nROOT {tree}MOTION\nFrames: 2\nFrame Time: 0.04\n{first}\n{second}\n")
}

fn forms() -> Seeds {
    let person = rigs::person();
    let (rig, skeleton) = (&person.rig, &person.rig.skeleton);
    let role = |(role, bone): &(String, u32)| {
        (role.clone(), skeleton.bones[*bone as usize].name.as_str().into())
    };
    let roles = serde_json::Value::Object(rig.humanoid.roles.iter().map(role).collect());
    let forms = [
        (json::RETARGET, RetargetForm::automatic(rig, rig, &Quiet)?.to_json(skeleton, skeleton)),
        (json::MIRROR, MirrorForm::automatic(&person, &Quiet).to_json(skeleton)),
        (json::ROLES, format!("// Roles\n{roles}")),
        (json::PACK, PACK.to_owned()),
    ];
    Ok(forms.iter().map(|(form, text)| [&[*form], text.as_bytes()].concat()).collect())
}
