//! Takes a batch of queries down a tree together.
//!
//! One query alone would wait for memory at every node, and then for a branch that nothing can
//! predict. So work is kept in lists of visits, and a list is worked through a tier at a time, in short
//! loops that hardly branch. Its visits do not depend on one another, and the CPU overlaps them.
//!
//! Each visit's nearest child is followed first, all the way down. That gives most queries a cost
//! near their last, against which few of the other children need a visit.
//!
//! The two lowest tiers are too large to stay in the cache, so they are read on the *major* axes alone.
//! What the *minor* ones add is bounded by the box above those tiers. Only a leaf that can still win
//! then, about one in six, is read to its end.

use super::layout::{ALL_PAIRS, BoxTree, FAN, NodeLines};
use super::list::StackList;
use super::query::{Nearest, Query};
use super::seeker::Seeker;
use super::visit::{BATCH, PerVisit, Visit, list_lanes};
use crate::lanes::{Integers, Lanes, Words, prefetch};
use bytemuck::cast_slice;

/// How many lines ahead memory is asked for: about as many as a core can wait for at once.
const LINES_AHEAD: usize = 48;

/// How many of a tree's pairs of axes are major. On walking captures these hold about 99% of the
/// variance. With fewer, too many leaves are read to their end, and with more a search is no faster.
const fn major_pairs(pairs: usize) -> usize {
    if pairs == ALL_PAIRS { 8 } else { 4 }
}

/// Answers those of at most [`BATCH`] queries whose `ignores_pose` is as given.
pub(super) fn search_tree<L: Lanes, const PAIRS: usize>(
    tree: &BoxTree<PAIRS>,
    frames: u32,
    queries: &[Query],
    ignores_pose: bool,
    found: &mut [Option<Nearest>],
) {
    let (mut seekers, mut roots) = (PerVisit::new(), PerVisit::new());
    L::enter(
        #[inline(always)]
        || {
            for query in queries {
                if query.ignores_pose == ignores_pose {
                    roots.push(Visit::to_root(seekers.len()));
                    seekers.push(Seeker::new::<L::Integers>(tree.matrix, query));
                }
            }
        },
    );
    if !tree.leaves.is_empty() {
        descend::<L, _>(tree, tree.height, &mut seekers, &roots);
    }
    let asked = queries.iter().zip(found).filter(|(query, _)| query.ignores_pose == ignores_pose);
    for ((query, found), seeker) in asked.zip(seekers.iter()) {
        *found = seeker.winner(query, frames);
    }
}

/// Searches everything under at most [`BATCH`] visits to one tier.
#[inline(always)]
fn descend<L: Lanes, const PAIRS: usize>(
    tree: &BoxTree<PAIRS>,
    height: usize,
    seekers: &mut [Seeker],
    visits: &[Visit],
) {
    match height {
        _ if visits.is_empty() => {}
        0 => L::enter(
            #[inline(always)]
            || visit_leaves::<L::Integers, _>(tree, seekers, visits),
        ),
        _ => L::enter(
            #[inline(always)]
            || visit_nodes::<L, _>(tree, height, seekers, visits),
        ),
    }
}

#[inline(always)]
fn visit_leaves<I: Integers, const PAIRS: usize>(
    tree: &BoxTree<PAIRS>,
    seekers: &mut [Seeker],
    visits: &[Visit],
) {
    let (leaves, major) = (tree.leaves, major_pairs(PAIRS));
    let mut open = [0; BATCH];
    let ahead = LINES_AHEAD / major;
    for visit in visits.iter().take(ahead) {
        fetch(&leaves[visit.place()].pairs[..major]);
    }
    for (step, visit) in visits.iter().enumerate() {
        if let Some(coming) = visits.get(step + ahead) {
            fetch(&leaves[coming.place()].pairs[..major]);
        }
        let (seeker, leaf) = (&seekers[visit.seeker()], &leaves[visit.place()]);
        let costs = I::splat(visit.minor).add(seeker.costs(leaf, 0..major));
        open[step] = seeker.within_reach(costs) & seeker.fitting::<I>(&leaf.tags, &leaf.tags);
    }

    let mut kept = PerVisit::new();
    for (step, visit) in visits.iter().enumerate() {
        kept.push_if(open[step] != 0, *visit);
    }
    for visit in kept.iter() {
        fetch(&leaves[visit.place()].pairs[major..]);
        prefetch(&leaves[visit.place()].frames);
    }
    for visit in kept.iter() {
        seekers[visit.seeker()].try_leaf::<I, _>(&leaves[visit.place()]);
    }
}

