//! Takes a state machine's transitions and moves its fades on, in lanes.

use super::fades::{ActiveState, equal, liveness};
use super::tables::{Entrance, MachineOperation, TransitionRule};
use crate::operation::Evaluation;
use crate::operation::fader::{AT_ONCE, HURRY_SECONDS};
use crate::state;
use std::ops::Range;
use throng_formats::graph::Test;
use throng_kernels::{Scalar, when};

impl MachineOperation {
    /// Each rule with its row of the entrances, which is never 0.
    fn rows(&self) -> impl DoubleEndedIterator<Item = (f32, &TransitionRule)> {
        self.rules.iter().enumerate().map(|(at, rule)| ((self.states.len() + at) as f32, rule))
    }

    /// The row of the first transition whose conditions hold, or 0.
    pub(super) fn choose(&self, newest: &ActiveState) -> Scalar {
        let current = self.entrance(newest.entrance);
        self.rows().rev().fold(0.0.into(), |later, (row, rule)| {
            rule.holds(newest, &current).if_positive(row.into(), later)
        })
    }

    /// Positive where a transition waits only for its state to play further. A loop with an exit
    /// always counts, since it must know whether it has wrapped in just the last frame.
    pub(super) fn awaits_exit(&self, newest: &ActiveState) -> Scalar {
        let (current, exits) =
            (self.entrance(newest.entrance), self.rules.iter().filter(|rule| rule.exit.is_some()));
        exits.fold(0.0.into(), |sum: Scalar, rule| {
            sum + current
                .looping
                .if_positive(is_among(current.state, &rule.from), rule.is_open(&current))
        })
    }

    /// Clears the triggers of the transition in a row.
    pub(super) fn consume_triggers(&self, taken: Scalar, evaluation: &mut Evaluation) {
        for (row, rule) in self.rows() {
            let triggers = rule.conditions.iter().filter(|(_, test)| *test == Test::Trigger);
            triggers.for_each(|&(field, _)| evaluation.clear_trigger(field, equal(taken, row)));
        }
    }

    /// Starts the chosen transition if it may start, and moves every fade on. Gives the row that
    /// was taken too, or 0.
    pub(super) fn transit(
        &self,
        actives: &[ActiveState],
        chosen: Scalar,
    ) -> (Vec<ActiveState>, Scalar) {
        let (zero, newest, last) = (Scalar::from(0.0), &actives[0], actives.len() - 1);
        let (current, live) = (self.entrance(newest.entrance), liveness(actives));
        let next = self.entrance(chosen);
        let wanted = chosen.greater(0.0) * (1.0 - current.locked * live[1]);
        let is_cut = 1.0 - next.fade_rate.less(AT_ONCE);
        let waits = wanted * live[last] * (1.0 - is_cut);
        let starts = wanted - waits;

        let in_step = if self.has_ties { equal(next.joins, current.group) } else { zero };
        let fresh = ActiveState {
            entrance: chosen,
            phase: in_step.if_positive(newest.phase, next.start),
            progress: is_cut,
            remainder: in_step * newest.remainder,
            unsynced: zero,
            ended: zero,
        };
        let shifted = [&fresh].into_iter().chain(actives);
        let mut actives =
            Vec::from_iter(shifted.zip(actives).map(|(on, off)| off.switched(starts, on)));

        for (index, live) in liveness(&actives).into_iter().enumerate().take(last) {
            let active = &mut actives[index];
            let hurry = if index + 1 == last { waits / HURRY_SECONDS } else { zero };
            let later = when(live, || {
                let rate = self.entrance(active.entrance).fade_rate + hurry;
                rate.mul_add(state::seconds().abs(), active.progress).at_most(1.0)
            });
            active.progress = live.if_positive(later, active.progress);
        }
        (actives, starts * chosen)
    }
}

impl TransitionRule {
    /// Positive where its conditions hold for the newest active state, but perhaps for its exit.
    fn is_open(&self, current: &Entrance<Scalar>) -> Scalar {
        let zero = Scalar::from(0.0);
        let mut holds = is_among(current.state, &self.from);
        if !self.except.is_empty() {
            holds = is_among(current.state, &self.except).if_positive(zero, holds);
        }
        for &(parameter, test) in &self.conditions {
            let value = parameter.load();
            holds = match test {
                Test::Above(limit) => Scalar::from(limit).if_less(value, holds, zero),
                Test::Below(limit) => value.if_less(limit, holds, zero),
                Test::Trigger => value.if_positive(holds, zero),
            };
        }
        holds
    }

    /// Positive where all its conditions hold.
    fn holds(&self, active: &ActiveState, current: &Entrance<Scalar>) -> Scalar {
        let (zero, holds) = (Scalar::from(0.0), self.is_open(current));
        self.exit.map_or(holds, |exit| {
            // The phase of a loop may have wrapped to under its start, which is then a cycle on.
            let since = (active.phase - current.start) / current.segments;
            let played = (since.less(0.0) * current.looping + since).abs();
            let over = active.ended.mul_add(current.looping, current.empty);
            played.at_least(over).if_less(exit, zero, holds)
        })
    }
}

/// 1 where a whole number is in a range.
fn is_among(state: Scalar, range: &Range<usize>) -> Scalar {
    let reach = range.len() as f32 / 2.0;
    (state - (range.start as f32 + reach - 0.5)).abs().less(reach)
}
