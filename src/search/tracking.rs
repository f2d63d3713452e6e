//! Follows the host's positions, or the velocity that it wants, in lanes.

use super::state::TrackedInLanes;
use crate::locomotion::{SMOOTHING_SECONDS, TOP_SPEED};
use crate::pose::World;
use std::f32::consts::LN_2;
use throng_kernels::{Scalar, Value, Vector};

/// The present velocity is averaged over about this long, against the jitter of a simulation.
const RECENT_SECONDS: f32 = 0.12;
/// A character makes up half of a change of its wanted velocity in about this long, as people do.
const HALF_LIFE: f32 = 0.27;
/// The stiffness, in radians a second, of the critically damped spring with that half-life.
const STIFFNESS: f32 = 2.0 * LN_2 / HALF_LIFE;

/// A level vector of x and z.
pub(super) fn level(ground: Value<2>) -> Vector {
    let [x, z] = ground.split();
    Vector::level(x, z)
}

/// The x and z of a vector.
fn ground(vector: Vector) -> Value<2> {
    Value::join([vector.slice(0), vector.slice(2)])
}

/// A velocity on its way to a goal, by a critically damped spring.
pub(super) struct VelocitySpring {
    goal: Vector,
    /// The velocity less the goal.
    gap: Vector,
    /// The acceleration, and that which would close the gap at the spring's own rate.
    push: Vector,
}

impl VelocitySpring {
    pub fn new(tracked: &TrackedInLanes, goal: Vector) -> Self {
        let gap = level(tracked.velocity) - goal;
        Self { goal, gap, push: gap.scaled(STIFFNESS) + level(tracked.acceleration) }
    }

    /// The move in so many seconds, which is the integral of `goal + (gap + push·t)·e^(−yt)`.
    pub fn travel(&self, seconds: f32) -> Vector {
        let left = (-STIFFNESS * seconds).exp();
        let by_gap = (1.0 - left) / STIFFNESS;
        let by_push = (by_gap - seconds * left) / STIFFNESS;
        self.goal.scaled(seconds) + self.gap.scaled(by_gap) + self.push.scaled(by_push)
    }

    /// The velocity and the acceleration after some seconds. This is the exact solution, and so the
    /// same however the time is cut into frames.
    fn after(&self, seconds: Scalar) -> [Vector; 2] {
        let left = (seconds * STIFFNESS).decay();
        let gap = self.push.mul_add(seconds, self.gap).scaled(left);
        [gap + self.goal, gap.mul_add(-STIFFNESS, self.push.scaled(left))]
    }
}

impl TrackedInLanes {
    /// Takes in the host's position, and gives its level move in this step too.
    pub fn follow_host(&self, world: &World, seconds: Scalar) -> (Self, Vector) {
        let moved = world.position * [1.0, 0.0, 1.0] - level(self.last);
        let speed = moved.length() / seconds.abs();
        let usable = speed.less(f32::INFINITY);
        let raw = moved.scaled((world.size * TOP_SPEED / speed).at_most(1.0) / seconds);
        // An exponential average comes out the same however the time is cut into frames.
        let [smoothing, easing] =
            [SMOOTHING_SECONDS, RECENT_SECONDS].map(|over| 1.0 - (seconds / over).decay());
        let [smooth, velocity, acceleration] =
            [self.smooth, self.velocity, self.acceleration].map(level);
        let change = (raw - velocity).scaled(easing / seconds.abs());
        let eased = |before: Vector, to: Vector, share: Scalar| {
            ground(usable.if_positive(before.lerp(to, share), before))
        };
        // A move in a frame without time counts in the next one.
        let waits = seconds.abs().if_positive(0.0.into(), moved.length().less(f32::INFINITY));
        let tracked = Self {
            last: ground(waits.if_positive(level(self.last), world.position)),
            smooth: eased(smooth, raw, smoothing),
            velocity: eased(velocity, raw, easing),
            acceleration: eased(acceleration, change, easing),
        };
        (tracked, usable.if_positive(moved, Vector::splat(0.0)))
    }

    /// Moves the velocity of a character that the host does not place towards a goal.
    pub fn follow_goal(&self, goal: Vector, world: &World, seconds: Scalar) -> Self {
        let goal = goal.scaled((world.size * TOP_SPEED / goal.length()).at_most(1.0));
        let [velocity, acceleration] =
            VelocitySpring::new(self, goal).after(seconds.abs()).map(ground);
        // The spring is smooth enough for a heading already.
        Self { smooth: velocity, velocity, acceleration, ..*self }
    }
}
