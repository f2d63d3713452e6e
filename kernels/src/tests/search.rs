//! The search of a database, against a plain scan that reads the index as `docs/archive.md` describes it.

use super::property;
use crate::Level;
use crate::search::{Features, Index, IndexedFrame, LONGEST, Nearest, Query, build};
use proptest::prelude::any;
use std::array::from_fn;

/// Sizes on both sides of those at which a tree gains a tier.
const SIZES: [usize; 12] = [0, 1, 2, 15, 16, 17, 100, 256, 257, 700, 4096, 4500];
const MOST_COST: u32 = 1_024_000_000;

/// SplitMix64, so that one seed from proptest gives a whole database cheaply.
struct Dice(u64);

impl Dice {
    fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    }

    fn below(&mut self, count: usize) -> usize {
        self.word() as usize % count
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Each number is up to `reach` from that of `centre`.
    fn near(&mut self, centre: &Features, reach: usize) -> Features {
        let mut features = centre.map(|own| own + self.below(2 * reach + 1) as i16 - reach as i16);
        features[27] = 0;
        features
    }

    /// As long as features may be, to within rounding.
    fn longest(&mut self) -> Features {
        let direction = self.near(&[0; 28], 1000);
        let factor = f64::from(LONGEST) / distance(&direction, &[0; 28], 0);
        direction.map(|number| (f64::from(number) * factor).round() as i16)
    }

    /// Entries that wander from a few poses, some so slowly that their frames tie.
    fn database(&mut self, count: usize) -> Vec<IndexedFrame> {
        let poses = [(); 5].map(|()| self.near(&[0; 28], 600));
        let mut frames = Vec::new();
        while frames.len() < count {
            let (mut features, step) = (self.pick(&poses), self.pick(&[0, 1, 10, 40]));
            let tags = self.word() & 0x8000_0007 | u32::from(self.below(20) == 0) << 8;
            for _ in 0..=self.below(60) {
                features = self.near(&features, step);
                frames.push(IndexedFrame { features, tags, is_candidate: true });
            }
        }
        frames.truncate(count);
        if self.below(2) == 0 {
            frames.iter_mut().for_each(|own| own.is_candidate = self.below(8) != 0);
        }
        frames
    }

    fn query(&mut self, frames: &[IndexedFrame]) -> Query {
        let playing = self.below(frames.len().max(1));
        let centre = frames.get(playing).map_or([0; 28], |own| own.features);
        let reach = self.pick(&[0, 2, 50, 500]);
        let round = playing.saturating_sub(9) as u32..playing as u32 + 10;
        let ranges = [0..0, round.clone(), round, 0..playing as u32, playing as u32..u32::MAX];
        Query {
            features: self.near(&centre, reach),
            ignores_pose: self.below(3) == 0,
            limit: self.pick(&[0, 1, 20_000, 2_000_000, 1 << 31, u32::MAX, u32::MAX]),
            required: self.pick(&[0, 0, 0, 0, 1, 6, 1 << 8, 1 << 31, 1 << 9]),
            excluded: self.pick(&[0, 0, 0, 1, 5, 1 << 31]),
            skipped: [5, 2].map(|choices| ranges[self.below(choices)].clone()),
        }
    }
}

fn plain_query(features: Features) -> Query {
    Query { features, limit: u32::MAX, ..Query::default() }
}

fn candidate(features: Features) -> IndexedFrame {
    IndexedFrame { features, tags: 0, is_candidate: true }
}

fn distance(a: &Features, b: &Features, first: usize) -> f64 {
    (first..27).map(|at| (f64::from(a[at]) - f64::from(b[at])).powi(2)).sum::<f64>().sqrt()
}

fn is_allowed(query: &Query, frame: u32, own: &IndexedFrame) -> bool {
    own.is_candidate
        && own.tags & query.required == query.required
        && own.tags & query.excluded == 0
        && !query.skipped.iter().any(|range| range.contains(&frame))
}

