//! Finds limbs by their shape and place, where names do not tell.
//!
//! Scores add up like log-likelihoods, and names still count for what they say.

use super::evidence::{Evidence, SAME_PLACE};
use super::limbs::{LimbJoints, LimbKind, length};
use super::merit::{best_pair, merit};
use std::ops::Range;
use throng_asset::math::{Vec3, best, degrees, direction, fork};

/// The most degrees from vertical at which a leg hangs. The splayed legs of CMU captures are at 20,
/// and a branch beyond this is nearer to level, like a tail or an outstretched arm.
const MOST_LEG_SLANT: f64 = 45.0;
/// How far an ankle must be below the fork, in leg lengths. Bent knees leave it lower than this,
/// but an arm that hangs from high above the fork does not get so far down.
const LEAST_LEG_DROP: f64 = 0.5;
/// The points against a hip joint at the fork itself. Such a bone is a connector, and they must
/// outweigh the length that it would add to the leg.
const CONNECTOR_COST: f64 = 5.0;
/// How far a hip joint may be below the fork at no cost, in leg lengths. The corpus has up to 0.12.
const USUAL_HIP_DROP: f64 = 0.2;
/// The points for each leg length beyond that. They keep a knee from passing for the hip joint.
const HIP_DROP_COST: f64 = 6.0;
/// The degrees of bend at a knee that cost one point. Standing knees are bent less, whereas an
/// ankle that is taken for a knee is bent this much or more.
const KNEE_BEND_SPREAD: f64 = 60.0;
/// How far an ankle may be above the lowest bone, in leg lengths. The large boots of a cartoon in
/// the corpus make it 0.4, and a person's hanging wrist is more than an arm's length up.
const HIGHEST_ANKLE: f64 = 0.6;

pub(super) fn legs(evidence: &Evidence) -> Option<[LimbJoints; 2]> {
    let posture = &evidence.posture;
    let prior = |top: usize, [hip, knee, ankle]: LimbJoints| {
        let size = length(posture, [hip, knee, ankle]);
        let slant = degrees(posture.span(ankle, hip), Vec3::unit_y());
        let at_fork = evidence.distance(top, hip) < SAME_PLACE * size;
        let too_low = (posture.span(hip, top).y / size - USUAL_HIP_DROP).max(0.0);
        let bend = degrees(posture.span(hip, knee), posture.span(knee, ankle)) / KNEE_BEND_SPREAD;
        let hangs = slant < MOST_LEG_SLANT && posture.span(ankle, top).y > LEAST_LEG_DROP * size;
        hangs.then(|| -CONNECTOR_COST * f64::from(at_fork) - HIP_DROP_COST * too_low - bend * bend)
    };
    // Arms that hang are as straight as legs, but do not reach as low.
    let grounded = |pair: [LimbJoints; 2]| {
        let stem = evidence.skeleton.lineage(pair[0][0]).last().unwrap_or(0);
        let lowest = evidence
            .under(stem)
            .into_iter()
            .map(|bone| evidence.at(bone).y)
            .fold(f64::MAX, f64::min);
        pair.iter()
            .any(|&leg| evidence.at(leg[2]).y - lowest < HIGHEST_ANKLE * length(posture, leg))
    };
    siblings(evidence, LimbKind::Leg, prior, grounded)
}

/// How far a shoulder must be above the hip joints, in leg lengths. Torsos in the corpus are over
/// 0.4, and branches that start lower are skirts, tails or the legs themselves.
const LOWEST_SHOULDER: f64 = 0.2;
/// The lengths that an arm may have, in leg lengths. People have about 0.6 and the cartoons of the
/// corpus up to 1.5, whereas fingers, ears and eyelids are far shorter.
const ARM_LENGTHS: Range<f64> = 0.25..4.0;
/// How far a shoulder joint usually is from the middle of the body, in arm lengths. Most rigs in
/// the corpus have 0.2 to 0.4.
const USUAL_SHOULDER_OFFSET: f64 = 0.33;
/// A smaller offset counts as this one, which keeps the logarithm finite for a bone on the spine.
const LEAST_SHOULDER_OFFSET: f64 = 0.01;
/// The points for the squared logarithm of an offset that is too small. They are many, since a bone
/// that starts near the middle is a collarbone.
const NARROW_SHOULDER_COST: f64 = 2.0;
/// The same for one that is too large. They are few, since a cartoon in the corpus has 0.86.
const WIDE_SHOULDER_COST: f64 = 0.6;
/// The cosine of the most that the shoulder line may be turned from the hip line, about 45°. Two
/// branches that lie one behind or above the other are no pair of arms.
const SHOULDERS_ALONG_HIPS: f64 = 0.7;
pub(super) fn arms(evidence: &Evidence, legs: [LimbJoints; 2]) -> Option<[LimbJoints; 2]> {
    let posture = &evidence.posture;
    let sideways = direction(posture.span(legs[1][0], legs[0][0]));
    let hips = evidence.at(legs[0][0]).y;
    let leg = length(posture, legs[0]);
    let prior = |top: usize, arm: LimbJoints| {
        let size = length(posture, arm);
        let out = posture.span(top, arm[0]).dot(sideways).abs();
        let placed = evidence.at(arm[0]).y - hips > LOWEST_SHOULDER * leg
            && ARM_LENGTHS.contains(&(size / leg));
        let off = ((out / size).max(LEAST_SHOULDER_OFFSET) / USUAL_SHOULDER_OFFSET).ln();
        placed
            .then(|| -off * off * if off < 0.0 { NARROW_SHOULDER_COST } else { WIDE_SHOULDER_COST })
    };
    let opposed = |[a, b]: [LimbJoints; 2]| {
        let joined = fork(evidence.skeleton, a[0], legs[0][0]).is_some();
        joined && direction(posture.span(a[0], b[0])).dot(sideways).abs() > SHOULDERS_ALONG_HIPS
    };
    siblings(evidence, LimbKind::Arm, prior, opposed)
}

