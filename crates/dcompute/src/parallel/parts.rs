//! The combination of some items, with their number. So an operation needs no neutral value.

use crate::Number;
use bytemuck::{AnyBitPattern, Zeroable};

/// A tuple that may lie in a buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct Pair<A, B>(pub A, pub B);

// SAFETY: both fields take zeros.
unsafe impl<A: Zeroable, B: Zeroable> Zeroable for Pair<A, B> {}
// SAFETY: both fields take any bits.
unsafe impl<A: AnyBitPattern, B: AnyBitPattern> AnyBitPattern for Pair<A, B> {}

/// If the count is zero, the value means nothing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Part<T, Count = u64> {
    pub value: T,
    pub count: Count,
}

// SAFETY: both fields take zeros.
unsafe impl<T: Zeroable, Count: Zeroable> Zeroable for Part<T, Count> {}
// SAFETY: both fields take any bits.
unsafe impl<T: AnyBitPattern, Count: AnyBitPattern> AnyBitPattern for Part<T, Count> {}

impl<T: Copy, Count: Number + PartialEq> Part<T, Count> {
    #[inline(always)]
    pub fn then(self, later: Self, combine: &impl Fn(T, T) -> T) -> Self {
        let value = match (self.count == Count::zeroed(), later.count == Count::zeroed()) {
            (false, false) => combine(self.value, later.value),
            (false, true) => self.value,
            (true, _) => later.value,
        };
        Self { value, count: self.count.plus(later.count) }
    }
}

impl<T> Part<T> {
    /// The same with a count of 0 or 1.
    #[inline(always)]
    pub fn flagged(self) -> Part<T, u32> {
        Part { value: self.value, count: (self.count > 0).into() }
    }
}

impl<T> Part<T, u32> {
    #[inline(always)]
    pub fn widen(self) -> Part<T> {
        Part { value: self.value, count: self.count.into() }
    }
}

/// Whether each thread of a block can have one in shared memory.
pub const fn is_small<T>() -> bool {
    size_of::<T>() <= 96 && align_of::<T>() <= 16
}