#[inline(always)]
fn visit_nodes<L: Lanes, const PAIRS: usize>(
    tree: &BoxTree<PAIRS>,
    height: usize,
    seekers: &mut [Seeker],
    visits: &[Visit],
) {
    let (nodes, children) = (tree.nodes(height), tree.count(height - 1));
    let (mut bounds, mut minors) = (PerVisit::new(), PerVisit::new());
    bound_children::<L::Integers, _>(nodes, height, seekers, visits, &mut bounds, &mut minors);
    let minors: &[i32] = cast_slice(&minors);

    // A bit for each child that has yet to be visited or ruled out.
    let (mut open, mut nearest) = ([0; BATCH], [0; BATCH]);
    for (step, visit) in visits.iter().enumerate() {
        let (seeker, node) = (&seekers[visit.seeker()], &nodes[visit.place()]);
        let present = u16::MAX >> (FAN * (visit.place() + 1)).saturating_sub(children);
        let fitting = present & seeker.fitting::<L::Integers>(&node.any_tags, &node.all_tags);
        open[step] = fitting & seeker.promising(bounds[step], &node.first_frames);
        nearest[step] = nearest_lane(bounds[step], fitting);
    }
    let mut next = PerVisit::new();
    for (step, visit) in visits.iter().enumerate() {
        let lane = usize::from(nearest[step]);
        next.push_if(open[step] >> lane & 1 != 0, visit.child(lane, minors[FAN * step + lane]));
        open[step] &= !(1 << lane);
    }
    descend::<L, _>(tree, height - 1, seekers, &next);

    for (step, visit) in visits.iter().enumerate() {
        let (seeker, node) = (&seekers[visit.seeker()], &nodes[visit.place()]);
        open[step] &= seeker.promising(bounds[step], &node.first_frames);
    }
    let mut others = StackList::new();
    list_lanes(&open[..visits.len()], &mut others);
    for some in others.chunks(BATCH) {
        next.clear();
        for &number in some {
            let number = usize::from(number);
            next.push(visits[number / FAN].child(number % FAN, minors[number]));
        }
        descend::<L, _>(tree, height - 1, seekers, &next);
    }
}

/// For each visit, the least that anything under each child can cost, and the minor axes' part of that.
#[inline(always)]
fn bound_children<I: Integers, const PAIRS: usize>(
    nodes: &[NodeLines<PAIRS>],
    height: usize,
    seekers: &[Seeker],
    visits: &[Visit],
    bounds: &mut PerVisit<I>,
    minors: &mut PerVisit<I>,
) {
    let major = major_pairs(PAIRS);
    let ahead = LINES_AHEAD / (2 * major);
    for visit in visits.iter().take(ahead) {
        fetch(nodes[visit.place()].boxes[..major].as_flattened());
    }
    for (step, visit) in visits.iter().enumerate() {
        if let Some(coming) = visits.get(step + ahead) {
            fetch(nodes[coming.place()].boxes[..major].as_flattened());
        }
        let (seeker, node) = (&seekers[visit.seeker()], &nodes[visit.place()]);
        let minor =
            if height == 1 { I::splat(visit.minor) } else { seeker.bounds(node, major..PAIRS) };
        bounds.push(minor.add(seeker.bounds(node, 0..major)));
        minors.push(minor);
    }
}

/// The lane with the least bound among some, or any lane if there are none. Each lane's number takes
/// the place of its bound's lowest bits, which can change only the order of visits.
#[inline(always)]
fn nearest_lane<I: Integers>(bounds: I, lanes: u16) -> u8 {
    const NUMBERS: Words = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    let keys = bounds.and(I::splat(!(FAN as i32 - 1))).add(I::load(&NUMBERS));
    keys.least(lanes) as u8 % FAN as u8
}

#[inline(always)]
fn fetch(lines: &[Words]) {
    for line in lines {
        prefetch(line);
    }
}