/// The most branches of a fork that are searched. A body has a few, but hair or cloth may have
/// hundreds, and every two of them are compared.
const MOST_BRANCHES: usize = 64;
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

/// How many bones at the start of a branch may be the upper one. That allows for a connector, a
/// collarbone and a shoulder blade before it.
const UPPER_CANDIDATES: usize = 4;
/// How many bones after one joint may be the next, which allows for three twist bones between them.
const NEXT_CANDIDATES: usize = 4;
/// How many bones of a branch are looked at. It is more than the two counts above can reach, and
/// spares the walk down a long tail.
const MOST_PATH_BONES: usize = 14;
/// How far a branch may go on past a hand or foot at no cost, in limb lengths. A person's hand or
/// foot is shorter than this, so what goes further still holds a part of the limb.
const LONGEST_EXTREMITY: f64 = 0.45;
/// The points for each limb length beyond that, which keep a limb from ending at its middle joint.
const OVERHANG_COST: f64 = 4.0;
/// The points for an arm that ends where fingers fork, and against one that runs past there. That
/// is the surest sign of a hand, but counts less than a name, since twist bones may fork too.
const FINGERS_BONUS: f64 = 2.0;
/// The points for each unit of the logarithm of a limb's length. Fingers and toes have the shape
/// of limbs too, and lose only by being short.
const LENGTH_BONUS: f64 = 4.0;
/// The three bones of a branch that are most like a limb's joints.
fn split(
    evidence: &Evidence,
    kind: LimbKind,
    first: usize,
    prior: impl Fn(LimbJoints) -> Option<f64>,
) -> Option<(f64, LimbJoints)> {
    let path: Vec<usize> = evidence.main_path(first).take(MOST_PATH_BONES).collect();
    let after = |at: usize| at + 1..path.len().min(at + 1 + NEXT_CANDIDATES);
    let upper_bones = (0..path.len().min(UPPER_CANDIDATES))
        .flat_map(|upper| after(upper).map(move |lower| (upper, lower)));
    let triples =
        upper_bones.flat_map(|(upper, lower)| after(lower).map(move |end| [upper, lower, end]));
    let fingered = |&bone: &usize| kind == LimbKind::Arm && evidence.long_branches(bone) > 1;
    let scored = triples.filter_map(|[upper, lower, end]| {
        let limb = [path[upper], path[lower], path[end]];
        let score = merit(evidence, kind, limb)? + prior(limb)?;
        let size = length(&evidence.posture, limb);
        let beyond = (evidence.reach_below(limb[2]) / size - LONGEST_EXTREMITY).max(0.0);
        let tip = if fingered(&limb[2]) { FINGERS_BONUS } else { -OVERHANG_COST * beyond };
        let past_hand = FINGERS_BONUS * f64::from(path[upper..end].iter().any(fingered));
        let passed =
            passing(evidence, &path[upper..=lower]) + passing(evidence, &path[lower..=end]);
        Some((score + LENGTH_BONUS * size.ln() + tip - past_hand - passed, limb))
    });
    best(scored, |limb| limb.0)
}

/// The shares of the way between two joints at which a bone is apart from both. Outside them it
/// only doubles a joint, and the bend at it means nothing.
const BETWEEN_JOINTS: Range<f64> = 0.02..0.98;
/// The points for passing over any bone, so that a limb of three bones in a row wins among equals.
const PASSING_COST: f64 = 0.3;
/// The points for passing over a bone that doubles the joint before it. They are a little more, so
/// that the later of two bones at one joint is chosen, which moves with both.
const DOUBLED_START_COST: f64 = 0.5;
/// The shares of the way at which twist bones lie, since they divide a bone into halves, thirds or
/// quarters. A bone outside them costs a further point.
const TWIST_PLACES: Range<f64> = 0.2..0.8;
/// The degrees of bend at a passed bone that cost one point. A twist bone lies in line but for
/// sloppy modelling, and a real joint bends by tens of degrees.
const TWIST_BEND_SPREAD: f64 = 4.0;
/// The most points for such a bend, so that two exact names outweigh one crooked bone.
const MOST_BEND_COST: f64 = 5.0;

/// The points against the bones between two joints, for being unlike twist bones. A twist bone lies
/// well along the way, and the limb never bends at it.
fn passing(evidence: &Evidence, run: &[usize]) -> f64 {
    let [from, ref between @ .., to] = *run else { return 0.0 };
    let cost = |&bone: &usize| {
        let way = evidence.distance(from, bone) / evidence.distance(from, to);
        if !BETWEEN_JOINTS.contains(&way) {
            return if way < 0.5 { DOUBLED_START_COST } else { PASSING_COST };
        }
        let lopsided = f64::from(!TWIST_PLACES.contains(&way));
        let bend = evidence.bend(from, bone, to) / TWIST_BEND_SPREAD;
        PASSING_COST + lopsided + bend.powi(2).min(MOST_BEND_COST)
    };
    between.iter().map(cost).sum()
}
