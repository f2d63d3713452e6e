//! Walks and runs. Each foot is placed on the ground first, and the legs are solved to it, so a
//! foot in stance is exactly still.
//!
//! A phase is a share of the cycle, counted from when a foot lands. Angles are degrees.

use super::recipe::{Arm, FootPose, PoseRecipe, foot_turn, looping_clip, turn};
use super::skeleton::{ANKLE_HEIGHT, BALL, SIDES};
use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul};
use throng_asset::{Clip, RootKey, math::Vec3, motion::FOOT_DOWN};
use throng_formats::{ClipKind, Cue};

/// The share of a walker's peel that comes before the other foot lands. The heel rises slowly
/// while the foot bears all the weight, and is thrown up afterwards.
const EARLY_PEEL: f64 = 0.26;
/// The phase at which a walker's foot leaves the ground. A foot that leaves earlier is a runner's.
const WALKING_CONTACT: f64 = 0.6;
/// How much earlier a runner's leg is furthest forward, for each share of the cycle less in
/// contact.
const RUNNING_LEAD: f64 = 0.45;
/// The power by which the heel rises where the other foot does not land meanwhile: slowly at first.
const PEEL_POWER: f64 = 2.2;
/// The share of a swing over which the toes straighten, and over which they bend again.
const TOE_EASE: f64 = 0.45;

#[derive(Clone, Copy)]
pub(super) struct GaitRecipe {
    name: &'static str,
    kind: ClipKind,
    velocity: Vec3,
    /// The frames in a cycle, and in a second.
    frames: (usize, f64),
    /// The phases at which the foot is flat, starts to peel off, and leaves the ground.
    contact: [f64; 3],
    /// The foot's pitch as it lands and as it leaves; positive is on the toes.
    pitch: [f64; 2],
    /// Where the left ankle is, sideways and forwards, in the middle of its contact.
    footing: [f64; 2],
    /// How far the swing arches above its plain curve, and at what share of the swing.
    lift: [f64; 2],
    /// The power of the arch's sine: the higher, the more gently it leaves and meets the ground.
    softness: f64,
    /// How far the hips go up and down, and the phase at which they are lowest.
    bob: [f64; 2],
    sway: f64,
    /// How far the pelvis turns with the stride; the chest turns against it.
    twist: f64,
    lean: f64,
    /// The arms' mean carriage.
    arm: Arm,
    /// How far the upper arm and the elbow swing.
    swing: [f64; 2],
}

const WALK: GaitRecipe = GaitRecipe {
    name: "walk",
    kind: ClipKind::Walk,
    velocity: Vec3::new(0.0, 0.0, 1.35),
    frames: (64, 60.0),
    contact: [0.09, 0.32, 0.61],
    pitch: [-16.0, 46.0],
    footing: [0.075, -0.128],
    lift: [0.05, 0.41],
    softness: 1.15,
    bob: [0.021, 0.03],
    sway: 0.02,
    twist: 5.0,
    lean: 3.0,
    arm: Arm { forward: -4.0, elbow: 24.0, ..Arm::HANGING },
    swing: [17.0, 11.0],
};

const RUN: GaitRecipe = GaitRecipe {
    name: "run",
    kind: ClipKind::Run,
    velocity: Vec3::new(0.0, 0.0, 3.2),
    frames: (84, 120.0),
    contact: [0.04, 0.16, 0.33],
    pitch: [-8.0, 52.0],
    footing: [0.06, -0.12],
    lift: [0.19, 0.39],
    softness: 1.5,
    bob: [0.035, 0.14],
    sway: 0.01,
    twist: 7.0,
    lean: 9.0,
    arm: Arm {
        forward: -10.0,
        outward: 13.0,
        twist: -22.0,
        elbow: 92.0,
        palm: 0.0,
        ..Arm::HANGING
    },
    swing: [30.0, 12.0],
};

