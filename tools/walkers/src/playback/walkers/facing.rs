//! Steadies the orientations in a file.
//!
//! A simulator's orientation is often the direction of the last move, which in a jam leaps about
//! from frame to frame. So it is averaged over a time that grows with how roughly it changes, and
//! one that turns smoothly stays as it is.

use std::ops::{Add, Mul};
use throng_trajectories::Sample;
use ultraviolet::DVec2;

/// The seconds over which roughness is judged.
const JUDGED_OVER: f64 = 0.5;
/// The seconds to average over for a roughness of one radian a second, and at most.
const SECONDS_PER_ROUGHNESS: f64 = 0.25;
const LONGEST: f64 = 4.0;

/// For each sample, the unit vector (x, y) to face, or zero. Without any orientation it is empty.
pub(super) fn steadied(samples: &[Sample]) -> Vec<DVec2> {
    let oriented = samples.iter().filter_map(|sample| Some((sample.time, sample.orientation?)));
    let (times, mut ways): (Vec<f64>, Vec<DVec2>) =
        oriented.map(|(time, way)| (time, DVec2::from(way))).unzip();
    if ways.is_empty() {
        return ways;
    }
    let mut roughness = vec![0.0; ways.len()];
    for at in 1..ways.len() - 1 {
        let span = times[at + 1] - times[at - 1];
        let share = (times[at] - times[at - 1]) / span;
        let even = ways[at - 1] + (ways[at + 1] - ways[at - 1]) * share;
        // Roughness is the miss from a steady turn between the two neighbours, for each second.
        roughness[at] = (ways[at] - even).mag() / (span / 2.0);
    }
    average(&mut roughness, &times, |_| JUDGED_OVER);
    // An average falls off towards the ends, by as much as that of a constant does.
    let mut cover = vec![1.0; ways.len()];
    average(&mut cover, &times, |_| JUDGED_OVER);
    let seconds = |at: usize| (SECONDS_PER_ROUGHNESS * roughness[at] / cover[at]).min(LONGEST);
    average(&mut ways, &times, seconds);
    let unit = |way: DVec2| way / way.mag().max(f64::MIN_POSITIVE);
    let mut ways = ways.into_iter().map(unit);
    let way = |sample: &Sample| sample.orientation.and_then(|_| ways.next()).unwrap_or_default();
    samples.iter().map(way).collect()
}

/// Lets each value fade into its neighbours within `seconds`, forwards and then backwards, so that
/// nothing lags. Each pass starts from zero, so that no first value outweighs the rest.
fn average<T>(values: &mut [T], times: &[f64], seconds: impl Fn(usize) -> f64)
where
    T: Copy + Default + Add<Output = T> + Mul<f64, Output = T>,
{
    let mut pass = |order: &mut dyn Iterator<Item = usize>| {
        let mut mean = T::default();
        for at in order {
            let (before, after) = (at.saturating_sub(1), (at + 1).min(times.len() - 1));
            let step = (times[after] - times[before]) / (after - before) as f64;
            // An exponential decay gives the same average however unevenly the samples are spaced.
            let kept = (-step / seconds(at)).exp();
            mean = mean * kept + values[at] * (1.0 - kept);
            values[at] = mean;
        }
    };
    if times.len() > 1 {
        pass(&mut (0..times.len()));
        pass(&mut (0..times.len()).rev());
    }
}
