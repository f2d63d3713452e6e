//! Moves a time through a clip.

use crate::lanes::Lanes;

/// Steps a clock of (time, remainder, rested) in a clip of (duration, looping), and gives the new
/// clock, how often it wrapped, and whether it has just reached a clamped end.
///
/// The remainder is what rounding has dropped from the time so far, so that a loop does not drift.
/// A clock has rested while it stays at a clamped end that it reached. Flags are 1 or 0. A step
/// that is zero or not finite, or one in a clip without duration, changes nothing.
#[inline(always)]
pub fn advance<L: Lanes>(
    [time, remainder, rested]: [L; 3],
    [duration, looping]: [L; 2],
    [step]: [L; 1],
) -> [L; 5] {
    let (zero, one) = (L::splat(0.0), L::splat(1.0));
    let size = step.abs().if_less(L::splat(f32::INFINITY), step.abs(), zero);
    let whole_step = step + remainder;
    let unwrapped = time + whole_step;
    // This is Kahan's compensated sum. Only a huge step loses over a millisecond, and carrying that
    // would make the next step jump.
    let dropped =
        (whole_step - (unwrapped - time)).at_least(L::splat(-1e-3)).at_most(L::splat(1e-3));

    let loops = (unwrapped / duration).floor();
    let wrapped = loops.neg_mul_add(duration, unwrapped).at_least(zero);
    // Rounding can make the wrapped time equal the duration, which is the start of the next loop.
    let looped = [
        wrapped.if_less(duration, wrapped, zero),
        dropped,
        zero,
        wrapped.if_less(duration, loops, loops + one),
        zero,
    ];

    let clamped = unwrapped.at_least(zero).at_most(duration);
    let at_end =
        zero.if_less(step, clamped.if_less(duration, zero, one), zero.if_less(clamped, zero, one));
    let arrived = zero.if_less((clamped - time).abs(), at_end, zero);
    let clamped =
        [clamped, dropped * (one - at_end), at_end * arrived.at_least(rested), zero, arrived];

    let (moves, still) =
        (zero.if_less(duration, size, zero), [time, remainder, rested, zero, zero]);
    each!(5, |i| zero.if_less(moves, zero.if_less(looping, looped[i], clamped[i]), still[i]))
}
