//! Finds limbs by their shape and place, where names do not tell.
//!
//! Scores add up like log-likelihoods, and names still count for what they say.

use super::evidence::Evidence;
use super::limbs::{LimbJoints, LimbKind, length};
use super::merit::{best_pair, merit};
use crate::math::{Vec3, best, degrees, direction, fork};

/// Forks with more branches than this are not searched to the end.
const MOST_BRANCHES: usize = 64;

pub(super) fn legs(evidence: &Evidence) -> Option<[LimbJoints; 2]> {
    let posture = &evidence.posture;
    let prior = |top: usize, [hip, knee, ankle]: LimbJoints| {
        let size = length(posture, [hip, knee, ankle]);
        let slant = degrees(posture.span(ankle, hip), Vec3::unit_y());
        let at_fork = evidence.distance(top, hip) < 0.01 * size;
        let too_low = (posture.span(hip, top).y / size - 0.2).max(0.0);
        let bend = degrees(posture.span(hip, knee), posture.span(knee, ankle)) / 60.0;
        let hangs = slant < 45.0 && posture.span(ankle, top).y > 0.5 * size;
        hangs.then(|| -5.0 * f64::from(at_fork) - 6.0 * too_low - bend * bend)
    };
    // Arms that hang are as straight as legs, but do not reach as low.
    let grounded = |pair: [LimbJoints; 2]| {
        let stem = evidence.skeleton.lineage(pair[0][0]).last().unwrap_or(0);
        let lowest = evidence
            .under(stem)
            .into_iter()
            .map(|bone| evidence.at(bone).y)
            .fold(f64::MAX, f64::min);
        pair.iter().any(|&leg| evidence.at(leg[2]).y - lowest < 0.6 * length(posture, leg))
    };
    siblings(evidence, LimbKind::Leg, prior, grounded)
}

pub(super) fn arms(evidence: &Evidence, legs: [LimbJoints; 2]) -> Option<[LimbJoints; 2]> {
    let posture = &evidence.posture;
    let sideways = direction(posture.span(legs[1][0], legs[0][0]));
    let (hips, leg) = (evidence.at(legs[0][0]).y, length(posture, legs[0]));
    let prior = |top: usize, arm: LimbJoints| {
        let (size, out) = (length(posture, arm), posture.span(top, arm[0]).dot(sideways).abs());
        let placed =
            evidence.at(arm[0]).y - hips > 0.2 * leg && (0.25..4.0).contains(&(size / leg));
        // A collarbone starts near the middle. A shoulder joint is a third of an arm out, or on a
        // cartoon far more.
        let off = ((out / size).max(0.01) / 0.33).ln();
        placed.then(|| -off * off * if off < 0.0 { 2.0 } else { 0.6 })
    };
    let opposed = |[a, b]: [LimbJoints; 2]| {
        let joined = fork(evidence.skeleton, a[0], legs[0][0]).is_some();
        joined && direction(posture.span(a[0], b[0])).dot(sideways).abs() > 0.7
    };
    siblings(evidence, LimbKind::Arm, prior, opposed)
}

/// The best two branches of one fork that hold such limbs. `prior` scores a limb's place under it.
fn siblings(
    evidence: &Evidence,
    kind: LimbKind,
    prior: impl Fn(usize, LimbJoints) -> Option<f64>,
    fits: impl Fn([LimbJoints; 2]) -> bool,
) -> Option<[LimbJoints; 2]> {
    let forks = evidence.bones().filter(|&bone| evidence.children[bone].len() > 1);
    let pairs = forks.filter_map(|top| {
        let branches = evidence.children[top].iter().take(MOST_BRANCHES);
        let limbs =
            branches.filter_map(|&first| split(evidence, kind, first, |limb| prior(top, limb)));
        best_pair(evidence, &limbs.collect::<Vec<_>>(), &fits)
    });
    best(pairs, |pair| pair.0).map(|pair| pair.1)
}

/// The three bones of a branch that are most like a limb's joints.
fn split(
    evidence: &Evidence,
    kind: LimbKind,
    first: usize,
    prior: impl Fn(LimbJoints) -> Option<f64>,
) -> Option<(f64, LimbJoints)> {
    let path: Vec<usize> = evidence.main_path(first).take(14).collect();
    let after = |at: usize| at + 1..path.len().min(at + 5);
    let upper_bones =
        (0..path.len().min(4)).flat_map(|upper| after(upper).map(move |lower| (upper, lower)));
    let triples =
        upper_bones.flat_map(|(upper, lower)| after(lower).map(move |end| [upper, lower, end]));
    let fingered = |&bone: &usize| kind == LimbKind::Arm && evidence.long_branches(bone) > 1;
    let scored = triples.filter_map(|[upper, lower, end]| {
        let limb = [path[upper], path[lower], path[end]];
        let (score, size) =
            (merit(evidence, kind, limb)? + prior(limb)?, length(&evidence.posture, limb));
        let beyond = (evidence.reach_below(limb[2]) / size - 0.45).max(0.0);
        let tip = if fingered(&limb[2]) { 2.0 } else { -4.0 * beyond };
        let past_hand = 2.0 * f64::from(path[upper..end].iter().any(fingered));
        let passed =
            passing(evidence, &path[upper..=lower]) + passing(evidence, &path[lower..=end]);
        Some((score + 4.0 * size.ln() + tip - past_hand - passed, limb))
    });
    best(scored, |limb| limb.0)
}

/// How unlike twist bones those between two joints are: such a bone lies well along the way, and
/// the limb never bends at it.
fn passing(evidence: &Evidence, run: &[usize]) -> f64 {
    let [from, ref between @ .., to] = *run else { return 0.0 };
    let cost = |&bone: &usize| {
        let way = evidence.distance(from, bone) / evidence.distance(from, to);
        if !(0.02..0.98).contains(&way) {
            return if way < 0.5 { 0.5 } else { 0.3 };
        }
        let lopsided = f64::from(!(0.2..0.8).contains(&way));
        0.3 + lopsided + (evidence.bend(from, bone, to) / 4.0).powi(2).min(5.0)
    };
    between.iter().map(cost).sum()
}
