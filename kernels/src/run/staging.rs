//! Interpolates each character's keys, with keys in the lanes, into a staging area.
//!
//! There each moving track has four vectors, which hold a quad for every character. One transpose
//! then gives the track in lanes of characters.

use super::transfer::whole_numbers;
use crate::decoder::{ClipDecoder, Decoder, SPAN};
use crate::lanes::{Lanes, Portable, prefetch};
use crate::packed::{GroupDecoder, TOGETHER, WINDOW};
use crate::{MAX_LANES, Quad};
use std::marker::PhantomData;

/// A stepped key shows this many frames early, so that rounding cannot make it late.
const STEP_LEAD: f32 = 0.001;
const SHORT_UNIT: f32 = 1.0 / 32767.0;
const WORDS_IN_A_LINE: usize = 16;

/// Fills the staging with the moving tracks of each lane's clip at its time.
#[inline(always)]
pub(super) fn stage<L: Lanes>(
    decoder: &Decoder,
    clips: &[u32; MAX_LANES],
    time: L,
    staging: &mut [[L; 4]],
) {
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
    let (frames, share) = (whole_numbers(frame), place - frame);
    if decoder.is_large {
        for lane in 0..L::WIDTH {
            ask_for(decoders[lane], frames[lane] as usize, place.lanes()[lane]);
        }
    }
    let (rest, unit) = (L::splat(1.0) - share, L::splat(SHORT_UNIT));
    let (keep, take) = (rest * unit, share * unit);
    assert!(staging.len() >= decoder.staged());
    for lane in 0..L::WIDTH {
        let clip = decoders[lane];
        if decoder.is_large && lane + 1 < L::WIDTH {
            // The ranges of a packed clip are larger than its two keys, and too many to ask for at once.
            for group in &decoders[lane + 1].groups {
                ask_for_words(group.tracks.as_ptr().cast(), size_of_val(&*group.tracks) / 4);
            }
        }
        let both = &clip.words()[frames[lane] as usize * clip.stride..];
        let both = &both[..clip.step + clip.stride + crate::keys::PADDING];
        debug_assert!(clip.stays_inside(both.len() - clip.step, staging.len()));
        let frames = [both.as_ptr(), both.as_ptr().wrapping_add(clip.step)];
        // This is where `Lanes::transpose` takes a lane's quad from.
        let first =
            staging.as_mut_ptr().cast::<Quad>().wrapping_add(lane % 4 * L::GROUPS + lane / 4);
        let column = StagedColumn::<L> { first, lanes: PhantomData };
        // SAFETY: `ClipDecoder::new` has checked that what each move reads lies inside a frame and
        // its padding, and that what it writes is one of the decoder's `staged` tracks.
        unsafe {
            column.spans(clip, frames, [keep.lanes()[lane], take.lanes()[lane]]);
            // A span may run over the places that follow it, so all other tracks are written after.
            column.full(&clip.full[0], frames, [rest.lanes()[lane], share.lanes()[lane]]);
            if clip.has_others {
                column.others(clip, frames, share.lanes()[lane], place.lanes()[lane]);
            }
            for &(place, value) in &clip.held {
                column.put(place as usize, value);
            }
        }
    }
}

/// Asks for the keys around a place in a clip, so that all lanes wait for memory at the same time.
#[inline(always)]
fn ask_for(clip: &ClipDecoder, frame: usize, place: f32) {
    let words = clip.words().as_ptr();
    if !clip.used.is_empty() {
        let first = words.wrapping_add(frame * clip.stride + clip.used.start);
        ask_for_words(first, clip.used.len());
        ask_for_words(first.wrapping_add(clip.step), clip.used.len());
    }
    for group in &clip.groups {
        ask_for_words(words.wrapping_add(group.locate(place).0), 2 * group.stride + 1);
    }
}

#[inline(always)]
fn ask_for_words(first: *const u32, words: usize) {
    for word in (0..words).step_by(WORDS_IN_A_LINE) {
        prefetch(first.wrapping_add(word));
    }
    prefetch(first.wrapping_add(words - 1));
}

