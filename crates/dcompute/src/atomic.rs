//! The atomic floats, which `core` lacks.

use core::sync::atomic::{AtomicU32, Ordering, Ordering::*, fence};

macro_rules! atomic_float {
    ($Atomic:ident($Bits:ident): $Float:ty, $add:expr) => {
        #[doc = concat!("An `", stringify!($Float), "` that threads can change at once. It compares by its bits.")]
        ///
        /// The host passes a buffer of the plain type for a slice of these.
        #[derive(Default)]
        #[repr(transparent)]
        pub struct $Atomic($Bits);

        impl $Atomic {
            /// One that holds `value`.
            #[inline]
            pub const fn new(value: $Float) -> Self {
                Self($Bits::new(value.to_bits()))
            }

            /// Reads the value.
            #[inline]
            pub fn load(&self, order: Ordering) -> $Float {
                <$Float>::from_bits(self.0.load(order))
            }

            /// Overwrites the value.
            #[inline]
            pub fn store(&self, value: $Float, order: Ordering) {
                self.0.store(value.to_bits(), order);
            }

            /// Overwrites the value, and gives the old one.
            #[inline]
            pub fn swap(&self, value: $Float, order: Ordering) -> $Float {
                <$Float>::from_bits(self.0.swap(value.to_bits(), order))
            }

            /// Stores `new` if the value has the bits of `current`. Gives the old value either way.
            #[inline]
            pub fn compare_exchange(
                &self,
                current: $Float,
                new: $Float,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$Float, $Float> {
                let outcome = self.0.compare_exchange(current.to_bits(), new.to_bits(), success, failure);
                outcome.map(<$Float>::from_bits).map_err(<$Float>::from_bits)
            }

            /// Adds to the value, and gives the old one.
            #[inline]
            pub fn fetch_add(&self, value: $Float, order: Ordering) -> $Float {
                ordered(order, || $add(self, value))
            }

            /// Subtracts from the value, and gives the old one.
            #[inline]
            pub fn fetch_sub(&self, value: $Float, order: Ordering) -> $Float {
                self.fetch_add(-value, order)
            }

            /// Keeps the lesser, as `min` does, and gives the old value.
            #[inline]
            pub fn fetch_min(&self, value: $Float, order: Ordering) -> $Float {
                ordered(order, || self.change(|old| old.min(value)))
            }

            /// Keeps the greater, as `max` does, and gives the old value.
            #[inline]
            pub fn fetch_max(&self, value: $Float, order: Ordering) -> $Float {
                ordered(order, || self.change(|old| old.max(value)))
            }

            #[inline]
            pub(crate) fn change(&self, new: impl Fn($Float) -> $Float) -> $Float {
                <$Float>::from_bits(self.0.update(Relaxed, Relaxed, |old| new(<$Float>::from_bits(old)).to_bits()))
            }
        }

        impl core::fmt::Debug for $Atomic {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                self.load(Relaxed).fmt(f)
            }
        }
    };
}

atomic_float!(AtomicF32(AtomicU32): f32, crate::platform::atomic_add);

#[cfg(feature = "half")]
pub use halves::{AtomicBf16, AtomicF16};

#[cfg(feature = "half")]
mod halves {
    use super::*;
    use crate::{Target, ptx, target};
    use core::sync::atomic::AtomicU16;
    use half::{bf16, f16};

    atomic_float!(AtomicF16(AtomicU16): f16, add_f16);
    atomic_float!(AtomicBf16(AtomicU16): bf16, add_bf16);

    /// Whether PTX's `atom` exists for the type, which it does from the capability `first` on, and reaches `cell`.
    #[inline]
    fn has_instruction(cell: &AtomicU16, first: u32) -> bool {
        let is_local = || -> u32 {
            // SAFETY: the instructions only compute their result.
            unsafe {
                ptx!("{ .reg .pred p; isspacep.local p, %1; selp.u32 %0, 1, 0, p; }", cell.as_ptr())
            }
        };
        matches!(target(), Target::Nvptx { capability } if capability >= first) && is_local() == 0
    }

    #[inline]
    fn add_f16(cell: &AtomicF16, value: f16) -> f16 {
        match has_instruction(&cell.0, 70) {
            // SAFETY: it is an atomic operation on an atomic.
            true => unsafe {
                ptx!("atom.relaxed.gpu.add.noftz.f16 %0, [%1], %2;", cell.0.as_ptr(), value)
            },
            false => cell.change(|old| old + value),
        }
    }

    #[inline]
    fn add_bf16(cell: &AtomicBf16, value: bf16) -> bf16 {
        match has_instruction(&cell.0, 90) {
            // SAFETY: it is an atomic operation on an atomic.
            true => unsafe {
                ptx!("atom.relaxed.gpu.add.noftz.bf16 %0, [%1], %2;", cell.0.as_ptr(), value)
            },
            false => cell.change(|old| old + value),
        }
    }
}

/// Gives a relaxed read-modify-write the ordering `order`.
#[inline]
fn ordered<T>(order: Ordering, operation: impl FnOnce() -> T) -> T {
    if !matches!(order, Relaxed | Acquire) {
        fence(order);
    }
    let old = operation();
    if !matches!(order, Relaxed | Release) {
        fence(order);
    }
    old
}
