//! How to read a chosen list of tracks from every clip of a set.

use crate::keys::{ClipKeys, PADDING, TrackSource};
use crate::packed::GroupDecoder;
use crate::{MAX_LANES, Quad};
use std::ops::Range;
use std::sync::Arc;

/// How many neighbouring short keys are decoded in one go.
pub(crate) const SPAN: usize = 4;
/// A set with more bytes of keys than this does not stay in a core's own caches beside a crowd's state.
const CACHED_BYTES: usize = 256 << 10;

/// Reads the tracks that one sampler needs, from any clip of its set.
pub(crate) struct Decoder {
    /// The moving tracks come first, and the held ones after them.
    pub moving: usize,
    pub held: usize,
    /// The held tracks' values: a row for each of `clips`.
    pub rows: Vec<Quad>,
    /// The same as `[track][component][clip]`, and a vector of padding, if the clips fit in one.
    pub columns: Vec<f32>,
    /// The set's clips, and a last one that holds the defaults.
    pub clips: Vec<ClipDecoder>,
    /// Whether keys must be asked for before they are read.
    pub is_large: bool,
}

impl Decoder {
    /// `places` gives each track of the set its place among `defaults`, if it is wanted.
    pub fn new(
        clips: &[ClipKeys],
        places: &[Option<usize>],
        defaults: &[Quad],
        moving: usize,
    ) -> Self {
        let blank = ClipKeys {
            words: Arc::new([0; PADDING]),
            stride: 0,
            frames: 1,
            duration: 0.0,
            groups: Vec::new(),
            tracks: Vec::new(),
        };
        let bytes = clips.iter().map(|clip| size_of_val((*clip.words).as_ref()));
        let mut decoder = Self {
            moving,
            held: defaults.len() - moving,
            rows: Vec::new(),
            columns: Vec::new(),
            clips: Vec::new(),
            is_large: bytes.fold(0, usize::saturating_add) > CACHED_BYTES,
        };
        for clip in clips.iter().chain([&blank]) {
            let mut sources =
                Vec::from_iter(defaults.iter().map(|&value| TrackSource::Held(value)));
            for &(track, source) in &clip.tracks {
                places[track].into_iter().for_each(|place| sources[place] = source);
            }
            decoder.rows.extend(sources[moving..].iter().map(|source| match source {
                TrackSource::Held(value) => *value,
                _ => unreachable!("a track with keys is classed as moving"),
            }));
            decoder.clips.push(ClipDecoder::new(clip, &sources[..moving], decoder.staged()));
        }
        if decoder.clips.len() <= MAX_LANES {
            let places =
                (0..decoder.held).flat_map(|track| (0..4).map(move |component| (track, component)));
            let column = |(track, component): (usize, usize)| {
                decoder
                    .rows
                    .iter()
                    .skip(track)
                    .step_by(decoder.held)
                    .map(move |quad| quad[component])
            };
            decoder.columns = places.flat_map(column).chain([0.0; MAX_LANES]).collect();
        }
        decoder
    }

    /// The tracks that one slot's staging has room for. A span may run over the last track.
    pub fn staged(&self) -> usize {
        (self.moving + SPAN - 1).next_multiple_of(SPAN)
    }
}

/// A key's offset in its frame, and its place among the tracks.
type KeyMove = (u32, u32);

/// Reads those tracks from one clip.
pub(crate) struct ClipDecoder {
    /// Frames per second, the last frame, and the last frame that has one after it.
    pub timing: Quad,
    /// The first of [`SPAN`] short keys that go to neighbouring places, in order of place.
    pub spans: Box<[KeyMove]>,
    /// The other keys: those that are interpolated, then the stepped ones.
    pub short: [Box<[KeyMove]>; 2],
    pub full: [Box<[KeyMove]>; 2],
    /// The tracks that move in the set but not in this clip.
    pub held: Box<[(u32, Quad)]>,
    pub groups: Box<[GroupDecoder]>,
    /// Whether it has anything but spans, interpolated `f32` keys and held tracks.
    pub has_others: bool,
    /// The words of a frame that the moves read.
    pub used: Range<usize>,
    words: BorrowedWords,
    pub stride: usize,
    /// Words from a frame to the one that it is interpolated with.
    pub step: usize,
}

