//! Takes a batch of queries down a tree together.
//!
//! One query alone would wait for memory at every node, and then for a branch that nothing can
//! predict. So work is kept in lists of *visits*, each of one query to one node, and a list is worked
//! through a tier at a time. Its visits do not depend on one another, and the CPU overlaps them.
//!
//! Each visit's nearest child is followed first, all the way down. That gives most queries a cost
//! near their last, against which few of the other children need a visit.

use super::layout::{BoxTree, FAN, LeafLines, NodeLines};
use super::query::{Nearest, Query};
use super::turn::turn;
use crate::lanes::{Integers, Lanes, Words, prefetch};
use bytemuck::{Pod, Zeroable, cast};

/// The most queries that go down together.
pub(super) const BATCH: usize = 64;
/// How many visits ahead memory is asked for.
const AHEAD: usize = 3;

/// One query on its way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Seeker {
    /// Its turned features.
    pairs: [i32; FAN],
    /// The cost and the frame to beat. At first they are the limit and 0, with which nothing ties.
    cost: i32,
    frame: i32,
    required: u32,
    excluded: u32,
    skipped: [[i32; 2]; 2],
}

/// The number of a node or a leaf in its tier, times [`BATCH`], plus that of a query.
type Visit = u32;

struct Descent<'a, const PAIRS: usize> {
    tree: &'a BoxTree<'a, PAIRS>,
    seekers: [Seeker; BATCH],
}

/// Answers those of at most [`BATCH`] queries whose `ignores_pose` is as given.
pub(super) fn search_tree<L: Lanes, const PAIRS: usize>(
    tree: &BoxTree<PAIRS>,
    frames: u32,
    queries: &[Query],
    ignores_pose: bool,
    found: &mut [Option<Nearest>],
) {
    let mut descent = Descent { tree, seekers: Zeroable::zeroed() };
    let (mut roots, mut count) = ([0; BATCH], 0);
    L::enter(
        #[inline(always)]
        || {
            for number in 0..queries.len().min(found.len()) {
                let query = &queries[number];
                if query.ignores_pose == ignores_pose {
                    descent.seekers[number] = Seeker {
                        pairs: cast(turn::<L::Integers>(tree.matrix, &query.features)),
                        cost: signed(query.limit),
                        frame: 0,
                        required: query.required,
                        excluded: query.excluded,
                        skipped: query.skipped.clone().map(|own| [own.start, own.end].map(signed)),
                    };
                    roots[count] = number as Visit;
                    count += 1;
                }
            }
        },
    );
    if !tree.leaves.is_empty() {
        descent.visit::<L>(tree.height, &roots[..count]);
    }
    for &number in &roots[..count] {
        let Seeker { cost, frame, .. } = descent.seekers[number as usize];
        let best = Nearest { frame: frame as u32, cost: cost as u32 };
        // Only damaged words give a frame that the database lacks.
        let has_won = best.cost < signed(queries[number as usize].limit) as u32;
        found[number as usize] = (has_won && best.frame < frames).then_some(best);
    }
}

/// Lanes compare with a sign. No cost or frame is so large that this changes a comparison.
#[inline(always)]
fn signed(number: u32) -> i32 {
    number.min(i32::MAX as u32) as i32
}

