//! Puts candidates in the order of a tree's leaves, so that the boxes round them are small.

use super::layout::{ALL_PAIRS, FAN};

/// A candidate on a tree's axes.
#[derive(Clone, Copy)]
pub(super) struct TurnedFrame<const PAIRS: usize> {
    pub pairs: [[i16; 2]; PAIRS],
    pub frame: u32,
    pub tags: u32,
}

impl<const PAIRS: usize> TurnedFrame<PAIRS> {
    fn numbers(&self) -> &[i16] {
        self.pairs.as_flattened()
    }
}

/// A whole number for each axis.
type Totals = [i64; 2 * ALL_PAIRS];

/// Cuts the candidates in two again and again, across their widest axis and always between two
/// children of a node. Only the last child of a tier is left with room to spare.
pub(super) fn arrange<const PAIRS: usize>(points: &mut [TurnedFrame<PAIRS>]) {
    if points.len() <= FAN {
        return points.sort_unstable_by_key(|point| point.frame);
    }
    let child = FAN.pow((points.len() - 1).ilog(FAN));
    let all = totals(points, |number| number);
    sort_into_children(points, widest_axis(points, &all), child);
    let (low, high) = points.split_at_mut(best_cut(points, &all, child));
    arrange(low);
    arrange(high);
}

fn totals<const PAIRS: usize>(points: &[TurnedFrame<PAIRS>], term: impl Fn(i32) -> i32) -> Totals {
    let mut totals = Totals::default();
    for point in points {
        for (total, &number) in totals.iter_mut().zip(point.numbers()) {
            *total += i64::from(term(number.into()));
        }
    }
    totals
}

/// The axis with the greatest variance.
fn widest_axis<const PAIRS: usize>(points: &[TurnedFrame<PAIRS>], sums: &Totals) -> usize {
    let (squares, count) = (totals(points, |number| number * number), points.len() as i128);
    let spread = |axis: usize| count * i128::from(squares[axis]) - i128::from(sums[axis]).pow(2);
    (0..2 * PAIRS).max_by_key(|&axis| spread(axis)).expect("a tree has axes")
}

/// Orders runs of `child` points along an axis, but not the points within a run. No two keys are
/// equal, so what each run holds does not depend on how the standard library selects.
fn sort_into_children<const PAIRS: usize>(
    points: &mut [TurnedFrame<PAIRS>],
    axis: usize,
    child: usize,
) {
    if points.len() > child {
        let middle = points.len().div_ceil(child) / 2 * child;
        points.select_nth_unstable_by_key(middle, |point| (point.numbers()[axis], point.frame));
        let (low, high) = points.split_at_mut(middle);
        sort_into_children(low, axis, child);
        sort_into_children(high, axis, child);
    }
}

/// The multiple of `child` that leaves the least variance on its two sides, over all axes. It tends to
/// fall between clusters, and a search then visits a fifth fewer leaves than with cuts in the middle.
fn best_cut<const PAIRS: usize>(
    points: &[TurnedFrame<PAIRS>],
    all: &Totals,
    child: usize,
) -> usize {
    let count = points.len();
    let mut below = Totals::default();
    let (mut best, mut most) = (count.div_ceil(child) / 2 * child, 0.0);
    for cut in (child..count).step_by(child) {
        let run = totals(&points[cut - child..cut], |number| number);
        let mut apart = 0.0;
        for axis in 0..2 * PAIRS {
            below[axis] += run[axis];
            // The gap between the means of the two sides, times both of their counts.
            let gap = below[axis] as f64 * count as f64 - all[axis] as f64 * cut as f64;
            apart += gap * gap;
        }
        // What the sides lose in variance is the variance between their means.
        let removed = apart / (cut as f64 * (count - cut) as f64);
        if removed > most {
            (best, most) = (cut, removed);
        }
    }
    best
}
