//! Compiles a state machine into the tables and the state that its operation works on.

use super::fades::FadeStack;
use super::names::StateNames;
use super::space::Space;
use super::{GraphClip, Machine, Motion, Transition};
use crate::cycle::leaves::{LeafRecord, Leaves};
use crate::cycle::markers::Cycle;
use crate::mover::Mover;
use crate::operation::fader::Fader;
use crate::operation::{Declarations, NumberTable, ParameterField, Shelf};
use crate::{Clip, ClipSet, Error, MirrorMap, Profile, Result, RetargetMap, Weight};
use std::ops::Range;
use std::sync::Arc;
use throng_formats::graph::{self as records, MAX_STATES, MAX_TRANSITIONS, Test};
use throng_kernels::{Quad, Scalar};

/// A machine that is ready to run.
pub(crate) struct MachineOperation {
    pub name: String,
    pub names: StateNames,
    /// The number of the handle of its first state.
    pub first_handle: usize,
    pub(super) walk: Option<Arc<Mover>>,
    pub(super) states: Vec<MachineState>,
    pub(super) rules: Vec<TransitionRule>,
    pub(super) profiles: Vec<Profile>,
    pub(super) sources: Vec<MappedClips>,
    pub(super) leaves: Leaves,
    pub(super) stack: FadeStack,
    /// Whether any two states can keep in step.
    pub(super) has_ties: bool,
    /// The ways into states: first each state's own, as at the start, then each rule's.
    pub(super) entrances: Vec<Entrance<f32>>,
    table: NumberTable,
}

pub(super) struct MachineState {
    pub space: Space,
    pub speed: Weight,
    /// Whether its clips' weights or its rate differ from character to character.
    pub varies: bool,
}

/// When a transition is taken.
pub(super) struct TransitionRule {
    /// It leaves any of these states, but for those of `except`.
    pub from: Range<usize>,
    pub except: Range<usize>,
    pub to: usize,
    pub conditions: Vec<(ParameterField, Test)>,
    pub exit: Option<f32>,
}

/// Clips that reach the program's skeleton by the same maps.
pub(super) struct MappedClips {
    /// An index into the program's clip sets.
    pub set: usize,
    pub retarget: Option<RetargetMap>,
    pub mirror: Option<MirrorMap>,
}

