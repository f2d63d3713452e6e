//! Writes the words of an index.

use super::axes::principal_axes;
use super::layout::{ALL_PAIRS, FAN, FUTURE_PAIRS, LAYOUT, LeafLines, MOST_FRAMES, NodeLines};
use super::query::{IndexedFrame, POSE_FEATURES};
use super::split::{TurnedFrame, arrange};
use super::turn::turn;
use crate::lanes::{Lanes, Portable, Words};
use bytemuck::{bytes_of, cast, cast_slice};
use std::array::from_fn;

/// The words that [`Index`](super::Index) reads. The same frames give the same words on any machine.
///
/// # Panics
///
/// If there are more than 2²⁴ frames.
pub fn build(frames: &[IndexedFrame]) -> Vec<u32> {
    assert!(frames.len() <= MOST_FRAMES as usize, "a database has at most {MOST_FRAMES} frames");
    let candidates = frames.iter().filter(|own| own.is_candidate).count();
    let mut words = Vec::new();
    push_line(&mut words, &[LAYOUT, frames.len() as u32, candidates as u32]);
    for own in frames {
        push_line(&mut words, &cast::<_, [u32; ALL_PAIRS]>(own.features));
    }
    push_tree::<ALL_PAIRS>(&mut words, frames, 0);
    push_tree::<FUTURE_PAIRS>(&mut words, frames, POSE_FEATURES);
    words.shrink_to_fit();
    words
}

/// Appends some words, and zeros to the end of their line.
fn push_line(words: &mut Vec<u32>, start: &[u32]) {
    words.extend(start);
    words.resize(words.len().next_multiple_of(FAN), 0);
}

/// Appends the tree on the features from number `first` on.
fn push_tree<const PAIRS: usize>(words: &mut Vec<u32>, frames: &[IndexedFrame], first: usize) {
    let candidates = || (0..).zip(frames).filter(|(_, own)| own.is_candidate);
    let matrix = principal_axes(candidates().map(|(_, own)| &own.features), first);
    words.extend(matrix.as_flattened());

    let mut points = Vec::from_iter(candidates().map(|(frame, own)| {
        let turned = turn::<<Portable as Lanes>::Integers>(&matrix, &own.features);
        let pairs = from_fn(|pair| [turned[2 * pair], turned[2 * pair + 1]]);
        TurnedFrame::<PAIRS> { pairs, frame, tags: own.tags }
    }));
    arrange(&mut points);
    for members in points.chunks(FAN) {
        words.extend(cast_slice::<_, u32>(bytes_of(&leaf(members))));
    }

    let extent = |members: &[_]| Subtree::join(members.iter().map(Subtree::of));
    let mut tier = Vec::from_iter(points.chunks(FAN).map(extent));
    while tier.len() > 1 {
        for children in tier.chunks(FAN) {
            words.extend(cast_slice::<_, u32>(bytes_of(&node(children))));
        }
        tier = tier.chunks(FAN).map(|children| Subtree::join(children.iter().copied())).collect();
    }
}

/// What a node says of one child.
#[derive(Clone, Copy)]
struct Subtree<const PAIRS: usize> {
    low: [[i16; 2]; PAIRS],
    high: [[i16; 2]; PAIRS],
    first_frame: u32,
    any_tags: u32,
    all_tags: u32,
}

impl<const PAIRS: usize> Subtree<PAIRS> {
    fn of(&TurnedFrame { pairs, frame, tags }: &TurnedFrame<PAIRS>) -> Self {
        Self { low: pairs, high: pairs, first_frame: frame, any_tags: tags, all_tags: tags }
    }

    fn join(parts: impl Iterator<Item = Self>) -> Self {
        let both = |a: Self, b: Self| Self {
            low: from_fn(|pair| from_fn(|half| a.low[pair][half].min(b.low[pair][half]))),
            high: from_fn(|pair| from_fn(|half| a.high[pair][half].max(b.high[pair][half]))),
            first_frame: a.first_frame.min(b.first_frame),
            any_tags: a.any_tags | b.any_tags,
            all_tags: a.all_tags & b.all_tags,
        };
        parts.reduce(both).expect("a chunk is never empty")
    }
}

fn leaf<const PAIRS: usize>(members: &[TurnedFrame<PAIRS>]) -> LeafLines<PAIRS> {
    LeafLines {
        pairs: from_fn(|pair| line(members, |own| cast(own.pairs[pair]))),
        frames: line(members, |own| own.frame),
        tags: line(members, |own| own.tags),
    }
}

fn node<const PAIRS: usize>(children: &[Subtree<PAIRS>]) -> NodeLines<PAIRS> {
    NodeLines {
        boxes: from_fn(|pair| {
            [line(children, |own| cast(own.low[pair])), line(children, |own| cast(own.high[pair]))]
        }),
        first_frames: line(children, |own| own.first_frame),
        any_tags: line(children, |own| own.any_tags),
        all_tags: line(children, |own| own.all_tags),
    }
}

/// A word of each member. The last member fills any lanes that are left over.
fn line<T>(members: &[T], word: impl Fn(&T) -> u32) -> Words {
    from_fn(|lane| word(&members[lane.min(members.len() - 1)]))
}
