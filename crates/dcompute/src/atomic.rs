//! The atomic that `core` lacks.

use core::sync::atomic::{AtomicU32, Ordering, Ordering::*, fence};

/// An `f32` that threads can change at once. It compares by its bits.
///
/// The host passes a buffer of `f32` for a slice of these.
#[derive(Default)]
#[repr(transparent)]
pub struct AtomicF32(AtomicU32);

impl AtomicF32 {
    /// One that holds `value`.
    #[inline]
    pub const fn new(value: f32) -> Self {
        Self(AtomicU32::new(value.to_bits()))
    }

    /// Reads the value.
    #[inline]
    pub fn load(&self, order: Ordering) -> f32 {
        f32::from_bits(self.0.load(order))
    }

    /// Overwrites the value.
    #[inline]
    pub fn store(&self, value: f32, order: Ordering) {
        self.0.store(value.to_bits(), order);
    }

    /// Overwrites the value, and gives the old one.
    #[inline]
    pub fn swap(&self, value: f32, order: Ordering) -> f32 {
        f32::from_bits(self.0.swap(value.to_bits(), order))
    }

    /// Stores `new` if the value has the bits of `current`. Gives the old value either way.
    #[inline]
    pub fn compare_exchange(
        &self,
        current: f32,
        new: f32,
        success: Ordering,
        failure: Ordering,
    ) -> Result<f32, f32> {
        let outcome = self.0.compare_exchange(current.to_bits(), new.to_bits(), success, failure);
        outcome.map(f32::from_bits).map_err(f32::from_bits)
    }

    /// Adds to the value, and gives the old one.
    #[inline]
    pub fn fetch_add(&self, value: f32, order: Ordering) -> f32 {
        ordered(order, || crate::platform::atomic_add(self, value))
    }

    /// Subtracts from the value, and gives the old one.
    #[inline]
    pub fn fetch_sub(&self, value: f32, order: Ordering) -> f32 {
        self.fetch_add(-value, order)
    }

    /// Keeps the lesser, as `f32::min` does, and gives the old value.
    #[inline]
    pub fn fetch_min(&self, value: f32, order: Ordering) -> f32 {
        ordered(order, || self.change(|old| old.min(value)))
    }

    /// Keeps the greater, as `f32::max` does, and gives the old value.
    #[inline]
    pub fn fetch_max(&self, value: f32, order: Ordering) -> f32 {
        ordered(order, || self.change(|old| old.max(value)))
    }

    #[inline]
    pub(crate) fn change(&self, new: impl Fn(f32) -> f32) -> f32 {
        f32::from_bits(self.0.update(Relaxed, Relaxed, |old| new(f32::from_bits(old)).to_bits()))
    }
}

impl core::fmt::Debug for AtomicF32 {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.load(Relaxed).fmt(f)
    }
}

/// Gives a relaxed read-modify-write the ordering `order`.
#[inline]
fn ordered(order: Ordering, operation: impl FnOnce() -> f32) -> f32 {
    if !matches!(order, Relaxed | Acquire) {
        fence(order);
    }
    let old = operation();
    if !matches!(order, Relaxed | Release) {
        fence(order);
    }
    old
}
