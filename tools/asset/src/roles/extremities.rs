//! Finds the toes, fingers, eyes and jaw.

use super::evidence::Figure;
use super::label::{Part, Side};
use super::limbs::{Limb, Limbs};
use super::vrm::{FINGERS, finger_roles, give};
use crate::math::{Vec3, across, best, direction};
use throng_formats::Humanoid;

pub(super) fn add_roles(figure: &Figure, limbs: &Limbs, found: &mut Humanoid) {
    for side in Side::BOTH {
        give(found, &side.role("Toes"), toes(figure, limbs.legs[side as usize]));
        for (finger, joints) in fingers(figure, limbs.arms[side as usize][2]) {
            for (role, bone) in finger_roles(side, FINGERS[finger]).iter().zip(joints) {
                if found.bone(role).is_none() {
                    give(found, role, Some(bone));
                }
            }
        }
    }
    let face = found.bone("head").map_or(Vec::new(), |head| figure.under(head));
    // `EyeBlink` and `JawCorner` mention the part but go on to something else.
    let feature = |part: Part, side: Option<Side>| {
        face.iter().copied().find(|&bone| {
            let label = &figure.labels[bone];
            let last = ["eye", "eyeball", "目", "jaw", "jawroot"]
                .iter()
                .any(|end| label.letters().ends_with(end));
            label.is(part) && label.side == side && last
        })
    };
    give(found, "jaw", feature(Part::Jaw, None));
    for side in Side::BOTH {
        give(found, &side.role("Eye"), feature(Part::Eye, Some(side)));
    }
}

fn toes(figure: &Figure, [_, knee, ankle]: Limb) -> Option<usize> {
    let named = figure.under(ankle).into_iter().find(|&bone| figure.labels[bone].is(Part::Toe));
    named.or_else(|| {
        figure.main_path(ankle).find(|&bone| {
            let label = &figure.labels[bone];
            let apart = figure.distance(ankle, bone) > 0.1 * figure.distance(knee, ankle);
            apart && !label.is_helper && !label.is(Part::Heel)
        })
    })
}

/// Each finger that can be told, as an index into [`FINGERS`], with its joints.
fn fingers(figure: &Figure, hand: usize) -> Vec<(usize, Vec<usize>)> {
    let mut branches = Vec::new();
    let mut open = figure.children[hand].clone();
    while let Some(first) = open.pop() {
        // A palm bone that several fingers share belongs to none of them.
        match figure.main_path(first).take(2).find(|&bone| figure.long_branches(bone) > 1) {
            Some(palm) => open.extend(&figure.children[palm]),
            None => branches.push(figure.main_path(first).collect::<Vec<_>>()),
        }
    }
    branches.sort();
    let named: Vec<_> = branches.iter().filter_map(|branch| named_finger(figure, branch)).collect();
    branches.retain(|branch| branch.len() > 1);
    if named.iter().any(|finger| finger.0 > 0) {
        named
    } else {
        shaped_fingers(figure, hand, branches).unwrap_or(named)
    }
}

fn named_finger(figure: &Figure, branch: &[usize]) -> Option<(usize, Vec<usize>)> {
    let which = |bone: usize| match figure.labels[bone].part {
        Some(Part::Finger(finger)) if !figure.labels[bone].is_helper => finger,
        _ => None,
    };
    let finger = branch.iter().find_map(|&bone| which(bone))?;
    let in_palm = |bone: usize| {
        ["palm", "carpal", "metacarpal", "in"].iter().any(|word| figure.labels[bone].has_word(word))
    };
    let joint = |&bone: &usize| match finger {
        0 => {
            which(bone).is_some()
                || figure.labels[bone].has_word("thumb") && !figure.labels[bone].is_helper
        }
        _ => which(bone).is_some() && !in_palm(bone),
    };
    let joints: Vec<usize> = branch.iter().copied().filter(joint).collect();
    let hand = figure.skeleton.parent(branch[0])?;
    Some((finger, if finger == 0 { joints } else { without_palm_bone(figure, hand, joints) }))
}

/// The thumb reaches least far along the hand; the others follow in their order across it.
fn shaped_fingers(
    figure: &Figure,
    hand: usize,
    mut branches: Vec<Vec<usize>>,
) -> Option<Vec<(usize, Vec<usize>)>> {
    if !(3..=5).contains(&branches.len()) {
        return None;
    }
    let offset = |bone: usize| figure.posture.span(hand, bone);
    let along =
        direction(branches.iter().fold(Vec3::zero(), |sum, branch| sum + offset(branch[1])));
    let thumb = best(0..branches.len(), |&at| {
        -offset(branches[at][branches[at].len().min(3) - 1]).dot(along)
    })?;
    let thumb = branches.remove(thumb);
    let mut others: Vec<_> =
        branches.into_iter().map(|branch| without_palm_bone(figure, hand, branch)).collect();
    let from_thumb =
        |branch: &Vec<usize>| across(offset(branch[0]) - offset(thumb[1]), along).mag();
    others.sort_by(|a, b| from_thumb(a).total_cmp(&from_thumb(b)));
    let joints = |branch: Vec<usize>| {
        branch.into_iter().filter(|&bone| !figure.labels[bone].is_helper).collect()
    };
    Some(std::iter::once(thumb).chain(others).map(joints).enumerate().collect())
}

/// A metacarpal starts nearer to the wrist than to the knuckle.
fn without_palm_bone(figure: &Figure, hand: usize, mut joints: Vec<usize>) -> Vec<usize> {
    if joints.len() > 3 && figure.distance(hand, joints[0]) < figure.distance(joints[0], joints[1])
    {
        joints.remove(0);
    }
    joints
}
