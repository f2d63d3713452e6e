//! The search of a motion database at every SIMD level, beside two plain ways to do the same.
//!
//! The databases are the corpus's ACCAD captures, with enough copies of the walks for about 30,000 and
//! 300,000 frames. The queries are those of people who follow its corridor and its bottleneck. An
//! iteration is one batch of queries, so the throughput counts searches.

use criterion::{Bencher, BenchmarkId, Criterion, SamplingMode, Throughput};
use serde_json::json;
use std::array::from_fn;
use std::f32::consts::{PI, TAU};
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};
use throng_asset::Quiet;
use throng_formats::database::{Database, FEATURES, FUTURE_SECONDS, RATE};
use throng_formats::{Archive, Storage};
use throng_kernels::Level;
use throng_kernels::search::{Features, Index, Nearest, POSE_FEATURES, Query};
use throng_trajectories::{self as trajectory, Agent, TrajectoryOptions};

/// Each file, with the unit that it does not state.
const PATHS: [(&str, Option<f64>); 2] =
    [("traj_UNI_CORR_500_01.txt", Some(1.0)), ("040_c_56_h-.txt", None)];
const QUERIES_PER_FILE: usize = 2048;
/// About as many as one job of a crowd has in a frame.
const BATCH: usize = 16;
/// The frames from one of a character's searches to the next.
const PERIOD: u32 = 6;
/// The frames of a fade, which are also those that are skipped on each side of the playing one.
const FADE: u32 = 9;
/// One search in so many is forced, as by a change of tags. With those at the ends of entries, that
/// makes about a tenth.
const FORCED_EVERY: usize = 14;
/// What a jump must save.
const UNIT: u32 = 128 * 128;
/// Reading so much empties the first two levels of cache, as posing does between a crowd's searches.
const OTHER_WORK_BYTES: usize = 4 << 20;

type Numbers = [f32; FEATURES];

/// Every capture with its mirror image, and copies of the walks. One short capture has a tag.
fn bake(corpus: &Path, copies: &[[f32; 2]]) -> Archive {
    let pack = json!({
        "skeleton": corpus.join("accad/Male1_A1_Stand.bvh"),
        "clips": [{"source": corpus.join("accad/*.bvh")}],
        "databases": {"people": {"clips": [
            {"clip": "*", "copies": []},
            {"clip": "Male1_B*", "copies": copies},
            {"clip": "Male1_B23_SideStepRight", "copies": copies, "tags": ["rare"]},
        ]}},
    });
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    std::fs::write(&file, pack.to_string()).unwrap();
    let baked = throng_bake::Pack::new(file.path()).bake().unwrap();
    Archive::open(Storage::copy(baked.as_bytes()).unwrap()).unwrap()
}

/// Where a person is, as x and z. It is the mean over a stride, since the tracked head sways.
fn place(agent: &Agent, time: f64) -> [f32; 2] {
    let [from, to] =
        [time - 0.5, time + 0.5].map(|end| agent.samples.partition_point(|own| own.time < end));
    let near = &agent.samples[from.min(to - 1)..to];
    let mean =
        |axis: usize| near.iter().map(|own| own.position[axis]).sum::<f64>() / near.len() as f64;
    [mean(0) as f32, -mean(1) as f32]
}

/// A person's x, z and heading in each frame. They turn to their way as fast as they cover it.
fn track(agent: &Agent) -> Vec<[f32; 3]> {
    const METRES_TO_TURN: f32 = 0.3;
    let (start, end) = (agent.samples[0].time, agent.samples[agent.samples.len() - 1].time);
    let (mut last, goal) = (place(agent, start), place(agent, end));
    let mut heading = (goal[0] - last[0]).atan2(goal[1] - last[1]);
    let times = (0..).map(|frame| start + 0.5 + f64::from(frame) / f64::from(RATE));
    Vec::from_iter(times.take_while(|&time| time < end - 0.5).map(|time| {
        let [x, z] = place(agent, time);
        let (dx, dz) = (x - last[0], z - last[1]);
        let turn = (dx.atan2(dz) - heading + PI).rem_euclid(TAU) - PI;
        heading += turn * (dx.hypot(dz) / METRES_TO_TURN).min(1.0);
        last = [x, z];
        [x, z, heading]
    }))
}

