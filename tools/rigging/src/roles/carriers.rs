//! Finds the part of the body that each bone belongs to, where it does not hang from that part.
//!
//! Such bones were driven by constraints that the file has lost: IK targets, a second set of leg
//! bones for the mesh, or a face that an exporter left outside the tree. Lengths are in leg lengths.

use super::label::Side;
use super::limbs::Limbs;
use throng_asset::math::{Posture, UP, Vec3, best, direction, flat};
use throng_formats::{Carried, Rig, Skeleton};

/// A bone this near to a joint is a copy of it. A constraint holds it there but for rounding.
const SAME_JOINT: f64 = 0.005;
/// A bone this far outside the flesh still sits on it, as a nose or a hat does. Pole targets and
/// cameras are further away.
const ON_THE_SKIN: f64 = 0.15;
/// A bone this near to the floor, and nearer to the middle than to a foot, stands for the ground.
const ON_THE_FLOOR: f64 = 0.04;
/// The trunk from the hips up, with about how thick the flesh is around each of its bones.
const TRUNK: [(&str, f64); 6] = [
    ("hips", 0.14),
    ("spine", 0.14),
    ("chest", 0.14),
    ("upperChest", 0.14),
    ("neck", 0.05),
    ("head", 0.12),
];
/// The same for each limb.
const LIMBS: [[(&str, f64); 4]; 2] = [
    [("Shoulder", 0.04), ("UpperArm", 0.05), ("LowerArm", 0.045), ("Hand", 0.04)],
    [("UpperLeg", 0.08), ("LowerLeg", 0.06), ("Foot", 0.05), ("Toes", 0.03)],
];
/// How far a head, a hand or the toes go on from their joint, less their thickness.
const LAST_BONE: f64 = 0.1;

/// The flesh around a bone with a role.
struct Flesh {
    bone: usize,
    line: Vec3,
    thickness: f64,
}

/// The bones to carry along, parents first. `rest` is a pose in which they are in their places. Those
/// that are `claimed`, or have such a bone under them, are left alone.
pub(crate) fn find(rig: &Rig, rest: &Posture, claimed: &[bool]) -> Vec<Carried> {
    let (skeleton, roles) = (&rig.skeleton, &rig.humanoid);
    let Some(limbs) = Limbs::of(roles) else { return Vec::new() };
    let (leg, count) = (limbs.leg_length(rest), skeleton.bones.len());
    let mut is_fixed =
        Vec::from_iter((0..count).map(|bone| claimed[bone] || roles.role(bone).is_some()));
    for bone in (0..count).rev() {
        skeleton.parent(bone).into_iter().for_each(|parent| is_fixed[parent] |= is_fixed[bone]);
    }
    // Of several bones with roles at one joint, the last one moves with them all.
    let joints = Vec::from_iter((0..count).rev().filter(|&bone| roles.role(bone).is_some()));
    let copied = |bone: usize| {
        joints.iter().copied().find(|&joint| rest.span(joint, bone).mag() < SAME_JOINT * leg)
    };
    let copies = Vec::from_iter((0..count).map(copied));
    let body = flesh(rig, rest, &limbs);
    let sits_on = |bone: usize| {
        let outside = |part: &&Flesh| {
            let offset = rest.span(part.bone, bone);
            let along =
                (offset.dot(part.line) / part.line.mag_sq().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            (offset - part.line * along).mag() / leg - part.thickness
        };
        let [left, right] = limbs.legs.map(|[.., ankle]| flat(rest.span(ankle, bone)).mag());
        let is_between = left.max(right) < 2.0 * left.min(right);
        let is_ground = rest.at(bone).y.abs() < ON_THE_FLOOR * leg && is_between;
        let nearest = best(&body, |part| -outside(part));
        nearest.filter(|part| outside(part) < ON_THE_SKIN && !is_ground).map(|part| part.bone)
    };
    let in_chain = second_chains(skeleton, &copies, &is_fixed);
    // For each bone, the one that it moves with, and whether it hangs from a bone of the body.
    let mut hosts: Vec<(Option<usize>, bool)> = Vec::with_capacity(count);
    let mut found = Vec::new();
    for bone in 0..count {
        let (inherited, in_body) = skeleton.parent(bone).map_or((None, false), |up| hosts[up]);
        if is_fixed[bone] {
            let has_role = roles.role(bone).is_some();
            hosts.push(if has_role { (Some(bone), true) } else { (inherited, in_body) });
            continue;
        }
        let copy = copies[bone].filter(|_| !in_body || in_chain[bone]);
        // A parent that is left alone may still be the copy of a joint, and so tell where this belongs.
        let of_parent = skeleton.parent(bone).and_then(|parent| copies[parent]);
        let host = copy.or(inherited).or(of_parent).or_else(|| sits_on(bone));
        let carrier = host.filter(|_| host != inherited);
        found.extend(carrier.map(|carrier| Carried { bone: bone as u32, carrier: carrier as u32 }));
        hosts.push((host, in_body));
    }
    found
}

/// For each bone, whether it is in a chain with copies of two joints of one limb. A single bone at a
/// joint may be a pad that rightly stays with the bone above it.
fn second_chains(skeleton: &Skeleton, copies: &[Option<usize>], is_fixed: &[bool]) -> Vec<bool> {
    let mut in_chain = vec![false; copies.len()];
    // For each bone, the first copy of the last joint that was copied on the way down to it.
    let mut last_copies: Vec<Option<usize>> = Vec::with_capacity(copies.len());
    for (bone, &joint) in copies.iter().enumerate() {
        let last = skeleton.parent(bone).and_then(|parent| last_copies[parent]);
        let earlier = last.and_then(|copy| copies[copy]);
        let is_new = !is_fixed[bone] && joint.is_some() && joint != earlier;
        if let (true, Some(copy), Some((low, high))) = (is_new, last, joint.zip(earlier)) {
            in_chain[bone] = skeleton.is_under(low, high);
            in_chain[copy] |= in_chain[bone];
        }
        last_copies.push(if is_new { Some(bone) } else { last });
    }
    in_chain
}

fn flesh(rig: &Rig, rest: &Posture, limbs: &Limbs) -> Vec<Flesh> {
    let known = |role: &str, thickness: f64| Some((rig.humanoid.bone(role)?, thickness));
    let mut runs =
        vec![Vec::from_iter(TRUNK.iter().filter_map(|&(role, flesh)| known(role, flesh)))];
    for (side, limb) in Side::BOTH.into_iter().flat_map(|side| LIMBS.map(|limb| (side, limb))) {
        runs.push(
            limb.iter().filter_map(|&(part, flesh)| known(&side.role(part), flesh)).collect(),
        );
    }
    let mut body = Vec::new();
    for run in runs {
        let mut line = UP;
        for (at, &(bone, thickness)) in run.iter().enumerate() {
            let last = direction(line) * (LAST_BONE * limbs.leg_length(rest));
            line = run.get(at + 1).map_or(last, |&(next, _)| rest.span(bone, next));
            body.push(Flesh { bone, line, thickness });
        }
    }
    body
}