impl<const PAIRS: usize> Descent<'_, PAIRS> {
    /// Searches everything under at most [`BATCH`] visits to one tier.
    #[inline(always)]
    fn visit<L: Lanes>(&mut self, height: usize, visits: &[Visit]) {
        match height {
            _ if visits.is_empty() => {}
            0 => self.visit_leaves::<L>(visits),
            _ => self.visit_nodes::<L>(height, visits),
        }
    }

    fn visit_leaves<L: Lanes>(&mut self, visits: &[Visit]) {
        L::enter(
            #[inline(always)]
            || {
                let leaves = self.tree.leaves;
                for step in 0..visits.len() + AHEAD {
                    if let Some(&coming) = visits.get(step) {
                        fetch(leaves.as_ptr().wrapping_add(coming as usize / BATCH), PAIRS + 1);
                    }
                    if let Some(&visit) = visits.get(step.wrapping_sub(AHEAD)) {
                        let seeker = &mut self.seekers[visit as usize % BATCH];
                        seeker.try_leaf::<L::Integers, _>(&leaves[visit as usize / BATCH]);
                    }
                }
            },
        )
    }

    fn visit_nodes<L: Lanes>(&mut self, height: usize, visits: &[Visit]) {
        L::enter(
            #[inline(always)]
            || {
                let (nodes, children) = (self.tree.nodes(height), self.tree.count(height - 1));
                let mut bounds = [L::Integers::splat(0); BATCH];
                let mut others = [0; BATCH];
                let (mut next, mut count) = ([0; BATCH], 0);
                for step in 0..visits.len() {
                    let (node, query) =
                        (visits[step] as usize / BATCH, visits[step] as usize % BATCH);
                    let seeker = &self.seekers[query];
                    let own: L::Integers = seeker.bounds(&nodes[node]);
                    let present = u16::MAX >> (FAN * (node + 1)).saturating_sub(children);
                    let open = present
                        & seeker
                            .fitting::<L::Integers>(&nodes[node].any_tags, &nodes[node].all_tags)
                        & seeker.promising(own, &nodes[node].first_frames);
                    let nearest = open & own.equal(Integers::splat(own.least(open)));
                    next[count] = child(visits[step], nearest);
                    count += usize::from(open != 0);
                    bounds[step] = own;
                    others[step] = open & !(nearest & nearest.wrapping_neg());
                }
                self.visit::<L>(height - 1, &next[..count]);

                count = 0;
                for step in 0..visits.len() {
                    let (node, query) =
                        (visits[step] as usize / BATCH, visits[step] as usize % BATCH);
                    let mut open = others[step]
                        & self.seekers[query].promising(bounds[step], &nodes[node].first_frames);
                    while open != 0 {
                        next[count] = child(visits[step], open);
                        count += 1;
                        open &= open - 1;
                    }
                    if count + FAN > BATCH {
                        self.visit::<L>(height - 1, &next[..count]);
                        count = 0;
                    }
                }
                self.visit::<L>(height - 1, &next[..count]);
            },
        )
    }
}

/// The same query's visit to the first child among some lanes.
#[inline(always)]
fn child(visit: Visit, lanes: u16) -> Visit {
    let (node, query) = (visit / BATCH as u32, visit % BATCH as u32);
    (FAN as u32 * node + lanes.trailing_zeros()) * BATCH as u32 + query
}

#[inline(always)]
fn fetch<T>(start: *const T, lines: usize) {
    for line in 0..lines {
        prefetch(start.cast::<Words>().wrapping_add(line));
    }
}

impl Seeker {
    /// The least that anything in each child's box can cost.
    #[inline(always)]
    fn bounds<I: Integers, const PAIRS: usize>(&self, node: &NodeLines<PAIRS>) -> I {
        let mut sum = I::splat(0);
        for pair in 0..PAIRS {
            let (own, [low, high]) = (I::splat(self.pairs[pair]), &node.boxes[pair]);
            let gap = own.clamp_pairs(I::load(low), I::load(high)).sub_pairs(own);
            sum = sum.add(gap.dot_pairs(gap));
        }
        sum
    }

    /// The lanes whose tags allow a candidate. Most queries have none, and then no line is read.
    #[inline(always)]
    fn fitting<I: Integers>(&self, any_tags: &Words, all_tags: &Words) -> u16 {
        if self.required | self.excluded == 0 {
            return u16::MAX;
        }
        let (required, excluded) = (I::splat(self.required as i32), I::splat(self.excluded as i32));
        I::load(any_tags).and(required).equal(required)
            & I::load(all_tags).and(excluded).equal(I::splat(0))
    }

    /// The lanes that could beat the best so far. Ties are rare, except among the equal frames of an
    /// idle, where this spares a visit to every one of them.
    #[inline(always)]
    fn promising<I: Integers>(&self, costs: I, frames: &Words) -> u16 {
        let (cheaper, tied) = (costs.less(I::splat(self.cost)), costs.equal(I::splat(self.cost)));
        if tied == 0 {
            cheaper
        } else {
            cheaper | tied & I::load(frames).less(I::splat(self.frame))
        }
    }

    #[inline(always)]
    fn try_leaf<I: Integers, const PAIRS: usize>(&mut self, leaf: &LeafLines<PAIRS>) {
        let mut costs = I::splat(0);
        for pair in 0..PAIRS {
            let gap = I::splat(self.pairs[pair]).sub_pairs(I::load(&leaf.pairs[pair]));
            costs = costs.add(gap.dot_pairs(gap));
        }
        let mut open = self.promising(costs, &leaf.frames);
        if open == 0 {
            return;
        }
        let frames = I::load(&leaf.frames);
        open &= self.fitting::<I>(&leaf.tags, &leaf.tags);
        for [start, end] in self.skipped {
            open &= frames.less(I::splat(start)) | !frames.less(I::splat(end));
        }
        if open != 0 {
            self.cost = costs.least(open);
            let cheapest = open & costs.equal(I::splat(self.cost));
            self.frame = leaf.frames[cheapest.trailing_zeros() as usize] as i32;
        }
    }
}