macro_rules! entrance {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// A state with the way that it was entered: a row of the program's table.
        #[derive(Clone, Copy)]
        pub(super) struct Entrance<T> {
            $($(#[$doc])* pub $field: T,)*
        }

        impl<T> Entrance<T> {
            fn numbers(self) -> Vec<T> {
                vec![$(self.$field),*]
            }

            fn read(mut next: impl FnMut() -> T) -> Self {
                Self { $($field: next()),* }
            }
        }
    };
}

entrance! {
    state,
    /// The row of its first clip among the leaves.
    first_leaf,
    /// 1 or 0.
    looping,
    /// Its speed, if that is a constant.
    speed,
    /// The segments of its cycle.
    segments,
    /// The phase at which it starts.
    start,
    /// 1 if it has no length, and so is over at once.
    empty,
    /// Cycles a second of the clips that keep their own time.
    unsynced_rate,
    /// The fade's progress in a second.
    fade_rate,
    /// 1 if the fade cannot be interrupted.
    locked,
    /// The same number for states that can keep in step; 0 for one that cannot.
    group,
    /// The group of the states that this entrance keeps in step with, or −1.
    joins,
    /// An index into the profiles, or −1.
    profile,
}

impl MachineOperation {
    pub fn new(
        machine: &Machine,
        walk: Option<Arc<Mover>>,
        first_handle: usize,
        live_fades: usize,
        declared: &mut Declarations,
    ) -> Result<Self> {
        let motions = checked_motions(machine)?;
        let (cycles, mut sources) = (cycles(&motions), ClipsByMap::default());
        let (mut rows, mut states, mut entrances) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (motion, (cycle, group))) in motions.iter().zip(&cycles).enumerate() {
            entrances.push(own_entrance(motion, index, rows.len(), cycle, *group));
            rows.extend(sources.rows(motion, cycle));
            let space = Space::new(motion, cycle, declared);
            let speed = motion.speed.declare(declared);
            let varies = space.width() > 1 || constant_speed(motion).is_none();
            states.push(MachineState { space, speed, varies });
        }
        let names = StateNames::new(machine.states.iter().map(|(name, _)| name), &machine.nests);
        let (mut rules, mut profiles) = (Vec::new(), Vec::new());
        for (transition, scope) in machine.all_transitions() {
            let rule = TransitionRule::new(&transition.rule, scope, &names, declared)?;
            entrances.push(entered_by(transition, entrances[rule.to], &mut profiles));
            rules.push(rule);
        }

        let leaves = Leaves::new(&mut declared.tables, &rows);
        let numbers = Vec::from_iter(entrances.iter().map(|entrance| entrance.numbers()));
        let table = NumberTable::new(Shelf::Program, &mut declared.tables, &numbers);
        let older = if rules.is_empty() { 0 } else { live_fades };
        let stack =
            FadeStack::new(&mut declared.state, older, leaves.has_unsynced, entrances[0].start);
        let groups = || cycles.iter().map(|&(_, group)| group).filter(|&group| group > 0);
        let has_ties = groups().any(|group| groups().filter(|&other| other == group).count() > 1);
        let sources = sources.register(declared)?;
        if sources.is_empty() && walk.is_none() {
            return Err(Error::invalid("it plays no clip; give a state one"));
        }
        let operation = Self {
            name: machine.name.clone(),
            names,
            first_handle,
            walk,
            states,
            rules,
            profiles,
            sources,
            leaves,
            stack,
            has_ties,
            entrances,
            table,
        };
        declared.state.meaning.extend(operation.meaning().bytes());
        Ok(operation)
    }

    /// Each character's row of the entrances.
    pub(super) fn entrance(&self, row: Scalar) -> Entrance<Scalar> {
        let mut column = 0;
        Entrance::read(|| {
            column += 1;
            self.table.read(row, column - 1)
        })
    }

    /// The index of the state that a character is in, or is fading into.
    #[inline]
    pub fn current(&self, state: &[Quad]) -> usize {
        self.entrances.get(self.stack.entrance(state)).map_or(0, |entrance| entrance.state as usize)
    }

    /// Cuts to the start of the first state that one of its names stands for.
    pub fn cut_to(&self, state: &mut [Quad], name: usize) {
        let index = self.names.states(name).start;
        self.stack.cut_to(state, index, self.entrances[index].start, 0.0);
    }

    /// The share of a character's state that has played.
    pub fn phase(&self, state: &[Quad]) -> f32 {
        let entrance = self.entrances.get(self.stack.entrance(state)).unwrap_or(&self.entrances[0]);
        let since = (self.stack.phase(state) - entrance.start) / entrance.segments;
        if entrance.looping > 0.0 { since.rem_euclid(1.0) } else { since.abs() }
    }

    /// Cuts to a share, from 0 to under 1, of the cycle of a character's state, if that loops.
    pub fn set_phase(&self, state: &mut [Quad], share: f32) {
        let row = self.stack.entrance(state);
        if let Some(entrance) = self.entrances.get(row).filter(|entrance| entrance.looping > 0.0) {
            let phase = (entrance.start + share * entrance.segments) % entrance.segments;
            self.stack.cut_to(state, row, phase, share);
        }
    }

    /// What the numbers of its state mean.
    fn meaning(&self) -> String {
        let state = |entrance: &Entrance<f32>| {
            (self.names.name(entrance.state as usize), entrance.segments, entrance.looping)
        };
        format!("{:?}", (&self.name, Vec::from_iter(self.entrances.iter().map(state))))
    }
}

