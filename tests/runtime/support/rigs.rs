//! People with random bone axes, twist bones and reflected limbs, and random clips for them.

use super::{Dice, Mat4, Pose, Quat, Transform, Vec3, narrow, origin};
use throng::{Archive, ClipSet, Mask, Skeleton};
use throng_asset::math::{model_pose, rest_pose};
use throng_asset::{Asset, Clip, FloatTrack, encode};
use throng_formats::{self as records, Bone, Humanoid, Local, MirrorMap, Rig, Standing};

/// What a person's top bone is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Top {
    Root,
    /// A root that is scaled by 0.01.
    Centimetres,
    Hips,
}

/// A name, a parent, and a place in a T-pose.
type Joint = (&'static str, &'static str, [f64; 3]);

const TRUNK: [Joint; 6] = [
    ("root", "", [0.0; 3]),
    ("hips", "root", [0.0, 1.0, 0.0]),
    ("spine", "hips", [0.0, 1.1, 0.0]),
    ("chest", "spine", [0.0, 1.3, 0.01]),
    ("neck", "chest", [0.0, 1.5, 0.0]),
    ("head", "neck", [0.0, 1.6, 0.02]),
];
const LEFT: [Joint; 10] = [
    ("UpperArm", "chest", [0.2, 1.45, 0.0]),
    ("ArmTwist", "UpperArm", [0.35, 1.45, 0.0]),
    ("LowerArm", "ArmTwist", [0.5, 1.45, 0.0]),
    ("WristTwist", "LowerArm", [0.6, 1.45, 0.0]),
    ("Hand", "WristTwist", [0.75, 1.45, 0.0]),
    ("IndexProximal", "Hand", [0.83, 1.45, 0.02]),
    ("UpperLeg", "hips", [0.1, 0.95, 0.0]),
    ("LowerLeg", "UpperLeg", [0.1, 0.5, 0.0]),
    ("Foot", "LowerLeg", [0.1, 0.08, 0.0]),
    ("Toes", "Foot", [0.1, 0.02, 0.14]),
];

/// A person of a size, with a mirror map named `sides`. The right limbs were authored at scale −1.
pub fn person(dice: &mut Dice, top: Top, size: f64) -> Rig {
    let trunk = TRUNK.iter().skip(usize::from(top == Top::Hips));
    let mut joints =
        Vec::from_iter(trunk.map(|&(name, up, at)| (name.to_owned(), up.to_owned(), at)));
    for (side, sign) in [("left", 1.0), ("right", -1.0)] {
        let sided = |name: &str| match name.starts_with(char::is_uppercase) {
            true => format!("{side}{name}"),
            false => name.to_owned(),
        };
        joints.extend(LEFT.map(|(name, up, [x, y, z])| (sided(name), sided(up), [x * sign, y, z])));
    }
    let find = |name: &str| joints.iter().position(|joint| joint.0 == name);
    let axes = dice.list(joints.len(), |dice| dice.turn(3.1));
    let unit = if top == Top::Centimetres { 0.01 } else { 1.0 };
    let bone = |(index, (name, up, at)): (usize, &(String, String, [f64; 3]))| {
        let at = Vec3::from(*at) * size;
        let rest = match find(up) {
            None => {
                Transform { translation: at, rotation: axes[index], scale: Vec3::broadcast(unit) }
            }
            Some(up) => Transform {
                translation: axes[up].inverse() * (at - Vec3::from(joints[up].2) * size) / unit,
                rotation: axes[up].inverse() * axes[index],
                scale: Vec3::one(),
            },
        };
        let flips = match name.as_str() {
            "rightUpperArm" => [true; 3],
            "rightUpperLeg" => [true, false, false],
            _ => [false; 3],
        };
        Bone { name: name.clone(), parent: find(up).map(|up| up as u32), rest: rest.into(), flips }
    };
    let bones = Vec::from_iter(joints.iter().enumerate().map(bone));
    let rest = Vec::from_iter(bones.iter().map(|bone| bone.rest));
    let hinges = [
        ("leftLowerArm", -Vec3::unit_y()),
        ("rightLowerArm", Vec3::unit_y()),
        ("leftLowerLeg", Vec3::unit_x()),
        ("rightLowerLeg", Vec3::unit_x()),
    ];
    let standing = Standing {
        pose: rest.clone(),
        facing: 0.0,
        hips: size as f32,
        ankles: [0.08 * size as f32; 2],
        toes: Some([0.02 * size as f32; 2]),
        hinges: hinges.map(|(bone, axis)| narrow(axes[find(bone).unwrap()].inverse() * axis)),
    };
    let names = || joints.iter().map(|joint| joint.0.clone());
    let roles = names().zip(0..).filter(|(name, _)| name != "root" && !name.ends_with("Twist"));
    let other = |name: String| match name.strip_prefix("left") {
        Some(part) => format!("right{part}"),
        None => name.replace("right", "left"),
    };
    let skeleton = records::Skeleton { bones };
    let sides = MirrorMap {
        name: "sides".to_owned(),
        skeleton: skeleton.fingerprint(),
        axis: 0,
        reference: rest,
        partners: names().map(|name| find(&other(name)).unwrap() as u32).collect(),
        renames: vec![("wink_l".into(), "wink_r".into()), ("wink_r".into(), "wink_l".into())],
    };
    let humanoid = Humanoid { roles: roles.collect(), standing: Some(standing) };
    Rig { skeleton, humanoid, mirrors: vec![sides], ..Rig::default() }
}

