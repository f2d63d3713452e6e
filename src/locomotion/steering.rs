//! Turns the host's positions into a smooth velocity and a heading, in lanes.

use super::Waypoint;
use super::heading::{FOLLOW_SPEEDS, Heading, SMOOTHING_SECONDS, Turning};
use crate::state::{self, Advance, Field, Host, POSITION, ROTATION, StateLayout, fields};
use throng_kernels::{Quad, Quat, Scalar, Vector};

/// The legs follow changes of speed this quickly, or they would be left behind.
const PACE_SECONDS: f32 = 0.12;
/// A move that is faster than this, in m/s at size 1, counts as this fast.
pub(crate) const TOP_SPEED: f32 = 30.0;
/// Under this squared speed the direction is too unsure for a rise along it to count in full.
const SURE_SPEED_SQUARED: f32 = 0.1;
/// A tracked head sways at up to this many m/s, which is no change of course.
const SWAYING: f32 = 0.15;

fields! {
    /// What steering has made of a character's positions so far, in world space.
    struct Movement / MovementInLanes {
        /// Where the character was at the last step.
        last: [f32; 3],
        /// 1 after a jump, when the last position says nothing about the velocity.
        jumped: f32,
        /// The smoothed velocity, with its climb.
        velocity: [f32; 3],
        /// 1 while the heading follows the velocity.
        following: f32,
        /// The velocity with little smoothing.
        recent_x: f32,
        recent_z: f32,
        /// From where the standing foot was set down to the body.
        lead_x: f32,
        lead_z: f32,
    }

    /// A [`Course`] as the last step left it, which spares a pose working it out again.
    struct LastCourse / LastCourseInLanes {
        velocity: [f32; 3],
        slope: f32,
    }
}

/// A waypoint as a character's state holds it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct StoredWaypoint {
    pub position: [f32; 3],
    pub heading: Heading,
}

/// Where a character's steering is in the state.
#[derive(Clone, Copy)]
pub(super) struct Steering {
    movement: Field<Movement, Advance>,
    course: Field<LastCourse, Advance>,
    heading: Field<Heading, Host>,
}

/// How a character moves.
pub(super) struct Course {
    /// What the legs should make, in world space, and level.
    pub velocity: Vector,
    pub rotation: Quat,
    /// The host's rise for each metre on the level.
    pub slope: Scalar,
}

/// What a frame did to a character.
pub(super) struct Change {
    /// The level move in world space, and the turn in radians.
    pub moved: Vector,
    pub turn: Scalar,
    /// The share of the way that whatever follows the pace goes in this frame.
    pub easing: Scalar,
    /// 1 where the character has jumped to its place, else 0.
    pub jumped: Scalar,
}

/// A frame's steering, which is yet to be saved.
pub(super) struct Steered {
    pub course: Course,
    pub change: Change,
    movement: MovementInLanes,
}

impl Course {
    /// The direction is the smooth one, so that the sway of a tracked head is no side step. Only
    /// a swerve that is more than sway is followed at once.
    fn new(movement: &MovementInLanes, rotation: Quat) -> Self {
        let smooth = movement.velocity * [1.0, 0.0, 1.0];
        // Of the recent change, only the part along the smooth velocity is taken. A fall counts in
        // full, or someone who has stopped dead would seem to creep on.
        let change = (Vector::level(movement.recent_x, movement.recent_z) - smooth).dot(smooth);
        let square = smooth.dot(smooth).at_least(1e-12);
        let gain = change / change.if_positive(square.at_least(SURE_SPEED_SQUARED), square);
        let slope = movement.velocity.slice::<1>(1) / smooth.length().at_least(FOLLOW_SPEEDS[0]);
        let velocity = smooth.mul_add(gain.at_least(-1.0), smooth);
        let swerve = Vector::level(movement.recent_x, movement.recent_z) - velocity;
        let velocity = swerve.mul_add((1.0 - SWAYING / swerve.length()).at_least(0.0), velocity);
        Self { velocity, rotation, slope }
    }
}

