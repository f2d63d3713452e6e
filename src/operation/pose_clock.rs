//! The time since a character was last posed, for operations that carry something from pose to pose.
//!
//! Finish may not clear what Advance counts. So it stores the clock's tick, which Advance then
//! flips: where the two agree, the seconds have been used.

use crate::state::{self, Advance, Field, fields};
use throng_kernels::Scalar;

fields! {
    pub(super) struct PoseClock / PoseClockInLanes {
        seconds: f32,
        /// 0 or 1.
        tick: f32,
    }
}

impl Field<PoseClock, Advance> {
    /// Adds this frame. `posed_at` is the tick that Finish has stored.
    pub(super) fn count(&self, posed_at: Scalar) {
        let clock = self.load();
        let unused = (clock.tick - posed_at).abs().if_positive(clock.seconds, 0.0.into());
        let seconds = unused + state::seconds().abs();
        self.save(PoseClockInLanes { seconds, tick: 1.0 - posed_at });
    }
}

impl PoseClockInLanes {
    /// 1 where the seconds have been used by a pose, else 0. In a frame they never have.
    pub fn is_used(&self, posed_at: Scalar) -> Scalar {
        (self.tick - posed_at).abs().less(0.5)
    }
}
