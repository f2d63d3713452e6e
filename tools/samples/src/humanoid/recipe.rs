//! Turns a description of a moment (where the feet are, how the arms hang) into a pose.
//!
//! Angles here are degrees.

use super::skeleton::{
    ARMS, BACK, HEAD, HIP_JOINT, HIPS, HIPS_HEIGHT, LEG_BONE, LEGS, NECK, SIDES, on_side, skeleton,
};
use throng_asset::Clip;
use throng_asset::math::{Mat3, Quat, Transform, Vec3, rest_pose};
use throng_formats::{ClipKind, Probe};

/// The share of its length to which a leg may straighten. A locked knee would snap.
const REACH: f64 = 0.997;
/// How far each foot points outwards.
const TOE_OUT: f64 = 5.0;

/// A turn that tips forward by `pitch`, raises the left by `roll`, and then faces left by `yaw`.
pub(super) fn turn(yaw: f64, pitch: f64, roll: f64) -> Quat {
    Quat::yaw(yaw.to_radians())
        * Quat::about(Vec3::unit_x(), pitch.to_radians())
        * Quat::about(Vec3::unit_z(), roll.to_radians())
}

/// The rotation of a foot whose heel is raised by `pitch`.
pub(super) fn foot_turn(sign: f64, pitch: f64) -> Quat {
    turn(sign * TOE_OUT, pitch, 0.0)
}

#[derive(Clone, Copy)]
pub(super) struct FootPose {
    pub ankle: Vec3,
    /// Positive with the heel above the toes.
    pub pitch: f64,
    /// How far the toes are bent up.
    pub toes: f64,
    /// Whether the ankle, and the toes, are still on the ground.
    pub planted: [bool; 2],
}

/// An arm, from hanging straight down with its palm to the thigh.
#[derive(Clone, Copy)]
pub(super) struct Arm {
    pub forward: f64,
    pub outward: f64,
    /// About the upper arm; positive takes a bent forearm away from the body.
    pub twist: f64,
    pub elbow: f64,
    /// About the forearm; positive turns the palm forward.
    pub palm: f64,
    /// Positive bends the hand towards its palm.
    pub wrist: f64,
}

impl Arm {
    pub const HANGING: Self =
        Self { forward: -2.0, outward: 7.0, twist: -12.0, elbow: 14.0, palm: 0.0, wrist: 6.0 };
}

/// One moment. Rotations are in model space.
#[derive(Clone, Copy)]
pub(super) struct PoseRecipe {
    /// How far the hips are from where they rest.
    pub shift: Vec3,
    pub pelvis: Quat,
    pub chest: Quat,
    pub head: Quat,
    pub arms: [Arm; 2],
    pub feet: [FootPose; 2],
}

impl PoseRecipe {
    fn hip_joint(&self, side: usize) -> Vec3 {
        Vec3::unit_y() * HIPS_HEIGHT + self.shift + self.pelvis * on_side(HIP_JOINT, SIDES[side])
    }

    /// How far the hips could rise with both feet still in reach.
    fn headroom(&self) -> f64 {
        let over = |side: usize| {
            let leg = self.hip_joint(side) - self.feet[side].ankle;
            // By Pythagoras, this is the hip's height over the ankle with the leg at its longest.
            ((2.0 * LEG_BONE * REACH).powi(2) - leg.x * leg.x - leg.z * leg.z).sqrt() - leg.y
        };
        over(0).min(over(1))
    }

    pub fn pose(&self, rest: &[Transform]) -> Vec<Transform> {
        let mut pose = rest.to_vec();
        pose[HIPS].translation += self.shift;
        pose[HIPS].rotation = self.pelvis;
        let mut bend = |bones: &[usize], whole: Quat| {
            let each = Quat::IDENTITY.slerp(whole, 1.0 / bones.len() as f64);
            bones.iter().for_each(|&bone| pose[bone].rotation = each);
        };
        bend(&BACK, self.pelvis.inverse() * self.chest);
        bend(&[NECK, HEAD], self.chest.inverse() * self.head);
        for side in 0..2 {
            for (first, limb) in [(ARMS[side], self.arm(side)), (LEGS[side], self.leg(side))] {
                pose[first..].iter_mut().zip(limb).for_each(|(local, turn)| local.rotation = turn);
            }
        }
        pose
    }

