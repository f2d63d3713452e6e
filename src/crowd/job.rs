//! A job: a range of rows, packed into blocks of like kind and run through the tapes.

use super::builder::MAX_OUTPUTS;
use super::contacts::{self, Link};
use super::events::{Log, Tally};
use super::roster::{Row, flag};
use super::tapes::{Kind, Tapes};
use super::{Event, Ground, GroundPoint, Shared, Stage};
use crate::program::Plan;
use crate::{Buffer, Parameter};
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use throng_kernels::{Block, Host, Lines, MAX_LANES, Quad, Rows, Scratch, Tape};

/// What the host gave for the frame.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub seconds: f32,
    pub number: u64,
    pub ground: Option<&'a dyn Ground>,
    /// Whether there is a visible list.
    pub listed: bool,
}

/// A range of rows of everything that a frame changes.
pub(super) struct Part<'a> {
    pub first_row: usize,
    pub rows: &'a mut [Row],
    pub state: &'a mut [Quad],
    pub motion: &'a mut [Quad],
    pub events: &'a mut [Event],
    pub links: &'a mut [Option<Link>],
    pub buffers: [Buffer<'a>; MAX_OUTPUTS],
}

impl Part<'_> {
    /// Takes one job's rows off the front.
    pub fn take(&mut self, shared: &Shared, events_per_character: usize) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            slice.split_off_mut(..count.min(slice.len())).unwrap_or_default()
        }
        let count = shared.rows_per_job.min(self.rows.len());
        self.first_row += count;
        Self {
            first_row: self.first_row - count,
            rows: front(&mut self.rows, count),
            state: front(&mut self.state, count * shared.stride()),
            motion: front(&mut self.motion, count),
            events: front(&mut self.events, count * events_per_character),
            links: front(&mut self.links, count * shared.rules()),
            buffers: self.buffers.each_mut().map(|buffer| buffer.take_rows(count)),
        }
    }
}

/// The working memory of one running job.
struct Bench {
    scratch: Scratch,
    /// What a tape leaves for the job to read back, with a row for each of the job's.
    reports: Lines,
    groups: Groups,
}

/// A job's rows, sorted by kind.
struct Groups {
    /// For each row, its kind, or the number of kinds if it is left out.
    kinds: Vec<u32>,
    order: Vec<u32>,
    /// For each kind, where its rows end in `order`.
    ends: Vec<u32>,
}

impl Groups {
    /// A counting sort.
    fn sort(
        &mut self,
        rows: &mut [Row],
        kinds: usize,
        mut kind_of: impl FnMut(usize, &mut Row) -> Option<usize>,
    ) {
        let ends = &mut self.ends[..=kinds];
        ends.fill(0);
        for (index, row) in rows.iter_mut().enumerate() {
            let kind = if row.is_taken() { kind_of(index, row) } else { None };
            self.kinds[index] = kind.unwrap_or(kinds) as u32;
            ends[self.kinds[index] as usize] += 1;
        }
        let mut start = 0;
        ends.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        for (index, &kind) in self.kinds[..rows.len()].iter().enumerate() {
            self.order[ends[kind as usize] as usize] = index as u32;
            ends[kind as usize] += 1;
        }
    }

    /// Moves the rows of a kind that are in a graph's fade to its end, so that few blocks pay for
    /// the clips that are fading out.
    fn put_fading_last(&mut self, kind: usize, plan: &Plan, state: &[Quad]) {
        if plan.machines.is_empty() {
            return;
        }
        let mut end = self.ends[kind] as usize;
        for place in (end - self.rows(kind..kind + 1).len()..end).rev() {
            let numbers =
                state[self.order[place] as usize * plan.state.quads.len()..].as_flattened();
            if plan.machines.iter().any(|machine| machine.is_fading(numbers)) {
                end -= 1;
                self.order.swap(place, end);
            }
        }
    }

    /// The rows that are not left out, from the lowest up, which is the order that memory likes.
    fn in_order(&self, rows: usize, kinds: usize) -> impl Iterator<Item = usize> + '_ {
        (0..rows).filter(move |&row| (self.kinds[row] as usize) < kinds)
    }

    /// The rows of some neighbouring kinds.
    fn rows(&self, kinds: std::ops::Range<usize>) -> &[u32] {
        let start =
            |kind: usize| kind.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        &self.order[start(kinds.start)..start(kinds.end)]
    }
}

/// One [`Bench`] for each job that may run at once.
pub(super) struct Benches(Vec<Mutex<Bench>>);

