//! The times at which people are posed and written, which are the same for all of them.

use std::ops::{Range, RangeInclusive};
use throng_trajectories::Trajectories;

/// Feet are planted at least this often a second, and by default frames are written as often.
pub(super) const LOWEST_RATE: f64 = 25.0;
/// By default, a faster input is thinned by a whole factor to at most these frames a second.
const HIGHEST_DEFAULT_RATE: f64 = 60.0;
/// The seconds by which a frame's time is off once it has been rounded to milliseconds.
const ROUNDING: f64 = 0.000_6;
/// A step under this many times the shortest is one frame, and a longer one skips some.
const SINGLE_STEP: f64 = 1.5;
/// The rates that times are tested against. At a much higher one, any time is near to some frame.
const TESTED_RATES: RangeInclusive<f64> = 0.001..=200.0;
/// The seconds by which a time may be off where there are no frames, from floating point alone.
const EXACT: f64 = 1e-7;

/// The input's frames a second: as it states, or else the even rate that all its times fall on.
pub fn input_rate(trajectories: &Trajectories) -> Option<f64> {
    trajectories.fps.or_else(|| {
        let longest = trajectories.agents.iter().max_by_key(|agent| agent.samples.len())?;
        let steps =
            Vec::from_iter(longest.samples.windows(2).map(|pair| pair[1].time - pair[0].time));
        let shortest = steps.iter().copied().reduce(f64::min)?;
        let single = steps.iter().filter(|&&step| step < SINGLE_STEP * shortest);
        let step = single.clone().sum::<f64>() / single.count() as f64;
        let fits = |rate: &f64| {
            let mut samples = trajectories.agents.iter().flat_map(|agent| &agent.samples);
            TESTED_RATES.contains(rate)
                && samples.all(|sample| {
                    (sample.time - (sample.time * rate).round() / rate).abs() <= ROUNDING
                })
        };
        // A whole rate is likeliest, then a step of four decimals, and then the step as measured.
        [step.recip().round(), 1e4 / (step * 1e4).round(), 1.0 / step].into_iter().find(fits)
    })
}

/// Tick `n` is at `n / tick_rate` seconds, and every `ticks_per_frame`-th is a frame of the output.
pub(super) struct TickClock {
    pub rate: f64,
    ticks_per_frame: i64,
    /// The seconds by which a tick may miss a sample's time and still be at it.
    slack: f64,
    /// The frames that are asked for.
    wanted: Range<i64>,
}

impl TickClock {
    pub fn new(input_rate: Option<f64>, rate: Option<f64>, time: &Range<f64>) -> Self {
        // The tiny amounts that are taken off below keep rounding from raising a whole number.
        let rate = rate.unwrap_or(match input_rate {
            Some(fps) if fps > HIGHEST_DEFAULT_RATE => fps / (fps / HIGHEST_DEFAULT_RATE).ceil(),
            Some(fps) => fps * (LOWEST_RATE / fps - 1e-9).ceil(),
            None => LOWEST_RATE,
        });
        let [start, end] = [time.start, time.end].map(|time| (time * rate - 1e-4).ceil() as i64);
        let ticks_per_frame = (LOWEST_RATE / rate - 1e-9).ceil().max(1.0) as i64;
        let slack = if input_rate.is_some() { ROUNDING } else { EXACT };
        Self { rate, ticks_per_frame, slack, wanted: start..end }
    }

    fn tick_rate(&self) -> f64 {
        self.rate * self.ticks_per_frame as f64
    }

    /// The time of a tick, or the length of that many.
    pub fn seconds(&self, tick: i64) -> f64 {
        tick as f64 / self.tick_rate()
    }

    /// The ticks from one time to another, or the nearest one if none is between them.
    pub fn ticks(&self, from: f64, to: f64) -> Range<i64> {
        let first = ((from - self.slack) * self.tick_rate()).ceil() as i64;
        let last = ((to + self.slack) * self.tick_rate()).floor() as i64;
        let nearest = (from * self.tick_rate()).round() as i64;
        if first <= last { first..last + 1 } else { nearest..nearest + 1 }
    }

    /// The wanted frames among some ticks.
    pub fn frames(&self, ticks: &Range<i64>) -> Range<i64> {
        // Negating twice makes the division round up.
        let next_frame = |tick: i64| -(-tick).div_euclid(self.ticks_per_frame);
        next_frame(ticks.start).max(self.wanted.start)..next_frame(ticks.end).min(self.wanted.end)
    }

    /// The wanted frame that is at a tick.
    pub fn frame(&self, tick: i64) -> Option<i64> {
        self.frames(&(tick..tick + 1)).next()
    }

    /// Drops the ticks after the last wanted frame, and says whether there is one.
    pub fn cut(&self, ticks: &mut Range<i64>) -> bool {
        let last = self.frames(ticks).next_back();
        last.inspect(|last| ticks.end = last * self.ticks_per_frame + 1).is_some()
    }
}
