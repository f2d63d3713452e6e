//! What walks a program's characters where the host says: a locomotion, or a motion search.
//!
//! Both are driven by the same calls, and either may be a state of a machine.

use crate::locomotion::{StoredWaypoint, WalkOperation, WalkState};
use crate::operation::feet::FeetGuide;
use crate::operation::{Declarations, Entry, Evaluation};
use crate::search::{SearchOperation, SearchState};
use crate::{Locomotion, MotionSearch, Result, Waypoint};
use throng_kernels::Quad;

/// A mover, as users describe it.
#[derive(Clone, Debug)]
pub(crate) enum MoverSetting {
    Gaits(Locomotion),
    Search(MotionSearch),
}

impl MoverSetting {
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Gaits(own), Self::Gaits(other)) => own.is_same(other),
            (Self::Search(own), Self::Search(other)) => own.is_same(other),
            _ => false,
        }
    }
}

/// A mover as an operation of a program.
pub(crate) enum Mover {
    Gaits(WalkOperation),
    Search(SearchOperation),
}

impl Mover {
    pub fn new(setting: &MoverSetting, declared: &mut Declarations) -> Result<Self> {
        Ok(match setting {
            MoverSetting::Gaits(locomotion) => {
                Self::Gaits(WalkOperation::new(locomotion, declared))
            }
            MoverSetting::Search(search) => Self::Search(SearchOperation::new(search, declared)?),
        })
    }

    /// Its pose, after this frame's step if the pass takes one.
    pub fn record(&self, evaluation: &Evaluation) -> Result<Entry> {
        match self {
            Self::Gaits(walk) => Ok(walk.record(evaluation)),
            Self::Search(search) => search.record(evaluation),
        }
    }

    /// What planted feet need to know of it.
    pub fn guide(&self, evaluation: &Evaluation) -> FeetGuide {
        match self {
            Self::Gaits(walk) => FeetGuide::Steps(Box::new(walk.footsteps(evaluation))),
            Self::Search(search) => FeetGuide::Takes { slip: search.slip() },
        }
    }

    /// Whether the host says where characters are, so that root motion must not move them.
    pub fn is_placed_by_host(&self) -> bool {
        match self {
            Self::Gaits(_) => true,
            Self::Search(search) => search.is_leashed(),
        }
    }

    #[inline]
    pub fn state(&self) -> MoverState {
        match self {
            Self::Gaits(walk) => MoverState::Gaits(walk.state),
            Self::Search(search) => MoverState::Search(search.state),
        }
    }
}

/// Where a program keeps its mover.
#[derive(Clone, Copy)]
pub(crate) enum MoverState {
    Gaits(WalkState),
    Search(SearchState),
}

/// Does the same with either kind of state.
macro_rules! either {
    ($mover:expr, $own:ident => $work:expr) => {
        match $mover {
            MoverState::Gaits($own) => $work,
            MoverState::Search($own) => $work,
        }
    };
}

impl MoverState {
    /// The yaw in model space that characters face.
    pub fn ahead(&self) -> f32 {
        either!(self, own => own.ahead)
    }

    /// Sets a character going at a velocity of x and z, at the phases that `seed` picks.
    pub fn start(&self, state: &mut [Quad], velocity: [f32; 2], seed: u64) {
        either!(self, own => own.start(state, velocity, seed));
    }

    /// Says where some characters are at the end of the next frame.
    #[inline]
    pub fn head_for<'a>(&self, rows: impl IntoIterator<Item = (&'a mut [Quad], Waypoint)>) {
        let rows = rows.into_iter();
        either!(self, own => rows.for_each(|(state, waypoint)| own.head_for(state, waypoint)));
    }

    /// Where a character was last told to be.
    #[inline]
    pub fn waypoint(&self, state: &[Quad]) -> StoredWaypoint {
        either!(self, own => own.waypoint(state))
    }

    pub fn swap_waypoint(&self, state: &mut [Quad], other: &mut StoredWaypoint) {
        either!(self, own => own.swap_waypoint(state, other));
    }

    /// Keeps a jump out of the velocity.
    pub fn jump(&self, state: &mut [Quad]) {
        either!(self, own => own.jump(state));
    }

    /// A character's smoothed velocity in world space.
    pub fn velocity(&self, state: &[Quad]) -> [f32; 3] {
        either!(self, own => own.velocity(state))
    }
}
