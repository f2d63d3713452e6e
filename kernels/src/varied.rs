//! Constants that differ between the variants that share a tape, as bone lengths do between bodies.

use crate::Quad;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// `N` numbers for each variant. It outlives recordings, and converts into a [`crate::Value`].
#[derive(Clone, Debug)]
pub struct Varied<const N: usize>(pub(crate) Variants);

impl<const N: usize> Varied<N> {
    /// Takes the numbers of each variant in turn, or just one's if all agree.
    ///
    /// # Panics
    ///
    /// If there are none.
    pub fn new(variants: impl IntoIterator<Item = [f32; N]>) -> Self {
        let mut numbers = Vec::new();
        for own in variants {
            numbers.extend(own);
            numbers.extend(std::iter::repeat_n(0.0, N.next_multiple_of(4) - N));
        }
        Self(Variants::new(numbers, N))
    }
}

/// Some numbers for each variant, in whole quads. Equal ones have the same bits.
#[derive(Clone, Debug)]
pub(crate) struct Variants {
    numbers: Arc<[f32]>,
    /// How many numbers each variant has, padding aside.
    pub width: usize,
    hash: u64,
}

impl Variants {
    /// `numbers` has those of each variant, padded to whole quads.
    pub fn new(mut numbers: Vec<f32>, width: usize) -> Self {
        let (first, others) = numbers.split_at(width.next_multiple_of(4));
        if others.chunks_exact(first.len()).all(|other| other == first) {
            numbers.truncate(first.len());
        }
        // This only sorts columns into buckets, so a multiplication mixes well enough.
        let hash = numbers.as_chunks::<2>().0.iter().fold(0, |hash: u64, &pair| {
            (hash.rotate_left(23) ^ bytemuck::cast::<_, u64>(pair))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        Self { numbers: numbers.into(), width, hash }
    }

    /// How many variants it tells apart: 1 if they all agree.
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width.next_multiple_of(4)
    }

    /// The numbers of a variant. Those of the last stand for any beyond it.
    pub fn variant(&self, index: usize) -> &[f32] {
        &self.numbers[index.min(self.len() - 1) * self.width.next_multiple_of(4)..][..self.width]
    }

    pub fn quads(&self) -> &[Quad] {
        self.numbers.as_chunks().0
    }

    fn bits(&self) -> &[u32] {
        bytemuck::cast_slice(&self.numbers)
    }
}

impl PartialEq for Variants {
    fn eq(&self, other: &Self) -> bool {
        (self.hash, self.width) == (other.hash, other.width)
            && (Arc::ptr_eq(&self.numbers, &other.numbers) || self.bits() == other.bits())
    }
}

impl Eq for Variants {}

impl Hash for Variants {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}
