//! Puts candidates in the order of a tree's leaves, so that the boxes round them are small.

use super::layout::FAN;

/// A candidate on a tree's axes.
#[derive(Clone, Copy)]
pub(super) struct TurnedFrame<const PAIRS: usize> {
    pub pairs: [[i16; 2]; PAIRS],
    pub frame: u32,
    pub tags: u32,
}

/// Cuts the candidates in two again and again, always between two children of a node.
pub(super) fn arrange<const PAIRS: usize>(points: &mut [TurnedFrame<PAIRS>]) {
    if points.len() <= FAN {
        return points.sort_unstable_by_key(|point| point.frame);
    }
    let child = FAN.pow((points.len() - 1).ilog(FAN));
    let middle = points.len().div_ceil(child) / 2 * child;
    let spread = |axis: usize| {
        let numbers = points.iter().map(|point| i64::from(point.pairs.as_flattened()[axis]));
        let (sum, squares) = numbers.fold((0, 0), |(sum, squares), x| (sum + x, squares + x * x));
        i128::from(squares) * points.len() as i128 - i128::from(sum).pow(2)
    };
    let axis = (0..2 * PAIRS).max_by_key(|&axis| spread(axis)).unwrap_or(0);
    points.select_nth_unstable_by_key(middle, |own| (own.pairs.as_flattened()[axis], own.frame));
    let (low, high) = points.split_at_mut(middle);
    arrange(low);
    arrange(high);
}
