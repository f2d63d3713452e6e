//! Sorts a job's rows into blocks of like kind.

use super::roster::Occupant;
use crate::program::ProgramParts;
use throng_kernels::Quad;

/// A job's rows, sorted by kind.
pub(super) struct Groups {
    /// For each row, its kind, or the number of kinds if it is left out.
    kinds: Vec<u32>,
    order: Vec<u32>,
    /// For each kind, where its rows end in `order`.
    ends: Vec<u32>,
}

impl Groups {
    pub fn new(rows: usize, kinds: usize) -> Self {
        Self { kinds: vec![0; rows], order: vec![0; rows], ends: vec![0; kinds + 1] }
    }

    /// A counting sort.
    pub fn sort(
        &mut self,
        rows: &mut [Occupant],
        kinds: usize,
        mut kind_of: impl FnMut(usize, &mut Occupant) -> Option<usize>,
    ) {
        let ends = &mut self.ends[..=kinds];
        ends.fill(0);
        for (index, (row, own)) in rows.iter_mut().zip(&mut self.kinds).enumerate() {
            let kind = if row.is_taken() { kind_of(index, row) } else { None }.unwrap_or(kinds);
            *own = kind as u32;
            ends[kind] += 1;
        }
        let mut start = 0;
        ends.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        let order = &mut self.order[..];
        for (index, &kind) in self.kinds[..rows.len()].iter().enumerate() {
            let end = &mut ends[kind as usize];
            order[*end as usize] = index as u32;
            *end += 1;
        }
    }

    /// The sort for one kind, which needs no counting.
    pub fn select(&mut self, rows: &mut [Occupant], mut is_in: impl FnMut(&mut Occupant) -> bool) {
        let (mut count, order) = (0, &mut self.order[..]);
        for (index, (row, kind)) in rows.iter_mut().zip(&mut self.kinds).enumerate() {
            let is_in = row.is_taken() && is_in(row);
            (*kind, order[count]) = (u32::from(!is_in), index as u32);
            count += usize::from(is_in);
        }
        self.ends[0] = count as u32;
    }

    /// Moves the rows of a kind that are in a graph's fade to its end, so that few blocks pay for
    /// the clips that are fading out.
    pub fn put_fading_last(&mut self, kind: usize, parts: &ProgramParts, state: &[Quad]) {
        if parts.machines.is_empty() {
            return;
        }
        let mut end = self.ends[kind] as usize;
        for place in (end - self.rows(kind..kind + 1).len()..end).rev() {
            let own = &state[self.order[place] as usize * parts.stride()..];
            if parts.machines.iter().any(|machine| machine.is_fading(own)) {
                end -= 1;
                self.order.swap(place, end);
            }
        }
    }

    /// The rows that are not left out, from the lowest up, which is the order that memory likes.
    pub fn in_order(&self, rows: usize, kinds: usize) -> impl Iterator<Item = usize> + '_ {
        (0..rows).filter(move |&row| (self.kinds[row] as usize) < kinds)
    }

    /// The rows of some neighbouring kinds.
    pub fn rows(&self, kinds: std::ops::Range<usize>) -> &[u32] {
        let start =
            |kind: usize| kind.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        &self.order[start(kinds.start)..start(kinds.end)]
    }
}
