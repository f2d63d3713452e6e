//! Finds the hips, spine, neck, head and shoulders, given the limbs.

use super::evidence::Evidence;
use super::label::{BodyPart, Side};
use super::limbs::{LimbKind, Limbs};
use super::vrm::give;
use throng_asset::math::{best, direction, fork, path_below};
use throng_formats::Humanoid;

/// How far the fork of the legs and spine may be from a hip joint, in leg lengths, beyond half the
/// width of the hips. A fork that is a whole leg away is a root on the floor, and no part of the
/// body.
const FARTHEST_WAIST: f64 = 0.8;
/// How far the base of a loose spine may be from between the hip joints, in torso lengths. A bone
/// further away is nearer to the shoulders, or is outside the body.
const FARTHEST_SPINE_BASE: f64 = 0.5;
/// How far up the torso the top bone of a loose spine may start, as a share of it. Rigify calls the
/// neck and head spine bones too, and those start level with the shoulders or above them.
const HIGHEST_SPINE_TOP: f64 = 0.98;
/// How many bones, from the fork of the legs upwards, may be the hips. Biped hangs its legs from a
/// spine bone under the pelvis, and what lies a few bones higher is a root.
const HIPS_CANDIDATES: usize = 4;
/// How far the hips may be from between the hip joints for their name to count, in leg lengths. The
/// corpus has up to 0.3, and a root on the floor is a whole leg away, whatever it is called.
const FARTHEST_HIPS: f64 = 0.5;
/// The points for the name `hips`, where `pelvis` gets one. In a rig that has both, such as DAZ's,
/// the pelvis carries only the legs.
const HIPS_NAME: f64 = 2.0;
/// The distances of possible hips are compared in this many steps to a leg length. Bones at nearly
/// one place then tie, and the one nearest to the legs in the tree wins.
const DISTANCE_STEPS: f64 = 20.0;
/// How far below the shoulder joints a nameless neck may start, in torso lengths. A neck starts
/// about level with them, and a chest well below.
const LOWEST_NECK: f64 = 0.05;
/// A nameless last bone marks the crown if it is this many times as far from the bone before it as
/// that is from the neck. A skull is about twice as tall as a neck, whereas neck bones are alike.
const LEAST_SKULL_LENGTH: f64 = 1.5;
/// The bones that a foot has without an end marker: the ankle and the toes.
const FOOT_BONES: usize = 2;

/// The roles of the limbs and the trunk; `None` if the limbs do not meet.
pub(super) fn roles(evidence: &Evidence, limbs: &Limbs) -> Option<Humanoid> {
    let skeleton = evidence.skeleton;
    let (waist, arms_fork) = forks(evidence, limbs).or_else(|| loose_column(evidence, limbs))?;
    let mut found = Humanoid::default();
    for (kind, pair) in [(LimbKind::Arm, limbs.arms), (LimbKind::Leg, limbs.legs)] {
        for (role, bone) in Side::BOTH.iter().flat_map(|&side| kind.roles(side)).zip(pair.concat())
        {
            give(&mut found, &role, Some(bone));
        }
    }
    give(&mut found, "hips", Some(hips(evidence, limbs, waist)));
    let head = head(evidence, limbs, arms_fork);
    // The spine starts above the bone that carries the legs, so that it is the upper body alone.
    let mut spine = path_below(skeleton, waist, arms_fork);
    spine.retain(|&bone| {
        !matches!(evidence.labels[bone].part, Some(BodyPart::Hip | BodyPart::Pelvis))
    });
    let mut neck = head.map_or(Vec::new(), |head| path_below(skeleton, arms_fork, head));
    neck.pop();
    if carries_arms_on_neck(evidence, limbs, &spine, &neck) {
        neck.splice(0..0, spine.pop());
    }
    give(&mut found, "head", head);
    let named_neck = neck.iter().find(|&&bone| evidence.labels[bone].is(BodyPart::Neck));
    give(&mut found, "neck", named_neck.or(neck.first()).copied());
    give(&mut found, "spine", spine.first().copied());
    give(&mut found, "chest", spine.get(spine.len() / 2).copied());
    give(&mut found, "upperChest", spine.last().copied());
    for (side, arm) in Side::BOTH.into_iter().zip(limbs.arms) {
        give(&mut found, &side.role("Shoulder"), shoulder(evidence, side, arms_fork, arm[0]));
    }
    Some(found)
}

/// The bone where the legs and the spine meet, and the one where the arms do.
fn forks(evidence: &Evidence, limbs: &Limbs) -> Option<(usize, usize)> {
    let skeleton = evidence.skeleton;
    let thigh = limbs.legs[0][0];
    let arms_fork = fork(skeleton, limbs.arms[0][0], limbs.arms[1][0])?;
    let waist = fork(skeleton, fork(skeleton, thigh, limbs.legs[1][0])?, arms_fork)?;
    let in_body = evidence.distance(waist, thigh)
        < FARTHEST_WAIST * evidence.distance(thigh, limbs.legs[0][2])
            + evidence.distance(thigh, limbs.legs[1][0]) / 2.0;
    // Rigify hangs its deforming limbs from a copy of the spine that moves no skin.
    let copied = evidence.labels[thigh].has_word("def") && !evidence.labels[waist].has_word("def");
    if in_body && !copied {
        Some((waist, arms_fork))
    } else {
        loose_column(evidence, limbs).or(Some((waist, arms_fork)).filter(|_| in_body))
    }
}

