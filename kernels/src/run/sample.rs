//! Samples and blends clips.
//!
//! Each character reads its own clip at its own time, so moving tracks are first interpolated into the
//! [staging](super::staging). Held tracks need none: they come straight from their clip's row. Slots
//! are taken two at a time, so that the sum of an ordinary blend never leaves the CPU's registers.

use super::staging::stage;
use super::transfer::whole_numbers;
use crate::arithmetic::{quat::short_arc, vector};
use crate::decoder::Decoder;
use crate::keys::TrackShape;
use crate::lanes::Lanes;
use crate::registers::Trusted;
use crate::tape::Sampler;
use crate::{MAX_LANES, Quad};
use std::marker::PhantomData;

/// What the lanes play in one slot.
#[derive(Clone, Copy)]
struct SlotRead<L> {
    clip: L,
    weight: L,
}

/// What a pass does with the tracks of some slots.
#[derive(Clone, Copy)]
struct SlotPass<L, const SLOTS: usize> {
    reads: [SlotRead<L>; SLOTS],
    /// Whether the outputs hold the sum of earlier slots.
    add: bool,
    /// Whether the rotations must be normalised after adding.
    close: bool,
}

#[inline(always)]
pub(super) fn run<L: Lanes>(sampler: &Sampler, registers: &mut Trusted<L>, staging: &mut [[L; 4]]) {
    let decoder = &*sampler.decoder;
    let mut last = sampler.slots.len() - 1;
    while last > 0 && !registers.get::<1>(sampler.slots[last][2])[0].any_positive() {
        last -= 1;
    }
    let (mut add, mut waiting) = (false, None);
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
        if decoder.moving > 0 {
            let own = &mut staging[if waiting.is_some() { decoder.staged() } else { 0 }..];
            L::enter(
                #[inline(always)]
                || stage::<L>(decoder, &whole_numbers(clip), time, own),
            );
        }
        let weight = if sampler.blend { weight.at_least(zero) } else { L::splat(1.0) };
        let (read, close) = (SlotRead { clip, weight }, sampler.blend && index == last);
        match waiting.take() {
            Some(first) => {
                SlotPass { reads: [first, read], add, close }.run(sampler, staging, registers);
                add = true;
            }
            None if index < last => waiting = Some(read),
            None => SlotPass { reads: [read], add, close }.run(sampler, staging, registers),
        }
    }
}

impl<L: Lanes, const SLOTS: usize> SlotPass<L, SLOTS> {
    #[inline(always)]
    fn run(self, sampler: &Sampler, staging: &[[L; 4]], registers: &mut Trusted<L>) {
        let decoder = &*sampler.decoder;
        for (shape, places) in &sampler.groups {
            let (outputs, first) = (&sampler.outputs[places.clone()], places.start);
            if first < decoder.moving {
                let mut staged = [&staging[first..][..outputs.len()]; SLOTS];
                staged[SLOTS - 1] =
                    &staging[(SLOTS - 1) * decoder.staged() + first..][..outputs.len()];
                self.tracks::<true>(*shape, staged, outputs, registers);
            } else if decoder.clips.len() <= L::PICKS {
                let picked = Picked::new(decoder, first - decoder.moving, outputs.len());
                self.tracks::<false>(*shape, picked, outputs, registers);
            } else {
                let rows =
                    HeldRows::new(decoder, &self.reads, first - decoder.moving, outputs.len());
                self.tracks::<false>(*shape, rows, outputs, registers);
            }
        }
    }

    #[inline(always)]
    fn tracks<const MOVING: bool>(
        self,
        shape: TrackShape,
        keys: impl KeySupply<L>,
        outputs: &[u32],
        registers: &mut Trusted<L>,
    ) {
        match shape {
            TrackShape::Rotation => self.rotations::<MOVING>(keys, outputs, registers),
            TrackShape::Linear(..=3) => self.linear::<3>(keys, outputs, registers),
            TrackShape::Linear(_) => self.linear::<4>(keys, outputs, registers),
        }
    }

