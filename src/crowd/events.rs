//! Events. The advance tape reports each blend's heaviest clip and its step, and marks the few
//! characters whose steps may cross an event. Those steps are then turned into records.

use super::memory::zeroed;
use crate::operation::{Entry, NumberTable, Playing, Shelf, mark};
use crate::program::ProgramParts;
use crate::{Clip, Result};
use std::collections::BTreeSet;
use std::ops::Range;
use throng_kernels::io::{self, RowWriter};
use throng_kernels::{Quad, Scalar, Value};

/// A report's first number is its clip's index among all the program's, times this, plus flags.
const FLAGS: u32 = 8;
const MIRRORED: u32 = 1;
const ARRIVED: u32 = 2;
const RESTED: u32 = 4;
/// The tape compares a step with this many times. Every step in a clip with more is looked at.
const TIMES_IN_LANES: usize = 8;

/// An event that a character's clip has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Event([u32; 2]);

impl Event {
    /// The character's row.
    pub fn row(&self) -> usize {
        self.0[0] as usize
    }

    /// An index into [`crate::Crowd::event_names`].
    pub fn name_index(&self) -> usize {
        self.0[1] as usize
    }
}

/// Every event of a program's clips.
pub(super) struct Catalogue {
    pub names: Vec<String>,
    /// For each clip set, the index of its first clip.
    firsts: Vec<usize>,
    /// For each clip, its events' times with their names, plain and mirrored. With footfalls the
    /// clips are all listed again, with those too.
    clips: Vec<Vec<(f32, [u32; 2])>>,
    /// Where the clips of the base blend start in that list.
    first_with_footfalls: usize,
    /// For each slot of one-shots, the name that says that a shot is done.
    pub done: Vec<u32>,
    /// For each of `clips`: 1 if it has too many times for the rest of the row, then its times.
    times: NumberTable,
    pub quads: Vec<Quad>,
}

impl Catalogue {
    pub fn new(parts: &ProgramParts, footfalls: bool) -> Self {
        let declared = &parts.declared;
        let all = || declared.sets.iter().flat_map(|set| set.clips());
        let mut cues = Vec::from_iter(all().map(|clip| Vec::from_iter(clip.events())));
        let first_with_footfalls = if footfalls { cues.len() } else { 0 };
        cues.extend(all().filter(|_| footfalls).map(events_and_markers));
        let both = |name: &str| {
            let mut renamed = declared.mirrors.iter().map(|map| map.record().rename(name));
            [name, renamed.find(|other| *other != name).unwrap_or(name)].map(str::to_owned)
        };
        let done = parts.one_shots.iter().map(|slot| slot.event.clone());
        let names = cues.iter().flatten().flat_map(|(name, _)| both(name)).chain(done.clone());
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        let number = |name: String| names.partition_point(|known| *known < name) as u32;
        let firsts = declared
            .sets
            .iter()
            .scan(0, |next, set| Some(std::mem::replace(next, *next + set.clips().len())))
            .collect();
        let entry = |&(name, time): &(&str, f32)| (time, both(name).map(number));
        let clips = Vec::from_iter(cues.iter().map(|own| own.iter().map(entry).collect()));
        // No step reaches a time before its clip's start.
        let row = |own: &Vec<(&str, f32)>| {
            let times =
                (0..TIMES_IN_LANES).map(|place| own.get(place).map_or(-1.0, |&(_, time)| time));
            Vec::from_iter([f32::from(own.len() > TIMES_IN_LANES)].into_iter().chain(times))
        };
        let mut quads = Vec::new();
        let times =
            NumberTable::new(Shelf::Events, &mut quads, &Vec::from_iter(cues.iter().map(row)));
        Self {
            done: done.map(number).collect(),
            names,
            firsts,
            clips,
            first_with_footfalls,
            times,
            quads,
        }
    }

    /// Records a report for each blend of a pose that can fire events, and gives their number.
    pub fn record(&self, entry: &Entry, output: usize) -> usize {
        let count = if self.first_with_footfalls > 0 {
            self.first_with_footfalls
        } else {
            self.clips.len()
        };
        let most_events = |blend: &[Playing], first: usize| {
            let of_set = |clip: &Playing| {
                let end = self.firsts.get(clip.set + 1).copied().unwrap_or(count);
                &self.clips[first + self.firsts[clip.set]..first + end]
            };
            blend.iter().flat_map(of_set).map(Vec::len).max().unwrap_or(0)
        };
        let overlays = entry.overlays.iter().map(|blend| (blend, 0));
        let blends = [(&entry.clips, self.first_with_footfalls)].into_iter().chain(overlays);
        let blends = Vec::from_iter(blends.filter(|&(blend, first)| most_events(blend, first) > 0));
        let mut row = RowWriter::new(output, 16 * blends.len());
        for &(blend, first) in &blends {
            let (mut report, mut heaviest) = (Value::splat(0.0), Scalar::from(0.0));
            for Playing { set, playhead, mirrored } in
                blend.iter().filter(|clip| !clip.playhead.weight.is(0.0))
            {
                let flags = playhead.arrived.mul_add(
                    ARRIVED as f32,
                    playhead.rested.mul_add(RESTED as f32, *mirrored * MIRRORED as f32),
                );
                let code = (playhead.clip + (first + self.firsts[*set]) as f32)
                    .mul_add(FLAGS as f32, flags);
                let weight = playhead.clip.if_less(0.0, 0.0.into(), playhead.weight);
                report = heaviest.if_less(
                    weight,
                    Value::join([code, playhead.previous, playhead.time, playhead.loops]),
                    report,
                );
                heaviest = weight.at_least(heaviest);
            }
            row.push(report);
            let crosses = self.may_cross(report, most_events(blend, first));
            io::mark(mark::EVENT, heaviest.if_positive(crosses, 0.0.into()));
        }
        row.finish();
        blends.len()
    }

