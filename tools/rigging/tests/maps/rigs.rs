//! Rigs made for the tests, and ways to disguise a rig without changing its motion.

use throng_asset::json::Document;
use throng_asset::math::{Placed, Quat, Transform, Vec3, model_pose, rest_pose};
use throng_asset::{Asset, Clip, Quiet, Result};
use throng_formats::{Bone, MirrorMap, RetargetMap, Rig, Skeleton};
use throng_rigging::maps::{MirrorForm, RetargetForm};
use throng_rigging::roles;

/// Seeded numbers from −1 to 1.
pub struct Random(pub u64);

impl Random {
    pub fn number(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    pub fn turn(&mut self, most_degrees: f64) -> Quat {
        Quat::about(self.vector().normalized(), most_degrees.to_radians() * self.number())
    }
}

/// A rig from each bone's name, parent's name and model position. A `*` in a name makes a bone for
/// each of `sides`, the second at −x.
pub fn rig(sides: [&str; 2], bones: &[(&str, &str, [f64; 3])]) -> Asset {
    let (mut skeleton, mut positions) = (Skeleton::default(), Vec::<Vec3>::new());
    for &(name, parent, [x, y, z]) in bones {
        for (side, x) in sides.into_iter().zip([x, -x]).take(1 + usize::from(name.contains('*'))) {
            let parent = (!parent.is_empty()).then(|| bone(&skeleton, &parent.replace('*', side)));
            let translation = Vec3::new(x, y, z) - parent.map_or(Vec3::zero(), |up| positions[up]);
            positions.push(Vec3::new(x, y, z));
            skeleton.bones.push(Bone {
                name: name.replace('*', side),
                parent: parent.map(|parent| parent as u32),
                rest: Transform { translation, ..Transform::IDENTITY }.into(),
                flips: [false; 3],
            });
        }
    }
    Asset { rig: Rig { skeleton, ..Rig::default() }, clips: Vec::new() }
}

/// A small symmetric figure in a T-pose, with random bone axes.
pub fn person(seed: u64) -> Asset {
    let bones = [
        ("root", "", [0.0, 0.0, 0.0]),
        ("hips", "root", [0.0, 1.0, 0.0]),
        ("spine", "hips", [0.0, 1.15, 0.0]),
        ("chest", "spine", [0.0, 1.35, 0.0]),
        ("head", "chest", [0.0, 1.6, 0.0]),
        ("arm.*", "chest", [0.2, 1.45, 0.0]),
        ("forearm.*", "arm.*", [0.48, 1.45, 0.0]),
        ("hand.*", "forearm.*", [0.74, 1.45, 0.0]),
        ("thigh.*", "hips", [0.1, 0.95, 0.0]),
        ("shin.*", "thigh.*", [0.1, 0.5, 0.0]),
        ("foot.*", "shin.*", [0.1, 0.08, 0.0]),
        ("toe.*", "foot.*", [0.1, 0.02, 0.13]),
    ];
    identified(with_other_axes(rig(["L", "R"], &bones), seed))
}

pub fn bone(skeleton: &Skeleton, name: &str) -> usize {
    skeleton.bones.iter().position(|bone| bone.name == name).unwrap_or_else(|| panic!("no {name}"))
}

pub fn identified(mut asset: Asset) -> Asset {
    asset.rig.humanoid = Default::default();
    roles::identify(&mut asset, &Quiet);
    asset
}

/// The rest pose with every bone turned and the hips moved.
pub fn random_pose(skeleton: &Skeleton, seed: u64) -> Vec<Transform> {
    let (mut random, mut pose) = (Random(seed), rest_pose(skeleton));
    pose.iter_mut().for_each(|local| local.rotation = local.rotation * random.turn(70.0));
    pose[1].translation += random.vector() * 0.3;
    pose
}

/// Changes the rest pose and every frame alike.
pub fn edited(mut asset: Asset, edit: impl Fn(&mut Vec<Transform>)) -> Asset {
    let mut rest = rest_pose(&asset.rig.skeleton);
    edit(&mut rest);
    asset.rig.skeleton.bones.iter_mut().zip(rest).for_each(|(bone, rest)| bone.rest = rest.into());
    asset.clips.iter_mut().flat_map(|clip| &mut clip.poses).for_each(edit);
    asset.rig.skins.clear();
    asset
}

pub fn with_other_axes(asset: Asset, seed: u64) -> Asset {
    let mut random = Random(seed);
    let axes: Vec<Quat> = asset.rig.skeleton.bones.iter().map(|_| random.turn(180.0)).collect();
    with_axes(asset, &axes)
}

/// Turns each bone's own axes, which moves nothing.
pub fn with_axes(asset: Asset, axes: &[Quat]) -> Asset {
    let skeleton = asset.rig.skeleton.clone();
    edited(asset, |pose| {
        for (bone, local) in pose.iter_mut().enumerate() {
            let back =
                skeleton.parent(bone).map_or(Quat::IDENTITY, |parent| axes[parent].inverse());
            (local.translation, local.rotation) =
                (back * local.translation, back * local.rotation * axes[bone]);
        }
    })
}

pub fn scaled(asset: Asset, factor: f64) -> Asset {
    edited(asset, |pose| pose.iter_mut().for_each(|local| local.translation *= factor))
}

pub fn yawed(asset: Asset, degrees: f64) -> Asset {
    let (skeleton, yaw) = (asset.rig.skeleton.clone(), Quat::yaw(degrees.to_radians()));
    edited(asset, |pose| {
        for (_, local) in
            pose.iter_mut().enumerate().filter(|(bone, _)| skeleton.parent(*bone).is_none())
        {
            (local.translation, local.rotation) = (yaw * local.translation, yaw * local.rotation);
        }
    })
}

pub fn renamed(mut asset: Asset, rename: impl Fn(usize, &str) -> String) -> Asset {
    for (index, bone) in asset.rig.skeleton.bones.iter_mut().enumerate() {
        bone.name = rename(index, &bone.name);
    }
    asset
}

/// Puts a bone halfway along each upper and lower limb bone: in the chain, or hanging beside it.
pub fn with_twist_bones(mut asset: Asset, in_chain: bool) -> Asset {
    let joints = asset.rig.humanoid.roles.iter().filter(|(role, _)| {
        ["LowerArm", "Hand", "LowerLeg", "Foot"].iter().any(|end| role.ends_with(end))
    });
    let mut joints: Vec<usize> = joints.map(|&(_, bone)| bone as usize).collect();
    joints.sort();
    for &joint in joints.iter().rev() {
        let bones = &mut asset.rig.skeleton.bones;
        let half = Transform::from(bones[joint].rest).translation / 2.0;
        let twist = Transform { translation: half, ..Transform::IDENTITY };
        let name = format!("{}_twist", bones[bones[joint].parent.unwrap() as usize].name);
        bones.insert(joint, Bone { name, rest: twist.into(), ..bones[joint].clone() });
        let moved = bones
            .iter_mut()
            .filter_map(|bone| bone.parent.as_mut())
            .chain(asset.rig.humanoid.roles.iter_mut().map(|role| &mut role.1));
        moved.filter(|bone| **bone as usize >= joint).for_each(|bone| *bone += 1);
        for clip in &mut asset.clips {
            clip.poses.iter_mut().for_each(|pose| pose.insert(joint, twist));
            clip.stepped.insert(joint, [false; 3]);
        }
        if in_chain {
            asset.rig.skeleton.bones[joint + 1].parent = Some(joint as u32);
            asset = edited(asset, |pose| pose[joint + 1].translation -= half);
        }
    }
    asset.rig.skins.clear();
    asset
}

pub fn document(text: &str) -> Document {
    Document::parse(text, "map.json".as_ref()).unwrap()
}

/// The form whose file has these members after its heading.
pub fn retarget_form(source: &Asset, target: &Asset, members: &str) -> Result<RetargetForm> {
    let text = format!("{{\"format\": \"maul-anim retarget map\", \"version\": 1,\n{members}}}");
    RetargetForm::from_document(
        &document(&text),
        &source.rig.skeleton,
        &target.rig.skeleton,
        &Quiet,
    )
}

pub fn retarget_map(source: &Asset, target: &Asset, members: &str) -> RetargetMap {
    retarget_form(source, target, members)
        .unwrap()
        .build(&source.rig.skeleton, &target.rig.skeleton)
        .unwrap()
}

pub fn mirror_form(asset: &Asset, members: &str) -> Result<MirrorForm> {
    let text = format!("{{\"format\": \"maul-anim mirror map\", \"version\": 1,\n{members}}}");
    MirrorForm::from_document(&document(&text), &asset.rig.skeleton, &Quiet)
}

pub fn mirror_map(asset: &Asset, members: &str) -> MirrorMap {
    mirror_form(asset, members).unwrap().build(&asset.rig.skeleton)
}

pub const SIDE_RULES: &str = r#""rules": [{"find": ".L", "place": "suffix", "replace": ".R"}, {"find": ".R", "place": "suffix", "replace": ".L"}]"#;
pub const PELVIS: &str = r#""pelvis": {"source": "hips", "target": "hips", "up": [0, 1, 0], "horizontal": 1, "vertical": 1, "translationWeight": 1, "rotationWeight": 1}"#;

pub fn degrees(a: Vec3, b: Vec3) -> f64 {
    a.cross(b).mag().atan2(a.dot(b)).to_degrees()
}

/// The upper and lower bones of the left arm, right arm, left leg and right leg, as vectors.
pub fn limb_vectors(rig: &Rig, pose: &[Transform]) -> Vec<Vec3> {
    let placed: Vec<Placed> = model_pose(&rig.skeleton, pose);
    let at = |side: &str, part: &str| {
        placed[rig.humanoid.bone(&format!("{side}{part}")).unwrap()].position()
    };
    let limbs = [["UpperArm", "LowerArm", "Hand"], ["UpperLeg", "LowerLeg", "Foot"]].into_iter();
    let sided =
        limbs.flat_map(|parts| ["left", "right"].map(|side| parts.map(|part| at(side, part))));
    sided.flat_map(|[upper, lower, end]| [lower - upper, end - lower]).collect()
}

/// The largest angle between the two rigs' limb bones, each in its own facing, and the largest
/// change in length of the target's, as a share. Times fall between frames too.
pub fn limb_errors(source: &Rig, clip: &Clip, target: &Rig, baked: &Clip) -> (f64, f64) {
    let facing = |rig: &Rig| f64::from(rig.humanoid.standing.as_ref().unwrap().facing);
    let (yaw, rest) = (
        Quat::yaw(facing(target) - facing(source)),
        limb_vectors(target, &rest_pose(&target.skeleton)),
    );
    let (mut angle, mut stretch) = (0.0f64, 0.0f64);
    for time in (0..=37).map(|step| f64::from(clip.info.duration) * f64::from(step) / 37.0) {
        let (theirs, ours) =
            (limb_vectors(source, &clip.sample(time)), limb_vectors(target, &baked.sample(time)));
        for bone in 0..8 {
            angle = angle.max(degrees(yaw * theirs[bone], ours[bone]));
            stretch = stretch.max((ours[bone].mag() / rest[bone].mag() - 1.0).abs());
        }
    }
    (angle, stretch)
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3) {
    assert!((found - expected).mag() < 1e-4, "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_same_turn(found: Quat, expected: Quat) {
    let off = found.angle_to(expected).to_degrees();
    assert!(off < 0.01, "{found:?} is {off}° from {expected:?}");
}

#[track_caller]
pub fn assert_says<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("it was accepted").to_string();
    words.iter().for_each(|word| assert!(message.contains(word), "{word:?} is not in: {message}"));
}

/// Hangs bones from the top bone, where they were, as an IK rig does with hands and feet.
pub fn detached(mut asset: Asset, names: &[&str]) -> Asset {
    let skeleton = &mut asset.rig.skeleton;
    let placed = model_pose(skeleton, &rest_pose(skeleton));
    let back = placed[0].rotation.inverse();
    for name in names {
        let bone = bone(skeleton, name);
        let (translation, rotation) =
            (back * placed[bone].position(), back * placed[bone].rotation);
        skeleton.bones[bone].rest =
            Transform { translation, rotation, ..Transform::IDENTITY }.into();
        skeleton.bones[bone].parent = Some(0);
    }
    asset
}