/// One character's quad of each track of the staging.
///
/// Its methods are unsafe since they trust a decoder's places and offsets. The staging must have every
/// place, and each of `frames` every word that a move reads.
#[derive(Clone, Copy)]
struct StagedColumn<L> {
    first: *mut Quad,
    lanes: PhantomData<L>,
}

impl<L: Lanes> StagedColumn<L> {
    #[inline(always)]
    unsafe fn put(self, place: usize, value: Quad) {
        // SAFETY: each track has a quad for every lane.
        unsafe { self.first.add(place * L::WIDTH).write(value) }
    }

    #[inline(always)]
    unsafe fn spans(self, clip: &ClipDecoder, [before, after]: [*const u32; 2], weights: [f32; 2]) {
        let (keep, take) = (L::splat(weights[0]), L::splat(weights[1]));
        for &(offset, place) in &clip.spans {
            for key in (0..SPAN).step_by(L::GROUPS) {
                let offset = offset as usize + 2 * key;
                // SAFETY: as the type says.
                unsafe {
                    let value = L::load_shorts(after.add(offset))
                        .mul_add(take, L::load_shorts(before.add(offset)) * keep);
                    for group in 0..L::GROUPS {
                        self.put(place as usize + key + group, value.groups()[group]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn full(self, moves: &[(u32, u32)], frames: [*const u32; 2], weights: [f32; 2]) {
        let (keep, take) = (Portable::splat(weights[0]), Portable::splat(weights[1]));
        for &(offset, place) in moves {
            // SAFETY: as the type says.
            unsafe {
                let [a, b] = frames
                    .map(|frame| frame.add(offset as usize).cast::<Portable>().read_unaligned());
                self.put(place as usize, (a * keep + b * take).to_array());
            }
        }
    }

    /// Packed tracks, stepped ones, and short keys that are in no span.
    #[inline(always)]
    unsafe fn others(self, clip: &ClipDecoder, frames: [*const u32; 2], share: f32, place: f32) {
        let step = f32::from(share + STEP_LEAD >= 1.0);
        // SAFETY: as the type says.
        unsafe {
            for group in &clip.groups {
                self.unpack(clip.words(), group, place);
            }
            self.full(&clip.full[1], frames, [1.0 - step, step]);
            for (kind, share) in [(0, share), (1, step)] {
                for &(offset, place) in &clip.short[kind] {
                    let [keep, take] =
                        [1.0 - share, share].map(|own| Portable::splat(own * SHORT_UNIT));
                    let [a, b] =
                        frames.map(|frame| Portable::load_shorts(frame.add(offset as usize)));
                    self.put(place as usize, (a * keep + b * take).to_array());
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn unpack(self, words: &[u32], group: &GroupDecoder, place: f32) {
        let (start, share) = group.locate(place);
        debug_assert!(start + 2 * group.stride + WINDOW <= words.len());
        let (before, share) = (words.as_ptr().wrapping_add(start), L::splat(share));
        let after = before.wrapping_add(group.stride);
        for tracks in &group.tracks {
            for first in (0..TOGETHER).step_by(L::GROUPS) {
                // SAFETY: `GroupDecoder::all` has checked that every window of every key lies inside
                // the words. A vector's worth of each table follows `first`, and any bits are floats.
                unsafe {
                    let picks = tracks.picks.as_ptr().add(first).cast::<L>().read_unaligned();
                    let masks = tracks.masks.as_ptr().add(first).cast::<L>().read_unaligned();
                    let steps = tracks.steps.as_ptr().add(first).cast::<L>().read_unaligned();
                    let least = tracks.least.as_ptr().add(first).cast::<L>().read_unaligned();
                    let window = |key: *const u32, track: usize| {
                        &*key.add(tracks.windows[first + track] as usize).cast::<Quad>()
                    };
                    let from = L::load_fields(|track| window(before, track), picks, masks);
                    let to = L::load_fields(|track| window(after, track), picks, masks);
                    let value = (to - from).mul_add(share, from).mul_add(steps, least);
                    for track in 0..L::GROUPS {
                        self.put(tracks.places[first + track] as usize, value.groups()[track]);
                    }
                }
            }
        }
    }
}
