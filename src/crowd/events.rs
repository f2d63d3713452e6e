//! Events. The advance tape reports each blend's heaviest clip and its step; the few steps that
//! cross an event are then turned into records.

use super::memory::zeroed;
use crate::Result;
use crate::operation::{Declarations, Playing};
use std::collections::BTreeSet;
use std::ops::Range;
use throng_kernels::io::RowWriter;
use throng_kernels::{Quad, Scalar, Value};

/// A report's first number is its clip's index among all the program's, times this, plus flags.
const FLAGS: u32 = 8;
const MIRRORED: u32 = 1;
const ARRIVED: u32 = 2;
const RESTED: u32 = 4;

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
    /// For each clip, its events' times with their names, plain and mirrored.
    clips: Vec<Vec<(f32, [u32; 2])>>,
}

impl Catalogue {
    pub fn new(declared: &Declarations) -> Self {
        let clips = || declared.sets.iter().flat_map(|set| set.clips());
        let both = |name: &str| {
            let mut renamed = declared.mirrors.iter().map(|map| map.record().rename(name));
            [name, renamed.find(|other| *other != name).unwrap_or(name)].map(str::to_owned)
        };
        let names = Vec::from_iter(BTreeSet::from_iter(
            clips().flat_map(|clip| clip.events()).flat_map(|(name, _)| both(name)),
        ));
        let entry = |(name, time)| {
            (time, both(name).map(|name| names.partition_point(|known| *known < name) as u32))
        };
        let firsts = declared
            .sets
            .iter()
            .scan(0, |next, set| Some(std::mem::replace(next, *next + set.clips().len())))
            .collect();
        let clips = clips().map(|clip| clip.events().map(entry).collect()).collect();
        Self { names, firsts, clips }
    }

    /// Records a report for each blend that can fire events, and gives their number.
    pub fn record<'a>(
        &self,
        blends: impl Iterator<Item = &'a Vec<Playing>>,
        output: usize,
    ) -> usize {
        let fires = |clip: &Playing| {
            let end = self.firsts.get(clip.set + 1).copied().unwrap_or(self.clips.len());
            self.clips[self.firsts[clip.set]..end].iter().any(|events| !events.is_empty())
        };
        let blends = Vec::from_iter(blends.filter(|blend| blend.iter().any(fires)));
        let mut row = RowWriter::new(output, 16 * blends.len());
        for blend in &blends {
            let (mut report, mut heaviest) = (Value::splat(0.0), Scalar::from(0.0));
            for Playing { set, playhead, mirrored } in blend.iter() {
                let flags = playhead.arrived.mul_add(
                    ARRIVED as f32,
                    playhead.rested.mul_add(RESTED as f32, *mirrored * MIRRORED as f32),
                );
                let code = (playhead.clip + self.firsts[*set] as f32).mul_add(FLAGS as f32, flags);
                let weight = playhead.clip.if_less(0.0, 0.0.into(), playhead.weight);
                report = heaviest.if_less(
                    weight,
                    Value::join([code, playhead.previous, playhead.time, playhead.loops]),
                    report,
                );
                heaviest = weight.at_least(heaviest);
            }
            row.push(report);
        }
        row.finish();
        blends.len()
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