/// What stands in for [`forks`] where the limbs do not hang from the spine: the spine's bone at the
/// hip joints, and its bone just under the shoulders.
fn loose_column(evidence: &Evidence, limbs: &Limbs) -> Option<(usize, usize)> {
    let torso = limbs.torso(&evidence.posture);
    let middle = (evidence.at(limbs.legs[0][0]) + evidence.at(limbs.legs[1][0])) / 2.0;
    let central = |&bone: &usize| {
        let label = &evidence.labels[bone];
        label.side.is_none()
            && [BodyPart::Hip, BodyPart::Pelvis, BodyPart::Spine].iter().any(|&part| label.is(part))
    };
    let away = |bone: usize| (evidence.at(bone) - middle).mag() / torso.mag();
    let near = evidence.bones().filter(central).filter(|&bone| away(bone) < FARTHEST_SPINE_BASE);
    let hips = best(near, |&bone| f64::from(evidence.labels[bone].has_word("def")) - away(bone))?;
    let rise = |&bone: &usize| (evidence.at(bone) - middle).dot(torso) / torso.mag_sq();
    let spine = evidence
        .under(hips)
        .into_iter()
        .filter(central)
        .filter(|bone| rise(bone) < HIGHEST_SPINE_TOP);
    Some((hips, best(spine, rise).unwrap_or(hips)))
}

fn shoulder(evidence: &Evidence, side: Side, arms_fork: usize, arm: usize) -> Option<usize> {
    let named = |&bone: &usize| {
        [BodyPart::Clavicle, BodyPart::Shoulder].iter().any(|&part| evidence.labels[bone].is(part))
    };
    match &path_below(evidence.skeleton, arms_fork, arm)[..] {
        [collar @ .., _] => collar.iter().copied().find(named).or(collar.first().copied()),
        [] => {
            let all = evidence
                .bones()
                .filter(|&bone| bone != arm && evidence.labels[bone].side == Some(side));
            best(all.filter(named), |&bone| f64::from(evidence.labels[bone].has_word("def")))
        }
    }
}

/// The bone that carries both legs and the spine, or one above it that is more plainly the hips.
fn hips(evidence: &Evidence, limbs: &Limbs, waist: usize) -> usize {
    let middle = (evidence.at(limbs.legs[0][0]) + evidence.at(limbs.legs[1][0])) / 2.0;
    let leg = limbs.leg_length(&evidence.posture);
    let score = |&bone: &usize| {
        let label = &evidence.labels[bone];
        let away = (evidence.at(bone) - middle).mag() / leg;
        let name =
            f64::from(label.is(BodyPart::Hip)) * HIPS_NAME + f64::from(label.is(BodyPart::Pelvis));
        if away < FARTHEST_HIPS {
            name - (away * DISTANCE_STEPS).round() / DISTANCE_STEPS
        } else {
            -away
        }
    };
    best(evidence.skeleton.lineage(waist).take(HIPS_CANDIDATES), score).unwrap_or(waist)
}

/// Whether the bone that the arms fork from is the neck, as it is in 3ds Max's Biped.
fn carries_arms_on_neck(
    evidence: &Evidence,
    limbs: &Limbs,
    spine: &[usize],
    neck: &[usize],
) -> bool {
    let [_, .., top] = *spine else { return false };
    if evidence.labels[top].part.is_some() {
        return evidence.labels[top].is(BodyPart::Neck);
    }
    let torso = limbs.torso(&evidence.posture);
    let rise = evidence.posture.span(limbs.arms[0][0], top).dot(torso) / torso.mag_sq();
    neck.is_empty() && rise > -LOWEST_NECK
}

fn head(evidence: &Evidence, limbs: &Limbs, arms_fork: usize) -> Option<usize> {
    let skeleton = evidence.skeleton;
    let leads_to_limb =
        |&bone: &usize| limbs.all().iter().any(|limb| skeleton.is_under(limb[0], bone));
    let upper_body = evidence.under(skeleton.parent(arms_fork).unwrap_or(arms_fork));
    let named = upper_body.into_iter().filter(|&bone| evidence.labels[bone].is(BodyPart::Head));
    if let Some(head) =
        best(named.filter(|bone| !leads_to_limb(bone)), |&bone| f64::from(evidence.deforms[bone]))
    {
        return Some(head);
    }
    let up = direction(limbs.torso(&evidence.posture));
    let height = |bone: usize| evidence.posture.span(arms_fork, bone).dot(up);
    let summit =
        |&bone: &usize| evidence.under(bone).into_iter().map(height).fold(height(bone), f64::max);
    let branches = evidence.children[arms_fork].iter().copied().filter(|bone| !leads_to_limb(bone));
    let mut path = vec![best(branches, summit).filter(|bone| summit(bone) > 0.0)?];
    // A neck is a single file of bones; eyes, jaw and hair make the head a fork.
    while let [only] = evidence.children[path[path.len() - 1]][..] {
        path.push(only);
    }
    match path[..] {
        [.., head, last]
            if evidence.children[last].is_empty() && is_crown(evidence, limbs, &path) =>
        {
            Some(head)
        }
        _ => path.pop(),
    }
}

/// Whether the last bone of the neck's chain only marks the top of the head.
fn is_crown(evidence: &Evidence, limbs: &Limbs, path: &[usize]) -> bool {
    let last = path[path.len() - 1];
    let label = &evidence.labels[last];
    if label.is_helper || label.part.is_some() || evidence.moves(last) {
        return label.is_helper;
    }
    // A rig that marks the ends of its toes marks its crown too.
    let marks_ends = evidence.main_path(limbs.legs[0][2]).count() > FOOT_BONES;
    match *path {
        [.., neck, head, _] => {
            marks_ends
                || evidence.distance(head, last)
                    > LEAST_SKULL_LENGTH * evidence.distance(neck, head)
        }
        _ => marks_ends,
    }
}
