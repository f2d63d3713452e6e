//! Steps a state machine in lanes: takes transitions, and moves fades and phases on.
//!
//! A character has a stack of voices, the newest first. Each fades in over all those under it, so
//! an interrupted fade goes on beneath the new one and nothing pops, bone by bone too. A voice is
//! live until one above it has faded in.

use super::leaves::{Leaf, blended_lengths, phase_step};
use super::plan::{Entrance, MachinePlan, Rule};
use super::space::Pick;
use crate::Result;
use crate::library::Playhead;
use crate::pose::feet::smooth;
use crate::program::fader::{AT_ONCE, HURRY_SECONDS};
use crate::program::slot::Clock;
use crate::program::state::{self, Template};
use crate::program::{Evaluation, Pass};
use throng_formats::graph::Test;
use throng_kernels::{Quad, Scalar, Value, Vector, io, when};

/// The numbers of a voice: its row of the entrances.
pub(super) const ENTRANCE: usize = 0;
const PHASE: usize = 1;
/// Of its fade, from 0 to 1.
const PROGRESS: usize = 2;
/// What rounding has dropped from the phase.
const REMAINDER: usize = 3;
/// 1 while it rests at an end that it has reached, or for a loop, if its last step passed its start.
const ENDED: usize = 4;
/// The phase, from 0 to 1, of the clips that keep their own time. Most machines do not store it.
pub(super) const UNSYNCED: usize = 5;

type Voice = [Scalar; UNSYNCED + 1];

/// Where a machine's voices are in the state.
#[derive(Clone, Copy)]
pub(super) struct Stack {
    quad: usize,
    voices: usize,
    /// The numbers that are stored of each.
    width: usize,
}

impl Stack {
    pub fn new(state: &mut Template, voices: usize, unsynced: bool, phase: f32) -> Self {
        let width = UNSYNCED + usize::from(unsynced);
        let quad = state.add_quads(vec![[0.0; 4]; (voices * width).div_ceil(4)]);
        let stack = Self { quad, voices, width };
        stack.cut_to(&mut state.quads, 0, phase);
        stack
    }

    /// The numbers of a character's newest voice.
    pub fn newest(&self) -> std::ops::Range<usize> {
        4 * self.quad..4 * self.quad + self.width
    }

    /// Leaves one voice, which has faded in.
    pub fn cut_to(&self, state: &mut [Quad], entrance: usize, phase: f32) {
        let voice = &mut state.as_flattened_mut()[self.newest()];
        voice.fill(0.0);
        (voice[ENTRANCE], voice[PHASE], voice[PROGRESS]) = (entrance as f32, phase, 1.0);
    }

    fn load(&self) -> Vec<Voice> {
        let number = |voice: usize, field: usize| match field < self.width {
            true => state::number(4 * self.quad + voice * self.width + field),
            false => 0.0.into(),
        };
        (0..self.voices).map(|voice| std::array::from_fn(|field| number(voice, field))).collect()
    }

    fn save(&self, voices: &[Voice]) {
        let mut numbers =
            Vec::from_iter(voices.iter().flat_map(|voice| &voice[..self.width]).copied());
        numbers.resize(numbers.len().next_multiple_of(4), 0.0.into());
        for (index, &quad) in numbers.as_chunks::<4>().0.iter().enumerate() {
            io::save(self.quad + index, Value::join(quad));
        }
    }
}

/// What one voice plays. Only `live` is defined where that is 0.
pub(super) struct Part {
    /// 1 or 0.
    pub live: Scalar,
    /// Its weight against all older voices together.
    pub share: Scalar,
    pub profile: Scalar,
    /// Its clips, whose weights sum to one, each with the index of its source.
    pub clips: Vec<(Playhead, Scalar)>,
}

/// A voice before its step.
struct Reading {
    entrance: Entrance<Scalar>,
    leaves: Vec<Leaf>,
    /// The seconds of each segment, and last the seconds of the motion in one of the crowd.
    tempo: Vec<Scalar>,
}

fn equal(a: Scalar, b: impl Into<Scalar>) -> Scalar {
    (a - b.into()).abs().less(0.5)
}

fn switched(switch: Scalar, on: &Voice, off: &Voice) -> Voice {
    std::array::from_fn(|field| switch.if_positive(on[field], off[field]))
}

