//! The operations as plain `f64` formulas on one pose. Nothing here comes from the runtime.

use crate::support::*;
use throng_asset::Clip;
use throng_asset::math::model_pose;
use throng_formats::{Follow, Local, MirrorMap, RetargetMap, Rig, TranslationMode};

/// The frame before a time, how far it is to the next, and the frame that a step shows.
fn locate(clip: &Clip, time: f64) -> (usize, f64, usize) {
    let (last, duration) = (clip.poses.len() - 1, f64::from(clip.info.duration));
    let x = time.clamp(0.0, duration) * last as f64 / duration;
    let frame = (x as usize).min(last - 1);
    (frame, x - frame as f64, ((x + 0.001) as usize).min(last))
}

pub fn lerp(from: Vec3, to: Vec3, share: f64) -> Vec3 {
    from + (to - from) * share
}

pub fn sample(clip: &Clip, time: f64) -> Pose {
    if clip.poses.len() == 1 || clip.info.duration == 0.0 {
        return clip.poses[0].clone();
    }
    let (frame, u, step) = locate(clip, time);
    let local = |(bone, &[t, q, s]): (usize, &[bool; 3])| {
        let [a, b, held] = [frame, frame + 1, step].map(|frame| clip.poses[frame][bone]);
        Transform {
            translation: if t { held.translation } else { lerp(a.translation, b.translation, u) },
            rotation: if q { held.rotation } else { a.rotation.nlerp(b.rotation, u) },
            scale: if s { held.scale } else { lerp(a.scale, b.scale, u) },
        }
    };
    clip.stepped.iter().enumerate().map(local).collect()
}

pub fn float(clip: &Clip, name: &str, time: f64) -> f64 {
    let (frame, u, _) = locate(clip, time);
    clip.floats.iter().find(|track| track.name == name).map_or(0.0, |track| {
        f64::from(track.values[frame]) * (1.0 - u) + f64::from(track.values[frame + 1]) * u
    })
}

/// Overwrites with the first local, adds the others and normalises.
pub fn accumulate(parts: &[(Transform, f64)]) -> Transform {
    let (mut translation, mut scale) = (Vec3::zero(), Vec3::zero());
    let mut sum = Quat::from_array([0.0; 4]);
    for &(local, k) in parts {
        let signed = if sum.dot(local.rotation) < 0.0 { -k } else { k };
        sum = Quat {
            xyz: sum.xyz + local.rotation.xyz * signed,
            w: sum.w + local.rotation.w * signed,
        };
        translation += local.translation * k;
        scale += local.scale * k;
    }
    Transform { translation, rotation: sum.normalized(), scale }
}

/// The N-way blend; `weight` takes an input and a bone.
pub fn blend(rest: &Pose, poses: &[Pose], weight: impl Fn(usize, usize) -> f32) -> Pose {
    let local = |bone: usize| {
        let part = |input: usize| (poses[input][bone], f64::from(weight(input, bone)).max(0.0));
        let mut parts = Vec::from_iter((0..poses.len()).map(part));
        let total: f64 = parts.iter().map(|part| part.1).sum();
        parts.push((rest[bone], (0.1 - total).max(0.0)));
        parts.iter_mut().for_each(|part| part.1 /= total.max(0.1));
        accumulate(&parts)
    };
    (0..rest.len()).map(local).collect()
}

fn part(delta: Quat, weight: f64) -> Quat {
    let turn = Quat::IDENTITY.nlerp(delta, weight.abs());
    if weight < 0.0 { turn.inverse() } else { turn }
}

pub fn model_rotations(rig: &Rig, pose: &[Transform]) -> Vec<Quat> {
    model_pose(&rig.skeleton, pose).iter().map(|placed| placed.rotation).collect()
}

fn is_root(rig: &Rig, bone: usize) -> bool {
    rig.skeleton.bones[bone].name == "root"
}

pub fn root_space(rig: &Rig, pose: &Pose) -> Vec<Quat> {
    let root = if is_root(rig, 0) { pose[0].rotation } else { Quat::IDENTITY };
    model_rotations(rig, pose).into_iter().map(|rotation| root.inverse() * rotation).collect()
}

/// The rotation of a bone's parent.
fn above(rig: &Rig, rotations: &[Quat], bone: usize) -> Quat {
    rig.skeleton.parent(bone).map_or(Quat::IDENTITY, |parent| rotations[parent])
}

