//! Finds the toes, fingers, eyes and jaw.

use super::evidence::Evidence;
use super::label::{BodyPart, Side};
use super::limbs::{LimbJoints, Limbs};
use super::vrm::{FINGERS, finger_roles, give};
use crate::math::{Vec3, across, best, direction};
use std::ops::RangeInclusive;
use throng_formats::Humanoid;

/// How far unnamed toes must be from the ankle, in shin lengths. In the corpus they are a quarter
/// of a shin away or more, and a bone much nearer than that is only a second ankle.
const LEAST_FOOT_LENGTH: f64 = 0.1;
/// How many bones at the start of a branch may be a palm that fingers share. A palm may hang from
/// a connector, but a fork further out is within one finger.
const PALM_DEPTH: usize = 2;
/// How many branches of a hand can be told apart by shape. With fewer, a thumb and a mitten look
/// like any two props; with more, some are not fingers.
const SHAPED_FINGER_COUNT: RangeInclusive<usize> = 3..=5;
/// The joints that VRM gives a finger. A further bone is a metacarpal or marks the tip.
const FINGER_JOINTS: usize = 3;

pub(super) fn add_roles(evidence: &Evidence, limbs: &Limbs, found: &mut Humanoid) {
    for side in Side::BOTH {
        give(found, &side.role("Toes"), toes(evidence, limbs.legs[side as usize]));
        for (finger, joints) in fingers(evidence, limbs.arms[side as usize][2]) {
            for (role, bone) in finger_roles(side, FINGERS[finger]).iter().zip(joints) {
                if found.bone(role).is_none() {
                    give(found, role, Some(bone));
                }
            }
        }
    }
    let face = found.bone("head").map_or(Vec::new(), |head| evidence.under(head));
    // The name must end with the part, since `EyeBlink` and `JawCorner` are other things.
    let feature = |part: BodyPart, side: Option<Side>| {
        face.iter().copied().find(|&bone| {
            let label = &evidence.labels[bone];
            let last = ["eye", "eyeball", "目", "jaw", "jawroot"]
                .iter()
                .any(|end| label.letters().ends_with(end));
            label.is(part) && label.side == side && last
        })
    };
    give(found, "jaw", feature(BodyPart::Jaw, None));
    for side in Side::BOTH {
        give(found, &side.role("Eye"), feature(BodyPart::Eye, Some(side)));
    }
}

fn toes(evidence: &Evidence, [_, knee, ankle]: LimbJoints) -> Option<usize> {
    let named =
        evidence.under(ankle).into_iter().find(|&bone| evidence.labels[bone].is(BodyPart::Toe));
    named.or_else(|| {
        evidence.main_path(ankle).find(|&bone| {
            let label = &evidence.labels[bone];
            let apart =
                evidence.distance(ankle, bone) > LEAST_FOOT_LENGTH * evidence.distance(knee, ankle);
            apart && !label.is_helper && !label.is(BodyPart::Heel)
        })
    })
}

/// Each finger that can be told, as an index into [`FINGERS`], with its joints.
fn fingers(evidence: &Evidence, hand: usize) -> Vec<(usize, Vec<usize>)> {
    let mut branches = Vec::new();
    let mut open = evidence.children[hand].clone();
    while let Some(first) = open.pop() {
        // A palm bone that several fingers share belongs to none of them.
        match evidence
            .main_path(first)
            .take(PALM_DEPTH)
            .find(|&bone| evidence.long_branches(bone) > 1)
        {
            Some(palm) => open.extend(&evidence.children[palm]),
            None => branches.push(evidence.main_path(first).collect::<Vec<_>>()),
        }
    }
    branches.sort();
    let named: Vec<_> =
        branches.iter().filter_map(|branch| named_finger(evidence, branch)).collect();
    branches.retain(|branch| branch.len() > 1);
    // A name for the thumb alone does not tell the other fingers apart.
    if named.iter().any(|finger| finger.0 > 0) {
        named
    } else {
        shaped_fingers(evidence, hand, branches).unwrap_or(named)
    }
}

fn named_finger(evidence: &Evidence, branch: &[usize]) -> Option<(usize, Vec<usize>)> {
    let which = |bone: usize| match evidence.labels[bone].part {
        Some(BodyPart::Finger(finger)) if !evidence.labels[bone].is_helper => finger,
        _ => None,
    };
    let finger = branch.iter().find_map(|&bone| which(bone))?;
    let in_palm = |bone: usize| {
        ["palm", "carpal", "metacarpal", "in"]
            .iter()
            .any(|word| evidence.labels[bone].has_word(word))
    };
    let joint = |&bone: &usize| match finger {
        0 => {
            which(bone).is_some()
                || evidence.labels[bone].has_word("thumb") && !evidence.labels[bone].is_helper
        }
        _ => which(bone).is_some() && !in_palm(bone),
    };
    let joints: Vec<usize> = branch.iter().copied().filter(joint).collect();
    let hand = evidence.skeleton.parent(branch[0])?;
    Some((finger, if finger == 0 { joints } else { without_palm_bone(evidence, hand, joints) }))
}

/// The thumb reaches least far along the hand; the others follow in their order across it.
fn shaped_fingers(
    evidence: &Evidence,
    hand: usize,
    mut branches: Vec<Vec<usize>>,
) -> Option<Vec<(usize, Vec<usize>)>> {
    if !SHAPED_FINGER_COUNT.contains(&branches.len()) {
        return None;
    }
    let offset = |bone: usize| evidence.posture.span(hand, bone);
    let along =
        direction(branches.iter().fold(Vec3::zero(), |sum, branch| sum + offset(branch[1])));
    let thumb = best(0..branches.len(), |&at| {
        -offset(branches[at][branches[at].len().min(FINGER_JOINTS) - 1]).dot(along)
    })?;
    let thumb = branches.remove(thumb);
    let mut others: Vec<_> =
        branches.into_iter().map(|branch| without_palm_bone(evidence, hand, branch)).collect();
    let from_thumb =
        |branch: &Vec<usize>| across(offset(branch[0]) - offset(thumb[1]), along).mag();
    others.sort_by(|a, b| from_thumb(a).total_cmp(&from_thumb(b)));
    let joints = |branch: Vec<usize>| {
        branch.into_iter().filter(|&bone| !evidence.labels[bone].is_helper).collect()
    };
    Some(std::iter::once(thumb).chain(others).map(joints).enumerate().collect())
}

/// A metacarpal starts nearer to the wrist than to the knuckle.
fn without_palm_bone(evidence: &Evidence, hand: usize, mut joints: Vec<usize>) -> Vec<usize> {
    if joints.len() > FINGER_JOINTS
        && evidence.distance(hand, joints[0]) < evidence.distance(joints[0], joints[1])
    {
        joints.remove(0);
    }
    joints
}