fn checked_motions(machine: &Machine) -> Result<Vec<Motion>> {
    let (states, transitions) = (machine.states.len(), machine.all_transitions().count());
    if !(1..=MAX_STATES).contains(&states) || transitions > MAX_TRANSITIONS {
        return Err(Error::invalid(format!(
            "it has {states} states and {transitions} transitions; give 1 to {MAX_STATES} and at \
             most {MAX_TRANSITIONS}"
        )));
    }
    for (index, (name, nested)) in machine.nests.iter().enumerate() {
        let others = machine.states.iter().map(|(other, _)| other);
        if nested.is_empty() {
            return Err(Error::invalid(format!(
                "nested machine {name:?} has no state; give it one"
            )));
        } else if others
            .chain(machine.nests[..index].iter().map(|(other, _)| other))
            .any(|other| other == name)
        {
            return Err(Error::invalid(format!("two states are named {name:?}; rename one")));
        }
    }
    let check = |(index, (name, motion)): (usize, &(String, Motion))| {
        if machine.states[..index].iter().any(|(earlier, _)| earlier == name) {
            return Err(Error::invalid(format!("two states are named {name:?}; rename one")));
        }
        let mut motion = motion.clone();
        motion.arrange().map_err(|fault| fault.within("state", name)).map(|()| motion)
    };
    machine.states.iter().enumerate().map(check).collect()
}

/// Each motion's cycle, and its group from 1, or 0 if it has no markers. A group shares one cycle.
fn cycles(motions: &[Motion]) -> Vec<(Cycle, usize)> {
    let mut shared = vec![Cycle::WHOLE];
    let mut group = |motion: &Motion| {
        let synced = motion.clips.iter().filter(|(clip, _)| motion.loops() && motion.syncs(clip));
        let own = Cycle::common(&Vec::from_iter(synced.map(|(clip, _)| clip.markers())));
        if own == Cycle::WHOLE {
            return 0;
        }
        for (group, cycle) in shared.iter_mut().enumerate() {
            if let Some(joined) = cycle.joined(&own) {
                *cycle = joined;
                return group;
            }
        }
        shared.push(own);
        shared.len() - 1
    };
    let groups = Vec::from_iter(motions.iter().map(&mut group));
    // A clip with nothing to keep in step with is cheaper, and exact, as one segment.
    let mut members = vec![0; shared.len()];
    for (motion, &group) in motions.iter().zip(&groups) {
        members[group] += motion.clips.iter().filter(|(clip, _)| motion.syncs(clip)).count();
    }
    let groups = groups.into_iter().map(|group| if members[group] > 1 { group } else { 0 });
    groups.map(|group| (shared[group].clone(), group)).collect()
}

fn constant_speed(motion: &Motion) -> Option<f32> {
    match motion.speed.0 {
        records::Control::Constant(speed) => Some(speed),
        records::Control::Parameter(_) => None,
    }
}

fn own_entrance(
    motion: &Motion,
    state: usize,
    first_leaf: usize,
    cycle: &Cycle,
    group: usize,
) -> Entrance<f32> {
    let longest = |synced: bool| {
        let clips = motion.clips.iter().filter(|(clip, _)| motion.syncs(clip) == synced);
        clips.map(|(own, _)| own.clip.duration()).fold(0.0, f32::max)
    };
    let speed = constant_speed(motion).unwrap_or(1.0);
    let first = motion.clips.iter().map(|(clip, _)| clip).find(|clip| motion.syncs(clip));
    let first_phase =
        first.map_or(0.0, |own| cycle.timing(&own.markers()).first_phase(own.clip.duration()));
    Entrance {
        state: state as f32,
        first_leaf: first_leaf as f32,
        looping: motion.loops().into(),
        speed,
        segments: cycle.segments as f32,
        start: if motion.loops() { first_phase } else { (speed < 0.0).into() },
        empty: (longest(true) == 0.0).into(),
        unsynced_rate: if longest(false) > 0.0 { longest(false).recip() } else { 0.0 },
        fade_rate: Fader::rate(0.0),
        locked: 0.0,
        group: group as f32,
        joins: -1.0,
        profile: -1.0,
    }
}

