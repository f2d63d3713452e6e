//! Scores candidate limbs, and pairs of them, by their names and proportions.

use super::evidence::Evidence;
use super::label::{BodyPart, Label};
use super::limbs::{LimbJoints, LimbKind, length};
use std::ops::RangeInclusive;
use throng_asset::math::{best, fork};

/// The points for a name that means just this place, such as `forearm`. They set the scale of all
/// others: one such name outweighs the odd proportions of a cartoon.
const EXACT_NAME: f64 = 4.0;
/// The points for a name that means another place or part. It cancels one exact name.
pub(super) const WRONG_NAME: f64 = -4.0;
/// The points for `elbow` or `knee` as the lower bone. They lose to `forearm` or `shin`, since a
/// rig that has both uses the joint's name for a helper.
const MIDDLE_JOINT_NAME: f64 = 3.5;
/// The points for `wrist` or `ankle` as the end. They lose to `hand` or `foot`, unless the rig
/// names all its bones after joints.
const END_JOINT_NAME: f64 = 3.0;
/// The points for a bare `arm` or `leg` in each place. Mixamo's `Arm` is the upper bone and its
/// `Leg` the lower one, and rigs that number their bones use the word for the end too.
const LIMB_NAME: [f64; 3] = [3.0, 2.5, 0.0];
/// The points for `shoulder` or `hip` as the upper bone. SMPL means that, but most rigs mean the
/// collarbone or the pelvis, so any plainer name must win.
const TOP_JOINT_NAME: f64 = 1.5;
/// The points for `palm` as the hand, which it is only where nothing is called a hand or a wrist.
const PALM_NAME: f64 = 1.0;
/// The points above which a name tells a place by itself. `shoulder`, `hip` and `palm` stay below.
pub(super) const TELLING_NAME: f64 = 2.0;
/// The points that a helper such as `forearm_twist` loses, from [`TELLING_NAME`] at most. That
/// leaves it below a bone without a name, but above one with a wrong name.
const HELPER_COST: f64 = 3.0;

impl LimbKind {
    /// How well a name fits each of the three places in such a limb.
    pub(super) fn fit(self, label: &Label) -> [f64; 3] {
        use BodyPart::*;
        let upper = |points| [points, WRONG_NAME, WRONG_NAME];
        let lower = |points| [WRONG_NAME, points, WRONG_NAME];
        let end = |points| [WRONG_NAME, WRONG_NAME, points];
        let fit = match (self, label.part) {
            (_, None) => [0.0; 3],
            (Self::Arm, Some(UpperArm)) | (Self::Leg, Some(UpperLeg)) => upper(EXACT_NAME),
            (Self::Arm, Some(LowerArm)) | (Self::Leg, Some(LowerLeg)) => lower(EXACT_NAME),
            (Self::Arm, Some(Elbow)) | (Self::Leg, Some(Knee)) => lower(MIDDLE_JOINT_NAME),
            (Self::Arm, Some(Arm)) | (Self::Leg, Some(Leg)) => LIMB_NAME,
            (Self::Arm, Some(Shoulder)) | (Self::Leg, Some(Hip)) => upper(TOP_JOINT_NAME),
            (Self::Arm, Some(Hand)) | (Self::Leg, Some(Foot)) => end(EXACT_NAME),
            (Self::Arm, Some(Wrist)) | (Self::Leg, Some(Ankle)) => end(END_JOINT_NAME),
            (Self::Arm, Some(Palm)) => end(PALM_NAME),
            _ => [WRONG_NAME; 3],
        };
        if label.is_helper { fit.map(|fit: f64| fit.min(TELLING_NAME) - HELPER_COST) } else { fit }
    }
}

/// How many of a limb's names say left, less how many say right.
pub(super) fn leftness(evidence: &Evidence, limb: LimbJoints) -> i32 {
    limb.iter().filter_map(|&bone| evidence.labels[bone].side).map(|side| 1 - 2 * side as i32).sum()
}

