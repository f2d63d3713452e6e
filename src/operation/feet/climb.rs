//! Carries a foot's ground from where it took off to where it lands.
//!
//! The ground under a swinging foot is no guide, since it jumps at each edge. So a foot that has to
//! rise does that first and then goes on, and one that has to descend goes on first. Either way it
//! clears the edges in between, without asking where they are.

use super::foot::Foot;
use super::ground::Plane;
use super::memory::{Interval, Memory};
use throng_kernels::{Scalar, Vector};

/// The m/s at which an ankle rises or falls at most to change its ground, at size 1, and that at
/// which its ground may still change however fast the gait moves it.
const TOP_SPEED: f32 = 2.25;
const LEAST_SPEED: f32 = 0.3;

// The lengths below are shares of the leg's.

/// A swinging foot rises at the first speed, and by the second for each leg that is left to rise.
const RISING: [f32; 2] = [0.5, 6.0];
/// For each leg that it has yet to rise, it goes ahead by this share more slowly. It goes as much
/// faster for each that it has to descend. The limits keep it from stopping dead or darting.
const HOLDING_BACK: f32 = 3.5;
const HASTES: [f32; 2] = [0.1, 1.6];
/// A foot may be this far above its landing for each swing's time that is left, and it slows down
/// in about this last share of the swing.
const DESCENT: f32 = 0.73;
const SETTLING: f32 = 0.1;
/// It comes down to the other foot's ground this share of the swing earlier, since by then it has
/// passed any edge above that.
const PASSING: f32 = 0.3;

/// How the ground changes for one foot in one frame.
pub(super) struct GroundChange {
    /// What the foot had, after any heave.
    pub from: Plane,
    /// What is under it, or under its landing where it `seeks` one.
    pub to: Plane,
    pub seeks: Scalar,
    /// The other foot's ground.
    pub other: Plane,
}

impl GroundChange {
    /// The factor on the foot's speed along its step.
    pub fn haste(&self, foot: &Foot) -> Scalar {
        let rise = self.from.rise_to(&self.to) / foot.length;
        self.seeks
            .if_positive(rise.mul_add(-HOLDING_BACK, 1.0).clamp(HASTES[0], HASTES[1]), 1.0.into())
    }

    /// The slope of its ground once it has gone a share of the way that was left.
    pub fn slope(&self, share: Scalar) -> Vector {
        self.seeks.if_positive(self.from.slope.lerp(self.to.slope, share), self.to.slope)
    }

    /// The height of its ground, for the rest of its new memory. The gait has `lifted` it so far.
    pub fn base(&self, foot: &Foot, after: &Memory, lifted: Scalar, interval: &Interval) -> Scalar {
        let (from, now, leg) = (&self.from, after.ground(), foot.length);
        let (step, seconds) = (after.step, interval.seconds);
        let carried =
            (now.point - from.point).dot(from.slope + now.slope).mul_add(0.5, from.height());
        let wanted =
            self.seeks.if_positive(from.rise_to(&self.to), self.to.at(now.point) - carried);
        let [highest, deepest] = [-lifted, lifted].map(|spared| {
            let own = foot.size * seconds;
            own.mul_add(TOP_SPEED, spared).at_least(own * LEAST_SPEED)
        });
        let above = |left: Scalar| left * left / (left + SETTLING) * (leg * DESCENT);
        let beside_other = above((1.0 - PASSING - step).at_least(0.0))
            + self.to.step_to(&self.other).at_least(0.0);
        let down = (wanted + above(1.0 - step).at_most(beside_other)).at_most(0.0);
        let up = wanted.mul_add(RISING[1], leg * RISING[0]) * seconds;
        let swinging = wanted.if_positive(wanted.at_most(up), down).clamp(-deepest, highest);
        // A host that moves its character up or down at once takes the feet along.
        let leeway = interval.moved.slice::<1>(1).abs();
        // While time stands still, as in an editor, feet without a plan take a new ground at once.
        let leeway = (seconds + foot.plan.rules).if_positive(leeway, leg);
        carried
            + self.seeks.if_positive(swinging, wanted.clamp(-deepest - leeway, highest + leeway))
    }
}
