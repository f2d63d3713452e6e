//! The curves of one animation, as a take.

use super::curve::Curve;
use crate::import::names::UniqueNames;
use crate::import::scene::{KeyTiming, Keyed, Take, TakeValues};
use std::collections::BTreeMap;
use throng_asset::math::Transform;

#[derive(Default)]
pub(crate) struct Curves {
    /// By scene node and part.
    pub locals: BTreeMap<(usize, usize), Curve>,
    /// Each float track is one number of a curve's keys.
    pub floats: Vec<(Curve, usize)>,
    /// The float tracks that are held between 0 and 1, as VRM asks for its expressions.
    pub shares: Vec<usize>,
}

impl TakeValues for Curves {
    fn pose(&self, time: f64, locals: &mut [Transform]) {
        for (&(node, part), curve) in &self.locals {
            match part {
                0 => locals[node].translation = curve.vector(time),
                1 => locals[node].rotation = curve.rotation(time),
                _ => locals[node].scale = curve.vector(time),
            }
        }
    }

    fn floats(&self, time: f64, values: &mut Vec<f32>) {
        let value =
            |(curve, index): &(Curve, usize)| curve.number(curve.locate(time), *index) as f32;
        let first = values.len();
        values.extend(self.floats.iter().map(value));
        for &track in &self.shares {
            values[first + track] = values[first + track].clamp(0.0, 1.0);
        }
    }
}

impl Curves {
    /// A nameless take of the curves, and the time of its first key.
    pub fn into_take(self, float_names: &[String]) -> (Take, f64) {
        let mut keyed: BTreeMap<usize, [Keyed; 3]> = BTreeMap::new();
        let mut first = f64::INFINITY;
        let mut duration = 0.0_f64;
        // Tracks often share their times, which then need to be gathered only once.
        let mut moving_times = BTreeMap::new();
        let mut survey = |curve: &Curve| {
            first = first.min(curve.times[0].into());
            duration = duration.max(curve.times[curve.times.len() - 1].into());
            let kind = curve.keyed();
            if kind > Keyed::Constant {
                moving_times.insert(curve.times.as_ptr(), curve.times.clone());
            }
            kind
        };
        for (&(node, part), curve) in &self.locals {
            keyed.entry(node).or_default()[part] = survey(curve);
        }
        let mut unique = UniqueNames::default();
        let mut kind = Keyed::No;
        let mut floats = Vec::new();
        for (name, (curve, index)) in float_names.iter().zip(&self.floats) {
            if *index == 0 {
                kind = survey(curve);
            }
            floats.push((unique.claim(name), kind == Keyed::Stepped));
        }
        let times = moving_times.values().flat_map(|times| times.iter());
        let mut keys: Vec<f64> = times.map(|&time| f64::from(time).max(0.0)).collect();
        keys.sort_by(f64::total_cmp);
        keys.dedup();
        let timing = KeyTiming::Curves { keys, rate: None };
        let motion = Box::new(self);
        (Take { name: String::new(), duration, timing, keyed, floats, motion }, first)
    }
}
