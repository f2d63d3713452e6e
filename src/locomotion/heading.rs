//! Turns a character towards where it goes, or where the host wants it to face, in lanes.

use crate::state::fields;
use std::f32::consts::TAU;
use throng_kernels::{Quat, Scalar, Vector};

/// The velocity is averaged over about this long, which is most of a step, and so most of the sway
/// of a tracked head.
pub(crate) const SMOOTHING_SECONDS: f32 = 0.4;
/// The heading starts to follow the velocity above the second speed, and holds under the first.
pub(super) const FOLLOW_SPEEDS: [f32; 2] = [0.1, 0.2];
/// In radians a second.
const TURN_RATE: f32 = TAU;

fields! {
    /// The way that the host wants a character to face.
    pub(crate) struct Heading / HeadingInLanes {
        yaw: f32,
        /// Positive if the host gave one, else 0.
        is_given: f32,
    }
}

impl Heading {
    #[inline]
    pub fn of(yaw: Option<f32>) -> Self {
        Self { yaw: yaw.unwrap_or(0.0), is_given: yaw.is_some().into() }
    }
}

/// What some seconds do to a heading.
#[derive(Clone, Copy)]
pub(crate) struct Turning {
    /// In radians.
    pub turn: Scalar,
    /// 1 while the heading follows the velocity.
    pub following: Scalar,
}

impl HeadingInLanes {
    /// Turns a character at a smoothed `velocity` from a yaw. It faces `ahead` of that yaw, and
    /// `following` is that of its last turning.
    pub fn turning(
        self,
        (yaw, ahead): (Scalar, f32),
        (velocity, following): (Vector, Scalar),
        seconds: Scalar,
    ) -> Turning {
        let [velocity_x, _, velocity_z] = velocity.split();
        let speed = (velocity * [1.0, 0.0, 1.0]).length();
        let [hold, follow] = FOLLOW_SPEEDS;
        let following = speed.greater(following.if_positive(hold.into(), follow.into()));
        // Under 1 m/s a character turns more slowly too, so that it does not spin in a jam.
        let most = self.is_given.if_positive(1.0.into(), following * speed.at_most(1.0))
            * (seconds.abs() * TURN_RATE);
        let wanted = self.is_given.if_positive(self.yaw, velocity_x.atan2(velocity_z)) - ahead;
        Turning { turn: (wanted - yaw).short_way().finite_or_zero().clamp(-most, most), following }
    }
}

impl Turning {
    /// A placement's rotation after it. Normalising may change the last bits, so one that does not
    /// turn is left alone.
    pub fn applied(&self, rotation: Quat) -> Quat {
        let turned = (Quat::yaw(self.turn) * rotation).unit_or(Quat::identity());
        self.turn.abs().if_positive(turned, rotation)
    }
}
