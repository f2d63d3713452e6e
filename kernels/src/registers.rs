//! The vectors that a tape works on.

use crate::Tape;
use crate::lanes::Lanes;

/// No value is wider than this, so with this many spare registers any that starts inside a tape's
/// own also ends inside them.
pub(crate) const SLACK: usize = 16;

/// Indices are checked on every use, unless they are `TRUSTED` because their tape was checked once.
pub(crate) struct Registers<'a, L, const TRUSTED: bool = false>(&'a mut [L]);

pub(super) type Trusted<'a, L> = Registers<'a, L, true>;

impl<'a, L: Lanes> Registers<'a, L> {
    pub fn new(vectors: &'a mut [L]) -> Self {
        Self(vectors)
    }
}

impl<'a, L: Lanes> Trusted<'a, L> {
    /// # Safety
    ///
    /// Only indices from the steps of `tape` may be used, none of which is over its `registers`.
    #[inline(always)]
    pub(super) unsafe fn for_tape(vectors: &'a mut [L], tape: &Tape) -> Self {
        Self(&mut vectors[..tape.registers + SLACK])
    }

    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> Trusted<'_, L> {
        Registers(self.0)
    }
}

impl<L: Lanes, const TRUSTED: bool> Registers<'_, L, TRUSTED> {
    #[inline(always)]
    fn check<const N: usize>(&self, first: u32) {
        const { assert!(N <= SLACK) };
        assert!(TRUSTED || first as usize + N <= self.0.len());
    }

    #[inline(always)]
    pub fn get<const N: usize>(&self, first: u32) -> &[L; N] {
        self.check::<N>(first);
        // SAFETY: the range is checked above, or by the promise made to `for_tape`.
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
