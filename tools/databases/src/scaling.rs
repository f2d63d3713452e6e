//! Normalises features, so that each group counts by its weight and not by its unit.

use crate::features::RawFeatures;
use crate::recipe::FeatureWeights;
use std::ops::Range;
use throng_formats::database::FEATURES;
use throng_kernels::search::{Features, LONGEST};

/// The features that share a weight, in the order of [`FeatureWeights::to_array`].
const GROUPS: [Range<usize>; 5] = [0..6, 6..12, 12..15, 15..21, 21..27];
/// What one standard deviation is stored as, at a weight of 1.
const STEPS: f64 = 128.0;
/// A group that varies by less than this is constant but for the rounding of its clips.
const LEAST_DEVIATION: f64 = 1e-5;

/// The means and factors as they are stored, so that frames and queries are scaled alike.
pub(crate) struct Scaling {
    pub means: [f32; FEATURES],
    pub factors: [f32; FEATURES],
}

impl Scaling {
    /// There must be at least one frame.
    pub fn new<'a>(
        frames: impl Iterator<Item = &'a RawFeatures> + Clone,
        weights: &FeatureWeights,
    ) -> Self {
        let count = frames.clone().count() as f64;
        let mean = |of: &dyn Fn(&RawFeatures) -> f64| frames.clone().map(of).sum::<f64>() / count;
        let means: RawFeatures = std::array::from_fn(|index| mean(&|frame| frame[index]));
        let deviation = |index: usize| mean(&|frame| (frame[index] - means[index]).powi(2)).sqrt();
        let mut factors = [0.0; FEATURES];
        for (group, weight) in GROUPS.into_iter().zip(weights.to_array()) {
            let deviation = group.clone().map(deviation).sum::<f64>() / group.len() as f64;
            if deviation > LEAST_DEVIATION {
                factors[group].fill((STEPS * weight / deviation) as f32);
            }
        }
        Self { means: means.map(|mean| mean as f32), factors }
    }

    pub fn stored(&self, frame: &RawFeatures) -> Features {
        let mut scaled: RawFeatures = std::array::from_fn(|index| {
            ((frame[index] - f64::from(self.means[index])) * f64::from(self.factors[index])).round()
        });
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
        Scaling::new(frames.iter(), &FeatureWeights { hips_velocity: 2.0, ..Default::default() })
    }

    #[test]
    fn a_value_is_scaled_by_its_groups_mean_deviation_and_a_constant_group_reads_as_0() {
        let mut frame = [7.0; FEATURES];
        frame[12..15].copy_from_slice(&[1.25, 1.0, 0.75]);
        let mut expected = [0; 28];
        expected[12..15].copy_from_slice(&[320, 0, -320]);
        assert_eq!(scaling().stored(&frame), expected);
    }

    #[test]
    fn a_long_vector_is_shortened_and_keeps_its_direction() {
        let mut frame = [0.0; FEATURES];
        frame[12..15].copy_from_slice(&[3001.0, -3999.0, 1.0]);
        assert_eq!(scaling().stored(&frame)[12..15], [9600, -12800, 0]);
    }
}