/// For each voice, 1 where it is live.
fn liveness(voices: &[Voice]) -> Vec<Scalar> {
    let next = |live: &mut Scalar, voice: &Voice| {
        Some(std::mem::replace(live, *live * voice[PROGRESS].less(1.0)))
    };
    voices.iter().scan(1.0.into(), next).collect()
}

impl MachinePlan {
    /// Every voice, after this frame's step if the pass takes one.
    pub(super) fn parts(&self, evaluation: &mut Evaluation) -> Result<Vec<Part>> {
        let (mut voices, advancing) = (self.stack.load(), evaluation.pass == Pass::Advance);
        if advancing && !self.rules.is_empty() {
            voices = self.transit(&voices, evaluation);
        }
        let (live, picks) = (liveness(&voices), self.picks(&voices, evaluation)?);
        let mut readings = Vec::from_iter(
            voices.iter().zip(&live).map(|(voice, &live)| when(live, || self.read(voice, &picks))),
        );
        let mut shares = Vec::from_iter(voices.iter().map(|voice| smooth(voice[PROGRESS])));
        shares[voices.len() - 1] = 1.0.into();
        if advancing && self.has_ties && voices.len() > 1 {
            tie(&mut readings, &shares, &live);
        }
        let mut parts = Vec::new();
        for (index, reading) in readings.iter().enumerate() {
            let (voice, live) = (&mut voices[index], live[index]);
            let (later, clips) = when(live, || reading.step(voice, advancing));
            *voice = switched(live, &later, voice);
            parts.push(Part {
                live,
                share: shares[index],
                profile: reading.entrance.profile,
                clips,
            });
        }
        if advancing {
            self.stack.save(&voices);
        }
        Ok(parts)
    }

    /// Starts the first transition that may start, and moves every fade on.
    fn transit(&self, voices: &[Voice], evaluation: &mut Evaluation) -> Vec<Voice> {
        let (zero, newest, last) = (Scalar::from(0.0), &voices[0], voices.len() - 1);
        let (current, live) = (self.entrance(newest[ENTRANCE]), liveness(voices));
        let rows = self.rules.iter().enumerate().map(|(at, rule)| (self.states.len() + at, rule));
        let chosen = rows.clone().rev().fold(zero, |later, (row, rule)| {
            rule.holds(newest, &current).if_positive((row as f32).into(), later)
        });
        let next = self.entrance(chosen);
        let wanted = chosen.greater(0.0) * (1.0 - current.locked * live[1]);
        let is_cut = 1.0 - next.fade_rate.less(AT_ONCE);
        let waits = wanted * live[last] * (1.0 - is_cut);
        let starts = wanted - waits;
        for (row, rule) in rows {
            for &(parameter, _) in rule.conditions.iter().filter(|(_, test)| *test == Test::Trigger)
            {
                evaluation.clear_number(parameter, starts * equal(chosen, row as f32));
            }
        }

        let in_step = if self.has_ties { equal(next.joins, current.group) } else { zero };
        let mut fresh = [zero; UNSYNCED + 1];
        (fresh[ENTRANCE], fresh[PROGRESS]) = (chosen, is_cut);
        fresh[PHASE] = in_step.if_positive(newest[PHASE], next.start);
        fresh[REMAINDER] = in_step * newest[REMAINDER];
        let shifted = [&fresh].into_iter().chain(voices);
        let mut voices =
            Vec::from_iter(shifted.zip(voices).map(|(on, off)| switched(starts, on, off)));

        for (index, live) in liveness(&voices).into_iter().enumerate().take(last) {
            let voice = &mut voices[index];
            let hurry = if index + 1 == last { waits / HURRY_SECONDS } else { zero };
            let later = when(live, || {
                let rate = self.entrance(voice[ENTRANCE]).fade_rate + hurry;
                rate.mul_add(state::seconds().abs(), voice[PROGRESS]).at_most(1.0)
            });
            voice[PROGRESS] = live.if_positive(later, voice[PROGRESS]);
        }
        voices
    }

