//! Symbolic scalars and vectors, with the algebra that makes constant parts free.

use super::graph::{Action, View, with};
use crate::op::Kernel;
use crate::{MAX_LANES, Varied};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// `N` numbers for every character, which exist only inside [`crate::Tape::record`].
///
/// Equal values are the same work, which the tape does once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value<const N: usize>(pub(super) View);

/// One number.
pub type Scalar = Value<1>;
/// Three numbers. `*` works per component.
pub type Vector = Value<3>;
/// Four numbers. `*` is the product of `xyzw` quaternions.
pub type Quat = Value<4>;
/// A dual quaternion: the real part `xyzw`, then the dual part.
pub type Dual = Value<8>;
/// A 3×4 matrix by rows.
pub type Matrix = Value<12>;
/// A matrix, and then a quaternion whose squared length is a scale.
pub type Rigid = Value<16>;

pub(super) fn call<const N: usize>(kernel: Kernel, inputs: &[View]) -> Value<N> {
    Value(with(|recording| recording.call(kernel, inputs)))
}

impl<const N: usize> From<[f32; N]> for Value<N> {
    fn from(numbers: [f32; N]) -> Self {
        Self(with(|recording| recording.constant(&numbers)))
    }
}

impl<const N: usize> From<&Varied<N>> for Value<N> {
    fn from(varied: &Varied<N>) -> Self {
        Self(with(|recording| recording.varied(&varied.0)))
    }
}

impl From<f32> for Scalar {
    fn from(number: f32) -> Self {
        [number].into()
    }
}

impl<const N: usize> Value<N> {
    /// The same number in every component.
    pub fn splat(number: f32) -> Self {
        [number; N].into()
    }

    /// The numbers, if they are the same for every character.
    pub fn known(self) -> Option<[f32; N]> {
        with(|recording| recording.numbers(self.0)?.first_chunk().copied())
    }

    /// Whether the numbers are known for each variant, if not the same for all.
    pub fn is_constant(self) -> bool {
        with(|recording| recording.node(self.0).is_constant())
    }

    /// Those numbers: one variant's if they are [`Value::known`], or else each one's.
    pub fn for_each_variant(self) -> Option<Vec<[f32; N]>> {
        let column = with(|recording| recording.column(self.0))?;
        let own = |variant| column.variant(variant)[self.0.offset..].first_chunk().copied();
        (0..column.len()).map(own).collect()
    }

    /// Whether every component is known to be `number`.
    pub fn is(self, number: f32) -> bool {
        self.known() == Some([number; N])
    }

    /// The operands, if this is the whole result of `kernel`.
    pub(super) fn made_by(self, kernel: Kernel) -> Option<Vec<View>> {
        with(|recording| {
            let node = recording.node(self.0);
            (node.action == Action::Kernel(kernel) && node.width == N).then(|| node.inputs.clone())
        })
    }

    /// `M` neighbouring components, at no cost.
    pub fn slice<const M: usize>(self, start: usize) -> Value<M> {
        assert!(start + M <= N);
        let view = Value(self.0.shifted(start));
        // Equal constants must be equal values, wherever they came from.
        view.known().map_or(view, Value::from)
    }

    /// The components.
    pub fn split(self) -> [Scalar; N] {
        std::array::from_fn(|index| self.slice(index))
    }

    /// Up to four scalars as one value.
    pub fn join(parts: [Scalar; N]) -> Self {
        let first = parts[0].0;
        if (0..N).all(|index| parts[index].0 == first.shifted(index)) {
            return Self(first);
        }
        let part = |index: usize| parts.get(index).copied().unwrap_or_else(|| 0.0.into()).0;
        call::<4>(Kernel::Pack, &[part(0), part(1), part(2), part(3)]).slice(0)
    }

    fn sized(kernels: [Kernel; 3], inputs: &[View]) -> Self {
        const { assert!(N == 1 || N == 3 || N == 4) };
        // The kernels are for widths 1, 3 and 4, in that order.
        call(kernels[N.max(2) - 2], inputs)
    }

