//! Chooses some of a job's rows, and sorts them so that like characters share blocks.

use super::roster::Occupant;

/// Some of a job's rows, in the order to run them.
pub(super) struct Groups {
    order: Vec<u32>,
    len: usize,
    spare: Vec<u32>,
    /// The key of each row of `order`, during a sort.
    keys: Vec<u32>,
    /// For each key of the last sort, where its rows end in `order`.
    ends: Vec<u32>,
}

impl Groups {
    /// For up to so many rows, and keys under a limit.
    pub fn new(rows: usize, keys: usize) -> Self {
        let [order, spare, own_keys] = [(); 3].map(|()| vec![0; rows]);
        Self { order, len: 0, spare, keys: own_keys, ends: vec![0; keys] }
    }

    /// Takes the rows that have a character and pass a test, from the lowest up.
    #[inline]
    pub fn select(
        &mut self,
        rows: &mut [Occupant],
        mut is_in: impl FnMut(usize, &mut Occupant) -> bool,
    ) {
        let (mut count, order) = (0, &mut self.order[..]);
        for (index, row) in rows.iter_mut().enumerate() {
            // Every row is stored, and only some are kept, which needs no branch.
            order[count] = index as u32;
            count += usize::from(row.is_taken() && is_in(index, row));
        }
        self.len = count;
    }

    /// Takes the rows that have any of some marks, from the lowest up.
    pub fn select_marked(&mut self, marks: &[u16], wanted: u16) {
        self.len = 0;
        // Most rows have none, so eight are passed over at a time.
        for (chunk, eight) in marks.as_chunks::<8>().0.iter().enumerate() {
            if eight.iter().fold(0, |all, own| all | own) & wanted != 0 {
                for index in (0..8).filter(|&index| eight[index] & wanted != 0) {
                    self.order[self.len] = (8 * chunk + index) as u32;
                    self.len += 1;
                }
            }
        }
    }

    /// A counting sort by keys under `count`, which keeps the order among rows of one key.
    #[inline]
    pub fn sort(&mut self, count: usize, mut key_of: impl FnMut(usize) -> usize) {
        let (rows, ends) = (&self.order[..self.len], &mut self.ends[..count]);
        if let [only] = ends {
            *only = self.len as u32;
            return;
        }
        ends.fill(0);
        for (&row, own) in rows.iter().zip(&mut self.keys) {
            let key = key_of(row as usize);
            *own = key as u32;
            ends[key] += 1;
        }
        let mut start = 0;
        ends.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        let sorted = &mut self.spare[..];
        for (&row, &key) in rows.iter().zip(&self.keys) {
            let end = &mut ends[key as usize];
            sorted[*end as usize] = row;
            *end += 1;
        }
        std::mem::swap(&mut self.order, &mut self.spare);
    }

    pub fn rows(&self) -> &[u32] {
        &self.order[..self.len]
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> + '_ {
        self.rows().iter().map(|&row| row as usize)
    }

    /// The rows of one key of the last sort.
    pub fn rows_of(&self, key: usize) -> &[u32] {
        let start = key.checked_sub(1).map_or(0, |before| self.ends[before] as usize);
        &self.order[start..self.ends[key] as usize]
    }
}
