//! Float functions that `core` lacks, as methods of [`Float`] and as free functions.

/// The float functions, as methods.
pub trait Float: crate::sealed::Sealed + Copy {
    /// Approximates `1 / sqrt(self)` with the hardware's instruction.
    ///
    /// The error is at most 2 ULP, so the last bits differ between back ends.
    fn rsqrt(self) -> Self;
}

impl crate::sealed::Sealed for f32 {}

impl Float for f32 {
    #[inline]
    fn rsqrt(self) -> Self {
        crate::platform::rsqrt(self)
    }
}

/// See [`Float::rsqrt`].
#[inline]
pub fn rsqrt<F: Float>(x: F) -> F {
    x.rsqrt()
}
