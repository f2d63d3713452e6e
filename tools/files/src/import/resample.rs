//! Turns a take into uniform frames, at the lowest rate that follows it within the tolerance.

use super::Trim;
use super::bind::Links;
use super::limits::{MAX_CLIP_SAMPLES, MAX_FRAMES};
use super::player::{Player, SourceMiss};
use super::scene::{KeyTiming, Take, check_local};
use throng_asset::clip::HIGHEST_RATE;
use throng_asset::encode::{Deviation, deviation};
use throng_asset::math::model_pose;
use throng_asset::{Clip, Error, FloatTrack, Result};

/// Keys that come slower than this are sparse: they are points on a curve, and not frames.
const DENSE_RATE: f64 = 20.0;
/// Sparse keys are stored at this rate or more, and compared with their curves at twice it.
const SPARSE_RATE: f64 = 30.0;
/// The frames a second of film, video and capture, which are tried in this order.
const USUAL_RATES: [f64; 11] =
    [30.0, 24.0, 25.0, 24.0 / 1.001, 30.0 / 1.001, 48.0, 50.0, 60.0, 90.0, 100.0, 120.0];
/// What is taken off a count of steps, or off a rate, so that rounding never raises it by a whole
/// one.
const SLACK: f64 = 0.01;
/// A duration within this share of a frame from a whole number of them ends on a frame.
const ON_FRAME: f64 = 1e-3;
/// The most multiples of the source's rate that are tried before the highest rate is.
const MOST_MULTIPLES: usize = 10;
/// Keys closer than these seconds are not both compared. It is a quarter of the shortest frame.
const CLOSEST_CHECKS: f64 = 0.25 / HIGHEST_RATE;
/// Keys closer than these seconds are the two sides of a jump, and say nothing about the rate.
const SHORTEST_GAP: f64 = 5e-4;
/// Gaps within this share of the median are single frames, whose times were rounded.
const SAME_GAP: f64 = 0.05;

/// How far apart two times can be from rounding alone, since glTF stores them as `f32`.
pub(super) fn time_noise(time: f64) -> f64 {
    // The first term allows for times written with five decimals, and the second for `f32`.
    1e-5 + 3e-7 * time.abs()
}

/// Whether a take is over before a trim starts. A single pose holds at any time.
pub(super) fn ends_before(take: &Take, from: f64) -> bool {
    take.duration > 0.0 && from > take.duration + time_noise(from)
}

/// The part of a take that becomes a clip, and the frames that the source has in it.
pub(super) struct Span {
    start: f64,
    duration: f64,
    /// Steps from frame to frame.
    steps: usize,
    /// Transforms in a frame.
    width: usize,
    /// The steps at the frame rate that the file states, if a whole number of them fits.
    stated_steps: Option<usize>,
    /// Nodes that are set up once, however short the clip is.
    overhead: usize,
    /// What one frame costs, counted in transforms.
    frame_work: usize,
}

impl Span {
    /// Refuses a clip that is too long, before any of it is sampled.
    pub fn new(links: &Links, take: &Take, trim: Option<Trim>) -> Result<Self> {
        let rate = own_rate(take);
        let Trim { from, to } = trim.unwrap_or(Trim { from: 0.0, to: None });
        if ends_before(take, from) {
            let problem =
                format!("it lasts {:.3} s, but the trim starts at {from} s", take.duration);
            return Err(Error::new(problem, "start the trim earlier"));
        }
        let on_frame = |time: f64| ((time * rate).round() / rate).clamp(0.0, take.duration);
        let start = on_frame(from);
        let end = to.filter(|&to| to < take.duration).map_or(take.duration, on_frame);
        let duration = (end - start).max(0.0);
        let width = links.width(take);
        let steps = ((duration - time_noise(end)) * rate - SLACK).ceil().max(0.0);
        let frames = steps + 1.0;
        if frames > MAX_FRAMES as f64 || frames * width as f64 > MAX_CLIP_SAMPLES as f64 {
            return Err(Error::new(
                format!(
                    "it lasts {duration:.1} s, which is {frames} frames of {width} bones; the \
                     limits are {MAX_FRAMES} frames and {MAX_CLIP_SAMPLES} frames × bones"
                ),
                "remove any stray key, or take a part with --trim",
            ));
        }
        let stated = if let KeyTiming::Curves { rate, .. } = take.timing { rate } else { None };
        let stated = stated
            .map(|rate| duration * rate)
            .filter(|steps| (steps - steps.round()).abs() < ON_FRAME);
        let stated_steps = stated.map(|steps| steps.round() as usize);
        let overhead = links.scene.nodes.len();
        let (steps, frame_work) = (steps as usize, links.frame_work(take));
        Ok(Self { start, duration, steps, width, stated_steps, overhead, frame_work })
    }