/// A clip's words, without a dynamic call to find them for every character.
struct BorrowedWords {
    slice: *const [u32],
    _owner: Arc<dyn AsRef<[u32]> + Send + Sync>,
}

// SAFETY: the pointer stands for a shared slice, borrowed from an owner that is `Send` and `Sync`.
unsafe impl Send for BorrowedWords {}
// SAFETY: as above.
unsafe impl Sync for BorrowedWords {}

impl ClipDecoder {
    fn new(clip: &ClipKeys, sources: &[TrackSource], staged: usize) -> Self {
        let (mut spans, mut held) = (Vec::new(), Vec::new());
        let (mut shorts, mut fulls): ([Vec<KeyMove>; 2], [Vec<KeyMove>; 2]) = Default::default();
        let mut place = 0;
        while let Some(&source) = sources.get(place) {
            let mut count = 1;
            match source {
                TrackSource::Held(value) => held.push((place as u32, value)),
                TrackSource::Packed { .. } => {}
                TrackSource::Keys { offset, short, stepped } => {
                    let fits = |words: usize| offset as usize + words <= clip.stride + PADDING;
                    assert!(fits(4) && place + SPAN <= staged, "a key lies outside its frame");
                    let next = |key: &usize| TrackSource::Keys {
                        offset: offset + 2 * *key as u32,
                        short: true,
                        stepped: false,
                    };
                    let run = (0..SPAN)
                        .take_while(|key| sources.get(place + key) == Some(&next(key)))
                        .count();
                    let list = if short { &mut shorts } else { &mut fulls };
                    if run > 0 && fits(2 * SPAN) {
                        spans.push((offset, place as u32));
                        count = run;
                    } else {
                        list[usize::from(stepped)].push((offset, place as u32));
                    }
                }
            }
            place += count;
        }
        let last = if clip.duration > 0.0 { clip.frames - 1 } else { 0 };
        let rate = if last > 0 { last as f32 / clip.duration } else { 0.0 };
        let groups = GroupDecoder::all(clip, sources, last);
        let moves = spans.iter().chain(shorts.iter().chain(&fulls).flatten());
        let offsets = moves.map(|&(offset, _)| offset as usize);
        let end = offsets.clone().max().map_or(0, |last| (last + 2 * SPAN).min(clip.stride));
        Self {
            used: offsets.min().unwrap_or(0)..end,
            has_others: !(groups.is_empty()
                && fulls[1].is_empty()
                && shorts.iter().all(Vec::is_empty)),
            groups,
            timing: [rate, last as f32, last.saturating_sub(1) as f32, 0.0],
            spans: spans.into(),
            short: shorts.map(Vec::into_boxed_slice),
            full: fulls.map(Vec::into_boxed_slice),
            held: held.into(),
            words: BorrowedWords { slice: (*clip.words).as_ref(), _owner: clip.words.clone() },
            stride: clip.stride,
            step: last.min(1) * clip.stride,
        }
    }

    /// Whether every move reads inside a frame of `words`, and writes one of so many tracks.
    pub fn stays_inside(&self, words: usize, tracks: usize) -> bool {
        let fit = |moves: &[KeyMove], read: usize, written: usize| {
            moves.iter().all(|&(offset, place)| {
                offset as usize + read <= words && place as usize + written <= tracks
            })
        };
        let packed = self.groups.iter().flat_map(|group| &group.tracks);
        fit(&self.spans, 2 * SPAN, SPAN)
            && self.short.iter().all(|moves| fit(moves, 2, 1))
            && self.full.iter().all(|moves| fit(moves, 4, 1))
            && self.held.iter().all(|&(place, _)| (place as usize) < tracks)
            && packed.flat_map(|own| own.places).all(|place| (place as usize) < tracks)
    }

    /// All the clip's words. [`PADDING`] of them follow its last frame.
    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        // SAFETY: the slice was borrowed from the owner, which is kept alive and is never moved
        // or borrowed mutably.
        unsafe { &*self.words.slice }
    }
}