const WALK_SLOW: GaitRecipe = GaitRecipe {
    name: "walk_slow",
    velocity: Vec3::new(0.0, 0.0, 0.5),
    frames: (78, 60.0),
    contact: [0.07, 0.5, 0.64],
    pitch: [-8.0, 28.0],
    footing: [0.088, -0.06],
    lift: [0.04, 0.48],
    bob: [0.006, 0.04],
    sway: 0.028,
    twist: 2.5,
    lean: 2.0,
    arm: Arm { elbow: 18.0, ..Arm::HANGING },
    swing: [7.0, 4.0],
    ..WALK
};

/// The feet are far enough apart for the trailing one to close without touching the other.
const STEP_LEFT: GaitRecipe = GaitRecipe {
    name: "step_left",
    velocity: Vec3::new(0.4, 0.0, 0.0),
    frames: (54, 60.0),
    contact: [0.07, 0.52, 0.64],
    pitch: [8.0, 12.0],
    footing: [0.165, -0.03],
    lift: [0.05, 0.5],
    bob: [0.004, 0.05],
    sway: 0.035,
    twist: 0.0,
    arm: Arm { outward: 10.0, elbow: 20.0, ..Arm::HANGING },
    swing: [2.0, 2.0],
    ..WALK_SLOW
};

const STEP_RIGHT: GaitRecipe =
    GaitRecipe { name: "step_right", velocity: Vec3::new(-0.4, 0.0, 0.0), ..STEP_LEFT };

/// The toes land first and the heel leaves last, and the arms and pelvis swing the other way.
const STEP_BACK: GaitRecipe = GaitRecipe {
    name: "step_back",
    velocity: Vec3::new(0.0, 0.0, -0.4),
    frames: (72, 60.0),
    contact: [0.13, 0.54, 0.64],
    pitch: [18.0, -6.0],
    footing: [0.095, -0.05],
    lift: [0.045, 0.5],
    bob: [0.004, 0.08],
    twist: -2.0,
    swing: [-6.0, -3.0],
    ..WALK_SLOW
};

pub(super) const GAITS: [GaitRecipe; 6] = [WALK, RUN, WALK_SLOW, STEP_LEFT, STEP_RIGHT, STEP_BACK];

impl GaitRecipe {
    pub(super) fn clip(&self) -> Clip {
        let at = |phase| self.recipe(phase);
        let mut clip = looping_clip(self.name, self.kind, self.frames, self.velocity, at);
        let key = |frame: usize| {
            let place = self.velocity * clip.frame_time(frame);
            RootKey { x: place.x, z: place.z, yaw: 0.0 }
        };
        clip.root = Some((0..clip.poses.len()).map(key).collect());
        let cue = |name: &str, time: f32| Cue { name: name.to_owned(), time };
        let half = clip.info.duration / 2.0;
        clip.info.markers = vec![cue(FOOT_DOWN[0], 0.0), cue(FOOT_DOWN[1], half)];
        clip.info.events = clip.info.markers.clone();
        clip
    }

    /// The travel in one cycle.
    fn stride(&self) -> Vec3 {
        self.velocity * (self.frames.0 as f64 / self.frames.1)
    }

    fn recipe(&self, phase: f64) -> PoseRecipe {
        let peak_at = |peak: f64| (TAU * (phase - peak)).cos();
        // A runner's leg is furthest forward well before it lands, and a walker's as it lands.
        let left_forward = peak_at((self.contact[2] - WALKING_CONTACT).min(0.0) * RUNNING_LEAD);
        let over_left = peak_at(self.contact[2] / 2.0);
        // The hips dip once for each foot, and so twice in a cycle.
        let dip = (2.0 * TAU * (phase - self.bob[1])).cos();
        let arm = |sign: f64| Arm {
            forward: self.arm.forward - sign * self.swing[0] * left_forward,
            elbow: self.arm.elbow - sign * self.swing[1] * peak_at(0.04),
            ..self.arm
        };
        // The phases and factors from here on only shape the look; the feet do not depend on them.
        let yaw = self.twist * left_forward;
        let list = 0.6 * self.twist.abs() * peak_at(0.17);
        PoseRecipe {
            shift: Vec3::new(self.sway * over_left, -self.bob[0] * dip, 0.0),
            pelvis: turn(-yaw, 0.6 * self.lean, list),
            chest: turn(0.9 * yaw, self.lean * (1.0 + 0.2 * dip), -0.3 * list),
            head: turn(0.15 * yaw, 0.4 * self.lean, 0.0),
            arms: SIDES.map(arm),
            feet: [self.foot(SIDES[0], phase), self.foot(SIDES[1], (phase + 0.5) % 1.0)],
        }
    }