    /// Frames × bones at the source's own rate.
    pub fn samples(&self) -> usize {
        ((self.steps + 1) * self.width).max(self.overhead)
    }

    /// As [`Self::samples`], with all else that a frame costs.
    pub fn work(&self) -> usize {
        (self.steps + 1).saturating_mul(self.frame_work).max(self.overhead)
    }

    /// Whether so many frames include all those that the file states.
    pub fn keeps_stated_frames(&self, frames: usize) -> bool {
        self.stated_steps.is_some_and(|steps| (frames - 1).is_multiple_of(steps))
    }

    fn time(&self, frame: usize, steps: usize) -> f64 {
        self.start + self.duration * frame as f64 / steps.max(1) as f64
    }

    /// The numbers of steps to try, in rising order. None is over `room` times the source's own.
    fn candidates(&self, room: usize) -> Vec<usize> {
        let most = (self.duration * HIGHEST_RATE).round() as usize;
        let most = most.min(MAX_FRAMES - 1).min((MAX_CLIP_SAMPLES / self.width).saturating_sub(1));
        let most = most.min(self.steps.saturating_mul(room)).max(self.steps);
        let most = if self.stated_steps.is_some() { most - most % self.steps.max(1) } else { most };
        let multiples = (1..=MOST_MULTIPLES).map(|factor| self.steps * factor);
        multiples.filter(|&steps| steps < most).chain([most]).collect()
    }

    /// The times at which frames are compared with the source: its keys, and between sparse ones.
    fn check_times(&self, take: &Take) -> Vec<f64> {
        let KeyTiming::Curves { keys, .. } = &take.timing else { return Vec::new() };
        let end = self.start + self.duration;
        let inside = keys.iter().copied().filter(|&key| self.start < key && key < end);
        let mut times = Vec::new();
        let mut last = self.start;
        for key in inside.chain([end]) {
            let gap = key - last;
            if gap > 1.0 / DENSE_RATE + time_noise(key) {
                let parts = (gap * 2.0 * SPARSE_RATE - SLACK).ceil();
                times.extend((1..parts as usize).map(|part| last + gap * part as f64 / parts));
            }
            // Curves that each have their own key times must not multiply the work.
            if gap > CLOSEST_CHECKS {
                times.push(key);
                last = key;
            }
        }
        let every = times.len() * self.width / MAX_CLIP_SAMPLES + 1;
        times.into_iter().step_by(every).collect()
    }
}

/// The rate of the frames that the source was made on, or a multiple of it if they are sparse.
fn own_rate(take: &Take) -> f64 {
    let (keys, stated) = match &take.timing {
        KeyTiming::Rows(rows) if *rows > 1 => return (rows - 1) as f64 / take.duration,
        KeyTiming::Rows(_) => return SPARSE_RATE,
        KeyTiming::Curves { keys, rate } => (keys, *rate),
    };
    let mut gaps: Vec<f64> = keys.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.retain(|&gap| gap > SHORTEST_GAP);
    gaps.sort_by(f64::total_cmp);
    // One gap is too coarse to give the rate of a long take, but their mean is not.
    let typical = gaps.get(gaps.len() / 2).and_then(|&median| {
        let alike = gaps.iter().filter(|&&gap| (gap / median - 1.0).abs() < SAME_GAP);
        let rate = alike.clone().count() as f64 / alike.sum::<f64>();
        Some((rate * take.duration).round() / take.duration).filter(|&rate| rate > 0.0)
    });
    let dense = |rate: f64| {
        if rate < DENSE_RATE - SLACK { rate * (SPARSE_RATE / rate - SLACK).ceil() } else { rate }
    };
    let holds_keys = |&rate: &f64| {
        let on_frame = |&key: &f64| (key - (key * rate).round() / rate).abs() <= time_noise(key);
        keys.iter().chain([&take.duration]).all(on_frame)
    };
    let own = || stated.into_iter().chain(typical);
    let fallback = own().next().map_or(SPARSE_RATE, |rate| dense(rate).min(HIGHEST_RATE));
    let frames = own().filter(|&rate| dense(rate) == rate);
    frames.chain(USUAL_RATES).chain(own().map(dense)).find(holds_keys).unwrap_or(fallback)
}

