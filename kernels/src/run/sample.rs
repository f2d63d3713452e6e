//! Samples and blends clips.
//!
//! Each character reads its own clip at its own time, so its two frames are first interpolated
//! into a staging row, a key to a vector. One transpose for each track then brings the rows into
//! lanes. Held tracks need no staging: they are transposed straight from their clip's row.

use super::transfer::whole_numbers;
use super::{Registers, any_positive};
use crate::arithmetic::{quat::short_arc, vector};
use crate::clips::{ClipPlan, Plan, TrackShape};
use crate::compile::Sampler;
use crate::lanes::Lanes;
use crate::{MAX_LANES, Quad};
use wide::{f32x4, i32x4};

/// A stepped key shows this many frames early, so that rounding cannot make it late.
const STEP_LEAD: f32 = 0.001;
const SHORT_UNIT: f32 = 1.0 / 32767.0;

/// What a pass does with the tracks of one slot.
#[derive(Clone, Copy)]
struct Pass<L> {
    weight: L,
    /// Whether the outputs hold the sum of earlier slots.
    add: bool,
    /// Whether the rotations must be normalised after adding.
    close: bool,
}

#[inline(always)]
pub(super) fn run<L: Lanes>(sampler: &Sampler, registers: &mut Registers<L>, staging: &mut [Quad]) {
    let plan = &*sampler.plan;
    let mut last = sampler.slots.len() - 1;
    while last > 0 && !any_positive(registers.get::<1>(sampler.slots[last][2])[0]) {
        last -= 1;
    }
    let mut add = false;
    for (index, &[clip, time, weight]) in sampler.slots[..=last].iter().enumerate() {
        let ([clip], [time], [weight]) =
            (*registers.get(clip), *registers.get(time), *registers.get(weight));
        if index < last && !any_positive(weight) {
            continue;
        }
        // A lane that is switched off reads the defaults, which are finite, so that its weight of
        // zero leaves its sum exactly as if the whole block had skipped the slot.
        let zero = L::splat(0.0);
        let clips = whole_numbers(zero.if_less(weight, clip, L::splat(-1.0)));
        let time = time.abs().if_less(L::splat(f32::INFINITY), time.at_least(zero), zero);
        let weight = if sampler.blend { weight.at_least(zero) } else { L::splat(1.0) };
        let (moving, held) = stage::<L>(plan, &clips, time.lanes(), staging);
        let pass = Pass { weight, add, close: sampler.blend && index == last };
        for (shape, places) in &sampler.groups {
            let (outputs, moves) = (&sampler.outputs[places.clone()], places.start < plan.moving);
            let mut rows = if moves { moving } else { held };
            for lane in 0..L::WIDTH {
                rows[lane] = &rows[lane][places.start..][..outputs.len()];
            }
            match (shape, moves) {
                (TrackShape::Rotation, true) => {
                    rotations::<L, true>(&rows, outputs, pass, registers)
                }
                (TrackShape::Rotation, false) => {
                    rotations::<L, false>(&rows, outputs, pass, registers)
                }
                (TrackShape::Linear(1), _) => linear::<L, 1>(&rows, outputs, pass, registers),
                (TrackShape::Linear(3), _) => linear::<L, 3>(&rows, outputs, pass, registers),
                (TrackShape::Linear(_), _) => linear::<L, 4>(&rows, outputs, pass, registers),
            }
        }
        add = true;
    }
}

type LaneRows<'a> = [&'a [Quad]; MAX_LANES];