pub fn additive(rig: &Rig, base: &Pose, delta: &Pose, in_root: bool, weights: &[f64]) -> Pose {
    let (mut pose, mut turned) = (base.clone(), root_space(rig, base));
    for (bone, (local, &w)) in pose.iter_mut().zip(weights).enumerate() {
        let turn = part(delta[bone].rotation, w);
        local.rotation = if in_root && !is_root(rig, bone) {
            turned[bone] = turn * turned[bone];
            above(rig, &turned, bone).inverse() * turned[bone]
        } else {
            local.rotation * turn
        };
        local.translation += delta[bone].translation * w;
        let factor = lerp(Vec3::one(), delta[bone].scale, w.abs());
        local.scale = if w < 0.0 { local.scale / factor } else { local.scale * factor };
    }
    pose
}

/// `sliders` gives a bone's base, additive, local and global sliders, if it is in a chain.
pub fn layer(
    rig: &Rig,
    [l, b, o]: [&Pose; 3],
    sliders: impl Fn(usize) -> Option<[f32; 4]>,
) -> Pose {
    let [xl, xb, xo] = [l, b, o].map(|pose| root_space(rig, pose));
    let (mut pose, mut x) = (l.clone(), xl.clone());
    for bone in (0..l.len()).filter(|&bone| !is_root(rig, bone)) {
        let parent = above(rig, &x, bone);
        if let Some([beta, a, local, g]) = sliders(bone).map(|sliders| sliders.map(f64::from)) {
            let (l, b, o) = (l[bone], b[bone], o[bone]);
            let y = xl[bone].nlerp(part(xl[bone] * xb[bone].inverse(), a) * xo[bone], beta);
            let own =
                l.rotation.nlerp(o.rotation * part(b.rotation.inverse() * l.rotation, a), beta);
            pose[bone].rotation = l.rotation.nlerp((parent.inverse() * y).nlerp(own, local), g);
            let moved = o.translation + (l.translation - b.translation) * a;
            pose[bone].translation = lerp(l.translation, moved, beta * g);
        }
        x[bone] = parent * pose[bone].rotation;
    }
    pose
}

fn stored(locals: &[Local]) -> Pose {
    locals.iter().map(|&local| local.into()).collect()
}

/// The model-space formula, for every bone.
pub fn retarget(map: &RetargetMap, [source, target]: [&Rig; 2], pose: &Pose) -> Pose {
    let (from, onto) = (stored(&map.source_reference), stored(&map.target_reference));
    let facing = Quat::yaw(map.source_yaw.into());
    let turned =
        |pose: &Pose| Vec::from_iter(model_rotations(source, pose).iter().map(|&q| facing * q));
    let (now, before, reference) = (turned(pose), turned(&from), model_rotations(target, &onto));
    let turn = |bone: u32| now[bone as usize] * before[bone as usize].inverse();
    let ratio = map.pelvis.map_or(1.0, |pelvis| f64::from(pelvis.height_ratio));
    let mut result = onto.clone();
    let mut follows: Vec<Follow> = map.follows.clone();
    follows.sort_by_key(|follow| follow.target);
    for follow in follows {
        let (a, b, own) = (follow.source as usize, follow.target as usize, turn(follow.source));
        let delta = follow.towards.map_or(own, |(next, share)| own.slerp(turn(next), share.into()));
        let model = Quat::IDENTITY.slerp(delta, follow.rotation_weight.into()) * reference[b];
        result[b].rotation = above(target, &model_rotations(target, &result), b).inverse() * model;
        let parent = source.skeleton.parent(a).map_or(facing, |parent| before[parent]);
        let axes = above(target, &reference, b).inverse() * parent;
        result[b].translation = match follow.translation {
            TranslationMode::Own => onto[b].translation,
            TranslationMode::Scaled => {
                onto[b].translation + axes * (pose[a].translation - from[a].translation) * ratio
            }
            TranslationMode::Absolute => axes * pose[a].translation,
        };
        if follow.scale {
            result[b].scale *= pose[a].scale / from[a].scale;
        }
    }
    if let Some(pelvis) = map.pelvis {
        let (a, b, up) = (pelvis.source as usize, pelvis.target as usize, widen(pelvis.up));
        let at = |pose: &Pose| facing * model_pose(&source.skeleton, pose)[a].position();
        let (change, home) =
            (at(pose) - at(&from), model_pose(&target.skeleton, &onto)[b].position());
        let along = up * change.dot(up);
        let scaled =
            along * f64::from(pelvis.vertical) + (change - along) * f64::from(pelvis.horizontal);
        let per_axis = |from: Vec3, to: Vec3, shares| from + (to - from) * widen(shares);
        let moved = home + per_axis(scaled * ratio, change, pelvis.absolute);
        let place = lerp(
            home,
            per_axis(moved, at(pose), pelvis.to_source),
            pelvis.translation_weight.into(),
        );
        let placed = model_pose(&target.skeleton, &result);
        let parent = target.skeleton.parent(b).map_or(Mat4::identity(), |up| placed[up].matrix);
        result[b].translation = parent.inversed().transform_point3(place);
    }
    result
}