impl Steered {
    /// From where the standing foot was set down to the body, before this frame.
    pub fn lead(&self) -> Vector {
        Vector::level(self.movement.lead_x, self.movement.lead_z)
    }
}

impl Movement {
    /// That of a character which has just jumped to its place, and has a velocity as x and z.
    fn starting([x, z]: [f32; 2]) -> Self {
        Self { jumped: 1.0, velocity: [x, 0.0, z], recent_x: x, recent_z: z, ..Self::default() }
    }
}

impl Steering {
    pub fn new(layout: &mut StateLayout) -> Self {
        let movement = layout.advance(Movement::starting([0.0; 2]));
        Self {
            movement,
            course: layout.advance(LastCourse::default()),
            heading: layout.host(Heading::default()),
        }
    }

    pub fn start(&self, state: &mut [Quad], velocity: [f32; 2]) {
        *self.movement.reset(state) = Movement::starting(velocity);
        *self.course.reset(state) =
            LastCourse { velocity: [velocity[0], 0.0, velocity[1]], slope: 0.0 };
    }

    /// Keeps a jump out of the velocity.
    pub fn jump(&self, state: &mut [Quad]) {
        self.movement.reset(state).jumped = 1.0;
    }

    #[inline]
    pub fn head_for(&self, state: &mut [Quad], waypoint: Waypoint) {
        *POSITION.reset(state) = waypoint.position;
        *self.heading.write(Host, state) = Heading::of(waypoint.heading);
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
        let [x, _, z] = self.movement.read(state).velocity;
        [x, 0.0, z]
    }

    /// The course as the last step left it.
    pub fn course(&self) -> Course {
        let LastCourseInLanes { velocity, slope } = self.course.load();
        Course { velocity, rotation: ROTATION.load(), slope }
    }

    /// Takes in this frame's position, and turns the placement. `ahead` is the yaw in model space
    /// that the character faces.
    pub fn advance(&self, ahead: f32) -> Steered {
        let (world, seconds, before) = (state::world(), state::seconds(), self.movement.load());
        let raw = (world.position - before.last).scaled(1.0 / seconds);
        let speed = raw.length();
        let usable = speed.less(f32::INFINITY) * (1.0 - before.jumped);
        let raw = raw.scaled((world.size * TOP_SPEED / speed).at_most(1.0));
        // An exponential average comes out the same however the time is cut into frames.
        let [smoothing, easing] =
            [SMOOTHING_SECONDS, PACE_SECONDS].map(|over| 1.0 - (seconds / over).decay());
        let velocity = usable.if_positive(before.velocity.lerp(raw, smoothing), before.velocity);
        let recent = Vector::level(before.recent_x, before.recent_z);
        let [recent_x, _, recent_z] = usable.if_positive(recent.lerp(raw, easing), recent).split();

        let course = (velocity, before.following);
        let turning = self.heading.load().turning((world.yaw(), ahead), course, seconds);
        let (Turning { turn, following }, rotation) = (turning, turning.applied(world.rotation));
        ROTATION.save(rotation);

        // A move in a frame without time counts in the next one.
        let last = (seconds.abs() + before.jumped).if_positive(world.position, before.last);
        let jumped = 0.0.into();
        let movement =
            MovementInLanes { last, jumped, velocity, following, recent_x, recent_z, ..before };
        let moved = usable.if_positive(raw * [1.0, 0.0, 1.0], Vector::splat(0.0)).scaled(seconds);
        let change = Change { moved, turn, easing, jumped: before.jumped };
        Steered { course: Course::new(&movement, rotation), change, movement }
    }

    /// Ends a frame, with the new [`Steered::lead`].
    pub fn save(&self, steered: &Steered, lead: Vector) {
        let [lead_x, _, lead_z] = lead.split();
        self.movement.save(MovementInLanes { lead_x, lead_z, ..steered.movement });
        let Course { velocity, slope, .. } = steered.course;
        self.course.save(LastCourseInLanes { velocity, slope });
    }
}