impl Benches {
    pub fn new(tapes: &Tapes, threads: usize, rows: usize) -> Self {
        let bench = |_| {
            let groups = Groups {
                kinds: vec![0; rows],
                order: vec![0; rows],
                ends: vec![0; tapes.finish.len() + 1],
            };
            let mut bench =
                Bench { scratch: Scratch::default(), reports: Lines::default(), groups };
            tapes.all().for_each(|tape| bench.scratch.fit(tape, tapes.level));
            bench.reports.reserve_bytes(rows * tapes.report_bytes);
            Mutex::new(bench)
        };
        Self((0..threads).map(bench).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A free bench, and if possible the one that is in this thread's cache.
    fn take(&self) -> MutexGuard<'_, Bench> {
        thread_local!(static LAST: Cell<usize> = const { Cell::new(0) });
        for index in (0..self.len()).map(|step| (LAST.get() + step) % self.len()) {
            let bench = match self.0[index].try_lock() {
                Ok(bench) => bench,
                Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => continue,
            };
            LAST.set(index);
            return bench;
        }
        self.0[LAST.get() % self.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One stage of a frame for a range of rows.
#[must_use = "a job does nothing until it is run"]
pub struct Job<'a> {
    shared: &'a Shared,
    inputs: Inputs<'a>,
    stages: &'static [Stage],
    part: Part<'a>,
    tally: &'a mut Tally,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        shared: &'a Shared,
        inputs: Inputs<'a>,
        stages: &'static [Stage],
        part: Part<'a>,
        tally: &'a mut Tally,
    ) -> Self {
        Self { shared, inputs, stages, part, tally }
    }

    /// Does the work, on the calling thread.
    pub fn run(mut self) {
        let bench = &mut *self.shared.benches.take();
        for stage in self.stages {
            match stage {
                Stage::Advance => self.advance(bench),
                Stage::Pose => self.publish(bench),
                Stage::Match => self.move_pelvises(bench),
                Stage::Finish => self.finish(bench),
            }
        }
    }

    fn play(
        &mut self,
        tape: &Tape,
        rows: &[u32],
        outputs: &mut [Rows],
        host: Option<Host>,
        scratch: &mut Scratch,
    ) {
        let shared = self.shared;
        let mut block = Block {
            state: self.part.state,
            stride: shared.stride(),
            uniforms: &[self.inputs.seconds],
            tables: &[&shared.plan().tables],
            outputs,
            host: host.map(|host| host as Host),
            ..Block::default()
        };
        tape.run(shared.tapes.level, rows, &mut block, scratch);
    }

    fn advance(&mut self, Bench { scratch, reports, groups }: &mut Bench) {
        let (tapes, motion) = (&self.shared.tapes, std::mem::take(&mut self.part.motion));
        motion.fill([0.0; 4]);
        groups.sort(self.part.rows, 1, |_, _| Some(0));
        groups.put_fading_last(0, self.shared.plan(), self.part.state);
        let outputs = &mut [
            Rows::new(reports.as_mut_slice(), 16 * tapes.blends, false),
            Rows::new(bytemuck::cast_slice_mut(motion), 16, false),
        ];
        self.play(&tapes.advance, groups.rows(0..1), outputs, None, scratch);
        if tapes.blends > 0 {
            for row in groups.in_order(self.part.rows.len(), 1) {
                self.fire_events(row, &reports.as_slice()[row * tapes.blends..][..tapes.blends]);
            }
        }
    }

    #[inline]
    fn fire_events(&mut self, row: usize, reports: &[Quad]) {
        let (shared, part, tally) = (self.shared, &mut self.part, &mut *self.tally);
        let (start, mut crossed) = (tally.stored, 0u64);
        let limit = (start + shared.settings.events_per_character).min(part.events.len());
        for &report in reports {
            crossed = crossed.saturating_add(shared.tapes.events.cross(report, |name| {
                let (state, links) = (
                    &mut part.state[row * shared.stride()..],
                    &mut part.links[row * shared.rules()..][..shared.rules()],
                );
                links.iter_mut().flatten().for_each(|link| link.hear(name, state));
                let fits = tally.stored < limit;
                if fits {
                    part.events[tally.stored] = Log::record(part.first_row + row, name);
                    tally.stored += 1;
                }
                fits
            }));
        }
        tally.dropped = tally.dropped.saturating_add(crossed - (tally.stored - start) as u64);
    }

    fn publish(&mut self, Bench { scratch, reports, groups }: &mut Bench) {
        let (shared, part) = (self.shared, &mut self.part);
        let Some(board) = &shared.board else { return };
        let (tapes, bytes) = (&shared.tapes.publish, board.plan.published_bytes());
        groups.sort(part.rows, tapes.len(), |index, row| {
            let matched = contacts::is_matched(&board.plan, &part.state[index * shared.stride()..]);
            row.set(flag::MATCHED, matched);
            (matched || board.is_watched(row.character())).then_some(row.body.into())
        });
        for (body, tape) in tapes.iter().enumerate() {
            self.play(
                tape,
                groups.rows(body..body + 1),
                &mut [Rows::new(reports.as_mut_slice(), bytes, false)],
                None,
                scratch,
            );
        }
        for row in groups.in_order(self.part.rows.len(), tapes.len()) {
            let links = &self.part.links[row * shared.rules()..][..shared.rules()];
            board.publish(
                self.part.rows[row].character(),
                &reports.as_slice()[row * bytes / 16..][..bytes / 16],
                links,
            );
        }
    }

    fn move_pelvises(&mut self, Bench { scratch, reports, groups }: &mut Bench) {
        let shared = self.shared;
        let Some((board, tape)) = shared.board.as_ref().zip(shared.tapes.pelvis.as_ref()) else {
            return;
        };
        groups.sort(self.part.rows, 1, |_, row| (row.flags & flag::MATCHED != 0).then_some(0));
        self.gather(groups.in_order(self.part.rows.len(), 1), true);
        self.play(
            tape,
            groups.rows(0..1),
            &mut [Rows::new(reports.as_mut_slice(), 16, false)],
            None,
            scratch,
        );
        for row in groups.rows(0..1).iter().map(|&row| row as usize) {
            board.publish_shift(self.part.rows[row].character(), reports.as_slice()[row]);
        }
    }

    /// Copies the partners' anchors for the rules of one phase into the characters' state.
    fn gather(&mut self, rows: impl Iterator<Item = usize>, pelvis: bool) {
        let (shared, part) = (self.shared, &mut self.part);
        for row in rows.filter(|&row| part.rows[row].flags & flag::MATCHED != 0) {
            let (state, links) = (
                &mut part.state[row * shared.stride()..],
                &mut part.links[row * shared.rules()..][..shared.rules()],
            );
            links
                .iter_mut()
                .flatten()
                .for_each(|link| link.gather(part.rows[row].character(), pelvis, state));
        }
    }

    fn finish(&mut self, Bench { scratch, groups, .. }: &mut Bench) {
        let (shared, inputs, first_row) = (self.shared, self.inputs, self.part.first_row);
        let (tapes, kinds, plan, state) = (
            &shared.tapes.finish,
            shared.tapes.kinds,
            shared.plan(),
            self.part.state.as_flattened(),
        );
        let hidden = if inputs.listed { flag::CULLED | flag::UNLISTED } else { flag::CULLED };
        groups.sort(self.part.rows, tapes.len(), |index, row| {
            let jumps = row.flags & flag::WILL_JUMP != 0;
            let on_turn = row.interval <= 1
                || inputs.number as u32 % u32::from(row.interval) == u32::from(row.turn);
            let due = row.flags & hidden == 0 && (jumps || on_turn);
            row.set(flag::WRITTEN, due);
            row.set(flag::JUMPED, due && jumps);
            // A row that is hidden goes stale, so it is written as soon as it shows again.
            row.set(flag::WILL_JUMP, row.flags & hidden != 0);
            let is_on = |switch: &Parameter| {
                let value = state[4 * index * plan.state.quads.len() + plan.parameters[switch.0]];
                usize::from(value > 0.5 && value.is_finite())
            };
            let switches =
                plan.switches.iter().rev().fold(0, |bits, switch| bits << 1 | is_on(switch));
            let matched = row.flags & flag::MATCHED != 0;
            due.then_some(kinds.index(Kind {
                body: row.body.into(),
                detail: row.detail.into(),
                switches,
                matched,
            }))
        });
        if shared.board.is_some() {
            self.gather(groups.in_order(self.part.rows.len(), tapes.len()), false);
        }
        let mut outputs = std::mem::take(&mut self.part.buffers).map(Buffer::into_rows);
        let mut host =
            |rows: &[u32], feet: &mut [[Quad; 2]]| ask_ground(inputs.ground, first_row, rows, feet);
        for (kind, tape) in tapes.iter().enumerate() {
            if groups.rows(kind..kind + 1).is_empty() {
                continue;
            }
            groups.put_fading_last(kind, plan, self.part.state);
            self.play(
                tape,
                groups.rows(kind..kind + 1),
                &mut outputs[..shared.tapes.row_bytes.len()],
                Some(&mut host),
                scratch,
            );
        }
    }
}

/// Replaces each foot's position by the ground's normal and height.
fn ask_ground(ground: Option<&dyn Ground>, first_row: usize, rows: &[u32], feet: &mut [[Quad; 2]]) {
    let (mut points, feet) = ([GroundPoint::default(); 2 * MAX_LANES], feet.as_flattened_mut());
    let points = &mut points[..feet.len()];
    for (index, (point, &[x, y, z, _])) in points.iter_mut().zip(&*feet).enumerate() {
        *point = GroundPoint {
            position: [x, y, z],
            row: first_row as u32 + rows[index / 2],
            normal: [0.0, 1.0, 0.0],
        };
    }
    if let Some(ground) = ground {
        ground.probe(points);
    }
    for (foot, GroundPoint { position, normal: [x, y, z], .. }) in feet.iter_mut().zip(points) {
        *foot = [*x, *y, *z, position[1]];
    }
}
