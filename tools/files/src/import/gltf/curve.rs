//! One animation sampler, evaluated by the formulas of the glTF 2.0 specification.

use super::accessors::Accessors;
use super::document::{Interpolation, Sampler, malformed};
use crate::import::resample::time_noise;
use crate::import::scene::Keyed;
use std::sync::Arc;
use throng_asset::Result;
use throng_asset::math::{Quat, Vec3, smoothstep};

#[derive(Clone)]
pub(crate) struct Curve {
    pub times: Arc<[f32]>,
    values: Arc<[f32]>,
    /// Numbers in a key.
    pub width: usize,
    interpolation: Interpolation,
}

/// A time among a curve's keys.
#[derive(Clone, Copy)]
pub(crate) struct KeyPlace {
    key: usize,
    /// How far it is to the next key; 0 where a key holds.
    share: f64,
}

impl Curve {
    /// A curve of keys that the caller has checked: at least one, in order, and with all its values.
    pub fn new(
        times: Arc<[f32]>,
        values: Arc<[f32]>,
        width: usize,
        interpolation: Interpolation,
    ) -> Self {
        Self { times, values, width, interpolation }
    }

    /// Reads a sampler of vectors of `element` numbers. A key of single numbers may hold several.
    pub(super) fn read(
        accessors: &mut Accessors,
        sampler: &Sampler,
        element: usize,
    ) -> Result<Self> {
        let Sampler { input, output, interpolation } = *sampler;
        let (times, values) = (accessors.read(input, 1)?, accessors.read(output, element)?);
        accessors.spend(values.len() / 4 + times.len())?;
        if !times.is_sorted() {
            return Err(malformed(format!("the key times of accessor {input} are not in order")));
        }
        let slots = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = if element == 1 { values.len() / slots.max(1) } else { element };
        if values.is_empty() || values.len() != slots * width {
            let (times, values) = (times.len(), values.len() / element);
            return Err(malformed(format!(
                "accessor {output} has {values} values for {times} keys"
            )));
        }
        Ok(Self { times, values, width, interpolation })
    }

    /// Whether and how the value changes.
    pub fn keyed(&self) -> Keyed {
        let first = || (0..self.width).map(|index| self.value(0, index));
        let is_first = |key: usize| first().eq((0..self.width).map(|index| self.value(key, index)));
        let is_flat = |key: usize| {
            (0..self.width)
                .all(|index| [0, 2].map(|side| self.slot(3 * key + side, index)) == [0.0; 2])
        };
        let cubic = self.interpolation == Interpolation::CubicSpline;
        if (0..self.times.len()).all(|key| is_first(key) && (!cubic || is_flat(key))) {
            Keyed::Constant
        } else if self.interpolation == Interpolation::Step {
            Keyed::Stepped
        } else {
            Keyed::Smooth
        }
    }

    fn slot(&self, slot: usize, index: usize) -> f64 {
        self.values[slot * self.width + index].into()
    }

    fn value(&self, key: usize, index: usize) -> f64 {
        let cubic = self.interpolation == Interpolation::CubicSpline;
        // A cubic key has three slots: the tangent in, the value and the tangent out.
        self.slot(if cubic { 3 * key + 1 } else { key }, index)
    }

    /// Finds a time among the keys. One that misses a key only by rounding is at that key.
    pub fn locate(&self, time: f64) -> KeyPlace {
        let reached = time + time_noise(time);
        let next = self.times.partition_point(|&key| f64::from(key) <= reached);
        let key = next.saturating_sub(1);
        let since = time - f64::from(self.times[key]);
        let holds = next == self.times.len() || self.interpolation == Interpolation::Step;
        KeyPlace {
            key,
            share: if holds || since <= time_noise(time) { 0.0 } else { since / self.gap(key) },
        }
    }

    fn gap(&self, key: usize) -> f64 {
        f64::from(self.times[key + 1]) - f64::from(self.times[key])
    }

    pub fn number(&self, KeyPlace { key, share }: KeyPlace, index: usize) -> f64 {
        let from = self.value(key, index);
        if share == 0.0 {
            return from;
        }
        let rise = self.value(key + 1, index) - from;
        if self.interpolation != Interpolation::CubicSpline {
            return from + rise * share;
        }
        let (leaving, arriving) = (self.slot(3 * key + 2, index), self.slot(3 * key + 3, index));
        let left = 1.0 - share;
        // This is glTF's Hermite spline, as a smoothstep between the keys plus what the tangents
        // add.
        let bulge = share * left * (left * leaving - share * arriving);
        from + rise * smoothstep(share) + self.gap(key) * bulge
    }

    pub fn vector(&self, time: f64) -> Vec3 {
        let place = self.locate(time);
        std::array::from_fn::<_, 3, _>(|index| self.number(place, index)).into()
    }

    pub fn rotation(&self, time: f64) -> Quat {
        let at =
            |place| Quat::from_array(std::array::from_fn(|i| self.number(place, i))).normalized();
        let place = self.locate(time);
        if place.share == 0.0 || self.interpolation == Interpolation::CubicSpline {
            return at(place);
        }
        let [from, to] = [place.key, place.key + 1].map(|key| at(KeyPlace { key, share: 0.0 }));
        from.slerp(to, place.share)
    }
}