    /// Every component times `factor`.
    pub fn scaled(self, factor: impl Into<Scalar>) -> Self {
        let factor = factor.into();
        if factor.is(1.0) || self.is(0.0) {
            self
        } else if factor.is(0.0) {
            Self::splat(0.0)
        } else if N == 1 && self.is(1.0) {
            Self(factor.0)
        } else if let Some(on) = factor.as_switch(self, Self::splat(0.0)) {
            on
        } else if let Some(on) =
            (N == 1).then(|| Value(self.0).as_switch(Self(factor.0), Self::splat(0.0))).flatten()
        {
            on
        } else {
            Self::sized([Kernel::Scale1, Kernel::Scale3, Kernel::Scale4], &[self.0, factor.0])
        }
    }

    /// `self · factor + addend` in one step.
    pub fn mul_add(self, factor: impl Into<Scalar>, addend: impl Into<Self>) -> Self {
        let (factor, addend) = (factor.into(), addend.into());
        if self.is(0.0) || factor.is(0.0) || factor.is(1.0) || addend.is(0.0) {
            return self.scaled(factor) + addend;
        }
        Self::sized(
            [Kernel::MulAdd1, Kernel::MulAdd3, Kernel::MulAdd4],
            &[self.0, factor.0, addend.0],
        )
    }

    /// The linear blend that is `self` at 0 and `to` at 1.
    pub fn lerp(self, to: impl Into<Self>, share: impl Into<Scalar>) -> Self {
        let (to, share) = (to.into(), share.into());
        if self == to || share.is(0.0) {
            self
        } else if share.is(1.0) {
            to
        } else {
            Self::sized([Kernel::Lerp1, Kernel::Lerp3, Kernel::Lerp4], &[self.0, to.0, share.0])
        }
    }

    /// `self + weight · other`, and exactly `self` where the weight is zero or NaN.
    pub fn accumulate(self, other: Self, weight: Scalar) -> Self {
        if other.is(0.0) || weight.known().is_some() {
            return other.mul_add(weight, self);
        }
        let kernels = [Kernel::Accumulate1, Kernel::Accumulate3, Kernel::Accumulate4];
        Self::sized(kernels, &[self.0, other.0, weight.0])
    }
}

impl Scalar {
    /// `yes` where `self < limit`, else `no`; so `no` where either is NaN.
    pub fn if_less<const N: usize>(
        self,
        limit: impl Into<Scalar>,
        yes: Value<N>,
        no: Value<N>,
    ) -> Value<N> {
        let limit = limit.into();
        match self.known().zip(limit.known()) {
            Some(([test], [limit])) if test < limit => yes,
            Some(_) => no,
            None if yes == no => no,
            None => {
                let kernels = [Kernel::Select1, Kernel::Select3, Kernel::Select4];
                Value::sized(kernels, &[self.0, limit.0, yes.0, no.0])
            }
        }
    }

    /// `yes` where `self > 0`, else `no`.
    pub fn if_positive<const N: usize>(self, yes: Value<N>, no: Value<N>) -> Value<N> {
        self.as_switch(yes, no).unwrap_or_else(|| Self::from(0.0).if_less(self, yes, no))
    }

    /// `one` where this is 1 and `zero` where it is 0, if it is the flag of a comparison. Selecting
    /// by that comparison itself takes a step off a chain of dependent calls.
    fn as_switch<const N: usize>(self, one: Value<N>, zero: Value<N>) -> Option<Value<N>> {
        let inputs = self.made_by(Kernel::Select1)?;
        let [test, limit, yes, no] = std::array::from_fn(|place| Self(inputs[place]));
        match (yes.known()?, no.known()?) {
            ([1.0], [0.0]) => Some(test.if_less(limit, one, zero)),
            ([0.0], [1.0]) => Some(test.if_less(limit, zero, one)),
            _ => None,
        }
    }

    /// 1 where `self < limit`, else 0.
    pub fn less(self, limit: impl Into<Scalar>) -> Self {
        self.if_less(limit, 1.0.into(), 0.0.into())
    }

    /// 1 where `self > limit`, else 0.
    pub fn greater(self, limit: impl Into<Scalar>) -> Self {
        limit.into().less(self)
    }