    /// The local rotations of a shoulder, upper arm, lower arm and hand.
    fn arm(&self, side: usize) -> [Quat; 4] {
        let Arm { forward, outward, twist, elbow, palm, wrist } = self.arms[side];
        let sign = SIDES[side];
        // The collarbone follows a little of the arm's swing, and droops when the arm hangs.
        let shoulder = turn(-sign * 0.12 * forward, 0.0, sign * (0.15 * outward - 4.0));
        let upper = turn(0.0, -forward, sign * (outward - 90.0)) * turn(0.0, -twist, 0.0);
        let hand = turn(0.0, -palm, -sign * wrist);
        [shoulder, shoulder.inverse() * upper, turn(-sign * elbow, 0.0, 0.0), hand]
    }

    /// The local rotations of an upper leg, lower leg, foot and toes. The knee is over the toes.
    fn leg(&self, side: usize) -> [Quat; 4] {
        let foot = self.feet[side];
        let to_hip = self.hip_joint(side) - foot.ankle;
        let up = to_hip.normalized();
        let ahead = (foot_turn(SIDES[side] * 0.5, 0.0) * Vec3::unit_x()).cross(up).normalized();
        let straight = Quat::from_matrix(Mat3::new(up.cross(ahead), up, ahead));
        // The thigh and the shin are equally long, so each leans from the straight line by this.
        let half_bend = (to_hip.mag() / (2.0 * LEG_BONE)).acos().to_degrees();
        let [thigh, shin] = [-half_bend, half_bend].map(|pitch| straight * turn(0.0, pitch, 0.0));
        [
            self.pelvis.inverse() * thigh,
            thigh.inverse() * shin,
            shin.inverse() * foot_turn(SIDES[side], foot.pitch),
            turn(0.0, -foot.toes, 0.0),
        ]
    }
}

/// A loop of `steps` frames at `rate` a second, with the hips as high as the legs allow.
/// `at` describes the moment at a share of the loop.
pub(super) fn looping_clip(
    name: &str,
    kind: ClipKind,
    (steps, rate): (usize, f64),
    velocity: Vec3,
    at: impl Fn(f64) -> PoseRecipe,
) -> Clip {
    let mut clip = clip_of(name, kind, rate, velocity, &raised_loop(steps, at));
    clip.info.looping = true;
    clip
}

/// The moments of a loop, from its start to its start again, all raised as far as the legs allow.
pub(super) fn raised_loop(steps: usize, at: impl Fn(f64) -> PoseRecipe) -> Vec<PoseRecipe> {
    let mut moments: Vec<_> =
        (0..=steps).map(|step| at((step % steps) as f64 / steps as f64)).collect();
    let rise = moments.iter().map(PoseRecipe::headroom).fold(f64::INFINITY, f64::min);
    moments.iter_mut().for_each(|moment| moment.shift.y += rise);
    moments
}

/// A clip that does not loop, with a frame for each moment and `rate` of them a second.
pub(super) fn clip_of(
    name: &str,
    kind: ClipKind,
    rate: f64,
    velocity: Vec3,
    moments: &[PoseRecipe],
) -> Clip {
    let steps = moments.len() - 1;
    let rest = rest_pose(&skeleton());
    let poses = moments.iter().map(|moment| moment.pose(&rest)).collect();
    let mut clip = Clip::new(name, (steps as f64 / rate) as f32, poses);
    let flags = |moment: &PoseRecipe| {
        std::array::from_fn(|point| f32::from(moment.feet[point / 2].planted[point % 2]))
    };
    clip.stance = Some(moments.iter().map(flags).collect());
    let heights = || moments.iter().map(|moment| moment.shift.y as f32);
    let hips = [heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max)];
    let ground_velocity = Some([velocity.x as f32, velocity.z as f32]);
    clip.info.probe = Some(Probe { hips, lowest_foot: 0.0, ground_velocity });
    clip.info.kind = kind;
    clip
}
