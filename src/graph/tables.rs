//! Compiles a state machine into the tables and the state that its operation works on.

use super::fades::FadeStack;
use super::leaves::{LeafRecord, Leaves};
use super::markers::Cycle;
use super::space::Space;
use super::{GraphClip, Machine, Motion, Transition};
use crate::error::find;
use crate::operation::fader::Fader;
use crate::operation::{Declarations, ParameterField};
use crate::{Clip, ClipSet, Error, MirrorMap, Profile, Result, RetargetMap, Weight};
use throng_formats::graph::{self as records, MAX_STATES, MAX_TRANSITIONS, Test};
use throng_kernels::{Quad, Scalar, io};

/// A machine that is ready to run.
pub(crate) struct MachineOperation {
    pub name: String,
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
    first_quad: usize,
}

pub(super) struct MachineState {
    pub name: String,
    pub space: Space,
    pub speed: Weight,
    /// Whether its clips' weights or its rate differ from character to character.
    pub varies: bool,
}

/// When a transition is taken.
pub(super) struct TransitionRule {
    pub from: Option<usize>,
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
            const QUADS: usize = [$(stringify!($field)),*].len().div_ceil(4);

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
    pub fn new(machine: &Machine, live_fades: usize, declared: &mut Declarations) -> Result<Self> {
        let motions = checked_motions(machine)?;
        let (cycles, mut sources) = (cycles(&motions), ClipsByMap::default());
        let (mut rows, mut states, mut entrances) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (motion, (cycle, group))) in motions.iter().zip(&cycles).enumerate() {
            entrances.push(own_entrance(motion, index, rows.len(), cycle, *group));
            rows.extend(sources.rows(motion, cycle));
            let space = Space::new(motion, cycle, declared);
            let speed = motion.speed.declare(declared);
            let varies = space.width() > 1 || constant_speed(motion).is_none();
            states.push(MachineState {
                name: machine.states[index].0.clone(),
                space,
                speed,
                varies,
            });
        }
        let (mut rules, mut profiles) = (Vec::new(), Vec::new());
        for transition in &machine.transitions {
            let rule = TransitionRule::new(&transition.rule, &states, declared)?;
            entrances.push(entered_by(transition, entrances[rule.to], &mut profiles));
            rules.push(rule);
        }

        let leaves = Leaves::new(&mut declared.tables, &rows);
        let first_quad = declared.tables.len();
        for mut numbers in entrances.iter().map(|entrance| entrance.numbers()) {
            numbers.resize(4 * Entrance::<f32>::QUADS, 0.0);
            declared.tables.extend(numbers.as_chunks().0);
        }
        let older = if rules.is_empty() { 0 } else { live_fades };
        let stack =
            FadeStack::new(&mut declared.state, older, leaves.has_unsynced, entrances[0].start);
        let groups = || cycles.iter().map(|&(_, group)| group).filter(|&group| group > 0);
        let has_ties = groups().any(|group| groups().filter(|&other| other == group).count() > 1);
        let sources = sources.register(declared)?;
        let operation = Self {
            name: machine.name.clone(),
            states,
            rules,
            profiles,
            sources,
            leaves,
            stack,
            has_ties,
            entrances,
            first_quad,
        };
        declared.state.meaning.extend(operation.meaning().bytes());
        Ok(operation)
    }

    /// Each character's row of the entrances.
    pub(super) fn entrance(&self, row: Scalar) -> Entrance<Scalar> {
        let mut column = 0;
        Entrance::read(|| {
            column += 1;
            // What every row agrees on is a constant, which the tape folds away.
            let mut all = self.entrances.iter().map(|entrance| entrance.numbers()[column - 1]);
            let first = all.next().unwrap_or(0.0);
            if all.all(|number| number == first) {
                return first.into();
            }
            let quad = self.first_quad + (column - 1) / 4;
            io::lookup(0, Entrance::<f32>::QUADS, row, quad).slice((column - 1) % 4)
        })
    }

    /// Whether a character is in the middle of a fade.
    #[inline]
    pub fn is_fading(&self, state: &[Quad]) -> bool {
        self.stack.is_fading(state)
    }

    /// The name of the state that a character is in, or is fading into.
    pub fn state_name(&self, state: &[Quad]) -> &str {
        let entrance = self.entrances.get(self.stack.entrance(state));
        &self.states[entrance.map_or(0, |entrance| entrance.state as usize)].name
    }

    /// Cuts to the start of the state of a name.
    pub fn cut_to(&self, state: &mut [Quad], name: &str) -> Result<()> {
        let index = find("state", name, self.states.iter().map(|own| own.name.as_str()))?;
        self.stack.cut_to(state, index, self.entrances[index].start, 0.0);
        Ok(())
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
            (&self.states[entrance.state as usize].name, entrance.segments, entrance.looping)
        };
        format!("{:?}", (&self.name, Vec::from_iter(self.entrances.iter().map(state))))
    }
}

fn checked_motions(machine: &Machine) -> Result<Vec<Motion>> {
    let (states, transitions) = (machine.states.len(), machine.transitions.len());
    if !(1..=MAX_STATES).contains(&states) || transitions > MAX_TRANSITIONS {
        return Err(Error::invalid(format!(
            "it has {states} states and {transitions} transitions; give 1 to {MAX_STATES} and at \
             most {MAX_TRANSITIONS}"
        )));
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
        states: &[MachineState],
        declared: &mut Declarations,
    ) -> Result<Self> {
        let state = |name: &String| find("state", name, states.iter().map(|own| own.name.as_str()));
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
        Ok(Self {
            from: rule.from.as_ref().map(state).transpose()?,
            to: state(&rule.to)?,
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
            LeafRecord { clip: Some(clip), duration: own.clip.duration(), source, timing }
        };
        let rows = Vec::from_iter(motion.clips.iter().map(row));
        if rows.is_empty() { vec![LeafRecord::rest()] } else { rows }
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
        if self.0.is_empty() {
            return Err(Error::invalid("it plays no clip; give a state one"));
        }
        let source = |(GraphClip { retarget, mirror, .. }, clips): (GraphClip, Vec<Clip>)| {
            declared.mirrors.extend(mirror.clone());
            Ok(MappedClips { set: declared.clip_set(&ClipSet::new(clips)?), retarget, mirror })
        };
        self.0.into_iter().map(source).collect()
    }
}
