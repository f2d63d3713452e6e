//! A job: a range of rows, packed into blocks of like kind and run through the tapes.

use super::builder::MAX_OUTPUTS;
use super::events::{Log, Tally};
use super::ground::ask_ground;
use super::link::{self, Link};
use super::roster::{Occupant, flag};
use super::shared::Shared;
use super::workspace::Workspace;
use super::{Event, Ground, Stage};
use crate::state::Finish;
use crate::{Buffer, Limb};
use throng_kernels::{Block, HostCallback, Quad, Rows, Scratch, Tape};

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
pub(super) struct RowRange<'a> {
    pub first_row: usize,
    pub occupants: &'a mut [Occupant],
    pub state: &'a mut [Quad],
    pub motion: &'a mut [Quad],
    pub events: &'a mut [Event],
    pub links: &'a mut [Option<Link>],
    pub buffers: [Buffer<'a>; MAX_OUTPUTS],
}

impl RowRange<'_> {
    /// Takes one job's rows off the front.
    pub fn take(&mut self, shared: &Shared, events_per_character: usize) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            slice.split_off_mut(..count.min(slice.len())).unwrap_or_default()
        }
        let count = shared.rows_per_job.min(self.occupants.len());
        self.first_row += count;
        Self {
            first_row: self.first_row - count,
            occupants: front(&mut self.occupants, count),
            state: front(&mut self.state, count * shared.stride()),
            motion: front(&mut self.motion, count),
            events: front(&mut self.events, count * events_per_character),
            links: front(&mut self.links, count * shared.rules()),
            buffers: self.buffers.each_mut().map(|buffer| buffer.take_rows(count)),
        }
    }
}

/// One stage of a frame for a range of rows.
#[must_use = "a job does nothing until it is run"]
pub struct Job<'a> {
    pub(super) shared: &'a Shared,
    pub(super) inputs: Inputs<'a>,
    pub(super) stages: &'static [Stage],
    pub(super) range: RowRange<'a>,
    pub(super) tally: &'a mut Tally,
    /// How many stages of this frame its rows have been through.
    pub(super) stages_done: &'a mut u8,
}