/// The lengths that an upper bone may have, in lengths of the lower one. The corpus spans 0.48 to
/// 2.2, and far outside that one of the two is a connector or a finger.
const POSSIBLE_RATIOS: RangeInclusive<f64> = 0.2..=5.0;
/// The usual such length. People's thighs are about as long as their shins, and their upper arms a
/// little longer than their forearms.
const USUAL_RATIO: f64 = 1.08;
/// The standard deviation of that length's logarithm, which suits most people in the corpus. With
/// a wider one, a twist bone halfway down a limb would pass for its middle joint.
const RATIO_SPREAD: f64 = 0.3;
/// The points beyond which the cost of odd proportions grows only slowly. At their full cost they
/// would outweigh the names of a cartoon.
const IMBALANCE_CAP: f64 = 2.0;
/// How many times more slowly it grows there. It must still grow, so that the less odd limb wins.
const IMBALANCE_DAMPING: f64 = 10.0;
/// The points for `wrist` after `elbow`, or `ankle` after `knee`. They must exceed what
/// [`EXACT_NAME`] has over [`END_JOINT_NAME`], or SMPL's knuckles would be taken for its hands.
const JOINT_NAMES_BONUS: f64 = 2.0;
/// How well names and proportions fit a limb; `None` if it cannot be one.
pub(super) fn merit(evidence: &Evidence, kind: LimbKind, limb: LimbJoints) -> Option<f64> {
    let ratio = evidence.distance(limb[0], limb[1]) / evidence.distance(limb[1], limb[2]);
    if !POSSIBLE_RATIOS.contains(&ratio) {
        return None;
    }
    let labels = limb.map(|bone| &evidence.labels[bone]);
    let names: f64 = (0..3).map(|place| kind.fit(labels[place])[place]).sum();
    // Where bones are named after joints, `hand` and `foot` lie beyond the wrist and ankle.
    let joints = [labels[1].part, labels[2].part];
    let by_joint = matches!(
        joints,
        [Some(BodyPart::Elbow | BodyPart::Knee), Some(BodyPart::Wrist | BodyPart::Ankle)]
    );
    // This is the negative log-likelihood of a log-normal distribution.
    let imbalance = ((ratio / USUAL_RATIO).ln() / RATIO_SPREAD).powi(2) / 2.0;
    let capped = imbalance.min(IMBALANCE_CAP + imbalance / IMBALANCE_DAMPING);
    Some(names + JOINT_NAMES_BONUS * f64::from(by_joint) - capped)
}

/// The most that the logarithms of a pair's lengths may differ, which is about 35%. The legs of the
/// corpus differ by 2% at most, whereas a leg and a tail may differ by any amount.
const MOST_MISMATCH: f64 = 0.3;
/// The points for each unit of that difference, so that the best-matched pair wins among equals.
const MISMATCH_COST: f64 = 5.0;
/// The points for each bone between a limb and the fork that it shares with the other. They only
/// break ties: in a file with two figures, a limb then pairs with that of its own figure.
const STEP_COST: f64 = 0.05;
/// Scores are compared in this many steps to a point, so that the earlier of two equal pairs wins
/// whatever the rounding.
const SCORE_STEPS: f64 = 1e3;
/// The best two limbs that are apart, of about one length and not named for the same side.
pub(super) fn best_pair(
    evidence: &Evidence,
    limbs: &[(f64, LimbJoints)],
    fits: impl Fn([LimbJoints; 2]) -> bool,
) -> Option<(f64, [LimbJoints; 2])> {
    let pairs =
        limbs.iter().enumerate().flat_map(|(at, a)| limbs[at + 1..].iter().map(move |b| (a, b)));
    let scored = pairs.filter_map(|(&(first, a), &(second, b))| {
        let top = fork(evidence.skeleton, a[0], b[0]);
        let apart = top != Some(a[0]) && top != Some(b[0]) && a[2] != b[2];
        let mismatch = (length(&evidence.posture, a) / length(&evidence.posture, b)).ln().abs();
        let sided = leftness(evidence, a) * leftness(evidence, b) <= 0;
        let steps = [a[0], b[0]]
            .map(|bone| evidence.skeleton.lineage(bone).take_while(|&up| Some(up) != top).count());
        let score =
            first + second - MISMATCH_COST * mismatch - STEP_COST * (steps[0] + steps[1]) as f64;
        (apart && mismatch < MOST_MISMATCH && sided && fits([a, b])).then_some((score, [a, b]))
    });
    best(scored, |pair| (pair.0 * SCORE_STEPS).round())
}
