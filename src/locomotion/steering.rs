//! Turns the host's positions into a smooth velocity and a heading, in lanes.

use crate::program::state;
use std::f32::consts::TAU;
use throng_kernels::{Quad, Quat, Scalar, Value, Vector, io};

const SMOOTHING_SECONDS: f32 = 0.4;
/// The legs follow changes of speed this quickly, or they would be left behind.
const PACE_SECONDS: f32 = 0.12;
/// The heading starts to follow the velocity above the second speed, and holds under the first.
const FOLLOW_SPEEDS: [f32; 2] = [0.1, 0.2];
/// In radians a second.
const TURN_RATE: f32 = TAU;
/// A move that is faster than this, in m/s at size 1, counts as this fast.
const TOP_SPEED: f32 = 30.0;

/// The numbers of the state: where the character was at the last step, as x and z.
const LAST: usize = 0;
/// The smoothed velocity, as x and z.
pub(super) const VELOCITY: usize = 2;
/// The host's heading, and then 1 if it gave one.
pub(super) const HEADING: usize = 4;
/// 1 while the heading follows the velocity.
const FOLLOWING: usize = 6;
/// 1 after a jump, when the last position says nothing about the velocity.
pub(super) const JUMPED: usize = 7;
/// The velocity with little smoothing, as x and z.
pub(super) const RECENT: usize = 8;
pub(super) const INITIAL: [Quad; 3] = [[0.0; 4], [0.0, 0.0, 0.0, 1.0], [0.0; 4]];

/// How a character moves.
pub(super) struct Course {
    /// What the legs should make, in world space, and level.
    pub velocity: Vector,
    pub rotation: Quat,
}

impl Course {
    /// As the last step left it.
    pub fn load(quad: usize) -> Self {
        Self::new(level(4 * quad + VELOCITY), level(4 * quad + RECENT), state::world().rotation)
    }

    /// The direction is the smooth one, so that the sway of a tracked head is no side step.
    fn new(smooth: Vector, recent: Vector, rotation: Quat) -> Self {
        let gain = (recent - smooth).dot(smooth) / smooth.dot(smooth).at_least(0.1);
        Self { velocity: smooth.mul_add(gain.at_least(-1.0), smooth), rotation }
    }

    /// Takes in this frame's position, and turns the placement. `ahead` is the yaw in model space
    /// that the character faces.
    pub fn advance(quad: usize, ahead: f32) -> Self {
        let number = |index: usize| state::number(4 * quad + index);
        let (world, seconds) = (state::world(), state::seconds());
        let (here, last) = (world.position * [1.0, 0.0, 1.0], level(4 * quad + LAST));

        let raw = (here - last).scaled(1.0 / seconds);
        let speed = raw.length();
        let usable = speed.less(f32::INFINITY) * (1.0 - number(JUMPED));
        let raw = raw.scaled((world.size * TOP_SPEED / speed).at_most(1.0));
        let smoothed = |index: usize, over: f32| {
            let before = level(4 * quad + index);
            usable.if_positive(before.lerp(raw, 1.0 - decay(seconds.abs() / over)), before)
        };
        let (velocity, recent) =
            (smoothed(VELOCITY, SMOOTHING_SECONDS), smoothed(RECENT, PACE_SECONDS));

        let ([x, _, z], speed) = (velocity.split(), velocity.length());
        let [hold, follow] = FOLLOW_SPEEDS;
        let following = speed.greater(number(FOLLOWING).if_positive(hold.into(), follow.into()));
        let (given, is_given) = (number(HEADING), number(HEADING + 1));
        let most = is_given.if_positive(1.0.into(), following * speed.at_most(1.0))
            * (seconds.abs() * TURN_RATE);
        let wanted = is_given.if_positive(given, x.atan2(z)) - ahead;
        let turn = (wanted - world.yaw()).short_way().finite_or_zero().clamp(-most, most);
        let turned = (Quat::yaw(turn) * world.rotation).unit_or(Quat::identity());
        let rotation = turn.abs().if_positive(turned, world.rotation);

        // A move in a frame without time counts in the next one.
        let moved_on = seconds.abs() + number(JUMPED);
        let [last_x, _, last_z] = moved_on.if_positive(here, last).split();
        io::save(quad, Value::join([last_x, last_z, x, z]));
        io::save(quad + 1, Value::join([given, is_given, following, 0.0.into()]));
        io::save(quad + 2, Value::join([recent.slice(0), recent.slice(2), 0.0.into(), 0.0.into()]));
        io::save(state::TURN, rotation);
        Self::new(velocity, recent, rotation)
    }
}

/// Two numbers of the state as x and z.
fn level(index: usize) -> Vector {
    Vector::join([state::number(index), 0.0.into(), state::number(index + 1)])
}

/// `exp(−x)` within 1e-4, for any `x` that is not negative.
fn decay(x: Scalar) -> Scalar {
    let quarter = x.at_most(100.0) * 0.25;
    let terms = [1.0 / 6.0, 0.5, 1.0, 1.0];
    let root = terms.iter().fold(Scalar::from(1.0 / 24.0), |sum, &term| sum.mul_add(quarter, term));
    1.0 / ((root * root) * (root * root))
}
