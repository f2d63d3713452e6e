//! A state machine's part of a character's state.
//!
//! It is a stack of active states, the newest first. Each fades in over all those under it, so an
//! interrupted fade goes on beneath the new one and nothing pops, bone by bone too. A state is live
//! until one above it has faded in.

use crate::state::{Advance, Field, FieldList, StateLayout, fields};
use throng_kernels::{Quad, Scalar, Value};

fields! {
    /// What every machine stores of an [`ActiveState`].
    struct StoredState / StoredStateInLanes {
        /// The entrance, and a half more if the state has ended, so that it all fits one quad.
        entrance: f32,
        phase: f32,
        progress: f32,
        remainder: f32,
    }
}

/// A state that a character is in, or is fading out of.
#[derive(Clone, Copy)]
pub(super) struct ActiveState {
    /// Its row of the machine's entrances.
    pub entrance: Scalar,
    /// How many segments of its cycle have gone by.
    pub phase: Scalar,
    /// Of its fade, from 0 to 1.
    pub progress: Scalar,
    /// What rounding has dropped from the phase.
    pub remainder: Scalar,
    /// The phase, from 0 to 1, of the clips that keep their own time.
    pub unsynced: Scalar,
    /// 1 while it rests at an end that it has reached, or for a loop, if its last step passed its
    /// start.
    pub ended: Scalar,
}

impl ActiveState {
    fn new(stored: StoredStateInLanes, unsynced: Scalar) -> Self {
        let StoredStateInLanes { phase, progress, remainder, .. } = stored;
        let entrance = stored.entrance.floor();
        let ended = stored.entrance.greater(entrance);
        Self { entrance, phase, progress, remainder, unsynced, ended }
    }

    fn stored(&self) -> StoredStateInLanes {
        let Self { phase, progress, remainder, .. } = *self;
        let entrance = self.ended.mul_add(0.5, self.entrance);
        StoredStateInLanes { entrance, phase, progress, remainder }
    }

    /// `on` where the switch is positive, else this.
    pub fn switched(&self, switch: Scalar, on: &Self) -> Self {
        Self {
            entrance: switch.if_positive(on.entrance, self.entrance),
            phase: switch.if_positive(on.phase, self.phase),
            progress: switch.if_positive(on.progress, self.progress),
            remainder: switch.if_positive(on.remainder, self.remainder),
            unsynced: switch.if_positive(on.unsynced, self.unsynced),
            ended: switch.if_positive(on.ended, self.ended),
        }
    }
}

/// Where a machine's active states are. The newest lies apart, since most frames touch no other.
#[derive(Clone, Copy)]
pub(super) struct FadeStack {
    newest: Field<StoredState, Advance>,
    /// Most machines have no clip that keeps its own time, and do not store its phases.
    newest_unsynced: Option<Field<f32, Advance>>,
    older: FieldList<StoredState, Advance>,
    older_unsynced: Option<Field<Quad, Advance>>,
}

impl FadeStack {
    /// A stack with room for up to four `older` states, that starts in the first entrance.
    pub fn new(layout: &mut StateLayout, older: usize, has_unsynced: bool, phase: f32) -> Self {
        Self {
            newest: layout.advance(StoredState::faded_in(0, phase)),
            newest_unsynced: has_unsynced.then(|| layout.advance(0.0)),
            older: layout.advance_list(&vec![StoredState::default(); older]),
            older_unsynced: (has_unsynced && older > 0).then(|| layout.advance([0.0; 4])),
        }
    }

    /// The entrance by which a character came into its newest state.
    #[inline]
    pub fn entrance(&self, state: &[Quad]) -> usize {
        self.newest.read(state).entrance as usize
    }

    pub fn phase(&self, state: &[Quad]) -> f32 {
        self.newest.read(state).phase
    }

    /// Leaves a character in one state, which has faded in.
    pub fn cut_to(&self, state: &mut [Quad], entrance: usize, phase: f32, unsynced: f32) {
        *self.newest.reset(state) = StoredState::faded_in(entrance, phase);
        self.newest_unsynced.iter().for_each(|field| *field.reset(state) = unsynced);
    }

    pub fn load_newest(&self) -> ActiveState {
        let stored = self.newest.load();
        ActiveState::new(stored, self.newest_unsynced.map_or(0.0.into(), |field| field.load()))
    }

    /// Every active state, from the newest.
    pub fn load_all(&self) -> Vec<ActiveState> {
        let unsynced = self.older_unsynced.map_or(Value::splat(0.0), |field| field.load()).split();
        let older = self.older.fields().zip(unsynced);
        let older = older.map(|(field, unsynced)| ActiveState::new(field.load(), unsynced));
        [self.load_newest()].into_iter().chain(older).collect()
    }

    pub fn save_newest(&self, newest: &ActiveState) {
        self.newest.save(newest.stored());
        self.newest_unsynced.iter().for_each(|field| field.save(newest.unsynced));
    }

    pub fn save_older(&self, older: &[ActiveState]) {
        self.older.fields().zip(older).for_each(|(field, own)| field.save(own.stored()));
        if let Some(field) = self.older_unsynced {
            let phase = |place: usize| older.get(place).map_or(0.0.into(), |own| own.unsynced);
            field.save(Value::join(std::array::from_fn(phase)));
        }
    }
}

impl StoredState {
    fn faded_in(entrance: usize, phase: f32) -> Self {
        Self { entrance: entrance as f32, phase, progress: 1.0, remainder: 0.0 }
    }
}

/// 1 where two whole numbers are equal.
pub(super) fn equal(a: Scalar, b: impl Into<Scalar>) -> Scalar {
    (a - b.into()).abs().less(0.5)
}

/// For each active state, 1 where it is live.
pub(super) fn liveness(states: &[ActiveState]) -> Vec<Scalar> {
    let next = |live: &mut Scalar, state: &ActiveState| {
        Some(std::mem::replace(live, *live * state.progress.less(1.0)))
    };
    states.iter().scan(1.0.into(), next).collect()
}
