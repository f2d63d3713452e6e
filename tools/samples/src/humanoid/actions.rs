//! Sitting and shaking hands: the clips that leave the idle with both feet where it has them.
//!
//! Lengths here are metres and angles degrees.

use super::recipe::{Arm, PoseRecipe, clip_of, turn};
use super::skeleton::{ARMS, HIP_JOINT, HIPS_HEIGHT, LEGS, SIDES, on_side, skeleton};
use super::standing::idle_start;
use std::f64::consts::TAU;
use std::sync::LazyLock;
use throng_asset::Clip;
use throng_asset::math::{Vec3, model_pose, rest_pose, smoothstep};
use throng_formats::{ClipKind, Skeleton};

/// 1.2 s. The knees bend fast, and at half this rate the feet would slip between frames.
const TRANSFER_FRAMES: (usize, f64) = (72, 60.0);
/// Four seconds: one breath, as in the idle.
const SIT_FRAMES: (usize, f64) = (120, 30.0);
/// Two seconds, at a rate that gives each pump enough frames to be round.
const HANDSHAKE_FRAMES: (usize, f64) = (120, 60.0);

/// The height of an ordinary chair.
const SEAT_HEIGHT: f64 = 0.45;
/// How far the hip joints are over the seat: the radius of the top of the mannequin's thigh.
const SEAT_TO_HIP_JOINT: f64 = 0.078;
/// How far the seated hips are behind the root. It leaves the knees just ahead of the ankles.
const SEAT_BEHIND: f64 = 0.4;
/// A seated pelvis rolls back and the chest tips forward, which rounds the back a little.
const SEATED_PELVIS_PITCH: f64 = -6.0;
const SEATED_CHEST_PITCH: f64 = 7.0;

/// How far the trunk tips to keep the weight near the feet while the hips are behind them.
const LEAN: f64 = 40.0;
/// The shares of that lean which the pelvis and the head take. People bend mostly at the hips, and
/// keep looking ahead.
const PELVIS_LEAN: f64 = 0.8;
const HEAD_LEAN: f64 = 0.45;

/// How far a seated wrist is from the hip to the knee, as a share. A standing one is at the hip.
const WRIST_ALONG_THIGH: f64 = 0.48;
/// The further share that it slides in a lean, or the elbow would fold far behind the back.
const WRIST_SLIDE: f64 = 0.26;
/// From the thigh's bone to the left wrist, outwards and over its front: clear of its flesh.
const WRIST_OFF_THIGH: [f64; 2] = [0.025, 0.085];
/// The way in which the left elbow points: back, and out far enough to clear the waist.
const RESTING_ELBOW: Vec3 = Vec3::new(0.35, 0.0, -1.0);
/// How far an arm swings out on its way, so that the hand goes around the thigh and not through it.
const AROUND_THIGH: f64 = 6.0;
/// Turns the palm down on the thigh.
const RESTING_PALM: f64 = -68.0;
/// Bends the hand back to lie along the thigh, upright and at the full lean.
const RESTING_WRIST: [f64; 2] = [-18.0, -24.0];

/// The right wrist in a handshake. It puts the palm beside the centre line and 0.45 m ahead, where
/// it meets that of someone who stands 0.9 m away.
const GRIP: Vec3 = Vec3::new(-0.05, 1.05, 0.39);
/// The way in which the right elbow points: down, and a little out.
const GRIP_ELBOW: Vec3 = Vec3::new(-0.2, -1.0, -0.5);
/// Keeps the palm upright and facing left.
const GRIP_PALM: f64 = -4.0;
/// The chest's yaw and pitch, which bring the right shoulder near enough for a bent elbow.
const GRIP_CHEST: [f64; 2] = [11.0, 9.0];
/// A polite handshake: three pumps, each of this much up and down.
const PUMPS: f64 = 3.0;
const PUMP_HEIGHT: f64 = 0.025;

/// Rounds of solving an arm. One is not enough, because the collarbone follows the arm.
const REACH_ROUNDS: usize = 4;

/// Rises from 0 at `start` to 1 at `end`, at rest at both.
fn ramp(share: f64, start: f64, end: f64) -> f64 {
    let along = ((share - start) / (end - start)).clamp(0.0, 1.0);
    smoothstep(along)
}

fn mix([from, to]: [f64; 2], share: f64) -> f64 {
    from + (to - from) * share
}

