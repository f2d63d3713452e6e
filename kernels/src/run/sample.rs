//! Samples and blends clips.
//!
//! Each character reads its own clip at its own time, so its two frames are first interpolated
//! into a staging row, with keys in the lanes. One transpose for each track then brings the rows
//! into lanes of characters. Held tracks need no staging: they come straight from their clip's row.

use super::transfer::whole_numbers;
use crate::arithmetic::{quat::short_arc, vector};
use crate::decoder::{ClipDecoder, Decoder, SPAN};
use crate::keys::TrackShape;
use crate::lanes::{Lanes, Portable};
use crate::registers::Trusted;
use crate::tape::Sampler;
use crate::{MAX_LANES, Quad};
use std::marker::PhantomData;

/// A stepped key shows this many frames early, so that rounding cannot make it late.
const STEP_LEAD: f32 = 0.001;
const SHORT_UNIT: f32 = 1.0 / 32767.0;

/// What a pass does with the tracks of one slot.
#[derive(Clone, Copy)]
struct SlotPass<L> {
    weight: L,
    /// Whether the outputs hold the sum of earlier slots.
    add: bool,
    /// Whether the rotations must be normalised after adding.
    close: bool,
}

#[inline(always)]
pub(super) fn run<L: Lanes>(sampler: &Sampler, registers: &mut Trusted<L>, staging: &mut [Quad]) {
    let decoder = &*sampler.decoder;
    let mut last = sampler.slots.len() - 1;
    while last > 0 && !registers.get::<1>(sampler.slots[last][2])[0].any_positive() {
        last -= 1;
    }
    let mut add = false;
    for (index, &[clip, time, weight]) in sampler.slots[..=last].iter().enumerate() {
        let ([clip], [time], [weight]) =
            (*registers.get(clip), *registers.get(time), *registers.get(weight));
        if index < last && !weight.any_positive() {
            continue;
        }
        // A lane that is switched off reads the defaults, which are finite, so that its weight of
        // zero leaves its sum exactly as if the whole block had skipped the slot.
        let (zero, defaults) = (L::splat(0.0), L::splat((decoder.clips.len() - 1) as f32));
        let clip = zero.if_less(
            weight,
            L::splat(-0.5).if_less(clip, clip.at_most(defaults), defaults),
            defaults,
        );
        let clips = whole_numbers(clip);
        if decoder.moving > 0 {
            stage::<L>(decoder, &clips, time, staging);
        }
        let weight = if sampler.blend { weight.at_least(zero) } else { L::splat(1.0) };
        let pass = SlotPass { weight, add, close: sampler.blend && index == last };
        for (shape, places) in &sampler.groups {
            let outputs = &sampler.outputs[places.clone()];
            if places.start < decoder.moving {
                let staged = Staged::new::<L>(staging, decoder.staged(), places);
                tracks::<L, true>(*shape, staged, outputs, pass, registers);
            } else if decoder.clips.len() <= L::PICKS {
                let (count, first) = (decoder.clips.len(), places.start - decoder.moving);
                let picked = Picked { columns: &decoder.columns[4 * count * first..], count, clip };
                tracks::<L, false>(*shape, picked, outputs, pass, registers);
            } else {
                tracks::<L, false>(
                    *shape,
                    Staged::held::<L>(decoder, &clips, places),
                    outputs,
                    pass,
                    registers,
                );
            }
        }
        add = true;
    }
}

/// Fills each lane's row of the staging with its moving tracks.
#[inline(always)]
fn stage<L: Lanes>(decoder: &Decoder, clips: &[u32; MAX_LANES], time: L, staging: &mut [Quad]) {
    let mut decoders = [&decoder.clips[0]; MAX_LANES];
    for lane in 0..L::WIDTH {
        decoders[lane] = &decoder.clips[clips[lane] as usize];
    }
    let [frames_per_second, last_frame, last_step, _] =
        L::load_quads(|lane| &decoders[lane].timing);
    let zero = L::splat(0.0);
    let time = time.if_less(L::splat(f32::INFINITY), time, zero);
    let place = (time * frames_per_second).at_least(zero).at_most(last_frame);
    let frame = place.floor().at_most(last_step);
    let (frames, shares) = (whole_numbers(frame), place - frame);
    for (lane, row) in staging.chunks_exact_mut(decoder.staged()).take(L::WIDTH).enumerate() {
        interpolate::<L>(decoders[lane], frames[lane] as usize, shares.lanes()[lane], row);
    }
}

#[inline(always)]
fn interpolate<L: Lanes>(clip: &ClipDecoder, frame: usize, share: f32, row: &mut [Quad]) {
    let (before, after) = clip.frames(frame);
    assert!(row.len() >= clip.staged);
    debug_assert!(clip.stays_inside(before.len().min(after.len()), row.len()));
    let (before, after, row) = (before.as_ptr(), after.as_ptr(), row.as_mut_ptr());
    // SAFETY: `ClipDecoder::new` has checked that what each move reads lies inside a frame as
    // `frames` gives it, and that what it writes lies inside a row of `staged` quads.
    unsafe {
        let (keep, take) = (L::splat((1.0 - share) * SHORT_UNIT), L::splat(share * SHORT_UNIT));
        for &(offset, place) in &clip.spans {
            for key in (0..SPAN).step_by(L::GROUPS) {
                let offset = offset as usize + 2 * key;
                let value = L::load_shorts(after.add(offset))
                    .mul_add(take, L::load_shorts(before.add(offset)) * keep);
                row.add(place as usize + key).cast::<L>().write_unaligned(value);
            }
        }
        // A span may run over the places that follow it, so all other tracks are written after.
        let step = f32::from(share + STEP_LEAD >= 1.0);
        for (kind, share) in [(0, share), (1, step)] {
            let (keep, take) = (Portable::splat(1.0 - share), Portable::splat(share));
            for &(offset, place) in &clip.full[kind] {
                let [a, b] = [before, after]
                    .map(|frame| frame.add(offset as usize).cast::<Portable>().read_unaligned());
                row.add(place as usize).write((a * keep + b * take).to_array());
            }
            let (keep, take) = (keep * SHORT_UNIT, take * SHORT_UNIT);
            for &(offset, place) in &clip.short[kind] {
                let [a, b] =
                    [before, after].map(|frame| Portable::load_shorts(frame.add(offset as usize)));
                row.add(place as usize).write((a * keep + b * take).to_array());
            }
        }
        for &(place, value) in &clip.held {
            row.add(place as usize).write(value);
        }
    }
}

