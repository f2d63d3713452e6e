//! Works out the clips of a state machine's active states, and moves their phases on, in lanes.

use super::fades::{ActiveState, equal, liveness};
use super::space::Pick;
use super::tables::{Entrance, MachineOperation, MachineState};
use crate::Result;
use crate::cycle::leaves::{Leaf, blended_lengths, phase_step};
use crate::operation::{Clock, Evaluation};
use crate::pose::Playhead;
use crate::state;
use throng_kernels::{Scalar, Vector, when};

/// What one active state plays. Only `live` is defined where that is 0.
pub(super) struct StateClips {
    /// 1 or 0.
    pub live: Scalar,
    /// Its weight against all older active states together.
    pub share: Scalar,
    pub profile: Scalar,
    /// Its clips, whose weights sum to one, each with the index of its source.
    pub clips: Vec<(Playhead, Scalar)>,
}

/// An active state before its step.
struct StateReading {
    entrance: Entrance<Scalar>,
    leaves: Vec<Leaf>,
    /// The seconds of each segment, and last the seconds of the motion in one of the crowd.
    tempo: Vec<Scalar>,
}

impl MachineOperation {
    /// What some active states play, from the newest. They take this frame's step if the pass takes one.
    pub(super) fn clips_of(
        &self,
        actives: &mut [ActiveState],
        evaluation: &Evaluation,
    ) -> Result<Vec<StateClips>> {
        let advancing = evaluation.pass.advances();
        let (live, picks) = (liveness(actives), self.picks(actives, evaluation)?);
        let mut readings = Vec::from_iter(
            actives
                .iter()
                .zip(&live)
                .map(|(active, &live)| when(live, || self.read(active, &picks))),
        );
        let mut shares = Vec::from_iter(actives.iter().map(|active| active.progress.smooth()));
        shares[actives.len() - 1] = 1.0.into();
        if advancing && self.has_ties && actives.len() > 1 {
            tie(&mut readings, &shares, &live);
        }
        let mut played = Vec::new();
        for (index, reading) in readings.iter().enumerate() {
            let (active, live) = (&mut actives[index], live[index]);
            let (later, clips) = when(live, || reading.step(active, advancing));
            *active = active.switched(live, &later);
            played.push(StateClips {
                live,
                share: shares[index],
                profile: reading.entrance.profile,
                clips,
            });
        }
        Ok(played)
    }

    /// What each state that varies plays where a live one is in it, with the state's index.
    fn picks(
        &self,
        actives: &[ActiveState],
        evaluation: &Evaluation,
    ) -> Result<Vec<(usize, Pick)>> {
        let used = |state: usize| {
            let add = |sum: Scalar, (active, live): (&ActiveState, Scalar)| {
                equal(self.entrance(active.entrance).state, state as f32).mul_add(live, sum)
            };
            actives.iter().zip(liveness(actives)).fold(0.0.into(), add)
        };
        let varying = self.states.iter().enumerate().filter(|(_, state)| state.varies);
        let pick = |(index, state): (usize, &MachineState)| {
            // Only a plane costs more than finding out whether the block needs it.
            let needed = if state.space.width() > 2 { used(index) } else { 1.0.into() };
            let pick = when(needed, || state.space.pick());
            Ok((index, Pick { rate: pick.rate * evaluation.weight(state.speed)?, ..pick }))
        };
        varying.map(pick).collect()
    }

    fn read(&self, active: &ActiveState, picks: &[(usize, Pick)]) -> StateReading {
        let entrance = self.entrance(active.entrance);
        let single = Pick {
            clips: Vector::splat(0.0),
            weights: [1.0, 0.0, 0.0].into(),
            rate: entrance.speed,
        };
        let pick = picks.iter().fold(single, |found, &(state, pick)| {
            found.switched(equal(entrance.state, state as f32), pick)
        });
        let width = self.states.iter().map(|state| state.space.width()).max().unwrap_or(1);
        let leaf = |(clip, weight): (Scalar, Scalar)| {
            self.leaves.leaf(entrance.first_leaf + weight.if_positive(clip, 0.0.into()), weight)
        };
        let clips = pick.clips.split().into_iter().zip(pick.weights.split());
        let leaves = Vec::from_iter(clips.take(width).map(leaf));
        let tempo = blended_lengths(&leaves).into_iter().chain([pick.rate]).collect();
        StateReading { entrance, leaves, tempo }
    }
}

/// Gives each run of active states that keep in step the tempo of their blend.
fn tie(readings: &mut [StateReading], shares: &[Scalar], live: &[Scalar]) {
    let tied = Vec::from_iter(readings.windows(2).zip(&live[1..]).map(|(pair, live)| {
        live.if_positive(equal(pair[0].entrance.joins, pair[1].entrance.group), 0.0.into())
    }));
    for (newer, tied) in tied.iter().enumerate().rev() {
        for index in 0..readings[newer].tempo.len() {
            let (older, own) =
                (readings[newer + 1].tempo[index], &mut readings[newer].tempo[index]);
            *own = tied.if_positive(older.lerp(*own, shares[newer]), *own);
        }
    }
    for (newer, tied) in tied.iter().enumerate() {
        for index in 0..readings[newer].tempo.len() {
            let (shared, own) =
                (readings[newer].tempo[index], &mut readings[newer + 1].tempo[index]);
            *own = tied.if_positive(shared, *own);
        }
    }
}

impl StateReading {
    /// The active state after its step, and its clips.
    fn step(
        &self,
        active: &ActiveState,
        advancing: bool,
    ) -> (ActiveState, Vec<(Playhead, Scalar)>) {
        let (zero, one, mut later) = (Scalar::from(0.0), Scalar::from(1.0), *active);
        let Entrance { looping, segments, start, unsynced_rate, .. } = self.entrance;
        let [mut synced, mut unsynced] =
            [active.phase, active.unsynced].map(|phase| Playhead::at(zero, phase, one));
        if advancing {
            let (lengths, rate) = self.tempo.split_at(self.tempo.len() - 1);
            let step = phase_step(active.phase, state::seconds() * rate[0], lengths, segments);
            let (time, remainder, rested) =
                (active.phase, active.remainder, active.ended * (1.0 - looping));
            let mut clock = Clock { time, remainder, rested, duration: segments, looping };
            (clock, synced) = clock.advance(step, zero, one);
            let step = state::seconds() * unsynced_rate;
            unsynced = Clock::looping(active.unsynced, one).advance(step, zero, one).1;
            (later.phase, later.remainder) = (clock.time, clock.remainder);
            // A loop ends where it passes the phase at which it started, which need not be 0.
            let laps = synced.loops + time.less(start) - clock.time.less(start);
            later.ended = looping.if_positive(laps.abs().greater(0.0), clock.rested);
            later.unsynced = unsynced.time;
        }
        let clip = |leaf: &Leaf| (leaf.playhead(&synced, &unsynced, looping), leaf.source);
        (later, self.leaves.iter().map(clip).collect())
    }
}