    /// The greater; `floor` where `self` is NaN.
    pub fn at_least(self, floor: impl Into<Scalar>) -> Self {
        call(Kernel::AtLeast1, &[self.0, floor.into().0])
    }

    /// The lesser; `ceiling` where `self` is NaN.
    pub fn at_most(self, ceiling: impl Into<Scalar>) -> Self {
        call(Kernel::AtMost1, &[self.0, ceiling.into().0])
    }

    /// Held between two limits; `low` where `self` is NaN.
    pub fn clamp(self, low: impl Into<Scalar>, high: impl Into<Scalar>) -> Self {
        call(Kernel::Clamp, &[self.0, low.into().0, high.into().0])
    }

    /// `self` where it is finite, else 0.
    pub fn finite_or_zero(self) -> Self {
        self.abs().if_less(f32::INFINITY, self, 0.0.into())
    }

    /// The number at this index, which is a whole one, of up to [`MAX_LANES`] numbers. An index
    /// outside them takes the nearer end, and NaN the first.
    pub fn pick(self, numbers: &[f32]) -> Self {
        assert!((1..=MAX_LANES).contains(&numbers.len()));
        if numbers.iter().all(|&number| number == numbers[0]) {
            return numbers[0].into();
        }
        let padded: [f32; MAX_LANES] = std::array::from_fn(|at| numbers[at.min(numbers.len() - 1)]);
        let kernel = if numbers.len() <= 8 { Kernel::Pick8 } else { Kernel::Pick16 };
        call(kernel, &[self.0, Value::from(padded).0])
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        call(Kernel::Sqrt, &[self.0])
    }

    /// The size.
    pub fn abs(self) -> Self {
        call(Kernel::Abs, &[self.0])
    }

    /// The greatest whole number that is not larger.
    pub fn floor(self) -> Self {
        call(Kernel::Floor, &[self.0])
    }

    /// `3u² − 2u³`, the curve of every fade.
    pub fn smooth(self) -> Self {
        call(Kernel::Smooth, &[self.0])
    }

    /// The share of the way from one number to another, held within 0 and 1.
    pub fn ramp(self, from: impl Into<Self>, to: impl Into<Self>) -> Self {
        call(Kernel::Ramp, &[self.0, from.into().0, to.into().0])
    }

    /// What is left within a period, and how many whole periods were taken off.
    pub fn wrap(self, period: impl Into<Self>) -> [Self; 2] {
        call::<2>(Kernel::Wrap, &[self.0, period.into().0]).split()
    }

    /// `exp(−|x|)`, with which easing comes out the same however the time is cut into frames.
    pub fn decay(self) -> Self {
        call(Kernel::Decay, &[self.0])
    }

    /// The same angle, from −π to π.
    pub fn short_way(self) -> Self {
        use std::f32::consts::TAU;
        // It takes off the nearest whole number of turns.
        self.mul_add(1.0 / TAU, 0.5).floor().mul_add(-TAU, self)
    }

    /// For a triangle on this base, how far along it from the first side, and how far off it, the
    /// two sides meet.
    pub fn apex(self, [first, second]: [Self; 2]) -> [Self; 2] {
        call::<2>(Kernel::Apex, &[first.0, second.0, self.0]).split()
    }

    /// The sine and cosine of radians.
    pub fn sin_cos(self) -> [Self; 2] {
        call::<2>(Kernel::SinCos, &[self.0]).split()
    }

    /// The angle of the point (`x`, `self`) in radians; 0 at the origin.
    pub fn atan2(self, x: Self) -> Self {
        call(Kernel::Atan2, &[self.0, x.0])
    }
}

impl Vector {
    /// A vector along the ground.
    pub fn level(x: Scalar, z: Scalar) -> Self {
        Self::join([x, 0.0.into(), z])
    }

    /// Steps this clock of (time, remainder, rested) in a clip of (duration, looping). Gives the new
    /// clock, how often it wrapped, and whether it has just reached a clamped end.
    pub fn advance_clock(self, clip: Value<2>, step: Scalar) -> Value<5> {
        call(Kernel::Clock, &[self.0, clip.0, step.0])
    }

