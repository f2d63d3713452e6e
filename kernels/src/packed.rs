//! How to read the packed tracks of one clip, whose keys are bit fields.

use crate::Quad;
use crate::keys::{ClipKeys, KeyGroup, TrackSource, WIDEST_FIELD};
use std::array::from_fn;

/// How many tracks are unpacked in one go: as many as fill the widest vector.
pub(crate) const TOGETHER: usize = 4;
/// The words of a key that are read for one track.
pub(crate) const WINDOW: usize = 4;

/// Some tracks of a group, as vectors take them. The last may be repeated.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct PackedTracks {
    /// As [`crate::lanes::Lanes::load_fields`] takes them.
    pub picks: [[u32; 4]; TOGETHER],
    pub masks: [[u32; 4]; TOGETHER],
    /// What each count of a field adds while the field is still shifted, and what 0 stands for.
    pub steps: [Quad; TOGETHER],
    pub least: [Quad; TOGETHER],
    /// Words from the start of a key to the first that holds the track.
    pub windows: [u32; TOGETHER],
    /// Each one's place among the decoder's tracks.
    pub places: [u32; TOGETHER],
}

/// Reads the wanted tracks of one group.
pub(crate) struct GroupDecoder {
    /// Its keys for each frame of the clip.
    pub rate: f32,
    /// The last key that has one after it.
    pub last_step: u32,
    pub start: usize,
    pub stride: usize,
    pub tracks: Box<[PackedTracks]>,
}

/// One of [`PackedTracks`].
#[derive(Clone, Copy)]
struct Unpacking {
    picks: [u32; 4],
    masks: [u32; 4],
    steps: Quad,
    least: Quad,
    window: u32,
    place: u32,
}

impl Unpacking {
    /// Nothing if the source is not of this group.
    fn of(source: TrackSource, own_group: usize, place: usize) -> Option<Self> {
        let TrackSource::Packed { group, first_bit, widths, least, step } = source else {
            return None;
        };
        assert!(widths.iter().all(|&width| width <= WIDEST_FIELD), "a field is too wide");
        let starts: [u32; 4] = from_fn(|field| {
            first_bit % 32 + widths[..field].iter().copied().map(u32::from).sum::<u32>()
        });
        (group == own_group).then(|| Self {
            picks: starts.map(|bit| bit / 8 * 0x0101_0101 + 0x0302_0100),
            masks: from_fn(|field| ((1 << widths[field]) - 1) << (starts[field] % 8)),
            steps: from_fn(|field| step[field] / (1 << (starts[field] % 8)) as f32),
            least,
            window: first_bit / 32,
            place: place as u32,
        })
    }
}

impl GroupDecoder {
    /// One for each group that has any of the sources, for a clip whose last frame is `last`.
    ///
    /// # Panics
    ///
    /// Unless every window of every key lies inside the clip's words.
    pub fn all(clip: &ClipKeys, sources: &[TrackSource], last: usize) -> Box<[Self]> {
        let decoder = |(index, &KeyGroup { start, stride, keys }): (usize, &KeyGroup)| {
            let of = |(place, &source): (usize, &TrackSource)| Unpacking::of(source, index, place);
            let tracks = Vec::from_iter(sources.iter().enumerate().filter_map(of));
            let furthest = tracks.iter().map(|track| track.window as usize).max()?;
            let end = stride.checked_mul(keys).and_then(|words| words.checked_add(start + WINDOW));
            let fits = end.is_some_and(|end| end <= (*clip.words).as_ref().len());
            assert!(fits && keys >= 2 && furthest <= stride, "a key lies outside its group");
            Some(Self {
                rate: (keys - 1) as f32 / last.max(1) as f32,
                last_step: u32::try_from(keys - 2).unwrap_or(u32::MAX),
                start,
                stride,
                tracks: tracks.chunks(TOGETHER).map(side_by_side).collect(),
            })
        };
        clip.groups.iter().enumerate().filter_map(decoder).collect()
    }

    /// Where the key before a place among the clip's frames starts, and the share of the way to the next.
    #[inline(always)]
    pub fn locate(&self, place: f32) -> (usize, f32) {
        let place = place * self.rate;
        let key = (place as u32).min(self.last_step);
        (self.start + key as usize * self.stride, place - key as f32)
    }
}

fn side_by_side(tracks: &[Unpacking]) -> PackedTracks {
    let all: [Unpacking; TOGETHER] = from_fn(|at| tracks[at.min(tracks.len() - 1)]);
    PackedTracks {
        picks: all.map(|own| own.picks),
        masks: all.map(|own| own.masks),
        steps: all.map(|own| own.steps),
        least: all.map(|own| own.least),
        windows: all.map(|own| own.window),
        places: all.map(|own| own.place),
    }
}
