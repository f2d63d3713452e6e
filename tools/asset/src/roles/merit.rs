//! Scores candidate limbs, and pairs of them, by their names and proportions.

use super::evidence::Evidence;
use super::label::{BodyPart, Label};
use super::limbs::{LimbJoints, LimbKind, length};
use crate::math::{best, fork};

impl LimbKind {
    /// How well a name fits each of the three places in such a limb.
    pub(super) fn fit(self, label: &Label) -> [f64; 3] {
        use BodyPart::*;
        let fit = match (self, label.part) {
            (_, None) => [0.0; 3],
            (Self::Arm, Some(UpperArm)) | (Self::Leg, Some(UpperLeg)) => [4.0, -4.0, -4.0],
            (Self::Arm, Some(LowerArm)) | (Self::Leg, Some(LowerLeg)) => [-4.0, 4.0, -4.0],
            (Self::Arm, Some(Elbow)) | (Self::Leg, Some(Knee)) => [-4.0, 3.5, -4.0],
            (Self::Arm, Some(Arm)) | (Self::Leg, Some(Leg)) => [3.0, 2.5, 0.0],
            (Self::Arm, Some(Shoulder)) | (Self::Leg, Some(Hip)) => [1.5, -4.0, -4.0],
            (Self::Arm, Some(Hand)) | (Self::Leg, Some(Foot)) => [-4.0, -4.0, 4.0],
            (Self::Arm, Some(Wrist)) | (Self::Leg, Some(Ankle)) => [-4.0, -4.0, 3.0],
            (Self::Arm, Some(Palm)) => [-4.0, -4.0, 1.0],
            _ => [-4.0; 3],
        };
        if label.is_helper { fit.map(|fit: f64| fit.min(2.0) - 3.0) } else { fit }
    }
}

/// How many of a limb's names say left, less how many say right.
pub(super) fn leftness(evidence: &Evidence, limb: LimbJoints) -> i32 {
    limb.iter().filter_map(|&bone| evidence.labels[bone].side).map(|side| 1 - 2 * side as i32).sum()
}

/// How well names and proportions fit a limb; `None` if it cannot be one.
pub(super) fn merit(evidence: &Evidence, kind: LimbKind, limb: LimbJoints) -> Option<f64> {
    let ratio = evidence.distance(limb[0], limb[1]) / evidence.distance(limb[1], limb[2]);
    if !(0.2..=5.0).contains(&ratio) {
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
    let imbalance = ((ratio / 1.08).ln() / 0.3).powi(2) / 2.0;
    Some(names + 2.0 * f64::from(by_joint) - imbalance.min(2.0 + imbalance / 10.0))
}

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
        // In a file with two figures, a limb's nearest relative is its own figure's.
        let steps = [a[0], b[0]]
            .map(|bone| evidence.skeleton.lineage(bone).take_while(|&up| Some(up) != top).count());
        let score = first + second - 5.0 * mismatch - 0.05 * (steps[0] + steps[1]) as f64;
        (apart && mismatch < 0.3 && sided && fits([a, b])).then_some((score, [a, b]))
    });
    best(scored, |pair| (pair.0 * 1e3).round())
}
