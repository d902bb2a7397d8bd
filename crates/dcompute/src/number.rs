//! The types that sums, minima and maxima work on.

use crate::sealed::Sealed;
use core::ops::Add;

/// A primitive integer or float, `f16` or `bf16`. Sums of integers wrap, and a minimum or maximum ignores NaN.
pub trait Number: Sealed + bytemuck::Pod {
    /// What changes no sum.
    #[doc(hidden)]
    const NEUTRAL: Self;

    #[doc(hidden)]
    fn plus(self, other: Self) -> Self;
    #[doc(hidden)]
    fn lesser(self, other: Self) -> Self;
    #[doc(hidden)]
    fn greater(self, other: Self) -> Self;
}

macro_rules! numbers {
    ($plus:ident, $neutral:expr; $($ty:ty)*) => {$(
        impl Number for $ty {
            const NEUTRAL: Self = $neutral;

            #[inline]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[inline]
            fn lesser(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline]
            fn greater(self, other: Self) -> Self {
                self.max(other)
            }
        }

        impl Sealed for $ty {}
    )*};
}

numbers!(wrapping_add, 0; u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
numbers!(add, -0.0; f32 f64);
#[cfg(feature = "half")]
numbers!(add, Self::NEG_ZERO; half::f16 half::bf16);
