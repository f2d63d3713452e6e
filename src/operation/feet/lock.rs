//! Decides whether a foot stays where it is, and moves one that does not.
//!
//! A foot remembers where its ankle and toe were. While it is locked, whichever of the two bears
//! the weight stays there, so the lock passes from heel to toe without a jump. A foot that lets go
//! takes a step: to the landing that a walker's plan has for it, or else back to the animation.

use super::climb::GroundChange;
use super::foot::{Foot, LEVEL};
use super::memory::{Interval, Memory};
use super::treads::LOWEST_STEP;
use std::f32::consts::PI;
use throng_kernels::{Quat, Scalar, Vector};

/// A foot locks above this stance, and lets go below the next. The gap between them keeps a blend
/// whose stance hovers around a half from flickering.
const LOCK_ABOVE: f32 = 0.6;
const RELEASE_BELOW: f32 = 0.4;
/// A foot takes this long to grip the ground or let go, and at least this long for a step.
const FADE_SECONDS: f32 = 0.1;
/// A shuffling step takes up to this much longer, the further it goes. One that corrects a take has
/// a longer way, and more time.
const LONG_STEP_SECONDS: f32 = 0.2;
const LONG_TAKE_STEP_SECONDS: f32 = 0.3;
/// A walker's swing takes at least this long, also for a foot that joins it late.
const SHORTEST_SWING_SECONDS: f32 = 0.18;
/// At this share of its swing a foot has under 3% of its way left.
const ARRIVED: f32 = 0.9;
/// A sole follows the ground up to this slope, which is about as far as an ankle bends.
const MAX_TILT: f32 = PI / 6.0;

// The lengths below are shares of the leg's.

/// How far a locked foot may be from the animation before it lets go.
const SLACK: f32 = 0.25;
/// How high a step back to the animation is lifted at most.
pub(super) const MAX_LIFT: f32 = 0.06;
/// How high a shuffling foot stays while it is not locked.
const CLEARANCE: f32 = 0.02;
/// A take's foot that is lower than this waits for the other to come down. Fades and short strides
/// leave gaps between the stances of a walk, and only a runner's foot gets higher in one.
const WAITING_HEIGHT: f32 = 0.04;
/// How high a walker lifts a foot at least, and by how much less where the gait has its full stride
/// and so a lift of its own.
const LEAST_LIFT: [f32; 2] = [0.04, 0.02];
/// The share of a walker's swing in which the gait's own lift fades in.
const LIFTING: f32 = 0.125;
/// A foot is at most this far from the animation, however far the host jumped, and a walker's this far.
const LONGEST_STEP: f32 = 0.5;
const LONGEST_STRIDE: f32 = 0.7;
/// A shuffling foot is set down at least this far to its own side of the other. A walker's is by the
/// first of the next in a full stride, and by the second on the spot, since slow people step wider.
const GAP: f32 = 0.08;
const WALKER_GAPS: [f32; 2] = [0.11, 0.17];
/// It goes at most this far out of its way for that.
const WIDEST_DETOUR: f32 = 0.4;
/// The drop of the pelvis that is as much strain on a shuffling foot as the whole slack.
const CROUCH: f32 = 0.09;

/// The shares of the slack at which a shuffling foot steps: if the other is down, and in any case.
const SHUFFLER_LIMITS: [f32; 2] = [0.4, 1.6];
/// The same for a walker, whose foot steps out of turn only when the host has outrun the plan.
const WALKER_LIMITS: [f32; 2] = [1.7, 2.2];
/// The same for a take, which has steps of its own. A foot that waited less would add nearly half as
/// many again in a jam.
const TAKE_LIMITS: [f32; 2] = [1.1, 1.6];
/// The radians that a body may turn over a locked foot, as much strain as the whole slack.
const TWIST: f32 = 1.0;
/// Beyond these radians a walker's foot pivots, and waits for its turn to step.
const PIVOT: f32 = 0.9;

/// One foot, with its memory, in one frame.
pub(super) struct Lock<'a> {
    pub foot: &'a Foot,
    pub before: &'a Memory,
    pub interval: &'a Interval,
    /// Whether feet hold their heading, step early and one at a time, and clear the ground.
    pub shuffle: bool,
    /// Given with a motion search. It is 1 where the legs play its takes, and 0 where they play something
    /// that has no steps of its own, such as a gesture. There a foot steps at less strain.
    pub of_takes: Option<Scalar>,
}

