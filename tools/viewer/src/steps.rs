//! How finely a clip is sampled for a page.

/// How many steps a clip is shown in: 60 a second, and fewer for long clips to keep pages small.
pub(super) fn steps_for(duration: f64) -> usize {
    let rate = if duration <= 10.0 { 60.0 } else { 30.0 };
    (duration * rate - 1e-3).ceil().clamp(0.0, 36_000.0) as usize
}