fn mix_arms(from: Arm, to: Arm, share: f64) -> Arm {
    Arm {
        forward: mix([from.forward, to.forward], share),
        outward: mix([from.outward, to.outward], share),
        twist: mix([from.twist, to.twist], share),
        elbow: mix([from.elbow, to.elbow], share),
        palm: mix([from.palm, to.palm], share),
        wrist: mix([from.wrist, to.wrist], share),
    }
}

/// The model-space positions of a bone and of the two that follow it down its limb.
fn joints(recipe: &PoseRecipe, first: usize) -> [Vec3; 3] {
    static SKELETON: LazyLock<Skeleton> = LazyLock::new(skeleton);
    let placed = model_pose(&SKELETON, &recipe.pose(&rest_pose(&SKELETON)));
    [0, 1, 2].map(|link| placed[first + link].position())
}

/// The arm that puts its wrist at `target`, or as near as it can, with its elbow towards `pole`.
/// Both are in model space.
fn reaching(mut recipe: PoseRecipe, side: usize, target: Vec3, pole: Vec3) -> Arm {
    let (sign, to_chest) = (SIDES[side], recipe.chest.inverse());
    for _ in 0..REACH_ROUNDS {
        let [shoulder, elbow, wrist] = joints(&recipe, ARMS[side] + 1);
        let (upper_length, lower_length) = ((elbow - shoulder).mag(), (wrist - elbow).mag());
        let span = to_chest * (target - shoulder);
        let along = span.normalized();
        let aside = along.cross(to_chest * pole).cross(along).normalized();
        // The law of cosines gives the angle between the upper arm and the line to the target.
        let cosine = (upper_length.powi(2) + span.dot(span) - lower_length.powi(2))
            / (2.0 * upper_length * span.mag());
        let (sine, cosine) = cosine.min(1.0).acos().sin_cos();
        let upper = along * cosine + aside * sine;
        let lower = (span - upper * upper_length).normalized();

        // These undo, one at a time, the turns from which a recipe builds an arm.
        let arm = &mut recipe.arms[side];
        arm.forward = upper.z.atan2(-upper.y).to_degrees();
        arm.outward = (sign * upper.x).asin().to_degrees();
        let forearm = turn(0.0, -arm.forward, sign * (arm.outward - 90.0)).inverse() * lower;
        arm.twist = forearm.y.atan2(forearm.z).to_degrees();
        arm.elbow = forearm.y.hypot(forearm.z).atan2(sign * forearm.x).to_degrees();
    }
    recipe.arms[side]
}

/// How far each part has gone, from 0 as in the idle to 1.
#[derive(Clone, Copy)]
struct Sitting {
    hips_back: f64,
    hips_down: f64,
    hands_on_thighs: f64,
    /// This is 0 when seated too, and 1 only on the way.
    lean: f64,
}

impl Sitting {
    const SEATED: Self = Self { hips_back: 1.0, hips_down: 1.0, hands_on_thighs: 1.0, lean: 0.0 };

    /// The moment, for a person who would otherwise be `standing`.
    fn recipe(self, standing: PoseRecipe) -> PoseRecipe {
        let seated_shift = SEAT_HEIGHT + SEAT_TO_HIP_JOINT - HIP_JOINT.y - HIPS_HEIGHT;
        let lean = LEAN * self.lean;
        let pelvis = SEATED_PELVIS_PITCH * self.hips_down + PELVIS_LEAN * lean;
        let mut recipe = PoseRecipe {
            shift: Vec3::new(
                standing.shift.x,
                mix([standing.shift.y, seated_shift], self.hips_down),
                mix([standing.shift.z, -SEAT_BEHIND], self.hips_back),
            ),
            pelvis: turn(0.0, pelvis, 0.0) * standing.pelvis,
            chest: turn(0.0, SEATED_CHEST_PITCH * self.hips_down + lean, 0.0) * standing.chest,
            head: turn(0.0, HEAD_LEAN * lean, 0.0) * standing.head,
            ..standing
        };
        recipe.arms = [0, 1].map(|side| {
            let share = self.hands_on_thighs;
            let arm = mix_arms(standing.arms[side], self.resting_arm(recipe, side), share);
            // The parabola is 1 halfway and 0 at both ends.
            Arm { outward: arm.outward + AROUND_THIGH * 4.0 * share * (1.0 - share), ..arm }
        });
        recipe
    }

