//! Bends toes so that they stay out of the floor.
//!
//! Many captures have no toe motion. Their foot pushes off as one rigid piece about its ball, which
//! takes the tip of a shoe some 10 cm under the floor.

use crate::math::{Quat, Transform, UP, Vec3, flat, place, smoothstep, widen_pose};
use std::f64::consts::PI;
use throng_formats::{Rig, Skeleton};

/// How far the tip is beyond the toe joint, as a share of the way from the ankle to that joint. A
/// bare foot has about 0.55, and a shoe 0.7 to 0.9.
const TIP_SHARE: f64 = 0.8;
/// The radians that are added at most, about 75°. A person's toes bend by 60° to 90°.
const MOST_BEND: f64 = 1.3;
/// How much faster than the foot turns the bend is given up once the toes point backwards, as when
/// someone kneels with the instep on the floor. At 2, that starts some 50° past straight down.
const RELEASE: f64 = 2.0;

/// The toes of one foot.
pub(super) struct Toes {
    bone: usize,
    /// The height of their joint when standing.
    standing: f64,
    /// From the joint to the tip, in metres.
    length: f64,
    /// The directions that are ahead and up when standing, in the bone's frame.
    ahead: Vec3,
    up: Vec3,
}

impl Toes {
    /// Those of each foot that has them, on a rig with a standing reference.
    pub fn of(rig: &Rig) -> Vec<Self> {
        let of_side = |(side, name): (usize, &str)| {
            let standing = rig.humanoid.standing.as_ref()?;
            let role = |part: &str| rig.humanoid.bone(&format!("{name}{part}"));
            let (ankle, bone, pose) = (role("Foot")?, role("Toes")?, widen_pose(&standing.pose));
            let [heel, ball] = [ankle, bone].map(|bone| place(&rig.skeleton, &pose, Some(bone)));
            let (foot, to_bone) =
                (flat(ball.position() - heel.position()), ball.rotation.inverse());
            (foot.mag() > 0.0).then_some(Self {
                bone,
                standing: standing.toes?[side].into(),
                length: TIP_SHARE * foot.mag(),
                ahead: to_bone * foot.normalized(),
                up: to_bone * UP,
            })
        };
        ["left", "right"].into_iter().enumerate().filter_map(of_side).collect()
    }

    /// Turns the toes up until their tip is no lower than when standing. No joint of a leg moves.
    pub fn clear_floor(&self, skeleton: &Skeleton, pose: &mut [Transform]) {
        let placed = place(skeleton, pose, Some(self.bone));
        let [ahead, up] = [self.ahead, self.up].map(|own| (placed.rotation * own).y);
        // Bending swings the tip on a circle. It reaches this share of the length under the joint,
        // which is less than all of it on a foot that lies on its side.
        let uprightness = ahead.hypot(up);
        let room = (placed.position().y - self.standing).max(0.0) / (self.length * uprightness);
        if room < 1.0 {
            // The tip is too low from this pitch downwards, until as far short of pointing back.
            let (pitch, allowed) = ((-ahead).atan2(up), room.asin());
            let bend = (pitch - allowed).min(RELEASE * (PI - allowed - pitch));
            if bend > 0.0 {
                let radians = bend.min(MOST_BEND) * smoothstep(uprightness.min(1.0));
                let turn = Quat::about(self.ahead.cross(self.up), radians);
                pose[self.bone].rotation = (pose[self.bone].rotation * turn).normalized();
            }
        }
    }

    pub fn bone(&self) -> usize {
        self.bone
    }
}