/// Which scales a random clip animates.
#[derive(Clone, Copy, PartialEq)]
pub enum Scales {
    Fixed,
    NonUniform,
}

/// A clip in which some tracks are absent, some held and most move, with a float track.
pub fn random_clip(dice: &mut Dice, rig: &Rig, name: &str, scales: Scales) -> Clip {
    let (frames, rest) = (3 + dice.below(4), rest_pose(&rig.skeleton));
    let mut poses = vec![rest.clone(); frames];
    for (bone, rest) in rest.iter().enumerate() {
        let (kind, held, extra) = (dice.below(6), dice.turn(0.7), dice.below(5));
        let shifts = extra == 0 || rig.skeleton.bones[bone].name == "hips";
        for pose in &mut poses {
            let local = &mut pose[bone];
            match kind {
                0 => {}
                1 => local.rotation = rest.rotation * held,
                _ => local.rotation = rest.rotation * dice.turn(0.7),
            }
            if shifts {
                local.translation += dice.vector(0.1) * rest.translation.mag();
            }
            if extra == 1 && scales == Scales::NonUniform {
                local.scale *= Vec3::one() + dice.vector(0.3);
            }
        }
    }
    let mut clip = Clip::new(name, dice.between(0.5, 2.0), poses);
    let track = ["wink_l", "wink_r", "smile"][dice.below(3)].to_owned();
    let values = dice.list(frames, |dice| dice.between(0.0, 1.0));
    clip.floats.push(FloatTrack { name: track, values, stepped: false });
    clip
}

/// A rig of bones in a row, each a metre along +X from the last, at rest with the model's axes.
pub fn rod(bones: usize) -> Rig {
    let bone = |index: usize| Bone {
        name: format!("bone{index}"),
        parent: (index as u32).checked_sub(1),
        rest: Local { translation: [f32::from(index > 0), 0.0, 0.0], ..Local::IDENTITY },
        flips: [false; 3],
    };
    let skeleton = records::Skeleton { bones: (0..bones).map(bone).collect() };
    Rig { skeleton, ..Rig::default() }
}

/// A clip of one second that gives one bone these rotations and leaves the others at rest.
pub fn turning(rig: &Rig, name: &str, bone: usize, rotations: &[Quat]) -> Clip {
    let pose = |&rotation: &Quat| {
        let mut pose = rest_pose(&rig.skeleton);
        pose[bone].rotation = rotation;
        pose
    };
    Clip::new(name, 1.0, rotations.iter().map(pose).collect())
}

/// An asset beside the archive that holds it.
pub struct Cast {
    pub rig: Rig,
    pub clips: Vec<Clip>,
    pub archive: Archive,
    pub skeleton: Skeleton,
}

impl Cast {
    /// Stores every key as `f32`, so that the clips are the reference for the archive.
    pub fn new(rig: Rig, clips: Vec<Clip>) -> Self {
        let encoded = Vec::from_iter(clips.iter().map(|clip| encode(&rig.skeleton, clip, 0.0)));
        let mut bytes = Vec::new();
        records::write(&mut bytes, &rig, &encoded).unwrap();
        Self::opened(rig, clips, &bytes)
    }

