//! The clock by which slots, machines and locomotion move through their clips.

use crate::pose::Playhead;
use throng_kernels::{Scalar, Value};

/// A time that moves through a clip.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub time: Scalar,
    pub remainder: Scalar,
    pub rested: Scalar,
    pub duration: Scalar,
    /// 1 or 0.
    pub looping: Scalar,
}

impl Clock {
    /// A clock that wraps, for a time whose rounding need not be kept.
    pub fn looping(time: Scalar, duration: Scalar) -> Self {
        Self { time, remainder: 0.0.into(), rested: 0.0.into(), duration, looping: 1.0.into() }
    }

    /// The clock after a step of either sign, and the playhead that describes the step.
    pub fn advance(self, step: Scalar, clip: Scalar, weight: Scalar) -> (Self, Playhead) {
        let clock = Value::join([self.time, self.remainder, self.rested]);
        let [time, remainder, rested, loops, arrived] =
            clock.advance_clock(Value::join([self.duration, self.looping]), step).split();
        let playhead = Playhead {
            clip,
            weight,
            time,
            previous: self.time,
            loops,
            arrived,
            rested: self.rested,
        };
        (Self { time, remainder, rested, ..self }, playhead)
    }
}
