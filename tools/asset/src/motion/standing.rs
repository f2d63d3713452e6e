//! Sets a pose on the floor, as a person stands.

use super::landmarks::Landmarks;
use super::leg::LegChain;
use crate::math::{Posture, Quat, Transform, UP, flat};
use throng_formats::Rig;

/// The share of its length to which a leg is straightened, which leaves the knee bent by about 11°.
const STRAIGHTEST: f64 = 0.995;

/// A pose with its hips over the origin and both feet flat on the floor, each turned out as it was.
///
/// The hips are at `hips_height`, or as near to it as the legs reach. A rig without a standing
/// reference or legs gives nothing.
pub fn stand_on_floor(rig: &Rig, pose: Vec<Transform>, hips_height: f64) -> Option<Vec<Transform>> {
    let skeleton = &rig.skeleton;
    let (landmarks, legs) = Landmarks::of(rig).zip(LegChain::both(rig))?;
    let standing = rig.humanoid.standing.as_ref()?;
    let reference = Posture::stored(skeleton, &standing.pose);
    let mut posture = Posture::new(skeleton, pose);
    let hips = posture.at(landmarks.hips);

    let mut height = hips_height;
    let goals = [0, 1].map(|side| {
        let [hip, knee, ankle] = legs[side].joints.map(|bone| posture.at(bone) - hips);
        let length = STRAIGHTEST * ((knee - hip).mag() + (ankle - knee).mag());
        // By Pythagoras, the hip joint can be this high over the ankle.
        let rise = (length * length - flat(ankle - hip).mag_sq()).max(0.0).sqrt();
        height = height.min(f64::from(standing.ankles[side]) + rise - hip.y);
        flat(ankle) + UP * f64::from(standing.ankles[side])
    });
    let loose = rig.loose_bones().into_iter().map(|(_, bone)| bone);
    let mut moved =
        Vec::from_iter(loose.chain([landmarks.hips]).map(|bone| (bone, posture.at(bone))));
    moved.sort_by_key(|&(bone, _)| bone);
    for (bone, position) in moved {
        posture.place(bone, position + UP * height - hips);
    }
    for point in &landmarks.points {
        let ankle = legs[point.side()].joints[2];
        let turned_out = Quat::yaw(posture.turn_from(&reference, ankle).heading());
        posture.orient(point.bone, turned_out * reference.rotation(point.bone));
    }
    let mut pose = posture.locals().to_vec();
    legs.iter().zip(goals).for_each(|(leg, goal)| leg.reach(skeleton, &mut pose, goal));
    Some(pose)
}