/// The query for the future of a track's first frame, with no pose.
fn wanted(record: &Database, track: &[[f32; 3]]) -> Query {
    let [x, z, heading] = track[0];
    let (sine, cosine) = (heading - record.facing).sin_cos();
    let ahead = FUTURE_SECONDS.map(|seconds| track[(seconds * RATE).round() as usize]);
    let moves = ahead.map(|own| (own[0] - x, own[1] - z));
    let moves = moves.map(|(dx, dz)| [cosine * dx - sine * dz, sine * dx + cosine * dz]);
    let turns = ahead.map(|own| [(own[2] - heading).sin(), (own[2] - heading).cos()]);
    let mut features = Features::default();
    for (at, number) in (POSE_FEATURES..).zip([moves, turns].as_flattened().as_flattened()) {
        features[at] = ((number - record.means[at]) * record.factors[at]).round() as i16;
    }
    Query { features, ignores_pose: true, limit: u32::MAX, ..Query::default() }
}

fn squared_distance(a: &Features, b: &Features) -> u32 {
    a.iter().zip(b).map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

fn search_one(index: &Index, query: &Query) -> Option<Nearest> {
    let mut found = [None];
    index.search(Level::PORTABLE, std::slice::from_ref(query), &mut found);
    found[0]
}

/// The searches of people who play the database along the paths of a file, one person after another.
fn play(record: &Database, index: &Index, agents: &[Agent]) -> Vec<Query> {
    let mut entries = Vec::new();
    for entry in &record.entries {
        let start = entries.len() as u32;
        entries.extend((0..entry.frames()).map(|_| start..start + entry.frames()));
    }
    let mut queries = Vec::new();
    for track in agents.iter().map(track) {
        let windows = track.windows(RATE as usize + 1).step_by(PERIOD as usize);
        let mut futures = windows.map(|ahead| wanted(record, ahead));
        let Some(first) = futures.next() else { continue };
        let (mut playing, mut is_fading) = (search_one(index, &first).unwrap().frame, false);
        for mut query in futures {
            let entry = &entries[playing as usize];
            playing += PERIOD;
            let own = index.features(playing);
            query.features[..POSE_FEATURES].copy_from_slice(&own[..POSE_FEATURES]);
            query.ignores_pose = false;
            query.skipped[0] = playing.saturating_sub(FADE).max(entry.start)..playing + FADE + 1;
            if playing + FADE < entry.end && !queries.len().is_multiple_of(FORCED_EVERY) {
                query.limit = squared_distance(own, &query.features).saturating_sub(UNIT);
            }
            if !std::mem::take(&mut is_fading) && query.limit > 0 {
                if let Some(found) = search_one(index, &query) {
                    (playing, is_fading) = (found.frame, true);
                }
                queries.push(query);
            }
        }
    }
    queries
}

/// Queries from both files, in an order in which neighbours are strangers, as they are in a crowd.
fn queries(corpus: &Path, record: &Database, index: &Index) -> Vec<Query> {
    /// A prime, so that stepping by it reaches every query.
    const STEP: usize = 997;
    let files = PATHS.map(|(file, unit)| {
        let options = TrajectoryOptions { unit, ..TrajectoryOptions::default() };
        let paths = trajectory::read(&corpus.join("trajectories").join(file), &options, &Quiet);
        play(record, index, &paths.unwrap().agents)
    });
    let pick = |turn: usize| files.each_ref().map(|own| own[turn * STEP % own.len()].clone());
    (0..QUERIES_PER_FILE).flat_map(pick).collect()
}

fn numbers(features: &Features) -> Numbers {
    from_fn(|at| features[at].into())
}

/// The cheapest frame that a baseline has met.
struct Best<'a> {
    query: &'a Query,
    cost: f32,
    frame: Option<u32>,
}

impl<'a> Best<'a> {
    fn new(query: &'a Query) -> Self {
        Self { query, cost: query.limit as f32, frame: None }
    }

    fn offer(&mut self, frame: u32, cost: f32) {
        if cost < self.cost && !self.query.skipped.iter().any(|range| range.contains(&frame)) {
            (self.cost, self.frame) = (cost, Some(frame));
        }
    }

    /// The sum of the squares of some gaps, unless it reaches the best cost on the way.
    fn beaten_by(&self, gap: impl Fn(usize) -> f32) -> Option<f32> {
        let add = |sum: f32, at| Some(sum + gap(at).powi(2)).filter(|&sum| sum < self.cost);
        (0..FEATURES).try_fold(0.0, add)
    }
}