    /// What each state that varies plays where a live voice is in it, with the state's index.
    fn picks(&self, voices: &[Voice], evaluation: &Evaluation) -> Result<Vec<(usize, Pick)>> {
        let used = |state: usize| {
            let add = |sum: Scalar, (voice, live): (&Voice, Scalar)| {
                equal(self.entrance(voice[ENTRANCE]).state, state as f32).mul_add(live, sum)
            };
            voices.iter().zip(liveness(voices)).fold(0.0.into(), add)
        };
        let varying = self.states.iter().enumerate().filter(|(_, state)| state.varies);
        let pick = |(index, state): (usize, &super::plan::State)| {
            // Only a plane costs more than finding out whether the block needs it.
            let needed = if state.space.width() > 2 { used(index) } else { 1.0.into() };
            let pick = when(needed, || state.space.pick());
            Ok((index, Pick { rate: pick.rate * evaluation.weight(state.speed)?, ..pick }))
        };
        varying.map(pick).collect()
    }

    fn read(&self, voice: &Voice, picks: &[(usize, Pick)]) -> Reading {
        let entrance = self.entrance(voice[ENTRANCE]);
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
        Reading { entrance, leaves, tempo }
    }
}

/// Gives each run of voices that keep in step the tempo of their blend.
fn tie(readings: &mut [Reading], shares: &[Scalar], live: &[Scalar]) {
    let tied = Vec::from_iter(readings.windows(2).zip(&live[1..]).map(|(pair, live)| {
        live.if_positive(equal(pair[0].entrance.joins, pair[1].entrance.group), 0.0.into())
    }));
    for (newer, tied) in tied.iter().enumerate().rev() {
        for part in 0..readings[newer].tempo.len() {
            let (older, own) = (readings[newer + 1].tempo[part], &mut readings[newer].tempo[part]);
            *own = tied.if_positive(older.lerp(*own, shares[newer]), *own);
        }
    }
    for (newer, tied) in tied.iter().enumerate() {
        for part in 0..readings[newer].tempo.len() {
            let (shared, own) = (readings[newer].tempo[part], &mut readings[newer + 1].tempo[part]);
            *own = tied.if_positive(shared, *own);
        }
    }
}

impl Reading {
    /// The voice after its step, and its clips.
    fn step(&self, voice: &Voice, advancing: bool) -> (Voice, Vec<(Playhead, Scalar)>) {
        let (zero, one, mut later) = (Scalar::from(0.0), Scalar::from(1.0), *voice);
        let Entrance { looping, segments, start, unsynced_rate, .. } = self.entrance;
        let [mut synced, mut unsynced] =
            [PHASE, UNSYNCED].map(|field| Playhead::at(zero, voice[field], one));
        if advancing {
            let (lengths, rate) = self.tempo.split_at(self.tempo.len() - 1);
            let step = phase_step(voice[PHASE], state::seconds() * rate[0], lengths, segments);
            let (time, remainder, rested) =
                (voice[PHASE], voice[REMAINDER], voice[ENDED] * (1.0 - looping));
            let mut clock = Clock { time, remainder, rested, duration: segments, looping };
            (clock, synced) = clock.advance(step, zero, one);
            let step = state::seconds() * unsynced_rate;
            unsynced = Clock::looping(voice[UNSYNCED], one).advance(step, zero, one).1;
            (later[PHASE], later[REMAINDER]) = (clock.time, clock.remainder);
            let laps = synced.loops + time.less(start) - clock.time.less(start);
            later[ENDED] = looping.if_positive(laps.abs().greater(0.0), clock.rested);
            later[UNSYNCED] = unsynced.time;
        }
        let clip = |leaf: &Leaf| (leaf.playhead(&synced, &unsynced, looping), leaf.source);
        (later, self.leaves.iter().map(clip).collect())
    }
}

impl Rule {
    /// Positive where its conditions hold for the newest voice.
    fn holds(&self, voice: &Voice, current: &Entrance<Scalar>) -> Scalar {
        let zero = Scalar::from(0.0);
        let mut holds = match self.from {
            Some(from) => equal(current.state, from as f32),
            None => 1.0 - equal(current.state, self.to as f32),
        };
        for &(parameter, test) in &self.conditions {
            let value = state::number(parameter);
            holds = match test {
                Test::Above(limit) => Scalar::from(limit).if_less(value, holds, zero),
                Test::Below(limit) => value.if_less(limit, holds, zero),
                Test::Trigger => value.if_positive(holds, zero),
            };
        }
        self.exit.map_or(holds, |exit| {
            let since = (voice[PHASE] - current.start) / current.segments;
            let played = (since.less(0.0) * current.looping + since).abs();
            let over = voice[ENDED].mul_add(current.looping, current.empty);
            played.at_least(over).if_less(exit, zero, holds)
        })
    }
}