fn entered_by(
    Transition { rule, profile }: &Transition,
    own: Entrance<f32>,
    profiles: &mut Vec<Profile>,
) -> Entrance<f32> {
    let mut place = |profile: &Profile| {
        profiles.iter().position(|known| known == profile).unwrap_or_else(|| {
            profiles.push(profile.clone());
            profiles.len() - 1
        }) as f32
    };
    let restarts = rule.restart || rule.from.as_ref() == Some(&rule.to) || own.group == 0.0;
    Entrance {
        fade_rate: Fader::rate(rule.seconds),
        locked: (!rule.interruptible).into(),
        joins: if restarts { -1.0 } else { own.group },
        profile: profile.as_ref().map_or(-1.0, &mut place),
        ..own
    }
}

impl TransitionRule {
    fn new(
        rule: &records::Transition,
        scope: Range<usize>,
        names: &StateNames,
        declared: &mut Declarations,
    ) -> Result<Self> {
        let state = |name: &String| names.find(name).map(|index| names.states(index));
        let in_range = (0.0..f32::INFINITY).contains(&rule.seconds)
            && rule.exit.is_none_or(|share| (0.0..=1.0).contains(&share));
        if !in_range {
            return Err(Error::invalid(format!(
                "a transition to {:?} has its seconds or its exit out of range; give at least 0 \
                 seconds, and an exit from 0 to 1",
                rule.to
            )));
        }
        let condition = |(name, test): &(String, Test)| {
            let parameter = declared.parameter_field(name);
            if *test == Test::Trigger {
                declared.state.hand_to_advance(parameter);
            }
            (parameter, *test)
        };
        let (from, to) = (rule.from.as_ref().map(state).transpose()?, state(&rule.to)?);
        Ok(Self {
            except: if from.is_some() { 0..0 } else { to.clone() },
            from: match from {
                // A nested machine has played out when its last state has.
                Some(from) if rule.exit.is_some() => from.end - 1..from.end,
                from => from.unwrap_or(scope),
            },
            to: to.start,
            conditions: rule.conditions.iter().map(condition).collect(),
            exit: rule.exit,
        })
    }
}

/// Sorts a machine's clips by their maps. Each list keeps its first clip for those.
#[derive(Default)]
struct ClipsByMap(Vec<(GraphClip, Vec<Clip>)>);

impl ClipsByMap {
    fn rows(&mut self, motion: &Motion, cycle: &Cycle) -> Vec<LeafRecord> {
        let row = |(own, _): &(GraphClip, [f32; 2])| {
            let (source, clip) = self.place(own);
            let timing = motion.syncs(own).then(|| cycle.timing(&own.markers()));
            LeafRecord {
                clip: Some(clip),
                duration: own.clip.duration(),
                source: Some(source),
                timing,
            }
        };
        let rows = Vec::from_iter(motion.clips.iter().map(row));
        let source = motion.mover.is_none().then_some(0);
        if rows.is_empty() { vec![LeafRecord { source, ..LeafRecord::rest() }] } else { rows }
    }

    fn place(&mut self, own: &GraphClip) -> (usize, usize) {
        let maps = |clip: &GraphClip| {
            let retarget = clip.retarget.as_ref().map(RetargetMap::identity);
            (retarget, clip.mirror.as_ref().map(MirrorMap::identity))
        };
        let source = self.0.iter().position(|(first, _)| maps(first) == maps(own));
        let source = source.unwrap_or_else(|| {
            self.0.push((own.clone(), Vec::new()));
            self.0.len() - 1
        });
        let clips = &mut self.0[source].1;
        let clip = clips.iter().position(|known| *known == own.clip);
        let clip = clip.unwrap_or_else(|| {
            clips.push(own.clip.clone());
            clips.len() - 1
        });
        (source, clip)
    }

    fn register(self, declared: &mut Declarations) -> Result<Vec<MappedClips>> {
        let source = |(GraphClip { retarget, mirror, .. }, clips): (GraphClip, Vec<Clip>)| {
            declared.mirrors.extend(mirror.clone());
            Ok(MappedClips { set: declared.clip_set(&ClipSet::new(clips)?), retarget, mirror })
        };
        self.0.into_iter().map(source).collect()
    }
}
