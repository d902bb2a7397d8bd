//! The types whose tiles can be multiplied.

use crate::Number;
#[cfg(feature = "half")]
use crate::platform::math::maybe_fused;
use dcompute_abi::tiles::Format;

/// `f16`, `bf16`, `f32` or `i8`.
#[diagnostic::on_unimplemented(
    message = "tiles of `{Self}` cannot be multiplied",
    note = "`mma` takes factors of `f16`, `bf16`, `f32` or `i8`"
)]
pub trait Factor: Number + Sync {
    /// What products are added up in: `f32`, or `i32` for `i8`.
    type Sum: Number + Sync;

    #[doc(hidden)]
    const FORMAT: Format;
    /// The same number. A NaN may get another payload.
    #[doc(hidden)]
    fn widen(self) -> Self::Sum;
    /// `sum + a * b`, for two widened factors.
    #[doc(hidden)]
    fn add_product(sum: Self::Sum, a: Self::Sum, b: Self::Sum) -> Self::Sum;
}

macro_rules! factors {
    ($($ty:ty: $format:ident, $Sum:ty, $widen:expr, $add_product:expr;)*) => {$(
        impl Factor for $ty {
            type Sum = $Sum;
            const FORMAT: Format = Format::$format;

            #[inline]
            fn widen(self) -> $Sum {
                $widen(self)
            }

            #[inline]
            fn add_product(sum: $Sum, a: $Sum, b: $Sum) -> $Sum {
                $add_product(a, b, sum)
            }
        }
    )*};
}

factors! {
    f32: F32, f32, f32::from, |a: f32, b, sum| a * b + sum;
    i8: I8, i32, i32::from, |a: i32, b, sum| a.wrapping_mul(b).wrapping_add(sum);
}

// These products are exact, so even strict floats allow fusing them.
#[cfg(feature = "half")]
factors! {
    half::f16: F16, f32, f32::from, maybe_fused;
    half::bf16: Bf16, f32, |x: half::bf16| f32::from_bits(u32::from(x.to_bits()) << 16), maybe_fused;
}
