//! The vectors that a tape works on.

use crate::lanes::Lanes;

/// Indices are checked on every use, unless they are `TRUSTED` because their tape was checked once.
/// Builds with debug assertions, as those of tests and fuzzing are, check the trusted ones too.
pub(crate) struct Registers<'a, L, const TRUSTED: bool = false>(&'a mut [L]);

pub(crate) type Trusted<'a, L> = Registers<'a, L, true>;

impl<'a, L: Lanes> Registers<'a, L> {
    pub fn new(vectors: &'a mut [L]) -> Self {
        Self(vectors)
    }
}

impl<'a, L: Lanes> Trusted<'a, L> {
    /// # Safety
    ///
    /// Every register that is read or written must be among `vectors`.
    #[inline(always)]
    pub unsafe fn trusting(vectors: &'a mut [L]) -> Self {
        Self(vectors)
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Trusted<'_, L> {
        Registers(self.0)
    }
}

impl<L: Lanes, const TRUSTED: bool> Registers<'_, L, TRUSTED> {
    #[inline(always)]
    fn check<const N: usize>(&self, first: u32) {
        if !TRUSTED || cfg!(debug_assertions) {
            assert!(first as usize + N <= self.0.len(), "a register is out of range");
        }
    }

    #[inline(always)]
    pub fn get<const N: usize>(&self, first: u32) -> &[L; N] {
        self.check::<N>(first);
        // SAFETY: the range is checked above, or by the promise made to `trusting`.
        unsafe { &*self.0.as_ptr().add(first as usize).cast() }
    }

    #[inline(always)]
    pub fn set<const N: usize>(&mut self, first: u32, vectors: [L; N]) {
        self.check::<N>(first);
        for i in 0..N {
            // SAFETY: as in `get`.
            unsafe { self.0.as_mut_ptr().add(first as usize + i).write(vectors[i]) };
        }
    }
}
