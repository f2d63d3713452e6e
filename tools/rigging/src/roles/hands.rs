//! Lends hands to a rig whose arms end at the forearms, so that it is handled as any other.
//!
//! The stand-ins come after the rig's own bones, which keep their indices. None is ever stored.

use super::label::{BodyPart, Label, Side};
use super::limbs::{ALONG_AXIS, LimbKind};
use throng_asset::Asset;
use throng_asset::math::{Posture, Transform, Vec3, children, is_along_axis};
use throng_formats::{Bone, Humanoid, Rig};

/// How near a bone must be to the estimated wrist to be a possible hand, in forearm lengths. The
/// estimate takes the forearm to be as long as the upper arm, which on people it roughly is.
const NEAR_WRIST: f64 = 0.25;

/// Runs `work` on the asset. If its arms have no hands, it has stand-ins until `work` returns.
pub(super) fn lending<T>(
    asset: &mut Asset,
    known: &Humanoid,
    work: impl FnOnce(&mut Asset) -> T,
) -> T {
    let Some(hands) = stand_ins(&asset.rig, known) else { return work(asset) };
    let own = asset.rig.skeleton.bones.len();
    let rests = hands.each_ref().map(|hand| Transform::from(hand.rest));
    asset.rig.skeleton.bones.extend(hands);
    asset.clips.iter_mut().flat_map(|clip| &mut clip.poses).for_each(|pose| pose.extend(rests));
    let result = work(asset);
    asset.clips.iter_mut().flat_map(|clip| &mut clip.poses).for_each(|pose| pose.truncate(own));
    asset.rig.skeleton.bones.truncate(own);
    let Humanoid { roles, standing } = &mut asset.rig.humanoid;
    roles.retain(|&(_, bone)| (bone as usize) < own);
    standing.iter_mut().for_each(|standing| standing.pose.truncate(own));
    result
}

/// A humanoid that lacks hands, with stand-ins for them.
pub(crate) fn with_hands(rig: &Rig) -> Option<Rig> {
    rig.humanoid.standing.as_ref()?;
    let hands = stand_ins(rig, &rig.humanoid)?;
    let mut rig = rig.clone();
    for (side, hand) in Side::BOTH.into_iter().zip(hands) {
        rig.humanoid.roles.push((side.role("Hand"), rig.skeleton.bones.len() as u32));
        rig.humanoid.standing.as_mut()?.pose.push(hand.rest);
        rig.skeleton.bones.push(hand);
    }
    Some(rig)
}

/// The left and right stand-in, if both arms plainly end at their forearms or at fingers on them.
fn stand_ins(rig: &Rig, known: &Humanoid) -> Option<[Bone; 2]> {
    let skeleton = &rig.skeleton;
    let labels = Label::of_bones(skeleton, known);
    let is_hand = |label: &Label| label.is(BodyPart::Hand) || label.is(BodyPart::Wrist);
    if labels.iter().any(is_hand) {
        return None;
    }
    let is_finger = |label: &Label| matches!(label.part, Some(BodyPart::Finger(_)));
    let children = children(skeleton);
    let rest = Posture::rest(skeleton);
    let hand = |side: Side| {
        let is_forearm = |&bone: &usize| {
            let [above, own, _] = LimbKind::Arm.fit(&labels[bone]);
            let ends = children[bone].iter().all(|&child| is_finger(&labels[child]));
            labels[bone].side == Some(side) && ends && own > above.max(0.0)
        };
        let forearm = (0..labels.len()).find(is_forearm)?;
        // Fingers that hang from the forearm itself show its line, but for the thumb.
        let knuckles =
            children[forearm].iter().filter(|&&bone| !labels[bone].is(BodyPart::Finger(Some(0))));
        let knuckles = Vec::from_iter(knuckles.map(|&bone| rest.locals()[bone].translation));
        let translation = match knuckles.len() {
            0 => along_forearm(skeleton.bones[forearm].rest.into()),
            count => knuckles.into_iter().sum::<Vec3>() / count as f64,
        };
        let tip = rest.at(forearm) + rest.rotation(forearm) * translation * rest.unit(forearm);
        // A bone at the wrist may be a hand under another name, which the user should give.
        let near = NEAR_WRIST * (tip - rest.at(forearm)).mag();
        let is_apart =
            |bone: usize| skeleton.is_under(bone, forearm) || (rest.at(bone) - tip).mag() > near;
        (0..labels.len()).all(is_apart).then(|| Bone {
            name: side.role("Hand"),
            parent: Some(forearm as u32),
            rest: Transform { translation, ..Transform::IDENTITY }.into(),
            flips: [false; 3],
        })
    };
    Some([hand(Side::Left)?, hand(Side::Right)?])
}

/// The step from the elbow to the wrist in the forearm's frame, taken to be as long as the upper
/// arm.
///
/// A rig that lays its upper arm along an axis lays its forearm along the same one. Any other rig
/// is taken to rest with straight arms.
fn along_forearm(forearm: Transform) -> Vec3 {
    let upper = forearm.translation;
    if is_along_axis(upper, ALONG_AXIS) { upper } else { forearm.rotation.inverse() * upper }
}