    /// Stores the clips within the default tolerance, as the program does.
    pub fn quantised(asset: Asset) -> Self {
        let bytes = asset.to_bytes().unwrap();
        Self::opened(asset.rig, asset.clips, &bytes)
    }

    pub fn opened(rig: Rig, clips: Vec<Clip>, bytes: &[u8]) -> Self {
        let archive = Archive::from_bytes(bytes).unwrap();
        Self { rig, clips, skeleton: archive.skeleton(), archive }
    }

    /// A person with four random clips.
    pub fn random(dice: &mut Dice, top: Top, scales: Scales) -> Self {
        let rig = person(dice, top, 1.0);
        let clips = ["a", "b", "c", "d"].map(|name| random_clip(dice, &rig, name, scales));
        Self::new(rig, clips.into())
    }

    pub fn clip(&self, index: usize) -> throng::Clip {
        self.archive.clips().nth(index).unwrap()
    }

    /// The clips that are not additive.
    pub fn set(&self) -> ClipSet {
        ClipSet::new(self.archive.clips().filter(|clip| clip.additive().is_none())).unwrap()
    }

    pub fn bone(&self, name: &str) -> usize {
        self.skeleton.bone(name).unwrap()
    }

    pub fn bones(&self) -> usize {
        self.rig.skeleton.bones.len()
    }

    pub fn rest(&self) -> Pose {
        rest_pose(&self.rig.skeleton)
    }

    pub fn matrices(&self, pose: &[Transform]) -> Vec<Mat4> {
        model_pose(&self.rig.skeleton, pose).iter().map(|placed| placed.matrix).collect()
    }

    pub fn position(&self, pose: &[Transform], bone: &str) -> Vec3 {
        origin(self.matrices(pose)[self.bone(bone)])
    }

    pub fn random_mask(&self, dice: &mut Dice) -> Mask {
        Mask::from_weights(&self.skeleton, &dice.list(self.bones(), Dice::share)).unwrap()
    }

    /// For each of `count` characters, one of the first four clips and a time inside it.
    pub fn moments(&self, dice: &mut Dice, count: usize) -> Vec<(usize, f32)> {
        dice.list(count, |dice| {
            let clip = dice.below(self.clips.len().min(4));
            (clip, dice.between(0.0, 1.0) * self.clips[clip].info.duration)
        })
    }

    pub fn pose_at(&self, (clip, time): (usize, f32)) -> Pose {
        crate::reference::sample(&self.clips[clip], time.into())
    }
}

/// A map named `whole` on which every bone follows its namesake, with the pelvis scaled by a ratio.
pub fn map_by_name(source: &Rig, target: &Rig, height_ratio: f32) -> records::RetargetMap {
    let rest = |rig: &Rig| rig.skeleton.bones.iter().map(|bone| bone.rest).collect();
    let find = |rig: &Rig, name: &str| {
        rig.skeleton.bones.iter().position(|bone| bone.name == name).map(|bone| bone as u32)
    };
    let follow = |(bone, index): (&Bone, u32)| {
        Some(records::Follow {
            target: index,
            source: find(source, &bone.name)?,
            towards: None,
            rotation_weight: 1.0,
            translation: records::TranslationMode::Own,
            scale: false,
        })
    };
    records::RetargetMap {
        helpers: Default::default(),
        name: "whole".to_owned(),
        source: source.skeleton.fingerprint(),
        target: target.skeleton.fingerprint(),
        source_reference: rest(source),
        target_reference: rest(target),
        source_yaw: 0.0,
        follows: target.skeleton.bones.iter().zip(0..).filter_map(follow).collect(),
        pelvis: Some(records::Pelvis {
            source: find(source, "hips").unwrap(),
            target: find(target, "hips").unwrap(),
            up: [0.0, 1.0, 0.0],
            height_ratio,
            horizontal: 1.0,
            vertical: 1.0,
            absolute: [0.0; 3],
            to_source: [0.0; 3],
            translation_weight: 1.0,
        }),
    }
}

/// Takes the animated translation out of every bone but the hips.
pub fn with_fixed_lengths(rig: &Rig, mut clip: Clip) -> Clip {
    for pose in &mut clip.poses {
        for (local, bone) in pose.iter_mut().zip(&rig.skeleton.bones) {
            if bone.name != "hips" {
                local.translation = super::widen(bone.rest.translation);
            }
        }
    }
    clip
}
