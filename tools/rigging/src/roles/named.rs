//! Finds limbs by their names.

use super::evidence::Evidence;
use super::label::{BodyPart, Side};
use super::limbs::{LimbJoints, LimbKind};
use super::merit::{TELLING_NAME, best_pair, leftness, merit};
use super::vrm::give;
use throng_asset::math::{best, fork};
use throng_formats::Humanoid;

/// The left and right limb that the names give, in either order.
pub(super) fn pair(evidence: &Evidence, kind: LimbKind) -> Option<[LimbJoints; 2]> {
    best_pair(evidence, &limbs(evidence, kind), |_| true).map(|pair| pair.1)
}

/// The roles of the limbs that names alone give, for saying what is missing.
pub(super) fn roles(evidence: &Evidence) -> Humanoid {
    let mut found = Humanoid::default();
    for (kind, side) in
        LimbKind::BOTH.into_iter().flat_map(|kind| Side::BOTH.map(|side| (kind, side)))
    {
        let on_side =
            |(_, limb): &(f64, LimbJoints)| leftness(evidence, *limb) * (1 - 2 * side as i32) > 0;
        let limb = best(limbs(evidence, kind).into_iter().filter(on_side), |limb| limb.0);
        for (role, bone) in kind.roles(side).iter().zip(limb.into_iter().flat_map(|limb| limb.1)) {
            give(&mut found, role, Some(bone));
        }
        // Where the hand or foot is missing, the two bones above it are still found.
        for (place, role) in kind.roles(side)[..2].iter().enumerate().filter(|_| limb.is_none()) {
            let fit = |bone: &usize| kind.fit(&evidence.labels[*bone])[place];
            let free = evidence.bones().filter(|&bone| found.role(bone).is_none());
            let named = free.filter(|bone| {
                evidence.labels[*bone].side == Some(side) && fit(bone) > TELLING_NAME
            });
            let bone = best(named, fit);
            give(&mut found, role, bone);
        }
    }
    let legs = found.bone("leftUpperLeg").zip(found.bone("rightUpperLeg"));
    give(&mut found, "hips", legs.and_then(|(left, right)| fork(evidence.skeleton, left, right)));
    found
}

/// The most bones named like a hand or foot that are tried. A rig with controls has a few for each
/// limb, so this only bounds the work on a file of many figures.
const MOST_ENDS: usize = 64;
/// How many bones above a hand or foot may be its limb's. That leaves room for several twist bones
/// in each half of the limb, and every two of them are tried.
const MOST_LIMB_BONES: usize = 10;
/// The points for a bone that moves a skin, and against one of Rigify's `ORG-` copies. They choose
/// between chains of the same names and shape, and are too few to outweigh a better name.
const DEFORMING_BONUS: f64 = 0.3;
/// The points that the names of the upper and lower bone must have together. One plain name gives
/// that many, but `shoulder` above a nameless bone does not, and is left to the search by shape.
const LEAST_NAME_POINTS: f64 = 3.0;
/// The points against a hand or foot that does not hang from its limb. They cancel its exact name,
/// so that an IK target loses to the real hand wherever there is one.
const DETACHED_COST: f64 = 4.0;
/// For each bone named like a hand or foot, the best limb that ends in it.
fn limbs(evidence: &Evidence, kind: LimbKind) -> Vec<(f64, LimbJoints)> {
    let fit = |bone: usize, place: usize| kind.fit(&evidence.labels[bone])[place];
    let scored = |limb: LimbJoints| {
        // The second bone of a name, such as `thigh.L.001`, only spreads the first one's twist.
        let repeats = |&&bone: &&usize| {
            let parent = evidence.skeleton.parent(bone).filter(|parent| !limb.contains(parent));
            parent.is_some_and(|parent| {
                // Two shoulders may be a collarbone and an arm, which their lengths tell apart.
                evidence.labels[parent].letters() == evidence.labels[bone].letters()
                    && !matches!(
                        evidence.labels[bone].part,
                        Some(BodyPart::Shoulder | BodyPart::Hip)
                    )
                    && !evidence.is_connector(parent)
            })
        };
        let deforming: f64 = limb.iter().map(|&bone| evidence.carries(bone)).sum();
        let odd = limb.iter().filter(repeats).count() + usize::from(evidence.is_connector(limb[0]));
        let odd = odd as f64 - DEFORMING_BONUS * deforming;
        let named = fit(limb[0], 0) + fit(limb[1], 1) >= LEAST_NAME_POINTS;
        // A `Shoulder` that an `Arm` follows is a collarbone, even if it gives better proportions.
        let mut passed = evidence.skeleton.lineage(limb[1]).skip(1).take_while(|&up| up != limb[0]);
        let starts_early = passed.any(|bone| fit(bone, 0) > fit(limb[0], 0));
        Some((merit(evidence, kind, limb).filter(|_| named && !starts_early)? - odd, limb))
    };
    let ending_in = |end: usize| {
        let above: Vec<usize> =
            evidence.skeleton.lineage(end).skip(1).take(MOST_LIMB_BONES).collect();
        let pairs = (0..above.len())
            .flat_map(|lower| (lower + 1..above.len()).map(move |upper| (upper, lower)));
        let attached = pairs.filter_map(|(upper, lower)| scored([above[upper], above[lower], end]));
        best(attached, |limb| limb.0).or_else(|| {
            // A hand or foot that an IK rig drives may hang anywhere.
            let side = evidence.labels[end].side?;
            let lowers = evidence.bones().filter(|&bone| {
                fit(bone, 1) > TELLING_NAME && evidence.labels[bone].side == Some(side)
            });
            let found =
                lowers.filter_map(|lower| scored([evidence.skeleton.parent(lower)?, lower, end]));
            best(found, |limb| limb.0).map(|(score, limb)| (score - DETACHED_COST, limb))
        })
    };
    evidence
        .bones()
        .filter(|&bone| fit(bone, 2) > 0.0)
        .take(MOST_ENDS)
        .filter_map(ending_in)
        .collect()
}
