//! Turns the host's positions into a smooth velocity and a heading, in lanes.

use super::Waypoint;
use crate::state::{self, Advance, Field, Host, POSITION, ROTATION, StateLayout, fields};
use std::f32::consts::TAU;
use throng_kernels::{Quad, Quat, Scalar, Vector};

/// The velocity is averaged over about this long, which is most of a step, and so most of the sway
/// of a tracked head.
const SMOOTHING_SECONDS: f32 = 0.4;
/// The legs follow changes of speed this quickly, or they would be left behind.
const PACE_SECONDS: f32 = 0.12;
/// The heading starts to follow the velocity above the second speed, and holds under the first.
const FOLLOW_SPEEDS: [f32; 2] = [0.1, 0.2];
/// In radians a second.
const TURN_RATE: f32 = TAU;
/// A move that is faster than this, in m/s at size 1, counts as this fast.
const TOP_SPEED: f32 = 30.0;
/// Under this squared speed the direction is too unsure for a change along it to count in full.
const SURE_SPEED_SQUARED: f32 = 0.1;

fields! {
    /// What steering has made of a character's positions so far, in world space.
    struct Movement / MovementInLanes {
        /// Where the character was at the last step.
        last_x: f32,
        last_z: f32,
        /// The smoothed velocity.
        velocity_x: f32,
        velocity_z: f32,
        /// The velocity with little smoothing.
        recent_x: f32,
        recent_z: f32,
        /// 1 while the heading follows the velocity.
        following: f32,
        /// 1 after a jump, when the last position says nothing about the velocity.
        jumped: f32,
    }

    /// The way that the host wants a character to face.
    struct Heading / HeadingInLanes {
        yaw: f32,
        /// 1 if the host gave one, else 0.
        is_given: f32,
    }
}

/// A waypoint as a character's state holds it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct StoredWaypoint {
    position: [f32; 3],
    heading: Heading,
}

/// Where a character's steering is in the state.
#[derive(Clone, Copy)]
pub(super) struct Steering {
    movement: Field<Movement, Advance>,
    heading: Field<Heading, Host>,
}

/// How a character moves.
pub(super) struct Course {
    /// What the legs should make, in world space, and level.
    pub velocity: Vector,
    pub rotation: Quat,
}

impl Course {
    /// The direction is the smooth one, so that the sway of a tracked head is no side step.
    fn new(smooth: Vector, recent: Vector, rotation: Quat) -> Self {
        // Of the recent change, only the part along the smooth velocity is taken.
        let gain = (recent - smooth).dot(smooth) / smooth.dot(smooth).at_least(SURE_SPEED_SQUARED);
        Self { velocity: smooth.mul_add(gain.at_least(-1.0), smooth), rotation }
    }
}

impl Movement {
    /// That of a character which has just jumped to its place, and has a velocity as x and z.
    fn starting([x, z]: [f32; 2]) -> Self {
        let still = Self { jumped: 1.0, ..Self::default() };
        Self { velocity_x: x, velocity_z: z, recent_x: x, recent_z: z, ..still }
    }
}

impl Steering {
    pub fn new(layout: &mut StateLayout) -> Self {
        let movement = layout.advance(Movement::starting([0.0; 2]));
        Self { movement, heading: layout.host(Heading::default()) }
    }

    pub fn start(&self, state: &mut [Quad], velocity: [f32; 2]) {
        *self.movement.reset(state) = Movement::starting(velocity);
    }

    /// Keeps a jump out of the velocity.
    pub fn jump(&self, state: &mut [Quad]) {
        self.movement.reset(state).jumped = 1.0;
    }

    #[inline]
    pub fn head_for(&self, state: &mut [Quad], waypoint: Waypoint) {
        *POSITION.reset(state) = waypoint.position;
        let (yaw, is_given) = (waypoint.heading.unwrap_or(0.0), waypoint.heading.is_some().into());
        *self.heading.write(Host, state) = Heading { yaw, is_given };
    }

