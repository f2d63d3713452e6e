//! Walks and runs. Each foot is placed on the ground first, and the legs are solved to it, so a
//! foot in stance is exactly still.
//!
//! A phase is a share of the cycle, counted from when a foot lands. Angles are degrees.

use super::recipe::{Arm, FootPose, PoseRecipe, foot_turn, looping_clip, turn};
use super::skeleton::{ANKLE_HEIGHT, BALL, SIDES};
use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul};
use throng_asset::math::smoothstep;
use throng_asset::{Clip, RootKey, math::Vec3, motion::FOOT_DOWN};
use throng_formats::{ClipKind, Cue};

/// The phase at which a walker's foot leaves the ground. A foot that leaves earlier is a runner's.
const WALKING_CONTACT: f64 = 0.56;
/// How much earlier a runner's leg is furthest forward, for each share of the cycle less in
/// contact.
const RUNNING_LEAD: f64 = 0.53;
/// The share of a swing over which the toes straighten, and over which they bend again.
const TOE_EASE: f64 = 0.45;
/// From the joint of the toes to the end of a shoe.
const TOE_LENGTH: f64 = 0.07;

#[derive(Clone, Copy)]
pub(super) struct GaitRecipe {
    pub name: &'static str,
    pub kind: ClipKind,
    pub velocity: Vec3,
    /// The frames in a cycle, and in a second.
    pub frames: (usize, f64),
    /// The phases at which the foot is flat, starts to peel off, and leaves the ground.
    pub contact: [f64; 3],
    /// The foot's pitch as it lands and as it leaves; positive is on the toes.
    pub pitch: [f64; 2],
    /// The power by which the heel rises: slowly while the foot bears all the weight, then fast.
    pub peel: f64,
    /// Where the left ankle is, sideways and forwards, in the middle of its contact.
    pub footing: [f64; 2],
    /// How far the swing arches above its plain curve, and at what share of the swing.
    pub lift: [f64; 2],
    /// The power of the arch's sine: the higher, the more gently it leaves and meets the ground.
    pub softness: f64,
    /// How far the hips go up and down, and the phase at which they are lowest.
    pub bob: [f64; 2],
    /// How much of that again at twice the rate, which makes the dips short and the crests long, as
    /// they are when a body vaults over a straight leg.
    pub vault: f64,
    pub sway: f64,
    /// How far the pelvis turns with the stride; the chest turns against it.
    pub twist: f64,
    pub lean: f64,
    /// How far the head is bowed.
    pub nod: f64,
    /// The arms' mean carriage.
    pub arm: Arm,
    /// How far the upper arm and the elbow swing.
    pub swing: [f64; 2],
}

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
            shift: Vec3::new(
                self.sway * over_left,
                -self.bob[0] * (dip + self.vault * (2.0 * dip * dip - 1.0)),
                0.0,
            ),
            pelvis: turn(-yaw, 0.6 * self.lean, list),
            chest: turn(0.9 * yaw, self.lean * (1.0 + 0.2 * dip), -0.3 * list),
            head: turn(0.15 * yaw, 0.4 * self.lean + self.nod, 0.0),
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
        let leaving = ((phase - peels) / (leaves - peels)).max(0.0).powf(self.peel);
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
        let ankle = path + Vec3::unit_y() * arch;
        // They point down no further than the ground lets them.
        let room = ankle.y + (foot_turn(sign, pitch) * BALL).y - (ANKLE_HEIGHT + BALL.y);
        let droop = (room / TOE_LENGTH).clamp(0.0, 1.0).asin().to_degrees();
        FootPose { ankle, pitch, toes: toes.max(pitch - droop), planted: [false; 2] }
    }
}

/// The cubic that leaves `from` at the rate `launch` and comes to rest at `to`.
fn ease<T: Add<Output = T> + Mul<f64, Output = T>>(from: T, launch: T, to: T, share: f64) -> T {
    let arrived = smoothstep(share);
    from * (1.0 - arrived) + launch * (share * (1.0 - share).powi(2)) + to * arrived
}
