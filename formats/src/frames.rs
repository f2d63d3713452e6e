//! The uniform codec: whole frames at a fixed rate, with constant tracks stored once.
//!
//! A clip's keys are 32-bit words: three counts (tracks, words of held values, words per frame), a
//! table of two words per track, the held values, the frames, and [`PADDING`] zero words, so that
//! any key can be read as a whole vector. A channel with no track holds its default.

use crate::packed::{self, Tables, TrackCounts};

/// The number by which a clip names this codec.
pub const CODEC: u32 = 1;
/// A 16-bit rotation component is the real one times this.
pub const ROTATION_SCALE: f32 = 32767.0;
/// Zero words after the last frame.
pub const PADDING: usize = 3;

const COUNTS: usize = 3;
const OFFSET_BITS: u32 = 28;

/// What a track animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Channel {
    /// A bone's folded local translation.
    Translation(u32),
    /// A bone's folded local rotation.
    Rotation(u32),
    /// A bone's folded local scale.
    Scale(u32),
    /// The float track of this index in [`crate::ClipEntry::floats`].
    Float(u32),
    /// The root track: x and z in metres, and unwrapped yaw in radians.
    Root,
    /// Stance flags of the left ankle, left toe, right ankle and right toe.
    Stance,
}

impl Channel {
    /// How many numbers a key has.
    pub fn width(self) -> usize {
        match self {
            Self::Float(_) => 1,
            Self::Translation(_) | Self::Scale(_) | Self::Root => 3,
            Self::Rotation(_) | Self::Stance => 4,
        }
    }

    fn to_word(self) -> u32 {
        let (kind, index) = match self {
            Self::Translation(bone) => (0, bone),
            Self::Rotation(bone) => (1, bone),
            Self::Scale(bone) => (2, bone),
            Self::Float(index) => (3, index),
            Self::Root => (4, 0),
            Self::Stance => (5, 0),
        };
        kind << 24 | index
    }

    fn from_word(word: u32) -> Option<Self> {
        let index = word & 0xff_ffff;
        Some(match word >> 24 {
            0 => Self::Translation(index),
            1 => Self::Rotation(index),
            2 => Self::Scale(index),
            3 => Self::Float(index),
            4 => Self::Root,
            5 => Self::Stance,
            _ => return None,
        })
    }
}

/// How a track's keys are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keys {
    /// One `f32` key for the whole clip.
    Held,
    /// Four 16-bit integers a frame, for values in −1..=1.
    Short,
    /// `f32` numbers in every frame.
    Full,
    /// Bit fields of the [compact codec](packed).
    Packed,
}

/// One row of a clip's track table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Track {
    /// What it animates.
    pub channel: Channel,
    /// How its keys are stored.
    pub keys: Keys,
    /// Whether a key holds until the next frame.
    pub stepped: bool,
    /// Words from the start of a frame, or of the held values, to its key. For a packed track, its
    /// index among those.
    pub offset: u32,
}

impl Track {
    fn words(&self) -> usize {
        if self.keys == Keys::Short { 2 } else { self.channel.width() }
    }
}

/// A track to be packed.
#[derive(Clone, Debug)]
pub struct TrackKeys {
    /// What it animates.
    pub channel: Channel,
    /// How to store its keys.
    pub keys: Keys,
    /// Whether a key holds until the next frame.
    pub stepped: bool,
    /// One key if held, else one for each frame. Numbers past the channel's width are ignored.
    pub values: Vec<[f32; 4]>,
}

/// Lays tracks out as a clip's bulk words.
///
/// Neighbouring rotation keys are put on the same side of the sphere, so that sampling needs no
/// test for the short arc.
///
/// # Panics
///
/// If a track has fewer keys than it needs, or is to be packed.
pub fn pack(mut tracks: Vec<TrackKeys>, frames: usize) -> Vec<u32> {
    // Integers come first, so that a vector read of an `f32` key never takes them for denormals.
    tracks.sort_by_key(|track| (track.keys, track.channel));
    let mut words = vec![tracks.len() as u32, 0, 0];
    for track in &mut tracks {
        assert_ne!(track.keys, Keys::Packed);
        if matches!(track.channel, Channel::Rotation(_)) {
            align_signs(&mut track.values);
        }
        let count = if track.keys == Keys::Held { 1 } else { 2 };
        let TrackKeys { channel, keys, stepped, .. } = *track;
        let row = Track { channel, keys, stepped, offset: words[count] };
        words[count] += row.words() as u32;
        let flags = keys as u32 | u32::from(stepped) << 2;
        words.extend([channel.to_word(), flags << OFFSET_BITS | row.offset]);
    }
    let (held, moving) = tracks.split_at(tracks.partition_point(|track| track.keys == Keys::Held));
    held.iter().for_each(|track| push_key(&mut words, track, 0));
    for frame in 0..frames {
        moving.iter().for_each(|track| push_key(&mut words, track, frame));
    }
    words.extend([0; PADDING]);
    words
}

/// Lays out a clip of the compact codec: some tracks as [`pack`] does, and the others as bit fields.
pub fn pack_compact(
    tracks: Vec<TrackKeys>,
    packed: Vec<TrackCounts<Channel>>,
    frames: usize,
) -> Vec<u32> {
    let stored = |TrackCounts { channel, ranges, counts }: TrackCounts<Channel>| TrackCounts {
        channel: channel.to_word(),
        ranges,
        counts,
    };
    packed::pack(&Vec::from_iter(packed.into_iter().map(stored)), &pack(tracks, frames))
}

