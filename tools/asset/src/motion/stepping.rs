//! How a clip steps: how often, how far, and on how straight a leg.

use super::leg::LegChain;
use super::stance::Stances;
use crate::Clip;
use crate::math::{median, place};
use std::ops::RangeInclusive;
use throng_formats::{ClipKind, Rig};

/// The seconds from one foot's fall to the other's. Less is a jump, and more is a pause.
const STEP_SECONDS: RangeInclusive<f64> = 0.1..=2.0;
/// In a walk a foot is off the ground for at most this share of a stride, and in a run for more.
const WALKING_SWING: f64 = 0.55;
/// A clip of no stated kind only shuffles if its steps are shorter than this share of its leg.
const SHUFFLE: f64 = 0.25;

/// The figures of a clip that steps. Each is a median over its strides or steps.
#[derive(Clone, Copy, Debug)]
pub struct Stepping {
    /// Steps a minute.
    pub cadence: f64,
    /// The metres that the body goes over the ground in a step, which is half a stride.
    pub step_length: f64,
    /// The bend of the supporting knee at its straightest while the other foot swings, in radians.
    pub stance_knee: Option<f64>,
    /// For a walk, the steps a minute that people with such legs take at its speed.
    pub usual_cadence: Option<f64>,
}

/// Measures a clip's steps, whether it plays in place or travels. Absent unless the feet alternate.
pub fn stepping(rig: &Rig, clip: &Clip) -> Option<Stepping> {
    let (stances, legs) = (Stances::find(rig, clip)?, LegChain::both(rig)?);
    let swings = stances.swings();
    // A stride evens out a limp, but a gait of one cycle whose seam is open shows only one step.
    let is_gait = clip.info.looping || clip.info.kind != ClipKind::Other;
    let steps = if swings.len() == 2 && is_gait { 1 } else { 2 };
    let strides = Vec::from_iter(swings.windows(steps + 1).filter(|stride| {
        stride.windows(2).all(|pair| {
            let seconds = stances.seconds(pair[1].samples.end - pair[0].samples.end);
            pair[0].side != pair[1].side && STEP_SECONDS.contains(&seconds)
        })
    }));
    let spans = strides.iter().map(|stride| stride[0].samples.end..stride[steps].samples.end);
    let seconds = median(spans.clone().map(|span| stances.seconds(span.len())))? / steps as f64;
    let step_length = median(spans.map(|span| stances.travel(span)))? / steps as f64;
    if clip.info.kind == ClipKind::Other && step_length < SHUFFLE * legs[0].length {
        return None;
    }
    let swings = strides.iter().map(|stride| &stride[steps]);
    let swing_seconds = median(swings.clone().map(|swing| stances.seconds(swing.samples.len())))?;
    let knees = swings.filter_map(|swing| {
        let bend = |time: f64| {
            let pose = clip.sample(time);
            let [hip, knee, ankle] = legs[1 - swing.side]
                .joints
                .map(|bone| place(&rig.skeleton, &pose, Some(bone)).position());
            (knee - hip).cross(ankle - knee).mag().atan2((knee - hip).dot(ankle - knee))
        };
        stances.supported(swing).map(bend).reduce(f64::min)
    });
    let is_walk = match clip.info.kind {
        ClipKind::Other => swing_seconds <= WALKING_SWING * 2.0 * seconds,
        kind => kind == ClipKind::Walk,
    };
    // This is a fit to people in corridor experiments, for a leg of 0.85 m.
    let usual = 99.0 * (step_length / seconds).powf(0.35) * (0.85 / legs[0].length).sqrt();
    let usual_cadence = is_walk.then_some(usual);
    Some(Stepping {
        cadence: 60.0 / seconds,
        step_length,
        stance_knee: median(knees),
        usual_cadence,
    })
}
