//! The compact codec: keys as bit fields within a range for each number, in groups with rates of their own.
//!
//! A clip's words are two counts (groups and tracks), a row for each group and each track, and then a
//! clip of the [uniform codec](crate::frames) with the held tracks and any that must be exact. The keys
//! of the groups come last, and [`PADDING`] zero words. `docs/archive.md` has the details.

use std::array::from_fn;

/// The number by which a clip names this codec.
pub const CODEC: u32 = 2;
/// The most bits of a field, which an `f32` still holds exactly.
pub const WIDEST_FIELD: u8 = 24;
/// The most groups of a clip. Each costs a sampler some time, so a writer makes only a few.
pub const MOST_GROUPS: usize = 16;
/// Zero words after the last key, so that any track can be read as a whole vector.
pub const PADDING: usize = 4;

const TRACK_WORDS: usize = 10;
/// A width takes this many bits of its word, and the group takes the top eight.
const WIDTH_BITS: usize = 6;

/// How a track's four numbers are stored: each is `least + step × count`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ranges {
    /// The bits of each count. With none, the number is constant.
    pub widths: [u8; 4],
    /// What a count of 0 stands for.
    pub least: [f32; 4],
    /// What each count adds.
    pub step: [f32; 4],
}

impl Ranges {
    /// The bits of one key.
    pub fn bits(&self) -> u32 {
        self.widths.iter().copied().map(u32::from).sum()
    }
}

/// The keys of the tracks that share a rate. The first is at the clip's start, and the last at its end.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// How many there are: at least two.
    pub keys: usize,
    /// Words from one to the next.
    pub stride: usize,
    /// Where the first starts, from the clip's first frame.
    pub start: usize,
}

/// Where a packed track is.
#[derive(Clone, Copy, Debug)]
pub struct PackedTrack {
    /// Its channel, as the uniform codec writes it.
    pub(crate) channel: u32,
    /// An index into the clip's groups.
    pub group: usize,
    /// Bits from the start of a key to its first field. The others follow without a gap.
    pub first_bit: u32,
    /// What its fields mean.
    pub ranges: Ranges,
}

impl PackedTrack {
    /// Its numbers in one key of its group. `words` start at the clip's first frame.
    pub(crate) fn key(&self, group: &Group, words: &[u32], key: usize) -> [f64; 4] {
        let (words, Ranges { widths, least, step }) =
            (&words[group.start + key * group.stride..], self.ranges);
        let mut bit = self.first_bit as usize;
        from_fn(|field| {
            let pair = u64::from(words[bit / 32]) | u64::from(words[bit / 32 + 1]) << 32;
            let count = pair >> (bit % 32) & ((1 << widths[field]) - 1);
            bit += usize::from(widths[field]);
            f64::from(least[field]) + f64::from(step[field]) * count as f64
        })
    }
}

/// The tables of a compact clip.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// Their starts count from the first key, until the frames before that are known.
    pub groups: Vec<Group>,
    /// In the order of their fields.
    pub tracks: Vec<PackedTrack>,
}

impl Tables {
    /// Reads them, and gives the words after them and how many of those are keys and padding.
    pub(crate) fn read(words: &[u32]) -> Option<(Self, &[u32], usize)> {
        let (&[groups, tracks], rest) = words.split_first_chunk()?;
        let (counts, rest) = rest.split_at_checked(groups as usize)?;
        let (rows, rest) = rest.split_at_checked((tracks as usize).checked_mul(TRACK_WORDS)?)?;
        let mut bits = (counts.len() <= MOST_GROUPS).then_some([0u32; MOST_GROUPS])?;
        let read_row = |row: &[u32; TRACK_WORDS]| {
            let ranges = Ranges {
                widths: from_fn(|field| (row[1] >> (WIDTH_BITS * field) & 63) as u8),
                least: from_fn(|field| f32::from_bits(row[2 + field])),
                step: from_fn(|field| f32::from_bits(row[6 + field])),
            };
            let group = (row[1] >> 24) as usize;
            let first_bit = *bits[..counts.len()].get(group)?;
            bits[group] = first_bit.checked_add(ranges.bits())?;
            let is_sound = ranges.widths.iter().all(|&width| width <= WIDEST_FIELD);
            is_sound.then_some(PackedTrack { channel: row[0], group, first_bit, ranges })
        };
        let tracks = rows.as_chunks().0.iter().map(read_row).collect::<Option<_>>()?;
        let mut end = 0usize;
        let place = |(&keys, bits): (&u32, u32)| {
            let group =
                Group { keys: keys as usize, stride: bits.div_ceil(32) as usize, start: end };
            end = group.stride.checked_mul(group.keys)?.checked_add(end)?;
            (2..=crate::MAX_FRAMES).contains(&group.keys).then_some(group)
        };
        let groups = counts.iter().zip(bits).map(place).collect::<Option<_>>()?;
        Some((Self { groups, tracks }, rest, end.checked_add(PADDING)?))
    }
}

/// A track to be packed.
#[derive(Clone, Debug)]
pub struct TrackCounts<C> {
    /// What it animates.
    pub channel: C,
    /// What its counts mean.
    pub ranges: Ranges,
    /// At least two keys. Tracks with equally many form a group.
    pub counts: Vec<[u32; 4]>,
}

/// Lays tracks out around the words of a clip of the uniform codec.
pub(crate) fn pack(tracks: &[TrackCounts<u32>], uniform: &[u32]) -> Vec<u32> {
    let mut groups = Vec::from_iter(tracks.iter().map(|track| track.counts.len()));
    groups.sort_unstable();
    groups.dedup();
    assert!(groups.len() <= MOST_GROUPS, "the tracks have too many rates");
    let mut words = vec![groups.len() as u32, tracks.len() as u32];
    words.extend(groups.iter().map(|&keys| keys as u32));
    for TrackCounts { channel, ranges, counts } in tracks {
        let group = groups.partition_point(|&keys| keys < counts.len()) as u32;
        let widths =
            ranges.widths.iter().rfold(0, |word, &own| word << WIDTH_BITS | u32::from(own));
        words.extend([*channel, group << 24 | widths]);
        words.extend(ranges.least.iter().chain(&ranges.step).map(|number| number.to_bits()));
    }
    words.extend(uniform);
    for keys in groups {
        let members = Vec::from_iter(tracks.iter().filter(|track| track.counts.len() == keys));
        for key in 0..keys {
            let fields =
                members.iter().flat_map(|own| own.counts[key].into_iter().zip(own.ranges.widths));
            push_fields(&mut words, fields);
        }
    }
    words.extend([0; PADDING]);
    words
}

/// Adds counts of some widths from the lowest bit up, and fills the last word with zeros.
fn push_fields(words: &mut Vec<u32>, fields: impl Iterator<Item = (u32, u8)>) {
    let (mut waiting, mut bits) = (0u64, 0);
    for (count, width) in fields {
        (waiting, bits) = (waiting | u64::from(count) << bits, bits + width);
        if bits >= 32 {
            words.push(waiting as u32);
            (waiting, bits) = (waiting >> 32, bits - 32);
        }
    }
    words.extend((bits > 0).then_some(waiting as u32));
}