/// For each lane, the row of its moving tracks and the row of its held ones.
#[inline(always)]
fn stage<'a, L: Lanes>(
    plan: &'a Plan,
    clips: &[u32; MAX_LANES],
    times: &[f32],
    mut staging: &'a mut [Quad],
) -> (LaneRows<'a>, LaneRows<'a>) {
    let (mut moving, mut held): (LaneRows, LaneRows) = ([&[]; MAX_LANES], [&[]; MAX_LANES]);
    for lane in 0..L::WIDTH {
        let clip = (clips[lane] as usize).min(plan.clips.len());
        held[lane] = &plan.held[clip * plan.tracks..][..plan.tracks];
        moving[lane] = held[lane];
        if let Some(clip) = plan.clips.get(clip).filter(|_| plan.moving > 0) {
            let row;
            (row, staging) = staging.split_at_mut(plan.moving);
            if clip.partly_held {
                row.copy_from_slice(&held[lane][..plan.moving]);
            }
            interpolate(clip, times[lane], row);
            moving[lane] = row;
        }
    }
    (moving, held)
}

#[inline(always)]
fn interpolate(clip: &ClipPlan, time: f32, row: &mut [Quad]) {
    let place = (time * clip.frames_per_second).min(clip.last_frame as f32);
    let frame = (place as u32).min(clip.last_frame.saturating_sub(1));
    let share = place - frame as f32;
    let (words, length) = ((*clip.words).as_ref(), clip.stride + 3);
    let before = &words[frame as usize * clip.stride..][..length];
    let after = &words[(frame + 1).min(clip.last_frame) as usize * clip.stride..][..length];
    let step = f32::from(share + STEP_LEAD >= 1.0);
    let [short, short_stepped, full, full_stepped] = &clip.keys;
    keys::<true>(short, before, after, share, row);
    keys::<true>(short_stepped, before, after, step, row);
    keys::<false>(full, before, after, share, row);
    keys::<false>(full_stepped, before, after, step, row);
}

#[inline(always)]
fn keys<const SHORT: bool>(
    keys: &[(u32, u32)],
    before: &[u32],
    after: &[u32],
    share: f32,
    row: &mut [Quad],
) {
    let unit = if SHORT { SHORT_UNIT } else { 1.0 };
    let (keep, take) = (f32x4::splat((1.0 - share) * unit), f32x4::splat(share * unit));
    for &(offset, place) in keys {
        let offset = offset as usize;
        row[place as usize] =
            (key::<SHORT>(before, offset) * keep + key::<SHORT>(after, offset) * take).to_array();
    }
}

#[inline(always)]
fn key<const SHORT: bool>(frame: &[u32], offset: usize) -> f32x4 {
    if SHORT {
        let [x, y, z, w]: [i16; 4] =
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&frame[offset..offset + 2]));
        i32x4::from_array([x.into(), y.into(), z.into(), w.into()]).round_float()
    } else {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&frame[offset..offset + 4]))
    }
}

/// Held rotations are stored at unit length; interpolated ones are scaled to it here.
#[inline(always)]
fn rotations<L: Lanes, const MOVING: bool>(
    rows: &LaneRows,
    outputs: &[u32],
    pass: Pass<L>,
    registers: &mut Registers<L>,
) {
    for (track, &output) in outputs.iter().enumerate() {
        let key = L::load_quads(|lane| &rows[lane][track]);
        let weight =
            if MOVING { pass.weight / vector::dot(key, key)[0].sqrt() } else { pass.weight };
        let sum = if pass.add {
            let sum = *registers.get(output);
            vector::mul_add(key, short_arc(sum, key, weight), sum)
        } else {
            vector::mul_add(key, [weight], [L::splat(0.0); 4])
        };
        registers.set(output, if pass.close { vector::unit(sum) } else { sum });
    }
}

#[inline(always)]
fn linear<L: Lanes, const N: usize>(
    rows: &LaneRows,
    outputs: &[u32],
    pass: Pass<L>,
    registers: &mut Registers<L>,
) {
    for (track, &output) in outputs.iter().enumerate() {
        let key = L::load_quads(|lane| &rows[lane][track]);
        let sum = if pass.add { *registers.get(output) } else { [L::splat(0.0); N] };
        registers.set(output, vector::mul_add(each!(N, |i| key[i]), [pass.weight], sum));
    }
}
