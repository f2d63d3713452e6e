//! Normalises features, so that each group counts by its weight and not by its unit.

use crate::features::RawFeatures;
use crate::recipe::FeatureWeights;
use std::ops::Range;
use throng_formats::database::{FEATURES, REST_FEATURE, REST_MARK};
use throng_kernels::search::{Features, LONGEST};

/// The features that share a weight, in the order of [`FeatureWeights::to_array`].
const GROUPS: [Range<usize>; 5] = [0..6, 6..12, 12..15, 15..21, 21..27];
/// What one standard deviation is stored as, at a weight of 1.
const STEPS: f64 = 128.0;
/// The least deviation of each group, for a usual adult: a little under those of a session of walks
/// with starts, stops and turns. A few steady takes vary far less. Every copy would then be too far
/// from the mean to be stored, and every centimetre would be worth a jump.
const LEAST_DEVIATIONS: [f64; 5] = [0.08, 0.5, 0.2, 0.25, 0.15];

/// The means and factors as they are stored, so that frames and queries are scaled alike.
pub(crate) struct Scaling {
    pub means: [f32; FEATURES],
    pub factors: [f32; FEATURES],
}

impl Scaling {
    /// There must be at least one frame. `size` is 1 for a usual adult.
    pub fn new<'a>(
        frames: impl Iterator<Item = &'a RawFeatures> + Clone,
        weights: &FeatureWeights,
        size: f64,
    ) -> Self {
        let count = frames.clone().count() as f64;
        let mean = |of: &dyn Fn(&RawFeatures) -> f64| frames.clone().map(of).sum::<f64>() / count;
        let means: RawFeatures = std::array::from_fn(|index| mean(&|frame| frame[index]));
        let deviation = |index: usize| mean(&|frame| (frame[index] - means[index]).powi(2)).sqrt();
        let mut factors = [0.0; FEATURES];
        // Facings have no unit of length.
        let least = LEAST_DEVIATIONS.into_iter().zip([size, size, size, size, 1.0]);
        for ((group, weight), (least, size)) in
            GROUPS.into_iter().zip(weights.to_array()).zip(least)
        {
            let deviation = group.clone().map(deviation).sum::<f64>() / group.len() as f64;
            factors[group].fill((STEPS * weight / deviation.max(least * size)) as f32);
        }
        Self { means: means.map(|mean| mean as f32), factors }
    }

    pub fn stored(&self, frame: &RawFeatures, is_rest: bool) -> Features {
        let mut scaled: RawFeatures = std::array::from_fn(|index| {
            ((frame[index] - f64::from(self.means[index])) * f64::from(self.factors[index])).round()
        });
        scaled[REST_FEATURE] += if is_rest { REST_MARK.into() } else { 0.0 };
        let length = scaled.iter().map(|number| number * number).sum::<f64>().sqrt();
        if length > f64::from(LONGEST) {
            // Rounding towards zero keeps the shortened vector within the limit.
            scaled = scaled.map(|number| (number * f64::from(LONGEST) / length).trunc());
        }
        std::array::from_fn(|index| scaled.get(index).map_or(0, |&number| number as i16))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two frames whose hips' velocities have the deviations 0.1, 0.3 and 0.2 around 1.
    fn scaling() -> Scaling {
        let frames = [-1.0, 1.0].map(|sign| {
            let mut frame = [5.0; FEATURES];
            frame[12..15].copy_from_slice(&[0.1, 0.3, 0.2].map(|deviation| 1.0 + sign * deviation));
            frame
        });
        Scaling::new(
            frames.iter(),
            &FeatureWeights { hips_velocity: 2.0, ..Default::default() },
            1.0,
        )
    }

    #[test]
    fn a_value_is_scaled_by_its_groups_mean_deviation_and_a_constant_group_reads_as_0() {
        let mut frame = [5.0; FEATURES];
        frame[12..15].copy_from_slice(&[1.25, 1.0, 0.75]);
        let mut expected = [0; 28];
        expected[12..15].copy_from_slice(&[320, 0, -320]);
        assert_eq!(scaling().stored(&frame, false), expected);
    }

    #[test]
    fn a_group_that_hardly_varies_is_scaled_by_its_least_deviation() {
        let mut frame = [5.0; FEATURES];
        frame[15] += 0.25;
        assert_eq!(scaling().stored(&frame, false)[15], 7 * 128);
    }

    #[test]
    fn a_long_vector_is_shortened_and_keeps_its_direction() {
        let mut frame = [5.0; FEATURES];
        frame[12..15].copy_from_slice(&[3001.0, -3999.0, 1.0]);
        assert_eq!(scaling().stored(&frame, false)[12..15], [9600, -12800, 0]);
    }
}
