//! Kernels on scalars and on vectors of any length.

use crate::MAX_LANES;
use crate::lanes::Lanes;

macro_rules! componentwise {
    ($($name:ident($($argument:ident),*) = $value:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<L: Lanes, const N: usize>($($argument: [L; N]),*) -> [L; N] {
            each!(N, |i| {
                $(let $argument = $argument[i];)*
                $value
            })
        }
    )*};
}

componentwise! {
    add(a, b) = a + b;
    sub(a, b) = a - b;
    mul(a, b) = a * b;
    div(a, b) = a / b;
    at_least(a, b) = a.at_least(b);
    at_most(a, b) = a.at_most(b);
    clamp(a, low, high) = a.at_least(low).at_most(high);
    ramp(a, from, to) = ((a - from) / (to - from)).at_least(L::splat(0.0)).at_most(L::splat(1.0));
    smooth(a) = a * a * a.mul_add(L::splat(-2.0), L::splat(3.0));
    sqrt(a) = a.sqrt();
    abs(a) = a.abs();
    floor(a) = a.floor();
}

#[inline(always)]
pub fn wrap<L: Lanes>([x]: [L; 1], [period]: [L; 1]) -> [L; 2] {
    let periods = (x / period).floor();
    [x - periods * period, periods]
}

/// `exp(−|x|)`. The series of `exp(x / 8)` is short, and its eighth power is `exp(x)`.
#[inline(always)]
pub fn decay<L: Lanes>([x]: [L; 1]) -> [L; 1] {
    // Beyond this the result is as good as 0, and the power must not overflow.
    let eighth = x.abs().at_most(L::splat(100.0)) * L::splat(0.125);
    let mut root = L::splat(1.0 / 120.0);
    for term in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        root = root.mul_add(eighth, L::splat(term));
    }
    let fourth_power = (root * root) * (root * root);
    [L::splat(1.0) / (fourth_power * fourth_power)]
}

#[inline(always)]
pub fn scale<L: Lanes, const N: usize>(vector: [L; N], [factor]: [L; 1]) -> [L; N] {
    each!(N, |i| vector[i] * factor)
}

#[inline(always)]
pub fn mul_add<L: Lanes, const N: usize>(
    vector: [L; N],
    [factor]: [L; 1],
    addend: [L; N],
) -> [L; N] {
    each!(N, |i| vector[i].mul_add(factor, addend[i]))
}

#[inline(always)]
pub fn lerp<L: Lanes, const N: usize>(from: [L; N], to: [L; N], [share]: [L; 1]) -> [L; N] {
    each!(N, |i| (to[i] - from[i]).mul_add(share, from[i]))
}

#[inline(always)]
pub fn select<L: Lanes, const N: usize>(
    [test]: [L; 1],
    [limit]: [L; 1],
    yes: [L; N],
    no: [L; N],
) -> [L; N] {
    each!(N, |i| test.if_less(limit, yes[i], no[i]))
}

/// `sum + weight · vector`, and exactly `sum` where the weight is zero, whatever `vector` holds.
#[inline(always)]
pub fn accumulate<L: Lanes, const N: usize>(sum: [L; N], vector: [L; N], weight: [L; 1]) -> [L; N] {
    select([L::splat(0.0)], abs(weight), mul_add(vector, weight, sum), sum)
}

#[inline(always)]
pub fn dot<L: Lanes, const N: usize>(a: [L; N], b: [L; N]) -> [L; 1] {
    let mut sum = a[0] * b[0];
    for i in 1..N {
        sum = a[i].mul_add(b[i], sum);
    }
    [sum]
}

#[inline(always)]
pub fn length<L: Lanes>(vector: [L; 3]) -> [L; 1] {
    sqrt(dot(vector, vector))
}

#[inline(always)]
pub fn cross<L: Lanes>(a: [L; 3], b: [L; 3]) -> [L; 3] {
    each!(3, |i| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        a[k].neg_mul_add(b[j], a[j] * b[k])
    })
}

/// Scaled to unit length. Exact division and square root give every CPU the same bits.
#[inline(always)]
pub fn unit<L: Lanes, const N: usize>(vector: [L; N]) -> [L; N] {
    scale(vector, [L::splat(1.0) / dot(vector, vector)[0].sqrt()])
}

/// Scaled to unit length, or `fallback` if it is shorter than 1e-8 or NaN.
#[inline(always)]
pub fn unit_or<L: Lanes, const N: usize>(vector: [L; N], fallback: [L; N]) -> [L; N] {
    select([L::splat(1e-16)], dot(vector, vector), unit(vector), fallback)
}

#[inline(always)]
pub fn pack<L: Lanes>([x]: [L; 1], [y]: [L; 1], [z]: [L; 1], [w]: [L; 1]) -> [L; 4] {
    [x, y, z, w]
}

/// The number at a whole index among the first `N`. Any other index takes the nearer end.
#[inline(always)]
pub fn pick<L: Lanes, const N: usize>([index]: [L; 1], numbers: &[f32; MAX_LANES]) -> [L; 1] {
    let mut index = index.at_least(L::splat(0.0)).at_most(L::splat(N as f32 - 1.0));
    if N <= L::PICKS {
        return [L::pick(numbers, index)];
    }
    if N == 2 * L::PICKS {
        let mut upper = *numbers;
        upper.copy_within(L::PICKS..N, 0);
        let (half, edge) = (L::splat(L::PICKS as f32), L::splat(L::PICKS as f32 - 0.5));
        return [index.if_less(edge, L::pick(numbers, index), L::pick(&upper, index - half))];
    }
    for lane in bytemuck::cast_slice_mut::<L, f32>(std::slice::from_mut(&mut index)) {
        *lane = numbers[*lane as usize % MAX_LANES];
    }
    [index]
}

/// Eight numbers as half-precision floats, two to a word.
#[inline(always)]
pub fn halves<L: Lanes>(a: [L; 4], b: [L; 4]) -> [L; 4] {
    [L::halves(a[0], a[1]), L::halves(a[2], a[3]), L::halves(b[0], b[1]), L::halves(b[2], b[3])]
}