fn search(level: Level, words: &[u32], frames: usize, queries: &[Query]) -> Vec<Option<Nearest>> {
    // Every answer must be written, even that there is none.
    let mut found = vec![Some(Nearest { frame: u32::MAX, cost: 0 }); queries.len()];
    Index::new(words, frames as u32).unwrap().search(level, queries, &mut found);
    found
}

/// Multiplies by the stored matrix of the first tree or of the second.
fn turned(words: &[u32], features: &Features, ignores_pose: bool) -> [i64; 27] {
    let mut line = 1 + words[1] as usize;
    if ignores_pose {
        let mut count = (words[2] as usize).div_ceil(16);
        line += 28 + 16 * count;
        while count > 1 {
            count = count.div_ceil(16);
            line += 31 * count;
        }
    }
    let weight = |axis: usize, feature: usize| {
        let word = words[16 * (line + axis / 16 * 14 + feature / 2) + axis % 16];
        i64::from((word >> (feature % 2 * 16)) as i16)
    };
    let numbers: [i64; 27] = from_fn(|axis| {
        let products = (0..27).map(|at| weight(axis, at) * i64::from(features[at]));
        if ignores_pose && axis >= 12 { 0 } else { (products.sum::<i64>() + 8192) >> 14 }
    });
    let square: i64 = numbers.iter().map(|own| own * own).sum();
    numbers.map(|own| if square > 256_000_000 { own * 16_000 / (square.isqrt() + 1) } else { own })
}

fn scan(words: &[u32], frames: &[IndexedFrame], queries: &[Query]) -> Vec<Option<Nearest>> {
    let points = [false, true]
        .map(|tree| Vec::from_iter(frames.iter().map(|own| turned(words, &own.features, tree))));
    let answer = |query: &Query| {
        let wanted = turned(words, &query.features, query.ignores_pose);
        let rated = (0..).zip(&points[usize::from(query.ignores_pose)]).map(|(frame, point)| {
            (point.iter().zip(wanted).map(|(a, b)| (a - b).pow(2)).sum::<i64>(), frame)
        });
        let allowed = rated.filter(|&(cost, frame)| {
            cost < query.limit.into() && is_allowed(query, frame, &frames[frame as usize])
        });
        allowed.min().map(|(cost, frame)| Nearest { frame, cost: cost as u32 })
    };
    queries.iter().map(answer).collect()
}

/// Checks every level against the scan, and gives the answers.
fn checked(frames: &[IndexedFrame], queries: &[Query]) -> Vec<Option<Nearest>> {
    let words = build(frames);
    let expected = scan(&words, frames, queries);
    for level in Level::supported() {
        let found = search(level, &words, frames.len(), queries);
        for ((query, found), expected) in queries.iter().zip(found).zip(&expected) {
            assert_eq!(found, *expected, "{level:?}, {} frames, {query:?}", frames.len());
        }
    }
    expected
}

#[test]
fn thousands_of_queries_find_what_a_scan_finds() {
    let mut dice = Dice(1);
    let mut winners = 0;
    for count in SIZES.repeat(2) {
        let frames = dice.database(count);
        let queries = Vec::from_iter((0..500).map(|_| dice.query(&frames)));
        winners += checked(&frames, &queries).iter().flatten().count();
    }
    assert!(winners > 2000, "only {winners} queries found a frame");
}

#[test]
fn a_tree_of_five_tiers_finds_what_a_scan_finds() {
    let mut dice = Dice(2);
    let mut frames = dice.database(66_000);
    frames.iter_mut().for_each(|own| own.is_candidate = true);
    checked(&frames, &Vec::from_iter((0..64).map(|_| dice.query(&frames))));
}

