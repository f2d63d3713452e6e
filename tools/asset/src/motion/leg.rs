//! Two-bone IK for a leg, in `f64`.

use crate::math::{
    Mat3, Placed, Quat, Transform, Vec3, across, direction, place, put, widen, widen_pose,
};
use throng_formats::{Rig, Skeleton};

/// A length in metres, or a sine, that is too small to give a direction.
const DEGENERATE: f64 = 1e-6;
/// The sine of the bend, about 15°, from which a leg shows its own hinge. Captured knees lean sideways
/// by up to about half of that.
const BENT: f64 = 0.25;

/// The joints of one leg. Twist bones may lie between them.
pub(super) struct LegChain {
    /// The hip, the knee and the ankle.
    pub joints: [usize; 3],
    /// From hip to knee to ankle when standing, in metres.
    pub length: f64,
    /// In the knee's frame; bending is a positive turn about it.
    hinge: Vec3,
}

impl LegChain {
    /// The left and the right leg of a rig with a standing reference.
    pub fn both(rig: &Rig) -> Option<[Self; 2]> {
        let standing = rig.humanoid.standing.as_ref()?;
        let pose = widen_pose(&standing.pose);
        let leg = |side: &str, hinge: [f32; 3]| {
            let bone = |part: &str| rig.humanoid.bone(&format!("{side}{part}"));
            let joints = [bone("UpperLeg")?, bone("LowerLeg")?, bone("Foot")?];
            let [a, b, c] = joints.map(|bone| place(&rig.skeleton, &pose, Some(bone)).position());
            let length = (b - a).mag() + (c - b).mag();
            (length > 0.0).then_some(Self { joints, length, hinge: widen(hinge) })
        };
        Some([leg("left", standing.hinges[2])?, leg("right", standing.hinges[3])?])
    }

    /// Brings the ankle as near to `target` as it can get. The knee keeps its sideways lean and
    /// bends forwards, even if it was bent backwards and the ankle does not move. The foot keeps its
    /// model rotation.
    pub fn reach(&self, skeleton: &Skeleton, pose: &mut [Transform], target: Vec3) {
        let placed = self.joints.map(|bone| place(skeleton, pose, Some(bone)));
        let [a, b, c] = placed.map(|joint| joint.position());
        let upper = (b - a).mag();
        let lower = (c - b).mag();
        let distance = (target - a).mag();
        if upper.min(lower).min(distance) < DEGENERATE {
            return;
        }
        let hinge = direction(across(self.hinge_now(&placed), c - a));
        let along = (target - a) / distance;
        let side = along.cross(hinge);
        if side.mag() < DEGENERATE {
            return;
        }
        let side = side.normalized();
        let distance = distance.clamp((upper - lower).abs().max(DEGENERATE), upper + lower);
        // By the law of cosines, the knee is this far along the line from the hip to the ankle.
        let down = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
        let out = (upper * upper - down * down).max(0.0).sqrt();
        // A knee that leans to the side keeps that lean, and does all further bending forwards.
        let (new_hinge, lean) = (side.cross(along), (b - a).dot(hinge).clamp(-out, out));
        let knee = a + along * down + side * (out * out - lean * lean).sqrt() + new_hinge * lean;
        let ankle = a + along * distance;
        let turns = [
            frame(knee - a, new_hinge) * frame(b - a, hinge).inverse(),
            frame(ankle - knee, new_hinge) * frame(c - b, hinge).inverse(),
            Quat::IDENTITY,
        ];
        for ((&bone, turn), before) in self.joints.iter().zip(turns).zip(placed) {
            let parent = place(skeleton, pose, skeleton.parent(bone));
            pose[bone].rotation = (parent.rotation.inverse() * turn * before.rotation).normalized();
        }
        // Some rigs hang their feet beside the legs, where turning a knee does not move them.
        if !skeleton.is_under(self.joints[2], self.joints[1]) {
            put(skeleton, pose, self.joints[2], ankle);
        }
    }

    /// The knee's axis in model space: the plane of the leg, which gives way to the stored hinge as
    /// the leg gets straight. There it is bent more to the side than forwards, and its plane swings
    /// right round.
    fn hinge_now(&self, placed: &[Placed; 3]) -> Vec3 {
        let [a, b, c] = placed.map(|joint| joint.position());
        let stored = placed[1].rotation * self.hinge;
        let bent = (b - a).normalized().cross((c - b).normalized());
        let own_share = (bent.dot(stored) / BENT).clamp(0.0, 1.0);
        let hinge = bent * own_share + stored * (BENT * (1.0 - own_share));
        if hinge.mag() > 1e-9 { hinge.normalized() } else { Vec3::zero() }
    }
}

/// The rotation that takes X along `way` and Y as near to `hinge` as that allows.
fn frame(way: Vec3, hinge: Vec3) -> Quat {
    let x = way.normalized();
    let z = x.cross(hinge).normalized();
    Quat::from_matrix(Mat3::new(x, z.cross(x), z))
}