    /// A foot, relative to the moving root.
    fn foot(&self, sign: f64, phase: f64) -> FootPose {
        let leaves = self.contact[2];
        let foot =
            if phase <= leaves { self.in_contact(sign, phase) } else { self.in_swing(sign, phase) };
        let footing = Vec3::new(sign * self.footing[0], 0.0, self.footing[1]);
        FootPose { ankle: foot.ankle + footing + self.stride() * (leaves / 2.0 - phase), ..foot }
    }

    /// A foot that rolls over a footprint at the origin.
    fn in_contact(&self, sign: f64, phase: f64) -> FootPose {
        let [flat, peels, leaves] = self.contact;
        let landing = (1.0 - phase / flat).max(0.0);
        let since = |start: f64| ((phase - start) / (leaves - start)).max(0.0);
        let leaving = match peels < 0.5 && leaves > 0.5 {
            true => {
                // This slope has the heel `EARLY_PEEL` of the way up at 0.5, when the other foot
                // lands.
                let early = EARLY_PEEL * (leaves - peels) / (0.5 - peels);
                let late = since(0.5);
                early * since(peels) + (1.0 - early) * late.powi(2)
            }
            false => since(peels).powf(PEEL_POWER),
        };
        let pitch = self.pitch[0] * landing.powi(2) + self.pitch[1] * leaving;
        // A foot with raised toes turns about its ankle, and one with a raised heel about its ball.
        let pivot = if pitch < 0.0 { Vec3::zero() } else { BALL };
        let centre = foot_turn(sign, 0.0) * (pivot + Vec3::new(0.0, ANKLE_HEIGHT, 0.0));
        let ankle = centre - foot_turn(sign, pitch) * pivot;
        FootPose { ankle, pitch, toes: pitch.max(0.0), planted: [pitch <= 0.0, pitch >= 0.0] }
    }

    /// A foot on its way from the footprint at the origin to the next.
    fn in_swing(&self, sign: f64, phase: f64) -> FootPose {
        const INSTANT: f64 = 1e-4;
        let leaves = self.contact[2];
        let length = 1.0 - self.contact[2];
        let share = (phase - leaves) / length;
        let [from, after, to] = [leaves, leaves + INSTANT, 0.0].map(|at| self.in_contact(sign, at));
        let per_swing = length / INSTANT;
        let launch = (after.ankle - from.ankle) * per_swing;
        let path = ease(from.ankle, launch, to.ankle + self.stride(), share);
        let [height, peak] = self.lift;
        // The power takes `peak` to one half, which moves the top of the sine there.
        let arch = height * (PI * share.powf(0.5f64.ln() / peak.ln())).sin().powf(self.softness);
        let pitch = ease(from.pitch, (after.pitch - from.pitch) * per_swing * 0.5, to.pitch, share);
        // The toes straighten once they are clear of the ground, and bend again to land on it.
        let bent = |share: f64| ease(1.0, 0.0, 0.0, (share / TOE_EASE).min(1.0));
        let toes = from.toes * bent(share) + to.toes * bent(1.0 - share);
        FootPose { ankle: path + Vec3::unit_y() * arch, pitch, toes, planted: [false; 2] }
    }
}

/// The cubic that leaves `from` at the rate `launch` and comes to rest at `to`.
fn ease<T: Add<Output = T> + Mul<f64, Output = T>>(from: T, launch: T, to: T, share: f64) -> T {
    let arrived = share * share * (3.0 - 2.0 * share);
    from * (1.0 - arrived) + launch * (share * (1.0 - share).powi(2)) + to * arrived
}
