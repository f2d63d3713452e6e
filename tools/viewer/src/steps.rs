//! How finely a clip is sampled for a page.

/// Clips of up to these seconds are shown at the first rate, and longer ones at the second.
const SHORT_CLIP: f64 = 10.0;
const RATES: [f64; 2] = [60.0, 30.0];
/// The most steps of one clip, which is 20 minutes at the lower rate.
const MOST_STEPS: f64 = 36_000.0;

/// How many steps a clip is shown in: 60 a second, and fewer for long clips to keep pages small.
pub(super) fn steps_for(duration: f64) -> usize {
    let rate = if duration <= SHORT_CLIP { RATES[0] } else { RATES[1] };
    // A stored duration is rounded, which must not add a step.
    (duration * rate - 1e-3).ceil().clamp(0.0, MOST_STEPS) as usize
}