/// A take as uniform frames.
pub(super) struct Resampled {
    pub clip: Clip,
    /// How far the frames themselves are from the source.
    pub miss: SourceMiss,
    /// How much further the clip strays between them.
    pub between: Deviation,
}

/// Samples a take. The clip may grow to `room` times its size at the source's own rate.
pub(super) fn resample(
    links: &Links,
    take: &Take,
    span: &Span,
    tolerance: f64,
    room: usize,
) -> Result<Resampled> {
    let mut player = Player::new(links, take);
    let times = span.check_times(take);
    let candidates = span.candidates(room);
    let mut chosen = (span.steps, Deviation::default());
    for (index, &steps) in candidates.iter().enumerate() {
        // Half of the tolerance is left for quantising.
        let enough = if index + 1 < candidates.len() { tolerance / 2.0 } else { f64::INFINITY };
        let mut worst = Deviation::default();
        let follows = times.iter().all(|&time| {
            worst = worst.max(deviation_at(links, &mut player, span, steps, time));
            worst.metres <= enough
        });
        chosen = (steps, worst);
        if follows {
            break;
        }
    }
    let (clip, miss) = sample_frames(links, take, player, span, chosen.0)?;
    Ok(Resampled { clip, miss, between: chosen.1 })
}

/// How far from the source a clip of `steps` steps would be at one time.
fn deviation_at(
    links: &Links,
    player: &mut Player,
    span: &Span,
    steps: usize,
    time: f64,
) -> Deviation {
    let place = (time - span.start) / span.duration * steps as f64;
    if steps == 0 || (span.time(place.round() as usize, steps) - time).abs() <= time_noise(time) {
        return Deviation::default();
    }
    let frames = [0, 1].map(|next| player.pose(span.time(place as usize + next, steps)));
    let step = Clip { stepped: player.stepped.clone(), ..Clip::new("", 1.0, frames.into()) };
    let [source, stored] = [player.pose(time), step.sample(place.fract())];
    deviation(&model_pose(links.skeleton, &source), &model_pose(links.skeleton, &stored))
}

fn sample_frames(
    links: &Links,
    take: &Take,
    mut player: Player,
    span: &Span,
    steps: usize,
) -> Result<(Clip, SourceMiss)> {
    let blank = |(name, stepped): &(String, bool)| FloatTrack {
        name: name.clone(),
        values: Vec::with_capacity(steps + 1),
        stepped: *stepped,
    };
    let mut floats: Vec<FloatTrack> = take.floats.iter().map(blank).collect();
    let mut poses = Vec::with_capacity(steps + 1);
    let mut values = Vec::new();
    let mut miss = SourceMiss::default();
    for time in (0..=steps).map(|frame| span.time(frame, steps)) {
        let pose = player.measured_pose(time, &mut miss);
        for (local, bone) in pose.iter().zip(&links.skeleton.bones) {
            check_local(*local, || format!("bone {:?} at {time:.3} s", bone.name))?;
        }
        poses.push(pose);
        take.motion.floats(time, &mut values);
        for (float, value) in floats.iter_mut().zip(values.drain(..)) {
            if !value.is_finite() {
                let problem = format!("track {:?} is {value} at {time:.3} s", float.name);
                return Err(Error::new(problem, "correct that key in the source"));
            }
            float.values.push(value);
        }
    }
    let duration = if steps == 0 { 0.0 } else { span.duration as f32 };
    Ok((Clip { stepped: player.stepped, floats, ..Clip::new(&take.name, duration, poses) }, miss))
}