/// The scalar search that Daniel Holden describes: boxes round 64 consecutive frames, and round 16.
struct TwoLevels<'a> {
    candidates: &'a [(u32, Numbers)],
    large: Vec<[Numbers; 2]>,
    small: Vec<[Numbers; 2]>,
}

impl<'a> TwoLevels<'a> {
    fn new(candidates: &'a [(u32, Numbers)]) -> Self {
        let enclose = |run: &[(u32, Numbers)]| {
            [f32::min, f32::max]
                .map(|end| from_fn(|at| run.iter().map(|own| own.1[at]).reduce(end).unwrap()))
        };
        let [large, small] = [64, 16].map(|size| candidates.chunks(size).map(enclose).collect());
        Self { candidates, large, small }
    }

    fn search(&self, query: &Query) -> Option<u32> {
        let (wanted, mut best) = (numbers(&query.features), Best::new(query));
        let is_open = |best: &Best, [low, high]: &[Numbers; 2]| {
            let gap = |at: usize| {
                let raised = if wanted[at] > low[at] { wanted[at] } else { low[at] };
                wanted[at] - if raised < high[at] { raised } else { high[at] }
            };
            best.beaten_by(gap).is_some()
        };
        let runs = self.small.chunks(4).zip(self.candidates.chunks(64));
        for (large, (small, candidates)) in self.large.iter().zip(runs) {
            if !is_open(&best, large) {
                continue;
            }
            for (small, candidates) in small.iter().zip(candidates.chunks(16)) {
                if !is_open(&best, small) {
                    continue;
                }
                for (frame, own) in candidates {
                    if let Some(cost) = best.beaten_by(|at| wanted[at] - own[at]) {
                        best.offer(*frame, cost);
                    }
                }
            }
        }
        best.frame
    }
}

/// Four vectors of AVX2, so that as many sums are under way at once.
const SCAN_LANES: usize = 32;

/// Candidates side by side.
#[repr(align(64))]
struct ScanBlock {
    numbers: [[f32; SCAN_LANES]; FEATURES],
    frames: [u32; SCAN_LANES],
}

impl ScanBlock {
    fn new(run: &[(u32, Numbers)]) -> Self {
        let member = |lane: usize| &run[lane.min(run.len() - 1)];
        let numbers = from_fn(|at| from_fn(|lane| member(lane).1[at]));
        Self { numbers, frames: from_fn(|lane| member(lane).0) }
    }
}

/// Costs every candidate in `f32` vectors.
fn scan(blocks: &[ScanBlock], query: &Query) -> Option<u32> {
    #[cfg(target_arch = "x86_64")]
    if Level::avx2().is_some() {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2(blocks: &[ScanBlock], query: &Query) -> Option<u32> {
            scan_blocks::<true>(blocks, query)
        }
        // SAFETY: that level is given only if the CPU has AVX2 and FMA.
        return unsafe { with_avx2(blocks, query) };
    }
    scan_blocks::<false>(blocks, query)
}

/// Always inlined, so that it is vectorised with its caller's CPU features.
#[inline(always)]
fn scan_blocks<const FUSED: bool>(blocks: &[ScanBlock], query: &Query) -> Option<u32> {
    let (wanted, mut best) = (numbers(&query.features), Best::new(query));
    for block in blocks {
        let mut costs = [0.0; SCAN_LANES];
        for (wanted, numbers) in wanted.iter().zip(&block.numbers) {
            for (cost, number) in costs.iter_mut().zip(numbers) {
                let gap = wanted - number;
                *cost = if FUSED { gap.mul_add(gap, *cost) } else { gap * gap + *cost };
            }
        }
        if costs.iter().fold(false, |any, &cost| any | (cost < best.cost)) {
            block
                .frames
                .iter()
                .zip(black_box(costs))
                .for_each(|(&own, cost)| best.offer(own, cost));
        }
    }
    best.frame
}

/// Checks that all three ways find frames at the same distance, to within the index's rounding.
fn check(index: &Index, queries: &[Query], boxes: &TwoLevels, blocks: &[ScanBlock]) {
    let mut jumps = 0;
    for query in queries {
        let found = search_one(index, query).map(|own| own.frame);
        let [ours, boxed, scanned] =
            [found, boxes.search(query), scan(blocks, query)].map(|frame| {
                let cost =
                    frame.map(|frame| squared_distance(index.features(frame), &query.features));
                f64::from(cost.unwrap_or(query.limit)).sqrt()
            });
        // The winner's distance and the true winner's may each be rounded the wrong way.
        let slack = 2.0 * (5.2 + 0.00083 * scanned);
        assert!((ours - scanned).abs() <= slack && (boxed - scanned).abs() < 0.01, "{query:?}");
        jumps += usize::from(found.is_some());
    }
    let forced = queries.iter().filter(|query| query.limit == u32::MAX).count();
    println!("{} queries, of which {forced} are forced and {jumps} jump", queries.len());
}