    #[inline]
    pub fn waypoint(&self, state: &[Quad]) -> StoredWaypoint {
        StoredWaypoint { position: *POSITION.read(state), heading: *self.heading.read(state) }
    }

    pub fn swap_waypoint(&self, state: &mut [Quad], other: &mut StoredWaypoint) {
        std::mem::swap(POSITION.reset(state), &mut other.position);
        std::mem::swap(self.heading.write(Host, state), &mut other.heading);
    }

    /// A character's smoothed velocity.
    pub fn velocity(&self, state: &[Quad]) -> [f32; 3] {
        let movement = self.movement.read(state);
        [movement.velocity_x, 0.0, movement.velocity_z]
    }

    /// The course as the last step left it.
    pub fn course(&self) -> Course {
        let movement = self.movement.load();
        let smooth = level(movement.velocity_x, movement.velocity_z);
        Course::new(smooth, level(movement.recent_x, movement.recent_z), ROTATION.load())
    }

    /// Takes in this frame's position, and turns the placement. `ahead` is the yaw in model space
    /// that the character faces.
    pub fn advance(&self, ahead: f32) -> Course {
        let (world, seconds, before) = (state::world(), state::seconds(), self.movement.load());
        let here = world.position * [1.0, 0.0, 1.0];
        let last = level(before.last_x, before.last_z);

        let raw = (here - last).scaled(1.0 / seconds);
        let speed = raw.length();
        let usable = speed.less(f32::INFINITY) * (1.0 - before.jumped);
        let raw = raw.scaled((world.size * TOP_SPEED / speed).at_most(1.0));
        // An exponential average comes out the same however the time is cut into frames.
        let smoothed = |before: Vector, over: f32| {
            usable.if_positive(before.lerp(raw, 1.0 - decay(seconds.abs() / over)), before)
        };
        let velocity = smoothed(level(before.velocity_x, before.velocity_z), SMOOTHING_SECONDS);
        let recent = smoothed(level(before.recent_x, before.recent_z), PACE_SECONDS);

        let [velocity_x, _, velocity_z] = velocity.split();
        let speed = velocity.length();
        let [hold, follow] = FOLLOW_SPEEDS;
        let following = speed.greater(before.following.if_positive(hold.into(), follow.into()));
        let HeadingInLanes { yaw, is_given } = self.heading.load();
        // Under 1 m/s a character turns more slowly too, so that it does not spin in a jam.
        let most = is_given.if_positive(1.0.into(), following * speed.at_most(1.0))
            * (seconds.abs() * TURN_RATE);
        let wanted = is_given.if_positive(yaw, velocity_x.atan2(velocity_z)) - ahead;
        let turn = (wanted - world.yaw()).short_way().finite_or_zero().clamp(-most, most);
        let turned = (Quat::yaw(turn) * world.rotation).unit_or(Quat::identity());
        let rotation = turn.abs().if_positive(turned, world.rotation);

        // A move in a frame without time counts in the next one.
        let moved_on = seconds.abs() + before.jumped;
        let [last_x, _, last_z] = moved_on.if_positive(here, last).split();
        let [recent_x, _, recent_z] = recent.split();
        self.movement.save(MovementInLanes {
            last_x,
            last_z,
            velocity_x,
            velocity_z,
            recent_x,
            recent_z,
            following,
            jumped: 0.0.into(),
        });
        ROTATION.save(rotation);
        Course::new(velocity, recent, rotation)
    }
}

fn level(x: Scalar, z: Scalar) -> Vector {
    Vector::join([x, 0.0.into(), z])
}

/// `exp(−x)` within 1e-4, for any `x` that is not negative.
fn decay(x: Scalar) -> Scalar {
    // The series of exp(x/4) is short, and its fourth power is exp(x).
    let quarter = x.at_most(100.0) * 0.25;
    let terms = [1.0 / 6.0, 0.5, 1.0, 1.0];
    let root = terms.iter().fold(Scalar::from(1.0 / 24.0), |sum, &term| sum.mul_add(quarter, term));
    1.0 / ((root * root) * (root * root))
}
