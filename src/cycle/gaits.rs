//! Gaits of rising speed, and the weights and rate at which their feet keep to the ground.

use throng_kernels::{Scalar, Value};

/// Under this rate a gait would look like slow motion, so it takes shorter steps instead.
const SLOWEST_RATE: f32 = 0.6;

/// One of a list of gaits that is sorted by speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GaitSpeed {
    /// In m/s; no two of a list are equal.
    pub speed: f32,
    /// The seconds of a cycle.
    pub seconds: f32,
    /// Up to this speed, which is under the next gait's, it plays alone and faster.
    pub alone_until: f32,
    /// From this speed, which is over the last gait's `alone_until`, it plays alone and slower.
    pub alone_from: f32,
}

/// The two gaits around a speed.
#[derive(Clone, Copy)]
pub(crate) struct GaitPair {
    /// The index of the slower; the faster is the next.
    pub lower: Scalar,
    /// Their weights, which are not normalised: each is its share of the speed over its cycle's
    /// seconds, since a blend travels a stride, not a speed, by weight.
    pub weights: [Scalar; 2],
    /// The speed that they make together at rate 1.
    pub speed: Scalar,
}

impl GaitPair {
    pub fn around(speeds: &[GaitSpeed], speed: Scalar) -> Self {
        let mut found = Value::from([0.0, 1.0 / speeds[0].seconds, 0.0, speeds[0].speed]);
        for (index, pair) in speeds.windows(2).enumerate() {
            let share = speed.ramp(pair[0].alone_until, pair[1].alone_from);
            let slow = Value::from([index as f32, 1.0 / pair[0].seconds, 0.0, pair[0].speed]);
            let fast = [index as f32, 0.0, 1.0 / pair[1].seconds, pair[1].speed];
            let between = slow.lerp(fast, share);
            // Under the first speed the share is 0, which gives the slowest gait alone already.
            found = if index == 0 { between } else { speed.if_less(pair[0].speed, found, between) };
        }
        let [lower, slow, fast, speed] = found.split();
        Self { lower, weights: [slow, fast], speed }
    }
}

/// The rate, and the gaits' weight against an idle, that give `pace` times their own speed.
pub(crate) fn rate_and_stride(pace: Scalar) -> (Scalar, Scalar) {
    let rate = pace.at_least(SLOWEST_RATE);
    (rate, pace / rate)
}
