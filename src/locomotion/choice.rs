//! Picks the gaits of a style for a velocity, in lanes.

use super::ways::{GaitSet, Way};
use crate::cycle::gaits::{GaitPair, GaitSpeed};
use std::f32::consts::{PI, TAU};
use throng_kernels::{Quad, Scalar, Value, Vector};

/// Neighbouring ways that are further apart than this, in radians, are not blended.
const WIDEST_BLEND: f32 = 0.75 * PI;

/// Where feet are not planted a walk can only be played faster, which looks right up to this many
/// times its speed.
const BRISK: f32 = 1.3;

/// The gaits for a velocity.
pub(super) struct Choice {
    /// Indices of clips, with weights that are not normalised.
    pub gaits: Vec<(Scalar, Scalar)>,
    /// How many times their own speed they must make; negative where they must play backwards.
    pub pace: Scalar,
    /// The same for the whole speed, with any part of it that no gait goes the way of.
    pub haste: Scalar,
}

impl Way {
    fn around(&self, speed: Scalar, is_planted: bool) -> GaitPair {
        let most = if is_planted { f32::INFINITY } else { BRISK };
        let limited = |&own: &GaitSpeed| GaitSpeed {
            alone_until: own.alone_until.min(own.speed * most),
            ..own
        };
        GaitPair::around(&Vec::from_iter(self.speeds.iter().map(limited)), speed)
    }
}

impl GaitSet {
    pub fn choose(&self, velocity: Vector, is_planted: bool) -> Choice {
        let ([x, _, z], speed) = (velocity.split(), velocity.length());
        if let [only] = &self.ways[..] {
            let along = velocity.dot([only.angle.sin(), 0.0, only.angle.cos()].into());
            let GaitPair { lower, weights, speed: own } = only.around(along.abs(), is_planted);
            let lower = lower + only.first as f32;
            let gaits = vec![(lower, weights[0]), (lower + 1.0, weights[1])];
            return Choice { gaits, pace: along / own, haste: speed / own };
        }
        let describe = |way: &Way| {
            let GaitPair { lower, weights: [slow, fast], speed } = way.around(speed, is_planted);
            Value::join([lower + way.first as f32, slow, fast, speed])
        };
        let sector = |index: usize| {
            let (from, to) = (&self.ways[index], &self.ways[(index + 1) % self.ways.len()]);
            [describe(from), describe(to), resolver(from.angle, to.angle).into()]
        };
        let [round, _] = (x.atan2(z) - self.ways[0].angle).wrap(TAU);
        let [from, to, resolver] = (1..self.ways.len()).fold(sector(0), |found, index| {
            let start = (self.ways[index].angle - self.ways[0].angle).rem_euclid(TAU);
            let next = sector(index);
            [0, 1, 2].map(|part| round.if_less(start, found[part], next[part]))
        });
        // Someone who goes nowhere, or a way that no gait goes, still needs a gait to step by.
        let (mut gaits, mut pace, mut made) = (Vec::new(), Scalar::from(0.0), Scalar::from(0.0));
        for (side, way) in [from, to].into_iter().enumerate() {
            let ([lower, slow, fast, speed], [per_x, per_z]) =
                (way.split(), resolver.slice::<2>(2 * side).split());
            let share = x.mul_add(per_x, z * per_z).at_least([1e-9, 0.0][side]) / speed;
            gaits.extend([(lower, slow * share), (lower + 1.0, fast * share)]);
            (pace, made) = (pace + share, share.mul_add(speed, made));
        }
        Choice { gaits, pace, haste: pace * (speed / made).at_least(1.0) }
    }
}

/// The matrix, by rows, that takes (x, z) to the speeds along two directions.
fn resolver(from: f32, to: f32) -> Quad {
    let gap = (to - from).rem_euclid(TAU);
    // So far apart, each direction just takes the part of the velocity along it.
    if gap > WIDEST_BLEND {
        return [from.sin(), from.cos(), to.sin(), to.cos()];
    }
    // It is the inverse of the matrix whose columns are the two directions.
    [-to.cos(), to.sin(), from.cos(), -from.sin()].map(|entry| entry / gap.sin())
}