impl Job<'_> {
    /// Does the work, on the calling thread.
    pub fn run(mut self) {
        let workspace = &mut *self.shared.workspaces.take();
        for stage in self.stages {
            if *self.stages_done > stage.index() {
                continue;
            }
            *self.stages_done = stage.index() + 1;
            match stage {
                Stage::Advance => self.advance(workspace),
                Stage::Pose => self.publish(workspace),
                Stage::Match => self.move_pelvises(workspace),
                Stage::Finish => self.finish(workspace),
            }
        }
    }

    fn play(
        &mut self,
        tape: &Tape,
        rows: &[u32],
        outputs: &mut [Rows],
        host: Option<HostCallback>,
        scratch: &mut Scratch,
    ) {
        let shared = self.shared;
        let mut block = Block {
            state: self.range.state,
            stride: shared.stride(),
            uniforms: &[self.inputs.seconds],
            tables: &[&shared.parts().declared.tables],
            outputs,
            host: host.map(|host| host as HostCallback),
            ..Block::default()
        };
        tape.run(shared.tapes.level, rows, &mut block, scratch);
    }

    fn advance(&mut self, Workspace { scratch, reports, groups }: &mut Workspace) {
        let (tapes, motion) = (&self.shared.tapes, std::mem::take(&mut self.range.motion));
        motion.fill([0.0; 4]);
        groups.select(self.range.occupants, |_| true);
        groups.put_fading_last(0, self.shared.parts(), self.range.state);
        let outputs = &mut [
            Rows::new(reports.as_mut_slice(), 16 * tapes.blends, false),
            Rows::new(bytemuck::cast_slice_mut(motion), 16, false),
        ];
        self.play(&tapes.advance, groups.rows(0..1), outputs, None, scratch);
        if tapes.blends > 0 {
            for row in groups.in_order(self.range.occupants.len(), 1) {
                self.fire_events(row, &reports.as_slice()[row * tapes.blends..][..tapes.blends]);
            }
        }
        self.let_go_of_lost_partners();
    }

    #[inline]
    fn fire_events(&mut self, row: usize, reports: &[Quad]) {
        let (shared, range, tally) = (self.shared, &mut self.range, &mut *self.tally);
        let (start, mut crossed) = (tally.stored, 0u64);
        let limit = (start + shared.settings.events_per_character).min(range.events.len());
        for crossing in reports.iter().filter_map(|&report| shared.tapes.events.crossing(report)) {
            crossed = crossed.saturating_add(crossing.count());
            for (event, name) in range.events[tally.stored..limit].iter_mut().zip(crossing.names())
            {
                *event = Log::record(range.first_row + row, name);
                tally.stored += 1;
            }
            for link in range.links[row * shared.rules()..][..shared.rules()].iter().flatten() {
                let state = &mut range.state[row * shared.stride()..];
                crossing.last_names().for_each(|name| link.hear(name, state));
            }
        }
        tally.dropped = tally.dropped.saturating_add(crossed - (tally.stored - start) as u64);
    }

    fn let_go_of_lost_partners(&mut self) {
        let (stride, rules) = (self.shared.stride(), self.shared.rules());
        for (index, link) in self.range.links.iter().enumerate() {
            if let Some(link) = link.as_ref().filter(|link| !link.partner.is_seated()) {
                link.let_go(&mut self.range.state[index / rules * stride..]);
            }
        }
    }

    fn publish(&mut self, Workspace { scratch, reports, groups }: &mut Workspace) {
        let (shared, range) = (self.shared, &mut self.range);
        let Some(board) = &shared.board else { return };
        let (tapes, bytes) = (&shared.tapes.publish, board.matching.published_bytes());
        groups.sort(range.occupants, tapes.len(), |index, row| {
            let matched =
                link::is_matched(&board.matching, &range.state[index * shared.stride()..]);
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
        for row in groups.in_order(self.range.occupants.len(), tapes.len()) {
            let links = &self.range.links[row * shared.rules()..][..shared.rules()];
            board.publish(
                self.range.occupants[row].character(),
                &reports.as_slice()[row * bytes / 16..][..bytes / 16],
                links.iter().flatten().map(Link::shown),
            );
        }
    }

    fn move_pelvises(&mut self, Workspace { scratch, reports, groups }: &mut Workspace) {
        let shared = self.shared;
        let Some((board, tape)) = shared.board.as_ref().zip(shared.tapes.pelvis.as_ref()) else {
            return;
        };
        groups.select(self.range.occupants, |row| row.flags & flag::MATCHED != 0);
        self.gather(groups.in_order(self.range.occupants.len(), 1), true);
        self.play(
            tape,
            groups.rows(0..1),
            &mut [Rows::new(reports.as_mut_slice(), 16, false)],
            None,
            scratch,
        );
        for row in groups.rows(0..1).iter().map(|&row| row as usize) {
            board.publish_shift(self.range.occupants[row].character(), reports.as_slice()[row]);
        }
    }

    /// Copies the partners' anchors for the rules of one phase into the characters' state.
    fn gather(&mut self, rows: impl Iterator<Item = usize>, pelvis_phase: bool) {
        let (shared, range) = (self.shared, &mut self.range);
        let Some(board) = &shared.board else { return };
        let (rules, stride) = (&board.matching.rules[..], shared.stride());
        for row in rows.filter(|&row| range.occupants[row].flags & flag::MATCHED != 0) {
            let state = &mut range.state[row * stride..];
            for (rule, link) in rules.iter().zip(&range.links[row * rules.len()..]) {
                if (rule.limb == Limb::Pelvis) == pelvis_phase {
                    let master = rule.contact.master.write(Finish, state);
                    match link {
                        Some(link) => link.gather(range.occupants[row].character(), master),
                        None => master.present = 0.0,
                    }
                }
            }
        }
    }

    fn finish(&mut self, Workspace { scratch, groups, .. }: &mut Workspace) {
        let (shared, inputs, first_row) = (self.shared, self.inputs, self.range.first_row);
        let (tapes, kinds, parts, state) =
            (&shared.tapes.finish, shared.tapes.kinds, shared.parts(), &*self.range.state);
        let (rows, stride) = (&mut *self.range.occupants, parts.stride());
        let is_due = |row: &mut Occupant| row.settle_turn(inputs.number, inputs.listed);
        if tapes.len() == 1 {
            groups.select(rows, is_due);
        } else {
            groups.sort(rows, tapes.len(), |index, row| {
                if is_due(row) {
                    Some(kinds.index(parts, row, &state[index * stride..]))
                } else {
                    None
                }
            });
        }
        if shared.board.is_some() {
            self.gather(groups.in_order(self.range.occupants.len(), tapes.len()), false);
        }
        let mut outputs = std::mem::take(&mut self.range.buffers).map(Buffer::into_rows);
        let mut host =
            |rows: &[u32], feet: &mut [[Quad; 2]]| ask_ground(inputs.ground, first_row, rows, feet);
        for (kind, tape) in tapes.iter().enumerate() {
            if groups.rows(kind..kind + 1).is_empty() {
                continue;
            }
            groups.put_fading_last(kind, parts, self.range.state);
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

impl std::fmt::Debug for Job<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let rows = self.range.first_row..self.range.first_row + self.range.occupants.len();
        out.debug_struct("Job").field("stages", &self.stages).field("rows", &rows).finish()
    }
}