fn align_signs(keys: &mut [[f32; 4]]) {
    let mut previous = [0.0, 0.0, 0.0, 1.0];
    for key in keys {
        if key.iter().zip(previous).map(|(a, b)| a * b).sum::<f32>() < 0.0 {
            *key = key.map(|component| 0.0 - component);
        }
        previous = *key;
    }
}

fn push_key(words: &mut Vec<u32>, track: &TrackKeys, frame: usize) {
    let key = track.values[frame];
    if track.keys == Keys::Short {
        let shorts = key.map(|component| (component * ROTATION_SCALE).round() as i16);
        words.extend(bytemuck::cast::<_, [u32; 2]>(shorts));
    } else {
        words.extend(key[..track.channel.width()].iter().map(|number| number.to_bits()));
    }
}

/// A clip's bulk words, with a checked track table.
#[derive(Clone, Debug)]
pub struct Frames<'a> {
    /// Every track; each key lies inside its frame, its group or the held values.
    pub tracks: Vec<Track>,
    /// Words from one frame to the next.
    pub stride: usize,
    /// All frames, and all that follows them.
    pub words: &'a [u32],
    /// Empty for the uniform codec.
    pub packed: Tables,
    held: &'a [u32],
    last: usize,
}

impl<'a> Frames<'a> {
    /// Reads the track table of a clip of either codec with `frames` frames, `bones` bones and `floats`
    /// float tracks. Gives `None` if the words are not such a clip.
    pub fn read(codec: u32, words: &'a [u32], [frames, bones, floats]: [usize; 3]) -> Option<Self> {
        let (mut packed, words, keys) = match codec {
            packed::CODEC => Tables::read(words)?,
            _ => (Tables::default(), words, 0),
        };
        let (counts, rest) = words.split_first_chunk::<COUNTS>()?;
        let [count, held, stride] = counts.map(|word| word as usize);
        let (table, rest) = rest.split_at_checked(count.checked_mul(2)?)?;
        let (held, words) = rest.split_at_checked(held)?;
        let uniform = stride.checked_mul(frames)?.checked_add(PADDING)?;
        if words.len() != uniform.checked_add(keys)? {
            return None;
        }
        packed.groups.iter_mut().for_each(|group| group.start += uniform);
        let known = |word: u32| {
            Channel::from_word(word).filter(|&channel| match channel {
                Channel::Translation(bone) | Channel::Rotation(bone) | Channel::Scale(bone) => {
                    (bone as usize) < bones
                }
                Channel::Float(index) => (index as usize) < floats,
                Channel::Root | Channel::Stance => true,
            })
        };
        let read_row = |&[channel, place]: &[u32; 2]| {
            let flags = place >> OFFSET_BITS;
            let keys = *[Keys::Held, Keys::Short, Keys::Full].get(flags as usize & 3)?;
            let offset = place & ((1 << OFFSET_BITS) - 1);
            let track = Track { channel: known(channel)?, keys, stepped: flags & 4 != 0, offset };
            let room = if keys == Keys::Held { held.len() } else { stride };
            (offset as usize + track.words() <= room).then_some(track)
        };
        let packed_rows = packed.tracks.iter().zip(0..).map(|(own, offset)| {
            Some(Track { channel: known(own.channel)?, keys: Keys::Packed, stepped: false, offset })
        });
        let tracks =
            table.as_chunks().0.iter().map(read_row).chain(packed_rows).collect::<Option<_>>()?;
        Some(Self { tracks, stride, words, packed, held, last: frames.saturating_sub(1) })
    }

    /// One of this clip's tracks in one frame, padded with zeros. A rotation may have any length.
    ///
    /// # Panics
    ///
    /// If the frame is past the last.
    pub fn key(&self, track: &Track, frame: usize) -> [f32; 4] {
        let row = match track.keys {
            Keys::Packed => return self.value(track, frame as f64).map(|number| number as f32),
            Keys::Held => self.held,
            Keys::Short | Keys::Full => &self.words[frame * self.stride..],
        };
        let words = &row[track.offset as usize..][..track.words()];
        if track.keys == Keys::Short {
            let shorts: [i16; 4] = bytemuck::cast([words[0], words[1]]);
            return shorts.map(|short| f32::from(short) / ROTATION_SCALE);
        }
        std::array::from_fn(|index| words.get(index).map_or(0.0, |&word| f32::from_bits(word)))
    }

    /// As [`Frames::key`], at any place from the first frame to the last, as it is played there.
    pub fn value(&self, track: &Track, place: f64) -> [f64; 4] {
        let between = |place: f64, key: &dyn Fn(usize) -> [f64; 4]| {
            let (from, share) = (key(place as usize), place.fract());
            let to = if share > 0.0 && !track.stepped { key(place as usize + 1) } else { from };
            std::array::from_fn(|part| from[part] + (to[part] - from[part]) * share)
        };
        if track.keys != Keys::Packed {
            return between(place, &|frame| self.key(track, frame).map(f64::from));
        }
        let own = &self.packed.tracks[track.offset as usize];
        let group = &self.packed.groups[own.group];
        let place = place * (group.keys - 1) as f64 / self.last.max(1) as f64;
        between(place, &|key| own.key(group, self.words, key))
    }
}