    /// Turns this place on the ground, (x, z, yaw), about +Y, and keeps its yaw.
    pub fn turn_ground(self, angle: Scalar) -> Self {
        if angle.is(0.0) || self.is(0.0) {
            self
        } else {
            call(Kernel::GroundTurn, &[self.0, angle.0])
        }
    }

    /// The move from this place of a root track to another, `loops` cycles on, in this one's
    /// frame. `cycle` is the track's last place.
    pub fn ground_step(self, to: Self, cycle: Self, loops: Scalar) -> Self {
        if [self, to, cycle].iter().all(|place| place.is(0.0)) {
            return self;
        }
        call(Kernel::GroundStep, &[self.0, to.0, cycle.0, loops.0])
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> Scalar {
        call(Kernel::Dot3, &[self.0, other.0])
    }

    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        call(Kernel::Cross, &[self.0, other.0])
    }

    /// The length.
    pub fn length(self) -> Scalar {
        call(Kernel::Length, &[self.0])
    }

    /// Scaled to unit length, or `fallback` where it is shorter than 1e-8 or NaN.
    pub fn unit_or(self, fallback: impl Into<Self>) -> Self {
        call(Kernel::UnitOr3, &[self.0, fallback.into().0])
    }

    /// The greater of each component.
    pub fn at_least(self, floor: Self) -> Self {
        call(Kernel::AtLeast3, &[self.0, floor.0])
    }

    /// The lesser of each component.
    pub fn at_most(self, ceiling: Self) -> Self {
        call(Kernel::AtMost3, &[self.0, ceiling.0])
    }

    /// With a fourth component.
    pub fn extend(self, w: impl Into<Scalar>) -> Value<4> {
        let [x, y, z] = self.split();
        Value::join([x, y, z, w.into()])
    }
}

impl<const N: usize, Other: Into<Value<N>>> Add<Other> for Value<N> {
    type Output = Self;
    fn add(self, other: Other) -> Self {
        match other.into() {
            other if self.is(0.0) => other,
            other if other.is(0.0) => self,
            other => Self::sized([Kernel::Add1, Kernel::Add3, Kernel::Add4], &[self.0, other.0]),
        }
    }
}

impl<const N: usize, Other: Into<Value<N>>> Sub<Other> for Value<N> {
    type Output = Self;
    fn sub(self, other: Other) -> Self {
        match other.into() {
            other if other.is(0.0) => self,
            other if other == self => Self::splat(0.0),
            other => Self::sized([Kernel::Sub1, Kernel::Sub3, Kernel::Sub4], &[self.0, other.0]),
        }
    }
}

impl<const N: usize> Neg for Value<N> {
    type Output = Self;
    fn neg(self) -> Self {
        self.scaled(-1.0)
    }
}

impl<Other: Into<Scalar>> Mul<Other> for Scalar {
    type Output = Self;
    fn mul(self, other: Other) -> Self {
        self.scaled(other)
    }
}

impl<Other: Into<Scalar>> Div<Other> for Scalar {
    type Output = Self;
    fn div(self, other: Other) -> Self {
        let other = other.into();
        if other.is(1.0) { self } else { call(Kernel::Div1, &[self.0, other.0]) }
    }
}

impl<Other: Into<Vector>> Mul<Other> for Vector {
    type Output = Self;
    fn mul(self, other: Other) -> Self {
        match other.into() {
            other if other.is(1.0) || self.is(0.0) => self,
            other if self.is(1.0) || other.is(0.0) => other,
            other => call(Kernel::Mul3, &[self.0, other.0]),
        }
    }
}

impl Sub<Scalar> for f32 {
    type Output = Scalar;
    fn sub(self, other: Scalar) -> Scalar {
        let switched = other.as_switch(Scalar::from(self - 1.0), self.into());
        switched.unwrap_or_else(|| Scalar::from(self) - other)
    }
}

impl Div<Scalar> for f32 {
    type Output = Scalar;
    fn div(self, other: Scalar) -> Scalar {
        Scalar::from(self) / other
    }
}