#[test]
fn the_winner_is_the_nearest_unturned_frame_within_rounding() {
    // Rounding moves a difference by up to 1 on each of 27 axes. Each of the matrix's 27² weights is
    // off by up to 2⁻¹⁵, so it changes a length by at most 27 times that.
    let slack = |distance: f64| 27f64.sqrt() + distance * 27.0 / 32_768.0;
    property(12, (any::<u64>(), 1..600usize), |&(seed, count), level| {
        let mut dice = Dice(seed);
        let frames = dice.database(count);
        let queries =
            Vec::from_iter((0..40).map(|_| Query { limit: u32::MAX, ..dice.query(&frames) }));
        for (query, found) in queries.iter().zip(search(level, &build(&frames), count, &queries)) {
            let first = if query.ignores_pose { 15 } else { 0 };
            let away = |own: &IndexedFrame| distance(&own.features, &query.features, first);
            let allowed = (0..).zip(&frames).filter(|(frame, own)| is_allowed(query, *frame, own));
            let least = allowed.map(|(_, own)| away(own)).reduce(f64::min);
            assert_eq!(found.is_some(), least.is_some());
            if let Some((found, least)) = found.zip(least) {
                for truth in [least, away(&frames[found.frame as usize])] {
                    assert!((f64::from(found.cost).sqrt() - truth).abs() <= slack(truth));
                }
            }
        }
    });
}

#[test]
fn an_answer_does_not_depend_on_the_rest_of_its_batch() {
    property(6, (any::<u64>(), 1..70usize), |&(seed, batch), level| {
        let mut dice = Dice(seed);
        let frames = dice.database(900);
        let (words, queries) = (build(&frames), [(); 130].map(|()| dice.query(&frames)));
        let apart = queries.chunks(batch).flat_map(|some| search(level, &words, 900, some));
        assert_eq!(Vec::from_iter(apart), search(level, &words, 900, &queries));
    });
}

#[test]
fn a_frame_keeps_its_features_and_costs_nothing_against_them() {
    let frames = Dice(3).database(500);
    let words = build(&frames);
    let index = Index::new(&words, 500).unwrap();
    assert!((0..).zip(&frames).all(|(frame, own)| *index.features(frame) == own.features));
    let candidates = frames.iter().filter(|own| own.is_candidate);
    let queries = Vec::from_iter(candidates.map(|own| plain_query(own.features)));
    assert!(checked(&frames, &queries).iter().all(|found| found.unwrap().cost == 0));
}

#[test]
fn the_lowest_of_equal_frames_wins_unless_it_is_skipped() {
    let mut dice = Dice(4);
    let frames = vec![candidate(dice.near(&[0; 28], 500)); 5000];
    for (first, ignores_pose) in [(0, false), (1, true), (16, false), (4097, true), (4999, false)] {
        let query = plain_query(dice.near(&[0; 28], 500));
        let query = Query { skipped: [first / 2..first, 0..first / 2], ignores_pose, ..query };
        assert_eq!(checked(&frames, &[query])[0].unwrap().frame, first);
    }
}

#[test]
fn the_lowest_frame_wins_a_tie_between_different_parts_of_the_tree() {
    // Each frame has a twin on the far side of the query, at just the same cost.
    let mut dice = Dice(7);
    let mut frames = Vec::from_iter((0..600).map(|_| candidate(dice.near(&[0; 28], 300))));
    frames.extend(frames.clone().iter().map(|own| candidate(own.features.map(|number| -number))));
    let queries = Vec::from_iter((0..200).map(|turn| Query {
        skipped: [0..3 * turn, 600..600 + 3 * turn],
        ignores_pose: turn % 2 == 0,
        ..plain_query([0; 28])
    }));
    assert!(checked(&frames, &queries).iter().all(|found| found.unwrap().frame < 600));
}

#[test]
fn the_same_frames_give_the_same_words_on_every_machine() {
    // Other axes or another order of the leaves need only a new number here. Any other change also
    // needs a new layout number.
    let words = build(&Dice(8).database(1000));
    let hash = words
        .iter()
        .fold(0u32, |hash, &word| (hash ^ word).wrapping_mul(0x0100_0193).rotate_left(5));
    assert_eq!(hash, 263_607_810);
}

