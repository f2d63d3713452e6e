//! A list on the stack. Unlike an array it is not cleared first, which would take longer than a small
//! batch takes to search.

use std::mem::MaybeUninit;

/// Up to `ROOM` items.
pub(super) struct StackList<T, const ROOM: usize> {
    /// The first `count` have been written.
    items: [MaybeUninit<T>; ROOM],
    count: usize,
}

impl<T: Copy, const ROOM: usize> StackList<T, ROOM> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { items: [const { MaybeUninit::uninit() }; ROOM], count: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.push_if(true, item);
    }

    /// There is no branch to mispredict, so there must be room even if the item is not wanted.
    #[inline(always)]
    pub fn push_if(&mut self, is_wanted: bool, item: T) {
        self.items[self.count].write(item);
        self.count += usize::from(is_wanted);
    }

    /// Keeps the first `wanted` items. There must be room for them all.
    #[inline(always)]
    pub fn push_first<const COUNT: usize>(&mut self, wanted: usize, items: [T; COUNT]) {
        self.items[self.count..][..COUNT].copy_from_slice(&items.map(MaybeUninit::new));
        self.count += wanted.min(COUNT);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }
}

impl<T, const ROOM: usize> std::ops::Deref for StackList<T, ROOM> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `count` grows only over items that were just written, inside the array.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr().cast(), self.count) }
    }
}

impl<T, const ROOM: usize> std::ops::DerefMut for StackList<T, ROOM> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), self.count) }
    }
}
