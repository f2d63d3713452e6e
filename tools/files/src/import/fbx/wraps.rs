//! Baked Euler angles jump by a whole turn where they wrap round, and by half turns near a pole. The
//! keys on both sides are right, but a curve through them spins the bone between two frames.

use ufbx::{AnimCurve, Interpolation};

/// The degrees from one baked key to the next that make a jump. A real turn of up to 180° is the
/// same along the shortest arc, so it does no harm to count one.
const JUMP: f64 = 120.0;
/// The most seconds between baked keys in a file that states a faster rate, or none. They allow
/// for 20 keys a second. Keys further apart were set by hand, and may mean a spin.
const BAKED_GAP: f64 = 0.05;
/// The factor by which rounding may lengthen a frame.
const ROUNDING: f64 = 1.01;

/// The steps from key to key, in seconds, over which one node's curves must not be followed.
#[derive(Default)]
pub(super) struct Wraps(Vec<[f64; 2]>);

impl Wraps {
    /// Adds those of one curve of angles, in a file with so many frames a second.
    pub fn add(&mut self, curve: &AnimCurve, rate: Option<f64>) {
        let keys = &*curve.keyframes;
        let longest = rate.map_or(0.0, f64::recip).max(BAKED_GAP) * ROUNDING;
        let is_baked = |step: usize| {
            let is_smooth =
                matches!(keys[step].interpolation, Interpolation::Linear | Interpolation::Cubic);
            is_smooth && keys[step + 1].time - keys[step].time <= longest
        };
        let steps = keys.len() - 1;
        let jumps = |step: usize| {
            step < steps && is_baked(step) && (keys[step + 1].value - keys[step].value).abs() > JUMP
        };
        // A cubic curve's tangents carry a jump into the steps beside it.
        let is_spoilt = |&step: &usize| {
            let is_cubic = keys[step].interpolation == Interpolation::Cubic;
            let is_beside = || jumps(step + 1) || step.checked_sub(1).is_some_and(jumps);
            jumps(step) || is_cubic && is_baked(step) && is_beside()
        };
        self.0.extend(
            (0..steps).filter(is_spoilt).map(|step| [keys[step].time, keys[step + 1].time]),
        );
        self.0.sort_by(|a, b| a[0].total_cmp(&b[0]));
    }

    /// The step that a time is strictly within.
    pub fn around(&self, time: f64) -> Option<[f64; 2]> {
        let started = self.0.partition_point(|&[from, _]| from < time);
        self.0[..started].last().copied().filter(|&[_, to]| time < to)
    }
}
