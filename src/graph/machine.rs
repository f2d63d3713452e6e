//! State machines, as users describe them.

use super::Motion;
use crate::mover::MoverSetting;
use crate::{Error, Profile, Result};
use std::ops::Range;
use throng_formats::graph::{self as records, Test};

/// Up to 1,024 states, each of which plays a [`Motion`], and up to 4,096 transitions between them.
///
/// At the start of each frame a character takes the first transition whose conditions hold, if any.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) name: String,
    pub(super) states: Vec<(String, Motion)>,
    /// Its own transitions.
    pub(super) transitions: Vec<Transition>,
    /// The machines that are nested in it at any depth, each with its states.
    pub(super) nests: Vec<(String, Range<usize>)>,
    /// Their transitions, outer machines' first, each with the states of its machine.
    pub(super) nested_transitions: Vec<(Transition, Range<usize>)>,
}

impl Machine {
    /// A machine without states. [`crate::Crowd::state`] knows it by its name.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            states: Vec::new(),
            transitions: Vec::new(),
            nests: Vec::new(),
            nested_transitions: Vec::new(),
        }
    }

    /// Adds a state. Characters start in the first.
    pub fn state(mut self, name: &str, motion: Motion) -> Self {
        self.states.push((name.to_owned(), motion));
        self
    }

    /// Adds a state that is a whole machine, whose own name is not used. Its states are called
    /// `name/state`, and a transition may name either them or the whole.
    ///
    /// A transition to the whole enters its first state. One from the whole leaves any of its
    /// states, or with [`Transition::exit_at`] only its last. The nested machine's own transitions
    /// give way to the outer one's.
    pub fn nest(mut self, name: &str, machine: Self) -> Self {
        let (first, count) = (self.states.len(), machine.states.len());
        let path = |inner: &str| format!("{name}/{inner}");
        let moved = |states: Range<usize>| first + states.start..first + states.end;
        for (mut transition, states) in
            machine.all_transitions().map(|(own, states)| (own.clone(), states))
        {
            transition.rule.from = transition.rule.from.as_deref().map(path);
            transition.rule.to = path(&transition.rule.to);
            self.nested_transitions.push((transition, moved(states)));
        }
        self.nests.push((name.to_owned(), moved(0..count)));
        self.nests
            .extend(machine.nests.into_iter().map(|(inner, states)| (path(&inner), moved(states))));
        self.states
            .extend(machine.states.into_iter().map(|(inner, motion)| (path(&inner), motion)));
        self
    }

    /// Adds a transition, which gives way to those added before it.
    pub fn transition(mut self, transition: Transition) -> Self {
        self.transitions.push(transition);
        self
    }

    /// Every transition in the order of precedence, with the states of the machine that it is of.
    pub(super) fn all_transitions(&self) -> impl Iterator<Item = (&Transition, Range<usize>)> {
        let nested = self.nested_transitions.iter().map(|(own, states)| (own, states.clone()));
        self.transitions.iter().map(|own| (own, 0..self.states.len())).chain(nested)
    }

    /// The locomotion or motion search that any of its states play.
    pub(crate) fn mover(&self) -> Result<Option<&MoverSetting>> {
        let mut all = self.states.iter().filter_map(|(_, motion)| motion.mover.as_ref());
        let first = all.next();
        match all.all(|other| first.is_some_and(|first| first.is_same(other))) {
            true => Ok(first),
            false => Err(Error::invalid(
                "its states play different locomotions or motion searches; give them one, with a style or a tag for each way to walk",
            )),
        }
    }
}

/// A fade from one state to another, which starts when all its conditions hold.
///
/// The new state starts at its beginning, unless both loop and have the same sync markers: then
/// they stay in step through the fade.
#[derive(Clone, Debug)]
pub struct Transition {
    pub(super) rule: records::Transition,
    pub(super) profile: Option<Profile>,
}

impl Transition {
    /// A fade of `seconds`, or a cut if that is 0. From a state to itself it starts that again.
    pub fn new(from: &str, to: &str, seconds: f32) -> Self {
        let mut transition = Self::from_any(to, seconds);
        transition.rule.from = Some(from.to_owned());
        transition
    }

    /// As [`Transition::new`], from every state but `to`.
    pub fn from_any(to: &str, seconds: f32) -> Self {
        let rule = records::Transition {
            from: None,
            to: to.to_owned(),
            seconds,
            conditions: Vec::new(),
            exit: None,
            profile: None,
            interruptible: true,
            restart: false,
        };
        Self { rule, profile: None }
    }

    /// Only while a parameter is greater than `limit`.
    pub fn above(self, parameter: &str, limit: f32) -> Self {
        self.when(parameter, Test::Above(limit))
    }

    /// Only while a parameter is less than `limit`.
    pub fn below(self, parameter: &str, limit: f32) -> Self {
        self.when(parameter, Test::Below(limit))
    }

    /// Only while a parameter is positive. Taking the transition sets the parameter to 0.
    pub fn trigger(self, parameter: &str) -> Self {
        self.when(parameter, Test::Trigger)
    }

    /// Only once the state has played this share of its motion, from 0 to 1. For a loop that holds
    /// from there to its end, and in the frame after it wraps.
    pub fn exit_at(mut self, share: f32) -> Self {
        self.rule.exit = Some(share);
        self
    }

    /// Makes some bones go through the fade sooner or later than others.
    pub fn profile(self, profile: &Profile) -> Self {
        Self { profile: Some(profile.clone()), ..self }
    }

    /// No other transition starts until this one's fade is over.
    pub fn uninterruptible(mut self) -> Self {
        self.rule.interruptible = false;
        self
    }

    /// The new state starts at its beginning even where it could keep in step.
    pub fn restart(mut self) -> Self {
        self.rule.restart = true;
        self
    }

    fn when(mut self, parameter: &str, test: Test) -> Self {
        self.rule.conditions.push((parameter.to_owned(), test));
        self
    }
}
