//! What a job works on.

use crate::Buffer;
use crate::crowd::builder::MAX_OUTPUTS;
use crate::crowd::events::Tally;
use crate::crowd::lag::Lag;
use crate::crowd::link::Link;
use crate::crowd::roster::Occupant;
use crate::crowd::shared::Shared;
use crate::crowd::workspace::Workspace;
use crate::crowd::{Event, Ground};
use throng_kernels::Quad;

/// What the host gave for the frame.
#[derive(Clone, Copy)]
pub(in crate::crowd) struct Inputs<'a> {
    pub seconds: f32,
    pub number: u64,
    pub ground: Option<&'a dyn Ground>,
    /// Whether there is a visible list.
    pub listed: bool,
}

/// A range of rows of everything that a frame changes.
pub(in crate::crowd) struct RowRange<'a> {
    pub first_row: usize,
    pub occupants: &'a mut [Occupant],
    pub state: &'a mut [Quad],
    pub motion: &'a mut [Quad],
    pub events: &'a mut [Event],
    pub lags: &'a mut [Lag],
    pub held_names: &'a mut [u32],
    pub links: &'a mut [Option<Link>],
    pub buffers: [Buffer<'a>; MAX_OUTPUTS],
}

impl RowRange<'_> {
    /// Takes one job's rows off the front. `posed` says how many of them the frame poses.
    pub fn take(
        &mut self,
        shared: &Shared,
        events_per_character: usize,
        posed: impl FnOnce(&[Occupant]) -> usize,
    ) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            slice.split_off_mut(..count.min(slice.len())).unwrap_or_default()
        }
        let (count, layouts) =
            (shared.rows_per_job.min(self.occupants.len()), &shared.settings.outputs);
        let occupants = front(&mut self.occupants, count);
        let packed = if shared.packs() { posed(occupants) } else { 0 };
        let rows = |output: usize| {
            if layouts.get(output).is_some_and(|own| own.packed) { packed } else { count }
        };
        self.first_row += count;
        Self {
            first_row: self.first_row - count,
            occupants,
            state: front(&mut self.state, count * shared.stride()),
            motion: front(&mut self.motion, count),
            events: front(&mut self.events, count * events_per_character),
            lags: front(&mut self.lags, count),
            held_names: front(&mut self.held_names, count * events_per_character),
            links: front(&mut self.links, count * shared.rules()),
            buffers: std::array::from_fn(|output| self.buffers[output].take_rows(rows(output))),
        }
    }
}

/// A range of rows in one frame.
pub(in crate::crowd) struct Work<'a> {
    pub shared: &'a Shared,
    pub inputs: Inputs<'a>,
    pub host_poses: &'a [Quad],
    pub range: RowRange<'a>,
    pub tally: &'a mut Tally,
}

impl Work<'_> {
    /// Sorts the selected rows by body, and notes each one's place in its family.
    pub(super) fn sort_by_body(&self, Workspace { groups, variants, .. }: &mut Workspace) {
        let bodies = &self.shared.tapes.bodies;
        groups.sort(bodies.len(), |row| {
            let body = usize::from(self.range.occupants[row].body);
            variants[row] = bodies[body].variant;
            body
        });
    }

    /// The family of a row's body.
    #[inline]
    pub(super) fn family(&self, row: usize) -> usize {
        self.shared.tapes.bodies[usize::from(self.range.occupants[row].body)].family.into()
    }
}