pub fn reflect(mut vector: Vec3, axis: u8) -> Vec3 {
    vector[axis.into()] *= -1.0;
    vector
}

pub fn reflect_turn(turn: Quat, axis: u8) -> Quat {
    Quat { xyz: -reflect(turn.xyz, axis), w: turn.w }
}

pub fn mirror(map: &MirrorMap, rig: &Rig, pose: &Pose) -> Pose {
    let (reference, mu) =
        (model_rotations(rig, &stored(&map.reference)), |q| reflect_turn(q, map.axis));
    let local = |(b, &m): (usize, &u32)| {
        let (m, other) = (m as usize, pose[m as usize]);
        let before = above(rig, &reference, b).inverse() * mu(above(rig, &reference, m));
        let after = mu(reference[m]).inverse() * reference[b];
        Transform {
            translation: before * reflect(other.translation, map.axis),
            rotation: before * mu(other.rotation) * after,
            scale: after.to_matrix().cols.map(|column| (column * column).dot(other.scale)).into(),
        }
    };
    map.partners.iter().enumerate().map(local).collect()
}

/// The turn that takes one direction to another exactly, and a second as nearly as possible.
fn align(from: [Vec3; 2], to: [Vec3; 2]) -> Quat {
    let frame = |[direction, side]: [Vec3; 2]| {
        let (x, z) = (direction.normalized(), direction.cross(side).normalized());
        Quat::from_matrix(throng_asset::math::Mat3::new(x, z.cross(x), z))
    };
    frame(to) * frame(from).inverse()
}

/// Two-bone IK at full weight, in which the end keeps its model rotation.
pub fn reach(
    rig: &Rig,
    pose: &Pose,
    (bones, stored_hinge): ([usize; 3], Vec3),
    (target, pole, soften): (Vec3, Option<Vec3>, f64),
) -> Pose {
    let placed = model_pose(&rig.skeleton, pose);
    let [a, b, c] = bones.map(|bone| placed[bone].position());
    let (l1, l2, h0) = ((b - a).mag(), (c - b).mag(), placed[bones[1]].rotation * stored_hinge);
    let k = (b - a).cross(c - b) / (l1 * l2);
    let hinge = (k * k.dot(h0).signum() + h0 * (0.1 - k.mag()).max(0.0)).normalized();
    let (n, length, mut d) = ((target - a).normalized(), l1 + l2, (target - a).mag());
    let e = (1.0 - soften) * length;
    if e > 0.0 && d > soften * length {
        d = length - 81.0 * e / (3.0 + (d - soften * length) / e).powi(4);
    }
    let d = d.clamp((l1 - l2).abs().max(1e-6), length);
    let v = pole.map_or(n.cross(hinge), |pole| pole - n * pole.dot(n)).normalized();
    let x = (l1 * l1 - l2 * l2 + d * d) / (2.0 * d);
    let (middle, end) = (a + n * x + v * (l1 * l1 - x * x).max(0.0).sqrt(), a + n * d);
    let turns = [
        align([b - a, hinge], [middle - a, v.cross(n)]),
        align([c - b, hinge], [end - middle, v.cross(n)]),
        Quat::IDENTITY,
    ];
    let mut pose = pose.clone();
    for (bone, turn) in bones.into_iter().zip(turns) {
        let parent = above(rig, &model_rotations(rig, &pose), bone);
        pose[bone].rotation = parent.inverse() * turn * placed[bone].rotation;
    }
    pose
}
