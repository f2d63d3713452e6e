//! Tells the fingers of a hand apart. Nothing here rests on how they are bent, since a clip's file
//! may rest with a fist.

use super::evidence::Evidence;
use super::label::BodyPart;
use super::vrm::FINGERS;
use std::ops::RangeInclusive;
use throng_asset::math::{Vec3, across, best};

/// How many bones at the start of a branch may be a palm that fingers share. A palm may hang from
/// a connector, but a fork further out is within one finger.
const PALM_DEPTH: usize = 2;
/// How many branches of a hand can be told apart by shape. With fewer, a thumb and a mitten look
/// like any two props; with more, some are not fingers.
const SHAPED_FINGER_COUNT: RangeInclusive<usize> = 3..=5;
/// The joints that VRM gives a finger. A further bone is a metacarpal or marks the tip.
const FINGER_JOINTS: usize = 3;
/// Two fingers start at one place if they are within this share of a finger's length.
const SAME_START: f64 = 0.01;
/// Indices into [`FINGERS`].
const THUMB: usize = 0;
const MIDDLE: usize = 2;

/// A finger, as an index into [`FINGERS`], with its joints.
type Finger = (usize, Vec<usize>);

/// Each finger that can be told. Of several copies of one, that which carries the mesh is first.
pub(super) fn fingers(evidence: &Evidence, hand: usize) -> Vec<Finger> {
    let (mut named, mut others) = (Vec::new(), Vec::new());
    for branch in branches(evidence, hand) {
        match named_finger(evidence, &branch) {
            Some(finger) => named.push(finger),
            None if branch.len() > 1 => others.push(branch),
            None => {}
        }
    }
    let carries = |(_, joints): &Finger| joints.first().map_or(0.0, |&bone| evidence.carries(bone));
    named.sort_by(|a, b| carries(b).total_cmp(&carries(a)));
    let is_joint = |&bone: &usize| evidence.labels[bone].is(BodyPart::Finger(None));
    let (has_thumb, has_others) =
        (named.iter().any(|own| own.0 == THUMB), named.iter().any(|own| own.0 != THUMB));
    if has_others || has_thumb && others.len() == 1 {
        // One plain `Finger` beside those with names stands for all the rest.
        others.retain(|branch| branch.iter().any(is_joint));
        if let [only] = &others[..] {
            let own = only.iter().copied().filter(is_joint).collect();
            named.push((MIDDLE, without_palm_bone(evidence, hand, own)));
        }
        return named;
    }
    let thumb = named.first().map(|(_, joints)| joints.clone()).filter(|own| !own.is_empty());
    shaped_fingers(evidence, hand, thumb, others).unwrap_or(named)
}

/// The way down each finger, without what only connects it to the hand.
fn branches(evidence: &Evidence, hand: usize) -> Vec<Vec<usize>> {
    let mut branches = Vec::new();
    let mut open = evidence.children[hand].clone();
    while let Some(first) = open.pop() {
        // A palm bone that several fingers share belongs to none of them.
        let mut start = evidence.main_path(first).take(PALM_DEPTH);
        match start.find(|&bone| evidence.long_branches(bone) > 1) {
            Some(palm) => open.extend(&evidence.children[palm]),
            None => branches.push(evidence.main_path(first).collect::<Vec<_>>()),
        }
    }
    branches.sort();
    let starts = Vec::from_iter(branches.iter().map(|branch| branch[0]).chain([hand]));
    for branch in &mut branches {
        let near = SAME_START * evidence.reach_below(branch[0]);
        let shares =
            |&other: &usize| other != branch[0] && evidence.distance(other, branch[0]) < near;
        let is_spare = joints(evidence, branch.clone()).len() > FINGER_JOINTS;
        if is_spare && starts.iter().any(shares)
            || branch.len() > 1 && evidence.labels[branch[0]].is_helper
        {
            branch.remove(0);
        }
    }
    branches
}

fn joints(evidence: &Evidence, branch: Vec<usize>) -> Vec<usize> {
    branch.into_iter().filter(|&bone| !evidence.labels[bone].is_helper).collect()
}

fn named_finger(evidence: &Evidence, branch: &[usize]) -> Option<Finger> {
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
        THUMB => {
            which(bone).is_some()
                || evidence.labels[bone].has_word("thumb") && !evidence.labels[bone].is_helper
        }
        _ => which(bone).is_some() && !in_palm(bone),
    };
    let joints: Vec<usize> = branch.iter().copied().filter(joint).collect();
    let hand = evidence.skeleton.parent(branch[0])?;
    Some((finger, if finger == THUMB { joints } else { without_palm_bone(evidence, hand, joints) }))
}

/// The thumb and the `others` in their order across the hand.
fn shaped_fingers(
    evidence: &Evidence,
    hand: usize,
    thumb: Option<Vec<usize>>,
    mut others: Vec<Vec<usize>>,
) -> Option<Vec<Finger>> {
    // Biped counts from `Finger0`, and may have only two.
    let is_zeroth = |branch: &Vec<usize>| {
        evidence.labels[branch[0]].words.ends_with(&["finger".into(), "0".into()])
    };
    let zeroth = others.iter().position(is_zeroth).filter(|_| thumb.is_none());
    if zeroth.is_none() && !SHAPED_FINGER_COUNT.contains(&(others.len() + thumb.iter().len())) {
        return None;
    }
    // A thumb's second joint is nearer to the wrist than a knuckle, or than the joint after one.
    let reach = |branch: &Vec<usize>| {
        evidence.distance(hand, branch[0]) + evidence.distance(branch[0], branch[1])
    };
    let thumb = match thumb {
        Some(named) => named,
        None => others.remove(zeroth.or(best(0..others.len(), |&at| -reach(&others[at])))?),
    };
    let mut others =
        Vec::from_iter(others.into_iter().map(|own| without_palm_bone(evidence, hand, own)));
    let knuckles = Vec::from_iter(others.iter().map(|branch| evidence.at(branch[0])));
    let lines = knuckles.iter().flat_map(|from| knuckles.iter().map(move |to| *to - *from));
    let row = best(lines, Vec3::mag)?;
    // The row of knuckles slants, so the thumb's side is judged across the line from the wrist to it.
    let middle = knuckles.iter().copied().sum::<Vec3>() / knuckles.len() as f64 - evidence.at(hand);
    let sideways = across(row, middle);
    let thumbward: f64 =
        thumb.iter().take(2).map(|&bone| evidence.posture.span(hand, bone).dot(sideways)).sum();
    let place = |branch: &Vec<usize>| evidence.at(branch[0]).dot(row) * -thumbward.signum();
    others.sort_by(|a, b| place(a).total_cmp(&place(b)));
    let first = if others.len() == 1 { MIDDLE } else { THUMB + 1 };
    let all = std::iter::once((THUMB, thumb)).chain((first..FINGERS.len()).zip(others));
    Some(all.map(|(finger, branch)| (finger, joints(evidence, branch))).collect())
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