    /// Held rotations are stored at unit length; interpolated ones are scaled to it here.
    #[inline(always)]
    fn rotations<const MOVING: bool>(
        self,
        keys: impl KeySupply<L>,
        outputs: &[u32],
        registers: &mut Trusted<L>,
    ) {
        for (track, &output) in outputs.iter().enumerate() {
            let mut sum = [L::splat(0.0); 4];
            for slot in 0..SLOTS {
                let SlotRead { clip, weight } = self.reads[slot];
                let key = keys.key(slot, clip, track);
                let mut weight =
                    [if MOVING { weight / vector::dot(key, key)[0].sqrt() } else { weight }];
                if slot == 0 && self.add {
                    sum = *registers.get(output);
                }
                if slot > 0 || self.add {
                    weight = short_arc(sum, key, weight[0]);
                }
                sum = vector::mul_add(key, weight, sum);
            }
            registers.set(output, if self.close { vector::unit(sum) } else { sum });
        }
    }

    #[inline(always)]
    fn linear<const N: usize>(
        self,
        keys: impl KeySupply<L>,
        outputs: &[u32],
        registers: &mut Trusted<L>,
    ) {
        for (track, &output) in outputs.iter().enumerate() {
            let mut sum = if self.add { *registers.get(output) } else { [L::splat(0.0); N] };
            for slot in 0..SLOTS {
                let key = keys.key(slot, self.reads[slot].clip, track);
                sum = vector::mul_add(each!(N, |i| key[i]), [self.reads[slot].weight], sum);
            }
            registers.set(output, sum);
        }
    }
}

/// Gives the keys of a group's tracks in lanes, for a slot of a pass and the clips that it plays.
trait KeySupply<L> {
    fn key(&self, slot: usize, clip: L, track: usize) -> [L; 4];
}

impl<L: Lanes, const SLOTS: usize> KeySupply<L> for [&[[L; 4]]; SLOTS] {
    #[inline(always)]
    fn key(&self, slot: usize, _: L, track: usize) -> [L; 4] {
        L::transpose(self[slot][track])
    }
}

/// The row of held values of each lane's clip.
struct HeldRows<'a, const SLOTS: usize> {
    /// Where each starts; `tracks` quads follow.
    starts: [[*const Quad; MAX_LANES]; SLOTS],
    tracks: usize,
    quads: PhantomData<&'a [Quad]>,
}

impl<'a, const SLOTS: usize> HeldRows<'a, SLOTS> {
    #[inline(always)]
    fn new<L: Lanes>(
        decoder: &'a Decoder,
        reads: &[SlotRead<L>; SLOTS],
        first: usize,
        tracks: usize,
    ) -> Self {
        let (mut starts, mut last) = ([[decoder.rows.as_ptr(); MAX_LANES]; SLOTS], 0);
        for slot in 0..SLOTS {
            let clips = whole_numbers(reads[slot].clip);
            for lane in 0..L::WIDTH {
                let start = clips[lane] as usize * decoder.held + first;
                starts[slot][lane] = decoder.rows.as_ptr().wrapping_add(start);
                last = last.max(start);
            }
        }
        assert!(last + tracks <= decoder.rows.len());
        Self { starts, tracks, quads: PhantomData }
    }
}

impl<L: Lanes, const SLOTS: usize> KeySupply<L> for HeldRows<'_, SLOTS> {
    #[inline(always)]
    fn key(&self, slot: usize, _: L, track: usize) -> [L; 4] {
        assert!(track < self.tracks);
        // SAFETY: `new` has checked that `tracks` quads from each start lie inside the rows.
        L::load_quads(|lane| unsafe { &*self.starts[slot][lane].add(track) })
    }
}

/// Where a set's clips fit in a vector, one shuffle picks a component for all lanes.
struct Picked<'a> {
    /// Those of `tracks` tracks, and a vector more.
    columns: &'a [f32],
    clips: usize,
    tracks: usize,
}

impl<'a> Picked<'a> {
    #[inline(always)]
    fn new(decoder: &'a Decoder, first: usize, tracks: usize) -> Self {
        let clips = decoder.clips.len();
        let columns = &decoder.columns[4 * clips * first..][..4 * clips * tracks + MAX_LANES];
        Self { columns, clips, tracks }
    }
}

impl<L: Lanes> KeySupply<L> for Picked<'_> {
    #[inline(always)]
    fn key(&self, _: usize, clip: L, track: usize) -> [L; 4] {
        assert!(track < self.tracks);
        each!(4, |component| {
            // SAFETY: `columns` goes on for a vector after the start of any track's component.
            let numbers =
                unsafe { &*self.columns.as_ptr().add((4 * track + component) * self.clips).cast() };
            L::pick(numbers, clip)
        })
    }
}
