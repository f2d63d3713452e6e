//! The person's bones and bodies. Every bone rests with the model's axes, in a T-pose.

use throng_asset::math::skin_of_all_bones;
use throng_asset::math::{Vec3, narrow};
use throng_formats::{Body, Bone, Humanoid, Local, Rig, Skeleton, Skin, Standing};

/// The length of the thigh, and of the shin.
pub(super) const LEG_BONE: f64 = 0.43;
pub(super) const ANKLE_HEIGHT: f64 = 0.08;
/// From the hips to the left hip joint.
pub(super) const HIP_JOINT: Vec3 = Vec3::new(0.09, -0.04, 0.0);
/// From the ankle to the joint of the toes.
pub(super) const BALL: Vec3 = Vec3::new(0.0, -0.055, 0.14);
pub(super) const HIPS_HEIGHT: f64 = ANKLE_HEIGHT + 2.0 * LEG_BONE - HIP_JOINT.y;

pub(super) const HIPS: usize = 1;
/// The spine, chest and upper chest.
pub(super) const BACK: [usize; 3] = [2, 3, 4];
pub(super) const NECK: usize = 5;
pub(super) const HEAD: usize = 6;
/// The left and right shoulder, each followed by its upper arm, lower arm and hand.
pub(super) const ARMS: [usize; 2] = [7, 11];
/// The left and right upper leg, each followed by its lower leg, foot and toes.
pub(super) const LEGS: [usize; 2] = [15, 19];
/// The sign of x on the left and on the right.
pub(super) const SIDES: [f64; 2] = [1.0, -1.0];

const TRUNK: [(&str, Vec3); 7] = [
    ("root", Vec3::new(0.0, 0.0, 0.0)),
    ("hips", Vec3::new(0.0, HIPS_HEIGHT, 0.0)),
    ("spine", Vec3::new(0.0, 0.09, 0.0)),
    ("chest", Vec3::new(0.0, 0.12, 0.0)),
    ("upperChest", Vec3::new(0.0, 0.12, 0.0)),
    ("neck", Vec3::new(0.0, 0.17, 0.0)),
    ("head", Vec3::new(0.0, 0.09, 0.01)),
];
const LEFT_ARM: [(&str, Vec3); 4] = [
    ("Shoulder", Vec3::new(0.04, 0.13, 0.0)),
    ("UpperArm", Vec3::new(0.14, -0.02, 0.0)),
    ("LowerArm", Vec3::new(0.29, 0.0, 0.0)),
    ("Hand", Vec3::new(0.25, 0.0, 0.0)),
];
const LEFT_LEG: [(&str, Vec3); 4] = [
    ("UpperLeg", HIP_JOINT),
    ("LowerLeg", Vec3::new(0.0, -LEG_BONE, 0.0)),
    ("Foot", Vec3::new(0.0, -LEG_BONE, 0.0)),
    ("Toes", BALL),
];

/// A body's name, and its legs, trunk, arms, shoulder width and hip width against the skeleton's.
/// A whole leg has one factor, so that its stance foot stays still at that factor of the speed.
const BUILDS: [(&str, [f64; 5]); 8] = [
    ("petite", [0.88, 0.91, 0.88, 0.87, 0.95]),
    ("short", [0.92, 0.95, 0.93, 0.95, 0.98]),
    ("stocky", [0.93, 1.0, 0.96, 1.12, 1.14]),
    ("slight", [0.98, 0.95, 0.96, 0.88, 0.94]),
    ("broad", [1.0, 1.03, 1.02, 1.15, 1.08]),
    ("long_legged", [1.05, 0.96, 1.02, 0.94, 1.0]),
    ("tall", [1.06, 1.05, 1.06, 1.06, 1.03]),
    ("lanky", [1.11, 1.06, 1.12, 0.98, 0.96]),
];

pub(super) fn skeleton() -> Skeleton {
    let bone = |name: String, parent: Option<usize>, offset: Vec3| Bone {
        name,
        parent: parent.map(|parent| parent as u32),
        rest: Local { translation: narrow(offset), ..Local::IDENTITY },
        flips: [false; 3],
    };
    let mut bones = Vec::new();
    for (name, offset) in TRUNK {
        bones.push(bone(name.to_owned(), bones.len().checked_sub(1), offset));
    }
    for (limb, base) in [(LEFT_ARM, BACK[2]), (LEFT_LEG, HIPS)] {
        for (side, sign) in ["left", "right"].into_iter().zip(SIDES) {
            for (link, (part, offset)) in limb.into_iter().enumerate() {
                let parent = if link == 0 { base } else { bones.len() - 1 };
                bones.push(bone(format!("{side}{part}"), Some(parent), on_side(offset, sign)));
            }
        }
    }
    Skeleton { bones }
}

/// A vector of the left side, on the side of a sign.
pub(super) fn on_side(vector: Vec3, sign: f64) -> Vec3 {
    Vec3::new(vector.x * sign, vector.y, vector.z)
}

pub(super) fn rig() -> Rig {
    let skeleton = skeleton();
    let rest: Vec<Local> = skeleton.bones.iter().map(|bone| bone.rest).collect();
    let roles = skeleton.bones.iter().zip(0..).skip(HIPS);
    let roles = roles.map(|(bone, index)| (bone.name.clone(), index)).collect();
    let standing = Standing {
        pose: rest.clone(),
        facing: 0.0,
        hips: HIPS_HEIGHT as f32,
        ankles: [ANKLE_HEIGHT as f32; 2],
        toes: Some([(ANKLE_HEIGHT + BALL.y) as f32; 2]),
        hinges: [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]],
    };
    let body = |&(name, build): &(&str, [f64; 5])| {
        let rest: Vec<Local> =
            rest.iter().enumerate().map(|(bone, &local)| built(bone, local, build)).collect();
        Body { name: name.to_owned(), skins: vec![skin(&skeleton, &rest)], rest }
    };
    Rig {
        skins: vec![skin(&skeleton, &rest)],
        humanoid: Humanoid { roles, standing: Some(standing) },
        bodies: BUILDS.iter().map(body).collect(),
        skeleton,
        ..Rig::default()
    }
}

fn built(bone: usize, rest: Local, [legs, trunk, arms, shoulders, hips]: [f64; 5]) -> Local {
    let factors = match bone {
        _ if LEGS.contains(&bone) => [hips, legs, legs],
        _ if bone == HIPS || bone > LEGS[0] => [legs; 3],
        _ if ARMS.iter().any(|&shoulder| (shoulder + 2..shoulder + 4).contains(&bone)) => [arms; 3],
        _ => [shoulders, trunk, trunk],
    };
    let translation = std::array::from_fn(|axis| rest.translation[axis] * factors[axis] as f32);
    Local { translation, ..rest }
}

/// A skin of all bones, in order, bound in a pose.
fn skin(skeleton: &Skeleton, pose: &[Local]) -> Skin {
    let bones = skeleton.bones.iter().zip(pose).map(|(bone, &rest)| Bone { rest, ..bone.clone() });
    Skin { name: "mannequin".to_owned(), ..skin_of_all_bones(&Skeleton { bones: bones.collect() }) }
}
