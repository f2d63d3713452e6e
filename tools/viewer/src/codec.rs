//! Packs a run of frames into few bits. `web/codec.js` is the reader.
//!
//! A coordinate is a whole number of quanta from its point's anchor. It is predicted to keep its
//! velocity, and the miss is written as a Rice code whose width follows that coordinate's recent
//! misses. Runs share no state, so the page unpacks only those that it is showing.

/// The most frames in a run.
pub(super) const RUN_FRAMES: usize = 64;
/// Coordinates are clamped to this, so that every miss fits [`RAW_BITS`].
pub(super) const LIMIT: f64 = (1 << 26) as f64;
/// This many ones announce a miss that is written in full.
const ESCAPE: u32 = 12;
/// The width of a miss that is written in full.
const RAW_BITS: u32 = 30;
/// The width of the first frame's codes, which have nothing to be predicted from.
const FIRST_WIDTH: u32 = 8;
/// The first [`Predictor::load`], before any miss has been seen.
const FIRST_LOAD: u32 = 16;

/// What is remembered of one coordinate, to predict its next value.
#[derive(Clone, Copy, Debug)]
struct Predictor {
    value: i32,
    velocity: i32,
    /// Four times the running mean of the folded misses.
    load: u32,
}

/// Writes one run.
#[derive(Clone, Debug, Default)]
pub(super) struct RunEncoder {
    predictors: Vec<Predictor>,
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl RunEncoder {
    /// Adds a frame, with as many coordinates as the others.
    pub(super) fn push(&mut self, coordinates: &[i32]) {
        if self.predictors.is_empty() {
            for &value in coordinates {
                self.write_code(fold(value), FIRST_WIDTH);
                self.predictors.push(Predictor { value, velocity: 0, load: FIRST_LOAD });
            }
            return;
        }
        for (index, &value) in coordinates.iter().enumerate() {
            let Predictor { value: last, velocity, load } = self.predictors[index];
            let miss = fold(value - last - velocity);
            // A Rice code is shortest when its width is about the logarithm of the mean miss.
            self.write_code(miss, ((load >> 2) | 1).ilog2());
            // Each miss makes up a quarter of the new mean, and the cap keeps one jump from ruling
            // it.
            let load = load - (load >> 2) + miss.min(1 << 20);
            self.predictors[index] = Predictor { value, velocity: value - last, load };
        }
    }

    /// The bytes so far, the last one padded.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let last = (self.pending_bits > 0).then_some(self.pending as u8);
        self.bytes.iter().copied().chain(last).collect()
    }

    /// Gives back the memory that only further frames would need.
    pub(super) fn close(&mut self) {
        self.predictors = Vec::new();
        self.bytes.shrink_to_fit();
    }

    fn write_code(&mut self, number: u32, width: u32) {
        let ones = number >> width;
        if ones < ESCAPE {
            self.write_bits((1 << ones) - 1, ones + 1);
            self.write_bits(number & ((1 << width) - 1), width);
        } else {
            self.write_bits((1 << ESCAPE) - 1, ESCAPE);
            self.write_bits(number, RAW_BITS);
        }
    }

    /// Lowest bit first.
    fn write_bits(&mut self, bits: u32, count: u32) {
        self.pending |= u64::from(bits) << self.pending_bits;
        self.pending_bits += count;
        while self.pending_bits >= 8 {
            self.bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.pending_bits -= 8;
        }
    }
}

/// Writes one run of which most coordinates are zero throughout, as those of bones at rest are. It
/// starts with a bit for each coordinate, padded to whole bytes, which says whether it is stored.
#[derive(Clone, Debug, Default)]
pub(super) struct SparseRun {
    frames: Vec<Vec<i32>>,
    packed: Vec<u8>,
}

impl SparseRun {
    /// Adds a frame, with as many coordinates as the others.
    pub(super) fn push(&mut self, mut coordinates: Vec<i32>) {
        let limit = LIMIT as i32;
        coordinates.iter_mut().for_each(|value| *value = (*value).clamp(-limit, limit));
        self.frames.push(coordinates);
    }

    /// The latest frame.
    pub(super) fn last(&self) -> Option<&[i32]> {
        self.frames.last().map(Vec::as_slice)
    }

    /// Whether it never had a frame.
    pub(super) fn is_empty(&self) -> bool {
        self.frames.is_empty() && self.packed.is_empty()
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let Some(first) = self.frames.first() else { return self.packed.clone() };
        let (mut encoder, mut stored) = (RunEncoder::default(), Vec::new());
        for at in 0..first.len().next_multiple_of(8) {
            let is_stored = at < first.len() && self.frames.iter().any(|frame| frame[at] != 0);
            encoder.write_bits(is_stored.into(), 1);
            stored.extend(is_stored.then_some(at));
        }
        for frame in &self.frames {
            encoder.push(&Vec::from_iter(stored.iter().map(|&at| frame[at])));
        }
        encoder.to_bytes()
    }

    /// Packs the frames, after which no more may be added.
    pub(super) fn close(&mut self) {
        *self = Self { packed: self.to_bytes(), frames: Vec::new() };
    }
}

/// Maps 0, −1, 1, −2… to 0, 1, 2, 3…
fn fold(number: i32) -> u32 {
    ((number << 1) ^ (number >> 31)) as u32
}
