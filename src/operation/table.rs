//! Rows of numbers that are fixed when a program is built, of which each character reads its own.

use throng_kernels::{MAX_LANES, Quad, Scalar, io};

/// The lists of quads that tapes look rows up in, in the order that a job gives them.
#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    Program,
    /// What a crowd knows of its clips' events.
    Events,
    /// The poses that a crowd's host has given.
    HostPoses,
}

/// Rows of one length.
pub(crate) struct NumberTable {
    columns: Vec<Vec<f32>>,
    shelf: Shelf,
    first_quad: usize,
}

impl NumberTable {
    /// Appends the rows to `quads`, which is a shelf's list. Short rows are filled with zeros.
    pub fn new(shelf: Shelf, quads: &mut Vec<Quad>, rows: &[Vec<f32>]) -> Self {
        let (first_quad, width) = (quads.len(), rows.iter().map(Vec::len).max().unwrap_or(0));
        let number = |row: &Vec<f32>, column: usize| row.get(column).copied().unwrap_or(0.0);
        for row in rows {
            let quad = |quad: usize| std::array::from_fn(|part| number(row, 4 * quad + part));
            quads.extend((0..width.div_ceil(4)).map(quad));
        }
        let column = |column: usize| rows.iter().map(|row| number(row, column)).collect();
        Self { columns: (0..width).map(column).collect(), shelf, first_quad }
    }

    /// One number of each character's row. A row that the table lacks gives some finite number.
    pub fn read(&self, row: Scalar, column: usize) -> Scalar {
        let Some(numbers) = self.columns.get(column) else { return 0.0.into() };
        // What every row agrees on is a constant, which the tape folds away, and a column that
        // fits in a vector takes one shuffle.
        if numbers.iter().all(|&number| number == numbers[0]) {
            numbers[0].into()
        } else if numbers.len() <= MAX_LANES {
            row.pick(numbers)
        } else {
            let (stride, quad) = (self.columns.len().div_ceil(4), self.first_quad + column / 4);
            io::lookup(self.shelf as usize, stride, row, quad).slice(column % 4)
        }
    }
}
