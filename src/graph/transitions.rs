//! Takes a state machine's transitions and moves its fades on, in lanes.

use super::plan::{Entrance, MachinePlan, Rule};
use super::voices::{
    ENDED, ENTRANCE, PHASE, PROGRESS, REMAINDER, Voice, equal, liveness, switched,
};
use crate::program::fader::{AT_ONCE, HURRY_SECONDS};
use crate::program::{Evaluation, state};
use throng_formats::graph::Test;
use throng_kernels::{Scalar, when};

impl MachinePlan {
    /// Each rule with its row of the entrances, which is never 0.
    fn rows(&self) -> impl DoubleEndedIterator<Item = (f32, &Rule)> {
        self.rules.iter().enumerate().map(|(at, rule)| ((self.states.len() + at) as f32, rule))
    }

    /// The row of the first transition whose conditions hold, or 0.
    pub(super) fn choose(&self, newest: &Voice) -> Scalar {
        let current = self.entrance(newest[ENTRANCE]);
        self.rows().rev().fold(0.0.into(), |later, (row, rule)| {
            rule.holds(newest, &current).if_positive(row.into(), later)
        })
    }

    /// Clears the triggers of the transition in a row.
    pub(super) fn consume_triggers(&self, taken: Scalar, evaluation: &mut Evaluation) {
        for (row, rule) in self.rows() {
            let triggers = rule.conditions.iter().filter(|(_, test)| *test == Test::Trigger);
            triggers.for_each(|&(number, _)| evaluation.clear_number(number, equal(taken, row)));
        }
    }

    /// Starts the chosen transition if it may start, and moves every fade on. Gives the row that
    /// was taken too, or 0.
    pub(super) fn transit(&self, voices: &[Voice], chosen: Scalar) -> (Vec<Voice>, Scalar) {
        let (zero, newest, last) = (Scalar::from(0.0), &voices[0], voices.len() - 1);
        let (current, live) = (self.entrance(newest[ENTRANCE]), liveness(voices));
        let next = self.entrance(chosen);
        let wanted = chosen.greater(0.0) * (1.0 - current.locked * live[1]);
        let is_cut = 1.0 - next.fade_rate.less(AT_ONCE);
        let waits = wanted * live[last] * (1.0 - is_cut);
        let starts = wanted - waits;

        let in_step = if self.has_ties { equal(next.joins, current.group) } else { zero };
        let mut fresh = newest.map(|_| zero);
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
        (voices, starts * chosen)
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
