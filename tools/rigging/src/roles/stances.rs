//! Reads from a humanoid's clips how its feet are when they are flat on the floor.

use super::anatomy::Anatomy;
use throng_asset::math::{Posture, Quat, UP, Vec3, degrees, direction, quantile};

/// The most degrees from vertical for the shin and the torso in a frame that may show a stance.
/// Beyond them the figure kneels or lies, and its lowest foot is not on its sole.
const MOST_STANCE_LEAN: f64 = 45.0;
/// The share of frames that may be lower than the floor. The very lowest may be glitches or an
/// added T-pose, but a runner's foot is flat in so few frames that not many can be spared.
const FLOOR_QUANTILE: f64 = 0.02;
/// How near to its floor a foot is down, in leg lengths. It is about 1 cm on an adult, which takes
/// in the noise of a capture but not a heel that has begun to rise.
const FLOOR_BAND: f64 = 0.015;
/// Ankles whose lowest heights differ by more leg lengths than this were not both seen flat.
const MOST_UNEVEN: f64 = 0.035;

/// A foot flat on the ground.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    pub ankle: f64,
    pub toe: f64,
    /// In the foot's frame.
    pub up: Vec3,
}

impl Anatomy<'_> {
    /// For each side, the heights of the ankle and of the toes, or of the ankle again.
    pub fn heights(&self, posture: &Posture) -> [(f64, f64); 2] {
        [0, 1].map(|side| {
            let ankle = self.limbs.legs[side][2];
            (posture.at(ankle).y, posture.at(self.toes.map_or(ankle, |toes| toes[side])).y)
        })
    }

    /// The left and the right foot. One that never comes down, as in a dance on the other, is taken
    /// to stand like its twin. `rest` is any pose.
    pub fn stances(&self, motion: &[Posture], rest: &Posture) -> Option<[Stance; 2]> {
        let leg = self.limbs.leg_length(rest);
        let mut both = [self.stance(motion, 0, leg)?, self.stance(motion, 1, leg)?];
        let (low, high) = if both[0].ankle < both[1].ankle { (0, 1) } else { (1, 0) };
        if both[high].ankle - both[low].ankle > MOST_UNEVEN * leg {
            let to_toes = |side: usize| {
                let ankle = self.limbs.legs[side][2];
                self.toes.map_or(Vec3::zero(), |toes| {
                    rest.rotation(ankle).inverse() * rest.span(ankle, toes[side])
                })
            };
            let excess =
                degrees(to_toes(high), both[high].up) - degrees(to_toes(low), both[low].up);
            let pitch =
                Quat::about(direction(both[high].up.cross(to_toes(high))), excess.to_radians());
            both[high] = Stance { up: pitch.normalized() * both[high].up, ..both[low] };
        }
        Some(both)
    }

    /// A foot's usual heights and tilt when it is down, over the frames in which the figure is upright.
    fn stance(&self, motion: &[Posture], side: usize, leg: f64) -> Option<Stance> {
        let [_, knee, ankle] = self.limbs.legs[side];
        let upright = motion.iter().filter(|frame| {
            degrees(frame.span(ankle, knee), UP) < MOST_STANCE_LEAN
                && degrees(self.limbs.torso(frame), UP) < MOST_STANCE_LEAN
        });
        let stance = |frame: &Posture| {
            let (ankle_height, toe) = self.heights(frame)[side];
            Stance { ankle: ankle_height, toe, up: frame.rotation(ankle).inverse() * UP }
        };
        let frames: Vec<Stance> = upright.map(stance).collect();
        let when_lowest = |height: fn(&Stance) -> f64, value: &dyn Fn(&Stance) -> f64| {
            let floor = quantile(frames.iter().map(height), FLOOR_QUANTILE)?;
            let low =
                frames.iter().filter(|frame| (height(frame) - floor).abs() <= FLOOR_BAND * leg);
            quantile(low.map(value), 0.5)
        };
        let [x, y, z] = [0, 1, 2]
            .map(|axis| when_lowest(|foot| (foot.ankle + foot.toe) / 2.0, &|foot| foot.up[axis]));
        Some(Stance {
            ankle: when_lowest(|foot| foot.ankle, &|foot| foot.ankle)?,
            toe: when_lowest(|foot| foot.toe, &|foot| foot.toe)?,
            up: direction(Vec3::new(x?, y?, z?)),
        })
    }
}