/// Times one batch after another, so that no branch predictor learns them.
fn time(timer: &mut Bencher, queries: &[Query], turn: &mut usize, search: impl Fn(&[Query])) {
    timer.iter(|| search(next_batch(queries, turn)));
}

fn next_batch<'a>(queries: &'a [Query], turn: &mut usize) -> &'a [Query] {
    *turn = (*turn + BATCH) % queries.len();
    &queries[*turn..][..BATCH]
}

fn measure(criterion: &mut Criterion, corpus: &Path, name: &str, copies: &[[f32; 2]]) {
    let archive = bake(corpus, copies);
    let (record, words) = (&archive.databases()[0], archive.index_words(0));
    let frames = record.frames() as u32;
    println!("{frames} frames of {:.0} bytes", size_of_val(words) as f64 / f64::from(frames));
    let index = Index::new(words, frames).unwrap();
    let is_candidate = (record.entries.iter())
        .flat_map(|entry| (0..entry.frames()).map(|frame| entry.candidates().contains(&frame)));
    let candidates = (0..).zip(is_candidate).filter(|own| own.1).map(|own| own.0);
    let candidates =
        Vec::from_iter(candidates.map(|frame| (frame, numbers(index.features(frame)))));
    let boxes = TwoLevels::new(&candidates);
    let blocks = Vec::from_iter(candidates.chunks(SCAN_LANES).map(ScanBlock::new));
    let queries = queries(corpus, record, &index);
    check(&index, &queries, &boxes, &blocks);

    let forced = |own: &Query| Query { limit: u32::MAX, skipped: [0..0, 0..0], ..own.clone() };
    let first =
        Vec::from_iter(queries.iter().map(|own| Query { ignores_pose: true, ..forced(own) }));
    let tagged = Vec::from_iter(queries.iter().map(|own| Query { required: 1, ..forced(own) }));
    let other_work = vec![1u8; OTHER_WORK_BYTES];
    let turn = &mut 0;

    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(BATCH as u64)).sampling_mode(SamplingMode::Flat);
    group.bench_function("two levels of boxes", |timer| {
        time(timer, &queries, turn, |batch| {
            batch.iter().for_each(|query| _ = black_box(boxes.search(query)))
        })
    });
    group.bench_function("vector scan", |timer| {
        time(timer, &queries, turn, |batch| {
            batch.iter().for_each(|query| _ = black_box(scan(&blocks, query)))
        })
    });
    for level in Level::supported() {
        let search = |batch: &[Query]| {
            Index::new(words, frames).unwrap().search(level, batch, black_box(&mut [None; BATCH]))
        };
        for (case, queries) in
            [("index", &queries), ("first search", &first), ("rare tag", &tagged)]
        {
            let id = BenchmarkId::new(case, level.lanes());
            group.bench_function(id, |timer| time(timer, queries, turn, search));
        }
        group.bench_function(BenchmarkId::new("index after other work", level.lanes()), |timer| {
            let mut once = || {
                black_box(other_work.iter().step_by(64).fold(0, |all, byte| all | byte));
                let batch = black_box(next_batch(&queries, turn).to_vec());
                let start = Instant::now();
                search(&batch);
                start.elapsed()
            };
            timer.iter_custom(|count| (0..count).map(|_| once()).sum())
        });
    }
}

fn main() {
    let corpus = std::path::absolute("../shared/corpus").unwrap();
    if !["accad", "trajectories"].iter().all(|folder| corpus.join(folder).is_dir()) {
        return println!("skipped: this needs accad and trajectories in {}", corpus.display());
    }
    let mut criterion = Criterion::default()
        .sample_size(30)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let (paces, strides) = ([0.8, 0.9, 1.05, 1.15, 1.25], [0.2, 0.4, 0.6, 0.8, 1.0, 1.2]);
    let many = paces.map(|pace| strides.map(|stride| [pace, stride]));
    measure(&mut criterion, &corpus, "30,000 frames", &[[1.25, 1.0], [1.25, 0.25]]);
    measure(&mut criterion, &corpus, "300,000 frames", many.as_flattened());
    criterion.final_summary();
}
