//! Runs kernels while recording, on numbers that are known for all characters or for each variant.

use crate::lanes::{Lanes, Portable};
use crate::op::{Call, Kernel, Operand};
use crate::registers::Registers;
use crate::varied::Variants;
use foldhash::{HashMap, HashSet};

/// The varied constants of some tapes, which then work out and store each only once.
#[derive(Default)]
pub struct SharedConstants {
    columns: HashSet<Variants>,
    /// By the kernel, and each operand's column with its offset there.
    results: HashMap<(Kernel, Vec<(Variants, usize)>), Variants>,
}

impl SharedConstants {
    /// The one copy of a column.
    pub(super) fn share(&mut self, column: &Variants) -> Variants {
        self.columns.get(column).cloned().unwrap_or_else(|| {
            self.columns.insert(column.clone());
            column.clone()
        })
    }

    /// A kernel's result for each variant.
    pub(super) fn fold(&mut self, kernel: Kernel, operands: Vec<(Variants, usize)>) -> Variants {
        let key = (kernel, operands);
        if let Some(known) = self.results.get(&key) {
            return known.clone();
        }
        let variants = key.1.iter().map(|(column, _)| column.len()).max().unwrap_or(1);
        let (width, mut numbers) = (kernel.signature().1, Vec::new());
        for variant in 0..variants {
            let operand = |place: usize| &key.1[place].0.variant(variant)[key.1[place].1..];
            numbers.extend(&evaluate(kernel, operand)[..width.next_multiple_of(4)]);
        }
        let result = self.share(&Variants::new(numbers, width));
        self.results.insert(key, result.clone());
        result
    }
}

/// The most numbers that a kernel gives, and that it takes in all.
const WIDEST_RESULT: usize = 16;
const MOST_TAKEN: usize = 32;

/// Runs a kernel on the numbers that `operand` gives for each place, at the one level that every
/// CPU has. Zeros follow the result.
pub(super) fn evaluate<'a>(
    kernel: Kernel,
    operand: impl Fn(usize) -> &'a [f32],
) -> [f32; WIDEST_RESULT] {
    let (mut call, mut end) = (Call::default(), WIDEST_RESULT);
    let mut numbers = [0.0; WIDEST_RESULT + MOST_TAKEN];
    for (place, &(Operand::Lanes(count) | Operand::Fixed(count))) in
        kernel.signature().0.iter().enumerate()
    {
        call.operands[place] = end as u32;
        numbers[end..end + count].copy_from_slice(&operand(place)[..count]);
        end += count;
    }
    let mut vectors = [Portable::splat(0.0); WIDEST_RESULT + MOST_TAKEN];
    (WIDEST_RESULT..end).for_each(|index| vectors[index] = Lanes::splat(numbers[index]));
    kernel.run(&[call.into()], &numbers, &mut [Registers::new(&mut vectors)]);
    std::array::from_fn(|index| vectors[index].lanes()[0])
}