/// Gives the keys of a group's tracks in lanes.
trait KeySupply<L> {
    fn key(&self, track: usize) -> [L; 4];
}

/// A row of keys for each lane.
struct Staged<'a> {
    /// Where each lane's row starts; `tracks` quads follow each.
    starts: [*const Quad; MAX_LANES],
    tracks: usize,
    quads: PhantomData<&'a [Quad]>,
}

impl<'a> Staged<'a> {
    #[inline(always)]
    fn new<L: Lanes>(staging: &'a [Quad], stride: usize, places: &std::ops::Range<usize>) -> Self {
        Self::of_rows::<L>(staging, places, |lane| lane * stride)
    }

    #[inline(always)]
    fn held<L: Lanes>(
        decoder: &'a Decoder,
        clips: &[u32; MAX_LANES],
        places: &std::ops::Range<usize>,
    ) -> Self {
        let places = places.start - decoder.moving..places.end - decoder.moving;
        Self::of_rows::<L>(&decoder.rows, &places, |lane| clips[lane] as usize * decoder.held)
    }

    #[inline(always)]
    fn of_rows<L: Lanes>(
        quads: &'a [Quad],
        places: &std::ops::Range<usize>,
        start: impl Fn(usize) -> usize,
    ) -> Self {
        let (mut starts, mut last) = ([quads.as_ptr(); MAX_LANES], 0);
        for lane in 0..L::WIDTH {
            starts[lane] = quads.as_ptr().wrapping_add(start(lane) + places.start);
            last = last.max(start(lane));
        }
        assert!(last + places.end <= quads.len());
        Self { starts, tracks: places.len(), quads: PhantomData }
    }
}

impl<L: Lanes> KeySupply<L> for Staged<'_> {
    #[inline(always)]
    fn key(&self, track: usize) -> [L; 4] {
        assert!(track < self.tracks);
        // SAFETY: `of_rows` has checked that `tracks` quads from each start lie inside `quads`.
        L::load_quads(|lane| unsafe { &*self.starts[lane].add(track) })
    }
}

/// Where a set's clips fit in a vector, one shuffle picks a component for all lanes.
struct Picked<'a, L> {
    columns: &'a [f32],
    count: usize,
    clip: L,
}

impl<L: Lanes> KeySupply<L> for Picked<'_, L> {
    #[inline(always)]
    fn key(&self, track: usize) -> [L; 4] {
        let columns = &self.columns[4 * self.count * track..][..3 * self.count + MAX_LANES];
        each!(4, |component| {
            // SAFETY: the last component's vector ends where `columns` does.
            let numbers = unsafe { &*columns.as_ptr().add(component * self.count).cast() };
            L::pick(numbers, self.clip)
        })
    }
}

#[inline(always)]
fn tracks<L: Lanes, const MOVING: bool>(
    shape: TrackShape,
    keys: impl KeySupply<L>,
    outputs: &[u32],
    pass: SlotPass<L>,
    registers: &mut Trusted<L>,
) {
    match shape {
        TrackShape::Rotation => rotations::<L, MOVING>(keys, outputs, pass, registers),
        TrackShape::Linear(..=3) => linear::<L, 3>(keys, outputs, pass, registers),
        TrackShape::Linear(_) => linear::<L, 4>(keys, outputs, pass, registers),
    }
}

/// Held rotations are stored at unit length; interpolated ones are scaled to it here.
#[inline(always)]
fn rotations<L: Lanes, const MOVING: bool>(
    keys: impl KeySupply<L>,
    outputs: &[u32],
    pass: SlotPass<L>,
    registers: &mut Trusted<L>,
) {
    for (track, &output) in outputs.iter().enumerate() {
        let key = keys.key(track);
        let weight =
            if MOVING { pass.weight / vector::dot(key, key)[0].sqrt() } else { pass.weight };
        let sum = if pass.add {
            let sum = *registers.get(output);
            vector::mul_add(key, short_arc(sum, key, weight), sum)
        } else {
            vector::mul_add(key, [weight], [L::splat(0.0); 4])
        };
        registers.set(output, sum);
    }
    // In a loop of their own, many square roots are under way at once.
    for &output in outputs.iter().filter(|_| pass.close) {
        registers.set::<4>(output, vector::unit(*registers.get(output)));
    }
}

#[inline(always)]
fn linear<L: Lanes, const N: usize>(
    keys: impl KeySupply<L>,
    outputs: &[u32],
    pass: SlotPass<L>,
    registers: &mut Trusted<L>,
) {
    for (track, &output) in outputs.iter().enumerate() {
        let key = keys.key(track);
        let sum = if pass.add { *registers.get(output) } else { [L::splat(0.0); N] };
        registers.set(output, vector::mul_add(each!(N, |i| key[i]), [pass.weight], sum));
    }
}