    /// Positive where a reported step wraps, or touches the time of one of so many events.
    fn may_cross(&self, report: Value<4>, events: usize) -> Scalar {
        let [code, from, to, loops] = report.split();
        let clip = (code * (1.0 / FLAGS as f32)).floor();
        let outside = |place: usize| {
            let time = self.times.read(clip, 1 + place);
            (time - from) * (time - to)
        };
        let nearest = (0..events.min(TIMES_IN_LANES)).map(outside).reduce(Scalar::at_most);
        nearest
            .unwrap_or(1.0.into())
            .if_positive(loops.abs() + self.times.read(clip, 0), 1.0.into())
    }

    /// The events in a reported step, if it has any.
    #[inline]
    pub fn crossing(&self, [code, from, to, loops]: Quad) -> Option<Crossing<'_>> {
        let (code, forwards) = (code as u32, loops > 0.0 || (loops == 0.0 && to > from));
        let events =
            self.clips.get((code / FLAGS) as usize).filter(|_| loops != 0.0 || from != to)?;
        // A step includes its start and excludes its end, but for the ends of a clamped clip.
        let is_behind = |time: f32, mark: f32, inclusive: bool| {
            if time == mark { inclusive } else { (time < mark) == forwards }
        };
        let behind = |mark, inclusive| {
            events.iter().filter(|(time, _)| is_behind(*time, mark, inclusive)).count() as u64
        };
        let first = behind(from, code & RESTED != 0);
        let end = (loops.abs() as u64)
            .saturating_mul(events.len() as u64)
            .saturating_add(behind(to, code & ARRIVED != 0));
        let mirrored = code & MIRRORED != 0;
        (first < end).then_some(Crossing { events, passed: first..end, forwards, mirrored })
    }
}

/// A clip's events and markers, in order of time. A marker that is an event too counts once.
fn events_and_markers(clip: &Clip) -> Vec<(&str, f32)> {
    let markers = clip.markers().filter(|&marker| clip.events().all(|event| event != marker));
    let mut cues = Vec::from_iter(clip.events().chain(markers));
    cues.sort_by(|a, b| a.1.total_cmp(&b.1));
    cues
}

/// The events that one step passes, which may be those of many loops.
pub(super) struct Crossing<'a> {
    events: &'a [(f32, [u32; 2])],
    /// Counted in playing order from the start of the loop in which the step began.
    passed: Range<u64>,
    forwards: bool,
    mirrored: bool,
}

impl Crossing<'_> {
    pub fn count(&self) -> u64 {
        self.passed.end - self.passed.start
    }

    /// The names, in playing order.
    pub fn names(&self) -> impl Iterator<Item = u32> {
        self.passed.clone().map(|count| self.name(count))
    }

    /// The last loop's worth of the names, which leave a switch as all of them would.
    pub fn last_names(&self) -> impl Iterator<Item = u32> {
        let start = self.passed.end - self.count().min(self.events.len() as u64);
        (start..self.passed.end).map(|count| self.name(count))
    }

    fn name(&self, count: u64) -> u32 {
        let (place, last) = ((count % self.events.len() as u64) as usize, self.events.len() - 1);
        self.events[if self.forwards { place } else { last - place }].1[usize::from(self.mirrored)]
    }
}

/// How many events one job stored, and how many did not fit.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub stored: usize,
    pub dropped: u64,
}

/// A frame's events. Each job fills the start of its own part, and the parts are then closed up.
pub(super) struct Log {
    pub events: Vec<Event>,
    pub tallies: Vec<Tally>,
    pub per_character: usize,
    total: Tally,
}

impl Log {
    pub fn new(capacity: usize, per_character: usize, rows_per_job: usize) -> Result<Self> {
        let events = zeroed::<[u32; 2]>(capacity * per_character)?.into_iter().map(Event).collect();
        Ok(Self {
            events,
            tallies: vec![Tally::default(); capacity.div_ceil(rows_per_job)],
            per_character,
            total: Tally::default(),
        })
    }

    pub fn close_up(&mut self, rows_per_job: usize) {
        self.total = Tally::default();
        for (job, tally) in self.tallies.iter_mut().enumerate() {
            let (Tally { stored, dropped }, start) =
                (std::mem::take(tally), job * rows_per_job * self.per_character);
            self.events.copy_within(start..start + stored, self.total.stored);
            self.total = Tally {
                stored: self.total.stored + stored,
                dropped: self.total.dropped.saturating_add(dropped),
            };
        }
    }

    pub fn record(row: usize, name: u32) -> Event {
        Event([row as u32, name])
    }

    pub fn fired(&self) -> &[Event] {
        &self.events[..self.total.stored]
    }

    pub fn dropped(&self) -> u64 {
        self.total.dropped
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.events[..])
    }
}