#[test]
fn a_frame_must_cost_less_than_the_limit() {
    let mut features = [0; 28];
    features[20] = 128;
    let queries = [16_384, 16_385].map(|limit| Query { limit, ..plain_query(features) });
    let found = checked(&[candidate([0; 28]); 40], &queries);
    assert_eq!(found, [None, Some(Nearest { frame: 0, cost: 16_384 })]);
}

#[test]
fn a_database_without_candidates_gives_nothing() {
    let frames = [IndexedFrame { is_candidate: false, ..candidate([0; 28]) }; 20];
    assert_eq!(checked(&frames, &[plain_query([0; 28])]), [None]);
}

#[test]
fn opposite_features_of_the_greatest_length_cost_no_more_than_the_bound() {
    let mut dice = Dice(5);
    let mut frames = Vec::from_iter((0..300).map(|_| candidate(dice.longest())));
    // These make an axis of their own direction, on which a difference takes nearly all of an `i16`.
    frames.extend([frames[0]; 300]);
    let queries = Vec::from_iter((0..300).map(|frame| Query {
        skipped: [0..frame, frame + 1..600],
        ..plain_query(frames[frame as usize].features.map(|number| -number))
    }));
    for found in checked(&frames, &queries) {
        assert!((MOST_COST - 2_000_000..=MOST_COST).contains(&found.unwrap().cost), "{found:?}");
    }
}

#[test]
fn features_that_are_too_long_still_keep_to_the_bound() {
    property(8, any::<u64>(), |&seed, level| {
        let mut dice = Dice(seed);
        let mut wild = || from_fn(|_| dice.pick(&[i16::MIN, i16::MAX, i16::MAX, 0]));
        let frames = [(); 50].map(|()| candidate(wild()));
        let found = search(level, &build(&frames), 50, &[(); 20].map(|()| plain_query(wild())));
        assert!(found.iter().all(|found| found.unwrap().cost <= MOST_COST));
    });
}

#[test]
fn damaged_words_give_a_frame_of_the_database_or_none_and_the_same_at_every_level() {
    property(48, (any::<u64>(), 0..10usize), |&(seed, size), level| {
        let mut dice = Dice(seed);
        let frames = dice.database(SIZES[size]);
        let (mut words, rarity) = (build(&frames), dice.pick(&[1, 1, 5, 200]));
        let extremes = [0, u32::MAX, 0x8000_8000, 0x7fff_7fff, 0x7fff_ffff, 0x8000_0000];
        let fill = dice.pick(&extremes);
        let style = dice.below(3);
        for word in &mut words[3..] {
            if dice.below(rarity) == 0 {
                *word = [dice.word(), dice.pick(&extremes), fill][style];
            }
        }
        let queries = [(); 64].map(|()| dice.query(&frames));
        let found = search(level, &words, frames.len(), &queries);
        assert!(found.iter().flatten().all(|own| (own.frame as usize) < frames.len()));
        assert_eq!(found, search(Level::PORTABLE, &words, frames.len(), &queries));
    });
}

#[test]
fn words_of_another_length_or_with_another_header_are_refused() {
    let mut words = build(&Dice(6).database(40));
    assert!(Index::new(&words, 40).is_some());
    assert!([0, 39, 41, u32::MAX].iter().all(|&frames| Index::new(&words, frames).is_none()));
    assert!((0..words.len()).all(|cut| Index::new(&words[..cut], 40).is_none()));
    assert!(Index::new(&[&words[..], &[0; 16]].concat(), 40).is_none());
    for (at, wrong) in [(0, 0), (0, 2), (1, 41), (2, 0), (2, 41), (2, u32::MAX)] {
        let right = std::mem::replace(&mut words[at], wrong);
        assert!(Index::new(&words, 40).is_none(), "word {at} was {wrong}");
        words[at] = right;
    }
}
