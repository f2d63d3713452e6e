//! Gives roles to the toes, fingers, eyes and jaw.

use super::evidence::Evidence;
use super::fingers::fingers;
use super::label::{BodyPart, Side};
use super::limbs::{LimbJoints, Limbs};
use super::vrm::{FINGERS, finger_roles, give};
use throng_asset::math::best;
use throng_formats::Humanoid;

/// How far unnamed toes must be from the ankle, in shin lengths. In the corpus they are a quarter
/// of a shin away or more, and a bone much nearer than that is only a second ankle.
const LEAST_FOOT_LENGTH: f64 = 0.1;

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
        let named = face.iter().copied().filter(|&bone| {
            let label = &evidence.labels[bone];
            let last = ["eye", "eyeball", "目", "jaw", "jawroot"]
                .iter()
                .any(|end| label.letters().ends_with(end));
            label.is(part) && label.side == side && last
        });
        best(named, |&bone| evidence.carries(bone))
    };
    give(found, "jaw", feature(BodyPart::Jaw, None));
    for side in Side::BOTH {
        give(found, &side.role("Eye"), feature(BodyPart::Eye, Some(side)));
    }
}

fn toes(evidence: &Evidence, [_, knee, ankle]: LimbJoints) -> Option<usize> {
    let named =
        evidence.under(ankle).into_iter().filter(|&bone| evidence.labels[bone].is(BodyPart::Toe));
    best(named, |&bone| evidence.carries(bone)).or_else(|| {
        evidence.main_path(ankle).find(|&bone| {
            let label = &evidence.labels[bone];
            let apart =
                evidence.distance(ankle, bone) > LEAST_FOOT_LENGTH * evidence.distance(knee, ankle);
            apart && !label.is_helper && !label.is(BodyPart::Heel)
        })
    })
}