impl Lock<'_> {
    fn of_takes_or(&self, in_takes: f32, otherwise: f32) -> Scalar {
        let otherwise = Scalar::from(otherwise);
        self.of_takes.map_or(otherwise, |takes| takes.if_positive(in_takes.into(), otherwise))
    }

    /// How far the foot would be turned from the animation if it stayed.
    fn held_twist(&self) -> Scalar {
        if !self.shuffle {
            return 0.0.into();
        }
        let twist = (self.before.twist - self.interval.turned).short_way();
        self.foot.plan.rules.if_positive(twist.clamp(-PIVOT, PIVOT), twist)
    }

    /// How far its ankle is from the animation.
    fn held_offset(&self) -> Vector {
        (self.before.points[0] - self.foot.ankle) * LEVEL
    }

    /// How badly a locked foot needs a step, which is 1 at the end of the slack.
    pub fn strain(&self) -> Scalar {
        let (foot, offset) = (self.foot, self.held_offset());
        let mut strain = offset.length() / (foot.length * SLACK);
        if self.shuffle {
            let [held, free] =
                [foot.ankle + offset, foot.ankle].map(|at| foot.drop(at).at_least(0.0));
            let twist = foot.plan.rules.if_positive(0.0.into(), self.held_twist().abs() / TWIST);
            strain = strain
                .at_least(twist)
                .at_least((held - free) * (1.0 - foot.plan.unloaded) / (foot.length * CROUCH));
        }
        strain * self.before.locked
    }

    /// 1 where it stays locked, else 0.
    pub fn stays(&self, other_down: Scalar) -> Scalar {
        let foot = self.foot;
        let flagged = |at: usize| self.of_takes_or(TAKE_LIMITS[at], SHUFFLER_LIMITS[at]);
        let limits =
            [0, 1].map(|at| foot.plan.rules.if_positive(WALKER_LIMITS[at].into(), flagged(at)));
        let limit =
            if self.shuffle { other_down.if_positive(limits[0], limits[1]) } else { 1.0.into() };
        let mut is_meant = 1.0 - foot.contact.less(RELEASE_BELOW);
        if self.of_takes.is_some() {
            let is_low = foot.height.less(foot.length * WAITING_HEIGHT);
            is_meant = is_meant.at_least(is_low * (1.0 - other_down));
        }
        self.before.locked * is_meant * self.strain().less(limit)
    }

    /// The progress of its step before this frame and after it, and how far the step goes.
    fn progress(&self, leaves: Scalar) -> [Scalar; 3] {
        let (Foot { plan, length, .. }, before) = (self.foot, self.before);
        // A turn counts as the distance that is as much strain.
        let turn = self.held_twist().abs() * *length * (SLACK / TWIST);
        let way = leaves.if_positive(self.held_offset().length().at_least(turn), before.way);
        let longer = if self.shuffle { (way / (*length * SLACK)).at_most(1.0) } else { 0.0.into() };
        let long = if self.of_takes.is_some() { LONG_TAKE_STEP_SECONDS } else { LONG_STEP_SECONDS };
        let seconds = plan.rules.if_positive(1.0.into(), longer).mul_add(long, FADE_SECONDS);
        let seconds = plan.swings.if_positive(SHORTEST_SWING_SECONDS.into(), seconds);
        // A foot that is far ahead of its swing has missed a stance, as between two rare poses.
        let is_ahead = before.step.greater((plan.swung + 0.5).at_most(0.999)) * plan.swings;
        let from = leaves.if_positive(0.0.into(), is_ahead.if_positive(plan.swung, before.step));
        let end = plan.swings.if_positive(plan.swung.at_least(from), 1.0.into());
        [from, (from + self.interval.seconds / seconds).at_most(end), way]
    }

    /// Its new memory. `shift` moves its landing ahead, and `other` is the other foot's old memory.
    pub fn advance(
        &self,
        stays: Scalar,
        climb: &GroundChange,
        shift: Scalar,
        other: &Memory,
    ) -> Memory {
        let (foot, plan, before) = (self.foot, &self.foot.plan, self.before);
        let Interval { seconds, moved, fresh, .. } = *self.interval;
        let leaves = before.locked - stays;
        let [from, step, way] = self.progress(leaves);
        let is_over = 1.0 - step.less(1.0);
        let locked =
            ((1.0 - before.locked) * is_over).mul_add(foot.contact.greater(LOCK_ABOVE), stays);
        // The grip rises while the foot is locked, and falls at the same rate while it is not.
        let grip =
            locked.mul_add(2.0, -1.0).mul_add(seconds / FADE_SECONDS, before.grip).clamp(0.0, 1.0);
        // The foot goes this share of what is left, which follows a landing that moves.
        let share = (step.smooth() - from.smooth()) / (1.0 - from.smooth()).at_least(1e-9);
        let share = is_over.if_positive(1.0.into(), (share * climb.haste(foot)).at_most(1.0));

        let twist = before.locked.if_positive(self.held_twist(), before.twist);
        let twist = stays.if_positive(twist, twist * (1.0 - share));
        let slope = fresh.if_positive(climb.to.slope, climb.slope(share));
        let mut after = Memory { step, way, grip, locked, twist, slope, shift, ..*before };
        let sole = after.turn(foot).rotate(foot.sole);
        let held = foot.on_toe.if_positive(before.points[1] - sole, before.points[0]);

        // What a walker's foot has covered stays in the world as the character moves on.
        let carried = moved.mul_add(-plan.weight, before.offset);
        let offset = before.locked.if_positive(held - foot.home(), carried) * LEVEL;
        let aim = plan.ahead.mul_add(shift * plan.rules, plan.aim);
        // A walker's foot that is all but there comes straight down, whatever the body does, unless
        // it has a tread to fit.
        let stair = climb.other.step_to(&climb.to).abs().greater(foot.length * LOWEST_STEP);
        let is_there = is_over
            * plan.rules
            * from.greater(ARRIVED)
            * (1.0 - (fresh + shift.abs() + stair).greater(0.0));
        let astray = offset.lerp(aim, share * (1.0 - is_there)) - plan.animated;
        let longest = Scalar::from(LONGEST_STEP).lerp(LONGEST_STRIDE, plan.weight);
        let astray = astray.scaled((foot.length * longest / astray.length()).at_most(1.0));
        after.offset = astray + plan.animated;
        let ankle = stays.if_positive(held, self.beside(other, foot.ankle + astray, step));
        // The bearing point is kept as stored, so that rounding cannot walk it away.
        let keeps_toe = stays * foot.on_toe.greater(0.0);
        after.points = [ankle, keeps_toe.if_positive(before.points[1], ankle + sole)];

        after.over = self.over(&after, sole);
        let base = climb.base(foot, &after, after.over - before.over, self.interval);
        // Ground that is out of reach must not take the foot with it, or it would be long in returning.
        let level = self.interval.root.slice::<1>(1);
        let [lowest, highest] = [level - foot.length, level + foot.length];
        after.base = fresh.if_positive(climb.to.at(ankle), base).clamp(lowest, highest);
        after
    }

    /// A place for a stepping foot that is on its own side of the other.
    fn beside(&self, other: &Memory, place: Vector, step: Scalar) -> Vector {
        let Foot { outward, length, .. } = *self.foot;
        if !self.shuffle {
            return place;
        }
        let plan = &self.foot.plan;
        let gap = plan.share.mul_add(WALKER_GAPS[0] - WALKER_GAPS[1], WALKER_GAPS[1]);
        let overlap = length * plan.rules.if_positive(gap, GAP.into())
            - (place - other.points[0]).dot(outward);
        outward.mul_add(
            overlap.clamp(0.0, length * WIDEST_DETOUR)
                * (step * 2.0).at_most(1.0).smooth()
                * other.grip,
            place,
        )
    }

    /// How far the ankle is above its ground, with the rest of a new memory and its turned sole.
    fn over(&self, memory: &Memory, sole: Vector) -> Scalar {
        let (foot, plan, step) = (self.foot, &self.foot.plan, memory.step);
        let arch = step * (1.0 - step) * 4.0;
        // A step back to the animation is half as high as it is long.
        let lift = arch * (memory.way * 0.5).at_most(foot.length * MAX_LIFT);
        let floor = if self.shuffle { foot.length * CLEARANCE } else { 0.0.into() };
        let flagged = foot.height.at_least(floor).mul_add(1.0 - memory.grip, lift);
        let least = (plan.share * arch).mul_add(-LEAST_LIFT[1], LEAST_LIFT[0]) * arch * foot.length;
        // A gait may have its foot a little off the ground at the footfall, which settles with the grip.
        let own =
            memory.locked.if_positive(1.0 - memory.grip, (step * (1.0 / LIFTING)).at_most(1.0));
        let height = flagged.lerp((foot.height * own).at_least(least), plan.weight);
        // The ankle goes as high as it must for neither it nor the toe to be under that height.
        let for_toe = foot.heights[1] + sole.dot(memory.slope - [0.0, 1.0, 0.0]);
        foot.heights[0].at_least(for_toe) + height
    }
}

impl Memory {
    /// The memory of a foot that is just where the animation has it. A walker's is not locked but
    /// about to land, so that it finds its tread.
    pub fn blank(foot: &Foot) -> Self {
        let (zero, is_down) = (Scalar::from(0.0), foot.contact.greater(LOCK_ABOVE));
        Self {
            points: [foot.ankle, foot.ankle + foot.sole],
            offset: foot.plan.animated,
            step: 1.0.into(),
            way: zero,
            grip: is_down,
            locked: is_down * (1.0 - foot.plan.rules),
            over: zero,
            twist: zero,
            base: zero,
            slope: Vector::splat(0.0),
            shift: zero,
        }
    }

    /// How the foot is turned from its animated rotation.
    pub fn turn(&self, foot: &Foot) -> Quat {
        let tilted = foot.contact.at_least(self.grip).lerp(1.0, foot.plan.weight);
        let up = Vector::from([0.0, 1.0, 0.0]) - self.slope;
        Quat::tilt(up, MAX_TILT, tilted) * Quat::yaw(self.twist)
    }
}
