//! How many steps a second a walker takes, in lanes. The stride is whatever that leaves.

use throng_kernels::Scalar;

/// The leg, in metres, of the people whose figures these modules use.
pub(super) const USUAL_LEG: f32 = 0.85;
/// Gaits play at most this many times as fast as they were made.
const TOP_RATE: f32 = 4.0;
/// The steps a second of someone who goes nowhere, as in a turn or to close the feet.
const ON_THE_SPOT: f32 = 1.35;
/// At this many m/s nothing of that is left, and the speed alone sets the cadence.
const CREEPING: f32 = 0.09;
/// Nobody takes fewer steps a second, or a foot would hang in the air.
const SLOWEST: f32 = 0.55;

/// The host's slope from which its ground may be stairs, and that at which it surely is.
pub(super) const STAIR_SLOPES: [f32; 2] = [0.22, 0.36];
/// Builders make two risers and a tread add up to about this many metres.
const STAIR_RULE: f32 = 0.63;
/// No stairs for walking on have shallower treads, in metres.
const SHALLOWEST_TREAD: f32 = 0.24;
/// Rather than take more steps a second, people take two treads at once.
const FASTEST_CLIMB: f32 = 3.4;
/// The share of the feet's shift onto their treads by which the next step is longer. Real treads
/// differ from the rule, and this makes the steps fit them within a few.
const TREAD_FEEDBACK: f32 = 0.6;

/// What a blend of gaits asks of the cadence. Lengths are in model space.
pub(super) struct Demand {
    /// How many times their own speed the walker goes, whatever the direction.
    pub haste: Scalar,
    /// Their own steps a second.
    pub own: Scalar,
    pub speed: Scalar,
    /// The fewest steps a second that keep a step within what the legs can reach.
    pub least: Scalar,
    /// How much quicker than usual the legs swing for their length, as a pendulum would.
    pub quickness: f32,
}

impl Demand {
    /// The steps a second on level ground.
    pub fn cadence(&self) -> Scalar {
        // People's cadence goes with their speed to the power 0.35. That is the fourth root times
        // a tenth root, which a line in the fourth root matches to 2% from a twentieth to twice.
        let root = self.haste.sqrt().sqrt();
        let usual = self.own * root * root.mul_add(0.46, 0.54);
        let on_the_spot = ON_THE_SPOT * self.quickness;
        let floor = self.speed.mul_add(-on_the_spot / CREEPING, on_the_spot);
        usual
            .at_least(floor.at_least(SLOWEST * self.quickness))
            .at_least(self.least)
            .at_most(self.own * TOP_RATE)
    }
}

/// The cadence at which each step takes one tread, as far as the slope is that of stairs. `speed` is
/// the level one in world space, and `shift` how far the feet were moved ahead to fit their treads.
pub(super) fn on_stairs(level: Scalar, speed: Scalar, slope: Scalar, shift: Scalar) -> Scalar {
    let tread = (STAIR_RULE / slope.mul_add(2.0, 1.0)).at_least(SHALLOWEST_TREAD);
    let step = (speed / tread).if_less(FASTEST_CLIMB, tread, tread * 2.0);
    let climbing = (speed / shift.mul_add(TREAD_FEEDBACK, step)).clamp(level * 0.7, FASTEST_CLIMB);
    let [gentle, steep] = STAIR_SLOPES;
    level.lerp(climbing, slope.ramp(gentle, steep))
}
