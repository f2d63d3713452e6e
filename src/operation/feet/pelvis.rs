//! Lowers the pelvis so that both feet reach their ground.

use super::climb::GroundChange;
use super::foot::Foot;
use super::lock::MAX_LIFT;
use super::memory::{Interval, Memory};
use crate::operation::bearing::BearingInLanes;
use throng_kernels::{Scalar, Vector};

/// The m/s at which a walker's hips rise or fall at most to follow its feet, at size 1, and that at
/// which they may still follow however fast the gait moves them.
const TOP_SPEED: f32 = 1.1;
const LEAST_SPEED: f32 = 0.3;

// The lengths below are shares of the leg's.

/// How far the pelvis may sink to let a foot reach the ground.
const MAX_DROP: f32 = 0.3;
/// How far a walker's may sink or rise. On stairs the lower foot is up to two risers under the host.
const MAX_CLIMB: f32 = 0.5;
/// How far a shuffler's pelvis comes back up in a second.
const RECOVERY: f32 = 0.4;
/// The stiffness of a walker's spring, in radians a second. It has all but settled within a swing.
const STIFFNESS: f32 = 10.0;
/// In this last share of its swing a walker's foot starts to take the pelvis down with it.
const REACHING: f32 = 0.3;
/// The share of a foot's pull that the spring takes up as speed, and the most speed a second from that.
const MOMENTUM: f32 = 0.5;
const FASTEST_PUSH: f32 = 0.25;

/// What the pelvis answers to in one frame.
pub(super) struct Pelvis<'a> {
    pub feet: &'a [Foot; 2],
    pub memories: &'a [Memory; 2],
    pub climbs: &'a [GroundChange; 2],
    /// Where the ankles go, as seen from a pelvis that does not sway.
    pub ankles: [Vector; 2],
    pub interval: &'a Interval,
    /// How far the ground itself has risen, as in a lift.
    pub heave: Scalar,
    pub shuffle: bool,
}

impl Pelvis<'_> {
    pub fn sink(&self, before: BearingInLanes) -> BearingInLanes {
        let (Foot { length: leg, size, plan, .. }, Interval { seconds, fresh, root, .. }) =
            (&self.feet[0], *self.interval);
        let needs = [0, 1].map(|side| self.feet[side].drop(self.ankles[side]));
        let pulled = [0, 1].map(|side| needs[side] * self.flagged_pull(side));
        let mut flagged = pulled[0].at_least(pulled[1]).clamp(0.0, *leg * MAX_DROP);
        if self.shuffle {
            let recovered = before.drop - *leg * RECOVERY * seconds;
            flagged = fresh.if_positive(flagged, recovered.at_least(flagged));
        }
        if plan.weight.is(0.0) {
            let zero = Scalar::from(0.0);
            return BearingInLanes { drop: flagged, speed: zero, hips: zero, shift: zero };
        }
        let (rest, carried) = self.floor();
        let sprung = self.spring(before, rest, carried);
        // Whatever the spring does, a foot that bears weight, or is about to, must be in reach.
        let reached = [0, 1].map(|side| {
            let pull = self.memories[side].step.mul_add(1.0 / REACHING, 1.0 - 1.0 / REACHING);
            let pull = pull.at_least(0.0).smooth() * (1.0 - self.feet[side].plan.unloaded);
            sprung.drop.lerp(needs[side].at_least(sprung.drop), pull)
        });
        let hips =
            (self.feet[0].hip + self.feet[1].hip).slice::<1>(1).mul_add(0.5, -root.slice::<1>(1));
        let [deepest, highest] = [hips - before.hips, before.hips - hips].map(|spared| {
            let own = *size * seconds;
            own.mul_add(TOP_SPEED, spared).at_least(own * LEAST_SPEED)
        });
        let (wanted, unchanged) = (reached[0].at_least(reached[1]), before.drop + carried);
        let drop = fresh
            .if_positive(wanted, wanted.clamp(unchanged - highest, unchanged + deepest))
            .clamp(*leg * -MAX_CLIMB, *leg * MAX_CLIMB);
        // A spring that is pushed down goes on a little, which rounds the bottom of the dip.
        let pushed =
            ((drop - sprung.drop) / seconds.at_least(1e-3)).mul_add(MOMENTUM, sprung.speed);
        let speed = pushed.at_most(sprung.speed.at_least(*leg * FASTEST_PUSH));
        let shift = (self.memories[0].shift + self.memories[1].shift) * 0.5;
        BearingInLanes { drop: flagged.lerp(drop, plan.weight), speed, hips, shift }
    }

    /// How much the pelvis sinks for a foot that goes by its stance flags, from 0 to 1.
    fn flagged_pull(&self, side: usize) -> Scalar {
        let foot = &self.feet[side];
        // Stance flags switch within a frame, which would jolt a pelvis that has far to go.
        let pull =
            if self.shuffle { 1.0 - foot.height / (foot.length * MAX_LIFT) } else { foot.contact };
        pull.clamp(self.memories[side].grip, 1.0)
    }

    /// The drop that puts the pelvis over the ground of the lower foot, and the change of the drop
    /// that would keep it level but for any slope or lift. So a walker's pelvis moves in the world,
    /// and it does not matter whether the host's height follows the treads or a ramp.
    fn floor(&self) -> (Scalar, Scalar) {
        let ([left, right], Interval { moved, root, .. }) = (self.climbs, *self.interval);
        let [standing, other] = [(left, right), (right, left)]
            .map(|(own, other)| own.to.switched(left.seeks, &other.to));
        let floor = standing.at(root) + standing.step_to(&other).at_most(0.0);
        (root.slice::<1>(1) - floor, moved.slice::<1>(1) - self.heave - moved.dot(standing.slope))
    }

    /// A critically damped spring towards `rest`.
    fn spring(&self, before: BearingInLanes, rest: Scalar, carried: Scalar) -> BearingInLanes {
        let Interval { seconds, fresh, .. } = *self.interval;
        let stretch = before.drop + carried - rest;
        // This is the exact solution, and so the same however the time is cut into frames.
        let (push, left) =
            (stretch.mul_add(STIFFNESS, before.speed) * seconds, (seconds * STIFFNESS).decay());
        BearingInLanes {
            drop: fresh.if_positive(rest, (stretch + push).mul_add(left, rest)),
            speed: fresh.if_positive(0.0.into(), push.mul_add(-STIFFNESS, before.speed) * left),
            ..before
        }
    }
}
