//! State machines, as users describe them.

use super::Motion;
use crate::Profile;
use throng_formats::graph::{self as records, Test};

/// Up to 1,024 states, each of which plays a [`Motion`], and up to 4,096 transitions between them.
///
/// At the start of each frame a character takes the first transition whose conditions hold, if any.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) name: String,
    pub(super) states: Vec<(String, Motion)>,
    pub(super) transitions: Vec<Transition>,
}

impl Machine {
    /// A machine without states. [`crate::Crowd::state`] knows it by its name.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), states: Vec::new(), transitions: Vec::new() }
    }

    /// Adds a state. Characters start in the first.
    pub fn state(mut self, name: &str, motion: Motion) -> Self {
        self.states.push((name.to_owned(), motion));
        self
    }

    /// Adds a transition, which gives way to those added before it.
    pub fn transition(mut self, transition: Transition) -> Self {
        self.transitions.push(transition);
        self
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
