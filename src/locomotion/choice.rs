//! Picks the gaits of a style for a velocity, in lanes.

use super::ways::{GaitSet, Way};
use crate::cycle::gaits::GaitPair;
use std::f32::consts::{PI, TAU};
use throng_kernels::{Quad, Scalar, Value, Vector};

/// Neighbouring ways that are further apart than this, in radians, are not blended.
const WIDEST_BLEND: f32 = 0.75 * PI;

impl GaitSet {
    /// Indices of clips with their weights, and how many times their own speed they must make.
    pub fn choose(&self, velocity: Vector) -> (Vec<(Scalar, Scalar)>, Scalar) {
        let ([x, _, z], speed) = (velocity.split(), velocity.length());
        if let [only] = &self.ways[..] {
            let along = velocity.dot([only.angle.sin(), 0.0, only.angle.cos()].into());
            let GaitPair { lower, weights, speed } = GaitPair::around(&only.speeds, along.abs());
            let lower = lower + only.first as f32;
            return (vec![(lower, weights[0]), (lower + 1.0, weights[1])], along / speed);
        }
        let describe = |way: &Way| {
            let GaitPair { lower, weights: [slow, fast], speed } =
                GaitPair::around(&way.speeds, speed);
            Value::join([lower + way.first as f32, slow, fast, speed])
        };
        let sector = |index: usize| {
            let (from, to) = (&self.ways[index], &self.ways[(index + 1) % self.ways.len()]);
            [describe(from), describe(to), resolver(from.angle, to.angle).into()]
        };
        let round = x.atan2(z) - self.ways[0].angle;
        let round = round - (round / TAU).floor() * TAU;
        let [from, to, resolver] = (1..self.ways.len()).fold(sector(0), |found, index| {
            let start = (self.ways[index].angle - self.ways[0].angle).rem_euclid(TAU);
            let next = sector(index);
            [0, 1, 2].map(|part| round.if_less(start, found[part], next[part]))
        });
        let (mut gaits, mut pace) = (Vec::new(), Scalar::from(0.0));
        for (side, way) in [from, to].into_iter().enumerate() {
            let ([lower, slow, fast, speed], [per_x, per_z]) =
                (way.split(), resolver.slice::<2>(2 * side).split());
            let share = x.mul_add(per_x, z * per_z).at_least(0.0) / speed;
            gaits.extend([(lower, slow * share), (lower + 1.0, fast * share)]);
            pace = pace + share;
        }
        (gaits, pace)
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