    /// The arm with its hand on its thigh.
    fn resting_arm(self, recipe: PoseRecipe, side: usize) -> Arm {
        let [hip, knee, _] = joints(&recipe, LEGS[side]);
        let front = (knee - hip).cross(Vec3::unit_x()).normalized();
        let target = hip
            + (knee - hip) * (WRIST_ALONG_THIGH * self.hips_down + WRIST_SLIDE * self.lean)
            + Vec3::unit_x() * (SIDES[side] * WRIST_OFF_THIGH[0])
            + front * WRIST_OFF_THIGH[1];
        let arm = reaching(recipe, side, target, on_side(RESTING_ELBOW, SIDES[side]));
        Arm { palm: RESTING_PALM, wrist: mix(RESTING_WRIST, self.lean) * self.hips_down, ..arm }
    }
}

/// A clip in place. `at` describes the moment at a share of its length.
fn action(name: &str, (steps, rate): (usize, f64), at: impl Fn(f64) -> PoseRecipe) -> Clip {
    let moments = Vec::from_iter((0..=steps).map(|step| at(step as f64 / steps as f64)));
    clip_of(name, ClipKind::Other, rate, Vec3::zero(), &moments)
}

/// Leans forward while the hips go back and down, and straightens once they are on the seat.
pub(super) fn sit_down() -> Clip {
    let standing = idle_start();
    action("sit_down", TRANSFER_FRAMES, |share| {
        let sitting = Sitting {
            hips_back: ramp(share, 0.0, 0.74),
            hips_down: ramp(share, 0.0, 0.78),
            hands_on_thighs: ramp(share, 0.0, 0.42),
            lean: ramp(share, 0.0, 0.5) - ramp(share, 0.55, 1.0),
        };
        sitting.recipe(standing)
    })
}

/// Breathes and looks about, with the hips still and the hands on the thighs.
pub(super) fn sit() -> Clip {
    let standing = idle_start();
    let mut clip = action("sit", SIT_FRAMES, |share| {
        // Both are zero at the ends, where the other clips join this one.
        let (sine, cosine) = (TAU * share.fract()).sin_cos();
        let (breath, glance) = ((1.0 - cosine) / 2.0, sine * (1.0 - cosine) / 2.0);
        let chest = standing.chest * turn(0.0, -2.5 * breath, 0.0);
        let head = standing.head * turn(8.0 * glance, -breath, 0.0);
        Sitting::SEATED.recipe(PoseRecipe { chest, head, ..standing })
    });
    clip.info.looping = true;
    clip
}

/// Leans forward on the seat, brings the hips over the feet, and straightens as they rise.
pub(super) fn stand_up() -> Clip {
    let standing = idle_start();
    action("stand_up", TRANSFER_FRAMES, |share| {
        let sitting = Sitting {
            hips_back: 1.0 - ramp(share, 0.22, 0.9),
            hips_down: 1.0 - ramp(share, 0.26, 1.0),
            hands_on_thighs: 1.0 - ramp(share, 0.58, 1.0),
            lean: ramp(share, 0.0, 0.38) - ramp(share, 0.42, 1.0),
        };
        sitting.recipe(standing)
    })
}

/// Offers the right hand, pumps it, and lets it fall.
pub(super) fn handshake() -> Clip {
    let standing = idle_start();
    action("handshake", HANDSHAKE_FRAMES, |share| {
        let offered = ramp(share, 0.0, 0.28) - ramp(share, 0.72, 1.0);
        // The pumps fill the middle half of the clip, and fade in and out so as not to jerk.
        let pumping = ramp(share, 0.25, 0.33) - ramp(share, 0.67, 0.75);
        let pump = pumping * (TAU * PUMPS * (share - 0.25) / 0.5).sin();
        let [yaw, pitch] = GRIP_CHEST;
        let bowed = |share: f64| turn(yaw * share, pitch * share, 0.0) * standing.chest;
        let gripping = PoseRecipe { chest: bowed(1.0), ..standing };
        let target = GRIP + Vec3::unit_y() * (PUMP_HEIGHT * pump);
        let arm = Arm { palm: GRIP_PALM, wrist: 0.0, ..reaching(gripping, 1, target, GRIP_ELBOW) };
        // The left arm swings forward against the bow, so that it still hangs.
        let left = Arm { forward: standing.arms[0].forward + pitch * offered, ..standing.arms[0] };
        PoseRecipe {
            chest: bowed(offered),
            arms: [left, mix_arms(standing.arms[1], arm, offered)],
            ..standing
        }
    })
}
