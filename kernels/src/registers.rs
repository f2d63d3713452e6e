//! The vectors that a tape works on.

use crate::lanes::Lanes;

/// Indices are checked on every use, unless they are `TRUSTED` because their tape was checked once.
/// Builds with debug assertions, as those of tests and fuzzing are, check the trusted ones too.
pub(crate) struct Registers<'a, L, const TRUSTED: bool = false>(&'a mut [L]);

/// A register's index in quarters of a vector. For vectors of up to 32 bytes, an x86 address can
/// scale that by itself, which spares a shift for each operand of each call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quarters(u32);

impl Quarters {
    pub const fn of(index: u32) -> Self {
        Self(index.checked_mul(4).expect("a tape has fewer registers"))
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 / 4
    }

    #[inline(always)]
    fn bytes<L>(self) -> usize {
        self.0 as usize * (size_of::<L>() / 4)
    }
}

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
    pub fn operand<const N: usize>(&self, first: Quarters) -> &[L; N] {
        self.check::<N>(first.index());
        // SAFETY: as in `get`; quarters are always those of a whole index.
        unsafe { &*self.0.as_ptr().byte_add(first.bytes::<L>()).cast() }
    }

    #[inline(always)]
    pub fn set_result<const N: usize>(&mut self, first: Quarters, vectors: [L; N]) {
        self.set_part::<N, 0>(first, vectors);
    }

    /// Sets those registers of a result that follow its first `SKIPPED`.
    #[inline(always)]
    pub fn set_part<const N: usize, const SKIPPED: usize>(
        &mut self,
        first: Quarters,
        vectors: [L; N],
    ) {
        self.check::<N>(first.index() + SKIPPED as u32);
        let result = self.0.as_mut_ptr().wrapping_byte_add(first.bytes::<L>());
        for i in 0..N {
            // SAFETY: as in `operand`.
            unsafe { result.add(SKIPPED + i).write(vectors[i]) };
        }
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
