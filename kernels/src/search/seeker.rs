//! One query on its way down a tree, and the arithmetic that it does at a node or a leaf.

use super::layout::{FAN, LeafLines, NodeLines};
use super::query::{Nearest, Query};
use super::turn::turn;
use crate::lanes::{Integers, Words};
use bytemuck::cast;
use std::ops::Range;

/// A query as lanes read it, with the best frame that it has found.
#[derive(Clone, Copy)]
pub(super) struct Seeker {
    /// Its turned features.
    pairs: [i32; FAN],
    /// The cost and the frame to beat. At first they are the limit and 0, with which nothing ties.
    cost: i32,
    frame: i32,
    required: u32,
    excluded: u32,
    /// The start and the end of each range.
    skipped: [[i32; 2]; 2],
}

/// Lanes compare with a sign. No cost or frame is so large that this changes a comparison.
#[inline(always)]
fn signed(number: u32) -> i32 {
    number.min(i32::MAX as u32) as i32
}

impl Seeker {
    #[inline(always)]
    pub fn new<I: Integers>(matrix: &[Words], query: &Query) -> Self {
        let [a, b] = &query.skipped;
        Self {
            pairs: cast(turn::<I>(matrix, &query.features)),
            cost: signed(query.limit),
            frame: 0,
            required: query.required,
            excluded: query.excluded,
            skipped: [[signed(a.start), signed(a.end)], [signed(b.start), signed(b.end)]],
        }
    }

    /// The best so far, if anything has beaten the limit. Only damaged words give a negative cost,
    /// or a frame beyond `frames`.
    pub fn winner(&self, query: &Query, frames: u32) -> Option<Nearest> {
        let (frame, cost) = (self.frame as u32, self.cost as u32);
        ((0..signed(query.limit)).contains(&self.cost) && frame < frames)
            .then_some(Nearest { frame, cost })
    }

    /// The least that anything in each child's box can cost on some pairs of axes.
    #[inline(always)]
    pub fn bounds<I: Integers, const PAIRS: usize>(
        &self,
        node: &NodeLines<PAIRS>,
        pairs: Range<usize>,
    ) -> I {
        let mut sum = I::splat(0);
        for pair in pairs {
            let (own, [low, high]) = (I::splat(self.pairs[pair]), &node.boxes[pair]);
            let gap = own.clamp_pairs(I::load(low), I::load(high)).sub_pairs(own);
            sum = sum.add(gap.dot_pairs(gap));
        }
        sum
    }

    /// What each candidate costs on some pairs of axes.
    #[inline(always)]
    pub fn costs<I: Integers, const PAIRS: usize>(
        &self,
        leaf: &LeafLines<PAIRS>,
        pairs: Range<usize>,
    ) -> I {
        let mut sum = I::splat(0);
        for pair in pairs {
            let gap = I::splat(self.pairs[pair]).sub_pairs(I::load(&leaf.pairs[pair]));
            sum = sum.add(gap.dot_pairs(gap));
        }
        sum
    }

    /// The lanes whose tags allow a candidate. Most queries have none, and then no line is read.
    #[inline(always)]
    pub fn fitting<I: Integers>(&self, any_tags: &Words, all_tags: &Words) -> u16 {
        if self.required | self.excluded == 0 {
            return u16::MAX;
        }
        let (required, excluded) = (I::splat(self.required as i32), I::splat(self.excluded as i32));
        I::load(any_tags).and(required).equal(required)
            & I::load(all_tags).and(excluded).equal(I::splat(0))
    }

    /// The lanes that cost no more than the best so far.
    #[inline(always)]
    pub fn within_reach<I: Integers>(&self, costs: I) -> u16 {
        !I::splat(self.cost).less(costs)
    }

    /// The lanes that could beat the best so far. Ties are rare, except among the equal frames of an
    /// idle, where this spares a visit to every one of them.
    #[inline(always)]
    pub fn promising<I: Integers>(&self, costs: I, frames: &Words) -> u16 {
        let (cheaper, tied) = (costs.less(I::splat(self.cost)), costs.equal(I::splat(self.cost)));
        if tied == 0 {
            cheaper
        } else {
            cheaper | tied & I::load(frames).less(I::splat(self.frame))
        }
    }

    /// Takes the best candidate of a leaf, if that beats the best so far.
    #[inline(always)]
    pub fn try_leaf<I: Integers, const PAIRS: usize>(&mut self, leaf: &LeafLines<PAIRS>) {
        let costs: I = self.costs(leaf, 0..PAIRS);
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
